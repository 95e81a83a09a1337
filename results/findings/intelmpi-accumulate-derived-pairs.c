/* The elements of a pair type lie one extent apart, also inside a derived type. (MPI-4.1 6.9.4,
 * 12.3.4)
 * Intel MPI 2021.18 takes the size for the extent when a rank is its own target. Run on 2 ranks. */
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
    struct {
        double value;
        int index;
    } data[3] = {{5, 1}, {6, 2}, {7, 3}}, cells[3] = {{0, 0}};
    MPI_Datatype three;
    MPI_Type_contiguous(3, MPI_DOUBLE_INT, &three);
    MPI_Type_commit(&three);
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Accumulate(data, 1, three, rank, 0, 3, MPI_DOUBLE_INT, MPI_REPLACE, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < 3; i++)
        expect("an index in the window", data[i].index, cells[i].index);
    MPI_Type_free(&three);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
