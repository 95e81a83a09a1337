/* Gives each rank a processor of its own, within what the launcher allowed it. */
#ifndef FP_PLACEMENT_H
#define FP_PLACEMENT_H

#include <stdbool.h>

typedef struct {
    int cpu;                 /* this rank's, or -1 if it isn't pinned */
    bool oversubscribed;     /* some ranks have to share a processor, so none is pinned */
    bool ends_share_machine; /* the first rank and the last */
} fp_placement;

/* All ranks call it. Only the calling thread is pinned, not a library's progress threads. */
fp_placement fp_pin_ranks(void);

#endif
