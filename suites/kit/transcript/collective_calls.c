/* The collectives, in all their forms. */
#include "wrapper.h"

static long own_size(MPI_Comm comm)
{
    int size = 0;
    PMPI_Comm_size(comm, &size);
    return size;
}

static long peers(MPI_Comm comm)
{
    int is_inter = 0, size = (int)own_size(comm);
    PMPI_Comm_test_inter(comm, &is_inter);
    if (is_inter)
        PMPI_Comm_remote_size(comm, &size);
    return size;
}

/* Elsewhere than at the root, the arrays needn't be there to read. */
static long roots_peers(int root, MPI_Comm comm)
{
    int is_inter = 0, rank = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_rank(comm, &rank);
    return root == (is_inter ? MPI_ROOT : rank) ? peers(comm) : 0;
}

static long degree(MPI_Comm comm, bool incoming)
{
    int kind = MPI_UNDEFINED, rank = 0, in = 0, out = 0, weighted;
    PMPI_Topo_test(comm, &kind);
    PMPI_Comm_rank(comm, &rank);
    if (kind == MPI_CART)
        PMPI_Cartdim_get(comm, &in);
    else if (kind == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, &in);
    else if (kind == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    return kind == MPI_CART ? 2L * in : incoming || kind == MPI_GRAPH ? in : out;
}

/* clang-format off */
#define INS(comm) degree(comm, true)
#define OUTS(comm) degree(comm, false)
#define SEND(count, length, type) DATA(send, length, type), NUMBER(count), TYPE
#define RECV(count, length, type) UPDATED(recv, length, type), NUMBER(count), TYPE
#define BLOCKS(side, count, displacement, n) \
    NUMBERS(count, side##_counts, n), NUMBERS(displacement, side##_displs, n)
/* Such buffers are found only if they are the kit's. */
#define SEND_V(C, D, n, type) DATA(send, 1, type), BLOCKS(send, C, D, n), TYPE
#define RECV_V(C, D, n, type) UPDATED(recv, 1, type), BLOCKS(recv, C, D, n), TYPE
#define FIRST(types, n) (types) && (n) > 0 ? (types)[0] : MPI_DATATYPE_NULL
#define SEND_W(C, D, n) DATA(send, 1, FIRST(a3, n)), BLOCKS(send, C, D, n), TYPES(send_types, n)
#define RECV_W(C, D, n) \
    UPDATED(recv, 1, FIRST(a7, n)), BLOCKS(recv, C, D, n), TYPES(recv_types, n)
#define REDUCED(C, n) DATA(send, n, a3), UPDATED(recv, a2, a3), NUMBER(C), TYPE, OP

#define FORMS(blocking, nonblocking, c, ...) \
    WRAP(blocking##c, __VA_ARGS__) \
    WRAP(nonblocking##c, __VA_ARGS__, NEW_REQUEST) \
    WRAP(blocking##_init##c, __VA_ARGS__, INFO, NEW_REQUEST)

/* C is the type of a count, and D that of a displacement. */
#define WRAP_COLLECTIVES(c, C, D) \
    FORMS(Bcast, Ibcast, c, UPDATED(data, a1, a2), NUMBER(C), TYPE, RANK, COMM) \
    FORMS(Gather, Igather, c, SEND(C, a1, a2), RECV(C, a4 * roots_peers(a6, a7), a5), RANK, COMM) \
    FORMS(Gatherv, Igatherv, c, SEND(C, a1, a2), RECV_V(C, D, roots_peers(a7, a8), a6), RANK, \
          COMM) \
    FORMS(Scatter, Iscatter, c, SEND(C, a1 * roots_peers(a6, a7), a2), RECV(C, a4, a5), RANK, \
          COMM) \
    FORMS(Scatterv, Iscatterv, c, SEND_V(C, D, roots_peers(a7, a8), a3), RECV(C, a5, a6), RANK, \
          COMM) \
    FORMS(Allgather, Iallgather, c, SEND(C, a1, a2), RECV(C, a4 * peers(a6), a5), COMM) \
    FORMS(Allgatherv, Iallgatherv, c, SEND(C, a1, a2), RECV_V(C, D, peers(a7), a6), COMM) \
    FORMS(Alltoall, Ialltoall, c, SEND(C, a1 * peers(a6), a2), RECV(C, a4 * peers(a6), a5), COMM) \
    FORMS(Alltoallv, Ialltoallv, c, SEND_V(C, D, peers(a8), a3), RECV_V(C, D, peers(a8), a7), \
          COMM) \
    FORMS(Alltoallw, Ialltoallw, c, SEND_W(C, D, peers(a8)), RECV_W(C, D, peers(a8)), COMM) \
    FORMS(Reduce, Ireduce, c, REDUCED(C, a2), RANK, COMM) \
    FORMS(Allreduce, Iallreduce, c, REDUCED(C, a2), COMM) \
    FORMS(Scan, Iscan, c, REDUCED(C, a2), COMM) \
    FORMS(Exscan, Iexscan, c, REDUCED(C, a2), COMM) \
    FORMS(Reduce_scatter_block, Ireduce_scatter_block, c, REDUCED(C, a2 * own_size(a5)), COMM) \
    FORMS(Reduce_scatter, Ireduce_scatter, c, DATA(send, 1, a3), UPDATED(recv, 1, a3), \
          NUMBERS(C, counts, own_size(a5)), TYPE, OP, COMM) \
    FORMS(Neighbor_allgather, Ineighbor_allgather, c, SEND(C, a1, a2), RECV(C, a4 * INS(a6), a5), \
          COMM) \
    FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, c, SEND(C, a1, a2), \
          RECV_V(C, D, INS(a7), a6), COMM) \
    FORMS(Neighbor_alltoall, Ineighbor_alltoall, c, SEND(C, a1 * OUTS(a6), a2), \
          RECV(C, a4 * INS(a6), a5), COMM) \
    FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, c, SEND_V(C, D, OUTS(a8), a3), \
          RECV_V(C, D, INS(a8), a7), COMM) \
    FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, c, SEND_W(C, MPI_Aint, OUTS(a8)), \
          RECV_W(C, MPI_Aint, INS(a8)), COMM) \
    WRAP(Reduce_local##c, REDUCED(C, a2))

FORMS(Barrier, Ibarrier, , COMM)
WRAP_COLLECTIVES(, int, int)
WRAP_COLLECTIVES(_c, MPI_Count, MPI_Aint)

WRAP(Op_create, IGNORED(MPI_User_function *, int), INT, MADE(MPI_Op, op))
WRAP(Op_create_c, IGNORED(MPI_User_function_c *, MPI_Count), INT, MADE(MPI_Op, op))
WRAP(Op_commutative, OP, ANSWER(commutes, truth))
WRAP(Op_free, CHANGED(MPI_Op))
/* clang-format on */
