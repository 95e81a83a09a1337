/* Window locks (12.5.3). Each target has one, and MPI_Win_lock_all takes one more that stands for
 * a shared lock on them all, so that it costs the same for any number of ranks. */
#ifndef REF_LOCK_H
#define REF_LOCK_H

#include "rma/channel.h"

/* What the earlier holders of one kind did, and which of them came last. */
typedef struct {
    ref_clock *clock;
    ref_site site;
} ref_lock_history;

typedef struct {
    TAILQ_HEAD(, ref_claim) holders, waiters;
    int unchecked_holders;
    /* In the lock on all targets, the exclusive ones are those of every target's lock. */
    ref_lock_history shared, exclusive, unchecked_shared, unchecked_exclusive;
} ref_lock;

void ref_lock_init(ref_lock *lock);
void ref_lock_destroy(ref_lock *lock);

/* The running rank makes a claim, which is put off so far. */
void ref_lock_request(ref_claim *claim);

/* Blocks until the running rank's claim is held. A rank's claims are granted in the order that it
 * made them, so a program that takes its locks in a fixed order doesn't deadlock. */
void ref_lock_acquire(ref_claim *claim);

/* Grants any rank's claim that was put off, if that needs no wait. */
void ref_lock_try(ref_claim *claim);

void ref_lock_release(ref_claim *claim);

/* A claim that holds the window's lock, or NULL. */
const ref_claim *ref_lock_holder(const ref_window *target);

#endif
