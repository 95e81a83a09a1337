/* MPI_Reduce of coll/basic on an intercommunicator combines the ranks in reverse order.
 *
 * The operation keeps its first operand, and doesn't commute, so the result is the lowest rank's
 * number. (MPI-4.1 6.9.5)
 * Run on 3 ranks, with OMPI_MCA_coll_basic_priority=100. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void keep_first(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] = ((int *)in)[i];
}

static void check(void)
{
    int result = 0;
    MPI_Op op;
    MPI_Op_create(keep_first, 0, &op);
    MPI_Comm group, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank > 0 ? 0 : 1, 0, &inter);
    MPI_Reduce(&rank, &result, 1, MPI_INT, op, rank == 0 ? MPI_ROOT : 0, inter);
    if (rank == 0)
        expect("the result", result, 1);
    MPI_Op_free(&op);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&group);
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
