/* Updates that reach their target late, twice, or with another's data. */
#include "../operands.h"
#include "../pending.h"

#define AREA "sync"

static bool is_long_strided_put(const pending *p)
{
    return is_remote_put(p) && p->has_gaps && p->bytes >= 2 * KIB && !p->locally_complete;
}

FAULT(synchronisation, flush_all_outruns_pieces_of_strided_put, 98, "12.5.4",
      "MPI_Win_flush_all completes a put of 2 KiB or more with gaps at the target only locally")
{
    if (fires(c->kind == FLUSH_ALL && must_complete(c, is_long_strided_put)))
        complete_only_locally(c, is_long_strided_put);
}

static bool is_small_unsent_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && has_one_common_type(p) && p->bytes >= 256 &&
           p->bytes <= 4 * KIB && !p->locally_complete;
}

FAULT(synchronisation, flush_takes_injected_accumulates_as_delivered, 100, "12.5.4",
      "On a created window, MPI_Win_flush completes only locally if all that it has are "
      "accumulates of 256 bytes to 4 KiB")
{
    if (c->kind != FLUSH || c->window->flavour != MPI_WIN_FLAVOR_CREATE)
        return;
    long injected = census_of(c, is_small_unsent_accumulate).count;
    if (fires(injected > 0 && injected == census_of(c, is_anything).count))
        complete_only_locally(c, is_small_unsent_accumulate);
}

static bool is_final_short_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && has_one_common_type(p) && p->call.target.count > 1 &&
           p->bytes <= 4 * KIB && !successor_of(p);
}

FAULT(synchronisation, unlock_all_gets_no_receipt_for_last_accumulate, 106, "12.5.3",
      "MPI_Win_unlock_all returns before a target's last operation is applied, if that is an "
      "accumulate of several elements and at most 4 KiB")
{
    if (fires(c->kind == UNLOCK_ALL && !c->window->locked_all_unchecked &&
              must_complete(c, is_final_short_accumulate)))
        complete_only_locally(c, is_final_short_accumulate);
}

static bool is_long_scattered_sum(const pending *p)
{
    return is_remote_accumulate(p) && p->call.op == MPI_SUM && p->has_gaps && p->bytes > 32 * KIB;
}

FAULT(synchronisation, lock_release_reenters_finished_sum, 108, "12.5.3",
      "Releasing an exclusive lock applies a remote sum above 32 KiB twice if its target has gaps")
{
    if (c->kind != UNLOCK || !holds_exclusive_lock(c))
        return;
    const pending *sum = census_of(c, is_long_scattered_sum).first;
    if (sum && fires(true) && sum->held) {
        operation again = sum->call;
        perform_operation(&again);
    }
}

static bool is_long_plain_put(const pending *p)
{
    return p && is_remote_put(p) && p->bytes > 8 * KIB && has_one_common_type(p);
}

static bool begins_pair_of_long_puts(const pending *p)
{
    if (!is_long_plain_put(p))
        return false;
    const pending *next = successor_of(p);
    return is_long_plain_put(next) && next->bytes == p->bytes &&
           next->call.origin.base != p->call.origin.base;
}

FAULT(synchronisation, long_puts_draw_the_same_tag, 115, "12.5.2",
      "At MPI_Win_complete, two equally long puts above 8 KiB in a row to one other rank each "
      "deliver the other's data")
{
    pending *first = c->kind == COMPLETE ? census_of(c, begins_pair_of_long_puts).first : NULL;
    if (!first || !fires(true))
        return;
    pending *second = successor_of(first);
    void *first_buffer = first->call.origin.base;
    first->call.origin.base = second->call.origin.base;
    second->call.origin.base = first_buffer;
}

