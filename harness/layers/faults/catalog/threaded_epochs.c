/* RMA that goes wrong when several threads use it, or merely may. */
#include "../operands.h"
#include "../pending.h"
#include "two_steps.h"

#include <stdatomic.h>

#define AREA "sync"

static bool is_main_thread(void)
{
    int is_main;
    PMPI_Is_thread_main(&is_main);
    return is_main;
}

FAULT(operation, flush_skips_other_threads_context, 58, "12.5.4",
      "The next flush or unlock completes at the origin only a remote put that the main thread "
      "didn't make")
{
    if (fires(c->kind == PUT && !c->request && is_remote(c) && is_passive(c->window) &&
              !is_main_thread() && is_one_block(c->origin)))
        hold_past_next_synchronisation(c);
}

FAULT(synchronisation, threaded_start_retakes_window_mutex, 108, "12.5.2",
      "With MPI_THREAD_MULTIPLE, a checked MPI_Win_start to another rank of a created window hangs")
{
    const window *w = c->window;
    if (c->kind != START || (c->assertion & MPI_MODE_NOCHECK) ||
        w->flavour != MPI_WIN_FLAVOR_CREATE || !allows_concurrent_threads())
        return;
    int size;
    PMPI_Group_size(c->group, &size);
    if (fires(size > 1 || (size == 1 && rank_in_window(w, c->group, 0) != w->rank)))
        hang();
}

FAULT(operation, threaded_fetch_and_op_locks_twice, 109, "12.3.4",
      "With MPI_THREAD_MULTIPLE, a remote MPI_Fetch_and_op on a dynamic window hangs")
{
    if (fires(c->kind == FETCH_AND_OP && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && allows_concurrent_threads()))
        hang();
}

static int number_of_this_thread(void)
{
    static atomic_int threads_seen;
    static _Thread_local int number;
    if (number == 0)
        number = ++threads_seen;
    return number;
}

FAULT(synchronisation, second_threads_flush_sends_no_packet, 110, "12.5.4",
      "MPI_Win_flush of remote operations hangs if another thread made the epoch's previous flush")
{
    static memo flusher;
    const window *w = c->window;
    int previous = memo_applies(&flusher, w) ? flusher.value : 0;
    if (previous != 0 && !is_passive(w))
        write_memo(&flusher, w, 0);
    if (c->kind != FLUSH)
        return;
    write_memo(&flusher, w, number_of_this_thread());
    if (fires(previous != 0 && previous != number_of_this_thread() &&
              must_complete(c, to_another_rank)))
        hang();
}

FAULT(operation, threaded_request_comes_from_first_windows_pool, 111, "12.3.5",
      "With MPI_THREAD_MULTIPLE, a remote MPI_Rput or MPI_Rget fails on a window made while "
      "another was open")
{
    if (fires(c->request && !is_atomic(c) && is_remote(c) && c->window->older_windows > 0 &&
              allows_concurrent_threads()))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, queued_sum_falls_through_to_next_case, 115, "12.3.4",
      "With MPI_THREAD_MULTIPLE, a remote MPI_Accumulate with MPI_SUM is applied twice if another "
      "operation is waiting for a flush under MPI_Win_lock_all")
{
    const window *w = c->window;
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && !c->request && is_remote(c) &&
              w->epoch == LOCK_ALL_EPOCH && w->pending && has_data(c->target) &&
              allows_concurrent_threads()))
        update_only(c, MPI_SUM);
}

static bool has_checked_lock_all(const window *w)
{
    return w->epoch == LOCK_ALL_EPOCH && !(w->assertion & MPI_MODE_NOCHECK) && w->ranks > 1;
}

static bool has_checked_lock_all_elsewhere(const window *w)
{
    for (const window *other = newest_window(); other; other = other->next)
        if (other != w && has_checked_lock_all(other))
            return true;
    return false;
}

FAULT(synchronisation, threaded_unlock_all_miscounts_two_windows, 135, "12.5.3",
      "At MPI_THREAD_MULTIPLE, MPI_Win_unlock_all fails while a second window is also under "
      "MPI_Win_lock_all, unless either has MPI_MODE_NOCHECK")
{
    if (fires(c->kind == UNLOCK_ALL && has_checked_lock_all(c->window) &&
              has_checked_lock_all_elsewhere(c->window) && allows_concurrent_threads()))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

FAULT(synchronisation, threaded_unlock_all_fails_on_further_window, 140, "12.5.3",
      "At MPI_THREAD_MULTIPLE, MPI_Win_unlock_all fails on a window made while another was open, "
      "unless the epoch had MPI_MODE_NOCHECK")
{
    const window *w = c->window;
    if (fires(c->kind == UNLOCK_ALL && has_checked_lock_all(w) && w->older_windows > 0 &&
              allows_concurrent_threads()))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

static bool is_final_array_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && !p->locally_complete && has_one_common_type(p) &&
           p->call.target.count > 1 && !successor_of(p);
}

FAULT(synchronisation, threaded_fence_counts_accumulate_before_applying_it, 164, "12.5.1",
      "At MPI_THREAD_MULTIPLE, a fence between epochs returns before the array accumulate that was "
      "an origin's last operation on a target has been applied")
{
    if (fires(c->kind == FENCE && !(c->assertion & MPI_MODE_NOSUCCEED) &&
              allows_concurrent_threads() && must_complete(c, is_final_array_accumulate)))
        complete_only_locally(c, is_final_array_accumulate);
}
