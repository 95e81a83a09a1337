/* The collectives that take lists of counts and displacements. */
#include "coll/operations.h"
#include "fencepost.h"

/* The ranks must agree on an algorithm, though each sees only some of the counts. */
FP_TEST(lists, lopsided_counts, "6.1", .cases = 80, .min_ranks = 2)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_LISTING_KINDS, .elements = 1, .lopsided = true});
}

/* Only a scatter may not read a place twice (6.6). */
FP_TEST(lists, one_block_for_all, "6.8", .cases = 48)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = FP_ONLY(FP_ALLTOALLV) | FP_ONLY(FP_ALLTOALLW), .rereads = true});
}

FP_TEST(lists, stray_displacements, "6.1", .cases = 160)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_LISTING_KINDS,
                                       .types = FP_MIXED_TYPES,
                                       .most_bytes = FP_TINY,
                                       .strays = true});
}
