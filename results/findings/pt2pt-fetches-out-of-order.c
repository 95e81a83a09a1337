/* Fetching accumulates on osc/pt2pt overtake each other.
 *
 * Each rank replaces one int of the other with 1, 2 and so on, so each call must fetch the value of
 * the one before. (MPI-4.1 12.7.2) Run on 2 ranks, with OMPI_MCA_osc=pt2pt. Fails on Open
 * MPI 4.1.4. */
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
    enum { CALLS = 1000 };
    static int cell, values[CALLS], before[CALLS];
    MPI_Win win;
    MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < CALLS; i++) {
        values[i] = i + 1;
        MPI_Fetch_and_op(&values[i], &before[i], MPI_INT, 1 - rank, 0, MPI_REPLACE, win);
    }
    MPI_Win_fence(0, win);
    for (int i = 0; i < CALLS; i++)
        expect("the value fetched", before[i], i);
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
