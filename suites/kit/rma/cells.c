#include "cells.h"

#include "../choices.h"
#include "../observations.h"
#include "script_parts.h"

#include <stdlib.h>

fp_window *fp_plan_cells(fp_case *t, int least_size)
{
    return fp_plan_cells_of(t, fp_enumerate_flavour(t), least_size);
}

fp_window *fp_plan_cells_of(fp_case *t, fp_flavour flavour, int least_size)
{
    fp_comm comm;
    return fp_choose_comm(t, least_size, &comm) ? fp_plan_cells_on(t, flavour, comm) : NULL;
}

fp_window *fp_plan_cells_on(fp_case *t, fp_flavour flavour, fp_comm comm)
{
    fp_window *window =
        fp_plan_window(t, flavour, comm, FP_USES_LOCKS | FP_USES_ORDERING | FP_USES_NO_OP);
    if (window) {
        window->granule = window->alignment = sizeof(int);
        window->style = FP_TIDY_WINDOW;
    }
    return window;
}

/* What is promised of one window says nothing of the next. */
static void open_hinted_neighbour(fp_case *t, const fp_window *window)
{
    fp_window *other = fp_plan_window(t, window->flavour, window->comm, 0);
    other->style = FP_HINTED_WINDOW;
    other->hint = (fp_hint){"accumulate_ordering", "none"};
    fp_open_window(t, other, sizeof(int64_t));
}

void fp_open_planned_cells(fp_case *t, fp_window *window, int count)
{
    if (fp_choose_flag(t, "beside_hinted_window", 10))
        open_hinted_neighbour(t, window);
    fp_open_zeroed_window(t, window, (size_t)count * sizeof(int));
    if (fp_one_in(t, 8))
        fp_give_history(t, window, fp_draw(t, window->comm.size));
}

fp_window *fp_open_cells(fp_case *t, int least_size, int count)
{
    fp_window *window = fp_plan_cells(t, least_size);
    if (window)
        fp_open_planned_cells(t, window, count);
    return window;
}

fp_window *fp_open_plain_cell(fp_case *t, fp_flavour flavour, fp_comm comm)
{
    fp_window *window = fp_plan_window(t, flavour, comm, FP_USES_LOCKS);
    window->style = FP_PLAIN_WINDOW;
    fp_open_zeroed_window(t, window, sizeof(int64_t));
    return window;
}

fp_window *fp_open_second_window(fp_case *t, const fp_window *first)
{
    return fp_open_plain_cell(t, first->flavour, first->comm);
}

fp_operands fp_open_operands(fp_case *t, fp_window *window, fp_pairing pairing, int count,
                             int updates)
{
    int rank = window->comm.rank;
    fp_layout layout = {fp_basic_type(t, pairing.basic), count};
    fp_values values = {.effect = pairing.op->effect, .terms = 1 + updates};
    fp_operands operands = {
        .own = fp_plan_buffer("window", layout, FP_GUARD_BYTES, pairing.basic->extent)};
    operands.origin = fp_make_buffer(t, "origin buffer", layout, values, rank);
    operands.result = fp_make_buffer(t, "result buffer", layout, values, rank);
    operands.own.values = values;
    window->style = FP_PLAIN_WINDOW;
    window->granule =
        pairing.basic->group == FP_COMPLEX ? pairing.basic->number_bytes : pairing.basic->extent;
    fp_open_window(t, window, operands.own.bytes);
    fp_place_buffer(t, &operands.own, window->memory);
    fp_fill(t, &operands.own, rank);
    return operands;
}

