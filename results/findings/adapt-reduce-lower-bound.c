/* MPI_Reduce of coll/adapt crashes if the data begin after the lower bound.
 *
 * Each item is two ints, 1000 ints after its address, and the data are several segments long.
 * (MPI-4.1 5.1.8, 6.9.1) Run on 3 ranks, with OMPI_MCA_coll_adapt_priority=100. Fails on Open
 * MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

enum { COUNT = 200000, EACH = 2, STEP = 3, FIRST = 1000 };

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int item = 0; item < *count; item++)
        for (int i = 0; i < EACH; i++)
            ((int *)inout)[FIRST + item * STEP + i] += ((int *)in)[FIRST + item * STEP + i];
}

static void check(void)
{
    static int mine[FIRST + COUNT * STEP], sums[FIRST + COUNT * STEP];
    MPI_Datatype type;
    MPI_Datatype pair;
    MPI_Type_create_indexed_block(1, EACH, (int[]){FIRST}, MPI_INT, &pair);
    MPI_Type_create_resized(pair, 0, STEP * sizeof(int), &type);
    MPI_Type_free(&pair);
    MPI_Type_commit(&type);
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    for (int i = 0; i < FIRST + COUNT * STEP; i++)
        mine[i] = i + rank;
    MPI_Reduce(mine, sums, COUNT, type, op, 0, MPI_COMM_WORLD);
    for (int item = 0; item < COUNT && rank == 0; item++)
        for (int i = 0; i < EACH; i++)
            expect("a sum", sums[FIRST + item * STEP + i], 3L * (FIRST + item * STEP + i) + 3);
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
