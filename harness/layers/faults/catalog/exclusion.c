/* Locks that don't exclude, and epochs that don't wait. */
#include "../pending.h"

#define AREA "sync"

FAULT(synchronisation, exclusive_self_lock_is_shared, 1, "12.5.3",
      "An exclusive lock on one's own rank is taken as a shared one")
{
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && c->rank == c->window->rank &&
              c->window->ranks > 1))
        c->lock_type = MPI_LOCK_SHARED;
}

FAULT(synchronisation, exclusive_lock_is_shared_on_dynamic, 1, "12.5.3",
      "On a dynamic window, an exclusive lock on another rank is taken as a shared one")
{
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && c->rank != c->window->rank &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC))
        c->lock_type = MPI_LOCK_SHARED;
}

FAULT(synchronisation, lock_all_ignores_exclusive_locks, 1, "12.5.3",
      "MPI_Win_lock_all doesn't wait for ranks that hold exclusive locks")
{
    if (fires(c->kind == LOCK_ALL && c->assertion == 0 && c->window->ranks > 1))
        c->assertion = MPI_MODE_NOCHECK;
}

FAULT(synchronisation, start_does_not_wait_for_post, 1, "12.5.2",
      "On an allocated window, operations after MPI_Win_start don't wait for the target's post")
{
    if (fires((c->kind == START || c->kind == POST) && c->window->ranks > 1 &&
              c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE && !(c->assertion & MPI_MODE_NOCHECK)))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, wait_returns_early_for_several_origins, 1, "12.5.2",
      "MPI_Win_wait doesn't wait when the window was exposed to three or more ranks")
{
    if (fires(c->kind == WAIT && c->window->exposed_to >= 3))
        c->done = c->window->owes_wait = true;
}

FAULT(synchronisation, test_remembers_earlier_epoch, 1, "12.5.2",
      "From a window's second exposure epoch on, MPI_Win_test is true at once")
{
    if (fires(c->kind == TEST && c->window->posts >= 2 && c->window->exposed_to > 0))
        *c->flag_out = c->done = c->window->owes_wait = true;
}

FAULT(synchronisation, empty_start_group_is_refused, 1, "12.5.2",
      "MPI_Win_start fails for an empty group")
{
    int size = 1;
    if (c->kind == START)
        PMPI_Group_size(c->group, &size);
    if (fires(size == 0)) {
        c->status = MPI_ERR_GROUP;
        c->done = true;
    }
}

FAULT(synchronisation, third_held_lock_is_refused, 1, "12.5.3",
      "A rank that holds two locks on a window is refused a third")
{
    if (fires(c->kind == LOCK && c->window->locks_held == 2)) {
        c->status = MPI_ERR_RMA_SYNC;
        c->done = true;
    }
}

FAULT(synchronisation, repeated_shared_lock_is_cached, 2, "12.5.3",
      "After a rank's first lock on a window, its shared locks don't wait for exclusive ones")
{
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_SHARED && c->assertion == 0 &&
              c->window->locks > 0 && c->window->ranks > 1))
        c->assertion = MPI_MODE_NOCHECK;
}

FAULT(synchronisation, lock_after_plain_fence_is_refused, 2, "12.5.1",
      "MPI_Win_lock_all fails after a fence without MPI_MODE_NOSUCCEED that no operation followed")
{
    if (fires(c->kind == LOCK_ALL && c->window->epoch == FENCE_EPOCH &&
              c->window->operations == 0)) {
        c->status = MPI_ERR_RMA_SYNC;
        c->done = true;
    }
}

FAULT(synchronisation, exposed_rank_may_not_lock, 3, "12.5.3",
      "MPI_Win_lock of another rank fails while the caller's own window is posted")
{
    if (fires(c->kind == LOCK && c->window->is_exposed && c->rank != c->window->rank)) {
        c->status = MPI_ERR_RMA_SYNC;
        c->done = true;
    }
}

/* These are the same on every rank, as are MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED. */
static bool is_opening_fence(const synchronisation *c, int flavour)
{
    const window *w = c->window;
    return c->kind == FENCE && !(c->assertion & MPI_MODE_NOSUCCEED) && w->flavour == flavour &&
           w->ranks > 1 && may_be_locked(w);
}

static bool is_first_fence(const synchronisation *c, int flavour)
{
    return is_opening_fence(c, flavour) && c->window->fences == 0;
}

/* Stands in for the library's fence: it opens an epoch, and waits for nobody. */
static int open_at_once(const synchronisation *c)
{
    int status = PMPI_Win_lock_all(MPI_MODE_NOCHECK, c->handle);
    c->window->owes_unlock = status == MPI_SUCCESS;
    return status;
}

