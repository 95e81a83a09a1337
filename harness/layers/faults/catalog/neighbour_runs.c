/* Neighbourhood collectives that misread the runs of a vector or an indexed type. */
#include "../lifetimes.h"
#include "../neighbourhoods.h"

#include <string.h>

#define AREA "topo"

FAULT(collective, vector_without_stride_is_read_once, 52, "8.6.1",
      "MPI_Neighbor_allgather sends zeros for the repeated runs of a vector of stride 0")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) || !has_data(c->send) ||
        combiner_of(c->send) != MPI_COMBINER_VECTOR || element_size(c->send) == 0)
        return;
    const int *arguments = recipe_of(c->send).integers;
    int runs = arguments[0], stride = arguments[2];
    if (fires(runs > 1 && stride == 0 && has_real_destination(c))) {
        MPI_Aint item_bytes = layout_of(c->send).size, run_bytes = item_bytes / runs;
        c->send = flat_copy(c->send);
        memset((char *)c->send.base + run_bytes, 0, item_bytes - run_bytes);
    }
}

static bool is_flat_indexed(data d)
{
    return has_data(d) && combiner_of(d) == MPI_COMBINER_INDEXED && depth_of(d) == 1 &&
           element_size(d) > 0;
}

static bool has_consecutive_runs(data indexed)
{
    const int *arguments = recipe_of(indexed).integers;
    int runs = arguments[0], previous = -1;
    const int *lengths = arguments + 1, *starts = lengths + runs;
    for (int i = 0; i < runs; i++) {
        if (lengths[i] == 0)
            continue;
        if (previous >= 0 && starts[i] != starts[previous] + lengths[previous])
            return false;
        previous = i;
    }
    return true;
}

FAULT(collective, indexed_type_as_long_as_its_span_is_flat, 53, "8.6.1",
      "MPI_Neighbor_allgatherv sends any indexed type whose size is its span in memory's order")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) && is_flat_indexed(c->send) &&
              is_compact(c->send) && span_of(c->send) == bytes_of(c->send) &&
              !has_consecutive_runs(c->send) && has_real_destination(c)))
        c->send = flattened(c->send);
}

FAULT(
    collective, receive_list_holds_sixteen_runs, 54, "8.6.1",
    "In its first block, MPI_Neighbor_allgatherv stores only 16 runs of an indexed type with gaps")
{
    enum { RUNS = 16 };
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) || listed_blocks(c->receive) <= RUNS)
        return;
    int index = find_filled_block(c, 0);
    if (index < 0)
        return;
    data item = part_of(block_of(c->receive, index), 0, 1);
    if (!is_flat_indexed(item) || !has_gaps(item))
        return;
    const int *lengths = recipe_of(item).integers + 1;
    MPI_Aint elements = 0;
    for (int i = 0; i < RUNS; i++)
        elements += lengths[i];
    MPI_Aint stored = elements * element_size(item);
    if (fires(stored < bytes_of(item)))
        perform_without_bytes(c, item, stored, bytes_of(item));
}

FAULT(
    collective, leading_empty_run_stops_the_packing, 55, "8.7.1",
    "Completing an MPI_Ineighbor_allgather fails if its indexed send type begins with an empty run")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) && is_flat_indexed(c->send) &&
              recipe_of(c->send).integers[1] == 0 && has_real_destination(c)))
        fail_at_completion(c);
}

/* In elements of the packed type. */
typedef struct {
    MPI_Aint first, length;
} overlap;

/* The start of the first run of an indexed type that begins inside the run before it. */
static overlap first_overlap(data block)
{
    if (!has_data(block) || combiner_of(block) != MPI_COMBINER_INDEXED || depth_of(block) != 1 ||
        element_size(block) == 0)
        return (overlap){0};
    const int *arguments = recipe_of(block).integers;
    const int *lengths = arguments + 1, *starts = lengths + arguments[0];
    MPI_Aint before = 0;
    for (int i = 1; i < arguments[0]; i++) {
        before += lengths[i - 1];
        MPI_Aint shared = (MPI_Aint)starts[i - 1] + lengths[i - 1] - starts[i];
        if (lengths[i] > 0 && starts[i] >= starts[i - 1] && shared > 0)
            return (overlap){before, shared < lengths[i] ? shared : lengths[i]};
    }
    return (overlap){0};
}

