/* MPI_Allreduce places a temporary buffer wrongly when the datatype's true lower bound isn't 0.
 *
 * The datatype is one int, far above the address of the buffer. The counts cross those at which a
 * library may change its algorithm. (MPI-4.1 6.9.6)
 * Run on 2 ranks. Fails on Open MPI 4.1.4, Open MPI 5.0.11, Intel MPI 2021.18. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

enum { COUNT = 65536, FAR = 12 << 20 };

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[FAR + i] += ((int *)in)[FAR + i];
}

static void check(void)
{
    int *mine = calloc(FAR + COUNT, sizeof(int)), *sums = calloc(FAR + COUNT, sizeof(int)),
        start = FAR;
    MPI_Datatype distant;
    MPI_Op op;
    MPI_Type_create_indexed_block(1, 1, &start, MPI_INT, &distant);
    MPI_Type_commit(&distant);
    MPI_Op_create(add, 1, &op);
    for (int i = 0; i < COUNT; i++)
        mine[FAR + i] = rank + 1;
    for (int count = 1; count <= COUNT; count *= 2) {
        MPI_Allreduce(mine, sums, count, distant, op, MPI_COMM_WORLD);
        expect("the last sum", sums[FAR + count - 1], 3);
    }
    MPI_Op_free(&op);
    MPI_Type_free(&distant);
    free(mine);
    free(sums);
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
