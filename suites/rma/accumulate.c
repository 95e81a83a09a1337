/* Accumulates combine each element once, by the operation asked for, and leave the gaps alone. */
#include "fencepost.h"

/* Draws an operation and a type, unless the recipe has them, and a call that takes them. */
static void play(fp_case *t, fp_transfer_recipe recipe)
{
    if (!recipe.pairing.op)
        recipe.pairing = fp_choose_pairing(t, FP_FOR_FETCH);
    bool must_fetch = recipe.pairing.op == fp_find_op(MPI_NO_OP) || recipe.derived == FP_RESULT;
    if (!recipe.calls)
        recipe.calls = FP_GET_ACCUMULATES | (must_fetch ? 0 : FP_ACCUMULATES);
    if (!recipe.most_bytes)
        recipe.most_bytes = FP_TINY;
    fp_play_transfer(t, recipe);
}

FP_TEST(accumulate, every_op_and_type, "12.3.4", .cases = 320, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.calls = FP_ACCUMULATES,
                                 .pairing = fp_enumerate_pairing(t, FP_FOR_ACCUMULATE)});
}

FP_TEST(accumulate, fetching_every_op_and_type, "12.3.4", .cases = 320, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.calls = FP_GET_ACCUMULATES,
                                 .pairing = fp_enumerate_pairing(t, FP_FOR_FETCH)});
}

/* One element, a few, and enough for a vectorised loop each have arithmetic of their own. */
FP_TEST(accumulate, every_op_on_vectors, "12.3.4", .cases = 480, .pairwise = true)
{
    static const fp_call calls[] = {FP_ACCUMULATE, FP_GET_ACCUMULATE, FP_RACCUMULATE,
                                    FP_RGET_ACCUMULATE};
    fp_pairing pairing = fp_enumerate_pairing(t, FP_FOR_ACCUMULATE);
    fp_window *window = fp_choose_window(t, fp_choose_flavour(t), 1, FP_USES_LOCKS);
    if (!window)
        return;
    int lengths[] = {1, 2, 0, 0}, total = 0;
    lengths[2] = fp_draw_between(t, 3, 8);
    lengths[3] = fp_draw_vector_elements(t);
    for (int i = 0; i < FP_LENGTH(lengths); i++)
        total += FP_LENGTH(calls) * lengths[i];
    for (int i = 0; i < FP_LENGTH(calls); i++)
        fp_param(t, "call", fp_call_names[calls[i]]);
    fp_param(t, "sync", fp_sync_names[FP_LOCK_ALL]);
    fp_param(t, "target", window->comm.size == 1 ? "self" : "other");
    FP_DESCRIBE(t,
                "%s on the next rank's %s, in pieces of %s; by MPI_Accumulate, then again by "
                "MPI_Get_accumulate and by their request forms",
                pairing.op->name, pairing.basic->name,
                fp_ints_text(t, lengths, FP_LENGTH(lengths)));
    fp_operands o = fp_open_operands(t, window, pairing, total, 1);

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    FP_CALL(MPI_Win_sync(window->handle));
    FP_CALL(MPI_Barrier(window->comm.handle));
    fp_combination next = {.op = pairing.op->handle, .type = pairing.basic->handle};
    for (int i = 0; i < FP_LENGTH(calls) * FP_LENGTH(lengths); i++) {
        next.call = calls[i / FP_LENGTH(lengths)];
        next.count = lengths[i % FP_LENGTH(lengths)];
        fp_apply_operands(window, &o, next);
        next.first_byte += (size_t)next.count * pairing.basic->extent;
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));
    FP_CALL(MPI_Barrier(window->comm.handle));

    fp_lock_own(window);
    fp_observe(t, &o.own);
    fp_unlock_own(window);
    fp_observe(t, &o.result);
}

/* A call on one element has arithmetic of its own, which must meet values of each sign and size. */
FP_TEST(accumulate, every_op_element_by_element, "12.3.4", .cases = 320, .pairwise = true)
{
    enum { ELEMENTS = 32 };
    fp_pairing pairing = fp_enumerate_pairing(t, FP_FOR_ACCUMULATE);
    fp_window *window = fp_choose_window(t, fp_choose_flavour(t), 1, 0);
    if (!window)
        return;
    fp_param(t, "call", fp_call_names[FP_FETCH_AND_OP]);
    fp_param_int(t, "elements", 1);
    FP_DESCRIBE(t, "MPI_Fetch_and_op(%s) on each of the next rank's %d × %s, between fences",
                pairing.op->name, ELEMENTS, pairing.basic->name);
    fp_operands o = fp_open_operands(t, window, pairing, ELEMENTS, 1);
    int target = (window->comm.rank + 1) % window->comm.size;
    fp_param(t, "target", target == window->comm.rank ? "self" : "other");

    FP_CALL(MPI_Win_fence(0, window->handle));
    for (size_t at = 0; at < ELEMENTS * pairing.basic->extent; at += pairing.basic->extent)
        FP_CALL(MPI_Fetch_and_op(
            (char *)o.origin.base + at, (char *)o.result.base + at, pairing.basic->handle, target,
            fp_disp(window, target, o.own.base_offset + at), pairing.op->handle, window->handle));
    FP_CALL(MPI_Win_fence(0, window->handle));

    fp_observe(t, &o.own);
    fp_observe(t, &o.result);
}

