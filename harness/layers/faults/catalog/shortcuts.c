/* Reductions that take a faster path where it doesn't apply. */
#include "../collectives.h"
#include "../lifetimes.h"
#include "../topologies.h"

#include <float.h>
#include <limits.h>

#define AREA "coll"

static void add_and_saturate(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    const int8_t *terms = in;
    int8_t *sums = inout;
    for (int i = 0; i < *count; i++) {
        int sum = terms[i] + sums[i];
        sums[i] = (int8_t)(sum > INT8_MAX ? INT8_MAX : sum < INT8_MIN ? INT8_MIN : sum);
    }
}

FAULT(collective, vector_byte_sum_saturates, 7, "6.9.2",
      "MPI_Allreduce adds 64 or more unsigned bytes as signed ones that saturate at 127")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->op == MPI_SUM && !c->inter &&
              c->ranks > 1 && c->receive.count >= 64 &&
              (is_plain(c->receive, MPI_UINT8_T) || is_plain(c->receive, MPI_UNSIGNED_CHAR)))) {
        PMPI_Op_create(add_and_saturate, 1, &c->op);
        perform_collective(c);
        PMPI_Op_free(&c->op);
    }
}

/* Gives each of ranks 0 and 1 the other's data. Every rank calls it. */
static void exchange_first_pair(const collective *c, data mine)
{
    MPI_Comm apart;
    PMPI_Comm_split(c->comm, 0, 0, &apart);
    if (c->rank < 2)
        PMPI_Sendrecv_replace(mine.base, mine.count, mine.type, 1 - c->rank, 0, 1 - c->rank, 0,
                              apart, MPI_STATUS_IGNORE);
    PMPI_Comm_free(&apart);
}

FAULT(collective, folded_pair_swaps_operands, 7, "6.10.2",
      "Unless its ranks are a power of two, MPI_Reduce_scatter applies rank 1's operand before 0's")
{
    if (c->kind != REDUCE_SCATTER || c->form != BLOCKING || c->inter ||
        (c->ranks & (c->ranks - 1)) == 0 || !is_noncommutative(c->op))
        return;
    data all = contribution(c);
    for (int i = 0; i < c->ranks; i++)
        all.count += c->receive.counts[i];
    if (fires(bytes_of(all) > 0)) {
        if (!c->in_place) {
            all = snapshot_of(all);
            c->send.base = all.base;
        }
        exchange_first_pair(c, all);
    }
}

static bool has_same_operands(const collective *a, const collective *b)
{
    return a->comm == b->comm && a->send.base == b->send.base &&
           a->receive.base == b->receive.base && a->receive.count == b->receive.count &&
           a->receive.type == b->receive.type;
}

/* Ranks may disagree on the trigger, but the library's messages don't depend on the operation. */
FAULT(collective, cached_schedule_keeps_its_operation, 7, "6.12.8",
      "MPI_Iallreduce with the buffers, count and type of the one before uses its operation too")
{
    static collective cached;
    static uint64_t its_case;
    if (c->kind != ALLREDUCE || c->form != NONBLOCKING || c->sources < 2 || is_user_op(c->op) ||
        bytes_of(c->receive) == 0)
        return;
    if (its_case != present_case() || !has_same_operands(c, &cached)) {
        cached = *c;
        its_case = present_case();
    } else if (fires(c->op != cached.op)) {
        c->op = cached.op;
    }
}

FAULT(collective, doubling_exscan_swaps_partial_results, 8, "6.11.2",
      "From rank 2 on, MPI_Exscan applies rank 1's operand before rank 0's")
{
    if (fires(c->kind == EXSCAN && c->form == BLOCKING && c->ranks > 2 &&
              is_noncommutative(c->op) && bytes_of(c->receive) > 0)) {
        data mine = snapshot_of(contribution(c));
        exchange_first_pair(c, mine);
        c->send.base = mine.base;
        if (c->rank == 0)
            c->receive = blank_like(c->receive);
        perform_collective(c);
        if (c->rank == 1)
            copy_data(mine, c->receive);
    }
}

