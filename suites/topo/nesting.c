/* A topology that is made from a communicator with a topology owes nothing to that. */
#include "fencepost.h"
#include "topo/exchanges.h"
#include "topo/scenarios.h"

#include <string.h>

FP_TEST(nesting, any_kind_from_any_kind, "8.4", .cases = 48)
{
    fp_topology_recipe recipes[2] = {{.for_exchange = true, .keeps_ranks = true},
                                     {.keeps_ranks = true}};
    for (int i = 0; i < 2; i++)
        recipes[i].kind = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS);
    fp_param_flag(t, "child_is_adjacent", recipes[1].kind == FP_ADJACENT);
    fp_comm old, child;
    if (!fp_choose_comm(t, 1, &old))
        return;
    fp_topology outer = fp_choose_topology(t, recipes[0], old.size);
    fp_comm parent = fp_adopt_comm(t, fp_create_topology(t, &outer, old));
    FP_DESCRIBE(t, "and from that:");
    fp_topology inner = fp_choose_topology(t, recipes[1], old.size);

    if (fp_enter_topology(t, &inner, parent, &child))
        fp_observe_topology(t, inner.kind, child.handle);
    fp_observe_topology(t, outer.kind, parent.handle);
}

/* What a library has worked out for the parent's exchanges doesn't hold for the child's. */
FP_TEST(neighbor, on_a_nested_topology, "8.6", .cases = 60)
{
    fp_topology_recipe shape = {.for_exchange = true, .avoids_loops = true, .keeps_ranks = true};
    shape.kind = fp_enumerate(t, 2) ? FP_CART : fp_draw_ordered_kind(t);
    fp_topology_kind child_kind = (fp_topology_kind)fp_enumerate(t, FP_ADJACENT + 1);
    fp_param_flag(t, "child_is_adjacent", child_kind == FP_ADJACENT);
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    fp_recipe recipe = {.most_bytes = FP_TINY, .never_empty = true, .among_several = true};
    int first = FP_NEIGHBOR_ALLGATHER + fp_draw(t, 2), last = first + 3, number = 0;

    for (int is_child = 0; is_child < 2; is_child++, shape.kind = child_kind) {
        fp_topology topology = fp_choose_topology(t, shape, comm.size);
        comm = fp_adopt_comm(t, fp_create_topology(t, &topology, comm));
        fp_party party = fp_topology_party(t, &topology, comm);
        for (int kind = is_child ? first : last; kind <= last; kind++) {
            recipe.kinds = FP_ONLY(kind);
            fp_run_collective(t, fp_choose_collective(t, &party, recipe), ++number);
        }
        if (!is_child)
            FP_DESCRIBE(t, "and from that communicator:");
    }
}

/* Any communicator may be the next parent, so what a constructor leaves behind meets another. */
FP_TEST(nesting, family_tree, "8.4", .cases = 180)
{
    enum { MEMBERS = 8 };
    fp_comm parents[1 + MEMBERS];
    if (!fp_choose_comm(t, 1, &parents[0]))
        return;
    fp_topology_kind usual = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS), kinds[MEMBERS];
    MPI_Comm members[MEMBERS];
    for (int i = 0, fertile = 1; i < MEMBERS; i++) {
        kinds[i] = fp_one_in(t, 4) ? (fp_topology_kind)fp_draw(t, FP_TOPOLOGY_KINDS) : usual;
        bool is_whole = i < 2 || fp_one_in(t, 3);
        int parent = fp_draw(t, fertile);
        FP_DESCRIBE(t, "from communicator %d%s:", parent,
                    is_whole ? fp_format(t, ", as communicator %d", fertile) : "");
        fp_param_flag(t, "child_is_adjacent", parent > 0 && kinds[i] == FP_ADJACENT);
        fp_topology_recipe recipe = {
            .kind = kinds[i], .for_exchange = is_whole, .keeps_ranks = true};
        recipe.leaves_out = !is_whole && fp_one_in(t, 2);
        fp_topology topology = fp_choose_topology(t, recipe, parents[parent].size);
        members[i] = fp_create_topology(t, &topology, parents[parent]);
        if (members[i] != MPI_COMM_NULL)
            fp_adopt_comm(t, members[i]);
        if (is_whole)
            parents[fertile++] = fp_comm_of(members[i]);
    }

    for (int i = 0; i < MEMBERS; i++) {
        fp_observe_int(t, "is a member", members[i] != MPI_COMM_NULL);
        if (members[i] != MPI_COMM_NULL)
            fp_observe_topology(t, kinds[i], members[i]);
    }
}

