/* A reduction of a datatype with no elements crashes.
 *
 * There is nothing to combine, and the calls succeed. (MPI-4.1 6.9.5)
 * Run on 3 ranks. Fails on Intel MPI 2021.18. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void do_nothing(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void check(void)
{
    int mine = 1, result = 2;
    MPI_Datatype empty;
    MPI_Op op;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Op_create(do_nothing, 1, &op);
    for (int count = 1; count <= 12; count++) {
        MPI_Allreduce(&mine, &result, count, empty, op, MPI_COMM_WORLD);
        MPI_Reduce(&mine, &result, count, empty, op, 2, MPI_COMM_WORLD);
    }
    expect("the untouched result", result, 2);
    MPI_Op_free(&op);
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
