/* Operations that look up the wrong size, unit or memory for their target rank. */
#include "../operands.h"

#include <limits.h>
#include <string.h>

#define AREA "data"

FAULT(operation, uneven_table_of_peers_ends_early, 33, "12.3.4",
      "On a created window of three ranks, a remote get-accumulate on rank 2 goes to rank 1")
{
    const window *w = c->window;
    if (fires(c->kind == GET_ACCUMULATE && w->flavour == MPI_WIN_FLAVOR_CREATE && w->ranks == 3 &&
              c->rank == 2 && is_remote(c) && bytes_of(c->target) > 0 &&
              (w->epoch == FENCE_EPOCH || w->epoch == LOCK_ALL_EPOCH) &&
              w->members[1].size >= w->members[2].size &&
              w->members[1].disp_unit == w->members[2].disp_unit))
        c->rank = 1;
}

FAULT(operation, rank_without_memory_sees_none, 34, "12.2.2",
      "On an allocated window, MPI_Compare_and_swap fails on a caller that has no memory in it")
{
    const window *w = c->window;
    if (fires(c->kind == COMPARE_AND_SWAP && w->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              w->members[w->rank].size == 0))
        refuse_operation(c, MPI_ERR_RMA_RANGE);
}

FAULT(operation, shared_accumulate_uses_first_unit, 29, "12.2.3",
      "On a shared window, an accumulate scales its displacement by rank 0's unit, if smaller")
{
    const window *w = c->window;
    MPI_Aint first = w->members[0].disp_unit, right = w->members[c->rank].disp_unit;
    if (fires(c->kind == ACCUMULATE && w->flavour == MPI_WIN_FLAVOR_SHARED && first < right &&
              c->disp > 0 && is_uniform(c) && c->disp * first % right == 0))
        c->disp = c->disp * first / right;
}

FAULT(operation, mapped_size_is_rounded_to_words, 34, "12.2.2",
      "On an allocated window, a remote put loses what goes to a last, partial 8-byte word")
{
    if (c->kind != PUT || c->window->flavour != MPI_WIN_FLAVOR_ALLOCATE || !is_remote(c) ||
        !is_uniform(c))
        return;
    MPI_Aint size = c->window->members[c->rank].size, room = size / 8 * 8 - target_offset(c);
    if (fires(size > 8 && bytes_of(c->target) > room && window_has(c, 0, bytes_of(c->target))))
        shorten(c, room > 0 ? (int)(room / layout_of(c->target).extent) : 0);
}

FAULT(operation, get_from_own_dynamic_window_fails, 36, "12.3.2",
      "A get from the caller's own part of a dynamic window of several ranks fails")
{
    if (fires(c->kind == GET && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              c->window->ranks > 1 && !is_remote(c) && bytes_of(c->target) > 0))
        refuse_with_null_request(c, MPI_ERR_INTERN);
}

/* Never in a dynamic window, whose regions the origin doesn't know. */
static bool fits_in_window(const operation *c)
{
    return bytes_of(c->target) > 0 && window_has(c, lowest_offset(c->target), span_of(c->target));
}

FAULT(operation, fetch_from_rank_without_memory_is_refused, 37, "12.2.2",
      "MPI_Fetch_and_op is out of range if the caller's own part of an allocated window is empty")
{
    const window *w = c->window;
    if (fires(c->kind == FETCH_AND_OP && w->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              w->members[w->rank].size == 0 && fits_in_window(c)))
        refuse_operation(c, MPI_ERR_RMA_RANGE);
}

FAULT(operation, accumulate_range_check_uses_origin_extent, 38, "12.3.4",
      "An accumulate is refused if its target count times the origin's extent passes the end")
{
    if (c->kind != ACCUMULATE && c->kind != GET_ACCUMULATE)
        return;
    MPI_Aint extent = layout_of(c->origin).extent;
    if (fires(extent > layout_of(c->target).extent && fits_in_window(c) &&
              !window_has(c, 0, c->target.count * extent)))
        refuse_with_null_request(c, MPI_ERR_RMA_RANGE);
}

