/* MPI_MAX and MPI_MIN compare unsigned numbers as signed.
 *
 * A number with its top bit set is the larger one in an unsigned type. (MPI-4.1 6.9.2)
 * Run on 1 rank. Fails on MPICH 4.0.2, Open MPI 4.1.4. */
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
    unsigned long large = (unsigned long)-1 / 2 + 9, result = 3;
    MPI_Reduce_local(&large, &result, 1, MPI_UNSIGNED_LONG, MPI_MAX);
    expect("whether the maximum is the large number", result == large, 1);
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