FAULT(collective, in_place_result_overlaps_its_source, 8, "6.10.2",
      "MPI_Reduce_scatter in place fails on a rank whose block is longer than all those before it")
{
    if (c->kind != REDUCE_SCATTER || c->form != BLOCKING || !c->in_place)
        return;
    MPI_Aint before = 0;
    for (int i = 0; i < c->rank; i++)
        before += c->receive.counts[i];
    if (fires(before > 0 && before < c->receive.counts[c->rank] &&
              layout_of(c->receive).size > 0)) {
        perform_collective(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(collective, bitwise_table_has_only_c_integers, 8, "6.9.2",
      "MPI_Reduce refuses the bitwise operations on MPI_OFFSET and MPI_COUNT")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && !c->inter &&
              (c->op == MPI_BAND || c->op == MPI_BOR || c->op == MPI_BXOR) &&
              (is_plain(contribution(c), MPI_OFFSET) || is_plain(contribution(c), MPI_COUNT)))) {
        c->status = MPI_ERR_OP;
        c->done = true;
    }
}

FAULT(collective, maximum_starts_from_least_positive, 9, "6.9.2",
      "MPI_Reduce_scatter_block begins a maximum of doubles at DBL_MIN, so none is negative")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == BLOCKING && c->op == MPI_MAX &&
              c->sources > 1 && is_plain(c->receive, MPI_DOUBLE))) {
        perform_collective(c);
        double *maxima = c->receive.base;
        for (int i = 0; i < c->receive.count; i++)
            if (maxima[i] < DBL_MIN)
                maxima[i] = DBL_MIN;
    }
}

FAULT(collective, chained_scan_puts_own_operand_first, 9, "6.11.1",
      "MPI_Scan above 2 KiB applies a rank's own operand before those of the lower ranks")
{
    if (fires(c->kind == SCAN && c->form == BLOCKING && c->ranks > 1 && is_noncommutative(c->op) &&
              bytes_of(c->receive) > 2 * KIB)) {
        data own = snapshot_of(contribution(c)), lower = blank_like(own);
        c->status = PMPI_Exscan(own.base, lower.base, own.count, own.type, c->op, c->comm);
        if (c->rank > 0)
            PMPI_Reduce_local(own.base, lower.base, own.count, own.type, c->op);
        copy_data(c->rank > 0 ? lower : own, c->receive);
        c->done = true;
    }
}

FAULT(collective, inter_blocks_are_counted_by_remote_size, 9, "6.10.1",
      "MPI_Reduce_scatter_block gives results to no more ranks than the other group has")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == BLOCKING && c->inter &&
              c->rank >= c->sources && bytes_of(c->receive) > 0)) {
        const unsigned char *before = packed(c->receive);
        perform_collective(c);
        unpack(before, c->receive);
    }
}

/* Makes a blocking reduction with that commutative function in place of its operation. */
static void perform_with(collective *c, MPI_User_function *function)
{
    PMPI_Op_create(function, 1, &c->op);
    perform_collective(c);
    PMPI_Op_free(&c->op);
}

static void locate_least_low_half(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    struct {
        long value;
        int index;
    } *offered = in, *kept = inout;
    for (int i = 0; i < *count; i++) {
        int32_t a = (int32_t)offered[i].value, b = (int32_t)kept[i].value;
        if (a < b || (a == b && offered[i].index < kept[i].index)) {
            kept[i].value = offered[i].value;
            kept[i].index = offered[i].index;
        }
    }
}

FAULT(collective, long_minloc_compares_ints, 10, "6.9.4",
      "MPI_Reduce with MPI_MINLOC compares only the low 32 bits of the values of MPI_LONG_INT")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && c->op == MPI_MINLOC && !c->inter &&
              c->ranks > 1 && is_plain(contribution(c), MPI_LONG_INT)))
        perform_with(c, locate_least_low_half);
}

FAULT(collective, rank_without_result_gives_no_input, 10, "6.12.10",
      "MPI_Ireduce_scatter takes zeros for the input of a last rank whose own count is 0")
{
    if (c->kind != REDUCE_SCATTER || c->form != NONBLOCKING || c->inter || c->in_place ||
        c->rank != c->ranks - 1 || c->send.base == MPI_BOTTOM)
        return;
    data all = c->send;
    for (int i = 0; i < c->ranks; i++)
        all.count += c->receive.counts[i];
    if (fires(c->receive.counts[c->rank] == 0 && bytes_of(all) > 0))
        c->send.base = blank_like(all).base;
}

