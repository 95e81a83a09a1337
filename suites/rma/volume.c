/* More operations, epochs and windows than a library's queues, counters and tables start with. */
#include "fencepost.h"

typedef enum { FENCE, PSCW, LOCK, LOCK_ALL, MODES } mode;

static const char *const mode_names[MODES] = {"fence", "pscw", "lock_exclusive", "lock_all"};

/* Each rank works on the next one's cells. */
typedef struct {
    fp_window *window;
    mode mode;
    int target;
    MPI_Group origins, targets;
} ring;

static ring *open_ring(fp_case *t, int cells)
{
    ring *r = fp_alloc(t, 1, sizeof *r);
    r->mode = (mode)fp_enumerate_name(t, "sync", mode_names, MODES);
    r->window = fp_open_cells(t, 1, cells);
    if (!r->window)
        return NULL;
    fp_comm comm = r->window->comm;
    int origin = (comm.rank + comm.size - 1) % comm.size;
    r->target = (comm.rank + 1) % comm.size;
    MPI_Group all;
    FP_CALL(MPI_Comm_group(comm.handle, &all));
    FP_CALL(MPI_Group_incl(all, 1, &origin, &r->origins));
    FP_CALL(MPI_Group_incl(all, 1, &r->target, &r->targets));
    FP_CALL(MPI_Group_free(&all));
    fp_adopt_group(t, r->origins);
    fp_adopt_group(t, r->targets);
    return r;
}

static void begin_epoch(const ring *r)
{
    MPI_Win win = r->window->handle;
    if (r->mode == FENCE) {
        FP_CALL(MPI_Win_fence(MPI_MODE_NOPRECEDE, win));
    } else if (r->mode == PSCW) {
        FP_CALL(MPI_Win_post(r->origins, 0, win));
        FP_CALL(MPI_Win_start(r->targets, 0, win));
    } else if (r->mode == LOCK) {
        FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, r->target, 0, win));
    } else {
        FP_CALL(MPI_Win_lock_all(0, win));
    }
}

static void end_epoch(const ring *r)
{
    MPI_Win win = r->window->handle;
    if (r->mode == FENCE) {
        FP_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    } else if (r->mode == PSCW) {
        FP_CALL(MPI_Win_complete(win));
        FP_CALL(MPI_Win_wait(win));
    } else if (r->mode == LOCK) {
        FP_CALL(MPI_Win_unlock(r->target, win));
    } else {
        FP_CALL(MPI_Win_unlock_all(win));
    }
}

/* `slot` is the operation's own int at the origin, which it sends or fetches into. */
static void operate(const ring *r, fp_call call, int cell, int *slot)
{
    static const int zero = 0, one = 1;
    MPI_Aint disp = fp_cell(r->window, r->target, cell);
    MPI_Win win = r->window->handle;
    if (call == FP_PUT)
        FP_CALL(MPI_Put(slot, 1, MPI_INT, r->target, disp, 1, MPI_INT, win));
    else if (call == FP_GET)
        FP_CALL(MPI_Get(slot, 1, MPI_INT, r->target, disp, 1, MPI_INT, win));
    else if (call == FP_ACCUMULATE)
        FP_CALL(MPI_Accumulate(slot, 1, MPI_INT, r->target, disp, 1, MPI_INT, MPI_SUM, win));
    else if (call == FP_GET_ACCUMULATE)
        FP_CALL(MPI_Get_accumulate(&one, 1, MPI_INT, slot, 1, MPI_INT, r->target, disp, 1, MPI_INT,
                                   MPI_SUM, win));
    else if (call == FP_COMPARE_AND_SWAP)
        FP_CALL(MPI_Compare_and_swap(&one, &zero, slot, MPI_INT, r->target, disp, win));
    else
        FP_CALL(MPI_Fetch_and_op(&one, slot, MPI_INT, r->target, disp, MPI_SUM, win));
}

static int *numbered_slots(fp_case *t, const ring *r, int count)
{
    int *slots = fp_alloc_ints(t, count);
    for (int i = 0; i < count; i++)
        slots[i] = r->window->comm.rank + 7 * i + 1;
    return slots;
}

