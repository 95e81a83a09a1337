/* Every collective runs the same way. On starting, a rank leaves a parcel of its packed send blocks
 * at its seat of the meeting. It completes when the ranks that it receives from have come, and
 * takes its blocks from their parcels. */
#ifndef REF_COLLECTIVE_H
#define REF_COLLECTIVE_H

#include "communicators/meeting.h"
#include "datatypes/op.h"
#include "objects/request.h"

/* Whom a rank receives from. */
typedef enum {
    REF_BARRIER,
    REF_FROM_ROOT,
    REF_TO_ROOT,
    REF_FROM_ALL,
    REF_FROM_NEIGHBORS,
    REF_FROM_LOWER_RANKS
} ref_pattern;

typedef struct {
    int count;
    ref_buffer only, *several;
} ref_blocks;

static inline ref_buffer *ref_blocks_of(ref_blocks *blocks)
{
    return blocks->several ? blocks->several : &blocks->only;
}

typedef struct {
    int count;
    struct ref_packed_block {
        ref_type *type; /* retained */
        MPI_Count count;
        char *data;
    } blocks[];
} ref_parcel;

enum { REF_NO_SEAT = -1 };

/* One rank's part in a call. */
typedef struct {
    ref_pattern pattern;
    ref_comm *comm;
    ref_blocks sent, received;
    int root_seat;
    bool personal;  /* a sender has a block for each receiver, not one for all */
    bool irregular; /* some pairs of ranks may exchange nothing while others do */
    bool keeps_own; /* in place, so what the rank would send to itself stays where it is */
    bool replaces;  /* in place, so what it receives goes where it sends from */

    /* Reductions only. */
    ref_type *operand_type; /* NULL in other calls */
    MPI_Count operand_count, result_start;
    ref_op op;
    bool exclusive;
    uint64_t shares_hash; /* of how the result is scattered */
} ref_plan;

typedef enum { REF_BLOCKS, REF_RETURNS_REQUEST, REF_PERSISTS } ref_manner;

/* The arguments that end every collective call. */
typedef struct {
    ref_manner manner;
    MPI_Comm comm;
    MPI_Info info;
    MPI_Request *request;
} ref_ending;

/* Carries the plan out in that manner, and frees its arrays. */
int ref_collective_run(ref_plan *plan, const ref_ending *ending);
void ref_plan_discard(ref_plan *plan);

/* Straight after arriving: a finding unless the ranks reduce alike. */
void ref_reduction_agree(const ref_plan *plan, ref_meeting *meeting, const ref_comm *venue);

/* The packed result, once the operands are there. The first rank that needs it computes it. */
const char *ref_reduction_result(const ref_plan *plan, ref_meeting *meeting);

/* The parcel at a seat whose rank should have sent one. */
ref_parcel *ref_parcel_at(const ref_meeting *meeting, int seat);

#endif
