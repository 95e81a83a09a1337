/* A long MPI_Iallgatherv with uneven counts fails when ranks receive into datatypes of different
 * extents.
 *
 * Rank 0 receives into every other int, and the others into adjacent ones. (MPI-4.1 6.7)
 * Run on 3 ranks. Fails on MPICH 4.0.2, MPICH 5.0.2, MVAPICH 4.1. */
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
    enum { COUNT = 20000 };
    static int mine[COUNT], all[6 * COUNT];
    int counts[3] = {COUNT, COUNT, 0}, places[3] = {0, COUNT, 2 * COUNT}, step = rank == 0 ? 2 : 1;
    MPI_Datatype spaced;
    MPI_Request request;
    MPI_Type_create_resized(MPI_INT, 0, step * (MPI_Aint)sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    mine[COUNT - 1] = 10 + rank;
    MPI_Iallgatherv(mine, counts[rank], MPI_INT, all, counts, places, spaced, MPI_COMM_WORLD,
                    &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; i++)
        expect("the end of a block", all[(long)step * (places[i] + COUNT - 1)], 10 + i);
    MPI_Type_free(&spaced);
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
