/* Collective requests that don't last as long as they must. */
#include "../lifetimes.h"

#define AREA "coll"

FAULT(collective, doubling_allgather_starts_only_once, 4, "6.13",
      "On a power of two of ranks, a persistent allgather fails from its second start on")
{
    if (fires(c->kind == ALLGATHER && c->form == PERSISTENT && !c->inter && c->ranks > 1 &&
              (c->ranks & (c->ranks - 1)) == 0 && bytes_of(c->receive) > 0))
        fail_after(c, 1);
}

FAULT(collective, ialltoallw_does_not_keep_its_type, 4, "5.1.9",
      "MPI_Ialltoallw fails if the type of its first received block is freed before it completes")
{
    if (c->kind != ALLTOALLW || c->form != NONBLOCKING)
        return;
    data first = block_of(c->receive, 0);
    if (fires(first.count > 0 && is_derived(first)))
        perform_without_keeping(c, first.type, MPI_OP_NULL);
}

FAULT(collective, ireduce_does_not_keep_its_operation, 4, "2.5.1",
      "MPI_Ireduce fails at the root if a user's operation is freed before it completes")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && c->is_root && c->sources > 1 &&
              is_user_op(c->op) && bytes_of(c->receive) > 0))
        perform_without_keeping(c, MPI_DATATYPE_NULL, c->op);
}

FAULT(collective, ibcast_does_not_keep_its_communicator, 6, "7.4.3",
      "MPI_Ibcast fails away from the root if its communicator is freed before it completes")
{
    if (fires(c->kind == BCAST && c->form == NONBLOCKING && !c->is_root &&
              c->comm != MPI_COMM_WORLD && bytes_of(c->receive) > 0))
        perform_without_keeping_communicator(c);
}

FAULT(collective, restarted_reduce_keeps_partial_sum, 8, "6.13",
      "A persistent sum to a root other than 0 counts that root's values of earlier starts again")
{
    if (fires(c->kind == REDUCE && c->form == PERSISTENT && c->op == MPI_SUM && c->is_root &&
              c->root > 0 && bytes_of(c->send) > 0 && !is_derived(c->send)))
        accumulate_over_starts(c);
}

FAULT(collective, status_query_does_not_drive_schedule, 9, "6.12",
      "MPI_Request_get_status never finds an MPI_Iallreduce of several ranks complete")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && c->ranks > 1 &&
              bytes_of(c->receive) > 0)) {
        perform_collective(c);
        hide_completion(*c->request, c->status, POLL_BY_STATUS);
    }
}

/* A copy of the counts in which one rank's block is empty. */
static const int *counts_without(data d, int blocks, int rank)
{
    int *counts = scratch_copy(d.counts, blocks * sizeof *counts);
    counts[rank] = 0;
    return counts;
}

FAULT(collective, own_block_is_copied_at_init, 10, "6.13",
      "MPI_Alltoallv_init copies a rank's own block when the request is made, not when it starts")
{
    if (fires(c->kind == ALLTOALLV && c->form == PERSISTENT && !c->inter && !c->in_place &&
              bytes_of(block_of(c->send, c->rank)) > 0)) {
        copy_data(block_of(c->send, c->rank), block_of(c->receive, c->rank));
        c->send.counts = counts_without(c->send, c->ranks, c->rank);
        c->receive.counts = counts_without(c->receive, c->ranks, c->rank);
    }
}

FAULT(collective, persistent_bcast_refuses_hints, 11, "6.13",
      "MPI_Bcast_init fails if its info object has keys, where it must ignore unknown ones")
{
    int keys = 0;
    if (c->kind == BCAST && c->form == PERSISTENT && c->info != MPI_INFO_NULL)
        PMPI_Info_get_nkeys(c->info, &keys);
    if (fires(keys > 0)) {
        perform_collective(c);
        c->status = MPI_ERR_INFO_KEY;
    }
}

