/* 8.5.4 and 8.5.5: distributed graphs. The graph's nodes are ranks of the new communicator, so
 * after reordering a process has the edges that were given for its new rank. */
#include "objects/info.h"
#include "runtime/api.h"
#include "runtime/schedule.h"
#include "topologies/topology.h"

/* A call's arrays of ranks and weights. */
typedef struct {
    size_t count;
    const int *peers, *weights;
} edge_list;

/* What a rank leaves at its seat. In the adjacent form, the edges from its sources come first. */
typedef struct {
    size_t count, incoming;
    struct declared_edge {
        int owner, peer, weight;
    } edges[];
} declaration;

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

static struct declared_edge edge_at(edge_list list, size_t index, int owner)
{
    return (struct declared_edge){owner, list.peers[index],
                                  list.weights == MPI_UNWEIGHTED ? 0 : list.weights[index]};
}

/* A counting sort by owner, as in ref_adjacency_reverse. */
static void collect(const ref_meeting *meeting, bool incoming, ref_adjacency into)
{
    int ranks = meeting->context->seats;
    for (int rank = 0; rank < ranks; rank++) {
        const declaration *part = meeting->seats[rank].data;
        for (size_t i = incoming ? 0 : part->incoming;
             i < (incoming ? part->incoming : part->count); i++)
            into.starts[part->edges[i].owner + 2]++;
    }
    for (int rank = 0; rank < ranks; rank++)
        into.starts[rank + 2] += into.starts[rank + 1];
    for (int rank = 0; rank < ranks; rank++) {
        const declaration *part = meeting->seats[rank].data;
        for (size_t i = incoming ? 0 : part->incoming;
             i < (incoming ? part->incoming : part->count); i++)
            into.edges[into.starts[part->edges[i].owner + 1]++] =
                (ref_edge){.peer = part->edges[i].peer, .weight = part->edges[i].weight};
    }
}

/* With its destinations filled in. */
static ref_topology *new_graph(const ref_meeting *meeting, bool weighted)
{
    size_t incoming = 0, outgoing = 0;
    for (int rank = 0; rank < meeting->context->seats; rank++) {
        const declaration *part = meeting->seats[rank].data;
        incoming += part->incoming;
        outgoing += part->count - part->incoming;
    }
    ref_topology *graph = ref_topology_new(MPI_DIST_GRAPH, meeting->context->seats,
                                           incoming > outgoing ? incoming : outgoing, outgoing);
    graph->weighted = weighted;
    collect(meeting, false, graph->destinations);
    return graph;
}

static ref_topology *build_adjacent(const ref_meeting *meeting, bool weighted)
{
    ref_topology *graph = new_graph(meeting, weighted);
    collect(meeting, true, graph->sources);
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

static ref_topology *build_general(const ref_meeting *meeting, bool weighted)
{
    ref_topology *graph = new_graph(meeting, weighted);
    for (int rank = 0; rank < graph->ranks; rank++)
        shuffle(ref_topology_destinations(graph, rank));
    ref_adjacency_reverse(graph->destinations, graph->ranks, graph->sources);
    for (int rank = 0; rank < graph->ranks; rank++)
        shuffle(ref_topology_sources(graph, rank));
    ref_topology_pair(graph);
    return graph;
}

/* Gives room for the caller's edges. */
static declaration *arrive(ref_comm *old, size_t incoming, size_t outgoing, bool weighted,
                           ref_meeting **meeting)
{
    ref_preempt();
    *meeting = ref_meeting_arrive(old);
    ref_meeting_agree(*meeting, old, 1, weighted, "8.5.4", "whether the graph is MPI_UNWEIGHTED");
    declaration *part = ref_meeting_deposit(
        *meeting, old, sizeof *part + (incoming + outgoing) * sizeof *part->edges);
    *part = (declaration){.count = incoming + outgoing, .incoming = incoming};
    return part;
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
    REF_TRY(ref_info_get(info, &(const ref_info *){NULL}));
    REF_NEED(comm_dist_graph);
    edge_list in = {(size_t)indegree, sources, sourceweights};
    edge_list out = {(size_t)outdegree, destinations, destweights};
    bool weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;
    REF_REQUIRE(weighted || ((indegree == 0 || sourceweights == MPI_UNWEIGHTED) &&
                             (outdegree == 0 || destweights == MPI_UNWEIGHTED)),
                MPI_ERR_ARG, "8.5.4", "only one of the arrays of weights is MPI_UNWEIGHTED");
    REF_TRY(check_edges(old, in, weighted));
    REF_TRY(check_edges(old, out, weighted));

    ref_meeting *meeting;
    declaration *part = arrive(old, in.count, out.count, weighted, &meeting);
    for (size_t i = 0; i < part->count; i++)
        part->edges[i] =
            i < in.count ? edge_at(in, i, old->rank) : edge_at(out, i - in.count, old->rank);
    ref_topology *graph = ref_meeting_full(meeting) ? build_adjacent(meeting, weighted) : NULL;
    *comm_dist_graph = ref_topology_install(meeting, old, reorder, graph);
    return MPI_SUCCESS;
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
    REF_TRY(ref_info_get(info, &(const ref_info *){NULL}));
    REF_NEED(comm_dist_graph);
    edge_list out = {0, destinations, weights};
    for (int i = 0; i < n; i++) {
        REF_NEED(degrees);
        REF_TRY(check_degree(degrees[i]));
        out.count += (size_t)degrees[i];
    }
    bool weighted = weights != MPI_UNWEIGHTED;
    REF_TRY(check_edges(old, out, weighted));

    ref_meeting *meeting;
    declaration *part = arrive(old, 0, out.count, weighted, &meeting);
    size_t next = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < degrees[i]; j++, next++)
            part->edges[next] = edge_at(out, next, sources[i]);
    ref_topology *graph = ref_meeting_full(meeting) ? build_general(meeting, weighted) : NULL;
    *comm_dist_graph = ref_topology_install(meeting, old, reorder, graph);
    return MPI_SUCCESS;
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
