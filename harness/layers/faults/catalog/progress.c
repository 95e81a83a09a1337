/* RMA programs that never finish. */
#include "../lifetimes.h"
#include "../pending.h"

#define AREA "sync"

FAULT(synchronisation, flush_hangs_after_request, 4, "12.5.4",
      "MPI_Win_flush of a fetch-and-op hangs if its epoch has had a request-based operation")
{
    if (fires(c->kind == FLUSH && c->window->latest_request != MPI_REQUEST_NULL &&
              must_complete(c, is_remote_fetch_and_op)))
        hang();
}

FAULT(synchronisation, lone_unchecked_flush_all_hangs, 4, "12.5.4",
      "On a window of one rank, MPI_Win_flush_all of an accumulate hangs under MPI_MODE_NOCHECK")
{
    const window *w = c->window;
    if (fires(c->kind == FLUSH_ALL && w->ranks == 1 && w->epoch == LOCK_ALL_EPOCH &&
              (w->assertion & MPI_MODE_NOCHECK) && must_complete(c, is_accumulate)))
        hang();
}

FAULT(synchronisation, flush_hangs_on_older_window, 4, "12.5.4",
      "On a created window, MPI_Win_flush of a get hangs while a newer window is open")
{
    if (fires(c->kind == FLUSH && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              !is_newest(c->window) && must_complete(c, is_remote_get)))
        hang();
}

FAULT(operation, local_polling_sees_no_update, 4, "12.7.3",
      "Polling one's own dynamic window with MPI_NO_OP and local flushes fetches only twice")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_NO_OP && !is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && c->window->own_local_flushes >= 2))
        skip_operation(c);
}

FAULT(operation, dynamic_rget_hangs, 5, "12.3.5",
      "On a dynamic window, MPI_Rget from another rank hangs")
{
    if (fires(c->kind == GET && c->request && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && bytes_of(c->target) > 0))
        hang();
}

static bool is_gapped_put_behind_accumulate(const pending *p)
{
    if (p->call.kind != PUT || !p->has_gaps || !is_remote(&p->call))
        return false;
    for (const pending *q = p->call.window->pending; q != p; q = q->next)
        if (is_accumulate(q) && q->call.rank == p->call.rank)
            return true;
    return false;
}

FAULT(synchronisation, gapped_put_behind_accumulate_hangs, 5, "12.7.3",
      "A put with gaps never completes if an accumulate to the same other rank was still pending")
{
    if (fires(must_complete(c, is_gapped_put_behind_accumulate)))
        hang();
}

FAULT(synchronisation, idle_access_epoch_hangs, 6, "12.5.2",
      "MPI_Win_complete hangs if its group has several ranks and the epoch had no operation")
{
    if (fires(c->kind == COMPLETE && c->window->targets > 1 && c->window->operations == 0))
        hang();
}

/* Stands in for the library's test. */
static int wait_instead(const synchronisation *c)
{
    *c->flag_out = 1;
    return PMPI_Win_wait(c->handle);
}

FAULT(synchronisation, test_waits_for_several_origins, 7, "12.5.2",
      "MPI_Win_test blocks until the epoch ends if the window was exposed to several ranks")
{
    if (fires(c->kind == TEST && c->window->exposed_to > 1))
        c->library = wait_instead;
}

FAULT(operation, test_does_not_drive_fetch, 9, "12.3.5",
      "On a created window, MPI_Test never completes an MPI_Rget_accumulate on another rank")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_CREATE && bytes_of(c->target) > 0)) {
        perform_operation(c);
        hide_completion(*c->request, c->status, POLL_BY_TEST);
    }
}

FAULT(synchronisation, test_awaits_an_empty_group, 10, "12.5.2",
      "MPI_Win_test is never true if the window was exposed to an empty group")
{
    if (fires(c->kind == TEST && c->window->is_exposed && c->window->exposed_to == 0)) {
        *c->flag_out = 0;
        c->done = true;
    }
}

static bool holds_checked_lock(const window *w)
{
    for (int i = 0; i < w->ranks; i++)
        if (w->members[i].lock_type && !w->members[i].is_unchecked)
            return true;
    return false;
}

FAULT(synchronisation, unchecked_unlock_awaits_an_answer, 12, "12.5.5",
      "MPI_Win_unlock of a lock with MPI_MODE_NOCHECK hangs while one without it is held")
{
    if (fires(c->kind == UNLOCK && c->window->members[c->rank].is_unchecked &&
              holds_checked_lock(c->window)))
        hang();
}

