#include "topologies/topology.h"

#include "runtime/api.h"
#include "runtime/schedule.h"

static ref_adjacency new_adjacency(int ranks, size_t edges)
{
    return (ref_adjacency){ref_zeroed((size_t)ranks + 2, sizeof(size_t)),
                           ref_allocate(edges * sizeof(ref_edge))};
}

static void free_adjacency(ref_adjacency lists)
{
    free(lists.starts);
    free(lists.edges);
}

ref_topology *ref_topology_new(int kind, int ranks, size_t sources, size_t destinations)
{
    ref_topology *topology = ref_allocate(sizeof *topology);
    *topology = (ref_topology){.kind = kind,
                               .references = 1,
                               .ranks = ranks,
                               .sources = new_adjacency(ranks, sources),
                               .destinations = new_adjacency(ranks, destinations)};
    return topology;
}

ref_topology *ref_topology_retain(ref_topology *topology)
{
    topology->references++;
    return topology;
}

void ref_topology_release(ref_topology *topology)
{
    if (--topology->references > 0)
        return;
    free_adjacency(topology->sources);
    free_adjacency(topology->destinations);
    free(topology->dims);
    free(topology->periods);
    free(topology);
}

int ref_topology_get(MPI_Comm handle, int kind, ref_comm **comm, const ref_topology **topology)
{
    REF_TRY(ref_comm_get(handle, comm));
    *topology = (*comm)->context->topology;
    REF_REQUIRE(*topology && (*topology)->kind == kind, MPI_ERR_TOPOLOGY, "8.5.5",
                "the communicator has no %s topology",
                kind == MPI_CART    ? "Cartesian"
                : kind == MPI_GRAPH ? "graph"
                                    : "distributed graph");
    return MPI_SUCCESS;
}

/* A counting sort, in which starts[r + 1] is where rank r's next edge goes. */
void ref_adjacency_reverse(ref_adjacency lists, int ranks, ref_adjacency into)
{
    for (size_t i = 0; i < lists.starts[ranks]; i++)
        into.starts[lists.edges[i].peer + 2]++;
    for (int rank = 0; rank < ranks; rank++)
        into.starts[rank + 2] += into.starts[rank + 1];
    for (int rank = 0; rank < ranks; rank++) {
        ref_neighbors own = ref_adjacent(lists, rank);
        for (int i = 0; i < own.count; i++)
            into.edges[into.starts[own.edges[i].peer + 1]++] =
                (ref_edge){rank, own.edges[i].weight, i};
    }
}

/* What a destination has yet to account for, of one source's edges. */
typedef struct {
    int next, remaining;
    uint64_t weights; /* a sum of hashes, since their order is free */
} account;

/* Gives a source that disagrees, or MPI_UNDEFINED. */
static int pair_sources(ref_neighbors listed, ref_neighbors actual, account *accounts)
{
    for (int i = actual.count - 1; i >= 0; i--) {
        account *source = &accounts[actual.edges[i].peer];
        source->next = i;
        source->remaining++;
        source->weights += (uint64_t)ref_hash_number(0, ref_hash_number(0, actual.edges[i].weight));
    }
    for (int i = 0; i < listed.count; i++) {
        account *source = &accounts[listed.edges[i].peer];
        if (source->remaining-- == 0)
            return listed.edges[i].peer;
        listed.edges[i].block = actual.edges[source->next++].block;
        source->weights -= (uint64_t)ref_hash_number(0, ref_hash_number(0, listed.edges[i].weight));
    }
    for (int i = 0; i < actual.count; i++)
        if (accounts[actual.edges[i].peer].remaining || accounts[actual.edges[i].peer].weights)
            return actual.edges[i].peer;
    return MPI_UNDEFINED;
}

ref_ends ref_topology_pair(ref_topology *topology)
{
    int ranks = topology->ranks;
    ref_adjacency actual = new_adjacency(ranks, topology->destinations.starts[ranks]);
    ref_adjacency_reverse(topology->destinations, ranks, actual);
    account *accounts = ref_zeroed((size_t)ranks, sizeof *accounts);
    ref_ends ends = {MPI_UNDEFINED, MPI_UNDEFINED};
    for (int rank = 0; rank < ranks && ends.source == MPI_UNDEFINED; rank++)
        ends = (ref_ends){pair_sources(ref_topology_sources(topology, rank),
                                       ref_adjacent(actual, rank), accounts),
                          rank};
    topology->paired = ends.source == MPI_UNDEFINED;
    free(accounts);
    free_adjacency(actual);
    return ends;
}

static void seat_ranks(ref_meeting *meeting, const ref_comm *old, bool reorder,
                       ref_topology *topology)
{
    static int order[REF_MAX_RANKS];
    if (topology->ranks == 0) {
        ref_topology_release(topology);
        return;
    }
    if (reorder)
        ref_choose_order(REF_CHOICE_REORDER, old->size, order);
    ref_group *group = ref_group_new(topology->ranks);
    for (int rank = 0; rank < group->size; rank++)
        group->members[rank] = old->group->members[reorder ? order[rank] : rank];
    ref_context *context = ref_context_new(group, NULL);
    context->topology = topology;
    ref_group_release(group);
    for (int rank = 0; rank < context->seats; rank++)
        meeting->seats[reorder ? order[rank] : rank].result = &context->comms[rank];
}

MPI_Comm ref_topology_install(ref_meeting *meeting, ref_comm *old, bool reorder,
                              ref_topology *topology)
{
    ref_meeting_agree(meeting, old, 0, reorder, "8.5", "'reorder'");
    meeting->seats[old->seat].result = NULL;
    if (topology)
        seat_ranks(meeting, old, reorder, topology);
    ref_meeting_await(meeting);
    ref_comm *created = meeting->seats[old->seat].result;
    ref_meeting_leave(meeting);
    return ref_comm_publish(created, old);
}

REF_API(Topo_test, MPI_Comm handle, int *status)
{
    REF_ENTER();
    ref_comm *comm;
    REF_TRY(ref_comm_get(handle, &comm));
    REF_NEED(status);
    *status = comm->context->topology ? comm->context->topology->kind : MPI_UNDEFINED;
    return MPI_SUCCESS;
}
