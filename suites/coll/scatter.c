/* MPI_Scatter and MPI_Scatterv, blocking and nonblocking. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_KINDS(FP_SCATTER, FP_SCATTERV) };

FP_TEST(scatter, basic_types, "6.6", .cases = 200)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS});
}

FP_TEST(scatter, derived_types, "6.6", .cases = 180)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(scatter, empty_types, "6.6", .cases = 80)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(scatter, null_arguments, "6.6", .cases = 120)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .nulls = true, .most_bytes = FP_TINY});
}

FP_TEST(scatter, every_size, "6.6", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .sweeps_sizes = true});
}

FP_TEST(scatter, large_messages, "6.6", .cases = 8)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_MIXED_TYPES, .most_bytes = FP_LARGE});
}
