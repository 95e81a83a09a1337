/* Fences that miscount, run out of room, or read too much into an assertion. */
#include "../operands.h"
#include "../pending.h"

#include <string.h>

#define AREA "sync"

FAULT(synchronisation, last_fence_drops_swap_replies, 33, "12.5.1",
      "A fence with MPI_MODE_NOSUCCEED loses what a remote MPI_Compare_and_swap fetches")
{
    if (fires(c->kind == FENCE && (c->assertion & MPI_MODE_NOSUCCEED) &&
              must_complete(c, is_remote_swap)))
        discard_results(c, is_remote_swap);
}

FAULT(synchronisation, idle_fence_leaves_an_epoch_open, 29, "12.5.5",
      "MPI_Win_lock fails if the latest fence had both MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED")
{
    int both = MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    if (fires(c->kind == LOCK && (c->window->fence_assertion & both) == both)) {
        perform_synchronisation(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

FAULT(window_call, lone_fence_keeps_window_busy, 29, "12.2.5",
      "MPI_Win_free fails if a window's only synchronisation was a fence that could open an epoch")
{
    const window *w = c->window;
    if (fires(c->kind == WIN_FREE && w->epoch == FENCE_EPOCH && w->fences == 1 &&
              w->operations == 0 && w->locks + w->starts + w->posts == 0)) {
        perform_window_call(c);
        c->status = MPI_ERR_RMA_SYNC;
    }
}

static bool is_long_accumulate(const pending *p)
{
    return p->call.kind == ACCUMULATE && is_remote(&p->call) && p->bytes > 8 * KIB;
}

FAULT(synchronisation, windows_share_an_accumulate_buffer, 33, "12.5.1",
      "A fence hangs on a remote accumulate above 8 KiB while another window has one pending")
{
    if (c->kind != FENCE || !must_complete(c, is_long_accumulate))
        return;
    for (const window *w = newest_window(); w; w = w->next)
        for (const pending *p = w->pending; w != c->window && p; p = p->next)
            if (fires(is_long_accumulate(p)))
                hang();
}

FAULT(synchronisation, needless_last_fence_shifts_the_count, 58, "12.5.1",
      "After a fence with MPI_MODE_NOSUCCEED that ended no epoch, the fence after next leaves its "
      "remote puts")
{
    static memo needless_fence;
    const window *w = c->window;
    bool is_due = memo_applies(&needless_fence, w) && w->fences == needless_fence.value + 2;
    if (c->kind != FENCE)
        return;
    if (fires(is_due && must_complete(c, is_unsent_gapless_put)))
        complete_only_locally(c, is_unsent_gapless_put);
    if (w->epoch == NO_EPOCH && (c->assertion & MPI_MODE_NOSUCCEED))
        write_memo(&needless_fence, w, w->fences);
}

static bool is_small_and_shared(const window *w)
{
    for (int rank = 0; rank < w->ranks; rank++)
        if (w->members[rank].size > 64 * KIB)
            return false;
    return is_shared(w);
}

/* What each rank's part of a shared window holds now, or NULL for an empty one. */
static const unsigned char **copy_parts(const window *w)
{
    const unsigned char **parts = scratch(w->ranks * sizeof *parts);
    for (int rank = 0; rank < w->ranks; rank++) {
        MPI_Aint size;
        int unit;
        void *base;
        PMPI_Win_shared_query(w->handle, rank, &size, &unit, &base);
        if (w->members[rank].size > 0)
            parts[rank] = scratch_copy(base, w->members[rank].size);
    }
    return parts;
}

static void answer_gets_from(const unsigned char **parts, const window *w)
{
    for (pending *p = w->pending; p; p = p->next) {
        const unsigned char *part = parts[p->call.rank];
        if (part && p->held && is_remote_get(p) && has_one_common_type(p) && start_of(p) >= 0 &&
            end_of(p) <= w->members[p->call.rank].size) {
            memcpy(p->call.result.base, part + start_of(p), p->bytes);
            p->call.result = blank_like(p->call.result);
        }
    }
}

FAULT(synchronisation, first_plain_fence_lets_gets_run_early, 68, "12.5.1",
      "After a small shared window's first fence, if it lacks MPI_MODE_NOPRECEDE, gets read what "
      "the target held when the origin entered that fence")
{
    static memo copied;
    static const unsigned char **early_parts;
    const window *w = c->window;
    if (memo_applies(&copied, w)) {
        if (c->kind == FENCE && early_parts)
            answer_gets_from(early_parts, w);
        copied = (memo){0};
    }
    if (fires(c->kind == FENCE && w->fences == 0 && w->ranks > 1 &&
              !(c->assertion & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED)) &&
              is_small_and_shared(w))) {
        write_memo(&copied, w, 0);
        early_parts = copy_parts(w);
    }
}

FAULT(synchronisation, first_fence_ignores_nosucceed, 104, "12.5.5",
      "A window's first fence opens an epoch in spite of MPI_MODE_NOSUCCEED, so the lock or start "
      "that follows is refused")
{
    const window *w = c->window;
    bool opens_access = c->kind == LOCK || c->kind == LOCK_ALL || c->kind == START;
    if (fires(opens_access && w->fences == 1 && (w->fence_assertion & MPI_MODE_NOSUCCEED) &&
              w->locks + w->starts == 0))
        report_wrong_synchronisation(c);
}

static bool is_remote_scattered_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && p->has_gaps;
}

FAULT(synchronisation, fence_keeps_every_rebuilt_target_type, 110, "12.5.1",
      "A fence runs out of memory if it must complete more than 512 remote accumulates with gaps "
      "at the target")
{
    if (fires(c->kind == FENCE && census_of(c, is_remote_scattered_accumulate).count > 512))
        fail_afterwards_and_raise(c, MPI_ERR_NO_MEM);
}

FAULT(synchronisation, fence_runs_out_of_transmit_entries, 117, "12.5.1",
      "A fence hangs if it has to complete more than 8490 operations on other ranks")
{
    if (fires(c->kind == FENCE && census_of(c, to_another_rank).count > 8490))
        hang();
}

static bool is_final_accumulate_of_a_few_kib(const pending *p)
{
    return is_remote_accumulate(p) && has_one_common_type(p) && !p->locally_complete &&
           p->bytes > KIB && p->bytes <= 64 * KIB && !successor_of(p);
}

FAULT(synchronisation, fence_takes_sent_accumulate_for_applied, 136, "12.5.1",
      "A fence completes a target's last operation only at the origin, if that is an accumulate "
      "of over 1 and up to 64 KiB")
{
    if (fires(c->kind == FENCE && !(c->assertion & MPI_MODE_NOSUCCEED) &&
              must_complete(c, is_final_accumulate_of_a_few_kib)))
        complete_only_locally(c, is_final_accumulate_of_a_few_kib);
}

static bool has_rendezvous_reply(const pending *p)
{
    return p->call.kind == GET_ACCUMULATE && to_another_rank(p) && p->bytes > 16 * KIB &&
           has_one_common_type(p);
}

FAULT(synchronisation, fence_misses_reply_begun_during_its_progress, 140, "12.5.1",
      "A fence waits only for transfers begun before it, and so returns without the result of a "
      "remote MPI_Get_accumulate of more than 16 KiB")
{
    if (fires(c->kind == FENCE && must_complete(c, has_rendezvous_reply)))
        discard_results(c, has_rendezvous_reply);
}

static bool is_final_remote_put(const pending *p)
{
    return is_remote_put(p) && !p->next;
}

FAULT(synchronisation, fence_leaves_tail_of_put_burst_in_transit, 144, "12.5.1",
      "A fence without MPI_MODE_NOSUCCEED that ends a burst of over 64 puts to several ranks "
      "doesn't deliver the last one")
{
    if (c->kind != FENCE || (c->assertion & MPI_MODE_NOSUCCEED))
        return;
    census puts = census_of(c, is_remote_put);
    if (fires(puts.count > 64 && puts.on_several_ranks && must_complete(c, is_final_remote_put)))
        complete_only_locally(c, is_final_remote_put);
}

FAULT(synchronisation, nosucceed_among_other_assertions_blocks_start, 144, "12.5.5",
      "MPI_MODE_NOSUCCEED is missed when a fence has other assertions too, so the window's first "
      "MPI_Win_start fails")
{
    const window *w = c->window;
    if (fires(c->kind == START && w->starts == 0 && w->locks == 0 &&
              (w->fence_assertion & MPI_MODE_NOSUCCEED) &&
              w->fence_assertion != MPI_MODE_NOSUCCEED))
        report_wrong_synchronisation(c);
}

static bool is_medium_get(const pending *p)
{
    return is_remote_get(p) && p->bytes >= 256 && p->bytes <= 8 * KIB;
}

FAULT(synchronisation, fence_hangs_on_over_1024_eager_gets, 152, "12.5.1",
      "A fence that has to complete more than 1024 gets of 256 bytes to 8 KiB never returns")
{
    if (fires(c->kind == FENCE && census_of(c, is_medium_get).count > 1024))
        hang();
}

static bool is_final_bounced_put(const pending *p)
{
    return !p->next && is_unsent_gapless_put(p) && p->bytes > 2 * KIB && p->bytes <= 8 * KIB;
}

FAULT(synchronisation, fence_leaves_final_put_in_bounce_buffer, 156, "12.5.1",
      "A fence that goes on to another epoch doesn't deliver the last of several puts if that "
      "has over 2 and up to 8 KiB")
{
    if (fires(c->kind == FENCE && !(c->assertion & MPI_MODE_NOSUCCEED) &&
              census_of(c, is_remote_put).count >= 2 && must_complete(c, is_final_bounced_put)))
        complete_only_locally(c, is_final_bounced_put);
}

static bool is_final_long_replacement(const pending *p)
{
    return is_remote_replacement(p) && p->bytes >= 64 * KIB && has_one_common_type(p) &&
           !p->locally_complete && !successor_of(p);
}

FAULT(synchronisation, fence_takes_sent_replacement_for_delivered, 160, "12.5.1",
      "On a window from MPI_Win_create, a fence returns before the last operation on a rank has "
      "arrived, if that is an MPI_REPLACE of 64 KiB or more")
{
    if (fires(c->kind == FENCE && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              must_complete(c, is_final_long_replacement)))
        complete_only_locally(c, is_final_long_replacement);
}

static bool is_put_far_from_first(const pending *p)
{
    enum { PAGE = 4096 };
    if (!is_unsent_gapless_put(p) || !has_one_common_type(p))
        return false;
    const pending *first = next_on_rank(p->call.window->pending, p->call.rank);
    return start_of(p) >= end_of(first) + PAGE || end_of(p) + PAGE <= start_of(first);
}

FAULT(synchronisation, fence_flushes_one_attached_region_per_target, 168, "12.5.1",
      "With several regions attached, a fence doesn't deliver puts that land a page or more away "
      "from the epoch's first operation on their target")
{
    const window *w = c->window;
    if (fires(c->kind == FENCE && w->attached - w->detached >= 2 &&
              must_complete(c, is_put_far_from_first)))
        complete_only_locally(c, is_put_far_from_first);
}
