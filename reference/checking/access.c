#include "checking/access.h"

#include "checking/old_values.h"
#include "checking/rules.h"
#include "checking/watch.h"
#include "datatypes/op.h"
#include "runtime/pool.h"
#include "runtime/report.h"

#include <stdio.h>

static ref_pool spare_accesses;

ref_access *ref_access_new(ref_accessor by, ref_effect effect, ref_site site)
{
    const ref_timeline *timeline = &ref_timelines[ref_self->index];
    ref_access *access = ref_pool_take(&spare_accesses, sizeof *access);
    access->references = 1;
    access->by = by;
    access->effect = effect;
    access->is_volatile = access->is_rma_buffer = access->was_step = false;
    access->phase = timeline->phase;
    access->site = site;
    access->end = by < REF_BY_USE ? timeline->view.moment : (ref_moment){0};
    access->start = ref_viewpoint_copy(&timeline->view);
    access->window = NULL;
    access->next = NULL;
    return access;
}

void ref_access_destroy(ref_access *access)
{
    ref_clock_clear(&access->start.past);
    ref_pool_give(&spare_accesses, access);
}

void ref_access_observe(ref_access *access, const ref_access *write)
{
    ref_moment written = write->start.moment;
    if (ref_viewpoint_sees(&access->start, written) && !write->effect.reads)
        return;
    /* What the writer does from now on mustn't pass for having come before the write. */
    if (ref_race_now(written.rank).tick == written.tick)
        ref_timeline_tick(written.rank);
    ref_clock_learn(&access->start.past, &write->start);
    if (access->by == REF_BY_PROGRAM) {
        ref_clock_learn(&ref_timelines[access->site.rank].view.past, &write->start);
        ref_timeline_tick(access->site.rank);
    }
}

static void note_access(const ref_access *access)
{
    const ref_effect *effect = &access->effect;
    const char *verb = effect->writes ? "writes" : "reads";
    const char *state = access->end.tick == 0 ? ", and hasn't completed" : "";
    if (access->by == REF_BY_REMOTE && effect->op != MPI_OP_NULL)
        ref_note(access->site, "%s it with %s%s", effect->writes ? "updates" : "reads",
                 ref_op_name(effect->op), state);
    else if (access->by == REF_BY_USE)
        ref_note(access->site, "%s it as its local buffer%s", verb, state);
    else
        ref_note(access->site, "%s it%s", verb, state);
}

void ref_report_race(const ref_access *earlier, const ref_access *later, uintptr_t address,
                     const char *section, const char *why)
{
    ref_old_values_hide();
    char place[96] = "a buffer that is still in use";
    const ref_watch *watch = ref_watch_at(address);
    if (watch)
        snprintf(place, sizeof place, "byte %zu of rank %d's window memory",
                 (size_t)(address - watch->start), watch->window->owner);
    note_access(earlier);
    note_access(later);
    ref_fatal("data race", section, "%s and %s conflict on %s: %s", earlier->site.name,
              later->site.name, place, why);
}

ref_access *ref_race_issue(ref_effect effect)
{
    ref_access *access = ref_access_new(REF_BY_REMOTE, effect, ref_self->call.site);
    ref_timeline_tick(ref_self->index);
    return access;
}

void ref_race_delay(ref_access *access, const ref_clock *clock)
{
    ref_old_values_hide();
    if (clock)
        ref_clock_merge(&access->start.past, clock);
}

void ref_race_touch(ref_access *access, ref_watch *watch, char *address, size_t bytes,
                    const ref_type *basic)
{
    access->window = watch->window;
    ref_watch_note_remote(watch, access, (uintptr_t)address);
    ref_rules_apply(access, (uintptr_t)address, bytes, basic);
}

void ref_race_touched(void)
{
    ref_old_values_hide();
}

void ref_race_complete(ref_access *access, ref_moment moment)
{
    access->end = moment;
    ref_clock_merge(&ref_timelines[moment.rank].view.past, &access->start.past);
    ref_timeline_tick(moment.rank);
    ref_access_release(access);
}

void ref_race_defer(ref_access **list, ref_access *access)
{
    /* One that later ones have replaced everywhere needs no end. */
    while (*list && (*list)->references == 1) {
        ref_access *forgotten = *list;
        *list = forgotten->next;
        ref_access_destroy(forgotten);
    }
    access->next = *list;
    *list = access;
}

void ref_race_confirm(ref_access **list, ref_moment moment)
{
    while (*list) {
        ref_access *access = *list;
        *list = access->next;
        access->end = moment;
        ref_access_release(access);
    }
}
