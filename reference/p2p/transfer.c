#include "p2p/transfer.h"

#include "objects/info.h"
#include "runtime/api.h"
#include "runtime/schedule.h"

#include <stdio.h>
#include <string.h>

static bool asserted(const ref_comm *comm, const char *hint)
{
    const char *value = comm->hints ? ref_info_value(comm->hints, hint) : NULL;
    return value && strcmp(value, "true") == 0;
}

int ref_envelope_check(const ref_envelope *envelope)
{
    const ref_comm *comm = envelope->comm;
    int peer = envelope->peer, tag = envelope->tag;
    bool any_source = envelope->mode == REF_RECEIVE && peer == MPI_ANY_SOURCE;
    bool any_tag = envelope->mode == REF_RECEIVE && tag == MPI_ANY_TAG;
    REF_REQUIRE((peer >= 0 && peer < comm->peers) || peer == MPI_PROC_NULL || any_source,
                MPI_ERR_RANK, "3.2.3", "rank %d is not among %d", peer, comm->peers);
    REF_REQUIRE((tag >= 0 && tag <= REF_TAG_UB) || any_tag, MPI_ERR_TAG, "3.2.3",
                "tag %d is not between 0 and MPI_TAG_UB", tag);
    REF_REQUIRE(!any_source || !asserted(comm, "mpi_assert_no_any_source"), MPI_ERR_RANK, "7.4.4",
                "MPI_ANY_SOURCE is used despite mpi_assert_no_any_source");
    REF_REQUIRE(!any_tag || !asserted(comm, "mpi_assert_no_any_tag"), MPI_ERR_TAG, "7.4.4",
                "MPI_ANY_TAG is used despite mpi_assert_no_any_tag");
    if (tag > INT16_MAX)
        ref_warn("large tag", "3.2.3", "tag %d is above 32767, which may be a library's limit",
                 tag);
    return MPI_SUCCESS;
}

int ref_envelope_get(ref_mode mode, const void *buf, MPI_Count count, MPI_Datatype datatype,
                     int peer, int tag, MPI_Comm comm, ref_envelope *envelope)
{
    *envelope = (ref_envelope){.mode = mode, .peer = peer, .tag = tag};
    REF_TRY(ref_comm_get(comm, &envelope->comm));
    if (peer == MPI_PROC_NULL) /* no data moves, so any address will do */
        REF_TRY(ref_type_get_committed(datatype, count, &envelope->buffer.type));
    else if (mode == REF_RECEIVE)
        REF_TRY(ref_buffer_get_writable((void *)buf, count, datatype, &envelope->buffer));
    else
        REF_TRY(ref_buffer_get(buf, count, datatype, &envelope->buffer));
    return ref_envelope_check(envelope);
}

void ref_envelope_explain(const void *subject, char *text, size_t size)
{
    const ref_envelope *envelope = subject;
    char peer[32] = "any rank", tag[32] = "any tag";
    if (envelope->peer != MPI_ANY_SOURCE)
        snprintf(peer, sizeof peer, "rank %d",
                 ref_comm_peer(envelope->comm, envelope->peer)->owner->index);
    if (envelope->tag != MPI_ANY_TAG)
        snprintf(tag, sizeof tag, "tag %d", envelope->tag);
    if (envelope->mode == REF_RECEIVE)
        snprintf(text, size, "for a message from %s with %s", peer, tag);
    else
        snprintf(text, size, "for %s to receive its message with %s%s", peer, tag,
                 envelope->mode == REF_SYNCHRONOUS ? "" : ", which a library need not buffer");
}

static void explain(const void *subject, char *text, size_t size)
{
    const ref_transfer *self = subject;
    ref_envelope_explain(
        &(ref_envelope){self->mode, self->comm, self->buffer, self->peer, self->tag}, text, size);
}

