/* What a library remembers of a buffer or a window mustn't outlive its use. */
#include "fencepost.h"

/* Memory that was registered to be read is then written, and the other way round. */
FP_TEST(sequences, one_buffer_both_ways, "12.3", .cases = 32, .min_ranks = 2, .pairwise = true)
{
    enum { TURNS = 4 };
    fp_sync sync = (fp_sync)fp_enumerate_name(t, "sync", fp_sync_names, FP_FLUSH);
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 2);
    if (!window)
        return;
    fp_access_recipe recipe = {.has_dense_target = true, .has_dense_buffers = true};
    recipe.shortest = recipe.longest = 1 + (fp_one_in(t, 3) ? 300 : 9000) / fp_crowding(t);
    int target = (window->comm.rank + 1) % window->comm.size, length = recipe.longest;
    int *buffer = fp_alloc_ints(t, length), first_get = fp_draw(t, 2);
    bool flushes = (FP_ONLY(sync) & FP_PASSIVE_SYNCS) && !fp_one_in(t, 3);
    if (flushes)
        fp_note_flush(t, FP_FLUSH_ONE);
    FP_DESCRIBE(t, "under %s, with one buffer, each on the next cells and %s:", fp_sync_names[sync],
                flushes ? "flushed" : "in an epoch of its own");
    fp_open_planned_cells(t, window, TURNS * length);
    fp_number_cells(window, TURNS * length);

    for (int turn = 0; turn < TURNS; turn++) {
        recipe.call = turn % 2 == first_get ? FP_GET : FP_PUT;
        fp_access *access = fp_draw_access(t, recipe);
        access->first = turn * length;
        access->values = access->fetched = buffer;
        if (turn == 0 || !flushes)
            fp_begin_epoch_to(window, sync, target);
        fp_issue_access(t, access, window, target);
        if (flushes)
            fp_flush(window, FP_FLUSH_ONE, target);
        if (turn == TURNS - 1 || !flushes)
            fp_end_epoch_to(window, sync, target);
        fp_observe_ints(t, "the buffer", buffer, length);
    }

    fp_observe_cells(t, window, "cells", TURNS * length);
}

static void check_first_cell(fp_case *t, const fp_window *window, int target)
{
    MPI_Aint bytes;
    int disp_unit, *cells;
    FP_CALL(MPI_Win_shared_query(window->handle, target, &bytes, &disp_unit, &cells));
    FP_CALL(MPI_Win_lock_all(0, window->handle));
    FP_CALL(MPI_Win_sync(window->handle));
    if (window->is_unified)
        FP_CHECK(t, *cells == fp_cell_number(0, target), "rank %d's first cell holds %d, not %d",
                 target, *cells, fp_cell_number(0, target));
    FP_CALL(MPI_Win_unlock_all(window->handle));
    FP_CALL(MPI_Barrier(window->comm.handle));
}

/* Each window may get the handle and the memory of the one before, with another size and unit. */
FP_TEST(windows, come_and_go, "12.2", .cases = 24, .pairwise = true)
{
    enum { WINDOWS = 10, MOST_CELLS = 3000 };
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync_to_one(t);
    int target = (window->comm.rank + 1) % window->comm.size;
    FP_DESCRIBE(t, "each of these has a window of its own, which is then freed:");
    for (int left = fp_most_calls(t, WINDOWS); left > 0; left--) {
        fp_access_recipe recipe = {
            .op = MPI_SUM, .number = left, .is_local = window->comm.size == 1};
        recipe.call = fp_draw_call(t, FP_PLAIN_CALLS);
        recipe.covered = fp_draw(t, MOST_CELLS);
        fp_access *access = fp_draw_access(t, recipe);
        fp_open_zeroed_window(t, window, (size_t)access->end * sizeof(int));
        fp_number_cells(window, access->end);
        if (window->flavour == FP_SHARED)
            check_first_cell(t, window, target);

        fp_access_in_an_epoch(t, access, window, sync, target);

        fp_observe_cells(t, window, "cells", access->end);
        fp_free_window(t, window);
        fp_release_memory(window);
    }
}
