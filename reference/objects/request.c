/* The life of a request: 3.7.3, 3.8.4 and 3.9, but for the wait and test family. */
#include "objects/request.h"

#include "runtime/api.h"

const MPI_Status ref_empty_status = {.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG};

/* So that MPI_Finalize searches the handles only when there is one to find. */
static int active_counts[REF_MAX_RANKS];

void ref_request_init(ref_request *request, const ref_request_kind *kind)
{
    *request = (ref_request){.kind = kind,
                             .site = ref_self->call.site,
                             .object = ref_self->call.object,
                             .active = !kind->start,
                             .status = ref_empty_status};
}

MPI_Request ref_request_publish(ref_request *request)
{
    active_counts[ref_self->index] += request->active;
    return ref_handle_open(REF_REQUEST, request);
}

int ref_request_get(MPI_Request handle, ref_request **request)
{
    *request = ref_handle_find(REF_REQUEST, handle);
    return *request ? MPI_SUCCESS : ref_bad_handle(REF_REQUEST, handle);
}

void ref_status_give(const MPI_Status *from, MPI_Status *to)
{
    if (to == MPI_STATUS_IGNORE)
        return;
    to->fencepost_bytes = from->fencepost_bytes;
    to->fencepost_cancelled = from->fencepost_cancelled;
    to->MPI_TAG = from->MPI_TAG;
    to->MPI_SOURCE = from->MPI_SOURCE;
}

void ref_request_await(ref_request *request)
{
    while (!ref_request_advance(request))
        ref_block(request->kind->explain, request);
}

int ref_request_outcome(ref_request *request, MPI_Status *status)
{
    int code = MPI_SUCCESS;
    if (request->kind->outcome) {
        ref_self->call.object = request->object;
        code = request->kind->outcome(request);
    }
    ref_status_give(&request->status, status);
    return code;
}

int ref_request_finish(ref_request *request, MPI_Status *status)
{
    ref_request_await(request);
    int code = ref_request_outcome(request, status);
    request->kind->destroy(request);
    return code;
}

static void deactivate(ref_request *request)
{
    active_counts[ref_self->index] -= request->active;
    request->active = false;
}

void ref_request_retire(ref_request *request, MPI_Request *handle)
{
    deactivate(request);
    if (request->kind->start)
        return;
    ref_handle_close(*handle);
    *handle = MPI_REQUEST_NULL;
    request->kind->destroy(request);
}

static void note_if_active(ref_kind kind, void *object, ref_site made)
{
    if (kind == REF_REQUEST && made.rank == ref_self->index && ((ref_request *)object)->active)
        ref_note(made, "never completed");
}

int ref_requests_check_none_active(void)
{
    int active = active_counts[ref_self->index];
    if (active == 0)
        return MPI_SUCCESS;
    ref_handles_visit(note_if_active);
    return ref_fail(MPI_ERR_PENDING, "11.2.2",
                    "%d of this rank's requests have been neither completed nor freed", active);
}

REF_API(Request_free, MPI_Request *handle)
{
    REF_ENTER();
    REF_NEED(handle);
    ref_request *request;
    REF_TRY(ref_request_get(*handle, &request));
    ref_self->call.object = request->object;
    bool active = request->active;
    if (active && !request->kind->abandon) {
        ref_note(request->site, "made the request");
        return ref_fail(MPI_ERR_REQUEST, "3.7.3",
                        "this kind of request can't be freed while active");
    }
    deactivate(request);
    ref_handle_close(*handle);
    *handle = MPI_REQUEST_NULL;
    if (active)
        request->kind->abandon(request);
    else
        request->kind->destroy(request);
    return MPI_SUCCESS;
}

static int start(MPI_Request handle)
{
    ref_request *request;
    REF_TRY(ref_request_get(handle, &request));
    ref_self->call.object = request->object;
    REF_REQUIRE(request->kind->start, MPI_ERR_REQUEST, "3.9", "the request is not persistent");
    REF_REQUIRE(!request->active, MPI_ERR_REQUEST, "3.9", "the request is already active");
    request->complete = request->tested = false;
    request->status = ref_empty_status;
    REF_TRY(request->kind->start(request));
    request->active = true;
    active_counts[ref_self->index]++;
    return MPI_SUCCESS;
}

REF_API(Start, MPI_Request *request)
{
    REF_ENTER();
    REF_NEED(request);
    ref_preempt();
    return start(*request);
}

REF_API(Startall, int count, MPI_Request *requests)
{
    REF_ENTER();
    REF_REQUIRE(count >= 0, MPI_ERR_COUNT, "3.9", "the count is %d", count);
    if (count > 0)
        REF_NEED(requests);
    ref_preempt();
    for (int i = 0; i < count; i++)
        REF_TRY(start(requests[i]));
    return MPI_SUCCESS;
}

REF_API(Cancel, MPI_Request *handle)
{
    REF_ENTER();
    REF_NEED(handle);
    ref_request *request;
    REF_TRY(ref_request_get(*handle, &request));
    ref_self->call.object = request->object;
    REF_REQUIRE(request->kind->cancel, MPI_ERR_REQUEST, "3.8.4",
                "a request from %s can't be cancelled", request->site.name);
    REF_REQUIRE(request->active, MPI_ERR_REQUEST, "3.8.4", "the request is not active");
    return request->kind->cancel(request);
}
