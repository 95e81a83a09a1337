/* Operations that misread a subarray or a distributed array. */
#include "../operands.h"

#include <limits.h>

#define AREA "data"

FAULT(operation, distributed_array_is_not_resized, 18, "5.1.4",
      "MPI_Put steps through several distributed arrays at the origin by their true extent")
{
    if (c->kind != PUT || c->request || c->origin.count < 2 ||
        combiner_of(c->origin) != MPI_COMBINER_DARRAY)
        return;
    layout l = layout_of(c->origin);
    if (fires(l.size > 0 && l.true_extent < l.extent)) {
        c->origin.type = resized_to_true_extent(c->origin);
        perform_operation(c);
        PMPI_Type_free(&c->origin.type);
    }
}

FAULT(operation, origin_subarray_loses_inner_start, 23, "5.1.3",
      "MPI_Accumulate reads a subarray that is offset in both its dimensions from the array's edge")
{
    if (c->kind != ACCUMULATE || combiner_of(c->origin) != MPI_COMBINER_SUBARRAY ||
        depth_of(c->origin) != 1)
        return;
    int *arguments = recipe_of(c->origin).integers;
    if (arguments[0] != 2)
        return;
    int *starts = arguments + 5, order = arguments[7];
    if (fires(starts[0] > 0 && starts[1] > 0 && bytes_of(c->origin) > 0)) {
        starts[order == MPI_ORDER_C] = 0;
        PMPI_Type_create_subarray(2, arguments + 1, arguments + 3, starts, order,
                                  basic_of(c->origin), &c->origin.type);
        PMPI_Type_commit(&c->origin.type);
        perform_operation(c);
        PMPI_Type_free(&c->origin.type);
    }
}

static bool is_right_edge_of_matrix(data d)
{
    enum { DIMENSIONS, ROWS, COLUMNS, HEIGHT, WIDTH, TOP, LEFT, ORDER };
    if (d.count != 1 || d.base == MPI_BOTTOM || combiner_of(d) != MPI_COMBINER_SUBARRAY ||
        depth_of(d) != 1)
        return false;
    const int *shape = recipe_of(d).integers;
    return shape[DIMENSIONS] == 2 && shape[ORDER] == MPI_ORDER_C && shape[HEIGHT] > 1 &&
           shape[TOP] > 0 && shape[LEFT] > 0 && shape[LEFT] + shape[WIDTH] == shape[COLUMNS];
}

FAULT(operation, accumulate_from_edge_subarray_ignores_starts, 71, "12.3.4",
      "An accumulate from a subarray at a matrix's right edge, below its first row, reads the top "
      "left corner")
{
    if (fires(c->kind == ACCUMULATE && is_right_edge_of_matrix(c->origin)))
        c->origin.base = byte_at(c->origin, -lowest_offset(c->origin));
}

typedef struct {
    int size, distribution, argument, processes, coordinate;
} darray_axis;

static darray_axis axis_of_two(const int *arguments, int axis)
{
    int rank = arguments[1], last_processes = arguments[10];
    return (darray_axis){.size = arguments[3 + axis],
                         .distribution = arguments[5 + axis],
                         .argument = arguments[7 + axis],
                         .processes = arguments[9 + axis],
                         .coordinate = axis == 0 ? rank / last_processes : rank % last_processes};
}