/* Some libraries have about 2,000 contexts, so each that is freed has to come back. */
FP_TEST(nesting, thousands_come_and_go, "7.4.3", .cases = 5, .min_ranks = 2, .enough_ranks = 2)
{
    enum { CYCLES = 2100, SUBGRID = FP_TOPOLOGY_KINDS };
    int way = fp_enumerate(t, SUBGRID + 1), crowding = fp_crowding(t);
    int cycles = 1 + CYCLES / crowding / crowding;
    fp_topology_recipe recipe = {.for_exchange = true, .is_ring = true, .keeps_ranks = true};
    recipe.kind = way == SUBGRID ? FP_CART : (fp_topology_kind)way;
    fp_comm parent = fp_comm_of(MPI_COMM_WORLD);
    fp_topology topology = fp_choose_topology(t, recipe, parent.size);
    if (way == SUBGRID)
        parent = fp_adopt_comm(t, fp_create_topology(t, &topology, parent));
    fp_param_int(t, "cycles", cycles);
    FP_DESCRIBE(t, "%s is made and freed %d times", way == SUBGRID ? "a subgrid of that" : "that",
                cycles);
    const int first_only[FP_MOST_DIMS] = {1};

    for (int left = cycles; left > 0; left--) {
        MPI_Comm child;
        if (way == SUBGRID)
            FP_CALL(MPI_Cart_sub(parent.handle, first_only, &child));
        else
            child = fp_create_topology(t, &topology, parent);
        if (left == 1)
            fp_observe_topology(t, topology.kind, child);
        FP_CALL(MPI_Comm_free(&child));
    }
}

/* Ranks with equal keys keep their order, which on a grid is that of their coordinates. */
FP_TEST(nesting, split_keeps_ties_in_order, "7.4.2", .cases = 48, .min_ranks = 2)
{
    fp_topology_recipe recipe = {.for_exchange = true, .keeps_ranks = true};
    recipe.kind = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS);
    fp_comm world = fp_comm_of(MPI_COMM_WORLD);
    fp_topology topology = fp_choose_topology(t, recipe, world.size);
    int *colours = fp_alloc_ints(t, world.size), *keys = fp_alloc_ints(t, world.size);
    for (int rank = 0; rank < world.size; rank++) {
        colours[rank] = fp_one_in(t, 5);
        keys[rank] = -fp_draw(t, 2);
    }
    FP_DESCRIBE(t, "and from that, MPI_Comm_split with the colours %s and the keys %s",
                fp_ints_text(t, colours, world.size), fp_ints_text(t, keys, world.size));
    fp_comm parent = fp_adopt_comm(t, fp_create_topology(t, &topology, world));
    MPI_Comm handle;

    FP_CALL(MPI_Comm_split(parent.handle, colours[parent.rank], keys[parent.rank], &handle));

    fp_comm part = fp_adopt_comm(t, handle);
    fp_observe_int(t, "the part's size", part.size);
    fp_observe_int(t, "the rank in the part", part.rank);
    fp_observe_topology_kind(t, handle);
}

/* A library may make a part that happens to hold every rank as it would make a duplicate. */
FP_TEST(nesting, split_by_type_has_none, "7.4.2", .cases = 16)
{
    fp_topology_recipe recipe = {.for_exchange = true};
    recipe.kind = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS);
    fp_topology topology;
    fp_comm comm;
    if (!fp_choose_topology_comm(t, recipe, &topology, &comm))
        return;
    FP_DESCRIBE(t, "and from that, MPI_Comm_split_type");
    MPI_Comm node;

    FP_CALL(MPI_Comm_split_type(comm.handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));

    fp_observe_topology_kind(t, fp_adopt_comm(t, node).handle);
}

/* Each of them has to agree on a context of its own, and they may be at different stages. */
FP_TEST(nesting, beside_pending_duplicates, "7.4.2", .cases = 32)
{
    enum { COPIES = 2 };
    fp_topology_recipe recipe = {.for_exchange = true, .keeps_ranks = true};
    recipe.kind = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS);
    fp_topology_kind inner_kind = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS);
    fp_param_flag(t, "child_is_adjacent", inner_kind == FP_ADJACENT);
    fp_param_flag(t, "child_is_dist_graph", inner_kind == FP_DIST_GRAPH);
    fp_comm old;
    if (!fp_choose_comm(t, 1, &old))
        return;
    fp_topology outer = fp_choose_topology(t, recipe, old.size);
    fp_comm parent = fp_adopt_comm(t, fp_create_topology(t, &outer, old));
    FP_DESCRIBE(t, "and from that, while %d calls of MPI_Comm_idup on it are pending:", COPIES);
    recipe.kind = inner_kind;
    fp_topology inner = fp_choose_topology(t, recipe, old.size);
    MPI_Comm copies[COPIES];
    MPI_Request requests[COPIES];

    fp_choose_late_rank(t, parent, 3);
    for (int i = 0; i < COPIES; i++)
        FP_CALL(MPI_Comm_idup(parent.handle, &copies[i], &requests[i]));
    fp_comm child = fp_adopt_comm(t, fp_create_topology(t, &inner, parent));
    fp_complete_requests(t, FP_BY_WAITALL, requests, COPIES);

    fp_observe_topology(t, inner.kind, child.handle);
    for (int i = 0; i < COPIES; i++) {
        fp_observe_topology(t, outer.kind, fp_adopt_comm(t, copies[i]).handle);
        FP_CALL(MPI_Barrier(copies[i]));
    }
}

