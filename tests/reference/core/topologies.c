#include "scenario.h"

#define DIMS(nodes, ndims, given, ...)                                                             \
    do {                                                                                           \
        int dims[40] = {0, given};                                                                 \
        MPI_Dims_create(nodes, ndims, dims);                                                       \
        INTS(dims, __VA_ARGS__);                                                                   \
    } while (0)

SCENARIO(balanced_dimensions, 1)
{
    DIMS(6, 2, 0, 3, 2);
    DIMS(7, 2, 0, 7, 1);
    DIMS(6, 3, 3, 2, 3, 1);
    DIMS(72, 2, 0, 9, 8);
    DIMS(360, 3, 0, 9, 8, 5);
    DIMS(1, 0, 0, 0);
    DIMS(12, 40, 0, 3, 2, 2, 1);
    DIMS(2147483647, 2, 0, 2147483647, 1);
}

SCENARIO(cartesian, 7)
{
    MPI_Comm grid, row;
    int own, found[6], left_out, kind;
    MPI_Cart_create(WORLD, 2, (int[]){2, 3}, (int[]){0, 5}, 1, &grid);
    MPI_Allreduce(&(int){grid == MPI_COMM_NULL}, &left_out, 1, MPI_INT, MPI_SUM, WORLD);
    EQUAL(left_out, 1);
    if (grid == MPI_COMM_NULL)
        return;
    MPI_Comm_rank(grid, &own);
    MPI_Cart_get(grid, 2, found, found + 2, found + 4);
    INTS(found, 2, 3, 0, 1, own / 3, own % 3);
    MPI_Cart_coords(grid, 5, 2, found);
    MPI_Cart_rank(grid, (int[]){1, -5}, found + 2);
    INTS(found, 1, 2, 4);
    MPI_Cart_shift(grid, 0, 1, found, found + 1);
    INTS(found, own < 3 ? MPI_PROC_NULL : own - 3, own < 3 ? own + 3 : MPI_PROC_NULL);
    MPI_Cart_shift(grid, 1, -4, found, found + 1);
    INTS(found, (int[]){1, 2, 0, 4, 5, 3}[own], (int[]){2, 0, 1, 5, 3, 4}[own]);

    MPI_Cart_sub(grid, (int[]){0, 1}, &row);
    MPI_Cart_get(row, 1, found, found + 1, found + 2);
    MPI_Allreduce(&own, found + 3, 1, MPI_INT, MPI_SUM, row);
    INTS(found, 3, 1, own % 3, own < 3 ? 3 : 12);
    MPI_Comm_free(&row);
    MPI_Cart_sub(grid, (int[]){0, 0}, &row);
    MPI_Cartdim_get(row, found);
    MPI_Comm_size(row, found + 1);
    INTS(found, 0, 1);
    MPI_Comm_free(&row);
    MPI_Comm_split(grid, 0, 0, &row);
    MPI_Topo_test(row, &kind);
    EQUAL(kind, MPI_UNDEFINED);
    MPI_Comm_free(&row);
    MPI_Comm_free(&grid);
}

SCENARIO(graph, 4)
{
    MPI_Comm made, copy;
    int found[10], own;
    MPI_Graph_create(WORLD, 4, (int[]){2, 3, 4, 6}, (int[]){3, 1, 0, 3, 0, 2}, 1, &made);
    MPI_Comm_dup(made, &copy);
    MPI_Comm_free(&made);
    MPI_Graphdims_get(copy, found, found + 1);
    INTS(found, 4, 6);
    MPI_Graph_get(copy, 4, 6, found, found + 4);
    INTS(found, 2, 3, 4, 6, 3, 1, 0, 3, 0, 2);
    MPI_Graph_neighbors_count(copy, 3, found);
    MPI_Graph_neighbors(copy, 3, 2, found + 1);
    INTS(found, 2, 0, 2);
    MPI_Comm_rank(copy, &own);
    MPI_Neighbor_allgather(&own, 1, MPI_INT, found, 1, MPI_INT, copy);
    EQUAL(found[0], ((int[]){3, 0, 3, 0})[own]);
    MPI_Comm_free(&copy);
    MPI_Graph_create(WORLD, 0, NULL, NULL, 0, &made);
    CHECK(made == MPI_COMM_NULL);
}

SCENARIO(edges_declared_by_a_third_rank, 4)
{
    MPI_Comm made;
    int own, counts[3], sources[3], weights[3], targets[3], target_weights[3], got[3], sum = 0;
    MPI_Dist_graph_create(WORLD, rank == 3 ? 2 : 0, (int[]){0, 1}, (int[]){2, 1}, (int[]){1, 1, 1},
                          rank == 3 ? (int[]){5, 6, 7} : MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, 1,
                          &made);
    MPI_Comm_rank(made, &own);
    MPI_Dist_graph_neighbors_count(made, counts, counts + 1, counts + 2);
    INTS(counts, own == 1 ? 3 : 0, own < 2 ? 2 - own : 0, 1);
    MPI_Dist_graph_neighbors(made, 3, sources, weights, 3, targets, target_weights);
    MPI_Neighbor_allgather(&own, 1, MPI_INT, got, 1, MPI_INT, made);
    for (int i = 0; i < counts[0]; i++) {
        EQUAL(got[i], sources[i]);
        EQUAL(sources[i], weights[i] == 7);
        sum += weights[i];
    }
    EQUAL(sum, own == 1 ? 18 : 0);
    MPI_Comm_free(&made);
}
