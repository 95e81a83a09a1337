/* An operation's life (12.3, 12.7). It is issued; it reads its origin buffer; it is applied at its
 * target; it completes at its origin and at its target. The schedule says how long each step is put
 * off, up to the call that has to complete it. */
#ifndef REF_OPERATION_H
#define REF_OPERATION_H

#include "rma/window.h"

typedef enum { REF_PUT, REF_GET, REF_ACCUMULATE, REF_GET_ACCUMULATE, REF_SWAP } ref_operation_kind;

/* What a call asks for. A buffer that it doesn't have has no type. */
typedef struct {
    ref_operation_kind kind;
    MPI_Op op;
    ref_buffer source, result; /* at the origin */
    ref_buffer target;         /* at its address in the target's private copy */
    const void *compare;
} ref_transfer_spec;

struct ref_operation {
    ref_transfer_spec spec;
    ref_channel *channel;
    ref_site site;
    size_t written, fetched; /* bytes, to the target and from it */
    bool ordered;            /* it may not overtake other such operations (12.7.2) */
    bool applied, open;
    char *staged; /* the packed source and compare value, once they are read */
    _Alignas(16) char small_stage[16];
    struct ref_rma_request *request;
    ref_access *access;
    ref_buffer_use *source_use, *compare_use, *result_use;
    TAILQ_ENTRY(ref_operation) unapplied_link, open_link;
};

/* `request` is NULL for a call that gives none. */
void ref_operation_issue(ref_channel *channel, const ref_transfer_spec *spec, MPI_Request *request);

/* A request that is complete already. */
MPI_Request ref_operation_empty_request(void);

/* Whether the target lets the channel's operations in by now. What follows requires that. */
bool ref_channel_is_enabled(const ref_channel *channel);

/* Applies all its operations. */
void ref_channel_apply(ref_channel *channel);

/* Completes them at the origin, at that moment in the origin's history. */
void ref_channel_complete_locally(ref_channel *channel, ref_moment moment);

/* Completes them at the target too, once they are complete at the origin. */
void ref_channel_complete_remotely(ref_channel *channel, ref_moment moment);

/* For the above: now, on that rank. */
static inline ref_moment ref_window_now(const ref_window *window)
{
    return ref_options.races ? ref_race_now(window->owner->index) : (ref_moment){0};
}

#endif
