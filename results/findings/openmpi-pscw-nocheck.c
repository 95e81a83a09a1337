/* Epochs with and without MPI_MODE_NOCHECK may follow each other. (MPI-4.1 12.5.2, 12.5.5)
 * Open MPI 4.1.4 with osc/sm loses count of the completions, and hangs. Run on 2 ranks. */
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
    int *cells;
    MPI_Win win;
    MPI_Win_allocate_shared(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                            &win);
    MPI_Group world, other;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &(int){1 - rank}, &other);
    for (int epoch = 0; epoch < 4; epoch++) {
        int assertion = epoch % 2 ? 0 : MPI_MODE_NOCHECK;
        MPI_Win_post(other, assertion, win);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_start(other, assertion, win);
        MPI_Put(&epoch, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
        expect("the cell", epoch, cells[0]);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&world);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
