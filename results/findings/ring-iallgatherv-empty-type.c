/* The ring algorithm for MPI_Iallgatherv divides by zero if the datatype has no elements.
 *
 * (MPI-4.1 6.12.5)
 * Run on 3 ranks, with MPIR_CVAR_IALLGATHERV_INTRA_ALGORITHM=sched_ring. Fails on MPICH 4.0.2. */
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
    int counts[3] = {1, 1, 1}, places[3] = {0, 1, 2}, mine = 1, all = 2;
    MPI_Datatype empty;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Request request;
    MPI_Iallgatherv(&mine, 1, empty, &all, counts, places, empty, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("the int beside no data", all, 2);
    MPI_Type_free(&empty);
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
