/* MPI_Reduce of coll/sm crashes if one item is longer than its control block of 4 KiB.
 *
 * (MPI-4.1 6.9.1)
 * Run on 3 ranks, with OMPI_MCA_coll_sm_priority=100. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

enum { COUNT = 3, EACH = 30000 };

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int item = 0; item < *count; item++)
        for (int i = 0; i < EACH; i++)
            ((int *)inout)[item * EACH + i] += ((int *)in)[item * EACH + i];
}

static void check(void)
{
    static int mine[COUNT * EACH], sums[COUNT * EACH];
    MPI_Datatype type;
    MPI_Type_contiguous(EACH, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    for (int i = 0; i < COUNT * EACH; i++)
        mine[i] = i + rank;
    MPI_Reduce(mine, sums, COUNT, type, op, 0, MPI_COMM_WORLD);
    for (int item = 0; item < COUNT && rank == 0; item++)
        for (int i = 0; i < EACH; i++)
            expect("a sum", sums[item * EACH + i], 3L * (item * EACH + i) + 3);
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
