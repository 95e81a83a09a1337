/* Accumulates that meet on some elements, though they start at other places and take other paths.
 */
#include "fencepost.h"

#include <string.h>

enum { MOST_RIVALS = 4 };

/* A lock that is chosen by the start address, the layout, the kind of epoch or the calls before
 * protects nothing. */
FP_TEST(atomics, overlapping_sums_lose_nothing, "12.7.1", .cases = 88, .min_ranks = 2)
{
    enum { ROUNDS = 9, TURNS = 3, LONGEST = 40 };
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int owner = fp_draw(t, comm.size), cells = 0;
    fp_access *own[TURNS] = {NULL};
    fp_sync own_lock = FP_LOCK_ALL;
    for (int rank = 0; rank < comm.size && rank < MOST_RIVALS; rank++) {
        FP_DESCRIBE(t, "rank %d, %d times in turn to rank %d:", rank, ROUNDS, owner);
        fp_sync lock = fp_choose_sync(t, FP_ONLY(FP_LOCK_ALL) | FP_ONLY(FP_LOCK_SHARED));
        own_lock = rank == comm.rank ? lock : own_lock;
        for (int turn = 0; turn < TURNS; turn++) {
            fp_access_recipe recipe = {.op = MPI_SUM,
                                       .longest = LONGEST,
                                       .covered = LONGEST,
                                       .number = rank,
                                       .is_local = rank == owner};
            recipe.call =
                fp_draw_call(t, FP_ACCUMULATES | FP_GET_ACCUMULATES | FP_ONLY(FP_FETCH_AND_OP));
            fp_access *access = fp_draw_access(t, recipe);
            cells = access->end > cells ? access->end : cells;
            own[turn] = rank == comm.rank ? access : own[turn];
        }
    }
    fp_open_planned_cells(t, window, cells);

    if (own[0]) {
        fp_begin_epoch_to(window, own_lock, owner);
        for (int round = 0; round < ROUNDS; round++) {
            fp_issue_access(t, own[round % TURNS], window, owner);
            fp_await_access(own[round % TURNS]);
            FP_CALL(MPI_Win_flush(owner, window->handle));
        }
        fp_end_epoch_to(window, own_lock, owner);
    }

    fp_observe_cells(t, window, "cells", cells);
}

/* Every byte of a written element is the same, and so must be every byte of one that is read. */
static void check_whole_reads(fp_case *t, const fp_basic *basic)
{
    enum { ROUNDS = 12, MOST_ELEMENTS = 600 };
    fp_window *window =
        fp_choose_window(t, fp_enumerate_flavour(t), 2, FP_USES_LOCKS | FP_USES_NO_OP);
    if (!window)
        return;
    int count = fp_choose_int(t, "elements", 1, fp_one_in(t, 2) ? MOST_ELEMENTS : 2);
    int owner = fp_draw(t, window->comm.size), rank = window->comm.rank;
    size_t extent = basic->extent, bytes = (size_t)count * extent;
    fp_param_basic(t, basic);
    FP_DESCRIBE(
        t, "even ranks replace rank %d's %d × %s by MPI_Accumulate; odd ones read with MPI_NO_OP",
        owner, count, basic->name);
    window->granule = window->alignment = extent;
    window->style = FP_TIDY_WINDOW;
    fp_open_zeroed_window(t, window, bytes);
    unsigned char *data = fp_alloc(t, bytes, 1);
    MPI_Aint place = fp_disp(window, owner, 0);
    MPI_Datatype type = basic->handle;
    MPI_Win win = window->handle;

    FP_CALL(MPI_Win_lock_all(0, win));
    for (int round = 0; round < ROUNDS && rank < MOST_RIVALS; round++) {
        memset(data, 1 + rank * ROUNDS + round, bytes);
        if (rank % 2 == 0)
            FP_CALL(MPI_Accumulate(data, count, type, owner, place, count, type, MPI_REPLACE, win));
        else
            FP_CALL(MPI_Get_accumulate(NULL, 0, type, data, count, type, owner, place, count, type,
                                       MPI_NO_OP, win));
        FP_CALL(MPI_Win_flush(owner, win));
        for (size_t at = 0; at < bytes; at += extent)
            FP_CHECK(t, memcmp(data + at, data + at + 1, extent - 1) == 0,
                     "element %zu is read with parts of two values", at / extent);
    }
    FP_CALL(MPI_Win_unlock_all(win));
}

