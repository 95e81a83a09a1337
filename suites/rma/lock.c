/* Shared and exclusive locks on single targets: an unlock completes the epoch at both ends. */
#include "fencepost.h"

enum { LOCKS = FP_ONLY(FP_LOCK_EXCLUSIVE) | FP_ONLY(FP_LOCK_SHARED) };

FP_TEST(lock, exclusive_epochs, "12.5.3", .cases = 120)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_LOCK_EXCLUSIVE), .most_epochs = 8});
}

FP_TEST(lock, shared_epochs, "12.5.3", .cases = 120)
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

FP_TEST(lock, two_windows, "12.5.3", .cases = 60)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCKS, .windows = 2});
}

FP_TEST(lock, null_targets, "12.3", .cases = 40)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCKS, .options = FP_NULL_TARGETS});
}

FP_TEST(lock, longer_transfers, "12.5.3", .cases = 100)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = LOCKS, .most_bytes = FP_MEDIUM});
}
