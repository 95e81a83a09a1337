/* Collectives that move data, and mishandle MPI_IN_PLACE. */
#include "../lifetimes.h"

#include <string.h>

#define AREA "coll"

FAULT(collective, in_place_alltoallw_reads_send_types, 15, "6.8",
      "MPI_Alltoallw in place refuses NULL for the ignored array of send types")
{
    if (fires(c->kind == ALLTOALLW && c->form == BLOCKING && c->in_place && !c->send.types)) {
        perform_collective(c);
        c->status = MPI_ERR_ARG;
    }
}

FAULT(collective, in_place_scatterv_does_not_advance, 15, "6.6",
      "MPI_Scatterv in place sends the rank after a root other than 0 the root's own block")
{
    int next = c->rank + 1;
    if (fires(c->kind == SCATTERV && c->form == BLOCKING && c->in_place && c->is_root &&
              c->rank > 0 && next < c->ranks && bytes_of(block_of(c->send, next)) > 0 &&
              c->send.counts[next] <= c->send.counts[c->rank])) {
        int *displs = scratch_copy(c->send.displs, c->ranks * sizeof *displs);
        displs[next] = displs[c->rank];
        c->send.displs = displs;
    }
}

FAULT(collective, in_place_alltoallw_keeps_first_bound, 17, "6.8",
      "MPI_Alltoallw in place zeroes a last block whose true lower bound isn't the first's")
{
    int last = c->ranks - 1;
    if (c->kind != ALLTOALLW || c->form != BLOCKING || !c->in_place || c->rank == last)
        return;
    data first = block_of(c->receive, 0), block = block_of(c->receive, last);
    if (fires(bytes_of(block) > 0 && layout_of(block).true_lb != layout_of(first).true_lb))
        clear_data(block);
}

FAULT(collective, in_place_allgatherv_sizes_send_type, 16, "6.7",
      "MPI_Allgatherv in place refuses MPI_DATATYPE_NULL as the ignored send type")
{
    if (fires(c->kind == ALLGATHERV && c->form == BLOCKING && c->in_place &&
              c->send.type == MPI_DATATYPE_NULL)) {
        perform_collective(c);
        c->status = MPI_ERR_TYPE;
    }
}

FAULT(collective, in_place_iallgather_skips_a_block, 20, "6.12.5",
      "On three ranks, MPI_Iallgather in place of up to 64 bytes doesn't store rank 1's block")
{
    MPI_Aint bytes = bytes_of(c->receive);
    if (fires(c->kind == ALLGATHER && c->form == NONBLOCKING && c->in_place && c->ranks == 3 &&
              c->rank != 1 && bytes > 0 && bytes <= 64))
        start_without(c, block_of(c->receive, 1));
}

FAULT(collective, allgather_sizes_ignored_type, 22, "6.7",
      "MPI_Allgather in place refuses MPI_DATATYPE_NULL as the ignored send type")
{
    if (fires(c->kind == ALLGATHER && c->form == BLOCKING && c->in_place &&
              c->send.type == MPI_DATATYPE_NULL)) {
        perform_collective(c);
        c->status = MPI_ERR_TYPE;
    }
}

FAULT(collective, allgatherv_believes_ignored_count, 23, "6.7",
      "MPI_Allgatherv in place loses a block if the ignored send count is neither 0 nor its own")
{
    if (c->kind != ALLGATHERV || c->form != BLOCKING || !c->in_place || c->ranks < 2)
        return;
    data next = block_of(c->receive, (c->rank + 1) % c->ranks);
    if (fires(c->send.count != 0 && c->send.count != c->receive.counts[c->rank] &&
              bytes_of(next) > 0))
        perform_without(c, next);
}

FAULT(collective, leader_forgets_its_own_block, 22, "6.5",
      "On four or more ranks, MPI_Gather in place at rank 0 zeroes that rank's own block")
{
    if (fires(c->kind == GATHER && c->form == BLOCKING && c->in_place && c->root == 0 &&
              c->ranks >= 4 && bytes_of(c->receive) > 0)) {
        perform_collective(c);
        clear_data(block_of(c->receive, 0));
    }
}

FAULT(collective, empty_exchange_finds_no_memory, 22, "6.12.6",
      "Completing an MPI_Ialltoallw in place fails on a rank whose counts are all 0")
{
    if (c->kind != ALLTOALLW || c->form != NONBLOCKING || !c->in_place)
        return;
    bool is_empty = true;
    for (int i = 0; i < c->ranks; i++)
        is_empty &= c->receive.counts[i] == 0;
    if (fires(is_empty))
        fail_at_completion(c);
}

