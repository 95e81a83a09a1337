/* MPI_Alltoallw on one rank multiplies the displacements by the datatype's extent.
 *
 * Its displacements are in bytes. (MPI-4.1 6.8)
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
    int mine = 5, got[8] = {0}, count = 1, start = 0, place = sizeof(int);
    MPI_Datatype type = MPI_INT;
    MPI_Alltoallw(&mine, &count, &start, &type, got, &count, &place, &type, MPI_COMM_SELF);
    expect("element 1", got[1], 5);
    expect("element 4", got[4], 0);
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