FP_TEST(nesting, subgrid_beside_a_pending_duplicate, "8.5.7", .cases = 16)
{
    fp_topology grid;
    fp_comm comm;
    if (!fp_choose_topology_comm(t, (fp_topology_recipe){.kind = FP_CART, .for_exchange = true},
                                 &grid, &comm) ||
        grid.ndims == 0)
        return;
    int remain[FP_MOST_DIMS] = {0};
    remain[fp_draw(t, grid.ndims)] = 1;
    FP_DESCRIBE(t, "MPI_Cart_sub, remain_dims %s, while MPI_Comm_idup is pending",
                fp_ints_text(t, remain, grid.ndims));
    MPI_Comm copy, part;
    MPI_Request request;

    fp_choose_late_rank(t, comm, 3);
    FP_CALL(MPI_Comm_idup(comm.handle, &copy, &request));
    FP_CALL(MPI_Cart_sub(comm.handle, remain, &part));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    fp_observe_topology(t, FP_CART, fp_adopt_comm(t, part).handle);
    fp_observe_topology(t, FP_CART, fp_adopt_comm(t, copy).handle);
    FP_CALL(MPI_Barrier(part));
    FP_CALL(MPI_Barrier(copy));
}

static bool reports_true(MPI_Comm comm, const char *key)
{
    char value[sizeof "false"] = "";
#if MPI_VERSION >= 4
    MPI_Info info;
    int room = sizeof value, found;
    FP_CALL(MPI_Comm_get_info(comm, &info));
    FP_CALL(MPI_Info_get_string(info, key, &room, value, &found));
    FP_CALL(MPI_Info_free(&info));
#else
    (void)comm, (void)key;
#endif
    return strcmp(value, "true") == 0;
}

static void check_asserts_at_most(fp_case *t, MPI_Comm comm, const char *given)
{
    for (int i = 0; i < FP_MESSAGE_HINTS; i++)
        FP_CHECK(t, fp_message_hints[i] == given || !reports_true(comm, fp_message_hints[i]),
                 "the new communicator asserts %s", fp_message_hints[i]);
}

/* A library that took an assertion over could refuse what the program does on the new one. */
FP_TEST(nesting, hints_stay_with_the_parent, "7.4.4", .cases = 24)
{
    fp_topology_recipe recipe = {.for_exchange = true, .keeps_ranks = true};
    recipe.kind = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS);
    if (!fp_has_version(t, 40, "an assertion about messages"))
        return;
    fp_comm parent = fp_hinted_world(t);
    fp_topology topology = fp_choose_topology(t, recipe, parent.size);

    fp_comm child = fp_adopt_comm(t, fp_create_topology(t, &topology, parent));

    check_asserts_at_most(t, child.handle, NULL);
}

/* Since MPI-4.0 a duplicate gets the topology, and not the hints. */
FP_TEST(nesting, hints_stay_with_the_original, "7.4.2", .cases = 48)
{
    fp_topology_recipe recipe = {.for_exchange = true};
    recipe.kind = (fp_topology_kind)fp_enumerate(t, FP_TOPOLOGY_KINDS);
    fp_copy_way way = fp_enumerate(t, 2) ? FP_BY_IDUP : FP_BY_DUP;
    fp_topology topology;
    fp_comm comm;
    if (!fp_has_version(t, 40, "an assertion about messages") ||
        !fp_choose_topology_comm(t, recipe, &topology, &comm))
        return;
    MPI_Info hints = fp_choose_message_hints(t);
    FP_CALL(MPI_Comm_set_info(comm.handle, hints));
    FP_CALL(MPI_Info_free(&hints));
    FP_DESCRIBE(t, "and from that, %s", fp_copy_way_names[way]);

    fp_comm copy = fp_adopt_comm(t, fp_copy_comm(comm.handle, way));

    check_asserts_at_most(t, copy.handle, NULL);
}

FP_TEST(nesting, one_hint_brings_no_other, "7.4.4", .cases = 16)
{
    const char *given = fp_message_hints[fp_enumerate(t, FP_MESSAGE_HINTS)];
    bool is_adjacent = fp_enumerate(t, 2);
    fp_param(t, "hint", given);
    fp_param(t, "topology", is_adjacent ? "adjacent" : "dist_graph");
    if (!fp_has_version(t, 40, "an assertion about messages"))
        return;
    FP_DESCRIBE(t, "a graph of loops is made with the hint %s", given);
    int rank = fp_world_rank(t), one = 1;
    MPI_Info info;
    MPI_Comm graph;
    FP_CALL(MPI_Info_create(&info));
    FP_CALL(MPI_Info_set(info, given, "true"));

    if (is_adjacent)
        FP_CALL(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &rank, &one, 1, &rank, &one, info,
                                               0, &graph));
    else
        FP_CALL(
            MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &rank, &one, info, 0, &graph));

    FP_CALL(MPI_Info_free(&info));
    check_asserts_at_most(t, fp_adopt_comm(t, graph).handle, given);
}
