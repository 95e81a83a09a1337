/* Reductions and scans that mishandle MPI_IN_PLACE. */
#include "../lifetimes.h"

#include <limits.h>
#include <string.h>

#define AREA "coll"

FAULT(collective, lone_in_place_reduction_is_refused, 14, "6.12.9",
      "MPI_Ireduce_scatter_block in place fails on one rank")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == NONBLOCKING && c->in_place &&
              c->ranks == 1 && bytes_of(c->receive) > 0)) {
        perform_collective(c);
        c->status = MPI_ERR_BUFFER;
    }
}

FAULT(collective, ordered_ireduce_overwrites_root, 14, "6.12.7",
      "A non-commutative MPI_Ireduce in place takes zeros for the values of a root other than 0")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && c->in_place && c->root > 0 &&
              is_noncommutative(c->op) && bytes_of(c->receive) > 0))
        clear_data(c->receive);
}

FAULT(collective, chained_ireduce_overwrites_root, 16, "6.12.7",
      "A predefined MPI_Ireduce in place of 64 KiB or more takes zeros for the root's own values")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && c->in_place && c->ranks > 1 &&
              !is_user_op(c->op) && bytes_of(c->receive) >= 64 * KIB))
        clear_data(c->receive);
}

FAULT(collective, in_place_ireduce_scatter_keeps_input, 18, "6.12.10",
      "MPI_Ireduce_scatter in place doesn't store the result on ranks other than 0")
{
    if (c->kind != REDUCE_SCATTER || c->form != NONBLOCKING || !c->in_place || c->rank == 0)
        return;
    data result = part_of(c->receive, 0, c->receive.counts[c->rank]);
    if (fires(bytes_of(result) > 0))
        start_without(c, result);
}

FAULT(collective, prefix_overwrites_own_operand, 21, "6.12.12",
      "On three or more ranks, MPI_Iexscan in place takes zeros for the values of rank 1")
{
    if (fires(c->kind == EXSCAN && c->form == NONBLOCKING && c->in_place && c->ranks >= 3 &&
              c->rank == 1 && bytes_of(c->receive) > 0))
        clear_data(c->receive);
}

FAULT(collective, long_ireduce_in_place_overwrites_root_operand, 38, "6.12.7",
      "An in-place MPI_Ireduce of 64 KiB or more on 2 to 4 ranks loses the root's own operand")
{
    if (fires(is_intra(c, REDUCE, NONBLOCKING) && c->is_root && c->in_place && c->ranks >= 2 &&
              c->ranks <= 4 && bytes_of(c->receive) >= 64 * KIB))
        clear_data(c->receive);
}

FAULT(collective, iallreduce_in_place_overwrites_a_contribution, 42, "6.12.8",
      "An in-place MPI_Iallreduce on 4 ranks overwrites the last one's input before using it")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && c->in_place && c->ranks >= 4 &&
              c->rank == c->ranks - 1 && !is_user_op(c->op) && bytes_of(c->receive) > 0))
        clear_data(c->receive);
}

