/* MPI_MAX and MPI_MIN compare MPI_OFFSET as unsigned.
 *
 * MPI_Offset is a signed type. (MPI-4.1 6.9.2)
 * Run on 1 rank. Fails on Open MPI 4.1.4, Open MPI 5.0.11. */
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
    MPI_Offset negative = -4, result = 3;
    MPI_Reduce_local(&negative, &result, 1, MPI_OFFSET, MPI_MAX);
    expect("the maximum", (long)result, 3);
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
