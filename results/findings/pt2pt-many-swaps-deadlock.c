/* Ranks on osc/pt2pt deadlock when they send each other hundreds of swaps in one epoch.
 *
 * (MPI-4.1 12.3.4, 12.7.3)
 * Run on 3 ranks, with OMPI_MCA_osc=pt2pt. Fails on Open MPI 4.1.4. */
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
    enum { COUNT = 1000 };
    static int cells[COUNT], before[COUNT];
    int zero = 0, one = 1;
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < COUNT; i++)
        MPI_Compare_and_swap(&one, &zero, &before[i], MPI_INT, (rank + 1) % 3, i, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < COUNT; i++)
        expect("a cell", cells[i], one);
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
