/* MPI_Exscan of coll/basic crashes on one rank.
 *
 * In place, the first rank's buffer stays as it is. (MPI-4.1 6.11.2)
 * Run on 1 rank, with OMPI_MCA_coll_basic_priority=100. Fails on Open MPI 4.1.4. */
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
    int number = 7;
    MPI_Exscan(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    expect("the number", number, 7);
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