/* One epoch writes each cell by an operation of its own, and the next reads each back. */
FP_TEST(volume, operations_in_one_epoch, "12.3", .cases = 48, .pairwise = true)
{
    static const fp_call calls[][2] = {{FP_PUT, FP_GET},
                                       {FP_ACCUMULATE, FP_FETCH_AND_OP},
                                       {FP_COMPARE_AND_SWAP, FP_GET_ACCUMULATE}};
    int kind = fp_enumerate(t, FP_LENGTH(calls)), count = 1 << fp_draw_between(t, 6, 11);
    count += fp_draw_between(t, 1, count / 4);
    ring *r = open_ring(t, count);
    if (!r)
        return;
    fp_param_int(t, "operations", count);
    fp_param(t, "call", fp_call_names[calls[kind][0]]);
    FP_DESCRIBE(t, "%d × %s of one int under %s, then as many reads", count,
                fp_call_names[calls[kind][0]], mode_names[r->mode]);
    int *slots[2] = {numbered_slots(t, r, count), fp_alloc_ints(t, count)};
    for (int epoch = 0; epoch < 2; epoch++) {
        begin_epoch(r);
        for (int i = 0; i < count; i++)
            operate(r, calls[kind][epoch], i, &slots[epoch][i]);
        end_epoch(r);
    }
    fp_observe_ints(t, "the first epoch's buffers", slots[0], count);
    fp_observe_ints(t, "values read back", slots[1], count);
    fp_observe_cells(t, r->window, "cells", count);
}

/* More than 15 bits can count over two epochs, and more than 16 in one. */
FP_TEST(volume, tens_of_thousands_in_an_epoch, "12.3", .cases = 16, .nightly = true,
        .pairwise = true, .enough_ranks = 3)
{
    enum { CELLS = 70000 };
    static const int counts[] = {20000, CELLS, CELLS};
    ring *r = open_ring(t, CELLS);
    if (!r)
        return;
    fp_param_int(t, "operations", CELLS);
    FP_DESCRIBE(t, "epochs of %d puts, %d puts and %d gets of one int, under %s", counts[0],
                counts[1], counts[2], mode_names[r->mode]);
    int *slots[] = {fp_alloc_ints(t, CELLS), numbered_slots(t, r, CELLS), fp_alloc_ints(t, CELLS)};
    for (int epoch = 0; epoch < FP_LENGTH(counts); epoch++) {
        begin_epoch(r);
        for (int i = 0; i < counts[epoch]; i++)
            operate(r, epoch < 2 ? FP_PUT : FP_GET, i, &slots[epoch][i]);
        end_epoch(r);
        if (r->mode < LOCK)
            fp_observe_ints(t, "cells, once an epoch is over", fp_own_cells(r->window), CELLS);
    }
    fp_observe_ints(t, "values read back", slots[2], CELLS);
}

/* A message, its header and what a flush adds may just fill a fragment, or just not. */
FP_TEST(volume, every_length_below_a_limit, "12.3", .cases = 24, .min_ranks = 2, .pairwise = true)
{
    enum { LEAST_LIMIT = 64, GREATEST_LIMIT = 4096, SHORTFALL = 32 }; /* in ints */
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_target = true, .has_dense_buffers = true};
    recipe.call = FP_PUT + fp_enumerate(t, FP_FETCH_AND_OP - FP_PUT);
    recipe.shortest = recipe.longest = GREATEST_LIMIT;
    fp_window *window = fp_open_cells(t, 2, GREATEST_LIMIT);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync(t, FP_ONLY(FP_LOCK_EXCLUSIVE) | FP_ONLY(FP_LOCK_ALL));
    fp_note_flush(t, FP_FLUSH_ONE);
    fp_access *access = fp_draw_access(t, recipe);
    FP_DESCRIBE(t, "but rank 0 does it with each length up to %d ints below a power of two",
                SHORTFALL);

    if (window->comm.rank == 0) {
        fp_begin_epoch_to(window, sync, 1);
        for (int limit = LEAST_LIMIT; limit <= GREATEST_LIMIT; limit *= 2) {
            for (int count = limit - SHORTFALL; count <= limit; count++) {
                access->own.count = access->target.count = count;
                access->values[count - 1] += count;
                fp_issue_access(t, access, window, 1);
                fp_flush(window, FP_FLUSH_ONE, 1);
                fp_observe_ints(t, "the last value fetched", &access->fetched[count - 1], 1);
            }
        }
        fp_end_epoch_to(window, sync, 1);
    }
    fp_observe_cells(t, window, "cells", GREATEST_LIMIT);
}

