/* MPI_Win_lock_all, the four flushes and MPI_Win_sync. Each buffer is checked and overwritten
 * straight after the call that completes it. */
#include "fencepost.h"

enum { LOCK_ALL = FP_ONLY(FP_LOCK_ALL) | FP_ONLY(FP_FLUSH) };

FP_TEST(lock_all, many_epochs, "12.5.3", .cases = 120)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_LOCK_ALL), .most_epochs = 8});
}

/* Owners load and store while the locks are held, with MPI_Win_sync alone. */
FP_TEST(lock_all, flushes_and_sync, "12.5.4", .cases = 240)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_FLUSH), .most_epochs = 10});
}

/* Long transfers aren't copied at once, so these show a local flush that returns too soon. */
FP_TEST(lock_all, reuse_after_local_flush, "12.5.4", .cases = 160)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL, .most_bytes = FP_MEDIUM});
}

FP_TEST(lock_all, no_check, "12.5.5", .cases = 100)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL,
                                         .most_epochs = 6,
                                         .has_empty_epochs = true,
                                         .options = FP_MANY_ASSERTIONS});
}

FP_TEST(lock_all, to_fence_and_back, "12.7", .cases = 120)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL | FP_ONLY(FP_FENCE), .most_epochs = 8});
}

FP_TEST(lock_all, two_windows, "12.5.4", .cases = 60)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL, .windows = 2});
}

FP_TEST(lock_all, null_targets, "12.3", .cases = 40)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCK_ALL, .options = FP_NULL_TARGETS});
}
