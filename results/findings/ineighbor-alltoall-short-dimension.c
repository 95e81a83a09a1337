/* Nonblocking neighbour all-to-alls swap the two blocks of a periodic dimension of size 1 or 2.
 *
 * A block sent in one direction arrives in the slot of the opposite direction, also when both
 * neighbours are the same process. (MPI-4.1 8.6.2)
 * Run on 1 rank. Fails on Open MPI 4.1.4, Open MPI 5.0.11, Intel MPI 2021.18. */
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
    int dims[2] = {1, 1}, periods[2] = {1, 1}, sent[4] = {10, 11, 12, 13}, got[4] = {0};
    MPI_Comm torus;
    MPI_Cart_create(MPI_COMM_SELF, 1, dims, periods, 0, &torus);
    MPI_Request request;
    MPI_Ineighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, torus, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int slot = 0; slot < 2; slot++)
        expect("a block", got[slot], sent[slot ^ 1]);
    MPI_Comm_free(&torus);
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
