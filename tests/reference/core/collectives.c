#include "scenario.h"

/* Runs the statements once for each form that CALL can take. */
#define IN_EACH_FORM for (form = 0; form < 3; form++)

static int form;

#define CALL(blocking, nonblocking, ...)                                                           \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        if (form == 0) {                                                                           \
            MPI_##blocking(__VA_ARGS__);                                                           \
        } else if (form == 1) {                                                                    \
            MPI_##nonblocking(__VA_ARGS__, &request);                                              \
            for (int done = 0; !done;)                                                             \
                MPI_Test(&request, &done, MPI_STATUS_IGNORE);                                      \
        } else {                                                                                   \
            MPI_##blocking##_init(__VA_ARGS__, MPI_INFO_NULL, &request);                           \
            rank % 2 ? MPI_Start(&request) : MPI_Startall(1, &request);                            \
            MPI_Wait(&request, MPI_STATUS_IGNORE);                                                 \
            MPI_Request_free(&request);                                                            \
        }                                                                                          \
    } while (0)

SCENARIO(rooted, 3)
{
    IN_EACH_FORM
    {
        int value = 10 + rank, all[5] = {0}, counts[] = {1, 0, 1}, places[] = {4, 9, 1};
        CALL(Gather, Igather, &value, 1, MPI_INT, rank == 1 ? all : NULL, 1, MPI_INT, 1, WORLD);
        if (rank == 1)
            INTS(all, 10, 11, 12, 0);
        CALL(Gatherv, Igatherv, &value, counts[rank], MPI_INT, all, counts, places, MPI_INT, 2,
             WORLD);
        if (rank == 2)
            INTS(all, 0, 12, 0, 0, 10);
        CALL(Scatter, Iscatter, all + 2, 1, MPI_INT, &value, 1, MPI_INT, 2, WORLD);
        EQUAL(value, BY_RANK(0, 0, 10));
        CALL(Scatterv, Iscatterv, all, counts, places, MPI_INT, &value, counts[rank], MPI_INT, 2,
             WORLD);
        EQUAL(value, BY_RANK(10, 0, 12));
        CALL(Bcast, Ibcast, &value, 1, MPI_INT, 2, WORLD);
        EQUAL(value, 12);
        CALL(Barrier, Ibarrier, WORLD);
    }
}

SCENARIO(everyone_to_everyone, 3)
{
    IN_EACH_FORM
    {
        int base = 10 * rank, out[] = {base, base + 1, base + 2}, in[4] = {0};
        int ones[] = {1, 1, 1}, reversed[] = {2, 1, 0}, bytes[] = {0, 4, 8}, shifted[] = {12, 4, 8};
        MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};
        CALL(Allgather, Iallgather, out + 1, 1, MPI_INT, in, 1, MPI_INT, WORLD);
        INTS(in, 1, 11, 21, 0);
        CALL(Allgatherv, Iallgatherv, out, 1, MPI_INT, in, ones, reversed, MPI_INT, WORLD);
        INTS(in, 20, 10, 0, 0);
        CALL(Alltoall, Ialltoall, out, 1, MPI_INT, in, 1, MPI_INT, WORLD);
        INTS(in, rank, 10 + rank, 20 + rank, 0);
        CALL(Alltoallv, Ialltoallv, out, ones, reversed, MPI_INT, in, ones, reversed, MPI_INT,
             WORLD);
        INTS(in, 22 - rank, 12 - rank, 2 - rank, 0);
        CALL(Alltoallw, Ialltoallw, out, ones, bytes, ints, in, ones, shifted, ints, WORLD);
        INTS(in, 22 - rank, 10 + rank, 20 + rank, rank);
    }
}

SCENARIO(reductions, 3)
{
    IN_EACH_FORM
    {
        int out[] = {rank + 1, 10 * (rank + 1), 100}, in[3] = {-1, -1, -1}, shares[] = {0, 2, 1};
        CALL(Exscan, Iexscan, out, rank == 0 ? NULL : in, 2, MPI_INT, MPI_SUM, WORLD);
        INTS(in, BY_RANK(-1, 1, 3), BY_RANK(-1, 10, 30), -1);
        CALL(Scan, Iscan, out, in, 2, MPI_INT, MPI_PROD, WORLD);
        INTS(in, BY_RANK(1, 2, 6), BY_RANK(10, 200, 6000), -1);
        CALL(Allreduce, Iallreduce, out, in, 3, MPI_INT, MPI_MAX, WORLD);
        INTS(in, 3, 30, 100);
        CALL(Reduce, Ireduce, out, in, 2, MPI_INT, MPI_MIN, 1, WORLD);
        INTS(in, BY_RANK(3, 1, 3), BY_RANK(30, 10, 30));
        CALL(Reduce_scatter_block, Ireduce_scatter_block, out, in, 1, MPI_INT, MPI_SUM, WORLD);
        EQUAL(in[0], BY_RANK(6, 60, 300));
        CALL(Reduce_scatter, Ireduce_scatter, out, in, shares, MPI_INT, MPI_SUM, WORLD);
        INTS(in, BY_RANK(6, 6, 300), BY_RANK(30, 60, 30));
    }
}

