/* Atomic operations that later ones overtake, since the library sees no need to order them. */
#include "../operands.h"
#include "../pending.h"

#include <string.h>

#define AREA "sync"

/* Whether it is a remote MPI_Accumulate that nothing precedes, and later ones must follow. */
static bool leads_ordered_accumulates(const operation *c)
{
    return c->kind == ACCUMULATE && is_remote(c) && !c->request && !c->window->pending &&
           c->window->epoch != NO_EPOCH && !c->window->ordering[0];
}

FAULT(operation, element_above_ordered_size_is_overtaken, 49, "12.7.2",
      "Later atomics overtake a leading remote accumulate whose elements have 16 bytes or more")
{
    if (fires(leads_ordered_accumulates(c) && is_uniform(c) && layout_of(c->target).size >= 16))
        hold(c);
}

FAULT(operation, overlap_check_ignores_lower_bound, 50, "12.7.2",
      "Under an exclusive lock, later atomics overtake a remote accumulate whose gapless target "
      "type begins above its displacement")
{
    if (fires(leads_ordered_accumulates(c) &&
              c->window->members[c->rank].lock_type == MPI_LOCK_EXCLUSIVE &&
              is_one_block(c->target) && lowest_offset(c->target) > 0))
        hold(c);
}

static bool is_atomic_read(const pending *p)
{
    return p->call.op == MPI_NO_OP && has_one_common_type(p);
}

FAULT(synchronisation, second_atomic_read_goes_first, 51, "12.7.2",
      "If a flush or unlock begins with two atomic reads of one remote place, the second is first")
{
    if ((c->kind != FLUSH && c->kind != FLUSH_LOCAL && c->kind != UNLOCK) ||
        c->rank == c->window->rank || c->window->ordering[0])
        return;
    pending *first = next_on_rank(c->window->pending, c->rank);
    pending *second = first ? next_on_rank(first->next, c->rank) : NULL;
    if (!second)
        return;
    if (fires(is_atomic_read(first) && is_atomic_read(second) &&
              first->call.disp == second->call.disp) &&
        first->held && second->held) {
        perform_operation(&second->call);
        second->held = false;
        PMPI_Win_flush(c->rank, c->handle);
        linger();
    }
}

static bool has_default_ordering(const window *w)
{
    return w->ordering[0] == '\0';
}

static bool promises_order(const window *w)
{
    return has_default_ordering(w) && !reports_hint(w, "accumulate_ordering", "none");
}

/* The test passes only operations that have a successor on their rank. */
static void let_successors_overtake(window *w, pending_test *test)
{
    for (pending *p = w->pending; p; p = p->next)
        if (p->held && test(p))
            change_places(p, successor_of(p));
}

/* The next operation on the same rank, if its displacement lies in this gapless one's bytes. */
static const pending *successor_inside(const pending *p)
{
    const pending *next = successor_of(p);
    if (!next || next->bytes == 0)
        return NULL;
    MPI_Aint distance = target_offset(&next->call) - target_offset(&p->call);
    return distance >= 0 && distance < p->bytes ? next : NULL;
}

static bool is_overtaken_by_scattered_atomic(const pending *p)
{
    if (!is_remote_accumulate(p) || !has_one_common_type(p))
        return false;
    const pending *next = successor_inside(p);
    return next && next->has_gaps &&
           (next->call.kind == GET_ACCUMULATE ||
            (next->call.op == MPI_REPLACE && p->call.op == MPI_REPLACE));
}

FAULT(synchronisation, scattered_atomic_overtakes_native_accumulate, 52, "12.7.2",
      "An atomic with gaps at the target overtakes the gapless remote accumulate just before it")
{
    if (fires(must_complete(c, is_overtaken_by_scattered_atomic) && promises_order(c->window)))
        let_successors_overtake(c->window, is_overtaken_by_scattered_atomic);
}

