/* An origin can finish its epoch while its targets are in any other MPI call that waits. */
#include "fencepost.h"
#include "occupations.h"

FP_TEST(progress, target_is_occupied, "12.7.3", .cases = 60, .min_ranks = 2, .pairwise = true)
{
    fp_occupation *occupation = fp_enumerate_occupation(t);
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int origin = fp_draw(t, comm.size), target = (origin + 1) % comm.size;
    fp_sync sync = (fp_sync)fp_draw_between(t, FP_PSCW, FP_LOCK_ALL);
    fp_param(t, "sync", fp_sync_names[sync]);
    FP_DESCRIBE(t, "in a %s epoch, to rank %d:", fp_sync_names[sync], target);
    fp_access_recipe recipe = {.op = MPI_SUM};
    recipe.call = (fp_call)fp_draw_between(t, sync == FP_PSCW ? FP_PUT : 0, FP_CALLS - 1);
    recipe.longest = 1 + fp_draw_elements(t, sizeof(int), FP_MEDIUM);
    fp_access *access = fp_draw_access(t, recipe);
    fp_open_planned_cells(t, window, access->end);
    if (!fp_prepare_occupation(t, occupation, comm, origin))
        return;

    if (comm.rank == target && sync == FP_PSCW)
        fp_post_to(window, origin);
    if (comm.rank == origin) {
        fp_linger();
        if (sync == FP_PSCW)
            fp_start_on(window, target);
        else
            fp_begin_epoch_to(window, sync, target);
        fp_issue_access(t, access, window, target);
        fp_await_access(access);
        if (sync == FP_PSCW)
            FP_CALL(MPI_Win_complete(window->handle));
        else
            fp_end_epoch_to(window, sync, target);
    }
    fp_meet_releaser(t, occupation);
    if (comm.rank == target && sync == FP_PSCW)
        FP_CALL(MPI_Win_wait(window->handle));

    fp_observe_access(t, access);
    fp_observe_cells(t, window, "cells", access->end);
}

/* Each read has to go to the window, however many before it found the same. */
FP_TEST(progress, long_poll_sees_the_update, "12.7.3", .cases = 32, .min_ranks = 2,
        .pairwise = true)
{
    enum { IDLE_POLLS = 40, NEWS = 7 };
    bool is_local = fp_enumerate(t, 2), polls_own = fp_enumerate(t, 2);
    fp_note_flush(t, is_local ? FP_FLUSH_LOCAL : FP_FLUSH_ONE);
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    const int *order = fp_draw_permutation(t, window->comm.size);
    int poller = order[0], writer = order[1],
        owner = polls_own ? poller : order[window->comm.size - 1];
    fp_param(t, "sync", fp_sync_names[FP_LOCK_ALL]);
    fp_param(t, "call", fp_call_names[FP_FETCH_AND_OP]);
    fp_param(t, "target", polls_own ? "self" : "other");
    FP_DESCRIBE(t, "rank %d polls rank %d's cell with MPI_NO_OP; after %d reads, rank %d sets it",
                poller, owner, IDLE_POLLS, writer);
    MPI_Comm comm = window->comm.handle;

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    if (window->comm.rank == poller) {
        int seen = 0, unused = 0;
        for (int polls = 1; seen == 0 || polls <= IDLE_POLLS; polls++) {
            FP_POLL(MPI_Fetch_and_op(&unused, &seen, MPI_INT, owner, fp_cell(window, owner, 0),
                                     MPI_NO_OP, window->handle));
            if (is_local)
                FP_POLL(MPI_Win_flush_local(owner, window->handle));
            else
                FP_POLL(MPI_Win_flush(owner, window->handle));
            if (polls <= IDLE_POLLS)
                FP_CHECK(t, seen == 0, "read %d gave %d, before any rank had written", polls, seen);
            if (polls == IDLE_POLLS)
                FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, writer, 0, comm));
            if (polls >= IDLE_POLLS)
                fp_let_others_run();
        }
        fp_observe_int(t, "the value that ended the poll", seen);
    } else if (window->comm.rank == writer) {
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, poller, 0, comm, MPI_STATUS_IGNORE));
        fp_fetch_and_op(window, owner, 0, MPI_REPLACE, NEWS);
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));
}

/* Each look has an epoch of its own, while a window that is served in another way lies idle. */
FP_TEST(progress, polling_by_epochs, "12.7.3", .cases = 32, .min_ranks = 2, .pairwise = true)
{
    enum { POLLS = 40 };
    fp_flavour idle = fp_enumerate_flavour(t);
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window || !fp_has_flavour(t, idle, window->comm))
        return;
    fp_comm comm = window->comm;
    fp_open_plain_cell(t, idle, comm);
    fp_param_int(t, "windows", 2);
    fp_sync sync = fp_choose_sync(t, FP_ONLY(FP_LOCK_SHARED) | FP_ONLY(FP_LOCK_EXCLUSIVE));
    FP_DESCRIBE(t, "each rank gets its own cell %d times, and then the next rank's as often",
                POLLS);
    fp_number_cells(window, 1);
    int *seen = fp_alloc_ints(t, 2 * POLLS);

    for (int i = 0; i < 2 * POLLS; i++) {
        int target = (comm.rank + i / POLLS) % comm.size;
        fp_begin_epoch_to(window, sync, target);
        FP_CALL(MPI_Get(&seen[i], 1, MPI_INT, target, fp_cell(window, target, 0), 1, MPI_INT,
                        window->handle));
        fp_end_epoch_to(window, sync, target);
    }

    fp_observe_ints(t, "values read", seen, 2 * POLLS);
    FP_CALL(MPI_Barrier(comm.handle));
}
