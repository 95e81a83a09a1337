/* Operations in a row, where a library may carry over from one what doesn't hold for the next. */
#include "fencepost.h"

#include <string.h>

enum { DISTANCES = 3 };

typedef struct {
    fp_call call;
    int op, type, distance, origin_step, target_step;
} manner;

static const fp_call calls[] = {FP_PUT, FP_GET, FP_ACCUMULATE, FP_GET_ACCUMULATE, FP_FETCH_AND_OP};

static void change_one_thing(fp_case *t, manner *m)
{
    switch (fp_draw(t, 10)) {
    case 1:
        m->call = calls[fp_draw(t, FP_LENGTH(calls))];
        break;
    case 2:
        m->op = fp_draw(t, 4);
        break;
    case 3:
        m->type = fp_draw(t, 3);
        break;
    case 4:
        m->distance = fp_draw(t, DISTANCES);
        break;
    case 5:
        m->origin_step = fp_draw_between(t, 1, 2);
        break;
    case 6:
        m->target_step = fp_draw_between(t, 1, 2);
        break;
    default:
        break;
    }
}

static int bits_of(float number)
{
    int bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void operate(fp_case *t, const fp_window *window, manner m, int cell, int *value,
                    int *result)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_MIN, MPI_REPLACE};
    const MPI_Datatype types[] = {MPI_INT, MPI_UNSIGNED, MPI_FLOAT};
    MPI_Op op = ops[m.op];
    MPI_Datatype type = types[m.type];
    int target = (window->comm.rank + m.distance) % window->comm.size;
    MPI_Aint place = fp_cell(window, target, cell);
    MPI_Win win = window->handle;
    *value = type == MPI_FLOAT ? bits_of((float)cell) : op == MPI_SUM || cell % 2 ? cell : -cell;
    fp_param(t, "call", fp_call_names[m.call]);
    fp_param(t, "op", fp_find_op(op)->name);
    fp_param_basic(t, fp_find_basic(type));
    FP_DESCRIBE(t, "%s(%s, %s) on cell %d, %d ranks on", fp_call_names[m.call],
                fp_find_op(op)->name, fp_find_basic(type)->name, cell, m.distance);
    if (m.call == FP_PUT)
        FP_CALL(MPI_Put(value, 1, type, target, place, 1, type, win));
    else if (m.call == FP_GET)
        FP_CALL(MPI_Get(result, 1, type, target, place, 1, type, win));
    else if (m.call == FP_ACCUMULATE)
        FP_CALL(MPI_Accumulate(value, 1, type, target, place, 1, type, op, win));
    else if (m.call == FP_GET_ACCUMULATE)
        FP_CALL(
            MPI_Get_accumulate(value, 1, type, result, 1, type, target, place, 1, type, op, win));
    else
        FP_CALL(MPI_Fetch_and_op(value, result, type, target, place, op, win));
}

static void flush_and_observe(fp_case *t, const fp_window *window, bool all, const int *results,
                              int cells)
{
    fp_param(t, "sync", fp_sync_names[FP_LOCK_ALL]);
    fp_param(t, "completion", all ? "flush_all" : "flush");
    FP_DESCRIBE(t, "under lock-all, and looked at after %s",
                all ? "a flush of all" : "a flush of each");
    if (all)
        FP_CALL(MPI_Win_flush_all(window->handle));
    for (int distance = 0; !all && distance < DISTANCES; distance++)
        FP_CALL(MPI_Win_flush((window->comm.rank + distance) % window->comm.size, window->handle));
    fp_observe_ints(t, "results after the flush", results, cells);
    FP_CALL(MPI_Barrier(window->comm.handle));
    FP_CALL(MPI_Win_sync(window->handle));
    fp_observe_ints(t, "cells after the flush", fp_own_cells(window), cells);
}

