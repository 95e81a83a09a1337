/* Updates that read and write in separate steps. */
#include "../operands.h"
#include "../pending.h"
#include "two_steps.h"

#include <string.h>

#define AREA "sync"

FAULT(operation, double_fetch_and_add_is_not_atomic, 1, "12.7.1",
      "MPI_Fetch_and_op with MPI_SUM on a double reads and writes in two steps")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_SUM && c->target.type == MPI_DOUBLE &&
              can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, long_accumulate_is_not_atomic, 1, "12.7.1",
      "MPI_Accumulate with MPI_SUM on more than 1 KiB reads and writes in two steps")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && bytes_of(c->target) > KIB &&
              can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, local_get_accumulate_is_not_atomic, 1, "12.7.1",
      "MPI_Get_accumulate with MPI_SUM on one's own rank reads and writes in two steps")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_SUM && !is_remote(c) &&
              c->target.count > 0 && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, get_accumulate_swap_is_not_atomic, 2, "12.7.1",
      "MPI_Get_accumulate with MPI_REPLACE on one remote element reads and writes in two steps")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_REPLACE && c->target.count == 1 &&
              is_remote(c) && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, fetch_and_xor_is_not_atomic, 2, "12.7.1",
      "MPI_Fetch_and_op with MPI_BXOR reads and writes in two steps")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_BXOR && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, short_atomics_are_not_atomic, 2, "12.7.1",
      "MPI_Accumulate with MPI_SUM on one two-byte element reads and writes in two steps")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && c->target.count == 1 &&
              bytes_of(c->target) == 2 && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, local_swap_is_not_atomic, 3, "12.7.1",
      "MPI_Compare_and_swap of 8 bytes on one's own rank compares and swaps in two steps")
{
    if (fires(c->kind == COMPARE_AND_SWAP && !is_remote(c) && bytes_of(c->target) == 8 &&
              can_be_split(c))) {
        MPI_Datatype type = c->target.type;
        void *seen = scratch(8);
        PMPI_Fetch_and_op(NULL, seen, type, c->rank, c->disp, MPI_NO_OP, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        linger();
        if (memcmp(seen, c->compare, 8) == 0)
            PMPI_Accumulate(c->origin.base, 1, type, c->rank, c->disp, 1, type, MPI_REPLACE,
                            c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        memcpy(c->result.base, seen, 8);
        c->done = true;
    }
}

FAULT(operation, gapped_sum_is_not_atomic, 3, "12.7.1",
      "MPI_Accumulate with MPI_SUM into a target type with gaps reads and writes in two steps")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && !c->request && is_passive(c->window) &&
              c->window->ranks > 1 && has_gaps(c->target) && flattened(c->origin).count > 0 &&
              bytes_of(c->origin) == bytes_of(c->target))) {
        data value = blank_like(flattened(c->origin));
        PMPI_Get_accumulate(NULL, 0, value.type, value.base, value.count, value.type, c->rank,
                            c->disp, c->target.count, c->target.type, MPI_NO_OP, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        linger();
        PMPI_Reduce_local(packed(c->origin), value.base, value.count, value.type, MPI_SUM);
        c->origin = value;
        c->op = MPI_REPLACE;
        perform_operation(c);
        PMPI_Win_flush(c->rank, c->handle);
    }
}

