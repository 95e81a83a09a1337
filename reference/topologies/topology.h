/* A topology is immutable, and shared by the contexts that have it. Every kind is kept as lists of
 * each rank's sources and destinations, in the order of 8.6. */
#ifndef REF_TOPOLOGY_H
#define REF_TOPOLOGY_H

#include "communicators/meeting.h"

typedef struct {
    int peer, weight;
    int block; /* of a source: where this edge is among that rank's destinations */
} ref_edge;

/* Rank r's edges are those from starts[r] up to starts[r + 1]. */
typedef struct {
    size_t *starts;
    ref_edge *edges;
} ref_adjacency;

typedef struct ref_topology {
    int kind, references, ranks;
    ref_adjacency sources, destinations;
    bool paired; /* each edge is listed at both ends */
    bool weighted;
    int ndims, *dims, *periods;
} ref_topology;

typedef struct {
    int count;
    ref_edge *edges;
} ref_neighbors;

static inline ref_neighbors ref_adjacent(ref_adjacency lists, int rank)
{
    return (ref_neighbors){(int)(lists.starts[rank + 1] - lists.starts[rank]),
                           lists.edges + lists.starts[rank]};
}

static inline ref_neighbors ref_topology_sources(const ref_topology *topology, int rank)
{
    return ref_adjacent(topology->sources, rank);
}

static inline ref_neighbors ref_topology_destinations(const ref_topology *topology, int rank)
{
    return ref_adjacent(topology->destinations, rank);
}

/* With room for so many edges, all starts zero, and one reference. */
ref_topology *ref_topology_new(int kind, int ranks, size_t sources, size_t destinations);
ref_topology *ref_topology_retain(ref_topology *topology);
void ref_topology_release(ref_topology *topology);

/* Finds a communicator that has a topology of this kind. */
int ref_topology_get(MPI_Comm handle, int kind, ref_comm **comm, const ref_topology **topology);

/* Fills `into`, whose starts are zero, with the edges of `lists` reversed: in the order of their
 * old owners, and with their places there as `block`. */
void ref_adjacency_reverse(ref_adjacency lists, int ranks, ref_adjacency into);

typedef struct {
    int source, destination;
} ref_ends;

/* Pairs the nth edge from a source with that rank's nth edge to here, and sets `paired`. If that is
 * false, gives two ranks that disagree on the edges between them or their weights. */
ref_ends ref_topology_pair(ref_topology *topology);

/* Ends a constructor whose meeting the caller has arrived at. The last rank to arrive gives the
 * topology, and the others NULL. Ranks past its size get MPI_COMM_NULL. */
MPI_Comm ref_topology_install(ref_meeting *meeting, ref_comm *old, bool reorder,
                              ref_topology *topology);

/* For agreeing on arrays. */
static inline long long ref_hash_number(long long hash, long long number)
{
    uint64_t bits = ((uint64_t)hash + (uint64_t)number + 1) * 0x9e3779b97f4a7c15U;
    return (long long)(bits ^ bits >> 29);
}

#endif
