/* Request-based operations: completing the request frees the origin's buffers. */
#include "fencepost.h"

FP_TEST(requests, many_epochs, "12.3.5", .cases = 160)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_PASSIVE_SYNCS)),
                                         .calls = FP_REQUEST_CALLS,
                                         .most_epochs = 6});
}

FP_TEST(requests, longer_transfers, "12.3.5", .cases = 120)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_PASSIVE_SYNCS)),
                                         .calls = FP_REQUEST_CALLS,
                                         .most_bytes = FP_MEDIUM});
}

FP_TEST(requests, null_targets, "12.3.5", .cases = 40)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_PASSIVE_SYNCS)),
                                         .calls = FP_REQUEST_CALLS,
                                         .options = FP_NULL_TARGETS});
}

typedef enum { WAITALL, WAITANY, WAITSOME, TESTALL, TESTANY, TESTSOME, WAYS } completion;

/* Completes some of the requests, or perhaps none. */
static void complete_some(completion way, int count, MPI_Request *requests, int *indices)
{
    int flag;
    MPI_Status *ignored = MPI_STATUSES_IGNORE;
    if (way == WAITALL)
        FP_CALL(MPI_Waitall(count, requests, ignored));
    else if (way == WAITANY)
        FP_CALL(MPI_Waitany(count, requests, indices, MPI_STATUS_IGNORE));
    else if (way == WAITSOME)
        FP_CALL(MPI_Waitsome(count, requests, &flag, indices, ignored));
    else if (way == TESTALL)
        FP_POLL(MPI_Testall(count, requests, &flag, ignored));
    else if (way == TESTANY)
        FP_POLL(MPI_Testany(count, requests, indices, &flag, MPI_STATUS_IGNORE));
    else
        FP_POLL(MPI_Testsome(count, requests, &flag, indices, ignored));
}

/* Gets and fetches of one cell each, in one array with a message's requests. A result is taken as
 * soon as its request is complete. */
FP_TEST(requests, many_in_flight, "12.3.5", .cases = 96)
{
    static const char *const ways[WAYS] = {"waitall", "waitany", "waitsome",
                                           "testall", "testany", "testsome"};
    completion way = (completion)fp_enumerate_name(t, "completion", ways, WAYS);
    int count = fp_choose_int(t, "requests", 1, 200);
    fp_window *window = fp_open_cells(t, 1, count);
    if (!window)
        return;
    fp_comm comm = window->comm;
    MPI_Win win = window->handle;
    int total = count + 2, *slots = fp_alloc(t, (size_t)total, sizeof *slots);
    int *taken = fp_alloc(t, (size_t)total, sizeof *taken);
    int *indices = fp_alloc(t, (size_t)total, sizeof *indices);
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
    for (bool is_pending = true; is_pending; fp_yield()) {
        complete_some(way, total, requests, indices);
        is_pending = false;
        for (int i = 0; i < total; i++) {
            is_pending |= requests[i] != MPI_REQUEST_NULL;
            if (requests[i] == MPI_REQUEST_NULL && !taken[i])
                taken[i] = slots[i] ? slots[i] : -1;
        }
    }
    FP_CALL(MPI_Win_unlock_all(win));
    fp_observe_ints(t, "results", taken, total);
}
