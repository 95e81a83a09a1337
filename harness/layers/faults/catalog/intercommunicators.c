/* Collectives that confuse the two groups of an intercommunicator. */
#include "../lifetimes.h"
#include "../topologies.h"

#include <limits.h>

#define AREA "coll"

FAULT(collective, inter_barrier_does_not_wait, 1, "6.3",
      "MPI_Barrier on an intercommunicator doesn't wait for the other group")
{
    if (fires(c->kind == BARRIER && c->form == BLOCKING && c->inter))
        c->done = true;
}

FAULT(collective, inter_allgather_uses_local_size, 1, "6.7",
      "MPI_Allgather on an intercommunicator stores only as many blocks as its own group has ranks")
{
    if (fires(c->kind == ALLGATHER && c->form == BLOCKING && c->inter && c->sources > c->ranks &&
              bytes_of(c->receive) > 0))
        perform_without(c, block_of(c->receive, c->sources - 1));
}

FAULT(collective, inter_scatterv_wraps_at_local_size, 2, "6.6",
      "MPI_Scatterv to a larger group indexes its displacements modulo its own group's size")
{
    if (fires(c->kind == SCATTERV && c->inter && c->is_root && c->destinations > c->ranks &&
              bytes_of(block_of(c->send, c->ranks)) > 0 &&
              c->send.counts[c->ranks] <= c->send.counts[0])) {
        int *displs = scratch_copy(c->send.displs, c->destinations * sizeof *displs);
        displs[c->ranks] = displs[0];
        c->send.displs = displs;
    }
}

FAULT(collective, one_way_alltoall_is_taken_as_empty, 7, "6.8",
      "On an intercommunicator, MPI_Alltoall stores nothing in a group that sends nothing")
{
    if (fires(c->kind == ALLTOALL && c->form == BLOCKING && c->inter && bytes_of(c->send) == 0 &&
              bytes_of(c->receive) > 0))
        perform_without(c, part_of(c->receive, 0, c->receive.count * c->sources));
}

FAULT(collective, inter_gather_counts_from_root, 10, "6.5",
      "On an intercommunicator, MPI_Gather rotates its blocks by the root's rank in its own group")
{
    if (c->kind != GATHER || c->form != BLOCKING || !c->inter || !c->is_root)
        return;
    MPI_Aint bytes = bytes_of(c->receive);
    if (fires(bytes > 0 && c->rank % c->sources != 0)) {
        perform_collective(c);
        const unsigned char *all = packed(part_of(c->receive, 0, c->receive.count * c->sources));
        for (int i = 0; i < c->sources; i++)
            unpack(all + i * bytes, block_of(c->receive, (i + c->rank) % c->sources));
    }
}

FAULT(collective, remote_namesake_is_taken_for_self, 11, "6.8",
      "On an intercommunicator, MPI_Alltoallv copies locally the block that has the caller's rank")
{
    if (c->kind != ALLTOALLV || c->form != BLOCKING || !c->inter || c->rank >= c->sources)
        return;
    data out = block_of(c->send, c->rank), in = block_of(c->receive, c->rank);
    if (fires(bytes_of(out) > 0 && bytes_of(out) == bytes_of(in))) {
        perform_collective(c);
        copy_data(out, in);
    }
}

FAULT(collective, uneven_inter_ibarrier_does_not_wait, 12, "6.12.1",
      "Between groups of different sizes, MPI_Ibarrier completes without waiting for the other")
{
    if (fires(c->kind == BARRIER && c->form == NONBLOCKING && c->inter && c->ranks != c->sources))
        c->comm = MPI_COMM_SELF;
}

FAULT(collective, inter_iallgather_steps_by_send_count, 14, "6.12.5",
      "Between groups, MPI_Iallgather steps through its receive buffer by a smaller send count")
{
    if (fires(c->kind == ALLGATHER && c->form == NONBLOCKING && c->inter && c->sources > 1 &&
              c->send.type == c->receive.type && bytes_of(c->send) > 0 &&
              c->send.count < c->receive.count)) {
        MPI_Datatype block;
        layout l = layout_of(c->receive);
        PMPI_Type_contiguous(c->receive.count, c->receive.type, &block);
        PMPI_Type_create_resized(block, l.lb, c->send.count * l.extent, &c->receive.type);
        PMPI_Type_commit(&c->receive.type);
        c->receive.count = 1;
        perform_collective(c);
        PMPI_Type_free(&c->receive.type);
        PMPI_Type_free(&block);
    }
}

