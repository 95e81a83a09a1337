/* Target types that are rebuilt wrongly from their constructors. */
#include "../operands.h"

#include <stdlib.h>

#define AREA "data"

/* The old type of a constructor that takes one. The caller releases it. */
static data old_type_of(data d)
{
    int integers, addresses, types, combiner;
    data old = DATA(NULL, 1, MPI_DATATYPE_NULL);
    PMPI_Type_get_envelope(d.type, &integers, &addresses, &types, &combiner);
    recipe room = recipe_of(d);
    PMPI_Type_get_contents(d.type, integers, addresses, 1, room.integers, room.addresses,
                           &old.type);
    return old;
}

static void release(data old)
{
    if (is_derived(old))
        PMPI_Type_free(&old.type);
}

static void perform_with_rebuilt_target(operation *c)
{
    PMPI_Type_commit(&c->target.type);
    perform_operation(c);
    PMPI_Type_free(&c->target.type);
}

FAULT(operation, second_resizing_is_ignored, 18, "5.1.7",
      "MPI_Accumulate steps through a target type that was resized twice by the earlier extent")
{
    if (c->kind != ACCUMULATE || c->target.count < 2 ||
        combiner_of(c->target) != MPI_COMBINER_RESIZED)
        return;
    data old = old_type_of(c->target);
    layout inner = layout_of(old);
    if (fires(combiner_of(old) == MPI_COMBINER_RESIZED && inner.size > 0 &&
              inner.extent >= inner.true_extent && inner.extent < layout_of(c->target).extent)) {
        PMPI_Type_dup(old.type, &c->target.type);
        perform_with_rebuilt_target(c);
    }
    release(old);
}

FAULT(operation, empty_first_block_lends_its_place, 19, "5.1.2",
      "A get reads an indexed target's second block from the place of an empty first one")
{
    if (c->kind != GET || c->target.count == 0 || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC ||
        combiner_of(c->target) != MPI_COMBINER_INDEXED)
        return;
    int *integers = recipe_of(c->target).integers, blocks = integers[0];
    int *lengths = integers + 1, *displs = lengths + blocks;
    data old = old_type_of(c->target);
    layout item = layout_of(old), whole = layout_of(c->target);
    if (fires(blocks > 1 && lengths[0] == 0 && lengths[1] > 0 && displs[0] >= 0 &&
              displs[0] < displs[1] && item.size > 0 && item.extent > 0 && item.true_lb >= 0 &&
              whole.extent > 0)) {
        MPI_Datatype moved;
        displs[1] = displs[0];
        PMPI_Type_indexed(blocks, lengths, displs, old.type, &moved);
        PMPI_Type_create_resized(moved, whole.lb, whole.extent, &c->target.type);
        PMPI_Type_free(&moved);
        perform_with_rebuilt_target(c);
    }
    release(old);
}

FAULT(operation, inner_resized_type_is_refused, 19, "12.3.1",
      "A put to another rank fails if its target type is a struct with a resized type inside")
{
    if (fires(c->kind == PUT && is_remote(c) && combiner_of(c->target) == MPI_COMBINER_STRUCT &&
              built_with(c->target, MPI_COMBINER_RESIZED) && bytes_of(c->target) > 0)) {
        perform_operation(c);
        c->status = MPI_ERR_TYPE;
    }
}

FAULT(operation, last_byte_displacement_is_lost, 18, "5.1.2",
      "A remote get reads the last block of an hindexed-block target from the place of the first")
{
    if (c->kind != GET || !is_remote(c) || bytes_of(c->target) == 0 ||
        combiner_of(c->target) != MPI_COMBINER_HINDEXED_BLOCK)
        return;
    recipe r = recipe_of(c->target);
    int blocks = r.integers[0];
    if (fires(r.addresses[blocks - 1] != r.addresses[0])) {
        data old = old_type_of(c->target);
        layout whole = layout_of(c->target);
        MPI_Datatype moved;
        r.addresses[blocks - 1] = r.addresses[0];
        PMPI_Type_create_hindexed_block(blocks, r.integers[1], r.addresses, old.type, &moved);
        PMPI_Type_create_resized(moved, whole.lb, whole.extent, &c->target.type);
        PMPI_Type_free(&moved);
        release(old);
        perform_with_rebuilt_target(c);
    }
}

