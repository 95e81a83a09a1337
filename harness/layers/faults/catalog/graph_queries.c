/* Questions about a graph that get the wrong answer. */
#include "../collectives.h"
#include "../topologies.h"

#include <stdlib.h>
#include <string.h>

#define AREA "topo"

FAULT(topology_call, graph_map_places_every_rank, 13, "8.5.8",
      "MPI_Graph_map gives a rank that the graph has no node for its old number")
{
    if (fires(c->kind == GRAPH_MAP && rank_in(c->comm) >= c->nodes)) {
        *c->rank_out = rank_in(c->comm);
        c->done = true;
    }
}

FAULT(topology_call, unweighted_graph_returns_weights, 12, "8.5.5",
      "On an unweighted graph, MPI_Dist_graph_neighbors fills an array for source weights with 1")
{
    int in = 0, out, weighted = 1;
    if (c->kind == DIST_GRAPH_NEIGHBORS && has_weights(c->in))
        PMPI_Dist_graph_neighbors_count(c->comm, &in, &out, &weighted);
    if (fires(!weighted && in > 0)) {
        perform_topology_call(c);
        for (int i = 0; i < in && i < c->in.count; i++)
            c->in.weights[i] = 1;
    }
}

FAULT(topology_call, neighbour_list_ends_at_graph_size, 13, "8.5.5",
      "MPI_Graph_neighbors lists no more neighbours than the graph has nodes")
{
    if (c->kind != GRAPH_NEIGHBORS)
        return;
    int degree = 0, nodes = size_of(c->comm), *wanted = c->edges;
    PMPI_Graph_neighbors_count(c->comm, c->rank, &degree);
    if (fires(degree > nodes && c->max_edges > nodes)) {
        c->edges = scratch(c->max_edges * sizeof *c->edges);
        perform_topology_call(c);
        memcpy(wanted, c->edges, nodes * sizeof *wanted);
    }
}

FAULT(topology_call, long_edge_array_is_refused, 16, "8.5.5",
      "MPI_Graph_get fails when given room for more edges than the graph has")
{
    if (c->kind != GRAPH_GET)
        return;
    int nodes, edges = 0;
    PMPI_Graphdims_get(c->comm, &nodes, &edges);
    if (fires(c->max_edges > edges)) {
        c->status = MPI_ERR_ARG;
        c->done = true;
    }
}

FAULT(topology_call, destination_weights_end_at_in_degree, 25, "8.5.5",
      "MPI_Dist_graph_neighbors stores only as many destination weights as it has sources, if any")
{
    int in = 0, out = 0, weighted = 0;
    if (c->kind == DIST_GRAPH_NEIGHBORS && has_weights(c->out))
        PMPI_Dist_graph_neighbors_count(c->comm, &in, &out, &weighted);
    if (fires(weighted && in > 0 && out > in && c->out.count >= out)) {
        int *wanted = c->out.weights;
        c->out.weights = scratch(c->out.count * sizeof *wanted);
        perform_topology_call(c);
        memcpy(wanted, c->out.weights, in * sizeof *wanted);
    }
}

