/* As with a receive, the origin buffer of a get may be longer than the data. The rest stays as it
 * is. (MPI-4.1 12.3.2)
 * MPICH 4.0.2, Intel MPI 2021.18 and Open MPI 4.1.4 and 5.0.11 fill all of it. Run on 2 ranks. */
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
    static _Alignas(64) int cells[4] = {1, 2, 3, 4};
    int got[3] = {0};
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Get(got, 3, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    expect("the element after the data", 0, got[1]);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