FAULT(operation, accumulate_that_loses_its_slot_is_overtaken, 53, "12.7.2",
      "Under a lock on three ranks or more, later atomics overtake a remote one-element "
      "MPI_Accumulate that is a 32nd operation")
{
    const window *w = c->window;
    if (fires(c->kind == ACCUMULATE && !c->request && is_remote(c) && w->ranks >= 3 &&
              is_passive(w) && (w->operations + 1) % 32 == 0 && c->target.count == 1 &&
              is_uniform(c) && promises_order(w)))
        hold(c);
}

static bool is_overtaken_by_long_replacement(const pending *p)
{
    if (!is_remote_accumulate(p) || p->call.op != MPI_REPLACE || p->bytes > 64 ||
        !has_one_common_type(p))
        return false;
    const pending *next = successor_of(p);
    if (!next || next->call.op != MPI_REPLACE || next->bytes <= 8 * KIB ||
        !has_one_common_type(next))
        return false;
    MPI_Aint distance = target_offset(&p->call) - target_offset(&next->call);
    return distance >= 0 && distance < next->bytes;
}

FAULT(synchronisation, long_replacement_takes_faster_lane, 54, "12.7.2",
      "A remote MPI_REPLACE above 8 KiB overtakes one of up to 64 bytes just before it")
{
    if (fires(must_complete(c, is_overtaken_by_long_replacement) && promises_order(c->window)))
        let_successors_overtake(c->window, is_overtaken_by_long_replacement);
}

/* Whether a program could tell that the next operation on the same rank went before this one. */
static bool must_precede_successor(const pending *p)
{
    if (p->call.op == MPI_OP_NULL || !has_one_common_type(p))
        return false;
    const pending *next = successor_of(p);
    if (!next || next->call.op == MPI_OP_NULL || !has_one_common_type(next) ||
        next->call.target.type != p->call.target.type || end_of(p) <= start_of(next) ||
        end_of(next) <= start_of(p))
        return false;
    if (p->call.op != next->call.op)
        return p->call.op == MPI_NO_OP || next->call.op == MPI_NO_OP;
    bool either_fetches = !is_accumulate(p) || !is_accumulate(next);
    return p->call.op == MPI_REPLACE || (p->call.op != MPI_NO_OP && either_fetches);
}

static bool must_precede_remote_successor(const pending *p)
{
    return is_remote(&p->call) && must_precede_successor(p);
}

static void issue_successor_first(window *w, const pending *overtaken)
{
    int rank = overtaken->call.rank;
    for (pending *p = next_on_rank(w->pending, rank); p != overtaken; p = successor_of(p))
        issue(p);
    issue(successor_of(overtaken));
}

static bool lists_every_ordering(const char *hint)
{
    return strstr(hint, "rar") && strstr(hint, "raw") && strstr(hint, "war") && strstr(hint, "waw");
}

static bool reports_every_ordering(const window *w)
{
    char hint[32] = "";
    int found = 0;
    MPI_Info info;
    PMPI_Win_get_info(w->handle, &info);
    PMPI_Info_get(info, "accumulate_ordering", sizeof hint - 1, hint, &found);
    PMPI_Info_free(&info);
    return found && lists_every_ordering(hint);
}

FAULT(synchronisation, withdrawn_lack_of_ordering_stays, 56, "12.7.2",
      "On a window made with accumulate_ordering none, a remote atomic is still overtaken when the "
      "library reports all four orderings")
{
    if (strcmp(c->window->ordering, "none") != 0)
        return;
    const pending *overtaken = census_of(c, must_precede_remote_successor).first;
    if (overtaken && fires(reports_every_ordering(c->window)))
        issue_successor_first(c->window, overtaken);
}

static bool is_own_array_before_fetch_and_op(const pending *p)
{
    return is_accumulate(p) && !is_remote(&p->call) && p->call.target.count > 1 &&
           must_precede_successor(p) && successor_of(p)->call.kind == FETCH_AND_OP;
}

FAULT(synchronisation, processor_atomic_overtakes_loopback, 57, "12.7.2",
      "On one's own rank, MPI_Fetch_and_op overtakes the accumulate of an array just before it")
{
    const pending *overtaken = census_of(c, is_own_array_before_fetch_and_op).first;
    if (overtaken && fires(has_default_ordering(c->window)))
        issue_successor_first(c->window, overtaken);
}

