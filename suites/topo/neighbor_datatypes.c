/* The neighbourhood collectives with derived and unusual datatypes. */
#include "fencepost.h"
#include "foreign_types.h"
#include "topo/exchanges.h"

FP_TEST(neighbor, unusual_spacing, "8.6", .cases = 168)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_spaced_combination(t, &party, FP_NEIGHBOR_KINDS);
}

FP_TEST(neighbor, every_spacing, "8.6", .cases = 1800, .pairwise = true)
{
    fp_check_exchange_on_a_ring(t, fp_enumerate_spacing(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, reordering_types, "8.6", .cases = 64)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS & ~FP_ONLY(FP_NEIGHBOR_ALLTOALLW),
                        .types = FP_SPACED_TYPES,
                        .spacing = fp_enumerate(t, 2) ? FP_REVERSED : FP_TRANSPOSED,
                        .never_empty = true};
    recipe.elements = 2 * fp_draw_between(t, 2, 6);
    fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}

FP_TEST(neighbor, every_constructor, "5.1.2", .cases = 900, .pairwise = true)
{
    fp_check_exchange_on_a_ring(t, fp_enumerate_constructed_recipe(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, vast_lists, "5.1.2", .cases = 50, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2, .nightly = true)
{
    fp_check_exchange_on_a_ring(t, fp_vast_list_recipe(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, every_pair_of_constructors, "5.1.2", .cases = 1440, .pairwise = true)
{
    fp_check_exchange_on_a_ring(t, fp_nested_recipe(FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, assorted_types, "5.1.2", .cases = 720, .pairwise = true)
{
    fp_check_exchange_on_a_ring(t, fp_assorted_recipe(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, long_item_meets_plain_data, "5.1.11", .cases = 480, .min_ranks = 2,
        .pairwise = true)
{
    fp_check_exchange_on_a_ring(t, fp_long_item_recipe(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, many_short_items, "5.1.11", .cases = 320, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2)
{
    fp_check_exchange_on_a_ring(t, fp_many_items_recipe(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, overlapping_copies, "5.1.7", .cases = 48, .pairwise = true)
{
    fp_check_exchange_on_a_ring(
        t, (fp_recipe){.kinds = FP_ONLY(FP_NEIGHBOR_ALLGATHER) | FP_ONLY(FP_NEIGHBOR_ALLTOALL),
                       .types = FP_SPACED_TYPES,
                       .spacing = FP_STATIONARY,
                       .elements = 6,
                       .never_empty = true});
}

/* The two ends count the same data in different items, and mustn't cut it by those. */
FP_TEST(neighbor, long_blocks_of_unlike_types, "8.6", .cases = 25, .min_ranks = 2, .pairwise = true)
{
    fp_check_exchange_on_a_ring(t, (fp_recipe){.kinds = FP_NEIGHBOR_KINDS,
                                               .types = FP_DERIVED_TYPES,
                                               .least_bytes = 40 << 10,
                                               .never_empty = true});
}

FP_TEST(neighbor, types_of_other_languages, "8.6", .cases = 288, .pairwise = true)
{
    fp_recipe recipe = {.types = FP_MIXED_TYPES, .most_bytes = FP_TINY, .among_several = true};
    recipe.basic = fp_choose_foreign_basic(t);
    if (recipe.basic)
        fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}

FP_TEST(neighbor, types_made_in_other_ways, "5.1.9", .cases = 240)
{
    if (fp_vary_construction(t))
        fp_check_exchange(
            t, fp_draw_ordered_kind(t),
            (fp_recipe){.forms = FP_ANY_FORM, .types = FP_DERIVED_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(neighbor, long_records, "5.1.2", .cases = 30, .min_ranks = 2, .pairwise = true)
{
    if (!fp_enumerate_padding(t))
        return;
    fp_party party;
    if (fp_choose_neighbours_by(t, (fp_topology_recipe){.kind = FP_ADJACENT, .avoids_loops = true},
                                &party))
        fp_check_collective_on(t, &party, fp_long_records_recipe(FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, long_faces, "8.6", .cases = 30, .min_ranks = 2)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t), fp_long_face_recipe(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, padded_elements, "8.6", .cases = 96)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.kinds = FP_NEIGHBOR_KINDS & ~FP_ONLY(FP_NEIGHBOR_ALLTOALLW),
                                  .types = FP_SPACED_TYPES,
                                  .spacing = FP_PADDED,
                                  .most_bytes = FP_TINY});
}

FP_TEST(neighbor, derived_types, "8.6", .cases = 500)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.types = FP_DERIVED_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(neighbor, empty_types, "8.6", .cases = 160)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

/* A rank that gets nothing, by a type with no elements, must still send. */
FP_TEST(neighbor, empty_types_on_one_way_edges, "8.6", .cases = 360, .min_ranks = 2,
        .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_LISTING_KINDS,
                        .forms = FP_ANY_FORM,
                        .types = FP_EMPTY_TYPES,
                        .elements = fp_draw_between(t, 1, 4)};
    fp_party party;
    if (fp_choose_neighbours_by(t, (fp_topology_recipe){.kind = FP_ADJACENT, .avoids_loops = true},
                                &party))
        fp_check_collective_on(t, &party, recipe);
}

FP_TEST(neighbor, freed_types, "8.7", .cases = 80)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.forms = FP_ONLY(FP_NONBLOCKING),
                                  .types = FP_DERIVED_TYPES,
                                  .most_bytes = FP_TINY,
                                  .frees_early = true});
}

FP_TEST(neighbor, matrix_columns, "5.1.7", .cases = 80)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS,
                        .types = FP_DERIVED_TYPES,
                        .elements = fp_draw_between(t, 1, 4),
                        .favours_columns = true};
    fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}

FP_TEST(neighbor, tiles_in_two_dimensions, "8.6", .cases = 36)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t), fp_tile_recipe(t, FP_NEIGHBOR_KINDS));
}

FP_TEST(neighbor, a_type_for_each_edge, "8.6.2", .cases = 48)
{
    fp_recipe recipe = {.kinds = FP_ONLY(FP_NEIGHBOR_ALLTOALLW),
                        .forms = FP_ONLY(fp_draw(t, FP_FORMS)),
                        .types = FP_TYPE_BY_LINK,
                        .most_bytes = FP_TINY};
    fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}

FP_TEST(neighbor, sibling_types, "5.1.2", .cases = 20)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS, .types = FP_SIBLING_TYPES, .elements = 1};
    recipe.shape = (fp_shape)fp_draw_between(t, FP_INDEXED, FP_STRUCT);
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_sequence(t, &party, recipe);
}

/* A fragment ends within a member only for some structs, so each call needs several. */
FP_TEST(neighbor, records_over_fragments, "5.1.2", .cases = 80, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2)
{
    fp_recipe recipe = fp_long_records_recipe(FP_NEIGHBOR_KINDS);
    recipe.least_bytes = 48 << 10;
    recipe.is_uniform = true;
    fp_check_exchange_on_a_ring(t, recipe);
}
