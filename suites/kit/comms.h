/* The communicator that a case runs on. */
#ifndef FP_COMMS_H
#define FP_COMMS_H

#include "test.h"

typedef struct {
    MPI_Comm handle;
    int rank, size;
} fp_comm;

/* The world, a copy of it, its ranks in another order (by any constructor), a grid,
 * MPI_COMM_SELF, or parts of it; with at least `least_size` ranks, and both for a pairwise test on
 * two. Parts have one size and run the same case side by side. A rank that is left over gets false,
 * and returns; rank 0 never is. Sets `comm` and `comm_size`. The case's end frees the communicator.
 */
bool fp_choose_comm(fp_case *t, int least_size, fp_comm *comm);

/* The least size for a test about several peers: 3, or 2 in a world of two. */
int fp_several_ranks(const fp_case *t);

/* Wraps a handle. */
fp_comm fp_comm_of(MPI_Comm handle);
/* Wraps a new handle, and frees it when the case ends. */
fp_comm fp_adopt_comm(fp_case *t, MPI_Comm handle);
/* Frees it when the case ends. */
void fp_adopt_group(fp_case *t, MPI_Group group);

/* Ways to a communicator with the same ranks. Those before FP_BY_SPLIT duplicate it; all but the
 * last take an intercommunicator. */
typedef enum {
    FP_BY_DUP,
    FP_BY_DUP_WITH_INFO,
    FP_BY_IDUP,
    FP_BY_IDUP_WITH_INFO,
    FP_BY_SPLIT,
    FP_BY_CREATE,
    FP_BY_CREATE_GROUP,
    FP_COPY_WAYS
} fp_copy_way;

extern const char *const fp_copy_way_names[FP_COPY_WAYS];
/* The caller frees it. Before MPI-4, MPI_Comm_idup stands in for MPI_Comm_idup_with_info. */
MPI_Comm fp_copy_comm(MPI_Comm original, fp_copy_way way);

/* Has each rank keep a number of its own of other communicators until the case ends. The next one's
 * context then lies beyond a library's first tables, and the ranks have to agree on it. */
void fp_hold_many_comms(fp_case *t);

enum { FP_MESSAGE_HINTS = 4 };
extern const char *const fp_message_hints[FP_MESSAGE_HINTS];
/* Asserts one or all of the things that 7.4.4 lets a program promise about its messages. Sets
 * `hint`. The caller frees it. */
MPI_Info fp_choose_message_hints(fp_case *t);
/* A duplicate of the world with such hints. Sets the parameters of fp_choose_comm. */
fp_comm fp_hinted_world(fp_case *t);

/* An info object with a key that no library knows. The caller frees it. */
MPI_Info fp_make_unknown_hint(void);

/* Makes one rank of the communicator linger, once in `chances` cases. Sets `late_rank`. */
void fp_choose_late_rank(fp_case *t, fp_comm comm, int chances);

#endif
