/* Collectives. The target is the root, and the bytes are the rank's share: what it sends, or in a
 * broadcast or scatter what it receives. */
#include "recorder.h"

static int own_rank(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static int local_ranks(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

static int peers(MPI_Comm comm)
{
    int inter, size = local_ranks(comm);
    MPI_Comm_test_inter(comm, &inter);
    if (inter)
        MPI_Comm_remote_size(comm, &size);
    return size;
}

static int neighbours(MPI_Comm comm)
{
    int topology, sources, weighted, count = 0;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART)
        PMPI_Cartdim_get(comm, &count);
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, own_rank(comm), &count);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &sources, &count, &weighted);
    return topology == MPI_CART ? 2 * count : count;
}

/* Blocks have one `type`, or each has its own in `types`. */
#define DEFINE_TOTAL(suffix, COUNT)                                                                \
    static int64_t total##suffix(int blocks, const COUNT counts[], MPI_Datatype type,              \
                                 const MPI_Datatype types[])                                       \
    {                                                                                              \
        int64_t bytes = 0;                                                                         \
        for (int i = 0; i < blocks; i++)                                                           \
            bytes += trace_bytes(counts[i], types ? types[i] : type);                              \
        return bytes;                                                                              \
    }

#if MPI_VERSION >= 4
#define PERSISTENT TRACED
#else
#define PERSISTENT(...)
#endif

#define COLLECTIVE(name, nonblocking, suffix, parameters, arguments, target, bytes)                \
    TRACED(name##suffix, (UNPARENTHESISED parameters, MPI_Comm comm),                              \
           (UNPARENTHESISED arguments, comm), target, bytes)                                       \
    TRACED(nonblocking##suffix,                                                                    \
           (UNPARENTHESISED parameters, MPI_Comm comm, MPI_Request * request),                     \
           (UNPARENTHESISED arguments, comm, request), target, bytes)                              \
    PERSISTENT(name##_init##suffix,                                                                \
               (UNPARENTHESISED parameters, MPI_Comm comm, MPI_Info info, MPI_Request * request),  \
               (UNPARENTHESISED arguments, comm, info, request), target, bytes)

/* The shapes of one side of a call: its parameters, and the same as arguments. */
#define EVEN(side, COUNT, DISPL) void *(side), COUNT side##_count, MPI_Datatype side##_type
#define EVEN_ARGUMENTS(side) side, side##_count, side##_type
#define V(side, COUNT, DISPL)                                                                      \
    void *(side), const COUNT side##_counts[], const DISPL side##_displs[], MPI_Datatype side##_type
#define V_ARGUMENTS(side) side, side##_counts, side##_displs, side##_type
#define W(side, COUNT, DISPL)                                                                      \
    void *(side), const COUNT side##_counts[], const DISPL side##_displs[],                        \
        const MPI_Datatype side##_types[]
#define W_ARGUMENTS(side) side, side##_counts, side##_displs, side##_types

#define EVEN_BLOCK(side) trace_bytes(side##_count, side##_type)
#define V_BLOCK(side) trace_bytes(side##_counts[own_rank(comm)], side##_type)
#define EVEN_BLOCKS(side, suffix, blocks) ((blocks)*EVEN_BLOCK(side))
#define V_BLOCKS(side, suffix, blocks) total##suffix(blocks, side##_counts, side##_type, NULL)
#define W_BLOCKS(side, suffix, blocks)                                                             \
    total##suffix(blocks, side##_counts, MPI_DATATYPE_NULL, side##_types)

/* On an intercommunicator, the root's group has no share. */
#define SHARE(bytes) (root < 0 ? 0 : (bytes))

