/* MPI_Cart_map and MPI_Graph_map give a rank to processes that don't belong to the topology.
 *
 * A grid of one node has room for one of the two processes, and the other gets MPI_UNDEFINED.
 * (MPI-4.1 8.5.8)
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
    int one = 1, no = 0, place;
    MPI_Cart_map(MPI_COMM_WORLD, 1, &one, &no, &place);
    int placed = place != MPI_UNDEFINED;
    MPI_Allreduce(MPI_IN_PLACE, &placed, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect("the number of processes with a rank", placed, 1);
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
