/* Collectives between the two groups of an intercommunicator. */
#include "coll/meanwhile.h"
#include "fencepost.h"

static void check_between_groups(fp_case *t, fp_recipe recipe)
{
    fp_party party;
    recipe.kinds = recipe.kinds ? recipe.kinds : FP_INTER_KINDS;
    if (fp_may_support(t, recipe) && fp_choose_intercomm(t, &party))
        fp_check_collective_on(t, &party, recipe);
}

FP_TEST(intercomm, basic_types, "6.2.2", .cases = 168, .min_ranks = 2)
{
    check_between_groups(t, (fp_recipe){.ops = FP_MIXED_OP});
}

FP_TEST(intercomm, any_op, "6.2.2", .cases = 120, .min_ranks = 2)
{
    check_between_groups(t, (fp_recipe){.kinds = FP_INTER_KINDS & FP_REDUCING_KINDS,
                                        .ops = FP_ANY_OP,
                                        .most_bytes = FP_TINY});
}

FP_TEST(intercomm, derived_types, "6.2.2", .cases = 280, .min_ranks = 2)
{
    check_between_groups(t, (fp_recipe){.types = FP_DERIVED_TYPES});
}

/* The two groups must agree on an algorithm, though their sizes and datatypes differ. */
FP_TEST(intercomm, every_size, "6.2.2", .cases = 168, .min_ranks = 2)
{
    check_between_groups(
        t, (fp_recipe){.forms = FP_ONLY(fp_one_in(t, 3) ? fp_draw(t, FP_FORMS) : FP_BLOCKING),
                       .types = FP_MIXED_TYPES,
                       .sweeps_sizes = true});
}

FP_TEST(intercomm, null_arguments, "6.2.3", .cases = 224, .min_ranks = 2)
{
    check_between_groups(t, (fp_recipe){.nulls = true, .most_bytes = FP_TINY});
}

FP_TEST(intercomm, persistent, "6.13", .cases = 168, .min_ranks = 2)
{
    check_between_groups(
        t, (fp_recipe){.forms = FP_ONLY(FP_PERSISTENT), .ops = FP_MIXED_OP, .most_bytes = FP_TINY});
}

FP_TEST(intercomm, in_flight, "6.12", .cases = 60, .min_ranks = 2)
{
    fp_recipe recipe = {.kinds = FP_INTER_KINDS | FP_ONLY(FP_BARRIER), .most_bytes = FP_TINY};
    recipe.forms = fp_one_in(t, 3) ? FP_ONLY(FP_NONBLOCKING) | FP_ONLY(FP_PERSISTENT) : 0;
    fp_party parties[2];
    if (fp_supports(t, recipe) && fp_choose_intercomm(t, parties))
        fp_check_in_flight(t, parties, fp_maybe_add_duplicate(t, parties), recipe);
}

/* The first call may need a communicator for each group, and mustn't wait for that. */
FP_TEST(intercomm, starting_and_testing_are_local, "6.12", .cases = 30, .min_ranks = 3)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_locality(
            t, &party,
            (fp_recipe){.kinds = FP_INTER_KINDS | FP_ONLY(FP_BARRIER), .most_bytes = FP_TINY});
}

FP_TEST(intercomm, large_count, "19.2", .cases = 168, .min_ranks = 2)
{
    check_between_groups(
        t, (fp_recipe){.forms = FP_ANY_FORM, .large_count = true, .most_bytes = FP_TINY});
}

FP_TEST(intercomm, lopsided_counts, "6.2.2", .cases = 30, .min_ranks = 2)
{
    check_between_groups(t,
                         (fp_recipe){.kinds = FP_LISTING_KINDS, .elements = 1, .lopsided = true});
}

FP_TEST(intercomm, in_a_row, "6.14", .cases = 80, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_sequence(t, &party, (fp_recipe){.kinds = FP_INTER_KINDS, .most_bytes = FP_TINY});
}

FP_TEST(intercomm, options_together, "6.2.2", .cases = 280, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_combination(t, &party, FP_INTER_KINDS);
}

FP_TEST(intercomm, unusual_spacing, "5.1.7", .cases = 288, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_spaced_combination(t, &party, FP_INTER_KINDS);
}

FP_TEST(intercomm, results_come_with_completion, "6.12", .cases = 27, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_prompt_results(t, &party,
                                (fp_recipe){.kinds = FP_INTER_KINDS, .most_bytes = FP_TINY});
}

FP_TEST(intercomm, ahead_of_a_late_rank, "6.14", .cases = 14, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_run_ahead(t, &party, FP_INTER_KINDS);
}

FP_TEST(intercomm, handles_come_and_go, "5.1.9", .cases = 28, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_fleeting_handles(t, &party, (fp_recipe){.kinds = FP_INTER_KINDS});
}

FP_TEST(intercomm, read_only_input, "2.3", .cases = 28, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_read_only_input(
            t, &party,
            (fp_recipe){.kinds = FP_INTER_KINDS & ~FP_ONLY(FP_BCAST), .ops = FP_MIXED_OP});
}