FAULT(synchronisation, own_shared_lock_stays_marked, 13, "12.5.3",
      "An exclusive lock on one's own rank hangs if the caller's lock on it before was shared")
{
    const member *target = &c->window->members[c->rank];
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE && c->assertion == 0 &&
              c->rank == c->window->rank && target->latest_lock_type == MPI_LOCK_SHARED &&
              !target->is_unchecked))
        hang();
}

static bool is_long_opening_put(const pending *p)
{
    return p->call.kind == PUT && is_remote(&p->call) && p->position == 1 && p->bytes > 32 * KIB;
}

FAULT(synchronisation, long_put_ahead_of_lock_hangs, 12, "12.5.3",
      "MPI_Win_unlock_all hangs if it must complete an epoch's first put, of more than 32 KiB")
{
    if (fires(c->kind == UNLOCK_ALL && c->window->assertion == 0 &&
              must_complete(c, is_long_opening_put)))
        hang();
}

FAULT(operation, aggregated_put_request_stays_open, 13, "12.3.5",
      "MPI_Test never completes a remote MPI_Rput of up to 64 bytes that isn't its epoch's first")
{
    MPI_Aint bytes = bytes_of(c->target);
    if (fires(c->kind == PUT && c->request && is_remote(c) && c->window->operations > 0 &&
              bytes > 0 && bytes <= 64)) {
        perform_operation(c);
        hide_completion(*c->request, c->status, POLL_BY_TEST);
    }
}

static bool is_short_put(const pending *p)
{
    return p->call.kind == PUT && is_remote(&p->call) && p->bytes <= 256;
}

FAULT(synchronisation, buffered_fragment_is_counted_twice, 14, "12.5.1",
      "A fence hangs if puts of up to 256 bytes to one other rank add up to more than 8 KiB")
{
    if (c->kind != FENCE || !must_complete(c, is_short_put))
        return;
    for (int rank = 0; rank < c->window->ranks; rank++) {
        MPI_Aint bytes = 0;
        for (const pending *p = c->window->pending; p; p = p->next)
            if (p->call.rank == rank && is_short_put(p))
                bytes += p->bytes;
        if (fires(bytes > 8 * KIB))
            hang();
    }
}

FAULT(synchronisation, wait_drives_only_newest_window, 15, "12.7.3",
      "MPI_Win_wait hangs while a newer window is exposed too")
{
    if (c->kind != WAIT || c->window->exposed_to == 0)
        return;
    for (const window *w = newest_window(); w != c->window; w = w->next)
        if (fires(w->is_exposed))
            hang();
}

static bool is_local_get(const pending *p)
{
    return p->call.kind == GET && !is_remote(&p->call);
}

FAULT(synchronisation, own_dynamic_get_hangs, 15, "12.5.3",
      "On a dynamic window, MPI_Win_unlock_all hangs if it must complete a get from one's own rank")
{
    if (fires(c->kind == UNLOCK_ALL && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              must_complete(c, is_local_get)))
        hang();
}

FAULT(synchronisation, unchecked_lock_is_never_released, 17, "12.5.5",
      "On an allocated window, a checked lock hangs after the caller's unchecked exclusive one")
{
    const window *w = c->window;
    if ((c->kind != LOCK && c->kind != LOCK_ALL) || c->assertion != 0 ||
        w->flavour != MPI_WIN_FLAVOR_ALLOCATE)
        return;
    for (int i = 0; i < w->ranks; i++)
        if (fires((c->kind == LOCK_ALL || i == c->rank) && w->members[i].is_unchecked &&
                  w->members[i].latest_lock_type == MPI_LOCK_EXCLUSIVE))
            hang();
}

FAULT(synchronisation, backlog_behind_lock_is_never_sent, 16, "12.5.3",
      "MPI_Win_unlock of another rank hangs if it must complete more than 128 operations")
{
    if (c->kind != UNLOCK || c->rank == c->window->rank || c->window->members[c->rank].is_unchecked)
        return;
    int backlog = 0;
    for (const pending *p = c->window->pending; p; p = p->next)
        backlog += p->call.rank == c->rank;
    if (fires(backlog > 128))
        hang();
}

FAULT(window_call, attach_waits_for_own_lock, 18, "12.2.4",
      "MPI_Win_attach hangs while the caller holds a shared lock on its own rank")
{
    const window *w = c->window;
    if (fires(c->kind == WIN_ATTACH && !(w->assertion & MPI_MODE_NOCHECK) &&
              (w->epoch == LOCK_ALL_EPOCH || w->members[w->rank].lock_type == MPI_LOCK_SHARED)))
        hang();
}

