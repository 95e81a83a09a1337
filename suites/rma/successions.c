/* Each of several operations comes straight after each other one, on cells of its own. */
#include "fencepost.h"

static void check_every_succession(fp_case *t, fp_window *window, fp_sync sync,
                                   const fp_access_recipe *kinds, int kind_count)
{
    int count = 2 * kind_count * kind_count, cells = 0;
    fp_access *accesses = fp_alloc(t, (size_t)count, sizeof *accesses);
    int target = (window->comm.rank + 1) % window->comm.size;
    FP_DESCRIBE(t, "each on the cells after the last one's:");
    for (int i = 0; i < count; i++) {
        fp_access_recipe recipe = kinds[i % 2 ? i / 2 % kind_count : i / 2 / kind_count];
        recipe.number = i;
        recipe.is_local = window->comm.size == 1;
        recipe.expected = fp_cell_number(cells, target);
        accesses[i] = *fp_draw_access(t, recipe);
        accesses[i].first = cells;
        cells += accesses[i].end;
    }
    fp_open_planned_cells(t, window, cells);
    fp_number_cells(window, cells);

    fp_accesses_in_an_epoch(t, accesses, count, window, sync, target);

    fp_observe_cells(t, window, "cells", cells);
}

FP_TEST(sequences, every_call_after_every_other, "12.3", .cases = 20, .pairwise = true)
{
    fp_sync sync = fp_choose_sync(t, FP_ONLY(fp_enumerate(t, FP_FLUSH)));
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_access_recipe kinds[FP_CALLS];
    int count = 0;
    for (fp_call call = 0; call < FP_CALLS; call++)
        if (fp_calls_under(sync) & FP_ONLY(call))
            kinds[count++] = (fp_access_recipe){.call = call, .op = MPI_SUM};
    check_every_succession(t, window, sync, kinds, count);
}

/* Libraries route by operation and layout too, and one path may leave another blocked. */
FP_TEST(sequences, unlike_calls_back_to_back, "12.3", .cases = 80, .pairwise = true)
{
    enum { KINDS = 5 };
    const MPI_Op ops[] = {MPI_SUM, MPI_REPLACE, MPI_MAX, MPI_BXOR, MPI_NO_OP};
    fp_sync sync = fp_choose_sync(t, FP_ONLY(fp_enumerate(t, FP_FLUSH)));
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    unsigned calls = fp_calls_under(fp_one_in(t, 3) ? sync : FP_FENCE);
    fp_access_recipe kinds[KINDS];
    for (fp_access_recipe *kind = kinds; kind < kinds + KINDS; kind++) {
        *kind = (fp_access_recipe){.call = fp_draw_call(t, calls)};
        kind->op = ops[fp_draw(t, FP_LENGTH(ops) - ((FP_ONLY(kind->call) & FP_ACCUMULATES) != 0))];
        kind->shortest = kind->longest = fp_one_in(t, 4) ? 1 : fp_draw_between(t, 2, 6);
    }
    check_every_succession(t, window, sync, kinds, KINDS);
}
