/* How strict a library is. It needn't detect an erroneous program, so all of this is advisory.
 * Each test makes one mistake on rank 0, against rank 1, and expects the error class that fits. */
#include "fencepost.h"

enum { CELLS = 4, TARGET = 1 };

typedef enum { NO_EPOCH, LOCKED, LOCKED_OTHER, LOCKED_ALL, FENCED, STARTED } epoch;

/* Outlives an operation that the library accepts and leaves pending. */
static int data[4 * CELLS];

static void set_epoch(MPI_Win win, epoch kind, bool is_open, bool is_culprit)
{
    int locked = kind == LOCKED ? TARGET : 0;
    if (kind == FENCED)
        FP_TRY(MPI_Win_fence(is_open ? 0 : MPI_MODE_NOSUCCEED, win));
    else if (!is_culprit || kind == NO_EPOCH)
        return;
    else if (kind == STARTED)
        FP_TRY(is_open ? MPI_Win_start(MPI_GROUP_EMPTY, 0, win) : MPI_Win_complete(win));
    else if (kind == LOCKED_ALL)
        FP_TRY(is_open ? MPI_Win_lock_all(0, win) : MPI_Win_unlock_all(win));
    else
        FP_TRY(is_open ? MPI_Win_lock(MPI_LOCK_SHARED, locked, 0, win)
                       : MPI_Win_unlock(locked, win));
}

static void expect_error(fp_case *t, epoch kind, int (*mistake)(MPI_Win win, int ranks),
                         int expected, const char *expected_name)
{
    fp_flavour flavour = fp_use_flavour(t, FP_ALLOCATED);
    fp_window *window = fp_plan_window(t, flavour, fp_comm_of(MPI_COMM_WORLD), FP_USES_LOCKS);
    if (!window)
        return;
    window->granule = 1;
    window->style = FP_PLAIN_WINDOW;
    fp_open_zeroed_window(t, window, CELLS * sizeof(int));
    bool is_culprit = window->comm.rank == 0;

    set_epoch(window->handle, kind, true, is_culprit);
    if (is_culprit)
        fp_expect_error(t, mistake(window->handle, window->comm.size), expected, expected_name);
    set_epoch(window->handle, kind, false, is_culprit);
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
    /* A window that has accepted a mistake may be in no state to be freed without an error. */
    FP_TRY(MPI_Win_free(&window->handle));
    window->handle = MPI_WIN_NULL;
}

#define MISTAKE(name, section, kind, class, call)                                                  \
    static int name(MPI_Win win, int ranks)                                                        \
    {                                                                                              \
        (void)ranks;                                                                               \
        return FP_TRY(call);                                                                       \
    }                                                                                              \
    FP_TEST(errors, name, section, .cases = 1, .min_ranks = 2, .advisory = true)                   \
    {                                                                                              \
        FP_DESCRIBE(t, "%s", #call);                                                               \
        expect_error(t, kind, name, class, #class);                                                \
    }

MISTAKE(put_outside_epoch, "12.5", NO_EPOCH, MPI_ERR_RMA_SYNC,
        MPI_Put(data, 1, MPI_INT, TARGET, 0, 1, MPI_INT, win))
MISTAKE(get_outside_epoch, "12.5", NO_EPOCH, MPI_ERR_RMA_SYNC,
        MPI_Get(data, 1, MPI_INT, TARGET, 0, 1, MPI_INT, win))
MISTAKE(accumulate_outside_epoch, "12.5", NO_EPOCH, MPI_ERR_RMA_SYNC,
        MPI_Accumulate(data, 1, MPI_INT, TARGET, 0, 1, MPI_INT, MPI_SUM, win))
MISTAKE(put_to_unlocked_target, "12.5.3", LOCKED_OTHER, MPI_ERR_RMA_SYNC,
        MPI_Put(data, 1, MPI_INT, TARGET, 0, 1, MPI_INT, win))
MISTAKE(put_outside_start_group, "12.5.2", STARTED, MPI_ERR_RMA_SYNC,
        MPI_Put(data, 1, MPI_INT, TARGET, 0, 1, MPI_INT, win))
MISTAKE(request_in_fence_epoch, "12.3.5", FENCED, MPI_ERR_RMA_SYNC,
        MPI_Rput(data, 1, MPI_INT, TARGET, 0, 1, MPI_INT, win, &(MPI_Request){MPI_REQUEST_NULL}))
MISTAKE(unlock_without_lock, "12.5.3", NO_EPOCH, MPI_ERR_RMA_SYNC, MPI_Win_unlock(TARGET, win))
MISTAKE(unlock_all_without_lock_all, "12.5.3", NO_EPOCH, MPI_ERR_RMA_SYNC, MPI_Win_unlock_all(win))
MISTAKE(lock_twice, "12.5.3", LOCKED, MPI_ERR_RMA_SYNC,
        MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win))
MISTAKE(lock_inside_lock_all, "12.5.3", LOCKED_ALL, MPI_ERR_RMA_SYNC,
        MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win))
