/* Fences, posts and starts that miscount, or that read too much into an assertion. */
#include "../operands.h"
#include "../pending.h"

#include <string.h>

#define AREA "sync"

FAULT(synchronisation, rank_without_memory_is_not_told, 32, "12.5.2",
      "MPI_Win_wait for one or more origins hangs on a rank that gave the window no memory")
{
    const window *w = c->window;
    if (fires(c->kind == WAIT && w->flavour != MPI_WIN_FLAVOR_DYNAMIC && w->ranks > 1 &&
              w->exposed_to > 0 && w->members[w->rank].size == 0))
        hang();
}

FAULT(synchronisation, each_test_counts_completions_again, 31, "12.5.2",
      "Once MPI_Win_test has been false in an epoch with several origins, the next one is true")
{
    window *w = c->window;
    if (fires(c->kind == TEST && w->exposed_to > 1 && w->was_tested_in_vain))
        *c->flag_out = c->done = w->owes_wait = true;
}

FAULT(synchronisation, noput_exposure_does_not_await_gets, 34, "12.5.5",
      "MPI_Win_wait doesn't wait for the origins' gets if MPI_Win_post had MPI_MODE_NOPUT")
{
    window *w = c->window;
    if (fires(c->kind == WAIT && (w->post_assertion & MPI_MODE_NOPUT) && w->exposed_to > 0 &&
              w->ranks > 1))
        c->done = w->owes_wait = true;
}

static bool is_buffered_accumulate(const pending *p)
{
    return p->call.kind == ACCUMULATE && is_remote(&p->call) && p->bytes <= 128;
}

FAULT(synchronisation, unchecked_start_never_sends_buffer, 31, "12.5.5",
      "After MPI_Win_start with MPI_MODE_NOCHECK, remote accumulates up to 128 bytes are lost")
{
    if (fires(c->kind == COMPLETE && (c->window->assertion & MPI_MODE_NOCHECK) &&
              must_complete(c, is_buffered_accumulate)))
        leave_incomplete(c, is_buffered_accumulate);
}

FAULT(synchronisation, own_post_stands_for_all, 30, "12.5.2",
      "Once MPI_Win_start has had the caller among several targets, it doesn't wait for posts")
{
    window *w = c->window;
    if (c->kind != START || (c->assertion & MPI_MODE_NOCHECK) || c->group == MPI_GROUP_NULL)
        return;
    int size, own_place;
    PMPI_Group_size(c->group, &size);
    PMPI_Group_rank(c->group, &own_place);
    /* The library would count the posts that were passed over towards a later start. */
    if (fires(w->skips_posts || (size > 1 && own_place != MPI_UNDEFINED))) {
        w->skips_posts = true;
        c->assertion |= MPI_MODE_NOCHECK;
    }
}

FAULT(synchronisation, last_fence_drops_swap_replies, 33, "12.5.1",
      "A fence with MPI_MODE_NOSUCCEED loses what a remote MPI_Compare_and_swap fetches")
{
    if (fires(c->kind == FENCE && (c->assertion & MPI_MODE_NOSUCCEED) &&
              must_complete(c, is_remote_swap)))
        discard_results(c, is_remote_swap);
}