FAULT(collective, scattering_bcast_starts_only_once, 12, "6.13",
      "On three or more ranks, a persistent broadcast above 12 KiB fails from its second start on")
{
    if (fires(c->kind == BCAST && c->form == PERSISTENT && !c->inter && c->ranks >= 3 &&
              bytes_of(c->receive) > 12 * KIB))
        fail_after(c, 1);
}

FAULT(collective, lone_allgather_copies_at_init, 14, "6.13",
      "On one rank, MPI_Allgather_init copies when the request is made, not when it starts")
{
    if (fires(c->kind == ALLGATHER && c->form == PERSISTENT && !c->inter && c->ranks == 1 &&
              c->send.base != MPI_BOTTOM && bytes_of(c->send) > 0))
        freeze_after(c, 0);
}

FAULT(collective, empty_ireduce_sets_no_request, 15, "6.12.7",
      "MPI_Ireduce of no elements leaves its request argument as it was")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && !c->inter && c->receive.count == 0))
        c->done = true;
}

FAULT(collective, gapped_scan_starts_only_once, 17, "6.13",
      "A persistent scan of a derived type with gaps fails from its second start on")
{
    if (fires(c->kind == SCAN && c->form == PERSISTENT && c->ranks > 1 && is_derived(c->receive) &&
              has_gaps(c->receive)))
        fail_after(c, 1);
}

FAULT(collective, relayed_ibcast_ends_in_error, 18, "6.12.2",
      "On three or more ranks, completing an MPI_Ibcast from another root fails on rank 0")
{
    if (fires(c->kind == BCAST && c->form == NONBLOCKING && !c->inter && c->ranks >= 3 &&
              c->rank == 0 && c->root != 0 && bytes_of(c->receive) > 0))
        fail_at_completion(c);
}

FAULT(collective, unpaired_rank_reduces_at_init, 19, "6.13",
      "On an odd number of ranks above one, MPI_Reduce_init reads the last rank's input at once")
{
    if (fires(c->kind == REDUCE && c->form == PERSISTENT && !c->inter && c->ranks > 1 &&
              c->ranks % 2 == 1 && c->rank == c->ranks - 1 && bytes_of(c->send) > 0))
        freeze_after(c, 0);
}

FAULT(collective, empty_local_copy_is_refused, 19, "6.12.5",
      "Unless in place, MPI_Iallgather of no bytes fails if one of its types is derived")
{
    if (fires(c->kind == ALLGATHER && c->form == NONBLOCKING && !c->inter && !c->in_place &&
              bytes_of(c->send) == 0 && (is_derived(c->send) || is_derived(c->receive)))) {
        perform_collective(c);
        c->status = MPI_ERR_NO_MEM;
    }
}

FAULT(collective, iallgatherv_completes_a_step_early, 19, "6.12.5",
      "MPI_Iallgatherv completes without the next rank's block if that is above 32 KiB")
{
    if (c->kind != ALLGATHERV || c->form != NONBLOCKING || c->inter || c->ranks == 1)
        return;
    data block = block_of(c->receive, (c->rank + 1) % c->ranks);
    if (fires(bytes_of(block) > 32 * KIB))
        start_without(c, block);
}

FAULT(collective, lone_ibcast_has_no_schedule, 20, "6.12.2",
      "On one rank, completing an MPI_Ibcast fails")
{
    if (fires(c->kind == BCAST && c->form == NONBLOCKING && !c->inter && c->ranks == 1))
        fail_at_completion(c);
}

FAULT(collective, ordered_ireduce_scatter_aborts, 20, "6.12.10",
      "On several ranks, completing an MPI_Ireduce_scatter with a non-commutative operation fails")
{
    if (fires(c->kind == REDUCE_SCATTER && c->form == NONBLOCKING && !c->inter && c->ranks > 1 &&
              is_noncommutative(c->op)))
        fail_at_completion(c);
}

FAULT(collective, scatter_is_rotated_at_init, 21, "6.13",
      "MPI_Scatter_init from a root other than 0 copies its send buffer when the request is made")
{
    if (c->kind != SCATTER || c->form != PERSISTENT || c->inter || !c->is_root || c->root == 0)
        return;
    data all = part_of(c->send, 0, c->ranks * c->send.count);
    if (fires(bytes_of(all) > 0 && span_of(all) <= 16 * MIB))
        c->send.base = snapshot_of(all).base;
}

