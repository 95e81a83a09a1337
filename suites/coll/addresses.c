/* Where data lie: far from the address a call is given, at absolute addresses from MPI_BOTTOM, or
 * in memory that can only be read. */
#include "coll/operations.h"
#include "fencepost.h"

FP_TEST(addresses, distant_data, "5.1.12", .cases = 320)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = FP_MOVING_KINDS, .types = FP_MIXED_TYPES, .distant = true});
}

/* Its displacements can be addresses. */
FP_TEST(addresses, large_displacements, "5.1.12", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_ONLY(FP_ALLTOALLW),
                                       .large_count = true,
                                       .most_bytes = FP_TINY,
                                       .distant = true});
}

/* A send buffer is constant, so a library may not use it as scratch even if it puts all back. */
FP_TEST(addresses, read_only_input, "2.3", .cases = 360, .pairwise = true)
{
    fp_recipe recipe = {
        .kinds = FP_DATA_KINDS & ~FP_ONLY(FP_BCAST), .ops = FP_MIXED_OP, .sweeps_sizes = true};
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_read_only_input(t, &party, recipe);
}

FP_TEST(addresses, skewed_buffers, "6.1", .cases = 384)
{
    fp_skew_buffers(t);
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS, .ops = FP_ANY_OP});
}

FP_TEST(addresses, buffers_in_a_window, "6.1", .cases = 48, .pairwise = true)
{
    if (fp_keep_buffers_in_a_window(t))
        fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS, .most_bytes = FP_TINY});
}

FP_TEST(addresses, buffers_on_the_stack, "6.1", .cases = 96, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_DATA_KINDS, .never_empty = true};
    recipe.least_bytes = 64 << 4 * fp_enumerate(t, 3);
    fp_place_buffers_on_the_stack(t);
    fp_check_collective(t, recipe);
}

static bool choose_any_party(fp_case *t, fp_party *party)
{
    return fp_choose_party(t, 1, party);
}

FP_TEST(addresses, gigabytes_away, "6.5", .cases = 96)
{
    fp_check_far_displacements(t, choose_any_party, FP_LISTING_KINDS & ~FP_ONLY(FP_ALLTOALLW));
}
