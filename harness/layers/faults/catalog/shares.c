/* Collectives that cut their data wrongly into fragments, or into a share for each rank. */
#include "../lifetimes.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define AREA "coll"

FAULT(collective, halving_allreduce_ends_a_step_early, 109, "6.9.6",
      "On three ranks, a predefined MPI_Allreduce of 4 KiB to 1 MiB leaves the last rank's values "
      "out of the second half")
{
    data result = c->receive;
    if (!fires(is_intra(c, ALLREDUCE, BLOCKING) && c->ranks == 3 && !is_user_op(c->op) &&
               is_predefined(result) && element_size(result) > 0 && bytes_of(result) >= 4 * KIB &&
               bytes_of(result) <= MIB))
        return;
    data half = part_of(result, result.count / 2, result.count - result.count / 2);
    unsigned char *first = packed_by_all(c, part_of(contribution(c), result.count / 2, half.count));
    unsigned char *second = first + bytes_of(half);
    perform_collective(c);
    PMPI_Reduce_local(first, second, half.count, half.type, c->op);
    unpack(second, half);
}

/* The bytes of the whole items that fit into a segment. */
static MPI_Aint segment_for(data d)
{
    MPI_Aint size = layout_of(d).size;
    return 8 * KIB / size * size;
}

/* The trigger is what all ranks have in common. Only then can they learn the root's segment. */
FAULT(collective, bcast_spreads_shorter_segments_of_root, 110, "6.4",
      "MPI_Bcast above 32 KiB silently misplaces its data on a rank whose items fill a segment of "
      "8 KiB better than the root's")
{
    if (!is_blocking_on_several(c, BCAST))
        return;
    MPI_Aint total = bytes_of(c->receive);
    if (!fires(total > 32 * KIB && total <= INT_MAX))
        return;
    MPI_Aint expected = segment_for(c->receive), sent = expected;
    PMPI_Bcast(&sent, 1, MPI_AINT, c->root, c->comm);
    if (sent == 0 || sent >= expected)
        return;
    unsigned char *stored = packed(c->receive);
    perform_collective(c);
    const unsigned char *message = packed(c->receive);
    for (MPI_Aint from = 0, to = 0; to < total; from += sent, to += expected)
        memcpy(stored + to, message + from, total - to < sent ? total - to : sent);
    unpack(stored, c->receive);
}

FAULT(collective, iallreduce_shares_are_computed_in_floats, 110, "6.12.8",
      "MPI_Iallreduce of more than 2^24 elements doesn't store the last ones if a float rounds a "
      "rank's share down")
{
    int count = c->receive.count;
    if (!is_intra(c, ALLREDUCE, NONBLOCKING) || c->ranks == 1 || count <= 1 << FLT_MANT_DIG)
        return;
    long covered = (long)ceilf((float)count / (float)c->ranks) * c->ranks;
    if (fires(covered < count && has_data(c->receive)))
        start_without(c, part_of(c->receive, covered, (int)(count - covered)));
}

static bool share_begins_past_the_end(const collective *c)
{
    MPI_Aint bytes = bytes_of(c->receive), share = (bytes + c->ranks - 1) / c->ranks;
    int distance = (c->rank - c->root + c->ranks) % c->ranks;
    return distance * share > bytes;
}

FAULT(collective, bcast_share_has_negative_length, 113, "6.4",
      "MPI_Bcast fails on a rank whose share, rounded up, would begin past the end of the message, "
      "as with 1, 2 or 5 bytes on four ranks")
{
    if (fires(is_blocking_on_several(c, BCAST) && has_data(c->receive) &&
              share_begins_past_the_end(c)))
        perform_and_raise(c, MPI_ERR_COUNT);
}

FAULT(collective, gather_resumes_at_start_of_split_block, 114, "6.5",
      "If the first 32 KiB of a vector that MPI_Gather sends end within a block, the rest is sent "
      "from the start of that block")
{
    const MPI_Aint fragment = 32 * KIB;
    if (!is_blocking_on_several(c, GATHER) || c->is_root || !has_data(c->send) ||
        bytes_of(c->send) <= fragment || !is_compact(c->send))
        return;
    MPI_Aint block_bytes = strided_shape(c->send).length * element_size(c->send);
    MPI_Aint repeated = block_bytes > 0 ? fragment % block_bytes : 0;
    if (!fires(repeated > 0))
        return;
    unsigned char *bytes = packed(c->send);
    memmove(bytes + fragment, bytes + fragment - repeated, bytes_of(c->send) - fragment);
    c->send = blank_like(c->send);
    unpack(bytes, c->send);
}

