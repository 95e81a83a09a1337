/* Cartesian communicators whose making or copying fails, or loses the grid. */
#include "../lifetimes.h"
#include "../topologies.h"

#define AREA "topo"

FAULT(topology_call, reorder_must_be_zero_or_one, 22, "2.6.3",
      "MPI_Cart_create refuses a true value other than 1 for reorder")
{
    if (fires(c->kind == CART_CREATE && c->reorder != 0 && c->reorder != 1)) {
        perform_topology_call(c);
        c->status = MPI_ERR_ARG;
    }
}

FAULT(topology_call, idup_forgets_the_grid, 23, "7.4.2",
      "MPI_Comm_idup of a grid that has the world's ranks in their order doesn't copy the topology")
{
    int likeness = MPI_UNEQUAL;
    if (c->kind == COMM_IDUP && topology_of(c->comm) == MPI_CART)
        PMPI_Comm_compare(c->comm, MPI_COMM_WORLD, &likeness);
    if (fires(likeness == MPI_CONGRUENT))
        c->comm = MPI_COMM_WORLD;
}

static long ranks_wanted(const topology_call *c)
{
    long ranks = 1;
    for (int i = 0; i < c->ndims; i++)
        ranks *= c->dims[i];
    return ranks;
}

FAULT(topology_call, grid_stays_a_distributed_graph, 25, "8.5.1",
      "MPI_Cart_create on all the ranks of a distributed graph gives a copy of that graph")
{
    if (fires(c->kind == CART_CREATE && topology_of(c->comm) == MPI_DIST_GRAPH &&
              ranks_wanted(c) == size_of(c->comm))) {
        c->status = PMPI_Comm_dup(c->comm, c->comm_out);
        c->done = true;
    }
}

