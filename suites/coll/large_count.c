/* The _c functions, whose counts and displacements have wider types. */
#include "coll/operations.h"
#include "fencepost.h"

FP_TEST(large_count, basic_types, "19.2", .cases = 192)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ANY_FORM,
                                       .large_count = true,
                                       .ops = FP_MIXED_OP,
                                       .most_bytes = FP_TINY});
}

FP_TEST(large_count, derived_types, "19.2", .cases = 192)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ANY_FORM,
                                       .large_count = true,
                                       .types = FP_DERIVED_TYPES,
                                       .most_bytes = FP_TINY});
}

FP_TEST(large_count, every_size, "19.2", .cases = 192, .min_ranks = 2, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(fp_draw(t, FP_FORMS)),
                                       .large_count = true,
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .sweeps_sizes = true});
}

/* Either kind of user's function goes with either kind of call. */
FP_TEST(large_count, function_of_the_other_width, "6.9.5", .cases = 72)
{
    fp_recipe recipe = {.kinds = FP_REDUCING_KINDS,
                        .forms = FP_ANY_FORM,
                        .crosses_widths = true,
                        .ops = FP_USER_OP,
                        .most_bytes = FP_TINY};
    recipe.large_count = fp_enumerate(t, 2);
    if (fp_has_forms(t, false, true))
        fp_check_collective(t, recipe);
}
