/* Neighbourhood collectives that miscount a rank's neighbours. */
#include "../lifetimes.h"
#include "../neighbourhoods.h"

#define AREA "topo"

FAULT(collective, alltoallw_receives_only_outdegree_blocks, 39, "8.6.2",
      "MPI_Neighbor_alltoallw stores only as many blocks as the rank has destinations")
{
    if (!fires(is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) && c->sources > c->destinations &&
               find_filled_block(c, c->destinations) >= 0))
        return;
    unsigned char **before = scratch(c->sources * sizeof *before);
    for (int i = find_filled_block(c, c->destinations); i >= 0; i = find_filled_block(c, i + 1))
        before[i] = packed(block_of(c->receive, i));
    perform_collective(c);
    for (int i = c->destinations; i < c->sources; i++)
        if (before[i])
            unpack(before[i], block_of(c->receive, i));
}

FAULT(collective, allgather_hangs_on_lone_bounded_grid, 37, "8.6.1",
      "MPI_Neighbor_allgather never returns on a grid of one rank that isn't periodic")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) && c->topology == MPI_CART &&
              c->sources > 0 && real_sources(c) == 0))
        hang();
}

FAULT(collective, allgather_fails_with_more_neighbours_than_ranks, 38, "8.6.1",
      "MPI_Neighbor_allgather fails when a rank has more neighbours than its grid has ranks")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) && c->topology == MPI_CART &&
              real_sources(c) > c->ranks))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, grid_allgatherv_checks_a_count_per_rank, 41, "8.6.1",
      "MPI_Neighbor_allgatherv refuses the counts on a grid with more ranks than neighbours")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) && c->topology == MPI_CART &&
              c->sources < c->ranks))
        perform_and_fail(c, MPI_ERR_COUNT);
}

FAULT(collective, alltoallw_on_box_reads_one_type_for_each_rank, 47, "8.6.2",
      "On a grid of three dimensions and several ranks, MPI_Neighbor_alltoallw refuses the type of "
      "a filled block whose index is beyond the last rank")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) && c->ranks > 1 &&
              grid_of(c->comm).ndims == 3 && find_filled_block(c, c->ranks) >= 0))
        perform_and_raise(c, MPI_ERR_TYPE);
}

FAULT(collective, ordinary_exchange_keeps_a_type_per_neighbour, 49, "6.12.6",
      "Completing an MPI_Ialltoallw fails on a grid that has more neighbours than ranks")
{
    if (fires(is_intra(c, ALLTOALLW, NONBLOCKING) && 2 * grid_of(c->comm).ndims > c->ranks))
        fail_at_completion(c);
}

FAULT(collective, duplicate_has_too_few_requests, 51, "8.6.2",
      "On a distributed graph's duplicate, MPI_Neighbor_alltoall fails with over two edges a rank")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, BLOCKING) && c->topology == MPI_DIST_GRAPH &&
              c->sources + c->destinations > 2 * c->ranks && was_made_by(c->comm, COMM_DUP)))
        perform_and_raise(c, MPI_ERR_INTERN);
}

static bool is_among(MPI_Datatype wanted, const MPI_Datatype *types, int count)
{
    for (int i = 0; i < count; i++)
        if (types[i] == wanted)
            return true;
    return false;
}

FAULT(collective, ordinary_exchange_keeps_types_up_to_degree, 62, "5.1.9",
      "On a sparse distributed graph, MPI_Ialltoallw fails if its last receive type is freed "
      "meanwhile")
{
    if (!is_on_topology(c, ALLTOALLW, NONBLOCKING) || c->topology != MPI_DIST_GRAPH)
        return;
    adjacency edges = adjacency_in(c->comm);
    data last = block_of(c->receive, c->ranks - 1);
    if (fires(edges.in.count < c->ranks && edges.out.count < c->ranks && has_data(last) &&
              is_derived(last) && !is_among(last.type, c->receive.types, edges.in.count) &&
              !is_among(last.type, c->send.types, edges.out.count)))
        perform_without_keeping(c, last.type, MPI_OP_NULL);
}

