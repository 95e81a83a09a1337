/* A darray takes a process's share of each dimension. Here that is rows 2, 3 and 6 of 7, and
 * column 1 of 2. (MPI-4.1 5.1.4)
 * Intel MPI 2021.18 takes other elements. Run on 2 ranks. */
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
    static int array[7][2];
    int data[3] = {1, 2, 3};
    const int sizes[] = {7, 2}, blocks[] = {2, 1}, processes[] = {2, 2};
    const int kinds[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK};
    MPI_Datatype share;
    MPI_Type_create_darray(4, 3, 2, sizes, kinds, blocks, processes, MPI_ORDER_C, MPI_INT, &share);
    MPI_Type_commit(&share);
    MPI_Win win;
    MPI_Win_create(array, sizeof array, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(data, 3, MPI_INT, 1, 0, 1, share, MPI_SUM, win);
    MPI_Win_fence(0, win);
    if (rank == 1) {
        expect("row 2", 1, array[2][1]);
        expect("row 3", 2, array[3][1]);
        expect("row 6", 3, array[6][1]);
    }
    MPI_Type_free(&share);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
