/* MPI_Fetch_and_op returns the whole element, also one with padding inside. (MPI-4.1 12.3.4)
 * MPICH 5.0.2, MVAPICH 4.1 and Intel MPI 2021.18 return a wrong index for MPI_SHORT_INT. Run on 2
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
    struct {
        short value;
        int index;
    } * cells, operand = {5, 70002}, old = {0, 0};
    MPI_Win win;
    MPI_Win_allocate_shared(2 * sizeof *cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
    MPI_Win_lock_all(0, win);
    cells->value = 3;
    cells->index = 70001;
    MPI_Win_sync(win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Fetch_and_op(&operand, &old, MPI_SHORT_INT, 1 - rank, 0, MPI_MAXLOC, win);
    MPI_Win_unlock_all(win);
    expect("the index fetched", 70001, old.index);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
