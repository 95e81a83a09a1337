/* Messages, and how they meet receives (3.5). A send packs its data at once. A receive's buffer is
 * written only when the receiver completes it. */
#ifndef REF_MESSAGE_H
#define REF_MESSAGE_H

#include "checking/race_hooks.h"
#include "communicators/comm.h"
#include "objects/request.h"

typedef enum { REF_STANDARD, REF_BUFFERED, REF_SYNCHRONOUS, REF_READY, REF_RECEIVE } ref_mode;

typedef struct ref_message {
    TAILQ_ENTRY(ref_message) in_comm, in_bucket;
    ref_comm *destination;
    int source, tag;
    ref_site site;
    ref_type *type; /* retained */
    MPI_Count count;
    ref_clock *clock;
    struct ref_transfer *sender; /* a send that waits for the match, or NULL */
    bool buffered;               /* it takes up room in the sender's attached buffer */
    bool probed;                 /* a matching probe has withdrawn it */
    char data[];
} ref_message;

/* A send or a receive. */
typedef struct ref_transfer {
    ref_request request;
    TAILQ_ENTRY(ref_transfer) link;
    ref_mode mode;
    ref_comm *comm; /* retained, as is the buffer's type */
    ref_buffer buffer;
    int peer, tag;
    uint64_t order; /* among receives */
    bool pending;   /* it has been started, and waits for a match */
    bool blocking, abandoned;
    ref_message *message; /* a pending send's, or what a receive has matched */
    ref_clock *clock;     /* what came before the receive, for a synchronous send to acquire */
    ref_buffer_use *use;
} ref_transfer;

/* Gives the message to the oldest receive that matches, and returns that; or else queues it. */
ref_transfer *ref_message_post(ref_message *message);

/* Gives the receive the oldest message that matches, or else queues it. */
void ref_receive_post(ref_transfer *receive);
void ref_receive_withdraw(ref_transfer *receive);

/* The oldest queued message that matches, or NULL; and taking it from the queues. */
ref_message *ref_message_find(ref_comm *comm, int source, int tag);
void ref_message_withdraw(ref_message *message);

/* Starts the receive of a withdrawn message, which lets its sender go on. */
void ref_message_match(ref_message *message, ref_transfer *receive);

void ref_message_free(ref_message *message);
MPI_Status ref_message_status(const ref_message *message);

_Noreturn void ref_report_unreceived(const ref_comm *comm);

/* 3.6: the room that buffered messages take in their sender's attached buffer. */
int ref_attached_reserve(size_t bytes);
void ref_attached_release(int world_rank, size_t bytes);

#endif
