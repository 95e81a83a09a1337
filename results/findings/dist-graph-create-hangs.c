/* MPI_Dist_graph_create hangs on a graph with any edge.
 *
 * Each rank declares an edge to the other. (MPI-4.1 8.5.4)
 * Run on 2 ranks. Fails on MVAPICH 4.1. */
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
    int one = 1, other = 1 - rank, in = 0, out = 0, weighted;
    MPI_Comm graph;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &other, &one, MPI_INFO_NULL, 0, &graph);
    MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
    expect("the number of neighbours", in + out, 2);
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
