/* One window goes from one kind of synchronisation to another, with nothing left from the last. */
#include "fencepost.h"
#include "type_generator.h"

FP_TEST(mixed, every_mode_in_turn, "12.7", .cases = 200)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ANY_SYNC, .most_epochs = 8});
}

FP_TEST(mixed, passive_modes_in_turn, "12.5.3", .cases = 100)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_PASSIVE_SYNCS,
                                         .most_epochs = 6,
                                         .has_empty_epochs = true,
                                         .options = FP_MANY_ASSERTIONS});
}

FP_TEST(mixed, active_modes_in_turn, "12.7", .cases = 96)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_FENCE) | FP_ONLY(FP_PSCW),
                                         .most_epochs = 8,
                                         .options = FP_MANY_ASSERTIONS | FP_OFTEN_LATE});
}

FP_TEST(mixed, three_windows, "12.7", .cases = 60, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ANY_SYNC, .windows = 3});
}

/* Each of the 52 pairs of a call and a synchronisation, on each flavour of window. */
FP_TEST(mixed, every_call_on_one_element, "12.3", .cases = 208, .pairwise = true)
{
    const fp_basic *basic = fp_choose_basic(t, FP_C_INTEGER);
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_ANY_CALL,
                                             .pairing = {fp_find_op(MPI_SUM), basic},
                                             .enumerates = true});
}

/* The same for the 40 pairs whose call takes derived types. */
FP_TEST(mixed, every_call_on_derived_types, "12.3", .cases = 160, .pairwise = true)
{
    fp_play_transfer(
        t, (fp_transfer_recipe){.calls = FP_PUTS | FP_GETS | FP_ACCUMULATES | FP_GET_ACCUMULATES,
                                .pairing = fp_choose_everyday_pairing(t),
                                .most_bytes = FP_MEDIUM,
                                .maybe_derived = FP_ALL_SIDES,
                                .enumerates = true});
}

/* A library may merge one side's blocks, and go on as if the two sides were still alike. */
FP_TEST(mixed, gaps_on_one_side, "12.3", .cases = 252, .pairwise = true)
{
    static const fp_call calls[] = {FP_PUT,  FP_RPUT,       FP_GET,
                                    FP_RGET, FP_ACCUMULATE, FP_GET_ACCUMULATE};
    fp_transfer_recipe recipe = {.pairing = fp_choose_everyday_pairing(t)};
    recipe.calls = FP_ONLY(calls[fp_enumerate(t, FP_LENGTH(calls))]);
    recipe.layout = FP_FOUR_BLOCKS;
    recipe.shape = (fp_shape)(FP_VECTOR + fp_enumerate(t, FP_STRUCT - FP_VECTOR + 1));
    recipe.derived = FP_ORIGIN << fp_enumerate(t, 2);
    if (fp_enumerate(t, 3) == 0) /* long blocks may each be moved by themselves */
        recipe.units = 4 * fp_draw_between(t, 128, 400);
    fp_play_transfer(t, recipe);
}

/* Beyond what libraries send at once, and again once the window has been used. */
FP_TEST(mixed, long_transfers_in_two_epochs, "12.7", .cases = 72, .pairwise = true)
{
    enum { LEAST_INTS = 17000 };
    fp_pairing pairing = {fp_find_op(MPI_SUM), fp_find_basic(MPI_INT)};
    fp_param_basic(t, pairing.basic);
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_PLAIN_CALLS,
                                             .pairing = pairing,
                                             .units = LEAST_INTS + fp_draw(t, LEAST_INTS),
                                             .enumerates = true});
}

/* Libraries have a path of their own for each constructor over a basic type, which random nesting
 * seldom gives. */
FP_TEST(mixed, every_constructor_on_every_side, "12.3", .cases = 144, .pairwise = true)
{
    static const unsigned calls[] = {FP_PUTS, FP_GETS, FP_ACCUMULATES, FP_GET_ACCUMULATES};
    int pair = fp_enumerate(t, 2 * FP_LENGTH(calls) + 1);
    bool is_result = pair == 2 * FP_LENGTH(calls);
    fp_play_transfer(
        t, (fp_transfer_recipe){.calls = calls[pair / 2 - is_result],
                                .pairing = fp_choose_everyday_pairing(t),
                                .layout = FP_SHORT_GAPPED,
                                .derived = is_result ? FP_RESULT : FP_ORIGIN << pair % 2});
}

