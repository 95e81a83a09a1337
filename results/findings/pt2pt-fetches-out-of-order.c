/* Fetching accumulates on osc/pt2pt overtake each other.
 *
 * Rank 0 counts one int up by swaps, and reads it after each, so each read must find the value of
 * the swap before it. (MPI-4.1 12.7.2)
 * Run on 2 ranks, with OMPI_MCA_osc=pt2pt. Fails on Open MPI 4.1.4. */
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
    enum { CALLS = 8 };
    int values[CALLS + 1] = {0}, before[CALLS], after[CALLS];
    int *base;
    MPI_Win win;
    MPI_Win_allocate(1 * sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    *base = 0;
    MPI_Win_fence(0, win);
    for (int i = 0; i < CALLS && rank == 0; i++) {
        values[i + 1] = i + 1;
        MPI_Compare_and_swap(&values[i + 1], &values[i], &before[i], MPI_INT, 1, 0, win);
        MPI_Fetch_and_op(NULL, &after[i], MPI_INT, 1, 0, MPI_NO_OP, win);
    }
    MPI_Win_fence(0, win);
    for (int i = 0; i < CALLS && rank == 0; i++)
        expect("the value read", after[i], i + 1);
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