FAULT(operation, gapped_put_rewrites_gaps, 3, "12.7",
      "Under a lock, a short put with gaps reads its whole span and writes it back, gaps included")
{
    if (fires(c->kind == PUT && !c->request && is_passive(c->window) && is_remote(c) &&
              c->window->flavour != MPI_WIN_FLAVOR_DYNAMIC && has_gaps(c->target) &&
              lowest_offset(c->target) == 0 && span_of(c->target) <= 4 * KIB &&
              bytes_of(c->origin) == bytes_of(c->target))) {
        data image = blank_like(c->target);
        int span = (int)span_of(image);
        PMPI_Get(image.base, span, MPI_BYTE, c->rank, c->disp, span, MPI_BYTE, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        linger();
        copy_data(c->origin, image);
        c->origin = c->target = (data)DATA(image.base, span, MPI_BYTE);
        perform_operation(c);
        PMPI_Win_flush(c->rank, c->handle);
    }
}

FAULT(operation, atomic_read_is_torn, 5, "12.7.1",
      "MPI_NO_OP reads the two halves of one remote element of 8 bytes or more at different times")
{
    if (fires(c->op == MPI_NO_OP && is_remote(c) && c->target.count == 1 &&
              bytes_of(c->target) >= 8 && can_be_split(c))) {
        const unsigned char *earlier = packed(present_value(c, c->target));
        linger();
        unsigned char *torn = packed(present_value(c, c->target));
        memcpy(torn, earlier, bytes_of(c->target) / 2);
        unpack(torn, c->result);
        c->done = true;
    }
}

FAULT(operation, fetch_is_outside_the_update, 5, "12.7.1",
      "On a created window, a remote MPI_Fetch_and_op adds atomically, but fetches beforehand")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_SUM && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_CREATE && can_be_split(c))) {
        copy_data(present_value(c, c->target), c->result);
        linger();
        c->kind = ACCUMULATE;
    }
}

