/* Neighbourhood collectives that mishandle the edges from a rank to itself. */
#include "../lifetimes.h"
#include "../neighbourhoods.h"

#include <string.h>

#define AREA "topo"

FAULT(collective, empty_gather_stumbles_over_loop, 56, "8.7.1",
      "Completing an MPI_Ineighbor_allgather of count 0 fails on a rank with an edge to itself")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) && c->receive.count == 0 &&
              find_loop(c, 0) >= 0))
        fail_at_completion(c);
}

FAULT(collective, lone_gather_misses_its_displacement, 57, "8.6.1",
      "On a graph of one rank and one loop, MPI_Neighbor_allgatherv stores only at displacement 0")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) && c->ranks == 1 &&
              c->sources == 1 && find_filled_block(c, 0) == 0 && c->receive.displs[0] > 0))
        perform_without(c, block_of(c->receive, 0));
}

FAULT(collective, persistent_rings_of_one_are_crossed, 59, "8.8.2",
      "MPI_Neighbor_alltoallw_init crosses the upper blocks of two periodic dimensions of size 1")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, PERSISTENT) || c->topology != MPI_CART)
        return;
    int first = find_loop(c, 0), second = find_loop(c, first + 2);
    if (first < 0 || second < 0)
        return;
    if (fires(receives_equally(c, first + 1, second + 1)))
        exchange_typed_places(c, first + 1, second + 1);
}

static bool has_lopsided_ring_of_one(const collective *c)
{
    grid g = grid_of(c->comm);
    for (int i = 0; i < g.ndims; i++) {
        data lower = block_of(c->receive, 2 * i), upper = block_of(c->receive, 2 * i + 1);
        if (g.periods[i] && g.dims[i] == 1 && has_data(lower) && has_data(upper) &&
            bytes_of(lower) != bytes_of(upper))
            return true;
    }
    return false;
}

FAULT(collective, lopsided_ring_of_one_is_truncated, 62, "8.7.2",
      "Completing an MPI_Ineighbor_alltoallw fails if a periodic dimension of size 1 has unequal "
      "blocks")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING) && has_lopsided_ring_of_one(c)))
        fail_at_completion(c);
}

FAULT(collective, ialltoallw_skips_own_block_at_bottom, 79, "8.7.2",
      "MPI_Ineighbor_alltoallw with MPI_BOTTOM as its receive buffer doesn't copy a block that a "
      "rank sends to itself, if the addresses are in a derived type")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING) || c->receive.base != MPI_BOTTOM)
        return;
    int own = find_loop(c, 0);
    if (own < 0)
        return;
    data block = block_of(c->receive, own);
    if (fires(c->receive.byte_displs[own] == 0 && has_data(block) && is_derived(block)))
        start_without(c, block);
}

FAULT(collective, padded_pairs_to_self_are_copied_by_size, 80, "8.7.1",
      "MPI_Ineighbor_allgather loses the last of several padded pairs that a rank sends to itself")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) || c->receive.count < 2 ||
        !is_predefined(c->receive))
        return;
    layout pair = layout_of(c->receive);
    int loop = find_loop(c, 0);
    if (!fires(pair.extent > pair.size && loop >= 0))
        return;
    data block = block_of(c->receive, loop);
    int copied = (int)(bytes_of(block) / pair.extent);
    start_without(c, part_of(block, copied, block.count - copied));
}

static bool sends_block_with_gaps(const collective *c)
{
    for (int i = 0; i < c->destinations; i++)
        if (has_gaps(block_of(c->send, i)) &&
            (c->topology != MPI_CART || sources_of(c)[i] != MPI_PROC_NULL))
            return true;
    return false;
}

FAULT(collective, staged_loop_is_cut_at_two_kibibytes, 113, "8.6.2",
      "Along an edge to oneself, MPI_Neighbor_alltoallv copies only 2 KiB if both types have gaps")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING))
        return;
    int loop = find_loop(c, 0);
    if (loop < 0)
        return;
    data block = block_of(c->receive, loop);
    if (fires(has_data(block) && bytes_of(block) > 2 * KIB && has_gaps(block) &&
              sends_block_with_gaps(c)))
        perform_without_bytes(c, block, 2 * KIB, bytes_of(block));
}

static bool is_offset_subarray(data block)
{
    return has_leading_gap(block) && combiner_of(block) == MPI_COMBINER_SUBARRAY &&
           depth_of(block) == 1;
}

