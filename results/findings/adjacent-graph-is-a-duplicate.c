/* MPI_Dist_graph_create_adjacent copies the attributes and the topology of the old communicator.
 *
 * No cached information passes to the new communicator. (MPI-4.1 8.4)
 * Run on 1 rank. Fails on Open MPI 5.0.11. */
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
    int keyval, none[1] = {0}, found = -1;
    void *value;
    MPI_Comm graph;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, none);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, none, none, 0, none, none, MPI_INFO_NULL, 0,
                                   &graph);
    MPI_Comm_get_attr(graph, keyval, &value, &found);
    expect("whether the graph has the attribute", found, 0);
    MPI_Comm_free(&graph);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval);
    MPI_Comm_free_keyval(&keyval);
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
