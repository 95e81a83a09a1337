/* A persistent collective crashes when it is restarted after its datatype and operation were
 * freed.
 *
 * Freeing only marks them, and the request goes on using them. (MPI-4.1 5.1.9)
 * Run on 2 ranks. Fails on Open MPI 5.0.11. */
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
    int mine = 0, sum = 0;
    MPI_Datatype one;
    MPI_Op op;
    MPI_Request request;
    MPI_Type_contiguous(1, MPI_INT, &one);
    MPI_Type_commit(&one);
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce_init(&mine, &sum, 1, one, op, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Type_free(&one);
    MPI_Op_free(&op);
    for (int start = 1; start <= 4; start++) {
        mine = start + rank;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect("the sum", sum, 2 * start + 1);
    }
    MPI_Request_free(&request);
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