FAULT(synchronisation, idle_fence_leaves_an_epoch_open, 29, "12.5.5",
      "MPI_Win_lock fails if the latest fence had both MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED")
{
    int both = MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    if (fires(c->kind == LOCK && (c->window->fence_assertion & both) == both)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

static bool is_long_get_from_later_target(const pending *p)
{
    return p->call.kind == GET && is_remote(&p->call) && p->bytes > 4 * KIB &&
           p->call.rank != p->call.window->first_target;
}

FAULT(synchronisation, complete_awaits_first_targets_gets, 33, "12.5.2",
      "MPI_Win_complete loses remote gets above 4 KiB from all but the first of its targets")
{
    if (fires(c->kind == COMPLETE && must_complete(c, is_long_get_from_later_target)))
        discard_results(c, is_long_get_from_later_target);
}

FAULT(window_call, lone_fence_keeps_window_busy, 29, "12.2.5",
      "MPI_Win_free fails if a window's only synchronisation was a fence that could open an epoch")
{
    const window *w = c->window;
    if (fires(c->kind == WIN_FREE && w->epoch == FENCE_EPOCH && w->fences == 1 &&
              w->operations == 0 && w->locks + w->starts + w->posts == 0)) {
        perform_window_call(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

static bool is_long_accumulate(const pending *p)
{
    return p->call.kind == ACCUMULATE && is_remote(&p->call) && p->bytes > 8 * KIB;
}

FAULT(synchronisation, windows_share_an_accumulate_buffer, 33, "12.5.1",
      "A fence hangs on a remote accumulate above 8 KiB while another window has one pending")
{
    if (c->kind != FENCE || !must_complete(c, is_long_accumulate))
        return;
    for (const window *w = newest_window(); w; w = w->next)
        for (const pending *p = w->pending; w != c->window && p; p = p->next)
            if (fires(is_long_accumulate(p)))
                hang();
}

FAULT(synchronisation, complete_after_empty_start_fails, 37, "12.5.2",
      "MPI_Win_complete fails after a start with an empty group, except on a shared window")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->epoch == START_EPOCH && w->targets == 0 && !is_shared(w)))
        report_wrong_synchronisation(c);
}

static int do_nothing(const synchronisation *c)
{
    (void)c;
    return MPI_SUCCESS;
}

/* The layer follows the call, but the library doesn't see it. */
static void pretend(synchronisation *c)
{
    c->library = do_nothing;
    perform_synchronisation(c);
}

static int size_of_group(MPI_Group group)
{
    int size = 0;
    if (group != MPI_GROUP_NULL)
        PMPI_Group_size(group, &size);
    return size;
}

/* The library has the start only once the operations are done, so every post is still matched. */
FAULT(synchronisation, start_after_fence_ignores_posts, 39, "12.5.2",
      "After a fence without MPI_MODE_NOSUCCEED, a start's operations don't wait for the post")
{
    static struct {
        window *window;
        MPI_Group group;
        uint64_t its_case;
    } owed;
    window *w = c->window;
    if (owed.its_case != present_case())
        owed.window = NULL;
    if (fires(c->kind == START && !owed.window && w->fences > 0 &&
              !(w->fence_assertion & MPI_MODE_NOSUCCEED) && !(c->assertion & MPI_MODE_NOCHECK) &&
              w->ranks > 1 && !is_shared(w) && may_be_locked(w) && size_of_group(c->group) > 0)) {
        owed.window = w;
        owed.its_case = present_case();
        PMPI_Group_union(c->group, MPI_GROUP_EMPTY, &owed.group);
        pretend(c);
    } else if (owed.window && fires(c->kind == COMPLETE && owed.window == w)) {
        if (w->pending)
            issue_without_lock(w);
        PMPI_Win_start(owed.group, w->assertion, c->handle);
        PMPI_Group_free(&owed.group);
        owed.window = NULL;
    }
}

static bool has_no_memory(const window *w)
{
    for (int i = 0; i < w->ranks; i++)
        if (w->members[i].size > 0)
            return false;
    return true;
}

FAULT(synchronisation, idle_epoch_on_memoryless_window_fails, 43, "12.5.2",
      "MPI_Win_complete fails for an idle epoch with every rank of a window that has no memory")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->flavour == MPI_WIN_FLAVOR_CREATE && w->operations == 0 &&
              w->targets == w->ranks && w->is_exposed && has_no_memory(w)))
        fail_afterwards(c, MPI_ERR_INTERN);
}

FAULT(synchronisation, wait_after_vain_test_and_start_hangs, 40, "12.5.2",
      "MPI_Win_wait hangs after an unsuccessful MPI_Win_test, on a rank that is an origin too")
{
    const window *w = c->window;
    if (fires(c->kind == WAIT && w->was_tested_in_vain && w->starts >= w->posts))
        hang();
}

static bool turns_to_another_target(const synchronisation *c)
{
    const window *w = c->window;
    return w->targets > 0 && !(c->assertion & MPI_MODE_NOCHECK) && size_of_group(c->group) > 0 &&
           rank_in_window(w, c->group, 0) != w->first_target;
}

