#include "rma/epoch.h"

#include "rma/rma.h"
#include "runtime/api.h"

static bool access_is_open(const ref_window *window)
{
    return window->access.state > REF_ACCESS_AFTER_FENCE;
}

static const char *closer_of(const ref_window *window)
{
    static const char *const closers[] = {[REF_ACCESS_FENCE] = "MPI_Win_fence",
                                          [REF_ACCESS_START] = "MPI_Win_complete",
                                          [REF_ACCESS_LOCK] = "MPI_Win_unlock",
                                          [REF_ACCESS_LOCK_ALL] = "MPI_Win_unlock_all"};
    return closers[window->access.state];
}

static void note_access(const ref_window *window)
{
    ref_site site = window->access.site;
    const ref_channel *channel;
    if (window->access.state == REF_ACCESS_LOCK)
        TAILQ_FOREACH (channel, &window->channels.all, link)
            if (channel->claim.state != REF_CLAIM_NONE)
                site = channel->claim.site;
    if (access_is_open(window))
        ref_note(site, "its epoch is open until %s", closer_of(window));
    else if (site.name)
        ref_note(site, "the latest synchronisation%s",
                 window->access.assertions & MPI_MODE_NOSUCCEED ? ", with MPI_MODE_NOSUCCEED" : "");
}

int ref_epoch_require_no_access(const ref_window *window, const char *section)
{
    if (!access_is_open(window))
        return MPI_SUCCESS;
    note_access(window);
    return ref_fail(MPI_ERR_RMA_SYNC, section, "an access epoch is still open on the window");
}

int ref_epoch_require_none(const ref_window *window, const char *section)
{
    REF_TRY(ref_epoch_require_no_access(window, section));
    if (window->exposure.state != REF_EXPOSURE_POST)
        return MPI_SUCCESS;
    ref_note(window->exposure.site, "its epoch is open until MPI_Win_wait");
    return ref_fail(MPI_ERR_RMA_SYNC, section, "an exposure epoch is still open on the window");
}

int ref_epoch_require(const ref_window *window, ref_access_state state, const char *opener,
                      const char *section)
{
    if (window->access.state == state)
        return MPI_SUCCESS;
    note_access(window);
    return ref_fail(MPI_ERR_RMA_SYNC, section, "no epoch of %s is open on the window", opener);
}

int ref_epoch_require_passive(const ref_window *window, const char *section)
{
    if (window->access.state == REF_ACCESS_LOCK)
        return MPI_SUCCESS;
    return ref_epoch_require(window, REF_ACCESS_LOCK_ALL, "MPI_Win_lock or MPI_Win_lock_all",
                             section);
}

void ref_epoch_enter(ref_window *window, ref_access_state state, int assertions)
{
    window->access.state = state;
    window->access.site = ref_self->call.site;
    window->access.assertions = assertions;
}

int ref_epoch_check_mixing(const ref_window *window, ref_window *target, bool by_fence)
{
    ref_fenced_call *same = by_fence ? &target->fence_access : &target->other_access;
    const ref_fenced_call *other = by_fence ? &target->other_access : &target->fence_access;
    if (window->fences > 0 && other->fences == window->fences) {
        ref_note_site(other->site);
        return ref_fail(MPI_ERR_RMA_SYNC, "12.5",
                        "rank %d's window is locked or posted while a fence epoch exposes it",
                        target->rank);
    }
    if (window->fences > same->fences)
        *same = (ref_fenced_call){window->fences, ref_self->call.site};
    return MPI_SUCCESS;
}

static int reject_outside_epoch(const ref_window *window)
{
    note_access(window);
    if (window->access.assertions & MPI_MODE_NOSUCCEED)
        return ref_fail(MPI_ERR_RMA_SYNC, "12.5.5",
                        "the operation is outside any epoch: the fence before it asserted "
                        "MPI_MODE_NOSUCCEED");
    return ref_fail(MPI_ERR_RMA_SYNC, "12.5", "the operation is outside any access epoch");
}

int ref_epoch_admit(ref_window *window, ref_window *target, ref_channel **channel)
{
    ref_access_state state = window->access.state;
    *channel = NULL;
    if (state == REF_ACCESS_NONE)
        return reject_outside_epoch(window);
    if (!target)
        return MPI_SUCCESS;

    if (state == REF_ACCESS_START || state == REF_ACCESS_LOCK) {
        *channel = ref_channel_find(window, target);
        if (*channel && ((*channel)->started || (*channel)->claim.state != REF_CLAIM_NONE))
            return MPI_SUCCESS;
        note_access(window);
        if (state == REF_ACCESS_LOCK)
            return ref_fail(MPI_ERR_RMA_SYNC, "12.5.3", "the target, rank %d, isn't locked",
                            target->rank);
        return ref_fail(MPI_ERR_RMA_SYNC, "12.5.2",
                        "the target, rank %d, isn't in the group of MPI_Win_start", target->rank);
    }
    if (state != REF_ACCESS_LOCK_ALL)
        REF_TRY(ref_epoch_check_mixing(window, target, true));
    if (state == REF_ACCESS_AFTER_FENCE)
        ref_epoch_enter(window, REF_ACCESS_FENCE, 0);
    *channel = ref_channel_open(window, target);
    return MPI_SUCCESS;
}

int ref_epoch_check_assertions(int assertions, int allowed)
{
    REF_REQUIRE((assertions & ~allowed) == 0, MPI_ERR_ASSERT, "12.5.5",
                "the assertion has bits (%#x) that this call doesn't take", assertions & ~allowed);
    return MPI_SUCCESS;
}

int ref_epoch_check_stores(ref_window *window, int assertions)
{
    if (!window->watched)
        return MPI_SUCCESS;
    ref_site store = ref_race_take_store(window->watched);
    if (!store.name || !(assertions & MPI_MODE_NOSTORE))
        return MPI_SUCCESS;
    ref_note(store, "writes to the window");
    return ref_fail(MPI_ERR_RMA_SYNC, "12.5.5",
                    "MPI_MODE_NOSTORE is false: the rank has written to its window since the last "
                    "synchronisation");
}

static void check_finalizing(ref_window *window)
{
    if (access_is_open(window))
        note_access(window);
    else if (window->exposure.state == REF_EXPOSURE_POST)
        ref_note(window->exposure.site, "its epoch is open until MPI_Win_wait");
    else
        return;
    ref_note_site(ref_self->call.site);
    ref_fatal("MPI_ERR_RMA_SYNC", "11.2.2", "the rank finalizes with an epoch open on a window");
}

void ref_rma_check_finalize(void)
{
    ref_window_set *set;
    LIST_FOREACH (set, &ref_window_sets, link) {
        int rank = ref_group_rank_of(set->group, ref_self->index);
        if (rank != MPI_UNDEFINED)
            check_finalizing(&set->windows[rank]);
    }
}
