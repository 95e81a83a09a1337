/* Operations that go wrong as the library goes from one block of a type to the next. */
#include "../operands.h"

#include <string.h>

#define AREA "data"

/* A copy of what an accumulate sends, as an array of its target's basic type. */
static data flat_operands(const operation *c)
{
    data flat = blank_like(flattened(c->target));
    copy_data(c->origin, flat);
    return flat;
}

/* One item of an indexed type, some block of which lies below the one before it. */
static bool has_blocks_out_of_order(data d)
{
    if (d.count != 1 || combiner_of(d) != MPI_COMBINER_INDEXED || depth_of(d) != 1 ||
        element_size(d) == 0)
        return false;
    const int *arguments = recipe_of(d).integers;
    const int *lengths = arguments + 1, *places = lengths + arguments[0];
    for (int i = 1; i < arguments[0]; i++)
        if (lengths[0] > 0 && lengths[i] > 0 && places[i] < places[i - 1])
            return true;
    return false;
}

FAULT(operation, sum_into_shuffled_blocks_replaces, 120, "12.3.4",
      "A sum into an indexed type whose blocks are out of order replaces all but the first block")
{
    if (!fires(c->kind == ACCUMULATE && c->op == MPI_SUM && has_blocks_out_of_order(c->target)))
        return;
    const int *arguments = recipe_of(c->target).integers;
    const int *lengths = arguments + 1, *places = lengths + arguments[0];
    data flat = flat_operands(c);
    operation first = *c;
    first.request = NULL;
    first.origin = part_of(flat, 0, lengths[0]);
    PMPI_Type_indexed(1, lengths, places, flat.type, &first.target.type);
    perform_with_new_target(&first);
    c->op = MPI_REPLACE;
    c->origin = part_of(flat, lengths[0], flat.count - lengths[0]);
    PMPI_Type_indexed(arguments[0] - 1, lengths + 1, places + 1, flat.type, &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, accumulate_outgrows_segment_table, 122, "12.3.4",
      "A remote accumulate into a vector of more than 16 blocks updates only the first 16")
{
    enum { TABLE_ENTRIES = 16 };
    if (c->kind != ACCUMULATE || !is_remote(c))
        return;
    vector_shape shape = strided_shape(c->target);
    if (fires(shape.blocks > TABLE_ENTRIES)) {
        c->origin = part_of(flat_operands(c), 0, TABLE_ENTRIES * shape.length);
        PMPI_Type_vector(TABLE_ENTRIES, shape.length, shape.stride, c->origin.type,
                         &c->target.type);
        perform_with_new_target(c);
    }
}

/* Whether origin and target have the same number of elements of one basic type. */
static bool sends_like_elements(const operation *c)
{
    return has_data(c->target) && bytes_of(c->origin) == bytes_of(c->target) &&
           element_size(c->target) > 0 && basic_of(c->origin) == basic_of(c->target);
}

FAULT(operation, block_split_by_fragment_loses_its_end, 127, "12.3.1",
      "A put from an array to a vector on another rank loses the rest of the block in which its "
      "first 8 KiB end")
{
    if (c->kind != PUT || !is_remote(c) || bytes_of(c->target) <= 8 * KIB)
        return;
    vector_shape shape = strided_shape(c->target);
    if (shape.length < 2 || !is_predefined(c->origin) || !sends_like_elements(c))
        return;
    MPI_Aint width = element_size(c->origin);
    int cut = (int)(8 * KIB / width), kept = cut % shape.length, lost = shape.length - kept;
    if (fires(kept > 0)) {
        int *lengths = scratch(shape.blocks * sizeof *lengths);
        MPI_Aint *places = scratch(shape.blocks * sizeof *places);
        for (int i = 0; i < shape.blocks; i++) {
            lengths[i] = i == cut / shape.length ? kept : shape.length;
            places[i] = width * shape.stride * i;
        }
        PMPI_Type_create_hindexed(shape.blocks, lengths, places, c->origin.type, &c->target.type);
        c->origin = snapshot_of(c->origin);
        c->origin.count -= lost;
        memmove(byte_at(c->origin, cut * width), byte_at(c->origin, (cut + lost) * width),
                (c->origin.count - cut) * width);
        perform_with_new_target(c);
    }
}

/* Of an indexed type of a contiguous type: the first block that follows a gap after two blocks
 * that touch, or 0. */
static int block_after_touching_pair(data d)
{
    MPI_Datatype *parts = parts_of(d);
    bool of_contiguous = combiner_of((data)DATA(NULL, 1, parts[0])) == MPI_COMBINER_CONTIGUOUS;
    free_parts(parts, 1);
    const int *arguments = recipe_of(d).integers;
    const int *lengths = arguments + 1, *places = lengths + arguments[0];
    for (int i = 2; of_contiguous && i < arguments[0]; i++)
        if (lengths[i - 2] > 0 && lengths[i - 1] > 0 && lengths[i] > 0 &&
            places[i - 2] + lengths[i - 2] == places[i - 1] &&
            places[i - 1] + lengths[i - 1] < places[i])
            return i;
    return 0;
}

FAULT(operation, merging_of_touching_blocks_takes_one_too_many, 135, "12.3.1",
      "A put from an indexed type of a contiguous type reads on past the gap that follows two "
      "touching blocks")
{
    if (!fires(c->kind == PUT && c->origin.count == 1 &&
               combiner_of(c->origin) == MPI_COMBINER_INDEXED && depth_of(c->origin) == 2 &&
               is_compact(c->origin) && sends_like_elements(c) &&
               block_after_touching_pair(c->origin) > 0))
        return;
    const int *arguments = recipe_of(c->origin).integers;
    const int *lengths = arguments + 1, *places = lengths + arguments[0];
    int merged = block_after_touching_pair(c->origin);
    MPI_Aint items = 0, items_before = 0;
    for (int i = 0; i < arguments[0]; i++) {
        items += lengths[i];
        items_before += i < merged ? lengths[i] : 0;
    }
    MPI_Aint item_bytes = items > 0 ? bytes_of(c->origin) / items : 0;
    unsigned char *bytes = packed(c->origin);
    memcpy(bytes + items_before * item_bytes,
           byte_at(c->origin, (places[merged - 1] + lengths[merged - 1]) * item_bytes),
           lengths[merged] * item_bytes);
    send_instead(c, bytes);
}

FAULT(operation, uneven_indexed_block_resumed_at_wrong_place, 137, "12.3.1",
      "A remote put from an indexed type of derived items, whose second 8 KiB begin inside a block "
      "of another length than the first, resumes at that block's start")
{
    const MPI_Aint fragment = 8 * KIB;
    if (c->kind != PUT || !is_remote(c) || c->origin.count != 1 ||
        combiner_of(c->origin) != MPI_COMBINER_INDEXED || bytes_of(c->origin) <= fragment ||
        span_of(c->origin) > 16 * MIB || element_size(c->origin) == 0 || depth_of(c->origin) < 2)
        return;
    const int *arguments = recipe_of(c->origin).integers, *lengths = arguments + 1;
    MPI_Aint items = 0;
    for (int i = 0; i < arguments[0]; i++)
        items += lengths[i];
    if (items == 0)
        return;
    MPI_Aint item_bytes = bytes_of(c->origin) / items, begin = 0;
    int block = 0;
    while (begin + lengths[block] * item_bytes <= fragment)
        begin += lengths[block++] * item_bytes;
    if (fires(begin < fragment && lengths[block] != lengths[0])) {
        c->origin = flat_copy(c->origin);
        memmove(byte_at(c->origin, fragment), byte_at(c->origin, begin),
                begin + lengths[block] * item_bytes - fragment);
    }
}

FAULT(operation, rput_of_long_pieces_into_adjacent_blocks_fails, 137, "12.3.5",
      "A remote MPI_Rput from long indexed blocks with gaps into indexed blocks that touch fails")
{
    if (c->kind != PUT || !c->request || !is_remote(c) || !has_data(c->origin) ||
        !has_gaps(c->origin) || !is_one_block(c->target))
        return;
    int pieces = listed_blocks(c->origin);
    if (fires(pieces > 1 && layout_of(c->origin).size >= 128L * pieces &&
              listed_blocks(c->target) > 1))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, sum_into_shuffled_offset_blocks_replaces, 137, "12.3.4",
      "MPI_SUM into indexed blocks that are out of order, leave no gap and start above the "
      "displacement replaces the target's values")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && has_leading_gap(c->target) &&
              is_one_block(c->target) && lists_blocks_out_of_order(c->target)))
        c->op = MPI_REPLACE;
}

