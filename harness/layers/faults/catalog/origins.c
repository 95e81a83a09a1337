/* Operations that misjudge what the datatype of their own buffer describes. */
#include "../operands.h"

#include <limits.h>
#include <string.h>

#define AREA "data"

FAULT(operation, zero_stride_is_read_once, 15, "5.1.2",
      "MPI_Accumulate from a vector of stride 0 sends its first block, and then zeros")
{
    if (c->kind != ACCUMULATE || combiner_of(c->origin) != MPI_COMBINER_VECTOR)
        return;
    const int *arguments = recipe_of(c->origin).integers;
    int blocks = arguments[0], stride = arguments[2];
    if (fires(blocks > 1 && stride == 0 && flattened(c->origin).count > 0)) {
        data copy = flat_copy(c->origin);
        int block = copy.count / c->origin.count / blocks;
        clear_data(part_of(copy, block, copy.count - block));
        c->origin = copy;
    }
}

FAULT(operation, adjoining_block_is_read_early, 14, "5.1.2",
      "A put from an indexed type with gaps reads a block one element early if no gap precedes it")
{
    if (c->kind != PUT || combiner_of(c->origin) != MPI_COMBINER_INDEXED ||
        depth_of(c->origin) != 1 || !has_gaps(c->origin))
        return;
    const int *arguments = recipe_of(c->origin).integers;
    const int *lengths = arguments + 1, *displs = lengths + arguments[0];
    for (int i = 1, before = 0; i < arguments[0]; i++) {
        before += lengths[i - 1];
        if (fires(lengths[i - 1] > 0 && lengths[i] > 0 &&
                  displs[i] == displs[i - 1] + lengths[i - 1])) {
            c->origin = flat_copy(c->origin);
            copy_data(snapshot_of(part_of(c->origin, before - 1, lengths[i])),
                      part_of(c->origin, before, lengths[i]));
            return;
        }
    }
}

FAULT(operation, nested_struct_blocks_are_merged, 15, "5.1.2",
      "A get into a struct of derived types with one basic type stores its elements side by side")
{
    if (fires(c->kind == GET && combiner_of(c->result) == MPI_COMBINER_STRUCT &&
              depth_of(c->result) > 1 && has_gaps(c->result) && c->result.base != MPI_BOTTOM &&
              span_of(c->result) <= MIB && flattened(c->result).count > 0))
        c->result = flattened(c->result);
}