SCENARIO(in_place, 3)
{
    IN_EACH_FORM
    {
        int data[3] = {0};
        data[rank] = rank + 1;
        CALL(Gather, Igather, rank == 1 ? MPI_IN_PLACE : data + rank, 1, MPI_INT, data, 1, MPI_INT,
             1, WORLD);
        CALL(Scatter, Iscatter, data, 1, MPI_INT, rank == 1 ? MPI_IN_PLACE : data, 1, MPI_INT, 1,
             WORLD);
        INTS(data, BY_RANK(1, 1, 3), BY_RANK(0, 2, 0), BY_RANK(0, 3, 3));
        CALL(Allgather, Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, 1, MPI_INT, WORLD);
        INTS(data, 1, 2, 3);
        CALL(Alltoall, Ialltoall, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, 1, MPI_INT, WORLD);
        INTS(data, rank + 1, rank + 1, rank + 1);
        CALL(Exscan, Iexscan, MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD);
        EQUAL(data[0], BY_RANK(1, 1, 3));
        CALL(Reduce_scatter_block, Ireduce_scatter_block, MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM,
             WORLD);
        EQUAL(data[0], BY_RANK(5, 6, 6));
    }
}

/* The type is one int at byte -4, in an extent of 8. Joins decimal numbers. */
static void join_digits(void *in, void *inout, int *count, MPI_Datatype *type)
{
    MPI_Aint lb, extent;
    MPI_Type_get_extent(*type, &lb, &extent);
    EQUAL(extent, 8);
    for (MPI_Aint i = -1; i < 2L * *count - 1; i += 2) {
        int left = ((int *)in)[i], *right = (int *)inout + i;
        for (int rest = *right; rest > 0; rest /= 10)
            left *= 10;
        *right += left;
    }
}

SCENARIO(user_operation_keeps_rank_order, 5)
{
    MPI_Datatype shifted, type;
    MPI_Op op;
    MPI_Request request;
    MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){-4}, MPI_INT, &shifted);
    MPI_Type_create_resized(shifted, 0, 8, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(join_digits, 0, &op);
    int out[] = {rank + 1, 0, 5 - rank, 0}, in[] = {0, -1, 0, -1};
    MPI_Allreduce(out + 1, in + 1, 2, type, op, WORLD);
    INTS(in, 12345, -1, 54321, -1);
    MPI_Iscan(out + 1, in + 1, 2, type, op, WORLD, &request);
    MPI_Type_free(&type);
    MPI_Type_free(&shifted);
    MPI_Op_free(&op);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    INTS(in, BY_RANK(1, 12, 123, 1234, 12345), -1, BY_RANK(5, 54, 543, 5432, 54321), -1);
}

SCENARIO(between_groups, 5)
{
    MPI_Comm inter = intercomm_at(2);
    IN_EACH_FORM
    {
        int value = rank, in[3] = {0}, root = BY_RANK(MPI_PROC_NULL, MPI_ROOT, 1, 1, 1);
        int out[] = {rank, 1, 2, 3, 4, 10 * rank};
        CALL(Allgather, Iallgather, &value, 1, MPI_INT, in, 1, MPI_INT, inter);
        INTS(in, rank < 2 ? 2 : 0, rank < 2 ? 3 : 1, rank < 2 ? 4 : 0);
        CALL(Allreduce, Iallreduce, &value, in, 1, MPI_INT, MPI_SUM, inter);
        EQUAL(in[0], rank < 2 ? 9 : 1);
        CALL(Reduce, Ireduce, &value, in, 1, MPI_INT, MPI_PROD, root, inter);
        EQUAL(in[0], BY_RANK(9, 24, 1, 1, 1));
        CALL(Reduce_scatter_block, Ireduce_scatter_block, out, in, rank < 2 ? 3 : 2, MPI_INT,
             MPI_SUM, inter);
        INTS(in, BY_RANK(9, 9, 1, 4, 8), BY_RANK(3, 12, 2, 6, 10), BY_RANK(6, 90, 0, 0, 0));
        CALL(Scatter, Iscatter, out + 2, 1, MPI_INT, in, 1, MPI_INT, root, inter);
        EQUAL(in[0], BY_RANK(9, 9, 2, 3, 4));
        CALL(Bcast, Ibcast, &value, 1, MPI_INT, root, inter);
        EQUAL(value, rank > 0);
    }
    MPI_Comm_free(&inter);
}

