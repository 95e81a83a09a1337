/* MPI_Reduce_scatter_block and MPI_Reduce_scatter, blocking and nonblocking. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_KINDS(FP_REDUCE_SCATTER_BLOCK, FP_REDUCE_SCATTER) };

FP_TEST(reduce_scatter, every_op, "6.10", .cases = 1000, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_EVERY_OP, .never_empty = true});
}

FP_TEST(reduce_scatter, basic_types, "6.10", .cases = 200)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_ANY_OP});
}

FP_TEST(reduce_scatter, user_ops, "6.10", .cases = 152)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_USER_OP});
}

FP_TEST(reduce_scatter, derived_types, "6.10", .cases = 200)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(reduce_scatter, every_size, "6.10", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .sweeps_sizes = true});
}

/* Each algorithm has temporary buffers of its own, which must allow for the lower bound. */
FP_TEST(reduce_scatter, distant_data, "6.10", .cases = 96)
{
    fp_check_collective(
        t, (fp_recipe){
               .kinds = KINDS, .ops = FP_BOTH_USER_OPS, .sweeps_sizes = true, .distant = true});
}

FP_TEST(reduce_scatter, empty_types, "6.10", .cases = 40)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(reduce_scatter, null_arguments, "6.10", .cases = 80)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .nulls = true});
}

FP_TEST(reduce_scatter, large_messages, "6.10", .cases = 8)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS,
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .most_bytes = FP_LARGE});
}
