/* Collectives that read or store data side by side where its type has gaps, or write in them. */
#include "../collectives.h"

#include <string.h>

#define AREA "coll"

FAULT(collective, leading_gap_is_taken_as_none, 17, "6.7",
      "MPI_Allgather sends several items as if side by side if each has a gap before it alone")
{
    if (c->kind != ALLGATHER || c->form != BLOCKING || c->send.count < 2)
        return;
    layout l = layout_of(c->send);
    if (fires(l.size == l.true_extent && l.true_lb > l.lb &&
              l.true_lb + l.size == l.lb + l.extent && flattened(c->send).count > 0))
        c->send = flattened(c->send);
}

FAULT(collective, iallgatherv_ignores_send_gaps, 15, "6.12.5",
      "MPI_Iallgatherv ignores the gaps of a send type if its receive type is predefined")
{
    if (fires(c->kind == ALLGATHERV && c->form == NONBLOCKING && has_gaps(c->send) &&
              c->send.base != MPI_BOTTOM && is_derived(c->send) &&
              basic_of(c->send) == c->receive.type))
        c->send = flattened(c->send);
}

/* Whether a block has gaps, and that many blocks without them would stay inside the buffer. */
static bool can_close_gaps(data d, int blocks)
{
    data all = all_blocks(d, blocks);
    return d.base != MPI_BOTTOM && has_gaps(d) && layout_of(d).extent > 0 &&
           span_of(all) >= bytes_of(all) && bytes_of(flattened(d)) == bytes_of(d) &&
           !has_gaps(flattened(d));
}

FAULT(collective, gather_to_later_root_packs_forwarded_blocks, 40, "6.5",
      "A 4-rank gather to a root other than 0 ignores a padded type's gaps in two blocks")
{
    if (!is_intra(c, GATHER, BLOCKING) || c->ranks != 4 || !c->is_root || c->root == 0)
        return;
    layout l = layout_of(c->receive);
    if (!fires(l.size == l.true_extent && l.extent > l.size && can_close_gaps(c->receive, 1)))
        return;
    data forwarded[] = {block_of(c->receive, (c->root + 2) % 4),
                        block_of(c->receive, (c->root + 3) % 4)};
    const unsigned char *before[] = {packed(forwarded[0]), packed(forwarded[1])};
    perform_collective(c);
    for (int i = 0; i < 2; i++) {
        const unsigned char *arrived = packed(forwarded[i]);
        unpack(before[i], forwarded[i]);
        unpack(arrived, flattened(forwarded[i]));
    }
}

FAULT(collective, self_collective_ignores_receive_layout, 41, "6.1",
      "A gather, scatter or all-to-all on MPI_COMM_SELF ignores the gaps of its receive type")
{
    bool copies =
        c->kind == GATHER || c->kind == SCATTER || c->kind == ALLGATHER || c->kind == ALLTOALL;
    if (fires(copies && c->form != PERSISTENT && c->comm == MPI_COMM_SELF && !c->in_place &&
              !has_gaps(c->send) && can_close_gaps(c->receive, 1)))
        c->receive = flattened(c->receive);
}

/* Puts back what `arrived` held before, and stores what it holds now without any gaps. */
static void close_gaps(data arrived, const unsigned char *before)
{
    const unsigned char *bytes = packed(arrived);
    unpack(before, arrived);
    memcpy((char *)arrived.base + lowest_offset(arrived), bytes, bytes_of(arrived));
}

FAULT(collective, gather_to_second_rank_packs_wrapped_blocks, 44, "6.5",
      "MPI_Gather to rank 1 of 4 ignores the receive type's padding in the first and last block")
{
    if (!fires(is_intra(c, GATHER, BLOCKING) && c->ranks == 4 && c->is_root && c->root == 1 &&
               has_padding_between_items(c->receive) && is_derived(c->receive) &&
               is_compact(c->receive)))
        return;
    data first = block_of(c->receive, 0), last = block_of(c->receive, 3);
    const unsigned char *first_before = packed(first), *last_before = packed(last);
    perform_collective(c);
    close_gaps(first, first_before);
    close_gaps(last, last_before);
}

/* Whether the first layout lies within the second's bounds, and isn't the same. */
static bool fits_strictly_within(data inner, data outer)
{
    return lowest_offset(inner) >= lowest_offset(outer) && span_of(inner) < span_of(outer) &&
           lowest_offset(inner) + span_of(inner) <= lowest_offset(outer) + span_of(outer);
}

FAULT(collective, short_alltoall_receives_with_send_stride, 70, "6.8",
      "An all-to-all of up to 256 bytes a block on three or more ranks, from a type with gaps into "
      "one with wider gaps, lays the result out by the send type")
{
    if (!is_intra(c, ALLTOALL, BLOCKING) || c->ranks < 3 || !has_data(c->send) ||
        bytes_of(c->send) > 256 || bytes_of(c->receive) != bytes_of(c->send))
        return;
    data sent = all_blocks(c->send, c->ranks), received = all_blocks(c->receive, c->ranks);
    if (fires(has_gaps(sent) && is_compact(received) && fits_strictly_within(sent, received))) {
        c->receive.count = c->send.count;
        c->receive.type = c->send.type;
    }
}

