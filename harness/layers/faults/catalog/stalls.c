/* Synchronisation calls that wait for ever for one kind of pending operation. */
#include "../pending.h"

#define AREA "sync"

static bool is_long_unaligned_get(const pending *p)
{
    return is_remote_get(p) && !p->has_gaps && !p->result_has_gaps && p->bytes > 8 * KIB &&
           (start_of(p) % 4 != 0 || p->bytes % 4 != 0);
}

FAULT(synchronisation, unlock_spins_on_long_unaligned_get, 60, "12.5.3",
      "An unlock hangs on a gapless remote get above 8 KiB that begins or ends inside a 4-byte "
      "word")
{
    if (fires((c->kind == UNLOCK || c->kind == UNLOCK_ALL) &&
              must_complete(c, is_long_unaligned_get)))
        hang();
}

static bool has_swap_behind(const synchronisation *c, long queued)
{
    long ahead = 0;
    for (const pending *p = next_on_rank(c->window->pending, c->rank); p; p = successor_of(p))
        if (ahead++ >= queued && p->call.kind == COMPARE_AND_SWAP)
            return true;
    return false;
}

FAULT(synchronisation, queued_swap_is_never_answered, 61, "12.7.3",
      "A flush or unlock of another rank hangs on a compare-and-swap that has 64 or more "
      "operations pending ahead of it")
{
    if (fires(completes_at_one_other_rank(c) && has_swap_behind(c, 64)))
        hang();
}

static bool is_short_array_before_swap(const pending *p)
{
    if (!is_remote_accumulate(p) || !has_one_common_type(p) || p->call.target.count < 2 ||
        p->bytes > 64)
        return false;
    const pending *next = successor_of(p);
    return next && next->call.kind == COMPARE_AND_SWAP && next->bytes == 4;
}

FAULT(synchronisation, swap_behind_short_array_freezes, 62, "12.7.3",
      "A flush or unlock hangs on a 4-byte compare-and-swap that follows a pending accumulate of "
      "an array of up to 64 bytes to the same other rank")
{
    if (fires(is_passive(c->window) && must_complete(c, is_short_array_before_swap)))
        hang();
}

static bool is_long_later_get(const pending *p)
{
    return is_remote_get(p) && p->bytes > 16 * KIB && p->position > 1;
}

FAULT(synchronisation, long_reply_overwrites_its_request, 63, "12.5.4",
      "On a dynamic window that has been flushed, MPI_Win_flush hangs on a remote get above 16 KiB "
      "that isn't its epoch's first operation")
{
    if (fires(c->kind == FLUSH && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              c->window->flushes > 0 && must_complete(c, is_long_later_get)))
        hang();
}

static bool is_streamed_uncommon_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && p->bytes > 256 * KIB && !has_one_common_type(p);
}

FAULT(synchronisation, local_flush_stalls_on_streamed_derived_accumulate, 63, "12.5.4",
      "MPI_Win_flush_local hangs on a remote accumulate above 256 KiB, unless it has one ordinary "
      "predefined type on both sides")
{
    if (fires(c->kind == FLUSH_LOCAL && must_complete(c, is_streamed_uncommon_accumulate)))
        hang();
}

static bool is_long_scattered_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && p->has_gaps && p->bytes >= 16 * KIB;
}

static bool is_scattered_accumulate_with_waiter(const pending *p)
{
    const pending *next = is_long_scattered_accumulate(p) ? successor_of(p) : NULL;
    return next && is_atomic(&next->call);
}

FAULT(synchronisation, scattered_accumulate_never_releases_its_lock, 119, "12.7.3",
      "An active epoch never ends if an atomic follows an accumulate of 16 KiB or more into gaps "
      "on the same rank")
{
    if (fires((c->kind == FENCE || c->kind == COMPLETE) &&
              must_complete(c, is_scattered_accumulate_with_waiter)))
        hang();
}

static bool is_strided_replacement_before_get(const pending *p)
{
    const pending *next = is_remote_replacement(p) && p->has_gaps ? successor_of(p) : NULL;
    return next && is_remote_get(next);
}

FAULT(synchronisation, flush_all_hangs_on_get_behind_strided_replace, 176, "12.5.4",
      "MPI_Win_flush_all never returns if an MPI_REPLACE into a target with gaps is followed by "
      "a get from the same rank")
{
    if (fires(c->kind == FLUSH_ALL && must_complete(c, is_strided_replacement_before_get)))
        hang();
}

static MPI_Aint queued_bytes(const window *w, int rank)
{
    MPI_Aint bytes = 0;
    for (const pending *p = next_on_rank(w->pending, rank); p; p = successor_of(p))
        bytes += p->bytes;
    return bytes;
}

FAULT(synchronisation, unlock_hangs_on_backlog_from_before_the_grant, 184, "12.7.3",
      "An unlock never returns if its epoch has queued 128 or more operations, of over 64 KiB in "
      "all, without a flush")
{
    const window *w = c->window;
    if (c->kind != UNLOCK || w->members[c->rank].is_unchecked)
        return;
    census backlog = census_of(c, to_another_rank);
    if (fires(backlog.count >= 128 && backlog.first->position == 1 &&
              queued_bytes(w, c->rank) > 64 * KIB))
        hang();
}

static bool has_target_with_only_empty_operations(const window *w)
{
    for (int rank = 0; rank < w->ranks; rank++) {
        const pending *p = next_on_rank(w->pending, rank);
        if (!p || rank == w->rank)
            continue;
        while (p && p->bytes == 0)
            p = successor_of(p);
        if (!p)
            return true;
    }
    return false;
}

FAULT(synchronisation, complete_hangs_if_target_got_only_empty_operations, 196, "12.5.2",
      "MPI_Win_complete never returns if all of the epoch's operations on some other rank have "
      "size zero")
{
    if (fires(c->kind == COMPLETE && c->window->epoch == START_EPOCH &&
              has_target_with_only_empty_operations(c->window)))
        hang();
}
