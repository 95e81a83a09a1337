/* Accumulates of Fortran's and C++'s predefined datatypes. */
#include "fencepost.h"
#include "foreign_types.h"

FP_TEST(other_languages, accumulates, "12.3.4", .cases = 600, .pairwise = true)
{
    fp_foreign_pairing type = fp_enumerate_foreign_pairing(t);
    if (fp_one_in(t, 5)) {
        type.op = fp_find_op(MPI_REPLACE);
        fp_param(t, "op", type.op->name);
    }
    fp_flavour flavour = fp_choose_flavour(t);
    fp_call call = FP_ACCUMULATE + fp_enumerate(t, FP_FETCH_AND_OP - FP_ACCUMULATE + 1);
    int count = call == FP_FETCH_AND_OP ? 1 : fp_draw_between(t, 1, 80);
    fp_param(t, "call", fp_call_names[call]);
    fp_param_int(t, "elements", count);
    fp_param_basic(t, type.twin);
    if (!fp_has_foreign_type(t, type.name, type.handle, type.twin->extent))
        return;
    fp_window *window = fp_choose_window(t, flavour, 1, 0);
    if (!window)
        return;
    FP_DESCRIBE(t, "%s(%s) of %d × %s to the next rank, between fences", fp_call_names[call],
                type.op->name, count, type.name);
    fp_operands o = fp_open_operands(t, window, (fp_pairing){type.op, type.twin}, count, 1);
    MPI_Datatype target_type = type.handle;
    bool is_wrapped = call != FP_FETCH_AND_OP && fp_choose_flag(t, "wrapped", 2);
    if (is_wrapped) {
        FP_DESCRIBE(t, "the target is one MPI_Type_contiguous of those");
        fp_type *row = fp_strided_type(t, FP_CONTIGUOUS, o.own.layout.type, 1, count, 0);
        fp_param_layout(t, "target", (fp_layout){row, 1});
        FP_CALL(MPI_Type_contiguous(count, type.handle, &target_type));
        FP_CALL(MPI_Type_commit(&target_type));
    }

    fp_apply_between_fences(window, &o,
                            (fp_combination){.call = call,
                                             .op = type.op->handle,
                                             .type = type.handle,
                                             .count = count,
                                             .row = is_wrapped ? &target_type : NULL});

    fp_observe(t, &o.own);
    fp_observe(t, &o.result);
    if (is_wrapped)
        FP_CALL(MPI_Type_free(&target_type));
}

/* The first swap fetches what the second then expects. */
FP_TEST(other_languages, swaps, "12.3.4", .cases = 64, .pairwise = true)
{
    fp_foreign_pairing type = fp_enumerate_foreign_type(t, FP_SWAPPABLE);
    fp_flavour flavour = fp_enumerate_flavour(t);
    fp_sync sync = fp_choose_sync(t, FP_ONLY(fp_enumerate(t, 2) ? FP_LOCK_ALL : FP_FENCE));
    fp_param(t, "call", fp_call_names[FP_COMPARE_AND_SWAP]);
    fp_param_basic(t, type.twin);
    if (!fp_has_foreign_type(t, type.name, type.handle, type.twin->extent))
        return;
    fp_window *window = fp_choose_window(t, flavour, 1, FP_USES_LOCKS);
    if (!window)
        return;
    FP_DESCRIBE(t, "MPI_Compare_and_swap of an %s of the next rank, and again in a second epoch",
                type.name);
    fp_operands o =
        fp_open_operands(t, window, (fp_pairing){fp_find_op(MPI_REPLACE), type.twin}, 1, 1);
    fp_buffer last = fp_make_buffer(t, "second result", o.result.layout, FP_ANY_VALUES, 0);
    int target = (window->comm.rank + 1) % window->comm.size;
    MPI_Aint place = fp_disp(window, target, o.own.base_offset);
    MPI_Win win = window->handle;

    fp_lock_own(window);
    fp_unlock_own(window);
    FP_CALL(MPI_Barrier(window->comm.handle));

    for (int round = 0; round < 2; round++) {
        fp_begin_open_epoch(window, sync);
        FP_CALL(MPI_Compare_and_swap(o.origin.base, round ? o.result.base : o.origin.base,
                                     round ? last.base : o.result.base, type.handle, target, place,
                                     win));
        fp_end_open_epoch(window, sync);
    }

    FP_CALL(MPI_Barrier(window->comm.handle));
    fp_lock_own(window);
    fp_observe(t, &o.own);
    fp_unlock_own(window);
    fp_observe(t, &last);
}

FP_TEST(other_languages, logicals, "12.3.4", .cases = 12, .pairwise = true)
{
    enum { COUNT = 4 };
    const fp_op *op = fp_enumerate_logical_op(t);
    fp_param(t, "call", fp_call_names[FP_ACCUMULATE]);
    if (!fp_has_foreign_type(t, "MPI_LOGICAL", MPI_LOGICAL, sizeof(int)))
        return;
    fp_window *window = fp_open_cells(t, 1, COUNT);
    if (!window)
        return;
    FP_DESCRIBE(t, "MPI_Accumulate(%s) of each pair of MPI_LOGICAL values", op->name);
    int *operands = fp_alloc_ints(t, COUNT), target = (window->comm.rank + 1) % window->comm.size;
    fp_lock_own(window);
    for (int i = 0; i < COUNT; i++) {
        operands[i] = i % 2;
        fp_own_cells(window)[i] = i / 2;
    }
    fp_unlock_own(window);

    fp_begin_open_epoch(window, FP_FENCE);
    FP_CALL(MPI_Accumulate(operands, COUNT, MPI_LOGICAL, target, fp_cell(window, target, 0), COUNT,
                           MPI_LOGICAL, op->handle, window->handle));
    fp_end_open_epoch(window, FP_FENCE);

    fp_observe_truths(t, "the cells", fp_own_cells(window), COUNT);
}

FP_TEST(other_languages, puts_and_gets, "12.3", .cases = 150, .pairwise = true)
{
    fp_transfer_recipe recipe = {
        .calls = FP_ONLY(FP_PUT) | FP_ONLY(FP_GET), .most_bytes = FP_TINY, .takes_turns = true};
    recipe.maybe_derived = fp_enumerate(t, 2) ? FP_ALL_SIDES : 0;
    recipe.pairing.basic = fp_choose_foreign_basic(t);
    if (recipe.pairing.basic)
        fp_play_transfer(t, recipe);
}
