/* MPI_Ireduce_scatter_block crashes if its blocks have more than INT_MAX items between them.
 *
 * The count, which is that of one block, fits an int with room to spare. (MPI-4.1 6.12.9)
 * Run on 3 ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 3, COUNT = 720 * 1000 * 1000 };

int main(int argc, char **argv)
{
    int rank;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    unsigned char *all = calloc(RANKS, COUNT), *own = calloc(1, COUNT);
    for (size_t i = 1; i <= RANKS; i++)
        all[i * COUNT - 1] = (unsigned char)(1 << rank);

    MPI_Ireduce_scatter_block(all, own, COUNT, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    int wrong = own[COUNT - 1] != (1 << RANKS) - 1;
    if (wrong)
        printf("FAIL: rank %d: expected %d, got %d\n", rank, (1 << RANKS) - 1, own[COUNT - 1]);
    else if (rank == 0)
        puts("PASS");
    free(all);
    free(own);
    MPI_Finalize();
    return wrong;
}
