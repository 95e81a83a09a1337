/* MPI_Iscatter_c delivers nothing if a block has more than INT_MAX bytes.
 *
 * The root's buffer is zeroes that are never written, but for the last byte, so the program takes
 * about 2 GiB. (MPI-4.1 6.12.4, 19.2)
 * Run on 2 ranks. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const MPI_Count count = (MPI_Count)INT_MAX + 4097;
    int rank;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *all = calloc(2, (size_t)count), *own = calloc(1, (size_t)count);
    all[2 * count - 1] = 7;

    MPI_Iscatter_c(all, count, MPI_BYTE, rank == 0 ? MPI_IN_PLACE : own, count, MPI_BYTE, 0,
                   MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    int wrong = rank == 1 && own[count - 1] != 7;
    if (wrong)
        printf("FAIL: rank 1: expected 7 in the last byte, got %d\n", own[count - 1]);
    else if (rank == 1)
        puts("PASS");
    free(all);
    free(own);
    MPI_Finalize();
    return wrong;
}
