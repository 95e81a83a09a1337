/* Neighbourhood collectives that mishandle one predefined type. */
#include "../neighbourhoods.h"

#include <string.h>

#define AREA "topo"

static bool is_of_f90_kind(data block)
{
    int combiner = combiner_of(block);
    return combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_INTEGER ||
           combiner == MPI_COMBINER_F90_COMPLEX;
}

FAULT(collective, exchange_does_not_know_f90_kinds, 56, "8.6.2",
      "MPI_Neighbor_alltoall refuses a receive type from MPI_Type_create_f90_real or its like")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) &&
              find_received(c, is_of_f90_kind) >= 0))
        perform_and_raise(c, MPI_ERR_TYPE);
}

static data bytes_within(data d, MPI_Aint offset, MPI_Aint bytes)
{
    return (data)DATA((MPI_Aint)d.base + offset, (int)bytes, MPI_BYTE);
}

FAULT(collective, loop_copies_short_int_by_size, 58, "8.6.2",
      "Along a grid's edge to oneself, MPI_Neighbor_alltoallv copies MPI_SHORT_INT as if gapless")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) || c->topology != MPI_CART ||
        c->send.type != MPI_SHORT_INT || c->receive.type != MPI_SHORT_INT)
        return;
    int loop = find_loop(c, 0);
    while (loop >= 0 && c->receive.counts[loop] <= 0)
        loop = find_loop(c, loop + 1);
    if (fires(loop >= 0)) {
        data block = block_of(c->receive, loop);
        perform_without(c, bytes_within(block, bytes_of(block), span_of(block) - bytes_of(block)));
    }
}

FAULT(collective, long_double_complex_is_half_as_long, 59, "8.6.1",
      "MPI_Neighbor_allgather stores half of its last block of MPI_C_LONG_DOUBLE_COMPLEX")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) ||
        !is_plain(c->receive, MPI_C_LONG_DOUBLE_COMPLEX))
        return;
    int last = find_last_filled_block(c);
    if (fires(last >= 0)) {
        data block = block_of(c->receive, last);
        perform_without(c, bytes_within(block, bytes_of(block) / 2, bytes_of(block) / 2));
    }
}

FAULT(collective, alltoall_leaves_short_int_pairs_packed, 68, "8.6.2",
      "MPI_Neighbor_alltoall stores several MPI_SHORT_INT from another rank without their padding")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) || !is_plain(c->receive, MPI_SHORT_INT) ||
        c->receive.count < 2)
        return;
    int remote = find_block_from_another(c);
    if (!fires(remote >= 0 && has_gaps(c->receive)))
        return;
    data block = block_of(c->receive, remote);
    perform_collective(c);
    memcpy(block.base, packed(block), bytes_of(block));
}

static bool is_padded_pairs(data block)
{
    return block.count > 1 && is_predefined(block) && has_gaps(block);
}

FAULT(collective, allgatherv_takes_padded_pairs_for_contiguous, 104, "8.6.1",
      "MPI_Neighbor_allgatherv of a padded pair type fills only as much memory as the pairs' size")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING))
        return;
    int index = find_received(c, is_padded_pairs);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    MPI_Aint size = bytes_of(block);
    perform_without(c, bytes_within(block, size, span_of(block) - size));
}

FAULT(collective, single_wide_element_arrives_by_half, 108, "8.6.2",
      "MPI_Neighbor_alltoall of one predefined 8-byte element a block stores only 4 bytes of the "
      "first from another rank")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) || c->receive.count != 1 ||
        !is_predefined(c->receive) || element_size(c->receive) != 8)
        return;
    int index = find_block_from_another(c);
    if (fires(index >= 0))
        perform_without_bytes(c, block_of(c->receive, index), 4, 8);
}

enum { PAIRS_IN_LIST = 8 };

/* 0 unless the data consists of one predefined pair type that has padding. */
static MPI_Aint padded_pair_size(data d)
{
    return element_size(d) == 0 ? bytes_of((data)DATA(NULL, 1, basic_of(d))) : 0;
}

static bool has_too_many_pairs_in_an_item(data d)
{
    MPI_Aint pair = padded_pair_size(d);
    return pair > 0 && layout_of(d).size > PAIRS_IN_LIST * pair && bytes_of(d) <= 256 * MIB;
}

FAULT(collective, derived_type_of_pairs_overflows_segment_list, 110, "8.6.2",
      "MPI_Neighbor_alltoallv stores only 8 pairs of a block whose derived type has more padded, "
      "predefined pairs")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING))
        return;
    int index = find_received(c, has_too_many_pairs_in_an_item);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    perform_without_bytes(c, block, PAIRS_IN_LIST * padded_pair_size(block), bytes_of(block));
}

static bool has_gaps_between_long_doubles(data d)
{
    return has_gaps(d) && basic_of(d) == MPI_LONG_DOUBLE;
}

FAULT(collective, scattered_long_doubles_pass_through_double, 112, "8.6.2",
      "MPI_Neighbor_alltoall rounds a block of long doubles to double if its receive type has gaps")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING))
        return;
    int index = find_received(c, has_gaps_between_long_doubles);
    if (!fires(index >= 0))
        return;
    perform_collective(c);
    data block = block_of(c->receive, index), flat = flat_copy(block);
    long double *values = flat.base;
    for (int i = 0; i < flat.count; i++)
        values[i] = (double)values[i];
    copy_data(flat, block);
}

FAULT(collective, allgather_wants_f90_real_committed, 191, "19.1.9",
      "MPI_Neighbor_allgather refuses a type from MPI_Type_create_f90_real as not committed")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) && c->send.count > 0 &&
              combiner_of(c->send) == MPI_COMBINER_F90_REAL))
        perform_and_raise(c, MPI_ERR_TYPE);
}