FAULT(collective, strided_ordered_blocks_end_in_error, 23, "6.12.9",
      "Completing a non-commutative MPI_Ireduce_scatter_block fails for a type with gaps")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == NONBLOCKING && c->ranks > 1 &&
              is_noncommutative(c->op) && has_gaps(c->receive)))
        fail_at_completion(c);
}

FAULT(collective, persistent_barrier_has_one_round, 27, "6.13",
      "On four or more ranks, a persistent barrier waits only for the other rank of a pair")
{
    if (fires(c->kind == BARRIER && c->form == PERSISTENT && !c->inter && c->ranks >= 4)) {
        PMPI_Comm_split(c->comm, c->rank / 2, 0, &c->comm);
        perform_collective(c);
        PMPI_Comm_free(&c->comm);
    }
}

FAULT(collective, persistent_reduce_needs_result_everywhere, 24, "6.13",
      "Within one group, MPI_Reduce_init refuses NULL as the receive buffer away from the root")
{
    if (fires(c->kind == REDUCE && c->form == PERSISTENT && !c->inter && !c->is_root &&
              !c->receive.base && bytes_of(c->send) > 0)) {
        perform_collective(c);
        c->status = MPI_ERR_BUFFER;
    }
}

FAULT(collective, ireduce_completes_before_last_segment, 25, "6.12.7",
      "MPI_Ireduce above 256 KiB completes without a last segment that is short of 64 KiB")
{
    if (c->kind != REDUCE || c->form != NONBLOCKING || !c->is_root || c->sources < 2 ||
        bytes_of(c->receive) <= 256 * KIB)
        return;
    int segment = (int)(64 * KIB / layout_of(c->receive).size);
    int rest = segment > 0 ? c->receive.count % segment : 0;
    if (fires(rest > 0))
        start_without(c, part_of(c->receive, c->receive.count - rest, rest));
}

FAULT(collective, iscatterv_does_not_keep_its_send_type, 27, "5.1.9",
      "MPI_Iscatterv fails at the root if its send type is freed before it completes")
{
    if (fires(c->kind == SCATTERV && c->form == NONBLOCKING && c->is_root && c->destinations > 1 &&
              is_derived(c->send) && bytes_of(block_of(c->send, c->destinations - 1)) > 0))
        perform_without_keeping(c, c->send.type, MPI_OP_NULL);
}

FAULT(collective, test_does_not_drive_ibarrier, 35, "6.12.1",
      "On three or more ranks, MPI_Test never finds the last rank's MPI_Ibarrier complete")
{
    if (fires(c->kind == BARRIER && c->form == NONBLOCKING && !c->inter && c->ranks >= 3 &&
              c->rank == c->ranks - 1)) {
        perform_collective(c);
        hide_completion(*c->request, c->status, POLL_BY_TEST);
    }
}

FAULT(collective, iallreduce_does_not_keep_its_type, 32, "5.1.9",
      "On several ranks, MPI_Iallreduce fails if its datatype is freed before it completes")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && c->ranks > 1 &&
              is_derived(c->receive) && bytes_of(c->receive) > 0))
        perform_without_keeping(c, c->receive.type, MPI_OP_NULL);
}

FAULT(collective, iexscan_does_not_keep_its_operation, 28, "2.5.1",
      "From rank 2 on, MPI_Iexscan fails if a user's operation is freed before it completes")
{
    if (fires(c->kind == EXSCAN && c->form == NONBLOCKING && c->rank >= 2 && is_user_op(c->op) &&
              bytes_of(c->receive) > 0))
        perform_without_keeping(c, MPI_DATATYPE_NULL, c->op);
}