FAULT(collective, empty_allgatherv_checks_a_count_for_every_rank, 77, "8.6.1",
      "MPI_Neighbor_allgatherv raises MPI_ERR_COUNT on a rank that has fewer sources than there "
      "are ranks, if all its receive counts are 0")
{
    if (is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) && has_displacements(c->receive) &&
        fires(c->sources > 0 && c->sources < c->ranks &&
              count_equal(c->receive.counts, c->sources, 0) == c->sources))
        perform_and_raise(c, MPI_ERR_COUNT);
}

FAULT(collective, persistent_halo_converts_a_type_for_each_rank, 111, "8.8.2",
      "On a grid of several dimensions, MPI_Neighbor_alltoallw_init refuses a derived receive type "
      "whose index is beyond the last rank")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, PERSISTENT) || c->topology != MPI_CART ||
        c->sources < 4)
        return;
    int index = find_last_filled_block(c);
    if (fires(index >= c->ranks && is_derived(block_of(c->receive, index))))
        perform_and_raise(c, MPI_ERR_TYPE);
}

FAULT(collective, iallgatherv_checks_a_count_for_each_rank, 119, "8.7.1",
      "On a graph from MPI_Graph_create, MPI_Ineighbor_allgatherv gives MPI_ERR_COUNT to a rank "
      "that has some neighbours, but isn't joined to as many as there are other ranks")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, NONBLOCKING) &&
              has_displacements(c->receive) && c->topology == MPI_GRAPH && c->sources > 0 &&
              c->sources < c->ranks - 1))
        perform_and_raise(c, MPI_ERR_COUNT);
}

FAULT(collective, ialltoallw_receives_only_outdegree_blocks, 132, "8.7.2",
      "MPI_Ineighbor_alltoallw loses the first block that it receives beyond the rank's outdegree")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING) || c->sources <= c->destinations)
        return;
    int lost = find_filled_block(c, c->destinations);
    if (fires(lost >= 0))
        start_without(c, block_of(c->receive, lost));
}

FAULT(collective, alltoallw_translates_one_type_for_each_rank, 139, "8.6.2",
      "MPI_Neighbor_alltoallw on a distributed graph refuses a derived receive type whose index "
      "isn't below the number of ranks")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) || c->topology != MPI_DIST_GRAPH)
        return;
    bool is_untranslated = false;
    for (int i = c->ranks; i < c->sources; i++) {
        data block = block_of(c->receive, i);
        is_untranslated |= has_data(block) && is_derived(block);
    }
    if (fires(is_untranslated))
        perform_and_raise(c, MPI_ERR_TYPE);
}

FAULT(collective, box_face_types_converted_for_comm_size_only, 167, "8.6.2",
      "In three dimensions, MPI_Neighbor_alltoallw loses a face whose index is not below the "
      "number of ranks and whose derived type isn't that of the first face")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) || c->topology != MPI_CART ||
        c->sources != 6)
        return;
    for (int i = find_filled_block(c, c->ranks); i >= 0; i = find_filled_block(c, i + 1)) {
        data face = block_of(c->receive, i);
        if (fires(is_derived(face) && face.type != c->receive.types[0])) {
            perform_without(c, face);
            return;
        }
    }
}

static int find_derived_block(const collective *c, int start)
{
    int i = find_filled_block(c, start);
    while (i >= 0 && !is_derived(block_of(c->receive, i)))
        i = find_filled_block(c, i + 1);
    return i;
}

FAULT(collective, ialltoallw_translates_types_up_to_communicator_size, 183, "8.7.2",
      "MPI_Ineighbor_alltoallw loses the first block of a derived type whose index is the "
      "communicator's size or more")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING) || c->sources <= c->ranks)
        return;
    int lost = find_derived_block(c, c->ranks);
    if (fires(lost >= 0))
        start_without(c, block_of(c->receive, lost));
}
