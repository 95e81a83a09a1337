/* One call completes operations of every kind, each of which a library may keep its own count of.
 */
#include "fencepost.h"
#include "rma/endings.h"

enum { ONE, GAPPED, MEDIUM, LONG, SIZES };

/* The calls without a request. Libraries send those that replace or only read by other routes. */
static const struct {
    fp_call call;
    bool is_sum;
    int sizes; /* it has the first so many */
} routes[] = {{FP_PUT, false, SIZES},         {FP_GET, false, SIZES},
              {FP_ACCUMULATE, true, SIZES},   {FP_GET_ACCUMULATE, true, SIZES},
              {FP_ACCUMULATE, false, LONG},   {FP_GET_ACCUMULATE, false, 1},
              {FP_FETCH_AND_OP, true, 1},     {FP_FETCH_AND_OP, false, 1},
              {FP_COMPARE_AND_SWAP, false, 1}};
enum { KINDS = 4 * SIZES + LONG + 4 }; /* each route in each of its sizes */
enum { MOST_ACCESSES = KINDS * KINDS + 1, LONG_CELLS = 3000 };

typedef struct {
    fp_access *accesses[MOST_ACCESSES];
    int copies[MOST_ACCESSES]; /* of each, in an array */
    int count, cells;
    unsigned calls;
} medley;

static void add_to_medley(fp_case *t, medley *m, fp_access_recipe recipe, int copies)
{
    fp_access *access = fp_draw_access(t, recipe);
    access->first += m->cells;
    m->cells += copies * access->end;
    if (copies > 1)
        FP_DESCRIBE(t, "  %d times", copies);
    m->copies[m->count] = copies;
    m->accesses[m->count++] = copies > 1 ? fp_multiply_access(t, access, copies) : access;
    m->calls |= FP_ONLY(recipe.call);
}

/* Most of the calls, on one cell, with gaps and at times at length, each on cells of its own. */
static medley draw_medley(fp_case *t, unsigned calls)
{
    static const int sizes[] = {ONE, GAPPED, LONG};
    const int drawn = FP_LENGTH(sizes) * FP_CALLS;
    const MPI_Op ops[] = {MPI_SUM, MPI_SUM, MPI_REPLACE, MPI_MAX};
    medley m = {.count = 0};
    const int *order = fp_draw_permutation(t, drawn);
    for (int i = 0; i < drawn; i++) {
        int size = sizes[order[i] / FP_CALLS];
        fp_access_recipe recipe = {
            .call = (fp_call)(order[i] % FP_CALLS), .number = i, .has_gaps = size == GAPPED};
        if (!(calls & FP_ONLY(recipe.call)) || fp_one_in(t, 4) ||
            (size == LONG && !fp_one_in(t, 4)))
            continue;
        recipe.shortest = recipe.longest = size == LONG ? LONG_CELLS : 1 + 2 * size;
        recipe.has_dense_buffers = recipe.has_dense_target = size == LONG && !fp_one_in(t, 4);
        recipe.op = ops[fp_draw(t, FP_LENGTH(ops))];
        add_to_medley(t, &m, recipe, 1);
    }
    return m;
}

static void add_kind(fp_case *t, medley *m, int kind)
{
    static const int cells[SIZES] = {[ONE] = 1, [GAPPED] = 3, [MEDIUM] = 100, [LONG] = LONG_CELLS};
    int route = 0, size = kind;
    while (size >= routes[route].sizes)
        size -= routes[route++].sizes;
    fp_access_recipe recipe = {.call = routes[route].call, .op = MPI_SUM, .number = m->count};
    if (!routes[route].is_sum)
        recipe.op = recipe.call == FP_ACCUMULATE ? MPI_REPLACE : MPI_NO_OP;
    recipe.shortest = recipe.longest = 1 + (cells[size] - 1) / (size == LONG ? fp_crowding(t) : 1);
    recipe.has_gaps = size == GAPPED;
    recipe.has_dense_target = recipe.has_dense_buffers = size != GAPPED;
    add_to_medley(t, m, recipe, 1);
}

/* Each kind directly after each, in the order of a de Bruijn sequence. */
static medley draw_pairs(fp_case *t, unsigned calls)
{
    (void)calls;
    medley m = {.count = 0};
    const int *kinds = fp_draw_permutation(t, KINDS);
    int count = fp_most_calls(t, KINDS);
    for (int first = 0; first < count; first++) {
        add_kind(t, &m, kinds[first]);
        for (int second = first + 1; second < count; second++) {
            add_kind(t, &m, kinds[first]);
            add_kind(t, &m, kinds[second]);
        }
    }
    add_kind(t, &m, kinds[0]);
    return m;
}