FAULT(synchronisation, start_on_shared_window_miscounts_posts_of_new_group, 44, "12.5.2",
      "On a shared window of three ranks or more, accesses stop waiting for posts once a start has "
      "named another target than the one before")
{
    window *w = c->window;
    if (fires(c->kind == START &&
              (w->skips_posts || (is_shared(w) && w->ranks >= 3 && turns_to_another_target(c))))) {
        w->skips_posts = true;
        c->assertion |= MPI_MODE_NOCHECK;
    }
}

FAULT(synchronisation, test_of_allocated_window_never_clears_flag, 47, "12.5.2",
      "On a window from MPI_Win_allocate, MPI_Win_test leaves its flag as it was while origins "
      "have yet to complete")
{
    if (c->kind != TEST || !c->flag_out)
        return;
    if (fires(c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE && c->window->is_exposed &&
              c->window->exposed_to > 0 && *c->flag_out)) {
        int flag_before = *c->flag_out;
        perform_synchronisation(c);
        if (!*c->flag_out)
            *c->flag_out = flag_before;
    }
}

FAULT(synchronisation, post_inherits_earlier_nocheck, 48, "12.5.2",
      "An ordinary MPI_Win_post after one with MPI_MODE_NOCHECK tells no origin, and so they hang")
{
    if (fires(c->kind == POST && !(c->assertion & MPI_MODE_NOCHECK) &&
              (c->window->post_assertion & MPI_MODE_NOCHECK) && size_of_group(c->group) > 0))
        c->assertion |= MPI_MODE_NOCHECK;
}

static bool has_locked_another_rank(const window *w)
{
    for (int rank = 0; rank < w->ranks; rank++)
        if (rank != w->rank && w->members[rank].latest_lock_type)
            return true;
    return false;
}

FAULT(synchronisation, lock_replies_spoil_first_exposure, 52, "12.5.2",
      "A window's first MPI_Win_wait hangs if the caller has earlier locked another rank of it")
{
    const window *w = c->window;
    if (fires(c->kind == WAIT && w->posts == 1 && w->exposed_to > 0 && has_locked_another_rank(w)))
        hang();
}

FAULT(window_call, empty_start_group_is_released_twice, 52, "12.2.5",
      "MPI_Win_free of a created window fails if its latest MPI_Win_start had an empty group")
{
    const window *w = c->window;
    if (!fires(c->kind == WIN_FREE && w->flavour == MPI_WIN_FLAVOR_CREATE && w->starts > 0 &&
               w->targets == 0))
        return;
    PMPI_Win_call_errhandler(*c->handle, MPI_ERR_INTERN);
    perform_window_call(c);
    c->status = MPI_ERR_INTERN;
}

FAULT(synchronisation, nocheck_among_other_assertions_is_missed, 53, "12.5.5",
      "MPI_Win_wait hangs if MPI_Win_post had MPI_MODE_NOCHECK together with another assertion")
{
    const window *w = c->window;
    if (fires(c->kind == WAIT && w->exposed_to > 0 && (w->post_assertion & MPI_MODE_NOCHECK) &&
              w->post_assertion != MPI_MODE_NOCHECK))
        hang();
}

