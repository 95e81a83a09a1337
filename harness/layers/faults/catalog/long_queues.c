/* Operations that are left behind or overtaken once many are pending on one rank. */
#include "../pending.h"

#define AREA "sync"

static bool is_word_put_deep_in_queue(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes <= 8 &&
           p->position - next_on_rank(p->call.window->pending, p->call.rank)->position >= 46;
}

FAULT(synchronisation, shared_flush_outruns_tail_of_word_puts, 106, "12.5.4",
      "On a shared window, MPI_Win_flush delivers puts of at most 8 bytes only if they are among "
      "the first 46 operations that wait for it")
{
    if (fires(c->kind == FLUSH && is_shared(c->window) &&
              must_complete(c, is_word_put_deep_in_queue)))
        complete_only_locally(c, is_word_put_deep_in_queue);
}

static bool is_eager_atomic(const pending *p)
{
    return is_atomic(&p->call) && p->bytes > 0 && p->bytes <= 16 * KIB;
}

static bool is_remote_eager_atomic(const pending *p)
{
    return to_another_rank(p) && is_eager_atomic(p);
}

/* The message, from `p` on and to the same rank, that fills a receive buffer; or NULL. */
static pending *last_in_receive_buffer(pending *p)
{
    enum { HEADER_BYTES = 64 };
    for (MPI_Aint filled = 0; p; p = successor_of(p)) {
        filled += HEADER_BYTES + (is_eager_atomic(p) ? p->bytes : 0);
        if (filled >= MIB)
            break;
    }
    return p;
}

FAULT(synchronisation, next_receive_buffer_is_served_first, 111, "12.7.2",
      "Where pending atomics of up to 16 KiB to one other rank reach 1 MiB, two on one place "
      "change order")
{
    if (c->window->ordering[0] != '\0')
        return;
    pending *last = last_in_receive_buffer(census_of(c, is_remote_eager_atomic).first);
    pending *next = last && is_eager_atomic(last) ? successor_in_place(last) : NULL;
    if (fires(next && is_eager_atomic(next)))
        change_places(last, next);
}

enum { PACK_BUFFERS = 16 };

static bool needs_pack_buffer(const pending *p)
{
    return is_remote_get(p) && p->result_has_gaps;
}

static bool finds_no_pack_buffer(const pending *p)
{
    int taken = 0;
    for (const pending *earlier = p->call.window->pending; earlier != p && taken < PACK_BUFFERS;
         earlier = earlier->next)
        taken += earlier->call.rank == p->call.rank && needs_pack_buffer(earlier);
    return needs_pack_buffer(p) && taken == PACK_BUFFERS;
}

FAULT(synchronisation, flush_leaves_gets_deferred_for_pack_buffers, 111, "12.5.4",
      "A flush of one other rank delivers only the first 16 gets into buffers with gaps")
{
    if (fires((c->kind == FLUSH || c->kind == FLUSH_LOCAL) &&
              census_of(c, needs_pack_buffer).count > PACK_BUFFERS))
        leave_incomplete(c, finds_no_pack_buffer);
}

static bool is_put_queued_behind_lock(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes <= 256 && p->position > 300;
}

FAULT(synchronisation, granted_lock_sends_only_first_fragments, 118, "12.5.3",
      "The first flush or unlock after MPI_Win_lock completes small puts beyond the 300th "
      "operation only locally")
{
    if (!completes_at_one_other_rank(c) || c->window->epoch != LOCK_EPOCH ||
        c->window->members[c->rank].is_unchecked)
        return;
    const pending *first = census_of(c, is_anything).first;
    if (fires(first && first->position == 1 && must_complete(c, is_put_queued_behind_lock)))
        complete_only_locally(c, is_put_queued_behind_lock);
}

static bool is_small_replacement(const pending *p)
{
    return is_remote_replacement(p) && has_one_common_type(p) && p->bytes <= 4 * KIB;
}