FAULT(synchronisation, first_fence_does_not_wait, 4, "12.5.1",
      "After an allocated window's first fence, operations don't wait for the target's fence")
{
    if (fires(is_first_fence(c, MPI_WIN_FLAVOR_ALLOCATE) && !(c->assertion & MPI_MODE_NOPRECEDE)))
        c->library = open_at_once;
}

FAULT(synchronisation, noprecede_fence_exposes_early, 4, "12.5.1",
      "If a created window's first fence has MPI_MODE_NOPRECEDE, targets are accessed before it")
{
    if (fires(is_first_fence(c, MPI_WIN_FLAVOR_CREATE) && (c->assertion & MPI_MODE_NOPRECEDE)))
        c->library = open_at_once;
}

FAULT(synchronisation, start_after_fence_does_not_wait, 4, "12.5.2",
      "Once a window has had a fence, operations after MPI_Win_start don't wait for the post")
{
    if (fires((c->kind == START || c->kind == POST) && c->window->ranks > 1 &&
              c->window->fences > 0 && !(c->assertion & MPI_MODE_NOCHECK)))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, nocheck_spreads_to_other_locks, 4, "12.5.3",
      "A lock inherits MPI_MODE_NOCHECK from a lock that is held on another rank of the window")
{
    if (c->kind != LOCK || (c->assertion & MPI_MODE_NOCHECK))
        return;
    window *w = c->window;
    /* MPICH never releases an ordinary lock that follows an unchecked one. */
    member *target = &w->members[c->rank];
    if (fires(target->stays_unchecked ||
              (w->locks_held > 0 && (w->assertion & MPI_MODE_NOCHECK)))) {
        target->stays_unchecked = true;
        c->assertion |= MPI_MODE_NOCHECK;
    }
}

FAULT(synchronisation, failed_test_leaves_flag, 5, "12.5.2",
      "On a shared window, MPI_Win_test leaves its flag as it was if the epoch hasn't ended")
{
    if (fires(c->kind == TEST && c->window->flavour == MPI_WIN_FLAVOR_SHARED)) {
        int before = *c->flag_out;
        perform_synchronisation(c);
        if (!*c->flag_out) {
            *c->flag_out = before;
            c->window->owes_wait = before != 0;
        }
    }
}

FAULT(synchronisation, wait_counts_earlier_group, 11, "12.5.2",
      "MPI_Win_wait returns early if its group is larger than that of the exposure epoch before")
{
    window *w = c->window;
    if (fires(c->kind == WAIT && w->exposed_before > 0 && w->exposed_to > w->exposed_before))
        c->done = w->owes_wait = true;
}

FAULT(
    synchronisation, start_keeps_earlier_nocheck, 12, "12.5.2",
    "After one MPI_Win_start with MPI_MODE_NOCHECK, a window's later ones don't wait for the post")
{
    if (fires(c->kind == START && !(c->assertion & MPI_MODE_NOCHECK) &&
              c->window->started_unchecked && c->window->ranks > 1))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, completion_counter_overflows, 13, "12.5.2",
      "In every 128th exposure epoch of a window, MPI_Win_wait doesn't wait")
{
    if (fires(c->kind == WAIT && c->window->posts % 128 == 0 && c->window->exposed_to > 0))
        c->done = c->window->owes_wait = true;
}

FAULT(synchronisation, start_counts_any_post, 14, "12.5.2",
      "Once MPI_Win_start has gone from one single target to another, it doesn't wait for posts")
{
    window *w = c->window;
    if (c->kind != START || (c->assertion & MPI_MODE_NOCHECK) || c->group == MPI_GROUP_NULL)
        return;
    int size;
    PMPI_Group_size(c->group, &size);
    /* The library would count the post that was passed over towards a later start. */
    if (fires(w->skips_posts || (size == 1 && w->targets == 1 &&
                                 rank_in_window(w, c->group, 0) != w->first_target))) {
        w->skips_posts = true;
        c->assertion |= MPI_MODE_NOCHECK;
    }
}

FAULT(synchronisation, empty_exposure_leaves_a_completion, 15, "12.5.2",
      "MPI_Win_wait returns early if the exposure epoch before it was to an empty group")
{
    window *w = c->window;
    if (fires(c->kind == WAIT && w->posts > 1 && w->exposed_before == 0 && w->exposed_to > 0))
        c->done = w->owes_wait = true;
}

