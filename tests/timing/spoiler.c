/* A library that is wrong in each family of benchmarks, crashes in one and hangs in another. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

int MPI_Put(const void *in, int n, MPI_Datatype from, int rank, MPI_Aint at, int m, MPI_Datatype to,
            MPI_Win win)
{
    (void)rank;
    return PMPI_Put(in, n, from, MPI_PROC_NULL, at, m, to, win);
}

int MPI_Get(void *out, int n, MPI_Datatype to, int rank, MPI_Aint at, int m, MPI_Datatype from,
            MPI_Win win)
{
    return PMPI_Get(out, n - 1, to, rank, at, m - 1, from, win);
}

/* Loses only some, so that the last step alone wouldn't show it. */
int MPI_Accumulate(const void *in, int n, MPI_Datatype from, int rank, MPI_Aint at, int m,
                   MPI_Datatype to, MPI_Op op, MPI_Win win)
{
    static int calls;
    return PMPI_Accumulate(in, n, from, ++calls % 3 ? rank : MPI_PROC_NULL, at, m, to, op, win);
}

int MPI_Exscan(const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return PMPI_Scan(in, out, n, type, op, comm);
}

int MPI_Neighbor_alltoall(const void *in, int n, MPI_Datatype from, void *out, int m,
                          MPI_Datatype to, MPI_Comm comm)
{
    return PMPI_Neighbor_alltoall(in, n - 1, from, out, m - 1, to, comm);
}

int MPI_Dist_graph_create(MPI_Comm comm, int n, const int sources[], const int degrees[],
                          const int destinations[], const int weights[], MPI_Info info, int reorder,
                          MPI_Comm *graph)
{
    return PMPI_Dist_graph_create(comm, n, sources, degrees,
                                  degrees[0] == 1 ? sources : destinations, weights, info, reorder,
                                  graph);
}

int MPI_Reduce(const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm)
{
    if (n == 2)
        raise(SIGSEGV);
    else
        pause();
    return PMPI_Reduce(in, out, n, type, op, root, comm);
}
