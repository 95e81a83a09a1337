/* Virtual topologies as plain data: drawing one, creating it, and observing the result.
 *
 * Nodes are ranks in the new communicator. */
#ifndef FP_TOPOLOGIES_H
#define FP_TOPOLOGIES_H

#include "coll/party.h"

typedef enum { FP_CART, FP_GRAPH, FP_ADJACENT, FP_DIST_GRAPH, FP_TOPOLOGY_KINDS } fp_topology_kind;

enum { FP_MOST_DIMS = 18 };

typedef struct {
    int from, to, weight;
    int declarer; /* the rank that passes it to MPI_Dist_graph_create */
} fp_edge;

typedef struct {
    fp_topology_kind kind;
    int nodes;

    int ndims, dims[FP_MOST_DIMS], periods[FP_MOST_DIMS];

    int edge_count;
    fp_edge *edges;          /* in the order in which nodes list their destinations */
    const int *source_order; /* indices of edges, in the order in which nodes list their sources */

    int reorder; /* in C, any value but 0 is true */
    bool weighted;
    bool has_info;     /* a key that no library knows */
    bool null_arrays;  /* those with no entries are NULL, or MPI_WEIGHTS_EMPTY */
    bool idle_sources; /* MPI_Dist_graph_create is also given sources of degree 0 */
} fp_topology;

typedef struct {
    fp_topology_kind kind;
    bool for_exchange;  /* fit for neighbourhood collectives, and with a node for every rank */
    bool may_leave_out; /* ranks from a grid or graph for exchanges, which isn't then reordered */
    bool leaves_out;    /* always, wherever it could */
    bool avoids_loops;  /* no node of a graph is its own neighbour */
    bool is_crowded;    /* a grid has many dimensions, and a graph's hub hundreds of edges */
    bool is_ring;       /* both ways; a grid is periodic, with one or two dimensions */
    bool is_chain;      /* a distributed graph: one way, from the first node to the last */
    bool keeps_ranks;   /* never reordered */
    bool reorders;      /* always; FP_DIST_GRAPH does only then, since its outcome is open */
} fp_topology_recipe;

/* For a communicator of `size` ranks. Sets these parameters:
 *   topology        cart, graph, adjacent or dist_graph
 *   nnodes, ndims, period, links
 *   spare_ranks, reorder, weighted, null_arrays   yes or no
 *   graph           if it is regular: chain, ring, two_way_ring, complete or complete_with_loops
 *   declared_by     source, destination, one_rank or anyone
 *   edges           none, self, parallel (several from one node to another, as in a periodic
 *                   dimension of size 1 or 2), isolated (a node has none), one_way (a node's
 * degrees differ), border (a neighbour is MPI_PROC_NULL) */
fp_topology fp_choose_topology(fp_case *t, fp_topology_recipe recipe, int size);

/* A node's neighbours and their weights, in the order in which it lists them. */
typedef struct {
    int degree, *ranks, *weights;
} fp_neighbours;

fp_neighbours fp_sources_of(fp_case *t, const fp_topology *topology, int node);
fp_neighbours fp_destinations_of(fp_case *t, const fp_topology *topology, int node);

/* Which blocks a neighbourhood collective joins (8.6). Not for FP_DIST_GRAPH, whose order is open.
 */
fp_link *fp_topology_links(fp_case *t, const fp_topology *topology, int *count);
fp_party fp_topology_party(fp_case *t, const fp_topology *topology, fp_comm comm);

/* The arguments of MPI_Graph_create. */
void fp_graph_arrays(fp_case *t, const fp_topology *topology, int **index, int **edges);

/* Calls the constructor, and no other collective. The caller frees the result. */
MPI_Comm fp_create_topology(fp_case *t, const fp_topology *topology, fp_comm old);

/* Creates it for the rest of the case, and gives each rank the role of its new rank, so this comes
 * before any observation. A rank that isn't in the topology gets false. */
bool fp_enter_topology(fp_case *t, const fp_topology *topology, fp_comm old, fp_comm *comm);

/* Checks that the ranks of `old` have the places 0 to `nodes` - 1 once each, and otherwise
 * MPI_UNDEFINED. Yields the world rank of the member of `old` whose rank is this one's place; those
 * without a place follow the others. */
int fp_check_places(fp_case *t, fp_comm old, int place, int nodes);

/* MPI_Topo_test's answer, by name. */
void fp_observe_topology_kind(fp_case *t, MPI_Comm comm);
/* That, and what the inquiry functions of the kind say (8.5.5). */
void fp_observe_topology(fp_case *t, fp_topology_kind kind, MPI_Comm comm);

void fp_observe_shift(fp_case *t, fp_comm grid, int direction, int step);

/* What MPI_Dist_graph_neighbors says, in the library's order. */
void fp_query_neighbours(fp_case *t, MPI_Comm comm, fp_neighbours *sources,
                         fp_neighbours *destinations);

#endif