/* Each is on a cell of its own, and could be merged with the one before but for one difference. */
FP_TEST(sequences, almost_alike, "12.3", .cases = 140)
{
    int count = fp_choose_int(t, "calls", 2, 40), cells = 2 * count + 1;
    fp_window *window = fp_open_cells(t, 1, cells);
    if (!window)
        return;
    fp_lock_own(window);
    for (int i = 0; i < cells; i++) /* harmless as any of the types */
        fp_own_cells(window)[i] = bits_of((float)(cells - i + window->comm.rank));
    fp_unlock_own(window);
    FP_CALL(MPI_Barrier(window->comm.handle));
    bool flushes = fp_choose_flag(t, "flushes", 3), flushes_all = flushes && fp_one_in(t, 2);
    fp_sync sync = flushes ? FP_LOCK_ALL : fp_choose_open_sync(t);
    bool descends = fp_choose_flag(t, "descends", 4);
    manner m = {.call = calls[fp_draw(t, FP_LENGTH(calls))],
                .distance = 1,
                .origin_step = 1,
                .target_step = 1};
    int *values = fp_alloc_ints(t, cells), *results = fp_alloc_ints(t, cells);

    fp_begin_open_epoch(window, sync);
    for (int i = 0, from = 0, to = 0; i < count; i++, from += m.origin_step, to += m.target_step) {
        operate(t, window, m, descends ? cells - 1 - to : to, &values[from], &results[from]);
        change_one_thing(t, &m);
    }
    if (flushes)
        flush_and_observe(t, window, flushes_all, results, cells);
    fp_end_open_epoch(window, sync);

    fp_observe_ints(t, "results", results, cells);
    fp_observe_cells(t, window, "cells", cells);
}

/* The same call with the same arguments, but the memory holds something new each time. */
FP_TEST(sequences, one_buffer_again_and_again, "12.3.1", .cases = 24, .pairwise = true)
{
    enum { ROUNDS = 3, TARGETS = 2 };
    int length = 1 + fp_choose_elements(t, sizeof(int), FP_MEDIUM);
    fp_window *window = fp_open_cells(t, 1, TARGETS * length);
    if (!window)
        return;
    bool is_strided = fp_choose_flag(t, "strided", 2),
         accumulates = fp_choose_flag(t, "accumulates", 2);
    fp_type *cell = fp_basic_type(t, fp_find_basic(MPI_INT));
    fp_layout layout = {cell, length};
    if (is_strided)
        layout = (fp_layout){fp_strided_type(t, FP_VECTOR, cell, length, 1, 2 * cell->extent), 1};
    FP_DESCRIBE(t, "%d rounds of refilling %s, writing it to two ranks and reading it back", ROUNDS,
                fp_layout_text(t, layout));
    fp_buffer out = fp_make_buffer(t, "origin buffer", layout, FP_ANY_VALUES, 0);
    fp_buffer in = fp_make_buffer(t, "buffer read into", layout, FP_ANY_VALUES, 0);
    MPI_Win win = window->handle;

    FP_CALL(MPI_Win_lock_all(0, win));
    for (int round = 0; round < ROUNDS; round++) {
        fp_fill(t, &out, ROUNDS * window->comm.rank + round);
        int target = 0;
        MPI_Aint place = 0;
        for (int i = 0; i < TARGETS; i++) {
            target = (window->comm.rank + TARGETS - i) % window->comm.size;
            place = fp_cell(window, target, i * length);
            if (accumulates)
                FP_CALL(MPI_Accumulate(out.base, out.count, out.type, target, place, length,
                                       MPI_INT, MPI_BXOR, win));
            else
                FP_CALL(
                    MPI_Put(out.base, out.count, out.type, target, place, length, MPI_INT, win));
        }
        FP_CALL(MPI_Win_flush_all(win));
        FP_CALL(MPI_Get(in.base, in.count, in.type, target, place, length, MPI_INT, win));
        FP_CALL(MPI_Win_flush(target, win));
        fp_observe(t, &in);
    }
    FP_CALL(MPI_Win_unlock_all(win));

    fp_observe_cells(t, window, "cells", TARGETS * length);
}

typedef enum {
    ANOTHER_WINDOW,
    DUPLICATE,
    COLLECTIVE,
    HINTS,
    ATTACHMENT,
    OWN_FLUSH,
    INTERLUDES
} interlude;

static void pass_the_time(fp_case *t, const fp_window *window, interlude kind)
{
    fp_comm comm = window->comm;
    if (kind == ANOTHER_WINDOW) {
        fp_free_window(t, fp_open_second_window(t, window));
    } else if (kind == DUPLICATE) {
        MPI_Comm copy;
        FP_CALL(MPI_Comm_dup(comm.handle, &copy));
        FP_CALL(MPI_Comm_free(&copy));
    } else if (kind == HINTS) {
        MPI_Info info = fp_make_unknown_hint();
        FP_CALL(MPI_Win_set_info(window->handle, info));
        FP_CALL(MPI_Info_free(&info));
    } else if (kind == ATTACHMENT && window->flavour == FP_DYNAMIC) {
        int *piece = fp_alloc_ints(t, 1);
        FP_CALL(MPI_Win_attach(window->handle, piece, sizeof *piece));
        FP_CALL(MPI_Win_detach(window->handle, piece));
    } else if (kind == OWN_FLUSH) {
        FP_CALL(MPI_Win_flush(comm.rank, window->handle));
        FP_CALL(MPI_Win_sync(window->handle));
    } else {
        int sum = 0;
        FP_CALL(MPI_Allreduce(&comm.rank, &sum, 1, MPI_INT, MPI_SUM, comm.handle));
        fp_observe_int(t, "the sum of the ranks", sum);
    }
}

