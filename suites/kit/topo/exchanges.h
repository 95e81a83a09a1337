/* Neighbourhood collectives, on the topologies whose order of neighbours is fixed. */
#ifndef FP_TOPOLOGY_EXCHANGES_H
#define FP_TOPOLOGY_EXCHANGES_H

#include "coll/operations.h"
#include "topologies.h"

/* Any but FP_DIST_GRAPH. */
fp_topology_kind fp_draw_ordered_kind(fp_case *t);

/* The party of a new topology. A rank that is left over gets false. */
bool fp_choose_neighbours_by(fp_case *t, fp_topology_recipe recipe, fp_party *party);
bool fp_choose_neighbours(fp_case *t, fp_topology_kind kind, fp_party *party);
bool fp_choose_any_neighbours(fp_case *t, fp_party *party);

/* A whole case: one call, of any kind if the recipe names none. */
void fp_check_exchange(fp_case *t, fp_topology_kind kind, fp_recipe recipe);
/* A whole case: one call where every rank both sends and receives. */
void fp_check_exchange_on_a_ring(fp_case *t, fp_recipe recipe);

#endif
