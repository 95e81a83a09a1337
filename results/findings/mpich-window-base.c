/* Displacements count from the base that the window was given, or that MPI_Win_allocate returned.
 * (MPI-4.1 12.2.1, 12.2.2)
 * MPICH 4.0.2 with UCX counts from the start of the registered memory, so a put lands too early.
 * Run on 2 ranks. */
#include <mpi.h>
#include <stdio.h>

static int wrong;

static void expect(const char *what, long long expected, long long got)
{
    if (got != expected && wrong++ < 4)
        printf("FAIL: %s: expected %lld, got %lld\n", what, expected, got);
}

static void put_and_look(const char *what, MPI_Win win, int *base, int rank)
{
    int value = 7;
    base[1] = 0;
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Put(&value, 1, MPI_INT, 1, 1, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    if (rank == 1)
        expect(what, value, base[1]);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    static _Alignas(64) int array[16];
    MPI_Win win;
    MPI_Win_create(array + 1, 8 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    put_and_look("a base that is 4 bytes past a multiple of 16", win, array + 1, rank);

    int *cells;
    MPI_Win_allocate(3 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
    put_and_look("an allocated window of 12 bytes", win, cells, rank);

    MPI_Win whole;
    MPI_Win_create(array, sizeof array, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &whole);
    MPI_Win_create(array + 8, 8 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    put_and_look("a window inside another", win, array + 8, rank);
    MPI_Win_free(&whole);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
