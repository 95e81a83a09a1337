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