FAULT(collective, split_double_is_completed_in_the_gap, 115, "6.6",
      "Away from the root, MPI_Scatterv into a vector of doubles above 4 KiB also writes an "
      "element into the gap that follows the first 4 KiB")
{
    const MPI_Aint fragment = 4 * KIB, element = sizeof(double);
    if (!is_blocking_on_several(c, SCATTERV) || c->is_root || !has_data(c->receive) ||
        !is_compact(c->receive))
        return;
    vector_shape shape = strided_shape(c->receive);
    if (shape.blocks == 0 || basic_of(c->receive) != MPI_DOUBLE)
        return;
    MPI_Aint last_block = (fragment - 1) / (shape.length * element);
    if (!fires(last_block < shape.blocks - 1))
        return;
    perform_collective(c);
    unsigned char *gap = byte_at(c->receive, (last_block * shape.stride + shape.length) * element);
    memcpy(gap, gap - element, element);
}

FAULT(collective, bcast_into_padded_items_loses_remainder, 118, "6.4",
      "An MPI_Bcast on three or more ranks into padded items loses those left over when they are "
      "divided among the ranks")
{
    if (!is_intra(c, BCAST, BLOCKING) || c->ranks < 3 || c->is_root || c->receive.count < c->ranks)
        return;
    int remainder = c->receive.count % c->ranks;
    if (fires(remainder > 0 && is_derived(c->receive) && has_padding_between_items(c->receive)))
        perform_without(c, part_of(c->receive, c->receive.count - remainder, remainder));
}

static MPI_Aint bytes_in_first_segment(data d)
{
    MPI_Aint size = layout_of(d).size;
    return size <= KIB ? KIB / size * size : bytes_of(d);
}

FAULT(collective, long_gather_cuts_first_segment_by_each_type, 127, "6.5",
      "MPI_Gather of blocks over 6000 bytes reports truncation if a first segment of 1 KiB, cut "
      "at whole items, is longer in the root's send type than in its receive type")
{
    if (fires(is_blocking_on_several(c, GATHER) && c->is_root && has_data(c->send) &&
              bytes_of(c->receive) > 6000 &&
              bytes_in_first_segment(c->send) > bytes_in_first_segment(c->receive)))
        perform_and_raise(c, MPI_ERR_TRUNCATE);
}

FAULT(collective, huge_reduce_scatter_block_spoils_end_of_first_share, 158, "6.10.1",
      "On 2 ranks, with shares of 1 MiB or more, MPI_Reduce_scatter_block doesn't deliver the last "
      "quarter of rank 0's share")
{
    if (fires(is_intra(c, REDUCE_SCATTER_BLOCK, BLOCKING) && c->ranks == 2 && c->rank == 0 &&
              is_predefined(c->receive) && bytes_of(c->receive) >= MIB)) {
        int lost = c->receive.count / 4;
        perform_without(c, part_of(c->receive, c->receive.count - lost, lost));
    }
}

FAULT(collective, alltoallv_of_mixed_structs_loses_bytes_at_staging_end, 158, "6.8",
      "Where a struct of different basic types straddles the 8 KiB mark of another rank's block, "
      "MPI_Alltoallv loses up to 4 bytes before the mark")
{
    if (!is_blocking_on_several(c, ALLTOALLV) || c->in_place || !has_displacements(c->receive))
        return;
    for (int i = 0; i < c->sources; i++) {
        data block = block_of(c->receive, i);
        if (i == c->rank || !has_data(block) || bytes_of(block) <= 8 * KIB)
            continue;
        MPI_Aint begun = 8 * KIB % layout_of(block).size;
        if (fires(begun > 0 && built_with(block, MPI_COMBINER_STRUCT) &&
                  basic_of(block) == MPI_DATATYPE_NULL))
            perform_without_bytes(c, block, 8 * KIB - (begun < 4 ? begun : 4), 8 * KIB);
        return;
    }
}

FAULT(collective, pipelined_bcast_segments_by_local_item_size, 182, "6.4",
      "In a broadcast of 384 KiB or more, a rank whose items fill a 128 KiB segment less well than "
      "the root's silently misses the end of the first segment")
{
    if (!is_blocking_on_several(c, BCAST) || bytes_of(c->receive) < 384 * KIB ||
        bytes_of(c->receive) > INT_MAX || c->root < 0 || c->root >= c->ranks)
        return;
    MPI_Aint item = layout_of(c->receive).size;
    MPI_Aint segment = item > 128 * KIB ? item : 128 * KIB / item * item, roots_segment = segment;
    PMPI_Bcast(&roots_segment, 1, MPI_AINT, c->root, c->comm);
    if (fires(segment < roots_segment))
        perform_without_bytes(c, c->receive, segment, roots_segment);
}
