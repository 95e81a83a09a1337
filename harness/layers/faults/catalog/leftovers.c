/* Calls that suffer from what the library noted or kept in an earlier call or epoch. */
#include "../operands.h"
#include "../pending.h"

#include <string.h>

#define AREA "sync"

FAULT(synchronisation, nested_locks_spoil_next_fence_count, 61, "12.5.1",
      "After an epoch with several locks whose later unlock had remote operations, the first "
      "fence epoch completes its remote puts at the origin only")
{
    static memo closing_fence;
    const window *w = c->window;
    bool is_due = memo_applies(&closing_fence, w) && closing_fence.value == w->fences;
    if (c->kind == UNLOCK && w->has_unlocked && must_complete(c, to_another_rank))
        write_memo(&closing_fence, w, w->fences + 1);
    if (fires(c->kind == FENCE && is_due && must_complete(c, is_unsent_gapless_put)))
        complete_only_locally(c, is_unsent_gapless_put);
}

static bool is_later_remote_operation(const pending *p)
{
    return to_another_rank(p) && p->position > 1;
}

FAULT(synchronisation, regions_are_cached_for_the_epoch, 62, "12.2.4",
      "Once memory has been attached inside the caller's MPI_Win_lock_all, MPI_Win_flush reports "
      "MPI_ERR_RMA_RANGE for remote operations after the epoch's first")
{
    static memo regions_at_lock;
    const window *w = c->window;
    bool has_grown = memo_applies(&regions_at_lock, w) && w->attached > regions_at_lock.value;
    if (c->kind == LOCK_ALL && w->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        write_memo(&regions_at_lock, w, w->attached);
    if (fires(c->kind == FLUSH && w->epoch == LOCK_ALL_EPOCH && has_grown &&
              must_complete(c, is_later_remote_operation)))
        fail_afterwards_and_raise(c, MPI_ERR_RMA_RANGE);
}

FAULT(synchronisation, lock_hangs_after_epoch_with_request, 63, "12.5.3",
      "On a window that has been flushed, a checked lock on another rank hangs if the remote lock "
      "epoch just before it had a request-based operation")
{
    static memo locks_so_far;
    const window *w = c->window;
    bool is_due = memo_applies(&locks_so_far, w) && locks_so_far.value == w->locks;
    if (c->kind == UNLOCK && c->rank != w->rank && w->latest_request != MPI_REQUEST_NULL)
        write_memo(&locks_so_far, w, w->locks);
    if (fires(c->kind == LOCK && c->rank != w->rank && !(c->assertion & MPI_MODE_NOCHECK) &&
              is_due && w->flushes > 0))
        hang();
}

static bool is_plain_remote_get(const pending *p)
{
    return is_remote_get(p) && has_one_common_type(p);
}

FAULT(synchronisation, get_after_fence_reads_previous_exposure, 67, "12.5.2",
      "On a window that has had a fence, a get that repeats one of the previous start's epoch "
      "receives the data of that epoch")
{
    static struct {
        const window *window;
        uint64_t its_case;
        int epochs, rank;
        MPI_Aint disp, bytes;
        const void *values;
    } previous;
    const window *w = c->window;
    if (c->kind != COMPLETE || w->fences == 0 || !w->is_exposed)
        return;
    const pending *first = census_of(c, is_plain_remote_get).first;
    if (!first)
        return;
    const pending get = *first;
    int epochs = w->fences + w->starts + w->locks;
    bool repeats = previous.window == w && previous.its_case == present_case() &&
                   previous.epochs + 1 == epochs && previous.rank == get.call.rank &&
                   previous.disp == get.call.disp && previous.bytes == get.bytes;
    const void *stale = fires(repeats) ? previous.values : NULL;
    previous.window = w;
    previous.its_case = present_case();
    previous.epochs = epochs;
    previous.rank = get.call.rank;
    previous.disp = get.call.disp;
    previous.bytes = get.bytes;
    previous.values = NULL;
    if (!get.held)
        return;
    perform_synchronisation(c);
    previous.values = scratch_copy(get.call.result.base, get.bytes);
    if (stale)
        memcpy(get.call.result.base, stale, get.bytes);
}

static bool is_plain_remote_put(const pending *p)
{
    return is_remote_put(p) && has_one_common_type(p);
}

static bool is_put_before_its_like(const pending *p)
{
    if (!is_plain_remote_put(p))
        return false;
    const pending *next = successor_of(p);
    return next && is_plain_remote_put(next) && next->bytes == p->bytes &&
           next->call.disp != p->call.disp;
}

static bool is_opening_put_before_its_like(const pending *p)
{
    return p->position == 1 && is_put_before_its_like(p);
}

FAULT(synchronisation, put_deferred_for_connection_takes_next_address, 91, "12.3.1",
      "In the first passive epoch of a rank's first window from MPI_Win_create, the opening put "
      "goes to the address of an equally long put that follows it")
{
    const window *w = c->window;
    if (w->flavour != MPI_WIN_FLAVOR_CREATE || w->older_windows > 0 || w->follows_a_free ||
        !is_passive(w) || w->locks != 1 || w->fences + w->starts + w->flushes > 0)
        return;
    pending *p = census_of(c, is_opening_put_before_its_like).first;
    if (p && fires(true))
        p->call.disp = successor_of(p)->call.disp;
}

enum { CACHE_LINE = 64 };

FAULT(synchronisation, successful_test_skips_memory_barrier, 112, "12.5.2",
      "When MPI_Win_test ends an exposure of a shared window of several ranks, the caller's first "
      "64 bytes show what they held at the post")
{
    static memo cached_bytes;
    static unsigned char cached_line[CACHE_LINE];
    const window *w = c->window;
    bool is_cached = memo_applies(&cached_bytes, w);
    MPI_Aint size = w->members[w->rank].size;
    if (c->kind == POST && is_shared(w) && w->ranks > 1 && size > 0) {
        write_memo(&cached_bytes, w, size < CACHE_LINE ? (int)size : CACHE_LINE);
        memcpy(cached_line, w->base, cached_bytes.value);
    }
    if (!fires(c->kind == TEST && is_cached && w->is_exposed && w->exposed_to > 0))
        return;
    perform_synchronisation(c);
    if (c->status == MPI_SUCCESS && *c->flag_out)
        memcpy(w->base, cached_line, cached_bytes.value);
}

FAULT(synchronisation, emulated_reads_leak_their_entries, 113, "12.5.4",
      "A flush hangs once it takes a window's total of remote gets, over several "
      "synchronisations, past 4096")
{
    static memo leaked;
    int earlier = memo_applies(&leaked, c->window) ? leaked.value : 0;
    int present = (int)census_of(c, is_remote_get).count;
    if (present == 0)
        return;
    write_memo(&leaked, c->window, earlier + present);
    if (fires((c->kind == FLUSH || c->kind == FLUSH_ALL) && earlier > 0 &&
              earlier + present > 4096))
        hang();
}

static const void *registered_for_sending;

static bool is_registering_put(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes > 8 * KIB && p->call.origin.base != MPI_BOTTOM;
}

static bool is_get_into_registered_buffer(const pending *p)
{
    return is_remote_get(p) && p->bytes > 8 * KIB && p->call.result.base == registered_for_sending;
}

FAULT(synchronisation, get_reuses_registration_without_write_access, 115, "12.5.4",
      "MPI_Win_flush fails on a remote get above 8 KiB into the buffer that the window's latest "
      "long put was sent from")
{
    static memo registration;
    bool lacks_access = memo_applies(&registration, c->window) && c->kind == FLUSH &&
                        must_complete(c, is_get_into_registered_buffer);
    const pending *put = census_of(c, is_registering_put).first;
    if (put) {
        registered_for_sending = put->call.origin.base;
        write_memo(&registration, c->window, 0);
    }
    if (fires(lacks_access))
        fail_afterwards_and_raise(c, MPI_ERR_OTHER);
}

/* For faults of operations, which must ask at each one: a new epoch clears the memo. */
static bool memo_is_of_this_epoch(memo *m, const window *w)
{
    if (m->its_case != present_case() || (m->about == w && w->operations == 0))
        m->about = NULL;
    return m->about == w;
}

FAULT(operation, flushed_put_lands_on_its_successor, 114, "12.5.4",
      "Of two remote puts of 1 to 64 KiB to one place with one flush between them, the first "
      "writes its last 64 bytes after the second")
{
    static memo target;
    static struct {
        MPI_Aint disp, bytes;
        int flushes;
        unsigned char last_line[CACHE_LINE];
    } earlier;
    const window *w = c->window;
    bool has_earlier = memo_is_of_this_epoch(&target, w);
    if (c->kind != PUT || !is_remote(c) || !is_passive(w) || !is_array(c))
        return;
    MPI_Aint bytes = bytes_of(c->origin);
    if (bytes < KIB || bytes > 64 * KIB)
        return;
    const unsigned char *last_line = byte_at(c->origin, bytes - CACHE_LINE);
    if (fires(has_earlier && target.value == c->rank && earlier.disp == c->disp &&
              earlier.bytes == bytes && earlier.flushes + 1 == w->flushes)) {
        unsigned char *outcome = scratch_copy(c->origin.base, bytes);
        memcpy(outcome + bytes - CACHE_LINE, earlier.last_line, CACHE_LINE);
        c->origin.base = outcome;
    }
    write_memo(&target, w, c->rank);
    earlier.disp = c->disp;
    earlier.bytes = bytes;
    earlier.flushes = w->flushes;
    memcpy(earlier.last_line, last_line, CACHE_LINE);
}

FAULT(operation, empty_fetch_returns_with_atomic_lock, 112, "12.7.3",
      "After a remote get-accumulate of no elements, the epoch's next atomic with data for that "
      "rank hangs")
{
    static memo locked_rank;
    bool is_locked = memo_is_of_this_epoch(&locked_rank, c->window) && locked_rank.value == c->rank;
    if (fires(is_locked && is_atomic(c) && has_data(c->target)))
        hang();
    if (c->kind == GET_ACCUMULATE && is_remote(c) && c->target.count == 0)
        write_memo(&locked_rank, c->window, c->rank);
}

FAULT(operation, software_atomic_is_ignored_after_device_one, 114, "12.7.3",
      "On an allocated window, a remote 4-byte MPI_Fetch_and_op hangs if the epoch's latest atomic "
      "on one 8-byte element went to the same rank")
{
    static memo device_rank;
    bool uses_device =
        memo_is_of_this_epoch(&device_rank, c->window) && device_rank.value == c->rank;
    if (!is_atomic(c) || !is_remote(c) || c->window->flavour != MPI_WIN_FLAVOR_ALLOCATE ||
        !is_predefined(c->target) || c->target.count != 1)
        return;
    if (fires(uses_device && c->kind == FETCH_AND_OP && bytes_of(c->target) == 4))
        hang();
    if (bytes_of(c->target) == 8)
        write_memo(&device_rank, c->window, c->rank);
}

FAULT(null_operation, null_target_returns_with_atomic_mutex, 113, "12.3",
      "In a passive epoch, MPI_Fetch_and_op or MPI_Compare_and_swap on MPI_PROC_NULL keeps a "
      "mutex, so that the caller's next such call hangs")
{
    static uint64_t case_of_taking; /* 1 + that case */
    if ((c->kind != FETCH_AND_OP && c->kind != COMPARE_AND_SWAP) || !is_passive(c->window))
        return;
    if (fires(case_of_taking == present_case() + 1))
        hang();
    case_of_taking = present_case() + 1;
}

FAULT(synchronisation, second_start_after_fence_completes_without_gets, 131, "12.5.2",
      "On a window that has had a fence, the second MPI_Win_complete of a rank that is also "
      "exposed returns without the data of its gets")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->fences > 0 && w->starts == 2 && w->is_exposed &&
              must_complete(c, is_remote_get)))
        discard_results(c, is_remote_get);
}

