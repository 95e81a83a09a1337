/* Whether a library notices a bad argument, and by which class. It needn't, so all are advisory. */
#include "fencepost.h"

static MPI_Comm make_line(fp_case *t)
{
    int size = fp_world_size(t), periodic = 0;
    MPI_Comm line;
    FP_CALL(MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &line));
    return fp_adopt_comm(t, line).handle;
}

FP_TEST(errors, cart_query_without_topology, "8.5.5", .cases = 1, .advisory = true)
{
    int ndims;
    FP_EXPECT_ERROR(t, MPI_ERR_TOPOLOGY, FP_TRY(MPI_Cartdim_get(MPI_COMM_WORLD, &ndims)));
}

FP_TEST(errors, graph_query_of_grid, "8.5.5", .cases = 1, .advisory = true)
{
    MPI_Comm line = make_line(t);
    int nodes, edges;
    FP_EXPECT_ERROR(t, MPI_ERR_TOPOLOGY, FP_TRY(MPI_Graphdims_get(line, &nodes, &edges)));
}

FP_TEST(errors, dist_graph_query_of_grid, "8.5.5", .cases = 1, .advisory = true)
{
    MPI_Comm line = make_line(t);
    int in, out, weighted;
    FP_EXPECT_ERROR(t, MPI_ERR_TOPOLOGY,
                    FP_TRY(MPI_Dist_graph_neighbors_count(line, &in, &out, &weighted)));
}

FP_TEST(errors, exchange_without_topology, "8.6", .cases = 1, .advisory = true)
{
    int sent = 0, *got = fp_alloc(t, (size_t)fp_world_size(t), sizeof *got);
    FP_EXPECT_ERROR(
        t, MPI_ERR_TOPOLOGY,
        FP_TRY(MPI_Neighbor_allgather(&sent, 1, MPI_INT, got, 1, MPI_INT, MPI_COMM_WORLD)));
}

FP_TEST(errors, rank_beyond_grid, "8.5.5", .cases = 1, .advisory = true)
{
    MPI_Comm line = make_line(t);
    int coordinate;
    FP_EXPECT_ERROR(t, MPI_ERR_RANK,
                    FP_TRY(MPI_Cart_coords(line, fp_world_size(t), 1, &coordinate)));
}

FP_TEST(errors, dims_that_do_not_divide, "8.5.2", .cases = 1, .advisory = true)
{
    int dims[] = {0, 4};
    FP_EXPECT_ERROR(t, MPI_ERR_DIMS, FP_TRY(MPI_Dims_create(10, 2, dims)));
}

FP_TEST(errors, negative_dimension, "8.5.2", .cases = 1, .advisory = true)
{
    int dims[] = {0, -2};
    FP_EXPECT_ERROR(t, MPI_ERR_DIMS, FP_TRY(MPI_Dims_create(4, 2, dims)));
}
