/* MPI_Allgather and MPI_Allgatherv, blocking and nonblocking. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_KINDS(FP_ALLGATHER, FP_ALLGATHERV) };

FP_TEST(allgather, basic_types, "6.7", .cases = 152)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS});
}

FP_TEST(allgather, derived_types, "6.7", .cases = 180)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(allgather, empty_types, "6.7", .cases = 80)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(allgather, null_arguments, "6.7", .cases = 120)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .nulls = true, .most_bytes = FP_TINY});
}

FP_TEST(allgather, every_size, "6.7", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .sweeps_sizes = true});
}

FP_TEST(allgather, large_messages, "6.7", .cases = 8)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_MIXED_TYPES, .most_bytes = FP_LARGE});
}
