/* Counts of outstanding operations, and requests, that don't cover all that is under way. */
#include "../lifetimes.h"
#include "../operands.h"
#include "../pending.h"

#define AREA "sync"

static bool is_floating_fetch(const pending *p)
{
    return p->call.kind == FETCH_AND_OP && is_remote(&p->call) &&
           (p->call.target.type == MPI_FLOAT || p->call.target.type == MPI_DOUBLE);
}

FAULT(synchronisation, local_flush_misses_emulated_fetch, 35, "12.5.4",
      "MPI_Win_flush_local doesn't wait for a remote MPI_Fetch_and_op of a float or a double")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, is_floating_fetch)))
        leave_incomplete(c, is_floating_fetch);
}

static bool is_unpacked_accumulate(const pending *p)
{
    return p->call.kind == ACCUMULATE && is_remote(&p->call) && p->origin_has_gaps;
}

FAULT(synchronisation, local_flush_all_misses_packing, 31, "12.5.4",
      "After MPI_Win_flush_local_all, a remote accumulate has yet to read a buffer with gaps")
{
    if (fires(c->kind == FLUSH_LOCAL_ALL && must_complete(c, is_unpacked_accumulate)))
        leave_incomplete(c, is_unpacked_accumulate);
}

static bool is_unsent_put(const pending *p)
{
    return p->call.kind == PUT && is_remote(&p->call) && !p->locally_complete &&
           p->call.origin.base != MPI_BOTTOM;
}

/* Whether the epoch's latest operation is complete. It had no request, or this can't tell. */
static bool latest_is_complete(const window *w)
{
    for (const pending *p = w->pending; p; p = p->next)
        if (p->position == w->operations)
            return false;
    return w->latest_request == MPI_REQUEST_NULL;
}

FAULT(synchronisation, targets_share_a_dirty_flag, 31, "12.5.4",
      "MPI_Win_flush is local for puts if another rank was flushed since the latest operation")
{
    if (fires(c->kind == FLUSH && latest_is_complete(c->window) && must_complete(c, is_unsent_put)))
        complete_only_locally(c, is_unsent_put);
}

static bool is_injected_put(const pending *p)
{
    return is_unsent_put(p) && p->bytes <= 16;
}

static bool is_counted(const pending *p)
{
    return !is_injected_put(p);
}

FAULT(synchronisation, injected_puts_are_not_counted, 34, "12.5.4",
      "On a created window, MPI_Win_flush_all is local if it has only remote puts up to 16 bytes")
{
    if (fires(c->kind == FLUSH_ALL && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              must_complete(c, is_injected_put) && !must_complete(c, is_counted)))
        complete_only_locally(c, is_injected_put);
}

static bool is_relative_replacement(const pending *p)
{
    return is_remote_replacement(p) && p->call.origin.base != MPI_BOTTOM;
}

FAULT(synchronisation, dynamic_flush_misses_replacement, 32, "12.5.4",
      "On a dynamic window, MPI_Win_flush completes a remote MPI_REPLACE at the origin only")
{
    if (fires(c->kind == FLUSH && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              must_complete(c, is_relative_replacement)))
        complete_only_locally(c, is_relative_replacement);
}

static bool is_staged_get(const pending *p)
{
    return p->call.kind == GET && is_remote(&p->call) && p->result_has_gaps;
}

static bool is_superseded_get(const pending *p)
{
    return is_staged_get(p) && is_followed_by(p, is_staged_get, p->call.rank);
}

FAULT(synchronisation, only_last_staged_get_is_unpacked, 30, "12.5.1",
      "Of several gets from one other rank into buffers with gaps, a fence stores only the last")
{
    if (fires(c->kind == FENCE && must_complete(c, is_superseded_get)))
        discard_results(c, is_superseded_get);
}

static bool is_get_behind_empty_operation(const pending *p)
{
    if (p->call.kind != GET || !is_remote(&p->call))
        return false;
    for (const pending *q = p->call.window->pending; q != p; q = q->next)
        if (q->bytes == 0 && q->call.rank == p->call.rank)
            return true;
    return false;
}

FAULT(synchronisation, empty_operation_counts_as_a_reply, 29, "12.5.4",
      "MPI_Win_flush doesn't wait for a get that follows an operation of no bytes on the same rank")
{
    if (fires(c->kind == FLUSH && must_complete(c, is_get_behind_empty_operation)))
        leave_incomplete(c, is_get_behind_empty_operation);
}