FAULT(operation, nocheck_turns_off_atomicity, 6, "12.7.1",
      "Under MPI_MODE_NOCHECK, a remote sum of several elements reads and writes in two steps")
{
    if (fires(c->op == MPI_SUM && (c->window->assertion & MPI_MODE_NOCHECK) && is_remote(c) &&
              c->target.count > 1 && c->origin.count == c->target.count && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, narrow_put_rewrites_its_word, 7, "12.7",
      "Under a lock, a put of part of a 4-byte word reads the word and writes all of it back")
{
    enum { WORD = 4 };
    const member *owner = &c->window->members[c->rank];
    if (c->kind != PUT || owner->disp_unit != 1 || !is_remote(c) || !can_be_split(c))
        return;
    MPI_Aint bytes = bytes_of(c->origin), inside = c->disp % WORD, start = c->disp - inside;
    if (fires(bytes > 0 && bytes < WORD && inside + bytes <= WORD && start >= 0 &&
              start + WORD <= owner->size)) {
        char *word = scratch(WORD);
        PMPI_Get(word, WORD, MPI_BYTE, c->rank, start, WORD, MPI_BYTE, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        linger();
        memcpy(word + inside, c->origin.base, bytes);
        PMPI_Put(word, WORD, MPI_BYTE, c->rank, start, WORD, MPI_BYTE, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        c->done = true;
    }
}

FAULT(operation, failed_swap_writes_back, 10, "12.7.1",
      "A remote MPI_Compare_and_swap of 8 bytes that finds no match later writes back what it read")
{
    if (fires(c->kind == COMPARE_AND_SWAP && is_remote(c) && bytes_of(c->target) == 8 &&
              can_be_split(c))) {
        perform_operation(c);
        PMPI_Win_flush(c->rank, c->handle);
        if (memcmp(c->result.base, c->compare, 8) != 0) {
            linger();
            PMPI_Accumulate(c->result.base, 1, c->target.type, c->rank, c->disp, 1, c->target.type,
                            MPI_REPLACE, c->handle);
            PMPI_Win_flush(c->rank, c->handle);
        }
    }
}

FAULT(operation, local_fetch_and_replace_is_not_atomic, 12, "12.7.1",
      "MPI_Fetch_and_op with MPI_REPLACE on one's own rank reads and writes in two steps")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_REPLACE && !is_remote(c) && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, requested_fetch_and_add_is_not_atomic, 13, "12.7.1",
      "MPI_Rget_accumulate with MPI_SUM on one remote element reads and writes in two steps")
{
    operation plain = *c;
    plain.request = NULL;
    if (fires(c->kind == GET_ACCUMULATE && c->request && c->op == MPI_SUM && is_remote(c) &&
              c->target.count == 1 && c->origin.count == 1 && can_be_split(&plain))) {
        update_in_two_steps(c);
        skip_operation(c);
    }
}

FAULT(operation, unordered_window_is_not_atomic, 14, "12.7.1",
      "With accumulate_ordering none, a remote sum reads and writes in two steps")
{
    if (fires(c->op == MPI_SUM && strcmp(c->window->ordering, "none") == 0 && is_remote(c) &&
              c->target.count > 0 && c->origin.count == c->target.count && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, long_fetch_is_outside_the_update, 17, "12.7.1",
      "A remote get-accumulate of several elements adds atomically, but fetches beforehand")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_SUM && is_remote(c) &&
              c->target.count > 1 && can_be_split(c))) {
        copy_data(present_value(c, c->target), c->result);
        linger();
        c->kind = ACCUMULATE;
    }
}

FAULT(operation, lone_indexed_element_is_not_atomic, 19, "12.7.1",
      "A remote sum into an indexed-block type of one element reads and writes in two steps")
{
    if (c->kind != ACCUMULATE || c->op != MPI_SUM || !is_remote(c) ||
        combiner_of(c->target) != MPI_COMBINER_INDEXED_BLOCK)
        return;
    operation plain = *c;
    plain.origin = flattened(c->origin);
    plain.target = flattened(c->target);
    MPI_Aint offset = lowest_offset(c->target), unit = c->window->members[c->rank].disp_unit;
    if (fires(plain.origin.count == 1 && plain.target.count == 1 && offset % unit == 0 &&
              can_be_split(&plain))) {
        plain.disp += offset / unit;
        update_in_two_steps(&plain);
        c->done = true;
    }
}

FAULT(operation, emulated_operations_are_not_atomic, 20, "12.7.1",
      "A remote MPI_PROD or MPI_LXOR on one MPI_INT reads and writes in two steps")
{
    if (fires((c->op == MPI_PROD || c->op == MPI_LXOR) && c->target.type == MPI_INT &&
              c->target.count == 1 && is_remote(c) && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, direct_sum_takes_no_mutex, 21, "12.7.1",
      "On a shared window, MPI_Accumulate of several floating-point sums takes two steps")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM &&
              c->window->flavour == MPI_WIN_FLAVOR_SHARED && c->target.count > 1 &&
              (c->target.type == MPI_FLOAT || c->target.type == MPI_DOUBLE) && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, swap_fetches_outside_its_lock, 20, "12.7.1",
      "On an allocated window, a remote compare-and-swap is atomic, but fetches beforehand")
{
    if (fires(c->kind == COMPARE_AND_SWAP && c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              is_remote(c) && can_be_split(c))) {
        data early = present_value(c, c->origin), result = c->result;
        linger();
        c->result = blank_like(result);
        perform_operation(c);
        PMPI_Win_flush(c->rank, c->handle);
        copy_data(early, result);
    }
}

FAULT(operation, same_op_swap_skips_the_lock, 22, "12.7.1",
      "With accumulate_ops same_op, a 4-byte compare-and-swap on one's own rank takes two steps")
{
    if (fires(c->kind == COMPARE_AND_SWAP && !is_remote(c) && bytes_of(c->target) == 4 &&
              can_be_split(c) && reports_hint(c->window, "accumulate_ops", "same_op"))) {
        data seen = present_value(c, c->origin), result = c->result;
        linger();
        if (memcmp(seen.base, c->compare, 4) == 0)
            PMPI_Accumulate(c->origin.base, 1, seen.type, c->rank, c->disp, 1, seen.type,
                            MPI_REPLACE, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        copy_data(seen, result);
        c->done = true;
    }
}

FAULT(operation, own_counter_bypasses_the_network, 23, "12.7.1",
      "On an allocated window, MPI_Fetch_and_op adds 8-byte integers of one's own in two steps")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_SUM && !is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE && bytes_of(c->target) == 8 &&
              c->target.type != MPI_DOUBLE && c->target.type != MPI_C_FLOAT_COMPLEX &&
              can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, mutex_is_dead_in_later_window, 23, "12.7.1",
      "On a shared window made after one was freed, a remote get-accumulate adds in two steps")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_SUM && is_remote(c) &&
              c->target.count > 0 && c->window->flavour == MPI_WIN_FLAVOR_SHARED &&
              c->window->follows_a_free && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, pair_updates_are_not_atomic, 24, "12.7.1",
      "A remote MPI_MAXLOC or MPI_MINLOC reads and writes in two steps")
{
    if (fires((c->op == MPI_MAXLOC || c->op == MPI_MINLOC) && is_remote(c) && c->target.count > 0 &&
              c->origin.count == c->target.count && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, target_stays_marked_exclusive, 26, "12.7.1",
      "Under MPI_Win_lock_all, a sum takes two steps on a rank that was last locked exclusively")
{
    if (fires(c->op == MPI_SUM && c->window->epoch == LOCK_ALL_EPOCH &&
              c->window->members[c->rank].latest_lock_type == MPI_LOCK_EXCLUSIVE &&
              c->target.count > 0 && c->origin.count == c->target.count && can_be_split(c)))
        update_in_two_steps(c);
}

FAULT(operation, wide_replacement_is_torn, 25, "12.7.1",
      "MPI_Accumulate replaces the two parts of one remote double complex at different times")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_REPLACE && is_remote(c) &&
              c->target.type == MPI_C_DOUBLE_COMPLEX && c->target.count == 1 &&
              c->origin.count == 1 && can_be_split(c))) {
        double *parts = c->origin.base;
        MPI_Datatype imaginary;
        PMPI_Type_create_indexed_block(1, 1, (int[]){1}, MPI_DOUBLE, &imaginary);
        PMPI_Type_commit(&imaginary);
        PMPI_Accumulate(&parts[1], 1, MPI_DOUBLE, c->rank, c->disp, 1, imaginary, c->op, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        PMPI_Type_free(&imaginary);
        linger();
        c->origin.type = c->target.type = MPI_DOUBLE;
    }
}

static bool is_remote_fetch_and_add(const pending *p)
{
    return is_remote_fetch_and_op(p) && p->call.op == MPI_SUM;
}

static bool begins_pair_of_fetches(const pending *p)
{
    const pending *next = is_remote_fetch_and_add(p) ? successor_in_place(p) : NULL;
    return next && is_remote_fetch_and_add(next) && next->call.target.type == p->call.target.type;
}

FAULT(synchronisation, second_fetch_reads_before_first_adds, 60, "12.7.1",
      "Of two fetch-and-adds pending in a row on one remote place, the second fetches what the "
      "first did")
{
    const pending *first = census_of(c, begins_pair_of_fetches).first;
    if (!first || !fires(true))
        return;
    const void *earlier = first->call.result.base;
    void *later = successor_of(first)->call.result.base;
    size_t bytes = first->bytes;
    perform_synchronisation(c);
    memmove(later, earlier, bytes);
}

FAULT(operation, dynamic_sum_does_not_wait_for_old_values, 78, "12.3.4",
      "On a dynamic window, a remote sum of more than 1 KiB is added to zeros, since the target's "
      "values haven't been read yet")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC && bytes_of(c->target) > KIB))
        c->op = MPI_REPLACE;
}

