/* MPI_Win_flush_all on osc/ucx returns before dozens of gets are complete.
 *
 * It is a race, so the gets are repeated. (MPI-4.1 12.5.4)
 * Run on 2 ranks, with OMPI_MCA_osc=ucx OMPI_MCA_opal_common_ucx_tls=any
 * OMPI_MCA_opal_common_ucx_devices=any. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void check(void)
{
    enum { COUNT = 200, ROUNDS = 50 };
    static int cells[COUNT], fetched[COUNT];
    for (int i = 0; i < COUNT; i++)
        cells[i] = i + 1;
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++) {
            fetched[i] = 0;
            MPI_Get(&fetched[i], 1, MPI_INT, 1 - rank, i, 1, MPI_INT, win);
        }
        MPI_Win_flush_all(win);
        for (int i = 0; i < COUNT; i++)
            expect("the value fetched", fetched[i], i + 1);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check();
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && failures == 0)
        puts("PASS");
    MPI_Finalize();
    return failures != 0;
}
