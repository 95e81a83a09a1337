/* What windows and their epochs cost with no data to move. */
#include "timing/windows.h"

enum { WINDOW_BYTES = 4096 };

static void create_untimed_free(void *window)
{
    FP_TIMED(fp_create_window_handle(window));
    fp_pause();
    fp_free_window_handle(window);
    FP_TIMED(MPI_Barrier(MPI_COMM_WORLD));
    fp_resume();
}

static void untimed_create_free(void *window)
{
    fp_pause();
    FP_TIMED(fp_create_window_handle(window));
    FP_TIMED(MPI_Barrier(MPI_COMM_WORLD));
    fp_resume();
    fp_free_window_handle(window);
}

static void time_lifetime(fp_case *t, const fp_point *point, void (*step)(void *window))
{
    /* The first window shows that the flavour exists. */
    const fp_timed_window *first =
        fp_open_timed_window(t, point->settings[0].number, point->bytes / (int)sizeof(int), false);
    if (!first)
        return;
    fp_timed_window window = *first;
    window.bytes = point->bytes;
    window.base = fp_zeros(t, window.count);
    fp_time(step, &window);
    FP_CHECK(t, window.handle == MPI_WIN_NULL, "MPI_Win_free left the handle as it was");
}

static void win_create(fp_case *t, const fp_point *point)
{
    time_lifetime(t, point, create_untimed_free);
}

static void win_free(fp_case *t, const fp_point *point)
{
    time_lifetime(t, point, untimed_create_free);
}

FP_BENCHMARKS(lifetime)
{
    for (fp_flavour flavour = 0; flavour < FP_FLAVOURS; flavour++) {
        for (int bytes = WINDOW_BYTES; bytes <= 4 << 20; bytes *= 32) {
            fp_point point = {.body = win_create,
                              .bytes = bytes,
                              .settings = {fp_flavour_setting(flavour)},
                              .standard = bytes == WINDOW_BYTES};
            fp_add_point(point, "rma/win_create");
            point.body = win_free;
            fp_add_point(point, "rma/win_free");
        }
    }
}

static void flush_local(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_flush_local(window->peer, window->handle));
}

static void flush_local_all(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_flush_local_all(window->handle));
}

static void win_sync(const fp_timed_window *window)
{
    FP_TIMED(MPI_Win_sync(window->handle));
}

/* These complete nothing at the target, so they can't be modes for transfers. */
static const fp_sync_mode local_calls[] = {
    {"flush_local", .end = flush_local},
    {"flush_local_all", .end = flush_local_all},
    {"win_sync", .end = win_sync},
};

static void time_empty(fp_case *t, const fp_point *point, const fp_sync_mode *sync)
{
    const fp_timed_window *window = fp_open_timed_window(t, point->settings[0].number, 1, false);
    if (!window)
        return;
    fp_time_epochs(window, sync, NULL, NULL);
    fp_check_element(t, "window", 0, fp_datum(window->rank, 0), fp_read_window(t, window)[0]);
}

static void empty_epoch(fp_case *t, const fp_point *point)
{
    time_empty(t, point, point->row);
}

static void empty_local_call(fp_case *t, const fp_point *point)
{
    fp_sync_mode sync = fp_sync_modes[FP_SYNC_FLUSH_ALL];
    sync.end = ((const fp_sync_mode *)point->row)->end;
    time_empty(t, point, &sync);
}

FP_BENCHMARKS(empty_epochs)
{
    for (fp_flavour flavour = 0; flavour < FP_FLAVOURS; flavour++) {
        fp_point point = {.body = empty_epoch,
                          .settings = {fp_flavour_setting(flavour)},
                          .standard = flavour == FP_ALLOCATED};
        for (fp_sync sync = 0; sync < FP_SYNC_MODES; sync++) {
            point.row = &fp_sync_modes[sync];
            fp_add_point(point, "rma/%s_empty", fp_sync_modes[sync].name);
        }
        point.body = empty_local_call;
        for (int i = 0; i < FP_LENGTH(local_calls); i++) {
            point.row = &local_calls[i];
            fp_add_point(point, "rma/%s_empty", local_calls[i].name);
        }
    }
}
