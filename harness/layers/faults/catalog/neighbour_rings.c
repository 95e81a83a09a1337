/* Neighbourhood collectives that go wrong in a periodic dimension of one or two ranks. */
#include "../neighbourhoods.h"

#define AREA "topo"

FAULT(collective, lone_dimensions_trade_blocks, 14, "8.6.2",
      "MPI_Neighbor_alltoall exchanges the blocks of two periodic dimensions of size 1")
{
    grid g = c->kind == NEIGHBOR_ALLTOALL && c->form == BLOCKING ? grid_of(c->comm) : (grid){0};
    int lone[MOST_DIMENSIONS] = {0}, found = 0;
    for (int i = 0; i < g.ndims; i++)
        if (g.dims[i] == 1 && g.periods[i])
            lone[found++] = i;
    if (fires(found > 1 && bytes_of(c->receive) > 0)) {
        perform_collective(c);
        for (int side = 0; side < 2; side++)
            exchange_blocks(c->receive, 2 * lone[0] + side, 2 * lone[1] + side);
    }
}

/* The first block from `start` on that begins a periodic dimension of that size, or -1. */
static int find_ring_from(const collective *c, int size, int start)
{
    grid g = grid_of(c->comm);
    for (int i = start / 2; i < g.ndims; i++)
        if (g.periods[i] && g.dims[i] == size)
            return 2 * i;
    return -1;
}

static int find_ring(const collective *c, int size)
{
    return find_ring_from(c, size, 0);
}

FAULT(collective, nonblocking_loop_keeps_its_direction, 18, "8.7.2",
      "MPI_Ineighbor_alltoall confuses the two directions of a periodic dimension of size 1")
{
    int lower = c->kind == NEIGHBOR_ALLTOALL && c->form == NONBLOCKING ? find_ring(c, 1) : -1;
    if (fires(lower >= 0 && bytes_of(c->send) > 0)) {
        c->send.base = snapshot_of(part_of(c->send, 0, c->destinations * c->send.count)).base;
        exchange_blocks(c->send, lower, lower + 1);
    }
}

static void confuse_typed_directions(collective *c, int lower)
{
    data below = block_of(c->receive, lower), above = block_of(c->receive, lower + 1);
    if (fires(bytes_of(below) > 0 && below.count == above.count && below.type == above.type)) {
        MPI_Aint *displs = scratch_copy(c->receive.byte_displs, c->sources * sizeof *displs);
        displs[lower] = c->receive.byte_displs[lower + 1];
        displs[lower + 1] = c->receive.byte_displs[lower];
        c->receive.byte_displs = displs;
    }
}

FAULT(collective, persistent_pair_keeps_its_direction, 19, "8.8.2",
      "MPI_Neighbor_alltoallw_init confuses the two directions of a periodic dimension of size 2")
{
    int lower = c->kind == NEIGHBOR_ALLTOALLW && c->form == PERSISTENT ? find_ring(c, 2) : -1;
    if (lower >= 0)
        confuse_typed_directions(c, lower);
}

static void confuse_loop_directions(collective *c)
{
    int lower = find_ring(c, 1);
    if (fires(lower >= 0 && bytes_of(block_of(c->receive, lower)) > 0 &&
              c->receive.counts[lower] == c->receive.counts[lower + 1]))
        exchange_places(c, lower, lower + 1);
}

FAULT(collective, varying_loop_keeps_its_direction, 20, "8.6.2",
      "MPI_Neighbor_alltoallv confuses the two directions of a periodic dimension of size 1")
{
    if (c->kind == NEIGHBOR_ALLTOALLV && c->form == BLOCKING)
        confuse_loop_directions(c);
}