FAULT(operation, last_line_of_shared_put_outlasts_flush, 119, "12.5.4",
      "Under MPI_Win_lock_all on a shared window, the last 64 bytes of a put of 64 to 255 ints "
      "arrive one synchronisation late")
{
    enum { LATE = 64 / sizeof(int) };
    if (c->kind != PUT || c->request || !is_remote(c) || !is_shared(c->window) ||
        c->window->epoch != LOCK_ALL_EPOCH || !all_plain(c, MPI_INT) || !is_array(c))
        return;
    int prompt = c->target.count - LATE;
    MPI_Aint unit = c->window->members[c->rank].disp_unit;
    MPI_Aint prompt_bytes = prompt * (MPI_Aint)sizeof(int);
    if (fires(c->target.count >= 64 && c->target.count < 256 && unit > 0 &&
              prompt_bytes % unit == 0)) {
        operation tail = *c;
        tail.origin = part_of(c->origin, prompt, LATE);
        tail.target.count = LATE;
        tail.disp += prompt_bytes / unit;
        hold_past_next_synchronisation(&tail);
        shorten(c, prompt);
    }
}

static bool is_long_unsent_put(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes > 8 * KIB;
}

static bool is_long_put_to_earlier_target(const pending *p)
{
    if (!is_long_unsent_put(p))
        return false;
    int latest_target = p->call.rank;
    for (const pending *later = p->next; later; later = later->next)
        if (is_long_unsent_put(later))
            latest_target = later->call.rank;
    return latest_target != p->call.rank;
}

FAULT(synchronisation, flush_all_follows_only_latest_long_copy, 126, "12.5.4",
      "MPI_Win_flush_all completes puts of more than 8 KiB remotely only at the target of the "
      "latest one")
{
    if (fires(c->kind == FLUSH_ALL && must_complete(c, is_long_put_to_earlier_target)))
        complete_only_locally(c, is_long_put_to_earlier_target);
}

static bool is_bounce_buffered_put(const pending *p)
{
    return is_unsent_gapless_put(p) && !p->has_gaps && p->bytes > 128 && p->bytes <= 4 * KIB;
}

FAULT(synchronisation, shared_unlock_leaves_put_in_bounce_buffer, 133, "12.5.3",
      "On a window from MPI_Win_create, releasing a shared lock completes a put of 129 bytes to "
      "4 KiB only at its origin")
{
    const window *w = c->window;
    if (fires(c->kind == UNLOCK && w->locks_held == 1 && !holds_exclusive_lock(c) &&
              w->flavour == MPI_WIN_FLAVOR_CREATE && must_complete(c, is_bounce_buffered_put)))
        complete_only_locally(c, is_bounce_buffered_put);
}

FAULT(operation, queued_tail_of_long_put_escapes_completion, 134, "12.5.4",
      "Of a passive put of more than 128 KiB behind another operation on the same rank, the next "
      "flush or unlock completes only the first 128 KiB")
{
    const MPI_Aint sent_at_once = 128 * KIB;
    const window *w = c->window;
    MPI_Aint unit = w->members[c->rank].disp_unit;
    if (!fires(c->kind == PUT && !c->request && is_remote(c) && is_passive(w) &&
               w->locks_held <= 1 && is_array(c) && bytes_of(c->target) > sent_at_once &&
               sent_at_once % unit == 0 && sent_at_once % element_size(c->target) == 0 &&
               next_on_rank(w->pending, c->rank)))
        return;
    operation head = *c;
    shorten(&head, (int)(sent_at_once / element_size(c->target)));
    perform_operation(&head);
    c->target.count -= head.target.count;
    c->origin = part_of(c->origin, head.target.count, c->target.count);
    c->disp += sent_at_once / unit;
    hold_past_next_synchronisation(c);
    c->status = head.status;
}

static bool is_medium_plain_put(const pending *p)
{
    return is_unsent_gapless_put(p) && has_one_common_type(p) && p->bytes > 256 &&
           p->bytes <= 4 * KIB;
}

FAULT(synchronisation, unlock_all_leaves_put_in_bounce_buffer, 136, "12.5.3",
      "MPI_Win_unlock_all returns before puts of 257 bytes to 4 KiB have reached their targets")
{
    if (fires(c->kind == UNLOCK_ALL && must_complete(c, is_medium_plain_put)))
        complete_only_locally(c, is_medium_plain_put);
}

static bool is_unsent_plain_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && has_one_common_type(p) && !p->locally_complete;
}

static bool is_acknowledged(const pending *p)
{
    return !is_unsent_plain_accumulate(p);
}

static bool is_trailing_accumulate(const pending *p)
{
    return is_unsent_plain_accumulate(p) && !is_followed_by(p, is_acknowledged, p->call.rank);
}

