/* Posts, starts and other active calls that miscount, or read too much into an assertion. */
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

static bool is_long_transfer_to_later_target(const pending *p)
{
    return to_another_rank(p) && p->bytes >= 32 * KIB &&
           p->call.rank != p->call.window->first_target;
}

FAULT(synchronisation, post_during_slow_complete_is_swallowed, 103, "12.5.2",
      "If MPI_Win_complete has 32 KiB for a target other than its first, it uses up the first "
      "one's next post, and a next MPI_Win_start that begins with that target hangs")
{
    static memo swallowed;
    const window *w = c->window;
    bool lost_post = memo_applies(&swallowed, w) && swallowed.value;
    if (c->kind == COMPLETE)
        write_memo(&swallowed, w,
                   w->first_target != w->rank &&
                       must_complete(c, is_long_transfer_to_later_target));
    if (fires(c->kind == START && lost_post && !(c->assertion & MPI_MODE_NOCHECK) &&
              size_of_group(c->group) > 0 && rank_in_window(w, c->group, 0) == w->first_target))
        hang();
}

FAULT(synchronisation, unchecked_post_leaves_test_no_group, 105, "12.5.2",
      "After a post with MPI_MODE_NOCHECK, MPI_Win_test says at once that the origins are done")
{
    window *w = c->window;
    /* With its own access epoch open, the rank couldn't make up for the wait before completing. */
    if (fires(c->kind == TEST && w->is_exposed && w->exposed_to > 0 &&
              (w->post_assertion & MPI_MODE_NOCHECK) && w->epoch != START_EPOCH)) {
        *c->flag_out = 1;
        w->is_exposed = false;
        w->was_closed_by_test = w->owes_wait = true;
        c->done = true;
    }
}

FAULT(synchronisation, empty_post_opens_no_exposure, 108, "12.5.2",
      "MPI_Win_wait fails after a post with an empty group, except on a shared window")
{
    const window *w = c->window;
    if (fires(c->kind == WAIT && w->is_exposed && w->exposed_to == 0 && !is_shared(w)))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, twin_shared_windows_lose_fence_state, 109, "12.5.1",
      "The first fence fails on a shared window of several ranks that are at most half of all")
{
    const window *w = c->window;
    if (fires(c->kind == FENCE && w->fences == 0 && is_shared(w) && w->ranks > 1 &&
              leaves_room_for_a_twin(w)))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

static bool group_has_another_rank(const window *w, MPI_Group group)
{
    int size = size_of_group(group);
    return size > 1 || (size == 1 && rank_in_window(w, group, 0) != w->rank);
}

FAULT(synchronisation, start_inherits_nocheck_of_open_post, 109, "12.5.2",
      "Once a checked MPI_Win_start has come inside an exposure epoch with MPI_MODE_NOCHECK, "
      "accesses don't wait for posts")
{
    window *w = c->window;
    bool exposed_unchecked = w->is_exposed && (w->post_assertion & MPI_MODE_NOCHECK);
    if (fires(c->kind == START && !(c->assertion & MPI_MODE_NOCHECK) &&
              (w->skips_posts || (exposed_unchecked && group_has_another_rank(w, c->group))))) {
        w->skips_posts = true;
        c->assertion |= MPI_MODE_NOCHECK;
    }
}

FAULT(synchronisation, wait_closes_access_epoch_too, 110, "12.5.2",
      "On an allocated window, MPI_Win_complete fails if MPI_Win_wait came after its start")
{
    static memo interrupted_start;
    const window *w = c->window;
    bool interrupted = memo_applies(&interrupted_start, w) && interrupted_start.value == w->starts;
    if (c->kind == WAIT && w->epoch == START_EPOCH)
        write_memo(&interrupted_start, w, w->starts);
    if (fires(c->kind == COMPLETE && interrupted && w->flavour == MPI_WIN_FLAVOR_ALLOCATE))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, first_complete_flushes_unconnected_peers, 111, "12.5.2",
      "If a created window's first access epoch is a start's, MPI_Win_complete fails on puts to "
      "several other ranks")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->flavour == MPI_WIN_FLAVOR_CREATE && w->starts == 1 &&
              w->fences + w->locks == 0 && census_of(c, is_remote_put).on_several_ranks))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

