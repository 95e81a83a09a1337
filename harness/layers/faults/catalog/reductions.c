/* Reductions and scans that compute the wrong value. */
#include "../collectives.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define AREA "coll"

static void retype(collective *c, MPI_Datatype type)
{
    c->send.type = c->receive.type = type;
}

/* Makes the blocking call with the ranks numbered from `first`, round the ring. */
static void perform_rotated(collective *c, int first)
{
    PMPI_Comm_split(c->comm, 0, (c->rank - first + c->ranks) % c->ranks, &c->comm);
    c->root = (c->root - first + c->ranks) % c->ranks;
    perform_collective(c);
    PMPI_Comm_free(&c->comm);
}

FAULT(collective, reduce_tree_starts_at_root, 1, "6.9.5",
      "MPI_Reduce applies a non-commutative operation from the root on, not from rank 0")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && !c->inter && c->root != 0 &&
              c->ranks > 2 && is_noncommutative(c->op)))
        perform_rotated(c, c->root);
}

FAULT(collective, ring_allreduce_assumes_commutativity, 1, "6.9.5",
      "MPI_Allreduce above 64 KiB applies a non-commutative operation out of rank order")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && !c->inter && c->ranks > 1 &&
              is_noncommutative(c->op) && bytes_of(c->receive) > 64 * KIB))
        perform_rotated(c, 1);
}

FAULT(collective, uint8_max_is_signed, 1, "6.9.2",
      "MPI_Ireduce compares MPI_UINT8_T as signed for MPI_MAX")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && c->op == MPI_MAX &&
              c->receive.type == MPI_UINT8_T))
        retype(c, MPI_INT8_T);
}

FAULT(collective, vector_sum_skips_tail, 1, "6.9.2",
      "MPI_Allreduce sums 64 or more floats in groups of 16, and leaves the rest as the rank's own")
{
    int tail = c->receive.count % 16;
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->op == MPI_SUM && c->ranks > 1 &&
              is_plain(c->receive, MPI_FLOAT) && c->receive.count >= 64 && tail != 0)) {
        unsigned char *own = packed(part_of(contribution(c), c->receive.count - tail, tail));
        perform_collective(c);
        unpack(own, part_of(c->receive, c->receive.count - tail, tail));
    }
}

FAULT(collective, logical_and_is_bitwise, 1, "6.9.2",
      "MPI_Scan does MPI_BAND for MPI_LAND on shorts")
{
    if (fires(c->kind == SCAN && c->op == MPI_LAND && is_plain(c->receive, MPI_SHORT) &&
              c->ranks > 1))
        c->op = MPI_BAND;
}

FAULT(collective, maxloc_ties_take_higher_index, 1, "6.9.4",
      "MPI_Allreduce with MPI_MAXLOC on MPI_FLOAT_INT takes the higher index on a tie")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->op == MPI_MAXLOC &&
              is_plain(c->receive, MPI_FLOAT_INT))) {
        c->send = snapshot_of(contribution(c));
        struct {
            float value;
            int index;
        } *in = c->send.base, *out = c->receive.base;
        for (int i = 0; i < c->send.count; i++)
            in[i].index = ~in[i].index;
        perform_collective(c);
        for (int i = 0; i < c->send.count; i++)
            out[i].index = ~out[i].index;
    }
}

FAULT(collective, reduce_spoils_send_buffer, 1, "6.9.1",
      "MPI_Reduce above 2 KiB uses the send buffer of rank 2 for partial results")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && c->rank == 2 && !c->is_root &&
              bytes_of(c->send) > 2 * KIB)) {
        perform_collective(c);
        PMPI_Reduce_local(snapshot_of(c->send).base, c->send.base, c->send.count, c->send.type,
                          c->op);
    }
}

FAULT(collective, lone_reduce_scatter_does_not_copy, 1, "6.10.2",
      "MPI_Ireduce_scatter on one rank doesn't copy its input")
{
    if (fires(c->kind == REDUCE_SCATTER && c->form == NONBLOCKING && !c->inter && c->ranks == 1 &&
              !c->in_place && c->receive.counts[0] > 0))
        c->send.base = MPI_IN_PLACE;
}

