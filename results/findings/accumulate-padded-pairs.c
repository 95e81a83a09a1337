/* The elements of a pair type lie one extent apart, and a short is followed by padding before its
 * index. (MPI-4.1 6.9.4, 12.3.4)
 * Open MPI 4.1.4 and 5.0.11 and Intel MPI 2021.18 take the size for the extent. Run on 2 ranks. */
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
        short value;
        int index;
    } data[3] = {{5, 70001}, {5, 70002}, {5, 70003}}, cells[3] = {{0, 0}}, old[3] = {{0, 0}};
    for (int i = 0; i < 3; i++)
        cells[i].index = 90001 + i;
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Get_accumulate(data, 3, MPI_SHORT_INT, old, 3, MPI_SHORT_INT, 1, 0, 3, MPI_SHORT_INT,
                           MPI_MAXLOC, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < 3; i++) {
        if (rank == 0)
            expect("an index fetched", 90001 + i, old[i].index);
        else
            expect("an index in the window", data[i].index, cells[i].index);
    }
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