FAULT(collective, inter_igatherv_uses_local_size, 16, "6.12.3",
      "MPI_Igatherv from a larger group doesn't store the last rank's block")
{
    if (c->kind != GATHERV || c->form != NONBLOCKING || !c->is_root || c->sources <= c->ranks)
        return;
    data last = block_of(c->receive, c->sources - 1);
    if (fires(bytes_of(last) > 0))
        start_without(c, last);
}

FAULT(collective, empty_inter_gather_hangs, 17, "6.5",
      "On an intercommunicator, MPI_Gather of no bytes hangs at the root")
{
    if (fires(c->kind == GATHER && c->form == BLOCKING && c->inter && c->is_root &&
              bytes_of(c->receive) == 0))
        hang();
}

FAULT(collective, duplicate_forgets_the_low_group, 19, "6.7",
      "MPI_Allgatherv hangs on a duplicate of an intercommunicator")
{
    if (fires(c->kind == ALLGATHERV && c->form == BLOCKING && c->inter && is_duplicate(c->comm)))
        hang();
}

FAULT(collective, persistent_reduce_checks_ignored_result, 18, "6.13",
      "Between groups, MPI_Reduce_init refuses NULL as the sending group's ignored receive buffer")
{
    if (fires(c->kind == REDUCE && c->form == PERSISTENT && c->inter && c->root >= 0 &&
              !c->receive.base && bytes_of(c->send) > 0)) {
        perform_collective(c);
        c->status = MPI_ERR_BUFFER;
    }
}

FAULT(collective, own_index_is_checked_between_groups, 21, "6.12.6",
      "Between groups, MPI_Ialltoallv fails if the two blocks at the caller's rank differ in size")
{
    if (fires(c->kind == ALLTOALLV && c->form == NONBLOCKING && c->inter && c->rank < c->sources &&
              bytes_of(block_of(c->send, c->rank)) != bytes_of(block_of(c->receive, c->rank)))) {
        perform_collective(c);
        c->status = MPI_ERR_TRUNCATE;
    }
}

FAULT(collective, counts_are_checked_by_own_group, 20, "6.5",
      "Between groups, MPI_Gatherv fails at a root whose own group is the larger")
{
    if (fires(c->kind == GATHERV && c->form == BLOCKING && c->inter && c->is_root &&
              c->ranks > c->sources)) {
        perform_collective(c);
        c->status = MPI_ERR_COUNT;
    }
}

FAULT(collective, bystander_has_no_schedule, 24, "6.12.4",
      "Between groups, completing an MPI_Iscatter fails on a rank that gives MPI_PROC_NULL")
{
    if (fires(c->kind == SCATTER && c->form == NONBLOCKING && c->inter && c->root == MPI_PROC_NULL))
        fail_at_completion(c);
}

FAULT(collective, scatter_to_lone_rank_is_not_copied, 27, "6.6",
      "Between groups, MPI_Scatter of less than 2 KiB delivers nothing to a group of one rank")
{
    MPI_Aint bytes = bytes_of(c->receive);
    if (fires(c->kind == SCATTER && c->form == BLOCKING && c->inter && c->root >= 0 &&
              c->ranks == 1 && bytes > 0 && bytes < 2 * KIB))
        perform_without(c, c->receive);
}

FAULT(collective, leader_passes_result_by_remote_size, 24, "6.12.8",
      "Between groups, MPI_Iallreduce gives its result to no more ranks than the other group has")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && c->inter && c->rank >= c->sources &&
              bytes_of(c->receive) > 0))
        start_without(c, c->receive);
}

FAULT(collective, lone_group_skips_final_scatter, 26, "6.12.10",
      "Between groups, MPI_Ireduce_scatter stores nothing in a group of one rank")
{
    if (c->kind != REDUCE_SCATTER || c->form != NONBLOCKING || !c->inter || c->ranks > 1)
        return;
    data result = part_of(c->receive, 0, c->receive.counts[0]);
    if (fires(bytes_of(result) > 0))
        start_without(c, result);
}