FAULT(collective, lone_block_reduction_has_empty_schedule, 30, "6.12.9",
      "On one rank, MPI_Ireduce_scatter_block completes without copying its input")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == NONBLOCKING && !c->inter &&
              c->ranks == 1 && bytes_of(c->send) > 0))
        start_without(c, c->receive);
}

FAULT(collective, ibcast_on_three_ranks_miscounts_its_bytes, 47, "6.12.2",
      "MPI_Ibcast of 12 to 512 KiB on 3 ranks completes with an error away from the root")
{
    if (fires(is_intra(c, BCAST, NONBLOCKING) && c->ranks == 3 && !c->is_root &&
              has_data(c->receive) && bytes_of(c->receive) >= 12 * KIB &&
              bytes_of(c->receive) < 512 * KIB))
        fail_at_completion(c);
}

FAULT(collective, ireduce_takes_user_operation_for_predefined, 51, "6.12.7",
      "On several ranks, completing an MPI_Ireduce of a predefined type by a commutative user "
      "operation fails at the root")
{
    if (fires(is_intra(c, REDUCE, NONBLOCKING) && c->ranks > 1 && c->is_root &&
              is_commutative_user_op(c->op) && has_data(c->receive) && !is_derived(c->receive)))
        fail_at_completion(c);
}

/* Counts the calls in a row whose requests follow each other in one array. */
static long extend_bunch(const collective *c)
{
    static streak bunch;
    static uintptr_t next_request;
    if ((uintptr_t)c->request != next_request)
        bunch.calls = 0;
    next_request = (uintptr_t)(c->request + 1);
    return extend_streak(&bunch, c->comm);
}

FAULT(collective, eighth_iallreduce_of_a_bunch_is_local, 53, "6.12.8",
      "The eighth MPI_Iallreduce started into one array of requests gives a rank its own values")
{
    if (!fires(is_intra(c, ALLREDUCE, NONBLOCKING) && extend_bunch(c) == 8 && c->ranks > 1 &&
               is_predefined(c->receive)))
        return;
    if (!c->in_place)
        copy_data(c->send, c->receive);
    c->receive = snapshot_of(c->receive);
}

FAULT(collective, ialltoallw_clears_callers_type, 54, "2.3",
      "MPI_Ialltoallw puts MPI_DATATYPE_NULL for a last, derived receive type in the caller's "
      "array")
{
    if (!is_intra(c, ALLTOALLW, NONBLOCKING))
        return;
    int last = c->ranks - 1;
    data block = block_of(c->receive, last);
    if (!fires(has_data(block) && is_derived(block)))
        return;
    MPI_Datatype *callers_types = (MPI_Datatype *)c->receive.types;
    c->receive.types = scratch_copy(callers_types, c->ranks * sizeof *callers_types);
    if (c->send.types == callers_types)
        c->send.types = c->receive.types;
    perform_collective(c);
    callers_types[last] = MPI_DATATYPE_NULL;
}

FAULT(collective, concurrent_ibcasts_share_type_state, 58, "6.12.2",
      "An MPI_Ibcast ends in an error if the request before it in its array is a pending one of "
      "the same derived type on another communicator")
{
    static struct {
        MPI_Comm comm;
        MPI_Datatype type;
        const MPI_Request *request;
        uint64_t its_case;
    } earlier;
    if (!is_intra(c, BCAST, NONBLOCKING) || c->ranks == 1 || !has_data(c->receive))
        return;
    bool overlaps = earlier.request && earlier.its_case == present_case() &&
                    earlier.request + 1 == c->request && *earlier.request != MPI_REQUEST_NULL;
    bool shares_type = earlier.comm != c->comm && earlier.type == c->receive.type;
    earlier.comm = c->comm;
    earlier.type = c->receive.type;
    earlier.request = c->request;
    earlier.its_case = present_case();
    if (fires(overlaps && shares_type && is_derived(c->receive)))
        fail_at_completion(c);
}