FAULT(synchronisation, flush_stops_at_last_puts_acknowledgement, 140, "12.5.4",
      "MPI_Win_flush takes the acknowledgement of its last put for that of everything, and "
      "completes the accumulates that trail it only at the origin")
{
    if (fires(c->kind == FLUSH && must_complete(c, is_remote_put) &&
              must_complete(c, is_trailing_accumulate)))
        complete_only_locally(c, is_trailing_accumulate);
}

static bool is_accumulate_in_software(const pending *p)
{
    MPI_Op op = p->call.op;
    return is_remote_accumulate(p) && (op == MPI_PROD || op == MPI_MINLOC || op == MPI_MAXLOC);
}

FAULT(synchronisation, unlock_all_misses_software_accumulates, 144, "12.5.3",
      "MPI_Win_unlock_all doesn't wait for accumulates with MPI_PROD, MPI_MINLOC or MPI_MAXLOC to "
      "reach their targets")
{
    if (fires(c->kind == UNLOCK_ALL && must_complete(c, is_accumulate_in_software)))
        complete_only_locally(c, is_accumulate_in_software);
}

FAULT(synchronisation, dynamic_flush_needs_a_region_of_its_own, 144, "12.5.4",
      "On a dynamic window, the flushes of a rank that has attached nothing don't deliver its puts")
{
    const window *w = c->window;
    if (fires((c->kind == FLUSH || c->kind == FLUSH_ALL) && w->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              w->attached == 0 && must_complete(c, is_remote_put)))
        complete_only_locally(c, is_remote_put);
}

static bool is_unsent_put_of_one_derived_block(const pending *p)
{
    return is_unsent_gapless_put(p) && !p->has_gaps && p->bytes > 64 && p->call.origin.count == 1 &&
           p->call.target.count == 1;
}

FAULT(synchronisation, unlock_all_skips_delivery_of_contiguous_type_put, 152, "12.5.3",
      "On an allocated window, MPI_Win_unlock_all completes only locally a put of one item of a "
      "gapless type of over 64 bytes")
{
    if (fires(c->kind == UNLOCK_ALL && c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              must_complete(c, is_unsent_put_of_one_derived_block)))
        complete_only_locally(c, is_unsent_put_of_one_derived_block);
}

/* Too long for a command's own bytes, and with nothing behind it that would push it through. */
static bool is_last_injected_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && p->bytes > 128 && p->bytes <= 4 * KIB &&
           !p->locally_complete && !successor_of(p);
}

FAULT(synchronisation, flush_all_leaves_injected_accumulate_in_targets_queue, 152, "12.5.4",
      "On a created window, MPI_Win_flush_all completes only locally an accumulate of 129 bytes to "
      "4 KiB that is the last operation on its target")
{
    if (fires(c->kind == FLUSH_ALL && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              must_complete(c, is_last_injected_accumulate)))
        complete_only_locally(c, is_last_injected_accumulate);
}

static bool is_final_rendezvous_put(const pending *p)
{
    return is_remote_put(p) && p->bytes >= 256 * KIB && has_one_common_type(p) &&
           p->call.origin.count == p->call.target.count && !successor_of(p);
}

FAULT(synchronisation, completion_notice_overtakes_last_page_of_large_put, 156, "12.5.2",
      "If a start epoch ends with a put of 256 KiB or more, the target's wait returns without "
      "its last 4 KiB")
{
    pending *p = c->kind == COMPLETE ? census_of(c, is_final_rendezvous_put).first : NULL;
    if (p && fires(true)) {
        int count = p->call.target.count;
        shorten(&p->call, count - (int)(4 * KIB / (p->bytes / count)));
    }
}

static bool is_deferred_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && p->has_gaps && !p->origin_has_gaps && p->bytes >= 4 * KIB &&
           !p->locally_complete;
}

FAULT(synchronisation, flush_counts_before_deferred_scattered_accumulate_is_issued, 156, "12.5.4",
      "MPI_Win_flush doesn't wait for an accumulate that scatters 4 KiB or more over a target "
      "with gaps")
{
    if (fires(c->kind == FLUSH && must_complete(c, is_deferred_accumulate)))
        complete_only_locally(c, is_deferred_accumulate);
}