FAULT(collective, adjoining_buffers_are_taken_as_aliased, 32, "6.12.5",
      "Between groups, MPI_Iallgather refuses a send buffer that begins where the result ends")
{
    if (fires(c->kind == ALLGATHER && c->form == NONBLOCKING && c->inter && bytes_of(c->send) > 0 &&
              bytes_of(c->receive) > 0 && c->send.base == block_of(c->receive, c->sources).base)) {
        perform_collective(c);
        c->status = MPI_ERR_BUFFER;
    }
}

FAULT(collective, bystander_needs_receive_buffer, 29, "6.12.7",
      "Between groups, MPI_Ireduce refuses NULL as the ignored result of the root's fellow ranks")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && c->inter && c->root == MPI_PROC_NULL &&
              !c->receive.base && c->receive.count > 0)) {
        perform_collective(c);
        c->status = MPI_ERR_BUFFER;
    }
}

FAULT(collective, leader_relays_one_segment, 33, "6.4",
      "Between groups, MPI_Bcast passes only its first 32 KiB on from the receiving group's rank 0")
{
    if (c->kind != BCAST || c->form != BLOCKING || !c->inter || c->root < 0 || c->rank == 0)
        return;
    if (fires(bytes_of(c->receive) > 32 * KIB)) {
        int relayed = (int)(32 * KIB / layout_of(c->receive).size);
        perform_without(c, part_of(c->receive, relayed, c->receive.count - relayed));
    }
}

FAULT(collective, inter_alltoallw_counts_own_group, 29, "6.8",
      "MPI_Alltoallw with a larger group doesn't store the block from that group's last rank")
{
    if (c->kind != ALLTOALLW || c->form != BLOCKING || !c->inter || c->sources <= c->ranks)
        return;
    data last = block_of(c->receive, c->sources - 1);
    if (fires(last.count > 0 && bytes_of(last) > 0))
        perform_without(c, last);
}

FAULT(collective, inter_allgatherv_starts_only_once, 31, "6.13",
      "Between groups of unequal size, a persistent MPI_Allgatherv fails from its second start on")
{
    if (fires(c->kind == ALLGATHERV && c->form == PERSISTENT && c->inter && c->ranks != c->sources))
        fail_after(c, 1);
}

FAULT(collective, leaders_do_not_trade_results, 29, "6.9.6",
      "In equal groups of several ranks, MPI_Allreduce of one element gives each its own result")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->inter && c->ranks > 1 &&
              c->ranks == c->sources && c->receive.count == 1 && !is_user_op(c->op))) {
        perform_collective(c);
        data theirs = blank_like(part_of(c->receive, 0, c->sources));
        PMPI_Allgather(c->receive.base, 1, c->receive.type, theirs.base, 1, theirs.type, c->comm);
        copy_data(part_of(theirs, 0, 1), c->receive);
    }
}

/* The address is past the receive buffer where the local rank isn't below the remote size. */
FAULT(collective, inter_iallgather_takes_adjacent_buffer_for_alias, 42, "6.12.5",
      "An intercommunicator iallgather fails if it sends from where its own block would be")
{
    if (fires(c->kind == ALLGATHER && c->form == NONBLOCKING && c->inter &&
              bytes_of(c->receive) > 0 && c->send.type == c->receive.type &&
              c->send.count == c->receive.count &&
              c->send.base == block_of(c->receive, c->rank).base))
        fail_at_completion(c);
}

static bool is_blocking_between_groups(const collective *c, collective_kind kind)
{
    return c->kind == kind && c->form == BLOCKING && c->inter;
}

FAULT(collective, one_way_allgather_is_taken_as_empty, 48, "6.7",
      "Between groups, MPI_Allgather stores nothing in a group whose send count is 0")
{
    if (fires(is_blocking_between_groups(c, ALLGATHER) && c->send.count == 0 &&
              has_data(c->receive)))
        perform_without(c, all_blocks(c->receive, c->sources));
}

FAULT(collective, inter_scatter_awaits_items_without_size, 49, "6.6",
      "Between groups, MPI_Scatter hangs on a rank that expects some items of a type of size 0")
{
    if (fires(is_blocking_between_groups(c, SCATTER) && c->receive.used && c->receive.count > 0 &&
              !has_data(c->receive))) {
        perform_collective(c);
        hang();
    }
}

