/* A reduction of no data with an operation that doesn't commute fails an assertion.
 *
 * A count of 0 is valid. (MPI-4.1 6.9.5)
 * Run on 2 ranks. Fails on MVAPICH 4.1. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void check(void)
{
    int mine = 1, sum = 2;
    MPI_Op op;
    MPI_Op_create(add, 0, &op);
    for (int call = 0; call < 12; call++)
        MPI_Allreduce(&mine, &sum, 0, MPI_INT, op, MPI_COMM_WORLD);
    expect("the untouched result", sum, 2);
    MPI_Op_free(&op);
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