void fp_apply_operands(const fp_window *window, const fp_operands *operands, fp_combination c)
{
    int target = (window->comm.rank + 1) % window->comm.size;
    MPI_Aint place = fp_disp(window, target, operands->own.base_offset + c.first_byte);
    void *origin = (char *)operands->origin.base + c.first_byte;
    void *result = (char *)operands->result.base + c.first_byte;
    int target_count = c.row ? 1 : c.count;
    MPI_Datatype target_type = c.row ? *c.row : c.type;
    MPI_Win win = window->handle;
    MPI_Request request;
    if (c.call == FP_ACCUMULATE)
        FP_CALL(MPI_Accumulate(origin, c.count, c.type, target, place, target_count, target_type,
                               c.op, win));
    else if (c.call == FP_RACCUMULATE)
        FP_CALL(MPI_Raccumulate(origin, c.count, c.type, target, place, target_count, target_type,
                                c.op, win, &request));
    else if (c.call == FP_GET_ACCUMULATE)
        FP_CALL(MPI_Get_accumulate(origin, c.count, c.type, result, c.count, c.type, target, place,
                                   target_count, target_type, c.op, win));
    else if (c.call == FP_RGET_ACCUMULATE)
        FP_CALL(MPI_Rget_accumulate(origin, c.count, c.type, result, c.count, c.type, target, place,
                                    target_count, target_type, c.op, win, &request));
    else
        FP_CALL(MPI_Fetch_and_op(origin, result, c.type, target, place, c.op, win));
    if (c.call < FP_PUT)
        FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

void fp_apply_between_fences(const fp_window *window, const fp_operands *operands,
                             fp_combination combination)
{
    FP_CALL(MPI_Win_fence(0, window->handle));
    fp_apply_operands(window, operands, combination);
    FP_CALL(MPI_Win_fence(0, window->handle));
}

bool fp_keep_buffers_in_a_window(fp_case *t)
{
    enum { BYTES = 64 << 10 };
    fp_flavour flavour = fp_choose_provided_flavour(t);
    fp_window *window = fp_plan_window(t, flavour, fp_comm_of(MPI_COMM_WORLD), 0);
    if (!window)
        return false;
    fp_param(t, "buffers", "in_window");
    FP_DESCRIBE(t, "buffers are in the memory of this:");
    window->style = FP_PLAIN_WINDOW;
    fp_open_window(t, window, BYTES);
    fp_place_buffers_in(t, window->memory, BYTES, true);
    return true;
}

MPI_Aint fp_cell(const fp_window *window, int target, int index)
{
    return fp_disp(window, target, (size_t)index * sizeof(int));
}

int *fp_own_cells(const fp_window *window)
{
    return (int *)window->memory;
}

int fp_cell_number(int index, int rank)
{
    return 3 * index + rank + 1;
}

void fp_number_cells(const fp_window *window, int count)
{
    fp_lock_own(window);
    for (int i = 0; i < count; i++)
        fp_own_cells(window)[i] = fp_cell_number(i, window->comm.rank);
    fp_unlock_own(window);
    FP_CALL(MPI_Barrier(window->comm.handle));
}

fp_sync fp_choose_sync(fp_case *t, unsigned syncs)
{
    fp_sync sync = fp_draw_sync(t, syncs);
    fp_param(t, "sync", fp_sync_names[sync]);
    FP_DESCRIBE(t, "in one %s epoch", fp_sync_names[sync]);
    return sync;
}

fp_sync fp_choose_open_sync(fp_case *t)
{
    return fp_choose_sync(t, FP_ONLY(FP_FENCE) | FP_ONLY(FP_PSCW) | FP_ONLY(FP_LOCK_ALL));
}

fp_sync fp_choose_sync_to_one(fp_case *t)
{
    return fp_choose_sync(t, FP_ANY_SYNC & ~FP_ONLY(FP_FLUSH));
}

void fp_begin_open_epoch(const fp_window *window, fp_sync sync)
{
    if (sync == FP_FENCE) {
        FP_CALL(MPI_Win_fence(0, window->handle));
    } else if (sync == FP_PSCW) {
        MPI_Group all;
        FP_CALL(MPI_Win_get_group(window->handle, &all));
        FP_CALL(MPI_Win_post(all, 0, window->handle));
        FP_CALL(MPI_Win_start(all, 0, window->handle));
        FP_CALL(MPI_Group_free(&all));
    } else {
        FP_CALL(MPI_Win_lock_all(0, window->handle));
    }
}

void fp_end_open_epoch(const fp_window *window, fp_sync sync)
{
    if (sync == FP_FENCE) {
        FP_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, window->handle));
    } else if (sync == FP_PSCW) {
        FP_CALL(MPI_Win_complete(window->handle));
        FP_CALL(MPI_Win_wait(window->handle));
    } else {
        FP_CALL(MPI_Win_unlock_all(window->handle));
    }
}

static bool locks_one(fp_sync sync)
{
    return sync == FP_LOCK_EXCLUSIVE || sync == FP_LOCK_SHARED;
}

void fp_begin_epoch_to(const fp_window *window, fp_sync sync, int target)
{
    int type = sync == FP_LOCK_EXCLUSIVE ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED;
    if (locks_one(sync))
        FP_CALL(MPI_Win_lock(type, target, 0, window->handle));
    else
        fp_begin_open_epoch(window, sync);
}