/* Gives the call its own copies of a side's arrays, in which one block is replaced. */
static void replace_block(data *side, int blocks, int index, data block)
{
    int *counts = scratch_copy(side->counts, blocks * sizeof *counts);
    MPI_Aint *displs = scratch_copy(side->byte_displs, blocks * sizeof *displs);
    MPI_Datatype *types = scratch_copy(side->types, blocks * sizeof(MPI_Datatype));
    counts[index] = block.count;
    displs[index] = (MPI_Aint)block.base - (MPI_Aint)side->base;
    types[index] = block.type;
    side->counts = counts;
    side->byte_displs = displs;
    side->types = types;
}

FAULT(collective, overlapping_runs_are_read_once, 57, "8.6.2",
      "MPI_Neighbor_alltoallw sends zeros where a run of an indexed type overlaps the one before")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    for (int i = 0; i < c->destinations; i++) {
        data block = block_of(c->send, i);
        overlap shared = first_overlap(block);
        if (shared.length == 0 || (c->topology == MPI_CART && sources_of(c)[i] == MPI_PROC_NULL))
            continue;
        if (fires(true)) {
            MPI_Aint element = element_size(block);
            unsigned char *bytes = packed(block);
            memset(bytes + shared.first * element, 0, shared.length * element);
            replace_block(&c->send, c->destinations, i,
                          (data)DATA(bytes, (int)(bytes_of(block) / element), basic_of(block)));
        }
        return;
    }
}

static bool is_indexed_over_contiguous(data block)
{
    return combiner_of(block) == MPI_COMBINER_INDEXED && listed_blocks(block) > 1 &&
           built_with(block, MPI_COMBINER_CONTIGUOUS) && element_size(block) > 0;
}

FAULT(collective, alltoallw_cuts_indexed_type_over_contiguous, 106, "8.6.2",
      "MPI_Neighbor_alltoallw loses the last element of an indexed type built on a contiguous one")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int index = find_received(c, is_indexed_over_contiguous);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    perform_without_bytes(c, block, bytes_of(block) - element_size(block), bytes_of(block));
}

static bool has_two_equal_halves(MPI_Datatype basic)
{
    return basic == MPI_C_FLOAT_COMPLEX || basic == MPI_C_DOUBLE_COMPLEX ||
           basic == MPI_C_LONG_DOUBLE_COMPLEX || basic == MPI_2INT;
}

static bool is_flat_hvector(data d)
{
    return has_data(d) && combiner_of(d) == MPI_COMBINER_HVECTOR && depth_of(d) == 1;
}

/* Such a stride still leaves every element aligned. */
static bool has_stride_of_odd_halves(data d)
{
    if (!is_flat_hvector(d) || !has_two_equal_halves(basic_of(d)))
        return false;
    recipe made = recipe_of(d);
    MPI_Aint element = element_size(d);
    return element > 0 && made.integers[0] > 1 && made.addresses[0] % element == element / 2;
}

/* Makes a blocking call as if the hvector that it sends had that stride, and the same bounds. */
static void perform_with_stride(collective *c, MPI_Aint stride)
{
    recipe made = recipe_of(c->send);
    layout item = layout_of(c->send);
    MPI_Datatype narrower, bounded;
    PMPI_Type_create_hvector(made.integers[0], made.integers[1], stride, basic_of(c->send),
                             &narrower);
    PMPI_Type_create_resized(narrower, item.lb, item.extent, &bounded);
    PMPI_Type_free(&narrower);
    PMPI_Type_commit(&bounded);
    c->send.type = bounded;
    perform_collective(c);
    PMPI_Type_free(&bounded);
}

FAULT(collective, byte_stride_is_rounded_to_whole_elements, 110, "5.1.2",
      "MPI_Neighbor_allgather rounds down the stride of an hvector of complex numbers or MPI_2INT "
      "that it sends, if that isn't a multiple of their size")
{
    if (!fires(is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) && has_real_destination(c) &&
               has_stride_of_odd_halves(c->send)))
        return;
    perform_with_stride(c, recipe_of(c->send).addresses[0] - element_size(c->send) / 2);
}

