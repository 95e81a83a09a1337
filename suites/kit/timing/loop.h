/* The driver's side of the timing loop. */
#ifndef FP_LOOP_H
#define FP_LOOP_H

#include "benchmark.h"

/* With `rehearsal`, a step runs a few times whatever the clock says, so that runs repeat. */
void fp_loop_prepare(bool rehearsal);
/* Writes the `timed` record of the latest fp_time. */
void fp_loop_record(const fp_case *t);

#endif
