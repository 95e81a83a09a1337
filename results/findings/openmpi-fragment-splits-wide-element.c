/* The two sides of a message may lay out the same elements differently. (MPI-4.1 5.1.11, 6.12.6)
 * Open MPI 4.1.4 and 5.0.11 overrun a buffer where a fragment ends inside a long double complex.
 * Run on 2 ranks. */
#include <complex.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    static long double complex data[288];
    MPI_Datatype four, type;
    MPI_Type_contiguous(4, MPI_C_LONG_DOUBLE_COMPLEX, &four);
    if (rank == 0)
        MPI_Type_indexed(2, (int[]){2, 126}, (int[]){0, 3}, MPI_C_LONG_DOUBLE_COMPLEX, &type);
    else
        MPI_Type_create_resized(four, 0, 144, &type);
    MPI_Type_commit(&type);
    MPI_Request request;
    MPI_Ialltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, rank == 0 ? 1 : 32, type,
                  MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
    MPI_Type_free(&four);

    if (rank == 0)
        puts("PASS");
    MPI_Finalize();
    return 0;
}
