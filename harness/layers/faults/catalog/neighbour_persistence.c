/* Persistent neighbourhood collectives whose requests keep the wrong things, or stop working. */
#include "../lifetimes.h"
#include "../neighbourhoods.h"

#define AREA "topo"

FAULT(collective, restarted_neighbour_gather_is_stale, 1, "8.8.1",
      "A persistent neighbour allgather on a distributed graph always sends what it sent first")
{
    if (fires(c->kind == NEIGHBOR_ALLGATHER && c->form == PERSISTENT &&
              c->topology == MPI_DIST_GRAPH && c->destinations > 0 && bytes_of(c->send) > 0))
        freeze_after(c, 1);
}

FAULT(collective, persistent_exchange_steps_by_true_extent, 9, "8.8.2",
      "MPI_Neighbor_alltoall_init steps through a padded send type by its true extent")
{
    if (c->kind != NEIGHBOR_ALLTOALL || c->form != PERSISTENT || c->destinations < 2)
        return;
    layout l = layout_of(c->send);
    if (fires(bytes_of(c->send) > 0 && is_derived(c->send) && l.extent > l.true_extent)) {
        PMPI_Type_create_resized(c->send.type, l.lb, l.true_extent, &c->send.type);
        PMPI_Type_commit(&c->send.type);
        perform_collective(c);
    }
}

FAULT(collective, persistent_gather_lists_dimensions_backwards, 11, "8.8.1",
      "On a grid of two dimensions, MPI_Neighbor_allgatherv_init puts the second's blocks first")
{
    if (c->kind != NEIGHBOR_ALLGATHERV || c->form != PERSISTENT || grid_of(c->comm).ndims != 2)
        return;
    const int *d = c->receive.displs;
    if (fires(bytes_of(block_of(c->receive, 0)) > 0 &&
              count_equal(c->receive.counts, 4, c->receive.counts[0]) == 4))
        c->receive.displs = scratch_copy((int[]){d[2], d[3], d[0], d[1]}, 4 * sizeof *d);
}

FAULT(collective, short_neighbour_block_is_read_at_init, 13, "8.8.1",
      "MPI_Neighbor_allgatherv_init copies up to 64 bytes to send when the request is made")
{
    MPI_Aint bytes = bytes_of(c->send);
    if (fires(c->kind == NEIGHBOR_ALLGATHERV && c->form == PERSISTENT && c->destinations > 0 &&
              bytes > 0 && span_of(c->send) <= 64))
        freeze_after(c, 0);
}

FAULT(collective, persistent_double_edge_is_reversed, 15, "8.8.2",
      "MPI_Neighbor_alltoallv_init matches two edges from one other rank in reverse order")
{
    if (c->kind != NEIGHBOR_ALLTOALLV || c->form != PERSISTENT || c->topology != MPI_DIST_GRAPH)
        return;
    const int *sources = sources_of(c);
    int first = 0, second = find_repeated_source(c);
    while (first < second && sources[first] != sources[second])
        first++;
    if (fires(second >= 0 && bytes_of(block_of(c->receive, first)) > 0 &&
              c->receive.counts[first] == c->receive.counts[second]))
        exchange_places(c, first, second);
}

FAULT(collective, types_are_counted_as_for_a_distributed_graph, 23, "8.8.2",
      "MPI_Neighbor_alltoallw_init fails on a graph that isn't a distributed one")
{
    if (fires(c->kind == NEIGHBOR_ALLTOALLW && c->form == PERSISTENT && c->topology == MPI_GRAPH)) {
        perform_collective(c);
        c->status = MPI_ERR_TOPOLOGY;
    }
}

FAULT(collective, null_request_is_restarted, 27, "8.8.2",
      "At an open edge of a grid, a persistent neighbour all-to-all fails from its second start on")
{
    if (c->kind != NEIGHBOR_ALLTOALL || c->form != PERSISTENT)
        return;
    if (fires(find_missing_neighbour(c) >= 0 && bytes_of(c->receive) > 0))
        fail_after(c, 1);
}

