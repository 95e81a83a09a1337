/* MPI_Win_flush_all completes the operations to every target, however it was locked. (MPI-4.1
 * 12.5.4)
 * Open MPI 5.0.11 with osc/rdma overlooks those under MPI_Win_lock. Run on 2 ranks. */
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
    int *cells;
    MPI_Win win;
    MPI_Alloc_mem(4 * sizeof(int), MPI_INFO_NULL, &cells);
    MPI_Win_create(cells, 4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    for (int i = 0; i < 4; i++)
        cells[i] = 100 + i;
    MPI_Win_unlock(rank, win);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 100; round++) {
        static int got;
        got = 0;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, win);
        MPI_Get(&got, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
        MPI_Win_flush_all(win);
        expect("the value after MPI_Win_flush_all", 100, got);
        MPI_Win_unlock(1 - rank, win);
    }
    MPI_Win_free(&win);
    MPI_Free_mem(cells);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
