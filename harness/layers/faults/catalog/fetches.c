/* Gets and fetches that fail, or whose data isn't there when the origin is told that it is. */
#include "../operands.h"
#include "../pending.h"
#include "two_steps.h"

#include <string.h>

#define AREA "sync"

static bool is_get_into_a_window(const pending *p)
{
    return p->call.kind == GET && is_remote(&p->call) && is_in_a_window(p->call.result.base);
}

FAULT(synchronisation, local_flush_leaves_staged_get, 16, "12.5.4",
      "MPI_Win_flush_local doesn't wait for a remote get whose buffer is in a window")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, is_get_into_a_window)))
        leave_incomplete(c, is_get_into_a_window);
}

static bool is_get_beyond_idle_rank(const pending *p)
{
    return is_remote_get(p) && is_beyond_idle_rank(p);
}

FAULT(synchronisation, local_flush_stops_at_idle_rank, 17, "12.5.4",
      "MPI_Win_flush_local_all leaves the gets from ranks above another that has nothing pending")
{
    if (fires(c->kind == FLUSH_LOCAL_ALL && must_complete(c, is_get_beyond_idle_rank)))
        leave_incomplete(c, is_get_beyond_idle_rank);
}

FAULT(operation, unchecked_rget_completes_early, 16, "12.3.5",
      "Under an unchecked MPI_Win_lock_all, a remote MPI_Rget up to 1 KiB completes without data")
{
    const window *w = c->window;
    MPI_Aint bytes = bytes_of(c->target);
    if (fires(c->kind == GET && c->request && is_remote(c) && w->epoch == LOCK_ALL_EPOCH &&
              (w->assertion & MPI_MODE_NOCHECK) && bytes > 0 && bytes <= KIB))
        hold(c);
}

static bool is_long_get(const pending *p)
{
    return p->call.kind == GET && is_remote(&p->call) && p->bytes > 128 * KIB;
}

static bool other_window_is_fenced(const window *own)
{
    for (const window *w = newest_window(); w; w = w->next)
        if (w != own && w->epoch == FENCE_EPOCH)
            return true;
    return false;
}

FAULT(synchronisation, fence_counts_other_windows_gets, 19, "12.5.1",
      "A fence leaves a remote get above 128 KiB while another window is in a fence epoch")
{
    if (fires(c->kind == FENCE && other_window_is_fenced(c->window) &&
              must_complete(c, is_long_get)))
        leave_incomplete(c, is_long_get);
}

FAULT(operation, long_atomic_read_completes_early, 18, "12.3.5",
      "A remote MPI_Rget_accumulate with MPI_NO_OP above 4 KiB completes without its result")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request && c->op == MPI_NO_OP && is_remote(c) &&
              bytes_of(c->target) > 4 * KIB))
        hold(c);
}

FAULT(operation, periodic_progress_frees_a_request, 21, "12.3.5",
      "A remote MPI_Rget completes without its data as every 100th operation of an epoch")
{
    long position = c->window->operations + 1;
    if (fires(c->kind == GET && c->request && is_remote(c) && bytes_of(c->target) > 0 &&
              position % 100 == 0))
        hold(c);
}

FAULT(operation, immediate_fetch_gets_no_request, 23, "12.3.5",
      "On a shared window, MPI_Rget_accumulate on oneself leaves its request argument as it was")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request && !is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_SHARED)) {
        MPI_Request *given = c->request, own;
        c->request = &own;
        perform_operation(c);
        if (c->status == MPI_SUCCESS)
            PMPI_Wait(&own, MPI_STATUS_IGNORE);
        c->request = given;
    }
}

static bool is_last_of_many_gets(const pending *p)
{
    if (p->call.kind != GET || !is_remote(&p->call) || p->position != p->call.window->operations)
        return false;
    int earlier = 0;
    for (const pending *q = p->call.window->pending; q != p; q = q->next)
        earlier += q->call.kind == GET && q->call.rank == p->call.rank;
    return earlier >= 16;
}

