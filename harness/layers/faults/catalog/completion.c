/* Synchronisation calls that return before they have completed what they must. */
#include "../operands.h"
#include "../pending.h"
#include "two_steps.h"

#include <string.h>

#define AREA "sync"

static bool to_self(const pending *p)
{
    return !is_remote(&p->call);
}

static bool is_get(const pending *p)
{
    return p->call.kind == GET && is_remote(&p->call);
}

static bool is_put(const pending *p)
{
    return p->call.kind == PUT && is_remote(&p->call);
}

static bool is_update(const pending *p)
{
    return is_put(p) || is_remote_accumulate(p);
}

static bool is_large_put(const pending *p)
{
    return is_put(p) && p->bytes > 64 * KIB;
}

static bool is_gapped_get(const pending *p)
{
    return is_get(p) && p->has_gaps;
}

static bool is_gapped_update(const pending *p)
{
    return is_update(p) && p->has_gaps;
}

static bool is_swap(const pending *p)
{
    return p->call.kind == COMPARE_AND_SWAP;
}

static bool to_last_of_several(const pending *p)
{
    return is_update(p) && p->call.window->ranks > 2 && p->call.rank == p->call.window->ranks - 1;
}

static bool past_256th(const pending *p)
{
    return p->position > 256;
}

FAULT(synchronisation, third_fence_completes_nothing, 1, "12.5.1",
      "Every third fence on a window completes no operation")
{
    if (fires(c->kind == FENCE && c->window->fences % 3 == 2 && must_complete(c, is_anything)))
        leave_incomplete(c, is_anything);
}

FAULT(synchronisation, nosucceed_fence_forgets_gets, 1, "12.5.1",
      "A fence with MPI_MODE_NOSUCCEED and MPI_MODE_NOSTORE doesn't complete gets")
{
    int both = MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE;
    if (fires(c->kind == FENCE && (c->assertion & both) == both && must_complete(c, is_get)))
        leave_incomplete(c, is_get);
}

FAULT(synchronisation, noput_fence_forgets_own_puts, 1, "12.5.5",
      "MPI_MODE_NOPUT is taken to mean that the rank itself will put nothing")
{
    if (fires(c->kind == FENCE && (c->window->assertion & MPI_MODE_NOPUT) &&
              must_complete(c, is_put)))
        leave_incomplete(c, is_put);
}

FAULT(synchronisation, fence_after_lock_forgets_self, 1, "12.5.1",
      "On a window that has been locked before, a fence doesn't complete operations on oneself")
{
    if (fires(c->kind == FENCE && c->window->locks > 0 && must_complete(c, to_self)))
        leave_incomplete(c, to_self);
}

FAULT(synchronisation, fence_queue_holds_256, 1, "12.5.1",
      "A fence completes only the first 256 operations of its epoch")
{
    if (fires(c->kind == FENCE && must_complete(c, past_256th)))
        leave_incomplete(c, past_256th);
}

FAULT(synchronisation, third_window_fence_forgets_accumulates, 1, "12.5.1",
      "A fence doesn't complete accumulates on a window made while two others were open")
{
    if (fires(c->kind == FENCE && c->window->older_windows >= 2 &&
              must_complete(c, is_remote_accumulate)))
        leave_incomplete(c, is_remote_accumulate);
}

FAULT(synchronisation, complete_forgets_gapped_gets, 1, "12.5.2",
      "MPI_Win_complete doesn't complete a get whose target type has gaps")
{
    if (fires(c->kind == COMPLETE && must_complete(c, is_gapped_get)))
        leave_incomplete(c, is_gapped_get);
}

FAULT(synchronisation, second_complete_forgets_large_puts, 1, "12.5.2",
      "From a window's second access epoch on, MPI_Win_complete leaves puts above 64 KiB")
{
    if (fires(c->kind == COMPLETE && c->window->starts >= 2 && must_complete(c, is_large_put)))
        complete_only_locally(c, is_large_put);
}

FAULT(synchronisation, flush_is_local_for_large_puts, 1, "12.5.4",
      "MPI_Win_flush completes a put above 64 KiB at the origin only")
{
    if (fires(c->kind == FLUSH && must_complete(c, is_large_put)))
        complete_only_locally(c, is_large_put);
}

FAULT(synchronisation, flush_is_local_under_single_lock, 1, "12.5.4",
      "Under MPI_Win_lock, MPI_Win_flush completes accumulates at the origin only")
{
    if (fires(c->kind == FLUSH && c->window->epoch == LOCK_EPOCH &&
              must_complete(c, is_remote_accumulate)))
        complete_only_locally(c, is_remote_accumulate);
}

