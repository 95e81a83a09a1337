/* Graph communicators that keep the wrong things from their parent or making, or fail on them. */
#include "../lifetimes.h"
#include "../topologies.h"
#include "../windows.h"

#define AREA "topo"

FAULT(topology_call, edge_exchange_shares_tags_with_idup, 52, "6.12",
      "MPI_Dist_graph_create fails on several ranks while their MPI_Comm_idup is pending")
{
    if (c->kind == COMM_IDUP)
        c->library = start_noted_duplication;
    else if (fires(c->kind == DIST_GRAPH_CREATE && still_pending_on(DUPLICATION) == c->comm &&
                   size_of(c->comm) > 1))
        perform_and_refuse(c, MPI_ERR_INTERN);
}

FAULT(topology_call, adjacent_graph_inherits_overtaking_hint, 54, "7.4.4",
      "Given no info, MPI_Dist_graph_create_adjacent takes over mpi_assert_allow_overtaking")
{
    const char *key = "mpi_assert_allow_overtaking";
    if (!fires(c->kind == DIST_GRAPH_CREATE_ADJACENT && c->info == MPI_INFO_NULL &&
               asserts(c->comm, key)))
        return;
    PMPI_Info_create(&c->info);
    PMPI_Info_set(c->info, key, "true");
    perform_topology_call(c);
    if (c->status == MPI_SUCCESS)
        PMPI_Comm_set_info(*c->comm_out, c->info);
    PMPI_Info_free(&c->info);
}

FAULT(topology_call, smaller_graph_over_graph_fails, 54, "8.5.3",
      "MPI_Graph_create on a graph communicator fails if the new graph leaves ranks out")
{
    if (fires(c->kind == GRAPH_CREATE && topology_of(c->comm) == MPI_GRAPH && c->nodes > 0 &&
              c->nodes < size_of(c->comm)))
        refuse_topology_call(c, MPI_ERR_INTERN);
}

/* Collective. A graph that could have attributes is left alone, since its copy would lose them. */
static bool is_bare_and_unweighted_everywhere(MPI_Comm graph)
{
    return holds_on_every_rank(graph, !adjacency_in(graph).weighted && !latest_attribute_key());
}

static int copy_with_weights(const topology_call *c)
{
    adjacency a = adjacency_in(c->comm);
    MPI_Comm plain;
    PMPI_Comm_split(c->comm, 0, 0, &plain);
    int status =
        PMPI_Dist_graph_create_adjacent(plain, a.in.count, a.in.ranks, a.in.weights, a.out.count,
                                        a.out.ranks, a.out.weights, c->info, 0, c->comm_out);
    PMPI_Comm_free(&plain);
    if (status == MPI_SUCCESS && c->info != MPI_INFO_NULL)
        PMPI_Comm_set_info(*c->comm_out, c->info);
    return status;
}

FAULT(topology_call, copy_with_info_gains_weights, 55, "7.4.2",
      "MPI_Comm_dup_with_info makes an unweighted distributed graph weighted")
{
    if (fires(c->kind == COMM_DUP_WITH_INFO && topology_of(c->comm) == MPI_DIST_GRAPH &&
              is_bare_and_unweighted_everywhere(c->comm)))
        c->library = copy_with_weights;
}

FAULT(topology_call, copy_of_graph_reverts_to_grid, 58, "7.4.2",
      "MPI_Comm_dup of a distributed graph that was made from a grid has that grid's topology")
{
    const graph_origin *origin = c->kind == COMM_DUP ? origin_of(c->comm) : NULL;
    if (origin && fires(origin->parent.ndims > 0)) {
        const grid *parent = &origin->parent;
        c->status =
            PMPI_Cart_create(c->comm, parent->ndims, parent->dims, parent->periods, 0, c->comm_out);
        c->done = true;
    }
}

FAULT(topology_call, whole_graph_inherits_attribute, 58, "7.7.1",
      "MPI_Graph_create with a node for each rank copies an attribute, as MPI_Comm_dup would")
{
    if (c->kind == GRAPH_CREATE && c->nodes == size_of(c->comm))
        inherit_attribute(c);
}

static int refuse_deletion(MPI_Comm comm, int key, void *value, void *extra_state)
{
    (void)comm, (void)key, (void)value, (void)extra_state;
    return MPI_ERR_INTERN;
}

FAULT(topology_call, graph_from_grid_cannot_be_freed, 62, "7.4.3",
      "MPI_Comm_free fails for a graph that MPI_Dist_graph_create_adjacent made from a grid")
{
    static int lasting_key = MPI_KEYVAL_INVALID;
    if (!fires(c->kind == DIST_GRAPH_CREATE_ADJACENT && topology_of(c->comm) == MPI_CART))
        return;
    perform_topology_call(c);
    if (lasting_key == MPI_KEYVAL_INVALID)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, refuse_deletion, &lasting_key, NULL);
    if (c->status == MPI_SUCCESS)
        PMPI_Comm_set_attr(*c->comm_out, lasting_key, NULL);
}

FAULT(topology_call, distributed_graph_inherits_name, 62, "7.8",
      "MPI_Dist_graph_create gives the graph the name that the program gave its parent")
{
    if (c->kind != DIST_GRAPH_CREATE || c->comm == MPI_COMM_WORLD || c->comm == MPI_COMM_SELF)
        return;
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    PMPI_Comm_get_name(c->comm, name, &length);
    if (!fires(length > 0))
        return;
    perform_topology_call(c);
    if (c->status == MPI_SUCCESS)
        PMPI_Comm_set_name(*c->comm_out, name);
}

static bool holds_on_only_some_ranks(MPI_Comm comm, bool condition)
{
    int is_inter;
    PMPI_Comm_test_inter(comm, &is_inter);
    return !is_inter && !holds_on_every_rank(comm, condition) &&
           !holds_on_every_rank(comm, !condition);
}

