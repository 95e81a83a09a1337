/* Neighbourhood collectives that go wrong where a block is too long to be sent in one piece. */
#include "../lifetimes.h"
#include "../neighbourhoods.h"

#include <limits.h>
#include <string.h>

#define AREA "topo"

FAULT(collective, fragment_has_no_room_for_its_header, 52, "8.6.2",
      "MPI_Neighbor_alltoallw loses the end of another rank's block of 4065 to 4096 bytes")
{
    enum { FRAGMENT = 4 * KIB, PAYLOAD = FRAGMENT - 32 };
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int index = find_remote_block(c, PAYLOAD + 1, FRAGMENT);
    if (fires(index >= 0)) {
        data block = block_of(c->receive, index);
        perform_without_bytes(c, block, PAYLOAD, bytes_of(block));
    }
}

FAULT(collective, long_exchange_needs_a_short_one_first, 53, "8.6.2",
      "The first MPI_Neighbor_alltoallv in a row hangs if another rank's block has 512 KiB or more")
{
    static streak exchanges;
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) &&
              extend_streak(&exchanges, c->comm) == 1 &&
              find_remote_block(c, 512 * KIB, PTRDIFF_MAX) >= 0)) {
        perform_collective(c);
        hang();
    }
}

FAULT(collective, segments_are_counted_in_items, 54, "8.6.2",
      "Above 32 KiB, MPI_Neighbor_alltoall fails if equal blocks have different counts")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) && c->send.count != c->receive.count &&
              has_data(c->send) && bytes_of(c->send) > 32 * KIB &&
              bytes_of(c->send) == bytes_of(c->receive) && find_block_from_another(c) >= 0))
        perform_and_raise(c, MPI_ERR_TRUNCATE);
}

FAULT(
    collective, chunks_of_a_contribution_trade_places, 55, "8.7.1",
    "From 256 KiB on, MPI_Ineighbor_allgather exchanges the first two 64 KiB chunks that it sends")
{
    enum { CHUNK = 64 * KIB };
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, NONBLOCKING) && is_predefined(c->send) &&
              bytes_of(c->send) >= 4L * CHUNK && element_size(c->send) > 0 && c->ranks > 1 &&
              has_real_destination(c))) {
        c->send = flat_copy(c->send);
        exchange_blocks((data)DATA(c->send.base, CHUNK, MPI_BYTE), 0, 1);
    }
}

static bool is_long_run_of_padded_structs(data block)
{
    return combiner_of(block) == MPI_COMBINER_STRUCT && block.count > 1 && has_gaps(block) &&
           bytes_of(block) > 200 * KIB;
}

FAULT(collective, long_block_of_padded_structs_fails, 56, "8.6.2",
      "MPI_Neighbor_alltoallv fails to receive a block of over 200 KiB of structs that have gaps")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) &&
              find_received(c, is_long_run_of_padded_structs) >= 0))
        perform_and_raise(c, MPI_ERR_OTHER);
}

typedef struct {
    MPI_Aint first, end;
} byte_range;

/* What follows the first fragment boundary that is inside an element of a flat struct. */
static byte_range rest_of_split_element(data block, MPI_Aint fragment)
{
    const int *arguments = recipe_of(block).integers;
    int members = arguments[0];
    MPI_Aint *sizes = scratch(members * sizeof *sizes);
    MPI_Datatype *parts = parts_of(block);
    for (int i = 0; i < members; i++)
        sizes[i] = layout_of((data)DATA(NULL, 1, parts[i])).size;
    free_parts(parts, members);

    MPI_Aint item_bytes = layout_of(block).size, bytes = bytes_of(block);
    for (MPI_Aint boundary = fragment; boundary < bytes; boundary += fragment) {
        MPI_Aint offset = boundary % item_bytes;
        int member = 0;
        for (; offset >= arguments[1 + member] * sizes[member]; member++)
            offset -= arguments[1 + member] * sizes[member];
        MPI_Aint delivered = offset % sizes[member];
        if (delivered > 0)
            return (byte_range){boundary, boundary + sizes[member] - delivered};
    }
    return (byte_range){0, 0};
}

