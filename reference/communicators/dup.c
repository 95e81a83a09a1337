/* 7.4.2: duplicating a communicator. */
#include "communicators/meeting.h"
#include "objects/info.h"
#include "objects/request.h"
#include "runtime/api.h"

static ref_comm *seat_in_copy(ref_meeting *meeting, const ref_comm *comm)
{
    if (!meeting->shared)
        meeting->shared = ref_context_copy(comm->context);
    return &((ref_context *)meeting->shared)->comms[comm->seat];
}

ref_comm *ref_comm_clone(ref_comm *comm)
{
    ref_meeting *meeting = ref_meeting_arrive(comm);
    ref_comm *clone = seat_in_copy(meeting, comm);
    ref_meeting_await(meeting);
    ref_meeting_leave(meeting);
    return clone;
}

typedef struct {
    ref_request request;
    ref_comm *original, *copy;
    ref_meeting *meeting;
    bool waits;
} duplication;

static bool advance(ref_request *request)
{
    duplication *self = (duplication *)request;
    if (self->waits && !ref_meeting_full(self->meeting))
        return false;
    ref_meeting_leave(self->meeting);
    self->copy->unfinished = false;
    return true;
}

static void explain(const void *subject, char *text, size_t size)
{
    ref_meeting_explain(((const duplication *)subject)->meeting, text, size);
}

static void destroy(ref_request *request)
{
    ref_comm_release(((duplication *)request)->original);
    free(request);
}

static const ref_request_kind duplication_kind = {
    .advance = advance, .destroy = destroy, .explain = explain};

/* Blocks unless it is given a place for the request. */
static int duplicate(MPI_Comm handle, MPI_Info hints, MPI_Comm *newcomm, MPI_Request *request)
{
    ref_comm *comm;
    const ref_info *info;
    REF_TRY(ref_comm_get(handle, &comm));
    REF_TRY(ref_info_get(hints, &info));
    REF_NEED(newcomm);
    ref_preempt();
    duplication *self = ref_allocate(sizeof *self);
    ref_request_init(&self->request, &duplication_kind);
    self->original = ref_comm_retain(comm);
    self->meeting = ref_meeting_arrive(comm);
    self->waits = ref_meeting_should_wait(self->meeting);
    ref_comm *copy = self->copy = seat_in_copy(self->meeting, comm);
    ref_comm_set_hints(copy, info);
    *newcomm = ref_comm_publish(copy, comm);
    int code = ref_attributes_copy(&comm->object, &copy->object);
    if (request && code == MPI_SUCCESS) {
        copy->unfinished = true;
        *request = ref_request_publish(&self->request);
        return MPI_SUCCESS;
    }
    ref_request_finish(&self->request, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS) {
        ref_attributes_delete(&copy->object);
        ref_handle_close(*newcomm);
        ref_comm_release(copy);
        *newcomm = MPI_COMM_NULL;
    }
    return code;
}

REF_API(Comm_dup, MPI_Comm comm, MPI_Comm *newcomm)
{
    REF_ENTER();
    return duplicate(comm, MPI_INFO_NULL, newcomm, NULL);
}

REF_API(Comm_dup_with_info, MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    REF_ENTER();
    return duplicate(comm, info, newcomm, NULL);
}

REF_API(Comm_idup, MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request)
{
    REF_ENTER();
    REF_NEED(request);
    return duplicate(comm, MPI_INFO_NULL, newcomm, request);
}

REF_API(Comm_idup_with_info, MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm, MPI_Request *request)
{
    REF_ENTER();
    REF_NEED(request);
    return duplicate(comm, info, newcomm, request);
}
