/* 8.5.4 and 8.5.5: distributed graphs. The graph's nodes are ranks of the new communicator, so
 * after reordering a process has the edges that were given for its new rank. */
#include "objects/info.h"
#include "runtime/api.h"
#include "runtime/schedule.h"
#include "topologies/topology.h"

#include <string.h>

/* These point into the arguments of a rank, which waits until the graph is built. */
typedef struct {
    size_t count;
    const int *peers, *weights;
} edge_list;

typedef struct {
    edge_list sources, destinations;
} adjacent_part;

typedef struct {
    int source_count;
    const int *sources, *degrees;
    edge_list destinations;
} general_part;

static int check_ranks(const ref_comm *comm, size_t count, const int *ranks)
{
    REF_REQUIRE(count == 0 || ranks, MPI_ERR_ARG, "8.5.4", "an array of %zu ranks is NULL", count);
    for (size_t i = 0; i < count; i++)
        REF_REQUIRE(ranks[i] >= 0 && ranks[i] < comm->size, MPI_ERR_RANK, "8.5.4",
                    "an edge names rank %d, which is not among %d", ranks[i], comm->size);
    return MPI_SUCCESS;
}

static int check_edges(const ref_comm *comm, edge_list list, bool weighted)
{
    REF_TRY(check_ranks(comm, list.count, list.peers));
    if (!weighted)
        return MPI_SUCCESS;
    if (list.count == 0 && !list.weights)
        ref_warn("null weights", "8.5.4",
                 "NULL may be a library's MPI_UNWEIGHTED: give MPI_WEIGHTS_EMPTY for no edges");
    REF_REQUIRE(list.count == 0 || (list.weights && list.weights != MPI_WEIGHTS_EMPTY &&
                                    list.weights != MPI_UNWEIGHTED),
                MPI_ERR_ARG, "8.5.4", "%zu edges of a weighted graph have no weights", list.count);
    for (size_t i = 0; i < list.count; i++)
        REF_REQUIRE(list.weights[i] >= 0, MPI_ERR_ARG, "8.5.4", "a weight is %d", list.weights[i]);
    return MPI_SUCCESS;
}

static int check_degree(int degree)
{
    REF_REQUIRE(degree >= 0, MPI_ERR_ARG, "8.5.4", "a number of ranks or edges is %d", degree);
    return MPI_SUCCESS;
}

static ref_edge edge_at(edge_list list, size_t index)
{
    return (ref_edge){.peer = list.peers[index],
                      .weight = list.weights == MPI_UNWEIGHTED ? 0 : list.weights[index]};
}

static void append_rank(ref_adjacency lists, int rank, edge_list list)
{
    for (size_t i = 0; i < list.count; i++)
        lists.edges[lists.starts[rank] + i] = edge_at(list, i);
    lists.starts[rank + 1] = lists.starts[rank] + list.count;
}

static ref_topology *build_adjacent(const ref_meeting *meeting)
{
    int ranks = meeting->context->seats;
    size_t sources = 0, destinations = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const adjacent_part *part = meeting->seats[rank].data;
        sources += part->sources.count;
        destinations += part->destinations.count;
    }
    ref_topology *graph = ref_topology_new(MPI_DIST_GRAPH, ranks, sources, destinations);
    for (int rank = 0; rank < ranks; rank++) {
        const adjacent_part *part = meeting->seats[rank].data;
        append_rank(graph->sources, rank, part->sources);
        append_rank(graph->destinations, rank, part->destinations);
    }
    ref_ends ends = ref_topology_pair(graph);
    if (!graph->paired) {
        ref_note(meeting->seats[ends.source].site, "the source");
        ref_note(meeting->seats[ends.destination].site, "the destination");
        ref_fatal("inconsistent graph", "8.5.4",
                  "the two ends disagree on the edges from rank %d to rank %d, or on their weights",
                  ends.source, ends.destination);
    }
    return graph;
}

static void shuffle(ref_neighbors list)
{
    if (list.count < 2)
        return;
    for (int i = 1; i < list.count; i++) {
        int other = i - (int)ref_choose(REF_CHOICE_EDGE_ORDER, (unsigned)i + 1);
        ref_edge edge = list.edges[i];
        list.edges[i] = list.edges[other];
        list.edges[other] = edge;
    }
}

/* A counting sort by source, as in ref_adjacency_reverse. */
static void collect_destinations(const ref_meeting *meeting, int ranks, ref_adjacency into)
{
    for (int rank = 0; rank < ranks; rank++) {
        const general_part *part = meeting->seats[rank].data;
        for (int i = 0; i < part->source_count; i++)
            into.starts[part->sources[i] + 2] += (size_t)part->degrees[i];
    }
    for (int rank = 0; rank < ranks; rank++)
        into.starts[rank + 2] += into.starts[rank + 1];
    for (int rank = 0; rank < ranks; rank++) {
        const general_part *part = meeting->seats[rank].data;
        size_t next = 0;
        for (int i = 0; i < part->source_count; i++)
            for (int j = 0; j < part->degrees[i]; j++)
                into.edges[into.starts[part->sources[i] + 1]++] =
                    edge_at(part->destinations, next++);
    }
}

