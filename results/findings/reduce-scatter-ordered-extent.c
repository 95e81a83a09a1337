/* Reduce-scatters with an operation that does not commute step by the true extent, not the extent.
 *
 * The elements are ints, 8 bytes apart. (MPI-4.1 6.10)
 * Run on 2 ranks. Fails on MPICH 4.0.2, MPICH 5.0.2, MVAPICH 4.1, Intel MPI 2021.18. */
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
        ((int *)inout)[2L * i] += ((int *)in)[2L * i];
}

static void check(void)
{
    int mine[4] = {1 + rank, 0, 10 + rank, 0}, share[2] = {0};
    MPI_Datatype spaced;
    MPI_Op op;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Op_create(add, 0, &op);
    MPI_Reduce_scatter_block(mine, share, 1, spaced, op, MPI_COMM_WORLD);
    expect("this rank's share", share[0], rank == 0 ? 3 : 21);
    MPI_Op_free(&op);
    MPI_Type_free(&spaced);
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