FAULT(operation, put_scales_displacement_by_type_size, 40, "12.3.1",
      "A put scales its displacement by its type's size, not by the unit of the target's window")
{
    if (c->kind != PUT || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC || !is_uniform(c))
        return;
    MPI_Aint unit = c->window->members[c->rank].disp_unit;
    MPI_Aint offset = c->disp * layout_of(c->target).size, error = offset - target_offset(c);
    if (fires(error != 0 && offset % unit == 0 && window_has(c, error, span_of(c->target))))
        c->disp = offset / unit;
}

FAULT(operation, requested_transfer_misses_attached_memory, 43, "12.3.5",
      "MPI_Rput and MPI_Rget find no attached memory at their address in a dynamic window")
{
    if (fires(c->request && !is_atomic(c) && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC))
        refuse_operation(c, MPI_ERR_RMA_RANGE);
}

static MPI_Aint bytes_below(const window *w, int rank)
{
    MPI_Aint total = 0;
    for (int lower = 0; lower < rank; lower++)
        total += w->members[lower].size;
    return total;
}

FAULT(operation, offset_in_segment_is_an_int, 51, "12.3.1",
      "On an allocated window, a remote put is lost if the ranks below its target have 2 GiB")
{
    if (fires(c->kind == PUT && is_remote(c) && c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              bytes_below(c->window, c->rank) > INT32_MAX && has_data(c->origin)))
        skip_operation(c);
}

FAULT(operation, accumulate_through_leader_has_own_address, 54, "12.3.4",
      "On an allocated window, MPI_Accumulate is lost between two ranks that are both above 0")
{
    if (fires(c->kind == ACCUMULATE && !c->request &&
              c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE && is_remote(c) && c->rank > 0 &&
              c->window->rank > 0 && has_data(c->target)))
        skip_operation(c);
}

FAULT(operation, empty_get_needs_a_key, 55, "12.3.2",
      "A get of no elements fails if its target is another rank that has no memory in the window")
{
    if (fires(c->kind == GET && is_remote(c) && c->window->flavour != MPI_WIN_FLAVOR_DYNAMIC &&
              c->window->members[c->rank].size == 0 && c->target.count == 0))
        refuse_and_raise(c, MPI_ERR_RMA_RANGE);
}

static bool has_world_rank(const window *w, MPI_Aint world_rank)
{
    for (int i = 0; i < w->ranks; i++)
        if (w->members[i].world_rank == world_rank)
            return true;
    return false;
}

static bool target_lacks_an_older_window(const operation *c)
{
    for (const window *older = c->window->next; older; older = older->next)
        if (!has_world_rank(older, c->window->members[c->rank].world_rank))
            return true;
    return false;
}

static bool has_one_unit(const window *w)
{
    for (int i = 1; i < w->ranks; i++)
        if (w->members[i].disp_unit != w->members[0].disp_unit)
            return false;
    return true;
}

FAULT(operation, own_key_is_taken_for_the_peers, 57, "12.3.2",
      "On a created window, a get fails if the caller has an older window that lacks the target")
{
    if (fires(c->kind == GET && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              has_data(c->target) && has_one_unit(c->window) && target_lacks_an_older_window(c)))
        refuse_and_raise(c, MPI_ERR_OTHER);
}

FAULT(null_operation, null_rank_is_asked_for_its_key, 57, "12.3",
      "On an allocated window, MPI_Put fails if its target is MPI_PROC_NULL")
{
    if (fires(c->kind == PUT && !c->request && c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              c->window->epoch != NO_EPOCH && has_data(c->origin)))
        refuse_and_raise(c, MPI_ERR_RANK);
}

static bool fits_at_rank_0(const operation *c)
{
    const member *first = &c->window->members[0];
    return c->disp >= 0 && c->disp * first->disp_unit + bytes_of(c->target) <= first->size;
}

