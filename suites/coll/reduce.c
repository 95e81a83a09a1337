/* MPI_Reduce and MPI_Ireduce. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_ONLY(FP_REDUCE) };

FP_TEST(reduce, every_op, "6.9.1", .cases = 500)
{
    fp_check_collective(
        t, (fp_recipe){
               .kinds = KINDS, .ops = FP_EVERY_OP, .most_bytes = FP_TINY, .never_empty = true});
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

FP_TEST(reduce, distant_data, "6.9.1", .cases = 40)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .distant = true, .most_bytes = FP_MEDIUM});
}

FP_TEST(reduce, empty_types, "6.9.1", .cases = 10)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(reduce, null_arguments, "6.9.1", .cases = 40)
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
