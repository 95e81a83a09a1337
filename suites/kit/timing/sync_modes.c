#include "windows.h"

static void lock_exclusive(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->peer, 0, window->handle));
}

static void lock_shared(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_lock(MPI_LOCK_SHARED, window->peer, 0, window->handle));
}

static void unlock(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_unlock(window->peer, window->handle));
}

static void lock_all(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_lock_all(0, window->handle));
}

static void unlock_all(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_unlock_all(window->handle));
}

static void flush(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_flush(window->peer, window->handle));
}

static void flush_all(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_flush_all(window->handle));
}

static void fence(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_fence(0, window->handle));
}

static void last_fence(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_fence(MPI_MODE_NOSUCCEED, window->handle));
}

static void post_and_start(const fp_timed_window *window)
{
    if (window->is_target)
        FP_TIMED(MPI_Win_post(window->peer_group, 0, window->handle));
    if (window->is_origin)
        FP_TIMED(MPI_Win_start(window->peer_group, 0, window->handle));
}

static void complete_and_wait(const fp_timed_window *window)
{
    if (window->is_origin)
        FP_TIMED(MPI_Win_complete(window->handle));
    if (window->is_target)
        FP_TIMED(MPI_Win_wait(window->handle));
}

const fp_sync_mode fp_sync_modes[FP_SYNC_MODES] = {
    [FP_SYNC_FLUSH] = {"flush", lock_shared, unlock, NULL, flush, .passive = true},
    [FP_SYNC_FLUSH_ALL] = {"flush_all", lock_all, unlock_all, NULL, flush_all, .passive = true},
    [FP_SYNC_LOCK] = {"lock", NULL, NULL, lock_exclusive, unlock, .passive = true},
    [FP_SYNC_LOCK_SHARED] = {"lock_shared", NULL, NULL, lock_shared, unlock, .passive = true},
    [FP_SYNC_LOCK_ALL] = {"lock_all", NULL, NULL, lock_all, unlock_all, .passive = true},
    [FP_SYNC_FENCE] = {"fence", fence, last_fence, NULL, fence, .passive = false},
    [FP_SYNC_PSCW] = {"pscw", NULL, NULL, post_and_start, complete_and_wait, .passive = false},
};

fp_setting fp_sync_setting(fp_sync sync)
{
    return (fp_setting){"sync", fp_sync_modes[sync].name, .row = &fp_sync_modes[sync]};
}

typedef struct {
    const fp_timed_window *window;
    fp_sync_mode sync;
    void (*issue)(void *state);
    void *state;
} epoch;

static void run_epoch(void *state)
{
    const epoch *e = state;
    if (e->sync.begin)
        e->sync.begin(e->window);
    if (e->issue)
        e->issue(e->state);
    if (e->sync.end)
        e->sync.end(e->window);
}

long fp_time_epochs(const fp_timed_window *window, const fp_sync_mode *sync,
                    void (*issue)(void *state), void *state)
{
    epoch e = {window, *sync, window->is_origin ? issue : NULL, state};
    if (sync->passive && !window->is_origin)
        e.sync = (fp_sync_mode){0};
    if (e.sync.open)
        e.sync.open(window);
    long steps = fp_time(run_epoch, &e);
    if (e.sync.close)
        e.sync.close(window);
    return steps;
}
