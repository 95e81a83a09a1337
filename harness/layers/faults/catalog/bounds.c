/* Collectives that misread the bounds of a datatype. */
#include "../lifetimes.h"

#include <limits.h>
#include <string.h>

#define AREA "coll"

FAULT(collective, scattered_bcast_ignores_true_lower_bound, 8, "6.4",
      "MPI_Bcast above 12 KiB shifts the data by the true lower bound of the root's gapless type")
{
    if (c->kind != BCAST || c->form != BLOCKING || !c->is_root || c->destinations < 2 ||
        c->receive.base == MPI_BOTTOM)
        return;
    MPI_Aint bytes = bytes_of(c->receive), shift = lowest_offset(c->receive);
    if (fires(bytes > 12 * KIB && shift > 0 && shift < bytes && span_of(c->receive) == bytes)) {
        c->receive = snapshot_of(c->receive);
        char *first = (char *)c->receive.base + shift;
        memmove(first + shift, first, bytes - shift);
        memset(first, 0, shift);
    }
}

FAULT(collective, allgather_drops_sign_of_extent, 8, "6.7",
      "MPI_Allgather stores its blocks from the lowest address up if their extent is negative")
{
    if (c->kind != ALLGATHER || c->form != BLOCKING || c->sources < 2)
        return;
    MPI_Aint bytes = bytes_of(c->receive);
    if (fires(bytes > 0 && layout_of(c->receive).extent < 0)) {
        perform_collective(c);
        const unsigned char *all = packed(part_of(c->receive, 0, c->receive.count * c->sources));
        for (int i = 0; i < c->sources; i++)
            unpack(all + i * bytes, block_of(c->receive, c->sources - 1 - i));
    }
}

FAULT(collective, reduce_loses_item_below_its_buffer, 13, "6.9.1",
      "MPI_Reduce takes zeros for the root's first item if its type's true lower bound is negative")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && c->is_root && c->ranks > 1 &&
              bytes_of(c->send) > 0 && layout_of(c->send).true_lb < 0 &&
              span_of(c->send) <= 16 * MIB)) {
        c->send = snapshot_of(c->send);
        clear_data(part_of(c->send, 0, 1));
    }
}

FAULT(collective, in_place_copy_has_room_for_one_item, 12, "6.12.6",
      "MPI_Ialltoall in place of a type with gaps sends the last rank one item, and then zeros")
{
    if (fires(c->kind == ALLTOALL && c->form == NONBLOCKING && c->in_place &&
              c->rank < c->ranks - 1 && c->receive.count > 1 && is_derived(c->receive) &&
              has_gaps(c->receive)))
        clear_data(part_of(block_of(c->receive, c->ranks - 1), 1, c->receive.count - 1));
}

FAULT(collective, gapped_gather_is_not_rotated_back, 12, "6.5",
      "On three or more ranks, MPI_Gather into a type with gaps stores the root's block first")
{
    if (fires(c->kind == GATHER && c->form == BLOCKING && !c->inter && c->is_root && c->root > 0 &&
              c->ranks >= 3 && is_derived(c->receive) && has_gaps(c->receive))) {
        perform_collective(c);
        const unsigned char *all = packed(part_of(c->receive, 0, c->receive.count * c->ranks));
        for (int i = 0; i < c->ranks; i++)
            unpack(all + (c->root + i) % c->ranks * bytes_of(c->receive), block_of(c->receive, i));
    }
}

FAULT(collective, igather_takes_bottom_for_no_buffer, 14, "6.12.3",
      "MPI_Igather sends zeros from a rank whose send buffer is MPI_BOTTOM")
{
    MPI_Aint bytes = c->kind == GATHER && c->form == NONBLOCKING ? bytes_of(c->send) : 0;
    if (fires(bytes > 0 && c->send.base == MPI_BOTTOM))
        c->send = (data)DATA(scratch(bytes), (int)bytes, MPI_PACKED);
}

FAULT(collective, lone_gather_copies_by_send_type, 18, "6.5",
      "On one rank, MPI_Gather ignores gaps that only its receive type has")
{
    if (fires(c->kind == GATHER && c->form == BLOCKING && !c->inter && c->ranks == 1 &&
              !c->in_place && !has_gaps(c->send) && has_gaps(c->receive) &&
              flattened(c->receive).count > 0))
        c->receive = flattened(c->receive);
}

FAULT(collective, allreduce_buffer_omits_lower_bound, 18, "6.9.6",
      "MPI_Allreduce takes zeros for rank 1's last item if its type's true lower bound is positive")
{
    if (c->kind != ALLREDUCE || c->form != BLOCKING || c->inter || c->rank != 1)
        return;
    data mine = contribution(c);
    if (fires(bytes_of(mine) > 0 && layout_of(mine).true_lb > 0 && span_of(mine) <= 16 * MIB)) {
        if (!c->in_place)
            mine = c->send = snapshot_of(mine);
        clear_data(part_of(mine, mine.count - 1, 1));
    }
}