FAULT(operation, contiguous_cannot_step_backwards, 21, "5.1.2",
      "A get of a contiguous target type repeats the first item if their extent is negative")
{
    if (c->kind != GET || bytes_of(c->target) == 0 ||
        combiner_of(c->target) != MPI_COMBINER_CONTIGUOUS)
        return;
    int items = recipe_of(c->target).integers[0];
    data old = old_type_of(c->target);
    if (fires(items > 1 && layout_of(old).extent < 0)) {
        layout whole = layout_of(c->target);
        MPI_Datatype repeated;
        PMPI_Type_create_hvector(items, 1, 0, old.type, &repeated);
        PMPI_Type_create_resized(repeated, whole.lb, whole.extent, &c->target.type);
        PMPI_Type_free(&repeated);
        perform_with_rebuilt_target(c);
    }
    release(old);
}

FAULT(operation, struct_loses_its_padding, 22, "5.1.6",
      "A put steps through several target structs without the padding that aligns them")
{
    if (c->kind != PUT || c->target.count < 2 || combiner_of(c->target) != MPI_COMBINER_STRUCT ||
        built_with(c->target, MPI_COMBINER_RESIZED))
        return;
    layout l = layout_of(c->target);
    if (fires(l.size > 0 && l.lb == l.true_lb && l.extent > l.true_extent &&
              l.extent - l.true_extent < 16)) {
        PMPI_Type_create_resized(c->target.type, l.lb, l.true_extent, &c->target.type);
        perform_with_rebuilt_target(c);
    }
}

FAULT(operation, distributed_array_loses_its_offset, 23, "5.1.4",
      "A remote get reads a target distributed array as if its part began at the array's start")
{
    if (c->kind != GET || !is_remote(c) || combiner_of(c->target) != MPI_COMBINER_DARRAY ||
        c->target.count != 1 || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return;
    MPI_Aint back = -lowest_offset(c->target);
    if (fires(back < 0)) {
        PMPI_Type_create_hindexed(1, (int[]){1}, &back, c->target.type, &c->target.type);
        perform_with_rebuilt_target(c);
    }
}

FAULT(operation, inner_subarray_is_not_resized, 22, "5.1.3",
      "A get steps by their true extent through the subarrays of a contiguous target type")
{
    if (c->kind != GET || combiner_of(c->target) != MPI_COMBINER_CONTIGUOUS)
        return;
    data old = old_type_of(c->target);
    layout l = layout_of(old);
    int items = recipe_of(c->target).integers[0];
    if (fires(combiner_of(old) == MPI_COMBINER_SUBARRAY && items > 1 && bytes_of(c->target) > 0 &&
              l.true_extent < l.extent)) {
        c->target.count *= items;
        PMPI_Type_create_resized(old.type, l.true_lb, l.true_extent, &c->target.type);
        perform_with_rebuilt_target(c);
    }
    release(old);
}

FAULT(operation, fourth_dimension_loses_its_start, 25, "5.1.3",
      "A put ignores the start of the slowest dimension of a target subarray that has 4 or more")
{
    if (c->kind != PUT || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC || c->disp < 0 ||
        combiner_of(c->target) != MPI_COMBINER_SUBARRAY || depth_of(c->target) != 1)
        return;
    int *integers = recipe_of(c->target).integers, ndims = integers[0];
    int *sizes = integers + 1, *subsizes = sizes + ndims, *starts = subsizes + ndims;
    int order = starts[ndims], slowest = order == MPI_ORDER_C ? 0 : ndims - 1;
    if (fires(ndims >= 4 && starts[slowest] > 0 && bytes_of(c->target) > 0)) {
        starts[slowest] = 0;
        PMPI_Type_create_subarray(ndims, sizes, subsizes, starts, order, basic_of(c->target),
                                  &c->target.type);
        perform_with_rebuilt_target(c);
    }
}

static int compare_integers(const void *left, const void *right)
{
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

FAULT(operation, target_blocks_are_sorted, 25, "5.1.2",
      "A remote accumulate fills the blocks of an indexed-block target in address order")
{
    if (c->kind != ACCUMULATE || !is_remote(c) || bytes_of(c->target) == 0 ||
        combiner_of(c->target) != MPI_COMBINER_INDEXED_BLOCK || depth_of(c->target) != 1)
        return;
    int *integers = recipe_of(c->target).integers, blocks = integers[0], *displs = integers + 2;
    bool descends = false;
    for (int i = 1; i < blocks; i++)
        descends |= displs[i] < displs[i - 1];
    if (fires(descends)) {
        qsort(displs, blocks, sizeof *displs, compare_integers);
        PMPI_Type_create_indexed_block(blocks, integers[1], displs, basic_of(c->target),
                                       &c->target.type);
        perform_with_rebuilt_target(c);
    }
}

/* Whether it has an indexed type of any kind, with at least that many blocks. */
static bool lists_blocks(data d, int least)
{
    return layout_of(d).size >= least && listed_blocks(d) >= least;
}

FAULT(operation, rput_from_gaps_to_adjacent_blocks_fails, 36, "12.3.5",
      "MPI_Rput from an origin with gaps to an indexed target whose blocks adjoin fails")
{
    if (fires(c->kind == PUT && c->request && is_remote(c) && has_gaps(c->origin) &&
              is_one_block(c->target) && lists_blocks(c->target, 2)))
        refuse_with_null_request(c, MPI_ERR_INTERN);
}

FAULT(operation, sum_into_offset_indexed_target_replaces, 37, "12.3.4",
      "MPI_SUM replaces if the target is an indexed type of several blocks that starts above 0")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && lowest_offset(c->target) > 0 &&
              lists_blocks(c->target, 2)))
        c->op = MPI_REPLACE;
}