void fp_end_epoch_to(const fp_window *window, fp_sync sync, int target)
{
    if (locks_one(sync))
        FP_CALL(MPI_Win_unlock(target, window->handle));
    else
        fp_end_open_epoch(window, sync);
}

fp_flush_kind fp_choose_flush(fp_case *t, fp_flush_kind end)
{
    return fp_note_flush(t, (fp_flush_kind)fp_draw(t, (int)end));
}

fp_flush_kind fp_note_flush(fp_case *t, fp_flush_kind kind)
{
    static const char *const names[FP_FLUSH_KINDS] = {"flush", "flush_all", "flush_local",
                                                      "flush_local_all"};
    fp_param(t, "completion", names[kind]);
    FP_DESCRIBE(t, "flushed by MPI_Win_%s", names[kind]);
    return kind;
}

void fp_flush(const fp_window *window, fp_flush_kind kind, int target)
{
    if (kind == FP_FLUSH_ONE)
        FP_CALL(MPI_Win_flush(target, window->handle));
    else if (kind == FP_FLUSH_ALL)
        FP_CALL(MPI_Win_flush_all(window->handle));
    else if (kind == FP_FLUSH_LOCAL)
        FP_CALL(MPI_Win_flush_local(target, window->handle));
    else
        FP_CALL(MPI_Win_flush_local_all(window->handle));
}

MPI_Group fp_group_of_one(const fp_window *window, int rank)
{
    MPI_Group all, group;
    FP_CALL(MPI_Win_get_group(window->handle, &all));
    FP_CALL(MPI_Group_incl(all, 1, &rank, &group));
    FP_CALL(MPI_Group_free(&all));
    return group;
}

void fp_post_to(const fp_window *window, int origin)
{
    MPI_Group group = fp_group_of_one(window, origin);
    FP_CALL(MPI_Win_post(group, 0, window->handle));
    FP_CALL(MPI_Group_free(&group));
}

void fp_start_on(const fp_window *window, int target)
{
    MPI_Group group = fp_group_of_one(window, target);
    FP_CALL(MPI_Win_start(group, 0, window->handle));
    FP_CALL(MPI_Group_free(&group));
}

int fp_fetch_and_op(const fp_window *window, int target, int index, MPI_Op op, int operand)
{
    int previous = -1;
    FP_POLL(MPI_Fetch_and_op(&operand, &previous, MPI_INT, target, fp_cell(window, target, index),
                             op, window->handle));
    FP_POLL(MPI_Win_flush(target, window->handle));
    return previous;
}

int fp_compare_and_swap(const fp_window *window, int target, int index, int expected, int value)
{
    int previous = -1;
    FP_POLL(MPI_Compare_and_swap(&value, &expected, &previous, MPI_INT, target,
                                 fp_cell(window, target, index), window->handle));
    FP_POLL(MPI_Win_flush(target, window->handle));
    return previous;
}

int fp_await_cell(const fp_window *window, int index)
{
    int value;
    while ((value = fp_fetch_and_op(window, window->comm.rank, index, MPI_NO_OP, 0)) == 0)
        fp_let_others_run();
    return value;
}

void fp_observe_cells(fp_case *t, const fp_window *window, const char *name, int count)
{
    fp_observe_exposed(t, window, name, fp_own_cells(window), count);
}

void fp_observe_exposed(fp_case *t, const fp_window *window, const char *name, const int *cells,
                        int count)
{
    /* Odd ranks go first: an origin's lock on itself might deliver what its unlock has left. */
    for (int parity = 1; parity >= 0; parity--) {
        FP_CALL(MPI_Barrier(window->comm.handle));
        if (window->comm.rank % 2 != parity)
            continue;
        fp_lock_own(window);
        fp_observe_ints(t, name, cells, count);
        fp_unlock_own(window);
    }
}

static int compare_ints(const void *left, const void *right)
{
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

void fp_observe_pooled(fp_case *t, fp_comm comm, const char *name, const int *values, int count)
{
    int total = comm.rank == 0 ? count * comm.size : 0;
    int *pool = fp_alloc(t, (size_t)total, sizeof *pool);
    FP_CALL(MPI_Gather(values, count, MPI_INT, pool, count, MPI_INT, 0, comm.handle));
    qsort(pool, (size_t)total, sizeof *pool, compare_ints);
    fp_observe_ints(t, name, pool, total);
}
