/* 8.5.3 and 8.5.5: graph topologies. */
#include "runtime/api.h"
#include "topologies/topology.h"

static int check_graph(const ref_comm *comm, int nnodes, const int *index, const int *edges,
                       long long *hash)
{
    REF_REQUIRE(nnodes >= 0 && nnodes <= comm->size, MPI_ERR_ARG, "8.5.3",
                "a graph of %d nodes doesn't fit %d ranks", nnodes, comm->size);
    if (nnodes > 0)
        REF_NEED(index);
    *hash = 0;
    for (int node = 0, next = 0; node < nnodes; node++) {
        REF_REQUIRE(index[node] >= next, MPI_ERR_ARG, "8.5.3", "the index falls at node %d", node);
        for (; next < index[node]; next++) {
            REF_NEED(edges);
            REF_REQUIRE(edges[next] >= 0 && edges[next] < nnodes, MPI_ERR_RANK, "8.5.3",
                        "node %d has neighbor %d, which is not among %d", node, edges[next],
                        nnodes);
            *hash = ref_hash_number(*hash, edges[next]);
        }
        *hash = ref_hash_number(*hash, MPI_UNDEFINED);
    }
    return MPI_SUCCESS;
}

static ref_topology *new_graph(int nnodes, const int *index, const int *edges)
{
    size_t count = nnodes > 0 ? (size_t)index[nnodes - 1] : 0;
    ref_topology *graph = ref_topology_new(MPI_GRAPH, nnodes, count, count);
    for (int node = 0; node < nnodes; node++)
        graph->sources.starts[node + 1] = graph->destinations.starts[node + 1] =
            (size_t)index[node];
    for (size_t i = 0; i < count; i++)
        graph->sources.edges[i] = graph->destinations.edges[i] = (ref_edge){.peer = edges[i]};
    ref_topology_pair(graph);
    return graph;
}

REF_API(Graph_create, MPI_Comm comm_old, int nnodes, const int *index, const int *edges,
        int reorder, MPI_Comm *comm_graph)
{
    REF_ENTER();
    ref_comm *old;
    long long hash;
    REF_TRY(ref_comm_get_intra(comm_old, &old));
    REF_TRY(check_graph(old, nnodes, index, edges, &hash));
    REF_NEED(comm_graph);
    ref_preempt();
    ref_meeting *meeting = ref_meeting_arrive(old);
    ref_meeting_agree(meeting, old, 1, hash, "8.5.3", "the graph");
    ref_topology *graph = ref_meeting_full(meeting) ? new_graph(nnodes, index, edges) : NULL;
    *comm_graph = ref_topology_install(meeting, old, reorder, graph);
    return MPI_SUCCESS;
}

REF_API(Graph_map, MPI_Comm handle, int nnodes, const int *index, const int *edges, int *newrank)
{
    REF_ENTER();
    ref_comm *comm;
    REF_TRY(ref_comm_get_intra(handle, &comm));
    REF_TRY(check_graph(comm, nnodes, index, edges, &(long long){0}));
    REF_NEED(newrank);
    *newrank = comm->rank < nnodes ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

REF_API(Graphdims_get, MPI_Comm handle, int *nnodes, int *nedges)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *graph;
    REF_TRY(ref_topology_get(handle, MPI_GRAPH, &comm, &graph));
    REF_NEED(nnodes);
    REF_NEED(nedges);
    *nnodes = graph->ranks;
    *nedges = (int)graph->destinations.starts[graph->ranks];
    return MPI_SUCCESS;
}

static int check_array(int length, const int *array)
{
    REF_REQUIRE(length == 0 || (length > 0 && array), MPI_ERR_ARG, "8.5.5",
                "there is no array of %d entries", length);
    return MPI_SUCCESS;
}

REF_API(Graph_get, MPI_Comm handle, int maxindex, int maxedges, int *index, int *edges)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *graph;
    REF_TRY(ref_topology_get(handle, MPI_GRAPH, &comm, &graph));
    REF_TRY(check_array(maxindex, index));
    REF_TRY(check_array(maxedges, edges));
    ref_adjacency lists = graph->destinations;
    for (int i = 0; i < maxindex && i < graph->ranks; i++)
        index[i] = (int)lists.starts[i + 1];
    for (int i = 0; i < maxedges && i < (int)lists.starts[graph->ranks]; i++)
        edges[i] = lists.edges[i].peer;
    return MPI_SUCCESS;
}

static int get_neighbors(MPI_Comm handle, int rank, ref_neighbors *neighbors)
{
    ref_comm *comm;
    const ref_topology *graph;
    REF_TRY(ref_topology_get(handle, MPI_GRAPH, &comm, &graph));
    REF_REQUIRE(rank >= 0 && rank < comm->size, MPI_ERR_RANK, "8.5.5", "rank %d is not among %d",
                rank, comm->size);
    *neighbors = ref_topology_destinations(graph, rank);
    return MPI_SUCCESS;
}

REF_API(Graph_neighbors_count, MPI_Comm comm, int rank, int *nneighbors)
{
    REF_ENTER();
    ref_neighbors found;
    REF_TRY(get_neighbors(comm, rank, &found));
    REF_NEED(nneighbors);
    *nneighbors = found.count;
    return MPI_SUCCESS;
}

REF_API(Graph_neighbors, MPI_Comm comm, int rank, int maxneighbors, int *neighbors)
{
    REF_ENTER();
    ref_neighbors found;
    REF_TRY(get_neighbors(comm, rank, &found));
    REF_TRY(check_array(maxneighbors, neighbors));
    for (int i = 0; i < maxneighbors && i < found.count; i++)
        neighbors[i] = found.edges[i].peer;
    return MPI_SUCCESS;
}
