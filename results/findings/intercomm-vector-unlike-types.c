/* MPI_Gatherv, MPI_Scatterv and MPI_Allgatherv on an intercommunicator need datatypes of one size.
 *
 * The root sends one pair of ints to each rank of the other group, which receives two ints.
 * (MPI-4.1 6.6)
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
    MPI_Comm local, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &local);
    MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, rank > 0 ? 0 : 1, 0, &inter);
    int all[4] = {1, 2, 3, 4}, counts[2] = {1, 1}, places[2] = {0, 1}, share[2] = {0};
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Scatterv(all, counts, places, pair, share, 2, MPI_INT, rank == 0 ? MPI_ROOT : 0, inter);
    if (rank > 0)
        expect("the second int", share[1], 2L * rank);
    MPI_Type_free(&pair);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&local);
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
