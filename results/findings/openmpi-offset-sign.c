/* MPI_OFFSET is signed, and MPI_UNSIGNED_LONG isn't. (MPI-4.1 6.9.2)
 * In MPI_MIN and MPI_MAX, Open MPI 4.1.4 has both wrong, and 5.0.11 the first. Run on 1 rank. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>

static int wrong;

static void expect(const char *what, long long expected, long long got)
{
    if (got != expected && wrong++ < 4)
        printf("FAIL: %s: expected %lld, got %lld\n", what, expected, got);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Offset negative = -1, offset = 1;
    MPI_Reduce_local(&negative, &offset, 1, MPI_OFFSET, MPI_MAX);
    expect("the greater of the offsets -1 and 1", 1, offset);
    unsigned long greatest = ULONG_MAX, number = 1;
    MPI_Reduce_local(&greatest, &number, 1, MPI_UNSIGNED_LONG, MPI_MIN);
    expect("the lesser of ULONG_MAX and 1", 1, (long long)number);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
