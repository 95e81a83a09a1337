/* Fixed work that involves no library, timed beside each batch. It shows what state the machine
 * was in, so that a slow night isn't taken for a slow library. */
#ifndef FP_CONTROLS_H
#define FP_CONTROLS_H

#include "placement.h"

typedef enum {
    /* Arithmetic on the first rank and on the last: the clock rate, and whether another hardware
     * thread is using the core. */
    FP_COMPUTE_FIRST,
    FP_COMPUTE_LAST,
    FP_HANDOVER, /* a cache line from the first rank to the last and back: their distance */
    FP_CONTROLS
} fp_control;

extern const char *const fp_control_names[FP_CONTROLS];

/* All ranks call these. The line lies in a file in `folder`. */
void fp_controls_prepare(const char *folder, fp_placement placement);
/* Nanoseconds, or 0 for what this rank doesn't measure. */
void fp_time_controls(double times[FP_CONTROLS]);

#endif
