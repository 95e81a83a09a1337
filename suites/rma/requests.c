/* Request-based operations: completing the request frees the origin's buffers. */
#include "fencepost.h"

#include <string.h>

FP_TEST(requests, many_epochs, "12.3.5", .cases = 80, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_PASSIVE_SYNCS)),
                                         .calls = FP_REQUEST_CALLS,
                                         .most_epochs = 6});
}

FP_TEST(requests, longer_transfers, "12.3.5", .cases = 48, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_PASSIVE_SYNCS)),
                                         .calls = FP_REQUEST_CALLS,
                                         .most_bytes = FP_MEDIUM});
}

FP_TEST(requests, null_targets, "12.3.5", .cases = 40, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_PASSIVE_SYNCS)),
                                         .calls = FP_REQUEST_CALLS,
                                         .options = FP_NULL_TARGETS});
}

typedef struct {
    MPI_Request *requests;
    int *slots, *taken, count;
} flight;

static void take_results(void *context)
{
    const flight *f = context;
    for (int i = 0; i < f->count; i++)
        if (f->requests[i] == MPI_REQUEST_NULL && !f->taken[i])
            f->taken[i] = f->slots[i] ? f->slots[i] : -1;
}

/* Gets and fetches of one cell each, in one array with a message's requests. A result is taken as
 * soon as its request is complete. */
FP_TEST(requests, many_in_flight, "12.3.5", .cases = 48)
{
    fp_completion way = fp_choose_completion(t);
    int count = fp_choose_int(t, "requests", 1, fp_one_in(t, 8) ? 1200 : 200);
    fp_window *window = fp_open_cells(t, 1, count);
    if (!window)
        return;
    fp_comm comm = window->comm;
    MPI_Win win = window->handle;
    int total = count + 2, *slots = fp_alloc(t, (size_t)total, sizeof *slots);
    int *taken = fp_alloc(t, (size_t)total, sizeof *taken);
    MPI_Request *requests = fp_alloc(t, (size_t)total, sizeof *requests);
    FP_CALL(MPI_Win_lock_all(0, win));
    for (int i = 0; i < count; i++)
        fp_own_cells(window)[i] = 1000 * comm.rank + i + 1;
    FP_CALL(MPI_Win_sync(win));
    FP_CALL(MPI_Barrier(comm.handle));

    for (int i = 0; i < count; i++) {
        int target = (comm.rank + 1 + i % 3) % comm.size;
        MPI_Aint cell = fp_cell(window, target, i);
        if (i % 4)
            FP_CALL(MPI_Rget(&slots[i], 1, MPI_INT, target, cell, 1, MPI_INT, win, &requests[i]));
        else
            FP_CALL(MPI_Rget_accumulate(&count, 1, MPI_INT, &slots[i], 1, MPI_INT, target, cell, 1,
                                        MPI_INT, MPI_NO_OP, win, &requests[i]));
    }
    FP_CALL(MPI_Irecv(&slots[count], 1, MPI_INT, (comm.rank + 1) % comm.size, 0, comm.handle,
                      &requests[count]));
    FP_CALL(MPI_Isend(&total, 1, MPI_INT, (comm.rank + comm.size - 1) % comm.size, 0, comm.handle,
                      &requests[count + 1]));
    fp_watch_requests(t, way, requests, total, take_results,
                      &(flight){requests, slots, taken, total});
    FP_CALL(MPI_Win_unlock_all(win));
    fp_observe_ints(t, "results", taken, total);
}

static void take_result(void *context, int index)
{
    const flight *f = context;
    f->taken[index] = f->slots[index];
}

/* A get that is reported complete has its result, though its request is still active. */
FP_TEST(requests, reported_results, "3.7.6", .cases = 64, .pairwise = true)
{
    fp_peek way;
    if (!fp_enumerate_peek(t, &way))
        return;
    int count = fp_choose_int(t, "requests", 1, 8);
    fp_window *window = fp_open_cells(t, 1, count);
    if (!window)
        return;
    fp_comm comm = window->comm;
    MPI_Win win = window->handle;
    flight f = {fp_alloc(t, (size_t)count, sizeof(MPI_Request)), fp_alloc_ints(t, count),
                fp_alloc_ints(t, count), count};
    FP_CALL(MPI_Win_lock_all(0, win));
    for (int i = 0; i < count; i++)
        fp_own_cells(window)[i] = 1000 * comm.rank + i + 1;
    FP_CALL(MPI_Win_sync(win));
    FP_CALL(MPI_Barrier(comm.handle));

    for (int i = 0; i < count; i++) {
        int target = (comm.rank + 1 + i) % comm.size;
        FP_CALL(MPI_Rget(&f.slots[i], 1, MPI_INT, target, fp_cell(window, target, i), 1, MPI_INT,
                         win, &f.requests[i]));
    }
    fp_peek_at_requests(t, way, f.requests, count, take_result, &f);
    FP_CALL(MPI_Win_unlock_all(win));

    fp_observe_ints(t, "results", f.taken, count);
}

