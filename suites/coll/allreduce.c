/* MPI_Allreduce and MPI_Iallreduce. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_ONLY(FP_ALLREDUCE) };

FP_TEST(allreduce, every_op, "6.9.6", .cases = 500)
{
    fp_check_collective(
        t, (fp_recipe){
               .kinds = KINDS, .ops = FP_EVERY_OP, .most_bytes = FP_TINY, .never_empty = true});
}

FP_TEST(allreduce, basic_types, "6.9.6", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_ANY_OP});
}

FP_TEST(allreduce, user_ops, "6.9.6", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_USER_OP});
}

FP_TEST(allreduce, derived_types, "6.9.6", .cases = 150)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(allreduce, distant_data, "6.9.6", .cases = 40)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .distant = true, .most_bytes = FP_MEDIUM});
}

FP_TEST(allreduce, empty_types, "6.9.6", .cases = 10)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(allreduce, null_arguments, "6.9.6", .cases = 40)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .nulls = true});
}

FP_TEST(allreduce, large_messages, "6.9.6", .cases = 6)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS,
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .most_bytes = FP_LARGE});
}