FP_TEST(intercomm, large_messages, "6.2.2", .cases = 14, .min_ranks = 2)
{
    check_between_groups(t, (fp_recipe){.forms = FP_ONLY(fp_draw(t, FP_PERSISTENT)),
                                        .ops = FP_MIXED_OP,
                                        .most_bytes = FP_LARGE});
}

FP_TEST(intercomm, freed_communicator, "7.4.3", .cases = 28, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_freed_communicator(t, &party,
                                    (fp_recipe){.kinds = FP_INTER_KINDS, .most_bytes = FP_TINY});
}

/* Each may get the context of the last, with anything that was left in it. */
FP_TEST(intercomm, communicators_come_and_go, "7.4.3", .cases = 45, .min_ranks = 2)
{
    enum { COPIES = 3 };
    fp_recipe recipe = {
        .kinds = FP_INTER_KINDS | FP_ONLY(FP_BARRIER), .forms = FP_ANY_FORM, .most_bytes = FP_TINY};
    fp_party party;
    if (!fp_choose_intercomm(t, &party))
        return;
    fp_collective call = fp_choose_collective(t, &party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    FP_DESCRIBE(t, "on %d duplicates in turn, each of which is then freed", COPIES);
    for (int i = 0; i < COPIES; i++) {
        call.party.handle = fp_copy_comm(party.handle, FP_BY_DUP);
        fp_run_collective(t, call, i + 1);
        FP_CALL(MPI_Comm_free(&call.party.handle));
    }
}

/* The same, where what comes next is an intracommunicator, and then the other way round. */
FP_TEST(intercomm, takes_turns_with_an_intracomm, "7.4.3", .cases = 90, .min_ranks = 2)
{
    fp_recipe recipe = {
        .kinds = FP_INTER_KINDS | FP_ONLY(FP_BARRIER), .forms = FP_ANY_FORM, .most_bytes = FP_TINY};
    fp_party parties[2];
    if (!fp_choose_intercomm(t, &parties[0]))
        return;
    MPI_Comm merged;
    FP_CALL(MPI_Intercomm_merge(parties[0].handle, fp_group_of(parties, parties[0].me), &merged));
    parties[1] = fp_party_of(fp_adopt_comm(t, merged));
    fp_collective calls[2] = {fp_choose_collective(t, &parties[0], recipe)};
    FP_DESCRIBE(t, "and between two of those, on the two groups merged:");
    recipe.forms = FP_ONLY(fp_one_in(t, 4) ? FP_NONBLOCKING : FP_BLOCKING);
    recipe.among_several = recipe.never_empty = true;
    calls[1] = fp_choose_collective(t, &parties[1], recipe);
    if (!fp_has_forms(t, calls[0].form == FP_PERSISTENT, false))
        return;
    FP_DESCRIBE(t, "each call is on a duplicate, which is then freed");
    for (int turn = 0; turn < 3; turn++) {
        fp_collective call = calls[turn % 2];
        call.party.handle = fp_copy_comm(call.party.handle, FP_BY_DUP);
        fp_run_collective(t, call, turn + 1);
        FP_CALL(MPI_Comm_free(&call.party.handle));
    }
}

FP_TEST(intercomm, empty_types, "6.2.2", .cases = 336, .min_ranks = 2)
{
    check_between_groups(t, (fp_recipe){.types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(intercomm, zero_counts, "6.2.2", .cases = 84, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_empty_call(t, &party, FP_INTER_KINDS);
}

FP_TEST(intercomm, wildcard_receive, "6.2.2", .cases = 45, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_beside_message(
            t, &party,
            (fp_recipe){.kinds = FP_INTER_KINDS | FP_ONLY(FP_BARRIER), .most_bytes = FP_TINY});
}

FP_TEST(intercomm, dozens_of_one_kind, "6.12", .cases = 28, .min_ranks = 2, .pairwise = true)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_many_in_flight(t, &party, FP_INTER_KINDS);
}

FP_TEST(intercomm, requests_with_unlike_lives, "6.13", .cases = 24, .min_ranks = 2)
{
    fp_party party;
    if (fp_has_forms(t, true, false) && fp_choose_intercomm(t, &party))
        fp_check_unlike_lives(t, &party,
                              (fp_recipe){.kinds = FP_INTER_KINDS, .most_bytes = FP_TINY});
}

FP_TEST(intercomm, distant_data, "5.1.12", .cases = 56, .min_ranks = 2)
{
    check_between_groups(t, (fp_recipe){.distant = true, .most_bytes = FP_TINY});
}

/* Only a group of several ranks has an order to keep. */
FP_TEST(intercomm, user_ops, "6.9.5", .cases = 72, .min_ranks = 3)
{
    fp_recipe recipe = {.kinds = FP_INTER_KINDS & FP_REDUCING_KINDS,
                        .forms = FP_ANY_FORM,
                        .ops = FP_USER_OP,
                        .most_bytes = FP_TINY,
                        .never_empty = true};
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_collective_on(t, &party, recipe);
}

FP_TEST(intercomm, one_element, "6.2.2", .cases = 84, .min_ranks = 3)
{
    check_between_groups(t, (fp_recipe){.elements = 1, .never_empty = true});
}

FP_TEST(intercomm, counts_change, "6.2.2", .cases = 20, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        fp_check_changing_counts(t, &party, FP_MOVING_KINDS);
}
