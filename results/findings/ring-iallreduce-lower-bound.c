/* The ring algorithm for MPI_Iallreduce in place ignores the true lower bound in its scratch
 * buffer.
 *
 * The data begin far after the buffer's address. (MPI-4.1 5.1.8, 6.12.8)
 * Run on 3 ranks, with OMPI_MCA_coll_libnbc_iallreduce_algorithm=ring. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

enum { COUNT = 30, EACH = 1, FIRST = 1 << 22 };

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int item = 0; item < *count; item++)
        for (int i = 0; i < EACH; i++)
            ((int *)inout)[FIRST + item * EACH + i] += ((int *)in)[FIRST + item * EACH + i];
}

static void check(void)
{
    static int mine[FIRST + COUNT * EACH], sums[FIRST + COUNT * EACH];
    MPI_Datatype type;
    MPI_Type_create_indexed_block(1, EACH, (int[]){FIRST}, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    for (int i = 0; i < FIRST + COUNT * EACH; i++)
        mine[i] = i + rank;
    memcpy(sums, mine, sizeof sums);
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, sums, COUNT, type, op, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int item = 0; item < COUNT; item++)
        for (int i = 0; i < EACH; i++)
            expect("a sum", sums[FIRST + item * EACH + i], 3L * (FIRST + item * EACH + i) + 3);
    MPI_Op_free(&op);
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
