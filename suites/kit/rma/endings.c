#include "endings.h"

#include "../choices.h"
#include "../observations.h"

fp_ending fp_enumerate_ending(fp_case *t)
{
    enum { MIDDLE_FENCE = FP_FLUSH + 2 * FP_FLUSH_KINDS };
    int way = fp_enumerate(t, MIDDLE_FENCE + 1);
    fp_ending ending = {.sync = FP_FENCE, .fences_on = way == MIDDLE_FENCE};
    if (ending.fences_on) {
        FP_DESCRIBE(t, "completed by a fence without assertions");
    } else {
        ending.flushes = way >= FP_FLUSH;
        ending.sync = !ending.flushes ? (fp_sync)way : way % 2 ? FP_LOCK_ALL : FP_LOCK_SHARED;
    }
    fp_param(t, "sync", fp_sync_names[ending.sync]);
    if (ending.flushes)
        ending.flush = fp_note_flush(t, (fp_flush_kind)((way - FP_FLUSH) / 2));
    return ending;
}

void fp_complete_by(const fp_window *window, fp_ending ending, int target)
{
    if (ending.flushes)
        fp_flush(window, ending.flush, target);
    else if (ending.fences_on)
        FP_CALL(MPI_Win_fence(0, window->handle));
    else
        fp_end_epoch_to(window, ending.sync, target);
}

/* The target hears by a message, while the origin's lock is still held. */
static void observe_flushed(fp_case *t, const fp_window *window, fp_sync sync, const int *cells,
                            int count)
{
    fp_comm comm = window->comm;
    FP_CALL(MPI_Sendrecv(NULL, 0, MPI_BYTE, (comm.rank + 1) % comm.size, 0, NULL, 0, MPI_BYTE,
                         (comm.rank + comm.size - 1) % comm.size, 0, comm.handle,
                         MPI_STATUS_IGNORE));
    if (sync == FP_LOCK_ALL)
        FP_CALL(MPI_Win_sync(window->handle));
    else
        FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, comm.rank, 0, window->handle));
    fp_observe_ints(t, "cells, after the flush", cells, count);
    if (sync != FP_LOCK_ALL)
        FP_CALL(MPI_Win_unlock(comm.rank, window->handle));
    FP_CALL(MPI_Barrier(comm.handle));
}

void fp_observe_completed(fp_case *t, const fp_window *window, fp_ending ending, const int *cells,
                          int count)
{
    if (ending.flushes && ending.flush < FP_FLUSH_LOCAL)
        observe_flushed(t, window, ending.sync, cells, count);
    if (ending.flushes)
        fp_end_epoch_to(window, ending.sync, (window->comm.rank + 1) % window->comm.size);
    if (FP_ONLY(ending.sync) & FP_PASSIVE_SYNCS)
        fp_observe_exposed(t, window, "cells, after the unlock", cells, count);
    else
        fp_observe_ints(t, "cells, once the epoch is over", cells, count);
    if (ending.fences_on)
        fp_end_open_epoch(window, FP_FENCE);
}
