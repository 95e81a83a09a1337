/* Epochs that the library begins, ends or remembers otherwise than the program does. */
#include "../lifetimes.h"
#include "../operands.h"
#include "../pending.h"

#define AREA "sync"

/* Stands in for the library's lock, which the window's next operation or synchronisation takes. */
static int lock_later(const synchronisation *c)
{
    c->window->owed_lock_type = c->lock_type;
    c->window->owed_lock_rank = c->rank;
    return MPI_SUCCESS;
}

FAULT(synchronisation, lazy_lock_does_not_guard_stores, 6, "12.5.3",
      "On a shared window, an exclusive lock on another rank doesn't protect loads and stores")
{
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && c->assertion == 0 &&
              c->window->flavour == MPI_WIN_FLAVOR_SHARED && c->rank != c->window->rank))
        c->library = lock_later;
}

FAULT(synchronisation, successful_test_leaves_epoch_open, 6, "12.5.2",
      "MPI_Win_post fails if the exposure epoch before it was ended by MPI_Win_test")
{
    if (fires(c->kind == POST && c->window->was_closed_by_test)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

/* The rank, other than the call's, on which the caller holds a checked exclusive lock; or -1. */
static int other_exclusive_lock(const synchronisation *c)
{
    const member *members = c->window->members;
    for (int i = 0; i < c->window->ranks; i++)
        if (i != c->rank && members[i].lock_type == MPI_LOCK_EXCLUSIVE && !members[i].was_unchecked)
            return i;
    return -1;
}

FAULT(synchronisation, unlock_releases_both_locks, 7, "12.5.3",
      "Unlocking one of two ranks gives up the exclusive lock on the other until the next call")
{
    int other = c->kind == UNLOCK && c->window->locks_held == 2 ? other_exclusive_lock(c) : -1;
    if (fires(other >= 0)) {
        perform_synchronisation(c);
        PMPI_Win_unlock(other, c->handle);
        c->window->owed_lock_type = MPI_LOCK_EXCLUSIVE;
        c->window->owed_lock_rank = other;
        linger();
    }
}

FAULT(synchronisation, flush_needs_an_earlier_operation, 7, "12.5.4",
      "Under MPI_Win_lock_all, MPI_Win_flush of another rank fails before the first operation")
{
    const window *w = c->window;
    if (fires(c->kind == FLUSH && w->epoch == LOCK_ALL_EPOCH && w->assertion == 0 &&
              w->operations == 0 && c->rank != w->rank)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, post_does_not_keep_its_group, 7, "2.5.1",
      "MPI_Win_wait fails if the group that was given to MPI_Win_post has been freed")
{
    if (fires(c->kind == WAIT && c->window->exposed_to > 0 &&
              c->window->post_group == MPI_GROUP_NULL)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_GROUP;
    }
}

FAULT(synchronisation, false_no_locks_is_taken_as_true, 8, "12.2.1",
      "MPI_Win_lock fails on a rank that gave the hint no_locks as false")
{
    if (fires(c->kind == LOCK && c->window->members[c->rank].asked_for_locks)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, post_needs_closed_access_epoch, 8, "12.5.2",
      "MPI_Win_post fails between the caller's MPI_Win_start and MPI_Win_complete")
{
    if (fires(c->kind == POST && c->window->epoch == START_EPOCH)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(operation, unlock_destroys_requests, 8, "12.3.5",
      "Completing the request of an MPI_Rget from another rank fails after MPI_Win_unlock")
{
    if (fires(c->kind == GET && c->request && is_remote(c) && c->window->epoch == LOCK_EPOCH &&
              bytes_of(c->target) > 0))
        perform_without_keeping_lock(c);
}

static bool is_later_get(const pending *p)
{
    return p->call.kind == GET && is_remote(&p->call) && p->position > 1;
}

FAULT(synchronisation, unlock_overtakes_gets, 8, "12.5.3",
      "A shared lock is released before gets that follow the epoch's first operation have read")
{
    const member *target = &c->window->members[c->rank];
    if (fires(c->kind == UNLOCK && target->lock_type == MPI_LOCK_SHARED && !target->was_unchecked &&
              c->window->locks_held == 1 && may_be_locked(c->window) &&
              must_complete(c, is_later_get))) {
        leave_incomplete(c, is_later_get);
        perform_synchronisation(c);
        linger();
        issue_without_lock(c->window);
    }
}

FAULT(synchronisation, sync_reopens_own_lock, 9, "12.5.4",
      "MPI_Win_sync gives up an exclusive lock on one's own rank, and takes it again")
{
    const window *w = c->window;
    const member *own = &w->members[w->rank];
    if (fires(c->kind == SYNC_COPIES && w->ranks > 1 && own->lock_type == MPI_LOCK_EXCLUSIVE &&
              !own->was_unchecked && w->locks_held == 1)) {
        PMPI_Win_unlock(w->rank, c->handle);
        linger();
        PMPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, c->handle);
    }
}

FAULT(synchronisation, post_takes_one_assertion, 9, "12.5.5",
      "MPI_Win_post refuses MPI_MODE_NOSTORE together with MPI_MODE_NOPUT")
{
    int both = MPI_MODE_NOSTORE | MPI_MODE_NOPUT;
    if (fires(c->kind == POST && (c->assertion & both) == both)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_ASSERT;
    }
}

/* Whether the group has a member whose world rank isn't a rank of the window. */
static bool has_high_world_rank(const window *w, MPI_Group group)
{
    MPI_Group all;
    bool found = false;
    PMPI_Win_get_group(w->handle, &all);
    for (int i = 0; i < w->ranks; i++) {
        int place;
        PMPI_Group_translate_ranks(all, 1, &i, group, &place);
        found |= place != MPI_UNDEFINED && w->members[i].world_rank >= w->ranks;
    }
    PMPI_Group_free(&all);
    return found;
}

FAULT(synchronisation, start_group_is_not_translated, 9, "12.5.2",
      "MPI_Win_start fails if a target's world rank is too high to be a rank of the window")
{
    if (fires(c->kind == START && c->group != MPI_GROUP_NULL && !spans_world(c->window) &&
              has_high_world_rank(c->window, c->group))) {
        perform_synchronisation(c);
        c->status = MPI_ERR_GROUP;
    }
}

FAULT(synchronisation, target_keeps_shared_lock_type, 9, "12.5.3",
      "On an allocated window, locks on another rank stay shared once one of them has been")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && c->assertion == 0 &&
              w->flavour == MPI_WIN_FLAVOR_ALLOCATE && c->rank != w->rank &&
              w->members[c->rank].latest_lock_type == MPI_LOCK_SHARED))
        c->lock_type = MPI_LOCK_SHARED;
}

FAULT(synchronisation, own_shared_lock_is_lazy, 10, "12.5.3",
      "On a created window, a shared lock on one's own rank returns before it protects loads")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_SHARED && c->assertion == 0 &&
              w->flavour == MPI_WIN_FLAVOR_CREATE && c->rank == w->rank && w->ranks > 1))
        c->library = lock_later;
}

