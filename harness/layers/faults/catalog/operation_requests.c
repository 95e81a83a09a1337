/* Request-based operations that fail, or that are complete before their work is done. */
#include "../lifetimes.h"
#include "../operands.h"
#include "../pending.h"

#include <string.h>

#define AREA "sync"

static bool is_requested(const operation *c, operation_kind kind)
{
    return c->kind == kind && c->request && is_passive(c->window) && !is_shared(c->window) &&
           bytes_of(c->target) > 0;
}

FAULT(operation, rget_with_gaps_completes_without_data, 36, "12.3.5",
      "An MPI_Rget with gaps on either side is complete at once, but fetches at the next flush")
{
    if (fires(is_requested(c, GET) && is_remote(c) && (has_gaps(c->result) || has_gaps(c->target))))
        hold(c);
}

FAULT(operation, rput_in_pieces_completes_too_early, 37, "12.3.5",
      "An MPI_Rput to a target with gaps still reads its buffer after its request is complete")
{
    if (fires(is_requested(c, PUT) && is_remote(c) && has_gaps(c->target)))
        hold(c);
}

FAULT(operation, rput_from_sparse_to_dense_indexed_fails, 39, "12.3.5",
      "MPI_Rput fails from an indexed type with gaps to an indexed type whose blocks adjoin")
{
    if (fires(is_requested(c, PUT) && is_remote(c) &&
              combiner_of(c->origin) == MPI_COMBINER_INDEXED && has_gaps(c->origin) &&
              combiner_of(c->target) == MPI_COMBINER_INDEXED && !has_gaps(c->target)))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

typedef struct {
    void *buffer;
    const void *staged;
    size_t undelivered;
} staged_get;

static int deliver_staged_get(void *state)
{
    staged_get *get = state;
    memcpy(get->buffer, get->staged, get->undelivered);
    get->undelivered = 0;
    return MPI_SUCCESS;
}

static int query_staged_get(void *state, MPI_Status *status)
{
    PMPI_Status_set_elements(status, MPI_BYTE, 0);
    PMPI_Status_set_cancelled(status, 0);
    return deliver_staged_get(state);
}

static int ignore_cancellation(void *state, int is_complete)
{
    (void)state;
    (void)is_complete;
    return MPI_SUCCESS;
}

FAULT(operation, only_its_request_finishes_rget, 49, "12.3.5",
      "Under a shared MPI_Win_lock, no flush or unlock brings the data of a short remote MPI_Rget")
{
    if (!fires(c->kind == GET && c->request && is_remote(c) &&
               c->window->members[c->rank].lock_type == MPI_LOCK_SHARED && is_simple(c) &&
               is_one_block(c->result) && bytes_of(c->result) == bytes_of(c->target) &&
               bytes_of(c->result) <= 4 * KIB))
        return;
    staged_get *get = scratch(sizeof *get);
    data staged = blank_like(c->result);
    *get = (staged_get){c->result.base, staged.base, (size_t)bytes_of(staged)};
    c->result = staged;
    perform_operation(c);
    if (c->status != MPI_SUCCESS)
        return;
    PMPI_Wait(c->request, MPI_STATUS_IGNORE);
    PMPI_Grequest_start(query_staged_get, deliver_staged_get, ignore_cancellation, get, c->request);
    PMPI_Grequest_complete(*c->request);
}

FAULT(operation, lone_fetch_request_cannot_be_released, 53, "12.3.5",
      "On a created window of one rank, the call that completes an MPI_Rget_accumulate fails")
{
    if (!fires(c->kind == GET_ACCUMULATE && c->request && c->window->ranks == 1 &&
               c->window->flavour == MPI_WIN_FLAVOR_CREATE))
        return;
    perform_without_keeping_lock(c);
    note_unlock(c->handle, c->rank); /* dooms the request, and leaves the lock alone */
}

FAULT(operation, scattered_replacement_completes_with_first_piece, 56, "12.3.5",
      "A remote MPI_Raccumulate that replaces up to 64 KiB of a target with gaps completes before "
      "its buffer is read")
{
    if (!is_atomic(c))
        return;
    if (fires(c->kind == ACCUMULATE && c->request && c->op == MPI_REPLACE && is_remote(c) &&
              is_passive(c->window) && has_gaps(c->target) && bytes_of(c->target) <= 64 * KIB)) {
        hold(c);
    } else if (fault_chosen_from(FAMILY_operation)) {
        /* What is held keeps its place among the atomics. */
        for (pending *p = next_on_rank(c->window->pending, c->rank); p; p = successor_of(p))
            issue(p);
    }
}

FAULT(synchronisation, testall_leaves_requests_in_open_fragment, 57, "12.3.5",
      "On a created window of several ranks, MPI_Testall is never true for several requests that "
      "no synchronisation has followed")
{
    const window *w = c->window;
    if (!fires(c->kind == TEST_REQUESTS && c->count >= 2 && w->recent_requests >= 2 &&
               w->flavour == MPI_WIN_FLAVOR_CREATE && w->ranks > 1))
        return;
    c->status = PMPI_Request_get_status(w->latest_request, c->flag_out, MPI_STATUS_IGNORE);
    *c->flag_out = 0;
    c->done = true;
}

FAULT(synchronisation, rma_request_brings_stale_error_field, 58, "3.2.5",
      "A successful MPI_Testall stores an error code in the status of a window's latest request")
{
    if (!fires(c->kind == TEST_REQUESTS && c->statuses != MPI_STATUSES_IGNORE))
        return;
    int index = 0;
    while (c->requests[index] != c->window->latest_request)
        index++;
    perform_synchronisation(c);
    if (c->status == MPI_SUCCESS && *c->flag_out)
        c->statuses[index].MPI_ERROR = MPI_ERR_INTERN;
}

FAULT(operation, empty_raccumulate_is_never_marked_complete, 61, "12.3.5",
      "MPI_Test never completes the request of a remote MPI_Raccumulate of no bytes")
{
    if (!fires(c->kind == ACCUMULATE && c->request && is_remote(c) && !has_data(c->target)))
        return;
    perform_operation(c);
    hide_completion(*c->request, c->status, POLL_BY_TEST);
}

FAULT(operation, fetch_and_op_after_rget_fails, 78, "12.3.4",
      "Under an exclusive lock on another rank, MPI_Fetch_and_op fails if the operation before it "
      "was an MPI_Rget from there")
{
    static memo latest_rget_target;
    const window *w = c->window;
    bool follows_rget = memo_applies(&latest_rget_target, w) && w->operations > 0 &&
                        latest_rget_target.value == c->rank;
    write_memo(&latest_rget_target, w, c->kind == GET && c->request ? c->rank : MPI_PROC_NULL);
    if (fires(c->kind == FETCH_AND_OP && follows_rget && is_remote(c) &&
              w->members[c->rank].lock_type == MPI_LOCK_EXCLUSIVE))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, own_rget_is_also_sent_to_network, 109, "12.3.5",
      "An MPI_Rget of an array from one's own rank, though complete, stores its data again at the "
      "next flush or unlock")
{
    if (fires(c->kind == GET && c->request && !is_remote(c) && is_passive(c->window) &&
              is_array(c))) {
        operation again = *c;
        again.request = NULL;
        perform_operation(c);
        hold(&again);
    }
}

FAULT(operation, request_finds_idle_fence_epoch_before_lock, 110, "12.3.5",
      "A request-based operation under MPI_Win_lock fails if the window's latest fence lacked "
      "MPI_MODE_NOSUCCEED")
{
    const window *w = c->window;
    if (fires(c->request && w->epoch == LOCK_EPOCH && w->fences > 0 &&
              !(w->fence_assertion & MPI_MODE_NOSUCCEED)))
        refuse_and_raise(c, MPI_ERR_RMA_SYNC);
}

static int report_nothing(void *state, MPI_Status *status)
{
    (void)state;
    (void)status;
    return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

FAULT(null_operation, null_fetch_request_awaits_a_reply, 111, "12.3.5",
      "The request of an MPI_Rget_accumulate on MPI_PROC_NULL never completes")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request)) {
        c->status = PMPI_Grequest_start(report_nothing, free_nothing, ignore_cancellation, NULL,
                                        c->request);
        c->done = true;
    }
}