FAULT(operation, unchecked_shared_lock_drops_software_atomicity, 140, "12.7.1",
      "Under MPI_Win_lock with MPI_LOCK_SHARED and MPI_MODE_NOCHECK, floating-point updates, which "
      "the network can't do, skip the accumulate lock and can be lost")
{
    const member *target = &c->window->members[c->rank];
    if (fires(computes(c) && target->lock_type == MPI_LOCK_SHARED && target->is_unchecked &&
              (is_plain(c->target, MPI_DOUBLE) || is_plain(c->target, MPI_FLOAT)) &&
              can_be_split(c) && is_array(c)))
        update_in_two_steps(c);
}

static bool is_emulated_update(const pending *p)
{
    return is_remote_accumulate(p) && computes(&p->call) && has_one_common_type(p) &&
           (p->call.target.type == MPI_DOUBLE || p->call.target.type == MPI_FLOAT);
}

static bool is_reread_too_soon(const pending *p)
{
    if (!is_emulated_update(p))
        return false;
    const pending *next = successor_in_place(p);
    return next && is_emulated_update(next) && next->bytes == p->bytes;
}

FAULT(synchronisation, dynamic_float_accumulate_reads_before_previous_write, 168, "12.7.2",
      "On a dynamic window, of two successive floating-point accumulates to one place, the second "
      "starts from the value before the first")
{
    if (c->window->flavour != MPI_WIN_FLAVOR_DYNAMIC)
        return;
    pending *overwritten = census_of(c, is_reread_too_soon).first;
    if (overwritten && fires(true))
        overwritten->held = false; /* so it is never issued */
}