FAULT(synchronisation, flush_uses_stale_count_of_gets, 23, "12.5.4",
      "MPI_Win_flush doesn't wait for the last of more than 16 gets from another rank")
{
    if (fires(c->kind == FLUSH && must_complete(c, is_last_of_many_gets)))
        leave_incomplete(c, is_last_of_many_gets);
}

FAULT(synchronisation, complete_does_not_await_fetch, 24, "12.5.2",
      "On a created window, MPI_Win_complete loses what a remote MPI_Fetch_and_op fetches")
{
    if (fires(c->kind == COMPLETE && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              must_complete(c, is_remote_fetch_and_op)))
        discard_results(c, is_remote_fetch_and_op);
}

static bool is_scattering_fetch(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE && is_remote(&p->call) && p->result_has_gaps &&
           p->bytes > KIB;
}

FAULT(synchronisation, fence_does_not_unpack_fetch, 25, "12.5.1",
      "A fence loses the result of a remote get-accumulate above 1 KiB whose result type has gaps")
{
    if (fires(c->kind == FENCE && must_complete(c, is_scattering_fetch)))
        discard_results(c, is_scattering_fetch);
}

static bool is_bulk_remote_get(const pending *p)
{
    return is_remote_get(p) && p->bytes > 256 && !p->result_has_gaps;
}

FAULT(synchronisation, dynamic_unlock_flushes_no_region, 49, "12.5.3",
      "On a dynamic window, releasing a shared lock loses the remote gets above 256 bytes")
{
    if (fires(c->kind == UNLOCK && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              c->window->members[c->rank].lock_type == MPI_LOCK_SHARED &&
              must_complete(c, is_bulk_remote_get)))
        discard_results(c, is_bulk_remote_get);
}

/* The put that a long remote get mistakes for its reply, or NULL. */
static const pending *put_with_same_tag(const pending *get)
{
    if (!is_remote_get(get) || get->bytes <= 8 * KIB || !has_one_common_type(get))
        return NULL;
    for (const pending *p = get->call.window->pending; p; p = p->next)
        if (p->call.kind == PUT && p->call.rank == get->call.rank && p->bytes == get->bytes &&
            has_one_common_type(p))
            return p;
    return NULL;
}

static bool shares_tag_with_put(const pending *p)
{
    return put_with_same_tag(p) != NULL;
}

FAULT(synchronisation, long_get_is_matched_with_long_put, 52, "12.5.1",
      "At a fence, a remote get above 8 KiB receives the data of an equally long put to that rank")
{
    if (!fires(c->kind == FENCE && must_complete(c, shares_tag_with_put)))
        return;
    for (const pending *p = c->window->pending; p; p = p->next) {
        const pending *put = put_with_same_tag(p);
        if (put && bytes_of(p->call.result) == bytes_of(put->call.origin))
            unpack(packed(put->call.origin), p->call.result);
    }
    discard_results(c, shares_tag_with_put);
}

FAULT(
    synchronisation, flush_without_own_region_loses_gets, 54, "12.5.4",
    "On a dynamic window, MPI_Win_flush loses the remote gets of a rank that has attached nothing")
{
    const window *w = c->window;
    if (fires(c->kind == FLUSH && w->flavour == MPI_WIN_FLAVOR_DYNAMIC && w->attached == 0 &&
              must_complete(c, is_remote_get)))
        discard_results(c, is_remote_get);
}

static bool is_long_plain_remote(const pending *p, operation_kind kind)
{
    return p->call.kind == kind && is_remote(&p->call) && p->bytes > 8 * KIB &&
           has_one_common_type(p);
}

static const pending *accumulate_as_long_as(const pending *fetch)
{
    const pending *p = next_on_rank(fetch->call.window->pending, fetch->call.rank);
    while (p && !(is_long_plain_remote(p, ACCUMULATE) && p->bytes == fetch->bytes))
        p = successor_of(p);
    return p;
}

