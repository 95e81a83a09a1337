/* A rank that keeps calling MPI_Win_test lets operations on its other windows complete. (MPI-4.1
 * 2.9, 12.7.3)
 * Open MPI 4.1.4 and 5.0.11 with osc/sm hang. Run on 2 ranks. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int *cells;
    MPI_Win win;
    MPI_Win_allocate_shared(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                            &win);
    static int counter[4];
    int one = 1, old;
    MPI_Win created;
    MPI_Win_create(counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &created);
    MPI_Group world, other;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &(int){1 - rank}, &other);
    if (rank == 1) {
        MPI_Win_post(other, 0, created);
        MPI_Win_post(other, 0, win);
        for (int is_done = 0; !is_done;)
            MPI_Win_test(win, &is_done);
        MPI_Win_wait(created);
    } else {
        MPI_Win_start(other, 0, created);
        MPI_Fetch_and_op(&one, &old, MPI_INT, 1, 0, MPI_SUM, created);
        MPI_Win_complete(created);
        MPI_Win_start(other, 0, win);
        MPI_Win_complete(win);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&world);
    MPI_Win_free(&created);
    MPI_Win_free(&win);

    if (rank == 0)
        puts("PASS");
    MPI_Finalize();
    return 0;
}
