/* 8.5.1, 8.5.5, 8.5.6 and 8.5.7: Cartesian topologies, whose ranks are in row-major order. */
#include "runtime/api.h"
#include "topologies/topology.h"

static int stride_of(const ref_topology *grid, int dimension)
{
    int stride = 1;
    for (int i = dimension + 1; i < grid->ndims; i++)
        stride *= grid->dims[i];
    return stride;
}

static int coordinate_of(const ref_topology *grid, int rank, int dimension)
{
    return rank / stride_of(grid, dimension) % grid->dims[dimension];
}

/* MPI_PROC_NULL past the end of a dimension that isn't periodic. */
static int wrap(const ref_topology *grid, int dimension, long long coordinate)
{
    int size = grid->dims[dimension];
    if (grid->periods[dimension])
        return (int)((coordinate % size + size) % size);
    return coordinate >= 0 && coordinate < size ? (int)coordinate : MPI_PROC_NULL;
}

static int shifted(const ref_topology *grid, int rank, int dimension, long long distance)
{
    int from = coordinate_of(grid, rank, dimension), to = wrap(grid, dimension, from + distance);
    return to == MPI_PROC_NULL ? to : rank + (to - from) * stride_of(grid, dimension);
}

/* What a rank sends downwards, its neighbor receives as from above, even if it is the only one. */
static void list_neighbors(ref_topology *grid)
{
    size_t next = 0;
    for (int rank = 0; rank < grid->ranks; rank++) {
        for (int block = 0; block < 2 * grid->ndims; block++, next++)
            grid->sources.edges[next] = grid->destinations.edges[next] = (ref_edge){
                .peer = shifted(grid, rank, block / 2, block % 2 ? 1 : -1), .block = block ^ 1};
        grid->sources.starts[rank + 1] = grid->destinations.starts[rank + 1] = next;
    }
    grid->paired = true;
}

/* Of the dimensions that `kept` marks, or of all if it is NULL. */
static ref_topology *new_grid(int ranks, int ndims, const int *dims, const int *periods,
                              const int *kept)
{
    size_t edges = 2 * (size_t)ranks * (size_t)ndims;
    ref_topology *grid = ref_topology_new(MPI_CART, ranks, edges, edges);
    grid->dims = ref_zeroed((size_t)ndims, sizeof(int));
    grid->periods = ref_zeroed((size_t)ndims, sizeof(int));
    for (int i = 0; i < ndims; i++) {
        if (!kept || kept[i]) {
            grid->dims[grid->ndims] = dims[i];
            grid->periods[grid->ndims++] = periods[i] != 0;
        }
    }
    list_neighbors(grid);
    return grid;
}

static int check_grid(const ref_comm *comm, int ndims, const int *dims, const int *periods,
                      int *ranks)
{
    REF_REQUIRE(ndims >= 0, MPI_ERR_DIMS, "8.5.1", "ndims is %d", ndims);
    REF_REQUIRE(ndims == 0 || (dims && periods), MPI_ERR_ARG, "8.5.1", "dims or periods is NULL");
    *ranks = 1;
    for (int i = 0; i < ndims; i++) {
        REF_REQUIRE(dims[i] > 0, MPI_ERR_DIMS, "8.5.1", "dimension %d has size %d", i, dims[i]);
        REF_REQUIRE(dims[i] <= comm->size / *ranks, MPI_ERR_DIMS, "8.5.1",
                    "the grid is larger than the communicator's %d ranks", comm->size);
        *ranks *= dims[i];
    }
    return MPI_SUCCESS;
}

REF_API(Cart_create, MPI_Comm comm_old, int ndims, const int *dims, const int *periods, int reorder,
        MPI_Comm *comm_cart)
{
    REF_ENTER();
    ref_comm *old;
    int ranks;
    REF_TRY(ref_comm_get_intra(comm_old, &old));
    REF_TRY(check_grid(old, ndims, dims, periods, &ranks));
    REF_NEED(comm_cart);
    long long hash = 0;
    for (int i = 0; i < ndims; i++)
        hash = ref_hash_number(hash, periods[i] ? dims[i] : -dims[i]);
    ref_preempt();
    ref_meeting *meeting = ref_meeting_arrive(old);
    ref_meeting_agree(meeting, old, 1, hash, "8.5.1", "the dimensions or periods");
    ref_topology *grid =
        ref_meeting_full(meeting) ? new_grid(ranks, ndims, dims, periods, NULL) : NULL;
    *comm_cart = ref_topology_install(meeting, old, reorder, grid);
    return MPI_SUCCESS;
}

