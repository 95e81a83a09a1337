/* From the arguments of each collective call to its plan. */
#ifndef REF_PLANNING_H
#define REF_PLANNING_H

#include "collectives/collective.h"
#include "runtime/api.h"

/* The arguments that describe a send or receive buffer. */
typedef struct {
    enum { REF_EQUAL_BLOCKS, REF_VARYING_BLOCKS, REF_TYPED_BLOCKS } shape;
    const void *base;
    MPI_Count count;
    MPI_Datatype type;
    ref_numbers counts, displacements;
    const MPI_Datatype *types;
} ref_side;

typedef struct {
    const void *sendbuf;
    void *recvbuf;
    MPI_Count count;
    MPI_Datatype type;
    MPI_Op op;
    ref_numbers shares; /* of MPI_Reduce_scatter */
} ref_operands;

/* Each takes a plan that has only its communicator. */
int ref_plan_bcast(ref_plan *plan, const ref_side *data, int root);
int ref_plan_gather(ref_plan *plan, const ref_side *send, const ref_side *receive, int root);
int ref_plan_scatter(ref_plan *plan, const ref_side *send, const ref_side *receive, int root);
int ref_plan_allgather(ref_plan *plan, const ref_side *send, const ref_side *receive);
int ref_plan_alltoall(ref_plan *plan, const ref_side *send, const ref_side *receive);
int ref_plan_neighbors(ref_plan *plan, const ref_side *send, const ref_side *receive,
                       bool personal);
int ref_plan_reduce(ref_plan *plan, const ref_operands *operands, int root);
int ref_plan_allreduce(ref_plan *plan, const ref_operands *operands);
int ref_plan_reduce_scatter(ref_plan *plan, const ref_operands *operands, bool equal_shares);
int ref_plan_scan(ref_plan *plan, const ref_operands *operands, bool exclusive);

#endif
