/* Fixed work that involves no library, timed beside each point. It shows what state the machine
 * was in, so that a slow night isn't taken for a slow library. */
#ifndef FP_CONTROLS_H
#define FP_CONTROLS_H

#include "placement.h"

/* Nanoseconds, or 0 where not measured. */
typedef struct {
    double compute;  /* arithmetic: the clock rate, and whether another thread shares the core */
    double copy;     /* copying within the core's caches */
    double handover; /* a cache line from the first rank to the last and back: their distance */
} fp_controls;

/* All ranks call these. The line lies in a file in `folder`. */
void fp_controls_prepare(const char *folder, fp_placement placement);
fp_controls fp_time_controls(void);

#endif
