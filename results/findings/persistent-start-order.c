/* Persistent collectives hang when ranks start them in different orders.
 *
 * The order of starts may differ among the processes. (MPI-4.1 6.13)
 * Run on 3 ranks. Fails on Intel MPI 2021.18. */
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
    int mine = rank + 1, sum = 0;
    MPI_Request requests[3];
    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Reduce_init(&mine, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD, MPI_INFO_NULL,
                    &requests[1]);
    MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &requests[2]);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 3; i++)
            MPI_Start(&requests[(i + rank) % 3]);
        for (int i = 0; i < 3; i++)
            for (int done = 0; !done;)
                MPI_Test(&requests[(i + round) % 3], &done, MPI_STATUS_IGNORE);
        if (rank == 0)
            expect("the sum", sum, 6);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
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
