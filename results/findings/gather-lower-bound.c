/* MPI_Gather and MPI_Allgather place a temporary buffer wrongly when the datatype's true lower
 * bound isn't 0.
 *
 * The datatype is one int, far above the address of the buffer. The counts cross those at which a
 * library may change its algorithm. (MPI-4.1 6.5)
 * Run on 3 ranks. Fails on Intel MPI 2021.18. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void check(void)
{
    enum { MOST = 1 << 12, FAR = 12 << 20 };
    int *mine = calloc(FAR + MOST, sizeof(int)), *all = calloc(FAR + 3 * MOST, sizeof(int)),
        start = FAR;
    MPI_Datatype distant;
    MPI_Type_create_indexed_block(1, 1, &start, MPI_INT, &distant);
    MPI_Type_commit(&distant);
    for (int count = 1; count <= MOST; count *= 2) {
        mine[FAR] = count + rank;
        MPI_Gather(mine, count, distant, all, count, distant, 0, MPI_COMM_WORLD);
        if (rank == 0)
            expect("the start of the last block", all[FAR + 2 * count], count + 2);
        MPI_Allgather(mine, count, distant, all, count, distant, MPI_COMM_WORLD);
        expect("the start of the second block", all[FAR + count], count + 1);
    }
    MPI_Type_free(&distant);
    free(mine);
    free(all);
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
