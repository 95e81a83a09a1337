/* The chain algorithms for MPI_Ibcast and MPI_Ireduce divide by zero if the datatype has no
 * elements.
 *
 * Each call shows the fault when its algorithm is forced. (MPI-4.1 6.12.2, 6.12.7)
 * Run on 3 ranks, with OMPI_MCA_coll_libnbc_ibcast_algorithm=chain or
 * OMPI_MCA_coll_libnbc_ireduce_algorithm=chain. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void combine_nothing(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void check(void)
{
    int mine = 1, result = 2;
    MPI_Datatype empty;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Op op;
    MPI_Op_create(combine_nothing, 1, &op);
    MPI_Request request;
    MPI_Ibcast(&result, 2, empty, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Ireduce(&mine, &result, 2, empty, op, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("the int beside no data", result, 2);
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
