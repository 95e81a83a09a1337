/* MPI_Compare_and_swap takes every C integer type. (MPI-4.1 12.3.4)
 * Open MPI 4.1.4 crashes on those of 64 bits. Run on 2 ranks. */
#include <mpi.h>
#include <stdint.h>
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
    int64_t *cell, old = 5, value = 6, result = 0;
    MPI_Win win;
    MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
    *cell = old;
    MPI_Win_fence(0, win);
    MPI_Compare_and_swap(&value, &old, &result, MPI_INT64_T, 1 - rank, 0, win);
    MPI_Win_fence(0, win);
    expect("the result", old, result);
    expect("the cell", value, *cell);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
