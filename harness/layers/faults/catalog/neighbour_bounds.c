/* Neighbourhood collectives that take the wrong bounds or extent for a type. */
#include "../neighbourhoods.h"

#include <string.h>

#define AREA "topo"

/* Makes the call with one side's type resized to its true bounds. */
static void perform_by_true_extent(collective *c, data *side)
{
    side->type = resized_to_true_extent(*side);
    perform_collective(c);
    PMPI_Type_free(&side->type);
}

FAULT(collective, gathered_subarrays_lose_their_bounds, 55, "8.6.1",
      "MPI_Neighbor_allgather steps through a subarray receive type by its true extent")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) ||
        combiner_of(c->receive) != MPI_COMBINER_SUBARRAY)
        return;
    layout subarray = layout_of(c->receive);
    if (fires(subarray.true_extent < subarray.extent && c->receive.base != MPI_BOTTOM &&
              find_filled_block(c, 1) >= 0))
        perform_by_true_extent(c, &c->receive);
}

static bool is_one_run_after_lower_bound(data d)
{
    layout l = layout_of(d);
    return d.count == 1 && combiner_of(d) == MPI_COMBINER_RESIZED && is_one_block(d) && l.lb >= 0 &&
           l.true_lb > l.lb && l.true_lb + l.size <= l.lb + l.extent;
}

FAULT(
    collective, resized_run_is_stored_at_lower_bound, 63, "8.6.2",
    "MPI_Neighbor_alltoallw stores one gapless item of a resized type at its lower bound, not its "
    "true one")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) || c->receive.base == MPI_BOTTOM)
        return;
    int index = find_received(c, is_one_run_after_lower_bound);
    if (!fires(index >= 0 && c->receive.byte_displs[index] >= 0))
        return;
    data block = block_of(c->receive, index);
    const unsigned char *before = packed(block);
    perform_collective(c);
    const unsigned char *received = packed(block);
    unpack(before, block);
    memcpy((char *)block.base + layout_of(block).lb, received, bytes_of(block));
}

FAULT(collective, subarray_blocks_are_spaced_by_true_extent, 83, "8.6.2",
      "MPI_Neighbor_alltoall spaces the blocks of a subarray receive type by its true extent")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) || !has_data(c->receive) ||
        combiner_of(c->receive) != MPI_COMBINER_SUBARRAY)
        return;
    layout subarray = layout_of(c->receive);
    if (fires(subarray.true_extent < subarray.extent && find_filled_block(c, 1) >= 0))
        perform_by_true_extent(c, &c->receive);
}

FAULT(collective, nonblocking_gather_spaces_subarrays_by_true_extent, 97, "8.7.1",
      "MPI_Ineighbor_allgather into a subarray type spaces the blocks by the subarray's own span, "
      "not by the whole array's")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) || !has_data(c->receive) ||
        combiner_of(c->receive) != MPI_COMBINER_SUBARRAY)
        return;
    layout l = layout_of(c->receive);
    if (fires(l.true_extent < l.extent && find_filled_block(c, 1) >= 0))
        perform_by_true_extent(c, &c->receive);
}

FAULT(collective, allgather_sends_padded_item_from_its_lower_bound, 102, "8.6.1",
      "MPI_Neighbor_allgather sends one gapless item that begins with padding from its lower bound "
      "instead of its first byte")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) || c->send.count != 1 ||
        c->send.base == MPI_BOTTOM)
        return;
    layout item = layout_of(c->send);
    if (fires(is_one_block(c->send) && item.lb == 0 && item.true_lb > 0 &&
              item.true_lb + item.true_extent <= item.extent && has_real_destination(c)))
        c->send.base = byte_at(c->send, -item.true_lb);
}

