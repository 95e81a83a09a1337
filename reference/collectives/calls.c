/* The functions of chapter 6 and of 8.6, each blocking, nonblocking and persistent. */
#include "collectives/planning.h"
#include "objects/info.h"

static int open_plan(ref_plan *plan, const ref_ending *ending)
{
    static const ref_plan blank = {.pattern = REF_BARRIER, .root_seat = REF_NO_SEAT};
    *plan = blank;
    REF_TRY(ref_comm_get(ending->comm, &plan->comm));
    if (ending->manner == REF_BLOCKS)
        return MPI_SUCCESS;
    REF_NEED(ending->request);
    return ref_info_get(ending->info, &(const ref_info *){NULL});
}

static int run_plan(ref_plan *plan, int planned, const ref_ending *ending)
{
    if (planned == MPI_SUCCESS && plan->received.count > 0 &&
        ref_buffers_clash(ref_blocks_of(&plan->received), plan->received.count,
                          ref_blocks_of(&plan->sent), plan->replaces ? 0 : plan->sent.count))
        planned = ref_fail(MPI_ERR_BUFFER, "6.2.1",
                           "a receive block overlaps another one, or the send buffer");
    if (planned == MPI_SUCCESS)
        return ref_collective_run(plan, ending);
    ref_plan_discard(plan);
    return planned;
}

#define BODY(planning, ...)                                                                        \
    {                                                                                              \
        REF_ENTER();                                                                               \
        ref_plan plan;                                                                             \
        const ref_ending ending = {__VA_ARGS__};                                                   \
        REF_TRY(open_plan(&plan, &ending));                                                        \
        return run_plan(&plan, planning, &ending);                                                 \
    }

/* clang-format off */
#define COLLECTIVE(blocking, nonblocking, planning, ...)                                           \
    REF_COUNTED(blocking, __VA_ARGS__, MPI_Comm comm)                                              \
        BODY(planning, REF_BLOCKS, comm, MPI_INFO_NULL, NULL)                                      \
    REF_COUNTED(nonblocking, __VA_ARGS__, MPI_Comm comm, MPI_Request *request)                     \
        BODY(planning, REF_RETURNS_REQUEST, comm, MPI_INFO_NULL, request)                          \
    REF_COUNTED(blocking##_init, __VA_ARGS__, MPI_Comm comm, MPI_Info info, MPI_Request *request)  \
        BODY(planning, REF_PERSISTS, comm, info, request)

/* Parameters, and the ref_side or ref_operands that they make. */
#define EQUAL_PARAMETERS(side) void *side##buf, REF_COUNT side##count, MPI_Datatype side##type
#define EQUAL(side)                                                                                \
    (&(ref_side){REF_EQUAL_BLOCKS, side##buf, .count = side##count, .type = side##type})
#define VARYING_PARAMETERS(side)                                                                   \
    void *side##buf, const REF_COUNT *side##counts, const REF_DISPL *side##displs,                 \
    MPI_Datatype side##type
#define VARYING(side)                                                                              \
    (&(ref_side){REF_VARYING_BLOCKS, side##buf, .type = side##type,                                \
                 .counts = REF_NUMBERS(side##counts), .displacements = REF_NUMBERS(side##displs)})
#define TYPED_PARAMETERS(side, Displacement)                                                       \
    void *side##buf, const REF_COUNT *side##counts, const Displacement *side##displs,              \
    const MPI_Datatype *side##types
#define TYPED(side)                                                                                \
    (&(ref_side){REF_TYPED_BLOCKS, side##buf, .counts = REF_NUMBERS(side##counts),                 \
                 .displacements = REF_NUMBERS(side##displs), .types = side##types})
#define OPERAND_PARAMETERS                                                                         \
    const void *sendbuf, void *recvbuf, REF_COUNT count, MPI_Datatype type, MPI_Op op
#define OPERANDS (&(ref_operands){sendbuf, recvbuf, count, type, op, {0}})
#define SHARED_OPERANDS (&(ref_operands){sendbuf, recvbuf, 0, type, op, REF_NUMBERS(recvcounts)})

REF_API(Barrier, MPI_Comm comm)
    BODY(MPI_SUCCESS, REF_BLOCKS, comm, MPI_INFO_NULL, NULL)
REF_API(Ibarrier, MPI_Comm comm, MPI_Request *request)
    BODY(MPI_SUCCESS, REF_RETURNS_REQUEST, comm, MPI_INFO_NULL, request)
REF_API(Barrier_init, MPI_Comm comm, MPI_Info info, MPI_Request *request)
    BODY(MPI_SUCCESS, REF_PERSISTS, comm, info, request)

#define REF_FORMS "collectives/call_forms.h"
#include "runtime/both_forms.h"
