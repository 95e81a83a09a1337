/* Persistent collectives that do once what each start must do, or can't always be started. */
#include "../collectives.h"
#include "../lifetimes.h"

#include <limits.h>

#define AREA "coll"

FAULT(collective, persistent_gather_omits_root, 33, "6.13",
      "On several ranks, a persistent gather of blocks below 2 KiB doesn't store the root's own")
{
    MPI_Aint bytes = bytes_of(c->send);
    if (fires(c->kind == GATHER && c->form == PERSISTENT && !c->inter && c->ranks > 1 &&
              c->is_root && bytes > 0 && bytes < 2 * KIB))
        c->send.base = MPI_IN_PLACE;
}

FAULT(collective, in_place_operand_is_saved_at_init, 29, "6.13",
      "MPI_Allreduce_init in place above 2 KiB saves its input when the request is made")
{
    if (fires(c->kind == ALLREDUCE && c->form == PERSISTENT && c->in_place && !is_user_op(c->op) &&
              bytes_of(c->receive) > 2 * KIB))
        c->send = snapshot_of(c->receive);
}

FAULT(collective, folded_rank_resends_first_input, 34, "6.13",
      "On three ranks, a persistent MPI_Reduce_scatter_block always uses rank 0's first input")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == PERSISTENT && !c->inter &&
              c->ranks == 3 && c->rank == 0 && bytes_of(c->send) > 0 && !is_derived(c->send))) {
        c->send.count *= c->ranks;
        freeze_after(c, 1);
    }
}

FAULT(collective, scatterv_serves_root_at_init, 28, "6.13",
      "MPI_Scatterv_init copies the root's own block when the request is made, not when it starts")
{
    if (fires(c->kind == SCATTERV && c->form == PERSISTENT && !c->inter && c->is_root &&
              bytes_of(c->receive) > 0)) {
        copy_data(block_of(c->send, c->rank), c->receive);
        c->receive.base = MPI_IN_PLACE;
    }
}

FAULT(collective, barrier_generation_has_eight_bits, 31, "6.13",
      "On several ranks, a persistent barrier fails from its 256th start on")
{
    if (fires(c->kind == BARRIER && c->form == PERSISTENT && c->ranks > 1))
        fail_after(c, UINT8_MAX);
}

FAULT(collective, startall_takes_kind_from_first_request, 28, "6.13",
      "MPI_Startall fails if a persistent broadcast comes after another request in its array")
{
    if (fires(c->kind == BCAST && c->form == PERSISTENT))
        fail_unless_first(c);
}

FAULT(collective, persistent_bcast_packs_at_init, 31, "6.13",
      "MPI_Bcast_init packs the root's data once, when the request is made, if its type has gaps")
{
    if (fires(c->kind == BCAST && c->form == PERSISTENT && c->is_root &&
              (c->inter || c->ranks > 1) && has_gaps(c->receive) &&
              span_of(c->receive) <= 16 * MIB))
        c->receive = snapshot_of(c->receive);
}

FAULT(collective, gather_init_reads_send_buffer_at_once, 39, "6.13.3",
      "A persistent gather sends what the buffer held at MPI_Gather_init, not at MPI_Start")
{
    if (fires(is_intra(c, GATHER, PERSISTENT) && !c->in_place && has_data(c->send)))
        freeze_after(c, 0);
}

FAULT(collective, allgather_restart_fails_on_power_of_two, 36, "6.13.5",
      "A persistent allgather of under 512 KiB on 2, 4, 8... ranks can be started only once")
{
    if (fires(is_intra(c, ALLGATHER, PERSISTENT) && c->ranks > 1 &&
              (c->ranks & (c->ranks - 1)) == 0 && has_data(c->receive) &&
              c->ranks * bytes_of(c->receive) < 512 * KIB))
        fail_after(c, 1);
}

/* freeze_after replaces `send`, which a broadcast doesn't have. */
static int (*broadcast_library)(const collective *);

static int broadcast_send_buffer(const collective *c)
{
    collective changed = *c;
    changed.receive = c->send;
    return broadcast_library(&changed);
}

static void freeze_broadcast(collective *c)
{
    broadcast_library = c->library;
    c->library = broadcast_send_buffer;
    c->send = c->receive;
    freeze_after(c, 1);
}

FAULT(collective, persistent_bcast_moves_only_first_round, 37, "6.13.2",
      "A persistent broadcast never delivers what the root stores after its first start")
{
    if (fires(is_intra(c, BCAST, PERSISTENT) && c->is_root && c->ranks > 1 && has_data(c->receive)))
        freeze_broadcast(c);
}

FAULT(collective, long_persistent_bcast_repeats_first_message, 46, "6.13.2",
      "A persistent broadcast of 12 KiB or more to 2 or more other ranks always sends the data of "
      "its first start")
{
    if (fires(is_intra(c, BCAST, PERSISTENT) && c->ranks > 2 && c->is_root &&
              has_data(c->receive) && bytes_of(c->receive) >= 12 * KIB && is_compact(c->receive)))
        freeze_broadcast(c);
}

FAULT(collective, empty_persistent_reduction_cannot_start, 48, "6.13",
      "The request of an MPI_Reduce_init or MPI_Allreduce_init of no elements can't be started")
{
    if (fires((is_intra(c, REDUCE, PERSISTENT) || is_intra(c, ALLREDUCE, PERSISTENT)) &&
              contribution(c).count == 0))
        fail_after(c, 0);
}

