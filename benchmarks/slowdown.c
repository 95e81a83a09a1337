/* A layer that makes one MPI call slower, for compare_rates.py.
 * SLOW_CALL names the call, and SLOW_PERCENT says by how much of its own time. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Negative for the calls that are left alone. */
static double share_for(const char *name)
{
    const char *call = getenv("SLOW_CALL"), *percent = getenv("SLOW_PERCENT");
    return call && percent && strcmp(call, name) == 0 ? strtod(percent, NULL) / 100 : -1;
}

/* A wait overshoots by part of a clock reading, which the next one makes up for. */
static void linger(double start, double share)
{
    static double owed;
    double end = nanoseconds(), now = end;
    owed += share * (end - start);
    while (now - end < owed)
        now = nanoseconds();
    owed = owed - (now - end) > -100 ? owed - (now - end) : 0;
}

#define SLOWED(name, parameters, arguments)                                                        \
    static double share_##name;                                                                    \
    __attribute__((constructor)) static void read_##name(void)                                     \
    {                                                                                              \
        share_##name = share_for(#name);                                                           \
    }                                                                                              \
    int name parameters                                                                            \
    {                                                                                              \
        if (share_##name < 0)                                                                      \
            return P##name arguments;                                                              \
        double start = nanoseconds();                                                              \
        int code = P##name arguments;                                                              \
        linger(start, share_##name);                                                               \
        return code;                                                                               \
    }

SLOWED(MPI_Exscan, (const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
       (in, out, n, type, op, comm))
SLOWED(MPI_Alltoall,
       (const void *in, int n, MPI_Datatype from, void *out, int m, MPI_Datatype to, MPI_Comm comm),
       (in, n, from, out, m, to, comm))
SLOWED(MPI_Accumulate,
       (const void *in, int n, MPI_Datatype from, int rank, MPI_Aint at, int m, MPI_Datatype to,
        MPI_Op op, MPI_Win win),
       (in, n, from, rank, at, m, to, op, win))
SLOWED(MPI_Win_fence, (int assertion, MPI_Win win), (assertion, win))
SLOWED(MPI_Win_free, (MPI_Win * win), (win))
SLOWED(MPI_Dist_graph_create,
       (MPI_Comm comm, int n, const int sources[], const int degrees[], const int destinations[],
        const int weights[], MPI_Info info, int reorder, MPI_Comm *graph),
       (comm, n, sources, degrees, destinations, weights, info, reorder, graph))