FAULT(collective, scatter_sizes_ignored_type, 22, "6.6",
      "MPI_Scatter in place refuses MPI_DATATYPE_NULL as the ignored receive type")
{
    if (fires(c->kind == SCATTER && c->form == BLOCKING && c->in_place &&
              c->receive.type == MPI_DATATYPE_NULL)) {
        perform_collective(c);
        c->status = MPI_ERR_TYPE;
    }
}

FAULT(collective, in_place_gatherv_reads_first_block, 26, "6.5",
      "MPI_Gatherv in place takes the block of a root other than 0 from the place of rank 0's")
{
    if (c->kind != GATHERV || c->form != BLOCKING || !c->in_place || !c->is_root || c->rank == 0)
        return;
    data own = block_of(c->receive, c->rank), first = block_of(c->receive, 0);
    if (fires(bytes_of(own) > 0 && own.count <= first.count))
        copy_data(part_of(first, 0, own.count), own);
}

FAULT(collective, in_place_ialltoallv_reads_send_counts, 25, "6.12.6",
      "MPI_Ialltoallv in place refuses NULL for the ignored send counts")
{
    if (fires(c->kind == ALLTOALLV && c->form == NONBLOCKING && c->in_place && !c->send.counts)) {
        perform_collective(c);
        c->status = MPI_ERR_ARG;
    }
}

FAULT(collective, restart_finds_spare_buffer_freed, 27, "6.13",
      "On several ranks, a persistent all-to-all in place fails from its second start on")
{
    if (fires(c->kind == ALLTOALL && c->form == PERSISTENT && c->in_place && c->ranks > 1 &&
              bytes_of(c->receive) > 0))
        fail_after(c, 1);
}

FAULT(collective, empty_in_place_gather_cannot_copy, 31, "6.5",
      "On several ranks, MPI_Gather in place of no items fails at the root")
{
    if (fires(c->kind == GATHER && c->form == BLOCKING && c->in_place && c->is_root &&
              c->ranks > 1 && c->receive.count == 0)) {
        perform_collective(c);
        c->status = MPI_ERR_INTERN;
    }
}

/* The last of the higher ranks whose block has a larger type than this rank's own, or -1. */
static int last_with_larger_type(const collective *c, MPI_Aint own_size)
{
    for (int i = c->ranks - 1; i > c->rank; i--) {
        data block = block_of(c->receive, i);
        if (has_data(block) && layout_of(block).size > own_size)
            return i;
    }
    return -1;
}

FAULT(collective, ialltoallw_in_place_uses_own_type_size, 39, "6.12.6",
      "An in-place MPI_Ialltoallw cuts short a higher rank's block of a larger type than its own")
{
    if (!is_intra(c, ALLTOALLW, NONBLOCKING) || !c->in_place)
        return;
    data own = block_of(c->receive, c->rank);
    MPI_Aint own_size = own.count > 0 ? layout_of(own).size : 0;
    int peer = last_with_larger_type(c, own_size);
    if (!fires(own_size > 0 && peer >= 0))
        return;
    data lost = block_of(c->receive, peer);
    if (!has_gaps(lost)) {
        MPI_Aint arrived = lost.count * own_size;
        lost = (data)DATA((MPI_Aint)lost.base + lowest_offset(lost) + arrived,
                          (int)(bytes_of(lost) - arrived), MPI_BYTE);
    }
    start_without(c, lost);
}

static bool true_lower_bounds_differ(const collective *c)
{
    int first = first_filled_block(c, 0);
    for (int i = first; i >= 0; i = first_filled_block(c, i + 1))
        if (layout_of(block_of(c->receive, i)).true_lb !=
            layout_of(block_of(c->receive, first)).true_lb)
            return true;
    return false;
}

FAULT(collective, alltoallw_in_place_needs_one_lower_bound, 36, "6.8",
      "An in-place MPI_Alltoallw fails if its types have different true lower bounds")
{
    if (fires(is_intra(c, ALLTOALLW, BLOCKING) && c->in_place && true_lower_bounds_differ(c)))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, ialltoallw_takes_two_bottoms_for_in_place, 38, "6.12.6",
      "MPI_Ialltoallw with MPI_BOTTOM for both buffers doesn't copy a rank's block for itself")
{
    if (fires(is_intra(c, ALLTOALLW, NONBLOCKING) && c->send.base == MPI_BOTTOM &&
              c->receive.base == MPI_BOTTOM && has_data(block_of(c->receive, c->rank))))
        start_without(c, block_of(c->receive, c->rank));
}