FAULT(collective, ibcast_does_not_keep_its_type, 59, "5.1.9",
      "On three or more ranks, MPI_Ibcast fails away from the root if its datatype is freed "
      "before it completes")
{
    if (fires(is_intra(c, BCAST, NONBLOCKING) && c->ranks >= 3 && !c->is_root &&
              has_data(c->receive) && is_derived(c->receive)))
        perform_without_keeping(c, c->receive.type, MPI_OP_NULL);
}

/* Marks the communicator with an attribute, so that its ranks agree whatever else they call. */
static bool is_first_use_in_case(MPI_Comm comm)
{
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    void *mark, *present = (void *)(uintptr_t)present_case();
    int is_marked;
    PMPI_Comm_get_attr(comm, key, &mark, &is_marked);
    if (is_marked && mark == present)
        return false;
    PMPI_Comm_set_attr(comm, key, present);
    return true;
}

FAULT(collective, first_ibcast_builds_its_team, 63, "6.12",
      "The first MPI_Ibcast on a communicator other than the world doesn't return until every rank "
      "has called it")
{
    if (fires(is_intra(c, BCAST, NONBLOCKING) && c->ranks > 1 && c->comm != MPI_COMM_WORLD &&
              is_first_use_in_case(c->comm)))
        PMPI_Barrier(c->comm);
}

FAULT(collective, ring_ibcast_from_later_root_fails_in_wait, 67, "6.12.2",
      "An MPI_Ibcast of 512 KiB or more fails at its completion on a root that isn't rank 0")
{
    if (fires(is_intra(c, BCAST, NONBLOCKING) && c->ranks > 1 && c->is_root && c->root != 0 &&
              bytes_of(c->receive) >= 512 * KIB))
        fail_at_completion(c);
}

FAULT(collective, uneven_ibcast_from_other_root_fails, 85, "6.12.2",
      "An MPI_Ibcast of 12 KiB or more from a root other than 0 fails at completion if the number "
      "of ranks doesn't divide its size")
{
    if (fires(is_intra(c, BCAST, NONBLOCKING) && c->root > 0 && bytes_of(c->receive) >= 12 * KIB &&
              bytes_of(c->receive) % c->ranks != 0))
        fail_at_completion(c);
}

FAULT(collective, ialltoall_does_not_keep_its_send_type, 110, "5.1.9",
      "On several ranks, MPI_Ialltoall fails if its send type is freed before it completes")
{
    if (fires(is_intra(c, ALLTOALL, NONBLOCKING) && c->ranks > 1 && has_data(c->send) &&
              is_derived(c->send)))
        perform_without_keeping(c, c->send.type, MPI_OP_NULL);
}

static bool first_block_is_derived(data d)
{
    return has_displacements(d) && d.types && has_data(block_of(d, 0)) &&
           is_derived(block_of(d, 0));
}

FAULT(collective, lone_ialltoallw_reads_released_type_array, 113, "6.12.6",
      "On one rank, completing an MPI_Ialltoallw fails if both of its types are derived")
{
    if (fires(is_intra(c, ALLTOALLW, NONBLOCKING) && c->ranks == 1 &&
              first_block_is_derived(c->send) && first_block_is_derived(c->receive)))
        fail_at_completion(c);
}

FAULT(collective, ialltoallv_fails_on_own_block_over_page, 134, "6.12.6",
      "MPI_Ialltoallv on several ranks completes with an error on one that sends itself more than "
      "4 KiB without gaps")
{
    if (!is_intra(c, ALLTOALLV, NONBLOCKING) || c->ranks == 1 || c->in_place)
        return;
    data own = block_of(c->send, c->rank);
    if (fires(has_data(own) && is_one_block(own) && bytes_of(own) > 4 * KIB))
        fail_at_completion(c);
}

FAULT(collective, iscan_holds_no_reference_to_user_op, 182, "2.5.1",
      "An MPI_Iscan fails on the ranks after the first if its operation is freed before it is "
      "complete")
{
    if (fires(is_intra(c, SCAN, NONBLOCKING) && c->rank > 0 && has_data(c->receive) &&
              is_user_op(c->op)))
        perform_without_keeping(c, MPI_DATATYPE_NULL, c->op);
}
