/* MPI_Allgather crashes if a rank's block begins 2 GiB or more into the buffer.
 *
 * Each rank gives one int, which is received by a type with an extent of 2.25 GiB. Only two pages
 * of the buffer are ever used. (MPI-4.1 5.1.7, 6.7) Run on 2 ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEP = 9 << 26 };

int main(int argc, char **argv)
{
    int rank;
    MPI_Datatype wide;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_create_resized(MPI_INT, 0, STEP * (MPI_Aint)sizeof(int), &wide);
    MPI_Type_commit(&wide);
    int own = rank + 1, *all = calloc(STEP + 1, sizeof *all);

    MPI_Allgather(&own, 1, MPI_INT, all, 1, wide, MPI_COMM_WORLD);

    int wrong = all[0] != 1 || all[STEP] != 2;
    if (wrong)
        printf("FAIL: rank %d: expected 1 and 2, got %d and %d\n", rank, all[0], all[STEP]);
    else if (rank == 0)
        puts("PASS");
    free(all);
    MPI_Type_free(&wide);
    MPI_Finalize();
    return wrong;
}