FAULT(collective, allreduce_in_place_fails_on_leading_gap, 43, "6.9.6",
      "An in-place MPI_Allreduce fails if its type's data begins after a gap")
{
    if (fires(is_blocking_on_several(c, ALLREDUCE) && c->in_place &&
              lowest_offset(c->receive) > 0)) {
        perform_without(c, c->receive);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(collective, in_place_input_is_staged_as_one_block, 49, "6.10.1",
      "MPI_Reduce_scatter_block in place of blocks above 4 KiB takes zeros for all but the first")
{
    if (fires(is_blocking_on_several(c, REDUCE_SCATTER_BLOCK) && c->in_place &&
              has_data(c->receive) && bytes_of(c->receive) > 4 * KIB))
        for (int block = 1; block < c->ranks; block++)
            clear_data(block_of(c->receive, block));
}

FAULT(collective, exscan_has_no_in_place_form, 50, "6.11.2", "MPI_Exscan refuses MPI_IN_PLACE")
{
    if (fires(is_intra(c, EXSCAN, BLOCKING) && c->in_place))
        perform_and_raise(c, MPI_ERR_ARG);
}

FAULT(collective, gathering_allreduce_overwrites_own_operand, 53, "6.9.6",
      "A non-commutative MPI_Allreduce in place of up to 1 KiB takes rank 0's operand for a "
      "rank's own")
{
    if (!fires(is_blocking_on_several(c, ALLREDUCE) && c->in_place && is_noncommutative(c->op) &&
               has_data(c->receive) && span_of(c->receive) <= KIB))
        return;
    MPI_Aint bytes = bytes_of(c->receive);
    unsigned char *operands = packed_by_all(c, c->receive);
    c->done = true;
    memmove(operands + c->rank * bytes, operands, bytes);
    data left = blank_like(c->receive);
    unpack(operands + (c->ranks - 1) * bytes, c->receive);
    for (int i = c->ranks - 2; i >= 0; i--) {
        unpack(operands + i * bytes, left);
        PMPI_Reduce_local(left.base, c->receive.base, left.count, left.type, c->op);
    }
}

FAULT(collective, reduce_advances_in_place_marker, 55, "6.9.1",
      "MPI_Reduce in place takes zeros for what the root has beyond its first 64 KiB")
{
    if (!fires(is_blocking_on_several(c, REDUCE) && c->in_place && is_predefined(c->receive) &&
               bytes_of(c->receive) > 64 * KIB))
        return;
    int first_segment = (int)(64 * KIB / layout_of(c->receive).size);
    clear_data(part_of(c->receive, first_segment, c->receive.count - first_segment));
}

FAULT(collective, inner_bcast_inherits_in_place_flag, 61, "6.9.6",
      "On three or more ranks, MPI_Allreduce in place of 32 KiB or more by a predefined operation "
      "fails")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && c->ranks >= 3 && c->in_place &&
              !is_user_op(c->op) && bytes_of(c->receive) >= 32 * KIB))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, lone_ireduce_scatter_in_place_fails, 91, "6.12.10",
      "An in-place MPI_Ireduce_scatter on a communicator of one rank completes with an error")
{
    if (fires(is_intra(c, REDUCE_SCATTER, NONBLOCKING) && c->ranks == 1 && c->in_place &&
              c->receive.counts && c->receive.counts[0] > 0))
        fail_at_completion(c);
}

FAULT(collective, in_place_reduce_scatter_stages_own_share, 103, "6.10.2",
      "An in-place MPI_Reduce_scatter of more than 4 KiB of a predefined type reads only as much "
      "input as the rank receives, and takes zeros for the rest")
{
    if (!is_blocking_on_several(c, REDUCE_SCATTER) || !c->in_place || !c->receive.counts)
        return;
    data input = part_of(c->receive, 0, 0);
    for (int i = 0; i < c->ranks; i++)
        input.count += c->receive.counts[i];
    int staged = c->receive.counts[c->rank];
    if (fires(is_predefined(input) && bytes_of(input) > 4 * KIB && staged < input.count))
        clear_data(part_of(input, staged, input.count - staged));
}

FAULT(collective, in_place_blocks_are_summed_as_bytes, 110, "6.10.1",
      "MPI_Reduce_scatter_block in place adds 32-bit integers byte by byte, and so loses carries")
{
    data block = c->receive;
    if (fires(is_blocking_on_several(c, REDUCE_SCATTER_BLOCK) && c->in_place && c->op == MPI_SUM &&
              (is_plain(block, MPI_INT) || is_plain(block, MPI_INT32_T) ||
               is_plain(block, MPI_UNSIGNED) || is_plain(block, MPI_UINT32_T)) &&
              bytes_of(block) * c->ranks <= INT_MAX)) {
        c->receive.count = (int)bytes_of(block);
        c->send.type = c->receive.type = MPI_UINT8_T;
    }
}

FAULT(collective, followers_read_from_in_place_marker, 111, "6.9.6",
      "On four or more ranks, MPI_Allreduce in place of 2 to 512 one-byte elements fails on all "
      "but rank 0")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && c->ranks >= 4 && c->rank > 0 && c->in_place &&
              c->receive.count >= 2 && c->receive.count <= 512 && is_predefined(c->receive) &&
              layout_of(c->receive).size == 1))
        perform_and_raise(c, MPI_ERR_BUFFER);
}