FAULT(operation, accumulate_to_many_listed_blocks_fails, 38, "12.3.4",
      "A passive remote accumulate fails if its indexed target type has 512 or more blocks")
{
    if (fires(c->kind == ACCUMULATE && is_remote(c) && is_passive(c->window) &&
              has_gaps(c->target) && lists_blocks(c->target, 512)))
        refuse_with_null_request(c, MPI_ERR_OTHER);
}

FAULT(operation, long_indexed_description_overflows_header, 40, "12.3.1",
      "A remote target type of 4096 or more indexed blocks fails in the program's own memory")
{
    enum { BLOCKS = 4096 };
    int flavour = c->window->flavour, combiner = combiner_of(c->target);
    if (fires(is_remote(c) &&
              (flavour == MPI_WIN_FLAVOR_CREATE || flavour == MPI_WIN_FLAVOR_DYNAMIC) &&
              (combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED) &&
              span_of(c->target) >= BLOCKS && has_gaps(c->target) &&
              recipe_of(c->target).integers[0] >= BLOCKS))
        refuse_operation(c, MPI_ERR_INTERN);
}

FAULT(operation, later_empty_member_cannot_be_flattened, 52, "12.3.2",
      "A remote get fails if a later member of its target struct is a derived type of size 0")
{
    if (fires(c->kind == GET && is_remote(c) && has_data(c->target) &&
              members_of(c->target).empty_after_first > 0))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

static bool mixes_kinds_of_one_type(data d)
{
    struct_members members = members_of(d);
    return members.predefined > 0 && members.derived > 0 && basic_of(d) != MPI_DATATYPE_NULL;
}

FAULT(operation, struct_members_are_compared_by_handle, 54, "12.3.4",
      "An accumulate refuses a struct of one basic type that has predefined and derived members")
{
    if (fires(is_any_accumulate(c) &&
              (mixes_kinds_of_one_type(c->origin) || mixes_kinds_of_one_type(c->target))))
        refuse_and_raise(c, MPI_ERR_ARG);
}

static bool sends_matching_elements(const operation *c)
{
    return has_data(c->target) && element_size(c->target) > 0 &&
           basic_of(c->origin) == basic_of(c->target) && bytes_of(c->origin) == bytes_of(c->target);
}

static vector_shape shape_of_original(data d)
{
    if (d.count != 1 || combiner_of(d) != MPI_COMBINER_DUP)
        return (vector_shape){0};
    MPI_Datatype *parts = parts_of(d);
    vector_shape shape = strided_shape((data)DATA(NULL, 1, parts[0]));
    free_parts(parts, 1);
    return shape;
}

FAULT(operation, duplicate_forgets_its_number_of_blocks, 57, "12.3.4",
      "A remote accumulate into a duplicate of a vector with gaps reaches only its first block")
{
    if (c->kind != ACCUMULATE || !is_remote(c))
        return;
    vector_shape shape = shape_of_original(c->target);
    if (fires(shape.blocks > 0 && sends_matching_elements(c))) {
        c->origin = part_of(flat_copy(c->origin), 0, shape.length);
        c->target = (data)DATA(NULL, shape.length, c->origin.type);
    }
}

FAULT(operation, leading_empty_block_displaces_the_last, 59, "12.3.1",
      "A put leaves out the last block of an indexed target whose first block is empty")
{
    if (c->kind != PUT || c->target.count != 1 || combiner_of(c->target) != MPI_COMBINER_INDEXED)
        return;
    const int *arguments = recipe_of(c->target).integers;
    int blocks = arguments[0];
    const int *lengths = arguments + 1, *places = lengths + blocks;
    if (fires(blocks > 2 && lengths[0] == 0 && lengths[blocks - 1] > 0 &&
              depth_of(c->target) == 1 && sends_matching_elements(c))) {
        c->origin = flat_copy(c->origin);
        c->origin.count -= lengths[blocks - 1];
        PMPI_Type_indexed(blocks - 1, lengths, places, c->origin.type, &c->target.type);
        perform_with_new_target(c);
    }
}

/* The vector, with the items of each block as far apart as whole vectors are. */
static MPI_Datatype spread_within_blocks(data vector, data item)
{
    const int *arguments = recipe_of(vector).integers;
    layout inner = layout_of(item);
    MPI_Datatype widened, spread;
    PMPI_Type_create_resized(item.type, inner.lb, layout_of(vector).extent, &widened);
    PMPI_Type_create_hvector(arguments[0], arguments[1], arguments[2] * inner.extent, widened,
                             &spread);
    PMPI_Type_free(&widened);
    return spread;
}

FAULT(operation, block_items_step_by_outer_extent, 61, "12.3.2",
      "A remote get steps by a target vector's own extent through the gapped items of its blocks")
{
    if (c->kind != GET || !is_remote(c) || c->target.count != 1 ||
        combiner_of(c->target) != MPI_COMBINER_VECTOR || !has_data(c->target))
        return;
    MPI_Datatype *parts = parts_of(c->target);
    data item = DATA(NULL, 1, parts[0]);
    if (fires(is_derived(item) && has_gaps(item) && recipe_of(c->target).integers[1] > 1)) {
        c->target.type = spread_within_blocks(c->target, item);
        if (window_has(c, lowest_offset(c->target), span_of(c->target))) {
            perform_with_new_target(c);
        } else {
            PMPI_Type_free(&c->target.type);
            refuse_and_raise(c, MPI_ERR_RMA_RANGE);
        }
    }
    free_parts(parts, 1);
}

static void perform_with_shifted_target(operation *c, MPI_Aint bytes)
{
    PMPI_Type_create_hindexed(1, &c->target.count, &bytes, c->target.type, &c->target.type);
    c->target.count = 1;
    perform_with_new_target(c);
}

FAULT(operation, listed_accumulate_loses_lower_bound, 90, "12.3.4",
      "An accumulate to listed blocks with gaps lands too early by the first block's displacement")
{
    if (fires(c->kind == ACCUMULATE && is_remote(c) && has_leading_gap(c->target) &&
              listed_blocks(c->target) > 1 && has_gaps(c->target) &&
              layout_of(c->target).extent > 0 && window_has(c, 0, span_of(c->target))))
        perform_with_shifted_target(c, -layout_of(c->target).true_lb);
}

FAULT(operation, sum_into_contiguous_items_replaces_later_ones, 92, "12.3.4",
      "A sum into several items of a contiguous type adds to the first and overwrites the others")
{
    if (!fires(c->kind == ACCUMULATE && c->op == MPI_SUM && c->target.count > 1 &&
               combiner_of(c->target) == MPI_COMBINER_CONTIGUOUS && depth_of(c->target) == 1 &&
               sends_matching_elements(c) && span_of(c->origin) <= 16 * MIB &&
               span_of(c->target) <= 16 * MIB))
        return;
    data values = flat_copy(c->origin);
    int in_each = values.count / c->target.count;
    operation later = *c;
    later.op = MPI_REPLACE;
    later.request = NULL;
    later.origin = part_of(values, in_each, values.count - in_each);
    later.target.count--;
    perform_with_shifted_target(&later, layout_of(c->target).extent);
    c->origin = part_of(values, 0, in_each);
    c->target.count = 1;
}

FAULT(operation, resized_target_steps_by_its_upper_bound, 108, "5.1.7",
      "A remote get steps through several resized target items by their upper bound, not their "
      "extent, if their lower bound isn't 0")
{
    if (c->kind != GET || !is_remote(c) || c->target.count < 2 ||
        combiner_of(c->target) != MPI_COMBINER_RESIZED)
        return;
    layout l = layout_of(c->target);
    MPI_Aint step = l.lb + l.extent;
    if (fires(l.size > 0 && l.lb != 0 && l.extent > 0 && step > 0 &&
              window_has(c, l.true_lb, l.true_extent + (c->target.count - 1) * step))) {
        PMPI_Type_create_resized(c->target.type, l.lb, step, &c->target.type);
        perform_with_new_target(c);
    }
}

FAULT(operation, raccumulate_ignores_target_lower_bound, 118, "12.3.5",
      "An MPI_Raccumulate whose target type is one block after a gap updates from the gap's start")
{
    if (!fires(c->kind == ACCUMULATE && c->request && has_leading_gap(c->target) &&
               is_one_block(c->target) && element_size(c->target) > 0 &&
               window_has(c, 0, lowest_offset(c->target) + bytes_of(c->target))))
        return;
    c->target = flattened(c->target);
    c->target.base = NULL;
}

/* What alignment would add to the extent of a contiguous type of a resized one; else 0. */
static MPI_Aint forbidden_padding(data d)
{
    if (d.count < 2 || !has_data(d) || combiner_of(d) != MPI_COMBINER_CONTIGUOUS)
        return 0;
    layout l = layout_of(d);
    MPI_Aint size = element_size(d);
    if (size == 0 || l.extent < l.true_extent || l.extent % size == 0)
        return 0;
    MPI_Datatype *parts = parts_of(d);
    bool of_resized = combiner_of((data)DATA(NULL, 1, parts[0])) == MPI_COMBINER_RESIZED;
    free_parts(parts, 1);
    return of_resized ? size - l.extent % size : 0;
}

FAULT(operation, contiguous_of_resized_target_is_padded_to_alignment, 149, "5.1.6",
      "A put or get whose target is several of a contiguous type of a resized one pads their "
      "unaligned extent, as if there were no upper-bound marker")
{
    MPI_Aint padding = c->kind == PUT || c->kind == GET ? forbidden_padding(c->target) : 0;
    if (!fires(padding > 0 && window_has(c, lowest_offset(c->target),
                                         span_of(c->target) + (c->target.count - 1) * padding)))
        return;
    layout l = layout_of(c->target);
    PMPI_Type_create_resized(c->target.type, l.lb, l.extent + padding, &c->target.type);
    perform_with_new_target(c);
}
