/* MPI_Iallgatherv hangs if only some ranks' displacements suit the recursive exchange.
 *
 * The algorithm is for blocks without gaps, and the library promises to fall back on another
 * otherwise. Here rank 0 alone has gaps. (MPI-4.1 6.12.5) Run on 3 ranks, with
 * MPIR_CVAR_IALLGATHERV_INTRA_ALGORITHM=tsp_recexch_doubling. Fails on MPICH 4.0.2. */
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
    int step = rank == 0 ? 2 : 1, mine = rank + 1, all[5] = {0};
    int counts[3] = {1, 1, 1}, places[3] = {0, step, 2 * step};
    MPI_Request request;
    MPI_Iallgatherv(&mine, 1, MPI_INT, all, counts, places, MPI_INT, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int from = 0; from < 3; from++)
        expect("an int", all[places[from]], from + 1);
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