/* Whatever else the origin then asks for has to find room beside them. */
FP_TEST(volume, backlog_under_a_lock, "12.5.3", .cases = 60, .min_ranks = 2, .pairwise = true)
{
    enum { FEWEST = 2050, MOST = 2200 };
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_buffers = true};
    recipe.call = (fp_call)fp_enumerate(t, FP_CALLS);
    recipe.has_gaps = fp_enumerate(t, 2);
    recipe.shortest = recipe.longest = 1 + recipe.has_gaps;
    enum { UNLOCKS, FLUSHES, FLUSHES_LOCALLY, ENDINGS };
    int ending = fp_enumerate(t, ENDINGS);
    bool flushes = ending != UNLOCKS;
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 2);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int count = fp_choose_int(t, "operations", fp_most_calls(t, FEWEST), fp_most_calls(t, MOST));
    int origin = fp_draw(t, comm.size), target = (origin + 1) % comm.size,
        other = (origin + 2) % comm.size;
    fp_sync sync = fp_one_in(t, 4) ? FP_LOCK_ALL : FP_LOCK_SHARED;
    fp_param(t, "sync", fp_sync_names[sync]);
    FP_DESCRIBE(t, "rank %d, under %s, does %d of these to the next:", origin, fp_sync_names[sync],
                count);
    const fp_access *model = fp_draw_access(t, recipe);
    fp_access *backlog = fp_multiply_access(t, model, count);
    if (sync == FP_LOCK_SHARED)
        FP_DESCRIBE(t, "it then locks rank %d too", other);
    fp_flush_kind flush = ending == FLUSHES_LOCALLY ? FP_FLUSH_LOCAL : FP_FLUSH_ONE;
    if (flushes)
        flush = fp_note_flush(t, flush + fp_one_in(t, 3));
    fp_open_planned_cells(t, window, count * model->end);

    if (comm.rank == origin) {
        fp_begin_epoch_to(window, sync, target);
        for (int i = 0; i < count; i++)
            fp_issue_access(t, &backlog[i], window, target);
        if (sync == FP_LOCK_SHARED)
            fp_begin_epoch_to(window, sync, other);
        if (flushes)
            fp_flush(window, flush, target);
        else
            fp_end_epoch_to(window, sync, target);
        fp_observe_ints(t, "values fetched", backlog->fetched, count * model->count);
        for (int i = 0; i < count; i++)
            fp_await_access(&backlog[i]);
        if (flushes)
            fp_end_epoch_to(window, sync, target);
        if (sync == FP_LOCK_SHARED)
            fp_end_epoch_to(window, sync, other);
    }

    fp_observe_cells(t, window, "cells", count * model->end);
}

/* More bytes than a library's bounce buffers hold, for targets that take turns. */
FP_TEST(volume, kilobytes_to_several_targets, "12.3", .cases = 24, .min_ranks = 2, .pairwise = true)
{
    enum { TOTAL_INTS = 150000, TARGETS = 3 };
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_target = true, .has_dense_buffers = true};
    recipe.call = (fp_call)fp_enumerate(t, FP_FETCH_AND_OP);
    recipe.shortest = recipe.longest = 1 + (256 << 3 * fp_enumerate(t, 3)) / fp_crowding(t);
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), fp_several_ranks(t));
    if (!window)
        return;
    fp_comm comm = window->comm;
    int count = TOTAL_INTS / fp_crowding(t) / recipe.longest, origin = fp_draw(t, comm.size);
    fp_sync sync =
        recipe.call < FP_PUT ? fp_choose_sync(t, FP_ONLY(FP_LOCK_ALL)) : fp_choose_open_sync(t);
    fp_param_int(t, "operations", count);
    FP_DESCRIBE(t, "rank %d does %d of these, to the next %d ranks in turn:", origin, count,
                TARGETS);
    const fp_access *model = fp_draw_access(t, recipe);
    fp_access *all = fp_multiply_access(t, model, count);
    fp_open_planned_cells(t, window, count * model->end);
    fp_number_cells(window, count * model->end);

    fp_begin_open_epoch(window, sync);
    for (int i = 0; comm.rank == origin && i < count; i++)
        fp_issue_access(t, &all[i], window, (origin + 1 + i % TARGETS) % comm.size);
    for (int i = 0; i < count; i++)
        fp_await_access(&all[i]);
    fp_end_open_epoch(window, sync);

    fp_observe_ints(t, "values fetched", all->fetched, count * model->count);
    fp_observe_cells(t, window, "cells", count * model->end);
}