FAULT(operation, injected_put_takes_zero_for_its_peer, 62, "12.3.1",
      "Under MPI_Win_lock_all on a created window, a remote put of up to 16 bytes goes to rank 0")
{
    if (fires(c->kind == PUT && is_remote(c) && c->rank > 0 && c->window->epoch == LOCK_ALL_EPOCH &&
              c->window->flavour == MPI_WIN_FLAVOR_CREATE && is_array(c) &&
              bytes_of(c->target) <= 16 && fits_at_rank_0(c)))
        c->rank = 0;
}

FAULT(operation, put_uses_own_key_after_window_on_subgroup, 84, "12.3.1",
      "A put on a created window with one displacement unit fails if the caller has an older "
      "window open that the target isn't part of")
{
    if (fires(c->kind == PUT && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              target_lacks_an_older_window(c) && has_one_unit(c->window) && has_data(c->target)))
        refuse_and_raise(c, MPI_ERR_OTHER);
}

FAULT(operation, small_accumulate_takes_displacement_for_rank, 102, "12.3.4",
      "Under MPI_Win_lock_all, an accumulate of one element to another rank, at a displacement "
      "that is also a rank above 0, goes to that rank")
{
    if (c->kind != ACCUMULATE || c->request || c->window->epoch != LOCK_ALL_EPOCH ||
        !is_remote(c) || c->disp <= 0 || c->disp >= c->window->ranks || c->disp == c->rank)
        return;
    operation astray = *c;
    astray.rank = (int)c->disp;
    if (fires(c->target.count == 1 && is_array(c) && window_has(&astray, 0, bytes_of(c->target))))
        c->rank = astray.rank;
}

FAULT(operation, high_address_fails_the_sign_check, 111, "12.2.4",
      "On a dynamic window, MPI_Compare_and_swap refuses an address of 2 GiB or more as a "
      "negative displacement")
{
    if (fires(c->kind == COMPARE_AND_SWAP && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              c->disp > INT_MAX))
        refuse_and_raise(c, MPI_ERR_DISP);
}

/* For a target of a predefined type. The places count from the base of the window. */
static void perform_at_places(operation *c, int blocks, const int *lengths, const MPI_Aint *places)
{
    PMPI_Type_create_hindexed(blocks, lengths, places, c->target.type, &c->target.type);
    c->target.count = 1;
    c->disp = 0;
    perform_with_new_target(c);
}

FAULT(operation, second_stripe_lacks_the_displacement, 112, "12.3.2",
      "A remote get of an array of 1 MiB or more reads its second half as if at displacement 0")
{
    if (!fires(c->kind == GET && is_remote(c) && is_array(c) && bytes_of(c->target) >= MIB &&
               c->disp > 0 && c->window->flavour != MPI_WIN_FLAVOR_DYNAMIC))
        return;
    int half = c->target.count / 2;
    int lengths[] = {half, c->target.count - half};
    MPI_Aint places[] = {target_offset(c), half * element_size(c->target)};
    perform_at_places(c, 2, lengths, places);
}

FAULT(operation, fetching_update_has_wrong_key_in_other_half, 114, "12.3.4",
      "On an allocated window of four ranks, a get-accumulate that writes fails between the lower "
      "two and the upper two")
{
    const window *w = c->window;
    if (fires(c->kind == GET_ACCUMULATE && c->op != MPI_NO_OP &&
              c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->ranks == 4 &&
              c->rank / 2 != w->rank / 2 && has_data(c->target)))
        refuse_and_raise(c, MPI_ERR_OTHER);
}

FAULT(operation, new_window_keeps_unit_of_freed_one, 115, "12.3.2",
      "On a rank's only window, a created one, a remote get scales its displacement by the smaller "
      "unit that its target had in a freed window")
{
    enum { PEERS = 8 };
    static MPI_Aint cached_units[PEERS];
    static uint64_t its_case;
    if (its_case != present_case())
        memset(cached_units, 0, sizeof cached_units);
    its_case = present_case();
    if (c->rank >= PEERS)
        return;
    const window *w = c->window;
    MPI_Aint cached = cached_units[c->rank], unit = w->members[c->rank].disp_unit;
    bool is_stale = c->window->flavour == MPI_WIN_FLAVOR_CREATE && w->follows_a_free &&
                    w->older_windows == 0 && is_newest(w) && cached > 0 && cached < unit;
    if (!is_stale)
        cached_units[c->rank] = unit;
    if (fires(is_stale && c->disp > 0 && c->kind == GET && is_remote(c) && is_array(c)))
        perform_at_places(c, 1, (int[]){c->target.count}, (MPI_Aint[]){c->disp * cached});
}