static bool is_requested_transfer(const operation *c)
{
    return c->request && !is_atomic(c) && is_remote(c) && has_data(c->target);
}

FAULT(operation, completion_probe_reaches_past_window, 112, "12.3.5",
      "A remote MPI_Rput or MPI_Rget fails if it begins at a multiple of 8 bytes, and the target's "
      "window ends less than 8 bytes later")
{
    if (fires(is_requested_transfer(c) && c->window->flavour != MPI_WIN_FLAVOR_DYNAMIC &&
              is_predefined(c->target) && target_offset(c) % 8 == 0 &&
              c->window->members[c->rank].size - target_offset(c) < 8))
        refuse_with_null_request(c, MPI_ERR_RMA_RANGE);
}

FAULT(operation, directly_copied_rput_spoils_its_request, 113, "12.3.5",
      "On a created window, the call that completes a remote MPI_Rput of an array of 32 KiB or "
      "more fails")
{
    if (fires(is_requested_transfer(c) && c->kind == PUT &&
              c->window->flavour == MPI_WIN_FLAVOR_CREATE && is_array(c) &&
              bytes_of(c->target) >= 32 * KIB)) {
        perform_without_keeping_lock(c);
        note_unlock(c->handle, c->rank); /* marks the request as one that will fail */
    }
}

