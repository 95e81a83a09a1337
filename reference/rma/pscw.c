/* General active target synchronisation (12.5.2): post, start, complete and wait. A post marks the
 * channel of each of its origins, and a complete hands the channel over to the target. */
#include "rma/epoch.h"
#include "rma/operation.h"
#include "runtime/api.h"
#include "runtime/schedule.h"

#include <stdio.h>

static ref_window *member_window(const ref_window *window, const ref_group *group, int index)
{
    int rank = ref_group_rank_of(window->set->group, group->members[index]);
    return rank == MPI_UNDEFINED ? NULL : &window->set->windows[rank];
}

static int get_group(const ref_window *window, MPI_Group handle, ref_group **group)
{
    REF_TRY(ref_group_get(handle, group));
    for (int i = 0; i < (*group)->size; i++)
        REF_REQUIRE(member_window(window, *group, i), MPI_ERR_GROUP, "12.5.2",
                    "rank %d of the group isn't in the window's group", i);
    return MPI_SUCCESS;
}

static _Noreturn void report_false_nocheck(ref_site post, ref_site start, const char *why)
{
    if (post.name)
        ref_note_site(post);
    ref_note_site(start);
    ref_fatal("false assertion", "12.5.5", "MPI_MODE_NOCHECK %s", why);
}

/* For a channel that has just been both started and posted. */
static void check_nocheck_matches(const ref_channel *channel)
{
    const ref_exposure_epoch *exposure = &channel->target->exposure;
    const ref_access_epoch *access = &channel->origin->access;
    if ((exposure->assertions ^ access->assertions) & MPI_MODE_NOCHECK)
        report_false_nocheck(exposure->site, access->site,
                             "is given to only one of a matching post and start");
}

static int check_post(ref_window *window, int assertions)
{
    REF_TRY(ref_epoch_check_assertions(assertions,
                                       MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT));
    if (window->exposure.state == REF_EXPOSURE_POST) {
        ref_note(window->exposure.site, "its epoch is open until MPI_Win_wait");
        return ref_fail(MPI_ERR_RMA_SYNC, "12.5", "an exposure epoch is still open on the window");
    }
    const ref_claim *holder = ref_lock_holder(window);
    if (holder) {
        ref_note(holder->site, "holds the lock");
        return ref_fail(MPI_ERR_RMA_SYNC, "12.5.3", "the window is posted while it is locked");
    }
    REF_TRY(ref_epoch_check_mixing(window, window, false));
    return ref_epoch_check_stores(window, assertions);
}

REF_API(Win_post, MPI_Group group_handle, int assertions, MPI_Win handle)
{
    REF_ENTER();
    ref_window *window;
    ref_group *group;
    ref_preempt();
    REF_TRY(ref_window_get(handle, &window));
    REF_TRY(get_group(window, group_handle, &group));
    REF_TRY(check_post(window, assertions));
    ref_regions_publish(window);

    ref_exposure_epoch *exposure = &window->exposure;
    exposure->state = REF_EXPOSURE_POST;
    exposure->site = ref_self->call.site;
    exposure->assertions = assertions;
    exposure->origins_left = group->size;
    window->set->posts++;
    for (int i = 0; i < group->size; i++) {
        ref_channel *channel = ref_channel_open(member_window(window, group, i), window);
        channel->posted = true;
        if (ref_options.races)
            ref_race_release(&channel->at_post);
        if (channel->started) {
            check_nocheck_matches(channel);
            ref_wake(channel->origin->owner);
        }
    }
    return MPI_SUCCESS;
}

static void explain_missing_post(const void *subject, char *text, size_t size)
{
    const ref_channel *channel = subject;
    snprintf(text, size, "for rank %d to call MPI_Win_post with a group that has this rank",
             channel->target->owner->index);
}

static void await_post(const ref_channel *channel)
{
    while (!channel->posted)
        ref_block(explain_missing_post, channel);
}

static void start_channel(ref_channel *channel, int assertions)
{
    channel->started = true;
    ref_channel_set_busy(channel, true);
    if (channel->posted)
        check_nocheck_matches(channel);
    if (!(assertions & MPI_MODE_NOCHECK))
        return;
    if (!channel->posted || (ref_options.races && !ref_race_knows(channel->at_post)))
        report_false_nocheck(channel->posted ? channel->target->exposure.site : (ref_site){0},
                             ref_self->call.site,
                             "is false: nothing makes the matching post come before the start");
}

