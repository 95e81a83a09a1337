/* MPI_Dist_graph_create with reorder ends the program when it finds too few cores.
 *
 * Two of the three ranks make the graph. A library that cannot improve the order can keep it. Seen
 * with unbound ranks on 2 cores. (MPI-4.1 8.5.4)
 * Run on 3 ranks. Fails on Open MPI 4.1.4, Open MPI 5.0.11. */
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
    for (int left_out = 0; left_out < 3; left_out++) {
        int from = 1, one = 1, to = 0, size = 0;
        MPI_Comm pair, graph;
        MPI_Comm_split(MPI_COMM_WORLD, rank == left_out ? MPI_UNDEFINED : 0, 0, &pair);
        if (pair == MPI_COMM_NULL)
            continue;
        MPI_Dist_graph_create(pair, 1, &from, &one, &to, &one, MPI_INFO_NULL, 1, &graph);
        MPI_Comm_size(graph, &size);
        expect("the size", size, 2);
        MPI_Comm_free(&graph);
        MPI_Comm_free(&pair);
    }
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
