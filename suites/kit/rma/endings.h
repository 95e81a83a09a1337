/* The calls that complete a rank's operations on the next rank, and the first moment at which each
 * lets the result be seen. */
#ifndef FP_ENDINGS_H
#define FP_ENDINGS_H

#include "cells.h"

typedef struct {
    fp_sync sync;
    bool flushes;   /* before the epoch ends */
    bool fences_on; /* by a fence that begins another epoch */
    fp_flush_kind flush;
} fp_ending;

/* 14 ways: the end of each of 5 kinds of epoch, each of 4 flushes under 2 kinds of lock, and a
 * fence between two epochs. Sets `sync` and `completion`. */
fp_ending fp_enumerate_ending(fp_case *t);
/* In an epoch from fp_begin_epoch_to. */
void fp_complete_by(const fp_window *window, fp_ending ending, int target);
/* Collective, after that: observes some of this rank's cells as soon as it may, and leaves no epoch
 * open. */
void fp_observe_completed(fp_case *t, const fp_window *window, fp_ending ending, const int *cells,
                          int count);

#endif
