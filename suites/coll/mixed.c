/* What other tests try one at a time, and values that invite short cuts. */
#include "coll/operations.h"
#include "fencepost.h"

FP_TEST(mixed, options_together, "6.1", .cases = 640)
{
    fp_party party;
    if (!fp_choose_party(t, 1, &party))
        return;
    fp_check_combination(t, &party, FP_DATA_KINDS);
}

FP_TEST(mixed, spacing_with_other_options, "5.1.7", .cases = 180)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_spaced_combination(t, &party, FP_DATA_KINDS);
}

FP_TEST(mixed, blank_buffers, "6.1", .cases = 160)
{
    fp_blank_buffers(t);
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS, .ops = FP_ANY_OP});
}

/* Algorithms for long data have loops of their own, and cut by sizes that aren't all extents. */
FP_TEST(mixed, any_op_on_long_data, "6.9.2", .cases = 108, .min_ranks = 2)
{
    static const int least_bytes[] = {2 << 10, 12 << 10, 64 << 10};
    fp_recipe recipe = {.kinds = FP_REDUCING_KINDS, .forms = FP_ANY_FORM};
    recipe.least_bytes = least_bytes[fp_enumerate(t, FP_LENGTH(least_bytes))];
    recipe.ops = fp_enumerate(t, 2) ? FP_LOCATING_OP : FP_ANY_OP;
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_collective_on(t, &party, recipe);
}

static void check_commonest(fp_case *t, unsigned kinds, bool is_long)
{
    fp_recipe recipe = {.kinds = kinds,
                        .basic = fp_find_basic(fp_enumerate(t, 2) ? MPI_DOUBLE : MPI_INT),
                        .every_root = !is_long,
                        .never_empty = true,
                        .tries_both_placings = kinds & FP_REDUCING_KINDS};
    fp_param_basic(t, recipe.basic);
    recipe.least_bytes = is_long ? 128 << 10 : 2100 << 2 * fp_draw(t, 2);
    fp_party party;
    if (fp_choose_party(t, fp_world_size(t), &party))
        fp_check_collective_on(t, &party, recipe);
}

/* What programs do most, at the lengths where libraries leave their algorithms for short data. */
FP_TEST(mixed, commonest_sums, "6.9", .cases = 144, .min_ranks = 3)
{
    check_commonest(t, FP_REDUCING_KINDS, false);
}

FP_TEST(mixed, commonest_moves, "6.1", .cases = 160, .min_ranks = 3)
{
    check_commonest(t, FP_MOVING_KINDS, false);
}

/* Here each rank reduces a share, and may do so in a buffer that isn't the library's. */
FP_TEST(mixed, commonest_long_sums, "6.9", .cases = 16, .min_ranks = 3)
{
    check_commonest(t, FP_KINDS(FP_REDUCE, FP_ALLREDUCE) | FP_KINDS(FP_SCAN, FP_EXSCAN), true);
}

FP_TEST(mixed, zero_counts, "6.1", .cases = 288)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_empty_call(t, &party, FP_DATA_KINDS);
}

/* Every call, beyond the sizes at which libraries turn to rings and pipelines. */
FP_TEST(mixed, half_a_megabyte, "6.1", .cases = 48, .min_ranks = 2)
{
    fp_recipe recipe = {.kinds = FP_DATA_KINDS,
                        .forms = FP_ANY_FORM,
                        .ops = FP_MIXED_OP,
                        .least_bytes = 512 << 10,
                        .most_starts = 2,
                        .never_empty = true};
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_collective_on(t, &party, recipe);
}

/* Rings need three ranks, and predefined operations have them to themselves. */
FP_TEST(mixed, long_sums_in_place_and_not, "6.9", .cases = 18, .min_ranks = 3)
{
    fp_recipe recipe = {.kinds = FP_KINDS(FP_REDUCE, FP_ALLREDUCE) | FP_KINDS(FP_SCAN, FP_EXSCAN),
                        .forms = FP_ANY_FORM,
                        .least_bytes = 512 << 10,
                        .most_starts = 2,
                        .never_empty = true,
                        .tries_both_placings = true};
    fp_party party;
    if (fp_choose_party(t, 3, &party))
        fp_check_collective_on(t, &party, recipe);
}

/* As long, in place, with an operation that doesn't commute, or with gaps. */
FP_TEST(mixed, long_and_unusual, "6.1", .cases = 32, .min_ranks = 2, .pairwise = true)
{
    fp_recipe recipe = {
        .kinds = FP_DATA_KINDS, .types = FP_MIXED_TYPES, .ops = FP_USER_OP, .never_empty = true};
    recipe.least_bytes = 256 << fp_draw_between(t, 10, 12);
    recipe.nulls = fp_one_in(t, 2);
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_collective_on(t, &party, recipe);
}

/* The last segment is full, whatever power of two a library cuts by. */
FP_TEST(mixed, whole_segments, "6.1", .cases = 32, .min_ranks = 2, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_DATA_KINDS, .is_round = true, .never_empty = true};
    recipe.least_bytes = 256 << fp_draw_between(t, 10, 11);
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_collective_on(t, &party, recipe);
}