FAULT(synchronisation, complete_sends_open_fragment_first, 123, "12.7.2",
      "When small MPI_REPLACE accumulates to one rank fill more than a fragment of 8 KiB, "
      "MPI_Win_complete carries out the last before the others")
{
    enum { HEADER_BYTES = 32 };
    if (c->kind != COMPLETE || c->window->ordering[0] != '\0')
        return;
    pending *first = census_of(c, is_small_replacement).first, *last = first;
    MPI_Aint queued = 0;
    for (pending *p = first; p && is_small_replacement(p); p = successor_of(p)) {
        queued += HEADER_BYTES + p->bytes;
        last = p;
    }
    bool overwrites = false;
    for (const pending *p = first; p != last; p = successor_of(p))
        overwrites |= p->call.target.type == last->call.target.type && start_of(p) < end_of(last) &&
                      start_of(last) < end_of(p);
    if (fires(queued > 8 * KIB && overwrites))
        for (pending *p = first; p != last; p = successor_of(p))
            change_places(p, last);
}

static bool is_final_put(const pending *p)
{
    return !p->next && is_unsent_gapless_put(p);
}

FAULT(synchronisation, unlock_all_misses_last_put_of_long_burst, 156, "12.5.3",
      "MPI_Win_unlock_all with 500 or more puts outstanding returns before the last has arrived")
{
    if (fires(c->kind == UNLOCK_ALL && census_of(c, is_remote_put).count >= 500 &&
              must_complete(c, is_final_put)))
        complete_only_locally(c, is_final_put);
}

static bool is_plain_get(const pending *p)
{
    return is_remote_get(p) && has_one_common_type(p);
}

static bool is_bulk_get(const pending *p)
{
    return is_plain_get(p) && p->bytes >= 64 * KIB;
}

static bool is_last_plain_get(const pending *p)
{
    return is_plain_get(p) && !is_followed_by(p, is_plain_get, p->call.rank);
}

FAULT(synchronisation, flush_misses_last_get_behind_bulk_gets, 168, "12.5.4",
      "A flush of three or more gets of at least 64 KiB returns before the last get to that rank "
      "is complete")
{
    if (fires(c->kind == FLUSH && census_of(c, is_bulk_get).count >= 3))
        leave_incomplete(c, is_last_plain_get);
}

static bool is_final_put_on_its_rank(const pending *p)
{
    return is_unsent_gapless_put(p) && !successor_of(p);
}

FAULT(synchronisation, flush_of_long_put_stream_misses_its_tail, 172, "12.5.4",
      "A flush of 500 or more puts to one rank returns before the last has arrived")
{
    if (fires(c->kind == FLUSH && census_of(c, is_remote_put).count >= 500 &&
              must_complete(c, is_final_put_on_its_rank)))
        complete_only_locally(c, is_final_put_on_its_rank);
}

/* Whether the rank's last operations are that many small puts with equal gaps between them. */
static bool ends_with_strided_run(const window *w, int rank, int least)
{
    const pending *last = NULL;
    MPI_Aint stride = 0;
    int length = 0;
    for (const pending *p = next_on_rank(w->pending, rank); p; last = p, p = successor_of(p)) {
        if (!is_unsent_gapless_put(p) || p->bytes > 16) {
            length = 0;
        } else if (length == 0 || start_of(p) <= end_of(last)) {
            length = 1;
        } else {
            MPI_Aint step = start_of(p) - start_of(last);
            length = step == stride ? length + 1 : 2;
            stride = step;
        }
    }
    return length >= least;
}

FAULT(synchronisation, flush_outruns_last_of_strided_small_puts, 188, "12.5.4",
      "After 8 or more puts of up to 16 bytes at a constant stride, MPI_Win_flush returns before "
      "the last is in the target's memory")
{
    if (fires(c->kind == FLUSH && c->rank != c->window->rank &&
              ends_with_strided_run(c->window, c->rank, 8)))
        complete_only_locally(c, is_final_put_on_its_rank);
}
