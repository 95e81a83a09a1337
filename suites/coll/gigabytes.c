/* More than 2 GiB, where an int can't hold a size or an offset in bytes. Few ranks take part. */
#include "coll/gigabytes.h"
#include "coll/recipes.h"
#include "fencepost.h"

#define HEAVY .min_ranks = 2, .enough_ranks = 2, .nightly = true

enum {
    WITHOUT_LISTS = FP_MOVING_KINDS & ~FP_LISTING_KINDS,
    EQUAL_BLOCKS = WITHOUT_LISTS & ~FP_ONLY(FP_BCAST),
    /* With two such blocks each way, it would take 16 GiB. */
    OF_MODEST_SIZE = ~FP_ONLY(FP_ALLTOALL),
    /* Its displacements are ints that count bytes. */
    REACHING_FAR = ~FP_ONLY(FP_ALLTOALLW),
};

FP_TEST(gigabytes, wide_items, "5.1.7", .cases = 60, .min_ranks = 2, .enough_ranks = 4,
        .nightly = true)
{
    fp_check_gigabytes(t, FP_DATA_KINDS & REACHING_FAR, FP_WIDE_ITEMS, FP_IN_A_GROUP);
}

FP_TEST(gigabytes, wide_items_between_groups, "6.2.2", .cases = 26, .min_ranks = 2,
        .enough_ranks = 4, .nightly = true)
{
    fp_check_gigabytes(t, FP_INTER_KINDS & REACHING_FAR, FP_WIDE_ITEMS, FP_BETWEEN_GROUPS);
}

FP_TEST(gigabytes, long_blocks, "6.1", .cases = 30, HEAVY)
{
    fp_check_gigabytes(t, FP_DATA_KINDS & OF_MODEST_SIZE, FP_LONG_BLOCKS, FP_IN_A_GROUP);
}

FP_TEST(gigabytes, one_long_item, "5.1.2", .cases = 8, HEAVY)
{
    fp_check_gigabytes(t, WITHOUT_LISTS & OF_MODEST_SIZE, FP_ONE_LONG_ITEM, FP_IN_A_GROUP);
}

FP_TEST(gigabytes, large_counts, "19.2", .cases = 12, HEAVY)
{
    const unsigned kinds =
        FP_KINDS(FP_BCAST, FP_SCATTER) | FP_ONLY(FP_ALLTOALLV) | FP_ONLY(FP_REDUCE);
    fp_check_gigabytes(t, kinds, FP_LONG_IN_BYTES, FP_IN_A_GROUP);
}

FP_TEST(gigabytes, blocks_add_up, "6.6", .cases = 10, .min_ranks = 3, .enough_ranks = 3,
        .nightly = true)
{
    fp_check_gigabytes(t, EQUAL_BLOCKS | FP_ONLY(FP_REDUCE_SCATTER_BLOCK), FP_SHARED_OUT,
                       FP_IN_A_GROUP);
}

/* A tree passes the blocks of half the ranks on as one message. */
FP_TEST(gigabytes, two_blocks_add_up, "6.5", .cases = 4, .min_ranks = 4, .enough_ranks = 4,
        .nightly = true)
{
    fp_check_gigabytes(t, FP_ONLY(FP_GATHER) | FP_ONLY(FP_SCATTER), FP_LONG_PAIRS, FP_IN_A_GROUP);
}

FP_TEST(gigabytes, blocks_add_up_between_groups, "6.2.2", .cases = 8, .min_ranks = 3,
        .enough_ranks = 3, .nightly = true)
{
    fp_check_gigabytes(t, EQUAL_BLOCKS, FP_SHARED_OUT, FP_BETWEEN_GROUPS);
}