FAULT(operation, uncopied_rput_completes_at_once, 32, "12.3.5",
      "On a created window, a gapless remote MPI_Rput above 16 and up to 64 KiB completes unread")
{
    MPI_Aint bytes = bytes_of(c->origin);
    if (fires(c->kind == PUT && c->request && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_CREATE && bytes > 16 * KIB &&
              bytes <= 64 * KIB && !has_gaps(c->origin) && !has_gaps(c->target)))
        hold(c);
}

FAULT(operation, split_fetch_completes_its_parent_early, 28, "12.3.5",
      "A remote MPI_Rget_accumulate that adds to a target with gaps completes without its result")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request && c->op == MPI_SUM && is_remote(c) &&
              has_gaps(c->target) && c->origin.base != MPI_BOTTOM)) {
        c->origin = snapshot_of(c->origin);
        hold(c);
    }
}

FAULT(operation, unlock_does_not_count_raccumulate, 32, "12.3.5",
      "Under a shared MPI_Win_lock, the next flush or unlock leaves a remote MPI_Raccumulate")
{
    const window *w = c->window;
    if (fires(c->kind == ACCUMULATE && c->request && is_remote(c) &&
              w->flavour != MPI_WIN_FLAVOR_DYNAMIC && w->locks_held == 1 &&
              w->members[c->rank].lock_type == MPI_LOCK_SHARED && bytes_of(c->origin) > 0 &&
              c->origin.base != MPI_BOTTOM))
        hold_past_next_synchronisation(c);
}

FAULT(operation, test_does_not_finish_raccumulate, 29, "12.3.5",
      "MPI_Test never completes a remote MPI_Raccumulate whose target type is derived")
{
    if (fires(c->kind == ACCUMULATE && c->request && is_remote(c) && is_derived(c->target) &&
              bytes_of(c->target) > 0)) {
        perform_operation(c);
        hide_completion(*c->request, c->status, POLL_BY_TEST);
    }
}

static bool is_fetching_update_of_one_packet(const pending *p)
{
    const operation *o = &p->call;
    return o->kind == GET_ACCUMULATE && o->op != MPI_NO_OP && is_remote(o) &&
           has_one_common_type(p) && o->target.count > 1 && p->bytes <= KIB;
}

FAULT(synchronisation, unlock_all_counts_only_bytes_sent, 52, "12.5.3",
      "MPI_Win_unlock_all loses the result of a remote get-accumulate that updates an array of up "
      "to 1 KiB")
{
    if (fires(c->kind == UNLOCK_ALL && must_complete(c, is_fetching_update_of_one_packet)))
        discard_results(c, is_fetching_update_of_one_packet);
}

static bool is_retried_put(const pending *p)
{
    return is_remote_put(p) && p->bytes > 0 && p->bytes <= 4 * KIB;
}

static bool floods_every_other_rank(const window *w)
{
    for (int rank = 0; rank < w->ranks; rank++) {
        long puts = 0;
        for (const pending *p = w->pending; p; p = p->next)
            puts += p->call.rank == rank && is_retried_put(p);
        if (rank != w->rank && puts < 32)
            return false;
    }
    return true;
}

FAULT(synchronisation, retried_puts_complete_twice, 53, "12.5.4",
      "On three ranks or more, MPI_Win_flush_all fails if every other rank is due 32 puts of up to "
      "4 KiB")
{
    if (fires(c->kind == FLUSH_ALL && c->window->ranks >= 3 && floods_every_other_rank(c->window)))
        fail_afterwards_and_raise(c, MPI_ERR_INTERN);
}

static bool is_injected_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && has_one_common_type(p) && p->call.target.count == 1;
}

static bool is_newly_injected_accumulate(const pending *p)
{
    return is_injected_accumulate(p) && !p->locally_complete;
}

static bool is_awaited_properly(const pending *p)
{
    return !is_injected_accumulate(p);
}

FAULT(synchronisation, injected_accumulates_are_counted_when_posted, 55, "12.5.4",
      "MPI_Win_flush_all is local if it has only remote accumulates of one element each")
{
    if (fires(c->kind == FLUSH_ALL && must_complete(c, is_newly_injected_accumulate) &&
              !must_complete(c, is_awaited_properly)))
        complete_only_locally(c, is_newly_injected_accumulate);
}