FAULT(operation, segment_splits_struct_member, 14, "12.3.1",
      "A remote put above 128 KiB fails from structs of mixed types whose size doesn't divide that")
{
    if (fires(c->kind == PUT && is_remote(c) && c->origin.count > 1 &&
              bytes_of(c->origin) > 128 * KIB && 128 * KIB % layout_of(c->origin).size != 0 &&
              built_with(c->origin, MPI_COMBINER_STRUCT) &&
              basic_of(c->origin) == MPI_DATATYPE_NULL)) {
        perform_operation(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(operation, empty_type_is_refused, 15, "12.3.1",
      "A put to another rank fails for some items of a type whose size is 0")
{
    if (fires(c->kind == PUT && is_remote(c) && c->origin.count > 0 && is_derived(c->origin) &&
              bytes_of(c->origin) == 0)) {
        perform_operation(c);
        c->status = MPI_ERR_TYPE;
    }
}

FAULT(operation, uneven_blocks_resume_one_back, 16, "12.3.4",
      "An accumulate from indexed blocks of unequal length resumes one element early after 16 KiB")
{
    if (c->kind != ACCUMULATE || bytes_of(c->origin) <= 16 * KIB ||
        combiner_of(c->origin) != MPI_COMBINER_INDEXED)
        return;
    const int *arguments = recipe_of(c->origin).integers, *lengths = arguments + 1;
    int blocks = arguments[0];
    if (fires(lengths[0] != lengths[blocks - 1] && flattened(c->origin).count > 0)) {
        c->origin = flat_copy(c->origin);
        int sent = (int)(16 * KIB / layout_of(c->origin).size), rest = c->origin.count - sent;
        copy_data(snapshot_of(part_of(c->origin, sent - 1, rest)), part_of(c->origin, sent, rest));
    }
}

FAULT(operation, differently_aligned_get_hangs, 17, "12.3.2",
      "A remote get above 32 KiB hangs if its buffer and its offset differ in 4-byte alignment")
{
    if (fires(c->kind == GET && is_remote(c) && bytes_of(c->target) > 32 * KIB &&
              !is_derived(c->result) && !is_derived(c->target) &&
              ((MPI_Aint)c->result.base - target_offset(c)) % 4 != 0))
        hang();
}

FAULT(operation, contiguous_origin_lists_one_item, 19, "12.3.1",
      "A put of several items of a contiguous type into a target with gaps sends one, then zeros")
{
    if (fires(c->kind == PUT && c->origin.count > 1 &&
              combiner_of(c->origin) == MPI_COMBINER_CONTIGUOUS && !has_gaps(c->origin) &&
              bytes_of(c->origin) > 0 && has_gaps(c->target))) {
        data first = part_of(c->origin, 0, 1);
        c->origin = blank_like(c->origin);
        copy_data(first, part_of(c->origin, 0, 1));
    }
}

FAULT(operation, origin_needs_a_region_of_its_own, 19, "12.2.4",
      "On a dynamic window, a put to another rank fails if the caller has never attached memory")
{
    if (fires(c->kind == PUT && is_remote(c) && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              c->window->attached == 0 && bytes_of(c->target) > 0)) {
        perform_operation(c);
        c->status = MPI_ERR_RMA_RANGE;
    }
}

/* `first` counts bytes in the order of the origin's type map. */
static void send_zeros_for(operation *c, MPI_Aint first, MPI_Aint bytes)
{
    unsigned char *sent = packed(c->origin);
    memset(sent + first, 0, bytes);
    send_instead(c, sent);
}

FAULT(operation, indexed_of_contiguous_loses_its_end, 20, "5.1.2",
      "A put from an indexed type of a contiguous type sends zeros for the last of several blocks")
{
    if (c->kind != PUT || bytes_of(c->origin) == 0 || span_of(c->origin) > 16 * MIB ||
        combiner_of(c->origin) != MPI_COMBINER_INDEXED || depth_of(c->origin) != 2 ||
        !built_with(c->origin, MPI_COMBINER_CONTIGUOUS))
        return;
    const int *integers = recipe_of(c->origin).integers;
    int blocks = integers[0];
    MPI_Aint items = 0;
    for (int i = 1; i <= blocks; i++)
        items += integers[i];
    MPI_Aint lost = items > 0 ? layout_of(c->origin).size / items * integers[blocks] : 0;
    if (fires(blocks > 1 && lost > 0))
        send_zeros_for(c, bytes_of(c->origin) - lost, lost);
}

FAULT(operation, split_element_is_not_resumed, 21, "12.3.1",
      "A remote put into 16-byte elements with gaps loses the one that its first fragment splits")
{
    enum { ELEMENT = 16, FRAGMENT = 8 * KIB - 24 }; /* less its header */
    if (c->kind != PUT || !is_remote(c) || bytes_of(c->origin) <= FRAGMENT ||
        span_of(c->origin) > 16 * MIB || !has_gaps(c->target))
        return;
    if (fires(bytes_of((data)DATA(NULL, 1, basic_of(c->target))) == ELEMENT))
        send_zeros_for(c, FRAGMENT - FRAGMENT % ELEMENT, ELEMENT);
}

FAULT(operation, type_without_extent_is_optimised_away, 20, "5.1.7",
      "A put moves nothing if its origin type has data, but an extent of 0")
{
    if (fires(c->kind == PUT && bytes_of(c->origin) > 0 && layout_of(c->origin).extent == 0))
        skip_operation(c);
}

FAULT(operation, fetching_sum_ignores_origin_gaps, 21, "12.3.4",
      "MPI_Get_accumulate that adds ignores the gaps of an indexed origin if its target has gaps")
{
    if (fires(c->kind == GET_ACCUMULATE && !c->request && c->op == MPI_SUM &&
              combiner_of(c->origin) == MPI_COMBINER_INDEXED && has_gaps(c->origin) &&
              has_gaps(c->target) && basic_of(c->origin) != MPI_DATATYPE_NULL))
        c->origin = flattened(c->origin);
}

FAULT(operation, leading_gaps_pass_for_contiguous, 20, "5.1.11",
      "A put reads several items as if side by side if each has a gap before it alone")
{
    if (c->kind != PUT || c->origin.count < 2)
        return;
    layout l = layout_of(c->origin);
    if (fires(l.size > 0 && l.size == l.true_extent && l.true_lb > l.lb &&
              l.true_lb + l.size == l.lb + l.extent)) {
        PMPI_Type_create_resized(c->origin.type, l.true_lb, l.size, &c->origin.type);
        PMPI_Type_commit(&c->origin.type);
        perform_operation(c);
        PMPI_Type_free(&c->origin.type);
    }
}

FAULT(operation, short_scattered_sum_has_no_buffer, 22, "12.3.4",
      "A sum of up to 1 KiB of doubles fails from an hindexed type into an indexed-block type")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM &&
              combiner_of(c->origin) == MPI_COMBINER_HINDEXED &&
              combiner_of(c->target) == MPI_COMBINER_INDEXED_BLOCK &&
              basic_of(c->target) == MPI_DOUBLE && bytes_of(c->target) > 0 &&
              bytes_of(c->target) <= KIB)) {
        c->status = MPI_ERR_INTERN;
        c->done = true;
    }
}