FAULT(
    collective, packed_contribution_is_reused, 34, "8.8.1",
    "From its third start on, MPI_Neighbor_allgather_init on a grid sends stale data that has gaps")
{
    if (fires(c->kind == NEIGHBOR_ALLGATHER && c->form == PERSISTENT && c->topology == MPI_CART &&
              has_gaps(c->send) && span_of(c->send) <= 16 * MIB && find_filled_block(c, 0) >= 0))
        freeze_after(c, 2);
}

FAULT(collective, long_persistent_neighbor_allgather_resends_first_data, 40, "8.8.1",
      "MPI_Neighbor_allgather_init of 12 KiB or more sends its first start's data at every start")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, PERSISTENT) && c->destinations > 0 &&
              bytes_of(c->send) >= 12 * KIB))
        freeze_after(c, 1);
}

FAULT(collective, startall_takes_exchange_for_a_message, 48, "3.9",
      "MPI_Startall refuses a distributed graph's MPI_Neighbor_alltoallv_init unless it is first")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLV, PERSISTENT) && c->topology == MPI_DIST_GRAPH))
        fail_unless_first(c);
}

FAULT(collective, persistent_gather_awaits_missing_neighbours, 52, "8.8",
      "A started MPI_Neighbor_allgatherv_init never completes if all neighbours are missing")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, PERSISTENT) && c->topology == MPI_CART &&
              c->ranks == 1 && c->sources > 0 && real_sources(c) == 0)) {
        static MPI_Comm silent = MPI_COMM_NULL;
        if (silent == MPI_COMM_NULL)
            PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &silent);
        c->status = PMPI_Recv_init(scratch(1), 1, MPI_BYTE, 0, 0, silent, c->request);
        c->done = true;
    }
}

FAULT(collective, lone_persistent_gather_copies_nothing, 53, "8.8",
      "On a topology of one rank, MPI_Neighbor_allgather_init stores nothing along its loops")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, PERSISTENT) || c->ranks > 1)
        return;
    data blocks = all_blocks(c->receive, c->sources);
    if (fires(find_filled_block(c, 0) >= 0 && is_compact(blocks)))
        c->receive.base = blank_like(blocks).base;
}

FAULT(collective, isolated_rank_gets_no_persistent_request, 54, "8.8",
      "MPI_Neighbor_alltoall_init gives MPI_REQUEST_NULL to a rank that has no edges")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, PERSISTENT) && c->topology == MPI_DIST_GRAPH &&
              c->sources == 0 && c->destinations == 0)) {
        perform_collective(c);
        if (c->status == MPI_SUCCESS)
            PMPI_Request_free(c->request);
    }
}

static int (*library_of_blocks)(const collective *);

/* For a call whose send count has been made that of its whole buffer. */
static int call_with_count_of_one_block(const collective *c)
{
    collective restored = *c;
    restored.send.count /= c->destinations;
    return library_of_blocks(&restored);
}

FAULT(collective, persistent_graph_exchange_packs_once, 57, "8.8.2",
      "On a graph, MPI_Neighbor_alltoall_init with a derived send type resends its first data")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, PERSISTENT) || c->topology != MPI_GRAPH ||
        c->destinations == 0 || !has_data(c->send))
        return;
    data whole = all_blocks(c->send, c->destinations);
    layout item = layout_of(whole);
    if (fires(is_derived(whole) && is_compact(whole) && item.extent >= item.true_extent)) {
        library_of_blocks = c->library;
        c->library = call_with_count_of_one_block;
        c->send = whole;
        freeze_after(c, 1);
    }
}

FAULT(collective, each_start_releases_receive_type, 60, "8.8.2",
      "MPI_Neighbor_alltoallw_init with a derived receive type fails from its third start on")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLW, PERSISTENT) &&
              find_received(c, is_derived) >= 0))
        fail_after(c, 2);
}

FAULT(collective, small_persistent_allgather_sends_initial_values, 68, "8.8.1",
      "MPI_Neighbor_allgather_init of less than 2 KiB on several ranks always sends what the "
      "buffer held when the request was made")
{
    if (is_on_topology(c, NEIGHBOR_ALLGATHER, PERSISTENT) &&
        fires(c->ranks > 1 && has_real_destination(c) && has_data(c->send) && is_compact(c->send) &&
              bytes_of(c->send) < 2 * KIB))
        freeze_after(c, 0);
}

