/* A long MPI_Iallgatherv hangs if the receive type has a negative extent.
 *
 * Each rank stores the ints from the end of an array downwards. Nothing limits the extent that
 * MPI_Type_create_resized is given. (MPI-4.1 5.1.7, 6.12.5)
 * Run on 3 ranks. */
#include <mpi.h>
#include <stdio.h>

enum { RANKS = 3, COUNT = 12000 };

int main(int argc, char **argv)
{
    static int own[COUNT], all[RANKS * COUNT];
    int rank, counts[RANKS] = {COUNT, COUNT, COUNT}, places[RANKS] = {0, COUNT, 2 * COUNT};
    MPI_Datatype descending;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_create_resized(MPI_INT, 0, -(MPI_Aint)sizeof(int), &descending);
    MPI_Type_commit(&descending);
    own[0] = 10 + rank;
    int *last = &all[RANKS * COUNT - 1], wrong = 0;

    MPI_Iallgatherv(own, COUNT, MPI_INT, last, counts, places, descending, MPI_COMM_WORLD,
                    &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    for (int i = 0; i < RANKS; i++)
        wrong |= last[-places[i]] != 10 + i;
    if (wrong)
        printf("FAIL: rank %d: a block doesn't begin with its sender's first int\n", rank);
    else if (rank == 0)
        puts("PASS");
    MPI_Type_free(&descending);
    MPI_Finalize();
    return wrong;
}