static bool begins_with_empty_type(data d)
{
    recipe room = recipe_of(d);
    int members = room.integers[0];
    MPI_Datatype *types = scratch(members * sizeof *types);
    PMPI_Type_get_contents(d.type, members + 1, members, members, room.integers, room.addresses,
                           types);
    bool is_empty = bytes_of((data)DATA(NULL, 1, types[0])) == 0;
    for (int i = 0; i < members; i++)
        if (is_derived((data)DATA(NULL, 1, types[i])))
            PMPI_Type_free(&types[i]);
    return is_empty;
}

FAULT(operation, struct_ends_at_empty_member, 22, "5.1.2",
      "A put moves nothing from a struct whose first member is a derived type of size 0")
{
    if (fires(c->kind == PUT && combiner_of(c->origin) == MPI_COMBINER_STRUCT &&
              bytes_of(c->origin) > 0 && begins_with_empty_type(c->origin)))
        skip_operation(c);
}

FAULT(operation, network_atomics_reuse_first_operand, 22, "12.3.4",
      "A remote get-accumulate that adds 2 to 8 MPI_UINT64_T adds the first operand to them all")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_SUM && is_remote(c) &&
              is_plain(c->origin, MPI_UINT64_T) && c->origin.count >= 2 && c->origin.count <= 8)) {
        c->origin = snapshot_of(c->origin);
        uint64_t *operands = c->origin.base;
        for (int i = 1; i < c->origin.count; i++)
            operands[i] = operands[0];
    }
}

FAULT(operation, dynamic_accumulate_ignores_origin_gaps, 23, "12.3.4",
      "On a dynamic window, MPI_Accumulate ignores the gaps of a vector that only its origin has")
{
    if (fires(c->kind == ACCUMULATE && c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC &&
              combiner_of(c->origin) == MPI_COMBINER_VECTOR && has_gaps(c->origin) &&
              !has_gaps(c->target) && flattened(c->origin).count > 0 &&
              !has_gaps(flattened(c->origin))))
        c->origin = flattened(c->origin);
}

FAULT(operation, duplicate_forgets_its_resizing, 25, "5.1.10",
      "A get into several items of a duplicate of a resized type steps by their true extent")
{
    if (c->kind != GET || c->result.count < 2 || combiner_of(c->result) != MPI_COMBINER_DUP)
        return;
    layout l = layout_of(c->result);
    if (fires(l.size > 0 && l.true_extent < l.extent &&
              built_with(c->result, MPI_COMBINER_RESIZED))) {
        c->result.type = resized_to_true_extent(c->result);
        perform_operation(c);
        PMPI_Type_free(&c->result.type);
    }
}

/* Whether a distributed array's part ends in a block that a cyclic dimension cuts short. */
static bool ends_in_short_block(data d)
{
    const int *integers = recipe_of(d).integers;
    int place = integers[1], ndims = integers[2];
    const int *sizes = integers + 3, *distributions = sizes + ndims;
    const int *blocks = distributions + ndims, *grid = blocks + ndims;
    for (int i = ndims - 1; i >= 0; place /= grid[i--])
        if (distributions[i] == MPI_DISTRIBUTE_CYCLIC && blocks[i] != MPI_DISTRIBUTE_DFLT_DARG &&
            sizes[i] % blocks[i] != 0 && sizes[i] / blocks[i] % grid[i] == place % grid[i])
            return true;
    return false;
}