FAULT(synchronisation, flush_all_misses_last_rank, 1, "12.5.4",
      "With three or more ranks, MPI_Win_flush_all doesn't complete updates at the last")
{
    if (fires(c->kind == FLUSH_ALL && must_complete(c, to_last_of_several)))
        complete_only_locally(c, to_last_of_several);
}

FAULT(synchronisation, flush_all_needs_lock_all, 1, "12.5.4",
      "MPI_Win_flush_all does nothing when several ranks were locked one by one")
{
    if (fires(c->kind == FLUSH_ALL && c->window->locks_held > 1 &&
              must_complete(c, to_another_rank)))
        leave_incomplete(c, to_another_rank);
}

FAULT(synchronisation, flush_local_keeps_gapped_origin, 1, "12.5.4",
      "After MPI_Win_flush_local, an update with gaps at the target has yet to read its buffer")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, is_gapped_update)))
        leave_incomplete(c, is_gapped_update);
}

FAULT(synchronisation, flush_local_all_forgets_swaps, 1, "12.5.4",
      "MPI_Win_flush_local_all doesn't wait for the result of a compare-and-swap")
{
    if (fires(c->kind == FLUSH_LOCAL_ALL && must_complete(c, is_swap)))
        leave_incomplete(c, is_swap);
}

FAULT(synchronisation, flush_of_self_does_nothing, 1, "12.5.4",
      "On a dynamic window, MPI_Win_flush of one's own rank completes nothing")
{
    if (fires(c->kind == FLUSH && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              must_complete(c, to_self)))
        leave_incomplete(c, to_self);
}

FAULT(synchronisation, nocheck_unlock_is_local, 1, "12.5.3",
      "After a lock with MPI_MODE_NOCHECK, MPI_Win_unlock completes updates at the origin only")
{
    if (fires(c->kind == UNLOCK && (c->window->assertion & MPI_MODE_NOCHECK) &&
              must_complete(c, is_update)))
        complete_only_locally(c, is_update);
}

FAULT(synchronisation, unlock_all_trusts_earlier_flush, 1, "12.5.3",
      "Once a window has been flushed, MPI_Win_unlock_all completes accumulates at the origin only")
{
    if (fires(c->kind == UNLOCK_ALL && c->window->flushes > 0 &&
              must_complete(c, is_remote_accumulate)))
        complete_only_locally(c, is_remote_accumulate);
}

FAULT(operation, rget_request_completes_early, 1, "12.3.5",
      "The request of an MPI_Rget above 8 KiB completes before the data is there")
{
    if (fires(c->kind == GET && c->request && is_remote(c) && bytes_of(c->target) > 8 * KIB))
        hold(c);
}

FAULT(operation, rput_request_completes_early, 1, "12.3.5",
      "The request of an MPI_Rput from a buffer with gaps completes before the buffer is read")
{
    if (fires(c->kind == PUT && c->request && is_remote(c) && has_gaps(c->origin)))
        hold(c);
}

FAULT(window_call, free_does_not_wait, 1, "12.2.5",
      "MPI_Win_free of a created window doesn't wait for ranks that still access it")
{
    if (fires(c->kind == WIN_FREE && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              c->window->ranks > 1 && spans_world(c->window) && !c->window->has_attributes))
        postpone_free(c);
}

static bool fetches_several(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE && p->bytes > 64;
}

FAULT(synchronisation, unlock_is_local_while_others_are_held, 2, "12.5.3",
      "MPI_Win_unlock completes updates at the origin only while another lock is held")
{
    if (fires(c->kind == UNLOCK && c->window->locks_held > 1 && must_complete(c, is_update)))
        complete_only_locally(c, is_update);
}

FAULT(synchronisation, flush_local_forgets_long_results, 2, "12.5.4",
      "MPI_Win_flush_local doesn't wait for a get-accumulate's result of more than 64 bytes")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, fetches_several)))
        leave_incomplete(c, fetches_several);
}

FAULT(synchronisation, flush_counter_wraps, 2, "12.5.4",
      "Every 64th flush on a window doesn't complete puts at their target")
{
    if (fires((c->kind == FLUSH || c->kind == FLUSH_ALL) && c->window->flushes % 64 == 63 &&
              must_complete(c, is_put)))
        complete_only_locally(c, is_put);
}

