/* MPI_Win_lock_all, the four flushes and MPI_Win_sync. Each buffer is checked and overwritten
 * straight after the call that completes it. */
#include "fencepost.h"

enum { LOCK_ALL = FP_ONLY(FP_LOCK_ALL) | FP_ONLY(FP_FLUSH) };

FP_TEST(lock_all, many_epochs, "12.5.3", .cases = 60)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_LOCK_ALL), .most_epochs = 8});
}

/* Owners load and store while the locks are held, with MPI_Win_sync alone. */
FP_TEST(lock_all, flushes_and_sync, "12.5.4", .cases = 88)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_FLUSH), .most_epochs = 10});
}

/* Long transfers aren't copied at once, so these show a local flush that returns too soon. */
FP_TEST(lock_all, reuse_after_local_flush, "12.5.4", .cases = 160, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL, .most_bytes = FP_MEDIUM});
}

FP_TEST(lock_all, no_check, "12.5.5", .cases = 76)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL,
                                         .most_epochs = 6,
                                         .has_empty_epochs = true,
                                         .options = FP_MANY_ASSERTIONS});
}

FP_TEST(lock_all, to_fence_and_back, "12.7", .cases = 120, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL | FP_ONLY(FP_FENCE), .most_epochs = 8});
}

FP_TEST(lock_all, two_windows, "12.5.4", .cases = 60, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL, .windows = 2});
}

FP_TEST(lock_all, null_targets, "12.3", .cases = 40, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL, .options = FP_NULL_TARGETS});
}

FP_TEST(lock_all, contended_counter, "12.5.3", .cases = 40)
{
    enum { TOTAL_ROUNDS = 200 };
    fp_window *window = fp_open_cells(t, 1, 1);
    if (!window)
        return;
    int owner = fp_draw(t, window->comm.size), one = 1;
    int rounds = fp_choose_rounds(t, window->comm.size, TOTAL_ROUNDS);
    int batch = fp_choose_int(t, "batch", 1, rounds);
    int *tickets = fp_alloc_ints(t, rounds);
    FP_DESCRIBE(t, "each rank takes %d tickets from rank %d, %d to a flush", rounds, owner, batch);

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    for (int i = 0; i < rounds; i++) {
        FP_CALL(MPI_Fetch_and_op(&one, &tickets[i], MPI_INT, owner, fp_cell(window, owner, 0),
                                 MPI_SUM, window->handle));
        if ((i + 1) % batch == 0)
            FP_CALL(MPI_Win_flush(owner, window->handle));
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));

    for (int i = 1; i < rounds; i++)
        FP_CHECK(t, tickets[i] > tickets[i - 1], "got ticket %d after ticket %d", tickets[i],
                 tickets[i - 1]);
    fp_observe_pooled(t, window->comm, "tickets of all ranks", tickets, rounds);
    fp_observe_cells(t, window, "counter", 1);
}

/* A flush is all that orders the data before the flag, which goes to a reader that may be a third
 * rank. So the data's owner needn't have made any progress on the writer's account. */
