/* A long MPI_Get_accumulate on osc/pt2pt crashes or hangs if the target type has gaps.
 *
 * The target is every other int. (MPI-4.1 12.3.4)
 * Run on 2 ranks, with OMPI_MCA_osc=pt2pt. Fails on Open MPI 4.1.4. */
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
    enum { COUNT = 4000 };
    static int ones[COUNT], before[COUNT];
    int *base;
    MPI_Win win;
    MPI_Win_allocate(2L * COUNT * sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base,
                     &win);
    for (int i = 0; i < COUNT; i++) {
        base[2L * i] = i;
        base[2L * i + 1] = -1;
        ones[i] = 1;
    }
    MPI_Datatype all;
    MPI_Type_vector(COUNT, 1, 2, MPI_INT, &all);
    MPI_Type_commit(&all);
    MPI_Win_fence(0, win);
    MPI_Get_accumulate(ones, COUNT, MPI_INT, before, COUNT, MPI_INT, 1 - rank, 0, 1, all, MPI_SUM,
                       win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < COUNT; i++) {
        expect("the value fetched", before[i], i);
        expect("the sum", base[2L * i], i + 1);
    }
    MPI_Type_free(&all);
    MPI_Win_free(&win);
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
