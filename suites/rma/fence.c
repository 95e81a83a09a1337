/* MPI_Win_fence completes what came before it, and holds back what comes after. */
#include "fencepost.h"

static void play(fp_case *t, fp_epochs_recipe recipe)
{
    recipe.syncs = FP_ONLY(FP_FENCE);
    fp_play_epochs(t, recipe);
}

FP_TEST(fence, many_epochs, "12.5.1", .cases = 60)
{
    play(t, (fp_epochs_recipe){.most_epochs = 18});
}

FP_TEST(fence, empty_epochs, "12.5.1", .cases = 48)
{
    play(t, (fp_epochs_recipe){.most_epochs = 8, .has_empty_epochs = true});
}

FP_TEST(fence, assertions, "12.5.5", .cases = 100)
{
    play(t, (fp_epochs_recipe){
                .most_epochs = 6, .has_empty_epochs = true, .options = FP_MANY_ASSERTIONS});
}

FP_TEST(fence, two_windows, "12.5.1", .cases = 48, .pairwise = true)
{
    play(t, (fp_epochs_recipe){.most_epochs = 5, .windows = 2});
}

FP_TEST(fence, null_targets, "12.3", .cases = 60, .pairwise = true)
{
    play(t, (fp_epochs_recipe){.options = FP_NULL_TARGETS});
}

FP_TEST(fence, longer_transfers, "12.5.1", .cases = 80, .pairwise = true)
{
    play(t, (fp_epochs_recipe){.most_bytes = FP_MEDIUM});
}