FAULT(synchronisation, empty_start_after_real_one_cannot_complete, 144, "12.5.2",
      "MPI_Win_complete fails for an empty start group if the window's previous one had members")
{
    static memo earlier_targets;
    const window *w = c->window;
    bool known = memo_applies(&earlier_targets, w);
    if (c->kind == START)
        write_memo(&earlier_targets, w, w->targets);
    else if (fires(c->kind == COMPLETE && w->epoch == START_EPOCH && w->targets == 0 && known &&
                   earlier_targets.value > 0))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, flush_serves_only_latest_of_several_locks, 144, "12.5.4",
      "With several ranks locked one by one, a flush delivers puts only to the one locked last")
{
    static memo latest;
    const window *w = c->window;
    bool known = memo_applies(&latest, w);
    if (c->kind == LOCK && c->rank >= 0)
        write_memo(&latest, w, c->rank);
    else if (fires(c->kind == FLUSH && w->locks_held >= 2 && known && latest.value != c->rank &&
                   w->members[latest.value].lock_type && must_complete(c, is_remote_put)))
        complete_only_locally(c, is_remote_put);
}

static bool is_plain_put_above_inline_size(const pending *p)
{
    return is_plain_remote_put(p) && p->bytes > 64;
}

FAULT(synchronisation, put_queued_before_connection_takes_next_address, 148, "12.5.1",
      "In a window's first fence epoch, the first of two equally long puts of over 64 bytes to "
      "one rank goes to the address of the second")
{
    const window *w = c->window;
    if (c->kind != FENCE || w->fences != 1 || w->locks + w->starts > 0 || w->older_windows > 0)
        return;
    pending *first = census_of(c, is_anything).first;
    const pending *second = first ? successor_of(first) : NULL;
    if (!second)
        return;
    if (fires(is_plain_put_above_inline_size(first) && is_plain_put_above_inline_size(second) &&
              first->bytes == second->bytes && first->call.disp != second->call.disp))
        first->call.disp = second->call.disp;
}

