/* A window outlives the communicator that it was made on. (MPI-4.1 7.4.3, 12.2.1)
 * Intel MPI 2021.18 crashes in the next fence. Run on 2 ranks. */
#include <mpi.h>
#include <stdio.h>

static int wrong;

static void expect(const char *what, long long expected, long long got)
{
    if (got != expected && wrong++ < 4)
        printf("FAIL: %s: expected %lld, got %lld\n", what, expected, got);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    static int cells[16];
    MPI_Comm copy, successor;
    MPI_Win win;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, copy, &win);
    MPI_Comm_free(&copy);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &successor);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    expect("the cell", 1 - rank, cells[0]);
    MPI_Comm_free(&successor);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
