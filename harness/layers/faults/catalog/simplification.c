/* Datatypes that are taken for simpler ones than they are. */
#include "../operands.h"

#include <limits.h>
#include <string.h>

#define AREA "data"

/* Whether that constructor made the data's type straight from a predefined one without padding. */
static bool is_shallow(data d, int combiner)
{
    return combiner_of(d) == combiner && depth_of(d) == 1 && flattened(d).count > 0 &&
           !has_gaps(flattened(d));
}

/* Whether the target has gaps, and could be taken for as many elements from its displacement. */
static bool could_be_flat(const operation *c)
{
    return has_gaps(c->target) && flattened(c->target).count > 0 &&
           window_has(c, 0, span_of(flattened(c->target)));
}

FAULT(operation, block_dimension_is_not_resized, 30, "5.1.4",
      "A put ignores the gaps of a target distributed array that is both cyclic and in blocks")
{
    if (c->kind != PUT || combiner_of(c->target) != MPI_COMBINER_DARRAY)
        return;
    const int *integers = recipe_of(c->target).integers;
    int ndims = integers[2];
    bool has_cyclic = false, has_block = false;
    for (int i = 0; i < ndims; i++) {
        has_cyclic |= integers[3 + ndims + i] == MPI_DISTRIBUTE_CYCLIC;
        has_block |= integers[3 + ndims + i] == MPI_DISTRIBUTE_BLOCK;
    }
    if (fires(has_cyclic && has_block && could_be_flat(c)))
        c->target = flattened(c->target);
}

FAULT(operation, darray_dimensions_are_counted_by_ranks, 35, "5.1.4",
      "A remote accumulate fails into a distributed array that has more dimensions than processes")
{
    if (c->kind != ACCUMULATE || !is_remote(c) || combiner_of(c->target) != MPI_COMBINER_DARRAY)
        return;
    const int *integers = recipe_of(c->target).integers;
    if (fires(integers[0] < integers[2] && bytes_of(c->target) > 0))
        refuse_operation(c, MPI_ERR_TYPE);
}

FAULT(operation, overlapping_blocks_are_merged, 30, "5.1.2",
      "A get reads a target vector whose blocks overlap as if they were side by side")
{
    if (c->kind != GET || !is_shallow(c->target, MPI_COMBINER_VECTOR))
        return;
    const int *shape = recipe_of(c->target).integers;
    if (fires(shape[0] > 1 && shape[2] >= 0 && shape[2] < shape[1] &&
              window_has(c, 0, bytes_of(c->target))))
        c->target = flattened(c->target);
}

FAULT(operation, lone_block_has_extent_of_stride, 30, "5.1.2",
      "A get steps by the stride through several target vectors that have one block each")
{
    if (c->kind != GET || c->target.count < 2 || !is_shallow(c->target, MPI_COMBINER_VECTOR))
        return;
    const int *shape = recipe_of(c->target).integers;
    MPI_Aint size = layout_of(c->target).size, step = size / shape[1] * shape[2];
    if (fires(shape[0] == 1 && step > size &&
              window_has(c, 0, (c->target.count - 1) * step + size))) {
        PMPI_Type_create_resized(c->target.type, 0, step, &c->target.type);
        perform_with_new_target(c);
    }
}

FAULT(operation, regular_start_makes_a_vector, 35, "5.1.2",
      "A put spaces all blocks of an indexed-block target evenly if its first three are")
{
    if (c->kind != PUT || c->target.count != 1 ||
        !is_shallow(c->target, MPI_COMBINER_INDEXED_BLOCK))
        return;
    int *integers = recipe_of(c->target).integers, *displs = integers + 2;
    int blocks = integers[0], length = integers[1];
    if (blocks < 4)
        return;
    MPI_Aint stride = (MPI_Aint)displs[1] - displs[0], size = layout_of(flattened(c->target)).size;
    int even = 2;
    while (even < blocks && displs[even] == displs[0] + even * stride)
        even++;
    if (fires(even >= 3 && even < blocks && stride >= length &&
              window_has(c, displs[0] * size, ((blocks - 1) * stride + length) * size))) {
        for (int i = even; i < blocks; i++)
            displs[i] = (int)(displs[0] + i * stride);
        PMPI_Type_create_indexed_block(blocks, length, displs, basic_of(c->target),
                                       &c->target.type);
        perform_with_new_target(c);
    }
}