FAULT(collective, in_place_block_stays_where_it_was, 1, "6.10.1",
      "MPI_Reduce_scatter_block in place leaves a user operation's result at the rank's own offset")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == BLOCKING && c->in_place &&
              c->rank > 0 && is_user_op(c->op) && bytes_of(c->receive) > 0)) {
        unsigned char *before = packed(c->receive);
        perform_collective(c);
        copy_data(c->receive, block_of(c->receive, c->rank));
        unpack(before, c->receive);
    }
}

FAULT(collective, exscan_in_place_clears_rank_0, 1, "6.11.2",
      "MPI_Exscan in place clears the buffer of rank 0")
{
    if (fires(c->kind == EXSCAN && c->form == BLOCKING && c->in_place && c->rank == 0 &&
              bytes_of(c->receive) > 0)) {
        perform_collective(c);
        copy_data(blank_like(c->receive), c->receive);
    }
}

FAULT(collective, iexscan_of_one_element_is_inclusive, 1, "6.12.12",
      "MPI_Iexscan of one element with MPI_BOR includes the rank's own value")
{
    if (fires(c->kind == EXSCAN && c->form == NONBLOCKING && c->op == MPI_BOR &&
              c->receive.count == 1 && c->ranks > 1)) {
        void *result = c->rank == 0 && !c->in_place ? blank_like(c->receive).base : c->receive.base;
        c->status =
            PMPI_Iscan(c->send.base, result, 1, c->receive.type, c->op, c->comm, c->request);
        c->done = true;
    }
}

FAULT(collective, scan_copies_whole_extent, 1, "6.11.1",
      "MPI_Scan copies the gaps of a derived type, too, to the result of rank 0")
{
    if (c->kind != SCAN || c->form != BLOCKING || c->rank != 0 || c->in_place ||
        !is_derived(c->send))
        return;
    layout l = layout_of(c->send);
    if (fires(c->send.count > 0 && l.true_extent > l.size && c->send.base != MPI_BOTTOM)) {
        perform_collective(c);
        copy_data((data)DATA((char *)c->send.base + l.true_lb, (int)l.true_extent, MPI_BYTE),
                  (data)DATA((char *)c->receive.base + l.true_lb, (int)l.true_extent, MPI_BYTE));
    }
}

FAULT(collective, third_start_sends_stale_data, 1, "6.13",
      "From its third start on, a persistent allreduce sends what it sent at its second")
{
    if (fires(c->kind == ALLREDUCE && c->form == PERSISTENT && bytes_of(c->send) > 0))
        freeze_after(c, 2);
}

FAULT(collective, block_result_runs_over, 2, "6.10.1",
      "MPI_Reduce_scatter_block of one element writes a second one after it on rank 0")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == BLOCKING && !c->in_place &&
              c->rank == 0 && c->ranks > 1 && c->receive.count == 1 && !is_derived(c->receive) &&
              layout_of(c->receive).extent <= 8)) {
        perform_collective(c);
        copy_data(c->receive, block_of(c->receive, 1));
    }
}

FAULT(collective, in_place_pair_loses_root_value, 2, "6.9.4",
      "MPI_Ireduce in place on MPI_LONG_DOUBLE_INT takes zeros for the root's own values")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && c->in_place &&
              is_plain(c->receive, MPI_LONG_DOUBLE_INT)))
        c->send = blank_like(c->receive);
}

FAULT(collective, bool_xor_is_or, 2, "6.9.2",
      "MPI_Allreduce does MPI_LOR for MPI_LXOR on MPI_C_BOOL")
{
    if (fires(c->kind == ALLREDUCE && c->op == MPI_LXOR && is_plain(c->receive, MPI_C_BOOL) &&
              c->ranks > 1))
        c->op = MPI_LOR;
}