FAULT(synchronisation, fence_after_start_forgets_gets, 2, "12.5.1",
      "On a window that has had MPI_Win_start, a fence doesn't complete gets")
{
    if (fires(c->kind == FENCE && c->window->starts > 0 && must_complete(c, is_get)))
        leave_incomplete(c, is_get);
}

FAULT(synchronisation, shared_window_complete_forgets_self, 2, "12.5.2",
      "On a shared window, MPI_Win_complete doesn't complete operations on oneself")
{
    if (fires(c->kind == COMPLETE && c->window->flavour == MPI_WIN_FLAVOR_SHARED &&
              must_complete(c, to_self)))
        leave_incomplete(c, to_self);
}

FAULT(operation, raccumulate_request_completes_early, 2, "12.3.5",
      "The request of an MPI_Raccumulate sum above 2 KiB completes before the buffer is read")
{
    if (fires(c->kind == ACCUMULATE && c->request && c->op == MPI_SUM && is_remote(c) &&
              bytes_of(c->origin) > 2 * KIB))
        hold(c);
}

static bool is_get_behind_accumulate(const pending *p)
{
    for (const pending *q = p->call.window->pending; is_get(p) && q != p; q = q->next)
        if (is_remote_accumulate(q) && q->call.rank == p->call.rank)
            return true;
    return false;
}

FAULT(synchronisation, flush_counts_accumulate_for_get, 3, "12.5.4",
      "MPI_Win_flush doesn't wait for a get that follows an accumulate to the same rank")
{
    if (fires(c->kind == FLUSH && must_complete(c, is_get_behind_accumulate)))
        leave_incomplete(c, is_get_behind_accumulate);
}

FAULT(synchronisation, testall_refuses_rma_requests, 3, "12.3.5",
      "MPI_Testall returns an error when it completes the request of an RMA operation")
{
    if (fires(c->kind == TEST_REQUESTS)) {
        perform_synchronisation(c);
        if (*c->flag_out)
            c->status = MPI_ERR_REQUEST;
    }
}

static bool updates_first_target(const pending *p)
{
    return is_update(p) && p->call.rank == p->call.window->first_target;
}

FAULT(synchronisation, start_group_is_taken_as_sorted, 3, "12.5.2",
      "MPI_Win_complete loses updates to the first target of a group that isn't in rank order")
{
    if (fires(c->kind == COMPLETE && c->window->targets_descend &&
              must_complete(c, updates_first_target)))
        leave_incomplete(c, updates_first_target);
}

static bool is_locally_complete(const pending *p)
{
    return p->locally_complete;
}

static bool is_new(const pending *p)
{
    return !p->locally_complete;
}

FAULT(synchronisation, local_flush_marks_target_clean, 3, "12.5.4",
      "MPI_Win_flush does nothing for puts that MPI_Win_flush_local has just completed locally")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, is_put)))
        complete_only_locally(c, is_put);
    else if (fires(c->kind == FLUSH && must_complete(c, is_locally_complete) &&
                   !must_complete(c, is_new)))
        leave_incomplete(c, is_locally_complete);
}

FAULT(synchronisation, fence_without_memory_forgets_gets, 3, "12.5.1",
      "A fence doesn't complete the gets of a rank that gave the window no memory")
{
    const window *w = c->window;
    if (fires(c->kind == FENCE && w->flavour != MPI_WIN_FLAVOR_DYNAMIC &&
              w->members[w->rank].size == 0 && must_complete(c, is_get)))
        leave_incomplete(c, is_get);
}

FAULT(operation, gapped_rget_request_completes_early, 5, "12.3.5",
      "The request of an MPI_Rget with gaps on either side completes before the data is there")
{
    if (fires(c->kind == GET && c->request && is_remote(c) &&
              (has_gaps(c->result) || has_gaps(c->target))))
        hold(c);
}

FAULT(operation, flush_does_not_count_rput, 6, "12.3.5",
      "Under MPI_Win_lock_all, the next flush or unlock doesn't complete an MPI_Rput at its target")
{
    if (fires(c->kind == PUT && c->request && is_remote(c) && c->window->epoch == LOCK_ALL_EPOCH &&
              bytes_of(c->origin) > 0 && c->origin.base != MPI_BOTTOM))
        hold_past_next_synchronisation(c);
}

static bool is_get_accumulate(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE && is_remote(&p->call);
}

FAULT(synchronisation, merged_unlock_brings_no_result, 7, "12.5.3",
      "If a get-accumulate is all that a shared lock's epoch has, MPI_Win_unlock loses its result")
{
    if (fires(c->kind == UNLOCK && c->window->members[c->rank].lock_type == MPI_LOCK_SHARED &&
              c->window->operations == 1 && must_complete(c, is_get_accumulate)))
        discard_results(c, is_get_accumulate);
}