FAULT(synchronisation, put_deferred_in_first_start_takes_next_address, 168, "12.5.2",
      "If a window's first access epoch is a start, a put that is followed by another of its size "
      "to that rank goes to the other's displacement")
{
    const window *w = c->window;
    if (c->kind != COMPLETE || w->starts != 1 || w->fences + w->locks != 0)
        return;
    pending *deferred = census_of(c, is_put_before_its_like).first;
    const pending *next = deferred ? successor_of(deferred) : NULL;
    if (next && fires(true))
        deferred->call.disp = next->call.disp;
}

FAULT(synchronisation, local_flush_refused_once_another_target_is_unlocked, 168, "12.5.3",
      "After one of several locks is released, a local flush under those that remain reports "
      "MPI_ERR_RMA_SYNC")
{
    const window *w = c->window;
    bool is_allowed =
        c->kind == FLUSH_LOCAL_ALL || (c->kind == FLUSH_LOCAL && w->members[c->rank].lock_type);
    if (fires(is_allowed && w->epoch == LOCK_EPOCH && w->has_unlocked))
        report_wrong_synchronisation(c);
}

static bool holds_checked_exclusive_lock(const window *w)
{
    for (int i = 0; i < w->ranks; i++)
        if (w->members[i].lock_type == MPI_LOCK_EXCLUSIVE && !w->members[i].is_unchecked)
            return true;
    return false;
}

FAULT(synchronisation, shared_lock_refused_while_other_rank_locked_exclusively, 180, "12.5.3",
      "A shared lock reports MPI_ERR_RMA_SYNC while the caller holds an exclusive lock on another "
      "rank of the window")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_SHARED &&
              !w->members[c->rank].lock_type && holds_checked_exclusive_lock(w)))
        report_wrong_synchronisation(c);
}

FAULT(synchronisation, wait_hangs_after_test_between_post_and_start, 184, "12.5.2",
      "MPI_Win_wait never returns if an unsuccessful MPI_Win_test came between the post and the "
      "rank's own start")
{
    static memo spoiled_post;
    const window *w = c->window;
    bool is_spoiled = memo_applies(&spoiled_post, w) && spoiled_post.value == w->posts;
    if (c->kind == START && w->is_exposed && w->was_tested_in_vain)
        write_memo(&spoiled_post, w, w->posts);
    if (fires(c->kind == WAIT && w->is_exposed && is_spoiled))
        hang();
}
