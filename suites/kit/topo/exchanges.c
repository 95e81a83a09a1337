#include "exchanges.h"

#include "choices.h"
#include "scenarios.h"

bool fp_choose_neighbours_by(fp_case *t, fp_topology_recipe recipe, fp_party *party)
{
    fp_topology topology;
    fp_comm comm;
    recipe.for_exchange = true;
    if (!fp_choose_topology_comm(t, recipe, &topology, &comm))
        return false;
    *party = fp_topology_party(t, &topology, comm);
    return true;
}

bool fp_choose_neighbours(fp_case *t, fp_topology_kind kind, fp_party *party)
{
    return fp_choose_neighbours_by(t, (fp_topology_recipe){.kind = kind}, party);
}

fp_topology_kind fp_draw_ordered_kind(fp_case *t)
{
    return (fp_topology_kind)fp_draw_between(t, FP_CART, FP_ADJACENT);
}

void fp_check_exchange(fp_case *t, fp_topology_kind kind, fp_recipe recipe)
{
    fp_party party;
    recipe.kinds = recipe.kinds ? recipe.kinds : FP_NEIGHBOR_KINDS;
    if (fp_may_support(t, recipe) && fp_choose_neighbours(t, kind, &party))
        fp_check_collective_on(t, &party, recipe);
}

void fp_check_exchange_on_a_ring(fp_case *t, fp_recipe recipe)
{
    fp_party party;
    if (fp_choose_neighbours_by(
            t, (fp_topology_recipe){.kind = fp_draw_ordered_kind(t), .is_ring = true}, &party))
        fp_check_collective_on(t, &party, recipe);
}

bool fp_choose_any_neighbours(fp_case *t, fp_party *party)
{
    return fp_choose_neighbours(t, fp_draw_ordered_kind(t), party);
}
