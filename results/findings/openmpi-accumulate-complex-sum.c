/* MPI_SUM adds complex numbers part by part. (MPI-4.1 6.9.2, 12.3.4)
 * Open MPI 4.1.4 with osc/rdma adds a float complex as if it were an integer. Run on 2 ranks. */
#include <complex.h>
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
    static float complex cell[1] = {1 + 2 * I};
    float complex term = 10 + 20 * I;
    MPI_Win win;
    MPI_Win_create(cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&term, 1, MPI_C_FLOAT_COMPLEX, 1, 0, 1, MPI_C_FLOAT_COMPLEX, MPI_SUM, win);
    MPI_Win_fence(0, win);
    if (rank == 1) {
        expect("the real part", 11, (long long)crealf(cell[0]));
        expect("the imaginary part", 22, (long long)cimagf(cell[0]));
    }
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