FAULT(
    collective, fragment_splits_a_member_of_a_struct, 61, "8.6.1",
    "MPI_Neighbor_allgather loses the rest of the first struct member that spans a multiple of 16 "
    "KiB")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) ||
        combiner_of(c->receive) != MPI_COMBINER_STRUCT || members_of(c->receive).derived > 0)
        return;
    int index = find_remote_block(c, 16 * KIB + 1, INT_MAX);
    if (index < 0)
        return;
    data block = block_of(c->receive, index);
    byte_range lost = rest_of_split_element(block, 16 * KIB);
    if (fires(lost.end > lost.first))
        perform_without_bytes(c, block, lost.first, lost.end);
}

static bool are_too_long_to_inject(MPI_Aint one, MPI_Aint other)
{
    return one > 4 * KIB && other > 4 * KIB;
}

FAULT(collective, second_segmented_block_never_arrives, 61, "8.6.1",
      "MPI_Neighbor_allgatherv hangs if one other rank fills two blocks of more than 4 KiB")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) &&
              has_parallel_blocks(c, are_too_long_to_inject))) {
        perform_collective(c);
        hang();
    }
}

enum { LONGEST_SINGLE_COPY = 0x7ffff000 };

FAULT(collective, single_copy_of_huge_block_ends_early, 62, "8.6.2",
      "MPI_Neighbor_alltoallv stores only 2 GiB less a page of another rank's gapless block")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING))
        return;
    MPI_Aint copied = LONGEST_SINGLE_COPY;
    int index = find_remote_block(c, copied + 1, copied + INT_MAX);
    if (!fires(index >= 0 && is_one_block(block_of(c->receive, index))))
        return;
    data block = block_of(c->receive, index);
    perform_without(
        c, (data)DATA(first_address(block) + copied, (int)(bytes_of(block) - copied), MPI_BYTE));
}

enum { FRAGMENT_BYTES = 8 * KIB };

/* How much of a vector's run is left when the first fragment ends within it. */
static MPI_Aint rest_of_split_run(data block)
{
    if (bytes_of(block) <= FRAGMENT_BYTES || combiner_of(block) != MPI_COMBINER_VECTOR ||
        !has_gaps(block))
        return 0;
    const int *arguments = recipe_of(block).integers;
    MPI_Aint run_bytes = layout_of(block).size / arguments[0], begun = FRAGMENT_BYTES % run_bytes;
    return arguments[1] > 1 && begun > 0 ? run_bytes - begun : 0;
}

FAULT(collective, fragment_splits_a_run_of_a_face, 51, "8.6.2",
      "MPI_Neighbor_alltoallw loses the rest of a vector's run that spans a block's 8 KiB mark")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int index = find_filled_block(c, 0);
    while (index >= 0 && rest_of_split_run(block_of(c->receive, index)) == 0)
        index = find_filled_block(c, index + 1);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    perform_without_bytes(c, block, FRAGMENT_BYTES, FRAGMENT_BYTES + rest_of_split_run(block));
}

static bool has_run_across_fragments(data block)
{
    return rest_of_split_run(block) > 0 && strided_shape(block).blocks > 0;
}

FAULT(collective, alltoallv_loses_rest_of_run_split_by_fragment, 69, "8.6.2",
      "MPI_Neighbor_alltoallv into a vector from another rank loses the rest of the vector's "
      "block that straddles the first 8 KiB")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING))
        return;
    int split = find_received(c, has_run_across_fragments);
    if (!fires(split >= 0 && sources_of(c)[split] != c->rank))
        return;
    data block = block_of(c->receive, split);
    perform_without_bytes(c, block, FRAGMENT_BYTES, FRAGMENT_BYTES + rest_of_split_run(block));
}

FAULT(collective, alltoallv_drops_part_of_element_at_fragment_end, 79, "8.6.2",
      "MPI_Neighbor_alltoallv that receives more than 8244 bytes from another rank into a type "
      "with gaps loses the first bytes of an element that straddles that offset")
{
    enum { FRAGMENT = 8244 };
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) || !has_displacements(c->receive))
        return;
    int index = find_remote_block(c, FRAGMENT + 1, PTRDIFF_MAX);
    if (index < 0)
        return;
    data block = block_of(c->receive, index);
    MPI_Aint element = element_size(block);
    if (fires(has_gaps(block) && element > 0 && FRAGMENT % element != 0))
        perform_without_bytes(c, block, FRAGMENT - FRAGMENT % element, FRAGMENT);
}

