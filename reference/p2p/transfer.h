/* Sends and receives as requests. */
#ifndef REF_TRANSFER_H
#define REF_TRANSFER_H

#include "p2p/message.h"

typedef enum { REF_BLOCKING, REF_NONBLOCKING, REF_PERSISTENT } ref_timing;

/* A call's arguments, checked. */
typedef struct {
    ref_mode mode;
    ref_comm *comm;
    ref_buffer buffer;
    int peer, tag;
} ref_envelope;

/* Checks the rank and the tag. */
int ref_envelope_check(const ref_envelope *envelope);

int ref_envelope_get(ref_mode mode, const void *buf, MPI_Count count, MPI_Datatype datatype,
                     int peer, int tag, MPI_Comm comm, ref_envelope *envelope);

/* It is started unless it is persistent. A receive takes `probed` if that isn't NULL. */
int ref_transfer_new(const ref_envelope *envelope, ref_timing timing, ref_message *probed,
                     ref_request **request);

/* Such as "for a message from rank 1 with tag 7". */
void ref_envelope_explain(const void *envelope, char *text, size_t size);

#endif