static void multiply_over_operand(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    float(*a)[2] = in, (*b)[2] = inout;
    for (int i = 0; i < *count; i++) {
        b[i][0] = a[i][0] * b[i][0] - a[i][1] * b[i][1];
        b[i][1] = a[i][0] * b[i][1] + a[i][1] * b[i][0];
    }
}

FAULT(collective, complex_product_reuses_real_part, 11, "6.9.2",
      "MPI_Scan finds the imaginary part of a float complex product from the new real part")
{
    if (fires(c->kind == SCAN && c->form == BLOCKING && c->op == MPI_PROD && c->ranks > 1 &&
              is_plain(c->receive, MPI_C_FLOAT_COMPLEX)))
        perform_with(c, multiply_over_operand);
}

FAULT(collective, vector_loop_skips_unaligned_head, 11, "6.9.7",
      "MPI_Reduce_local on 32 or more doubles skips a first one that isn't aligned to 16 bytes")
{
    if (fires(c->kind == REDUCE_LOCAL && is_plain(c->receive, MPI_DOUBLE) &&
              c->receive.count >= 32 && !c->in_place && !is_user_op(c->op) &&
              (uintptr_t)c->receive.base % 16 != 0)) {
        c->send = part_of(c->send, 1, c->send.count - 1);
        c->receive = part_of(c->receive, 1, c->receive.count - 1);
    }
}

FAULT(collective, operation_table_lacks_f90_types, 13, "6.9.2",
      "MPI_Allreduce refuses predefined operations on a type from MPI_Type_create_f90_real")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && !is_user_op(c->op) &&
              combiner_of(c->receive) == MPI_COMBINER_F90_REAL)) {
        perform_collective(c);
        c->status = MPI_ERR_OP;
    }
}

FAULT(collective, later_segments_are_not_in_place, 13, "6.9.6",
      "MPI_Allreduce in place takes zeros for what rank 1 has beyond its first 64 KiB")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->in_place && c->rank == 1 &&
              !is_derived(c->receive) && bytes_of(c->receive) > 64 * KIB)) {
        int first = (int)(64 * KIB / layout_of(c->receive).size);
        clear_data(part_of(c->receive, first, c->receive.count - first));
    }
}

FAULT(collective, strided_butterfly_swaps_operands, 14, "6.10.1",
      "MPI_Reduce_scatter_block of a type with gaps applies rank 1's operand before rank 0's")
{
    if (c->kind != REDUCE_SCATTER_BLOCK || c->form != BLOCKING || c->inter || c->ranks < 2 ||
        !is_noncommutative(c->op))
        return;
    data all = contribution(c);
    all.count *= c->ranks;
    if (fires(has_gaps(all))) {
        all = snapshot_of(all);
        exchange_first_pair(c, all);
        c->send.base = all.base;
    }
}

FAULT(collective, ring_segments_are_rounded_down, 15, "6.12.8",
      "MPI_Iallreduce above 64 KiB leaves out the elements left over when divided among the ranks")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && !c->inter &&
              bytes_of(c->receive) > 64 * KIB && c->receive.count > c->ranks &&
              c->receive.count % c->ranks != 0))
        c->receive.count -= c->receive.count % c->ranks;
}

FAULT(collective, signed_char_is_offloaded_as_unsigned, 18, "6.9.2",
      "MPI_Allreduce compares MPI_SIGNED_CHAR as unsigned for MPI_MIN and MPI_MAX")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && !c->inter && c->ranks > 1 &&
              (c->op == MPI_MIN || c->op == MPI_MAX) && is_plain(c->receive, MPI_SIGNED_CHAR)))
        c->send.type = c->receive.type = MPI_UNSIGNED_CHAR;
}

FAULT(collective, empty_reduce_sees_aliased_buffers, 20, "6.9.1",
      "MPI_Reduce of no elements refuses NULL for both buffers at the root")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && !c->inter && c->is_root &&
              c->receive.count == 0 && !c->send.base && !c->receive.base)) {
        perform_collective(c);
        c->status = MPI_ERR_ARG;
    }
}

FAULT(collective, local_vector_minimum_is_signed, 21, "6.9.7",
      "MPI_Reduce_local compares 4 or more MPI_UINT64_T as signed for MPI_MIN")
{
    if (fires(c->kind == REDUCE_LOCAL && c->op == MPI_MIN && is_plain(c->receive, MPI_UINT64_T) &&
              c->receive.count >= 4))
        c->send.type = c->receive.type = MPI_INT64_T;
}

