/* MPI_Allgatherv on one rank ignores the displacement.
 *
 * The only block belongs at displs[0]. (MPI-4.1 6.7)
 * Run on 1 rank. Fails on MPICH 4.0.2. */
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
    int mine = 5, all[3] = {0}, count = 1, place = 2;
    MPI_Allgatherv(&mine, 1, MPI_INT, all, &count, &place, MPI_INT, MPI_COMM_SELF);
    expect("element 0", all[0], 0);
    expect("element 2", all[2], 5);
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