/* Every rank's queues to all of its targets are full when one call has to empty them. */
FP_TEST(volume, flood_to_several_targets, "12.5", .cases = 72, .min_ranks = 2)
{
    enum { MOST_TARGETS = 3, FEWEST = 520, MOST = 640, FLUSHED = FP_FLUSH_KINDS };
    enum { BY_MIDDLE_FENCE = FLUSHED };
    static const fp_sync unflushed[] = {FP_FENCE, FP_FENCE, FP_PSCW, FP_LOCK_ALL};
    /* Puts and gets are what programs flood with, and have the most paths. */
    static const fp_call calls[] = {FP_PUT,
                                    FP_PUT,
                                    FP_PUT,
                                    FP_GET,
                                    FP_GET,
                                    FP_ACCUMULATE,
                                    FP_GET_ACCUMULATE,
                                    FP_FETCH_AND_OP,
                                    FP_COMPARE_AND_SWAP};
    int way = fp_enumerate(t, FLUSHED + FP_LENGTH(unflushed));
    fp_access_recipe recipe = {.op = MPI_SUM, .longest = 4, .has_dense_buffers = true};
    recipe.call = calls[fp_enumerate(t, FP_LENGTH(calls))];
    bool has_older_window = !fp_one_in(t, 3);
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), fp_several_ranks(t));
    if (!window)
        return;
    fp_comm comm = window->comm;
    if (has_older_window)
        fp_open_plain_cell(t, window->flavour, comm);
    fp_sync sync =
        fp_choose_sync(t, FP_ONLY(way < FLUSHED ? FP_LOCK_ALL : unflushed[way - FLUSHED]));
    int targets = comm.size <= MOST_TARGETS ? comm.size - 1 : MOST_TARGETS;
    int count = fp_choose_int(t, "operations", FEWEST, MOST) / fp_crowding(t);
    FP_DESCRIBE(t, "each rank does %d of these, to the next %d ranks in turn:", count, targets);
    const fp_access *model = fp_draw_access(t, recipe);
    fp_access *all = fp_multiply_access(t, model, count);
    fp_open_planned_cells(t, window, count * model->end);
    if (recipe.call != FP_COMPARE_AND_SWAP) /* which expects 0 */
        fp_number_cells(window, count * model->end);

    fp_begin_open_epoch(window, sync);
    for (int i = 0; i < count; i++)
        fp_issue_access(t, &all[i], window, (comm.rank + 1 + i % targets) % comm.size);
    if (way < FLUSHED) {
        fp_flush_kind flush = fp_note_flush(t, (fp_flush_kind)way);
        bool is_for_all = flush == FP_FLUSH_ALL || flush == FP_FLUSH_LOCAL_ALL;
        for (int i = 0; i < (is_for_all ? 1 : targets); i++)
            fp_flush(window, flush, (comm.rank + 1 + i) % comm.size);
        fp_observe_ints(t, "values fetched, after the flush", all->fetched, count * model->count);
    }
    if (way < FP_FLUSH_LOCAL) {
        FP_CALL(MPI_Barrier(comm.handle));
        FP_CALL(MPI_Win_sync(window->handle));
        fp_observe_ints(t, "cells, after the flush", fp_own_cells(window), count * model->end);
    } else if (way == BY_MIDDLE_FENCE) {
        FP_CALL(MPI_Win_fence(0, window->handle));
        fp_observe_ints(t, "values fetched, after a fence", all->fetched, count * model->count);
        fp_observe_ints(t, "cells, after a fence", fp_own_cells(window), count * model->end);
    }
    fp_end_open_epoch(window, sync);

    fp_observe_ints(t, "values fetched", all->fetched, count * model->count);
    fp_observe_cells(t, window, "cells", count * model->end);
}

static void count_epochs(fp_case *t, int least)
{
    ring *r = open_ring(t, 1);
    if (!r)
        return;
    int epochs = fp_choose_int(t, "epochs", least + 4, least + 44),
        *tickets = numbered_slots(t, r, epochs);
    FP_DESCRIBE(t, "%d epochs under %s, each with one MPI_Fetch_and_op", epochs,
                mode_names[r->mode]);
    for (int i = 0; i < epochs; i++) {
        begin_epoch(r);
        if (fp_may_wrap_a_counter(i) && r->window->comm.rank == 0)
            fp_linger();
        operate(r, FP_FETCH_AND_OP, 0, &tickets[i]);
        end_epoch(r);
        if (r->mode < LOCK)
            fp_observe_ints(t, "the counter after an epoch", fp_own_cells(r->window), 1);
        fp_observe_ints(t, "the value fetched in an epoch", &tickets[i], 1);
    }
    fp_observe_cells(t, r->window, "counter", 1);
}

FP_TEST(volume, hundreds_of_epochs, "12.5", .cases = 16, .pairwise = true)
{
    count_epochs(t, fp_world_size(t) <= 2 && fp_one_in(t, 2) ? 1 << 10 : 1 << 8);
}

FP_TEST(volume, counters_wrap, "12.5", .cases = 16, .enough_ranks = 3, .nightly = true)
{
    count_epochs(t, 1 << 16);
}

