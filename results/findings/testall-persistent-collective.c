/* MPI_Testall reports an error for a persistent collective that succeeded.
 *
 * The statuses are output arguments, so what they held before doesn't matter. (MPI-4.1 3.7.5)
 * Run on 1 rank. Fails on MPICH 4.0.2, MPICH 5.0.2, MVAPICH 4.1, Intel MPI 2021.18. */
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
    MPI_Request request;
    MPI_Status status = {.MPI_ERROR = MPI_ERR_OTHER};
    int done = 0, code = MPI_SUCCESS;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    while (!done && code == MPI_SUCCESS)
        code = MPI_Testall(1, &request, &done, &status);
    expect("the return code", code, MPI_SUCCESS);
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