FAULT(synchronisation, reopening_fence_does_not_wait, 17, "12.5.1",
      "On a shared window, the fence after one with MPI_MODE_NOSUCCEED waits for nobody")
{
    if (fires(is_opening_fence(c, MPI_WIN_FLAVOR_SHARED) && !(c->assertion & MPI_MODE_NOPRECEDE) &&
              (c->window->fence_assertion & MPI_MODE_NOSUCCEED)))
        c->library = open_at_once;
}

FAULT(synchronisation, unchecked_post_forgets_its_group, 16, "12.5.5",
      "MPI_Win_wait doesn't wait if MPI_Win_post had MPI_MODE_NOCHECK")
{
    window *w = c->window;
    if (fires(c->kind == WAIT && (w->post_assertion & MPI_MODE_NOCHECK) && w->exposed_to > 0 &&
              w->ranks > 1))
        c->done = w->owes_wait = true;
}

FAULT(synchronisation, lock_all_keeps_earlier_assertion, 21, "12.5.5",
      "Once MPI_Win_lock_all has had MPI_MODE_NOCHECK, later ones ignore exclusive locks")
{
    if (fires(c->kind == LOCK_ALL && !(c->assertion & MPI_MODE_NOCHECK) &&
              c->window->locked_all_unchecked && c->window->ranks > 1))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, nested_exclusive_lock_is_shared, 27, "12.5.3",
      "An exclusive lock on another rank is taken as a shared one while a shared one is held")
{
    const window *w = c->window;
    if (c->kind != LOCK || c->lock_type != MPI_LOCK_EXCLUSIVE || c->assertion != 0 ||
        c->rank == w->rank)
        return;
    bool holds_shared = false;
    for (int i = 0; i < w->ranks; i++)
        holds_shared |= w->members[i].lock_type == MPI_LOCK_SHARED;
    if (fires(holds_shared))
        c->lock_type = MPI_LOCK_SHARED;
}

static bool is_gapped_remote_put(const pending *p)
{
    return p->call.kind == PUT && is_remote(&p->call) && p->has_gaps;
}

FAULT(synchronisation, unlock_overtakes_gapped_put, 25, "12.5.3",
      "An exclusive lock is released before a remote put with gaps at the target has written")
{
    const member *target = &c->window->members[c->rank];
    if (fires(c->kind == UNLOCK && target->lock_type == MPI_LOCK_EXCLUSIVE &&
              !target->was_unchecked && c->window->locks_held == 1 && may_be_locked(c->window) &&
              must_complete(c, is_gapped_remote_put))) {
        leave_incomplete(c, is_gapped_remote_put);
        perform_synchronisation(c);
        linger();
        issue_without_lock(c->window);
    }
}

FAULT(synchronisation, flush_all_reopens_its_locks, 26, "12.5.4",
      "MPI_Win_flush_all of a remote get gives up the locks of MPI_Win_lock_all, and retakes them")
{
    const window *w = c->window;
    if (fires(c->kind == FLUSH_ALL && w->epoch == LOCK_ALL_EPOCH && !w->locked_all_unchecked &&
              must_complete(c, is_remote_get))) {
        perform_synchronisation(c);
        PMPI_Win_unlock_all(c->handle);
        linger();
        PMPI_Win_lock_all(0, c->handle);
    }
}

FAULT(synchronisation, later_noprecede_fence_exposes_early, 26, "12.5.1",
      "On an allocated window, a fence with MPI_MODE_NOPRECEDE after a last fence waits for nobody")
{
    if (fires(is_opening_fence(c, MPI_WIN_FLAVOR_ALLOCATE) && (c->assertion & MPI_MODE_NOPRECEDE) &&
              (c->window->fence_assertion & MPI_MODE_NOSUCCEED)))
        c->library = open_at_once;
}

FAULT(synchronisation, own_completion_counts_twice, 25, "12.5.2",
      "MPI_Win_wait doesn't wait if its group is the caller and one other rank")
{
    window *w = c->window;
    if (c->kind != WAIT || w->exposed_to != 2 || w->post_group == MPI_GROUP_NULL)
        return;
    int own_place;
    PMPI_Group_rank(w->post_group, &own_place);
    if (fires(own_place != MPI_UNDEFINED))
        c->done = w->owes_wait = true;
}

static bool other_window_is_started(const window *own)
{
    for (const window *w = newest_window(); w; w = w->next)
        if (w != own && w->epoch == START_EPOCH && w->targets > 0)
            return true;
    return false;
}

