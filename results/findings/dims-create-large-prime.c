/* MPI_Dims_create crashes on a prime near INT_MAX.
 *
 * The only answer is the prime and 1. (MPI-4.1 8.5.2)
 * Run on 1 rank. Fails on MPICH 4.0.2, MPICH 5.0.2, MVAPICH 4.1, Intel MPI 2021.18. */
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
    int prime = 2147483647, dims[2] = {0, 0};
    MPI_Dims_create(prime, 2, dims);
    expect("the first dimension", dims[0], prime);
    expect("the second dimension", dims[1], 1);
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
