/* Neighbour all-to-alls deliver the blocks of parallel edges in the wrong order.
 *
 * Blocks between two processes match in the order of the lists, as sends and receives would.
 * (MPI-4.1 8.6.2)
 * Run on 1 rank. Fails on MPICH 4.0.2, MVAPICH 4.1. */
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
    int self[3] = {rank, rank, rank}, sent[3] = {10, 11, 12}, got[3] = {0};
    MPI_Comm loops;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 3, self, self, 3, self, self, MPI_INFO_NULL, 0,
                                   &loops);
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, loops);
    for (int i = 0; i < 3; i++)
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
