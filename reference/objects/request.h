/* Requests of every kind, as the wait and test family sees them. A kind of request is a structure
 * from malloc whose first member is a ref_request. */
#ifndef REF_REQUEST_H
#define REF_REQUEST_H

#include "objects/object.h"

typedef struct ref_request ref_request;

typedef struct {
    /* Completes the operation if it can, without blocking, and says whether it did. Runs on the
     * owner, and not again once it has said yes. After a no, whoever changes the answer must call
     * ref_wake on the owner. */
    bool (*advance)(ref_request *request);
    /* Drops what the request holds, and frees it. */
    void (*destroy)(ref_request *request);

    /* The rest may be NULL. */
    ref_explainer *explain;
    /* Only a persistent request has this. */
    int (*start)(ref_request *request);
    /* Takes over an active request from MPI_Request_free. Without it, that call is an error. */
    void (*abandon)(ref_request *request);
    int (*cancel)(ref_request *request);
    /* Raises the completed operation's error, if it had one. */
    int (*outcome)(ref_request *request);
} ref_request_kind;

struct ref_request {
    const ref_request_kind *kind;
    ref_site site;      /* the call that made it */
    ref_object *object; /* whose error handler applies */
    bool active, complete;
    bool tested; /* only the first test may fail needlessly */
    MPI_Status status;
};

/* Leaves the request active unless it is persistent, with an empty status. */
void ref_request_init(ref_request *request, const ref_request_kind *kind);

/* Gives the request to the program. */
MPI_Request ref_request_publish(ref_request *request);

static inline bool ref_request_advance(ref_request *request)
{
    if (!request->complete && request->kind->advance(request))
        request->complete = true;
    return request->complete;
}

/* Gives a complete request's status, and raises its error if it had one. */
int ref_request_outcome(ref_request *request, MPI_Status *status);

/* Makes a complete request of the program's inactive if it is persistent, and else frees it. */
void ref_request_retire(ref_request *request, MPI_Request *handle);

/* Blocks until the request is complete. */
void ref_request_await(ref_request *request);

/* Awaits an unpublished request, gives its status and outcome, and destroys it. */
int ref_request_finish(ref_request *request, MPI_Status *status);

int ref_request_get(MPI_Request handle, ref_request **request);

/* For MPI_Finalize: an error if the running rank has started an operation and not completed it. */
int ref_requests_check_none_active(void);

extern const MPI_Status ref_empty_status;

/* Sets all but MPI_ERROR, unless `to` is MPI_STATUS_IGNORE. */
void ref_status_give(const MPI_Status *from, MPI_Status *to);

#endif