enum { RUNS_IN_LIST = 100 };

static bool has_too_many_runs(data d)
{
    return strided_shape(d).blocks > RUNS_IN_LIST;
}

FAULT(collective, refilled_run_list_skips_a_run, 111, "8.7.1",
      "MPI_Ineighbor_allgatherv doesn't store the 101st run of a block that is one vector")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, NONBLOCKING))
        return;
    int index = find_received(c, has_too_many_runs);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    vector_shape shape = strided_shape(block);
    MPI_Aint offset = element_size(block) * shape.stride * RUNS_IN_LIST;
    start_without(c, (data)DATA(byte_at(block, offset), shape.length, basic_of(block)));
}

static bool begins_with_empty_run(data d)
{
    int combiner = combiner_of(d);
    return (combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED) &&
           element_size(d) > 0 && recipe_of(d).integers[1] == 0;
}

FAULT(collective, leading_empty_run_costs_the_last_element, 114, "8.6.2",
      "MPI_Neighbor_alltoallv loses a block's last element if its indexed receive type begins with "
      "an empty run")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING))
        return;
    int index = find_received(c, begins_with_empty_run);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    perform_without_bytes(c, block, bytes_of(block) - element_size(block), bytes_of(block));
}

FAULT(collective, allgatherv_sends_descending_vector_ascending, 135, "8.6.1",
      "MPI_Neighbor_allgatherv sends the blocks of a vector with a negative stride in ascending "
      "order")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) || c->send.count != 1 ||
        !has_data(c->send) || combiner_of(c->send) != MPI_COMBINER_VECTOR ||
        depth_of(c->send) != 1 || element_size(c->send) == 0)
        return;
    const int *arguments = recipe_of(c->send).integers;
    vector_shape shape = {arguments[0], arguments[1], arguments[2]};
    if (!fires(shape.blocks > 1 && shape.stride < 0 && has_real_destination(c)))
        return;
    c->send = flat_copy(c->send);
    data by_block = part_of(c->send, 0, shape.length);
    for (int i = 0; i < shape.blocks / 2; i++)
        exchange_blocks(by_block, i, shape.blocks - 1 - i);
}

FAULT(collective, alltoall_rounds_byte_stride_to_elements, 139, "8.6.2",
      "MPI_Neighbor_alltoall rounds the stride of an hvector that it sends down to a whole number "
      "of elements")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) || !is_flat_hvector(c->send))
        return;
    recipe r = recipe_of(c->send);
    MPI_Aint element = element_size(c->send), stride = r.addresses[0];
    if (fires(element > 1 && r.integers[0] > 1 && stride > element && stride % element != 0 &&
              is_compact(c->send) && has_real_destination(c)))
        perform_with_stride(c, stride - stride % element);
}

FAULT(
    collective, allgatherv_rounds_byte_stride_down_to_elements, 143, "8.6.1",
    "MPI_Neighbor_allgatherv rounds the stride of an hvector that it sends down to whole elements")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) || !is_flat_hvector(c->send))
        return;
    recipe r = recipe_of(c->send);
    MPI_Aint element = element_size(c->send), stride = r.addresses[0];
    if (fires(element > 0 && r.integers[0] > 1 && stride > r.integers[1] * element &&
              stride % element != 0 && has_real_destination(c)))
        perform_with_stride(c, stride - stride % element);
}

FAULT(collective, allgatherv_packs_overlapping_send_type_short, 151, "8.6.1",
      "MPI_Neighbor_allgatherv with a send type that repeats elements packs only as many as its "
      "span holds, and sends zeros for the rest")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) || !has_data(c->send) ||
        bytes_of(c->send) <= span_of(c->send))
        return;
    MPI_Aint element = element_size(c->send);
    if (!fires(element > 0 && has_real_destination(c)))
        return;
    int kept = (int)(span_of(c->send) / element);
    c->send = flat_copy(c->send);
    clear_data(part_of(c->send, kept, c->send.count - kept));
}

