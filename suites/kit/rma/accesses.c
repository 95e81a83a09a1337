#include "accesses.h"

#include "../choices.h"
#include "../observations.h"
#include "cells.h"

enum { MOST_STRIDED = 5000 };

int fp_draw_longest(fp_case *t)
{
    if (!fp_one_in(t, 5))
        return fp_draw_between(t, 2, 8);
    return 2 + (1 << fp_draw_between(t, 6, 15)) / fp_crowding(t);
}

static bool takes_op(fp_call call)
{
    return !(FP_ONLY(call) & (FP_PUTS | FP_GETS | FP_ONLY(FP_COMPARE_AND_SWAP)));
}

void fp_note_access(fp_case *t, const fp_access *access, fp_access_recipe recipe)
{
    const char *op = takes_op(access->call) ? fp_find_op(access->op)->name : NULL;
    fp_param(t, "call", fp_call_names[access->call]);
    if (op)
        fp_param(t, "op", op);
    fp_param_basic(t, fp_find_basic(MPI_INT));
    fp_param_int(t, "elements", access->count);
    fp_param_int(t, "bytes", access->count * (long)sizeof(int));
    fp_param(t, "target", recipe.is_local ? "self" : "other");
    fp_param_layout(t, "target", access->target);
    fp_param_layout(t, "origin", access->own);
    if (FP_ONLY(access->call) & FP_GET_ACCUMULATES)
        fp_param_layout(t, "result", access->own);
    FP_DESCRIBE(t, "%s(%s) on %s, from cell %d%s", fp_call_names[access->call], op ? op : "",
                fp_layout_text(t, access->target), access->first - access->shift,
                access->span > access->count ? ", with buffers of every other int"
                : recipe.is_empty            ? ", with NULL buffers"
                                             : "");
}

fp_access *fp_sketch_access(fp_case *t, fp_access_recipe recipe)
{
    fp_access *a = fp_alloc(t, 1, sizeof *a);
    *a = (fp_access){.call = recipe.call, .op = recipe.op, .count = 1, .request = MPI_REQUEST_NULL};
    if (recipe.call < FP_FETCH_AND_OP && recipe.longest > 1 &&
        (recipe.shortest || !fp_one_in(t, 4)))
        a->count = fp_draw_between(t, recipe.shortest ? recipe.shortest : 2, recipe.longest);
    bool has_gaps = !recipe.has_dense_target && a->count > 1 && a->count <= MOST_STRIDED &&
                    (recipe.has_gaps || fp_one_in(t, 2));
    int stride = has_gaps ? fp_draw_between(t, 2, FP_LONGEST_STRIDE) : 1;
    int room_below = recipe.covered / stride + 1;
    a->first = recipe.covered - stride * fp_draw(t, a->count < room_below ? a->count : room_below);
    a->end = a->first + stride * (a->count - 1) + 1;
    fp_type *cell = fp_basic_type(t, fp_find_basic(MPI_INT));
    a->target = (fp_layout){cell, a->count};
    if (has_gaps)
        a->target =
            (fp_layout){fp_strided_type(t, FP_VECTOR, cell, a->count, 1, stride * cell->extent), 1};

    if (recipe.is_split && !has_gaps && a->count % 2 == 0) {
        int half = a->count / 2;
        a->target =
            (fp_layout){fp_strided_type(t, FP_VECTOR, cell, 2, half, (half + 1) * cell->extent), 1};
        a->end++;
    }
    if (recipe.may_shift && !has_gaps && a->first > 0 && recipe.call < FP_FETCH_AND_OP &&
        fp_one_in(t, 3)) {
        a->shift = fp_draw_between(t, 1, a->first);
        fp_block *block = fp_alloc(t, 1, sizeof *block);
        *block = (fp_block){cell, a->count, a->shift * cell->extent};
        fp_type outline = {.shape = FP_INDEXED, .child = cell, .blocks = block, .block_count = 1};
        a->target = (fp_layout){fp_make_type(t, outline), 1};
    }

    a->own = (fp_layout){cell, a->count};
    a->span = a->count;
    if (!recipe.has_dense_buffers && a->count > 1 && a->count <= MOST_STRIDED &&
        (recipe.has_gapped_buffers || fp_one_in(t, 5))) {
        a->own = (fp_layout){fp_strided_type(t, FP_VECTOR, cell, a->count, 1, 2 * cell->extent), 1};
        a->span = 2 * a->count - 1;
    }

    a->values = fp_alloc_ints(t, a->span);
    a->fetched = fp_alloc_ints(t, a->span);
    a->expected = fp_alloc_ints(t, 1);
    *a->expected = recipe.expected;
    for (int i = 0; i < a->span; i++) {
        a->values[i] = 100000 * (recipe.number + 1) + i;
        a->fetched[i] = -1;
    }
    if (recipe.is_empty) {
        a->count = a->own.count = a->target.count = a->span = 0;
        a->values = a->fetched = NULL;
    }
    return a;
}

