/* The calls that complete a rank's operations on the next rank, and the first moment at which each
 * lets the result be seen. */
#ifndef FP_ENDINGS_H
#define FP_ENDINGS_H

#include "cells.h"

typedef struct {
    fp_sync sync;
    bool flushes; /* before the epoch ends */
    fp_flush_kind flush;
} fp_ending;

/* The end of each of 5 kinds of epoch, and each of 4 flushes under 2 kinds of lock. Sets `sync` and
 * `completion`. */
fp_ending fp_enumerate_ending(fp_case *t);
/* The flush, or else the end, of an epoch from fp_begin_epoch_to. */
void fp_complete_by(const fp_window *window, fp_ending ending, int target);
/* Collective, after that: observes some of this rank's cells as soon as it may, and leaves no epoch
 * open. */
void fp_observe_completed(fp_case *t, const fp_window *window, fp_ending ending, const int *cells,
                          int count);

#endif