/* How many items reach from the base to the end of the farthest block; 0 if they are sparse, or
 * some lie below the base. */
static int reach_of_dense_blocks(data d, int blocks)
{
    long reach = 0, items = 0;
    for (int i = 0; i < blocks; i++) {
        if (d.counts[i] == 0)
            continue;
        if (d.displs[i] < 0)
            return 0;
        long end = (long)d.displs[i] + d.counts[i];
        reach = end > reach ? end : reach;
        items += d.counts[i];
    }
    return reach <= 8 * items && reach <= INT_MAX ? (int)reach : 0;
}

FAULT(collective, restarted_alltoallv_posts_no_new_sends, 52, "6.13.6",
      "On several ranks, a persistent MPI_Alltoallv of a predefined type repeats its first data")
{
    if (!is_intra(c, ALLTOALLV, PERSISTENT) || c->ranks == 1 || c->in_place || is_derived(c->send))
        return;
    int reach = reach_of_dense_blocks(c->send, c->ranks);
    if (fires(reach > 0)) {
        c->send.count = reach;
        freeze_after(c, 1);
    }
}

FAULT(collective, lone_allreduce_copies_at_init, 54, "6.13.8",
      "On one rank, MPI_Allreduce_init reads its input when the request is made, not at a start")
{
    if (fires(is_intra(c, ALLREDUCE, PERSISTENT) && c->ranks == 1 && has_data(c->send) &&
              is_compact(c->send)))
        freeze_after(c, 0);
}

FAULT(collective, persistent_barrier_is_never_inactive, 55, "3.7.3",
      "MPI_Test never finds the request of a persistent barrier complete, started or not")
{
    if (!fires(is_intra(c, BARRIER, PERSISTENT)))
        return;
    perform_collective(c);
    hide_completion(*c->request, c->status, POLL_BY_TEST);
}

FAULT(collective, forwarding_scatter_starts_only_once, 56, "6.13",
      "On four or more ranks, a persistent scatter fails from its second start on")
{
    if (fires(is_intra(c, SCATTER, PERSISTENT) && c->ranks >= 4 &&
              has_data(c->is_root ? c->send : c->receive)))
        fail_after(c, 1);
}

FAULT(collective, lone_persistent_barrier_is_an_empty_request, 60, "6.13.1",
      "On one rank, the request of MPI_Barrier_init can't be started")
{
    if (fires(is_intra(c, BARRIER, PERSISTENT) && c->ranks == 1))
        fail_after(c, 0);
}

FAULT(collective, startall_refuses_later_persistent_allreduce, 91, "6.13",
      "MPI_Startall fails if a persistent allreduce follows another request in its array")
{
    if (fires(is_intra(c, ALLREDUCE, PERSISTENT) && has_data(c->receive)))
        fail_unless_first(c);
}

FAULT(collective, persistent_gatherv_runs_out_of_requests, 109, "6.13.3",
      "On three or more ranks, a persistent MPI_Gatherv fails after 1000 starts")
{
    if (fires(is_intra(c, GATHERV, PERSISTENT) && c->ranks > 2))
        fail_after(c, 1000);
}

FAULT(collective, empty_persistent_alltoall_has_no_start, 112, "6.13.6",
      "The request of an MPI_Alltoall_init of no bytes can't be started")
{
    if (fires(is_intra(c, ALLTOALL, PERSISTENT) && !has_data(c->receive)))
        fail_after(c, 0);
}

FAULT(collective, lone_persistent_reduce_scatter_copies_once, 113, "6.13.10",
      "On one rank, MPI_Reduce_scatter_init reads its input when the request is made, not at a "
      "start")
{
    if (!is_intra(c, REDUCE_SCATTER, PERSISTENT) || c->ranks != 1 || c->in_place ||
        !c->receive.counts)
        return;
    data input = part_of(c->send, 0, c->receive.counts[0]);
    if (!fires(has_data(input) && is_compact(input)))
        return;
    c->send = input;
    freeze_after(c, 0);
}

FAULT(collective, empty_persistent_reduction_cannot_be_restarted, 142, "6.13",
      "The request of an MPI_Reduce_init or MPI_Allreduce_init of 0 elements isn't persistent: its "
      "second start fails")
{
    if (fires((is_intra(c, REDUCE, PERSISTENT) || is_intra(c, ALLREDUCE, PERSISTENT)) &&
              c->receive.count == 0))
        fail_after(c, 1);
}

FAULT(collective, short_persistent_gather_copies_inner_rank_at_init, 166, "6.13.3",
      "In a persistent gather of under 1 KiB each, a rank at an even distance from the root sends "
      "what its buffer held at initialisation")
{
    if (fires(is_intra(c, GATHER, PERSISTENT) && !c->is_root && c->root >= 0 &&
              (c->rank - c->root + c->ranks) % c->ranks % 2 == 0 && has_data(c->send) &&
              bytes_of(c->send) < KIB && is_compact(c->send)))
        freeze_after(c, 0);
}

FAULT(collective, persistent_gather_of_one_element_sends_value_from_init, 178, "6.13.3",
      "Non-roots of a persistent gather of one element send the value it had at MPI_Gather_init")
{
    if (fires(is_intra(c, GATHER, PERSISTENT) && !c->is_root && is_predefined(c->send) &&
              c->send.count == 1))
        freeze_after(c, 0);
}
