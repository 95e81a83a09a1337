/* The recursive exchange for MPI_Iallgather reads the send buffer as if it had the receive type.
 *
 * The send type is one int, two ints after the buffer's address. (MPI-4.1 6.12.5)
 * Run on 3 ranks, with MPIR_CVAR_IALLGATHER_INTRA_ALGORITHM=tsp_recexch_doubling. Fails on
 * MPICH 4.0.2. */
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
    enum { FIRST = 2 };
    int mine[FIRST + 1] = {[FIRST] = rank + 1}, all[3] = {0};
    MPI_Datatype type;
    MPI_Type_create_indexed_block(1, 1, (int[]){FIRST}, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Request request;
    MPI_Iallgather(mine, 1, type, all, 1, MPI_INT, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int from = 0; from < 3; from++)
        expect("an int", all[from], from + 1);
    MPI_Type_free(&type);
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
