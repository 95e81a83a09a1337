/* Drops the last element of each MPI_Put from the host node3. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

int MPI_Put(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
            MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Win win)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    int lost = strcmp(host, "node3") == 0;
    return PMPI_Put(origin, origin_count - lost, origin_type, rank, displacement,
                    target_count - lost, target_type, win);
}