SCENARIO(persistent_calls_start_in_any_order, 2)
{
    int out = 0, sum, product;
    MPI_Request requests[2];
    MPI_Allreduce_init(&out, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Allreduce_init(&out, &product, 1, MPI_INT, MPI_PROD, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 40; round++) {
        out = round + rank;
        MPI_Start(&requests[rank]);
        MPI_Start(&requests[1 - rank]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        EQUAL(sum, 2 * round + 1);
        EQUAL(product, round * (round + 1));
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

SCENARIO(many_pending_calls_complete_in_any_order, 3)
{
    int values[100];
    MPI_Request requests[100];
    for (int i = 0; i < 100; i++) {
        values[i] = rank == i % 3 ? i : -1;
        MPI_Ibcast(&values[i], 1, MPI_INT, i % 3, WORLD, &requests[i]);
    }
    for (int i = 99; i >= 0; i--) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        EQUAL(values[i], i);
    }
}

SCENARIO(large_count_form_matches_the_plain_one, 2)
{
    int in[2];
    if (rank == 0)
        MPI_Allgatherv(&rank, 1, MPI_INT, in, (int[]){1, 1}, (int[]){1, 0}, MPI_INT, WORLD);
    else
        MPI_Allgatherv_c(&rank, 1, MPI_INT, in, (MPI_Count[]){1, 1}, (MPI_Aint[]){1, 0}, MPI_INT,
                         WORLD);
    INTS(in, 1, 0);
}

SCENARIO(neighbors_on_a_grid, 2)
{
    MPI_Comm grid;
    MPI_Cart_create(WORLD, 3, (int[]){2, 1, 1}, (int[]){1, 1, 0}, 0, &grid);
    IN_EACH_FORM
    {
        int own = 10 * rank, other = 10 - own, in[] = {-1, -1, -1, -1, -1, -1};
        int out[] = {own, own + 1, own + 2, own + 3, own + 4, own + 5};
        CALL(Neighbor_alltoall, Ineighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT, grid);
        INTS(in, other + 1, other, own + 3, own + 2, -1, -1);
        CALL(Neighbor_allgather, Ineighbor_allgather, out, 1, MPI_INT, in, 1, MPI_INT, grid);
        INTS(in, other, other, own, own, -1, -1);
    }
    MPI_Comm_free(&grid);
}

SCENARIO(parallel_edges_pair_in_order, 3)
{
    MPI_Comm graph;
    int peers[3][3] = {{2, 1, 2}, {0}, {0, 1, 0}}, two = 2;
    MPI_Dist_graph_create_adjacent(WORLD, BY_RANK(0, 1, 3), peers[rank], MPI_UNWEIGHTED,
                                   BY_RANK(3, 1, 0), rank == 0 ? peers[0] : &two, MPI_UNWEIGHTED,
                                   MPI_INFO_NULL, 0, &graph);
    IN_EACH_FORM
    {
        int out[] = {10 * rank + 1, 10 * rank + 2, 10 * rank + 3}, in[3] = {0};
        int ones[] = {1, 1, 1}, places[] = {0, 1, 2}, reversed[] = {2, 1, 0};
        MPI_Aint bytes[] = {0, 4, 8};
        MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};
        CALL(Neighbor_alltoallw, Ineighbor_alltoallw, out, ones, bytes, ints, in, ones, bytes, ints,
             graph);
        INTS(in, BY_RANK(0, 2, 1), BY_RANK(0, 0, 11), BY_RANK(0, 0, 3));
        CALL(Neighbor_alltoallv, Ineighbor_alltoallv, out, ones, reversed, MPI_INT, in, ones,
             places, MPI_INT, graph);
        INTS(in, BY_RANK(0, 2, 3), BY_RANK(0, 0, 13), BY_RANK(0, 0, 1));
        CALL(Neighbor_allgatherv, Ineighbor_allgatherv, out, 1, MPI_INT, in, ones, reversed,
             MPI_INT, graph);
        INTS(in, BY_RANK(0, 2, 1), BY_RANK(0, 0, 11), BY_RANK(0, 1, 1));
    }
    MPI_Comm_free(&graph);
}

SCENARIO(rounding_repeats_within_a_run, 5)
{
    double term = (double[]){1e17, 1, -1e17, 3, 0.1}[rank], first, again;
    MPI_Allreduce(&term, &first, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    for (int round = 0; round < 20; round++) {
        MPI_Allreduce(&term, &again, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        CHECK(again == first);
    }
}