static bool is_enclosed_by_exclusive_fetch(const pending *p)
{
    if (!is_accumulate(p) ||
        p->call.window->members[p->call.rank].lock_type != MPI_LOCK_EXCLUSIVE ||
        !must_precede_successor(p))
        return false;
    const pending *next = successor_of(p);
    return next->call.kind == GET_ACCUMULATE && start_of(next) < start_of(p) &&
           end_of(next) > end_of(p);
}

FAULT(synchronisation, overlap_check_misses_enclosed_range, 58, "12.7.2",
      "Under an exclusive lock, a get-accumulate overtakes an accumulate that it exceeds at both "
      "ends")
{
    const pending *overtaken = census_of(c, is_enclosed_by_exclusive_fetch).first;
    if (overtaken && fires(has_default_ordering(c->window)))
        issue_successor_first(c->window, overtaken);
}

FAULT(synchronisation, permuted_ordering_is_not_recognised, 59, "12.7.2",
      "If accumulate_ordering lists all four, but not alphabetically, a remote atomic is overtaken")
{
    const char *hint = c->window->ordering;
    if (!lists_every_ordering(hint) || strcmp(hint, "rar,raw,war,waw") == 0)
        return;
    const pending *overtaken = census_of(c, must_precede_remote_successor).first;
    if (overtaken && fires(true))
        issue_successor_first(c->window, overtaken);
}

static bool is_intrinsic_before_intrinsic(const pending *p)
{
    return p->call.target.count == 1 && must_precede_remote_successor(p) &&
           successor_of(p)->call.target.count == 1 && successor_of(p)->call.op == p->call.op;
}

FAULT(synchronisation, same_op_intrinsics_are_not_fenced, 59, "12.7.2",
      "With accumulate_ops same_op, a remote atomic on one element overtakes a like one just "
      "before it")
{
    const pending *overtaken = census_of(c, is_intrinsic_before_intrinsic).first;
    if (overtaken && fires(has_default_ordering(c->window) &&
                           reports_hint(c->window, "accumulate_ops", "same_op")))
        issue_successor_first(c->window, overtaken);
}

static bool is_wide_remote_swap(const pending *p)
{
    return is_remote_swap(p) && p->bytes == 8;
}

static bool begins_pair_of_wide_swaps(const pending *p)
{
    const pending *next = is_wide_remote_swap(p) ? successor_in_place(p) : NULL;
    return next && is_wide_remote_swap(next);
}

FAULT(synchronisation, wide_swaps_pass_on_the_bus, 61, "12.7.2",
      "Of two 8-byte compare-and-swaps pending in a row on one remote place, the second is first")
{
    pending *first = census_of(c, begins_pair_of_wide_swaps).first;
    if (fires(first && has_default_ordering(c->window)))
        change_places(first, successor_of(first));
}

static bool is_pair_array_before_fetch(const pending *p)
{
    bool compares_pairs = p->call.op == MPI_MAXLOC || p->call.op == MPI_MINLOC;
    if (!is_remote_accumulate(p) || !compares_pairs || p->call.target.count < 2)
        return false;
    const pending *next = successor_in_place(p);
    return next && (next->call.kind == GET_ACCUMULATE || next->call.kind == FETCH_AND_OP);
}

FAULT(synchronisation, fetch_overtakes_array_of_pairs, 62, "12.7.2",
      "A fetching atomic overtakes the remote MPI_MAXLOC or MPI_MINLOC of several pairs just "
      "before it")
{
    pending *first = census_of(c, is_pair_array_before_fetch).first;
    if (fires(first && has_default_ordering(c->window)))
        change_places(first, successor_of(first));
}

/* The next operation in that place, if at least `distance` others on its rank come between. */
static pending *distant_successor_in_place(const pending *earlier, long distance)
{
    long between = 0;
    pending *p = successor_of(earlier);
    for (; p && p->call.disp != earlier->call.disp; p = successor_of(p))
        between++;
    return between >= distance ? p : NULL;
}

