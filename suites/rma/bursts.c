/* Queues, rings and bounce buffers fill by count or by bytes, each for its own kind of call. */
#include "fencepost.h"

#include <limits.h>

typedef struct {
    int least_cells, operations;
} burst;

/* Inline, in one fragment and in several; one adds up to more than a MiB, and one to over 1,024
 * calls. */
static const burst bursts[] = {{2, 530}, {12, 140}, {70, 1100}, {680, 400}, {2100, 24}};

/* Each kind of epoch, and then one with requests. */
static fp_sync enumerate_sync(fp_case *t, bool *has_requests)
{
    static const unsigned syncs[] = {FP_ONLY(FP_FENCE), FP_ONLY(FP_PSCW),
                                     FP_ONLY(FP_LOCK_SHARED) | FP_ONLY(FP_LOCK_EXCLUSIVE),
                                     FP_ONLY(FP_LOCK_ALL), FP_PASSIVE_SYNCS & ~FP_ONLY(FP_FLUSH)};
    int way = fp_enumerate(t, FP_LENGTH(syncs));
    *has_requests = way == FP_LENGTH(syncs) - 1;
    return fp_choose_sync(t, syncs[way]);
}

FP_TEST(volume, burst_of_one_call, "12.3", .cases = 200, .min_ranks = 2, .pairwise = true)
{
    enum { MOST_GAPPED_CELLS = 2200, MOST_FETCHED_CELLS = 60000 };
    burst size = bursts[fp_enumerate(t, FP_LENGTH(bursts))];
    fp_access_recipe recipe = {.op = MPI_REPLACE, .has_dense_buffers = true};
    recipe.call = FP_PUT + fp_enumerate(t, FP_FETCH_AND_OP - FP_PUT);
    recipe.has_gaps = fp_enumerate(t, 2);
    recipe.has_dense_target = !recipe.has_gaps;
    recipe.shortest = 1 + (size.least_cells - 1) / fp_crowding(t);
    recipe.longest = 1 + recipe.shortest * 3 / 2;
    /* A library may take each of these cells by itself. */
    int most_cells = recipe.has_gaps                    ? MOST_GAPPED_CELLS
                     : recipe.call == FP_GET_ACCUMULATE ? MOST_FETCHED_CELLS
                                                        : INT_MAX;
    bool has_requests;
    fp_sync sync = enumerate_sync(t, &has_requests);
    bool is_chain = recipe.call >= FP_ACCUMULATE && fp_choose_flag(t, "on_one_place", 2);
    if (has_requests)
        recipe.call -= FP_PUT - FP_RPUT;
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 2);
    if (!window)
        return;
    const fp_access *model = fp_draw_access(t, recipe);
    int count = fp_most_calls(t, size.operations);
    if (count * model->count > most_cells)
        count = 1 + most_cells / model->count;
    fp_param_int(t, "operations", count);
    FP_DESCRIBE(t, "  %d times, %s", count, is_chain ? "on the same cells" : "each further on");
    fp_access *all = fp_multiply_access(t, model, count);
    for (int i = 0; is_chain && i < count; i++)
        all[i].first = model->first;
    int cells = (is_chain ? 1 : count) * model->end;
    fp_open_planned_cells(t, window, cells);
    fp_number_cells(window, cells);

    fp_accesses_in_an_epoch(t, all, count, window, sync,
                            (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cells", cells);
}
