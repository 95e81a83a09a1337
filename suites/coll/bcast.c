/* MPI_Bcast and MPI_Ibcast. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_ONLY(FP_BCAST) };

FP_TEST(bcast, basic_types, "6.4", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS});
}

FP_TEST(bcast, derived_types, "6.4", .cases = 270)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(bcast, empty_types, "6.4", .cases = 80)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(bcast, null_arguments, "6.4", .cases = 60)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .nulls = true, .most_bytes = FP_TINY});
}

FP_TEST(bcast, every_size, "6.4", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .sweeps_sizes = true});
}

FP_TEST(bcast, large_messages, "6.4", .cases = 8)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_MIXED_TYPES, .most_bytes = FP_LARGE});
}