fp_access *fp_draw_access(fp_case *t, fp_access_recipe recipe)
{
    fp_access *access = fp_sketch_access(t, recipe);
    fp_note_access(t, access, recipe);
    return access;
}

fp_access *fp_draw_small_access(fp_case *t, const fp_window *window, fp_sync sync)
{
    return fp_draw_access(t, (fp_access_recipe){.call = fp_draw_call(t, fp_calls_under(sync)),
                                                .op = MPI_SUM,
                                                .longest = FP_SMALL_CELLS / FP_LONGEST_STRIDE,
                                                .number = window->comm.rank % 1000,
                                                .is_local = window->comm.size == 1});
}

fp_access *fp_multiply_access(fp_case *t, const fp_access *model, int copies)
{
    if (model->target.type->shape == FP_VECTOR)
        fp_param_int(t, "stretches", (long)copies * model->target.type->block_count);
    fp_access *all = fp_alloc(t, (size_t)copies, sizeof *all);
    int *values = fp_alloc_ints(t, copies * model->span),
        *fetched = fp_alloc_ints(t, copies * model->span);
    for (int i = 0; i < copies * model->span; i++)
        fetched[i] = -(values[i] = i + 1);
    for (int i = 0; i < copies; i++) {
        all[i] = *model;
        all[i].first = model->first + i * model->end;
        all[i].values = values + (ptrdiff_t)i * model->span;
        all[i].fetched = fetched + (ptrdiff_t)i * model->span;
    }
    return all;
}

#define VALUES a->values, a->own.count, own
#define FETCHED a->fetched, a->own.count, own
#define TARGET target, place, a->target.count, type

void fp_issue_with_request(fp_case *t, const fp_access *access, const fp_window *window, int target,
                           MPI_Request *request)
{
    const fp_access *a = access;
    MPI_Aint place = fp_cell(window, target, a->first - a->shift);
    MPI_Datatype type = fp_handle(t, a->target.type), own = fp_handle(t, a->own.type);
    MPI_Win win = window->handle;
    switch (a->call) {
    case FP_PUT:
        FP_CALL(MPI_Put(VALUES, TARGET, win));
        break;
    case FP_RPUT:
        FP_CALL(MPI_Rput(VALUES, TARGET, win, request));
        break;
    case FP_GET:
        FP_CALL(MPI_Get(FETCHED, TARGET, win));
        break;
    case FP_RGET:
        FP_CALL(MPI_Rget(FETCHED, TARGET, win, request));
        break;
    case FP_ACCUMULATE:
        FP_CALL(MPI_Accumulate(VALUES, TARGET, a->op, win));
        break;
    case FP_RACCUMULATE:
        FP_CALL(MPI_Raccumulate(VALUES, TARGET, a->op, win, request));
        break;
    case FP_GET_ACCUMULATE:
        FP_CALL(MPI_Get_accumulate(VALUES, FETCHED, TARGET, a->op, win));
        break;
    case FP_RGET_ACCUMULATE:
        FP_CALL(MPI_Rget_accumulate(VALUES, FETCHED, TARGET, a->op, win, request));
        break;
    case FP_FETCH_AND_OP:
        FP_CALL(MPI_Fetch_and_op(a->values, a->fetched, MPI_INT, target, place, a->op, win));
        break;
    default:
        FP_CALL(
            MPI_Compare_and_swap(a->values, a->expected, a->fetched, MPI_INT, target, place, win));
    }
}

void fp_issue_access(fp_case *t, fp_access *access, const fp_window *window, int target)
{
    fp_issue_with_request(t, access, window, target, &access->request);
}

void fp_await_access(fp_access *access)
{
    if (access->request != MPI_REQUEST_NULL)
        FP_CALL(MPI_Wait(&access->request, MPI_STATUS_IGNORE));
}

void fp_observe_access(fp_case *t, const fp_access *access)
{
    fp_observe_ints(t, "values fetched", access->fetched, access->span);
    fp_observe_ints(t, "origin buffer", access->values, access->span);
}

void fp_access_in_an_epoch(fp_case *t, fp_access *access, const fp_window *window, fp_sync sync,
                           int target)
{
    fp_begin_epoch_to(window, sync, target);
    fp_issue_access(t, access, window, target);
    fp_await_access(access);
    fp_end_epoch_to(window, sync, target);
    fp_observe_access(t, access);
}

void fp_accesses_in_an_epoch(fp_case *t, fp_access *accesses, int count, const fp_window *window,
                             fp_sync sync, int target)
{
    fp_begin_epoch_to(window, sync, target);
    for (int i = 0; i < count; i++)
        fp_issue_access(t, &accesses[i], window, target);
    fp_end_epoch_to(window, sync, target);
    for (int i = 0; i < count; i++) {
        fp_await_access(&accesses[i]);
        fp_observe_access(t, &accesses[i]);
    }
}

int fp_fetched_from(const fp_access *read, int cell)
{
    int stride = read->count > 1 ? (read->end - 1 - read->first) / (read->count - 1) : 1;
    return read->fetched[(cell - read->first) / stride];
}