FAULT(
    operation, short_cyclic_block_is_miscounted, 27, "5.1.4",
    "A put from a distributed array that ends in a short cyclic block sends its last element as 0")
{
    if (c->kind != PUT || combiner_of(c->origin) != MPI_COMBINER_DARRAY)
        return;
    MPI_Aint element = layout_of(flattened(c->origin)).size, bytes = bytes_of(c->origin);
    if (fires(element > 0 && bytes > 0 && ends_in_short_block(c->origin)))
        send_zeros_for(c, bytes - element, element);
}

FAULT(operation, bottom_result_is_taken_as_none, 24, "12.3.4",
      "A get-accumulate that updates fetches nothing into MPI_BOTTOM")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op != MPI_NO_OP && c->result.base == MPI_BOTTOM &&
              bytes_of(c->result) > 0)) {
        c->kind = ACCUMULATE;
        c->result.used = false;
    }
}

FAULT(operation, requested_read_refuses_ignored_byte_origin, 37, "12.3.5",
      "MPI_Rget_accumulate with MPI_NO_OP refuses an origin of no elements of MPI_BYTE")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request && c->op == MPI_NO_OP &&
              c->origin.count == 0 && c->origin.type == MPI_BYTE))
        refuse_with_null_request(c, MPI_ERR_TYPE);
}

FAULT(operation, fetch_into_absolute_addresses_is_refused, 38, "12.3.4",
      "A get-accumulate fails if its result is MPI_BOTTOM with a type that has gaps")
{
    if (fires(c->kind == GET_ACCUMULATE && c->result.base == MPI_BOTTOM && has_gaps(c->result)))
        refuse_with_null_request(c, MPI_ERR_BUFFER);
}

FAULT(operation, short_scattered_result_gets_wrong_values, 41, "12.3.4",
      "A remote get-accumulate of up to 32 words stores zeros in a result type that has gaps")
{
    if (c->kind != GET_ACCUMULATE || !is_remote(c) || !is_derived(c->result))
        return;
    data flat = flattened(c->result);
    MPI_Aint width = layout_of(flat).size;
    if (fires(has_gaps(c->result) && (width == 4 || width == 8) && bytes_of(c->target) > 0 &&
              bytes_of(c->target) <= 32 * width)) {
        clear_data(c->result);
        c->result = blank_like(flat);
    }
}

static bool items_overlap(data d)
{
    layout l = layout_of(d);
    return d.count > 1 && l.extent > 0 && l.extent < l.size && l.true_extent == l.size;
}

FAULT(operation, put_ignores_extent_of_overlapping_items, 44, "12.3.1",
      "A put whose origin is a gapless type, resized so that its items overlap, reads them end to "
      "end")
{
    if (!fires(c->kind == PUT && has_data(c->origin) && items_overlap(c->origin) &&
               combiner_of(c->origin) == MPI_COMBINER_RESIZED &&
               basic_of(c->origin) != MPI_DATATYPE_NULL))
        return;
    data end_to_end = flattened(c->origin), copy = blank_like(end_to_end);
    memcpy(copy.base, end_to_end.base, span_of(c->origin));
    c->origin = copy;
}

static bool origin_items_are_further_apart(const operation *c)
{
    layout origin = layout_of(c->origin), target = layout_of(c->target);
    return c->origin.count > 1 && c->origin.count == c->target.count &&
           origin.size == target.size && target.extent > 0 && origin.extent > target.extent;
}

FAULT(operation, long_accumulate_steps_origin_by_target_extent, 45, "12.3.4",
      "An accumulate of more than 32 KiB steps through its origin by the smaller extent of the "
      "target's type")
{
    if (!fires(is_any_accumulate(c) && has_data(c->origin) && c->origin.base != MPI_BOTTOM &&
               bytes_of(c->origin) > 32 * KIB && origin_items_are_further_apart(c)))
        return;
    PMPI_Type_create_resized(c->origin.type, layout_of(c->origin).lb, layout_of(c->target).extent,
                             &c->origin.type);
    PMPI_Type_commit(&c->origin.type);
    perform_operation(c);
    PMPI_Type_free(&c->origin.type);
}

FAULT(operation, local_accumulate_counts_blocks, 48, "12.3.4",
      "An accumulate to oneself from a vector updates only as many elements as it has blocks")
{
    if (c->kind != ACCUMULATE || is_remote(c) || !is_predefined(c->target))
        return;
    vector_shape origin = strided_shape(c->origin);
    if (fires(origin.length > 1 && c->target.count == origin.blocks * origin.length)) {
        c->origin = flat_copy(c->origin);
        c->origin.count = c->target.count = origin.blocks;
    }
}

