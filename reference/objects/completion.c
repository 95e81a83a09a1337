/* 3.7.3 to 3.7.6: the wait and test family. */
#include "objects/request.h"
#include "runtime/api.h"
#include "runtime/schedule.h"

#include <stdio.h>

/* MPI_Wait*, MPI_Test* and MPI_Request_get_status*. */
typedef enum { WAIT, TEST, PEEK } manner;

typedef struct {
    manner manner;
    int count;
    MPI_Request *handles;
} request_list;

/* NULL for a null or inactive request. */
static ref_request *active_at(const request_list *list, int index)
{
    ref_request *request = ref_handle_find(REF_REQUEST, list->handles[index]);
    return request && request->active ? request : NULL;
}

static int check_list(const request_list *list, const MPI_Status *statuses)
{
    REF_REQUIRE(list->count >= 0, MPI_ERR_COUNT, "3.7.5", "the count is %d", list->count);
    REF_REQUIRE(list->count == 0 || list->handles, MPI_ERR_ARG, "2.3", "the request is at NULL");
    REF_REQUIRE(list->count == 0 || statuses, MPI_ERR_ARG, "3.2.6",
                "the status is NULL, which is not MPI_STATUS_IGNORE");
    ref_request *request;
    for (int i = 0; i < list->count; i++)
        if (list->handles[i] != MPI_REQUEST_NULL)
            REF_TRY(ref_request_get(list->handles[i], &request));
    return MPI_SUCCESS;
}

static void explain_list(const void *subject, char *text, size_t size)
{
    const request_list *list = subject;
    for (int i = 0; i < list->count; i++) {
        const ref_request *request = ref_handle_object(list->handles[i]);
        if (!request || !request->active || request->complete)
            continue;
        char reason[160] = "";
        if (request->kind->explain)
            request->kind->explain(request, reason, sizeof reason);
        snprintf(text, size, "%s%s(%s at %s)", reason, *reason ? " " : "", request->site.name,
                 ref_source_line(request->site.pc));
        return;
    }
}

/* Whether a test should say "not yet" although it could succeed, as a library may. */
static bool too_early(const request_list *list)
{
    if (list->manner == WAIT)
        return false;
    bool early = false;
    for (int i = 0; i < list->count; i++) {
        ref_request *request = active_at(list, i);
        if (request && !request->complete && !request->tested) {
            request->tested = true;
            early = true;
        }
    }
    return early && ref_choose(REF_CHOICE_TEST_FAILS, 2);
}

static void give_empty(MPI_Status *status)
{
    if (status != MPI_STATUS_IGNORE)
        *status = ref_empty_status;
}

static int conclude(const request_list *list, int index, MPI_Status *status)
{
    ref_request *request = active_at(list, index);
    if (!request) {
        give_empty(status);
        return list->handles[index] == MPI_REQUEST_NULL
                   ? MPI_SUCCESS
                   : ref_request_get(list->handles[index], &request);
    }
    int code = ref_request_outcome(request, status);
    if (list->manner != PEEK)
        ref_request_retire(request, &list->handles[index]);
    return code;
}