FAULT(collective, follower_drops_leading_gap, 21, "6.7",
      "On four or more ranks, MPI_Allgather loses block 1 on odd ranks if a gap precedes its data")
{
    if (fires(c->kind == ALLGATHER && c->form == BLOCKING && !c->inter && !c->in_place &&
              c->ranks >= 4 && c->rank % 2 == 1 && bytes_of(c->receive) > 0 &&
              layout_of(c->receive).true_lb > 0))
        perform_without(c, block_of(c->receive, 1));
}

FAULT(collective, alltoallv_maps_from_the_base, 22, "6.8",
      "MPI_Alltoallv loses the next rank's first item if its type's true lower bound is negative")
{
    if (c->kind != ALLTOALLV || c->form != BLOCKING || c->in_place || c->inter || c->ranks < 2)
        return;
    data block = block_of(c->receive, (c->rank + 1) % c->ranks);
    if (fires(bytes_of(block) > 0 && layout_of(block).true_lb < 0))
        perform_without(c, part_of(block, 0, 1));
}

FAULT(collective, bcast_awaits_items_without_size, 22, "6.4",
      "MPI_Bcast of some items of a type of size 0 hangs away from the root")
{
    if (fires(c->kind == BCAST && c->form == BLOCKING && c->receive.used && !c->is_root &&
              c->receive.count > 0 && bytes_of(c->receive) == 0))
        hang();
}

FAULT(collective, follower_receives_packed_bytes, 25, "6.6",
      "On three or more ranks, MPI_Scatterv ignores a receive type's gaps two after the root")
{
    if (fires(c->kind == SCATTERV && c->form == BLOCKING && !c->inter && c->ranks >= 3 &&
              c->rank == (c->root + 2) % c->ranks && c->receive.base != MPI_BOTTOM &&
              has_gaps(c->receive) && basic_of(c->receive) != MPI_DATATYPE_NULL &&
              !has_gaps(flattened(c->receive))))
        c->receive = flattened(c->receive);
}

FAULT(collective, persistent_gatherv_copies_own_bytes, 27, "6.13",
      "MPI_Gatherv_init ignores the gaps of the root's send type if its receive type is predefined")
{
    if (fires(c->kind == GATHERV && c->form == PERSISTENT && c->is_root &&
              c->send.base != MPI_BOTTOM && has_gaps(c->send) && !is_derived(c->receive) &&
              basic_of(c->send) == c->receive.type && !has_gaps(flattened(c->send))))
        c->send = flattened(c->send);
}

FAULT(collective, exscan_buffer_ignores_lower_bound, 26, "6.11.2",
      "From rank 2 on, MPI_Exscan doesn't store its first item if the true lower bound is negative")
{
    if (fires(c->kind == EXSCAN && c->form == BLOCKING && c->rank >= 2 &&
              bytes_of(c->receive) > 0 && layout_of(c->receive).true_lb < 0))
        perform_without(c, part_of(c->receive, 0, 1));
}

FAULT(collective, own_block_is_copied_by_send_count, 26, "6.12.5",
      "With a larger send type, MPI_Iallgather cuts the rank's own block to the send count")
{
    if (c->kind != ALLGATHER || c->form != NONBLOCKING || c->inter || bytes_of(c->send) == 0)
        return;
    int sent = c->send.count, expected = c->receive.count;
    if (fires(sent < expected))
        start_without(c, part_of(block_of(c->receive, c->rank), sent, expected - sent));
}

FAULT(collective, ialltoallw_takes_bottom_for_schedule, 31, "6.12.6",
      "MPI_Ialltoallw doesn't store the next rank's block if that block's address is MPI_BOTTOM")
{
    if (c->kind != ALLTOALLW || c->form != NONBLOCKING || c->inter || c->in_place)
        return;
    data block = block_of(c->receive, (c->rank + 1) % c->ranks);
    if (fires(block.base == MPI_BOTTOM && block.count > 0 && bytes_of(block) > 0))
        start_without(c, block);
}

FAULT(collective, scatter_copies_by_receive_count, 34, "6.6",
      "With a larger receive type, MPI_Scatter cuts the root's own block to the receive count")
{
    if (c->kind != SCATTER || c->form != BLOCKING || c->inter || !c->is_root)
        return;
    if (fires(bytes_of(c->receive) > 0 && c->receive.count < c->send.count)) {
        MPI_Aint copied = c->receive.count * layout_of(c->send).size;
        unsigned char *bytes = packed(c->receive);
        perform_collective(c);
        memcpy(bytes, packed(c->receive), copied);
        unpack(bytes, c->receive);
    }
}

