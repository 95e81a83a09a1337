/* A collective that is reported complete has its result, though its request is still active. */
#include "coll/operations.h"
#include "fencepost.h"

FP_TEST(peeks, reported_results, "3.7.6", .cases = 96, .min_ranks = 2, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_DATA_KINDS,
                        .forms = FP_ONLY(fp_enumerate(t, 2) ? FP_PERSISTENT : FP_NONBLOCKING),
                        .most_bytes = FP_TINY};
    fp_peek way;
    fp_party party;
    if (fp_enumerate_peek(t, &way) && fp_supports(t, recipe) && fp_choose_party(t, 2, &party))
        fp_check_reported_results(t, &party, recipe, way);
}
