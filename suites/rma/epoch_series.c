/* A window costs far more than an epoch, so one window has an epoch for every combination. */
#include "fencepost.h"
#include "rma/endings.h"

typedef enum { ELEMENTS, ONE_ITEM, GAPPED, LAYOUTS } layout;

typedef struct {
    fp_access *accesses;
    int count, first, cells;
} run;

/* Copies of one operation, from cell `first` on. */
static run draw_run(fp_case *t, fp_access_recipe recipe, layout way, int copies, int first)
{
    recipe.has_gaps = way == GAPPED;
    recipe.has_dense_target = way != GAPPED;
    fp_access *model = fp_sketch_access(t, recipe);
    if (way == ONE_ITEM)
        model->own = model->target =
            (fp_layout){fp_strided_type(t, FP_CONTIGUOUS, model->own.type, 1, model->count, 0), 1};
    model->first = first;
    FP_DESCRIBE(t, "an epoch with %d of these, each further on:", copies);
    fp_note_access(t, model, recipe);
    return (run){fp_multiply_access(t, model, copies), copies, first, copies * model->end};
}

/* Each size and layout takes a path of its own. Beside others, it might be completed with them. */
FP_TEST(completion, of_each_size_by_itself, "12.7", .cases = 224, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 2)
{
    enum {
        DOUBLINGS = 12,
        FETCHING_DOUBLINGS = 9,
        GAPPED_DOUBLINGS = 7,
        SEVERAL = 3,
        LONGEST = 16500
    };
    fp_ending ending = fp_enumerate_ending(t);
    fp_access_recipe recipe = {.has_dense_buffers = true};
    recipe.call = FP_PUT + fp_enumerate(t, FP_FETCH_AND_OP - FP_PUT);
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    run runs[2 * LAYOUTS * DOUBLINGS + 1];
    int count = 0, cells = 0, target = (window->comm.rank + 1) % window->comm.size;
    /* A library may fetch each element by an atomic of its own, which takes long. */
    bool stays_short = recipe.call == FP_GET_ACCUMULATE;
    for (int doubling = 0; doubling < (stays_short ? FETCHING_DOUBLINGS : DOUBLINGS); doubling++) {
        recipe.shortest = 1 + ((1 << doubling) - 1) / fp_crowding(t);
        recipe.longest = 2 * recipe.shortest - 1;
        for (layout way = 0; way < (doubling < GAPPED_DOUBLINGS ? LAYOUTS : GAPPED); way++) {
            for (int copies = 1; copies <= (way == ONE_ITEM ? 1 : SEVERAL); copies += SEVERAL - 1) {
                recipe.op = fp_one_in(t, 2) ? MPI_REPLACE : MPI_SUM;
                runs[count] = draw_run(t, recipe, way, copies, cells);
                cells += runs[count++].cells;
            }
        }
    }
    recipe.op = MPI_REPLACE; /* which a library may send as it does a long put */
    recipe.shortest = recipe.longest = 1 + (stays_short ? LONGEST / 8 : LONGEST) / fp_crowding(t);
    runs[count] = draw_run(t, recipe, ELEMENTS, 1, cells);
    cells += runs[count++].cells;
    fp_open_planned_cells(t, window, cells);
    fp_number_cells(window, cells);

    for (const run *r = runs; r < runs + count; r++) {
        fp_begin_epoch_to(window, ending.sync, target);
        for (int i = 0; i < r->count; i++)
            fp_issue_access(t, &r->accesses[i], window, target);
        fp_complete_by(window, ending, target);

        for (int i = 0; i < r->count; i++) {
            fp_observe_access(t, &r->accesses[i]);
            r->accesses[i].values[0] = -1;
        }
        fp_observe_completed(t, window, ending, fp_own_cells(window) + r->first, r->cells);
        FP_CALL(MPI_Barrier(window->comm.handle)); /* or the next lock could shut an owner out */
    }
}

/* Libraries route by call, size and layout, and one route may be quicker than another. */
FP_TEST(accumulate, ordering_of_every_pair, "12.7.2", .cases = 40, .pairwise = true,
        .enough_ranks = 2)
{
    enum { FEW = 4, MANY = 300 };
    static const struct {
        fp_call call;
        int cells;
        bool only_reads, has_gaps;
    } kinds[] = {{FP_ACCUMULATE, 1, false, false},        {FP_ACCUMULATE, FEW, false, false},
                 {FP_ACCUMULATE, FEW, false, true},       {FP_ACCUMULATE, MANY, false, false},
                 {FP_GET_ACCUMULATE, 1, false, false},    {FP_GET_ACCUMULATE, 1, true, false},
                 {FP_GET_ACCUMULATE, FEW, false, false},  {FP_GET_ACCUMULATE, FEW, true, false},
                 {FP_GET_ACCUMULATE, MANY, false, false}, {FP_GET_ACCUMULATE, MANY, true, false},
                 {FP_FETCH_AND_OP, 1, false, false},      {FP_FETCH_AND_OP, 1, true, false}};
    enum { KINDS = FP_LENGTH(kinds), PAIRS = KINDS * KINDS };
    fp_sync sync = fp_choose_sync(t, FP_ONLY(fp_enumerate(t, FP_FLUSH)));
    MPI_Op op = fp_enumerate(t, 2) ? MPI_REPLACE : MPI_SUM;
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    FP_DESCRIBE(t, "or rather one for each two of these, on the cells after the last two's:");
    fp_access pairs[PAIRS][2];
    int cells = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        int first = cells;
        for (int i = 0; i < 2; i++) {
            int kind = i == 0 ? pair / KINDS : pair % KINDS;
            fp_access_recipe recipe = {.call = kinds[kind].call,
                                       .op = kinds[kind].only_reads ? MPI_NO_OP : op,
                                       .has_gaps = kinds[kind].has_gaps,
                                       .has_dense_target = !kinds[kind].has_gaps,
                                       .has_dense_buffers = true,
                                       .number = i,
                                       .is_local = window->comm.size == 1};
            recipe.shortest = recipe.longest = 1 + (kinds[kind].cells - 1) / fp_crowding(t);
            fp_access *access = &pairs[pair][i];
            *access = *fp_draw_access(t, recipe);
            access->first = first;
            cells = first + access->end > cells ? first + access->end : cells;
        }
    }
    fp_open_planned_cells(t, window, cells);
    fp_number_cells(window, cells);

    for (int pair = 0; pair < PAIRS; pair++)
        fp_accesses_in_an_epoch(t, pairs[pair], 2, window, sync,
                                (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cells", cells);
}
