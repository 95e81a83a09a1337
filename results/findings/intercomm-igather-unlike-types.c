/* MPI_Igather on an intercommunicator hangs when the senders and the root describe the data by
 * datatypes of different sizes.
 *
 * Each sender gives its shorts as one datatype, and the root takes them in pairs. (MPI-4.1 6.12.3)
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
    enum { COUNT = 6000 };
    static short mine[COUNT], all[2 * COUNT];
    MPI_Comm local, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &local);
    MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, rank > 0 ? 0 : 1, 0, &inter);
    MPI_Datatype whole, pair;
    MPI_Request request;
    MPI_Type_contiguous(COUNT, MPI_SHORT, &whole);
    MPI_Type_contiguous(2, MPI_SHORT, &pair);
    MPI_Type_commit(&whole);
    MPI_Type_commit(&pair);
    mine[0] = (short)(10 + rank);
    MPI_Igather(mine, 1, whole, all, COUNT / 2, pair, rank == 0 ? MPI_ROOT : 0, inter, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        expect("the start of the second block", all[COUNT], 12);
    MPI_Type_free(&whole);
    MPI_Type_free(&pair);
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