static void end_use(ref_transfer *self)
{
    if (self->use)
        ref_race_end_use(self->use);
    if (self->clock)
        ref_clock_free(self->clock);
    self->use = NULL;
    self->clock = NULL;
}

static void drop_message(ref_transfer *self)
{
    if (self->message)
        ref_message_free(self->message);
    self->message = NULL;
}

static void destroy(ref_request *request)
{
    ref_transfer *self = (ref_transfer *)request;
    end_use(self);
    drop_message(self);
    ref_type_release(self->buffer.type);
    ref_comm_release(self->comm);
    free(self);
}

static ref_signature_match compare(const ref_transfer *receive)
{
    return ref_signatures_compare(receive->message->type, receive->message->count,
                                  receive->buffer.type, receive->buffer.count);
}

/* Keeps a message that doesn't fit, for the error to describe. */
static void deliver(ref_transfer *receive)
{
    MPI_Status *status = &receive->request.status;
    *status = ref_message_status(receive->message);
    if ((size_t)status->fencepost_bytes > ref_buffer_bytes(receive->buffer))
        status->fencepost_bytes = (MPI_Count)ref_buffer_bytes(receive->buffer);
    ref_unpack(receive->message->data, (size_t)status->fencepost_bytes, receive->buffer);
    if (compare(receive) <= REF_SIGNATURE_SHORTER)
        drop_message(receive);
}

static void note_misfit(const ref_transfer *receive)
{
    const ref_message *message = receive->message;
    ref_note(message->site, "sends %s", ref_signature_describe(message->type, message->count).text);
    ref_note(receive->request.site, "has room for %s",
             ref_signature_describe(receive->buffer.type, receive->buffer.count).text);
}

static int outcome(ref_request *request)
{
    ref_transfer *self = (ref_transfer *)request;
    if (!self->message)
        return MPI_SUCCESS;
    note_misfit(self);
    if (compare(self) == REF_SIGNATURE_LONGER)
        return ref_fail(MPI_ERR_TRUNCATE, "3.2.4", "the message is longer than the receive buffer");
    return ref_fail(MPI_ERR_TYPE, "3.3.1", "the type signatures of a send and its receive differ");
}

static void finish_abandoned(ref_transfer *self)
{
    if (self->message && !self->request.complete)
        deliver(self);
    if (self->message) {
        note_misfit(self);
        ref_fatal("mismatched message", "3.7.3", "a message doesn't fit a receive that was freed");
    }
    destroy(&self->request);
}

static bool send_waits(const ref_transfer *send)
{
    /* This bounds the memory in use when a sender is faster than its receiver. */
    enum { MOST_UNRECEIVED = 64 };
    if (send->mode == REF_STANDARD)
        return ref_comm_peer(send->comm, send->peer)->unreceived_count >= MOST_UNRECEIVED ||
               ref_choose(REF_CHOICE_SEND_WAITS, 2);
    return send->mode == REF_SYNCHRONOUS;
}

static int start_send(ref_transfer *self)
{
    size_t bytes = ref_buffer_bytes(self->buffer);
    if (self->mode == REF_BUFFERED)
        REF_TRY(ref_attached_reserve(bytes));
    ref_message *message = ref_allocate(sizeof *message + bytes);
    *message = (ref_message){.destination = ref_comm_peer(self->comm, self->peer),
                             .source = self->comm->rank,
                             .tag = self->tag,
                             .site = ref_self->call.site,
                             .type = ref_type_retain(self->buffer.type),
                             .count = self->buffer.count,
                             .buffered = self->mode == REF_BUFFERED};
    ref_pack(self->buffer, message->data);
    if (ref_options.races)
        ref_race_release(&message->clock);
    if (send_waits(self)) {
        message->sender = self;
        self->message = message;
        self->pending = true;
    }
    ref_transfer *receive = ref_message_post(message);
    if (!receive && self->mode == REF_READY) {
        ref_note_site(ref_self->call.site);
        ref_fatal("early ready send", "3.4", "rank %d has not posted the matching receive",
                  message->destination->owner->index);
    }
    if (receive && receive->abandoned)
        finish_abandoned(receive);
    return MPI_SUCCESS;
}

