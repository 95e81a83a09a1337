/* The rules of collectives and topologies. */
#include "pairs.h"

static int in[8], out[8];

static bool deviates(void)
{
    return broken && rank == 1;
}

PAIR(different_collectives, 2, "mismatched collectives")
{
    if (deviates())
        MPI_Barrier(MPI_COMM_WORLD); // blamed
    else
        MPI_Bcast(in, 1, MPI_INT, 0, MPI_COMM_WORLD); // blamed
}

PAIR(blocking_meets_nonblocking, 2, "mismatched collectives")
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (deviates())
        MPI_Barrier(MPI_COMM_WORLD); // blamed
    else
        MPI_Ibarrier(MPI_COMM_WORLD, &request); // blamed
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

PAIR(fence_meets_free, 2, "mismatched collectives")
{
    open_window();
    if (!deviates())
        MPI_Win_fence(0, win); // blamed
    MPI_Win_free(&win);        // blamed
}

PAIR(different_flavours, 2, "mismatched collectives")
{
    if (deviates())
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win); // blamed
    else
        MPI_Win_create(in, 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win); // blamed
}

PAIR(different_roots, 3, "the root")
{
    MPI_Bcast(in, 1, MPI_INT, deviates() ? 1 : 0, MPI_COMM_WORLD); // blamed
}

PAIR(different_operations, 3, "mismatched collectives")
{
    MPI_Exscan(in, out, 1, MPI_INT, deviates() ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD); // blamed
}

PAIR(different_counts, 3, "§6.")
{
    MPI_Allreduce(in, out, deviates() ? 1 : 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // blamed
}

PAIR(different_types, 3, "§6.")
{
    MPI_Gather(in, 1, deviates() ? MPI_FLOAT : MPI_INT, out, 1, MPI_INT, 0, // blamed
               MPI_COMM_WORLD);
}

PAIR(shorter_broadcast, 2, "§6.")
{
    MPI_Bcast(in, deviates() ? 3 : 2, MPI_INT, 0, MPI_COMM_WORLD); // blamed
}

PAIR(root_out_of_range, 2, "MPI_ERR_ROOT")
{
    MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, broken ? 2 : 1, MPI_COMM_WORLD); // blamed
}

PAIR(reduction_of_characters, 2, "MPI_ERR_OP")
{
    MPI_Scan(in, out, 1, broken ? MPI_CHAR : MPI_INT8_T, MPI_SUM, MPI_COMM_WORLD); // blamed
}

PAIR(reduction_of_derived_type, 2, "MPI_ERR_OP")
{
    MPI_Datatype type;
    MPI_Type_contiguous(1, MPI_INT, &type);
    type = committed(type);
    MPI_Allreduce(in, out, 1, broken ? type : MPI_INT, MPI_SUM, MPI_COMM_WORLD); // blamed
}

PAIR(send_and_receive_buffers_alias, 2, "MPI_ERR_BUFFER")
{
    MPI_Allreduce(broken ? out : MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // blamed
}

PAIR(gathered_blocks_overlap, 2, "overlap")
{
    int counts[] = {2, 2}, places[] = {0, broken ? 1 : 2};
    MPI_Gatherv(in, 2, MPI_INT, out, counts, places, MPI_INT, 0, MPI_COMM_WORLD); // blamed
}

PAIR(edge_to_no_rank, 2, "MPI_ERR_RANK")
{
    MPI_Comm graph;
    int to = broken ? size : size - 1;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &to, &one, MPI_INFO_NULL, 0, // blamed
                          &graph);
    MPI_Comm_free(&graph);
}

PAIR(edge_known_to_one_end, 2, "§8.5.4")
{
    MPI_Comm graph;
    int other = 1 - rank;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, !deviates(), &other, &one, 1, // blamed
                                   &other, &one, MPI_INFO_NULL, 0, &graph);
    MPI_Comm_free(&graph);
}

PAIR(grid_larger_than_communicator, 2, "§8.5.1")
{
    MPI_Comm grid;
    int extent = size + broken;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &extent, &one, 0, &grid); // blamed
    MPI_Comm_free(&grid);
}

PAIR(neighbours_without_topology, 2, "MPI_ERR_TOPOLOGY")
{
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &one, 0, &ring);
    MPI_Comm comm = broken ? MPI_COMM_WORLD : ring;
    MPI_Neighbor_allgather(in, 1, MPI_INT, out, 1, MPI_INT, comm); // blamed
    MPI_Comm_free(&ring);
}
