/* One operation on a window of ints, of any call, length and layout. Libraries route by all three,
 * so a test that is written out call by call should try its rule on each. */
#ifndef FP_ACCESSES_H
#define FP_ACCESSES_H

#include "script.h"

enum { FP_LONGEST_STRIDE = 3, FP_SMALL_CELLS = 4 * FP_LONGEST_STRIDE };

typedef struct {
    fp_call call;
    MPI_Op op;    /* for the calls that take one */
    int longest;  /* the most cells that it may have, from fp_draw_longest; one if not given */
    int shortest; /* the fewest, where the call takes several and that isn't to be left to chance */
    bool has_gaps;         /* always, where it has several cells */
    bool has_dense_target; /* never */
    bool is_split;         /* a long one has one gap of a cell, in its middle */
    bool is_empty;         /* its counts are 0, and its buffers NULL */
    int covered;           /* a cell that it includes */
    int number;            /* tells the values of a case's accesses apart */
    int expected;          /* by a swap */
    bool may_shift;        /* a gapless target at times begins above its displacement */
    bool is_local;
    bool has_dense_buffers;  /* otherwise they have gaps at times */
    bool has_gapped_buffers; /* always, where it has several cells */
} fp_access_recipe;

typedef struct {
    fp_call call;
    MPI_Op op;
    int shift;             /* cells that the target type leads on from the displacement */
    int first, end, count; /* `count` of the cells from `first` to before `end` */
    fp_layout target, own; /* `own` is that of the values, and of what is fetched */
    int span;              /* ints in each of those two */
    int *values, *fetched, *expected;
    MPI_Request request;
} fp_access;

/* Mostly a few, and at times more than libraries send at once. */
int fp_draw_longest(fp_case *t);
/* Sets `call`, `op`, `type`, `elements`, `bytes`, `target`, and those of the layouts' roles. */
fp_access *fp_draw_access(fp_case *t, fp_access_recipe recipe);
/* Its two halves, for a test that gives a side another layout between them. */
fp_access *fp_sketch_access(fp_case *t, fp_access_recipe recipe);
void fp_note_access(fp_case *t, const fp_access *access, fp_access_recipe recipe);
/* Of any call that goes with the synchronisation, for the next rank's first FP_SMALL_CELLS. */
fp_access *fp_draw_small_access(fp_case *t, const fp_window *window, fp_sync sync);

/* Copies of an access, each on cells and with buffers of its own, which follow one another. If the
 * target has gaps, `stretches` also gets the number in all the copies. */
fp_access *fp_multiply_access(fp_case *t, const fp_access *model, int copies);

void fp_issue_access(fp_case *t, fp_access *access, const fp_window *window, int target);
/* The same, with its request kept elsewhere. */
void fp_issue_with_request(fp_case *t, const fp_access *access, const fp_window *window, int target,
                           MPI_Request *request);
/* Completes its request, if it has one. */
void fp_await_access(fp_access *access);
/* Its buffers, once it is complete at the origin. */
void fp_observe_access(fp_case *t, const fp_access *access);
/* All three of those, in an epoch as from fp_begin_epoch_to. */
void fp_access_in_an_epoch(fp_case *t, fp_access *access, const fp_window *window, fp_sync sync,
                           int target);
/* The same for several in a row, whose requests are completed only after the epoch. */
void fp_accesses_in_an_epoch(fp_case *t, fp_access *accesses, int count, const fp_window *window,
                             fp_sync sync, int target);
/* What it fetched from one of its cells, if its buffers are dense. */
int fp_fetched_from(const fp_access *read, int cell);

#endif
