/* MPI_MAX of unsigned integers compares them as unsigned. (MPI-4.1 6.9.2, 12.3.4)
 * MPICH 4.0.2 and Open MPI 4.1.4 take a value with its top bit set for a negative one. Run on 2
 * ranks. */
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
    static _Alignas(64) unsigned cell[4] = {1};
    unsigned large = 3000000000U;
    MPI_Win win;
    MPI_Win_create(cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&large, 1, MPI_UNSIGNED, 1, 0, 1, MPI_UNSIGNED, MPI_MAX, win);
    MPI_Win_fence(0, win);
    if (rank == 1)
        expect("the maximum", large, cell[0]);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