FAULT(collective, reduce_scatter_block_in_place_leaves_result_at_own_block, 122, "6.10.1",
      "An MPI_Reduce_scatter_block in place stores the result in the rank's own block, not the "
      "first")
{
    if (!fires(is_intra(c, REDUCE_SCATTER_BLOCK, BLOCKING) && c->in_place && c->rank > 0 &&
               is_predefined(c->receive) && !is_user_op(c->op)))
        return;
    const unsigned char *first = packed(c->receive);
    perform_collective(c);
    copy_data(c->receive, block_of(c->receive, c->rank));
    unpack(first, c->receive);
}

FAULT(collective, reduce_scatter_block_in_place_combines_in_butterfly_order, 129, "6.10.1",
      "MPI_Reduce_scatter_block in place on four ranks applies a noncommutative operation in the "
      "order in which each rank meets its partners")
{
    if (!fires(is_intra(c, REDUCE_SCATTER_BLOCK, BLOCKING) && c->ranks == 4 && c->in_place &&
               is_noncommutative(c->op) && has_data(c->receive) && bytes_of(c->receive) <= MIB))
        return;
    const unsigned char *operands = packed_by_all(c, all_blocks(c->receive, c->ranks));
    perform_collective(c);
    if (span_of(c->receive) > 64 * MIB)
        return;
    data left = blank_like(c->receive);
    MPI_Aint block_bytes = bytes_of(c->receive);
    for (int distance = c->ranks - 1; distance >= 0; distance--) {
        bool is_rightmost = distance == c->ranks - 1;
        int partner = c->rank ^ distance;
        unpack(operands + (partner * c->ranks + c->rank) * block_bytes,
               is_rightmost ? c->receive : left);
        if (!is_rightmost)
            PMPI_Reduce_local(left.base, c->receive.base, left.count, left.type, c->op);
    }
}

FAULT(collective, in_place_ireduce_fails_on_long_double_pairs, 135, "6.12.7",
      "MPI_Ireduce in place with MPI_MAXLOC of MPI_LONG_DOUBLE_INT on three or more ranks "
      "completes with an error")
{
    if (fires(is_intra(c, REDUCE, NONBLOCKING) && c->ranks > 2 && c->in_place &&
              c->op == MPI_MAXLOC && is_plain(c->receive, MPI_LONG_DOUBLE_INT)))
        fail_at_completion(c);
}

static MPI_Aint items_before_own_block(const collective *c)
{
    MPI_Aint items = 0;
    for (int i = 0; i < c->rank; i++)
        items += c->receive.counts[i];
    return items;
}

/* Makes the call, and moves its result from `start` to the rank's own block. */
static void perform_into_own_block(collective *c, data start)
{
    const unsigned char *before = packed(start);
    perform_collective(c);
    const unsigned char *result = packed(start);
    unpack(before, start);
    unpack(result, part_of(c->receive, items_before_own_block(c), start.count));
}

FAULT(collective, reduce_scatter_in_place_result_stays_at_own_offset, 154, "6.10.2",
      "In place, MPI_Reduce_scatter with a predefined operation stores the result in the rank's "
      "own block, not at the start of the buffer")
{
    if (!is_blocking_on_several(c, REDUCE_SCATTER) || !c->in_place || !c->receive.counts ||
        is_user_op(c->op))
        return;
    data start = part_of(c->receive, 0, c->receive.counts[c->rank]);
    if (fires(items_before_own_block(c) > 0 && has_data(start)))
        perform_into_own_block(c, start);
}

FAULT(collective, reduce_scatter_in_place_leaves_result_at_own_offset, 182, "6.10.2",
      "MPI_Reduce_scatter in place with a predefined operation leaves a result of 4 KiB or more "
      "where the rank's part of the input was, not at the start of the buffer")
{
    if (!is_blocking_on_several(c, REDUCE_SCATTER) || !c->in_place || !c->receive.counts)
        return;
    data start = part_of(c->receive, 0, c->receive.counts[c->rank]);
    if (fires(items_before_own_block(c) > 0 && !is_user_op(c->op) && is_predefined(start) &&
              bytes_of(start) >= 4 * KIB))
        perform_into_own_block(c, start);
}