/* A window has channels of its own, and an epoch outlasts whatever else its ranks do. */
FP_TEST(sequences, other_calls_within_an_epoch, "12.2", .cases = 96, .pairwise = true)
{
    enum { CALLS = FP_LENGTH(calls), CELLS = 2 * CALLS };
    static const char *const names[INTERLUDES] = {"another_window", "duplicate",  "collective",
                                                  "hints",          "attachment", "own_flush"};
    interlude kind = (interlude)fp_enumerate_name(t, "interlude", names, INTERLUDES);
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int got = -1, *values = fp_alloc_ints(t, CELLS), *results = fp_alloc_ints(t, CELLS);
    FP_DESCRIBE(t, "%s halfway; a wildcard receive is pending throughout", names[kind]);
    MPI_Request pending;
    FP_CALL(MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm.handle, &pending));
    fp_open_planned_cells(t, window, CELLS + 1);
    fp_sync sync = kind == OWN_FLUSH ? FP_LOCK_ALL : fp_choose_open_sync(t);
    int count = fp_choose_int(t, "calls", 2, CELLS), first = fp_draw(t, CALLS);
    for (int i = 0; i < CELLS; i++)
        results[i] = -1;

    fp_begin_open_epoch(window, sync);
    for (int i = 0; i < count; i++) {
        if (i == count / 2)
            pass_the_time(t, window, kind);
        manner m = {.call = calls[(first + i) % CALLS], .distance = 1};
        operate(t, window, m, CELLS - i, &values[i], &results[i]);
    }
    fp_end_open_epoch(window, sync);

    fp_observe_ints(t, "results", results, CELLS);
    fp_observe_cells(t, window, "cells", CELLS + 1);
    fp_free_window(t, window);
    FP_CALL(MPI_Send(&comm.rank, 1, MPI_INT, (comm.rank + 1) % comm.size, 0, comm.handle));
    FP_CALL(MPI_Wait(&pending, MPI_STATUS_IGNORE));
    fp_observe_int(t, "the message", got);
}

/* As when a rank's share of an array is empty: the displacement is where the window ends. */
FP_TEST(sequences, nothing_at_the_end, "12.3", .cases = 48, .pairwise = true)
{
    fp_call call = FP_PUT + fp_enumerate(t, FP_GET_ACCUMULATE - FP_PUT + 1);
    fp_flavour flavour = fp_use_flavour(t, (fp_flavour)fp_enumerate(t, FP_DYNAMIC));
    fp_window *window = fp_choose_window(t, flavour, 1, FP_USES_LOCKS);
    if (!window)
        return;
    window->style = FP_TIDY_WINDOW;
    fp_open_zeroed_window(t, window, fp_choose_flag(t, "has_memory", 2) ? sizeof(max_align_t) : 0);
    int target = (window->comm.rank + 1) % window->comm.size, *values = fp_alloc_ints(t, 2);
    MPI_Aint end = fp_disp(window, target, window->bytes);
    MPI_Win win = window->handle;
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_param(t, "call", fp_call_names[call]);
    bool is_null = fp_choose_flag(t, "null_buffers", 2);
    FP_DESCRIBE(t, "%s of no ints%s, at the end of %zu bytes", fp_call_names[call],
                is_null ? " at NULL" : "", window->bytes);
    values[0] = values[1] = 1;
    int *origin = is_null ? NULL : values, *result = is_null ? NULL : values + 1;

    fp_begin_epoch_to(window, sync, target);
    if (call == FP_PUT)
        FP_CALL(MPI_Put(origin, 0, MPI_INT, target, end, 0, MPI_INT, win));
    else if (call == FP_GET)
        FP_CALL(MPI_Get(origin, 0, MPI_INT, target, end, 0, MPI_INT, win));
    else if (call == FP_ACCUMULATE)
        FP_CALL(MPI_Accumulate(origin, 0, MPI_INT, target, end, 0, MPI_INT, MPI_SUM, win));
    else
        FP_CALL(MPI_Get_accumulate(origin, 0, MPI_INT, result, 0, MPI_INT, target, end, 0, MPI_INT,
                                   MPI_SUM, win));
    fp_end_epoch_to(window, sync, target);

    fp_observe_ints(t, "origin buffers", values, 2);
    fp_observe_cells(t, window, "cells", (int)(window->bytes / sizeof(int)));
}

