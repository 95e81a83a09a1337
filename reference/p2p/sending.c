/* 3.2 to 3.10: the calls that send and receive. */
#include "p2p/transfer.h"
#include "runtime/api.h"

static int check_status(const MPI_Status *status)
{
    REF_REQUIRE(status, MPI_ERR_ARG, "3.2.6", "the status is NULL, which is not MPI_STATUS_IGNORE");
    return MPI_SUCCESS;
}

/* A blocking call has a status, and the others a request. */
static int conclude(ref_request *made, ref_timing timing, MPI_Status *status, MPI_Request *request)
{
    if (timing == REF_BLOCKING)
        return ref_request_finish(made, status);
    *request = ref_request_publish(made);
    return MPI_SUCCESS;
}

static int check_result(ref_timing timing, const MPI_Status *status, const MPI_Request *request)
{
    if (timing == REF_BLOCKING)
        return check_status(status);
    REF_NEED(request);
    return MPI_SUCCESS;
}

static int transfer(ref_mode mode, ref_timing timing, const void *buf, MPI_Count count,
                    MPI_Datatype datatype, int peer, int tag, MPI_Comm comm, MPI_Status *status,
                    MPI_Request *request)
{
    ref_envelope envelope;
    ref_request *made;
    REF_TRY(ref_envelope_get(mode, buf, count, datatype, peer, tag, comm, &envelope));
    REF_TRY(check_result(timing, status, request));
    ref_preempt();
    REF_TRY(ref_transfer_new(&envelope, timing, NULL, &made));
    return conclude(made, timing, status, request);
}

static int receive_probed(ref_timing timing, void *buf, MPI_Count count, MPI_Datatype datatype,
                          MPI_Message *handle, MPI_Status *status, MPI_Request *request)
{
    REF_NEED(handle);
    ref_message *message = ref_handle_find(REF_MESSAGE, *handle);
    if (!message && *handle != MPI_MESSAGE_NO_PROC)
        return ref_bad_handle(REF_MESSAGE, *handle);
    ref_envelope envelope = {.mode = REF_RECEIVE, .comm = ref_self->self, .peer = MPI_PROC_NULL};
    if (message) {
        envelope.comm = message->destination;
        envelope.peer = message->source;
        ref_self->call.object = &envelope.comm->object;
        REF_TRY(ref_buffer_get_writable(buf, count, datatype, &envelope.buffer));
    } else {
        REF_TRY(ref_type_get_committed(datatype, count, &envelope.buffer.type));
    }
    REF_TRY(check_result(timing, status, request));
    ref_request *made;
    REF_TRY(ref_transfer_new(&envelope, timing, message, &made));
    if (message) {
        ref_handle_close(*handle);
        ref_comm_release(envelope.comm);
    }
    *handle = MPI_MESSAGE_NULL;
    return conclude(made, timing, status, request);
}

/* MPI_Sendrecv and its kin. */
typedef struct {
    ref_request request;
    ref_request *send, *receive;
} exchange;

static bool advance_exchange(ref_request *request)
{
    exchange *self = (exchange *)request;
    if (!ref_request_advance(self->send) || !ref_request_advance(self->receive))
        return false;
    request->status = self->receive->status;
    return true;
}

static void explain_exchange(const void *subject, char *text, size_t size)
{
    const exchange *self = subject;
    const ref_request *part = self->send->complete ? self->receive : self->send;
    part->kind->explain(part, text, size);
}

static int exchange_outcome(ref_request *request)
{
    return ref_request_outcome(((exchange *)request)->receive, MPI_STATUS_IGNORE);
}

static void destroy_exchange(ref_request *request)
{
    exchange *self = (exchange *)request;
    self->send->kind->destroy(self->send);
    self->receive->kind->destroy(self->receive);
    free(self);
}

static void abandon_exchange(ref_request *request)
{
    exchange *self = (exchange *)request;
    self->send->kind->abandon(self->send);
    self->receive->kind->abandon(self->receive);
    free(self);
}

static const ref_request_kind exchange_kind = {.advance = advance_exchange,
                                               .destroy = destroy_exchange,
                                               .explain = explain_exchange,
                                               .abandon = abandon_exchange,
                                               .outcome = exchange_outcome};

typedef struct {
    const void *buf;
    MPI_Count count;
    MPI_Datatype datatype;
    int peer, tag;
} half;

/* With `replace`, the send is done with the buffer before the receive begins to use it. */
static int send_and_receive(ref_timing timing, bool replace, half out, half in, MPI_Comm comm,
                            MPI_Status *status, MPI_Request *request)
{
    ref_envelope sent, received;
    REF_TRY(ref_envelope_get(REF_STANDARD, out.buf, out.count, out.datatype, out.peer, out.tag,
                             comm, &sent));
    REF_TRY(ref_envelope_get(REF_RECEIVE, in.buf, in.count, in.datatype, in.peer, in.tag, comm,
                             &received));
    REF_TRY(check_result(timing, status, request));
    REF_REQUIRE(replace || !ref_buffers_clash(&received.buffer, 1, &sent.buffer, 1), MPI_ERR_BUFFER,
                "3.10", "the send and receive buffers overlap");
    ref_preempt();
    exchange parts;
    ref_request_init(&parts.request, &exchange_kind);
    REF_TRY(ref_transfer_new(&sent, replace ? REF_BLOCKING : timing, NULL, &parts.send));
    REF_TRY(ref_transfer_new(&received, timing, NULL, &parts.receive));
    return conclude(ref_duplicate(&parts, sizeof parts), timing, status, request);
}

#define SEND(blocking, nonblocking, mode)                                                          \
    REF_COUNTED(blocking, const void *buf, REF_COUNT count, MPI_Datatype datatype, int dest,       \
                int tag, MPI_Comm comm)                                                            \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return transfer(mode, REF_BLOCKING, buf, count, datatype, dest, tag, comm,                 \
                        MPI_STATUS_IGNORE, NULL);                                                  \
    }                                                                                              \
    WITH_REQUEST(nonblocking, const void, mode, REF_NONBLOCKING)                                   \
    WITH_REQUEST(blocking##_init, const void, mode, REF_PERSISTENT)

#define WITH_REQUEST(name, Data, mode, timing)                                                     \
    REF_COUNTED(name, __typeof__(Data) *buf, REF_COUNT count, MPI_Datatype datatype, int peer,     \
                int tag, MPI_Comm comm, MPI_Request *request)                                      \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return transfer(mode, timing, buf, count, datatype, peer, tag, comm, NULL, request);       \
    }

#define REF_FORMS "p2p/sending_forms.h"
#include "runtime/both_forms.h"
