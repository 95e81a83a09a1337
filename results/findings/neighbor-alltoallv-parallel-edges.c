/* MPI_Neighbor_alltoallv and MPI_Neighbor_alltoallw deliver the blocks of parallel edges in the
 * wrong order.
 *
 * Blocks between two processes match in the order of the lists, as sends and receives would.
 * (MPI-4.1 8.6.2)
 * Run on 1 rank. Fails on MVAPICH 4.1. */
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
    int self[2] = {rank, rank}, ones[2] = {1, 1}, places[2] = {0, 1}, sent[2] = {10, 11},
        got[2] = {0};
    MPI_Comm loops;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, self, ones, 2, self, ones, MPI_INFO_NULL, 0,
                                   &loops);
    MPI_Neighbor_alltoallv(sent, ones, places, MPI_INT, got, ones, places, MPI_INT, loops);
    for (int i = 0; i < 2; i++)
        expect("a block", got[i], sent[i]);
    MPI_Comm_free(&loops);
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
