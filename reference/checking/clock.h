/* Vector clocks. After a barrier all ranks know the same, so a clock is a shared vector and a few
 * later moments: copying one, and most joins, then cost the same for any number of ranks. */
#ifndef REF_CLOCK_H
#define REF_CLOCK_H

#include "checking/window_hooks.h"

typedef struct {
    int references;
    uint64_t version, covers; /* it holds all that the vector of version `covers` held */
    uint32_t ticks[];
} ref_vector;

enum { REF_RECENT_MOMENTS = 3 };

/* All zero, it knows of nothing. */
struct ref_clock {
    ref_vector *vector;
    int recent_count;
    ref_moment recent[REF_RECENT_MOMENTS];
};

static inline bool ref_clock_has(const ref_clock *clock, ref_moment moment)
{
    if (clock->vector && clock->vector->ticks[moment.rank] >= moment.tick)
        return true;
    for (int i = 0; i < clock->recent_count; i++)
        if (clock->recent[i].rank == moment.rank)
            return clock->recent[i].tick >= moment.tick;
    return false;
}

static inline ref_clock ref_clock_copy(const ref_clock *clock)
{
    if (clock->vector)
        clock->vector->references++;
    return *clock;
}

void ref_clock_clear(ref_clock *clock);
void ref_clock_add(ref_clock *clock, ref_moment moment);
void ref_clock_merge(ref_clock *into, const ref_clock *from);

/* A point in a rank's history, with all that is known to come before it. */
typedef struct {
    ref_moment moment;
    ref_clock past;
} ref_viewpoint;

/* A moment with tick 0 is one that has yet to come. */
static inline bool ref_viewpoint_sees(const ref_viewpoint *view, ref_moment moment)
{
    if (moment.tick == 0)
        return false;
    return (moment.rank == view->moment.rank && moment.tick <= view->moment.tick) ||
           ref_clock_has(&view->past, moment);
}

static inline ref_viewpoint ref_viewpoint_copy(const ref_viewpoint *view)
{
    return (ref_viewpoint){view->moment, ref_clock_copy(&view->past)};
}

/* Where a rank is now. Its tick grows with everything that changes what it or others may know. */
typedef struct {
    ref_viewpoint view;
    unsigned phase; /* grows with each message, collective call or active-target epoch */
    ref_viewpoint phase_start;
    unsigned windows; /* that it has made */
} ref_timeline;

extern ref_timeline *ref_timelines;

void ref_timeline_tick(int rank);

/* Adds that point, and all before it, to a clock. */
void ref_clock_learn(ref_clock *clock, const ref_viewpoint *view);

#endif
