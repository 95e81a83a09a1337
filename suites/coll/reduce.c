/* MPI_Reduce and MPI_Ireduce. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_ONLY(FP_REDUCE) };

FP_TEST(reduce, every_op, "6.9.1", .cases = 750)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_EVERY_OP, .never_empty = true});
}

/* Single numbers have paths of their own, in shared memory or in a switch. */
FP_TEST(reduce, every_op_on_one_element, "6.9.1", .cases = 1000, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_EVERY_OP, .elements = 1});
}

FP_TEST(reduce, basic_types, "6.9.1", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_ANY_OP});
}

FP_TEST(reduce, user_ops, "6.9.1", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_USER_OP});
}

FP_TEST(reduce, derived_types, "6.9.1", .cases = 150)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(reduce, every_size, "6.9.1", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .sweeps_sizes = true});
}

/* Each algorithm has temporary buffers of its own, which must allow for the lower bound. */
FP_TEST(reduce, distant_data, "6.9.1", .cases = 48)
{
    fp_check_collective(
        t, (fp_recipe){
               .kinds = KINDS, .ops = FP_BOTH_USER_OPS, .sweeps_sizes = true, .distant = true});
}

FP_TEST(reduce, empty_types, "6.9.1", .cases = 40)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(reduce, null_arguments, "6.9.1", .cases = 80)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .nulls = true});
}

FP_TEST(reduce, large_messages, "6.9.1", .cases = 6)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS,
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .most_bytes = FP_LARGE});
}