/* A library may take an address within a window for one that needs no copy, or no registration. */
FP_TEST(sequences, origin_within_the_window, "12.3", .cases = 160, .pairwise = true)
{
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_buffers = true};
    recipe.call = (fp_call)fp_enumerate(t, FP_CALLS);
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    bool is_long = fp_enumerate(t, 2) && recipe.call < FP_FETCH_AND_OP;
    int origin = fp_draw(t, comm.size), target = fp_draw(t, comm.size);
    if (is_long && target == origin)
        target = (origin + 1) % comm.size;
    fp_sync sync =
        recipe.call < FP_PUT ? fp_choose_sync(t, FP_ONLY(FP_LOCK_ALL)) : fp_choose_open_sync(t);
    recipe.longest = 1 + fp_draw_elements(t, sizeof(int), FP_MEDIUM);
    if (is_long)
        recipe.shortest = recipe.longest = fp_draw_pipelined_elements(t, sizeof(int));
    recipe.is_local = origin == target;
    fp_access *access = fp_draw_access(t, recipe);
    int lead = fp_one_in(t, 4) ? 0 : fp_draw_between(t, 1, access->count);
    int buffers = lead + 2 * access->count, total = buffers + access->end;
    FP_DESCRIBE(t,
                "rank %d's cells from %d to before %d are its buffers; rank %d's count from there",
                origin, lead, buffers, target);
    fp_open_planned_cells(t, window, total);
    bool flushes = sync == FP_LOCK_ALL && !fp_one_in(t, 3);
    fp_flush_kind flush =
        flushes ? fp_note_flush(t, FP_FLUSH_LOCAL + fp_one_in(t, 3)) : FP_FLUSH_LOCAL;
    access->first += buffers;
    access->values = fp_own_cells(window) + lead;
    /* In the separate model, a store to a window conflicts with any update of it. */
    if (origin != target || (FP_ONLY(recipe.call) & FP_GETS))
        access->fetched = access->values + access->count;
    fp_lock_own(window);
    for (int i = 0; i < total; i++)
        fp_own_cells(window)[i] = (i - buffers) * comm.size + comm.rank - target;
    fp_unlock_own(window);
    FP_CALL(MPI_Barrier(comm.handle));

    fp_begin_open_epoch(window, sync);
    if (comm.rank == origin)
        fp_issue_access(t, access, window, target);
    if (comm.rank == origin && flushes) {
        fp_flush(window, flush, target);
        fp_observe_access(t, access);
    }
    fp_await_access(access);
    fp_end_open_epoch(window, sync);

    fp_observe_cells(t, window, "cells", total);
    if (comm.rank == origin)
        fp_observe_access(t, access);
}

/* As a layer over MPI does it: one buffer is filled anew as soon as the last call is done with it,
 * while that may still be on its way. */
FP_TEST(sequences, refill_after_local_completion, "12.5.4", .cases = 48, .pairwise = true)
{
    enum { MOST_ROUNDS = 6 };
    fp_access_recipe recipe = {.call = (fp_call)fp_enumerate(t, FP_FETCH_AND_OP)};
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync(t, FP_PASSIVE_SYNCS & ~FP_ONLY(FP_FLUSH));
    bool flushes = recipe.call >= FP_PUT || fp_one_in(t, 3);
    fp_flush_kind flush =
        flushes ? fp_note_flush(t, FP_FLUSH_LOCAL + fp_draw(t, 2)) : FP_FLUSH_LOCAL;
    recipe.op = fp_one_in(t, 2) ? MPI_SUM : MPI_REPLACE;
    recipe.longest = fp_draw_longest(t);
    recipe.is_local = window->comm.size == 1;
    fp_access *access = fp_draw_access(t, recipe);
    int rounds = fp_choose_int(t, "rounds", 2, MOST_ROUNDS);
    int step = FP_ONLY(recipe.call) & (FP_PUTS | FP_GETS) || fp_one_in(t, 2) ? access->end : 0;
    int cells = access->end + rounds * step, target = (window->comm.rank + 1) % window->comm.size;
    FP_DESCRIBE(t, "%d times, each %d cells further on", rounds, step);
    fp_open_planned_cells(t, window, cells);
    fp_number_cells(window, cells);

    fp_begin_epoch_to(window, sync, target);
    for (int round = 0; round < rounds; round++, access->first += step) {
        fp_issue_access(t, access, window, target);
        if (flushes)
            fp_flush(window, flush, target);
        fp_await_access(access);
        fp_observe_access(t, access);
        for (int i = 0; i < access->span; i++)
            access->fetched[i] = -++access->values[i];
    }
    fp_end_epoch_to(window, sync, target);

    fp_observe_access(t, access);
    fp_observe_cells(t, window, "cells", cells);
}