FAULT(operation, last_length_is_not_compared, 31, "5.1.2",
      "A put sends zeros for the excess of an indexed origin's last block if all others are equal")
{
    if (c->kind != PUT || !is_shallow(c->origin, MPI_COMBINER_INDEXED))
        return;
    const int *integers = recipe_of(c->origin).integers, *lengths = integers + 1;
    int last = integers[0] - 1, equal = 0, excess = lengths[last] - lengths[0];
    while (equal < last && lengths[equal] == lengths[0])
        equal++;
    if (fires(last >= 2 && equal == last && lengths[0] > 0 && excess > 0)) {
        int items = c->origin.count;
        c->origin = flat_copy(c->origin);
        for (MPI_Aint i = 1; i <= items; i++)
            clear_data(part_of(c->origin, i * (c->origin.count / items) - excess, excess));
    }
}

FAULT(operation, nested_gapless_type_becomes_bytes, 35, "12.3.4",
      "A remote sum into a gapless target of contiguous types two deep adds byte by byte")
{
    if (c->kind != ACCUMULATE || c->op != MPI_SUM || !is_remote(c) ||
        combiner_of(c->target) != MPI_COMBINER_CONTIGUOUS)
        return;
    MPI_Aint bytes = bytes_of(c->target);
    if (fires(depth_of(c->target) == 2 && !has_gaps(c->target) && lowest_offset(c->target) == 0 &&
              bytes > 0 && bytes <= 16 * MIB && bytes == bytes_of(c->origin) &&
              layout_of(flattened(c->target)).size > 1)) {
        c->origin = (data)DATA(packed(c->origin), (int)bytes, MPI_UINT8_T);
        c->target = (data)DATA(NULL, (int)bytes, MPI_UINT8_T);
    }
}

FAULT(operation, transposition_is_taken_as_contiguous, 31, "5.1.2",
      "A get reads in address order a gapless target whose hvector interleaves vectors")
{
    if (c->kind != GET || combiner_of(c->target) != MPI_COMBINER_HVECTOR ||
        !built_with(c->target, MPI_COMBINER_VECTOR))
        return;
    recipe r = recipe_of(c->target);
    if (fires(r.integers[0] > 1 && r.addresses[0] > 0 &&
              r.addresses[0] < layout_of(c->target).size / r.integers[0] &&
              span_of(c->target) == bytes_of(c->target) && lowest_offset(c->target) == 0 &&
              flattened(c->target).count > 0))
        c->target = flattened(c->target);
}

FAULT(operation, merged_dimension_loses_its_start, 32, "5.1.3",
      "A get ignores the middle start of a 3-dimensional target subarray whose rows are whole")
{
    if (c->kind != GET || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC || c->disp < 0 ||
        !is_shallow(c->target, MPI_COMBINER_SUBARRAY))
        return;
    int *integers = recipe_of(c->target).integers, ndims = integers[0];
    int *sizes = integers + 1, *subsizes = sizes + ndims, *starts = subsizes + ndims;
    int order = starts[ndims], fastest = order == MPI_ORDER_C ? ndims - 1 : 0;
    if (fires(ndims == 3 && subsizes[fastest] == sizes[fastest] && starts[1] > 0)) {
        starts[1] = 0;
        PMPI_Type_create_subarray(ndims, sizes, subsizes, starts, order, basic_of(c->target),
                                  &c->target.type);
        perform_with_new_target(c);
    }
}

/* Whether send_instead can stand in for the origin of a put. */
static bool can_be_copied(data d)
{
    return bytes_of(d) > 0 && bytes_of(d) <= span_of(d) && span_of(d) <= 16 * MIB;
}

FAULT(operation, adjoining_members_merge_backwards, 35, "5.1.2",
      "A put reads a gapless struct of predefined members in address order if its first two fall")
{
    if (c->kind != PUT || combiner_of(c->origin) != MPI_COMBINER_STRUCT ||
        depth_of(c->origin) != 1 || has_gaps(c->origin) || !can_be_copied(c->origin))
        return;
    recipe r = recipe_of(c->origin);
    if (fires(r.integers[0] > 1 && r.integers[1] > 0 && r.integers[2] > 0 &&
              r.addresses[1] < r.addresses[0]))
        send_instead(c, flattened(c->origin).base);
}