static bool other_window_is_locked(const window *own)
{
    for (const window *w = newest_window(); w; w = w->next)
        if (w != own && w->locks_held > 0)
            return true;
    return false;
}

FAULT(synchronisation, windows_share_a_lock_count, 10, "12.5",
      "MPI_Win_lock_all fails while the caller holds an MPI_Win_lock on another window")
{
    if (fires(c->kind == LOCK_ALL && other_window_is_locked(c->window))) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, local_flush_reopens_lock, 11, "12.5.4",
      "MPI_Win_flush_local of a get gives up the exclusive lock on its target, and takes it again")
{
    const member *target = &c->window->members[c->rank];
    if (fires(c->kind == FLUSH_LOCAL && target->lock_type == MPI_LOCK_EXCLUSIVE &&
              !target->was_unchecked && c->window->locks_held == 1 &&
              must_complete(c, is_remote_get))) {
        perform_synchronisation(c);
        PMPI_Win_unlock(c->rank, c->handle);
        linger();
        PMPI_Win_lock(MPI_LOCK_EXCLUSIVE, c->rank, 0, c->handle);
    }
}

FAULT(synchronisation, start_does_not_keep_its_group, 12, "2.5.1",
      "MPI_Win_complete fails if the group that was given to MPI_Win_start has been freed")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->targets > 0 && w->start_group == MPI_GROUP_NULL)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_GROUP;
    }
}

