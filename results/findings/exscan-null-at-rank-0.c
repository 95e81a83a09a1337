/* MPI_Exscan refuses or uses a NULL receive buffer at rank 0.
 *
 * The receive buffer is not significant at rank 0. (MPI-4.1 6.11.2)
 * Run on 2 ranks. Fails on MPICH 4.0.2, MPICH 5.0.2, MVAPICH 4.1, Intel MPI 2021.18. */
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
    int mine = 40 + rank, prefix = 0;
    MPI_Exscan(&mine, rank > 0 ? &prefix : NULL, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 1)
        expect("the prefix", prefix, 40);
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