FP_TEST(accumulate, derived_every_op_and_type, "12.3.4", .cases = 400, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.pairing = fp_enumerate_pairing(t, FP_FOR_FETCH),
                                 .derived = FP_ALL_SIDES});
}

FP_TEST(accumulate, derived_origin, "12.3.4", .cases = 90, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.derived = FP_ORIGIN});
}

FP_TEST(accumulate, derived_target, "12.3.4", .cases = 90, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.derived = FP_TARGET});
}

FP_TEST(accumulate, derived_result, "12.3.4", .cases = 100, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.derived = FP_RESULT});
}

FP_TEST(accumulate, shuffled_blocks, "5.1.11", .cases = 63, .pairwise = true)
{
    unsigned side = FP_ORIGIN << fp_enumerate(t, 3);
    play(t, (fp_transfer_recipe){.calls =
                                     FP_GET_ACCUMULATES | (side == FP_RESULT ? 0 : FP_ACCUMULATES),
                                 .pairing = fp_choose_everyday_pairing(t),
                                 .layout = FP_SHUFFLED,
                                 .derived = side});
}

FP_TEST(accumulate, repeated_origin_blocks, "12.3.4", .cases = 56, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.pairing = fp_choose_everyday_pairing(t),
                                 .layout = FP_REPEATING,
                                 .derived = FP_ORIGIN});
}

FP_TEST(accumulate, types_come_and_go, "5.1.9", .cases = 20, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.pairing = fp_choose_everyday_pairing(t),
                                 .derived = FP_ALL_SIDES,
                                 .options = FP_FLEETING_TYPES});
}

/* Libraries cut these into pieces, and must not cut an element in two. */
FP_TEST(accumulate, longer_transfers, "12.3.4", .cases = 120, .pairwise = true)
{
    unsigned sides = fp_one_in(t, 2) ? FP_ALL_SIDES : 0;
    play(t, (fp_transfer_recipe){.most_bytes = FP_MEDIUM, .maybe_derived = sides});
}

/* Where a piece ends depends on the element's width, and may be in the middle of one. */
FP_TEST(accumulate, every_type_in_several_pieces, "12.3.4", .cases = 70, .min_ranks = 2,
        .pairwise = true)
{
    const fp_basic *basic = fp_enumerate_basic(t, FP_ANY_GROUP & ~FP_CHARACTER);
    const MPI_Op ops[] = {MPI_SUM, MPI_MAXLOC, MPI_BXOR, MPI_LXOR};
    fp_transfer_recipe recipe = {.calls = FP_ONLY(FP_ACCUMULATE) | FP_ONLY(FP_GET_ACCUMULATE),
                                 .pairing.basic = basic,
                                 .takes_turns = true};
    for (int i = 0; !recipe.pairing.op || !(recipe.pairing.op->groups & basic->group); i++)
        recipe.pairing.op = fp_find_op(ops[i]);
    recipe.units = fp_draw_pipelined_elements(t, basic->extent);
    fp_play_transfer(t, recipe);
}

FP_TEST(accumulate, megabytes, "12.3.4", .cases = 14, .pairwise = true)
{
    unsigned sides = fp_one_in(t, 5) ? FP_ALL_SIDES : 0;
    play(t, (fp_transfer_recipe){.most_bytes = FP_LARGE, .maybe_derived = sides});
}

/* Their size isn't their extent. */
FP_TEST(accumulate, pair_types, "6.9.4", .cases = 144, .pairwise = true)
{
    const MPI_Op ops[] = {MPI_MAXLOC, MPI_MINLOC, MPI_REPLACE, MPI_NO_OP};
    fp_pairing pairing = {.op = fp_find_op(ops[fp_enumerate(t, FP_LENGTH(ops))])};
    pairing.basic = fp_enumerate_basic(t, FP_PAIR);
    play(t, (fp_transfer_recipe){
                .pairing = pairing, .most_bytes = FP_MEDIUM, .maybe_derived = FP_ALL_SIDES});
}

FP_TEST(accumulate, type_freed_while_pending, "5.1.9", .cases = 60, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.pairing = fp_choose_everyday_pairing(t),
                                 .most_bytes = FP_MEDIUM,
                                 .derived = FP_ALL_SIDES,
                                 .options = FP_EARLY_TYPE_FREE});
}