FAULT(operation, darray_rows_of_one_cycle_run_together, 72, "12.3.1",
      "A put into a darray that is cyclic in its slow dimension and blocked in its fast one lays "
      "the rows of each cycle end to end")
{
    if (c->kind != PUT || c->target.count != 1 || !has_data(c->target) ||
        combiner_of(c->target) != MPI_COMBINER_DARRAY || depth_of(c->target) != 1 ||
        element_size(c->target) == 0 || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return;
    const int *arguments = recipe_of(c->target).integers;
    if (arguments[2] != 2)
        return;
    int slow_axis = arguments[11] == MPI_ORDER_C ? 0 : 1;
    darray_axis slow = axis_of_two(arguments, slow_axis);
    darray_axis fast = axis_of_two(arguments, 1 - slow_axis);
    if (slow.distribution != MPI_DISTRIBUTE_CYCLIC || slow.argument == MPI_DISTRIBUTE_DFLT_DARG ||
        slow.argument < 2 || fast.distribution != MPI_DISTRIBUTE_BLOCK)
        return;
    int share = fast.argument == MPI_DISTRIBUTE_DFLT_DARG
                    ? (fast.size + fast.processes - 1) / fast.processes
                    : fast.argument;
    int first_column = fast.coordinate * share;
    int width = first_column + share < fast.size ? share : fast.size - first_column;
    int rows = width > 0 ? flattened(c->target).count / width : 0;
    if (!fires(rows >= 2 && width < fast.size))
        return;
    int *places = scratch(rows * sizeof *places);
    for (int row = 0; row < rows; row++) {
        int first_row = (row / slow.argument * slow.processes + slow.coordinate) * slow.argument;
        places[row] = first_row * fast.size + first_column + row % slow.argument * width;
    }
    PMPI_Type_create_indexed_block(rows, width, places, basic_of(c->target), &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, repeated_3d_subarray_lacks_full_extent, 79, "5.1.3",
      "A put or get whose target is several three-dimensional subarrays steps from one to the next "
      "by their true extent, not by the whole array's")
{
    if (is_atomic(c) || c->target.count < 2 || combiner_of(c->target) != MPI_COMBINER_SUBARRAY)
        return;
    layout item = layout_of(c->target);
    if (!fires(item.size > 0 && item.true_extent < item.extent &&
               recipe_of(c->target).integers[0] == 3))
        return;
    c->target.type = resized_to_true_extent(c->target);
    perform_operation(c);
    PMPI_Type_free(&c->target.type);
}

FAULT(operation, darray_items_follow_too_closely, 90, "12.3.1",
      "A put to several items of a darray type spaces them by their data, not by the whole array")
{
    if (c->kind != PUT || c->target.count < 2 || combiner_of(c->target) != MPI_COMBINER_DARRAY)
        return;
    layout item = layout_of(c->target);
    if (fires(item.size > 0 && item.true_extent < item.extent)) {
        c->target.type = resized_to_true_extent(c->target);
        perform_with_new_target(c);
    }
}

static bool has_fewer_processes_than_dimensions(data d)
{
    if (combiner_of(d) != MPI_COMBINER_DARRAY)
        return false;
    const int *arguments = recipe_of(d).integers;
    return arguments[0] < arguments[2];
}

FAULT(operation, darray_with_more_dimensions_than_processes_fails, 92, "12.3.1",
      "A remote put fails if its target is a darray with more dimensions than processes")
{
    if (fires(c->kind == PUT && is_remote(c) && has_data(c->target) &&
              has_fewer_processes_than_dimensions(c->target)))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, get_from_subarray_ignores_its_starts, 95, "12.3.2",
      "A get from a two-dimensional subarray with gaps reads from the corner of the whole array")
{
    if (!fires(c->kind == GET && c->target.count == 1 &&
               combiner_of(c->target) == MPI_COMBINER_SUBARRAY && has_leading_gap(c->target) &&
               has_gaps(c->target) && recipe_of(c->target).integers[0] == 2 &&
               c->window->flavour != MPI_WIN_FLAVOR_DYNAMIC &&
               window_has(c, 0, span_of(c->target))))
        return;
    MPI_Aint back = -lowest_offset(c->target);
    PMPI_Type_create_hindexed(1, &c->target.count, &back, c->target.type, &c->target.type);
    perform_with_new_target(c);
}

static bool is_part_of_huge_array(data d)
{
    return has_data(d) && layout_of(d).extent > INT_MAX && combiner_of(d) == MPI_COMBINER_SUBARRAY;
}

FAULT(operation, whole_array_overflows_an_int, 109, "5.1.3",
      "A put or get fails if one of its types is a subarray of an array of 2 GiB or more")
{
    if (fires(!is_atomic(c) &&
              (is_part_of_huge_array(c->origin) || is_part_of_huge_array(c->result) ||
               is_part_of_huge_array(c->target))))
        refuse_and_raise(c, MPI_ERR_TYPE);
}

FAULT(operation, subarray_of_structs_drops_their_padding, 115, "5.1.3",
      "A get lays out a target subarray of structs without the padding that aligns them")
{
    if (c->kind != GET || c->target.count != 1 || !has_data(c->target) ||
        combiner_of(c->target) != MPI_COMBINER_SUBARRAY)
        return;
    MPI_Datatype *parts = parts_of(c->target);
    data element = DATA(NULL, 1, parts[0]);
    layout record = layout_of(element), whole = layout_of(c->target);
    if (fires(combiner_of(element) == MPI_COMBINER_STRUCT &&
              !built_with(element, MPI_COMBINER_RESIZED) && record.true_lb == 0 &&
              record.true_extent < record.extent && whole.size > record.size &&
              window_has(c, 0, whole.true_lb + whole.true_extent))) {
        const int *arguments = recipe_of(c->target).integers;
        int dimensions = arguments[0];
        const int *sizes = arguments + 1, *subsizes = sizes + dimensions;
        const int *starts = subsizes + dimensions, order = starts[dimensions];
        MPI_Datatype unpadded = resized_to_true_extent(element);
        PMPI_Type_create_subarray(dimensions, sizes, subsizes, starts, order, unpadded,
                                  &c->target.type);
        PMPI_Type_free(&unpadded);
        perform_with_new_target(c);
    }
    free_parts(parts, 1);
}

FAULT(operation, fetching_accumulate_refuses_darray, 116, "12.3.4",
      "A get-accumulate whose target type is a distributed array fails with MPI_ERR_TYPE")
{
    if (fires(c->kind == GET_ACCUMULATE && has_data(c->target) &&
              combiner_of(c->target) == MPI_COMBINER_DARRAY && element_size(c->target) > 0))
        refuse_and_raise(c, MPI_ERR_TYPE);
}

FAULT(operation, get_into_subarrays_steps_by_true_extent, 119, "5.1.3",
      "A get into several subarrays steps by the selected part's span, not by the whole array")
{
    if (!fires(c->kind == GET && c->result.count > 1 && has_data(c->result) &&
               combiner_of(c->result) == MPI_COMBINER_SUBARRAY &&
               layout_of(c->result).true_extent < layout_of(c->result).extent))
        return;
    c->result.type = resized_to_true_extent(c->result);
    perform_operation(c);
    PMPI_Type_free(&c->result.type);
}

FAULT(operation, get_of_several_subarrays_steps_by_true_extent, 177, "12.3.2",
      "A get of several subarrays steps by the extent of the part, not of the whole array")
{
    if (c->kind != GET || !has_data(c->target) || !has_data(c->result) ||
        bytes_of(c->result) != bytes_of(c->target) || c->target.count < 2 ||
        combiner_of(c->target) != MPI_COMBINER_SUBARRAY)
        return;
    layout l = layout_of(c->target);
    if (fires(l.true_extent < l.extent &&
              window_has(c, lowest_offset(c->target), span_of(c->target)))) {
        c->target.type = resized_to_true_extent(c->target);
        perform_with_new_target(c);
    }
}

FAULT(operation, put_from_inner_subarray_packs_array_corner, 189, "12.3.1",
      "A put from a subarray with gaps sends the array's corner, as if every start were 0")
{
    if (fires(c->kind == PUT && c->origin.count == 1 &&
              combiner_of(c->origin) == MPI_COMBINER_SUBARRAY && depth_of(c->origin) == 1 &&
              element_size(c->origin) > 0 && c->origin.base != MPI_BOTTOM && has_gaps(c->origin) &&
              has_leading_gap(c->origin)))
        c->origin.base = byte_at(c->origin, -layout_of(c->origin).true_lb);
}
