/* The chain algorithm for MPI_Ibcast fails when ranks use datatypes of different sizes.
 *
 * The root sends plain ints, and the others receive them in sevens. Only the type signatures have
 * to match. (MPI-4.1 6.12.2)
 * Run on 3 ranks, with OMPI_MCA_coll_libnbc_ibcast_algorithm=chain. Fails on Open MPI 4.1.4. */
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
    enum { EACH = 7, ITEMS = 23670, COUNT = EACH * ITEMS };
    static int data[COUNT];
    MPI_Datatype seven;
    MPI_Type_contiguous(EACH, MPI_INT, &seven);
    MPI_Type_commit(&seven);
    for (int i = 0; i < COUNT && rank == 0; i++)
        data[i] = i + 1;
    MPI_Request request;
    MPI_Ibcast(data, rank == 0 ? COUNT : ITEMS, rank == 0 ? MPI_INT : seven, 0, MPI_COMM_WORLD,
               &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < COUNT; i++)
        expect("an int", data[i], i + 1);
    MPI_Type_free(&seven);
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