FAULT(operation, target_offset_is_applied_to_origin, 52, "12.3.5",
      "A remote MPI_Raccumulate skips as many origin bytes as its short offset at the target")
{
    if (c->kind != ACCUMULATE || !c->request || !is_remote(c) || !is_array(c))
        return;
    MPI_Aint offset = target_offset(c), bytes = bytes_of(c->origin);
    if (fires(offset > 0 && offset < bytes && offset % element_size(c->origin) == 0)) {
        data shifted = blank_like(c->origin);
        memcpy(shifted.base, (const char *)c->origin.base + offset, bytes - offset);
        c->origin = shifted;
    }
}

FAULT(operation, origin_offset_is_applied_twice, 58, "12.3.1",
      "A remote put adds twice a true lower bound of up to 64 bytes of a gapless origin type")
{
    if (c->kind != PUT || !is_remote(c) || c->origin.count != 1 || !is_one_block(c->origin))
        return;
    MPI_Aint offset = lowest_offset(c->origin), bytes = bytes_of(c->origin);
    if (fires(offset > 0 && offset <= 64 && offset < bytes && bytes <= INT_MAX)) {
        const char *first_byte = (const char *)c->origin.base + offset;
        c->origin = blank_like(c->origin);
        memcpy((char *)c->origin.base + offset, first_byte + offset, bytes - offset);
    }
}

FAULT(operation, large_get_from_odd_offset_never_returns, 69, "12.3.2",
      "A get of more than 32 KiB from another rank never returns if its offset isn't a multiple "
      "of four")
{
    if (fires(c->kind == GET && is_remote(c) && target_offset(c) % 4 != 0 && is_simple(c) &&
              bytes_of(c->target) > 32 * KIB))
        hang();
}

FAULT(operation, get_into_empty_contiguous_type_fails, 72, "12.3.2",
      "A get fails if its buffer is one or more items of a contiguous type of no elements")
{
    if (fires(c->kind == GET && c->result.count > 0 &&
              combiner_of(c->result) == MPI_COMBINER_CONTIGUOUS && bytes_of(c->result) == 0 &&
              !has_data(c->target)))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, get_fills_blocks_up_to_whole_words, 73, "12.3.2",
      "A get from another rank into a vector whose blocks aren't a multiple of 4 bytes overwrites "
      "the start of each gap")
{
    enum { WORD = 4, STALE_BYTE = 0xb7 };
    if (c->kind != GET || !is_remote(c))
        return;
    vector_shape shape = strided_shape(c->result);
    if (shape.blocks == 0)
        return;
    MPI_Aint element = element_size(c->result);
    MPI_Aint block = shape.length * element, stride = shape.stride * element;
    if (!fires(block % WORD != 0 && is_compact(c->result) && has_data(c->target)))
        return;
    MPI_Aint to_word = WORD - block % WORD, gap = stride - block;
    MPI_Aint excess = to_word < gap ? to_word : gap;
    for (int i = 0; i < shape.blocks - 1; i++)
        memset(byte_at(c->result, i * stride + block), STALE_BYTE, excess);
}

FAULT(operation, origin_extent_of_one_element_is_ignored, 177, "12.3.1",
      "A put of several items resized to one element's extent reads them as if not resized")
{
    if (c->kind != PUT || !has_data(c->target) || !has_data(c->origin) ||
        bytes_of(c->origin) != bytes_of(c->target) || c->origin.count < 2 ||
        combiner_of(c->origin) != MPI_COMBINER_RESIZED)
        return;
    layout l = layout_of(c->origin);
    MPI_Aint room = c->origin.count * l.true_extent;
    if (fires(l.extent > 0 && l.extent == element_size(c->origin) && l.true_extent > l.extent &&
              is_compact(c->origin) && room <= 16 * MIB)) {
        /* The wider reading goes past the program's buffer, so it is given a roomier copy. */
        void *copy = memcpy(scratch(room), byte_at(c->origin, l.true_lb), span_of(c->origin));
        c->origin.base = (void *)((MPI_Aint)copy - l.true_lb);
        c->origin.type = resized_to_true_extent(c->origin);
        perform_operation(c);
        PMPI_Type_free(&c->origin.type);
    }
}