static int begin(ref_transfer *self, ref_message *probed)
{
    bool receives = self->mode == REF_RECEIVE;
    drop_message(self);
    if (self->peer == MPI_PROC_NULL) {
        self->request.status.MPI_SOURCE = MPI_PROC_NULL;
        return MPI_SUCCESS;
    }
    if (ref_options.races && !self->blocking)
        self->use = ref_race_begin_use(self->buffer, receives);
    else if (ref_options.races && !receives)
        ref_race_access(self->buffer, false);
    if (!receives)
        return start_send(self);
    if (ref_options.races)
        ref_race_release(&self->clock);
    if (probed)
        ref_message_match(probed, self);
    else
        ref_receive_post(self);
    return MPI_SUCCESS;
}

static int restart(ref_request *request)
{
    return begin((ref_transfer *)request, NULL);
}

static ref_buffer filled_part(const ref_transfer *receive)
{
    ref_buffer part = receive->buffer;
    MPI_Count bytes = ref_message_status(receive->message).fencepost_bytes;
    if ((size_t)bytes < ref_buffer_bytes(part))
        part.count = bytes / part.type->size;
    return part;
}

static bool advance(ref_request *request)
{
    ref_transfer *self = (ref_transfer *)request;
    if (self->pending)
        return false;
    if (ref_options.races && (self->message || self->mode == REF_SYNCHRONOUS))
        ref_race_acquire(self->message ? self->message->clock : self->clock);
    if (ref_options.races && self->message && self->blocking)
        ref_race_access(filled_part(self), true);
    if (self->message)
        deliver(self);
    end_use(self);
    return true;
}

static void abandon(ref_request *request)
{
    ref_transfer *self = (ref_transfer *)request;
    end_use(self);
    if (self->pending && self->mode == REF_RECEIVE) {
        self->abandoned = true;
        return;
    }
    if (self->pending) {
        self->message->sender = NULL;
        self->message = NULL;
    }
    finish_abandoned(self);
}

/* A send that has been buffered can no longer be cancelled. */
static int cancel(ref_request *request)
{
    ref_transfer *self = (ref_transfer *)request;
    if (!self->pending || (self->message && self->message->probed))
        return MPI_SUCCESS;
    if (self->mode == REF_RECEIVE) {
        ref_receive_withdraw(self);
    } else {
        ref_message_withdraw(self->message);
        drop_message(self);
        self->pending = false;
    }
    request->status.fencepost_cancelled = 1;
    return MPI_SUCCESS;
}

#define TRANSFER_METHODS                                                                           \
    .advance = advance, .destroy = destroy, .explain = explain, .abandon = abandon,                \
    .cancel = cancel, .outcome = outcome

static const ref_request_kind single_kind = {TRANSFER_METHODS};
static const ref_request_kind persistent_kind = {TRANSFER_METHODS, .start = restart};

int ref_transfer_new(const ref_envelope *envelope, ref_timing timing, ref_message *probed,
                     ref_request **request)
{
    ref_transfer *self = ref_allocate(sizeof *self);
    *self = (ref_transfer){.mode = envelope->mode,
                           .comm = ref_comm_retain(envelope->comm),
                           .buffer = envelope->buffer,
                           .peer = envelope->peer,
                           .tag = envelope->tag,
                           .blocking = timing == REF_BLOCKING};
    ref_type_retain(self->buffer.type);
    ref_request_init(&self->request, timing == REF_PERSISTENT ? &persistent_kind : &single_kind);
    int code = timing == REF_PERSISTENT ? MPI_SUCCESS : begin(self, probed);
    if (code == MPI_SUCCESS)
        *request = &self->request;
    else
        destroy(&self->request);
    return code;
}
