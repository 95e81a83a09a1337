/* Who takes part in a collective, and which of a sender's blocks goes to which of a receiver's.
 *
 * Members are numbered by rank; on an intercommunicator the second group follows the first. */
#ifndef FP_PARTY_H
#define FP_PARTY_H

#include "comms.h"

enum { FP_NOBODY = -1 };

/* One end is FP_NOBODY where a block faces MPI_PROC_NULL. */
typedef struct {
    int from, out_slot, to, in_slot;
} fp_link;

typedef struct {
    MPI_Comm handle;
    int me, size;
    int first_group_size; /* equals `size` on an intracommunicator */
    const fp_link *links;
    int link_count;
} fp_party;

/* Links every rank to every rank. */
fp_party fp_party_of(fp_case *t, fp_comm comm);

/* An intercommunicator between two parts of the world, which needs 2 ranks. A rank that is left
 * over gets false. Sets `comm`, `comm_size` (of both groups together) and `group_size`. */
bool fp_choose_intercomm(fp_case *t, fp_party *party);

bool fp_is_inter(const fp_party *party);
/* 0 or 1. */
int fp_group_of(const fp_party *party, int member);
int fp_group_size(const fp_party *party, int group);
int fp_rank_of(const fp_party *party, int member);

#endif
