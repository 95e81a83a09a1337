/* Shared and exclusive locks on single targets: an unlock completes the epoch at both ends. */
#include "fencepost.h"

enum { LOCKS = FP_ONLY(FP_LOCK_EXCLUSIVE) | FP_ONLY(FP_LOCK_SHARED) };

FP_TEST(lock, exclusive_epochs, "12.5.3", .cases = 60)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_LOCK_EXCLUSIVE), .most_epochs = 8});
}

FP_TEST(lock, shared_epochs, "12.5.3", .cases = 60)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_LOCK_SHARED), .most_epochs = 8});
}

FP_TEST(lock, no_check, "12.5.5", .cases = 120)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCKS,
                                         .most_epochs = 6,
                                         .has_empty_epochs = true,
                                         .options = FP_MANY_ASSERTIONS});
}

FP_TEST(lock, two_windows, "12.5.3", .cases = 44, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCKS, .windows = 2});
}

FP_TEST(lock, null_targets, "12.3", .cases = 80, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCKS, .options = FP_NULL_TARGETS});
}

FP_TEST(lock, longer_transfers, "12.5.3", .cases = 80, .pairwise = true)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCKS, .most_bytes = FP_MEDIUM});
}

/* Rank 0 locks every rank. Each target looks as soon as it is unlocked, while the rest are held. */
FP_TEST(lock, each_unlock_completes_its_target, "12.5.3", .cases = 40, .min_ranks = 2)
{
    int length = fp_choose_elements(t, sizeof(int), FP_MEDIUM);
    fp_window *window = fp_open_cells(t, 2, length + 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    MPI_Win win = window->handle;
    if (comm.rank > 0) {
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, comm.handle, MPI_STATUS_IGNORE));
        FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, comm.rank, 0, win));
        fp_observe_ints(t, "cells", fp_own_cells(window), length);
        FP_CALL(MPI_Win_unlock(comm.rank, win));
        FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, 0, 0, comm.handle));
        return;
    }
    int *data = fp_alloc(t, (size_t)length, sizeof *data);
    for (int i = 0; i < length; i++)
        data[i] = i + 1;
    for (int target = 0; target < comm.size; target++) {
        FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win));
        FP_CALL(MPI_Put(data, length, MPI_INT, target, fp_cell(window, target, 0), length, MPI_INT,
                        win));
    }
    for (int target = comm.size - 1; target > 0; target--) {
        FP_CALL(MPI_Win_unlock(target, win));
        FP_CALL(MPI_Sendrecv(NULL, 0, MPI_BYTE, target, 0, NULL, 0, MPI_BYTE, target, 0,
                             comm.handle, MPI_STATUS_IGNORE));
    }
    FP_CALL(MPI_Win_unlock(0, win));
}