static bool is_nested_with_gaps(data d)
{
    return has_gaps(d) && depth_of(d) > 1;
}

FAULT(collective, persistent_halo_of_nested_type_starts_once, 86, "8.8.2",
      "An MPI_Neighbor_alltoallw_init in which every rank receives a nested type with gaps can't "
      "be started a second time")
{
    if (is_on_topology(c, NEIGHBOR_ALLTOALLW, PERSISTENT) &&
        fires(holds_on_every_rank(c->comm, find_received(c, is_nested_with_gaps) >= 0)))
        fail_after(c, 1);
}

FAULT(collective, persistent_allgather_with_loop_sends_data_of_init, 93, "8.8.1",
      "On a rank of a graph that is its own neighbour, MPI_Neighbor_allgather_init of a predefined "
      "type always sends what the buffer held when the request was made")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, PERSISTENT) && c->topology != MPI_CART &&
              is_predefined(c->send) && find_loop(c, 0) >= 0))
        freeze_after(c, 0);
}

static void receive_into_scratch(collective *c)
{
    int *displs = scratch(c->sources * sizeof *displs), items = 0;
    for (int i = 0; i < c->sources; i++) {
        displs[i] = items;
        items += c->receive.counts[i];
    }
    c->receive.base = blank_like(part_of(c->receive, 0, items)).base;
    c->receive.displs = displs;
}

FAULT(collective, third_persistent_alltoallv_on_graph_receives_nothing, 101, "8.8.2",
      "The third request that MPI_Neighbor_alltoallv_init makes on a distributed graph completes "
      "without storing anything")
{
    static streak requests;
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, PERSISTENT) || c->topology != MPI_DIST_GRAPH)
        return;
    if (fires(extend_streak(&requests, c->comm) == 3 && find_filled_block(c, 0) >= 0 &&
              c->receive.base != MPI_BOTTOM))
        receive_into_scratch(c);
}

FAULT(collective, persistent_gather_is_never_tested_complete, 108, "3.7.3",
      "On a distributed graph, MPI_Test finds the request of MPI_Neighbor_allgatherv_init "
      "incomplete, even while it is inactive")
{
    if (!fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, PERSISTENT) && c->topology == MPI_DIST_GRAPH))
        return;
    perform_collective(c);
    hide_completion(*c->request, c->status, POLL_BY_TEST);
}

/* How many items the send blocks have if each follows the one before from the base on, or 0. */
static MPI_Aint items_sent_side_by_side(const collective *c)
{
    MPI_Aint items = 0;
    for (int i = 0; i < c->destinations; i++) {
        if (c->send.displs[i] != items)
            return 0;
        items += c->send.counts[i];
    }
    return items;
}

FAULT(collective, restarted_uneven_halo_is_not_posted_again, 109, "8.8.2",
      "On a rank with all its grid neighbours, MPI_Neighbor_alltoallv_init of adjacent send blocks "
      "delivers its first start's data at every start")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, PERSISTENT) || c->topology != MPI_CART ||
        !has_displacements(c->send) || find_missing_neighbour(c) >= 0)
        return;
    MPI_Aint items = items_sent_side_by_side(c);
    data whole = part_of(c->send, 0, items <= 256 * MIB ? (int)items : 0);
    if (!fires(has_data(whole) && is_compact(whole) && bytes_of(whole) <= 256 * MIB))
        return;
    c->send.count = whole.count; /* only tells freeze_after how much to copy */
    freeze_after(c, 1);
}

FAULT(collective, persistent_source_with_no_receive_count_sends_zeros, 113, "8.8.2",
      "MPI_Neighbor_alltoall_init sends zeros from a rank whose receive count alone is 0")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALL, PERSISTENT) || c->receive.count != 0 ||
        !has_real_destination(c))
        return;
    data all = all_blocks(c->send, c->destinations);
    if (fires(has_data(all) && is_compact(all)))
        c->send.base = blank_like(all).base;
}