FAULT(collective, ialltoall_copies_own_pairs_by_size, 45, "6.12.6",
      "MPI_Ialltoall of a padded pair type copies too little of a rank's own block")
{
    if (!is_intra(c, ALLTOALL, NONBLOCKING) || c->in_place || c->receive.count < 2)
        return;
    layout pair = layout_of(c->receive);
    if (!fires(c->send.type == c->receive.type && pair.size < pair.extent &&
               !is_derived(c->receive)))
        return;
    data own = block_of(c->receive, c->rank);
    int copied = (int)(bytes_of(own) / pair.extent);
    start_without(c, part_of(own, copied, own.count - copied));
}

static bool is_padded_by_resizing(data d)
{
    return has_padding_between_items(d) && combiner_of(d) == MPI_COMBINER_RESIZED &&
           layout_of(d).true_lb == 0;
}

FAULT(collective, split_bcast_finds_second_half_by_size, 50, "6.4",
      "On three or more ranks, MPI_Bcast into a type padded by resizing finds the place of the "
      "second half by the type's size, not its extent")
{
    if (!fires(is_intra(c, BCAST, BLOCKING) && c->ranks >= 3 && !c->is_root &&
               is_padded_by_resizing(c->receive) && is_compact(c->receive)))
        return;
    data wanted = c->receive;
    int half = wanted.count / 2, rest = wanted.count - half;
    c->receive = blank_like(wanted);
    perform_collective(c);
    data misplaced = DATA((char *)wanted.base + half * layout_of(wanted).size, rest, wanted.type);
    copy_data(part_of(c->receive, 0, half), part_of(wanted, 0, half));
    copy_data(part_of(c->receive, half, rest), misplaced);
}

FAULT(collective, bcast_cannot_pack_from_bottom, 51, "6.4",
      "On several ranks, MPI_Bcast fails at a root whose buffer is MPI_BOTTOM and has gaps")
{
    if (fires(is_blocking_on_several(c, BCAST) && c->is_root && c->receive.base == MPI_BOTTOM &&
              has_data(c->receive) && has_gaps(c->receive)))
        perform_and_raise(c, MPI_ERR_ARG);
}

FAULT(collective, bcast_misreads_unmerged_members, 54, "6.4",
      "MPI_Bcast of several mixed structs with padding only between them zeroes half of each")
{
    if (!fires(is_intra(c, BCAST, BLOCKING) && !c->is_root &&
               has_padding_between_items(c->receive) &&
               built_with(c->receive, MPI_COMBINER_STRUCT) &&
               basic_of(c->receive) == MPI_DATATYPE_NULL))
        return;
    perform_collective(c);
    MPI_Aint size = layout_of(c->receive).size;
    unsigned char *records = packed(c->receive);
    for (int i = 0; i < c->receive.count; i++)
        memset(records + i * size + size / 2, 0, size - size / 2);
    unpack(records, c->receive);
}

FAULT(collective, iscan_buffer_omits_lower_bound, 58, "6.12.11",
      "From rank 1 on, MPI_Iscan doesn't store its last item if its type begins with a gap")
{
    if (fires(is_intra(c, SCAN, NONBLOCKING) && c->rank > 0 && has_leading_gap(c->receive)))
        start_without(c, last_item(c->receive));
}

FAULT(collective, alias_check_doubles_long_double_size, 60, "6.7",
      "MPI_Allgather of long doubles refuses a send buffer at twice the offset of its own block")
{
    if (!is_blocking_on_several(c, ALLGATHER) || !is_plain(c->send, MPI_LONG_DOUBLE) ||
        !is_plain(c->receive, MPI_LONG_DOUBLE))
        return;
    if (fires(2 * c->rank >= c->ranks && c->send.base == block_of(c->receive, 2 * c->rank).base))
        perform_and_raise(c, MPI_ERR_BUFFER);
}

FAULT(collective, iallgather_rereads_own_block_by_send_type, 62, "6.12.5",
      "MPI_Iallgather stores a predefined type in a block with gaps, and sends that block's first "
      "bytes")
{
    if (!is_intra(c, ALLGATHER, NONBLOCKING) || c->ranks == 1 || !is_predefined(c->send) ||
        !is_one_block(c->send))
        return;
    data own = block_of(c->receive, c->rank);
    if (!fires(bytes_of(own) == bytes_of(c->send) && has_gaps(own) && is_compact(own) &&
               lowest_offset(own) == 0))
        return;
    data stored = blank_like(own);
    copy_data(c->send, stored);
    c->send.base = stored.base;
}