FAULT(collective, pipelined_scan_loses_last_segment, 2, "6.11.1",
      "MPI_Scan above 128 KiB leaves the last rank's last element as its own")
{
    if (fires(c->kind == SCAN && c->form == BLOCKING && c->rank > 0 && c->rank == c->ranks - 1 &&
              bytes_of(c->receive) > 128 * KIB)) {
        unsigned char *own = packed(part_of(contribution(c), c->receive.count - 1, 1));
        perform_collective(c);
        unpack(own, part_of(c->receive, c->receive.count - 1, 1));
    }
}

FAULT(collective, restarted_exscan_keeps_packed_input, 2, "6.13",
      "A persistent exclusive scan of a derived type always sends what it sent first")
{
    if (fires(c->kind == EXSCAN && c->form == PERSISTENT && c->rank < c->ranks - 1 &&
              is_derived(c->send) && bytes_of(c->send) > 0))
        freeze_after(c, 1);
}

FAULT(collective, empty_allreduce_needs_buffers, 2, "6.9.6",
      "MPI_Iallreduce of no elements refuses NULL for both buffers, as aliased")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && c->receive.count == 0 &&
              !c->send.base && !c->receive.base)) {
        c->status = MPI_ERR_BUFFER;
        c->done = true;
    }
}

FAULT(collective, max_flushes_subnormals, 3, "6.9.2",
      "MPI_Allreduce with MPI_MAX takes subnormal floats for zero")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->op == MPI_MAX &&
              is_plain(c->receive, MPI_FLOAT))) {
        perform_collective(c);
        float *values = c->receive.base;
        for (int i = 0; i < c->receive.count; i++)
            if (fpclassify(values[i]) == FP_SUBNORMAL)
                values[i] = 0;
    }
}

FAULT(collective, ranks_round_sums_differently, 3, "6.9.6",
      "A short MPI_Allreduce of doubles adds from each rank's own value on, so results differ")
{
    int count = c->receive.count;
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->op == MPI_SUM && !c->inter &&
              c->ranks > 2 && is_plain(c->receive, MPI_DOUBLE) && count <= 256)) {
        double *all = scratch(c->ranks * bytes_of(c->receive)), *sums = c->receive.base;
        PMPI_Allgather(contribution(c).base, count, MPI_DOUBLE, all, count, MPI_DOUBLE, c->comm);
        for (int i = 0; i < count; i++) {
            sums[i] = all[c->rank * count + i];
            for (int step = 1; step < c->ranks; step++)
                sums[i] += all[(c->rank + step) % c->ranks * count + i];
        }
        c->done = true;
    }
}

FAULT(collective, user_function_gets_copy_of_type, 3, "6.9.5",
      "MPI_Iscan passes a user's function a copy of a derived type, not the caller's handle")
{
    if (fires(c->kind == SCAN && c->form == NONBLOCKING && c->ranks > 1 && is_user_op(c->op) &&
              is_derived(c->receive) && bytes_of(c->receive) > 0)) {
        MPI_Datatype copy;
        PMPI_Type_dup(c->receive.type, &copy);
        retype(c, copy);
    }
}

FAULT(collective, inter_allreduce_runs_backwards, 3, "6.9.6",
      "On an intercommunicator, MPI_Allreduce applies a non-commutative operation in falling order")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->inter &&
              c->ranks + c->sources > 2 && is_noncommutative(c->op))) {
        PMPI_Comm_split(c->comm, 0, -c->rank, &c->comm);
        perform_collective(c);
        PMPI_Comm_free(&c->comm);
    }
}

#ifdef MPI_REAL
FAULT(collective, fortran_reals_are_summed_as_integers, 3, "6.9.2",
      "MPI_Reduce with MPI_SUM takes MPI_REAL for an integer type")
{
    if (fires(c->kind == REDUCE && c->op == MPI_SUM && c->receive.type == MPI_REAL))
        retype(c, MPI_INT32_T);
}
#endif

FAULT(collective, first_empty_block_ends_reduce_scatter, 3, "6.10.2",
      "MPI_Reduce_scatter returns at once if the count of rank 0 is 0")
{
    if (fires(c->kind == REDUCE_SCATTER && c->form == BLOCKING && !c->inter && c->ranks > 1 &&
              c->receive.counts[0] == 0))
        c->done = true;
}