FAULT(collective, ialltoall_sends_resized_item_from_lower_bound, 107, "8.7.2",
      "MPI_Ineighbor_alltoall sends one resized item without gaps from its lower bound, not its "
      "true one")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, NONBLOCKING) || c->send.count != 1 ||
        c->send.base == MPI_BOTTOM || combiner_of(c->send) != MPI_COMBINER_RESIZED)
        return;
    layout item = layout_of(c->send);
    MPI_Aint lead = item.true_lb - item.lb;
    if (fires(is_one_block(c->send) && item.lb >= 0 && lead > 0 &&
              lead + item.size <= item.extent && has_real_destination(c)))
        c->send.base = byte_at(c->send, -lead);
}

/* Whether the extent of an all-to-all's send type decides where some of its data is read. */
static bool sends_a_later_item(const collective *c)
{
    if (!has_real_destination(c))
        return false;
    if (c->send.count > 1)
        return true;
    if (c->topology != MPI_CART)
        return c->destinations > 1;
    return real_sources(c) > 1 || sources_of(c)[0] == MPI_PROC_NULL;
}

static bool is_wider_than_its_data(data d)
{
    layout l = layout_of(d);
    return has_data(d) && l.extent > l.true_extent;
}

FAULT(collective, wrapped_resized_type_loses_its_upper_bound, 108, "5.1.7",
      "MPI_Neighbor_alltoall steps through a contiguous send type that contains a resized one "
      "without its trailing padding")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) && is_wider_than_its_data(c->send) &&
              combiner_of(c->send) == MPI_COMBINER_CONTIGUOUS &&
              built_with(c->send, MPI_COMBINER_RESIZED) && sends_a_later_item(c)))
        perform_by_true_extent(c, &c->send);
}

FAULT(collective, darray_blocks_are_read_by_true_extent, 109, "5.1.4",
      "MPI_Ineighbor_alltoall steps through a distributed-array send type by the span of its "
      "data, not by the whole array")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, NONBLOCKING) &&
              is_wider_than_its_data(c->send) && combiner_of(c->send) == MPI_COMBINER_DARRAY &&
              sends_a_later_item(c)))
        perform_by_true_extent(c, &c->send);
}

/* How many times a contiguous type repeats one of negative extent; 0 for any other type. */
static int descending_repetitions(data d)
{
    if (!has_data(d) || combiner_of(d) != MPI_COMBINER_CONTIGUOUS)
        return 0;
    MPI_Datatype *parts = parts_of(d);
    bool descends = layout_of((data)DATA(NULL, 1, parts[0])).extent < 0;
    free_parts(parts, 1);
    return descends ? recipe_of(d).integers[0] : 0;
}

FAULT(collective, descending_contiguous_type_ends_after_one_part, 113, "8.6.1",
      "MPI_Neighbor_allgatherv sends zeros after the first part of a contiguous type whose parts "
      "have a negative extent")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING))
        return;
    int repetitions = descending_repetitions(c->send);
    if (repetitions < 2 || !fires(has_real_destination(c)))
        return;
    unsigned char *bytes = packed(c->send);
    MPI_Aint first_part = layout_of(c->send).size / repetitions;
    memset(bytes + first_part, 0, bytes_of(c->send) - first_part);
    c->send = (data)DATA(bytes, (int)bytes_of(c->send), MPI_PACKED);
}

FAULT(collective, darray_share_is_read_from_start_of_array, 115, "8.6.1",
      "MPI_Neighbor_allgatherv ignores where a rank's share begins in the distributed array that "
      "it sends")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) && has_leading_gap(c->send) &&
              combiner_of(c->send) == MPI_COMBINER_DARRAY && has_real_destination(c)))
        c->send.base = byte_at(c->send, -layout_of(c->send).true_lb);
}

FAULT(collective, iallgather_sends_from_lower_bound_before_data, 163, "8.7.1",
      "MPI_Ineighbor_allgather of one contiguous item that was resized to begin before its data "
      "sends from the lower bound, and not from the true lower bound")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) || !has_real_destination(c) ||
        !has_data(c->send) || c->send.base == MPI_BOTTOM || c->send.count != 1)
        return;
    layout l = layout_of(c->send);
    if (fires(combiner_of(c->send) == MPI_COMBINER_RESIZED && is_one_block(c->send) && l.lb == 0 &&
              l.true_lb > 0 && l.true_lb <= 64 && l.true_lb + l.size <= l.extent))
        c->send.base = byte_at(c->send, -l.true_lb);
}

