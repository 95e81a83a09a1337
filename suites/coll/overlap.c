/* Collectives that overlap in time with each other, with messages, or with freeing. */
#include "coll/meanwhile.h"
#include "fencepost.h"

enum { ALL_KINDS = FP_KINDS(FP_BARRIER, FP_EXSCAN), MODEST_BYTES = 32 << 10 };

FP_TEST(overlap, in_flight, "6.12", .cases = 112)
{
    fp_recipe recipe = {.kinds = ALL_KINDS,
                        .forms = FP_ONLY(FP_NONBLOCKING),
                        .ops = FP_MIXED_OP,
                        .most_bytes = MODEST_BYTES};
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_in_flight(t, &party, 1, recipe);
}

/* The segments of one call must not be taken for another's. */
FP_TEST(overlap, long_ones_in_flight, "6.12", .cases = 16, .min_ranks = 2)
{
    fp_recipe recipe = {.kinds = FP_ONLY(FP_BCAST + fp_enumerate(t, FP_EXSCAN)),
                        .forms = FP_ONLY(FP_NONBLOCKING),
                        .least_bytes = 64 << 10};
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_in_flight(t, &party, 1, recipe);
}

/* Blocking calls come in between, on the communicator and on one with its ranks reversed. */
FP_TEST(overlap, two_communicators, "6.14", .cases = 80)
{
    fp_party parties[2];
    if (!fp_choose_party(t, 1, &parties[0]))
        return;
    MPI_Comm reversed;
    FP_CALL(MPI_Comm_split(parties[0].handle, 0, -parties[0].me, &reversed));
    FP_DESCRIBE(t, "even calls are on a communicator with the ranks reversed");
    parties[1] = fp_party_of(fp_adopt_comm(t, reversed));
    fp_check_in_flight(t, parties, 2, (fp_recipe){.kinds = ALL_KINDS, .most_bytes = MODEST_BYTES});
}

/* The two communicators of a rank have other members, and those of other ranks may share their
 * contexts. */
FP_TEST(overlap, rows_and_columns, "6.14", .cases = 40, .min_ranks = 2)
{
    int np = fp_world_size(t), rank = fp_world_rank(t), width = 2;
    while (np % width != 0)
        width++;
    FP_DESCRIBE(t, "odd calls are on rows of %d ranks, and even ones on the columns", width);
    fp_param(t, "comm", "lines");
    fp_party parties[2];
    for (int i = 0; i < 2; i++) {
        MPI_Comm line;
        FP_CALL(MPI_Comm_split(MPI_COMM_WORLD, i ? rank % width : rank / width, rank, &line));
        parties[i] = fp_party_of(fp_adopt_comm(t, line));
        fp_param_int(t, "comm_size", parties[i].size);
    }
    fp_join_part(t, rank);
    fp_check_in_flight(
        t, parties, 2,
        (fp_recipe){.kinds = FP_KINDS(FP_BARRIER, FP_ALLTOALLW), .most_bytes = FP_TINY});
}

FP_TEST(overlap, messages_move_meanwhile, "2.9", .cases = 51, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_moves_messages(
            t, &party, (fp_recipe){.kinds = ALL_KINDS, .most_bytes = FP_TINY, .never_empty = true});
}

FP_TEST(overlap, in_a_row, "6.14", .cases = 112)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_sequence(
            t, &party,
            (fp_recipe){.kinds = ALL_KINDS, .ops = FP_MIXED_OP, .most_bytes = MODEST_BYTES});
}

/* The assertions are about the user's messages. Those of collectives must still keep their order.
 */
FP_TEST(overlap, hinted_communicator, "7.4.4", .cases = 160)
{
    fp_party party = fp_party_of(fp_hinted_world(t));
    fp_check_sequence(t, &party, (fp_recipe){.kinds = ALL_KINDS, .most_bytes = MODEST_BYTES});
}

FP_TEST(overlap, freed_handles, "6.12", .cases = 128)
{
    fp_check_collective(t, (fp_recipe){.kinds = FP_DATA_KINDS,
                                       .forms = FP_ONLY(FP_NONBLOCKING),
                                       .types = FP_DERIVED_TYPES,
                                       .frees_early = true});
}

static fp_collective_op *prepare_nonblocking(fp_case *t, const fp_party *party)
{
    fp_recipe recipe = {.kinds = ALL_KINDS,
                        .forms = FP_ONLY(FP_NONBLOCKING),
                        .types = FP_MIXED_TYPES,
                        .most_bytes = MODEST_BYTES};
    return fp_prepare_loaded(t, fp_choose_collective(t, party, recipe), 0);
}

FP_TEST(overlap, freed_communicator, "7.4.3", .cases = 68)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_freed_communicator(t, &party,
                                    (fp_recipe){.kinds = ALL_KINDS, .most_bytes = MODEST_BYTES});
}

FP_TEST(overlap, constructors_while_pending, "6.12", .cases = 91, .min_ranks = 2)
{
    fp_constructor constructor = fp_enumerate_constructor(t);
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_beside_constructor(
            t, &party, (fp_recipe){.kinds = ALL_KINDS, .most_bytes = FP_TINY}, constructor);
}

