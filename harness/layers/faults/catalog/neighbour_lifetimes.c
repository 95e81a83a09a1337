/* Neighbourhood collectives that fail if a type or communicator is freed while they are pending. */
#include "../lifetimes.h"
#include "../neighbourhoods.h"

#define AREA "topo"

FAULT(collective, exchange_does_not_keep_its_send_type, 9, "5.1.9",
      "MPI_Ineighbor_alltoallv fails if its send type is freed before it completes")
{
    if (fires(c->kind == NEIGHBOR_ALLTOALLV && c->form == NONBLOCKING && c->destinations > 0 &&
              is_derived(c->send) && bytes_of(block_of(c->send, 0)) > 0))
        perform_without_keeping(c, c->send.type, MPI_OP_NULL);
}

FAULT(collective, gather_does_not_keep_its_receive_type, 14, "5.1.9",
      "MPI_Ineighbor_allgather fails if its receive type is freed before it completes")
{
    if (fires(c->kind == NEIGHBOR_ALLGATHER && c->form == NONBLOCKING && c->sources > 0 &&
              is_derived(c->receive) && bytes_of(c->receive) > 0))
        perform_without_keeping(c, c->receive.type, MPI_OP_NULL);
}

FAULT(collective, types_are_kept_for_each_rank, 20, "5.1.9",
      "With more sources than ranks, MPI_Ineighbor_alltoallw doesn't keep its last receive type")
{
    if (c->kind != NEIGHBOR_ALLTOALLW || c->form != NONBLOCKING || c->sources <= c->ranks)
        return;
    data last = block_of(c->receive, c->sources - 1);
    bool is_kept = false;
    for (int i = 0; i < c->ranks; i++)
        is_kept |= c->receive.types[i] == last.type;
    if (fires(!is_kept && last.count > 0 && is_derived(last)))
        perform_without_keeping(c, last.type, MPI_OP_NULL);
}

FAULT(collective, neighbour_gather_does_not_keep_its_topology, 25, "7.4.3",
      "MPI_Ineighbor_allgatherv fails if its communicator is freed before it completes")
{
    if (fires(c->kind == NEIGHBOR_ALLGATHERV && c->form == NONBLOCKING && c->ranks > 1 &&
              c->destinations > 0 && bytes_of(c->send) > 0))
        perform_without_keeping_communicator(c);
}

static bool is_among_first_types(const collective *c, MPI_Datatype type)
{
    for (int i = 0; i < c->ranks; i++)
        if ((i < c->sources && c->receive.types[i] == type) ||
            (i < c->destinations && c->send.types[i] == type))
            return true;
    return false;
}

static MPI_Datatype find_late_type(const collective *c, data side, int blocks)
{
    for (int i = c->ranks; i < blocks; i++)
        if (side.counts[i] > 0 && is_derived(block_of(side, i)) &&
            !is_among_first_types(c, side.types[i]))
            return side.types[i];
    return MPI_DATATYPE_NULL;
}

FAULT(collective, ineighbor_alltoallw_keeps_only_a_type_per_rank, 40, "5.1.9",
      "MPI_Ineighbor_alltoallw fails if a type at an index past the last rank is freed meanwhile")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING))
        return;
    MPI_Datatype type = find_late_type(c, c->receive, c->sources);
    if (type == MPI_DATATYPE_NULL)
        type = find_late_type(c, c->send, c->destinations);
    if (fires(type != MPI_DATATYPE_NULL))
        perform_without_keeping(c, type, MPI_OP_NULL);
}

FAULT(collective, ialltoallw_does_not_keep_receive_type, 70, "5.1.9",
      "MPI_Ineighbor_alltoallw fails at completion if the program has freed its first derived "
      "receive type meanwhile")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING))
        return;
    int derived = find_received(c, is_derived);
    if (fires(derived >= 0))
        perform_without_keeping(c, c->receive.types[derived], MPI_OP_NULL);
}

FAULT(collective, pending_allgatherv_drops_send_type, 89, "5.1.9",
      "MPI_Ineighbor_allgatherv fails if its derived send type is freed before it is complete")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, NONBLOCKING) && has_data(c->send) &&
              is_derived(c->send) && has_real_destination(c)))
        perform_without_keeping(c, c->send.type, MPI_OP_NULL);
}

FAULT(collective, large_block_to_self_drops_communicator, 90, "7.4.3",
      "MPI_Ineighbor_alltoall with a block of 256 KiB or more from the rank itself fails if the "
      "communicator is freed before it is complete")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, NONBLOCKING) &&
              bytes_of(c->receive) >= 256 * KIB && find_loop(c, 0) >= 0))
        perform_without_keeping_communicator(c);
}

FAULT(collective, nonblocking_uneven_gather_forgets_receive_type, 98, "5.1.9",
      "MPI_Ineighbor_allgatherv fails at completion if its derived receive type was freed while it "
      "was pending")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, NONBLOCKING) && is_derived(c->receive) &&
              find_block_from_another(c) >= 0))
        perform_without_keeping(c, c->receive.type, MPI_OP_NULL);
}

FAULT(collective, large_derived_loop_needs_its_freed_communicator, 167, "7.4.3",
      "MPI_Ineighbor_alltoall with a derived block of 64 KiB or more from the rank itself fails if "
      "its communicator is freed while it is pending")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALL, NONBLOCKING) &&
              bytes_of(c->receive) >= 64 * KIB && is_derived(c->receive) && find_loop(c, 0) >= 0))
        perform_without_keeping_communicator(c);
}
