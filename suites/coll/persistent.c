/* Persistent collectives, started again and again with new data. */
#include "coll/meanwhile.h"
#include "fencepost.h"

FP_TEST(persistent, basic_types, "6.13", .cases = 320)
{
    fp_check_collective(
        t,
        (fp_recipe){.kinds = FP_DATA_KINDS, .forms = FP_ONLY(FP_PERSISTENT), .ops = FP_MIXED_OP});
}

FP_TEST(persistent, derived_types, "6.13", .cases = 320)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(FP_PERSISTENT),
                                       .types = FP_DERIVED_TYPES,
                                       .most_bytes = FP_TINY});
}

FP_TEST(persistent, null_arguments, "6.13", .cases = 144)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(FP_PERSISTENT),
                                       .nulls = true,
                                       .most_bytes = FP_TINY});
}

/* Only pending operations are promised to outlive a handle, and an inactive one isn't pending. */
FP_TEST(persistent, freed_handles, "6.13", .cases = 64, .advisory = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(FP_PERSISTENT),
                                       .types = FP_DERIVED_TYPES,
                                       .most_bytes = FP_TINY,
                                       .frees_early = true});
}

static void check_together(fp_case *t, unsigned forms)
{
    fp_recipe recipe = {.kinds = FP_KINDS(FP_BARRIER, FP_EXSCAN),
                        .forms = forms,
                        .ops = FP_MIXED_OP,
                        .most_bytes = FP_TINY};
    fp_party party;
    if (!fp_supports(t, recipe) || !fp_choose_party(t, 1, &party))
        return;
    fp_check_in_flight(t, &party, 1, recipe);
}

FP_TEST(persistent, started_in_any_order, "6.13", .cases = 120)
{
    check_together(t, FP_ONLY(FP_PERSISTENT));
}

FP_TEST(persistent, beside_other_forms, "6.13", .cases = 120)
{
    check_together(t, fp_one_in(t, 2) ? FP_ANY_FORM : FP_ANY_FORM & ~FP_ONLY(FP_BLOCKING));
}

/* An algorithm of several phases may take a tag for each only when it is started. */
FP_TEST(persistent, long_ones_in_any_order, "6.13", .cases = 32, .min_ranks = 2)
{
    fp_recipe recipe = {.kinds = FP_ONLY(FP_BCAST + fp_enumerate(t, FP_EXSCAN)),
                        .forms = FP_ONLY(FP_PERSISTENT),
                        .least_bytes = 32 << 10,
                        .most_starts = 2};
    fp_party party;
    if (fp_supports(t, recipe) && fp_choose_party(t, 2, &party))
        fp_check_in_flight(t, &party, 1, recipe);
}

FP_TEST(persistent, never_started, "6.13", .cases = 72)
{
    fp_completion way = fp_enumerate_completion(t);
    fp_recipe recipe = {.kinds = FP_DATA_KINDS,
                        .forms = FP_ONLY(FP_PERSISTENT),
                        .types = FP_MIXED_TYPES,
                        .most_bytes = FP_TINY,
                        .among_several = true};
    fp_party party;
    if (!fp_supports(t, recipe) || !fp_choose_party(t, 1, &party))
        return;
    fp_collective_op *op = fp_prepare_loaded(t, fp_choose_collective(t, &party, recipe), 0);

    fp_call_collective(t, op);
    fp_check_inactive(t, way, &op->request);
    FP_CALL(MPI_Request_free(&op->request));

    FP_CHECK(t, op->request == MPI_REQUEST_NULL, "MPI_Request_free left the handle as it was");
    fp_observe_collective(t, op);
}

/* A request that has been completed is inactive until its next start. */
FP_TEST(persistent, inactive_between_starts, "3.9", .cases = 72)
{
    enum { STARTS = 2 };
    fp_completion way = fp_enumerate_completion(t);
    fp_recipe recipe = {.kinds = FP_KINDS(FP_BARRIER, FP_EXSCAN),
                        .forms = FP_ONLY(FP_PERSISTENT),
                        .most_bytes = FP_TINY,
                        .among_several = true};
    fp_party party;
    if (!fp_supports(t, recipe) || !fp_choose_party(t, 1, &party))
        return;
    fp_collective_op *op = fp_prepare_collective(t, fp_choose_collective(t, &party, recipe), 0);
    fp_param_int(t, "rounds", STARTS);

    fp_call_collective(t, op);
    for (int round = 0; round < STARTS; round++) {
        fp_load_collective(t, op, round);
        FP_CALL(MPI_Start(&op->request));
        fp_complete_requests(t, way, &op->request, 1);
        fp_check_inactive(t, way, &op->request);
        fp_observe_collective(t, op);
    }
    FP_CALL(MPI_Request_free(&op->request));
}

/* Each algorithm has a state of its own to reset. */
FP_TEST(persistent, every_size, "6.13", .cases = 192, .min_ranks = 2)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(FP_PERSISTENT),
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .most_starts = 2,
                                       .sweeps_sizes = true});
}

FP_TEST(persistent, large_messages, "6.13", .cases = 16, .min_ranks = 2)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(FP_PERSISTENT),
                                       .most_bytes = FP_LARGE,
                                       .most_starts = 2});
}

/* More starts than a counter of 10 bits, or a ring of buffers, has room for. */
FP_TEST(persistent, hundreds_of_starts, "6.13", .cases = 34, .min_ranks = 2)
{
    fp_recipe recipe = {.kinds = FP_KINDS(FP_BARRIER, FP_EXSCAN),
                        .forms = FP_ONLY(FP_PERSISTENT),
                        .elements = 2,
                        .never_empty = true,
                        .most_starts = 1130};
    fp_check_collective(t, recipe);
}

/* A start that combines into the last one's result shows only with some operations. */
FP_TEST(persistent, any_op, "6.13", .cases = 288)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_REDUCING_KINDS,
                                       .forms = FP_ONLY(FP_PERSISTENT),
                                       .ops = FP_ANY_OP,
                                       .most_bytes = FP_TINY});
}

FP_TEST(persistent, empty_types, "6.13", .cases = 64)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(FP_PERSISTENT),
                                       .types = FP_EMPTY_TYPES,
                                       .most_bytes = FP_TINY});
}

FP_TEST(persistent, freed_communicator, "7.4.3", .cases = 34)
{
    fp_recipe recipe = {.kinds = FP_KINDS(FP_BARRIER, FP_EXSCAN),
                        .forms = FP_ONLY(FP_PERSISTENT),
                        .most_bytes = FP_TINY};
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_freed_communicator(t, &party, recipe);
}

FP_TEST(persistent, unlike_lives, "6.13", .cases = 96)
{
    fp_recipe recipe = {
        .kinds = FP_KINDS(FP_BARRIER, FP_EXSCAN), .ops = FP_MIXED_OP, .most_bytes = FP_TINY};
    if (fp_one_in(t, 2))
        recipe.kinds = FP_ONLY(fp_draw_between(t, FP_BCAST, FP_EXSCAN));
    fp_party party;
    if (fp_has_forms(t, true, false) && fp_choose_party(t, 1, &party))
        fp_check_unlike_lives(t, &party, recipe);
}