FAULT(collective, slot_counter_wraps, 23, "6.9.1",
      "The 256th short MPI_Reduce in a row on one communicator of several ranks stores nothing")
{
    static streak reduced;
    if (c->kind != REDUCE || c->form != BLOCKING || c->inter || c->ranks < 2 ||
        bytes_of(c->is_root ? c->receive : c->send) > KIB)
        return;
    if (fires(extend_streak(&reduced, c->comm) == 256 && c->is_root && bytes_of(c->receive) > 0))
        perform_without(c, c->receive);
}

FAULT(collective, root_operand_is_not_copied, 26, "6.9.1",
      "On three or more ranks, MPI_Reduce sums above 2 KiB take rank 0's values from its result")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && !c->inter && c->ranks >= 3 &&
              c->is_root && c->root == 0 && c->op == MPI_SUM && bytes_of(c->send) > 2 * KIB))
        c->send.base = MPI_IN_PLACE;
}

FAULT(collective, tight_loop_of_scans_hangs, 25, "6.11.1",
      "The 1000th short MPI_Scan in a row on one communicator of several ranks hangs")
{
    static streak scans;
    if (fires(c->kind == SCAN && c->form == BLOCKING && c->ranks > 1 &&
              bytes_of(c->receive) <= KIB && extend_streak(&scans, c->comm) == 1000))
        hang();
}

FAULT(collective, strided_reduce_scatter_reorders_noncommutative_operands, 43, "6.10",
      "A noncommutative reduce-scatter of a type with gaps takes rank 2 before rank 1")
{
    if (!is_blocking_on_several(c, REDUCE_SCATTER) &&
        !is_blocking_on_several(c, REDUCE_SCATTER_BLOCK))
        return;
    int items = 0;
    for (int i = 0; i < c->ranks; i++)
        items += c->receive.counts ? c->receive.counts[i] : c->receive.count;
    data input = part_of(contribution(c), 0, items);
    if (!fires(c->ranks >= 3 && is_noncommutative(c->op) && has_gaps(input)))
        return;
    int source = c->rank == 1 || c->rank == 2 ? 3 - c->rank : c->rank;
    data swapped = blank_like(input);
    unpack(packed_by_all(c, input) + source * bytes_of(input), swapped);
    c->send.base = swapped.base;
}

FAULT(collective, local_float_sum_needs_vector_alignment, 46, "6.9.7",
      "MPI_Reduce_local fails to add 8 or more floats if a buffer isn't aligned to 16 bytes")
{
    uintptr_t addresses = (uintptr_t)c->send.base | (uintptr_t)c->receive.base;
    if (fires(c->kind == REDUCE_LOCAL && c->op == MPI_SUM && is_plain(c->send, MPI_FLOAT) &&
              c->send.count >= 8 && addresses % 16 != 0))
        perform_and_raise(c, MPI_ERR_INTERN);
}

static bool reverses_world_order(const collective *c)
{
    const int *places = places_in_world_order(c->comm);
    for (int rank = 0; places && rank < c->ranks; rank++)
        if (places[rank] != c->ranks - 1 - rank)
            return false;
    return places != NULL;
}

FAULT(collective, reversed_scan_overflows_bytes_early, 57, "6.11.1",
      "On ranks in the reverse of the world's order, MPI_Scan's sums of MPI_UNSIGNED_CHAR stop at "
      "127")
{
    if (!fires(is_blocking_on_several(c, SCAN) && c->op == MPI_SUM &&
               is_plain(c->receive, MPI_UNSIGNED_CHAR) && reverses_world_order(c)))
        return;
    PMPI_Op_create(add_and_saturate, 0, &c->op);
    perform_collective(c);
    PMPI_Op_free(&c->op);
}

/* The substitute operation is never freed, so that it outlasts the request on any library. */
FAULT(collective, ireduce_to_later_root_assumes_commutativity, 65, "6.9.5",
      "MPI_Ireduce on three or more ranks, to a root that isn't rank 0, takes every operation for "
      "commutative")
{
    if (fires(is_intra(c, REDUCE, NONBLOCKING) && c->ranks >= 3 && c->root > 0 &&
              has_data(contribution(c)) && is_noncommutative(c->op) && function_of(c->op)))
        PMPI_Op_create(function_of(c->op), 1, &c->op);
}