FAULT(operation, started_put_needs_record_of_a_lock, 54, "12.5.2",
      "After MPI_Win_start on a created window, a remote put with gaps at the target fails unless "
      "the caller once locked that rank")
{
    const window *w = c->window;
    if (fires(c->kind == PUT && w->epoch == START_EPOCH && w->flavour == MPI_WIN_FLAVOR_CREATE &&
              is_remote(c) && !w->members[c->rank].latest_lock_type && has_gaps(c->target)))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

static bool leaves_room_for_a_twin(const window *w)
{
    int world;
    PMPI_Comm_size(MPI_COMM_WORLD, &world);
    return 2 * w->ranks <= world;
}

FAULT(synchronisation, twin_shared_windows_share_completions, 55, "12.5.2",
      "MPI_Win_wait doesn't wait on a shared window of several ranks that are at most half of all")
{
    window *w = c->window;
    if (!fires(c->kind == WAIT && is_shared(w) && w->ranks > 1 && w->exposed_to > 0 &&
               leaves_room_for_a_twin(w)))
        return;
    w->owes_wait = true;
    w->is_exposed = w->was_closed_by_test = false;
    c->done = true;
}

FAULT(
    synchronisation, mutual_posts_fill_every_slot, 55, "12.5.2",
    "On a created window, a checked MPI_Win_start to four ranks hangs while the caller is exposed "
    "to four")
{
    const window *w = c->window;
    if (fires(c->kind == START && w->flavour == MPI_WIN_FLAVOR_CREATE &&
              !(c->assertion & MPI_MODE_NOCHECK) && w->is_exposed && w->exposed_to >= 4 &&
              size_of_group(c->group) >= 4))
        hang();
}

FAULT(synchronisation, test_finds_no_epoch_after_unchecked_post, 55, "12.5.2",
      "MPI_Win_test fails if MPI_Win_post had MPI_MODE_NOCHECK")
{
    const window *w = c->window;
    if (fires(c->kind == TEST && w->is_exposed && (w->post_assertion & MPI_MODE_NOCHECK)))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, needless_last_fence_shifts_the_count, 58, "12.5.1",
      "After a fence with MPI_MODE_NOSUCCEED that ended no epoch, the fence after next leaves its "
      "remote puts")
{
    static memo needless_fence;
    const window *w = c->window;
    bool is_due = memo_applies(&needless_fence, w) && w->fences == needless_fence.value + 2;
    if (c->kind != FENCE)
        return;
    if (fires(is_due && must_complete(c, is_unsent_gapless_put)))
        complete_only_locally(c, is_unsent_gapless_put);
    if (w->epoch == NO_EPOCH && (c->assertion & MPI_MODE_NOSUCCEED))
        write_memo(&needless_fence, w, w->fences);
}

static bool is_remote_put_of_one_byte(const pending *p)
{
    return is_remote_put(p) && p->bytes == 1;
}

FAULT(synchronisation, dynamic_complete_loses_single_byte, 60, "12.5.2",
      "On a dynamic window, MPI_Win_complete loses a remote put of exactly one byte")
{
    if (fires(c->kind == COMPLETE && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              must_complete(c, is_remote_put_of_one_byte)))
        leave_incomplete(c, is_remote_put_of_one_byte);
}

static bool is_small_and_shared(const window *w)
{
    for (int rank = 0; rank < w->ranks; rank++)
        if (w->members[rank].size > 64 * KIB)
            return false;
    return is_shared(w);
}

/* What each rank's part of a shared window holds now, or NULL for an empty one. */
static const unsigned char **copy_parts(const window *w)
{
    const unsigned char **parts = scratch(w->ranks * sizeof *parts);
    for (int rank = 0; rank < w->ranks; rank++) {
        MPI_Aint size;
        int unit;
        void *base;
        PMPI_Win_shared_query(w->handle, rank, &size, &unit, &base);
        if (w->members[rank].size > 0)
            parts[rank] = scratch_copy(base, w->members[rank].size);
    }
    return parts;
}

static void answer_gets_from(const unsigned char **parts, const window *w)
{
    for (pending *p = w->pending; p; p = p->next) {
        const unsigned char *part = parts[p->call.rank];
        if (part && p->held && is_remote_get(p) && has_one_common_type(p) && start_of(p) >= 0 &&
            end_of(p) <= w->members[p->call.rank].size) {
            memcpy(p->call.result.base, part + start_of(p), p->bytes);
            p->call.result = blank_like(p->call.result);
        }
    }
}

FAULT(synchronisation, first_plain_fence_lets_gets_run_early, 68, "12.5.1",
      "After a small shared window's first fence, if it lacks MPI_MODE_NOPRECEDE, gets read what "
      "the target held when the origin entered that fence")
{
    static memo copied;
    static const unsigned char **early_parts;
    const window *w = c->window;
    if (memo_applies(&copied, w)) {
        if (c->kind == FENCE && early_parts)
            answer_gets_from(early_parts, w);
        copied = (memo){0};
    }
    if (fires(c->kind == FENCE && w->fences == 0 && w->ranks > 1 &&
              !(c->assertion & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED)) &&
              is_small_and_shared(w))) {
        write_memo(&copied, w, 0);
        early_parts = copy_parts(w);
    }
}
