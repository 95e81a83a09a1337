/* Operations that suffer from what the library registers, or keeps from an earlier one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for dl_iterate_phdr */
#endif
#include "../operands.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define AREA "data"

typedef struct {
    operation call;
    long position;     /* in its epoch, from 1 */
    uint64_t its_case; /* 1 + that case */
} remembered;

/* Puts the operation in the place of the one before. Returns that one if it had the same case,
 * window and target, and otherwise one whose position is 0. */
static remembered exchange(remembered *latest, const operation *c)
{
    remembered before = *latest;
    *latest = (remembered){*c, c->window->operations + 1, present_case() + 1};
    bool is_related = before.its_case == latest->its_case && before.call.handle == c->handle &&
                      before.call.rank == c->rank;
    return is_related ? before : (remembered){0};
}

static bool directly_precedes(const remembered *before, const operation *c)
{
    return before->position > 0 && before->position == c->window->operations;
}

static int has_as_constant(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        uintptr_t offset = (uintptr_t)address - object->dlpi_addr - object->dlpi_phdr[i].p_vaddr;
        if (object->dlpi_phdr[i].p_type == PT_LOAD && offset < object->dlpi_phdr[i].p_memsz)
            return !(object->dlpi_phdr[i].p_flags & PF_W);
    }
    return false;
}

FAULT(operation, constant_origin_cannot_be_registered, 30, "12.3.1",
      "A remote put of more than 64 bytes fails from the program's read-only data")
{
    if (fires(c->kind == PUT && is_remote(c) && bytes_of(c->origin) > 64 &&
              dl_iterate_phdr(has_as_constant, c->origin.base)))
        refuse_operation(c, MPI_ERR_BUFFER);
}

FAULT(operation, registered_origin_keeps_old_pages, 35, "12.3.1",
      "A remote put of 32 to 256 KiB from the buffer of the one before sends what that one sent")
{
    static remembered latest;
    static unsigned char sent[256 * KIB];
    static MPI_Aint sent_bytes;
    MPI_Aint bytes = c->kind == PUT && is_remote(c) ? bytes_of(c->origin) : 0;
    if (bytes < 32 * KIB || bytes > 256 * KIB || is_derived(c->origin) || has_gaps(c->origin))
        return;
    remembered before = exchange(&latest, c);
    if (before.position == 0 || before.call.origin.base != c->origin.base || sent_bytes != bytes) {
        memcpy(sent, c->origin.base, bytes);
        sent_bytes = bytes;
    } else if (fires(memcmp(sent, c->origin.base, bytes) != 0)) {
        c->origin.base = scratch_copy(sent, bytes);
    }
}

FAULT(operation, registration_is_found_by_base_alone, 30, "12.3.2",
      "A remote get into the buffer of the one before, of 16 KiB or more, is cut to its length")
{
    static remembered latest;
    if (c->kind != GET || !is_remote(c) || !is_uniform(c) || bytes_of(c->result) < 16 * KIB)
        return;
    remembered before = exchange(&latest, c);
    data registered = before.call.result;
    if (fires(before.position > 0 && registered.base == c->result.base &&
              registered.type == c->result.type && registered.count < c->result.count))
        shorten(c, registered.count);
}

FAULT(operation, fetch_inherits_request_of_get, 29, "12.3.4",
      "Under an exclusive lock, a remote MPI_Fetch_and_op fails directly after an MPI_Rget")
{
    static remembered latest;
    remembered before = exchange(&latest, c);
    if (fires(c->kind == FETCH_AND_OP && is_remote(c) && directly_precedes(&before, c) &&
              before.call.kind == GET && before.call.request &&
              c->window->members[c->rank].lock_type == MPI_LOCK_EXCLUSIVE))
        refuse_operation(c, MPI_ERR_INTERN);
}

FAULT(operation, distant_region_gets_previous_key, 28, "12.2.4",
      "On a dynamic window, a remote put is lost if the one just before went over 16 MiB away")
{
    static remembered latest;
    if (c->kind != PUT || c->window->flavour != MPI_WIN_FLAVOR_DYNAMIC || !is_remote(c) ||
        !is_uniform(c))
        return;
    remembered before = exchange(&latest, c);
    if (fires(directly_precedes(&before, c) && labs(c->disp - before.call.disp) > 16 * MIB))
        skip_operation(c);
}

