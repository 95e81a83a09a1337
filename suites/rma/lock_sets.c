/* Several locks at once: each has its own holders, and ends with its own unlock. */
#include "fencepost.h"

/* A lock is known to be held only once an operation under it is complete. */
static int lock_and_read(const fp_window *window, int type, int owner)
{
    int seen = -1;
    FP_CALL(MPI_Win_lock(type, owner, 0, window->handle));
    FP_CALL(
        MPI_Get(&seen, 1, MPI_INT, owner, fp_cell(window, owner, 0), 1, MPI_INT, window->handle));
    FP_CALL(MPI_Win_flush(owner, window->handle));
    return seen;
}

static void write_and_unlock(const fp_window *window, int owner, int value)
{
    FP_CALL(
        MPI_Put(&value, 1, MPI_INT, owner, fp_cell(window, owner, 0), 1, MPI_INT, window->handle));
    FP_CALL(MPI_Win_unlock(owner, window->handle));
}

static void tell(fp_comm comm, int rank)
{
    FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, rank, 0, comm.handle));
}

static void hear(fp_comm comm, int rank)
{
    FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, comm.handle, MPI_STATUS_IGNORE));
}

FP_TEST(lock, unlock_leaves_other_locks, "12.5.3", .cases = 32, .min_ranks = 2)
{
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    const int *ranks = fp_draw_permutation(t, comm.size);
    const int *owners = fp_draw_permutation(t, comm.size);
    int holder = ranks[0], comer = ranks[1], kept = owners[0], released = owners[1], seen = -1;
    int other_type = fp_choose_flag(t, "other_is_shared", 3) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
    FP_DESCRIBE(t, "rank %d locks ranks %d and %d and unlocks the second; rank %d wants the first",
                holder, kept, released, comer);
    if (comm.rank == holder) {
        lock_and_read(window, MPI_LOCK_EXCLUSIVE, kept);
        lock_and_read(window, other_type, released);
        tell(comm, comer);
        FP_CALL(MPI_Win_unlock(released, window->handle));
        fp_linger();
        write_and_unlock(window, kept, 7);
    } else if (comm.rank == comer) {
        hear(comm, holder);
        seen = lock_and_read(window, MPI_LOCK_EXCLUSIVE, kept);
        FP_CALL(MPI_Win_unlock(kept, window->handle));
    }
    fp_observe_int(t, "cell", seen);
}

/* The writer is also the reader that leaves, so two ranks will do. */
FP_TEST(lock, writer_waits_for_the_last_reader, "12.5.3", .cases = 32, .min_ranks = 2)
{
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    const int *ranks = fp_draw_permutation(t, comm.size);
    int stayer = ranks[0], writer = ranks[1], owner = fp_draw(t, comm.size), seen = -1;
    FP_DESCRIBE(t, "ranks %d and %d share rank %d's lock; the second leaves, and asks to write",
                stayer, writer, owner);
    if (comm.rank == stayer) {
        lock_and_read(window, MPI_LOCK_SHARED, owner);
        tell(comm, writer);
        hear(comm, writer);
        fp_linger();
        FP_CALL(MPI_Get(&seen, 1, MPI_INT, owner, fp_cell(window, owner, 0), 1, MPI_INT,
                        window->handle));
        FP_CALL(MPI_Win_unlock(owner, window->handle));
    } else if (comm.rank == writer) {
        hear(comm, stayer);
        lock_and_read(window, MPI_LOCK_SHARED, owner);
        FP_CALL(MPI_Win_unlock(owner, window->handle));
        tell(comm, stayer);
        FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, window->handle));
        write_and_unlock(window, owner, 7);
    }
    fp_observe_int(t, "cell, under the shared lock", seen);
    fp_observe_cells(t, window, "cell", 1);
}

FP_TEST(lock, windows_have_their_own_locks, "12.5.3", .cases = 24)
{
    fp_window *first = fp_open_cells(t, 1, 1);
    if (!first)
        return;
    fp_comm comm = first->comm;
    fp_window *second = fp_open_second_window(t, first);
    int holder = fp_draw(t, comm.size);
    int comer = fp_draw(t, comm.size);
    int owner = fp_draw(t, comm.size);
    FP_DESCRIBE(t, "rank %d holds rank %d's lock on one window until rank %d has had it on another",
                holder, owner, comer);
    if (comm.rank == holder)
        lock_and_read(first, MPI_LOCK_EXCLUSIVE, owner);
    FP_CALL(MPI_Barrier(comm.handle));
    if (comm.rank == comer) {
        lock_and_read(second, MPI_LOCK_EXCLUSIVE, owner);
        write_and_unlock(second, owner, 2);
    }
    FP_CALL(MPI_Barrier(comm.handle));
    if (comm.rank == holder)
        write_and_unlock(first, owner, 1);

    fp_observe_cells(t, first, "first window", 1);
    fp_observe_cells(t, second, "second window", 1);
}