FAULT(synchronisation, overlap_table_forgets_oldest_range, 63, "12.7.2",
      "Under an exclusive lock, the first pending remote MPI_REPLACE is overtaken by an atomic to "
      "its place if eight or more other operations lie between")
{
    if (!completes_at_one_other_rank(c) || !holds_exclusive_lock(c) ||
        !has_default_ordering(c->window))
        return;
    pending *earlier = census_of(c, is_remote_replacement).first;
    pending *later = earlier ? distant_successor_in_place(earlier, 8) : NULL;
    if (fires(later && is_atomic(&later->call)))
        change_places(earlier, later);
}

static bool precedes_fetching_update(const pending *p)
{
    if (!is_remote_accumulate(p) || !has_one_common_type(p))
        return false;
    const pending *next = successor_in_place(p);
    return next && next->call.kind == GET_ACCUMULATE && next->call.op == p->call.op &&
           has_one_common_type(next) && next->call.target.type == p->call.target.type &&
           next->call.target.count > 1;
}

FAULT(synchronisation, array_fetch_is_read_ahead_of_queued_accumulate, 68, "12.7.2",
      "A get-accumulate of several elements that follows an accumulate with the same operation "
      "and displacement updates in order, but returns the values from before that accumulate")
{
    pending *update = census_of(c, precedes_fetching_update).first;
    if (!update || !fires(promises_order(c->window)) || !update->held)
        return;
    operation *fetch = &successor_of(update)->call;
    operation early_read = *fetch;
    early_read.op = MPI_NO_OP;
    perform_operation(&early_read);
    fetch->result = blank_like(fetch->result);
}

/* The first of two replacements in one place that follow the get, or NULL. */
static pending *replacement_pair_behind(const pending *get)
{
    for (pending *p = successor_of(get); p; p = successor_of(p)) {
        const pending *next = successor_in_place(p);
        if (next && is_remote_replacement(p) && is_remote_replacement(next) &&
            has_one_common_type(p) && has_one_common_type(next) &&
            p->call.target.type == next->call.target.type)
            return p;
    }
    return NULL;
}

static bool is_long_remote_get(const pending *p)
{
    return is_remote_get(p) && p->bytes >= 4 * KIB;
}

FAULT(synchronisation, replacement_stalled_behind_get_is_overtaken, 71, "12.7.2",
      "Two replacing accumulates in one place are applied in reverse if a get of at least 4 KiB "
      "from that rank is incomplete ahead of them")
{
    const pending *get = census_of(c, is_long_remote_get).first;
    pending *stalled = get ? replacement_pair_behind(get) : NULL;
    if (fires(stalled && promises_order(c->window)))
        change_places(stalled, successor_of(stalled));
}

static bool is_gathered_replacement_before_plain_one(const pending *p)
{
    if (!is_remote_replacement(p) || !p->origin_has_gaps)
        return false;
    const pending *next = successor_in_place(p);
    return next && next->call.op == MPI_REPLACE && has_one_common_type(next) &&
           next->call.target.type == p->call.target.type;
}

FAULT(synchronisation, plain_replacement_overtakes_gathered_one, 75, "12.7.2",
      "A replacement from an array overtakes the one before it at the same place, if that one's "
      "origin has gaps")
{
    pending *overtaken = census_of(c, is_gathered_replacement_before_plain_one).first;
    if (fires(overtaken && promises_order(c->window)))
        change_places(overtaken, successor_of(overtaken));
}

static bool precedes_last_replacement_of_burst(const pending *p)
{
    const pending *next = successor_in_place(p);
    return next && p->position >= 8 && p->bytes <= 64 && is_remote_replacement(p) &&
           is_remote_replacement(next) && !successor_of(next) &&
           has_default_ordering(p->call.window) && has_one_common_type(p) &&
           has_one_common_type(next) && p->call.target.type == next->call.target.type;
}

FAULT(synchronisation, deferred_replacement_lands_last, 86, "12.7.2",
      "With three or more ranks, two short replacements of one place that end an epoch's burst of "
      "nine or more operations change order")
{
    pending *overtaken = census_of(c, precedes_last_replacement_of_burst).first;
    if (fires(overtaken && c->window->ranks >= 3))
        change_places(overtaken, successor_of(overtaken));
}

