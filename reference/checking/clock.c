#include "checking/clock.h"

#include "checking/old_values.h"
#include "checking/suspects.h"
#include "runtime/pool.h"
#include "runtime/report.h"

#include <string.h>

/* Vectors are whole blocks long, so that compilers use vector instructions on them. */
enum { BLOCK = 16 };

ref_timeline *ref_timelines;
static ref_pool spare_clocks;
static size_t blocks;
static uint64_t versions;

void ref_race_start(void)
{
    if (!ref_options.races)
        return;
    blocks = ((size_t)ref_options.ranks + BLOCK - 1) / BLOCK;
    ref_timelines = ref_zeroed((size_t)ref_options.ranks, sizeof *ref_timelines);
    for (int rank = 0; rank < ref_options.ranks; rank++)
        ref_timelines[rank].view.moment = (ref_moment){rank, 1};
}

static void release_vector(ref_vector *vector)
{
    if (vector && --vector->references == 0)
        free(vector);
}

void ref_clock_clear(ref_clock *clock)
{
    release_vector(clock->vector);
    *clock = (ref_clock){0};
}

/* Gives the clock a vector that it may change. */
static uint32_t *own_ticks(ref_clock *clock)
{
    ref_vector *vector = clock->vector;
    size_t bytes = sizeof *vector + blocks * BLOCK * sizeof *vector->ticks;
    if (!vector) {
        vector = ref_zeroed(1, bytes);
    } else if (vector->references > 1) {
        vector->references--;
        vector = ref_duplicate(vector, bytes);
        vector->covers = vector->version;
    }
    vector->references = 1;
    vector->version = ++versions;
    clock->vector = vector;
    return vector->ticks;
}

void ref_clock_add(ref_clock *clock, ref_moment moment)
{
    if (ref_clock_has(clock, moment))
        return;
    int place = 0;
    while (place < clock->recent_count && clock->recent[place].rank != moment.rank)
        place++;
    if (place == REF_RECENT_MOMENTS) {
        uint32_t *ticks = own_ticks(clock);
        for (int i = 0; i < REF_RECENT_MOMENTS; i++)
            if (ticks[clock->recent[i].rank] < clock->recent[i].tick)
                ticks[clock->recent[i].rank] = clock->recent[i].tick;
        place = clock->recent_count = 0;
    }
    clock->recent[place] = moment;
    clock->recent_count += place == clock->recent_count;
}

static bool any_later(const uint32_t *first, const uint32_t *second)
{
    for (size_t block = 0; block < blocks; block++, first += BLOCK, second += BLOCK) {
        uint32_t later = 0;
        for (int i = 0; i < BLOCK; i++)
            later |= first[i] > second[i];
        if (later)
            return true;
    }
    return false;
}

static void take_later(uint32_t *restrict into, const uint32_t *restrict from)
{
    for (size_t block = 0; block < blocks; block++, into += BLOCK, from += BLOCK)
        for (int i = 0; i < BLOCK; i++)
            into[i] = into[i] > from[i] ? into[i] : from[i];
}

static void share_vector(ref_clock *clock, ref_vector *vector)
{
    vector->references++;
    release_vector(clock->vector);
    clock->vector = vector;
    int kept = 0;
    for (int i = 0; i < clock->recent_count; i++)
        if (vector->ticks[clock->recent[i].rank] < clock->recent[i].tick)
            clock->recent[kept++] = clock->recent[i];
    clock->recent_count = kept;
}

static void merge_vector(ref_clock *into, ref_vector *theirs)
{
    const ref_vector *ours = into->vector;
    if (!theirs || theirs == ours || (ours && ours->covers == theirs->version))
        return;
    if (!ours || theirs->covers == ours->version || !any_later(ours->ticks, theirs->ticks))
        share_vector(into, theirs);
    else if (any_later(theirs->ticks, ours->ticks))
        take_later(own_ticks(into), theirs->ticks);
}

void ref_clock_merge(ref_clock *into, const ref_clock *from)
{
    merge_vector(into, from->vector);
    for (int i = 0; i < from->recent_count; i++)
        ref_clock_add(into, from->recent[i]);
}

void ref_clock_learn(ref_clock *clock, const ref_viewpoint *view)
{
    ref_clock_merge(clock, &view->past);
    ref_clock_add(clock, view->moment);
}

static ref_clock *existing(ref_clock **clock)
{
    if (!*clock) {
        *clock = ref_pool_take(&spare_clocks, sizeof **clock);
        **clock = (ref_clock){0};
    }
    return *clock;
}

void ref_clock_join(ref_clock **into, const ref_clock *from)
{
    if (from)
        ref_clock_merge(existing(into), from);
}

void ref_clock_free(ref_clock *clock)
{
    release_vector(clock->vector);
    ref_pool_give(&spare_clocks, clock);
}

void ref_timeline_tick(int rank)
{
    if (++ref_timelines[rank].view.moment.tick == 0)
        ref_refuse("rank %d has made more calls than the race checker can count; use --no-races",
                   rank);
}

ref_moment ref_race_now(int rank)
{
    return ref_timelines[rank].view.moment;
}

void ref_race_release(ref_clock **clock)
{
    ref_old_values_hide();
    ref_clock_learn(existing(clock), &ref_timelines[ref_self->index].view);
    ref_timeline_tick(ref_self->index);
}

void ref_race_acquire_lock(const ref_clock *clock)
{
    ref_old_values_hide();
    ref_clock_merge(&ref_timelines[ref_self->index].view.past, clock);
    ref_timeline_tick(ref_self->index);
}

void ref_race_acquire(const ref_clock *clock)
{
    if (!clock)
        return;
    ref_timeline *timeline = &ref_timelines[ref_self->index];
    ref_clock_clear(&timeline->phase_start.past);
    ref_race_acquire_lock(clock);
    timeline->phase++;
    timeline->phase_start = ref_viewpoint_copy(&timeline->view);
    timeline->phase_start.moment.tick--;
    ref_suspects_judge_rank(ref_self->index);
}

bool ref_race_knows(const ref_clock *clock)
{
    if (!clock)
        return true;
    const ref_viewpoint *view = &ref_timelines[ref_self->index].view;
    for (int i = 0; i < clock->recent_count; i++)
        if (!ref_viewpoint_sees(view, clock->recent[i]))
            return false;
    if (!clock->vector || clock->vector == view->past.vector)
        return true;
    for (int rank = 0; rank < ref_options.ranks; rank++) {
        ref_moment moment = {rank, clock->vector->ticks[rank]};
        if (moment.tick > 0 && !ref_viewpoint_sees(view, moment))
            return false;
    }
    return true;
}
