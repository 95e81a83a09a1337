/* MPI_Alltoall, MPI_Alltoallv and MPI_Alltoallw, blocking and nonblocking. */
#include "coll/operations.h"
#include "fencepost.h"

enum { KINDS = FP_KINDS(FP_ALLTOALL, FP_ALLTOALLW) };

FP_TEST(alltoall, basic_types, "6.8", .cases = 228)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS});
}

FP_TEST(alltoall, derived_types, "6.8", .cases = 210)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(alltoall, empty_types, "6.8", .cases = 360)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(alltoall, null_arguments, "6.8", .cases = 180)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .nulls = true, .most_bytes = FP_TINY});
}

FP_TEST(alltoall, every_size, "6.8", .cases = 72)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .sweeps_sizes = true});
}

FP_TEST(alltoall, large_messages, "6.8", .cases = 12)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_MIXED_TYPES, .most_bytes = FP_LARGE});
}

FP_TEST(alltoall, a_type_for_each_pair, "6.8", .cases = 60)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_ONLY(FP_ALLTOALLW),
                                       .forms = FP_ONLY(fp_draw(t, FP_FORMS)),
                                       .types = FP_TYPE_BY_LINK,
                                       .most_bytes = FP_TINY});
}
