/* Combining the operands in the ranks' parcels, in place. */
#include "collectives/collective.h"
#include "runtime/api.h"
#include "runtime/schedule.h"

/* Slot 0 is the root's, in the calls that have one. */
enum { SHARES, OPERATION, COUNT, BASIC_TYPE, TYPE_SIZE };

void ref_reduction_agree(const ref_plan *plan, ref_meeting *meeting, const ref_comm *venue)
{
    const ref_type *type = plan->operand_type;
    if (ref_meeting_disagrees(meeting, venue, COUNT, plan->operand_count)) {
        ref_note(*meeting->agreed[COUNT].proposer, "reduces %lld", meeting->agreed[COUNT].value);
        ref_note(ref_self->call.site, "reduces %lld", plan->operand_count);
        ref_fatal("mismatched collectives", "6.9.1", "the ranks disagree on the count");
    }
    ref_meeting_agree(meeting, venue, OPERATION, (long long)plan->op.predefined, "6.9.1",
                      "the operation");
    if (plan->operand_count > 0) {
        ref_meeting_agree(meeting, venue, BASIC_TYPE, (long long)type->basic, "6.9.1",
                          "the datatype");
        ref_meeting_agree(meeting, venue, TYPE_SIZE, type->size, "6.9.1", "the datatype");
    }
    if (plan->shares_hash && !venue->remote)
        ref_meeting_agree(meeting, venue, SHARES, (long long)plan->shares_hash, "6.10.2",
                          "the receive counts");
}

static char *operand(const ref_meeting *meeting, int seat)
{
    return ref_parcel_at(meeting, seat)->blocks[0].data;
}

static void combine(const ref_plan *plan, const ref_meeting *meeting, int left, int right)
{
    ref_op_reduce(&plan->op, plan->operand_type, operand(meeting, left), operand(meeting, right),
                  plan->operand_count);
}

static const char *prefix_result(const ref_plan *plan, ref_meeting *meeting)
{
    int last = plan->comm->rank - plan->exclusive;
    for (; meeting->reduced_prefix < last; meeting->reduced_prefix++) {
        int seat = meeting->reduced_prefix;
        combine(plan, meeting, seat, seat + 1);
        if (ref_options.races)
            ref_clock_join(&meeting->seats[seat + 1].clock, meeting->seats[seat].clock);
    }
    return operand(meeting, last);
}

/* The schedule chooses the association, and for a commutative operation the order. They stay the
 * same throughout a run, so that rounding does (6.9.1). */
static char *fold(const ref_plan *plan, const ref_meeting *meeting, int first, int count)
{
    static int order[REF_MAX_RANKS];
    ref_choose_steady_order(REF_CHOICE_REDUCTION_ORDER, count, order);
    bool from_right = order[0] > order[count - 1];
    for (int i = 0; i < count && !plan->op.commutes; i++)
        order[i] = i;
    for (int i = 1; i < count; i++) {
        if (from_right)
            combine(plan, meeting, first + order[count - 1 - i], first + order[count - 1]);
        else
            combine(plan, meeting, first + order[i - 1], first + order[i]);
    }
    return operand(meeting, first + order[count - 1]);
}

const char *ref_reduction_result(const ref_plan *plan, ref_meeting *meeting)
{
    if (plan->pattern == REF_FROM_LOWER_RANKS)
        return prefix_result(plan, meeting);
    const char **result = &meeting->results[plan->comm->first_peer > 0];
    if (!*result)
        *result = fold(plan, meeting, plan->comm->first_peer, plan->comm->peers);
    return *result;
}