FAULT(collective, lone_torus_overflows_its_requests, 22, "8.6.1",
      "MPI_Neighbor_allgatherv fails on a grid of one rank with several periodic dimensions")
{
    if (c->kind != NEIGHBOR_ALLGATHERV || c->form != BLOCKING || c->ranks != 1)
        return;
    grid g = grid_of(c->comm);
    if (fires(g.ndims - count_equal(g.periods, g.ndims, 0) > 1)) {
        perform_collective(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(collective, persistent_loop_keeps_its_direction, 25, "8.8.2",
      "MPI_Neighbor_alltoallv_init confuses the two directions of a periodic dimension of size 1")
{
    if (c->kind == NEIGHBOR_ALLTOALLV && c->form == PERSISTENT)
        confuse_loop_directions(c);
}

FAULT(collective, bottom_loop_is_taken_for_in_place, 24, "8.6.2",
      "With MPI_BOTTOM for both buffers, MPI_Neighbor_alltoallw skips a grid's edge to oneself")
{
    int lower = c->kind == NEIGHBOR_ALLTOALLW && c->form == BLOCKING ? find_ring(c, 1) : -1;
    if (fires(lower >= 0 && c->send.base == MPI_BOTTOM && c->receive.base == MPI_BOTTOM &&
              bytes_of(block_of(c->receive, lower)) > 0))
        perform_without(c, block_of(c->receive, lower));
}

FAULT(collective, long_blocks_overtake_in_a_pair, 25, "8.6.2",
      "In a periodic dimension of size 2, MPI_Neighbor_alltoallv exchanges blocks above 32 KiB")
{
    int lower = c->kind == NEIGHBOR_ALLTOALLV && c->form == BLOCKING ? find_ring(c, 2) : -1;
    if (fires(lower >= 0 && bytes_of(block_of(c->receive, lower)) > 32 * KIB &&
              c->receive.counts[lower] == c->receive.counts[lower + 1]))
        exchange_places(c, lower, lower + 1);
}

FAULT(collective, later_pair_keeps_its_direction, 30, "8.7.2",
      "MPI_Ineighbor_alltoallw confuses the directions of a later periodic dimension of size 2")
{
    int lower = c->kind == NEIGHBOR_ALLTOALLW && c->form == NONBLOCKING ? find_ring(c, 2) : -1;
    if (lower >= 2)
        confuse_typed_directions(c, lower);
}

FAULT(collective, ialltoallv_crosses_two_rings_of_one, 45, "8.7.2",
      "With two periodic dimensions of one rank, MPI_Ineighbor_alltoallv delivers the blocks of "
      "each to the other")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, NONBLOCKING))
        return;
    int first = find_ring(c, 1), second = first < 0 ? -1 : find_ring_from(c, 1, first + 2);
    if (fires(second >= 0 && receives_equally(c, first, second) &&
              receives_equally(c, first + 1, second + 1))) {
        exchange_places(c, first, second);
        exchange_places(c, first + 1, second + 1);
    }
}

static data with_listed_blocks(data buffer, int blocks)
{
    int *counts = scratch(blocks * sizeof *counts), *displs = scratch(blocks * sizeof *displs);
    for (int i = 0; i < blocks; i++) {
        counts[i] = buffer.count;
        displs[i] = i * buffer.count;
    }
    buffer.counts = counts;
    buffer.displs = displs;
    return buffer;
}

FAULT(collective, even_persistent_pair_keeps_its_direction, 51, "8.8.2",
      "MPI_Neighbor_alltoall_init confuses the two directions of a periodic dimension of size 2")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, PERSISTENT))
        return;
    int lower = find_ring(c, 2);
    if (!fires(lower >= 0 && has_data(c->receive)))
        return;
    c->send = with_listed_blocks(c->send, c->destinations);
    c->receive = with_listed_blocks(c->receive, c->sources);
    exchange_places(c, lower, lower + 1);
#if MPI_VERSION >= 4
    c->status = PMPI_Neighbor_alltoallv_init(
        c->send.base, c->send.counts, c->send.displs, c->send.type, c->receive.base,
        c->receive.counts, c->receive.displs, c->receive.type, c->comm, c->info, c->request);
    c->done = true;
#endif
}