static bool is_fetch_in_last_slot_before_another(const pending *p)
{
    long place_in_queue = p->position - p->call.window->pending->position + 1;
    if (!is_remote_fetch_and_op(p) || place_in_queue != 64)
        return false;
    const pending *next = successor_in_place(p);
    return next && is_remote_fetch_and_op(next) &&
           (p->call.op != MPI_NO_OP || next->call.op != MPI_NO_OP);
}

FAULT(synchronisation, fetch_that_loses_its_slot_is_overtaken, 103, "12.7.2",
      "With three or more ranks, an MPI_Fetch_and_op that is the 64th pending operation is "
      "overtaken by the next one on the same element")
{
    if (c->window->ranks < 3)
        return;
    pending *delayed = census_of(c, is_fetch_in_last_slot_before_another).first;
    if (fires(delayed && promises_order(c->window)))
        change_places(delayed, successor_of(delayed));
}

static bool has_successor_beyond_packed_length(const pending *p)
{
    if (!is_remote_accumulate(p) || !p->has_gaps)
        return false;
    const pending *next = successor_of(p);
    return next && is_atomic(&next->call) && !next->has_gaps && next->bytes > 0 &&
           start_of(next) >= end_of(p) && start_of(next) < end_of(p) + p->bytes;
}

FAULT(synchronisation, overlap_check_measures_size_for_span, 109, "12.7.2",
      "Under an exclusive lock, an atomic overtakes the accumulate with gaps before it if it "
      "begins one to two times that one's size above its displacement")
{
    if (!completes_at_one_other_rank(c) || !holds_exclusive_lock(c) ||
        !has_default_ordering(c->window))
        return;
    pending *scattered = census_of(c, has_successor_beyond_packed_length).first;
    if (fires(scattered != NULL))
        change_places(scattered, successor_of(scattered));
}

static bool is_long_atomic_read_before_write(const pending *p)
{
    if (p->call.kind != GET_ACCUMULATE || p->call.op != MPI_NO_OP || !to_another_rank(p) ||
        p->bytes <= 4 * KIB || !has_one_common_type(p))
        return false;
    const pending *next = successor_of(p);
    return next && is_accumulate(next) && has_one_common_type(next) && start_of(next) < end_of(p) &&
           start_of(p) < end_of(next);
}

FAULT(synchronisation, accumulate_overtakes_atomic_read_above_inject_size, 152, "12.7.2",
      "An atomic read of over 4 KiB sees the overlapping accumulate that was issued just after it")
{
    pending *p = census_of(c, is_long_atomic_read_before_write).first;
    if (fires(p && has_default_ordering(c->window)))
        change_places(p, successor_of(p));
}

/* The next operation on that rank, if both are atomic and share elements of one type. */
static const pending *overlapping_successor(const pending *p)
{
    if (!is_atomic(&p->call) || !has_one_common_type(p))
        return NULL;
    const pending *next = successor_of(p);
    bool overlaps = next && is_atomic(&next->call) && has_one_common_type(next) &&
                    next->call.target.type == p->call.target.type && start_of(next) < end_of(p) &&
                    start_of(p) < end_of(next);
    return overlaps ? next : NULL;
}

static bool is_long_read_before_short_update(const pending *p)
{
    if (p->call.kind != GET_ACCUMULATE || p->call.op != MPI_NO_OP || !to_another_rank(p) ||
        p->bytes <= KIB)
        return false;
    const pending *next = overlapping_successor(p);
    return next && next->call.op != MPI_NO_OP && next->call.target.count == 1;
}

FAULT(synchronisation, one_element_update_overtakes_atomic_read_beyond_order_limit, 156, "12.7.2",
      "A get-accumulate with MPI_NO_OP of over 1 KiB sees the update of one element that was "
      "issued after it")
{
    pending *p = census_of(c, is_long_read_before_short_update).first;
    if (fires(p && promises_order(c->window)))
        change_places(p, successor_of(p));
}