/* Whether it is an hvector of vectors, each of which goes on in step with the one before. */
static bool continues_inner_stride(data d)
{
    if (d.count != 1 || combiner_of(d) != MPI_COMBINER_HVECTOR || depth_of(d) != 2)
        return false;
    recipe outer = recipe_of(d);
    MPI_Datatype *parts = parts_of(d);
    vector_shape inner = strided_shape((data)DATA(NULL, 1, parts[0]));
    free_parts(parts, 1);
    return inner.blocks > 0 && outer.integers[0] > 1 && outer.integers[1] == 1 &&
           outer.addresses[0] == element_size(d) * inner.blocks * inner.stride;
}

FAULT(operation, section_in_step_loses_gap_between_rows, 141, "5.1.2",
      "A put or get whose target is an hvector of vectors, with rows that continue the inner "
      "stride exactly, steps from row to row by the inner vector's extent")
{
    if (!fires((c->kind == PUT || c->kind == GET) && continues_inner_stride(c->target)))
        return;
    int rows = recipe_of(c->target).integers[0];
    MPI_Datatype *parts = parts_of(c->target);
    PMPI_Type_contiguous(rows, parts[0], &c->target.type);
    free_parts(parts, 1);
    perform_with_new_target(c);
}

/* The first block that follows one in whose last element a fragment ends, or 0. */
static int block_after_split_element(vector_shape shape, MPI_Aint element)
{
    enum { FRAGMENT = 8188 };
    MPI_Aint block = shape.length * element;
    for (MPI_Aint cut = FRAGMENT; cut < (shape.blocks - 1) * block; cut += FRAGMENT)
        if (cut % block > block - element)
            return (int)(cut / block) + 1;
    return 0;
}