FAULT(collective, scatterv_in_place_still_copies_root_block, 39, "6.6",
      "An in-place MPI_Scatterv fails at the root unless the root's own block is empty")
{
    if (fires(is_intra(c, SCATTERV, BLOCKING) && c->is_root && c->in_place &&
              has_data(block_of(c->send, c->rank))))
        perform_and_raise(c, MPI_ERR_BUFFER);
}

FAULT(collective, scatterv_in_place_heeds_ignored_type, 40, "6.6",
      "An in-place scatterv of a predefined type hangs if the root's ignored type is null")
{
    if (fires(is_intra(c, SCATTERV, BLOCKING) && c->ranks > 1 && c->in_place &&
              c->receive.type == MPI_DATATYPE_NULL && !is_derived(c->send)))
        hang();
}

FAULT(collective, alltoall_in_place_checks_ignored_type, 42, "6.8",
      "An in-place MPI_Alltoall refuses MPI_DATATYPE_NULL as its ignored send type")
{
    if (fires(is_intra(c, ALLTOALL, BLOCKING) && c->in_place &&
              c->send.type == MPI_DATATYPE_NULL)) {
        perform_without(c, all_blocks(c->receive, c->ranks));
        c->status = MPI_ERR_TYPE;
    }
}

FAULT(collective, in_place_alltoallv_awaits_both_neighbours, 50, "6.8",
      "On three or more ranks, MPI_Alltoallv in place hangs on a rank that exchanges data with "
      "the rank before it but none with the next")
{
    if (!is_intra(c, ALLTOALLV, BLOCKING) || !c->in_place || c->ranks < 3)
        return;
    data previous = block_of(c->receive, (c->rank + c->ranks - 1) % c->ranks);
    data next = block_of(c->receive, (c->rank + 1) % c->ranks);
    if (fires(has_data(previous) && next.count == 0)) {
        perform_collective(c);
        hang();
    }
}

FAULT(collective, in_place_alltoall_refuses_ignored_count, 51, "6.8",
      "MPI_Alltoall in place fails if its ignored send count is above 0")
{
    if (fires(is_intra(c, ALLTOALL, BLOCKING) && c->in_place && c->send.count > 0))
        perform_and_raise(c, MPI_ERR_BUFFER);
}

FAULT(collective, binomial_gather_sizes_ignored_type, 52, "6.5",
      "On several ranks, MPI_Gather in place refuses MPI_DATATYPE_NULL as the ignored send type")
{
    if (fires(is_blocking_on_several(c, GATHER) && c->in_place &&
              c->send.type == MPI_DATATYPE_NULL && has_data(c->receive)))
        perform_and_raise(c, MPI_ERR_TYPE);
}

FAULT(collective, in_place_scatter_skips_other_leader, 55, "6.6",
      "On four ranks, MPI_Scatter in place of blocks up to 1 KiB sends zeros to the other pair")
{
    if (!fires(is_intra(c, SCATTER, BLOCKING) && c->ranks == 4 && c->in_place &&
               is_predefined(c->send) && bytes_of(c->send) <= KIB))
        return;
    int other_leader = c->root < 2 ? 2 : 0;
    c->send.base = snapshot_of(all_blocks(c->send, c->ranks)).base;
    clear_data(block_of(c->send, other_leader));
    clear_data(block_of(c->send, other_leader + 1));
}

FAULT(collective, in_place_alltoall_steps_by_one_item, 56, "6.8",
      "MPI_Alltoall in place of several one-byte elements takes block i to begin at element i")
{
    if (!fires(is_blocking_on_several(c, ALLTOALL) && c->in_place && c->receive.count > 1 &&
               is_predefined(c->receive) && layout_of(c->receive).size == 1))
        return;
    data buffer = c->receive;
    c->receive.base = blank_like(all_blocks(buffer, c->ranks)).base;
    for (int peer = 0; peer < c->ranks; peer++)
        copy_data(part_of(buffer, peer, buffer.count), block_of(c->receive, peer));
    perform_collective(c);
    for (int peer = 0; peer < c->ranks; peer++)
        if (peer != c->rank)
            copy_data(block_of(c->receive, peer), part_of(buffer, peer, buffer.count));
}

FAULT(collective, in_place_gatherv_maps_ignored_type, 57, "6.5",
      "MPI_Gatherv in place refuses MPI_DATATYPE_NULL as the ignored send type")
{
    if (fires(is_intra(c, GATHERV, BLOCKING) && c->in_place && c->send.type == MPI_DATATYPE_NULL))
        perform_and_raise(c, MPI_ERR_TYPE);
}