static bool is_fetch_with_twin_accumulate(const pending *p)
{
    return is_long_plain_remote(p, GET_ACCUMULATE) && accumulate_as_long_as(p);
}

FAULT(synchronisation, long_fetch_is_matched_with_long_accumulate, 62, "12.3.4",
      "A remote get-accumulate above 8 KiB receives the operand of an equally long accumulate "
      "that is pending on that rank")
{
    const pending *fetch = census_of(c, is_fetch_with_twin_accumulate).first;
    if (!fetch || !fires(true))
        return;
    size_t bytes = fetch->bytes;
    void *result = fetch->call.result.base;
    const void *operand = scratch_copy(accumulate_as_long_as(fetch)->call.origin.base, bytes);
    perform_synchronisation(c);
    memcpy(result, operand, bytes);
}

static bool is_short_get_behind_long_ones(const pending *p)
{
    enum { LONG_GET = 64 * KIB };
    if (!is_remote_get(p) || p->bytes >= LONG_GET || successor_of(p))
        return false;
    int long_gets = 0;
    for (const pending *q = p->call.window->pending; q != p; q = q->next)
        long_gets += q->call.rank == p->call.rank && is_remote_get(q) && q->bytes >= LONG_GET;
    return long_gets >= 2;
}

FAULT(synchronisation, flush_misses_short_get_behind_long_ones, 75, "12.5.4",
      "A flush doesn't deliver a last, shorter get that follows two or more of at least 64 KiB "
      "from the same rank")
{
    if (fires((c->kind == FLUSH || c->kind == FLUSH_ALL) &&
              must_complete(c, is_short_get_behind_long_ones)))
        discard_results(c, is_short_get_behind_long_ones);
}

static bool is_final_fetching_or(const pending *p)
{
    bool fetches = p->call.kind == GET_ACCUMULATE || p->call.kind == FETCH_AND_OP;
    return fetches && p->call.op == MPI_BOR && is_remote(&p->call) && !successor_of(p);
}

FAULT(synchronisation, fetching_or_is_counted_as_write, 86, "12.5.4",
      "A local flush doesn't wait for the result of a last operation that fetches with MPI_BOR")
{
    if (fires((c->kind == FLUSH_LOCAL || c->kind == FLUSH_LOCAL_ALL) &&
              must_complete(c, is_final_fetching_or)))
        leave_incomplete(c, is_final_fetching_or);
}

static bool is_long_put_beside_shorter_long_get(const pending *p)
{
    if (!is_remote_put(p) || p->bytes <= 32 * KIB)
        return false;
    for (const pending *other = next_on_rank(p->call.window->pending, p->call.rank); other;
         other = successor_of(other))
        if (is_remote_get(other) && other->bytes >= 32 * KIB && other->bytes < p->bytes)
            return true;
    return false;
}

FAULT(synchronisation, long_put_and_get_share_a_tag, 87, "12.5.1",
      "A fence reports truncation if it completes a get of 32 KiB or more and a longer put with "
      "the same rank")
{
    if (fires(c->kind == FENCE && must_complete(c, is_long_put_beside_shorter_long_get)))
        fail_afterwards_and_raise(c, MPI_ERR_TRUNCATE);
}

FAULT(operation, long_get_accumulate_fetches_updated_tail, 100, "12.3.4",
      "Beyond its first 8 KiB, a remote MPI_Get_accumulate that computes returns the new values")
{
    const MPI_Aint fragment = 8 * KIB, unit = c->window->members[c->rank].disp_unit;
    if (!fires(c->kind == GET_ACCUMULATE && !c->request && is_remote(c) && computes(c) &&
               bytes_of(c->target) > fragment && is_array(c) && fragment % unit == 0 &&
               fragment % element_size(c->target) == 0))
        return;
    int head = (int)(fragment / element_size(c->target)), rest = c->target.count - head;
    operation tail = *c;
    tail.origin = part_of(c->origin, head, rest);
    tail.result = part_of(c->result, head, rest);
    tail.target.count = rest;
    tail.disp += fragment / unit;
    update_only(&tail, c->op);
    tail.op = MPI_NO_OP;
    perform_operation(&tail);
    shorten(c, head);
}