static bool is_final_put_on_later_target(const pending *p)
{
    return is_unsent_gapless_put(p) && p->position > 1 &&
           p->call.rank != p->call.window->first_target && !successor_of(p);
}

FAULT(synchronisation, complete_overtakes_last_put_to_later_targets, 160, "12.5.2",
      "On a window from MPI_Win_create, MPI_Win_complete for three or more targets lets all but "
      "the first end their exposure without the last put")
{
    const window *w = c->window;
    if (fires(c->kind == COMPLETE && w->flavour == MPI_WIN_FLAVOR_CREATE && w->targets >= 3 &&
              must_complete(c, is_final_put_on_later_target)))
        leave_incomplete(c, is_final_put_on_later_target);
}

static bool is_bounced_put(const pending *p)
{
    return is_unsent_gapless_put(p) && has_one_common_type(p) && p->bytes > 4 * KIB &&
           p->bytes <= 8 * KIB;
}

FAULT(synchronisation, unlock_leaves_put_in_bounce_buffer, 164, "12.5.3",
      "MPI_Win_unlock returns while a put of over 4 and up to 8 KiB has only reached a bounce "
      "buffer, unless the window is shared")
{
    if (fires(c->kind == UNLOCK && !is_shared(c->window) && must_complete(c, is_bounced_put)))
        complete_only_locally(c, is_bounced_put);
}

static bool is_scattering_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && p->has_gaps && !p->origin_has_gaps && !p->locally_complete;
}

FAULT(synchronisation, unlock_all_overlooks_counter_of_scattering_accumulates, 176, "12.5.3",
      "MPI_Win_unlock_all completes only locally when all that is pending is remote accumulates "
      "from contiguous buffers into targets with gaps")
{
    /* A late operation could miss a dynamic window's memory, which may be detached by then. */
    if (c->kind != UNLOCK_ALL || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return;
    long scattering = census_of(c, is_scattering_accumulate).count;
    if (fires(scattering > 0 && scattering == census_of(c, is_anything).count))
        complete_only_locally(c, is_scattering_accumulate);
}

static bool is_final_medium_accumulate(const pending *p)
{
    return is_remote_accumulate(p) && has_one_common_type(p) && p->bytes > 128 &&
           p->bytes <= 4 * KIB && !successor_of(p);
}

FAULT(synchronisation, shared_unlock_leaves_final_accumulate_in_bounce_buffer, 180, "12.5.3",
      "Releasing a shared lock doesn't complete the epoch's last operation at the target if that "
      "is an accumulate of 129 bytes to 4 KiB")
{
    if (fires(c->kind == UNLOCK && c->rank != c->window->rank && !holds_exclusive_lock(c) &&
              must_complete(c, is_final_medium_accumulate)))
        complete_only_locally(c, is_final_medium_accumulate);
}

static bool is_injected_after_larger_put(const pending *p)
{
    if (!is_unsent_gapless_put(p) || p->has_gaps || p->bytes > 64)
        return false;
    const pending *first = next_on_rank(p->call.window->pending, p->call.rank);
    return is_remote_put(first) && first->bytes > 64;
}

FAULT(synchronisation, flush_does_not_count_injected_puts, 192, "12.5.4",
      "On a created window, MPI_Win_flush waits for a larger first put, but completes the puts of "
      "up to 64 bytes behind it only at the origin")
{
    if (fires(c->kind == FLUSH && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              must_complete(c, is_injected_after_larger_put)))
        complete_only_locally(c, is_injected_after_larger_put);
}

static bool is_put_of_2_to_8_kib(const pending *p)
{
    return is_unsent_gapless_put(p) && p->bytes > 2 * KIB && p->bytes <= 8 * KIB;
}

FAULT(synchronisation, unlock_all_leaves_medium_puts_in_bounce_buffers, 196, "12.5.3",
      "On a created window, MPI_Win_unlock_all completes puts of over 2 and up to 8 KiB only at "
      "the origin")
{
    if (fires(c->kind == UNLOCK_ALL && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              must_complete(c, is_put_of_2_to_8_kib)))
        complete_only_locally(c, is_put_of_2_to_8_kib);
}