FAULT(synchronisation, post_inherits_unchecked_lock_all, 112, "12.5.2",
      "Once a window has had MPI_Win_lock_all with MPI_MODE_NOCHECK, an ordinary MPI_Win_post "
      "tells no origin")
{
    if (fires(c->kind == POST && !(c->assertion & MPI_MODE_NOCHECK) &&
              c->window->locked_all_unchecked && size_of_group(c->group) > 0))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, group_of_post_and_start_runs_out_of_references, 113, "12.5.2",
      "The third MPI_Win_start in a row fails if all three have one group, which is that of the "
      "open exposure epoch too")
{
    static memo streak;
    const window *w = c->window;
    bool has_streak = memo_applies(&streak, w);
    if (c->kind != START)
        return;
    bool shares_group = w->is_exposed && w->exposed_to > 0 && c->group == w->post_group;
    int earlier = has_streak && c->group == w->start_group ? streak.value : 0;
    write_memo(&streak, w, shares_group ? earlier + 1 : 0);
    if (fires(streak.value == 3))
        fail_afterwards_and_raise(c, MPI_ERR_GROUP);
}

FAULT(synchronisation, completion_notices_are_never_recycled, 113, "12.5.2",
      "On a created window of several ranks, MPI_Win_complete runs out of memory in the 1000th "
      "access epoch")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->flavour == MPI_WIN_FLAVOR_CREATE && w->ranks > 1 &&
              w->targets > 0 && w->starts == 1000))
        fail_afterwards_and_raise(c, MPI_ERR_NO_MEM);
}

static bool turns_to_one_new_target(const synchronisation *c)
{
    const window *w = c->window;
    if (w->starts == 0 || w->targets != 1 || size_of_group(c->group) != 1)
        return false;
    int target = rank_in_window(w, c->group, 0);
    return target != MPI_UNDEFINED && target != w->rank && target != w->first_target;
}

static void start_on(const window *w, int target)
{
    MPI_Group all, one;
    PMPI_Win_get_group(w->handle, &all);
    PMPI_Group_incl(all, 1, &target, &one);
    PMPI_Win_start(one, 0, w->handle);
    PMPI_Group_free(&one);
    PMPI_Group_free(&all);
}

/* Where this rank sees the target buffer of an operation on a shared window. */
static char *shared_target(const pending *p)
{
    MPI_Aint size;
    int unit;
    char *base;
    PMPI_Win_shared_query(p->call.handle, p->call.rank, &size, &unit, &base);
    return base + start_of(p);
}

FAULT(synchronisation, shared_start_on_new_target_takes_anothers_post, 152, "12.5.2",
      "On a shared window of three or more ranks, an access epoch whose one target differs from "
      "the last epoch's stores its puts without waiting for that target's post")
{
    static memo unstarted;
    window *w = c->window;
    if (memo_applies(&unstarted, w) && c->kind == COMPLETE) {
        for (pending *p = w->pending; p; p = p->next) {
            if (p->held && is_remote_put(p) && has_one_common_type(p) && is_uniform(&p->call) &&
                window_has(&p->call, 0, p->bytes)) {
                memmove(shared_target(p), p->call.origin.base, p->bytes);
                p->call.origin.count = p->call.target.count = 0;
            }
        }
        start_on(w, unstarted.value);
        unstarted.about = NULL;
    } else if (fires(c->kind == START && c->assertion == 0 && is_shared(w) && w->ranks >= 3 &&
                     !unstarted.about && turns_to_one_new_target(c))) {
        /* The library gets the start just before the complete, as the standard allows. */
        pretend(c);
        write_memo(&unstarted, w, w->first_target);
    }
}
