#include "collectives/planning.h"

#include "topologies/topology.h"

enum { READ, WRITTEN };

static ref_buffer nothing(void)
{
    return (ref_buffer){.type = ref_type_predefined(MPI_BYTE)};
}

static int get_buffer(const void *base, MPI_Count count, MPI_Datatype type, int use,
                      ref_buffer *buffer)
{
    return use == WRITTEN ? ref_buffer_get_writable((void *)base, count, type, buffer)
                          : ref_buffer_get(base, count, type, buffer);
}

static int get_single(const ref_side *side, int use, ref_blocks *blocks)
{
    blocks->count = 1;
    return get_buffer(side->base, side->count, side->type, use, &blocks->only);
}

static int get_block(const ref_side *side, int index, int use, ref_buffer *block)
{
    bool equal = side->shape == REF_EQUAL_BLOCKS, typed = side->shape == REF_TYPED_BLOCKS;
    MPI_Count count = equal ? side->count : ref_number(side->counts, index);
    if (typed && count == 0)
        return MPI_SUCCESS; /* libraries don't look at the type */
    MPI_Datatype handle = typed ? side->types[index] : side->type;
    ref_type *type;
    REF_TRY(ref_type_get_committed(handle, count, &type));
    if (count == 0 || type->size == 0)
        return MPI_SUCCESS;
    MPI_Count place = equal ? index * count : ref_number(side->displacements, index);
    const void *base = ref_address(side->base, (MPI_Aint)(typed ? place : place * type->extent));
    /* A displacement from MPI_BOTTOM may happen to equal MPI_IN_PLACE. */
    REF_TRY(get_buffer(base == MPI_IN_PLACE ? MPI_BOTTOM : base, count, handle, use, block));
    block->base = (void *)base;
    return MPI_SUCCESS;
}

/* The block for a neighbor that is MPI_PROC_NULL is left empty. */
static int get_several(const ref_side *side, int count, const ref_edge *edges, int use,
                       ref_blocks *blocks)
{
    REF_REQUIRE(side->base != MPI_IN_PLACE, MPI_ERR_BUFFER, "6.2.1",
                "MPI_IN_PLACE is not allowed here");
    REF_REQUIRE(count == 0 || side->shape == REF_EQUAL_BLOCKS ||
                    (side->counts.values && side->displacements.values &&
                     (side->types || side->shape != REF_TYPED_BLOCKS)),
                MPI_ERR_ARG, "2.3", "an array of counts, displacements or types is NULL");
    blocks->count = count;
    blocks->several = ref_allocate((size_t)count * sizeof *blocks->several);
    for (int i = 0; i < count; i++) {
        blocks->several[i] = nothing();
        if (!edges || edges[i].peer != MPI_PROC_NULL)
            REF_TRY(get_block(side, i, use, &blocks->several[i]));
    }
    return MPI_SUCCESS;
}

static bool in_place(const ref_plan *plan, const void *buffer)
{
    return buffer == MPI_IN_PLACE && !plan->comm->remote;
}

typedef struct {
    bool is_root;
    bool is_member; /* of the group that the root sends to or receives from */
} role;

static int get_role(ref_plan *plan, ref_pattern pattern, int root, role *role)
{
    const ref_comm *comm = plan->comm;
    plan->pattern = pattern;
    role->is_member = !comm->remote || (root != MPI_ROOT && root != MPI_PROC_NULL);
    REF_REQUIRE(!role->is_member || (root >= 0 && root < comm->peers), MPI_ERR_ROOT, "6.1",
                "the root %d is not among %d ranks", root, comm->peers);
    if (root != MPI_PROC_NULL)
        plan->root_seat = root == MPI_ROOT ? comm->seat : comm->first_peer + root;
    role->is_root = plan->root_seat == comm->seat;
    return MPI_SUCCESS;
}

int ref_plan_bcast(ref_plan *plan, const ref_side *data, int root)
{
    role role;
    REF_TRY(get_role(plan, REF_FROM_ROOT, root, &role));
    if (role.is_root)
        return get_single(data, READ, &plan->sent);
    return role.is_member ? get_single(data, WRITTEN, &plan->received) : MPI_SUCCESS;
}

int ref_plan_gather(ref_plan *plan, const ref_side *send, const ref_side *receive, int root)
{
    role role;
    REF_TRY(get_role(plan, REF_TO_ROOT, root, &role));
    plan->keeps_own = role.is_root && in_place(plan, send->base);
    if (role.is_root)
        REF_TRY(get_several(receive, plan->comm->peers, NULL, WRITTEN, &plan->received));
    if (plan->keeps_own)
        plan->received.several[root] = nothing();
    else if (role.is_member)
        return get_single(send, READ, &plan->sent);
    return MPI_SUCCESS;
}

int ref_plan_scatter(ref_plan *plan, const ref_side *send, const ref_side *receive, int root)
{
    role role;
    REF_TRY(get_role(plan, REF_FROM_ROOT, root, &role));
    plan->personal = true;
    if (role.is_root)
        REF_TRY(get_several(send, plan->comm->peers, NULL, READ, &plan->sent));
    if (role.is_root && in_place(plan, receive->base))
        plan->sent.several[root] = nothing();
    else if (role.is_member)
        return get_single(receive, WRITTEN, &plan->received);
    return MPI_SUCCESS;
}