FAULT(collective, short_alltoall_reads_by_receive_type, 85, "6.8",
      "An all-to-all of blocks up to 256 bytes on three or more ranks reads a send buffer with "
      "gaps as if it had the predefined receive type")
{
    if (!is_intra(c, ALLTOALL, BLOCKING) || c->ranks < 3 || !has_data(c->send) ||
        bytes_of(c->send) > 256)
        return;
    data sent = all_blocks(c->send, c->ranks);
    if (fires(has_gaps(sent) && is_compact(sent) && is_predefined(c->receive) &&
              element_size(c->receive) > 0))
        c->send = (data)DATA(first_address(sent), c->receive.count, c->receive.type);
}

/* The first block from another rank that is a compact array of padded items, or -1. */
static int first_padded_foreign_block(const collective *c)
{
    for (int i = 0; has_displacements(c->receive) && i < c->sources; i++) {
        data block = block_of(c->receive, i);
        if (i != c->rank && has_data(block) && has_padding_between_items(block) &&
            is_compact(block))
            return i;
    }
    return -1;
}

FAULT(collective, allgatherv_stores_padded_items_side_by_side, 89, "6.7",
      "MPI_Allgatherv from a type without gaps into a padded one stores another rank's items side "
      "by side")
{
    if (!is_blocking_on_several(c, ALLGATHERV) || c->receive.base == MPI_BOTTOM ||
        !has_data(c->send) || has_gaps(c->send) || c->send.type == c->receive.type)
        return;
    int source = first_padded_foreign_block(c);
    if (fires(source >= 0)) {
        data block = block_of(c->receive, source);
        const unsigned char *before = packed(block);
        perform_collective(c);
        close_gaps(block, before);
    }
}

FAULT(collective, gatherv_leader_forwards_unpacked_block, 108, "6.5",
      "On three or more ranks, MPI_Gatherv ignores the gaps of the send type two ranks after the "
      "root")
{
    if (fires(is_intra(c, GATHERV, BLOCKING) && c->ranks >= 3 &&
              c->rank == (c->root + 2) % c->ranks && has_gaps(c->send) && is_compact(c->send) &&
              element_size(c->send) > 0))
        c->send = flattened(c->send);
}

FAULT(collective, iallgather_ignores_receive_padding, 117, "6.12.5",
      "An MPI_Iallgather on three or more ranks from a predefined type into a padded one stores "
      "the items side by side")
{
    if (!is_intra(c, ALLGATHER, NONBLOCKING) || c->ranks < 3 || !is_predefined(c->send) ||
        !has_data(c->receive))
        return;
    data whole = all_blocks(c->receive, c->ranks);
    if (!fires(is_derived(whole) && has_padding_between_items(whole) && is_compact(whole)))
        return;
    c->receive.type = resized_to_true_extent(c->receive);
    perform_collective(c);
    PMPI_Type_free(&c->receive.type);
}

FAULT(collective, short_alltoall_between_two_gapped_layouts_clears_gaps, 170, "6.8",
      "An MPI_Alltoall of blocks up to 256 bytes among three or more ranks, whose two sides have "
      "gaps and different spans, overwrites the gaps of the receive buffer")
{
    if (!is_intra(c, ALLTOALL, BLOCKING) || c->ranks < 3 || !has_data(c->send) ||
        !has_data(c->receive) || bytes_of(c->receive) > 256)
        return;
    data sent = all_blocks(c->send, c->ranks), received = all_blocks(c->receive, c->ranks);
    if (!fires(has_gaps(sent) && has_gaps(received) && span_of(sent) != span_of(received) &&
               is_compact(received)))
        return;
    perform_collective(c);
    const unsigned char *values = packed(received);
    memset(byte_at(received, lowest_offset(received)), 0, span_of(received));
    unpack(values, received);
}

FAULT(collective, lone_scatter_copies_by_send_type_only, 178, "6.6",
      "A scatter on one rank from a predefined type ignores the gaps of the receive type")
{
    if (fires(is_intra(c, SCATTER, BLOCKING) && c->ranks == 1 && is_predefined(c->send) &&
              has_data(c->receive) && has_gaps(c->receive) && is_compact(c->receive) &&
              element_size(c->receive) > 0))
        c->receive = flattened(c->receive);
}

FAULT(collective, lone_rank_gather_copies_send_gaps_as_data, 194, "6.5",
      "A gather on one rank from a type with gaps into a contiguous buffer copies the send "
      "buffer's raw bytes, gaps included")
{
    if (fires(is_intra(c, GATHER, BLOCKING) && c->ranks == 1 && c->is_root && has_data(c->send) &&
              has_gaps(c->send) && is_compact(c->send) && is_one_block(c->receive) &&
              bytes_of(c->send) == bytes_of(c->receive))) {
        perform_collective(c);
        memmove(byte_at(c->receive, lowest_offset(c->receive)),
                byte_at(c->send, lowest_offset(c->send)), bytes_of(c->receive));
    }
}