FP_TEST(lock_all, flag_follows_flushed_data, "12.5.4", .cases = 120, .min_ranks = 2)
{
    enum { FLAG, DATA };
    /* Each call and flush meets each of the protocols that libraries have for different sizes. */
    static const int most_ints[] = {2, 64, 1 << 10, 12 << 10, 48 << 10};
    int most = most_ints[fp_enumerate(t, FP_LENGTH(most_ints))];
    int length = fp_choose_int(t, "elements", most / 2, most);
    fp_param_int(t, "bytes", length * (long)sizeof(int));
    bool flushes_all = fp_enumerate(t, 2), accumulates = fp_enumerate(t, 2);
    fp_param_flag(t, "flushes_all", flushes_all);
    fp_param_flag(t, "accumulates", accumulates);
    fp_window *window = fp_open_cells(t, 2, DATA + length);
    if (!window)
        return;
    const int *order = fp_draw_permutation(t, window->comm.size);
    int writer = order[0], reader = order[1], owner = order[window->comm.size - 1];
    int *data = fp_alloc(t, (size_t)length, sizeof *data);
    MPI_Aint place = fp_cell(window, owner, DATA);
    MPI_Win win = window->handle;
    FP_DESCRIBE(t, "rank %d writes to rank %d, flushes, and signals rank %d, which gets the data",
                writer, owner, reader);

    FP_CALL(MPI_Win_lock_all(0, win));
    if (window->comm.rank == writer) {
        for (int i = 0; i < length; i++)
            data[i] = i + 1;
        if (accumulates)
            FP_CALL(
                MPI_Accumulate(data, length, MPI_INT, owner, place, length, MPI_INT, MPI_SUM, win));
        else
            FP_CALL(MPI_Put(data, length, MPI_INT, owner, place, length, MPI_INT, win));
        fp_flush(window, flushes_all ? FP_FLUSH_ALL : FP_FLUSH_ONE, owner);
        fp_fetch_and_op(window, reader, FLAG, MPI_REPLACE, 1);
    } else if (window->comm.rank == reader) {
        fp_await_cell(window, FLAG);
        FP_CALL(MPI_Get(data, length, MPI_INT, owner, place, length, MPI_INT, win));
    } else if (window->comm.rank == owner) {
        fp_linger();
    }
    FP_CALL(MPI_Win_unlock_all(win));
    fp_observe_ints(t, "data", data, length);
}

typedef enum { BY_FLUSH, BY_FLUSH_LOCAL, BY_FLUSH_LOCAL_ALL, BY_REQUEST, POLLS } poll;

static int poll_cell(const fp_window *window, int owner, poll way)
{
    int value = -1, unused = 0;
    MPI_Aint cell = fp_cell(window, owner, 0);
    MPI_Win win = window->handle;
    MPI_Request request;
    if (way == BY_REQUEST) {
        FP_POLL(MPI_Rget_accumulate(&unused, 1, MPI_INT, &value, 1, MPI_INT, owner, cell, 1,
                                    MPI_INT, MPI_NO_OP, win, &request));
        FP_POLL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        return value;
    }
    FP_POLL(MPI_Fetch_and_op(&unused, &value, MPI_INT, owner, cell, MPI_NO_OP, win));
    if (way == BY_FLUSH)
        FP_POLL(MPI_Win_flush(owner, win));
    else if (way == BY_FLUSH_LOCAL)
        FP_POLL(MPI_Win_flush_local(owner, win));
    else
        FP_POLL(MPI_Win_flush_local_all(win));
    return value;
}

/* The writer waits until the reader has seen the old value a few times. */
FP_TEST(lock_all, polling_sees_update, "12.7.3", .cases = 64, .min_ranks = 2)
{
    enum { EARLY_POLLS = 4 };
    static const char *const names[POLLS] = {"flush", "flush_local", "flush_local_all", "wait"};
    poll way = (poll)fp_enumerate_name(t, "completion", names, POLLS);
    bool polls_own = fp_enumerate(t, 2);
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    const int *order = fp_draw_permutation(t, comm.size);
    int reader = order[0], writer = order[1], owner = order[polls_own ? 0 : comm.size - 1], value;
    FP_DESCRIBE(t, "rank %d polls a cell of rank %d with MPI_NO_OP and %s; rank %d sets it", reader,
                owner, names[way], writer);

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    if (comm.rank == reader) {
        for (int i = 0; i < EARLY_POLLS; i++)
            fp_observe_int(t, "the cell at first", poll_cell(window, owner, way));
        FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, writer, 0, comm.handle));
        while ((value = poll_cell(window, owner, way)) == 0)
            fp_let_others_run();
        fp_observe_int(t, "the cell at last", value);
    } else if (comm.rank == writer) {
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, reader, 0, comm.handle, MPI_STATUS_IGNORE));
        fp_fetch_and_op(window, owner, 0, MPI_REPLACE, 7);
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));
}