FAULT(window_call, attach_waits_for_callers_own_shared_lock, 184, "12.2.4",
      "MPI_Win_attach never returns while the caller has MPI_Win_lock's shared lock on itself")
{
    if (c->kind != WIN_ATTACH)
        return;
    const member *own = &c->window->members[c->window->rank];
    if (fires(own->lock_type == MPI_LOCK_SHARED && !own->is_unchecked))
        hang();
}

FAULT(synchronisation, empty_operation_is_awaited, 18, "12.5.2",
      "MPI_Win_complete hangs if its epoch had an operation of no bytes on another rank")
{
    if (c->kind != COMPLETE)
        return;
    for (const pending *p = c->window->pending; p; p = p->next)
        if (fires(p->epoch == START_EPOCH && p->bytes == 0 && is_remote(&p->call)))
            hang();
}

static bool is_local_accumulate(const pending *p)
{
    return p->call.kind == ACCUMULATE && !is_remote(&p->call);
}

FAULT(synchronisation, fence_awaits_rank_without_memory, 21, "12.5.1",
      "On an allocated window, a fence hangs on one's own accumulate if no other rank has memory")
{
    const window *w = c->window;
    if (c->kind != FENCE || w->flavour != MPI_WIN_FLAVOR_ALLOCATE || w->ranks == 1)
        return;
    int owners = 0;
    for (int i = 0; i < w->ranks; i++)
        owners += w->members[i].size > 0;
    if (fires(owners == 1 && must_complete(c, is_local_accumulate)))
        hang();
}

static bool is_long_fetching_update(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE && p->call.op != MPI_NO_OP && is_remote(&p->call) &&
           p->bytes > 64 * KIB;
}

FAULT(synchronisation, long_fetch_is_never_answered, 22, "12.5.3",
      "MPI_Win_unlock hangs if it must complete a remote get-accumulate that updates over 64 KiB")
{
    if (fires(c->kind == UNLOCK && must_complete(c, is_long_fetching_update)))
        hang();
}

FAULT(synchronisation, unchecked_lock_all_is_never_released, 22, "12.5.5",
      "A checked exclusive lock hangs once the caller has had an unchecked MPI_Win_lock_all")
{
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE &&
              !(c->assertion & MPI_MODE_NOCHECK) && c->window->locked_all_unchecked))
        hang();
}

FAULT(synchronisation, atomic_locks_wait_for_each_other, 23, "12.7.3",
      "MPI_Win_flush_all hangs with an accumulate on oneself and a remote fetch-and-op pending")
{
    if (fires(c->kind == FLUSH_ALL && must_complete(c, is_local_accumulate) &&
              must_complete(c, is_remote_fetch_and_op)))
        hang();
}

FAULT(synchronisation, exclusive_unlock_spoils_shared_count, 24, "12.5.3",
      "On a created window, MPI_Win_lock_all hangs after an exclusive lock on another rank")
{
    const window *w = c->window;
    if (c->kind != LOCK_ALL || c->assertion != 0 || w->flavour != MPI_WIN_FLAVOR_CREATE)
        return;
    for (int i = 0; i < w->ranks; i++)
        if (fires(i != w->rank && w->members[i].latest_lock_type == MPI_LOCK_EXCLUSIVE &&
                  !w->members[i].is_unchecked))
            hang();
}

FAULT(synchronisation, failed_test_uses_up_completions, 24, "12.5.2",
      "MPI_Win_wait hangs if MPI_Win_test has found the same epoch unfinished")
{
    if (fires(c->kind == WAIT && c->window->was_tested_in_vain))
        hang();
}

FAULT(synchronisation, idle_target_is_not_told, 26, "12.5.2",
      "On a shared window, MPI_Win_complete hangs if one of several targets had all the operations")
{
    const window *w = c->window;
    if (c->kind != COMPLETE || w->flavour != MPI_WIN_FLAVOR_SHARED || w->targets < 2 || !w->pending)
        return;
    const pending *p = w->pending;
    while (p && p->call.rank == w->pending->call.rank)
        p = p->next;
    if (fires(!p))
        hang();
}

FAULT(operation, status_query_does_not_drive_get, 25, "12.3.5",
      "MPI_Request_get_status never finds an MPI_Rget from another rank complete")
{
    if (fires(c->kind == GET && c->request && is_remote(c) && bytes_of(c->target) > 0)) {
        perform_operation(c);
        hide_completion(*c->request, c->status, POLL_BY_STATUS);
    }
}

