/* MPI_Ialltoallw in place mishandles blocks of different datatypes.
 *
 * Each rank keeps its own block as one int, and swaps a block of two ints that lie apart. (MPI-4.1
 * 6.12.6)
 * Run on 2 ranks. Fails on MPICH 4.0.2, Intel MPI 2021.18. */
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
    int other = 1 - rank, data[4] = {rank, 10 + rank, 0, 20 + rank}, counts[2] = {1, 1}, places[2];
    MPI_Datatype types[2];
    MPI_Request request;
    types[rank] = MPI_INT;
    places[rank] = 0;
    MPI_Type_vector(2, 1, 2, MPI_INT, &types[other]);
    MPI_Type_commit(&types[other]);
    places[other] = sizeof(int);
    MPI_Ialltoallw(MPI_IN_PLACE, NULL, NULL, NULL, data, counts, places, types, MPI_COMM_WORLD,
                   &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("the first int", data[1], 10 + other);
    expect("the second int", data[3], 20 + other);
    MPI_Type_free(&types[other]);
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