FAULT(operation, first_unlock_ends_the_epoch, 13, "12.5.3",
      "After one of several locked ranks has been unlocked, a put to another fails")
{
    if (fires(c->kind == PUT && c->window->epoch == LOCK_EPOCH && c->window->has_unlocked)) {
        perform_operation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, fence_epoch_outlasts_its_last_fence, 14, "12.5.1",
      "MPI_Win_post fails after a closing fence that lacked MPI_MODE_NOSUCCEED")
{
    const window *w = c->window;
    if (fires(c->kind == POST && w->epoch == FENCE_EPOCH && w->fences > 1 && w->operations == 0)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, unchecked_own_lock_is_forgotten, 15, "12.5.5",
      "MPI_Win_unlock fails for an exclusive lock on one's own rank with MPI_MODE_NOCHECK")
{
    const member *target = &c->window->members[c->rank];
    if (fires(c->kind == UNLOCK && c->rank == c->window->rank &&
              target->lock_type == MPI_LOCK_EXCLUSIVE && target->is_unchecked)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, fence_shares_its_communicator, 15, "12.5.1",
      "On a created window, a fence sends a message that a pending receive with wildcards can take")
{
    enum { TAG = 32767 };
    const window *w = c->window;
    if (fires(c->kind == FENCE && w->flavour == MPI_WIN_FLAVOR_CREATE && w->ranks > 1 &&
              w->comm != MPI_COMM_NULL))
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, (w->rank + 1) % w->ranks, TAG, NULL, 0, MPI_BYTE,
                      (w->rank + w->ranks - 1) % w->ranks, TAG, w->comm, MPI_STATUS_IGNORE);
}

FAULT(synchronisation, odd_window_misplaces_its_posts, 17, "12.5.2",
      "MPI_Win_post fails on a shared window of an odd number of ranks above one")
{
    const window *w = c->window;
    if (fires(c->kind == POST && w->flavour == MPI_WIN_FLAVOR_SHARED && w->ranks > 1 &&
              w->ranks % 2 == 1)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(null_operation, null_rank_is_outside_start_group, 16, "12.3",
      "After MPI_Win_start, a get from MPI_PROC_NULL fails as if from outside the group")
{
    if (fires(c->kind == GET && c->window->epoch == START_EPOCH)) {
        c->status = MPI_ERR_RMA_SYNC;
        c->done = true;
    }
}

static bool has_withdrawn_no_locks(const window *w)
{
    if (!w->members[w->rank].has_no_locks)
        return false;
    MPI_Info hints;
    PMPI_Win_get_info(w->handle, &hints);
    bool withdrawn = hint_is(hints, "no_locks", false);
    PMPI_Info_free(&hints);
    return withdrawn;
}

FAULT(synchronisation, withdrawn_no_locks_stays, 19, "12.2.7",
      "MPI_Win_lock fails after MPI_Win_set_info has changed no_locks from true to false")
{
    if (fires(c->kind == LOCK && has_withdrawn_no_locks(c->window))) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, unlock_all_precedes_its_grants, 18, "12.5.3",
      "On three or more ranks, MPI_Win_unlock_all fails for a later, checked epoch that is empty")
{
    const window *w = c->window;
    if (fires(c->kind == UNLOCK_ALL && w->ranks >= 3 && w->locks > 1 && w->operations == 0 &&
              !(w->assertion & MPI_MODE_NOCHECK))) {
        perform_synchronisation(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(synchronisation, fence_is_ordered_with_collectives, 19, "12.5.1",
      "An allocated window's fence takes a turn among its communicator's nonblocking collectives")
{
    const window *w = c->window;
    if (fires(c->kind == FENCE && w->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->ranks > 1 &&
              w->comm != MPI_COMM_NULL)) {
        MPI_Request request;
        PMPI_Ibarrier(w->comm, &request);
        PMPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

FAULT(synchronisation, unchecked_flush_finds_no_lock, 20, "12.5.4",
      "MPI_Win_flush fails for another rank that MPI_Win_lock has locked with MPI_MODE_NOCHECK")
{
    const member *target = &c->window->members[c->rank];
    if (fires(c->kind == FLUSH && c->rank != c->window->rank && target->lock_type &&
              target->is_unchecked && c->window->operations > 0)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, ring_of_posts_overflows, 21, "12.5.2",
      "On an allocated window of several ranks, the 33rd MPI_Win_post fails")
{
    const window *w = c->window;
    if (fires(c->kind == POST && w->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->ranks > 1 &&
              w->posts == 32)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(synchronisation, own_lock_cannot_be_nested, 20, "12.5.3",
      "MPI_Win_lock of one's own rank fails while the caller holds an exclusive lock on another")
{
    if (fires(c->kind == LOCK && c->rank == c->window->rank && other_exclusive_lock(c) >= 0)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, empty_access_epoch_stays_open, 21, "12.5.2",
      "MPI_Win_start fails if the one before it on the window had an empty group")
{
    if (fires(c->kind == START && c->window->starts > 0 && c->window->targets == 0)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, local_flush_all_needs_lock_all, 27, "12.5.4",
      "MPI_Win_flush_local_all fails while MPI_Win_lock has locked exactly one rank")
{
    if (fires(c->kind == FLUSH_LOCAL_ALL && c->window->locks_held == 1)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, unlock_all_leaves_its_epoch_type, 27, "12.5.2",
      "MPI_Win_start fails if the access epoch before it was that of MPI_Win_lock_all")
{
    const window *w = c->window;
    if (fires(c->kind == START && w->epoch == NO_EPOCH && w->earlier_epoch == LOCK_ALL_EPOCH)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(synchronisation, fence_needs_freed_communicator, 60, "12.5.1",
      "A fence on an allocated window fails once the program has freed the window's communicator")
{
    if (fires(c->kind == FENCE && c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              c->window->comm == MPI_COMM_NULL))
        fail_afterwards_and_raise(c, MPI_ERR_COMM);
}

static bool is_opening_remote_put(const pending *p)
{
    return is_remote_put(p) && p->position == 1;
}

FAULT(synchronisation, first_put_arrives_before_window_is_linked, 63, "12.5.3",
      "If a created window's first epoch is a lock with MPI_MODE_NOCHECK, a remote put that begins "
      "it is lost")
{
    const window *w = c->window;
    if (w->flavour != MPI_WIN_FLAVOR_CREATE || !is_passive(w) ||
        !(w->assertion & MPI_MODE_NOCHECK) || w->locks != 1 || w->fences + w->starts + w->posts > 0)
        return;
    pending *put = census_of(c, is_opening_remote_put).first;
    if (fires(put != NULL))
        shorten(&put->call, 0);
}

FAULT(null_operation, null_rank_is_sought_among_locks, 108, "12.3",
      "Under MPI_Win_lock, MPI_Put to MPI_PROC_NULL fails as if its target weren't locked")
{
    if (fires(c->kind == PUT && !c->request && c->window->epoch == LOCK_EPOCH))
        refuse_and_raise(c, MPI_ERR_RMA_SYNC);
}

FAULT(synchronisation, complete_of_empty_group_fails_on_lone_rank, 196, "12.5.2",
      "On a created window of one rank, MPI_Win_complete after a start with the empty group "
      "reports MPI_ERR_RMA_SYNC")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->epoch == START_EPOCH && w->targets == 0 && w->ranks == 1 &&
              w->flavour == MPI_WIN_FLAVOR_CREATE))
        report_wrong_synchronisation(c);
}