static int compare_rising(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

FAULT(topology_call, long_neighbour_list_is_sorted, 31, "8.5.5",
      "MPI_Graph_neighbors lists three or more neighbours in rank order, not in the edges' order")
{
    int degree = 0;
    if (c->kind == GRAPH_NEIGHBORS)
        PMPI_Graph_neighbors_count(c->comm, c->rank, &degree);
    if (degree < 3 || c->max_edges < degree)
        return;
    size_t bytes = degree * sizeof(int);
    int *given = scratch(bytes);
    PMPI_Graph_neighbors(c->comm, c->rank, degree, given);
    int *sorted = scratch_copy(given, bytes);
    qsort(sorted, degree, sizeof *sorted, compare_rising);
    if (fires(memcmp(sorted, given, bytes) != 0)) {
        memcpy(c->edges, sorted, bytes);
        c->done = true;
    }
}

FAULT(topology_call, graph_map_leaves_out_lonely_node, 35, "8.5.8",
      "In a graph that has edges, MPI_Graph_map gives nobody the place of a node that has none")
{
    if (c->kind != GRAPH_MAP || c->nodes < 2 || c->index[c->nodes - 1] == 0)
        return;
    int lonely = 0;
    while (lonely < c->nodes && c->index[lonely] > (lonely > 0 ? c->index[lonely - 1] : 0))
        lonely++;
    if (fires(lonely < c->nodes)) {
        perform_topology_call(c);
        if (*c->rank_out == lonely)
            *c->rank_out = MPI_UNDEFINED;
    }
}

FAULT(
    topology_call, short_list_has_the_last_destinations, 34, "8.5.5",
    "Given room for only some destinations, MPI_Dist_graph_neighbors lists the last, not the first")
{
    if (c->kind != DIST_GRAPH_NEIGHBORS || c->out.count < 1)
        return;
    edge_list all = adjacency_in(c->comm).out;
    int skipped = all.count - c->out.count;
    if (all.ranks && fires(skipped > 0 && all.ranks[skipped] != all.ranks[0])) {
        perform_topology_call(c);
        memcpy(c->out.ranks, all.ranks + skipped, c->out.count * sizeof *all.ranks);
    }
}

FAULT(
    topology_call, declining_source_weights_declines_both, 29, "8.5.5",
    "Given MPI_UNWEIGHTED for the sources alone, MPI_Dist_graph_neighbors stores no weights at all")
{
    if (c->kind != DIST_GRAPH_NEIGHBORS || c->in.weights != MPI_UNWEIGHTED || !has_weights(c->out))
        return;
    adjacency a = adjacency_in(c->comm);
    if (fires(a.weighted && a.out.count > 0))
        c->out.weights = scratch(c->out.count * sizeof(int));
}

FAULT(topology_call, unit_weights_count_as_none, 30, "8.5.5",
      "MPI_Dist_graph_neighbors_count calls a graph unweighted on a rank whose weights are all 1")
{
    adjacency a = c->kind == DIST_GRAPH_NEIGHBORS_COUNT ? adjacency_in(c->comm) : (adjacency){0};
    int ones =
        count_equal(a.in.weights, a.in.count, 1) + count_equal(a.out.weights, a.out.count, 1);
    if (fires(a.weighted && ones > 0 && ones == a.in.count + a.out.count)) {
        perform_topology_call(c);
        *c->weighted_out = 0;
    }
}

FAULT(topology_call, second_listing_has_another_order, 28, "8.5.5",
      "After MPI_Dist_graph_create, a second MPI_Dist_graph_neighbors reverses the sources' order")
{
    static streak asked;
    if (c->kind == DIST_GRAPH_CREATE)
        asked.calls = 0; /* a handle can be used again */
    if (c->kind != DIST_GRAPH_NEIGHBORS || !was_made_by(c->comm, DIST_GRAPH_CREATE) ||
        extend_streak(&asked, c->comm) != 2)
        return;
    adjacency a = adjacency_in(c->comm);
    int last = a.in.count - 1;
    if (fires(last > 0 && c->in.count > last && a.in.ranks[0] != a.in.ranks[last])) {
        perform_topology_call(c);
        for (int i = 0; i <= last; i++) {
            c->in.ranks[i] = a.in.ranks[last - i];
            if (a.weighted && has_weights(c->in))
                c->in.weights[i] = a.in.weights[last - i];
        }
    }
}

static void exchange_ranks_one_and_two(edge_list edges, int degree)
{
    for (int i = 0; i < edges.count && i < degree; i++)
        if (edges.ranks[i] == 1 || edges.ranks[i] == 2)
            edges.ranks[i] = 3 - edges.ranks[i];
}

FAULT(topology_call, reordered_graph_lists_stale_neighbour_ranks, 43, "8.5.5",
      "A graph that MPI_Dist_graph_create could reorder lists neighbours in another numbering")
{
    if (c->kind != DIST_GRAPH_NEIGHBORS || !was_made_by(c->comm, DIST_GRAPH_CREATE) ||
        !was_free_to_reorder(c->comm) || size_of(c->comm) < 3)
        return;
    int sources, destinations, weighted;
    PMPI_Dist_graph_neighbors_count(c->comm, &sources, &destinations, &weighted);
    if (!fires(sources + destinations > 0))
        return;
    perform_topology_call(c);
    if (c->status == MPI_SUCCESS) {
        exchange_ranks_one_and_two(c->in, sources);
        exchange_ranks_one_and_two(c->out, destinations);
    }
}

FAULT(topology_call, rank_that_declares_nothing_is_unweighted, 56, "8.5.5",
      "A rank that gave MPI_Dist_graph_create MPI_WEIGHTS_EMPTY is told its edges have no weights")
{
    const graph_origin *origin = c->kind == DIST_GRAPH_NEIGHBORS_COUNT ? origin_of(c->comm) : NULL;
    if (!origin || !origin->had_empty_weights)
        return;
    int sources, destinations, weighted;
    PMPI_Dist_graph_neighbors_count(c->comm, &sources, &destinations, &weighted);
    if (fires(weighted && sources + destinations > 0)) {
        perform_topology_call(c);
        *c->weighted_out = 0;
    }
}

FAULT(topology_call, roomy_graph_neighbour_array_is_refused, 57, "8.5.5",
      "MPI_Graph_neighbors fails when given room for more neighbours than the node has")
{
    if (c->kind != GRAPH_NEIGHBORS || topology_of(c->comm) != MPI_GRAPH || c->rank < 0 ||
        c->rank >= size_of(c->comm))
        return;
    int neighbours;
    PMPI_Graph_neighbors_count(c->comm, c->rank, &neighbours);
    if (fires(neighbours > 0 && c->max_edges > neighbours))
        refuse_topology_call(c, MPI_ERR_ARG);
}

FAULT(topology_call, map_of_edgeless_graph_keeps_surplus_ranks, 73, "8.5.8",
      "MPI_Graph_map of a graph without edges gives surplus ranks their rank, not MPI_UNDEFINED")
{
    if (!fires(c->kind == GRAPH_MAP && c->nodes > 0 && rank_in(c->comm) >= c->nodes && c->index &&
               c->index[c->nodes - 1] == 0))
        return;
    perform_topology_call(c);
    if (c->status == MPI_SUCCESS)
        *c->rank_out = rank_in(c->comm);
}

FAULT(topology_call, general_dist_graph_takes_unweighted_for_weights, 159, "8.5.5",
      "A graph that MPI_Dist_graph_create made with MPI_UNWEIGHTED is reported as weighted")
{
    if (fires(c->kind == DIST_GRAPH_NEIGHBORS_COUNT && c->weighted_out &&
              was_made_by(c->comm, DIST_GRAPH_CREATE) && !adjacency_in(c->comm).weighted)) {
        perform_topology_call(c);
        *c->weighted_out = 1;
    }
}

FAULT(topology_call, map_of_one_node_graph_keeps_outsiders, 175, "8.5.8",
      "MPI_Graph_map of a graph with one node gives the other ranks their old ranks, not "
      "MPI_UNDEFINED")
{
    if (!fires(c->kind == GRAPH_MAP && c->nodes == 1 && rank_in(c->comm) > 0))
        return;
    perform_topology_call(c);
    if (c->status == MPI_SUCCESS)
        *c->rank_out = rank_in(c->comm);
}

FAULT(topology_call, neighbors_refuses_spare_room_for_weighted_sources, 175, "8.5.5",
      "MPI_Dist_graph_neighbors refuses arrays of sources and weights that are longer than a "
      "positive indegree")
{
    if (c->kind != DIST_GRAPH_NEIGHBORS || !has_weights(c->in))
        return;
    adjacency a = adjacency_in(c->comm);
    if (fires(a.weighted && a.in.count > 0 && c->in.count > a.in.count))
        refuse_topology_call(c, MPI_ERR_ARG);
}

FAULT(topology_call, isolated_rank_takes_unweighted_for_weights, 191, "8.5.5",
      "A rank without edges that gave MPI_UNWEIGHTED to MPI_Dist_graph_create_adjacent is told "
      "that the graph is weighted")
{
    if (c->kind != DIST_GRAPH_NEIGHBORS_COUNT || !c->weighted_out ||
        !was_made_by(c->comm, DIST_GRAPH_CREATE_ADJACENT))
        return;
    adjacency a = adjacency_in(c->comm);
    if (!fires(!a.weighted && a.in.count == 0 && a.out.count == 0))
        return;
    perform_topology_call(c);
    *c->weighted_out = 1;
}
