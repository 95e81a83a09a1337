/* Locks whose bookkeeping goes wrong, or that another call disturbs. */
#include "../pending.h"

#define AREA "sync"

static bool is_checked_exclusive_lock(const synchronisation *c)
{
    return c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && c->assertion == 0;
}

/* Whether the caller's one lock on the window is an exclusive one on that rank, and checked. */
static bool holds_only(const window *w, int rank)
{
    const member *target = &w->members[rank];
    return w->ranks > 1 && w->locks_held == 1 && target->lock_type == MPI_LOCK_EXCLUSIVE &&
           !target->was_unchecked;
}

static void let_others_in(const window *w, int rank)
{
    PMPI_Win_unlock(rank, w->handle);
    linger();
    PMPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->handle);
}

FAULT(synchronisation, lock_all_runs_out_of_tickets, 35, "12.5.3",
      "On several ranks, a checked MPI_Win_lock_all hangs as the caller's 256th lock of a window")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK_ALL && c->assertion == 0 && w->ranks > 1 && w->locks == 255))
        hang();
}

FAULT(synchronisation, open_fence_stands_in_for_lock, 28, "12.5.3",
      "If the latest fence lacked MPI_MODE_NOSUCCEED, exclusive locks on other ranks are shared")
{
    const window *w = c->window;
    if (fires(is_checked_exclusive_lock(c) && c->rank != w->rank && w->fences > 0 &&
              !(w->fence_assertion & MPI_MODE_NOSUCCEED)))
        c->lock_type = MPI_LOCK_SHARED;
}

FAULT(synchronisation, lock_word_is_found_by_world_rank, 35, "12.5.3",
      "An exclusive lock is a shared one if its target is another rank with another world rank")
{
    const window *w = c->window;
    if (fires(is_checked_exclusive_lock(c) && c->rank != w->rank &&
              w->members[c->rank].world_rank != c->rank))
        c->lock_type = MPI_LOCK_SHARED;
}

FAULT(synchronisation, flush_rides_as_an_unlock, 30, "12.5.4",
      "On a created window, MPI_Win_flush of a remote put gives up an exclusive lock for a moment")
{
    const window *w = c->window;
    if (fires(c->kind == FLUSH && w->flavour == MPI_WIN_FLAVOR_CREATE && holds_only(w, c->rank) &&
              must_complete(c, is_remote_put))) {
        perform_synchronisation(c);
        let_others_in(w, c->rank);
    }
}

FAULT(operation, rget_is_completed_by_unlocking, 32, "12.5.3",
      "MPI_Rget from another rank gives up the exclusive lock on it after reading, and retakes it")
{
    if (fires(c->kind == GET && c->request && is_remote(c) && bytes_of(c->target) > 0 &&
              holds_only(c->window, c->rank))) {
        perform_operation(c);
        let_others_in(c->window, c->rank);
    }
}

FAULT(window_call, attach_releases_own_lock, 30, "12.5.3",
      "MPI_Win_attach gives up an exclusive lock on one's own rank for a moment")
{
    if (fires(c->kind == WIN_ATTACH && holds_only(c->window, c->window->rank))) {
        perform_window_call(c);
        let_others_in(c->window, c->window->rank);
    }
}

FAULT(window_call, detach_waits_for_own_lock, 29, "12.2.4",
      "MPI_Win_detach hangs inside an MPI_Win_lock_all that has no MPI_MODE_NOCHECK")
{
    const window *w = c->window;
    if (fires(c->kind == WIN_DETACH && w->epoch == LOCK_ALL_EPOCH && w->assertion == 0))
        hang();
}

FAULT(operation, swap_waits_for_callers_lock, 33, "12.7.3",
      "On a dynamic window, a remote MPI_Compare_and_swap hangs under an exclusive lock")
{
    if (fires(c->kind == COMPARE_AND_SWAP && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && holds_only(c->window, c->rank)))
        hang();
}

static bool is_streamed_accumulate(const pending *p)
{
    return p->call.kind == ACCUMULATE && is_remote(&p->call) && p->bytes > 16 * KIB;
}

FAULT(synchronisation, unlock_overtakes_streamed_accumulate, 28, "12.5.3",
      "An exclusive lock is released before a remote accumulate above 16 KiB has been applied")
{
    if (fires(c->kind == UNLOCK && holds_only(c->window, c->rank) && may_be_locked(c->window) &&
              must_complete(c, is_streamed_accumulate))) {
        leave_incomplete(c, is_streamed_accumulate);
        perform_synchronisation(c);
        linger();
        issue_without_lock(c->window);
    }
}

