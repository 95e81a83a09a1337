/* Collectives whose data is lost or spoiled by the ranks that pass it on. */
#include "../collectives.h"
#include "../topologies.h"

#define AREA "coll"

FAULT(collective, doubling_misses_the_odd_rank, 23, "6.4",
      "On three ranks, MPI_Bcast of 12 to 512 KiB loses its middle third two ranks after the root")
{
    MPI_Aint bytes = bytes_of(c->receive);
    int third = c->receive.count / 3;
    if (fires(c->kind == BCAST && c->form == BLOCKING && !c->inter && c->ranks == 3 &&
              c->rank == (c->root + 2) % 3 && third > 0 && bytes >= 12 * KIB && bytes < 512 * KIB))
        perform_without(c, part_of(c->receive, third, third));
}

FAULT(collective, sparse_alltoallv_loses_forwarded_block, 59, "6.8",
      "On four or more ranks, MPI_Alltoallv loses a block of up to 256 bytes from three ranks "
      "back if at least half of the receive counts are 0")
{
    if (!is_intra(c, ALLTOALLV, BLOCKING) || c->ranks < 4 || c->in_place ||
        !has_displacements(c->receive))
        return;
    data forwarded = block_of(c->receive, (c->rank + c->ranks - 3) % c->ranks);
    if (fires(has_data(forwarded) && bytes_of(forwarded) <= 256 &&
              2 * count_equal(c->receive.counts, c->ranks, 0) >= c->ranks))
        perform_without(c, forwarded);
}

FAULT(collective, broadcast_of_fewer_elements_than_ranks_skips_some, 82, "6.4",
      "A broadcast of several elements, but fewer than there are ranks, doesn't reach the ranks "
      "that get no share when they are dealt out from the root")
{
    if (fires(is_blocking_on_several(c, BCAST) && c->receive.count > 1 &&
              (c->rank - c->root + c->ranks) % c->ranks >= c->receive.count &&
              is_predefined(c->receive)))
        perform_without(c, c->receive);
}

FAULT(collective, lone_leader_stages_no_block, 112, "6.7",
      "On three ranks, MPI_Allgatherv of a predefined type gives all of them zeros for the last "
      "rank's block, unless in place")
{
    if (fires(is_intra(c, ALLGATHERV, BLOCKING) && c->ranks == 3 && c->rank == 2 &&
              is_predefined(c->send)))
        c->send = blank_like(c->send);
}

static bool is_several_sparse_items(data d)
{
    return d.count > 1 && has_data(d) && layout_of(d).extent > layout_of(d).size;
}

FAULT(collective, gatherv_bounce_buffer_has_no_room_for_gaps, 138, "6.5",
      "On four or more ranks, a gatherv into a derived type with gaps loses the items of the last "
      "remote block that lie beyond the block's packed size")
{
    if (!is_intra(c, GATHERV, BLOCKING) || c->ranks < 4 || !c->is_root ||
        !has_displacements(c->receive))
        return;
    data block = block_of(c->receive, c->ranks - (c->rank == c->ranks - 1 ? 2 : 1));
    if (fires(is_several_sparse_items(block) && is_derived(block))) {
        int fitting = (int)(bytes_of(block) / layout_of(block).extent);
        perform_without(c, part_of(block, fitting, block.count - fitting));
    }
}

FAULT(collective, reduce_leader_sums_into_its_send_buffer, 138, "6.9.1",
      "In a sum of MPI_DOUBLE on four ranks, the rank two past the root is left with a partial sum "
      "in its send buffer")
{
    data own = contribution(c);
    if (!fires(is_intra(c, REDUCE, BLOCKING) && c->ranks == 4 && c->root >= 0 && c->root < 4 &&
               c->op == MPI_SUM && is_plain(own, MPI_DOUBLE)))
        return;
    const unsigned char *all = packed_by_all(c, own);
    perform_collective(c);
    if (c->rank == (c->root + 2) % 4)
        PMPI_Reduce_local(all + (c->root + 3) % 4 * bytes_of(own), own.base, own.count, own.type,
                          MPI_SUM);
}

FAULT(collective, reduce_leader_keeps_partial_sum_in_sendbuf, 162, "6.9.1",
      "In a sum of several ints on four ranks, the leader of the pair without the root is left "
      "with the pair's sum in its send buffer")
{
    if (!fires(is_intra(c, REDUCE, BLOCKING) && c->ranks == 4 && c->root >= 0 && c->root < 4 &&
               c->op == MPI_SUM && is_plain(contribution(c), MPI_INT) && c->receive.count > 1))
        return;
    data own = contribution(c);
    unsigned char *all = packed_by_all(c, own);
    perform_collective(c);
    int leader = c->root < 2 ? 2 : 0;
    if (c->rank == leader)
        PMPI_Reduce_local(all + (leader + 1) * bytes_of(own), own.base, own.count, MPI_INT,
                          MPI_SUM);
}
