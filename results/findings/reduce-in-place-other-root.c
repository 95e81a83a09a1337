/* A long MPI_Reduce in place at a root other than 0 reads from MPI_IN_PLACE.
 *
 * The root's input is in its receive buffer. (MPI-4.1 6.9.1)
 * Run on 2 ranks. Fails on MPICH 4.0.2. */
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
    enum { COUNT = 1000 };
    int data[COUNT];
    for (int i = 0; i < COUNT; i++)
        data[i] = i + rank;
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    MPI_Reduce(rank == 1 ? MPI_IN_PLACE : data, rank == 1 ? data : NULL, COUNT, MPI_INT, op, 1,
               MPI_COMM_WORLD);
    if (rank == 1)
        expect("the last sum", data[COUNT - 1], 2 * COUNT - 1);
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