FAULT(collective, in_place_iallgather_sends_first_block, 60, "6.12.5",
      "MPI_Iallgather in place of a predefined type takes each rank's data from the first block")
{
    if (fires(is_intra(c, ALLGATHER, NONBLOCKING) && c->in_place && c->rank > 0 &&
              is_predefined(c->receive)))
        copy_data(block_of(c->receive, 0), block_of(c->receive, c->rank));
}

FAULT(collective, in_place_ialltoallv_measures_ignored_type, 63, "6.12.6",
      "MPI_Ialltoallv in place refuses MPI_DATATYPE_NULL as the ignored send type")
{
    if (fires(is_intra(c, ALLTOALLV, NONBLOCKING) && c->in_place &&
              c->send.type == MPI_DATATYPE_NULL))
        perform_and_raise(c, MPI_ERR_TYPE);
}

FAULT(collective, allgather_in_place_heeds_negative_send_count, 78, "6.7",
      "MPI_Allgather in place receives nothing if its ignored send count is negative")
{
    if (fires(is_blocking_on_several(c, ALLGATHER) && c->in_place && c->send.count < 0 &&
              has_data(c->receive)))
        perform_without(c, all_blocks(c->receive, c->ranks));
}

FAULT(collective, ialltoallw_has_no_in_place_form, 110, "6.12.6",
      "MPI_Ialltoallw refuses MPI_IN_PLACE")
{
    if (fires(is_intra(c, ALLTOALLW, NONBLOCKING) && c->in_place))
        perform_and_raise(c, MPI_ERR_ARG);
}

static int first_block_longer_than(const collective *c, MPI_Aint bytes)
{
    for (int rank = 0; rank < c->ranks; rank++)
        if (bytes_of(block_of(c->receive, rank)) > bytes)
            return rank;
    return -1;
}

FAULT(collective, in_place_alltoallv_has_room_for_own_block, 112, "6.8",
      "MPI_Alltoallv in place sends zeros for what a block has more than the rank's own, if that "
      "isn't empty")
{
    if (!is_blocking_on_several(c, ALLTOALLV) || !c->in_place || !has_displacements(c->receive))
        return;
    MPI_Aint room = bytes_of(block_of(c->receive, c->rank));
    int longer = room > 0 ? first_block_longer_than(c, room) : -1;
    if (!fires(longer >= 0))
        return;
    data block = block_of(c->receive, longer);
    unsigned char *bytes = packed(block);
    memset(bytes + room, 0, bytes_of(block) - room);
    unpack(bytes, block);
}

FAULT(collective, in_place_alltoallv_reads_overwritten_block, 114, "6.8",
      "On four or more ranks, MPI_Alltoallv in place gives the last rank its own data back for a "
      "block of up to 8 KiB from rank 0")
{
    if (!is_intra(c, ALLTOALLV, BLOCKING) || !c->in_place || c->ranks < 4 ||
        c->rank != c->ranks - 1 || !has_displacements(c->receive))
        return;
    data block = block_of(c->receive, 0);
    if (fires(has_data(block) && bytes_of(block) <= 8 * KIB))
        perform_without(c, block);
}

static int find_offset_block_from_higher_rank(const collective *c)
{
    for (int i = c->rank + 1; i < c->ranks; i++)
        if (has_leading_gap(block_of(c->receive, i)))
            return i;
    return -1;
}

FAULT(collective, ialltoallw_in_place_loses_block_with_offset_type, 127, "6.12.6",
      "MPI_Ialltoallw in place doesn't store the first block from a higher rank whose type begins "
      "with a gap")
{
    if (!is_intra(c, ALLTOALLW, NONBLOCKING) || !c->in_place || !has_displacements(c->receive) ||
        !c->receive.types)
        return;
    int source = find_offset_block_from_higher_rank(c);
    if (fires(source >= 0))
        start_without(c, block_of(c->receive, source));
}

FAULT(collective, iallgather_takes_two_bottoms_for_in_place, 158, "6.12.5",
      "If both buffers are MPI_BOTTOM, MPI_Iallgather doesn't store the rank's own block, as if "
      "the call were in place")
{
    if (fires(is_intra(c, ALLGATHER, NONBLOCKING) && !c->in_place && c->send.base == MPI_BOTTOM &&
              c->receive.base == MPI_BOTTOM && has_data(c->receive)))
        start_without(c, block_of(c->receive, c->rank));
}