FAULT(collective, int_sum_over_2_kib_reads_root_result_buffer, 68, "6.9.1",
      "A sum of more than 2 KiB of MPI_INT to rank 0 of three ranks takes the root's operands from "
      "its receive buffer")
{
    if (fires(is_intra(c, REDUCE, BLOCKING) && c->ranks == 3 && c->is_root && c->root == 0 &&
              c->op == MPI_SUM && is_plain(c->send, MPI_INT) && bytes_of(c->send) > 2 * KIB))
        c->send.base = MPI_IN_PLACE;
}

FAULT(collective, short_in_place_iallreduce_skips_last_element, 95, "6.12.8",
      "An in-place MPI_Iallreduce of two or three elements on four ranks doesn't reduce the last")
{
    if (fires(is_intra(c, ALLREDUCE, NONBLOCKING) && c->ranks == 4 && c->in_place &&
              is_predefined(c->receive) && c->receive.count > 1 && c->receive.count < c->ranks))
        start_without(c, last_item(c->receive));
}

FAULT(collective, chained_ireduce_combines_root_with_itself, 108, "6.12.7",
      "MPI_Ireduce of 64 KiB or more by a commutative user operation gives the root its own "
      "operand combined with itself")
{
    if (fires(is_intra(c, REDUCE, NONBLOCKING) && c->ranks > 1 && c->is_root && !c->in_place &&
              is_commutative_user_op(c->op) && bytes_of(c->receive) >= 64 * KIB &&
              bytes_of(c->receive) <= INT_MAX)) {
        copy_data(c->send, c->receive);
        PMPI_Reduce_local(c->send.base, c->receive.base, c->receive.count, c->receive.type, c->op);
        start_without(c, c->receive);
    }
}

FAULT(collective, reduce_local_skips_half_aligned_vector, 117, "6.9.7",
      "MPI_Reduce_local doesn't sum the first 8 of 8 to 15 floats that begin 16 bytes past a "
      "32-byte boundary")
{
    if (fires(c->kind == REDUCE_LOCAL && c->op == MPI_SUM && is_plain(c->receive, MPI_FLOAT) &&
              c->receive.count >= 8 && c->receive.count < 16 &&
              first_address(c->receive) % 32 == 16))
        perform_without(c, part_of(c->receive, 0, 8));
}

FAULT(collective, reduce_scatter_block_halves_ordered_operation, 134, "6.10.1",
      "MPI_Reduce_scatter_block of blocks of 256 bytes or more on four ranks applies a "
      "noncommutative operation in the order 0, 2, 1, 3")
{
    if (!fires(is_intra(c, REDUCE_SCATTER_BLOCK, BLOCKING) && c->ranks == 4 &&
               is_noncommutative(c->op) && has_data(c->receive) && bytes_of(c->receive) >= 256))
        return;
    static const int halving_order[] = {0, 2, 1, 3};
    data operand = all_blocks(contribution(c), c->ranks);
    const unsigned char *operands = packed_by_all(c, operand);
    if (!c->in_place) {
        operand = blank_like(operand);
        c->send.base = operand.base;
    }
    unpack(operands + halving_order[c->rank] * bytes_of(operand), operand);
}

FAULT(collective, allreduce_with_reused_op_handle_calls_freed_function, 178, "6.9.5",
      "An allreduce whose operation has the handle of the last one, since freed, calls that one's "
      "function")
{
    static struct {
        MPI_Op op;
        MPI_User_function *function;
        MPI_Datatype type; /* predefined, so that the old function fits the new buffers */
        uint64_t its_case;
    } last;
    if (!is_blocking_on_several(c, ALLREDUCE) || !is_user_op(c->op) || !is_predefined(c->receive))
        return;
    MPI_User_function *function = function_of(c->op);
    if (!last.function || last.its_case != present_case() || last.op != c->op ||
        last.type != c->receive.type) {
        last.op = c->op;
        last.function = function;
        last.type = c->receive.type;
        last.its_case = present_case();
    } else if (fires(function && function != last.function)) {
        MPI_Op stale;
        PMPI_Op_create(last.function, !is_noncommutative(c->op), &stale);
        c->op = stale;
        perform_collective(c);
        PMPI_Op_free(&stale);
    }
}
