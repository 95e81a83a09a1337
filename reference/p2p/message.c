#include "p2p/message.h"

#include "runtime/api.h"

/* What has a definite source is also in a hash table by communicator and source, so that matching
 * doesn't slow down with the number of ranks. */
enum { BUCKET_BITS = 15 };

typedef struct {
    TAILQ_HEAD(, ref_message) messages;
    TAILQ_HEAD(, ref_transfer) receives;
} bucket;

static bucket *bucket_of(const ref_comm *comm, int source)
{
    static bucket buckets[1 << BUCKET_BITS];
    uint64_t hash = ((uintptr_t)comm * 0x9e3779b97f4a7c15U >> 32) + (unsigned)source;
    bucket *found = &buckets[hash % (1 << BUCKET_BITS)];
    if (!found->messages.tqh_last) {
        TAILQ_INIT(&found->messages);
        TAILQ_INIT(&found->receives);
    }
    return found;
}

static bool matches(const ref_message *message, const ref_comm *comm, int source, int tag)
{
    return message->destination == comm &&
           (source == message->source || source == MPI_ANY_SOURCE) &&
           (tag == message->tag || tag == MPI_ANY_TAG);
}

static ref_transfer *first_match(ref_transfer *receive, const ref_message *message)
{
    while (receive && !matches(message, receive->comm, receive->peer, receive->tag))
        receive = TAILQ_NEXT(receive, link);
    return receive;
}

void ref_message_match(ref_message *message, ref_transfer *receive)
{
    ref_transfer *send = message->sender;
    if (send) {
        if (send->mode == REF_SYNCHRONOUS && ref_options.races)
            ref_clock_join(&send->clock, receive->clock);
        send->pending = false;
        send->message = NULL;
        message->sender = NULL;
        ref_wake(send->comm->owner);
    }
    if (message->buffered)
        ref_attached_release(message->site.rank, (size_t)(message->count * message->type->size));
    receive->pending = false;
    receive->message = message;
}

ref_transfer *ref_message_post(ref_message *message)
{
    ref_comm *comm = message->destination;
    bucket *home = bucket_of(comm, message->source);
    ref_transfer *receive = first_match(TAILQ_FIRST(&home->receives), message);
    ref_transfer *wildcard = first_match(TAILQ_FIRST(&comm->wildcard_receives), message);
    if (!receive || (wildcard && wildcard->order < receive->order))
        receive = wildcard;
    if (receive) {
        ref_receive_withdraw(receive);
        ref_message_match(message, receive);
    } else {
        comm->unreceived_count++;
        TAILQ_INSERT_TAIL(&comm->unreceived, message, in_comm);
        TAILQ_INSERT_TAIL(&home->messages, message, in_bucket);
    }
    ref_wake(comm->owner);
    return receive;
}

ref_message *ref_message_find(ref_comm *comm, int source, int tag)
{
    bool any = source == MPI_ANY_SOURCE;
    ref_message *message =
        any ? TAILQ_FIRST(&comm->unreceived) : TAILQ_FIRST(&bucket_of(comm, source)->messages);
    while (message && !matches(message, comm, source, tag))
        message = any ? TAILQ_NEXT(message, in_comm) : TAILQ_NEXT(message, in_bucket);
    return message;
}

void ref_message_withdraw(ref_message *message)
{
    message->destination->unreceived_count--;
    TAILQ_REMOVE(&message->destination->unreceived, message, in_comm);
    TAILQ_REMOVE(&bucket_of(message->destination, message->source)->messages, message, in_bucket);
}

void ref_receive_post(ref_transfer *receive)
{
    static uint64_t posted;
    ref_message *message = ref_message_find(receive->comm, receive->peer, receive->tag);
    if (message) {
        ref_message_withdraw(message);
        ref_message_match(message, receive);
        return;
    }
    receive->pending = true;
    receive->order = posted++;
    if (receive->peer == MPI_ANY_SOURCE)
        TAILQ_INSERT_TAIL(&receive->comm->wildcard_receives, receive, link);
    else
        TAILQ_INSERT_TAIL(&bucket_of(receive->comm, receive->peer)->receives, receive, link);
}

void ref_receive_withdraw(ref_transfer *receive)
{
    receive->pending = false;
    if (receive->peer == MPI_ANY_SOURCE)
        TAILQ_REMOVE(&receive->comm->wildcard_receives, receive, link);
    else
        TAILQ_REMOVE(&bucket_of(receive->comm, receive->peer)->receives, receive, link);
}

void ref_message_free(ref_message *message)
{
    if (message->clock)
        ref_clock_free(message->clock);
    ref_type_release(message->type);
    free(message);
}

MPI_Status ref_message_status(const ref_message *message)
{
    return (MPI_Status){.fencepost_bytes = message->count * message->type->size,
                        .MPI_SOURCE = message->source,
                        .MPI_TAG = message->tag};
}

void ref_report_unreceived(const ref_comm *comm)
{
    const ref_message *message = TAILQ_FIRST(&comm->unreceived);
    ref_note_site(message->site);
    ref_fatal("unreceived message", "11.2.2", "rank %d never receives %s with tag %d",
              comm->owner->index, ref_signature_describe(message->type, message->count).text,
              message->tag);
}