FP_TEST(atomics, replacements_are_read_whole, "12.7.1", .cases = 64, .min_ranks = 2)
{
    const MPI_Datatype types[] = {MPI_INT, MPI_INT64_T, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX};
    check_whole_reads(t, fp_find_basic(types[fp_enumerate(t, FP_LENGTH(types))]));
}

/* Atomicity is promised both for a predefined type and for each basic element, of which this has
 * two. */
FP_TEST(atomics, pairs_are_read_whole, "12.7.1", .cases = 8, .min_ranks = 2, .advisory = true)
{
    check_whole_reads(t, fp_find_basic(MPI_2INT));
}

/* The ranks go through the elements in step, from byte `shift` on, and each updates each once. */
static void update_in_step(fp_case *t, fp_pairing pairing, size_t shift)
{
    enum { CALLS = 3, ELEMENTS = 8 * CALLS };
    fp_param(t, "op", pairing.op->name);
    fp_window *window = fp_choose_window(t, fp_choose_flavour(t), 2, FP_USES_LOCKS);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int rivals = comm.size < MOST_RIVALS ? comm.size : MOST_RIVALS, owner = fp_draw(t, comm.size);
    for (int i = 0; i < CALLS; i++)
        fp_param(t, "call", fp_call_names[FP_ACCUMULATE + i]);
    FP_DESCRIBE(t,
                "%s on each of rank %d's %d × %s, by MPI_Accumulate, MPI_Get_accumulate and "
                "MPI_Fetch_and_op in turn",
                pairing.op->name, owner, ELEMENTS, pairing.basic->name);
    fp_operands o = fp_open_operands(t, window, pairing, ELEMENTS + (shift > 0), rivals);
    MPI_Datatype handle = pairing.basic->handle;
    MPI_Op op = pairing.op->handle;
    MPI_Win win = window->handle;

    FP_CALL(MPI_Win_lock_all(0, win));
    FP_CALL(MPI_Win_sync(win));
    for (int i = 0; i < ELEMENTS; i++) {
        size_t at = shift + (size_t)i * pairing.basic->extent;
        void *origin = (char *)o.origin.base + at, *result = (char *)o.result.base + at;
        MPI_Aint place = fp_disp(window, owner, o.own.base_offset + at);
        int call = FP_ACCUMULATE + i / (ELEMENTS / CALLS);
        if (i % (ELEMENTS / CALLS) == 0)
            FP_CALL(MPI_Barrier(comm.handle));
        if (comm.rank >= rivals)
            continue;
        if (call == FP_ACCUMULATE)
            FP_CALL(MPI_Accumulate(origin, 1, handle, owner, place, 1, handle, op, win));
        else if (call == FP_GET_ACCUMULATE)
            FP_CALL(MPI_Get_accumulate(origin, 1, handle, result, 1, handle, owner, place, 1,
                                       handle, op, win));
        else
            FP_CALL(MPI_Fetch_and_op(origin, result, handle, owner, place, op, win));
    }
    FP_CALL(MPI_Win_unlock_all(win));
    FP_CALL(MPI_Barrier(comm.handle));

    fp_lock_own(window);
    fp_observe(t, &o.own);
    fp_unlock_own(window);
}

/* Libraries choose between the processor's atomics, a loop of swaps and a lock by the operation,
 * the width and the call. */
FP_TEST(atomics, every_op_on_every_width, "12.7.1", .cases = 120, .min_ranks = 2)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MAX,  MPI_MIN, MPI_BAND,
                          MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR};
    const MPI_Datatype types[] = {MPI_INT8_T,  MPI_SHORT, MPI_INT,
                                  MPI_INT64_T, MPI_FLOAT, MPI_DOUBLE};
    fp_pairing pairing = {.op = fp_find_op(ops[fp_enumerate(t, FP_LENGTH(ops))])};
    int type = fp_enumerate(t, FP_LENGTH(types));
    pairing.basic = fp_find_basic(
        types[pairing.op->groups & fp_find_basic(types[type])->group ? type : type - 2]);
    fp_param_basic(t, pairing.basic);
    update_in_step(t, pairing, 0);
}

/* A complex number may lie across two of the words that the processor's atomics work on. */
FP_TEST(atomics, complex_sums_across_words, "12.7.1", .cases = 24, .min_ranks = 2)
{
    fp_pairing pairing = {fp_find_op(MPI_SUM), fp_enumerate_basic(t, FP_COMPLEX)};
    FP_DESCRIBE(t, "the elements start half an element further on than this says:");
    update_in_step(t, pairing, pairing.basic->number_bytes);
}