/* The target looks straight after the flush, while a put on the other window is still pending. */
FP_TEST(lock, flush_is_for_one_window, "12.5.4", .cases = 24, .min_ranks = 2)
{
    fp_window *flushed = fp_open_cells(t, 2, 1);
    if (!flushed)
        return;
    fp_comm comm = flushed->comm;
    fp_window *other = fp_open_second_window(t, flushed);
    const int *ranks = fp_draw_permutation(t, comm.size);
    int origin = ranks[0], target = ranks[1], values[] = {1, 2};
    bool flushes_all = fp_choose_flag(t, "flushes_all", 2);
    FP_DESCRIBE(t, "rank %d puts to rank %d on two windows, and flushes one", origin, target);
    if (comm.rank == origin) {
        const fp_window *windows[] = {other, flushed};
        for (int i = 0; i < FP_LENGTH(windows); i++) {
            FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, windows[i]->handle));
            FP_CALL(MPI_Put(&values[i], 1, MPI_INT, target, fp_cell(windows[i], target, 0), 1,
                            MPI_INT, windows[i]->handle));
        }
        fp_flush(flushed, flushes_all ? FP_FLUSH_ALL : FP_FLUSH_ONE, target);
        tell(comm, target);
        hear(comm, target);
        for (int i = 0; i < FP_LENGTH(windows); i++)
            FP_CALL(MPI_Win_unlock(target, windows[i]->handle));
    } else if (comm.rank == target) {
        hear(comm, origin);
        fp_observe_int(t, "the flushed cell", lock_and_read(flushed, MPI_LOCK_SHARED, target));
        FP_CALL(MPI_Win_unlock(target, flushed->handle));
        tell(comm, origin);
    }
    fp_observe_cells(t, other, "the other window", 1);
}

typedef struct {
    bool is_locked, is_pending;
    fp_access *access;
} visit;

static void conclude(fp_case *t, visit *v)
{
    if (!v->is_pending)
        return;
    fp_await_access(v->access);
    fp_observe_access(t, v->access);
    v->is_pending = false;
}

/* One origin takes locks of both types in any order, and has operations pending under several. No
 * other rank wants one, so one target's may be taken with MPI_MODE_NOCHECK. */
FP_TEST(lock, come_and_go_in_any_order, "12.5.3", .cases = 72, .min_ranks = 2)
{
    enum { MOST_TARGETS = 4, LONGEST = 6, CELLS = LONGEST * FP_LONGEST_STRIDE, MOST_STEPS = 24 };
    fp_window *window = fp_open_cells(t, 2, CELLS);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int origin = fp_draw(t, comm.size), steps = fp_draw_between(t, 4, MOST_STEPS);
    int targets = comm.size < MOST_TARGETS ? comm.size : MOST_TARGETS;
    unsigned calls = fp_one_in(t, 2) ? FP_ANY_CALL : FP_PLAIN_CALLS;
    int unchecked = fp_one_in(t, 2) ? (origin + fp_draw_between(t, 1, targets - 1)) % targets : -1;
    visit visits[MOST_TARGETS] = {{false}};
    FP_DESCRIBE(t, "rank %d alone does this:", origin);
    bool acts = comm.rank == origin;

    for (int step = 0; step < steps + targets; step++) {
        int target = step < steps ? fp_draw(t, targets) : step - steps;
        visit *v = &visits[target];
        if (v->is_locked && (step >= steps || (v->is_pending && !fp_one_in(t, 3)))) {
            FP_DESCRIBE(t, "unlock %d", target);
            if (acts)
                FP_CALL(MPI_Win_unlock(target, window->handle));
            conclude(t, v);
            v->is_locked = false;
        } else if (v->is_pending) {
            FP_DESCRIBE(t, "rank %d is", target);
            fp_flush_kind flush = fp_choose_flush(t, FP_FLUSH_LOCAL);
            if (acts)
                fp_flush(window, flush, target);
            conclude(t, v);
        } else if (v->is_locked) {
            FP_DESCRIBE(t, "to rank %d:", target);
            fp_access_recipe recipe = {
                .op = MPI_SUM, .longest = LONGEST, .number = step, .is_local = target == origin};
            recipe.call = fp_draw_call(t, calls);
            v->access = fp_draw_access(t, recipe);
            if (acts)
                fp_issue_access(t, v->access, window, target);
            v->is_pending = true;
        } else if (step < steps) {
            fp_sync lock = fp_one_in(t, 2) ? FP_LOCK_EXCLUSIVE : FP_LOCK_SHARED;
            fp_param(t, "sync", fp_sync_names[lock]);
            int assertion = target == unchecked ? MPI_MODE_NOCHECK : 0;
            if (assertion)
                fp_param(t, "assertion", "MPI_MODE_NOCHECK");
            FP_DESCRIBE(t, "%s %d%s", fp_sync_names[lock], target, assertion ? ", nocheck" : "");
            if (acts)
                FP_CALL(MPI_Win_lock(lock == FP_LOCK_SHARED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE,
                                     target, assertion, window->handle));
            v->is_locked = true;
        }
    }

    fp_observe_cells(t, window, "cells", CELLS);
}
