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
