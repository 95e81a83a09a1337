/* One collective call as plain data, with its members' arguments. It is drawn from a recipe
 * (recipes.h) and carried out by operations.h. */
#ifndef FP_COLLECTIVE_H
#define FP_COLLECTIVE_H

#include "party.h"
#include "reductions.h"

typedef enum {
    FP_BARRIER,
    FP_BCAST,
    FP_GATHER,
    FP_GATHERV,
    FP_SCATTER,
    FP_SCATTERV,
    FP_ALLGATHER,
    FP_ALLGATHERV,
    FP_ALLTOALL,
    FP_ALLTOALLV,
    FP_ALLTOALLW,
    FP_REDUCE,
    FP_ALLREDUCE,
    FP_REDUCE_SCATTER_BLOCK,
    FP_REDUCE_SCATTER,
    FP_SCAN,
    FP_EXSCAN,
    FP_NEIGHBOR_ALLGATHER,
    FP_NEIGHBOR_ALLGATHERV,
    FP_NEIGHBOR_ALLTOALL,
    FP_NEIGHBOR_ALLTOALLV,
    FP_NEIGHBOR_ALLTOALLW,
    FP_COLLECTIVE_KINDS
} fp_collective_kind;

typedef enum { FP_BLOCKING, FP_NONBLOCKING, FP_PERSISTENT, FP_FORMS } fp_form;

/* How a call describes one of its buffers. */
typedef enum {
    FP_NO_BUFFER,
    FP_ONE_BLOCK,
    FP_EQUAL_BLOCKS,   /* one count for all peers */
    FP_VARYING_BLOCKS, /* counts, and displacements in extents */
    FP_TYPED_BLOCKS,   /* counts, types, and displacements in bytes */
} fp_spread;

typedef enum { FP_NO_ROOT, FP_FROM_ROOT, FP_TO_ROOT } fp_rooting;
typedef enum { FP_SEND, FP_RECV, FP_DIRECTIONS } fp_direction;

typedef struct {
    const char *name; /* in lower case, without MPI_ */
    fp_spread spreads[FP_DIRECTIONS];
    fp_rooting rooting;
    bool reduces, has_in_place;
} fp_collective_traits;

extern const fp_collective_traits fp_collective_kinds[FP_COLLECTIVE_KINDS];
extern const char *const fp_form_names[FP_FORMS];

typedef enum { FP_SIGNIFICANT, FP_IGNORED, FP_IN_PLACE } fp_side_use;

/* A member's send or receive buffer. Even one that the call ignores has valid blocks. */
typedef struct {
    fp_side_use use;
    fp_layout each; /* the call's count and type, where it takes just one */
    fp_block *blocks;
    int block_count;
} fp_side;

typedef struct {
    int number;
    fp_side sides[FP_DIRECTIONS]; /* a broadcast has only FP_RECV */
} fp_member;

/* What is passed for arguments that the standard says are ignored. */
typedef enum {
    FP_VALID_FILLER,
    FP_NULL_POINTERS, /* for buffers and arrays; also for any buffer that holds no element */
    FP_NULL_ALL,      /* as well as count 0 and MPI_DATATYPE_NULL */
    FP_JUNK_COUNT,    /* the same with a count of -1 */
    FP_OTHER_BUFFER,  /* away from the root, the rank's significant buffer is given twice */
    FP_ZERO_AMOUNT,   /* valid arguments, for no data */
    FP_OTHER_AMOUNT,  /* valid arguments, for other data than the call moves */
    FP_FILLERS
} fp_filler;

static inline bool fp_gives_nulls(fp_filler filler)
{
    return filler >= FP_NULL_POINTERS && filler <= FP_JUNK_COUNT;
}

/* Where the data lie in relation to the address that the call is given. */
typedef enum { FP_NEAR, FP_FAR_ABOVE, FP_FAR_BELOW, FP_AT_BOTTOM, FP_ANCHORS } fp_anchor;

/* Whether one buffer begins where the other ends, with no guards. */
typedef enum { FP_APART, FP_SEND_FIRST, FP_RECV_FIRST } fp_contact;

typedef struct {
    fp_collective_kind kind;
    fp_form form;
    bool large_count; /* the _c function */
    bool has_wide_op; /* a user's operation is from MPI_Op_create_c */
    fp_party party;
    int root; /* a member */
    bool in_place;
    int spared_parity; /* 1 or 2: the even or odd members of a reduce-scatter aren't in place */
    fp_filler filler;
    fp_anchor anchor;
    bool stays_near[FP_DIRECTIONS]; /* whatever the anchor */
    fp_contact contact;
    bool frees_early; /* the datatypes and the operation, once the request exists */
    int most_starts;
    bool is_short; /* so that it costs little to repeat */
    bool guards_lists, has_strays;
    bool has_info; /* a persistent call is given a key that no library knows */
    fp_reduction reduction;
    int *shares; /* of a reduce-scatter: the count that each member gets */
    /* All, in order. Of a crowd a rank knows itself, and where parameters or a description are
     * wanted, also the first few and the root. */
    fp_member *members, *own;
    int member_count;
} fp_collective;

/* As in `MPI_Igatherv_c`. */
const char *fp_collective_function(fp_case *t, const fp_collective *call);
void fp_describe_collective(fp_case *t, const fp_collective *call);

/* Whether the call is given a count above 0 for it. */
bool fp_side_has_count(const fp_side *side);

#endif