static bool follows_array_accumulate(const operation *c)
{
    for (const pending *p = c->window->pending; p; p = p->next)
        if (p->call.kind == ACCUMULATE && p->call.rank == c->rank && p->call.target.count > 1)
            return true;
    return false;
}

FAULT(operation, scattered_put_behind_open_accumulate_hangs, 43, "12.7.3",
      "A remote put with gaps hangs while an accumulate of an array to that rank is incomplete")
{
    if (fires(c->kind == PUT && is_remote(c) && has_gaps(c->origin) && has_gaps(c->target) &&
              follows_array_accumulate(c)))
        hang();
}

/* The result keeps what an earlier round of the loop stored in it. */
FAULT(operation, polling_own_dynamic_window_goes_stale, 40, "12.7.3",
      "Polling one's own dynamic window by fetch and local flush sees nothing new after 8 rounds")
{
    const window *w = c->window;
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_NO_OP && !is_remote(c) && w->ranks > 1 &&
              w->flavour == MPI_WIN_FLAVOR_DYNAMIC && w->own_local_flushes >= 8))
        skip_operation(c);
}

FAULT(operation, narrow_swap_keeps_accumulate_lock, 49, "12.7.3",
      "After a compare-and-swap of 1 or 2 bytes on oneself, the epoch's next atomic there hangs")
{
    static struct {
        bool is_kept;
        MPI_Win handle;
        uint64_t its_case;
    } lock;
    if (lock.its_case != present_case() || (lock.handle == c->handle && c->window->operations == 0))
        lock.is_kept = false;
    if (!is_atomic(c) || is_remote(c) || is_shared(c->window))
        return;
    if (fires(lock.is_kept && lock.handle == c->handle))
        hang();
    if (c->kind == COMPARE_AND_SWAP && bytes_of(c->target) <= 2) {
        lock.is_kept = true;
        lock.handle = c->handle;
        lock.its_case = present_case();
    }
}

static bool has_dynamic_window(void)
{
    for (const window *w = newest_window(); w; w = w->next)
        if (w->flavour == MPI_WIN_FLAVOR_DYNAMIC)
            return true;
    return false;
}

FAULT(operation, polling_starves_dynamic_window, 51, "12.7.3",
      "While a dynamic window is open, polling one's own allocated window by lock, get and unlock "
      "hangs in the 16th round")
{
    static struct {
        MPI_Win handle;
        MPI_Aint disp;
        int lock_number, rounds;
        uint64_t its_case;
    } poll;
    const window *w = c->window;
    bool is_poll = c->kind == GET && !is_remote(c) && w->ranks > 1 && w->epoch == LOCK_EPOCH &&
                   w->operations == 0 && w->flavour == MPI_WIN_FLAVOR_ALLOCATE;
    bool repeats = poll.its_case == present_case() && poll.handle == c->handle &&
                   poll.disp == c->disp && poll.lock_number + 1 == w->locks;
    poll.rounds = is_poll ? 1 + (repeats ? poll.rounds : 0) : 0;
    poll.handle = c->handle;
    poll.disp = c->disp;
    poll.lock_number = w->locks;
    poll.its_case = present_case();
    if (fires(poll.rounds >= 16 && has_dynamic_window()))
        hang();
}

static bool is_long_remote_put(const pending *p)
{
    return is_remote_put(p) && p->bytes > 8 * KIB;
}

FAULT(synchronisation, long_sends_outnumber_their_fragment, 56, "12.5.2",
      "MPI_Win_complete hangs if it must complete more than 32 remote puts above 8 KiB")
{
    if (fires(c->kind == COMPLETE && census_of(c, is_long_remote_put).count > 32))
        hang();
}

FAULT(synchronisation, atomic_replies_find_no_buffer, 58, "12.5.4",
      "MPI_Win_flush_all hangs if it must complete more than 128 remote calls of MPI_Fetch_and_op")
{
    if (fires(c->kind == FLUSH_ALL && census_of(c, is_remote_fetch_and_op).count > 128))
        hang();
}

static bool is_remote_array_exchange(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE && p->call.op != MPI_NO_OP && is_remote(&p->call) &&
           p->call.target.count > 1;
}

FAULT(synchronisation, finishing_accumulate_reenters_progress, 59, "12.5.3",
      "Releasing a shared lock hangs if it must complete several remote get-accumulates that "
      "update arrays")
{
    if (fires(c->kind == UNLOCK && c->window->members[c->rank].lock_type == MPI_LOCK_SHARED &&
              census_of(c, is_remote_array_exchange).count >= 2))
        hang();
}
