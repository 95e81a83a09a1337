/* Every rank sends to the one some places on. The receive, the send and the wait are a turn each,
 * so that the messages are under way while other activities use the same communicator. */
#include "program.h"

typedef struct {
    fp_buffer sent, received;
    MPI_Request requests[2];
    int distance, turn;
    bool sends_first, frees_early;
} progress;

static void start(const fp_activity *self, progress *made, bool sends)
{
    fp_comm comm = self->comm;
    const fp_buffer *out = &made->sent, *in = &made->received;
    int ahead = (comm.rank + made->distance) % comm.size;
    int behind = (comm.rank + comm.size - made->distance) % comm.size;
    if (sends)
        FP_CALL(MPI_Isend(out->base, out->count, out->type, ahead, self->number, comm.handle,
                          &made->requests[0]));
    else
        FP_CALL(MPI_Irecv(in->base, in->count, in->type, behind, self->number, comm.handle,
                          &made->requests[1]));
}

static bool take_turn(fp_activity *self)
{
    progress *made = self->state;
    if (made->turn < 2) {
        start(self, made, made->sends_first == (made->turn++ == 0));
        if (made->turn == 2 && made->frees_early) {
            fp_free_handle(self->t, made->sent.layout.type);
            fp_free_handle(self->t, made->received.layout.type);
        }
        return true;
    }
    fp_complete_requests(self->t, FP_BY_WAITALL, made->requests, 2);
    fp_observe(self->t, &made->received);
    return false;
}

static fp_buffer choose_buffer(const fp_activity *activity, const char *role, fp_type *unit,
                               int units)
{
    fp_case *t = activity->t;
    fp_layout layout = fp_choose_layout(t, "message", unit, units);
    FP_DESCRIBE(t, "  %s as %s", role, fp_layout_text(t, layout));
    const char *name = fp_format(t, "%s message of activity %d", role, activity->number);
    return fp_make_buffer(t, name, layout, FP_ANY_VALUES, activity->comm.rank);
}

bool fp_plan_messages(fp_activity *activity)
{
    fp_case *t = activity->t;
    progress *made = fp_alloc(t, 1, sizeof *made);
    made->distance = fp_draw_between(t, 1, activity->comm.size) % activity->comm.size;
    made->sends_first = fp_one_in(t, 2);
    made->frees_early = fp_one_in(t, 4);
    FP_DESCRIBE(t, "a message to the rank %d on%s", made->distance,
                made->frees_early ? ", with its types freed early" : "");
    fp_type *unit = fp_basic_type(t, fp_choose_everyday_pairing(t).basic);
    size_t most_bytes = fp_one_in(t, 4) ? FP_MEDIUM : FP_TINY;
    int units = fp_choose_elements(t, (size_t)unit->extent, most_bytes);
    made->sent = choose_buffer(activity, "sent", unit, units);
    made->received = choose_buffer(activity, "received", unit, units);
    activity->state = made;
    activity->take_turn = take_turn;
    return true;
}
