/* A restarted MPI_Scatter_init hands out the wrong data.
 *
 * Each start of a persistent collective works on what the buffers hold then. (MPI-4.1 6.13.4)
 * Run on 2 ranks. Fails on MPICH 4.0.2, MVAPICH 4.1, Intel MPI 2021.18. */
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
    int mine = 0, all[2] = {0};
    MPI_Request request;
    MPI_Scatter_init(all, 1, MPI_INT, &mine, 1, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL,
                     &request);
    for (int start = 1; start <= 3; start++) {
        all[0] = 10 * start;
        all[1] = 10 * start + 1;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect("this rank's share", mine, 10 * start + rank);
    }
    MPI_Request_free(&request);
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