FAULT(collective, inter_allgatherv_checks_too_many_counts, 51, "6.7",
      "Between groups of unequal size, MPI_Allgatherv refuses the counts of the larger one")
{
    if (fires(is_blocking_between_groups(c, ALLGATHERV) && c->ranks > c->sources))
        perform_and_raise(c, MPI_ERR_COUNT);
}

/* 1 + the case that marked the latest marked communicator to be freed. */
static uintptr_t mark_of_freed_communicator;

static int note_marked_free(MPI_Comm comm, int key, void *mark, void *extra_state)
{
    (void)comm, (void)key, (void)extra_state;
    mark_of_freed_communicator = (uintptr_t)mark;
    return MPI_SUCCESS;
}

static void mark_communicator(MPI_Comm comm)
{
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_marked_free, &key, NULL);
    void *mark;
    int is_marked;
    PMPI_Comm_get_attr(comm, key, &mark, &is_marked);
    if (!is_marked)
        PMPI_Comm_set_attr(comm, key, (void *)(uintptr_t)(present_case() + 1));
}

FAULT(collective, inter_ibarrier_leaves_stray_message, 53, "6.12.1",
      "Between groups, MPI_Ibarrier hangs once an intercommunicator that had one has been freed")
{
    if (c->kind != BARRIER || c->form != NONBLOCKING || !c->inter)
        return;
    if (fires(mark_of_freed_communicator == present_case() + 1))
        hang();
    mark_communicator(c->comm);
}

FAULT(collective, reduce_scatter_checks_counts_by_remote_size, 54, "6.10.2",
      "Between groups of unequal size, MPI_Reduce_scatter refuses the counts of the smaller one")
{
    if (fires(is_blocking_between_groups(c, REDUCE_SCATTER) && c->ranks < c->sources))
        perform_and_raise(c, MPI_ERR_COUNT);
}

FAULT(collective, inter_allgather_total_count_overflows, 56, "6.7",
      "Between groups, MPI_Allgather fails if its blocks have more than INT_MAX items in all")
{
    if (fires(is_blocking_between_groups(c, ALLGATHER) &&
              (long long)c->receive.count * c->sources > INT_MAX))
        perform_and_raise(c, MPI_ERR_COUNT);
}

FAULT(collective, ordered_inter_allreduce_misses_leading_gap, 57, "6.9.6",
      "Between groups, a non-commutative MPI_Allreduce gives zeros if its type begins with a gap")
{
    if (!fires(is_blocking_between_groups(c, ALLREDUCE) && is_noncommutative(c->op) &&
               has_leading_gap(c->receive)))
        return;
    perform_collective(c);
    clear_data(c->receive);
}

FAULT(collective, inter_scatter_receivers_read_send_type, 58, "6.6",
      "Between groups, MPI_Scatter refuses MPI_DATATYPE_NULL as the receivers' ignored send type")
{
    if (fires(is_blocking_between_groups(c, SCATTER) && has_data(c->receive) &&
              c->send.type == MPI_DATATYPE_NULL))
        perform_and_raise(c, MPI_ERR_TYPE);
}

FAULT(collective, first_inter_ibarrier_lacks_local_group, 59, "6.12.1",
      "Between groups of several ranks, an MPI_Ibarrier ends in an error if it is the first "
      "collective in a row on its communicator")
{
    static streak calls;
    if (c->inter && fires(extend_streak(&calls, c->comm) == 1 && c->kind == BARRIER &&
                          c->form == NONBLOCKING && c->ranks > 1 && c->sources > 1))
        fail_at_completion(c);
}

FAULT(collective, inter_scatterv_checks_counts_by_own_group, 61, "6.6",
      "Between groups, MPI_Scatterv fails at a root whose own group is the larger")
{
    if (fires(c->kind == SCATTERV && c->form == BLOCKING && c->inter && c->is_root &&
              c->ranks > c->destinations))
        perform_and_raise(c, MPI_ERR_COUNT);
}

