/* MPI_Neighbor_alltoallw misreads the counts of a rank whose two degrees differ.
 *
 * The only edge goes from rank 1 to rank 0. (MPI-4.1 8.6.2)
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
    int other = 1 - rank, weight = 1, count = 3, sent[3] = {7, 8, 9}, got[3] = {0};
    MPI_Aint place = 0;
    MPI_Datatype type = MPI_INT;
    int none = 0, *send_counts = rank == 1 ? &count : &none,
        *receive_counts = rank == 0 ? &count : &none;
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank == 0, &other, &weight, rank == 1, &other,
                                   &weight, MPI_INFO_NULL, 0, &graph);
    MPI_Neighbor_alltoallw(sent, send_counts, &place, &type, got, receive_counts, &place, &type,
                           graph);
    if (rank == 0)
        expect("the last int", got[2], 9);
    MPI_Comm_free(&graph);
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
