/* MPI_Ialltoallv and MPI_Ialltoallw in place overwrite long blocks when a count is 0.
 *
 * Each block must arrive as its sender had it before the call. Ranks 0 and 1 exchange nothing with
 * each other. (MPI-4.1 6.12.6)
 * Run on 4 ranks. Fails on Open MPI 4.1.4, Open MPI 5.0.11. */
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
    static int data[4 * MOST];
    int counts[4], places[4];
    for (int round = 0; round < 20; round++) {
        for (int peer = 0; peer < 4; peer++) {
            counts[peer] = rank + peer == 1 ? 0 : MOST;
            places[peer] = peer * MOST;
            for (int i = 0; i < counts[peer]; i++)
                data[places[peer] + i] = 10 * rank + peer;
        }
        MPI_Request request;
        MPI_Ialltoallv(MPI_IN_PLACE, NULL, NULL, MPI_INT, data, counts, places, MPI_INT,
                       MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int peer = 0; peer < 4; peer++)
            for (int i = 0; i < counts[peer]; i++)
                expect("an element", data[places[peer] + i], 10 * peer + rank);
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
