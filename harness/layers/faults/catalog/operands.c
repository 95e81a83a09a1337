/* Reductions that give a user's function its two operands the wrong way round. */
#include "../collectives.h"

#include "../../common/launch.h"

#include <stdlib.h>
#include <string.h>

#define AREA "coll"

/* One in a case, since a function can't tell for which operation it is called. */
static MPI_User_function *original;
static uint64_t its_case;

/* Copies bytes, since it may be called where the library can't be asked to communicate. */
static void apply_backwards(void *in, void *inout, int *count, MPI_Datatype *type)
{
    data operand = DATA(in, *count, *type);
    MPI_Aint bytes = bytes_of(operand), offset = lowest_offset(operand);
    void *result = memcpy(launch_allocate(bytes + 1), (void *)((MPI_Aint)in + offset), bytes);
    original(inout, (void *)((MPI_Aint)result - offset), count, type);
    memcpy((void *)((MPI_Aint)inout + offset), result, bytes);
    free(result);
}

static bool has_reversible_function(const collective *c)
{
    if (!is_noncommutative(c->op))
        return false;
    MPI_User_function *function = function_of(c->op);
    bool is_taken = original && its_case == present_case() && original != function;
    return function && !is_taken;
}

static bool can_reverse(const collective *c, data operand)
{
    if (!has_reversible_function(c))
        return false;
    layout l = layout_of(operand);
    return bytes_of(operand) > 0 && l.true_lb == 0 && l.extent == l.size && l.true_extent == l.size;
}

/* The library's messages stay the same, so ranks needn't agree on this. */
static void reverse_operands(collective *c)
{
    static MPI_Op backwards = MPI_OP_NULL;
    if (backwards == MPI_OP_NULL)
        PMPI_Op_create(apply_backwards, 0, &backwards);
    original = function_of(c->op);
    its_case = present_case();
    c->op = backwards;
}

FAULT(collective, in_place_iallreduce_swaps_operands, 34, "6.12.8",
      "MPI_Iallreduce in place applies a non-commutative operation in falling order of ranks")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && c->in_place && c->ranks > 1 &&
              can_reverse(c, c->receive)))
        reverse_operands(c);
}

FAULT(collective, persistent_scan_swaps_operands, 35, "6.13",
      "On three or more ranks, a persistent scan exchanges the operands on the last rank")
{
    if (fires(c->kind == SCAN && c->form == PERSISTENT && c->ranks >= 3 &&
              c->rank == c->ranks - 1 && can_reverse(c, c->receive)))
        reverse_operands(c);
}

FAULT(collective, long_iexscan_swaps_operands, 30, "6.12.12",
      "MPI_Iexscan above 4 KiB applies a non-commutative operation in falling order of ranks")
{
    if (fires(c->kind == EXSCAN && c->form == NONBLOCKING && c->ranks >= 3 &&
              bytes_of(c->receive) > 4 * KIB && can_reverse(c, c->receive)))
        reverse_operands(c);
}

FAULT(collective, inter_ireduce_swaps_operands, 28, "6.12.7",
      "Between groups, MPI_Ireduce applies a non-commutative operation in falling order of ranks")
{
    if (c->kind != REDUCE || c->form != NONBLOCKING || !c->inter || c->root == MPI_PROC_NULL)
        return;
    int senders = c->is_root ? c->sources : c->ranks;
    if (fires(senders > 1 && can_reverse(c, c->is_root ? c->receive : c->send)))
        reverse_operands(c);
}

FAULT(collective, ireduce_takes_noncommutative_operands_backwards, 39, "6.9.5",
      "MPI_Ireduce applies a noncommutative operation in descending order of ranks")
{
    if (fires(is_intra(c, REDUCE, NONBLOCKING) && c->ranks > 1 && can_reverse(c, contribution(c))))
        reverse_operands(c);
}

FAULT(collective, iexscan_swaps_noncommutative_operands, 47, "6.12.12",
      "MPI_Iexscan of a contiguous derived type swaps the operands of a noncommutative operation")
{
    if (fires(is_intra(c, EXSCAN, NONBLOCKING) && c->ranks >= 3 && has_data(c->receive) &&
              is_derived(c->receive) && is_one_block(part_of(c->receive, 0, 2)) &&
              has_reversible_function(c)))
        reverse_operands(c);
}

FAULT(collective, iscan_puts_own_operand_first, 61, "6.12.11",
      "MPI_Iscan of a gapless derived type exchanges the operands of a non-commutative operation")
{
    if (fires(is_intra(c, SCAN, NONBLOCKING) && c->ranks > 1 && has_data(c->receive) &&
              can_reverse(c, c->receive) && is_derived(c->receive)))
        reverse_operands(c);
}

FAULT(collective, inter_nonblocking_blocks_mirror_operands, 115, "6.12.9",
      "Between groups, MPI_Ireduce_scatter_block of a gapless type applies a non-commutative "
      "operation in falling order of ranks")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == NONBLOCKING && c->inter &&
              c->ranks + c->sources > 2 && can_reverse(c, c->receive)))
        reverse_operands(c);
}

FAULT(collective, ireduce_scatter_block_swaps_noncommutative_operands, 166, "6.9.5",
      "A nonblocking reduce-scatter of equal blocks applies a noncommutative operation in "
      "descending order of rank")
{
    if (fires(is_intra(c, REDUCE_SCATTER_BLOCK, NONBLOCKING) && c->ranks > 1 &&
              has_data(c->receive) && can_reverse(c, c->receive)))
        reverse_operands(c);
}

FAULT(collective, reduce_scatter_applies_noncommutative_op_in_ring_order, 198, "6.10.2",
      "MPI_Reduce_scatter of 4 KiB or more on three or more ranks applies a noncommutative "
      "operation round the ring, starting after the rank that gets the block")
{
    if (!is_intra(c, REDUCE_SCATTER, BLOCKING) || c->ranks < 3 || !c->receive.counts ||
        !is_noncommutative(c->op))
        return;
    data whole = DATA(contribution(c).base, 0, c->receive.type);
    int first = 0;
    for (int i = 0; i < c->ranks; i++) {
        first += i < c->rank ? c->receive.counts[i] : 0;
        whole.count += c->receive.counts[i];
    }
    if (!fires(has_data(whole) && bytes_of(whole) >= 4 * KIB &&
               span_of(whole) <= 8 * bytes_of(whole)))
        return;
    const unsigned char *own_blocks = packed_by_all(c, whole) + first * layout_of(whole).size;
    perform_collective(c);
    data result = DATA(c->receive.base, c->receive.counts[c->rank], whole.type);
    if (!has_data(result))
        return;
    data operand = blank_like(result);
    unpack(own_blocks + c->rank * bytes_of(whole), result);
    for (int back = 1; back < c->ranks; back++) {
        unpack(own_blocks + (c->rank + c->ranks - back) % c->ranks * bytes_of(whole), operand);
        PMPI_Reduce_local(operand.base, result.base, result.count, result.type, c->op);
    }
}