/* Single cells go by queues of their own. */
static medley draw_words(fp_case *t, unsigned calls)
{
    enum { DOZENS = 70 };
    (void)calls;
    medley m = {.count = 0};
    const int *order = fp_draw_permutation(t, FP_CALLS - FP_PUT);
    for (int i = 0; i < FP_CALLS - FP_PUT; i++) {
        fp_access_recipe recipe = {.call = FP_PUT + order[i], .op = MPI_SUM, .number = i};
        add_to_medley(t, &m, recipe, fp_most_calls(t, recipe.call <= FP_GET ? DOZENS : 2));
    }
    return m;
}

/* Each call that takes a count, several times running, with more than libraries send at once. */
static medley draw_bursts(fp_case *t, unsigned calls)
{
    enum { CELLS = 4200 };
    medley m = {.count = 0};
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_target = true, .has_dense_buffers = true};
    recipe.shortest = recipe.longest = 1 + CELLS / fp_crowding(t);
    const int *order = fp_draw_permutation(t, FP_FETCH_AND_OP);
    for (int i = 0; i < FP_FETCH_AND_OP; i++) {
        recipe.call = (fp_call)order[i];
        int burst = calls & FP_ONLY(recipe.call) ? fp_draw_between(t, 2, 3) : 0;
        for (; burst > 0; burst--, recipe.number++)
            add_to_medley(t, &m, recipe, 1);
    }
    return m;
}

/* More of each call than a library has slots for: hundreds of short ones, and dozens to be packed.
 */
static medley draw_crowds(fp_case *t, unsigned calls)
{
    enum { SHORT_CELLS = 5, HUNDREDS = 260, DOZENS = 20 };
    medley m = {.count = 0};
    const int *order = fp_draw_permutation(t, FP_FETCH_AND_OP - FP_PUT);
    for (int i = 0; i < FP_FETCH_AND_OP - FP_PUT; i++) {
        fp_access_recipe recipe = {.call = FP_PUT + order[i],
                                   .op = MPI_SUM,
                                   .shortest = SHORT_CELLS,
                                   .longest = SHORT_CELLS};
        recipe.has_dense_target = recipe.has_dense_buffers = true;
        bool is_fetch = recipe.call == FP_GET_ACCUMULATE;
        add_to_medley(t, &m, recipe, fp_most_calls(t, is_fetch ? DOZENS : HUNDREDS));
        if (calls & FP_REQUEST_CALLS && fp_one_in(t, 4))
            recipe.call -= FP_PUT;
        recipe.has_dense_buffers = false;
        recipe.has_gapped_buffers = true;
        add_to_medley(t, &m, recipe, DOZENS);
    }
    return m;
}

/* Dozens that each need a handshake, three that are long enough to go over several links, and a
 * short one that could overtake them. */
static medley draw_long_crowds(fp_case *t, unsigned calls)
{
    enum { CELLS = 4 << 10, LONGEST_CELLS = 64 << 10 };
    static const struct {
        int cells, copies;
    } sizes[] = {{CELLS, 30}, {2 * CELLS, 3}, {LONGEST_CELLS, 1}, {LONGEST_CELLS / 4, 2}, {1, 1}};
    (void)calls;
    medley m = {.count = 0};
    fp_access_recipe recipe = {.has_dense_target = true, .has_dense_buffers = true};
    bool gets_first = fp_one_in(t, 2);
    for (int turn = 0; turn < 2; turn++) {
        recipe.call = turn == gets_first ? FP_PUT : FP_GET;
        for (int i = 0; i < FP_LENGTH(sizes); i++) {
            recipe.shortest = recipe.longest = 1 + sizes[i].cells / fp_crowding(t);
            add_to_medley(t, &m, recipe, sizes[i].copies);
        }
    }
    return m;
}

/* Each way to move or combine more than a packing buffer holds, with a gap at the target. */
static medley draw_long_splits(fp_case *t, unsigned calls)
{
    enum { HALF_CELLS = 8500 };
    medley m = {.count = 0};
    fp_access_recipe recipe = {
        .is_split = true, .has_dense_target = true, .has_dense_buffers = true};
    recipe.shortest = recipe.longest = 2 * (1 + HALF_CELLS / fp_crowding(t));
    for (fp_call call = FP_PUT; call < FP_FETCH_AND_OP; call++) {
        for (int replaces = 0; replaces <= (call >= FP_ACCUMULATE); replaces++, recipe.number++) {
            recipe.call = calls & FP_REQUEST_CALLS && fp_one_in(t, 2) ? call - FP_PUT : call;
            recipe.op = replaces ? MPI_REPLACE : MPI_SUM;
            add_to_medley(t, &m, recipe, 1);
        }
    }
    return m;
}