#define GATHER(name, nonblocking, suffix, COUNT, DISPL, IN)                                        \
    COLLECTIVE(name, nonblocking, suffix,                                                          \
               (const EVEN(out, COUNT, DISPL), IN(in, COUNT, DISPL), int root),                    \
               (EVEN_ARGUMENTS(out), IN##_ARGUMENTS(in), root), root,                              \
               SHARE(out == MPI_IN_PLACE ? IN##_BLOCK(in) : EVEN_BLOCK(out)))
#define SCATTER(name, nonblocking, suffix, COUNT, DISPL, OUT)                                      \
    COLLECTIVE(name, nonblocking, suffix,                                                          \
               (const OUT(out, COUNT, DISPL), EVEN(in, COUNT, DISPL), int root),                   \
               (OUT##_ARGUMENTS(out), EVEN_ARGUMENTS(in), root), root,                             \
               SHARE(in == MPI_IN_PLACE ? OUT##_BLOCK(out) : EVEN_BLOCK(in)))
#define ALLGATHER(name, nonblocking, suffix, COUNT, DISPL, IN)                                     \
    COLLECTIVE(name, nonblocking, suffix, (const EVEN(out, COUNT, DISPL), IN(in, COUNT, DISPL)),   \
               (EVEN_ARGUMENTS(out), IN##_ARGUMENTS(in)), NO_TARGET,                               \
               out == MPI_IN_PLACE ? IN##_BLOCK(in) : EVEN_BLOCK(out))
#define ALLTOALL(name, nonblocking, suffix, COUNT, DISPL, SIDE, blocks)                            \
    COLLECTIVE(name, nonblocking, suffix, (const SIDE(out, COUNT, DISPL), SIDE(in, COUNT, DISPL)), \
               (SIDE##_ARGUMENTS(out), SIDE##_ARGUMENTS(in)), NO_TARGET,                           \
               out == MPI_IN_PLACE ? SIDE##_BLOCKS(in, suffix, blocks(comm))                       \
                                   : SIDE##_BLOCKS(out, suffix, blocks(comm)))
#define REDUCTION(name, nonblocking, suffix, COUNT, blocks)                                        \
    COLLECTIVE(name, nonblocking, suffix, (const void *out, EVEN(in, COUNT, ), MPI_Op op),         \
               (out, EVEN_ARGUMENTS(in), op), NO_TARGET, EVEN_BLOCKS(in, suffix, blocks))

#define COUNTED_CALLS(suffix, COUNT, DISPL)                                                        \
    DEFINE_TOTAL(suffix, COUNT)                                                                    \
    COLLECTIVE(Bcast, Ibcast, suffix, (EVEN(in, COUNT, ), int root), (EVEN_ARGUMENTS(in), root),   \
               root, SHARE(EVEN_BLOCK(in)))                                                        \
    GATHER(Gather, Igather, suffix, COUNT, DISPL, EVEN)                                            \
    GATHER(Gatherv, Igatherv, suffix, COUNT, DISPL, V)                                             \
    SCATTER(Scatter, Iscatter, suffix, COUNT, DISPL, EVEN)                                         \
    SCATTER(Scatterv, Iscatterv, suffix, COUNT, DISPL, V)                                          \
    ALLGATHER(Allgather, Iallgather, suffix, COUNT, DISPL, EVEN)                                   \
    ALLGATHER(Allgatherv, Iallgatherv, suffix, COUNT, DISPL, V)                                    \
    ALLTOALL(Alltoall, Ialltoall, suffix, COUNT, DISPL, EVEN, peers)                               \
    ALLTOALL(Alltoallv, Ialltoallv, suffix, COUNT, DISPL, V, peers)                                \
    ALLTOALL(Alltoallw, Ialltoallw, suffix, COUNT, DISPL, W, peers)                                \
    COLLECTIVE(Reduce, Ireduce, suffix, (const void *out, EVEN(in, COUNT, ), MPI_Op op, int root), \
               (out, EVEN_ARGUMENTS(in), op, root), root, SHARE(EVEN_BLOCK(in)))                   \
    REDUCTION(Allreduce, Iallreduce, suffix, COUNT, 1)                                             \
    COLLECTIVE(                                                                                    \
        Reduce_scatter, Ireduce_scatter, suffix,                                                   \
        (const void *out, void *in, const COUNT in_counts[], MPI_Datatype in_type, MPI_Op op),     \
        (out, in, in_counts, in_type, op), NO_TARGET, V_BLOCKS(in, suffix, local_ranks(comm)))     \
    REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, suffix, COUNT, local_ranks(comm))       \
    REDUCTION(Scan, Iscan, suffix, COUNT, 1)                                                       \
    REDUCTION(Exscan, Iexscan, suffix, COUNT, 1)                                                   \
    ALLGATHER(Neighbor_allgather, Ineighbor_allgather, suffix, COUNT, DISPL, EVEN)                 \
    ALLGATHER(Neighbor_allgatherv, Ineighbor_allgatherv, suffix, COUNT, DISPL, V)                  \
    ALLTOALL(Neighbor_alltoall, Ineighbor_alltoall, suffix, COUNT, DISPL, EVEN, neighbours)        \
    ALLTOALL(Neighbor_alltoallv, Ineighbor_alltoallv, suffix, COUNT, DISPL, V, neighbours)         \
    ALLTOALL(Neighbor_alltoallw, Ineighbor_alltoallw, suffix, COUNT, MPI_Aint, W, neighbours)

TIMED(Barrier, (MPI_Comm comm), (comm))
TIMED(Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request))
COUNTED_CALLS(, int, int)
#if MPI_VERSION >= 4
TIMED(Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request), (comm, info, request))
COUNTED_CALLS(_c, MPI_Count, MPI_Aint)
#endif