REF_API(Cart_map, MPI_Comm handle, int ndims, const int *dims, const int *periods, int *newrank)
{
    REF_ENTER();
    ref_comm *comm;
    int ranks;
    REF_TRY(ref_comm_get_intra(handle, &comm));
    REF_TRY(check_grid(comm, ndims, dims, periods, &ranks));
    REF_NEED(newrank);
    *newrank = comm->rank < ranks ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

REF_API(Cart_sub, MPI_Comm handle, const int *remain_dims, MPI_Comm *newcomm)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *grid;
    REF_TRY(ref_topology_get(handle, MPI_CART, &comm, &grid));
    if (grid->ndims > 0)
        REF_NEED(remain_dims);
    REF_NEED(newcomm);
    int color = 0;
    long long hash = 0;
    for (int i = 0; i < grid->ndims; i++) {
        hash = ref_hash_number(hash, remain_dims[i] != 0);
        if (!remain_dims[i])
            color = color * grid->dims[i] + coordinate_of(grid, comm->rank, i);
    }
    ref_meeting *meeting = ref_meeting_arrive(comm);
    ref_meeting_agree(meeting, comm, 0, hash, "8.5.7", "the dimensions that remain");
    ref_comm *part = ref_comm_split_at(meeting, comm, color, comm->rank);
    if (!part->context->topology)
        part->context->topology =
            new_grid(part->size, grid->ndims, grid->dims, grid->periods, remain_dims);
    *newcomm = ref_comm_publish(part, comm);
    return MPI_SUCCESS;
}

REF_API(Cartdim_get, MPI_Comm handle, int *ndims)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *grid;
    REF_TRY(ref_topology_get(handle, MPI_CART, &comm, &grid));
    REF_NEED(ndims);
    *ndims = grid->ndims;
    return MPI_SUCCESS;
}

static int check_room(const ref_topology *grid, int maxdims, bool arrays_given)
{
    REF_REQUIRE(grid->ndims <= (arrays_given ? maxdims : 0), MPI_ERR_ARG, "8.5.5",
                "an array has no room for %d dimensions", grid->ndims);
    return MPI_SUCCESS;
}

REF_API(Cart_get, MPI_Comm handle, int maxdims, int *dims, int *periods, int *coords)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *grid;
    REF_TRY(ref_topology_get(handle, MPI_CART, &comm, &grid));
    REF_TRY(check_room(grid, maxdims, dims && periods && coords));
    for (int i = 0; i < grid->ndims; i++) {
        dims[i] = grid->dims[i];
        periods[i] = grid->periods[i];
        coords[i] = coordinate_of(grid, comm->rank, i);
    }
    return MPI_SUCCESS;
}

REF_API(Cart_coords, MPI_Comm handle, int rank, int maxdims, int *coords)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *grid;
    REF_TRY(ref_topology_get(handle, MPI_CART, &comm, &grid));
    REF_REQUIRE(rank >= 0 && rank < comm->size, MPI_ERR_RANK, "8.5.5", "rank %d is not among %d",
                rank, comm->size);
    REF_TRY(check_room(grid, maxdims, coords));
    for (int i = 0; i < grid->ndims; i++)
        coords[i] = coordinate_of(grid, rank, i);
    return MPI_SUCCESS;
}

REF_API(Cart_rank, MPI_Comm handle, const int *coords, int *rank)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *grid;
    REF_TRY(ref_topology_get(handle, MPI_CART, &comm, &grid));
    REF_TRY(check_room(grid, grid->ndims, coords));
    REF_NEED(rank);
    int found = 0;
    for (int i = 0; i < grid->ndims; i++) {
        int coordinate = wrap(grid, i, coords[i]);
        REF_REQUIRE(coordinate != MPI_PROC_NULL, MPI_ERR_ARG, "8.5.5",
                    "coordinate %d is outside dimension %d, which is not periodic", coords[i], i);
        found = found * grid->dims[i] + coordinate;
    }
    *rank = found;
    return MPI_SUCCESS;
}

REF_API(Cart_shift, MPI_Comm handle, int direction, int disp, int *source, int *dest)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_topology *grid;
    REF_TRY(ref_topology_get(handle, MPI_CART, &comm, &grid));
    REF_REQUIRE(direction >= 0 && direction < grid->ndims, MPI_ERR_DIMS, "8.5.6",
                "direction %d is not among %d dimensions", direction, grid->ndims);
    REF_NEED(source);
    REF_NEED(dest);
    *source = shifted(grid, comm->rank, direction, -(long long)disp);
    *dest = shifted(grid, comm->rank, direction, disp);
    return MPI_SUCCESS;
}
