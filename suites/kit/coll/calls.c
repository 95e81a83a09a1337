#include "calls.h"

#ifdef FP_HAS_PERSISTENT_COLLECTIVES
#define TRY_PERSISTENT(call) FP_TRY(call)
#else
#define TRY_PERSISTENT(call) MPI_ERR_UNSUPPORTED_OPERATION
#endif

#define TRY_FORM(blocking, nonblocking, c, ...)                                                    \
    (call->form == FP_BLOCKING ? FP_TRY(MPI_##blocking##c(__VA_ARGS__))                            \
     : call->form == FP_NONBLOCKING                                                                \
         ? FP_TRY(MPI_##nonblocking##c(__VA_ARGS__, request))                                      \
         : TRY_PERSISTENT(MPI_##blocking##_init##c(__VA_ARGS__, a->info, request)))

/* The arguments of a buffer. `c` is empty, or _c for the large-count functions. */
#define COUNT(side) ((int)(side)->count)
#define COUNT_c(side) ((side)->count)
#define BLOCK(side, c) (side)->buffer, COUNT##c(side), (side)->type
#define VARYING(side, c) (side)->buffer, (side)->counts##c, (side)->displacements##c, (side)->type
#define TYPED(side, c, d) (side)->buffer, (side)->counts##c, (side)->displacements##d, (side)->types
#define REDUCED_BY(counts) send->buffer, recv->buffer, counts, a->reduced.type, a->op
#define REDUCED(c) REDUCED_BY(COUNT##c(&a->reduced))

#define RETURN_BY_KIND(c)                                                                          \
    switch (call->kind) {                                                                          \
    case FP_BCAST:                                                                                 \
        return TRY_FORM(Bcast, Ibcast, c, BLOCK(recv, c), a->root, a->comm);                       \
    case FP_GATHER:                                                                                \
        return TRY_FORM(Gather, Igather, c, BLOCK(send, c), BLOCK(recv, c), a->root, a->comm);     \
    case FP_GATHERV:                                                                               \
        return TRY_FORM(Gatherv, Igatherv, c, BLOCK(send, c), VARYING(recv, c), a->root, a->comm); \
    case FP_SCATTER:                                                                               \
        return TRY_FORM(Scatter, Iscatter, c, BLOCK(send, c), BLOCK(recv, c), a->root, a->comm);   \
    case FP_SCATTERV:                                                                              \
        return TRY_FORM(Scatterv, Iscatterv, c, VARYING(send, c), BLOCK(recv, c), a->root,         \
                        a->comm);                                                                  \
    case FP_ALLGATHER:                                                                             \
        return TRY_FORM(Allgather, Iallgather, c, BLOCK(send, c), BLOCK(recv, c), a->comm);        \
    case FP_ALLGATHERV:                                                                            \
        return TRY_FORM(Allgatherv, Iallgatherv, c, BLOCK(send, c), VARYING(recv, c), a->comm);    \
    case FP_ALLTOALL:                                                                              \
        return TRY_FORM(Alltoall, Ialltoall, c, BLOCK(send, c), BLOCK(recv, c), a->comm);          \
    case FP_ALLTOALLV:                                                                             \
        return TRY_FORM(Alltoallv, Ialltoallv, c, VARYING(send, c), VARYING(recv, c), a->comm);    \
    case FP_ALLTOALLW:                                                                             \
        return TRY_FORM(Alltoallw, Ialltoallw, c, TYPED(send, c, c), TYPED(recv, c, c), a->comm);  \
    case FP_REDUCE:                                                                                \
        return TRY_FORM(Reduce, Ireduce, c, REDUCED(c), a->root, a->comm);                         \
    case FP_ALLREDUCE:                                                                             \
        return TRY_FORM(Allreduce, Iallreduce, c, REDUCED(c), a->comm);                            \
    case FP_REDUCE_SCATTER_BLOCK:                                                                  \
        return TRY_FORM(Reduce_scatter_block, Ireduce_scatter_block, c, REDUCED(c), a->comm);      \
    case FP_REDUCE_SCATTER:                                                                        \
        return TRY_FORM(Reduce_scatter, Ireduce_scatter, c, REDUCED_BY(a->reduced.counts##c),      \
                        a->comm);                                                                  \
    case FP_SCAN:                                                                                  \
        return TRY_FORM(Scan, Iscan, c, REDUCED(c), a->comm);                                      \
    case FP_EXSCAN:                                                                                \
        return TRY_FORM(Exscan, Iexscan, c, REDUCED(c), a->comm);                                  \
    case FP_NEIGHBOR_ALLGATHER:                                                                    \
        return TRY_FORM(Neighbor_allgather, Ineighbor_allgather, c, BLOCK(send, c),                \
                        BLOCK(recv, c), a->comm);                                                  \
    case FP_NEIGHBOR_ALLGATHERV:                                                                   \
        return TRY_FORM(Neighbor_allgatherv, Ineighbor_allgatherv, c, BLOCK(send, c),              \
                        VARYING(recv, c), a->comm);                                                \
    case FP_NEIGHBOR_ALLTOALL:                                                                     \
        return TRY_FORM(Neighbor_alltoall, Ineighbor_alltoall, c, BLOCK(send, c), BLOCK(recv, c),  \
                        a->comm);                                                                  \
    case FP_NEIGHBOR_ALLTOALLV:                                                                    \
        return TRY_FORM(Neighbor_alltoallv, Ineighbor_alltoallv, c, VARYING(send, c),              \
                        VARYING(recv, c), a->comm);                                                \
    default:                                                                                       \
        return TRY_FORM(Neighbor_alltoallw, Ineighbor_alltoallw, c, TYPED(send, c, _c),            \
                        TYPED(recv, c, _c), a->comm);                                              \
    }

int fp_try_collective(const fp_collective *call, const fp_arguments *a, MPI_Request *request)
{
    const fp_side_arguments *send = &a->sides[FP_SEND], *recv = &a->sides[FP_RECV];
    if (call->kind == FP_BARRIER)
        return TRY_FORM(Barrier, Ibarrier, , a->comm);
#if MPI_VERSION >= 4
    if (call->large_count)
        RETURN_BY_KIND(_c)
#endif
    RETURN_BY_KIND()
}

bool fp_has_forms(fp_case *t, bool persistent, bool large_count)
{
#ifndef FP_HAS_PERSISTENT_COLLECTIVES
    if (persistent) {
        fp_unsupported(t, "persistent collectives need MPI-4.0");
        return false;
    }
#endif
    (void)persistent;
    return !large_count || fp_has_version(t, 40, "a large-count function");
}
