/* The scattered algorithm for MPI_Ialltoall in place ignores the true lower bound in its scratch
 * buffer.
 *
 * The datatype is one int, far from the buffer's address. (MPI-4.1 5.1.8, 6.12.6)
 * Run on 3 ranks, with MPIR_CVAR_IALLTOALL_INTRA_ALGORITHM=tsp_scattered. Fails on MPICH 4.0.2. */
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
    enum { FIRST = 1 << 22 };
    static int cells[FIRST + 3];
    for (int to = 0; to < 3; to++)
        cells[FIRST + to] = 10 * rank + to;
    MPI_Datatype type;
    MPI_Type_create_indexed_block(1, 1, (int[]){FIRST}, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Request request;
    MPI_Ialltoall(MPI_IN_PLACE, 1, type, cells, 1, type, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int from = 0; from < 3; from++)
        expect("an int", cells[FIRST + from], 10 * from + rank);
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