static void observe_origin(fp_case *t, const medley *m)
{
    for (int i = 0; i < m->count; i++) {
        fp_access all = *m->accesses[i];
        all.span *= m->copies[i];
        fp_observe_access(t, &all);
    }
    for (int i = 0; i < m->count; i++) {
        for (int copy = 0; copy < m->copies[i]; copy++)
            fp_await_access(&m->accesses[i][copy]);
        m->accesses[i]->values[0] = -1;
    }
}

static void check_completion(fp_case *t, medley (*draw)(fp_case *t, unsigned calls))
{
    fp_ending ending = fp_enumerate_ending(t);
    fp_window *window = fp_plan_cells(t, fp_several_ranks(t));
    if (!window)
        return;
    fp_sync sync = ending.sync;
    FP_DESCRIBE(t, "in one %s epoch, to the next rank, each on the cells after the last one's:",
                fp_sync_names[sync]);
    bool has_requests = (FP_ONLY(sync) & FP_PASSIVE_SYNCS) && fp_one_in(t, 2);
    medley m = draw(t, FP_ANY_CALL & ~(has_requests ? 0 : FP_REQUEST_CALLS));
    if (ending.flush >= FP_FLUSH_LOCAL && (m.calls & FP_GETS) && (m.calls & FP_PUTS))
        fp_param(t, "locally_flushed", "get+put");
    fp_open_planned_cells(t, window, m.cells + 1);
    fp_lock_own(window);
    for (int i = 0; i < m.cells; i++)
        fp_own_cells(window)[i] = i % 2 * (i + window->comm.rank);
    fp_unlock_own(window);
    FP_CALL(MPI_Barrier(window->comm.handle));
    int target = (window->comm.rank + 1) % window->comm.size;

    fp_begin_epoch_to(window, sync, target);
    for (int i = 0; i < m.count; i++)
        for (int copy = 0; copy < m.copies[i]; copy++)
            fp_issue_access(t, &m.accesses[i][copy], window, target);
    fp_complete_by(window, ending, target);

    observe_origin(t, &m);
    fp_observe_completed(t, window, ending, fp_own_cells(window), m.cells);
    if (!(FP_ONLY(sync) & FP_PASSIVE_SYNCS)) /* nothing may arrive later, either */
        fp_observe_cells(t, window, "cells", m.cells);
}

FP_TEST(completion, of_every_kind_at_once, "12.7", .cases = 168, .min_ranks = 2, .pairwise = true)
{
    check_completion(t, draw_medley);
}

FP_TEST(completion, of_every_pair_in_a_row, "12.7", .cases = 56, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2)
{
    check_completion(t, draw_pairs);
}

FP_TEST(completion, of_dozens_of_words, "12.7", .cases = 56, .min_ranks = 2)
{
    check_completion(t, draw_words);
}

FP_TEST(completion, of_long_bursts, "12.7", .cases = 56, .min_ranks = 2)
{
    check_completion(t, draw_bursts);
}

FP_TEST(completion, of_crowds, "12.7", .cases = 56, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 3)
{
    check_completion(t, draw_crowds);
}

FP_TEST(completion, of_long_crowds, "12.7", .cases = 56, .min_ranks = 2, .pairwise = true)
{
    check_completion(t, draw_long_crowds);
}

FP_TEST(completion, of_long_ones_with_a_gap, "12.7", .cases = 56, .min_ranks = 2, .pairwise = true)
{
    check_completion(t, draw_long_splits);
}

/* Some of these requests are complete from the start, and others stand for several transfers. */
FP_TEST(completion, of_every_request_in_one_array, "12.3.5", .cases = 36, .min_ranks = 2,
        .pairwise = true)
{
    fp_completion way = fp_enumerate_completion(t);
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync(t, FP_ONLY(FP_LOCK_ALL));
    medley m = draw_medley(t, FP_REQUEST_CALLS);
    bool flushes = fp_choose_flag(t, "flushes_first", 3);
    bool has_null_targets = fp_choose_flag(t, "null_targets", 2);
    fp_open_planned_cells(t, window, m.cells + 1);
    fp_number_cells(window, m.cells);
    int target = (window->comm.rank + 1) % window->comm.size, count = 0,
        *idle = fp_alloc_ints(t, 2);
    MPI_Request requests[MOST_ACCESSES + 2];
    MPI_Win win = window->handle;

    fp_begin_open_epoch(window, sync);
    if (has_null_targets)
        FP_CALL(
            MPI_Rput(&idle[0], 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, win, &requests[count++]));
    for (int i = 0; i < m.count; i++)
        fp_issue_with_request(t, m.accesses[i], window, target, &requests[count++]);
    if (has_null_targets)
        FP_CALL(
            MPI_Rget(&idle[1], 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, win, &requests[count++]));
    if (flushes)
        fp_flush(window, FP_FLUSH_ONE, target);
    fp_complete_requests(t, way, requests, count);

    for (int i = 0; i < m.count; i++) {
        fp_observe_access(t, m.accesses[i]);
        m.accesses[i]->values[0] = -1;
    }
    fp_end_open_epoch(window, sync);
    fp_observe_cells(t, window, "cells", m.cells);
}