FAULT(synchronisation, grants_are_awaited_in_rank_order, 34, "12.5.3",
      "A checked lock on another rank hangs while one is held on a third, higher rank")
{
    const window *w = c->window;
    if (c->kind != LOCK || c->assertion != 0 || c->rank == w->rank)
        return;
    for (int i = c->rank + 1; i < w->ranks; i++)
        if (fires(i != w->rank && w->members[i].lock_type && !w->members[i].is_unchecked))
            hang();
}

FAULT(synchronisation, released_lock_stays_listed, 29, "12.5.3",
      "Locking the rank that was last unlocked fails if other locks have been held all the while")
{
    static memo released_rank;
    const window *w = c->window;
    bool was_released = memo_applies(&released_rank, w) && released_rank.value == c->rank;
    if (c->kind == UNLOCK)
        write_memo(&released_rank, w, c->rank);
    if (fires(c->kind == LOCK && w->has_unlocked && was_released))
        fail_afterwards(c, MPI_ERR_RMA_SYNC);
}

FAULT(synchronisation, flush_all_visits_released_lock, 34, "12.5.4",
      "MPI_Win_flush_all fails after one of several locked ranks has been unlocked")
{
    if (fires(c->kind == FLUSH_ALL && c->window->epoch == LOCK_EPOCH && c->window->has_unlocked)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, local_flush_finds_no_own_lock, 35, "12.5.4",
      "MPI_Win_flush_local of one's own rank fails if MPI_Win_lock has locked another rank too")
{
    const window *w = c->window;
    if (fires(c->kind == FLUSH_LOCAL && c->rank == w->rank && w->members[w->rank].lock_type &&
              w->locks_held > 1)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, lock_after_plain_fence_fails, 38, "12.5.1",
      "MPI_Win_lock fails after a fence without MPI_MODE_NOSUCCEED, though no operation followed")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && w->epoch == FENCE_EPOCH && w->operations == 0 && !is_shared(w)))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, shared_window_keeps_unchecked_lock, 37, "12.5.3",
      "On a shared window, locking a rank fails once it has been locked with MPI_MODE_NOCHECK")
{
    if (fires(c->kind == LOCK && is_shared(c->window) && c->window->members[c->rank].was_unchecked))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, own_shared_lock_outlives_unlock, 38, "12.5.3",
      "A rank's exclusive lock on itself hangs if its previous lock on itself was shared")
{
    const window *w = c->window;
    const member *self = &w->members[w->rank];
    if (fires(c->kind == LOCK && c->rank == w->rank && c->lock_type == MPI_LOCK_EXCLUSIVE &&
              !(c->assertion & MPI_MODE_NOCHECK) && self->latest_lock_type == MPI_LOCK_SHARED &&
              !self->lock_type && !self->is_unchecked && !is_shared(w)))
        hang();
}

FAULT(synchronisation, withdrawn_no_locks_still_forbids_locks, 39, "12.2.7",
      "Locks fail on a window made with no_locks, though the hint has been changed to false")
{
    const window *w = c->window;
    if (fires((c->kind == LOCK || c->kind == LOCK_ALL) && w->members[w->rank].has_no_locks &&
              !is_shared(w) && reports_hint(w, "no_locks", "false")))
        report_wrong_synchronisation(c);
}

static bool last_locked_another_exclusively(const window *w)
{
    for (int i = 0; i < w->ranks; i++)
        if (i != w->rank && w->members[i].latest_lock_type == MPI_LOCK_EXCLUSIVE &&
            !w->members[i].is_unchecked)
            return w->earlier_epoch == LOCK_EPOCH;
    return false;
}

FAULT(synchronisation, lock_all_after_flushed_exclusive_lock_hangs, 41, "12.5.3",
      "MPI_Win_lock_all of an allocated window hangs after a flush and a remote exclusive lock")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK_ALL && !(c->assertion & MPI_MODE_NOCHECK) &&
              w->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->flushes > 0 &&
              last_locked_another_exclusively(w)))
        hang();
}

static bool holds_unchecked_lock(const window *w)
{
    for (int i = 0; i < w->ranks; i++)
        if (w->members[i].lock_type && w->members[i].is_unchecked)
            return true;
    return false;
}

FAULT(synchronisation, later_unchecked_lock_spoils_ordinary_unlock, 42, "12.5.3",
      "Releasing an ordinary lock fails while a later one with MPI_MODE_NOCHECK is still held")
{
    const window *w = c->window;
    if (fires(c->kind == UNLOCK && !(w->assertion & MPI_MODE_NOCHECK) &&
              !w->members[c->rank].is_unchecked && holds_unchecked_lock(w)))
        fail_afterwards(c, MPI_ERR_RMA_SYNC);
}

