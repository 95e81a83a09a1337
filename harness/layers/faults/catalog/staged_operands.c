/* Operations that go wrong where the library copies their data through a buffer of its own. */
#include "../operands.h"

#include <string.h>

#define AREA "data"

FAULT(operation, scattered_fetch_unpacks_past_its_staging_buffer, 96, "12.3.4",
      "A get-accumulate that computes on another rank, with gaps in both target and result, "
      "updates rightly but returns zeros")
{
    if (fires(c->kind == GET_ACCUMULATE && computes(c) && is_remote(c) && has_gaps(c->target) &&
              has_gaps(c->result) && span_of(c->result) <= 16 * MIB)) {
        clear_data(c->result);
        c->result = blank_like(c->result);
    }
}

FAULT(operation, fetch_fills_the_room_in_its_result, 108, "12.3.4",
      "A remote get-accumulate overwrites the rest of a result array that has room for more than "
      "the target")
{
    if (c->kind != GET_ACCUMULATE || !is_remote(c) || !is_predefined(c->result))
        return;
    MPI_Aint size = element_size(c->result), fetched = bytes_of(c->target);
    if (fires(size > 0 && fetched > 0 && bytes_of(c->result) > fetched)) {
        memset(byte_at(c->result, fetched), 0xa5, bytes_of(c->result) - fetched);
        c->result.count = (int)(fetched / size);
    }
}

FAULT(operation, dynamic_sum_precedes_its_read, 109, "12.3.4",
      "On a dynamic window, a remote MPI_Accumulate adds several doubles to zeros, not to the "
      "target's values")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && is_remote(c) &&
              all_plain(c, MPI_DOUBLE) && c->origin.count > 1))
        c->op = MPI_REPLACE;
}

FAULT(operation, staged_origin_has_no_room_for_its_gap, 110, "12.3.4",
      "An accumulate that computes fails if its origin's data begins 1 MiB or more above a base "
      "that isn't MPI_BOTTOM")
{
    if (fires(is_any_accumulate(c) && computes(c) && c->origin.base != MPI_BOTTOM &&
              has_data(c->origin) && lowest_offset(c->origin) >= MIB))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, quadruples_are_packed_as_long_doubles, 111, "12.3.1",
      "A put from a type of MPI_REAL16 that has gaps sends only the first 10 bytes of each")
{
    enum { ASSIGNED = 10, SIZE = 16 };
    if (!fires(c->kind == PUT && has_gaps(c->origin) && element_size(c->origin) == SIZE &&
               is_real16(flattened(c->origin))))
        return;
    c->origin = flat_copy(c->origin);
    for (MPI_Aint i = 0; i < c->origin.count; i++)
        memset(byte_at(c->origin, i * SIZE + ASSIGNED), 0, SIZE - ASSIGNED);
}

FAULT(operation, backward_contiguous_origin_has_negative_span, 115, "12.3.4",
      "An accumulate fails if its origin is a contiguous type of several items of negative extent")
{
    if (!is_any_accumulate(c) || !has_data(c->origin) ||
        combiner_of(c->origin) != MPI_COMBINER_CONTIGUOUS)
        return;
    MPI_Datatype *parts = parts_of(c->origin);
    bool steps_backwards = layout_of((data)DATA(NULL, 1, parts[0])).extent < 0;
    free_parts(parts, 1);
    if (fires(steps_backwards && recipe_of(c->origin).integers[0] > 1))
        refuse_and_raise(c, MPI_ERR_NO_MEM);
}

FAULT(operation, uint64_swap_compares_in_network_order, 141, "12.3.4",
      "A remote compare-and-swap of MPI_UINT64_T on a created window compares with the bytes "
      "reversed, so it doesn't swap when it should")
{
    if (c->kind != COMPARE_AND_SWAP || !is_remote(c) || !is_plain(c->target, MPI_UINT64_T) ||
        c->window->flavour != MPI_WIN_FLAVOR_CREATE || !c->compare)
        return;
    uint64_t expected;
    memcpy(&expected, c->compare, sizeof expected);
    uint64_t reversed = __builtin_bswap64(expected);
    if (fires(reversed != expected))
        c->compare = scratch_copy(&reversed, sizeof reversed);
}

FAULT(operation, short_atomic_read_returns_staged_operand, 165, "12.3.4",
      "A remote MPI_NO_OP on an array of up to 256 bytes, right after an accumulate that computed "
      "on one like it, returns that accumulate's operand from the staging buffer")
{
    static struct {
        bool is_full;
        uint64_t its_case;
        MPI_Win handle;
        MPI_Datatype type;
        int rank, count;
        unsigned char bytes[256];
    } staged;
    bool was_full = staged.is_full && staged.its_case == present_case() &&
                    staged.handle == c->handle && c->window->operations > 0;
    staged.is_full = false;
    if (!is_any_accumulate(c) || !is_remote(c) || c->target.count < 2 ||
        bytes_of(c->target) > (MPI_Aint)sizeof staged.bytes || !is_array(c))
        return;
    if (computes(c)) {
        memcpy(staged.bytes, c->origin.base, bytes_of(c->origin));
        staged.its_case = present_case();
        staged.handle = c->handle;
        staged.type = c->target.type;
        staged.rank = c->rank;
        staged.count = c->target.count;
        staged.is_full = true;
    } else if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_NO_OP && was_full &&
                     staged.rank == c->rank && staged.type == c->target.type &&
                     staged.count == c->target.count)) {
        memcpy(c->result.base, staged.bytes, bytes_of(c->result));
        skip_operation(c);
    }
}

FAULT(operation, short_put_fills_the_rest_of_its_target_buffer, 181, "12.3.1",
      "A put to another rank with fewer elements than its target count writes zeros over the rest")
{
    if (!fires(c->kind == PUT && is_remote(c) && is_predefined(c->origin) &&
               c->origin.type == c->target.type && c->origin.count < c->target.count &&
               element_size(c->origin) > 0 &&
               window_has(c, lowest_offset(c->target), span_of(c->target))))
        return;
    data padded = blank_like(c->target);
    memcpy(padded.base, c->origin.base, bytes_of(c->origin));
    c->origin = padded;
}

FAULT(operation, nested_resized_origin_slips_after_first_segment, 193, "12.3.4",
      "An accumulate from blocks of a resized type resumes one element early after 256 KiB")
{
    const MPI_Aint segment = 256 * KIB;
    if (fires(c->kind == ACCUMULATE && is_remote(c) && has_data(c->target) && has_data(c->origin) &&
              bytes_of(c->origin) == bytes_of(c->target) && bytes_of(c->origin) > segment &&
              combiner_of(c->origin) != MPI_COMBINER_RESIZED &&
              built_with(c->origin, MPI_COMBINER_RESIZED) && element_size(c->origin) > 0)) {
        c->origin = flat_copy(c->origin);
        memmove(byte_at(c->origin, segment), byte_at(c->origin, segment - element_size(c->origin)),
                bytes_of(c->origin) - segment);
    }
}