/* The first of the two equal blocks of a periodic dimension of size 2, or -1. */
static int find_even_ring_of_two(const collective *c)
{
    int first = find_ring(c, 2);
    while (first >= 0 && !receives_equally(c, first, first + 1))
        first = find_ring_from(c, 2, first + 2);
    return first;
}

FAULT(collective, alltoallv_crosses_blocks_in_ring_of_two, 67, "8.6.2",
      "MPI_Neighbor_alltoallv exchanges the two blocks of a periodic dimension of 2")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) || !has_displacements(c->receive))
        return;
    int first = find_even_ring_of_two(c);
    if (fires(first >= 0))
        exchange_places(c, first, first + 1);
}

FAULT(collective, persistent_alltoallv_pairs_ring_of_two_in_list_order, 76, "8.8.2",
      "MPI_Neighbor_alltoallv_init exchanges the two equally long blocks of a periodic dimension "
      "of size 2")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, PERSISTENT) || !has_displacements(c->receive))
        return;
    int lower = find_ring(c, 2);
    if (fires(lower >= 0 && receives_equally(c, lower, lower + 1)))
        exchange_places(c, lower, lower + 1);
}

FAULT(collective, alltoallw_on_ring_of_two_keeps_sides, 88, "8.6.2",
      "MPI_Neighbor_alltoallw exchanges the two equal blocks of a periodic dimension of two ranks")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int first = find_even_ring_of_two(c);
    if (fires(first >= 0))
        exchange_typed_places(c, first, first + 1);
}

FAULT(collective, persistent_alltoallv_swaps_faces_of_later_ring_of_two, 147, "8.8.2",
      "MPI_Neighbor_alltoallv_init exchanges the two equal blocks of a periodic dimension of two "
      "ranks, unless it is the first dimension")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, PERSISTENT) || !has_displacements(c->send) ||
        !has_displacements(c->receive))
        return;
    for (int lower = find_ring_from(c, 2, 2); lower >= 0; lower = find_ring_from(c, 2, lower + 2))
        if (fires(receives_equally(c, lower, lower + 1)))
            exchange_places(c, lower, lower + 1);
}

FAULT(collective, persistent_alltoallv_crosses_two_rings_of_one, 151, "8.8.2",
      "MPI_Neighbor_alltoallv_init exchanges the blocks of two periodic dimensions of length 1")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, PERSISTENT) || !has_displacements(c->receive))
        return;
    int one = find_ring(c, 1), other = one < 0 ? -1 : find_ring_from(c, 1, one + 2);
    if (other < 0)
        return;
    bool lower = receives_equally(c, one, other);
    bool upper = receives_equally(c, one + 1, other + 1);
    if (!fires(lower || upper))
        return;
    if (lower)
        exchange_places(c, one, other);
    if (upper)
        exchange_places(c, one + 1, other + 1);
}

FAULT(collective, persistent_alltoallw_mirrors_later_ring_of_two, 151, "8.8.2",
      "MPI_Neighbor_alltoallw_init exchanges the two equal blocks of a periodic dimension of "
      "length 2 that isn't the first")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, PERSISTENT) || !c->receive.counts ||
        !c->receive.byte_displs || !c->receive.types)
        return;
    int lower = find_ring_from(c, 2, 2);
    if (fires(lower >= 0 && receives_equally(c, lower, lower + 1)))
        exchange_typed_places(c, lower, lower + 1);
}

FAULT(collective, alltoallv_crosses_two_rings_of_one_rank, 171, "8.6.2",
      "On a grid with two periodic dimensions of one rank, MPI_Neighbor_alltoallv stores their "
      "equally long blocks in each other's places")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) || !has_displacements(c->receive))
        return;
    int one = find_ring(c, 1), other = one < 0 ? -1 : find_ring_from(c, 1, one + 2);
    if (fires(other >= 0 && receives_equally(c, one, other) &&
              receives_equally(c, one + 1, other + 1))) {
        exchange_places(c, one, other);
        exchange_places(c, one + 1, other + 1);
    }
}