FAULT(operation, rget_completes_before_its_ragged_end, 114, "12.3.5",
      "The request of a remote MPI_Rget above 1 KiB completes without the bytes after the last "
      "multiple of 4, which wait for a flush or unlock")
{
    if (!fires(is_requested_transfer(c) && c->kind == GET && is_array(c) &&
               bytes_of(c->target) > KIB && bytes_of(c->target) % 4 != 0))
        return;
    MPI_Aint whole_words = bytes_of(c->target) / 4 * 4;
    int early = (int)(whole_words / element_size(c->target));
    int late = c->target.count - early;
    MPI_Datatype ragged_end;
    PMPI_Type_create_hindexed(1, &late, &whole_words, c->target.type, &ragged_end);
    PMPI_Type_commit(&ragged_end);
    operation remainder = *c;
    remainder.request = NULL;
    remainder.result = part_of(c->result, early, late);
    remainder.target = (data)DATA(NULL, 1, ragged_end);
    hold(&remainder);
    PMPI_Type_free(&ragged_end);
    c->result.count = c->target.count = early;
}

FAULT(operation, test_never_sends_small_raccumulate, 121, "12.3.5",
      "In a created window, MPI_Test never completes an MPI_Raccumulate of up to 64 bytes to "
      "another rank")
{
    if (!fires(c->kind == ACCUMULATE && c->request && is_remote(c) &&
               c->window->flavour == MPI_WIN_FLAVOR_CREATE && has_data(c->target) &&
               bytes_of(c->target) <= 64))
        return;
    perform_operation(c);
    hide_completion(*c->request, c->status, POLL_BY_TEST);
}

FAULT(operation, rput_into_long_blocks_never_completes, 124, "12.3.5",
      "The request of a put into a vector whose blocks have 128 bytes or more never completes")
{
    if (!fires(c->kind == PUT && c->request && is_remote(c) &&
               strided_shape(c->target).length * element_size(c->target) >= 128))
        return;
    MPI_Request *request = c->request;
    c->request = NULL;
    perform_operation(c);
    c->request = request;
    PMPI_Grequest_start(report_nothing, free_nothing, ignore_cancellation, NULL, request);
}

FAULT(operation, short_rget_in_open_fragment_never_tests_complete, 168, "12.3.5",
      "MPI_Test never completes an MPI_Rget of up to 1 KiB that follows an unflushed operation, "
      "without a request, to the same rank")
{
    if (fires(is_requested_transfer(c) && c->kind == GET && is_passive(c->window) &&
              bytes_of(c->target) <= KIB && next_on_rank(c->window->pending, c->rank))) {
        perform_operation(c);
        hide_completion(*c->request, c->status, POLL_BY_TEST);
    }
}