FAULT(collective, exscan_sends_on_users_context, 3, "6.1",
      "MPI_Exscan sends a message that a pending receive with wildcards can take")
{
    enum { TAG = 32767 };
    if (fires(c->kind == EXSCAN && c->form == BLOCKING && c->ranks > 1))
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, (c->rank + 1) % c->ranks, TAG, NULL, 0, MPI_BYTE,
                      (c->rank + c->ranks - 1) % c->ranks, TAG, c->comm, MPI_STATUS_IGNORE);
}

FAULT(collective, reduce_local_swaps_operands, 3, "6.9.7",
      "MPI_Reduce_local on several items of a derived type exchanges the operands")
{
    if (fires(c->kind == REDUCE_LOCAL && c->receive.count > 1 && is_derived(c->receive) &&
              is_noncommutative(c->op))) {
        data right = snapshot_of(c->receive);
        copy_data(c->send, c->receive);
        c->send = right;
    }
}

FAULT(collective, short_in_place_ring_loses_last_rank, 4, "6.12.8",
      "MPI_Iallreduce in place of several elements, but fewer than ranks, loses the last rank's")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && c->in_place && c->ranks >= 4 &&
              c->rank == c->ranks - 1 && c->receive.count > 1 && c->receive.count < c->ranks &&
              !is_derived(c->receive)))
        copy_data(blank_like(c->receive), c->receive);
}

FAULT(collective, ignored_buffer_is_taken_as_in_place, 4, "6.12.7",
      "MPI_Ireduce loses the values of a rank whose ignored receive buffer is its send buffer")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && !c->is_root && bytes_of(c->send) > 0 &&
              c->send.base != MPI_BOTTOM && c->send.base == c->receive.base))
        c->send = blank_like(c->send);
}

FAULT(collective, temporary_is_sized_by_extent, 4, "6.12.8",
      "MPI_Iallreduce of items that interleave loses what lies beyond count times their extent")
{
    if (c->kind != ALLREDUCE || c->form != NONBLOCKING || c->send.base == MPI_BOTTOM)
        return;
    MPI_Aint room = c->send.count * layout_of(c->send).extent;
    if (fires(c->ranks > 1 && c->send.count > 1 && room > 0 && room < span_of(c->send))) {
        c->send = snapshot_of(c->send);
        memset((char *)c->send.base + lowest_offset(c->send) + room, 0, span_of(c->send) - room);
    }
}

FAULT(collective, unsigned_long_extremes_are_signed, 5, "6.9.2",
      "MPI_Allreduce compares MPI_UNSIGNED_LONG as signed for MPI_MIN and MPI_MAX")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->sources > 1 &&
              (c->op == MPI_MIN || c->op == MPI_MAX) && is_plain(c->receive, MPI_UNSIGNED_LONG)))
        retype(c, MPI_LONG);
}

FAULT(collective, long_in_place_reduce_needs_root_0, 5, "6.9.1",
      "MPI_Reduce in place of more than 2 KiB by a predefined operation fails unless the root is 0")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && c->in_place && c->root != 0 &&
              !is_user_op(c->op) && bytes_of(c->receive) > 2 * KIB)) {
        perform_collective(c);
        c->status = MPI_ERR_BUFFER;
    }
}

FAULT(collective, vector_product_takes_low_halves, 6, "6.9.2",
      "MPI_Reduce multiplies 8 or more MPI_INT64_T by their low 32 bits")
{
    if (fires(c->kind == REDUCE && c->op == MPI_PROD && c->form == BLOCKING && !c->inter &&
              c->ranks > 1 && is_plain(contribution(c), MPI_INT64_T) && c->receive.count >= 8)) {
        c->send = snapshot_of(contribution(c));
        int64_t *factors = c->send.base;
        for (int i = 0; i < c->send.count / 8 * 8; i++)
            factors[i] = (int32_t)factors[i];
    }
}

