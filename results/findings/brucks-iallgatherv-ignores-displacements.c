/* Bruck's algorithm for MPI_Iallgatherv ignores the displacements on rank 0.
 *
 * The blocks are to be stored in reverse order. (MPI-4.1 6.12.5)
 * Run on 3 ranks, with MPIR_CVAR_IALLGATHERV_INTRA_ALGORITHM=tsp_brucks. Fails on MPICH 4.0.2. */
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
    int counts[3] = {1, 1, 1}, places[3] = {2, 1, 0}, mine[2] = {rank + 1, rank + 1}, all[8] = {0};
    MPI_Request request;
    MPI_Iallgatherv(mine, counts[rank], MPI_INT, all, counts, places, MPI_INT, MPI_COMM_WORLD,
                    &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int from = 0; from < 3; from++)
        for (int i = 0; i < counts[from]; i++)
            expect("an int", all[places[from] + i], from + 1);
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
