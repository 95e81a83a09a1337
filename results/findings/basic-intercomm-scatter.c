/* MPI_Scatter of coll/basic crashes on an intercommunicator.
 *
 * Rank 0 is one group, and scatters to the other. (MPI-4.1 6.6)
 * Run on 3 ranks, with OMPI_MCA_coll_basic_priority=100. Fails on Open MPI 4.1.4. */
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
    int shares[2] = {11, 12}, got = 0;
    MPI_Comm group, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank > 0 ? 0 : 1, 0, &inter);
    MPI_Scatter(shares, 1, MPI_INT, &got, 1, MPI_INT, rank == 0 ? MPI_ROOT : 0, inter);
    if (rank > 0)
        expect("the share", got, 10 + rank);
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