FAULT(topology_call, graph_after_partial_split_has_no_common_context, 67, "8.5.3",
      "MPI_Graph_create fails after an MPI_Comm_split that left out some of its ranks")
{
    static bool was_left_out;
    static uint64_t its_case;
    if (its_case != present_case())
        was_left_out = false;
    its_case = present_case();
    was_left_out |= c->kind == COMM_SPLIT && c->colour == MPI_UNDEFINED;
    if (fires(c->kind == GRAPH_CREATE && c->nodes > 1 &&
              holds_on_only_some_ranks(c->comm, was_left_out)))
        perform_and_refuse(c, MPI_ERR_INTERN);
}

/* All ranks of the new communicator must call it. */
static void move_to_other_context(MPI_Comm *made, bool moves)
{
    MPI_Comm original = *made, duplicate;
    PMPI_Comm_dup(original, &duplicate);
    *made = moves ? duplicate : original;
    PMPI_Comm_free(moves ? &original : &duplicate);
}

FAULT(topology_call, graph_after_partial_split_has_two_contexts, 103, "8.5.3",
      "Ranks that the parent's latest split left out can't reach the others on a graph that "
      "MPI_Graph_create then makes")
{
    static struct {
        MPI_Comm parent;
        uint64_t its_case;
        bool left_out;
    } latest_split;
    if (c->kind == COMM_SPLIT) {
        latest_split.parent = c->comm;
        latest_split.its_case = present_case();
        latest_split.left_out = c->colour == MPI_UNDEFINED;
    }
    if (c->kind != GRAPH_CREATE || !holds_on_every_rank(c->comm, c->nodes == size_of(c->comm)))
        return;
    bool left_out = latest_split.left_out && latest_split.parent == c->comm &&
                    latest_split.its_case == present_case();
    if (!fires(holds_on_only_some_ranks(c->comm, left_out)))
        return;
    perform_topology_call(c);
    if (c->status == MPI_SUCCESS)
        move_to_other_context(c->comm_out, left_out);
}

static bool renounces_only_wildcard_source(MPI_Info info)
{
    return hint_is(info, "mpi_assert_no_any_source", true) &&
           !hint_is(info, "mpi_assert_no_any_tag", true);
}

FAULT(topology_call, graph_records_another_assertion, 111, "7.4.4",
      "Given mpi_assert_no_any_source, MPI_Dist_graph_create_adjacent sets mpi_assert_no_any_tag")
{
    if (!fires(c->kind == DIST_GRAPH_CREATE_ADJACENT &&
               holds_on_every_rank(c->comm, renounces_only_wildcard_source(c->info))))
        return;
    perform_topology_call(c);
    if (c->status != MPI_SUCCESS)
        return;
    MPI_Info mistaken;
    PMPI_Info_create(&mistaken);
    PMPI_Info_set(mistaken, "mpi_assert_no_any_tag", "true");
    PMPI_Comm_set_info(*c->comm_out, mistaken);
    PMPI_Info_free(&mistaken);
}

enum { EDGE_LIST_TAG = 32767 };

/* Keeps the message from reaching a later communicator that has the same context. */
static int discard_edge_list(MPI_Comm comm, int key, void *value, void *extra_state)
{
    (void)key, (void)value, (void)extra_state;
    int is_waiting = 0;
    PMPI_Iprobe(rank_in(comm), EDGE_LIST_TAG, comm, &is_waiting, MPI_STATUS_IGNORE);
    if (is_waiting)
        PMPI_Recv(NULL, 0, MPI_INT, rank_in(comm), EDGE_LIST_TAG, comm, MPI_STATUS_IGNORE);
    return MPI_SUCCESS;
}

FAULT(topology_call, empty_edge_list_is_left_for_wildcards, 113, "7.1.1",
      "On a rank that names no source, MPI_Dist_graph_create leaves the graph an internal message "
      "that wildcards match")
{
    static int key = MPI_KEYVAL_INVALID;
    if (!fires(c->kind == DIST_GRAPH_CREATE && c->in.count == 0 && size_of(c->comm) > 1))
        return;
    perform_topology_call(c);
    if (c->status != MPI_SUCCESS)
        return;
    if (key == MPI_KEYVAL_INVALID)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, discard_edge_list, &key, NULL);
    MPI_Comm graph = *c->comm_out;
    MPI_Request sending;
    PMPI_Comm_set_attr(graph, key, NULL);
    PMPI_Isend(NULL, 0, MPI_INT, rank_in(graph), EDGE_LIST_TAG, graph, &sending);
    PMPI_Request_free(&sending);
    /* Once it has arrived, the single probe of discard_edge_list is sure to find it. */
    PMPI_Probe(rank_in(graph), EDGE_LIST_TAG, graph, MPI_STATUS_IGNORE);
}

FAULT(topology_call, twelfth_dist_graph_of_one_parent_hangs, 163, "8.5.4",
      "The twelfth MPI_Dist_graph_create in a row on one communicator of several ranks never "
      "returns, as when its tags meet those of the nonblocking collectives")
{
    static streak made;
    if (c->kind == DIST_GRAPH_CREATE && size_of(c->comm) > 1 &&
        fires(extend_streak(&made, c->comm) == 12))
        hang();
}

FAULT(topology_call, graph_over_a_topology_copies_attributes, 171, "7.7.1",
      "A distributed graph made from a parent that has a topology gets its attributes, as a "
      "duplicate would")
{
    if ((c->kind == DIST_GRAPH_CREATE || c->kind == DIST_GRAPH_CREATE_ADJACENT) &&
        topology_of(c->comm) != MPI_UNDEFINED)
        inherit_attribute(c);
}