MISTAKE(lock_all_inside_lock, "12.5.3", LOCKED, MPI_ERR_RMA_SYNC, MPI_Win_lock_all(0, win))
MISTAKE(start_inside_lock, "12.5", LOCKED, MPI_ERR_RMA_SYNC, MPI_Win_start(MPI_GROUP_EMPTY, 0, win))
MISTAKE(start_twice, "12.5.2", STARTED, MPI_ERR_RMA_SYNC, MPI_Win_start(MPI_GROUP_EMPTY, 0, win))
MISTAKE(complete_without_start, "12.5.2", NO_EPOCH, MPI_ERR_RMA_SYNC, MPI_Win_complete(win))
MISTAKE(wait_without_post, "12.5.2", NO_EPOCH, MPI_ERR_RMA_SYNC, MPI_Win_wait(win))
MISTAKE(flush_outside_epoch, "12.5.4", NO_EPOCH, MPI_ERR_RMA_SYNC, MPI_Win_flush(TARGET, win))
MISTAKE(flush_all_in_fence_epoch, "12.5.4", FENCED, MPI_ERR_RMA_SYNC, MPI_Win_flush_all(win))

MISTAKE(put_past_end, "12.3.1", LOCKED, MPI_ERR_RMA_RANGE,
        MPI_Put(data, CELLS + 1, MPI_INT, TARGET, 0, CELLS + 1, MPI_INT, win))
MISTAKE(get_past_end, "12.3.2", LOCKED, MPI_ERR_RMA_RANGE,
        MPI_Get(data, 1, MPI_INT, TARGET, CELLS * sizeof(int), 1, MPI_INT, win))
MISTAKE(negative_displacement, "12.3.1", LOCKED, MPI_ERR_DISP,
        MPI_Get(data, 1, MPI_INT, TARGET, -4, 1, MPI_INT, win))
MISTAKE(negative_count, "12.3.1", LOCKED, MPI_ERR_COUNT,
        MPI_Put(data, -1, MPI_INT, TARGET, 0, -1, MPI_INT, win))
MISTAKE(target_out_of_range, "12.3.1", LOCKED_ALL, MPI_ERR_RANK,
        MPI_Put(data, 1, MPI_INT, ranks, 0, 1, MPI_INT, win))
MISTAKE(null_datatype, "12.3.1", LOCKED, MPI_ERR_TYPE,
        MPI_Put(data, 1, MPI_DATATYPE_NULL, TARGET, 0, 1, MPI_INT, win))
MISTAKE(accumulate_unlike_types, "12.3.4", LOCKED, MPI_ERR_TYPE,
        MPI_Accumulate(data, 1, MPI_INT, TARGET, 0, 1, MPI_FLOAT, MPI_SUM, win))
MISTAKE(op_unfit_for_type, "12.3.4", LOCKED, MPI_ERR_OP,
        MPI_Accumulate(data, 1, MPI_FLOAT, TARGET, 0, 1, MPI_FLOAT, MPI_BXOR, win))
MISTAKE(accumulate_with_no_op, "12.3.4", LOCKED, MPI_ERR_OP,
        MPI_Accumulate(data, 1, MPI_INT, TARGET, 0, 1, MPI_INT, MPI_NO_OP, win))
MISTAKE(compare_and_swap_of_float, "12.3.4", LOCKED, MPI_ERR_TYPE,
        MPI_Compare_and_swap(data, data + 1, data + 2, MPI_FLOAT, TARGET, 0, win))
MISTAKE(unknown_lock_type, "12.5.3", NO_EPOCH, MPI_ERR_LOCKTYPE,
        MPI_Win_lock(MPI_LOCK_SHARED + MPI_LOCK_EXCLUSIVE + 1, TARGET, 0, win))
MISTAKE(unfit_assertion, "12.5.5", NO_EPOCH, MPI_ERR_ASSERT, MPI_Win_lock_all(MPI_MODE_NOPUT, win))
MISTAKE(attach_to_allocated_window, "12.2.4", NO_EPOCH, MPI_ERR_RMA_FLAVOR,
        MPI_Win_attach(win, data, sizeof data))
