/* An assertion applies to one call. A lock without MPI_MODE_NOCHECK, after one with it, is
 * released by its unlock. (MPI-4.1 12.5.3, 12.5.5)
 * MPICH 4.0.2 and 5.0.2, MVAPICH 4.1 and Intel MPI 2021.18 hang. Run on 2 ranks. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int *cells;
    MPI_Win win;
    MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
    for (int turn = 0; turn < 4; turn++) {
        if (rank == turn / 3) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, turn == 0 ? MPI_MODE_NOCHECK : 0, win);
            MPI_Put(&turn, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
            MPI_Win_unlock(1, win);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Win_free(&win);

    if (rank == 0)
        puts("PASS");
    MPI_Finalize();
    return 0;
}
