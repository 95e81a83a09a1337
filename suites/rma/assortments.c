/* Many derived types in one window, since a window costs far more than a transfer. Most meet plain
 * data, so that a fault on one side can't be undone by the same on the other. */
#include "fencepost.h"

enum { PUT_AND_GET = FP_ONLY(FP_PUT) | FP_ONLY(FP_GET) };

static void play_assortment(fp_case *t, fp_transfer_recipe recipe, int least_bytes)
{
    if (!recipe.derived)
        recipe.derived = FP_ORIGIN << fp_enumerate(t, 2);
    if (!recipe.calls)
        recipe.calls = least_bytes && !fp_one_in(t, 3) ? PUT_AND_GET : FP_PLAIN_CALLS;
    recipe.takes_turns = true;
    recipe.options = FP_THOROUGH;
    if (fp_one_in(t, 6)) {
        recipe.calls >>= FP_PUT - FP_RPUT;
        recipe.syncs = FP_PASSIVE_SYNCS;
    }
    fp_pairing pairing = recipe.basic_groups
                             ? fp_choose_pairing_for(t, MPI_SUM, recipe.basic_groups)
                             : fp_choose_everyday_pairing(t);
    recipe.pairing = pairing;
    recipe.units = least_bytes ? 1 + least_bytes / (int)pairing.basic->extent : 6 << fp_draw(t, 3);
    fp_play_transfer(t, recipe);
}

static fp_transfer_recipe enumerate_constructor(fp_case *t, int layouts)
{
    fp_shape shape = fp_enumerate_shape(t);
    return (fp_transfer_recipe){.layout = FP_ASSORTED, .shape = shape, .layouts = layouts};
}

FP_TEST(assortments, short_types, "5.1.2", .cases = 192, .pairwise = true)
{
    play_assortment(t, enumerate_constructor(t, 20), 0);
}

/* A fragment then ends at all sorts of places within a type. */
FP_TEST(assortments, long_types, "5.1.2", .cases = 48, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 3)
{
    fp_transfer_recipe recipe = enumerate_constructor(t, 3);
    int ranks = fp_world_size(t), bytes = fp_enumerate(t, 2) ? 33 << 10 : 9 << 10;
    play_assortment(t, recipe, ranks > 2 ? 1 + bytes / ranks : bytes);
}

/* A short cut for one side's constructor may assume too much of the other side's. */
FP_TEST(assortments, every_pair_of_sides, "5.1.2", .cases = 144, .min_ranks = 2, .enough_ranks = 2,
        .pairwise = true)
{
    bool is_long = fp_one_in(t, 4);
    fp_transfer_recipe recipe = enumerate_constructor(t, is_long ? 2 : 10);
    recipe.layout = FP_UNLIKE_SIDES;
    recipe.inner_shape = fp_enumerate_shape(t);
    recipe.derived = FP_ORIGIN | FP_TARGET;
    play_assortment(t, recipe, is_long ? (9 << 10) / fp_crowding(t) : 0);
}

FP_TEST(assortments, distributed_arrays, "5.1.4", .cases = 16, .pairwise = true)
{
    play_assortment(
        t, (fp_transfer_recipe){.layout = FP_SPACED, .spacing = FP_DISTRIBUTED, .layouts = 20}, 0);
}

/* The room after an element needn't hold a whole one, and each constructor has to keep it. */
FP_TEST(assortments, padded_complex_numbers, "5.1.6", .cases = 32, .pairwise = true)
{
    fp_transfer_recipe recipe = {
        .layout = FP_SPACED, .spacing = FP_PADDED, .layouts = 20, .basic_groups = FP_COMPLEX};
    recipe.calls = fp_one_in(t, 3) ? FP_PLAIN_CALLS : PUT_AND_GET;
    play_assortment(t, recipe, 0);
}

/* Each block may be moved by an operation of its own. */
FP_TEST(assortments, few_long_blocks, "5.1.2", .cases = 16, .min_ranks = 2, .pairwise = true)
{
    play_assortment(t, (fp_transfer_recipe){.layout = FP_SPACED, .spacing = FP_WIDE, .layouts = 4},
                    (17 << 10) / fp_crowding(t));
}

/* The columns and faces that most programs move, over several fragments. */
FP_TEST(assortments, long_vectors, "5.1.2", .cases = 16, .min_ranks = 2, .pairwise = true)
{
    play_assortment(
        t, (fp_transfer_recipe){.layout = FP_UNLIKE_BLOCKS, .layouts = 2, .calls = PUT_AND_GET},
        (9 << 10) / fp_crowding(t));
}