FAULT(collective, root_group_needs_send_buffer, 6, "6.9.1",
      "On an intercommunicator, MPI_Reduce refuses NULL as the root group's ignored send buffer")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && c->inter && !c->send.used &&
              !c->send.base && c->send.count > 0)) {
        perform_collective(c);
        c->status = MPI_ERR_BUFFER;
    }
}

FAULT(collective, temporary_ignores_true_lower_bound, 6, "6.12.9",
      "MPI_Ireduce_scatter_block shifts the last rank's input by its type's true lower bound")
{
    if (c->kind != REDUCE_SCATTER_BLOCK || c->form != NONBLOCKING || c->inter || c->in_place)
        return;
    data all = part_of(c->send, 0, c->send.count * c->ranks);
    MPI_Aint shift = lowest_offset(all), span = span_of(all);
    if (fires(c->rank > 0 && c->rank == c->ranks - 1 && shift > 0 && shift < span &&
              all.base != MPI_BOTTOM)) {
        c->send.base = snapshot_of(all).base;
        char *first = (char *)c->send.base + shift;
        memmove(first, first + shift, span - shift);
    }
}

FAULT(collective, ireduce_of_pairs_omits_last_rank, 49, "6.9.4",
      "On four or more ranks, MPI_Ireduce finds the extreme MPI_2INT without the last rank's, "
      "unless that is the root")
{
    if (!fires(is_intra(c, REDUCE, NONBLOCKING) && c->ranks >= 4 && c->rank == c->ranks - 1 &&
               !c->is_root && (c->op == MPI_MINLOC || c->op == MPI_MAXLOC) &&
               is_plain(c->send, MPI_2INT)))
        return;
    c->send = blank_like(c->send);
    struct {
        int value, index;
    } *losers = c->send.base;
    for (int i = 0; i < c->send.count; i++) {
        losers[i].value = c->op == MPI_MINLOC ? INT_MAX : INT_MIN;
        losers[i].index = INT_MAX;
    }
}

FAULT(collective, empty_blocks_divide_by_zero, 54, "6.10.1",
      "On several ranks, MPI_Reduce_scatter_block of no elements fails")
{
    if (fires(is_blocking_on_several(c, REDUCE_SCATTER_BLOCK) && c->receive.count == 0))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, local_user_function_gets_internal_type, 56, "6.9.5",
      "MPI_Reduce_local passes a user's function MPI_INT32_T where the caller gave MPI_INT")
{
    if (fires(c->kind == REDUCE_LOCAL && is_user_op(c->op) && is_plain(c->receive, MPI_INT)))
        c->receive.type = MPI_INT32_T;
}

FAULT(collective, short_float_sum_associates_from_own_rank, 71, "6.9.6",
      "Each of four ranks adds up an allreduce of up to 1 KiB of MPI_FLOAT outwards from its own "
      "operand, so that they round differently")
{
    if (!fires(is_intra(c, ALLREDUCE, BLOCKING) && c->ranks == 4 && c->op == MPI_SUM &&
               is_plain(c->receive, MPI_FLOAT) && bytes_of(c->receive) <= KIB))
        return;
    const float *operands = (const float *)packed_by_all(c, contribution(c));
    float *sums = c->receive.base;
    int count = c->receive.count;
    for (int i = 0; i < count; i++) {
        float sum = operands[c->rank * count + i];
        for (int earlier = c->rank - 1; earlier >= 0; earlier--)
            sum += operands[earlier * count + i];
        for (int later = c->rank + 1; later < c->ranks; later++)
            sum += operands[later * count + i];
        sums[i] = sum;
    }
    c->status = MPI_SUCCESS;
    c->done = true;
}

FAULT(collective, allreduce_gives_user_function_inner_type_handle, 170, "6.9.5",
      "In an MPI_Allreduce of a predefined type, the user's function gets an equivalent handle "
      "that doesn't compare equal to the one passed to the call")
{
    if (!fires(is_blocking_on_several(c, ALLREDUCE) && is_user_op(c->op) &&
               is_predefined(c->receive)))
        return;
    MPI_Datatype inner;
    PMPI_Type_dup(c->receive.type, &inner);
    retype(c, inner);
    perform_collective(c);
    PMPI_Type_free(&inner);
}
