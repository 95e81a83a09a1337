/* The arrays of MPI_Ialltoallw have an entry for each rank, also on a communicator with a
 * topology. (MPI-4.1 6.12.6)
 * Open MPI 4.1.4 reads one for each neighbour, and crashes. Run on 1 rank. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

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
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_SELF, 2, (int[]){1, 1}, (int[]){1, 1}, 0, &grid);
    MPI_Datatype types[4];
    memset(types, 0x55, sizeof types); /* all but the first lie beyond what the call may read */
    types[0] = MPI_INT;
    int sent = 7, got = 0, one = 1, zero = 0;
    MPI_Request request;
    MPI_Ialltoallw(&sent, &one, &zero, types, &got, &one, &zero, types, grid, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("the value", sent, got);
    MPI_Comm_free(&grid);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