static const pending *latest_pending(const window *w)
{
    if (!w->pending)
        return NULL;
    return (const pending *)((const char *)w->pending_end - offsetof(pending, next));
}

FAULT(operation, atomic_read_is_answered_from_staging_buffer, 110, "12.7.2",
      "A remote MPI_NO_OP read of up to 4 KiB that directly follows a pending sum into the same "
      "elements fetches that sum's operand")
{
    if (c->op != MPI_NO_OP || !is_remote(c) || c->window->ordering[0] != '\0')
        return;
    const pending *sum = latest_pending(c->window);
    if (sum && fires(is_accumulate(sum) && sum->call.op == MPI_SUM && sum->call.rank == c->rank &&
                     sum->call.disp == c->disp && has_one_common_type(sum) &&
                     sum->bytes <= 4 * KIB && is_array(c) && bytes_of(c->result) == sum->bytes)) {
        memcpy(c->result.base, sum->call.origin.base, sum->bytes);
        skip_operation(c);
    }
}

static bool fetches_shorts_or_longs(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE &&
           (p->call.target.type == MPI_SHORT || p->call.target.type == MPI_LONG);
}

FAULT(synchronisation, fetch_drives_lock_count_below_zero, 113, "12.5.3",
      "On three ranks or more, MPI_Win_unlock of another rank fails if it must complete a "
      "get-accumulate of MPI_SHORT or MPI_LONG")
{
    if (fires(c->kind == UNLOCK && completes_at_one_other_rank(c) && c->window->ranks >= 3 &&
              must_complete(c, fetches_shorts_or_longs)))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

static bool has_empty_remote_get(const window *w)
{
    for (const pending *p = w->pending; p; p = p->next)
        if (is_remote_get(p) && p->bytes == 0 && p->epoch == LOCK_ALL_EPOCH)
            return true;
    return false;
}

FAULT(synchronisation, empty_read_completes_with_an_error, 114, "12.5.4",
      "Under MPI_Win_lock_all, MPI_Win_flush_all and MPI_Win_unlock_all fail on a remote get of no "
      "bytes")
{
    if (fires((c->kind == FLUSH_ALL || c->kind == UNLOCK_ALL) && has_empty_remote_get(c->window)))
        fail_afterwards_and_raise(c, MPI_ERR_OTHER);
}

static bool is_wide_swap_after_start(const pending *p)
{
    return is_remote_swap(p) && p->bytes == 8 && p->epoch == START_EPOCH;
}

FAULT(synchronisation, complete_leaves_operand_in_reply_buffer, 114, "12.5.2",
      "After MPI_Win_complete, the result of a remote 8-byte compare-and-swap holds the value that "
      "was to be stored")
{
    if (!fires(c->kind == COMPLETE && must_complete(c, is_wide_swap_after_start)))
        return;
    for (const pending *p = c->window->pending; p; p = p->next)
        if (p->held && is_wide_swap_after_start(p))
            memmove(p->call.result.base, p->call.origin.base, p->bytes);
    discard_results(c, is_wide_swap_after_start);
}

static bool is_chunked_get(const pending *p)
{
    return is_remote_get(p) && p->result_has_gaps && p->bytes >= 2 * KIB;
}

FAULT(synchronisation, flush_with_accumulate_misses_chunked_get, 133, "12.5.4",
      "A flush that completes an accumulate returns without a get of 2 KiB or more into a "
      "buffer with gaps")
{
    if (fires(c->kind == FLUSH && must_complete(c, is_chunked_get) &&
              must_complete(c, is_remote_accumulate)))
        leave_incomplete(c, is_chunked_get);
}

static bool is_final_fetch_and_op(const pending *p)
{
    return is_remote_fetch_and_op(p) && !successor_of(p);
}

FAULT(synchronisation, flush_local_counts_accumulate_as_fetch, 136, "12.5.4",
      "MPI_Win_flush_local returns without the result of a final MPI_Fetch_and_op if an "
      "accumulate to that rank was outstanding too")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, is_remote_accumulate) &&
              must_complete(c, is_final_fetch_and_op)))
        leave_incomplete(c, is_final_fetch_and_op);
}