FAULT(operation, dynamic_get_from_self_moves_nothing, 117, "12.3.2",
      "A get from the caller's own part of a dynamic window of several ranks fetches nothing")
{
    if (fires(c->kind == GET && !c->request && !is_remote(c) && c->window->ranks > 1 &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && has_data(c->target)))
        skip_operation(c);
}

FAULT(operation, small_accumulate_addressed_by_world_rank, 118, "12.3.4",
      "An accumulate of at most 8 bytes under MPI_Win_lock_all goes to the window's rank whose "
      "number the target has in MPI_COMM_WORLD")
{
    if (c->kind != ACCUMULATE || c->window->epoch != LOCK_ALL_EPOCH)
        return;
    operation misdirected = *c;
    misdirected.rank = (int)c->window->members[c->rank].world_rank;
    if (fires(misdirected.rank != c->rank && misdirected.rank < c->window->ranks &&
              has_data(c->target) && is_array(c) && bytes_of(c->target) <= 8 &&
              fits_in_window(&misdirected)))
        c->rank = misdirected.rank;
}

FAULT(operation, put_scales_by_element_not_by_larger_unit, 145, "12.3.1",
      "A put to a window whose unit is over 8 bytes scales by the size of its smaller element")
{
    MPI_Aint unit = c->window->members[c->rank].disp_unit;
    if (!fires(c->kind == PUT && c->disp > 0 && unit > 8 && is_array(c) &&
               unit > element_size(c->target) && window_has(c, 0, bytes_of(c->target))))
        return;
    MPI_Aint offset = c->disp * element_size(c->target);
    PMPI_Type_create_hindexed(1, &c->target.count, &offset, c->target.type, &c->target.type);
    c->target.count = 1;
    c->disp = 0;
    perform_with_new_target(c);
}

FAULT(operation, rank_without_memory_cannot_read_rank_zero, 177, "12.2.2",
      "A rank that allocated an empty window takes rank 0's for empty too when it reads from it")
{
    const window *w = c->window;
    if (fires((c->kind == GET || c->kind == FETCH_AND_OP) && c->rank == 0 &&
              w->flavour == MPI_WIN_FLAVOR_ALLOCATE && w->members[w->rank].size == 0 &&
              fits_in_window(c)))
        refuse_and_raise(c, MPI_ERR_RMA_RANGE);
}

FAULT(operation, one_byte_put_to_dynamic_window_is_lost, 177, "12.2.4",
      "A put of a single byte to another rank's attached memory is lost")
{
    if (fires(c->kind == PUT && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && is_remote(c) &&
              has_data(c->target) && has_data(c->origin) &&
              bytes_of(c->origin) == bytes_of(c->target) && bytes_of(c->target) == 1))
        skip_operation(c);
}

FAULT(operation, put_scales_displacement_by_own_smaller_unit, 185, "12.3.1",
      "A put on a created window scales the displacement by the origin's unit, where that divides "
      "the target's")
{
    const window *w = c->window;
    MPI_Aint own = w->members[w->rank].disp_unit, theirs = w->members[c->rank].disp_unit;
    if (!fires(w->flavour == MPI_WIN_FLAVOR_CREATE && own > 0 && own < theirs &&
               theirs % own == 0 && c->disp > 0 && c->kind == PUT && is_remote(c) && is_array(c) &&
               window_has(c, 0, bytes_of(c->target))))
        return;
    MPI_Aint place = c->disp * own;
    c->disp = 0;
    PMPI_Type_create_hindexed(1, &c->target.count, &place, c->target.type, &c->target.type);
    c->target.count = 1;
    perform_with_new_target(c);
}