/* The data only has to fit: in the target of an accumulate, and in the result of one that fetches.
 */
FP_TEST(accumulate, spare_room, "12.3.4", .cases = 60, .pairwise = true)
{
    unsigned sides = fp_one_in(t, 2) ? FP_ALL_SIDES : 0;
    play(t, (fp_transfer_recipe){.pairing = fp_choose_everyday_pairing(t),
                                 .maybe_derived = sides,
                                 .has_spare_room = true});
}

FP_TEST(accumulate, among_many_types, "12.3.4", .cases = 40, .pairwise = true)
{
    fp_hold_many_types(t);
    play(t, (fp_transfer_recipe){.pairing = fp_choose_everyday_pairing(t),
                                 .maybe_derived = FP_ALL_SIDES});
}

FP_TEST(accumulate, from_bottom, "12.3.4", .cases = 160, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.pairing = fp_choose_everyday_pairing(t),
                                 .maybe_derived = FP_ALL_SIDES,
                                 .options = FP_ABSOLUTE_ORIGINS});
}

FP_TEST(accumulate, no_op_ignores_origin, "12.3.4", .cases = 60, .pairwise = true)
{
    fp_pairing pairing = fp_choose_pairing_for(t, MPI_NO_OP, FP_C_INTEGER | FP_FLOATING);
    play(t, (fp_transfer_recipe){.pairing = pairing,
                                 .maybe_derived = FP_TARGET | FP_RESULT,
                                 .options = FP_NULL_UNUSED_ORIGINS});
}

FP_TEST(accumulate, from_all_ranks_at_once, "12.7.1", .cases = 120, .min_ranks = 2)
{
    unsigned sides = fp_one_in(t, 3) ? FP_ALL_SIDES : 0;
    play(t, (fp_transfer_recipe){.calls = FP_ACCUMULATES,
                                 .pairing = fp_choose_pairing(t, FP_FOR_REDUCE),
                                 .most_bytes = FP_MEDIUM,
                                 .maybe_derived = sides,
                                 .options = FP_CROWDED});
}

FP_TEST(accumulate, long_with_gaps, "12.3.4", .cases = 48, .pairwise = true, .enough_ranks = 3)
{
    unsigned side = fp_enumerate(t, 2) ? FP_TARGET : FP_ORIGIN;
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_ACCUMULATES | FP_GET_ACCUMULATES,
                                             .pairing = fp_choose_everyday_pairing(t),
                                             .layout = FP_LONG_GAPPED,
                                             .derived = side});
}

/* A library may send a long accumulate in pieces, each of which has to find its place and type. */
FP_TEST(accumulate, long_and_unusual, "12.3.4", .cases = 12, .min_ranks = 2, .pairwise = true)
{
    enum { LEAST_BYTES = 300 << 10, DIVISIBLE_BY = 60 };
    static const fp_transfer_recipe recipes[] = {
        {.options = FP_ORDERED_CHAINS},
        {.derived = FP_TARGET, .options = FP_EARLY_TYPE_FREE},
        {.derived = FP_RESULT}};
    fp_transfer_recipe recipe = recipes[fp_enumerate(t, FP_LENGTH(recipes))];
    recipe.pairing = fp_enumerate(t, 2) ? fp_choose_pairing_for(t, MPI_MAXLOC, FP_PAIR)
                                        : fp_choose_everyday_pairing(t);
    int least = LEAST_BYTES / fp_crowding(t) / (int)recipe.pairing.basic->extent / DIVISIBLE_BY;
    recipe.units = (least + fp_draw_between(t, 1, 20)) * DIVISIBLE_BY;
    recipe.layout = FP_UNLIKE_BLOCKS;
    play(t, recipe);
}

/* As for one field of an array of records: the sides have one count and size, but not one extent.
 */
FP_TEST(accumulate, long_padded, "12.3.4", .cases = 12, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 3)
{
    static const unsigned sides[] = {FP_ORIGIN, FP_TARGET, FP_RESULT, FP_ALL_SIDES};
    fp_transfer_recipe recipe = {.layout = FP_SPACED, .spacing = FP_PADDED};
    recipe.derived = sides[fp_enumerate(t, FP_LENGTH(sides))];
    recipe.calls =
        fp_enumerate(t, 2) || recipe.derived == FP_RESULT ? FP_GET_ACCUMULATES : FP_ACCUMULATES;
    /* Wide elements, since some libraries take long over each piece. */
    recipe.pairing = fp_choose_pairing_for(t, fp_one_in(t, 3) ? MPI_REPLACE : MPI_SUM, FP_COMPLEX);
    recipe.units = fp_draw_pipelined_elements(t, recipe.pairing.basic->extent);
    play(t, recipe);
}
