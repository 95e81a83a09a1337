/* After MPI_Ialltoallv or MPI_Ialltoallw in place in which one rank has only zero counts, the next
 * nonblocking collective hangs.
 *
 * Rank 0 keeps one int for itself, and rank 1 has nothing at all. (MPI-4.1 6.12.6)
 * Run on 2 ranks. Fails on Open MPI 4.1.4, Open MPI 5.0.11. */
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
    int data = rank, counts[2] = {rank == 0, 0}, places[2] = {0, 0};
    MPI_Request request;
    MPI_Ialltoallv(MPI_IN_PLACE, NULL, NULL, MPI_INT, &data, counts, places, MPI_INT,
                   MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    MPI_Ialltoallw(MPI_IN_PLACE, NULL, NULL, NULL, &data, counts, places, types, MPI_COMM_WORLD,
                   &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Ibcast(&data, 1, MPI_INT, 1, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("the broadcast number", data, 1);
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
