/* MPI_Exscan and MPI_Iexscan. Rank 0's result is undefined, but in place its buffer is kept. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_ONLY(FP_EXSCAN) };

/* On two ranks, nothing is combined. */
FP_TEST(exscan, every_op, "6.11.2", .cases = 500, .min_ranks = 3)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_EVERY_OP, .never_empty = true});
}

FP_TEST(exscan, basic_types, "6.11.2", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_ANY_OP});
}

FP_TEST(exscan, user_ops, "6.11.2", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_USER_OP});
}

FP_TEST(exscan, derived_types, "6.11.2", .cases = 150)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(exscan, every_size, "6.11.2", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .sweeps_sizes = true});
}

/* Each algorithm has temporary buffers of its own, which must allow for the lower bound. */
FP_TEST(exscan, distant_data, "6.11.2", .cases = 48)
{
    fp_check_collective(
        t, (fp_recipe){
               .kinds = KINDS, .ops = FP_BOTH_USER_OPS, .sweeps_sizes = true, .distant = true});
}

FP_TEST(exscan, empty_types, "6.11.2", .cases = 40)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(exscan, null_arguments, "6.11.2", .cases = 80)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .nulls = true});
}

FP_TEST(exscan, large_messages, "6.11.2", .cases = 6)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS,
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .most_bytes = FP_LARGE});
}