FAULT(operation, large_count_origin_is_taken_as_gapless, 29, "12.3.5",
      "MPI_Rput ignores the gaps of an origin type that a large-count constructor made")
{
    if (fires(c->kind == PUT && c->request && combiner_of(c->origin) == MPI_UNDEFINED &&
              c->origin.base != MPI_BOTTOM && has_gaps(c->origin) && can_be_copied(c->origin)))
        send_instead(c, flattened(c->origin).base);
}

FAULT(operation, packed_origin_is_not_unpacked, 35, "12.3.1",
      "A put of MPI_PACKED ignores the gaps of its target type")
{
    if (fires(c->kind == PUT && is_plain(c->origin, MPI_PACKED) && has_gaps(c->target) &&
              bytes_of(c->origin) == bytes_of(c->target) && window_has(c, 0, bytes_of(c->origin))))
        c->target = (data)DATA(NULL, c->origin.count, MPI_PACKED);
}

static bool is_offset_block(data d)
{
    return is_one_block(d) && lowest_offset(d) > 0 && basic_of(d) != MPI_DATATYPE_NULL;
}

/* The same elements, side by side from the base. */
static data without_offset(data d)
{
    data flat = flattened(d);
    flat.base = d.base;
    return flat;
}

/* Whether its gaps are the program's memory too. Byte displacements can join separate objects. */
static bool lies_in_one_array(data d)
{
    return d.base != MPI_BOTTOM && !built_with(d, MPI_COMBINER_STRUCT) &&
           !built_with(d, MPI_COMBINER_HINDEXED) && !built_with(d, MPI_COMBINER_HINDEXED_BLOCK) &&
           !built_with(d, MPI_COMBINER_HVECTOR);
}

static bool is_offset_subarray(data d)
{
    return combiner_of(d) == MPI_COMBINER_SUBARRAY && is_offset_block(d);
}

FAULT(operation, gapless_subarray_starts_at_array_start, 36, "12.3.1",
      "A put or get without gaps takes a subarray to begin where its whole array does")
{
    data *local = c->kind == PUT ? &c->origin : &c->result;
    if (is_atomic(c) || !is_remote(c) || !is_one_block(*local) || !is_one_block(c->target))
        return;
    bool here = is_offset_subarray(*local) && lies_in_one_array(*local);
    bool there = is_offset_subarray(c->target) && window_has(c, 0, bytes_of(c->target));
    if (!fires(here || there))
        return;
    if (here)
        *local = without_offset(*local);
    if (there)
        c->target = without_offset(c->target);
}

FAULT(operation, reduction_misses_origin_with_lower_bound, 36, "12.3.4",
      "A reducing accumulate uses zeros if its origin is one block that isn't at the base")
{
    bool reduces = (c->kind == ACCUMULATE || c->kind == GET_ACCUMULATE) && c->op != MPI_REPLACE;
    if (fires(reduces && is_one_block(c->origin) && lowest_offset(c->origin) != 0))
        c->origin = blank_like(c->origin);
}

FAULT(operation, atomic_read_ignores_gaps_of_result, 37, "12.3.4",
      "A remote MPI_NO_OP fetch of a predefined type fills a strided result without its gaps")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_NO_OP && is_remote(c) &&
              !is_derived(c->target) && is_one_block(c->target) && has_gaps(c->result) &&
              basic_of(c->result) == c->target.type && lies_in_one_array(c->result)))
        c->result = flattened(c->result);
}

FAULT(operation, gapless_put_drops_target_lower_bound, 38, "12.3.1",
      "A remote put with no gaps on either side ignores where its target type's data starts")
{
    if (fires(c->kind == PUT && is_remote(c) && is_one_block(c->origin) &&
              is_offset_block(c->target) && window_has(c, 0, bytes_of(c->target))))
        c->target = without_offset(c->target);
}

static bool is_reversing_vector(data d)
{
    if (d.count != 1 || combiner_of(d) != MPI_COMBINER_VECTOR || depth_of(d) != 1)
        return false;
    const int *arguments = recipe_of(d).integers;
    int blocks = arguments[0], length = arguments[1], stride = arguments[2];
    return blocks > 1 && length > 0 && stride == -length && basic_of(d) != MPI_DATATYPE_NULL;
}

