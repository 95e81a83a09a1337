/* MPI_Dist_graph_neighbors reads past its lists when the arrays are longer than the degree.
 *
 * maxindegree and maxoutdegree are the sizes of the arrays. This rank has no neighbours. (MPI-4.1
 * 8.5.5)
 * Run on 1 rank. Fails on MPICH 4.0.2, MPICH 5.0.2, MVAPICH 4.1, Intel MPI 2021.18. */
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
    int none[1] = {0}, in[1], out[1], in_weights[1], out_weights[1];
    MPI_Comm graph;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 0, none, none, none, none, MPI_INFO_NULL, 0, &graph);
    int code = MPI_Dist_graph_neighbors(graph, 1, in, in_weights, 1, out, out_weights);
    expect("the return code", code, MPI_SUCCESS);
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
