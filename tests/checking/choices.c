/* Prints what a library may choose. It races on purpose, so run it with --no-races, on 2 ranks. */
#include <mpi.h>
#include <stdio.h>

static int slots[4];
static MPI_Win win;

static void put(const int *value, int slot)
{
    MPI_Put(value, 1, MPI_INT, 1, slot, 1, MPI_INT, win);
}

int main(int argc, char **argv)
{
    int rank, changing = 1, first = 1, second = 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(slots, sizeof slots, sizeof *slots, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        put(&first, 0);
        put(&changing, 1);
        changing = 2;
        put(&first, 2);
        put(&second, 2);
        MPI_Accumulate(&first, 1, MPI_INT, 1, 3, 1, MPI_INT, MPI_REPLACE, win);
        MPI_Accumulate(&second, 1, MPI_INT, 1, 3, 1, MPI_INT, MPI_REPLACE, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    int early = slots[0];
    MPI_Win_fence(0, win);
    if (rank == 1)
        printf("arrived_early=%d origin=%d last_put=%d last_accumulate=%d\n", early, slots[1],
               slots[2], slots[3]);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
