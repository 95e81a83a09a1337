/* Tests whose calls, and whose power to notice a fault, are known. */
#include "fencepost.h"

#include <stdlib.h>

/* Only case 3 has a third fence, which sync/third_fence_completes_nothing needs. */
FP_TEST(sharp, fences, "12.5.1", .cases = 4, .min_ranks = 2)
{
    int epochs = fp_enumerate(t, 4) == 3 ? 2 : 1, rank = fp_world_rank(t), *memory;
    MPI_Win win;
    FP_CALL(MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory,
                             &win));
    memory[0] = memory[1] = memory[2] = 0;
    FP_CALL(MPI_Win_fence(0, win));
    for (int epoch = 1; epoch <= epochs; epoch++) {
        int values[3] = {epoch, rank, 7};
        FP_CALL(MPI_Put(values, 3, MPI_INT, (rank + 1) % fp_world_size(t), 0, 3, MPI_INT, win));
        FP_CALL(MPI_Win_fence(0, win));
    }
    fp_observe_ints(t, "window", memory, 3);
    FP_CALL(MPI_Win_free(&win));
}

FP_TEST(sharp, empty_group, "12.5.2", .cases = 1)
{
    int *memory;
    MPI_Win win;
    FP_CALL(MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win));
    FP_CALL(MPI_Win_start(MPI_GROUP_EMPTY, 0, win));
    FP_CALL(MPI_Win_complete(win));
    fp_observe_int(t, "returned", 1);
    FP_CALL(MPI_Win_free(&win));
}

/* Sets off topo/dims_miss_square_of_prime. */
static void factorise(int dims[2])
{
    dims[0] = dims[1] = 0;
    FP_CALL(MPI_Dims_create(25, 2, dims));
}

FP_TEST(blunt, product_only, "8.5.2", .cases = 2)
{
    int dims[2];
    factorise(dims);
    fp_observe_int(t, "product", (long)dims[0] * dims[1]);
}

/* The reference's constants differ from every library's. */
FP_TEST(blunt, always_fails, "8.5.2", .cases = 1)
{
    int dims[2];
    factorise(dims);
    fp_observe_int(t, "MPI_PROC_NULL", MPI_PROC_NULL);
}

/* Stands for a library's own bug that the survey happens not to meet. */
FP_TEST(blunt, fails_later, "8.5.2", .cases = 1)
{
    int dims[2];
    factorise(dims);
    FP_CHECK(t, !getenv("FENCEPOST_FAULT"), "this isn't the fault's doing");
}

FP_TEST(quality, balance, "8.5.2", .cases = 1, .advisory = true)
{
    int dims[2];
    factorise(dims);
    fp_observe_ints(t, "dims", dims, 2);
}

/* More calls than a timeline holds. */
FP_TEST(busy, waits, "3.7.3", .cases = 1)
{
    MPI_Request request = MPI_REQUEST_NULL;
    for (int i = 0; i < 100500; i++)
        FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    fp_observe_int(t, "null", request == MPI_REQUEST_NULL);
}

/* On 2 ranks, rank r sends 8 * (r + 1) bytes to each, and has 12 bytes gathered in place. */
FP_TEST(shares, uneven, "6.8", .cases = 1, .min_ranks = 2)
{
    int rank = fp_world_rank(t), size = fp_world_size(t);
    int *out_counts = fp_alloc(t, size, sizeof(int)), *in_counts = fp_alloc(t, size, sizeof(int));
    int *displs = fp_alloc(t, size, sizeof(int)), *all = fp_alloc(t, size, 3 * sizeof(int));
    double *out = fp_alloc(t, size, size * sizeof(double)),
           *in = fp_alloc(t, size, size * sizeof(double));
    for (int i = 0; i < size; i++) {
        out_counts[i] = rank + 1;
        in_counts[i] = i + 1;
        displs[i] = i * size;
    }
    FP_CALL(MPI_Alltoallv(out, out_counts, displs, MPI_DOUBLE, in, in_counts, displs, MPI_DOUBLE,
                          MPI_COMM_WORLD));
    if (rank == 1)
        FP_CALL(MPI_Gather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 3, MPI_INT, 1, MPI_COMM_WORLD));
    else
        FP_CALL(MPI_Gather(all, 3, MPI_INT, NULL, 0, MPI_DATATYPE_NULL, 1, MPI_COMM_WORLD));
    fp_observe_ints(t, "gathered", all, 3 * size);
}