FAULT(operation, get_reads_reversing_vector_forwards, 46, "12.3.2",
      "A get whose target is a gapless vector with a negative stride reads it in ascending order")
{
    if (!fires(c->kind == GET && is_reversing_vector(c->target)))
        return;
    data ascending = flattened(c->target);
    MPI_Aint start = lowest_offset(c->target);
    PMPI_Type_create_hindexed(1, &ascending.count, &start, ascending.type, &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, strided_rows_are_taken_as_adjoining, 49, "12.3.1",
      "A put steps by their extent through an hvector's vectors if it continues their stride")
{
    if (c->kind != PUT || !has_data(c->origin) || combiner_of(c->origin) != MPI_COMBINER_HVECTOR ||
        c->origin.count != 1)
        return;
    recipe outer = recipe_of(c->origin);
    MPI_Datatype *row_type = parts_of(c->origin);
    data rows = DATA(c->origin.base, outer.integers[0], *row_type);
    vector_shape row = strided_shape((data)DATA(NULL, 1, *row_type));
    if (fires(row.blocks > 0 && rows.count > 1 && outer.integers[1] == 1 &&
              outer.addresses[0] == element_size(rows) * row.blocks * row.stride)) {
        PMPI_Type_commit(row_type);
        rows.type = *row_type;
        c->origin = flat_copy(rows);
    }
    free_parts(row_type, 1);
}

FAULT(operation, complex_displacements_become_indices, 51, "12.3.1",
      "A put from hindexed complex numbers rounds each displacement down to a multiple of the size")
{
    if (c->kind != PUT || !has_data(c->origin) || combiner_of(c->origin) != MPI_COMBINER_HINDEXED ||
        c->origin.count != 1 || c->origin.base == MPI_BOTTOM || depth_of(c->origin) != 1)
        return;
    MPI_Datatype basic = basic_of(c->origin);
    if (basic != MPI_C_FLOAT_COMPLEX && basic != MPI_C_DOUBLE_COMPLEX &&
        basic != MPI_C_LONG_DOUBLE_COMPLEX)
        return;
    recipe listed = recipe_of(c->origin);
    const int blocks = listed.integers[0], *lengths = listed.integers + 1;
    MPI_Aint size = element_size(c->origin);
    bool has_fraction = false;
    for (int i = 0; i < blocks; i++)
        has_fraction |= lengths[i] > 0 && listed.addresses[i] % size > 0;

    if (fires(has_fraction && lowest_offset(c->origin) >= 0)) {
        const char *source = c->origin.base;
        c->origin = flat_copy(c->origin);
        char *next = c->origin.base;
        for (int i = 0; i < blocks; i++) {
            memcpy(next, source + listed.addresses[i] / size * size, lengths[i] * size);
            next += lengths[i] * size;
        }
    }
}

/* 0 unless the data is several items of a gapless struct, which resizing has moved apart. */
static MPI_Aint first_member_of_spaced_struct(data d)
{
    if (!has_padding_between_items(d) || combiner_of(d) != MPI_COMBINER_RESIZED)
        return 0;
    MPI_Datatype *inner = parts_of(d);
    MPI_Aint bytes = members_of((data)DATA(NULL, 1, inner[0])).first_bytes;
    free_parts(inner, 1);
    return bytes;
}

FAULT(operation, unmerged_members_pass_for_one_block, 55, "12.3.1",
      "A put of gapless structs that are resized apart sends each first member, and then zeros")
{
    if (c->kind != PUT)
        return;
    MPI_Aint kept = first_member_of_spaced_struct(c->origin), size = layout_of(c->origin).size;
    if (!fires(kept > 0 && kept < size && is_compact(c->origin)))
        return;
    unsigned char *bytes = packed(c->origin);
    for (int i = 0; i < c->origin.count; i++)
        memset(bytes + i * size + kept, 0, size - kept);
    send_instead(c, bytes);
}

static bool repeats_seemingly_dense_item(data d)
{
    if (combiner_of(d) != MPI_COMBINER_CONTIGUOUS || recipe_of(d).integers[0] < 2)
        return false;
    MPI_Datatype *parts = parts_of(d);
    data item = DATA(NULL, 1, parts[0]);
    bool seems_dense = combiner_of(item) == MPI_COMBINER_RESIZED && has_gaps(item) &&
                       layout_of(item).extent == bytes_of(item);
    free_parts(parts, 1);
    return seems_dense;
}

FAULT(operation, interleaved_items_are_coalesced, 56, "12.3.1",
      "A put reads in address order a contiguous type of gapped items resized to their size")
{
    if (fires(c->kind == PUT && has_data(c->origin) && repeats_seemingly_dense_item(c->origin) &&
              element_size(c->origin) > 0 && is_compact(c->origin) &&
              span_of(c->origin) >= bytes_of(c->origin)))
        c->origin = flattened(c->origin);
}

FAULT(operation, layouts_of_logicals_are_empty, 58, "12.3.1",
      "A put moves nothing from a derived type that is built of MPI_LOGICAL")
{
    if (fires(c->kind == PUT && has_data(c->origin) && is_derived(c->origin) &&
              basic_of(c->origin) == MPI_LOGICAL && element_size(c->origin) > 0))
        skip_operation(c);
}

FAULT(operation, merged_blocks_overflow_their_length, 59, "12.3.1",
      "A put moves nothing from listed blocks that adjoin and together have 2 GiB or more")
{
    if (fires(c->kind == PUT && has_data(c->origin) && layout_of(c->origin).size > INT_MAX &&
              !has_gaps(c->origin) && listed_blocks(c->origin) > 1))
        skip_operation(c);
}

static bool is_hvector_of_complex(data d)
{
    if (d.count != 1 || !is_shallow(d, MPI_COMBINER_HVECTOR))
        return false;
    MPI_Datatype basic = basic_of(d);
    return basic == MPI_C_FLOAT_COMPLEX || basic == MPI_C_DOUBLE_COMPLEX;
}

FAULT(operation, put_rounds_byte_stride_to_whole_elements, 68, "12.3.1",
      "A put from an hvector of complex numbers rounds the stride down to whole elements")
{
    if (c->kind != PUT || !is_hvector_of_complex(c->origin))
        return;
    recipe shape = recipe_of(c->origin);
    int blocks = shape.integers[0], length = shape.integers[1];
    MPI_Aint stride = shape.addresses[0], excess = stride % element_size(c->origin);
    if (!fires(blocks > 1 && length > 0 && blocks >= 2 * length && excess > 0))
        return;
    PMPI_Type_create_hvector(blocks, length, stride - excess, basic_of(c->origin), &c->origin.type);
    PMPI_Type_commit(&c->origin.type);
    perform_operation(c);
    PMPI_Type_free(&c->origin.type);
}

static bool has_overlaps_that_cancel_gaps(data d)
{
    if (d.count != 1 || !is_shallow(d, MPI_COMBINER_INDEXED) || span_of(d) != bytes_of(d))
        return false;
    const int *given = recipe_of(d).integers;
    const int *lengths = given + 1, *starts = lengths + given[0];
    bool overlaps = false;
    for (int i = 1; i < given[0]; i++) {
        if (starts[i] < starts[i - 1] || lengths[i - 1] == 0 || lengths[i] == 0)
            return false;
        overlaps |= starts[i] < starts[i - 1] + lengths[i - 1];
    }
    return overlaps;
}

FAULT(operation, overlapping_origin_passes_for_contiguous, 77, "12.3.1",
      "A put from an indexed type whose ascending blocks overlap by just as much as they skip "
      "sends its memory as one block")
{
    if (fires(c->kind == PUT && has_overlaps_that_cancel_gaps(c->origin) && is_compact(c->origin)))
        c->origin = flattened(c->origin);
}

FAULT(operation, get_into_reversed_gapless_vector_ascends, 98, "12.3.2",
      "A get into a vector whose negative stride leaves no gaps stores its blocks in ascending "
      "order")
{
    if (fires(c->kind == GET && is_reversing_vector(c->result) && element_size(c->result) > 0))
        c->result = flattened(c->result);
}

FAULT(operation, put_from_gapless_reversed_vector_ascends, 141, "5.1.2",
      "A put whose origin is a vector that runs backwards without gaps sends it in the order of "
      "its addresses")
{
    if (fires(c->kind == PUT && is_reversing_vector(c->origin) && element_size(c->origin) > 0))
        c->origin = flattened(c->origin);
}

FAULT(operation, get_from_vector_of_stride_zero_reads_onwards, 189, "12.3.2",
      "A get whose target is a vector of stride 0 reads successive blocks, not one block again")
{
    if (c->kind != GET || c->target.count != 1 || !is_shallow(c->target, MPI_COMBINER_VECTOR))
        return;
    const int *vector = recipe_of(c->target).integers;
    if (fires(vector[0] > 1 && vector[2] == 0 && window_has(c, 0, bytes_of(c->target))))
        c->target = flattened(c->target);
}
