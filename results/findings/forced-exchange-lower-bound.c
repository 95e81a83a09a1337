/* Some algorithms that move data ignore the true lower bound in their scratch buffers.
 *
 * The datatype is one int, far from the buffer's address. Each call shows the fault when one of
 * those algorithms is forced for it. (MPI-4.1 5.1.8, 6.5 to 6.8)
 * Run on 3 ranks, with for example MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=k_brucks. Fails on MPICH
 * 5.0.2, MVAPICH 4.1. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

enum { FAR = 1 << 22 };

static void expect_blocks(const char *what, int *out, int place)
{
    for (int i = 0; i < 3; i++) {
        expect(what, out[FAR + i], 10 * (i + 1) + place);
        out[FAR + i] = 0;
    }
}

static void check(void)
{
    static int in[FAR + 3], out[FAR + 3];
    int ones[3] = {1, 1, 1}, places[3] = {0, 1, 2};
    MPI_Request request;
    MPI_Datatype type;
    MPI_Type_create_indexed_block(1, 1, (int[]){FAR}, MPI_INT, &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < 3; i++)
        in[FAR + i] = 10 * (rank + 1) + i;
    MPI_Allgather(in, 1, type, out, 1, type, MPI_COMM_WORLD);
    expect_blocks("MPI_Allgather", out, 0);
    MPI_Alltoall(in, 1, type, out, 1, type, MPI_COMM_WORLD);
    expect_blocks("MPI_Alltoall", out, rank);
    MPI_Iallgather(in, 1, type, out, 1, type, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_blocks("MPI_Iallgather", out, 0);
    MPI_Iallgatherv(in, 1, type, out, ones, places, type, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_blocks("MPI_Iallgatherv", out, 0);
    MPI_Ialltoall(in, 1, type, out, 1, type, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_blocks("MPI_Ialltoall", out, rank);
    MPI_Ialltoallv(in, ones, places, type, out, ones, places, type, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_blocks("MPI_Ialltoallv", out, rank);
    MPI_Igather(in, 1, type, out, 1, type, 1, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 1)
        expect_blocks("MPI_Igather", out, 0);
    MPI_Iscatter(in, 1, type, out, 1, type, 1, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("MPI_Iscatter", out[FAR], 20 + rank);
    MPI_Ialltoallv(MPI_IN_PLACE, ones, places, type, in, ones, places, type, MPI_COMM_WORLD,
                   &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_blocks("MPI_Ialltoallv in place", in, rank);
    for (int i = 0; i < 3; i++)
        in[FAR + i] = 10 * (rank + 1) + i;
    MPI_Ialltoall(MPI_IN_PLACE, 1, type, in, 1, type, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_blocks("MPI_Ialltoall in place", in, rank);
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
