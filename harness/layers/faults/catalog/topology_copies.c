/* Splits and duplicates of a communicator with a topology that get the wrong things from it. */
#include "../topologies.h"

#define AREA "topo"

FAULT(topology_call, split_into_one_keeps_distributed_graph, 110, "7.4.2",
      "MPI_Comm_split of a distributed graph with colour 0 and the ranks as keys copies the graph")
{
    if (!fires(c->kind == COMM_SPLIT && topology_of(c->comm) == MPI_DIST_GRAPH &&
               holds_on_every_rank(c->comm, c->colour == 0 && c->key == rank_in(c->comm))))
        return;
    adjacency own = adjacency_in(c->comm);
    if (!own.weighted)
        own.in.weights = own.out.weights = MPI_UNWEIGHTED;
    c->status = PMPI_Dist_graph_create_adjacent(c->comm, own.in.count, own.in.ranks, own.in.weights,
                                                own.out.count, own.out.ranks, own.out.weights,
                                                MPI_INFO_NULL, 0, c->comm_out);
    c->done = true;
}

typedef struct {
    int colour, key;
} split_choice;

/* Finds two ranks with equal keys that a later one of their colour must precede. */
static bool find_overtaken_tie(const split_choice *all, int ranks, int *first, int *second)
{
    for (int i = 0; i < ranks; i++) {
        for (int j = i + 1; all[i].colour != MPI_UNDEFINED && j < ranks; j++) {
            if (all[j].colour != all[i].colour || all[j].key != all[i].key)
                continue;
            for (int later = j + 1; later < ranks; later++) {
                if (all[later].colour == all[i].colour && all[later].key < all[i].key) {
                    *first = i;
                    *second = j;
                    return true;
                }
            }
        }
    }
    return false;
}

static int place_by_key(const split_choice *all, int ranks, int rank)
{
    int place = 0;
    for (int i = 0; i < ranks; i++)
        place += all[i].key < all[rank].key || (all[i].key == all[rank].key && i < rank);
    return place;
}

FAULT(topology_call, split_of_grid_breaks_tie_backwards, 112, "7.4.2",
      "MPI_Comm_split of a grid exchanges two ranks with equal keys if a later one has a lower key")
{
    if (c->kind != COMM_SPLIT || topology_of(c->comm) != MPI_CART || size_of(c->comm) < 3)
        return;
    int ranks = size_of(c->comm), rank = rank_in(c->comm), first = -1, second = -1;
    split_choice own = {c->colour, c->key}, *all = scratch(ranks * sizeof *all);
    PMPI_Allgather(&own, 2, MPI_INT, all, 2, MPI_INT, c->comm);
    if (fires(find_overtaken_tie(all, ranks, &first, &second)))
        c->key = place_by_key(all, ranks, rank == first ? second : rank == second ? first : rank);
}

FAULT(topology_call, split_of_grid_inherits_attribute, 113, "7.4.2",
      "MPI_Comm_split of a grid copies an attribute to the parts, as MPI_Comm_dup would")
{
    if (c->kind == COMM_SPLIT && c->colour != MPI_UNDEFINED && topology_of(c->comm) == MPI_CART)
        inherit_attribute(c);
}

FAULT(topology_call, copy_with_info_takes_error_handler_of_world, 114, "7.4.2",
      "MPI_Comm_dup_with_info of a topology gives the copy the world's error handler, not its "
      "parent's")
{
    if (c->kind != COMM_DUP_WITH_INFO || topology_of(c->comm) == MPI_UNDEFINED)
        return;
    MPI_Errhandler of_parent, of_world;
    PMPI_Comm_get_errhandler(c->comm, &of_parent);
    PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &of_world);
    if (fires(of_parent != of_world)) {
        perform_topology_call(c);
        if (c->status == MPI_SUCCESS)
            PMPI_Comm_set_errhandler(*c->comm_out, of_world);
    }
    PMPI_Errhandler_free(&of_world);
    PMPI_Errhandler_free(&of_parent);
}

static struct {
    MPI_Comm comm;
    uint64_t its_case;
    bool is_freed;
} latest_original;

static int note_freed_original(MPI_Comm comm, int key, void *value, void *extra_state)
{
    (void)key, (void)value, (void)extra_state;
    latest_original.is_freed |= comm == latest_original.comm;
    return MPI_SUCCESS;
}

static void watch_original(MPI_Comm comm)
{
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_freed_original, &key, NULL);
    PMPI_Comm_set_attr(comm, key, NULL); /* first, since replacing a value deletes the old one */
    latest_original.comm = comm;
    latest_original.its_case = present_case();
    latest_original.is_freed = false;
}

FAULT(topology_call, copied_graph_is_freed_with_its_original, 115, "7.4.2",
      "MPI_Graph_neighbors fails on a duplicate once the latest graph to be duplicated is freed")
{
    if (c->kind == COMM_DUP && topology_of(c->comm) == MPI_GRAPH)
        watch_original(c->comm);
    else if (fires(c->kind == GRAPH_NEIGHBORS && latest_original.is_freed &&
                   latest_original.its_case == present_case() && was_made_by(c->comm, COMM_DUP)))
        refuse_topology_call(c, MPI_ERR_TOPOLOGY);
}

FAULT(topology_call, dup_of_subgrid_is_plain_communicator, 147, "7.4.2",
      "MPI_Comm_dup of a communicator from MPI_Cart_sub has the right group but no topology")
{
    if (!fires(c->kind == COMM_DUP && was_made_by(c->comm, CART_SUB) && grid_of(c->comm).ndims > 0))
        return;
    c->status = PMPI_Comm_split(c->comm, 0, rank_in(c->comm), c->comm_out);
    c->done = true;
}