enum { MOST_TARGETS = 4 };

static void read_all_targets(fp_case *t, const fp_window *window, int targets, int cells)
{
    int *seen = fp_alloc_ints(t, targets * cells);
    FP_CALL(MPI_Win_lock_all(0, window->handle));
    for (int target = 0; target < targets; target++)
        FP_CALL(MPI_Get(seen + (ptrdiff_t)target * cells, cells, MPI_INT, target,
                        fp_cell(window, target, 0), cells, MPI_INT, window->handle));
    FP_CALL(MPI_Win_unlock_all(window->handle));
    fp_observe_ints(t, "the targets' cells, as the witness reads them", seen, targets * cells);
}

/* The origin is one of its targets. Another rank reads them all, so no later call of the origin's,
 * or of a target's, can make up for what was left undone. */
FP_TEST(completion, at_every_target_at_once, "12.7", .cases = 192, .min_ranks = 2)
{
    bool locks_all = fp_enumerate(t, 2), flushes = fp_enumerate(t, 2);
    bool is_long = fp_one_in(t, 3);
    int cells = is_long ? 1 + LONG_CELLS / fp_crowding(t) : FP_SMALL_CELLS;
    fp_window *window = fp_open_cells(t, fp_several_ranks(t), cells);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int targets = comm.size < MOST_TARGETS ? comm.size : MOST_TARGETS;
    const int *roles = fp_draw_permutation(t, targets), *order = fp_draw_permutation(t, targets);
    int origin = roles[0], witness = roles[1];
    fp_sync sync = fp_choose_sync(t, FP_ONLY(locks_all ? FP_LOCK_ALL : FP_LOCK_SHARED));
    fp_flush_kind flush = flushes ? fp_choose_flush(t, FP_FLUSH_LOCAL) : FP_FLUSH_ONE;
    FP_DESCRIBE(t, "rank %d does one of these to each of the ranks %s; then rank %d reads them",
                origin, fp_ints_text(t, order, targets), witness);
    unsigned calls = FP_ONLY(
        fp_draw_call(t, fp_one_in(t, 2) ? FP_PLAIN_CALLS & ~FP_GETS : FP_ANY_CALL & ~FP_GETS));
    calls = fp_one_in(t, 4) ? FP_ANY_CALL : calls;
    fp_access *accesses[MOST_TARGETS];
    for (int i = 0; i < targets; i++)
        accesses[i] = fp_draw_access(
            t, (fp_access_recipe){.call = fp_draw_call(t, calls),
                                  .op = MPI_SUM,
                                  .longest = is_long ? cells : cells / FP_LONGEST_STRIDE,
                                  .shortest = is_long ? cells : 0,
                                  .has_dense_target = is_long,
                                  .has_dense_buffers = is_long,
                                  .number = i,
                                  .is_local = order[i] == origin});
    int locks = locks_all ? 1 : targets;

    if (comm.rank == origin) {
        for (int i = 0; i < locks; i++)
            fp_begin_epoch_to(window, sync, order[i]);
        for (int i = 0; i < targets; i++)
            fp_issue_access(t, accesses[i], window, order[i]);
        for (int i = 0; flushes && i < (flush == FP_FLUSH_ALL ? 1 : targets); i++)
            fp_flush(window, flush, order[i]);
        for (int i = 0; !flushes && i < locks; i++)
            fp_end_epoch_to(window, sync, order[i]);
        FP_CALL(MPI_Sendrecv(NULL, 0, MPI_BYTE, witness, 0, NULL, 0, MPI_BYTE, witness, 0,
                             comm.handle, MPI_STATUS_IGNORE));
        for (int i = 0; i < targets; i++)
            fp_await_access(accesses[i]);
        for (int i = 0; flushes && i < locks; i++)
            fp_end_epoch_to(window, sync, order[i]);
    } else if (comm.rank == witness) {
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, origin, 0, comm.handle, MPI_STATUS_IGNORE));
        read_all_targets(t, window, targets, cells);
        FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, origin, 0, comm.handle));
    }
    FP_CALL(MPI_Barrier(comm.handle));
}
