/* An exchange like those before it, where a library may keep a plan or run out of something. */
#include "fencepost.h"
#include "topo/exchanges.h"
#include "topo/scenarios.h"

FP_TEST(neighbor, in_a_row, "8.6", .cases = 40)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_sequence(t, &party,
                          (fp_recipe){.kinds = FP_NEIGHBOR_KINDS, .most_bytes = FP_TINY});
}

/* What a library has worked out for one topology holds neither for its sibling, nor for the next
 * that gets its handle. */
FP_TEST(neighbor, topologies_come_and_go, "8.6", .cases = 40)
{
    enum { TOPOLOGIES = 3 };
    if (fp_one_in(t, 8))
        fp_hold_many_comms(t);
    fp_comm old;
    if (!fp_choose_comm(t, 1, &old))
        return;
    fp_topology_recipe shape = {
        .kind = fp_draw_ordered_kind(t), .for_exchange = true, .keeps_ranks = true};
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS, .elements = fp_draw_between(t, 1, 3)};
    bool frees = fp_choose_flag(t, "frees_each", 2);
    for (int i = 0; i < TOPOLOGIES; i++) {
        fp_topology topology = fp_choose_topology(t, shape, old.size);
        MPI_Comm handle = fp_create_topology(t, &topology, old);
        fp_party party =
            fp_topology_party(t, &topology, frees ? fp_comm_of(handle) : fp_adopt_comm(t, handle));
        fp_collective call = fp_choose_collective(t, &party, recipe);
        fp_run_collective(t, call, i + 1);
        fp_observe_topology(t, topology.kind, handle);
        if (frees)
            FP_CALL(MPI_Comm_free(&handle));
        recipe.kinds = FP_ONLY(call.kind);
        recipe.forms = FP_ONLY(call.form);
    }
}

FP_TEST(neighbor, counts_change, "8.6", .cases = 22)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_changing_counts(t, &party, FP_NEIGHBOR_KINDS);
}

FP_TEST(neighbor, ahead_of_a_late_rank, "8.6", .cases = 10, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_neighbours(t, FP_ADJACENT, &party))
        fp_check_run_ahead(t, &party, FP_NEIGHBOR_KINDS);
}

FP_TEST(neighbor, a_thousand_of_each, "8.6", .cases = 45, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 3)
{
    static const fp_topology_recipe recipes[] = {
        {.kind = FP_CART, .is_ring = true},
        {.kind = FP_ADJACENT, .is_ring = true},
        {.kind = FP_ADJACENT, .is_chain = true}, /* where nothing holds the first sender back */
    };
    fp_topology_recipe recipe = recipes[fp_enumerate(t, FP_LENGTH(recipes))];
    recipe.kind = recipe.kind == FP_CART && fp_one_in(t, 3) ? FP_GRAPH : recipe.kind;
    fp_party party;
    if (fp_choose_neighbours_by(t, recipe, &party))
        fp_check_long_loop(t, &party, FP_NEIGHBOR_KINDS, 10);
}

FP_TEST(neighbor, counters_wrap, "8.6", .cases = 15, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 3, .nightly = true)
{
    fp_party party;
    if (fp_choose_neighbours_by(t, (fp_topology_recipe){.kind = FP_CART, .is_ring = true}, &party))
        fp_check_long_loop(t, &party, FP_NEIGHBOR_KINDS, 16);
}

FP_TEST(neighbor, dozens_of_one_kind, "8.7", .cases = 10, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_many_in_flight(t, &party, FP_NEIGHBOR_KINDS);
}

FP_TEST(neighbor, hundreds_of_starts, "8.8", .cases = 10, .min_ranks = 2)
{
    fp_recipe recipe = {
        .forms = FP_ONLY(FP_PERSISTENT), .elements = 1, .never_empty = true, .most_starts = 400};
    fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}