/* A library that takes the side without gaps for one run has to count all of its items. */
FP_TEST(mixed, contiguous_items_meet_gaps, "12.3", .cases = 96, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_PLAIN_CALLS | FP_ONLY(FP_GET_ACCUMULATE),
                                 .layout = FP_SHORT_GAPPED,
                                 .has_items = true,
                                 .takes_turns = true};
    recipe.derived = FP_ORIGIN << fp_enumerate(t, 2);
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* A target's type travels as a description, in which each constructor lists its parts its own way.
 */
FP_TEST(mixed, every_constructor_over_another, "12.3", .cases = 192, .pairwise = true)
{
    static const unsigned calls[] = {FP_PUTS, FP_GETS, FP_ACCUMULATES, FP_GET_ACCUMULATES};
    fp_transfer_recipe recipe = {.layout = FP_SHAPED, .derived = FP_ALL_SIDES};
    recipe.calls = calls[fp_enumerate(t, FP_LENGTH(calls))];
    recipe.shape = fp_enumerate_shape(t);
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* The outer one has to step by the extent of an inner one that has gaps. */
FP_TEST(mixed, every_pair_of_constructors, "12.3", .cases = 288, .pairwise = true)
{
    fp_transfer_recipe recipe = {
        .calls = FP_PLAIN_CALLS, .layout = FP_NESTED, .derived = FP_ALL_SIDES, .takes_turns = true};
    recipe.shape = fp_enumerate_shape(t);
    recipe.inner_shape = fp_enumerate_shape(t);
    if (fp_enumerate(t, 2) && fp_one_in(t, 2)) {
        recipe.calls = FP_REQUEST_CALLS | FP_GET_ACCUMULATES;
        recipe.syncs = FP_PASSIVE_SYNCS;
    }
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* Such a type's description needs a message of its own, or more pieces than a library expects. */
FP_TEST(mixed, every_call_on_long_lists, "12.3", .cases = 30, .pairwise = true)
{
    static const unsigned syncs[] = {FP_ANY_SYNC & ~FP_PASSIVE_SYNCS, FP_PASSIVE_SYNCS,
                                     FP_PASSIVE_SYNCS};
    enum { WITH_REQUESTS = 2 };
    fp_transfer_recipe recipe = {
        .layout = FP_LONG_LIST, .derived = FP_ALL_SIDES, .takes_turns = true};
    int way = fp_enumerate(t, FP_LENGTH(syncs));
    recipe.syncs = syncs[way];
    recipe.calls =
        way == WITH_REQUESTS ? FP_REQUEST_CALLS : FP_PLAIN_CALLS | FP_ONLY(FP_GET_ACCUMULATE);
    recipe.shape = (fp_shape)(FP_INDEXED + fp_enumerate(t, FP_STRUCT - FP_INDEXED + 1));
    /* The longest lists have over 4,096 blocks, whether those hold one unit or two on average. */
    int longest =
        recipe.shape == FP_INDEXED_BLOCK || recipe.shape == FP_HINDEXED_BLOCK ? 4200 : 8400;
    recipe.units = fp_enumerate(t, 2) && fp_world_size(t) <= 2 ? longest : 1200;
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

FP_TEST(mixed, every_call_on_vast_lists, "12.3", .cases = 5, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2, .nightly = true)
{
    fp_transfer_recipe recipe = {.calls = FP_PLAIN_CALLS | FP_ONLY(FP_GET_ACCUMULATE),
                                 .layout = FP_LONG_LIST,
                                 .derived = FP_ALL_SIDES,
                                 .units = 1 + FP_VAST_LIST_UNITS / fp_crowding(t),
                                 .takes_turns = true};
    recipe.shape = (fp_shape)(FP_INDEXED + fp_enumerate(t, FP_STRUCT - FP_INDEXED + 1));
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* A library that cuts the data into fragments has to take the type up again in the middle. */
FP_TEST(mixed, many_copies_of_a_nested_type, "12.3", .cases = 10, .pairwise = true,
        .enough_ranks = 3)
{
    enum { BYTES = 288 << 10 };
    fp_transfer_recipe recipe = {
        .calls = FP_PLAIN_CALLS, .layout = FP_MANY_COPIES, .takes_turns = true};
    recipe.derived = FP_ORIGIN << fp_enumerate(t, 2);
    recipe.pairing = (fp_pairing){fp_find_op(MPI_SUM), fp_find_basic(MPI_INT64_T)};
    fp_param_basic(t, recipe.pairing.basic);
    int ranks = fp_world_size(t), bytes = ranks > 2 ? BYTES / ranks / ranks : BYTES;
    int copies = bytes / (int)sizeof(int64_t) / FP_COPIED_UNITS;
    recipe.units = (copies + 1) * FP_COPIED_UNITS;
    fp_play_transfer(t, recipe);
}

/* A rare shape of type should meet every call, and not just the one that was drawn with it. */
FP_TEST(mixed, calls_in_turn_on_one_layout, "12.3", .cases = 120, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_PLAIN_CALLS,
                                 .most_bytes = FP_TINY,
                                 .derived = FP_ALL_SIDES,
                                 .takes_turns = true};
    if (fp_one_in(t, 2))
        recipe.calls |= FP_ONLY(FP_GET_ACCUMULATE);
    if (fp_one_in(t, 4)) {
        recipe.calls >>= FP_PUT - FP_RPUT;
        recipe.syncs = FP_PASSIVE_SYNCS;
    }
    if (fp_one_in(t, 2)) {
        recipe.layout = FP_SHAPED;
        recipe.shape =
            fp_one_in(t, 2) ? FP_STRUCT : (fp_shape)fp_draw_between(t, FP_CONTIGUOUS, FP_DUP);
    }
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* A library may send one element by a path that knows only predefined types. */
FP_TEST(mixed, every_constructor_over_one_element, "12.3", .cases = 384, .pairwise = true)
{
    static const fp_call calls[] = {FP_PUT, FP_GET, FP_ACCUMULATE, FP_GET_ACCUMULATE};
    fp_transfer_recipe recipe = {
        .layout = FP_SHAPED, .derived = FP_ALL_SIDES, .units = 1, .enumerates = true};
    recipe.calls = FP_ONLY(calls[fp_enumerate(t, FP_LENGTH(calls))]);
    recipe.syncs = FP_ONLY(fp_draw_sync(t, FP_ANY_SYNC));
    recipe.shape = fp_enumerate_shape(t);
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* A library may send each call and layout by a path of its own, and must still complete them all.
 */
FP_TEST(mixed, unlike_transfers_in_one_epoch, "12.7", .cases = 60)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_ANY_SYNC)),
                                         .most_epochs = 2,
                                         .has_derived_types = true});
}