typedef struct {
    MPI_Request *requests;
    int *values, count, length;
} departures;

static void overwrite_sent(void *context)
{
    const departures *d = context;
    for (int i = 0; i < d->count; i++) {
        int *values = d->values + (ptrdiff_t)i * d->length;
        if (d->requests[i] == MPI_REQUEST_NULL && values[0] != -1)
            memset(values, -1, (size_t)d->length * sizeof *values);
    }
}

/* Puts and accumulates in one array. A buffer is overwritten as soon as its request is complete. */
FP_TEST(requests, many_updates_in_flight, "12.3.5", .cases = 96, .pairwise = true)
{
    enum { MOST_BYTES = 32 << 10 };
    fp_completion way = fp_choose_completion(t);
    int count = fp_choose_int(t, "requests", 2, 12);
    int length = 1 + fp_choose_elements(t, sizeof(int), MOST_BYTES);
    fp_window *window = fp_open_cells(t, 1, count * length);
    if (!window)
        return;
    MPI_Win win = window->handle;
    departures d = {fp_alloc(t, (size_t)count, sizeof(MPI_Request)),
                    fp_alloc_ints(t, count * length), count, length};
    for (int i = 0; i < count * length; i++)
        d.values[i] = i + window->comm.rank + 1;
    FP_DESCRIBE(t, "%d updates of %d ints each", count, length);

    FP_CALL(MPI_Win_lock_all(0, win));
    for (int i = 0; i < count; i++) {
        int target = (window->comm.rank + fp_draw(t, 3)) % window->comm.size;
        const int *values = d.values + (ptrdiff_t)i * length;
        MPI_Aint place = fp_cell(window, target, i * length);
        bool puts = fp_one_in(t, 2);
        fp_param(t, "call", fp_call_names[puts ? FP_RPUT : FP_RACCUMULATE]);
        if (puts)
            FP_CALL(MPI_Rput(values, length, MPI_INT, target, place, length, MPI_INT, win,
                             &d.requests[i]));
        else
            FP_CALL(MPI_Raccumulate(values, length, MPI_INT, target, place, length, MPI_INT,
                                    MPI_SUM, win, &d.requests[i]));
    }
    fp_watch_requests(t, way, d.requests, count, overwrite_sent, &d);
    FP_CALL(MPI_Win_unlock_all(win));

    fp_observe_cells(t, window, "cells", count * length);
}

/* More of one call than a byte can count, for one target, and none of them yet complete. */
FP_TEST(requests, hundreds_for_one_target, "12.3.5", .cases = 16, .min_ranks = 2, .pairwise = true)
{
    fp_access_recipe recipe = {.op = MPI_SUM, .longest = 4, .has_dense_buffers = true};
    recipe.call = (fp_call)fp_enumerate(t, FP_PUT);
    fp_completion way = fp_choose_any_completion(t);
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync(t, FP_PASSIVE_SYNCS & ~FP_ONLY(FP_FLUSH));
    int count = fp_choose_int(t, "requests", 260, 600);
    FP_DESCRIBE(t, "%d of these to the next rank, completed in one array:", count);
    const fp_access *model = fp_draw_access(t, recipe);
    fp_access *all = fp_multiply_access(t, model, count);
    MPI_Request *requests = fp_alloc(t, (size_t)count, sizeof *requests);
    fp_open_planned_cells(t, window, count * model->end);
    fp_number_cells(window, count * model->end);
    int target = (window->comm.rank + 1) % window->comm.size;

    fp_begin_epoch_to(window, sync, target);
    for (int i = 0; i < count; i++)
        fp_issue_with_request(t, &all[i], window, target, &requests[i]);
    fp_complete_requests(t, way, requests, count);
    fp_observe_ints(t, "values fetched", all->fetched, count * model->span);
    memset(all->values, -1, (size_t)count * (size_t)model->span * sizeof(int));
    fp_end_epoch_to(window, sync, target);

    fp_observe_cells(t, window, "cells", count * model->end);
}
