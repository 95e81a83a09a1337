/* The tree algorithms for MPI_Reduce_init abort on one rank, in builds that keep assertions.
 *
 * (MPI-4.1 6.13.7)
 * Run on 1 rank, with MPIR_CVAR_IREDUCE_INTRA_ALGORITHM=tsp_tree. Fails on MPICH 4.0.2. */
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
    int mine = 7, sum = 0;
    MPI_Request request;
    MPI_Reduce_init(&mine, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_SELF, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    expect("the sum", sum, mine);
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
