/* MPI_Ibcast on an intercommunicator delivers the wrong data from a root other than 0.
 *
 * World rank 2 sends every other int to world rank 0, which is the other group. (MPI-4.1 6.12.2)
 * Run on 3 ranks. Fails on MPICH 4.0.2, MPICH 5.0.2, MVAPICH 4.1. */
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
    MPI_Comm local, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &local);
    MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, rank > 0 ? 0 : 1, 0, &inter);
    int data[3] = {rank, rank, rank};
    MPI_Datatype ends;
    MPI_Request request;
    MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    MPI_Ibcast(data, 1, ends,
               rank == 0   ? 1
               : rank == 2 ? MPI_ROOT
                           : MPI_PROC_NULL,
               inter, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("the first int", data[0], rank == 1 ? 1 : 2);
    expect("the last int", data[2], rank == 1 ? 1 : 2);
    MPI_Type_free(&ends);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&local);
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
