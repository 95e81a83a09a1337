/* A long message into a datatype with gaps stops where a fragment splits an element.
 *
 * The data are plain MPI_DOUBLE_INT pairs, which have padding. (MPI-4.1 6.12.4)
 * Run on 2 ranks. Fails on MPICH 4.0.2. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void check(void)
{
    enum { COUNT = 2000 };
    static struct {
        double value;
        int index;
    } all[2 * COUNT], share[COUNT];
    for (int i = 0; i < 2 * COUNT; i++)
        all[i].value = all[i].index = i + 1;
    MPI_Request request;
    MPI_Iscatter(all, COUNT, MPI_DOUBLE_INT, share, COUNT, MPI_DOUBLE_INT, 1, MPI_COMM_WORLD,
                 &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("the last index", share[COUNT - 1].index, (rank + 1L) * COUNT);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check();
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && failures == 0)
        puts("PASS");
    MPI_Finalize();
    return failures != 0;
}