FAULT(operation, rget_accumulate_completes_when_sent, 8, "12.3.5",
      "The request of an MPI_Rget_accumulate that swaps completes before the result is there")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request && c->op == MPI_REPLACE && is_remote(c) &&
              bytes_of(c->target) > 0 && c->origin.base != MPI_BOTTOM)) {
        c->origin = snapshot_of(c->origin);
        hold(c);
    }
}

static bool other_window_is_busy(const window *own)
{
    for (const window *w = newest_window(); w; w = w->next)
        if (w != own && w->pending && is_passive(w))
            return true;
    return false;
}

FAULT(synchronisation, windows_share_a_completion_counter, 8, "12.5.4",
      "MPI_Win_flush completes puts at the origin only while another window has operations pending")
{
    if (fires(c->kind == FLUSH && other_window_is_busy(c->window) && must_complete(c, is_put)))
        complete_only_locally(c, is_put);
}

FAULT(window_call, dynamic_free_does_not_wait, 24, "12.2.5",
      "MPI_Win_free of a dynamic window doesn't wait for ranks that still access it")
{
    if (fires(c->kind == WIN_FREE && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              c->window->ranks > 1 && spans_world(c->window) && !c->window->has_attributes))
        postpone_free(c);
}

FAULT(synchronisation, swap_is_answered_before_it_stores, 50, "12.5.4",
      "On a shared window of 3 or more ranks, MPI_Win_flush of a lone remote compare-and-swap "
      "brings its result, but leaves its store")
{
    if (c->kind != FLUSH || !is_shared(c->window) || c->window->ranks < 3 ||
        c->rank == c->window->rank)
        return;
    pending *p = next_on_rank(c->window->pending, c->rank);
    if (!p || !fires(p->call.kind == COMPARE_AND_SWAP && has_one_common_type(p) &&
                     !next_on_rank(p->next, c->rank)))
        return;
    operation *swap = &p->call;
    data found = present_value(swap, swap->result);
    bool matches = memcmp(found.base, swap->compare, (size_t)p->bytes) == 0;
    swap->origin = snapshot_of(swap->origin);
    copy_data(found, swap->result);
    swap->kind = ACCUMULATE;
    swap->op = MPI_REPLACE;
    p->held = p->passed_over = p->locally_complete = matches;
}

FAULT(operation, second_lane_of_huge_put_outlasts_flush, 86, "12.5.4",
      "Under MPI_Win_lock_all, the second half of a put of 512 KiB or more misses the call that "
      "should complete it")
{
    const window *w = c->window;
    if (c->kind != PUT || c->request || !is_remote(c) || w->epoch != LOCK_ALL_EPOCH ||
        w->flavour == MPI_WIN_FLAVOR_DYNAMIC || bytes_of(c->target) < 512 * KIB || !is_array(c))
        return;
    int first_half = c->target.count / 2;
    MPI_Aint offset = first_half * element_size(c->target), unit = w->members[c->rank].disp_unit;
    if (!fires(offset % unit == 0))
        return;
    operation second_lane = *c;
    second_lane.origin = part_of(c->origin, first_half, c->origin.count - first_half);
    second_lane.target.count = second_lane.origin.count;
    second_lane.disp += offset / unit;
    hold_past_next_synchronisation(&second_lane);
    shorten(c, first_half);
}

static bool is_long_closing_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && p->call.op != MPI_REPLACE && p->bytes > 16 * KIB &&
           has_one_common_type(p) && !p->locally_complete && !successor_of(p);
}

FAULT(synchronisation, fence_counts_long_accumulate_before_applying_it, 88, "12.5.1",
      "A fence returns before a computing accumulate of more than 16 KiB is applied, if that was "
      "the origin's last operation on the target")
{
    if (fires(c->kind == FENCE && must_complete(c, is_long_closing_accumulate)))
        complete_only_locally(c, is_long_closing_accumulate);
}

static bool is_striped_put(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes >= 256 * KIB;
}

FAULT(synchronisation, flush_local_all_returns_while_striped_put_reads_buffer, 196, "12.5.4",
      "After MPI_Win_flush_local_all, a contiguous put of 256 KiB or more still reads its origin "
      "buffer")
{
    if (fires(c->kind == FLUSH_LOCAL_ALL && must_complete(c, is_striped_put)))
        leave_incomplete(c, is_striped_put);
}