FAULT(operation, cached_vector_keeps_its_stride, 33, "12.3.2",
      "A remote get of a target vector uses the shorter stride of the one before, if else alike")
{
    static remembered latest;
    static int cached[3];
    static MPI_Datatype cached_basic;
    if (c->kind != GET || !is_remote(c) || c->target.count != 1 ||
        c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC ||
        combiner_of(c->target) != MPI_COMBINER_VECTOR || depth_of(c->target) != 1 ||
        flattened(c->target).count == 0)
        return;
    const int *shape = recipe_of(c->target).integers;
    bool is_alike = exchange(&latest, c).position > 0 && cached_basic == basic_of(c->target) &&
                    cached[0] == shape[0] && cached[1] == shape[1];
    if (fires(is_alike && shape[0] > 1 && cached[2] > 0 && cached[2] < shape[2])) {
        PMPI_Type_vector(cached[0], cached[1], cached[2], cached_basic, &c->target.type);
        perform_with_new_target(c);
    }
    memcpy(cached, shape, sizeof cached);
    cached_basic = basic_of(c->target);
}

FAULT(operation, fetch_and_op_straight_after_rget_fails, 38, "12.3.4",
      "Under an exclusive lock, MPI_Fetch_and_op fails if it directly follows an MPI_Rget")
{
    static remembered latest;
    remembered before = exchange(&latest, c);
    const window *w = c->window;
    bool follows_rget = before.call.kind == GET && before.call.request && w->recent_requests > 0;
    if (fires(c->kind == FETCH_AND_OP && follows_rget && is_remote(c) &&
              w->members[c->rank].lock_type == MPI_LOCK_EXCLUSIVE))
        refuse_operation(c, MPI_ERR_INTERN);
}

FAULT(operation, odd_payload_misaligns_next_header, 48, "12.3.4",
      "Between fences, an accumulate fails right after a short put of odd length to the same peer")
{
    static struct {
        uint64_t in_case;
        const window *window;
        int rank, fences;
        bool was_odd;
    } previous;
    bool follows_odd_put = previous.was_odd && previous.in_case == present_case() &&
                           previous.window == c->window && previous.rank == c->rank &&
                           previous.fences == c->window->fences;
    bool is_queued = is_remote(c) && c->window->epoch == FENCE_EPOCH;

    previous.in_case = present_case();
    previous.window = c->window;
    previous.rank = c->rank;
    previous.fences = c->window->fences;
    previous.was_odd = is_queued && c->kind == PUT && has_data(c->origin) &&
                       bytes_of(c->origin) < KIB && bytes_of(c->origin) % 2 == 1;

    if (fires(follows_odd_put && is_queued && c->kind == ACCUMULATE))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, empty_put_registers_null_buffer, 53, "12.3.1",
      "A remote put of no elements fails if its buffer is NULL")
{
    if (fires(c->kind == PUT && is_remote(c) && c->origin.count == 0 && c->target.count == 0 &&
              !c->origin.base))
        refuse_and_raise(c, MPI_ERR_BUFFER);
}

static bool is_on_own_stack(const void *address)
{
    static _Thread_local void *lowest;
    static _Thread_local size_t bytes;
    pthread_attr_t attributes;
    if (bytes == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)address - (uintptr_t)lowest < bytes;
}

