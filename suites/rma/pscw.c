/* Post, start, complete and wait or test, between groups that change from epoch to epoch. */
#include "fencepost.h"

static void play(fp_case *t, fp_epochs_recipe recipe)
{
    recipe.syncs = FP_ONLY(FP_PSCW);
    fp_play_epochs(t, recipe);
}

FP_TEST(pscw, many_epochs, "12.5.2", .cases = 160)
{
    play(t, (fp_epochs_recipe){.most_epochs = 15});
}

FP_TEST(pscw, empty_epochs, "12.5.2", .cases = 80)
{
    play(t, (fp_epochs_recipe){.most_epochs = 8, .has_empty_epochs = true});
}

FP_TEST(pscw, assertions, "12.5.5", .cases = 160)
{
    play(t, (fp_epochs_recipe){.most_epochs = 5, .options = FP_MANY_ASSERTIONS});
}

FP_TEST(pscw, two_windows, "12.5.2", .cases = 80)
{
    play(t, (fp_epochs_recipe){.most_epochs = 5, .windows = 2});
}

FP_TEST(pscw, null_targets, "12.3", .cases = 40)
{
    play(t, (fp_epochs_recipe){.options = FP_NULL_TARGETS});
}

FP_TEST(pscw, longer_transfers, "12.5.2", .cases = 80)
{
    play(t, (fp_epochs_recipe){.most_bytes = FP_MEDIUM});
}
