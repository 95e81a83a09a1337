/* No rank leaves a barrier before all have entered it; on an intercommunicator, all of the other
 * group. Each rank that leaves tells the last one, which looks for such news before it enters. */
#include "coll/operations.h"
#include "completions.h"
#include "fencepost.h"

enum { MORE_ROUNDS = 3, LOOKS = 3 };

static void look_for_leavers(fp_case *t, const fp_party *party, int round)
{
    fp_linger();
    for (int look = 0; look < LOOKS; look++) {
        int has_left = 0;
        MPI_Status status;
        FP_CALL(MPI_Iprobe(MPI_ANY_SOURCE, round, party->handle, &has_left, &status));
        FP_CHECK(t, !has_left, "rank %d left barrier %d before this rank entered it",
                 status.MPI_SOURCE, round + 1);
        fp_yield();
    }
}

static bool waits_for(const fp_party *party, int member, int last)
{
    return fp_is_inter(party) ? fp_group_of(party, member) != fp_group_of(party, last)
                              : member != last;
}

static void check_barriers(fp_case *t, const fp_party *party, unsigned forms, int least_rounds)
{
    fp_collective call =
        fp_choose_collective(t, party, (fp_recipe){.kinds = FP_ONLY(FP_BARRIER), .forms = forms});
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    fp_completion way = call.form == FP_BLOCKING ? FP_BY_WAIT : fp_choose_completion(t);
    fp_collective_op *op = fp_prepare_collective(t, call, 0);
    int rounds = fp_choose_int(t, "rounds", least_rounds, least_rounds + MORE_ROUNDS);
    if (call.form == FP_PERSISTENT)
        fp_call_collective(t, op);

    for (int round = 0; round < rounds; round++) {
        int last = fp_draw(t, party->size);
        bool is_watched = least_rounds == 1 || fp_may_wrap_a_counter(round);
        if (party->me == last && party->size > 1 && is_watched)
            look_for_leavers(t, party, round);
        fp_start_collective(t, op);
        if (call.form != FP_BLOCKING)
            fp_complete_requests(t, way, &op->request, 1);

        if (waits_for(party, party->me, last))
            FP_CALL(MPI_Send(NULL, 0, MPI_INT, fp_rank_of(party, last), round, party->handle));
        for (int member = 0; party->me == last && member < party->size; member++)
            if (waits_for(party, member, last))
                FP_CALL(MPI_Recv(NULL, 0, MPI_INT, fp_rank_of(party, member), round, party->handle,
                                 MPI_STATUS_IGNORE));
    }
    if (call.form == FP_PERSISTENT)
        FP_CALL(MPI_Request_free(&op->request));
}

static void check_within_group(fp_case *t, unsigned forms)
{
    fp_party party;
    if (!fp_choose_party(t, 1, &party))
        return;
    check_barriers(t, &party, forms, 1);
}

FP_TEST(barrier, holds_everyone, "6.3", .cases = 20)
{
    check_within_group(t, FP_ONLY(FP_BLOCKING) | FP_ONLY(FP_NONBLOCKING));
}

FP_TEST(barrier, persistent, "6.13.1", .cases = 30)
{
    check_within_group(t, FP_ONLY(FP_PERSISTENT));
}

FP_TEST(barrier, intercomm, "6.3", .cases = 72, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_intercomm(t, &party))
        check_barriers(t, &party, FP_ANY_FORM, 1);
}

/* On a new communicator, whose count of barriers starts with these. */
FP_TEST(barrier, hundreds_in_a_row, "6.3", .cases = 3, .min_ranks = 2)
{
    fp_party party = fp_party_of(fp_adopt_comm(t, fp_copy_comm(MPI_COMM_WORLD, FP_BY_DUP)));
    check_barriers(t, &party, FP_ANY_FORM, fp_most_calls(t, 260));
}

/* One rank has entered only the first of those that the others have, so no other can be complete.
 */
FP_TEST(barrier, several_in_flight, "6.12.1", .cases = 32, .min_ranks = 2)
{
    enum { MOST = 4 };
    fp_comm comm;
    if (!fp_choose_comm(t, 2, &comm))
        return;
    int count = fp_choose_int(t, "in_flight", 2, MOST), last = fp_draw(t, comm.size);
    fp_param(t, "call", "MPI_Ibarrier");
    FP_DESCRIBE(t, "%d barriers; rank %d starts each once the others have left the one before",
                count, last);
    MPI_Request requests[MOST];

    for (int i = 0; comm.rank != last && i < count; i++)
        FP_CALL(MPI_Ibarrier(comm.handle, &requests[i]));
    for (int i = 0; i < count; i++) {
        if (comm.rank == last)
            FP_CALL(MPI_Ibarrier(comm.handle, &requests[i]));
        FP_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
        for (int later = i + 1; comm.rank != last && later < count; later++)
            FP_CHECK(t, !fp_test_once(FP_BY_TEST, &requests[later]),
                     "barrier %d is complete before rank %d has started it", later + 1, last);
        if (comm.rank != last)
            FP_CALL(MPI_Send(NULL, 0, MPI_INT, last, i, comm.handle));
        for (int others = 1; comm.rank == last && others < comm.size; others++)
            FP_CALL(MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, i, comm.handle, MPI_STATUS_IGNORE));
    }
}