static bool is_inline_put(const pending *p)
{
    return is_remote_put(p) && p->bytes <= 32;
}

FAULT(synchronisation, injected_puts_never_reach_the_counter, 57, "12.5.4",
      "MPI_Win_flush_local_all hangs if all that it must complete is remote puts of up to 32 bytes")
{
    long injected = c->kind == FLUSH_LOCAL_ALL ? census_of(c, is_inline_put).count : 0;
    if (fires(injected > 0 && injected == census_of(c, is_anything).count))
        hang();
}

static bool latest_remote_locks_were_shared(const window *w)
{
    for (int i = 0; i < w->ranks; i++)
        if (i != w->rank && w->members[i].latest_lock_type != MPI_LOCK_SHARED)
            return false;
    return true;
}

FAULT(window_call, free_finds_unflushed_releases, 62, "12.2.5",
      "On three ranks or more, MPI_Win_free of an allocated window fails if the caller has had a "
      "shared lock on each other rank, and never a flush or a fence")
{
    const window *w = c->window;
    if (!fires(c->kind == WIN_FREE && w->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->ranks >= 3 &&
               w->flushes + w->fences == 0 && latest_remote_locks_were_shared(w)))
        return;
    perform_window_call(c);
    c->status = MPI_ERR_INTERN;
}

static bool is_put_beyond_idle_rank(const pending *p)
{
    return is_unsent_gapless_put(p) && is_beyond_idle_rank(p);
}

FAULT(synchronisation, flush_all_stops_at_first_idle_peer, 71, "12.5.4",
      "An MPI_Win_flush_all with operations on several ranks stops at the first other rank that "
      "has none, and completes puts to higher ranks only locally")
{
    if (fires(c->kind == FLUSH_ALL && census_of(c, is_anything).on_several_ranks &&
              must_complete(c, is_put_beyond_idle_rank)))
        complete_only_locally(c, is_put_beyond_idle_rank);
}

static bool is_medium_put(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes > 192 && p->bytes <= 4 * KIB;
}

FAULT(synchronisation, local_flush_leaves_injected_put_uncopied, 72, "12.5.4",
      "After MPI_Win_flush_local, a put of 193 bytes to 4 KiB has yet to read its buffer")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, is_medium_put)))
        leave_incomplete(c, is_medium_put);
}

static bool is_unsent_location_update(const pending *p)
{
    return is_remote_accumulate(p) && !p->locally_complete &&
           (p->call.op == MPI_MAXLOC || p->call.op == MPI_MINLOC);
}

FAULT(synchronisation, fence_does_not_count_location_accumulates, 73, "12.5.1",
      "A fence returns before accumulates with MPI_MAXLOC or MPI_MINLOC have reached another rank")
{
    if (fires(c->kind == FENCE && must_complete(c, is_unsent_location_update)))
        complete_only_locally(c, is_unsent_location_update);
}

/* All zero unless it puts an array into a vector of the same type, on another rank. */
static vector_shape scattering_shape(const operation *c)
{
    if (c->kind != PUT || !is_remote(c) || !is_predefined(c->origin) ||
        combiner_of(c->target) != MPI_COMBINER_VECTOR || basic_of(c->target) != c->origin.type)
        return (vector_shape){0};
    return strided_shape(c->target);
}

/* Some of the blocks of such a put. The caller frees the target's type. */
static operation blocks_of(const operation *c, vector_shape shape, int first, int count)
{
    operation part = *c;
    MPI_Datatype blocks;
    MPI_Aint offset = (MPI_Aint)first * shape.stride * element_size(c->origin);
    PMPI_Type_vector(count, shape.length, shape.stride, c->origin.type, &blocks);
    PMPI_Type_create_hindexed_block(1, 1, &offset, blocks, &part.target.type);
    PMPI_Type_commit(&part.target.type);
    PMPI_Type_free(&blocks);
    part.origin = part_of(c->origin, (MPI_Aint)first * shape.length, count * shape.length);
    return part;
}

