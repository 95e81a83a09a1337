/* MPI_Gather and MPI_Gatherv, blocking and nonblocking. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_KINDS(FP_GATHER, FP_GATHERV) };

FP_TEST(gather, basic_types, "6.5", .cases = 200)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS});
}

FP_TEST(gather, derived_types, "6.5", .cases = 180)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(gather, empty_types, "6.5", .cases = 80)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(gather, null_arguments, "6.5", .cases = 120)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .nulls = true, .most_bytes = FP_TINY});
}

FP_TEST(gather, every_size, "6.5", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .sweeps_sizes = true});
}

FP_TEST(gather, large_messages, "6.5", .cases = 8)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_MIXED_TYPES, .most_bytes = FP_LARGE});
}
