/* When the request of MPI_Rput completes, the origin buffer may be reused. (MPI-4.1 12.3.5)
 * MPICH 4.0.2 still reads it if the target type has thousands of blocks. Run on 2 ranks. */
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
    enum { BLOCKS = 4000 };
    static int data[BLOCKS], places[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        data[i] = 7;
        places[i] = 3 * i + i % 2;
    }
    MPI_Datatype scattered;
    MPI_Type_create_indexed_block(BLOCKS, 1, places, MPI_INT, &scattered);
    MPI_Type_commit(&scattered);
    int *cells;
    MPI_Win win;
    MPI_Win_allocate(3UL * BLOCKS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                     &win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    for (int i = 0; i < 3 * BLOCKS; i++)
        cells[i] = 0;
    MPI_Win_unlock(rank, win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Request request;
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        MPI_Rput(data, BLOCKS, MPI_INT, 1, 0, 1, scattered, win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int i = 0; i < BLOCKS; i++)
            data[i] = -1;
        MPI_Win_unlock(1, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    expect("the last element", rank == 1 ? 7 : 0, cells[places[BLOCKS - 1]]);
    MPI_Win_unlock(rank, win);
    MPI_Type_free(&scattered);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
