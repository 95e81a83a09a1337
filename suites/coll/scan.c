/* MPI_Scan and MPI_Iscan. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_ONLY(FP_SCAN) };

FP_TEST(scan, every_op, "6.11.1", .cases = 750, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_EVERY_OP, .never_empty = true});
}

FP_TEST(scan, basic_types, "6.11.1", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_ANY_OP});
}

FP_TEST(scan, user_ops, "6.11.1", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_USER_OP});
}

FP_TEST(scan, derived_types, "6.11.1", .cases = 150)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(scan, every_size, "6.11.1", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .sweeps_sizes = true});
}

/* Each algorithm has temporary buffers of its own, which must allow for the lower bound. */
FP_TEST(scan, distant_data, "6.11.1", .cases = 48)
{
    fp_check_collective(
        t, (fp_recipe){
               .kinds = KINDS, .ops = FP_BOTH_USER_OPS, .sweeps_sizes = true, .distant = true});
}

FP_TEST(scan, empty_types, "6.11.1", .cases = 40)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(scan, null_arguments, "6.11.1", .cases = 60)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .nulls = true});
}

FP_TEST(scan, large_messages, "6.11.1", .cases = 6)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS,
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .most_bytes = FP_LARGE});
}