/* A library may copy a block by words or by lines, and then has some bytes left over. */
FP_TEST(assortments, blocks_of_odd_bytes, "5.1.2", .cases = 24, .pairwise = true, .enough_ranks = 2)
{
    static const unsigned sides[] = {FP_ORIGIN, FP_TARGET, FP_ORIGIN | FP_TARGET};
    fp_transfer_recipe recipe = {.layout = FP_FEW_BLOCKS,
                                 .units = 70,
                                 .layouts = 16,
                                 .takes_turns = true,
                                 .options = FP_THOROUGH};
    recipe.derived = sides[fp_enumerate(t, FP_LENGTH(sides))];
    recipe.calls = fp_one_in(t, 3) ? FP_PLAIN_CALLS : PUT_AND_GET;
    recipe.pairing.op = fp_find_op(MPI_BXOR);
    recipe.pairing.basic = fp_find_basic(fp_one_in(t, 4) ? MPI_SHORT : MPI_BYTE);
    fp_param_basic(t, recipe.pairing.basic);
    fp_play_transfer(t, recipe);
}

/* Between two such types a library may move each block directly, and must count them for a request.
 */
FP_TEST(assortments, long_blocks_on_both_sides, "12.3.5", .cases = 12, .min_ranks = 2,
        .pairwise = true, .enough_ranks = 2)
{
    fp_transfer_recipe recipe = {.calls = FP_PUTS | FP_GETS | FP_ONLY(FP_RACCUMULATE),
                                 .syncs = FP_PASSIVE_SYNCS,
                                 .pairing = {fp_find_op(MPI_REPLACE), fp_find_basic(MPI_DOUBLE)},
                                 .layout = FP_FEW_BLOCKS,
                                 .units = 700,
                                 .layouts = 3,
                                 .derived = FP_ORIGIN | FP_TARGET,
                                 .takes_turns = true,
                                 .options = FP_THOROUGH};
    fp_param_basic(t, recipe.pairing.basic);
    fp_play_transfer(t, recipe);
}

/* A library lists only so many blocks at a time, and has to go on from within an item. */
FP_TEST(assortments, many_short_items, "5.1.11", .cases = 64, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2)
{
    fp_transfer_recipe recipe = {.layout = FP_MANY_ITEMS,
                                 .units = FP_MANY_ITEMS_UNITS,
                                 .takes_turns = true,
                                 .options = FP_THOROUGH};
    recipe.derived = FP_ORIGIN << fp_enumerate(t, 2);
    recipe.calls = fp_one_in(t, 3) ? FP_PLAIN_CALLS : PUT_AND_GET;
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* What a library has worked out about one type's elements doesn't hold for the next. */
FP_TEST(assortments, unlike_elements, "12.3.4", .cases = 36, .pairwise = true)
{
    fp_transfer_recipe recipe = enumerate_constructor(t, 8);
    recipe.calls = FP_ONLY(FP_ACCUMULATE) | FP_ONLY(FP_GET_ACCUMULATE);
    recipe.layout = fp_one_in(t, 3) ? FP_ONE_ITEM : FP_ASSORTED;
    recipe.basic_groups = FP_C_INTEGER | FP_FLOATING;
    play_assortment(t, recipe, 0);
}

/* The processor or the network may do the atomics of one width, and software those of another. */
FP_TEST(assortments, unlike_single_elements, "12.3.4", .cases = 32, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(FP_FETCH_AND_OP) | FP_ONLY(FP_ACCUMULATE),
                                 .layouts = 8,
                                 .basic_groups = FP_C_INTEGER | FP_FLOATING,
                                 .takes_turns = true,
                                 .options = FP_THOROUGH};
    recipe.pairing = fp_choose_pairing_for(t, MPI_SUM, recipe.basic_groups);
    fp_play_transfer(t, recipe);
}

/* Each region has a struct of its own, as it is or within a constructor. */
FP_TEST(assortments, records, "5.1.6", .cases = 192, .pairwise = true)
{
    fp_transfer_recipe recipe = enumerate_constructor(t, 8);
    bool is_padded = fp_enumerate(t, 2);
    unsigned side = FP_ORIGIN << fp_enumerate(t, 2);
    recipe.calls = PUT_AND_GET;
    recipe.derived = fp_enumerate(t, 2) ? side : 0;
    recipe.units = 2;
    recipe.takes_turns = true;
    recipe.options = FP_THOROUGH;
    if (!is_padded || fp_pad_records(t))
        fp_play_transfer(t, recipe);
}
