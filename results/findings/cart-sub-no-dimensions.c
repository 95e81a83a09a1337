/* MPI_Cart_sub that keeps no dimension gives MPI_COMM_NULL to all ranks but one.
 *
 * The call partitions the group, so each rank gets a grid of no dimensions. (MPI-4.1 8.5.7)
 * Run on 2 ranks. Fails on MPICH 4.0.2, MVAPICH 4.1, Intel MPI 2021.18. */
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
    int ranks = 2, no = 0;
    MPI_Comm line, point;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &no, 0, &line);
    MPI_Cart_sub(line, &no, &point);
    expect("whether there is a communicator", point != MPI_COMM_NULL, 1);
    if (point != MPI_COMM_NULL)
        MPI_Comm_free(&point);
    MPI_Comm_free(&line);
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