FAULT(collective, second_persistent_alltoallv_cannot_start, 119, "8.8.2",
      "The second persistent neighbour alltoallv made on a distributed graph can't be started")
{
    static streak requests;
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLV, PERSISTENT) && c->topology == MPI_DIST_GRAPH &&
              extend_streak(&requests, c->comm) == 2))
        fail_after(c, 0);
}

FAULT(collective, persistent_allgather_without_real_neighbour_fails, 120, "8.8.1",
      "A persistent neighbourhood allgather whose neighbours are all MPI_PROC_NULL can't be "
      "started")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, PERSISTENT) && c->topology == MPI_CART &&
              c->sources > 0 && real_sources(c) == 0))
        fail_after(c, 0);
}

FAULT(collective, persistent_gather_with_loop_copies_at_creation, 130, "8.8.1",
      "MPI_Neighbor_allgatherv_init on a rank that is its own neighbour always sends what the "
      "buffer held when the request was made")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, PERSISTENT) && has_data(c->send) &&
              is_compact(c->send) && find_loop(c, 0) >= 0))
        freeze_after(c, 0);
}

FAULT(collective, persistent_grid_allgatherv_repeats_first_round, 134, "8.8.1",
      "On a grid, a persistent neighbourhood allgatherv of a predefined type delivers its first "
      "start's data at every start")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, PERSISTENT) && c->topology == MPI_CART &&
              is_predefined(c->send) && has_real_destination(c)))
        freeze_after(c, 1);
}

FAULT(collective, persistent_allgather_to_self_alone_copies_at_init, 143, "8.8.1",
      "If a rank is its own only neighbour, MPI_Neighbor_allgather_init reads the send buffer then "
      "and not at each start")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, PERSISTENT) || !has_data(c->send) ||
        !is_compact(c->send))
        return;
    int loops = count_equal(sources_of(c), c->sources, c->rank);
    if (fires(loops > 0 && loops == real_sources(c) && c->destinations == c->sources))
        freeze_after(c, 0);
}

FAULT(collective, persistent_alltoall_with_only_null_neighbours_never_tests_done, 143, "8.8.2",
      "MPI_Test never finds a persistent MPI_Neighbor_alltoall complete if every neighbour on the "
      "grid is MPI_PROC_NULL")
{
    if (!fires(is_on_topology(c, NEIGHBOR_ALLTOALL, PERSISTENT) && c->topology == MPI_CART &&
               c->sources > 0 && real_sources(c) == 0))
        return;
    perform_collective(c);
    hide_completion(*c->request, c->status, POLL_BY_TEST);
}

FAULT(collective, allgather_init_keeps_scalar_from_initialisation, 163, "8.8.1",
      "MPI_Neighbor_allgather_init of one predefined element always sends the value that it had "
      "when the request was made")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHER, PERSISTENT) && c->send.count == 1 &&
              has_real_destination(c) && is_predefined(c->send)))
        freeze_after(c, 0);
}

FAULT(collective, graph_allgatherv_init_keeps_small_block_of_init_time, 167, "8.8.1",
      "On a graph from MPI_Graph_create, MPI_Neighbor_allgatherv_init copies a block of up to 64 "
      "bytes at once, and every start sends that copy")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, PERSISTENT) && c->topology == MPI_GRAPH &&
              has_real_destination(c) && is_predefined(c->send) && bytes_of(c->send) <= 64))
        freeze_after(c, 0);
}

FAULT(collective, allgatherv_init_caches_single_element, 175, "8.8.1",
      "MPI_Neighbor_allgatherv_init of one predefined element always sends the value that it had "
      "when the request was made")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, PERSISTENT) && c->send.count == 1 &&
              is_predefined(c->send) && has_real_destination(c)))
        freeze_after(c, 0);
}

FAULT(collective, alltoall_init_releases_duplicated_type_at_start, 195, "8.8.2",
      "A persistent MPI_Neighbor_alltoall whose send type is from MPI_Type_dup can be started only "
      "once")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, PERSISTENT) &&
              holds_on_every_rank(c->comm,
                                  has_data(c->send) && combiner_of(c->send) == MPI_COMBINER_DUP)))
        fail_after(c, 1);
}
