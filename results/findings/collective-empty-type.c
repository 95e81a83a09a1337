/* Collectives lose step when one side gives no data as count 0 and the other as an empty datatype.
 *
 * Both have the empty type signature, so they match, and the next call is undisturbed. (MPI-4.1
 * 6.5)
 * Run on 2 ranks. Fails on MPICH 4.0.2, MPICH 5.0.2, Open MPI 4.1.4, Open MPI 5.0.11, MVAPICH
 * 4.1, Intel MPI 2021.18. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void check(void)
{
    int data[2] = {20, 21}, got = 0, counts[2] = {1, 1}, places[2] = {0, 1}, all[2] = {0},
        zeros[2] = {0};
    MPI_Datatype empty;
    MPI_Type_vector(0, 1, 1, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Scatterv(data, counts, places, empty, &got, 0, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Scatterv(data, counts, places, MPI_INT, &got, 1, MPI_INT, 0, MPI_COMM_WORLD);
    expect("the next scatter's share", got, 20 + rank);
    MPI_Gatherv(&data[rank], 2, empty, all, zeros, places, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Gatherv(&data[rank], 1, MPI_INT, all, counts, places, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0)
        expect("the next gather's second block", all[1], 21);
    MPI_Bcast(data, rank == 0 ? 1 : 0, rank == 0 ? empty : MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(&got, 1, MPI_INT, 0, MPI_COMM_WORLD);
    expect("the next broadcast's number", got, 20);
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