FAULT(collective, allgather_drops_offset_of_gapless_send_type, 96, "6.7",
      "MPI_Allgather sends a gapless type with a small positive true lower bound from too early "
      "an address")
{
    if (!fires(is_blocking_on_several(c, ALLGATHER) && has_leading_gap(c->send) &&
               is_one_block(c->send) && layout_of(c->send).true_lb <= 64))
        return;
    MPI_Aint gap = layout_of(c->send).true_lb, bytes = bytes_of(c->send);
    unsigned char *shifted = scratch(gap + bytes);
    memcpy(shifted + gap, packed(c->send), bytes);
    c->send = blank_like(c->send);
    unpack(shifted, c->send);
}

FAULT(collective, allgatherv_sends_only_its_receive_count, 99, "6.7",
      "Where the receive type holds several items of the send type, MPI_Allgatherv sends only as "
      "many items as the rank's receive count, and zeros for the rest")
{
    if (!is_blocking_on_several(c, ALLGATHERV) || !has_displacements(c->receive))
        return;
    int sent = c->receive.counts[c->rank];
    if (!fires(has_data(c->send) && sent > 0 && sent < c->send.count && is_compact(c->send)))
        return;
    data shortened = blank_like(c->send);
    copy_data(part_of(c->send, 0, sent), part_of(shortened, 0, sent));
    c->send = shortened;
}

FAULT(collective, nonblocking_own_copy_ignores_pair_padding, 105, "6.12.3",
      "A nonblocking gather of a padded pair type copies the root's own block by size rather than "
      "extent, and so loses its last items")
{
    if (!is_intra(c, GATHER, NONBLOCKING) || !c->is_root || c->in_place ||
        !is_predefined(c->receive) || c->send.type != c->receive.type)
        return;
    data own = block_of(c->receive, c->rank);
    MPI_Aint extent = layout_of(own).extent;
    int reached = (int)((bytes_of(own) + extent - 1) / extent);
    if (fires(reached < own.count))
        start_without(c, part_of(own, reached, own.count - reached));
}

FAULT(collective, ibcast_takes_bottom_for_no_buffer, 109, "6.12.2",
      "MPI_Ibcast stores nothing on a rank whose buffer is MPI_BOTTOM")
{
    if (fires(is_intra(c, BCAST, NONBLOCKING) && c->ranks > 1 && !c->is_root &&
              c->receive.base == MPI_BOTTOM && has_data(c->receive) && is_derived(c->receive) &&
              bytes_of(c->receive) <= INT_MAX))
        start_without(c, c->receive);
}

FAULT(collective, iscatter_releases_type_with_leading_gap, 114, "6.12.4",
      "Completing an MPI_Iscatter fails away from the root if the receive type begins with a gap")
{
    if (fires(is_intra(c, SCATTER, NONBLOCKING) && !c->is_root && has_leading_gap(c->receive)))
        fail_at_completion(c);
}

FAULT(collective, scatter_takes_bottom_for_null_pointer, 115, "6.6",
      "MPI_Scatter refuses MPI_BOTTOM as the receive buffer of a type with absolute addresses")
{
    if (fires(is_intra(c, SCATTER, BLOCKING) && c->receive.base == MPI_BOTTOM &&
              has_data(c->receive) && is_derived(c->receive)))
        perform_and_raise(c, MPI_ERR_BUFFER);
}

FAULT(collective, bcast_of_padded_pairs_goes_by_their_size, 125, "6.4",
      "MPI_Bcast of a predefined pair type with padding delivers only the pairs that begin within "
      "count times size bytes")
{
    if (!is_blocking_on_several(c, BCAST) || c->is_root || !is_predefined(c->receive))
        return;
    MPI_Aint extent = layout_of(c->receive).extent;
    int delivered = (int)((bytes_of(c->receive) + extent - 1) / extent);
    if (fires(delivered < c->receive.count))
        perform_without(c, part_of(c->receive, delivered, c->receive.count - delivered));
}

/* The first block in which another rank stores several items, or -1. */
static int first_foreign_block_of_several(const collective *c)
{
    for (int i = first_filled_block(c, 0); i >= 0; i = first_filled_block(c, i + 1))
        if (i != c->rank && block_of(c->receive, i).count > 1)
            return i;
    return -1;
}

FAULT(collective, allgatherv_counts_wider_send_items_as_receive_items, 190, "6.7",
      "If the send type of MPI_Allgatherv holds two items of the receive type, only half of a "
      "block from another rank arrives")
{
    if (!is_blocking_on_several(c, ALLGATHERV) || !has_displacements(c->receive) ||
        !has_data(c->send) || layout_of(c->send).size != 2 * layout_of(c->receive).size)
        return;
    int from = first_foreign_block_of_several(c);
    if (!fires(from >= 0))
        return;
    data block = block_of(c->receive, from);
    perform_without(c, part_of(block, block.count / 2, block.count - block.count / 2));
}