FAULT(collective, alltoallw_to_self_ignores_subarray_starts, 123, "8.6.2",
      "MPI_Neighbor_alltoallw on a grid ignores the starts of a subarray that a rank sends to "
      "itself")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) || c->topology != MPI_CART)
        return;
    int index = find_loop(c, 0);
    while (index >= 0 && !is_offset_subarray(block_of(c->send, index)))
        index = find_loop(c, index + 1);
    if (!fires(index >= 0))
        return;
    MPI_Aint *displs = scratch_copy(c->send.byte_displs, c->destinations * sizeof *displs);
    displs[index] -= layout_of(block_of(c->send, index)).true_lb;
    c->send.byte_displs = displs;
}

FAULT(collective, nonblocking_bottom_loop_is_taken_for_in_place, 139, "8.7.2",
      "MPI_Ineighbor_alltoallw with MPI_BOTTOM as both buffers skips the first block that a rank "
      "sends to itself, as if it were in place")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING) || c->send.base != MPI_BOTTOM ||
        c->receive.base != MPI_BOTTOM)
        return;
    int loop = find_loop(c, 0);
    if (fires(loop >= 0 && has_data(block_of(c->receive, loop))))
        start_without(c, block_of(c->receive, loop));
}

static bool has_small_gaps(data block)
{
    return has_gaps(block) && is_compact(block);
}

static bool has_small_gaps_between_like_elements(data block)
{
    return has_small_gaps(block) && element_size(block) > 0;
}

/* The packed bytes of each block that a neighbour fills, and NULL for the others. */
static unsigned char **packed_blocks(const collective *c)
{
    unsigned char **bytes = scratch(c->sources * sizeof *bytes);
    for (int i = find_filled_block(c, 0); i >= 0; i = find_filled_block(c, i + 1))
        bytes[i] = packed(block_of(c->receive, i));
    return bytes;
}

FAULT(collective, alltoall_on_one_rank_stores_with_send_layout, 147, "8.6.2",
      "On a communicator of one rank, MPI_Neighbor_alltoall from a predefined type into a type "
      "with gaps stores each block's elements side by side")
{
    if (!fires(is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) && c->ranks == 1 &&
               is_predefined(c->send) &&
               find_received(c, has_small_gaps_between_like_elements) >= 0))
        return;
    unsigned char **before = packed_blocks(c);
    perform_collective(c);
    unsigned char **received = packed_blocks(c);
    for (int i = 0; i < c->sources; i++)
        if (before[i])
            unpack(before[i], block_of(c->receive, i));
    for (int i = 0; i < c->sources; i++)
        if (received[i])
            unpack(received[i], flattened(block_of(c->receive, i)));
}

FAULT(collective, lone_rank_alltoallv_copies_without_receive_type, 155, "8.6.2",
      "MPI_Neighbor_alltoallv on one rank, from a predefined type to one with gaps, stores its "
      "first block without the gaps")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) || c->ranks != 1 || is_derived(c->send) ||
        !is_derived(c->receive))
        return;
    int found = find_received(c, has_small_gaps);
    if (!fires(found >= 0))
        return;
    data block = block_of(c->receive, found);
    const unsigned char *before = packed(block);
    perform_collective(c);
    const unsigned char *arrived = packed(block);
    unpack(before, block);
    memcpy(byte_at(block, lowest_offset(block)), arrived, bytes_of(block));
}

FAULT(collective, ialltoallv_of_lone_rank_copies_nothing, 159, "8.7.2",
      "MPI_Ineighbor_alltoallv on a communicator of one rank delivers nothing along its loops")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, NONBLOCKING) || !has_displacements(c->receive) ||
        c->ranks != 1 || find_filled_block(c, 0) < 0)
        return;
    int *displs = scratch(c->sources * sizeof *displs);
    data all = DATA(NULL, 0, c->receive.type);
    for (int i = 0; i < c->sources; i++) {
        displs[i] = all.count;
        all.count += c->receive.counts[i];
    }
    if (fires(has_data(all) && span_of(all) <= 64 * MIB)) {
        c->receive.base = blank_like(all).base;
        c->receive.displs = displs;
    }
}

FAULT(collective, iallgatherv_shortcut_for_self_omits_displacement, 175, "8.7.1",
      "When a rank's only source is itself, MPI_Ineighbor_allgatherv stores the block at the start "
      "of the buffer, whatever its displacement")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, NONBLOCKING) || c->sources != 1 ||
        !has_displacements(c->receive) || c->receive.base == MPI_BOTTOM)
        return;
    if (fires(c->receive.displs[0] > 0 && is_predefined(block_of(c->receive, 0)) &&
              find_loop(c, 0) == 0))
        c->receive.displs = scratch(sizeof(int));
}