FAULT(collective, two_segmented_blocks_from_one_peer_hang, 80, "8.6.2",
      "MPI_Neighbor_alltoallv hangs if one other rank sends it two blocks of over 4 KiB")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) &&
              has_parallel_blocks(c, are_too_long_to_inject)))
        hang();
}

FAULT(collective, alltoall_into_gaps_loses_element_after_split_one, 93, "8.6.2",
      "MPI_Neighbor_alltoall of up to 64 KiB of 8-byte elements from another rank into a type "
      "with gaps loses the element after the one that a fragment of 8252 bytes splits")
{
    enum { ELEMENT = 8, FRAGMENT = 8252, LOST = (FRAGMENT / ELEMENT + 1) * ELEMENT };
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING))
        return;
    int index = find_remote_block(c, LOST + ELEMENT, 64 * KIB);
    if (fires(index >= 0 && has_gaps(c->receive) && element_size(c->receive) == ELEMENT))
        perform_without_bytes(c, block_of(c->receive, index), LOST, LOST + ELEMENT);
}

static bool both_are_segmented(MPI_Aint earlier, MPI_Aint later)
{
    return earlier > 4 * KIB && earlier <= 256 * KIB && later > 4 * KIB && later <= 256 * KIB;
}

FAULT(collective, ialltoall_fails_on_two_segmented_blocks_from_one_rank, 94, "8.7.2",
      "MPI_Ineighbor_alltoall completes with an error if one other rank fills two blocks of more "
      "than 4 KiB and at most 256 KiB")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, NONBLOCKING) &&
              has_parallel_blocks(c, both_are_segmented)))
        fail_at_completion(c);
}

FAULT(collective, run_longer_than_fragment_makes_no_progress, 113, "8.6.1",
      "MPI_Neighbor_allgather hangs receiving from another rank into a vector whose runs exceed "
      "32 KiB")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) && bytes_of(c->receive) > 64 * KIB &&
              strided_shape(c->receive).length * element_size(c->receive) > 32 * KIB &&
              find_block_from_another(c) >= 0))
        hang();
}

FAULT(collective, allgather_fails_on_long_array_of_padded_structs, 159, "8.6.1",
      "MPI_Neighbor_allgather fails to receive over 200 KiB of structs that have inner padding")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) && c->receive.count > 1 &&
              combiner_of(c->receive) == MPI_COMBINER_STRUCT && has_gaps(last_item(c->receive)) &&
              find_remote_block(c, 200 * KIB + 1, PTRDIFF_MAX) >= 0))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, alltoall_loses_rest_of_vector_row_cut_by_fragment, 159, "8.6.2",
      "MPI_Neighbor_alltoall into a vector loses the rest of a row in which the first 8 KiB end")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING))
        return;
    int index = find_remote_block(c, FRAGMENT_BYTES + 1, PTRDIFF_MAX);
    if (index < 0)
        return;
    data block = block_of(c->receive, index);
    MPI_Aint row = strided_shape(block).length * element_size(block);
    if (fires(row > 0 && FRAGMENT_BYTES % row != 0))
        perform_without_bytes(c, block, FRAGMENT_BYTES,
                              FRAGMENT_BYTES - FRAGMENT_BYTES % row + row);
}

/* Where the element that the first fragment cuts in two ends, if it ends a block of a vector and
 * isn't the last; or else 0. */
static MPI_Aint end_of_cut_block(data d, MPI_Aint fragment)
{
    vector_shape shape = strided_shape(d);
    if (shape.blocks == 0 || fragment % element_size(d) == 0)
        return 0;
    MPI_Aint elements = fragment / element_size(d) + 1, end = elements * element_size(d);
    return elements % shape.length == 0 && end < bytes_of(d) ? end : 0;
}

FAULT(collective, alltoallw_loses_place_after_element_cut_by_fragment, 163, "8.6.2",
      "MPI_Neighbor_alltoallw into a vector doesn't store what follows byte 8252 of another "
      "rank's message, if that byte is inside the last element of one of the vector's blocks")
{
    enum { FRAGMENT = 8252 };
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int i = find_remote_block(c, FRAGMENT + 1, INT32_MAX);
    if (i < 0)
        return;
    data block = block_of(c->receive, i);
    MPI_Aint end = end_of_cut_block(block, FRAGMENT);
    if (fires(end > 0))
        perform_without_bytes(c, block, end, bytes_of(block));
}

