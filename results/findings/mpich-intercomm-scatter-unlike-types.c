/* The receivers of a scatter may describe their data by datatypes of different sizes. (MPI-4.1
 * 6.6)
 * On an intercommunicator, MPICH 4.0.2 and 5.0.2 hang. Run on 4 ranks. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    enum { LENGTH = 1538 };
    static long data[3 * LENGTH];
    MPI_Comm side, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 3, rank, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank == 3 ? 0 : 3, 0, &inter);
    MPI_Datatype all;
    MPI_Type_contiguous(LENGTH, MPI_LONG, &all);
    MPI_Type_commit(&all);
    if (rank == 3)
        MPI_Scatter(data, 1, all, NULL, 0, MPI_LONG, MPI_ROOT, inter);
    else
        MPI_Scatter(NULL, 0, MPI_LONG, data, rank == 2 ? LENGTH : 1, rank == 2 ? MPI_LONG : all, 0,
                    inter);
    MPI_Type_free(&all);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);

    if (rank == 0)
        puts("PASS");
    MPI_Finalize();
    return 0;
}