REF_API(Win_start, MPI_Group group_handle, int assertions, MPI_Win handle)
{
    REF_ENTER();
    ref_window *window;
    ref_group *group;
    ref_preempt();
    REF_TRY(ref_window_get(handle, &window));
    REF_TRY(get_group(window, group_handle, &group));
    REF_TRY(ref_epoch_check_assertions(assertions, MPI_MODE_NOCHECK));
    REF_TRY(ref_epoch_require_no_access(window, "12.5"));
    ref_epoch_enter(window, REF_ACCESS_START, assertions);
    for (int i = 0; i < group->size; i++)
        start_channel(ref_channel_open(window, member_window(window, group, i)), assertions);

    /* Loads and stores to shared memory can't be put off until their target is ready. */
    bool shared = window->set->flavor == MPI_WIN_FLAVOR_SHARED;
    if (!shared && ref_choose(REF_CHOICE_RMA_WAITS, 2))
        return MPI_SUCCESS;
    ref_channel *channel;
    TAILQ_FOREACH (channel, &window->channels.busy, busy_link) {
        await_post(channel);
        if (shared && ref_options.races)
            ref_race_acquire(channel->at_post);
    }
    return MPI_SUCCESS;
}

static void hand_over(ref_channel *channel)
{
    if (ref_choose(REF_CHOICE_RMA_APPLY, 2) == 0)
        ref_channel_apply(channel);
    ref_channel_complete_locally(channel, ref_window_now(channel->origin));
    if (ref_options.races)
        ref_race_release(&channel->at_complete);
    ref_channel_detach(channel);
    ref_exposure_epoch *exposure = &channel->target->exposure;
    TAILQ_INSERT_TAIL(&exposure->finished, channel, link);
    if (--exposure->origins_left == 0)
        ref_wake(channel->target->owner);
}

/* Hands over the channels whose targets have posted, and gives one of the others, or NULL. One
 * target mustn't wait for another's post. */
static const ref_channel *hand_over_posted(ref_window *window)
{
    ref_channel *channel = TAILQ_FIRST(&window->channels.busy);
    while (channel) {
        ref_channel *next = TAILQ_NEXT(channel, busy_link);
        if (channel->posted)
            hand_over(channel);
        channel = next;
    }
    return TAILQ_FIRST(&window->channels.busy);
}

REF_API(Win_complete, MPI_Win handle)
{
    REF_ENTER();
    ref_window *window;
    ref_preempt();
    REF_TRY(ref_window_get(handle, &window));
    REF_TRY(ref_epoch_require(window, REF_ACCESS_START, "MPI_Win_start", "12.5.2"));
    for (const ref_channel *unposted; (unposted = hand_over_posted(window));)
        ref_block(explain_missing_post, unposted);
    ref_epoch_enter(window, REF_ACCESS_NONE, 0);
    return ref_epoch_check_stores(window, 0);
}

static int get_posted_window(MPI_Win handle, ref_window **window)
{
    REF_TRY(ref_window_get(handle, window));
    REF_REQUIRE((*window)->exposure.state == REF_EXPOSURE_POST, MPI_ERR_RMA_SYNC, "12.5.2",
                "no epoch of MPI_Win_post is open on the window");
    return MPI_SUCCESS;
}

static int end_exposure(ref_window *window)
{
    ref_exposure_epoch *exposure = &window->exposure;
    ref_channel *channel = TAILQ_FIRST(&exposure->finished);
    while (channel) {
        ref_channel *next = TAILQ_NEXT(channel, link);
        ref_channel_complete_remotely(channel, ref_window_now(window));
        if (ref_options.races)
            ref_race_acquire(channel->at_complete);
        ref_channel_free(channel);
        channel = next;
    }
    TAILQ_INIT(&exposure->finished);
    exposure->state = REF_EXPOSURE_NONE;
    exposure->assertions = 0;
    window->set->posts--;
    ref_regions_refresh(window);
    return ref_epoch_check_stores(window, 0);
}

static void explain_missing_complete(const void *subject, char *text, size_t size)
{
    const ref_window *window = subject;
    for (int rank = window->set->size - 1; rank >= 0; rank--) {
        const ref_window *origin = &window->set->windows[rank];
        const ref_channel *channel = ref_channel_find(origin, window);
        if (channel && channel->posted)
            snprintf(text, size, "for rank %d to call %s", origin->owner->index,
                     channel->started ? "MPI_Win_complete"
                                      : "MPI_Win_start with a group that has this rank");
    }
}

REF_API(Win_wait, MPI_Win handle)
{
    REF_ENTER();
    ref_window *window;
    ref_preempt();
    REF_TRY(get_posted_window(handle, &window));
    while (window->exposure.origins_left > 0)
        ref_block(explain_missing_complete, window);
    return end_exposure(window);
}

REF_API(Win_test, MPI_Win handle, int *flag)
{
    REF_ENTER();
    ref_window *window;
    REF_TRY(get_posted_window(handle, &window));
    REF_NEED(flag);
    *flag = window->exposure.origins_left == 0;
    if (*flag)
        return end_exposure(window);
    ref_yield();
    return MPI_SUCCESS;
}