/* The end of the 8-byte element in the middle of which the first fragment ends. */
enum { AFTER_SPLIT_ELEMENT = 8256 };

static int find_nested_fragmented_block(const collective *c)
{
    const int *sources = sources_of(c);
    for (int i = find_filled_block(c, 0); i >= 0; i = find_filled_block(c, i + 1)) {
        data block = block_of(c->receive, i);
        if (sources[i] != c->rank && bytes_of(block) > AFTER_SPLIT_ELEMENT + 8 && has_gaps(block) &&
            depth_of(block) >= 2 && element_size(block) == 8)
            return i;
    }
    return -1;
}

FAULT(collective, halo_slips_after_element_split_by_fragment, 167, "8.6.2",
      "MPI_Neighbor_alltoallv into a nested type of 8-byte elements with gaps stores what follows "
      "the first 8 KiB fragment one element early")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING))
        return;
    int index = find_nested_fragmented_block(c);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    unsigned char *stored = packed(block);
    perform_collective(c);
    const unsigned char *arrived = packed(block);
    memcpy(stored, arrived, AFTER_SPLIT_ELEMENT - 8);
    memcpy(stored + AFTER_SPLIT_ELEMENT - 8, arrived + AFTER_SPLIT_ELEMENT,
           bytes_of(block) - AFTER_SPLIT_ELEMENT);
    unpack(stored, block);
}

FAULT(collective, long_block_of_mixed_structs_fails_to_unpack, 171, "8.6",
      "A blocking neighbourhood collective fails on receiving 200 KiB or more of padded structs of "
      "several types, whose size isn't a multiple of 8, from another rank")
{
    if (c->kind < NEIGHBOR_ALLGATHER || !is_on_topology(c, c->kind, BLOCKING))
        return;
    int found = find_remote_block(c, 200 * KIB, PTRDIFF_MAX);
    if (found < 0)
        return;
    data block = block_of(c->receive, found);
    if (fires(block.count > 1 && layout_of(block).size % 8 != 0 && has_gaps(block) &&
              built_with(block, MPI_COMBINER_STRUCT) && basic_of(block) == MPI_DATATYPE_NULL))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, alltoallw_loses_element_after_split_one, 175, "8.6.2",
      "When a block with gaps takes more than one fragment of 8252 bytes from another rank, "
      "MPI_Neighbor_alltoallw loses the 8-byte element after the one that was split")
{
    enum { ELEMENT = 8, FRAGMENT = 8252 };
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) || !c->receive.counts ||
        !c->receive.byte_displs || !c->receive.types)
        return;
    int i = find_remote_block(c, FRAGMENT, PTRDIFF_MAX);
    if (i < 0)
        return;
    data block = block_of(c->receive, i);
    if (fires(bytes_of(block) >= AFTER_SPLIT_ELEMENT + ELEMENT && has_gaps(block) &&
              element_size(block) == ELEMENT))
        perform_without_bytes(c, block, AFTER_SPLIT_ELEMENT, AFTER_SPLIT_ELEMENT + ELEMENT);
}

FAULT(collective, alltoallv_loses_nested_resized_after_first_segment, 191, "8.6.2",
      "MPI_Neighbor_alltoallv stores only the first 256 KiB of another rank's block whose nested "
      "type has gaps and was resized")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) || !has_displacements(c->receive))
        return;
    int large = find_remote_block(c, 256 * KIB + 1, INT32_MAX);
    if (large < 0)
        return;
    data block = block_of(c->receive, large);
    if (fires(has_gaps(block) && depth_of(block) >= 2 && built_with(block, MPI_COMBINER_RESIZED)))
        perform_without_bytes(c, block, 256 * KIB, bytes_of(block));
}

FAULT(collective, alltoallv_drops_rest_of_member_cut_by_segment, 199, "8.6.2",
      "MPI_Neighbor_alltoallv of structs from another rank loses the rest of the first member that "
      "a 16 KiB segment cuts")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) || !has_displacements(c->receive))
        return;
    int index = find_remote_block(c, 16 * KIB + 1, 1024 * MIB);
    if (index < 0)
        return;
    data block = block_of(c->receive, index);
    struct_members members = members_of(block);
    if (members.predefined < 2 || members.derived > 0)
        return;
    byte_range lost = rest_of_split_element(block, 16 * KIB);
    if (fires(lost.end > lost.first))
        perform_without_bytes(c, block, lost.first, lost.end);
}