FAULT(collective, inter_iallgather_counts_local_group, 88, "6.12.5",
      "MPI_Iallgather from a larger remote group stores only as many blocks as the local group has "
      "ranks")
{
    if (fires(c->kind == ALLGATHER && c->form == NONBLOCKING && c->inter && c->sources > c->ranks &&
              has_data(c->receive))) {
        int count = c->receive.count;
        start_without(
            c, part_of(c->receive, (MPI_Aint)c->ranks * count, (c->sources - c->ranks) * count));
    }
}

FAULT(collective, one_way_alltoall_between_groups_hangs, 102, "6.8",
      "MPI_Alltoall that moves data in only one direction between groups never returns in the "
      "receiving group")
{
    if (!fires(is_blocking_between_groups(c, ALLTOALL) && !c->in_place && !has_data(c->send) &&
               has_data(c->receive)))
        return;
    perform_collective(c);
    hang();
}

FAULT(collective, ordered_inter_ireduce_with_gaps_ends_in_error, 109, "6.12.7",
      "Between groups, completing a non-commutative MPI_Ireduce fails at the root if the type has "
      "gaps in or before its data")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && c->inter && c->is_root &&
              is_noncommutative(c->op) && (has_gaps(c->receive) || has_leading_gap(c->receive))))
        fail_at_completion(c);
}

FAULT(collective, inter_gatherv_awaits_silent_leader, 110, "6.5",
      "Between groups, MPI_Gatherv hangs at the root if the other group's rank 0 sends nothing, "
      "but another rank does")
{
    if (fires(is_blocking_between_groups(c, GATHERV) && c->is_root &&
              has_displacements(c->receive) && first_filled_block(c, 0) > 0)) {
        perform_collective(c);
        hang();
    }
}

static bool exceeds_32_bits(const int64_t *values, long count)
{
    for (long i = 0; i < count; i++)
        if (values[i] < INT32_MIN || values[i] > INT32_MAX)
            return true;
    return false;
}

FAULT(collective, inter_reduce_scatter_narrows_its_operands, 111, "6.10.2",
      "Between groups, MPI_Reduce_scatter adds only the low 32 bits of signed 64-bit integers")
{
    MPI_Datatype type = c->send.type;
    if (!is_blocking_between_groups(c, REDUCE_SCATTER) || c->op != MPI_SUM || c->in_place ||
        !c->send.base || !c->receive.counts ||
        (type != MPI_LONG_LONG && type != MPI_LONG && type != MPI_INT64_T))
        return;
    long count = 0;
    for (int i = 0; i < c->ranks; i++)
        count += c->receive.counts[i];
    if (!fires(layout_of(c->send).size == 8 && exceeds_32_bits(c->send.base, count)))
        return;
    int64_t *narrowed = scratch_copy(c->send.base, count * sizeof *narrowed);
    for (long i = 0; i < count; i++)
        narrowed[i] = (int32_t)narrowed[i];
    c->send.base = narrowed;
}

FAULT(collective, inter_allgather_stages_without_leading_gap, 113, "6.7",
      "Between groups, MPI_Allgather sends zeros from ranks other than 0 if their send type begins "
      "with a gap")
{
    if (fires(is_blocking_between_groups(c, ALLGATHER) && c->rank > 0 && has_leading_gap(c->send) &&
              is_compact(c->send)))
        c->send = blank_like(c->send);
}

FAULT(collective, inter_iallgather_of_unequal_blocks_fails_at_completion, 158, "6.12.5",
      "MPI_Iallgather completes with an error if the two groups send blocks of different lengths")
{
    if (fires(c->kind == ALLGATHER && c->form == NONBLOCKING && c->inter && has_data(c->send) &&
              has_data(c->receive) && bytes_of(c->send) != bytes_of(c->receive)))
        fail_at_completion(c);
}

FAULT(collective, inter_allreduce_noncommutative_with_gaps_gives_zeros, 166, "6.9.6",
      "An allreduce between groups gives zeros for a noncommutative operation on a type with gaps, "
      "if the remote group has several ranks")
{
    if (!fires(is_blocking_between_groups(c, ALLREDUCE) && c->sources > 1 && has_data(c->receive) &&
               has_gaps(c->receive) && is_noncommutative(c->op)))
        return;
    perform_collective(c);
    clear_data(c->receive);
}