static ref_topology *build_general(const ref_meeting *meeting)
{
    int ranks = meeting->context->seats;
    size_t edges = 0;
    for (int rank = 0; rank < ranks; rank++)
        edges += ((const general_part *)meeting->seats[rank].data)->destinations.count;
    ref_topology *graph = ref_topology_new(MPI_DIST_GRAPH, ranks, edges, edges);
    collect_destinations(meeting, ranks, graph->destinations);
    ref_adjacency_reverse(graph->destinations, ranks, graph->sources);
    for (int rank = 0; rank < ranks; rank++) {
        shuffle(ref_topology_sources(graph, rank));
        shuffle(ref_topology_destinations(graph, rank));
    }
    ref_topology_pair(graph);
    return graph;
}

static int create(ref_comm *old, const void *part, size_t part_bytes,
                  ref_topology *(*build)(const ref_meeting *), bool weighted, MPI_Info info,
                  int reorder, MPI_Comm *comm_dist_graph)
{
    const ref_info *hints;
    REF_TRY(ref_info_get(info, &hints));
    REF_NEED(comm_dist_graph);
    ref_preempt();
    ref_meeting *meeting = ref_meeting_arrive(old);
    ref_meeting_agree(meeting, old, 1, weighted, "8.5.4", "whether the graph is MPI_UNWEIGHTED");
    memcpy(ref_meeting_deposit(meeting, old, part_bytes), part, part_bytes);
    ref_topology *graph = ref_meeting_full(meeting) ? build(meeting) : NULL;
    if (graph)
        graph->weighted = weighted;
    *comm_dist_graph = ref_topology_install(meeting, old, reorder, graph);
    return MPI_SUCCESS;
}

REF_API(Dist_graph_create_adjacent, MPI_Comm comm_old, int indegree, const int *sources,
        const int *sourceweights, int outdegree, const int *destinations, const int *destweights,
        MPI_Info info, int reorder, MPI_Comm *comm_dist_graph)
{
    REF_ENTER();
    ref_comm *old;
    REF_TRY(ref_comm_get_intra(comm_old, &old));
    REF_TRY(check_degree(indegree));
    REF_TRY(check_degree(outdegree));
    adjacent_part part = {{(size_t)indegree, sources, sourceweights},
                          {(size_t)outdegree, destinations, destweights}};
    bool weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;
    REF_REQUIRE(weighted || ((indegree == 0 || sourceweights == MPI_UNWEIGHTED) &&
                             (outdegree == 0 || destweights == MPI_UNWEIGHTED)),
                MPI_ERR_ARG, "8.5.4", "only one of the arrays of weights is MPI_UNWEIGHTED");
    REF_TRY(check_edges(old, part.sources, weighted));
    REF_TRY(check_edges(old, part.destinations, weighted));
    return create(old, &part, sizeof part, build_adjacent, weighted, info, reorder,
                  comm_dist_graph);
}

REF_API(Dist_graph_create, MPI_Comm comm_old, int n, const int *sources, const int *degrees,
        const int *destinations, const int *weights, MPI_Info info, int reorder,
        MPI_Comm *comm_dist_graph)
{
    REF_ENTER();
    ref_comm *old;
    REF_TRY(ref_comm_get_intra(comm_old, &old));
    REF_TRY(check_degree(n));
    REF_TRY(check_ranks(old, (size_t)n, sources));
    general_part part = {n, sources, degrees, {0, destinations, weights}};
    for (int i = 0; i < n; i++) {
        REF_NEED(degrees);
        REF_TRY(check_degree(degrees[i]));
        part.destinations.count += (size_t)degrees[i];
    }
    bool weighted = weights != MPI_UNWEIGHTED;
    REF_TRY(check_edges(old, part.destinations, weighted));
    return create(old, &part, sizeof part, build_general, weighted, info, reorder, comm_dist_graph);
}

REF_API(Dist_graph_neighbors_count, MPI_Comm handle, int *indegree, int *outdegree, int *weighted)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *graph;
    REF_TRY(ref_topology_get(handle, MPI_DIST_GRAPH, &comm, &graph));
    REF_NEED(indegree);
    REF_NEED(outdegree);
    REF_NEED(weighted);
    *indegree = ref_topology_sources(graph, comm->rank).count;
    *outdegree = ref_topology_destinations(graph, comm->rank).count;
    *weighted = graph->weighted;
    return MPI_SUCCESS;
}

static int give_edges(ref_neighbors list, int room, int *peers, int *weights)
{
    REF_TRY(check_degree(room));
    for (int i = 0; i < room && i < list.count; i++) {
        REF_REQUIRE(peers && weights && weights != MPI_WEIGHTS_EMPTY, MPI_ERR_ARG, "8.5.5",
                    "there is no array for the neighbors or their weights");
        peers[i] = list.edges[i].peer;
        if (weights != MPI_UNWEIGHTED)
            weights[i] = list.edges[i].weight;
    }
    return MPI_SUCCESS;
}

REF_API(Dist_graph_neighbors, MPI_Comm handle, int maxindegree, int *sources, int *sourceweights,
        int maxoutdegree, int *destinations, int *destweights)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *graph;
    REF_TRY(ref_topology_get(handle, MPI_DIST_GRAPH, &comm, &graph));
    REF_TRY(give_edges(ref_topology_sources(graph, comm->rank), maxindegree, sources,
                       graph->weighted ? sourceweights : MPI_UNWEIGHTED));
    return give_edges(ref_topology_destinations(graph, comm->rank), maxoutdegree, destinations,
                      graph->weighted ? destweights : MPI_UNWEIGHTED);
}