/* Without `indices`, concludes the first `count`. Statuses get an error field only if one fails. */
static int conclude_several(const request_list *list, int count, const int *indices,
                            MPI_Status *statuses)
{
    bool ignored = statuses == MPI_STATUSES_IGNORE, failed = false;
    for (int i = 0; i < count; i++) {
        int code =
            conclude(list, indices ? indices[i] : i, ignored ? MPI_STATUS_IGNORE : &statuses[i]);
        if (code != MPI_SUCCESS && !failed) {
            failed = true;
            for (int earlier = 0; earlier < i && !ignored; earlier++)
                statuses[earlier].MPI_ERROR = MPI_SUCCESS;
        }
        if (failed && !ignored)
            statuses[i].MPI_ERROR = code;
    }
    return failed ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

/* Finds up to `most` complete requests, and gives their number; MPI_UNDEFINED if none is active. */
static int find_complete(const request_list *list, int most, int *indices)
{
    if (list->count == 0)
        return MPI_UNDEFINED;
    bool early = too_early(list);
    int first = (int)ref_choose(REF_CHOICE_REQUEST_ORDER, (unsigned)list->count);
    for (;;) {
        int found = 0;
        bool any_active = false;
        for (int i = 0; i < list->count && found < most; i++) {
            int index = (first + i) % list->count;
            ref_request *request = active_at(list, index);
            any_active |= request != NULL;
            if (request && (early ? request->complete : ref_request_advance(request)))
                indices[found++] = index;
        }
        if (found > 0 || !any_active)
            return any_active ? found : MPI_UNDEFINED;
        if (list->manner != WAIT) {
            ref_yield();
            return 0;
        }
        ref_block(explain_list, list);
    }
}

static int complete_any(request_list list, int *index, int *flag, MPI_Status *status)
{
    REF_TRY(check_list(&list, status));
    REF_NEED(index);
    REF_NEED(flag);
    REF_NEED(status);
    ref_preempt();
    *index = MPI_UNDEFINED;
    int found = find_complete(&list, 1, index);
    *flag = found != 0;
    if (found == MPI_UNDEFINED)
        give_empty(status);
    return found == 1 ? conclude(&list, *index, status) : MPI_SUCCESS;
}

static int complete_some(request_list list, int *outcount, int *indices, MPI_Status *statuses)
{
    REF_TRY(check_list(&list, statuses));
    REF_NEED(outcount);
    if (list.count > 0)
        REF_NEED(indices);
    ref_preempt();
    *outcount = find_complete(&list, list.count, indices);
    return conclude_several(&list, *outcount, indices, statuses);
}

static int complete_all(request_list list, int *flag, MPI_Status *statuses)
{
    REF_TRY(check_list(&list, statuses));
    REF_NEED(flag);
    ref_preempt();
    bool ready = !too_early(&list);
    for (int i = 0; i < list.count && ready; i++) {
        ref_request *request = active_at(&list, i);
        while (request && !(ready = ref_request_advance(request)) && list.manner == WAIT)
            ref_block(explain_list, &list);
    }
    *flag = ready;
    if (ready)
        return conclude_several(&list, list.count, NULL, statuses);
    ref_yield();
    return MPI_SUCCESS;
}

REF_API(Wait, MPI_Request *request, MPI_Status *status)
{
    REF_ENTER();
    return complete_any((request_list){WAIT, 1, request}, &(int){0}, &(int){0}, status);
}

REF_API(Test, MPI_Request *request, int *flag, MPI_Status *status)
{
    REF_ENTER();
    return complete_any((request_list){TEST, 1, request}, &(int){0}, flag, status);
}

REF_API(Request_get_status, MPI_Request request, int *flag, MPI_Status *status)
{
    REF_ENTER();
    return complete_any((request_list){PEEK, 1, &request}, &(int){0}, flag, status);
}

REF_API(Waitany, int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    REF_ENTER();
    return complete_any((request_list){WAIT, count, requests}, index, &(int){0}, status);
}

REF_API(Testany, int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status)
{
    REF_ENTER();
    return complete_any((request_list){TEST, count, requests}, index, flag, status);
}

REF_API(Request_get_status_any, int count, const MPI_Request *requests, int *index, int *flag,
        MPI_Status *status)
{
    REF_ENTER();
    return complete_any((request_list){PEEK, count, (MPI_Request *)requests}, index, flag, status);
}

REF_API(Waitall, int count, MPI_Request *requests, MPI_Status *statuses)
{
    REF_ENTER();
    return complete_all((request_list){WAIT, count, requests}, &(int){0}, statuses);
}

REF_API(Testall, int count, MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    REF_ENTER();
    return complete_all((request_list){TEST, count, requests}, flag, statuses);
}

REF_API(Request_get_status_all, int count, const MPI_Request *requests, int *flag,
        MPI_Status *statuses)
{
    REF_ENTER();
    return complete_all((request_list){PEEK, count, (MPI_Request *)requests}, flag, statuses);
}

REF_API(Waitsome, int count, MPI_Request *requests, int *outcount, int *indices,
        MPI_Status *statuses)
{
    REF_ENTER();
    return complete_some((request_list){WAIT, count, requests}, outcount, indices, statuses);
}

REF_API(Testsome, int count, MPI_Request *requests, int *outcount, int *indices,
        MPI_Status *statuses)
{
    REF_ENTER();
    return complete_some((request_list){TEST, count, requests}, outcount, indices, statuses);
}

REF_API(Request_get_status_some, int count, const MPI_Request *requests, int *outcount,
        int *indices, MPI_Status *statuses)
{
    REF_ENTER();
    return complete_some((request_list){PEEK, count, (MPI_Request *)requests}, outcount, indices,
                         statuses);
}