FP_TEST(mixed, every_constructor_in_one_epoch, "12.7", .cases = 72, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_enumerate(t, FP_SYNCS)),
                                         .has_every_constructor = true});
}

enum { BULK_CALLS = FP_PUTS | FP_GETS | FP_ACCUMULATES | FP_GET_ACCUMULATES };

FP_TEST(mixed, large_count_calls, "12.3", .cases = 320, .pairwise = true)
{
    fp_play_transfer(t, (fp_transfer_recipe){.calls = BULK_CALLS,
                                             .pairing = fp_choose_everyday_pairing(t),
                                             .most_bytes = FP_TINY,
                                             .maybe_derived = FP_ALL_SIDES,
                                             .options = FP_LARGE_COUNT_CALLS});
}

/* A piece that is cut for one side starts in the middle of the other side's block. */
FP_TEST(mixed, unlike_block_lengths, "12.3", .cases = 32, .pairwise = true)
{
    fp_play_transfer(t, (fp_transfer_recipe){.calls = BULK_CALLS,
                                             .pairing = fp_choose_everyday_pairing(t),
                                             .layout = FP_UNLIKE_BLOCKS,
                                             .derived = FP_ALL_SIDES});
}

/* A library that keeps a type's description by its size, bounds and constructor mixes these up. */
FP_TEST(mixed, sibling_types, "5.1.2", .cases = 40, .pairwise = true)
{
    fp_transfer_recipe recipe = {
        .calls = BULK_CALLS, .layout = FP_SIBLINGS, .derived = FP_ALL_SIDES};
    recipe.shape = (fp_shape)fp_draw_between(t, FP_INDEXED, FP_STRUCT);
    recipe.options = fp_one_in(t, 3) ? FP_FLEETING_TYPES : 0;
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

/* With the layouts that a copy of the whole extent would get wrong. */
FP_TEST(mixed, one_type_on_all_sides, "12.3", .cases = 96, .pairwise = true)
{
    static const fp_transfer_layout layouts[] = {FP_SHORT_GAPPED, FP_SHUFFLED, FP_SPACED};
    fp_transfer_recipe recipe = {
        .calls = BULK_CALLS, .most_bytes = 16 << 10, .derived = FP_ALL_SIDES, .shares_type = true};
    recipe.layout = layouts[fp_draw(t, FP_LENGTH(layouts))];
    recipe.spacing = fp_one_in(t, 2) ? FP_SHIFTED : FP_DESCENDING;
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_play_transfer(t, recipe);
}

FP_TEST(mixed, types_made_in_other_ways, "5.1.9", .cases = 120, .pairwise = true)
{
    if (fp_vary_construction(t))
        fp_play_transfer(t, (fp_transfer_recipe){.calls = BULK_CALLS,
                                                 .pairing = fp_choose_everyday_pairing(t),
                                                 .most_bytes = FP_TINY,
                                                 .derived = FP_ALL_SIDES});
}

/* The calls take turns on one layout: either those with a request, or those without. */
static void play_spaced(fp_case *t, fp_spacing spacing, unsigned side, unsigned calls)
{
    bool has_requests = fp_one_in(t, 3);
    calls = side == FP_RESULT ? FP_GET_ACCUMULATES : calls;
    calls &= has_requests ? FP_REQUEST_CALLS : ~(unsigned)FP_REQUEST_CALLS;
    fp_transfer_recipe recipe = {.calls = calls,
                                 .syncs = has_requests ? FP_PASSIVE_SYNCS : FP_ANY_SYNC,
                                 .takes_turns = spacing != FP_HOLLOW,
                                 .pairing = fp_choose_everyday_pairing(t),
                                 .most_bytes = FP_TINY,
                                 .layout = FP_SPACED,
                                 .derived = side,
                                 .spacing = spacing};
    if (spacing >= FP_OUTLIER)
        recipe.units = 6 * fp_draw_between(t, 1, 4);
    fp_play_transfer(t, recipe);
}

FP_TEST(mixed, negative_extents, "5.1.7", .cases = 54, .pairwise = true)
{
    play_spaced(t, FP_DESCENDING, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

/* Only a side that is written may not name an element twice. */
FP_TEST(mixed, overlapping_copies, "5.1.7", .cases = 80, .pairwise = true)
{
    bool gets = fp_one_in(t, 2);
    play_spaced(t, FP_STATIONARY, gets ? FP_TARGET : FP_ORIGIN,
                gets ? FP_GETS : BULK_CALLS & ~FP_GETS);
}

FP_TEST(mixed, wide_strides, "5.1.2", .cases = 60, .pairwise = true)
{
    play_spaced(t, FP_WIDE, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

/* Such a member adds nothing to the type map, wherever it lies. */
FP_TEST(mixed, empty_members, "5.1.2", .cases = 180, .pairwise = true)
{
    play_spaced(t, FP_HOLLOW, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

FP_TEST(mixed, empty_block_beyond_the_bounds, "5.1.2", .cases = 180, .pairwise = true)
{
    play_spaced(t, FP_OUTLIER, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

FP_TEST(mixed, transposing_types, "5.1.2", .cases = 48, .pairwise = true)
{
    play_spaced(t, FP_TRANSPOSED, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

FP_TEST(mixed, woven_copies, "5.1.7", .cases = 36, .pairwise = true)
{
    play_spaced(t, FP_WOVEN, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

FP_TEST(mixed, matrix_tiles, "5.1.3", .cases = 96, .pairwise = true)
{
    play_spaced(t, FP_TILE, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

FP_TEST(mixed, array_sections, "5.1.2", .cases = 36, .pairwise = true)
{
    play_spaced(t, FP_SECTION, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

FP_TEST(mixed, reversed_vectors, "5.1.2", .cases = 24, .pairwise = true)
{
    play_spaced(t, FP_REVERSED, FP_ORIGIN << fp_enumerate(t, 3), BULK_CALLS);
}

/* A complex number needs only the alignment of its parts, so a displacement in bytes may be no
 * whole number of them. */
FP_TEST(mixed, staggered_blocks, "5.1.2", .cases = 54, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_PLAIN_CALLS | FP_ONLY(FP_GET_ACCUMULATE),
                                 .syncs = FP_ONLY(fp_draw_sync(t, FP_ANY_SYNC)),
                                 .layout = FP_SPACED,
                                 .spacing = FP_STAGGERED,
                                 .takes_turns = true};
    recipe.derived = FP_ORIGIN << fp_enumerate(t, 3);
    recipe.pairing = fp_choose_pairing_for(t, MPI_SUM, FP_COMPLEX);
    recipe.units = fp_draw_between(t, 2, 12);
    fp_play_transfer(t, recipe);
}

/* Any of those with any operation and length, on several sides, and with other options. */
FP_TEST(mixed, spacing_with_other_options, "5.1.7", .cases = 120, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = BULK_CALLS, .layout = FP_SPACED};
    recipe.spacing = (fp_spacing)fp_enumerate(t, FP_SPACINGS);
    recipe.derived = (unsigned)fp_draw_between(t, FP_ORIGIN, FP_ALL_SIDES);
    recipe.most_bytes = recipe.spacing != FP_WIDE && fp_one_in(t, 2) ? FP_MEDIUM : FP_TINY;
    recipe.pairing =
        fp_one_in(t, 2) ? fp_choose_pairing(t, FP_FOR_ACCUMULATE) : fp_choose_everyday_pairing(t);
    recipe.options = fp_draw_options(t, 6, FP_ORDERED_CHAINS);
    if (recipe.spacing == FP_STATIONARY) {
        recipe.derived = FP_ORIGIN;
        recipe.calls &= ~(unsigned)FP_GETS;
    } else if (recipe.derived == FP_RESULT) {
        recipe.calls = FP_GET_ACCUMULATES;
    }
    fp_play_transfer(t, recipe);
}

/* The last fragment is full, whatever power of two a library cuts by. */
FP_TEST(mixed, whole_fragments, "12.3", .cases = 24, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(fp_enumerate(t, FP_FETCH_AND_OP))};
    int bytes = (64 << 10 << 2 * fp_enumerate(t, 3)) / fp_crowding(t);
    recipe.pairing = fp_choose_everyday_pairing(t);
    recipe.units = bytes / (int)recipe.pairing.basic->extent;
    fp_play_transfer(t, recipe);
}

/* A library that cuts by whole items finds none that fits. */
FP_TEST(mixed, one_long_item, "12.3", .cases = 8, .min_ranks = 2, .pairwise = true)
{
    enum { BYTES = 288 << 10 };
    fp_transfer_recipe recipe = {.calls = FP_PLAIN_CALLS | FP_ONLY(FP_GET_ACCUMULATE),
                                 .layout = FP_ONE_ITEM,
                                 .takes_turns = true};
    recipe.derived = fp_enumerate(t, 2) ? FP_TARGET : FP_ORIGIN | FP_RESULT;
    recipe.pairing = fp_choose_everyday_pairing(t);
    recipe.units = BYTES / fp_crowding(t) / (int)recipe.pairing.basic->extent + fp_draw(t, 100);
    fp_play_transfer(t, recipe);
}

/* As when an empty vector's data is given. */
FP_TEST(mixed, null_for_no_elements, "12.3", .cases = 48, .pairwise = true)
{
    fp_access_recipe recipe = {
        .call = (fp_call)fp_enumerate(t, FP_FETCH_AND_OP), .op = MPI_SUM, .is_empty = true};
    fp_window *window = fp_open_cells(t, 1, 1);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync(t, fp_syncs_for(recipe.call) & ~FP_ONLY(FP_FLUSH));
    recipe.is_local = window->comm.size == 1;
    fp_access *access = fp_draw_access(t, recipe);

    fp_access_in_an_epoch(t, access, window, sync, (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cell", 1);
}

static void play_any_pairing(fp_case *t, unsigned options)
{
    fp_play_transfer(t, (fp_transfer_recipe){.calls = BULK_CALLS,
                                             .pairing = fp_choose_pairing(t, FP_FOR_ACCUMULATE),
                                             .most_bytes = FP_MEDIUM,
                                             .options = options});
}

/* Zeroes invite short cuts that are right only for a sum. */
FP_TEST(mixed, blank_buffers, "12.3", .cases = 100, .pairwise = true)
{
    fp_blank_buffers(t);
    play_any_pairing(t, 0);
}

/* What other tests try one at a time. */
FP_TEST(mixed, options_together, "12.3", .cases = 200)
{
    if (fp_one_in(t, 4))
        fp_skew_buffers(t);
    fp_epochs_recipe recipe = {.syncs = FP_ONLY(fp_draw_sync(t, FP_ANY_SYNC)), .most_epochs = 2};
    recipe.options = fp_draw_options(t, 3, 0);
    recipe.most_bytes = fp_one_in(t, 4) ? FP_MEDIUM : FP_TINY;
    recipe.has_derived_types = fp_one_in(t, 2);
    fp_play_epochs(t, recipe);
}

FP_TEST(mixed, skewed_buffers, "12.3", .cases = 60, .pairwise = true)
{
    fp_skew_buffers(t);
    play_any_pairing(t, FP_SKEWED_REGIONS);
}

/* A library may update a narrow element through the word that holds it, or copy by words. */
FP_TEST(mixed, skewed_narrow_elements, "12.3", .cases = 60, .pairwise = true)
{
    const MPI_Datatype types[] = {MPI_UNSIGNED_CHAR, MPI_SHORT, MPI_INT};
    const MPI_Op ops[] = {MPI_SUM, MPI_BOR, MPI_REPLACE};
    fp_call call = (fp_call)fp_enumerate(t, FP_CALLS);
    fp_pairing pairing = {.basic = fp_find_basic(types[fp_enumerate(t, FP_LENGTH(types))])};
    pairing.op = fp_find_op(ops[fp_draw(t, FP_LENGTH(ops))]);
    fp_param_basic(t, pairing.basic);
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_ONLY(call),
                                             .pairing = pairing,
                                             .most_bytes = call < FP_FETCH_AND_OP ? FP_TINY : 0,
                                             .options = FP_SKEWED_REGIONS});
}

/* Networks move long data directly only from some addresses, and the rest by another path. */
FP_TEST(mixed, long_skewed_bytes, "12.3", .cases = 48, .min_ranks = 2, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(fp_enumerate(t, FP_FETCH_AND_OP)),
                                 .pairing = {fp_find_op(MPI_BXOR), fp_find_basic(MPI_BYTE)},
                                 .options = FP_SKEWED_REGIONS};
    fp_param_basic(t, recipe.pairing.basic);
    if (fp_enumerate(t, 2))
        fp_skew_buffers(t);
    recipe.units = fp_draw_pipelined_elements(t, 1);
    fp_play_transfer(t, recipe);
}

FP_TEST(mixed, buffers_in_another_window, "12.3", .cases = 144, .pairwise = true)
{
    fp_sync sync = (fp_sync)fp_enumerate(t, FP_SYNCS);
    if (fp_keep_buffers_in_a_window(t))
        fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(sync), .most_epochs = 6});
}

FP_TEST(mixed, far_displacements, "12.3.1", .cases = 36, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_ANY_SYNC)),
                                         .most_epochs = 2,
                                         .options = FP_FAR_REGIONS});
}

/* A rank's exposure epoch doesn't limit its own access, to windows that aren't exposed. */
FP_TEST(mixed, locks_while_exposed, "12.5.3", .cases = 32, .min_ranks = 2)
{
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    const int *order = fp_draw_permutation(t, window->comm.size);
    int exposed = order[0], origin = order[1], locked = order[window->comm.size - 1];
    int type = fp_choose_flag(t, "exclusive", 2) ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED;
    int rank = window->comm.rank, value = rank + 1;
    FP_DESCRIBE(t, "rank %d posts to rank %d, and locks rank %d before it waits", exposed, origin,
                locked);
    MPI_Win win = window->handle;

    if (rank == exposed) {
        fp_post_to(window, origin);
        FP_CALL(MPI_Win_lock(type, locked, 0, win));
        FP_CALL(MPI_Put(&value, 1, MPI_INT, locked, fp_cell(window, locked, 0), 1, MPI_INT, win));
        FP_CALL(MPI_Win_unlock(locked, win));
        FP_CALL(MPI_Win_wait(win));
    } else if (rank == origin) {
        fp_start_on(window, exposed);
        FP_CALL(MPI_Put(&value, 1, MPI_INT, exposed, fp_cell(window, exposed, 0), 1, MPI_INT, win));
        FP_CALL(MPI_Win_complete(win));
    }

    fp_observe_cells(t, window, "cell", 1);
}
