/* MPI_Dist_graph_neighbors refuses arrays shorter than the degree.
 *
 * Short arrays get the first part of the list. (MPI-4.1 8.5.5)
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
    int self[2] = {rank, rank}, weights[2] = {4, 5}, in[3] = {-1}, out[3] = {-1}, in_weights[3],
        out_weights[3];
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, self, weights, 2, self, weights,
                                   MPI_INFO_NULL, 0, &graph);
    MPI_Comm_set_errhandler(graph, MPI_ERRORS_RETURN);
    int code = MPI_Dist_graph_neighbors(graph, 1, in, in_weights, 1, out, out_weights);
    expect("the return code", code, MPI_SUCCESS);
    expect("the first source", in[0], rank);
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