int ref_plan_allgather(ref_plan *plan, const ref_side *send, const ref_side *receive)
{
    plan->pattern = REF_FROM_ALL;
    plan->keeps_own = in_place(plan, send->base);
    REF_TRY(get_several(receive, plan->comm->peers, NULL, WRITTEN, &plan->received));
    if (!plan->keeps_own)
        return get_single(send, READ, &plan->sent);
    ref_buffer *own = &plan->received.several[plan->comm->rank];
    plan->sent = (ref_blocks){.count = 1, .only = *own};
    *own = nothing();
    return MPI_SUCCESS;
}

int ref_plan_alltoall(ref_plan *plan, const ref_side *send, const ref_side *receive)
{
    plan->pattern = REF_FROM_ALL;
    plan->personal = true;
    plan->irregular = receive->shape != REF_EQUAL_BLOCKS;
    plan->replaces = in_place(plan, send->base);
    REF_TRY(get_several(receive, plan->comm->peers, NULL, WRITTEN, &plan->received));
    return get_several(plan->replaces ? receive : send, plan->comm->peers, NULL, READ, &plan->sent);
}

int ref_plan_neighbors(ref_plan *plan, const ref_side *send, const ref_side *receive, bool personal)
{
    const ref_topology *topology = plan->comm->context->topology;
    REF_REQUIRE(topology, MPI_ERR_TOPOLOGY, "8.6", "the communicator has no topology");
    REF_REQUIRE(topology->paired, MPI_ERR_TOPOLOGY, "8.6", "the graph is not symmetric");
    plan->pattern = REF_FROM_NEIGHBORS;
    plan->personal = personal;
    plan->irregular = true;
    ref_neighbors sources = ref_topology_sources(topology, plan->comm->rank);
    ref_neighbors targets = ref_topology_destinations(topology, plan->comm->rank);
    REF_TRY(get_several(receive, sources.count, sources.edges, WRITTEN, &plan->received));
    if (personal)
        return get_several(send, targets.count, targets.edges, READ, &plan->sent);
    for (int i = 0; i < targets.count; i++)
        if (targets.edges[i].peer != MPI_PROC_NULL)
            return get_single(send, READ, &plan->sent);
    return get_several(send, 0, NULL, READ, &plan->sent);
}

static int get_operation(ref_plan *plan, const ref_operands *operands, MPI_Count count)
{
    plan->operand_count = count;
    REF_TRY(ref_type_get_committed(operands->type, count, &plan->operand_type));
    return ref_op_get_for_reduction(operands->op, plan->operand_type, &plan->op);
}

static int get_result(ref_plan *plan, const ref_operands *operands, MPI_Count count)
{
    plan->received.count = 1;
    plan->replaces = in_place(plan, operands->sendbuf);
    return ref_buffer_get_writable(operands->recvbuf, count, operands->type, &plan->received.only);
}

static int get_operand(ref_plan *plan, const ref_operands *operands, bool from_result)
{
    plan->sent.count = 1;
    return ref_buffer_get(from_result ? operands->recvbuf : operands->sendbuf, plan->operand_count,
                          operands->type, &plan->sent.only);
}

int ref_plan_reduce(ref_plan *plan, const ref_operands *operands, int root)
{
    role role;
    REF_TRY(get_role(plan, REF_TO_ROOT, root, &role));
    if (role.is_root || role.is_member)
        REF_TRY(get_operation(plan, operands, operands->count));
    if (role.is_root)
        REF_TRY(get_result(plan, operands, operands->count));
    return role.is_member ? get_operand(plan, operands, plan->replaces) : MPI_SUCCESS;
}

int ref_plan_allreduce(ref_plan *plan, const ref_operands *operands)
{
    plan->pattern = REF_FROM_ALL;
    REF_TRY(get_operation(plan, operands, operands->count));
    REF_TRY(get_result(plan, operands, operands->count));
    return get_operand(plan, operands, plan->replaces);
}

int ref_plan_reduce_scatter(ref_plan *plan, const ref_operands *operands, bool equal_shares)
{
    const ref_comm *comm = plan->comm;
    plan->pattern = REF_FROM_ALL;
    REF_REQUIRE(equal_shares || operands->shares.values, MPI_ERR_ARG, "2.3",
                "the array of counts is NULL");
    MPI_Count total = 0, own = 0;
    for (int rank = 0; rank < comm->size; rank++) {
        MPI_Count share = equal_shares ? operands->count : ref_number(operands->shares, rank);
        if (rank == comm->rank) {
            plan->result_start = total;
            own = share;
        }
        REF_REQUIRE(share >= 0 && !__builtin_add_overflow(total, share, &total), MPI_ERR_COUNT,
                    "6.10", "the count for rank %d is %lld", rank, share);
        plan->shares_hash = (plan->shares_hash + (uint64_t)share + 1) * 0x9e3779b97f4a7c15U;
    }
    REF_TRY(get_operation(plan, operands, total));
    REF_TRY(get_result(plan, operands, own));
    return get_operand(plan, operands, plan->replaces);
}

int ref_plan_scan(ref_plan *plan, const ref_operands *operands, bool exclusive)
{
    REF_REQUIRE(!plan->comm->remote, MPI_ERR_COMM, "6.11",
                "a scan doesn't take an intercommunicator");
    plan->pattern = REF_FROM_LOWER_RANKS;
    plan->exclusive = exclusive;
    REF_TRY(get_operation(plan, operands, operands->count));
    if (!exclusive || plan->comm->rank > 0)
        REF_TRY(get_result(plan, operands, operands->count));
    return get_operand(plan, operands, in_place(plan, operands->sendbuf));
}