FAULT(topology_call, second_partial_grid_fails, 27, "8.5.1",
      "The second MPI_Cart_create in a row that leaves out ranks of one communicator fails")
{
    static streak partial;
    if (c->kind != CART_CREATE)
        return;
    if (ranks_wanted(c) >= size_of(c->comm)) {
        partial.calls = 0;
    } else if (fires(extend_streak(&partial, c->comm) == 2)) {
        perform_topology_call(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(topology_call, every_rank_gets_a_point, 33, "8.5.1",
      "MPI_Cart_create of no dimensions gives every rank a grid, though it has room for one")
{
    if (fires(c->kind == CART_CREATE && c->ndims == 0 && size_of(c->comm) > 1)) {
        PMPI_Comm_split(c->comm, rank_in(c->comm), 0, &c->comm);
        perform_topology_call(c);
        PMPI_Comm_free(&c->comm);
    }
}

FAULT(topology_call, partial_grid_takes_the_last_ranks, 31, "8.5.1",
      "Told not to reorder, MPI_Cart_create of several dimensions leaves out the first ranks")
{
    if (c->kind != CART_CREATE || c->reorder || c->ndims < 2)
        return;
    int ranks = size_of(c->comm);
    long wanted = ranks_wanted(c);
    if (fires(wanted > 1 && wanted < ranks)) {
        PMPI_Comm_split(c->comm, 0, (int)((rank_in(c->comm) + wanted) % ranks), &c->comm);
        perform_topology_call(c);
        PMPI_Comm_free(&c->comm);
    }
}

FAULT(topology_call, copy_of_a_copy_has_no_grid, 29, "7.4.2",
      "MPI_Comm_dup doesn't copy the topology of a grid that itself came from MPI_Comm_dup")
{
    if (fires(c->kind == COMM_DUP && topology_of(c->comm) == MPI_CART &&
              was_made_by(c->comm, COMM_DUP))) {
        c->status = PMPI_Comm_split(c->comm, 0, 0, c->comm_out);
        c->done = true;
    }
}

static bool leaves_ranks_out(const topology_call *c)
{
    long places = ranks_wanted(c);
    return places >= 1 && places < size_of(c->comm);
}

FAULT(topology_call, smaller_grid_from_second_grid_fails, 36, "8.5.1",
      "Making a smaller grid from a grid fails once one has been made from another grid")
{
    static struct {
        bool exists;
        MPI_Comm parent;
        uint64_t its_case;
    } first;
    if (c->kind != CART_CREATE || topology_of(c->comm) != MPI_CART || !leaves_ranks_out(c))
        return;
    if (!first.exists || first.its_case != present_case()) {
        first.exists = true;
        first.parent = c->comm;
        first.its_case = present_case();
    }
    if (!fires(c->comm != first.parent))
        return;
    perform_topology_call(c);
    if (c->status == MPI_SUCCESS)
        refuse_topology_call(c, MPI_ERR_INTERN);
}

FAULT(topology_call, periods_are_normalised_in_place, 48, "2.3",
      "MPI_Cart_create overwrites a true value other than 1 in the program's periods with 1")
{
    if (c->kind != CART_CREATE || c->ndims < 1 || !c->periods)
        return;
    int usual = count_equal(c->periods, c->ndims, 0) + count_equal(c->periods, c->ndims, 1);
    if (!fires(usual < c->ndims))
        return;
    perform_topology_call(c);
    for (int i = 0; i < c->ndims; i++)
        c->periods[i] = c->periods[i] != 0;
}

FAULT(topology_call, grid_collides_with_pending_idup, 48, "8.5.1",
      "MPI_Cart_create fails while an MPI_Comm_idup of its parent is pending")
{
    if (c->kind == COMM_IDUP)
        c->library = start_noted_duplication;
    else if (fires(c->kind == CART_CREATE && still_pending_on(DUPLICATION) == c->comm))
        perform_and_refuse(c, MPI_ERR_INTERN);
}

FAULT(topology_call, second_idup_of_topology_collides, 50, "7.4.2",
      "MPI_Comm_idup of a communicator with a topology fails while its previous one is pending")
{
    if (c->kind != COMM_IDUP || topology_of(c->comm) == MPI_UNDEFINED)
        return;
    c->library = start_noted_duplication;
    if (fires(still_pending_on(DUPLICATION) == c->comm))
        perform_and_refuse(c, MPI_ERR_INTERN);
}

static bool has_made_communicator(const topology_call *c)
{
    return c->status == MPI_SUCCESS && *c->comm_out != MPI_COMM_NULL;
}

FAULT(topology_call, grid_inherits_wildcard_hint, 49, "7.4.4",
      "MPI_Cart_create takes over its parent's assertion that a wildcard won't be used")
{
    if (c->kind != CART_CREATE)
        return;
    const char *any_source = "mpi_assert_no_any_source";
    const char *key = asserts(c->comm, any_source) ? any_source : "mpi_assert_no_any_tag";
    if (!fires(asserts(c->comm, key)))
        return;
    perform_topology_call(c);
    if (!has_made_communicator(c))
        return;
    MPI_Info hints;
    PMPI_Info_create(&hints);
    PMPI_Info_set(hints, key, "true");
    PMPI_Comm_set_info(*c->comm_out, hints);
    PMPI_Info_free(&hints);
}

FAULT(topology_call, point_takes_error_handler_of_self, 51, "9.3",
      "A grid of no dimensions inherits the error handler of MPI_COMM_SELF, not of its parent")
{
    if (c->kind != CART_CREATE || c->ndims != 0)
        return;
    MPI_Errhandler of_parent, of_self;
    PMPI_Comm_get_errhandler(c->comm, &of_parent);
    PMPI_Comm_get_errhandler(MPI_COMM_SELF, &of_self);
    if (fires(of_parent != of_self)) {
        perform_topology_call(c);
        if (has_made_communicator(c))
            PMPI_Comm_set_errhandler(*c->comm_out, of_self);
    }
    PMPI_Errhandler_free(&of_self);
    PMPI_Errhandler_free(&of_parent);
}

static void refuse_to_construct(topology_call *c, int error)
{
    *c->comm_out = MPI_COMM_NULL;
    refuse_topology_call(c, error);
}

FAULT(topology_call, partial_grid_needs_world_order, 56, "8.5.1",
      "MPI_Cart_create that leaves ranks out fails if its parent isn't in the world's order")
{
    if (fires(c->kind == CART_CREATE && c->ndims >= 1 && leaves_ranks_out(c) &&
              places_in_world_order(c->comm)))
        refuse_to_construct(c, MPI_ERR_INTERN);
}

FAULT(topology_call, point_cannot_be_duplicated, 57, "7.4.2",
      "MPI_Comm_dup fails for a grid of no dimensions")
{
    if (fires(c->kind == COMM_DUP && grid_of(c->comm).ndims == 0))
        refuse_to_construct(c, MPI_ERR_INTERN);
}

FAULT(topology_call, copy_of_topology_inherits_tag_hint, 59, "7.4.4",
      "MPI_Comm_dup of a communicator with a topology takes over mpi_assert_no_any_tag")
{
    static const char key[] = "mpi_assert_no_any_tag";
    if (!fires(c->kind == COMM_DUP && topology_of(c->comm) != MPI_UNDEFINED &&
               asserts(c->comm, key)))
        return;
    MPI_Info hints;
    PMPI_Info_create(&hints);
    PMPI_Info_set(hints, key, "true");
    c->status = PMPI_Comm_dup_with_info(c->comm, hints, c->comm_out);
    c->done = true;
    PMPI_Info_free(&hints);
}

FAULT(topology_call, whole_grid_inherits_attribute, 108, "7.7.1",
      "MPI_Cart_create with a place for each rank copies an attribute, as MPI_Comm_dup would")
{
    if (c->kind == CART_CREATE && c->ndims > 0 && ranks_wanted(c) == size_of(c->comm))
        inherit_attribute(c);
}

static bool has_member_outside_world(MPI_Comm comm)
{
    MPI_Group world, members, outsiders;
    int count;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Comm_group(comm, &members);
    PMPI_Group_difference(members, world, &outsiders);
    PMPI_Group_size(outsiders, &count);
    if (outsiders != MPI_GROUP_EMPTY)
        PMPI_Group_free(&outsiders);
    PMPI_Group_free(&members);
    PMPI_Group_free(&world);
    return count > 0;
}

FAULT(topology_call, partial_grid_fails_on_merged_worlds, 108, "8.5.1",
      "MPI_Cart_create that leaves ranks out fails if its parent joins processes of several worlds")
{
    if (fires(c->kind == CART_CREATE && leaves_ranks_out(c) && has_member_outside_world(c->comm)))
        perform_and_refuse(c, MPI_ERR_INTERN);
}

FAULT(topology_call, cart_create_refuses_minus_one_as_true, 167, "8.5.1",
      "MPI_Cart_create refuses a period of -1, which is true like any other value but zero")
{
    if (fires(c->kind == CART_CREATE && c->periods && count_equal(c->periods, c->ndims, -1) > 0))
        perform_and_refuse(c, MPI_ERR_ARG);
}
