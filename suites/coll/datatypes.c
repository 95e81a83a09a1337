/* Derived datatypes in any collective: under each algorithm that a library picks by size, and
 * among many other types. */
#include "coll/operations.h"
#include "fencepost.h"

FP_TEST(datatypes, every_size, "6.1", .cases = 384)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = FP_DATA_KINDS, .types = FP_DERIVED_TYPES, .sweeps_sizes = true});
}

/* Libraries have a path of their own for each constructor, and a short cut in many calls. */
FP_TEST(datatypes, every_constructor, "5.1.2", .cases = 1200, .pairwise = true)
{
    fp_recipe recipe = fp_enumerate_constructed_recipe(t, FP_MOVING_KINDS);
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_collective_on(t, &party, recipe);
}

/* Data that is packed at one end and not at the other must be cut alike at both. */
FP_TEST(datatypes, long_item_meets_plain_data, "5.1.11", .cases = 640, .min_ranks = 2,
        .pairwise = true)
{
    fp_check_collective(t, fp_long_item_recipe(t, FP_MOVING_KINDS));
}

/* A library that reduces a segment at a time finds no item that fits. */
FP_TEST(datatypes, long_items_reduced, "6.9.5", .cases = 96, .min_ranks = 2, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_REDUCING_KINDS,
                                       .types = FP_DERIVED_TYPES,
                                       .ops = FP_BOTH_USER_OPS,
                                       .least_bytes = 66 << 10,
                                       .has_long_items = true,
                                       .never_empty = true});
}

FP_TEST(datatypes, vast_lists, "5.1.2", .cases = 100, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2, .nightly = true)
{
    fp_check_collective(t, fp_vast_list_recipe(t, FP_MOVING_KINDS));
}

FP_TEST(datatypes, every_pair_of_constructors, "5.1.2", .cases = 1440, .pairwise = true)
{
    fp_check_collective(t, fp_nested_recipe(FP_MOVING_KINDS));
}

FP_TEST(datatypes, assorted_types, "5.1.2", .cases = 720, .pairwise = true)
{
    fp_check_collective(t, fp_assorted_recipe(t, FP_MOVING_KINDS));
}

/* As in a transposition. A block's last element lies beyond the start of the next block. */
FP_TEST(datatypes, matrix_columns, "5.1.7", .cases = 384)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .types = FP_DERIVED_TYPES,
                                       .elements = fp_draw_between(t, 1, 4),
                                       .favours_columns = true});
}

/* Here a matrix passes for contiguous by its size and span, under the algorithms for long data. */
FP_TEST(datatypes, long_matrix_columns, "5.1.7", .cases = 56, .min_ranks = 2)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_MOVING_KINDS & ~FP_LISTING_KINDS,
                                       .types = FP_DERIVED_TYPES,
                                       .least_bytes = 1 << fp_draw_between(t, 10, 14),
                                       .favours_columns = true});
}

/* A library that keeps plans by a type's size, bounds and constructor mixes these up. */
FP_TEST(datatypes, sibling_types, "5.1.2", .cases = 40)
{
    fp_recipe recipe = {.kinds = FP_MOVING_KINDS, .types = FP_SIBLING_TYPES};
    recipe.shape = (fp_shape)fp_draw_between(t, FP_INDEXED, FP_STRUCT);
    recipe.elements = fp_draw_between(t, 1, 2);
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_sequence(t, &party, recipe);
}

FP_TEST(datatypes, among_many_types, "6.1", .cases = 40, .pairwise = true)
{
    fp_hold_many_types(t);
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(datatypes, made_in_other_ways, "5.1.9", .cases = 192)
{
    if (fp_vary_construction(t))
        fp_check_collective(
            t,
            (fp_recipe){.kinds = FP_DATA_KINDS, .types = FP_DERIVED_TYPES, .most_bytes = FP_TINY});
}

static void check_spaced(fp_case *t, fp_spacing spacing, unsigned kinds)
{
    fp_check_collective(t, (fp_recipe){.kinds = kinds & ~FP_LISTING_KINDS,
                                       .types = FP_SPACED_TYPES,
                                       .spacing = spacing,
                                       .most_bytes = FP_TINY});
}

FP_TEST(datatypes, negative_extents, "5.1.7", .cases = 200)
{
    check_spaced(t, FP_DESCENDING, FP_MOVING_KINDS);
}

/* Only a side that is just read may name an element twice. */
FP_TEST(datatypes, overlapping_copies, "5.1.7", .cases = 108)
{
    check_spaced(t, FP_STATIONARY,
                 FP_ONLY(FP_GATHER) | FP_ONLY(FP_ALLGATHER) | FP_ONLY(FP_ALLTOALL));
}

FP_TEST(datatypes, padded_elements, "5.1.7", .cases = 80)
{
    check_spaced(t, FP_PADDED, FP_MOVING_KINDS);
}

/* A tree has its ranks in another order for each root, and the root has to put the blocks back. */
FP_TEST(datatypes, padded_at_every_root, "5.1.7", .cases = 96, .min_ranks = 3)
{
    fp_recipe recipe = {.kinds = FP_KINDS(FP_BCAST, FP_SCATTERV) | FP_ONLY(FP_REDUCE),
                        .types = FP_SPACED_TYPES,
                        .spacing = FP_PADDED,
                        .every_root = true,
                        .never_empty = true};
    recipe.spaces_all = fp_enumerate(t, 2);
    recipe.elements = fp_one_in(t, 4) ? fp_draw_between(t, 100, 3000) / fp_crowding(t) + 2
                                      : fp_draw_between(t, 2, 6);
    fp_party party;
    if (fp_choose_party(t, fp_world_size(t), &party))
        fp_check_collective_on(t, &party, recipe);
}

FP_TEST(datatypes, wide_strides, "5.1.2", .cases = 30)
{
    check_spaced(t, FP_WIDE, FP_MOVING_KINDS);
}

FP_TEST(datatypes, empty_members, "5.1.2", .cases = 160)
{
    check_spaced(t, FP_HOLLOW, FP_MOVING_KINDS);
}

FP_TEST(datatypes, empty_block_beyond_the_bounds, "5.1.2", .cases = 80)
{
    check_spaced(t, FP_OUTLIER, FP_MOVING_KINDS);
}

FP_TEST(datatypes, transposing_types, "5.1.2", .cases = 60)
{
    check_spaced(t, FP_TRANSPOSED, FP_MOVING_KINDS);
}

FP_TEST(datatypes, matrix_tiles, "5.1.3", .cases = 120, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_MOVING_KINDS & ~FP_ONLY(FP_ALLTOALLW),
                                       .types = FP_SPACED_TYPES,
                                       .spacing = FP_TILE,
                                       .elements = 6 * fp_draw_between(t, 1, 4)});
}