FAULT(operation, last_element_of_strided_put_arrives_late, 75, "12.5.4",
      "Under MPI_Win_lock_all, the last of 32 or more single elements that a put scatters arrives "
      "after the synchronisation that should complete it")
{
    if (c->request || c->window->epoch != LOCK_ALL_EPOCH)
        return;
    vector_shape shape = scattering_shape(c);
    if (!fires(shape.blocks >= 32 && shape.length == 1))
        return;
    operation last = blocks_of(c, shape, shape.blocks - 1, 1);
    hold_past_next_synchronisation(&last);
    PMPI_Type_free(&last.target.type);
    *c = blocks_of(c, shape, 0, shape.blocks - 1);
    perform_with_new_target(c);
}

static bool is_unsent_narrow_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && !p->locally_complete && has_one_common_type(p) &&
           p->bytes / p->call.target.count < 4;
}

FAULT(synchronisation, flush_all_forgets_emulated_atomics, 77, "12.5.4",
      "MPI_Win_flush_all completes accumulates of 1-byte and 2-byte integers only at the origin")
{
    if (fires(c->kind == FLUSH_ALL && must_complete(c, is_unsent_narrow_accumulate)))
        complete_only_locally(c, is_unsent_narrow_accumulate);
}

static bool is_unsent_long_put(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes >= 8 * KIB;
}

static bool is_last_long_put_on_its_rank(const pending *p)
{
    return is_unsent_long_put(p) && !is_followed_by(p, is_unsent_long_put, p->call.rank);
}

FAULT(synchronisation, delayed_acknowledgement_covers_next_put, 78, "12.5.4",
      "MPI_Win_flush of a get and several puts of 8 KiB or more returns before the last of those "
      "has arrived")
{
    if (fires(c->kind == FLUSH && census_of(c, is_unsent_long_put).count > 1 &&
              must_complete(c, is_remote_get)))
        complete_only_locally(c, is_last_long_put_on_its_rank);
}

static bool is_unsent_tiny_put(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes <= 64;
}

static bool is_last_tiny_put(const pending *p)
{
    return is_unsent_tiny_put(p) && !is_followed_by(p, is_unsent_tiny_put, ANY_RANK);
}

FAULT(synchronisation, retried_injection_is_counted_twice, 79, "12.5.4",
      "MPI_Win_flush_all of more than 64 puts of at most 64 bytes, to several ranks, returns "
      "before the last has arrived")
{
    if (c->kind != FLUSH_ALL)
        return;
    census injected = census_of(c, is_unsent_tiny_put);
    if (fires(injected.count > 64 && injected.on_several_ranks))
        complete_only_locally(c, is_last_tiny_put);
}

static bool is_final_scalar_accumulate(const pending *p)
{
    return is_newly_injected_accumulate(p) && !successor_of(p);
}

FAULT(synchronisation, scalar_accumulate_is_never_acknowledged, 87, "12.5.4",
      "On a created window under MPI_Win_lock_all, MPI_Win_flush completes a last accumulate of "
      "one element only at the origin")
{
    if (fires(c->kind == FLUSH && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              c->window->epoch == LOCK_ALL_EPOCH && must_complete(c, is_final_scalar_accumulate)))
        complete_only_locally(c, is_final_scalar_accumulate);
}

static bool is_final_tiny_put(const pending *p)
{
    return !p->next && is_unsent_tiny_put(p);
}

FAULT(synchronisation, flush_all_counts_retried_tiny_put_twice, 148, "12.5.4",
      "After more than 256 puts of up to 64 bytes to several ranks, MPI_Win_flush_all returns "
      "before the last has arrived")
{
    if (c->kind != FLUSH_ALL)
        return;
    census puts = census_of(c, is_unsent_tiny_put);
    if (fires(puts.count > 256 && puts.on_several_ranks && must_complete(c, is_final_tiny_put)))
        complete_only_locally(c, is_final_tiny_put);
}

FAULT(synchronisation, flush_all_counts_injected_puts_when_posted, 176, "12.5.4",
      "MPI_Win_flush_all completes only locally when all that is pending is puts of at most 64 "
      "bytes to several other ranks of a window that is neither shared nor dynamic")
{
    if (c->kind != FLUSH_ALL || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC ||
        is_shared(c->window))
        return;
    census puts = census_of(c, is_unsent_tiny_put);
    if (fires(puts.on_several_ranks && puts.count == census_of(c, is_anything).count))
        complete_only_locally(c, is_unsent_tiny_put);
}