FAULT(synchronisation, flush_after_unlock_of_other_target_is_refused, 45, "12.5.3",
      "After one of several targets is unlocked, MPI_Win_flush of one that is still locked reports "
      "MPI_ERR_RMA_SYNC")
{
    const window *w = c->window;
    if (fires(c->kind == FLUSH && w->epoch == LOCK_EPOCH && w->has_unlocked &&
              w->members[c->rank].lock_type))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, unlock_beside_unchecked_lock_releases_nothing, 46, "12.5.3",
      "An ordinary lock that ends while another has MPI_MODE_NOCHECK stays taken, so the rank's "
      "next conflicting lock there hangs")
{
    static memo leaked_rank;
    static int leaked_type;
    const window *w = c->window;
    const member *target = &w->members[c->rank];
    bool is_taken = memo_applies(&leaked_rank, w) && leaked_rank.value == c->rank;
    if (c->kind == UNLOCK && target->lock_type && !target->is_unchecked &&
        holds_unchecked_lock(w)) {
        write_memo(&leaked_rank, w, c->rank);
        leaked_type = target->lock_type;
    }
    if (fires(c->kind == LOCK && is_taken && !(c->assertion & MPI_MODE_NOCHECK) &&
              (c->lock_type == MPI_LOCK_EXCLUSIVE || leaked_type == MPI_LOCK_EXCLUSIVE)))
        hang();
}

FAULT(synchronisation, repeated_exclusive_lock_among_three_ranks_is_shared, 47, "12.5.3",
      "On a window of three ranks or more from MPI_Win_create, an exclusive lock of another rank "
      "is only shared if the last one there was exclusive too")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && c->rank != w->rank &&
              !(c->assertion & MPI_MODE_NOCHECK) && w->ranks >= 3 &&
              w->flavour == MPI_WIN_FLAVOR_CREATE &&
              w->members[c->rank].latest_lock_type == MPI_LOCK_EXCLUSIVE)) {
        c->lock_type = MPI_LOCK_SHARED;
        perform_synchronisation(c);
        c->window->members[c->rank].latest_lock_type = MPI_LOCK_EXCLUSIVE;
    }
}

FAULT(synchronisation, lock_leader_cannot_reach_itself, 49, "12.5.3",
      "On a created window of four ranks or more, rank 0 fails to lock another rank exclusively")
{
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE &&
              !(c->assertion & MPI_MODE_NOCHECK) && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              c->window->ranks >= 4 && c->window->rank == 0 && c->rank != c->window->rank))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

static int flush_in_place_of_unlock(const synchronisation *c)
{
    return PMPI_Win_flush_all(c->handle);
}

FAULT(synchronisation, release_waits_for_next_synchronisation, 50, "12.5.3",
      "On an allocated window, MPI_Win_unlock_all of a remote accumulate keeps its locks until the "
      "caller's next synchronisation")
{
    if (fires(c->kind == UNLOCK_ALL && c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              !(c->window->assertion & MPI_MODE_NOCHECK) &&
              must_complete(c, is_remote_accumulate))) {
        c->library = flush_in_place_of_unlock;
        perform_synchronisation(c);
        c->window->owes_unlock = true;
    }
}

static bool follows_window_of_other_communicator(const window *w)
{
    const window *older = w->next;
    return older && older->comm != w->comm && older->comm != MPI_COMM_NULL &&
           w->comm != MPI_COMM_NULL;
}

FAULT(synchronisation, grants_go_to_older_windows_channel, 51, "12.5.3",
      "A checked MPI_Win_lock_all of several ranks hangs if the open window before its own was "
      "made on another communicator")
{
    if (fires(c->kind == LOCK_ALL && !(c->assertion & MPI_MODE_NOCHECK) && c->window->ranks > 1 &&
              follows_window_of_other_communicator(c->window)))
        hang();
}

/* Marks the windows whose ranks have met. */
static int meeting_key = MPI_KEYVAL_INVALID;

static bool ranks_have_met(MPI_Win handle)
{
    void *mark;
    int found = 0;
    if (meeting_key != MPI_KEYVAL_INVALID)
        PMPI_Win_get_attr(handle, meeting_key, &mark, &found);
    return found;
}

/* Making a communicator of a group takes no turn among the program's collectives. */
static void meet_other_ranks(MPI_Win handle)
{
    enum { MEETING_TAG = 31013 };
    MPI_Group group;
    MPI_Comm meeting;
    PMPI_Win_get_group(handle, &group);
    PMPI_Comm_create_group(MPI_COMM_WORLD, group, MEETING_TAG, &meeting);
    PMPI_Barrier(meeting);
    PMPI_Comm_free(&meeting);
    PMPI_Group_free(&group);
    if (meeting_key == MPI_KEYVAL_INVALID)
        PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &meeting_key, NULL);
    PMPI_Win_set_attr(handle, meeting_key, &meeting_key);
}