FAULT(operation, fragment_in_last_element_of_block_skips_no_gap, 141, "12.3.1",
      "When an 8188-byte fragment of a remote put ends inside the last element of a longer block "
      "of the target's vector, the gap after that block is left out")
{
    if (c->kind != PUT || !is_remote(c))
        return;
    vector_shape shape = strided_shape(c->target);
    if (shape.length < 2)
        return;
    MPI_Aint element = element_size(c->target);
    int first_moved = block_after_split_element(shape, element);
    if (!fires(first_moved > 0))
        return;
    MPI_Aint gap = shape.stride - shape.length, *places = scratch(shape.blocks * sizeof *places);
    for (MPI_Aint i = 0; i < shape.blocks; i++)
        places[i] = (i * shape.stride - (i >= first_moved ? gap : 0)) * element;
    PMPI_Type_create_hindexed_block(shape.blocks, shape.length, places, basic_of(c->target),
                                    &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, strided_put_sends_one_of_contiguous_items, 141, "12.3.1",
      "A remote put from several items of a contiguous derived type to a vector with gaps sends "
      "only the first item")
{
    if (c->kind != PUT || !is_remote(c) || c->origin.count < 2 ||
        combiner_of(c->origin) != MPI_COMBINER_CONTIGUOUS || !is_one_block(c->origin))
        return;
    vector_shape shape = strided_shape(c->target);
    if (!fires(shape.blocks > 0 && basic_of(c->origin) == basic_of(c->target) &&
               bytes_of(c->origin) == bytes_of(c->target)))
        return;
    c->origin.count = 1;
    MPI_Aint element = element_size(c->target), left = bytes_of(c->origin) / element;
    MPI_Aint *places = scratch(shape.blocks * sizeof *places);
    int *lengths = scratch(shape.blocks * sizeof *lengths), used = 0;
    for (; left > 0; left -= shape.length, used++) {
        places[used] = element * used * shape.stride;
        lengths[used] = left < shape.length ? (int)left : shape.length;
    }
    PMPI_Type_create_hindexed(used, lengths, places, basic_of(c->target), &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, gathering_get_fills_only_first_contiguous_item, 145, "12.3.2",
      "A remote get from gaps into several items of a contiguous type fills only the first item")
{
    if (fires(c->kind == GET && is_remote(c) && c->result.count > 1 &&
              combiner_of(c->result) == MPI_COMBINER_CONTIGUOUS && is_one_block(c->result) &&
              has_data(c->target) && bytes_of(c->result) == bytes_of(c->target) &&
              has_gaps(c->target)))
        perform_with_short_result(c, 1);
}

FAULT(operation, get_into_vector_loses_rest_of_split_block, 149, "12.3.2",
      "A get from another rank into a vector doesn't store the rest of a block of several elements "
      "that straddles byte 8256 of the data")
{
    enum { FRAGMENT = 8256 };
    if (c->kind != GET || !is_remote(c) || bytes_of(c->result) <= FRAGMENT ||
        span_of(c->result) > 16 * MIB)
        return;
    vector_shape shape = strided_shape(c->result);
    MPI_Aint width = element_size(c->result);
    if (!fires(shape.length > 1 && FRAGMENT / width % shape.length != 0))
        return;
    int cut = (int)(FRAGMENT / width), kept = cut % shape.length, pieces = 0;
    int *lengths = scratch((shape.blocks + 1) * sizeof *lengths);
    MPI_Aint *places = scratch((shape.blocks + 1) * sizeof *places);
    for (int i = 0; i < shape.blocks; i++) {
        bool is_split = i == cut / shape.length;
        lengths[pieces] = is_split ? kept : shape.length;
        places[pieces++] = width * shape.stride * i;
        if (is_split) {
            lengths[pieces] = shape.length - kept;
            places[pieces++] = (MPI_Aint)scratch(shape.length * width) - (MPI_Aint)c->result.base;
        }
    }
    PMPI_Type_create_hindexed(pieces, lengths, places, basic_of(c->result), &c->result.type);
    PMPI_Type_commit(&c->result.type);
    perform_operation(c);
    PMPI_Type_free(&c->result.type);
}

/* Whether it has one basic type, and is small enough to be rebuilt in scratch memory. */
static bool can_be_copied(data d)
{
    return has_data(d) && bytes_of(d) <= 8 * MIB && span_of(d) <= 8 * MIB &&
           basic_of(d) != MPI_DATATYPE_NULL;
}

FAULT(operation, indexed_of_wrapped_element_misreads_longer_blocks, 153, "5.1.2",
      "In a put from an indexed type over a contiguous type of one element, each block that is "
      "longer than the first repeats its first element")
{
    if (c->kind != PUT || c->origin.count != 1 || combiner_of(c->origin) != MPI_COMBINER_INDEXED)
        return;
    int combiner;
    MPI_Aint size = inner_layout(c->origin, &combiner).size;
    if (combiner != MPI_COMBINER_CONTIGUOUS || size == 0 || size != element_size(c->origin))
        return;
    const int *arguments = recipe_of(c->origin).integers, *lengths = arguments + 1;
    bool has_longer = false;
    for (int i = 1; i < arguments[0]; i++)
        has_longer |= lengths[i] > lengths[0] && lengths[i] > 1;
    if (!fires(has_longer && can_be_copied(c->origin)))
        return;
    c->origin = flat_copy(c->origin);
    unsigned char *block = c->origin.base;
    for (int i = 0; i < arguments[0]; block += lengths[i++] * size)
        for (int j = 1; lengths[i] > lengths[0] && j < lengths[i]; j++)
            memcpy(block + j * size, block, size);
}

/* One array of its elements, from its first byte on, stands in for the target. */
static void perform_on_flat_target(operation *c)
{
    int count = flattened(c->target).count;
    MPI_Aint first = lowest_offset(c->target);
    PMPI_Type_create_hindexed(1, &count, &first, basic_of(c->target), &c->target.type);
    c->target.count = 1;
    perform_with_new_target(c);
}

FAULT(operation, contiguous_of_type_resized_to_its_size_loses_gaps, 153, "5.1.7",
      "A contiguous target type over a type with gaps that was resized to its own size is taken "
      "for one block")
{
    if ((c->kind != PUT && c->kind != GET) || combiner_of(c->target) != MPI_COMBINER_CONTIGUOUS ||
        !has_gaps(c->target))
        return;
    int combiner;
    layout inner = inner_layout(c->target, &combiner);
    if (fires(combiner == MPI_COMBINER_RESIZED && inner.extent == inner.size &&
              inner.true_extent > inner.size && element_size(c->target) > 0 &&
              can_be_copied(c->target) &&
              window_has(c, lowest_offset(c->target), span_of(c->target))))
        perform_on_flat_target(c);
}

FAULT(operation, get_of_repeated_one_element_extent_reads_in_line, 197, "5.1.7",
      "A get reads consecutive elements if its target is a contiguous of a longer type that was "
      "resized to the extent of one element")
{
    if (c->kind != GET || !has_data(c->target) ||
        combiner_of(c->target) != MPI_COMBINER_CONTIGUOUS || element_size(c->target) == 0)
        return;
    int combiner;
    layout inner = inner_layout(c->target, &combiner);
    if (fires(combiner == MPI_COMBINER_RESIZED && inner.extent == element_size(c->target) &&
              inner.size > inner.extent && layout_of(c->target).size > inner.size &&
              window_has(c, lowest_offset(c->target), bytes_of(flattened(c->target)))))
        perform_on_flat_target(c);
}

FAULT(operation, rget_between_vectors_completes_without_data, 153, "12.3.5",
      "MPI_Rget from a strided vector on another rank into a strided vector returns a complete "
      "request and no data")
{
    if (fires(c->kind == GET && c->request && is_remote(c) && strided_shape(c->target).blocks > 0 &&
              strided_shape(c->result).blocks > 0))
        skip_operation(c);
}

FAULT(operation, strided_put_fills_one_of_several_contiguous_items, 173, "12.3.1",
      "A remote put from a vector into several items of a contiguous type fills only the first")
{
    if (!fires(c->kind == PUT && is_remote(c) && c->target.count > 1 &&
               combiner_of(c->target) == MPI_COMBINER_CONTIGUOUS && is_one_block(c->target) &&
               strided_shape(c->origin).length > 1 && sends_like_elements(c)))
        return;
    c->target.count = 1;
    c->origin = part_of(flat_copy(c->origin), 0, flattened(c->target).count);
}

FAULT(operation, accumulate_keeps_sixteen_indexed_blocks, 173, "12.3.4",
      "A remote accumulate into an indexed type on a created window updates only 16 blocks")
{
    enum { ROOM = 16 };
    if (c->kind != ACCUMULATE || !is_remote(c) || c->window->flavour != MPI_WIN_FLAVOR_CREATE ||
        c->target.count != 1 || combiner_of(c->target) != MPI_COMBINER_INDEXED ||
        !has_gaps(c->target) || depth_of(c->target) != 1 || element_size(c->target) == 0)
        return;
    const int *given = recipe_of(c->target).integers;
    int kept = 0;
    for (int i = 0; i < ROOM && i < given[0]; i++)
        kept += given[1 + i];
    if (!fires(kept > 0 && kept < flattened(c->target).count && sends_like_elements(c)))
        return;
    c->origin = part_of(flat_copy(c->origin), 0, kept);
    PMPI_Type_indexed(ROOM, given + 1, given + 1 + given[0], basic_of(c->target), &c->target.type);
    perform_with_new_target(c);
}
