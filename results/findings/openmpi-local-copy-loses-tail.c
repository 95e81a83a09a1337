/* A get moves all of its elements, however the two sides lay them out. (MPI-4.1 12.3.2)
 * Open MPI 4.1.4 and 5.0.11 with osc/sm lose the end of a long transfer. Run on 1 rank. */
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
    enum { ROWS = 99, ROW = 331, STRIDE = 646, LENGTH = ROWS * ROW };
    static long got[4 + LENGTH];
    long *cells;
    MPI_Win win;
    MPI_Win_allocate_shared(sizeof(long[ROWS][STRIDE]), 1, MPI_INFO_NULL, MPI_COMM_SELF, &cells,
                            &win);
    for (int i = 0; i < ROWS * STRIDE; i++)
        cells[i] = i + 1;
    MPI_Datatype row, padded_row, nine;
    MPI_Type_contiguous(ROW, MPI_LONG, &row);
    MPI_Type_create_resized(row, 0, STRIDE * sizeof(long), &padded_row);
    MPI_Type_create_indexed_block(3, 3, (int[]){-4, -1, 2}, MPI_LONG, &nine);
    MPI_Type_commit(&padded_row);
    MPI_Type_commit(&nine);
    MPI_Win_fence(0, win);
    MPI_Get(got + 4, LENGTH / 9, nine, 0, 0, ROWS, padded_row, win);
    MPI_Win_fence(0, win);
    expect("the last element", cells[(ROWS - 1) * STRIDE + ROW - 1], got[LENGTH - 1]);
    MPI_Type_free(&nine);
    MPI_Type_free(&padded_row);
    MPI_Type_free(&row);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