static bool is_nested_and_steps_back(data d)
{
    return combiner_of(d) == MPI_COMBINER_INDEXED && depth_of(d) >= 2 &&
           lists_blocks_out_of_order(d);
}

FAULT(collective, alltoall_into_backward_nested_indexed_loses_end_of_item, 151, "8.6.2",
      "MPI_Neighbor_alltoall into several items of a nested indexed type that steps backwards "
      "loses the last element of the first item from another rank")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) || c->sources == 0 ||
        c->receive.count < 2 || !is_nested_and_steps_back(c->receive))
        return;
    int block = find_block_from_another(c);
    MPI_Aint element = element_size(c->receive), item = layout_of(c->receive).size;
    if (fires(block >= 0 && element > 0))
        perform_without_bytes(c, block_of(c->receive, block), item - element, item);
}

static bool is_descending_vector(data d)
{
    if (d.count != 1 || combiner_of(d) != MPI_COMBINER_VECTOR)
        return false;
    const int *arguments = recipe_of(d).integers;
    return arguments[0] > 1 && arguments[2] < 0;
}

FAULT(collective, alltoallw_fills_descending_vector_upwards, 155, "8.6.2",
      "MPI_Neighbor_alltoallw fills a vector with a negative stride from its last block to its "
      "first")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int found = find_received(c, is_descending_vector);
    if (!fires(found >= 0))
        return;
    perform_collective(c);
    data block = block_of(c->receive, found);
    int pieces = recipe_of(block).integers[0];
    MPI_Aint length = bytes_of(block) / pieces;
    const unsigned char *right = packed(block);
    unsigned char *reversed = scratch(bytes_of(block));
    for (int i = 0; i < pieces; i++)
        memcpy(reversed + i * length, right + (pieces - 1 - i) * length, length);
    unpack(reversed, block);
}

static bool is_indexed_of_contiguous(data block)
{
    if (combiner_of(block) != MPI_COMBINER_INDEXED || listed_blocks(block) < 2 || !has_gaps(block))
        return false;
    MPI_Datatype *parts = parts_of(block);
    bool is_contiguous = combiner_of((data)DATA(NULL, 1, parts[0])) == MPI_COMBINER_CONTIGUOUS;
    free_parts(parts, 1);
    return is_contiguous;
}

FAULT(collective, indexed_halo_of_contiguous_type_gets_first_run_only, 167, "8.6.2",
      "MPI_Neighbor_alltoallw fills only the first run of an indexed receive type whose old type "
      "is a derived contiguous one")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    const int *sources = sources_of(c);
    int index = find_filled_block(c, 0);
    while (index >= 0 &&
           (sources[index] == c->rank || !is_indexed_of_contiguous(block_of(c->receive, index))))
        index = find_filled_block(c, index + 1);
    if (index < 0)
        return;
    data block = block_of(c->receive, index);
    const int *arguments = recipe_of(block).integers;
    MPI_Aint items = 0;
    for (int i = 1; i <= arguments[0]; i++)
        items += arguments[i];
    if (items == 0)
        return;
    MPI_Aint first_run = layout_of(block).size / items * arguments[1];
    if (fires(first_run < bytes_of(block)))
        perform_without_bytes(c, block, first_run, bytes_of(block));
}

FAULT(collective, iallgather_packs_descending_vector_upwards, 195, "8.7.1",
      "MPI_Ineighbor_allgather sends the blocks of a vector with a negative stride in the order of "
      "their addresses")
{
    if (!fires(is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) && has_data(c->send) &&
               is_descending_vector(last_item(c->send)) && depth_of(c->send) == 1 &&
               element_size(c->send) > 0 && has_real_destination(c)))
        return;
    const int *arguments = recipe_of(c->send).integers;
    MPI_Aint blocks = arguments[0], length = arguments[1] * element_size(c->send);
    const unsigned char *right = packed(c->send);
    data wrong = flat_copy(c->send);
    for (MPI_Aint item = 0; item < c->send.count; item++)
        for (MPI_Aint i = 0; i < blocks; i++)
            memcpy(byte_at(wrong, (item * blocks + i) * length),
                   right + (item * blocks + blocks - 1 - i) * length, length);
    c->send = wrong;
}