/* Each target looks at a cell as soon as it hears that the update was flushed. */
FP_TEST(volume, hundreds_of_flushes, "12.5.4", .cases = 16, .pairwise = true)
{
    bool accumulates = fp_enumerate(t, 2), flushes_all = fp_enumerate(t, 2);
    int flushes = fp_choose_int(t, "flushes", 260, 300);
    ring r = {.window = fp_open_cells(t, 1, flushes), .mode = LOCK_ALL};
    if (!r.window)
        return;
    fp_comm comm = r.window->comm;
    r.target = (comm.rank + 1) % comm.size;
    fp_param(t, "call", accumulates ? "MPI_Accumulate" : "MPI_Put");
    fp_param(t, "completion", flushes_all ? "flush_all" : "flush");
    int *slots = numbered_slots(t, &r, flushes), origin = (comm.rank + comm.size - 1) % comm.size;
    begin_epoch(&r);
    for (int i = 0; i < flushes; i++) {
        operate(&r, accumulates ? FP_ACCUMULATE : FP_PUT, i, &slots[i]);
        fp_flush(r.window, flushes_all ? FP_FLUSH_ALL : FP_FLUSH_ONE, r.target);
        FP_CALL(MPI_Sendrecv(NULL, 0, MPI_BYTE, r.target, 0, NULL, 0, MPI_BYTE, origin, 0,
                             comm.handle, MPI_STATUS_IGNORE));
        FP_CALL(MPI_Win_sync(r.window->handle));
        fp_observe_ints(t, "a flushed cell", &fp_own_cells(r.window)[i], 1);
    }
    end_epoch(&r);
}

/* What a library takes for each operation has to come back at a flush, not just at the unlock. */
FP_TEST(volume, thousands_in_batches, "12.5.4", .cases = 24, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2)
{
    enum { OPERATIONS = 4500 };
    fp_call call = FP_PUT + fp_enumerate(t, FP_CALLS - FP_PUT);
    fp_flush_kind flush = fp_note_flush(t, (fp_flush_kind)fp_enumerate(t, FP_FLUSH_KINDS));
    int batch = fp_choose_int(t, "batch", 20, 200);
    ring r = {.mode = fp_one_in(t, 2) ? LOCK : LOCK_ALL};
    r.window = fp_plan_cells_of(t, fp_choose_flavour(t), 2);
    if (!r.window)
        return;
    fp_comm comm = r.window->comm;
    r.target = (comm.rank + 1) % comm.size;
    fp_param(t, "call", fp_call_names[call]);
    fp_param(t, "sync", mode_names[r.mode]);
    fp_param(t, "target", "other");
    fp_param_int(t, "operations", OPERATIONS);
    FP_DESCRIBE(t, "%d × %s of one int under %s, flushed after every %d", OPERATIONS,
                fp_call_names[call], mode_names[r.mode], batch);
    fp_open_planned_cells(t, r.window, OPERATIONS);
    if (call != FP_COMPARE_AND_SWAP) /* which expects 0 */
        fp_number_cells(r.window, OPERATIONS);
    int *slots = numbered_slots(t, &r, OPERATIONS);

    begin_epoch(&r);
    for (int first = 0; first < OPERATIONS; first += batch) {
        int count = first + batch < OPERATIONS ? batch : OPERATIONS - first;
        for (int i = first; i < first + count; i++)
            operate(&r, call, i, &slots[i]);
        fp_flush(r.window, flush, r.target);
        fp_observe_ints(t, "a batch's buffers, after its flush", &slots[first], count);
    }
    end_epoch(&r);

    fp_observe_cells(t, r.window, "cells", OPERATIONS);
}

/* All of them are in an epoch at once. */
FP_TEST(volume, dozens_of_windows, "12.2", .cases = 6)
{
    enum { WINDOWS = 36 };
    fp_flavour flavour = fp_enumerate_flavour(t);
    fp_comm world = fp_comm_of(MPI_COMM_WORLD);
    ring rings[WINDOWS];
    int slots[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
        rings[i] = (ring){.window = fp_plan_window(t, flavour, world, FP_USES_LOCKS),
                          .mode = i % 2 ? LOCK_ALL : FENCE,
                          .target = (world.rank + 1) % world.size};
        if (!rings[i].window)
            return;
        rings[i].window->style = FP_PLAIN_WINDOW;
        fp_open_zeroed_window(t, rings[i].window, sizeof(int64_t));
        begin_epoch(&rings[i]);
        slots[i] = WINDOWS * world.rank + i + 1;
        operate(&rings[i], FP_PUT, 0, &slots[i]);
    }
    for (int i = 0; i < WINDOWS; i++) {
        end_epoch(&rings[i]);
        fp_observe_cells(t, rings[i].window, "a window's cell", 1);
    }
}
