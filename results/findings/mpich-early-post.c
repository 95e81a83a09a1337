/* MPI_Win_start waits for the posts of its own group. Rank 1 posts for rank 0's second epoch
 * before rank 0 has started its first, which is to itself alone. (MPI-4.1 12.5.2)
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
    MPI_Group world, other;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &(int){1 - rank}, &other);
    if (rank == 1)
        MPI_Win_post(other, 0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Group self;
        MPI_Comm_group(MPI_COMM_SELF, &self);
        MPI_Win_post(self, 0, win);
        for (int i = 0, arrived; i < 100; i++) /* lets both posts arrive */
            MPI_Iprobe(1, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        MPI_Win_start(self, 0, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
        MPI_Win_start(other, 0, win);
        MPI_Win_complete(win);
        MPI_Group_free(&self);
    } else {
        MPI_Win_wait(win);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&world);
    MPI_Win_free(&win);

    if (rank == 0)
        puts("PASS");
    MPI_Finalize();
    return 0;
}