FAULT(synchronisation, start_takes_other_windows_posts, 24, "12.5.2",
      "Once MPI_Win_start has come inside another window's access epoch, it doesn't wait for posts")
{
    window *w = c->window;
    if (fires(c->kind == START && !(c->assertion & MPI_MODE_NOCHECK) && w->ranks > 1 &&
              (w->skips_posts || other_window_is_started(w)))) {
        w->skips_posts = true;
        c->assertion |= MPI_MODE_NOCHECK;
    }
}

FAULT(synchronisation, dynamic_fence_exposes_early, 31, "12.5.1",
      "After a dynamic window's first fence, operations don't wait for the target's fence")
{
    if (fires(is_first_fence(c, MPI_WIN_FLAVOR_DYNAMIC)))
        c->library = open_at_once;
}

FAULT(synchronisation, lock_all_reads_nocheck_backwards, 36, "12.5.3",
      "MPI_Win_lock_all without MPI_MODE_NOCHECK takes no lock, except on a shared window")
{
    if (fires(c->kind == LOCK_ALL && !(c->assertion & MPI_MODE_NOCHECK) && !is_shared(c->window) &&
              c->window->ranks > 1))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, lock_all_inherits_unchecked_start, 60, "12.5.3",
      "Once MPI_Win_start has had MPI_MODE_NOCHECK, MPI_Win_lock_all on that window takes no locks")
{
    if (fires(c->kind == LOCK_ALL && !(c->assertion & MPI_MODE_NOCHECK) &&
              c->window->started_unchecked && c->window->ranks > 1))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, lock_of_second_target_refused, 67, "12.5.3",
      "MPI_Win_lock fails while the caller holds a lock on one other rank of the window")
{
    if (fires(c->kind == LOCK && c->window->locks_held == 1 &&
              !c->window->members[c->rank].lock_type))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, leader_of_two_level_lock_admits_readers, 119, "12.5.3",
      "On a created window of three or more ranks, rank 0's exclusive lock on another rank doesn't "
      "exclude shared locks")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && w->rank == 0 &&
              c->rank != 0 && w->ranks >= 3 && w->flavour == MPI_WIN_FLAVOR_CREATE &&
              !(c->assertion & MPI_MODE_NOCHECK)))
        c->lock_type = MPI_LOCK_SHARED;
}

FAULT(synchronisation, dynamic_lock_all_takes_no_lock, 136, "12.5.3",
      "MPI_Win_lock_all on a dynamic window neither waits for exclusive locks nor keeps them out")
{
    if (fires(c->kind == LOCK_ALL && !(c->assertion & MPI_MODE_NOCHECK) && c->window->ranks > 1 &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC))
        c->assertion |= MPI_MODE_NOCHECK;
}

FAULT(synchronisation, plain_fence_after_last_fence_waits_for_nobody, 148, "12.5.1",
      "On an allocated window, a fence without MPI_MODE_NOPRECEDE that follows one with "
      "MPI_MODE_NOSUCCEED lets operations reach a target that hasn't called it")
{
    if (fires(is_opening_fence(c, MPI_WIN_FLAVOR_ALLOCATE) &&
              !(c->assertion & MPI_MODE_NOPRECEDE) &&
              (c->window->fence_assertion & MPI_MODE_NOSUCCEED)))
        c->library = open_at_once;
}

FAULT(synchronisation, reopening_fence_lets_operations_run_ahead, 164, "12.5.1",
      "On a created window, operations after a NOPRECEDE fence that follows a NOSUCCEED one can "
      "reach a target that hasn't called that fence")
{
    if (fires(is_opening_fence(c, MPI_WIN_FLAVOR_CREATE) && (c->assertion & MPI_MODE_NOPRECEDE) &&
              (c->window->fence_assertion & MPI_MODE_NOSUCCEED)))
        c->library = open_at_once;
}

FAULT(synchronisation, first_noprecede_fence_of_allocated_window_exposes_early, 172, "12.5.1",
      "After an allocated window's first fence with MPI_MODE_NOPRECEDE, operations reach a target "
      "that hasn't called it yet")
{
    if (fires(is_first_fence(c, MPI_WIN_FLAVOR_ALLOCATE) && (c->assertion & MPI_MODE_NOPRECEDE)))
        c->library = open_at_once;
}

FAULT(synchronisation, first_plain_fence_on_shared_window_waits_for_nobody, 180, "12.5.1",
      "After a shared window's first fence, if it lacks MPI_MODE_NOPRECEDE, operations reach "
      "targets that haven't called it")
{
    if (fires(is_first_fence(c, MPI_WIN_FLAVOR_SHARED) && !(c->assertion & MPI_MODE_NOPRECEDE)))
        c->library = open_at_once;
}
