/* MPI_Allgatherv hangs when ranks describe the same data by datatypes of different sizes.
 *
 * Rank 0 sends its ints as one datatype, and the others as plain ints. The sizes cross those at
 * which a library may change its algorithm. (MPI-4.1 6.7)
 * Run on 3 ranks. Fails on Open MPI 4.1.4, Open MPI 5.0.11. */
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
    enum { MOST = 1 << 14 };
    static int mine[MOST], all[3 * MOST];
    for (int n = 1; n <= MOST; n *= 2) {
        int counts[3] = {n, n, n}, places[3] = {0, n, 2 * n};
        MPI_Datatype whole;
        MPI_Type_contiguous(n, MPI_INT, &whole);
        MPI_Type_commit(&whole);
        mine[0] = n + rank;
        MPI_Allgatherv(mine, rank == 0 ? 1 : n, rank == 0 ? whole : MPI_INT, all, counts, places,
                       MPI_INT, MPI_COMM_WORLD);
        for (int i = 0; i < 3; i++)
            expect("the start of a block", all[places[i]], n + i);
        MPI_Type_free(&whole);
    }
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