/* What a library has registered or planned for a buffer may be too short for its next use. */
FP_TEST(sequences, one_buffer_at_several_lengths, "12.3", .cases = 48, .pairwise = true)
{
    enum { ROUNDS = 3 };
    static const int least_ints[] = {3, 300, 6000};
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_buffers = true};
    recipe.call = (fp_call)fp_enumerate(t, FP_FETCH_AND_OP);
    recipe.has_dense_target = fp_enumerate(t, 2) || fp_one_in(t, 2);
    int least = 1 + least_ints[fp_enumerate(t, FP_LENGTH(least_ints))] / fp_crowding(t);
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 1);
    if (!window)
        return;
    recipe.is_local = window->comm.size == 1;
    fp_sync sync = fp_choose_sync(t, fp_syncs_for(recipe.call) & ~FP_ONLY(FP_FLUSH));
    static const int multiples[ROUNDS] = {2, 3, 1};
    fp_access *accesses[ROUNDS];
    FP_DESCRIBE(t, "or rather one for each of these, which share their buffers:");
    for (int i = 0; i < ROUNDS; i++) {
        recipe.shortest = recipe.longest = multiples[i] * least;
        accesses[i] = fp_draw_access(t, recipe);
    }
    int cells = ROUNDS * least * FP_LONGEST_STRIDE;
    fp_open_planned_cells(t, window, cells);
    fp_number_cells(window, cells);

    for (int i = 0; i < ROUNDS; i++) {
        accesses[i]->values = accesses[1]->values;
        accesses[i]->fetched = accesses[1]->fetched;
        fp_access_in_an_epoch(t, accesses[i], window, sync,
                              (window->comm.rank + 1) % window->comm.size);
    }

    fp_observe_cells(t, window, "cells", cells);
}

/* Pages that a library has mapped or registered serve again for ranges within them, and across
 * their ends. That holds for the window and for the buffers. */
FP_TEST(sequences, parts_of_an_earlier_range, "12.3", .cases = 64, .min_ranks = 2, .pairwise = true)
{
    enum { ROUNDS = 5, PAGE_CELLS = 1024, CELLS = 12 * PAGE_CELLS };
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_target = true, .has_dense_buffers = true};
    recipe.call = (fp_call)fp_enumerate(t, FP_FETCH_AND_OP);
    bool flushes = fp_enumerate(t, 2);
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    unsigned syncs = flushes ? FP_PASSIVE_SYNCS : fp_syncs_for(recipe.call);
    fp_sync sync = fp_choose_sync(t, syncs & ~FP_ONLY(FP_FLUSH));
    FP_DESCRIBE(t, "%s each of these, whose buffers are parts of one array:",
                flushes ? "with a flush after" : "or rather one for");
    int target = (window->comm.rank + 1) % window->comm.size;
    int *array = fp_alloc_ints(t, CELLS), *fetched = fp_alloc_ints(t, CELLS);
    for (int i = 0; i < CELLS; i++)
        array[i] = 7 * i + window->comm.rank;
    fp_open_planned_cells(t, window, CELLS);
    fp_number_cells(window, CELLS);

    int first_start = 0, first_cell = 0, first_count = CELLS;
    for (int round = 0; round < ROUNDS; round++) {
        recipe.shortest = round == 0 ? 2 * CELLS / 3 : PAGE_CELLS;
        recipe.longest = round == 0 || round == ROUNDS - 1 ? CELLS : CELLS / 4;
        fp_access *access = fp_draw_access(t, recipe);
        bool stays_within = round < ROUNDS - 2;
        int places = (stays_within ? first_count : CELLS) - access->count + 1;
        int start = stays_within * first_start + fp_draw(t, places);
        access->first = stays_within * first_cell + fp_draw(t, places);
        if (round == 0) {
            first_start = start;
            first_cell = access->first;
            first_count = access->count;
        }
        FP_DESCRIBE(t, "  but from cell %d, and from int %d of the array", access->first, start);
        access->values = array + start;
        access->fetched = fetched + start;
        if (round == 0 || !flushes)
            fp_begin_epoch_to(window, sync, target);
        fp_issue_access(t, access, window, target);
        if (round == ROUNDS - 1 || !flushes)
            fp_end_epoch_to(window, sync, target);
        else
            fp_flush(window, FP_FLUSH_ONE, target);
        fp_await_access(access);
        fp_observe_ints(t, "the array that is fetched into", fetched, CELLS);
    }

    fp_observe_cells(t, window, "cells", CELLS);
}