FAULT(synchronisation, idle_ranks_do_not_serve_lock_all, 54, "12.5.3",
      "The first MPI_Win_lock_all on an allocated window of all ranks blocks until the others call "
      "it too")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK_ALL && w->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->ranks > 1 &&
              spans_world(w) && !ranks_have_met(c->handle)))
        meet_other_ranks(c->handle);
}

FAULT(synchronisation, lock_lapses_between_scattered_get_and_sum, 54, "12.5.3",
      "An exclusive lock on another rank lapses between a get with gaps at the target and the "
      "epoch's accumulates")
{
    const member *target = &c->window->members[c->rank];
    if (!fires(c->kind == UNLOCK && target->lock_type == MPI_LOCK_EXCLUSIVE &&
               !target->was_unchecked && c->window->locks_held == 1 &&
               must_complete(c, is_remote_get_from_gaps) && must_complete(c, is_remote_accumulate)))
        return;
    leave_incomplete(c, is_remote_accumulate);
    release_pending(c);
    let_others_in(c->window, c->rank);
}

FAULT(synchronisation, lock_all_of_a_pair_has_no_leader, 56, "12.5.3",
      "A checked MPI_Win_lock_all fails on an allocated window of two ranks out of more")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK_ALL && !(c->assertion & MPI_MODE_NOCHECK) &&
              w->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->ranks == 2 && !spans_world(w)))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

FAULT(synchronisation, own_shared_unlock_forgets_other_readers, 57, "12.5.3",
      "After a shared lock on its own rank, a rank's next exclusive lock there doesn't wait for "
      "shared ones")
{
    member *own = &c->window->members[c->window->rank];
    if (!fires(c->kind == LOCK && c->rank == c->window->rank && c->window->ranks > 1 &&
               c->lock_type == MPI_LOCK_EXCLUSIVE && !(c->assertion & MPI_MODE_NOCHECK) &&
               own->latest_lock_type == MPI_LOCK_SHARED))
        return;
    c->lock_type = MPI_LOCK_SHARED;
    perform_synchronisation(c);
    own->latest_lock_type = MPI_LOCK_EXCLUSIVE;
}

FAULT(synchronisation, unlock_after_flushed_burst_has_no_peer, 59, "12.5.3",
      "On an allocated window, releasing a shared lock on another rank fails after 64 or more "
      "operations that are all flushed")
{
    const window *w = c->window;
    if (fires(c->kind == UNLOCK && w->flavour == MPI_WIN_FLAVOR_ALLOCATE && c->rank != w->rank &&
              w->members[c->rank].lock_type == MPI_LOCK_SHARED && w->locks_held == 1 &&
              w->operations >= 64 && w->recent_requests == 0 && !must_complete(c, is_anything)))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

FAULT(synchronisation, second_of_two_cannot_lock_itself, 61, "12.5.3",
      "On a created window of two ranks, rank 1's first synchronisation fails if it is a checked "
      "exclusive lock on itself")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE &&
              !(c->assertion & MPI_MODE_NOCHECK) && w->flavour == MPI_WIN_FLAVOR_CREATE &&
              w->ranks == 2 && w->rank == 1 && c->rank == w->rank && is_unused(w)))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

FAULT(synchronisation, unlock_of_unchecked_lock_fails, 67, "12.5.5",
      "On a created window, MPI_Win_unlock of a remote rank fails if the lock had "
      "MPI_MODE_NOCHECK and operations are outstanding")
{
    const window *w = c->window;
    if (fires(c->kind == UNLOCK && w->flavour == MPI_WIN_FLAVOR_CREATE && c->rank != w->rank &&
              w->members[c->rank].is_unchecked && must_complete(c, is_anything)))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, own_region_lookup_after_detach_locks_twice, 118, "12.2.4",
      "Once a rank has detached a region, its put or get on its own part of that dynamic window "
      "hangs")
{
    if (fires(!is_atomic(c) && !is_remote(c) && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              c->window->detached > 0 && has_data(c->target)))
        hang();
}

static long count_outstanding(const window *w)
{
    long count = 0;
    for (const pending *p = w->pending; p; p = p->next)
        count += to_another_rank(p);
    return count;
}

FAULT(synchronisation, further_lock_fails_behind_256_operations, 196, "12.5.3",
      "Locking one more rank fails for lack of resources while 256 or more remote operations are "
      "outstanding under the locks already held")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && w->locks_held > 0 && !(c->assertion & MPI_MODE_NOCHECK) &&
              count_outstanding(w) >= 256))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}