/* Only the calls on one communicator have to be started in one order. */
FP_TEST(overlap, crossed_starts, "6.12", .cases = 68, .min_ranks = 2)
{
    fp_party parties[2];
    if (!fp_choose_party(t, 2, &parties[0]))
        return;
    parties[1] = fp_party_of(fp_adopt_comm(t, fp_copy_comm(parties[0].handle, FP_BY_DUP)));
    fp_collective_op *ops[] = {prepare_nonblocking(t, &parties[0]), NULL};
    fp_collective twin = ops[0]->call;
    twin.party = parties[1];
    ops[1] = fp_prepare_loaded(t, twin, 1);
    FP_DESCRIBE(t, "and the same on a duplicate, which odd ranks start first");
    int first = parties[0].me % 2;

    fp_call_collective(t, ops[first]);
    fp_call_collective(t, ops[!first]);
    FP_CALL(MPI_Wait(&ops[first]->request, MPI_STATUS_IGNORE));
    FP_CALL(MPI_Wait(&ops[!first]->request, MPI_STATUS_IGNORE));

    fp_observe_collective(t, ops[0]);
    fp_observe_collective(t, ops[1]);
}

/* Calls that are in flight together may read the same memory. */
FP_TEST(overlap, one_input_for_two_calls, "6.12", .cases = 68)
{
    fp_party party;
    if (!fp_choose_party(t, 1, &party))
        return;
    fp_collective_op *first = prepare_nonblocking(t, &party);
    fp_collective_op *second = fp_prepare_loaded(t, first->call, 1);
    FP_DESCRIBE(t, "twice at once, with one send buffer");
    if (first->passed[FP_SEND].use == FP_SIGNIFICANT)
        second->arguments.sides[FP_SEND] = first->arguments.sides[FP_SEND];

    fp_call_collective(t, first);
    fp_call_collective(t, second);
    FP_CALL(MPI_Wait(&second->request, MPI_STATUS_IGNORE));
    FP_CALL(MPI_Wait(&first->request, MPI_STATUS_IGNORE));

    fp_observe_collective(t, first);
    fp_observe_collective(t, second);
}

/* An operation learns its datatype from each call, and may be in use by several. */
FP_TEST(overlap, one_operation_for_several_calls, "6.9.5", .cases = 64, .min_ranks = 2)
{
    enum { CALLS = 3 };
    fp_recipe recipe = {.kinds = FP_REDUCING_KINDS,
                        .ops = FP_USER_OP,
                        .most_bytes = FP_TINY,
                        .never_empty = true,
                        .among_several = true};
    fp_party party;
    if (!fp_choose_party(t, 2, &party))
        return;
    FP_DESCRIBE(t, "calls with the same function share its handle, and are in flight together");
    fp_collective_op *ops[CALLS];
    for (int i = 0; i < CALLS; i++) {
        ops[i] = fp_prepare_loaded(t, fp_choose_collective(t, &party, recipe), i + 1);
        for (int earlier = 0; earlier < i; earlier++)
            if (!ops[earlier]->call.reduction.commutes == !ops[i]->call.reduction.commutes)
                ops[i]->arguments.op = ops[earlier]->arguments.op;
    }

    for (int i = 0; i < CALLS; i++)
        fp_call_collective(t, ops[i]);
    for (int i = 0; i < CALLS; i++) {
        FP_CALL(MPI_Wait(&ops[i]->request, MPI_STATUS_IGNORE));
        fp_observe_collective(t, ops[i]);
    }
}

FP_TEST(overlap, results_come_with_completion, "3.7.5", .cases = 54, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_prompt_results(t, &party, (fp_recipe){.kinds = ALL_KINDS, .most_bytes = FP_TINY});
}

/* A receive that matches any message must not take a collective's, nor a collective a message. */
FP_TEST(overlap, wildcard_receive, "6.1", .cases = 102)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_beside_message(t, &party,
                                (fp_recipe){.kinds = ALL_KINDS, .most_bytes = MODEST_BYTES});
}

FP_TEST(overlap, starting_and_testing_are_local, "6.12", .cases = 102, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_locality(t, &party, (fp_recipe){.kinds = ALL_KINDS});
}

FP_TEST(overlap, progress_while_occupied, "2.9", .cases = 255, .min_ranks = 2)
{
    fp_occupation *occupation = fp_enumerate_occupation(t);
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_progress(t, &party, (fp_recipe){.kinds = ALL_KINDS, .most_bytes = MODEST_BYTES},
                          occupation);
}

FP_TEST(overlap, in_one_array_with_messages, "3.7.5", .cases = 102)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_among_messages(t, &party, (fp_recipe){.kinds = ALL_KINDS, .most_bytes = FP_TINY});
}

/* Where a call has got to in a datatype is no part of that datatype. */
FP_TEST(overlap, one_type_on_two_communicators, "6.12", .cases = 64, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_shared_types(t, &party, FP_DATA_KINDS);
}