FAULT(collective, iallgatherv_sends_from_lower_bound_not_first_byte, 167, "8.7.1",
      "MPI_Ineighbor_allgatherv sends one contiguous item from its lower bound although its data "
      "begins a little later")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, NONBLOCKING) || c->send.count != 1)
        return;
    layout l = layout_of(c->send);
    MPI_Aint lead = l.true_lb - l.lb;
    if (!fires(is_one_block(c->send) && lead > 0 && lead <= l.size && has_real_destination(c)))
        return;
    /* Zeros stand for the bytes before the data. */
    unsigned char *shifted = scratch(l.size);
    memcpy(shifted + lead, packed(c->send), l.size - lead);
    c->send = blank_like(c->send);
    unpack(shifted, c->send);
}

FAULT(collective, iallgather_steps_by_unresized_box_subarray, 167, "8.7.1",
      "MPI_Ineighbor_allgather spaces its blocks by the true extent of a three-dimensional "
      "subarray, not by the whole array")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) ||
        combiner_of(c->receive) != MPI_COMBINER_SUBARRAY)
        return;
    layout l = layout_of(c->receive);
    if (fires(recipe_of(c->receive).integers[0] == 3 && l.true_extent < l.extent &&
              find_filled_block(c, 1) >= 0))
        perform_by_true_extent(c, &c->receive);
}

static bool is_one_inner_subarray_with_gaps(data d)
{
    return d.count == 1 && has_leading_gap(d) && combiner_of(d) == MPI_COMBINER_SUBARRAY &&
           depth_of(d) == 1 && has_gaps(d);
}

FAULT(collective, alltoallw_sends_subarray_from_array_corner, 171, "5.1.3",
      "MPI_Neighbor_alltoallw packs a strided subarray with nonzero starts as if they were zero")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    const int *peers = c->topology == MPI_CART ? sources_of(c) : NULL;
    MPI_Aint *displs = NULL;
    for (int i = 0; i < c->destinations; i++) {
        data block = block_of(c->send, i);
        if ((peers && peers[i] == MPI_PROC_NULL) || !is_one_inner_subarray_with_gaps(block))
            continue;
        if (!displs)
            displs = scratch_copy(c->send.byte_displs, c->destinations * sizeof *displs);
        displs[i] -= layout_of(block).true_lb;
    }
    if (fires(displs != NULL))
        c->send.byte_displs = displs;
}

FAULT(collective, alltoall_ends_darray_at_its_last_element, 175, "8.6.2",
      "MPI_Neighbor_alltoall spaces blocks of a darray receive type as if the array ended with "
      "the rank's last element")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) || !has_data(c->receive) ||
        combiner_of(c->receive) != MPI_COMBINER_DARRAY)
        return;
    layout l = layout_of(c->receive);
    MPI_Aint end = l.true_lb + l.true_extent;
    if (!fires(l.true_lb >= 0 && end < l.extent && find_filled_block(c, 1) >= 0))
        return;
    PMPI_Type_create_resized(c->receive.type, 0, end, &c->receive.type);
    PMPI_Type_commit(&c->receive.type);
    perform_collective(c);
    PMPI_Type_free(&c->receive.type);
}

FAULT(collective, allgatherv_sends_dense_item_from_lower_bound, 179, "8.6.1",
      "MPI_Neighbor_allgatherv of one gapless item that begins after its lower bound of 0 sends "
      "from the lower bound")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) || c->send.count != 1 ||
        c->send.base == MPI_BOTTOM)
        return;
    layout l = layout_of(c->send);
    if (fires(l.size > 0 && l.size == l.true_extent && l.lb == 0 && l.true_lb > 0 &&
              l.true_lb + l.size <= l.extent && has_real_destination(c)))
        c->send = (data)DATA(scratch_copy(c->send.base, l.size), (int)l.size, MPI_PACKED);
}
