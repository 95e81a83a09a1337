/* The rules of epochs and assertions (12.5) that several calls share. */
#ifndef REF_EPOCH_H
#define REF_EPOCH_H

#include "rma/window.h"

/* MPI_ERR_RMA_SYNC if an access epoch is open; the second also for an exposure epoch. */
int ref_epoch_require_no_access(const ref_window *window, const char *section);
int ref_epoch_require_none(const ref_window *window, const char *section);

/* MPI_ERR_RMA_SYNC unless the access epoch is of that kind, which `opener` starts. */
int ref_epoch_require(const ref_window *window, ref_access_state state, const char *opener,
                      const char *section);
int ref_epoch_require_passive(const ref_window *window, const char *section);

/* Checks that an operation may go to the target, which is NULL for MPI_PROC_NULL. */
int ref_epoch_admit(ref_window *window, ref_window *target, ref_channel **channel);

/* Moves to a state because of the current call. */
void ref_epoch_enter(ref_window *window, ref_access_state state, int assertions);

/* MPI_ERR_ASSERT for bits that the call doesn't take. */
int ref_epoch_check_assertions(int assertions, int allowed);

/* Every synchronisation calls this, since MPI_MODE_NOSTORE is about the time since the last. */
int ref_epoch_check_stores(ref_window *window, int assertions);

/* The current call accesses the target by fence, or locks or exposes it in another way. It is an
 * error if both happen between the same two fences. */
int ref_epoch_check_mixing(const ref_window *window, ref_window *target, bool by_fence);

#endif