FP_TEST(overlap, dozens_of_one_kind, "6.12", .cases = 68, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_many_in_flight(t, &party, ALL_KINDS);
}

/* More than a small pool of tags or requests would hold. */
FP_TEST(overlap, hundreds_in_flight, "6.12", .cases = 6)
{
    enum { FEWEST = 100, MOST = 600 };
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    int count = fp_choose_int(t, "in_flight", FEWEST, MOST);
    FP_DESCRIBE(t, "%d calls, MPI_Ibcast and MPI_Iallreduce in turn, completed last to first",
                count);
    int *mine = fp_alloc(t, (size_t)count, sizeof *mine),
        *got = fp_alloc(t, (size_t)count, sizeof *got);
    MPI_Request *requests = fp_alloc(t, (size_t)count, sizeof *requests);

    for (int i = 0; i < count; i++) {
        mine[i] = got[i] = i * comm.size + comm.rank;
        if (i % 2 == 0)
            FP_CALL(MPI_Ibcast(&got[i], 1, MPI_INT, i / 2 % comm.size, comm.handle, &requests[i]));
        else
            FP_CALL(
                MPI_Iallreduce(&mine[i], &got[i], 1, MPI_INT, MPI_SUM, comm.handle, &requests[i]));
    }
    for (int i = count - 1; i >= 0; i--)
        FP_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));

    fp_observe_ints(t, "the results", got, count);
}

static void check_many_calls(fp_case *t, int calls)
{
    fp_comm comm = fp_comm_of(MPI_COMM_WORLD);
    FP_DESCRIBE(t,
                "%d calls of MPI_Ibcast and of MPI_Allreduce, while an MPI_Iallreduce is pending",
                calls);
    int ranks = -1;
    MPI_Request lasting, request;
    FP_CALL(MPI_Iallreduce(&comm.rank, &ranks, 1, MPI_INT, MPI_SUM, comm.handle, &lasting));
    for (int i = 0; i < calls; i++) {
        int value = comm.rank == i % comm.size ? i : -1, greatest = -1, own = i + comm.rank;
        FP_CALL(MPI_Ibcast(&value, 1, MPI_INT, i % comm.size, comm.handle, &request));
        FP_CALL(MPI_Allreduce(&own, &greatest, 1, MPI_INT, MPI_MAX, comm.handle));
        FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        fp_observe_int(t, "a value broadcast", value);
        fp_observe_int(t, "a maximum", greatest);
    }
    FP_CALL(MPI_Wait(&lasting, MPI_STATUS_IGNORE));
    fp_observe_int(t, "the sum of the ranks", ranks);
}

/* More calls than a tag or sequence number of 10 bits can count, with one pending throughout. */
FP_TEST(overlap, a_thousand_in_a_row, "6.12", .cases = 2, .min_ranks = 2)
{
    check_many_calls(t, fp_most_calls(t, 1100));
}

/* The same for 16 bits. */
FP_TEST(overlap, counters_wrap, "6.12", .cases = 1, .min_ranks = 2, .enough_ranks = 4,
        .nightly = true)
{
    check_many_calls(t, 70000);
}

/* Each call's gaps are the other's elements, so neither may write its gaps back. */
FP_TEST(overlap, interleaved_buffers, "6.12", .cases = 48, .min_ranks = 2)
{
    bool gathers = fp_enumerate(t, 2);
    fp_comm comm;
    if (!fp_choose_comm(t, 2, &comm))
        return;
    int count = 1 + fp_choose_elements(t, sizeof(int), MODEST_BYTES / (size_t)comm.size);
    int cells = 2 * count * (gathers ? comm.size : 1), *array = fp_alloc_ints(t, cells);
    int *own = fp_alloc_ints(t, count + 1);
    for (int i = 0; i <= count; i++)
        own[i] = 1 + i * comm.size + comm.rank;
    for (int i = 0; i < cells; i++)
        array[i] = -1 - i * comm.size - comm.rank;
    fp_type *cell = fp_basic_type(t, fp_find_basic(MPI_INT));
    MPI_Datatype spaced = fp_handle(t, fp_resize(t, cell, 0, 2 * cell->extent));
    fp_param(t, "call", gathers ? "MPI_Iallgather" : "MPI_Ibcast");
    FP_DESCRIBE(t, "two calls of %d ints, into the even and the odd cells of one array", count);
    MPI_Request requests[2];

    fp_choose_late_rank(t, comm, 4);
    for (int i = 0; i < 2; i++) {
        if (gathers)
            FP_CALL(MPI_Iallgather(&own[i], count, MPI_INT, &array[i], count, spaced, comm.handle,
                                   &requests[i]));
        else
            FP_CALL(MPI_Ibcast(&array[i], count, spaced, i, comm.handle, &requests[i]));
    }
    fp_complete_requests(t, fp_choose_completion(t), requests, 2);

    fp_observe_ints(t, "the array", array, cells);
}