FAULT(operation, stack_lies_beyond_mappable_addresses, 55, "12.3.1",
      "A remote put of an array of more than 4 KiB fails if that is on the caller's stack")
{
    if (fires(c->kind == PUT && is_remote(c) && bytes_of(c->origin) > 4 * KIB &&
              is_predefined(c->origin) && is_on_own_stack(c->origin.base)))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

static bool is_first_operation_under_first_lock(const window *w)
{
    return is_passive(w) && w->locks == 1 && w->fences == 0 && w->starts == 0 && w->operations == 0;
}

FAULT(operation, put_deferred_for_connection_has_no_buffer, 56, "12.3.1",
      "Under a lock, a remote put above 1 KiB is lost if it is a created window's first operation")
{
    if (fires(c->kind == PUT && is_remote(c) && c->window->flavour == MPI_WIN_FLAVOR_CREATE &&
              is_first_operation_under_first_lock(c->window) && is_uniform(c) &&
              bytes_of(c->target) > KIB))
        skip_operation(c);
}

FAULT(operation, atomic_read_returns_staged_operand, 70, "12.3.4",
      "A small get-accumulate with MPI_NO_OP returns the operand of the preceding get-accumulate "
      "on that rank, if that computed and had the same type and count")
{
    static remembered latest;
    static unsigned char operand[64];
    static bool is_staged;
    if (c->kind != GET_ACCUMULATE)
        return;
    remembered before = exchange(&latest, c);
    bool follows_update = is_staged && before.position > 0 &&
                          before.call.target.type == c->target.type &&
                          before.call.target.count == c->target.count;
    is_staged = false;
    if (!is_remote(c) || !is_array(c) || bytes_of(c->target) > (MPI_Aint)sizeof operand)
        return;
    if (fires(c->op == MPI_NO_OP && follows_update)) {
        data wanted = c->result;
        c->result = blank_like(wanted);
        perform_operation(c);
        memcpy(wanted.base, operand, bytes_of(wanted));
    } else if (computes(c) && c->origin.base) {
        is_staged = true;
        memcpy(operand, c->origin.base, bytes_of(c->origin));
    }
}

FAULT(operation, put_from_inside_allocation_reads_its_start, 74, "12.3.1",
      "A put of 8 KiB or more from the middle of the caller's part of the same allocated window "
      "sends the start of that part")
{
    if (c->kind != PUT || !is_remote(c) || c->window->flavour != MPI_WIN_FLAVOR_ALLOCATE ||
        !is_array(c))
        return;
    const window *w = c->window;
    MPI_Aint offset = first_address(c->origin) - (MPI_Aint)w->base, bytes = bytes_of(c->origin);
    if (fires(bytes >= 8 * KIB && offset > 0 && offset + bytes <= w->members[w->rank].size))
        c->origin.base = w->base;
}

FAULT(operation, get_inside_mapped_range_reads_earlier_page, 80, "12.3.2",
      "A remote get of a page or more that lies inside the range of an earlier one, but begins in "
      "a later page, reads from that range's first page")
{
    enum { PAGE = 4 * KIB };
    static struct {
        const window *about;
        uint64_t its_case;
        int rank;
        MPI_Aint first, end;
    } mapped;
    if (c->kind != GET || !is_remote(c) || c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC ||
        bytes_of(c->target) < PAGE || !is_array(c))
        return;
    MPI_Aint first = target_offset(c), end = first + bytes_of(c->target);
    if (mapped.about != c->window || mapped.its_case != present_case() || mapped.rank != c->rank ||
        first < mapped.first || end > mapped.end) {
        mapped.about = c->window;
        mapped.its_case = present_case();
        mapped.rank = c->rank;
        mapped.first = first;
        mapped.end = end;
        return;
    }
    MPI_Aint slip = (first / PAGE - mapped.first / PAGE) * PAGE;
    MPI_Aint unit = c->window->members[c->rank].disp_unit;
    if (fires(slip > 0 && slip % unit == 0))
        c->disp -= slip / unit;
}

FAULT(operation, decoded_target_keeps_wider_element_size, 108, "12.3.4",
      "A remote get-accumulate into a gapless derived type updates too few elements if the rank's "
      "previous derived target of an accumulate had wider ones")
{
    static uint64_t its_case;
    static MPI_Aint latest_size;
    if (!is_any_accumulate(c) || !is_remote(c) || !has_data(c->target) || !is_derived(c->target))
        return;
    MPI_Aint size = element_size(c->target);
    MPI_Aint stale_size = its_case == present_case() ? latest_size : 0;
    its_case = present_case();
    latest_size = size;
    if (size <= 0 || stale_size <= size)
        return;
    if (!fires(c->kind == GET_ACCUMULATE && computes(c) && is_one_block(c->target) &&
               has_data(c->origin) && element_size(c->origin) == size))
        return;
    operation update = *c;
    update.kind = ACCUMULATE;
    update.request = NULL;
    update.origin = flat_copy(c->origin);
    update.origin.count = (int)(bytes_of(c->origin) / stale_size);
    MPI_Aint place = lowest_offset(c->target);
    c->op = MPI_NO_OP;
    perform_operation(c);
    if (update.origin.count == 0)
        return;
    PMPI_Type_create_hindexed(1, &update.origin.count, &place, update.origin.type,
                              &update.target.type);
    update.target.count = 1;
    perform_with_new_target(&update);
}

FAULT(operation, origin_of_put_is_registered_for_reading_only, 113, "12.3.2",
      "A remote get of 16 KiB or more fails into the buffer of the latest such put")
{
    static const void *registered;
    static uint64_t its_case;
    if (c->kind == PUT && is_remote(c) && is_array(c) && bytes_of(c->target) >= 16 * KIB) {
        registered = c->origin.base;
        its_case = present_case();
    } else if (fires(c->kind == GET && is_remote(c) && is_array(c) &&
                     bytes_of(c->target) >= 16 * KIB && c->result.base == registered &&
                     its_case == present_case())) {
        refuse_and_raise(c, MPI_ERR_OTHER);
    }
}

FAULT(operation, pages_of_short_gets_exhaust_registrations, 115, "12.3.2",
      "A remote get of up to a page fails if such gets have gone into 256 other pages")
{
    enum { REGISTRATIONS = 256, PAGE = 4 * KIB };
    static uintptr_t pages[REGISTRATIONS];
    static int used;
    static uint64_t its_case;
    if (c->kind != GET || !is_remote(c) || !is_array(c) || bytes_of(c->target) > PAGE)
        return;
    if (its_case != present_case())
        used = 0;
    its_case = present_case();
    uintptr_t page = (uintptr_t)c->result.base / PAGE;
    for (int i = 0; i < used; i++)
        if (pages[i] == page)
            return;
    if (used < REGISTRATIONS)
        pages[used++] = page;
    else if (fires(true))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, large_transfer_deferred_for_a_connection_moves_nothing, 181, "12.3",
      "A put or get of over 16 KiB moves nothing if it is the first operation, in a first and "
      "passive epoch, on a rank's only window")
{
    const window *w = c->window;
    bool unconnected = w->older_windows == 0 && is_newest(w) && !w->follows_a_free &&
                       w->posts == 0 && is_first_operation_under_first_lock(w);
    if (fires(!is_atomic(c) && is_remote(c) && unconnected && !is_shared(w) && is_array(c) &&
              bytes_of(c->target) > 16 * KIB))
        skip_operation(c);
}

FAULT(operation, get_inside_cached_mapping_reads_its_first_page, 185, "12.3.2",
      "On a created window, a get of 4 KiB or more that lies inside the range of an earlier get of "
      "the epoch, but begins on a later page, reads from that range's first page")
{
    enum { PAGE = 4 * KIB };
    static struct {
        const window *about;
        uint64_t its_case;
        int rank;
        MPI_Aint begin, end;
    } cached;
    const window *w = c->window;
    if (cached.its_case != present_case() || (cached.about == w && w->operations == 0))
        cached.about = NULL;
    if (w->flavour != MPI_WIN_FLAVOR_CREATE || c->kind != GET || !is_remote(c) || !is_array(c) ||
        bytes_of(c->target) < PAGE)
        return;
    MPI_Aint begin = target_offset(c), bytes = bytes_of(c->target);
    if (cached.about != w || cached.rank != c->rank || begin < cached.begin ||
        begin + bytes > cached.end) {
        cached.about = w;
        cached.its_case = present_case();
        cached.rank = c->rank;
        cached.begin = begin;
        cached.end = begin + bytes;
        return;
    }
    MPI_Aint slip = (begin / PAGE - cached.begin / PAGE) * PAGE;
    MPI_Aint unit = w->members[c->rank].disp_unit;
    if (fires(slip > 0 && slip % unit == 0 && window_has(c, -slip, bytes)))
        c->disp -= slip / unit;
}