/* The usual way to share out a matrix. Only the displacements keep the tiles from overlapping. */
FP_TEST(datatypes, tiles_in_two_dimensions, "6.5", .cases = 96, .min_ranks = 2)
{
    fp_check_collective(t, fp_tile_recipe(t, FP_MOVING_KINDS));
}

FP_TEST(datatypes, distributed_arrays, "5.1.4", .cases = 180, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_MOVING_KINDS & ~FP_ONLY(FP_ALLTOALLW),
                                       .types = FP_SPACED_TYPES,
                                       .spacing = FP_DISTRIBUTED,
                                       .elements = 6 * fp_draw_between(t, 2, 5)});
}

FP_TEST(datatypes, reversed_vectors, "5.1.2", .cases = 80)
{
    check_spaced(t, FP_REVERSED, FP_MOVING_KINDS);
}

/* A fragment ends within a block, as on the face of a large array. */
FP_TEST(datatypes, long_faces, "5.1.2", .cases = 60, .min_ranks = 2)
{
    fp_check_collective(t, fp_long_face_recipe(t, FP_MOVING_KINDS));
}

FP_TEST(datatypes, every_spacing, "5.1.7", .cases = 405, .pairwise = true)
{
    fp_check_collective(t, fp_enumerate_spacing(t, FP_MOVING_KINDS));
}

/* In calls with lists, and in reductions, whose temporary buffers have to allow for it. */
FP_TEST(datatypes, unusual_spacing_elsewhere, "5.1.7", .cases = 450)
{
    static const fp_spacing spacings[] = {FP_DESCENDING, FP_PADDED, FP_SHIFTED, FP_WIDE, FP_HOLLOW};
    const unsigned with_lists = FP_LISTING_KINDS & ~FP_ONLY(FP_ALLTOALLW),
                   with_one_count =
                       FP_KINDS(FP_REDUCE, FP_ALLREDUCE) | FP_KINDS(FP_SCAN, FP_EXSCAN);
    fp_recipe recipe = {
        .kinds = with_lists | with_one_count, .types = FP_SPACED_TYPES, .most_bytes = FP_TINY};
    recipe.spacing = spacings[fp_enumerate(t, FP_LENGTH(spacings))];
    recipe.forms = FP_ONLY(fp_draw(t, FP_FORMS));
    fp_check_collective(t, recipe);
}

FP_TEST(datatypes, padded_records, "5.1.6", .cases = 64)
{
    if (fp_pad_records(t))
        fp_check_collective(
            t, (fp_recipe){.kinds = FP_DATA_KINDS, .types = FP_RECORDS, .most_bytes = FP_TINY});
}

FP_TEST(datatypes, long_records, "5.1.2", .cases = 60, .min_ranks = 2, .pairwise = true)
{
    if (fp_enumerate_padding(t))
        fp_check_collective(t, fp_long_records_recipe(FP_MOVING_KINDS));
}

FP_TEST(datatypes, many_short_items, "5.1.11", .cases = 640, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2)
{
    fp_check_collective(t, fp_many_items_recipe(t, FP_MOVING_KINDS));
}

/* A pipeline that cuts between items cuts in other places on a rank whose items are longer. */
FP_TEST(datatypes, long_data_in_unlike_items, "5.1.11", .cases = 12, .min_ranks = 2)
{
    unsigned forwarding = FP_ONLY(FP_BCAST) | FP_KINDS(FP_ALLGATHER, FP_ALLGATHERV);
    fp_check_collective(t, fp_odd_items_recipe(t, forwarding));
}

/* Algorithms for long messages treat a type without gaps as bytes, and must find the first. */
FP_TEST(datatypes, shifted_without_gaps, "5.1.8", .cases = 180)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_MOVING_KINDS & ~FP_LISTING_KINDS,
                                       .types = FP_SPACED_TYPES,
                                       .spacing = FP_SHIFTED,
                                       .sweeps_sizes = true});
}

/* A pair type is defined by its two members, so it matches them. */
FP_TEST(datatypes, pairs_meet_members, "6.9.4", .cases = 100)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = FP_MOVING_KINDS, .types = FP_SPLIT_PAIRS, .most_bytes = FP_TINY});
}
