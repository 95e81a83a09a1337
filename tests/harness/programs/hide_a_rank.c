/* Keeps the last rank for itself, as layers with progress helpers do. Serves the sample suite. */
#include <mpi.h>
#include <stdlib.h>

static MPI_Comm visible;

static MPI_Comm seen(MPI_Comm comm)
{
    return comm == MPI_COMM_WORLD ? visible : comm;
}

int MPI_Init(int *argc, char ***argv)
{
    int code = PMPI_Init(argc, argv), rank, size;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Comm_split(MPI_COMM_WORLD, rank == size - 1, rank, &visible);
    if (rank == size - 1) {
        PMPI_Finalize();
        exit(0);
    }
    return code;
}

int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    return PMPI_Comm_rank(seen(comm), rank);
}

int MPI_Comm_size(MPI_Comm comm, int *size)
{
    return PMPI_Comm_size(seen(comm), size);
}

int MPI_Barrier(MPI_Comm comm)
{
    return PMPI_Barrier(seen(comm));
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    return PMPI_Bcast(buffer, count, type, root, seen(comm));
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return PMPI_Allreduce(in, out, count, type, op, seen(comm));
}