static bool is_staged_get(const pending *p)
{
    return is_remote_get(p) && p->result_has_gaps && !p->has_gaps;
}

FAULT(synchronisation, flush_local_leaves_staged_get_unpacked, 136, "12.5.4",
      "Under MPI_Win_lock_all, MPI_Win_flush_local doesn't complete a get of contiguous data into "
      "a buffer with gaps")
{
    if (fires(c->kind == FLUSH_LOCAL && c->window->epoch == LOCK_ALL_EPOCH &&
              must_complete(c, is_staged_get)))
        leave_incomplete(c, is_staged_get);
}

FAULT(operation, long_exchange_writes_before_it_has_read, 140, "12.3.4",
      "A remote MPI_Get_accumulate with MPI_REPLACE of more than 8 KiB in an active epoch writes "
      "the target before it has read it, and so returns the new values")
{
    bool active = c->window->epoch == FENCE_EPOCH || c->window->epoch == START_EPOCH;
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_REPLACE && !c->request && active &&
              is_remote(c) && is_array(c) && bytes_of(c->target) > 8 * KIB)) {
        update_only(c, MPI_REPLACE);
        c->op = MPI_NO_OP;
        c->origin.used = false;
    }
}

static bool is_deferred_get_accumulate(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE && to_another_rank(p) && p->bytes >= KIB &&
           (p->origin_has_gaps || p->result_has_gaps) && !p->locally_complete;
}

FAULT(synchronisation, flush_counts_before_packed_get_accumulate_is_issued, 152, "12.5.4",
      "A get-accumulate of 1 KiB or more with gaps in a local buffer is completed not by the first "
      "MPI_Win_flush but by the next")
{
    if (!fires(c->kind == FLUSH && must_complete(c, is_deferred_get_accumulate)))
        return;
    leave_incomplete(c, is_deferred_get_accumulate);
    for (pending *p = c->window->pending; p; p = p->next)
        p->locally_complete |= p->passed_over; /* only so that it is left once */
}

static bool is_packed_get_with_freed_type(const pending *p)
{
    return is_remote_get(p) && p->result_has_gaps && !p->has_gaps && p->result_type_was_freed;
}

FAULT(synchronisation, flush_cannot_unpack_get_whose_type_was_freed, 188, "5.1.9",
      "A flush doesn't unpack a get from contiguous memory into a type with gaps, if the program "
      "has freed that type meanwhile")
{
    if (fires((c->kind == FLUSH || c->kind == FLUSH_ALL || c->kind == FLUSH_LOCAL ||
               c->kind == FLUSH_LOCAL_ALL) &&
              must_complete(c, is_packed_get_with_freed_type)))
        discard_results(c, is_packed_get_with_freed_type);
}

static bool is_short_get(const pending *p)
{
    return is_remote_get(p) && !p->has_gaps && !p->result_has_gaps && p->bytes <= 64;
}

FAULT(synchronisation, flush_local_of_only_short_gets_does_nothing, 196, "12.5.4",
      "On a created window, MPI_Win_flush_local returns without the data if it has nothing but "
      "contiguous gets of up to 64 bytes to complete")
{
    if (fires(c->kind == FLUSH_LOCAL && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              must_complete(c, is_short_get) &&
              census_of(c, is_short_get).count == census_of(c, is_anything).count))
        discard_results(c, is_short_get);
}
