/* Cartesian topologies. */
#include "fencepost.h"
#include "topo/scenarios.h"

FP_TEST(cart, inquiries, "8.5.1", .cases = 360)
{
    fp_check_inquiries(t, FP_CART);
}

FP_TEST(cart, group, "7.3.2", .cases = 60)
{
    fp_check_group(t, FP_CART);
}

FP_TEST(cart, back_to_back, "8.5.1", .cases = 20)
{
    fp_check_back_to_back(t, FP_CART);
}

FP_TEST(cart, attributes_stay, "8.4", .cases = 160)
{
    fp_check_attributes_stay(t, FP_CART);
}

FP_TEST(cart, copies, "7.4.2", .cases = 56)
{
    fp_check_copies(t, FP_CART);
}

static bool enter_grid(fp_case *t, fp_topology *grid, fp_comm *comm)
{
    fp_topology_recipe recipe = {
        .kind = FP_CART, .for_exchange = true, .is_crowded = fp_one_in(t, 8)};
    return fp_choose_topology_comm(t, recipe, grid, comm);
}

/* A step may go round a periodic dimension many times. */
FP_TEST(cart, shift, "8.5.6", .cases = 60)
{
    enum { NEAR = 8, FAR = 1 << 30 };
    fp_topology grid;
    fp_comm comm;
    if (!enter_grid(t, &grid, &comm))
        return;
    for (int d = 0; d < grid.ndims; d++) {
        for (int step = 1; step <= 2 * grid.dims[d] + 1; step++) {
            if ((step + NEAR) % grid.dims[d] > 2 * NEAR) /* far from a whole number of laps */
                continue;
            fp_observe_shift(t, comm, d, step);
            fp_observe_shift(t, comm, d, -step);
        }
        fp_observe_shift(t, comm, d, fp_draw_between(t, 1, FAR));
        fp_observe_shift(t, comm, d, -fp_draw_between(t, 1, FAR));
    }
}

/* The text defines only a step that is "positive or negative", though its own example takes 0. */
FP_TEST(cart, shift_by_nothing, "8.5.6", .cases = 10, .advisory = true)
{
    fp_topology grid;
    fp_comm comm;
    if (enter_grid(t, &grid, &comm))
        for (int d = 0; d < grid.ndims; d++)
            fp_observe_shift(t, comm, d, 0);
}

FP_TEST(cart, rank_wraps_round, "8.5.5", .cases = 80)
{
    enum { QUERIES = 12, FEW_LAPS = 3, FAR = 1 << 29 };
    fp_topology grid;
    fp_comm comm;
    if (!enter_grid(t, &grid, &comm))
        return;
    for (int i = 0; i < QUERIES; i++) {
        int coords[FP_MOST_DIMS] = {0}, rank = -1;
        for (int d = 0; d < grid.ndims; d++) {
            int beyond = !grid.periods[d] ? 0 : i == 0 ? FAR : FEW_LAPS * grid.dims[d];
            coords[d] = fp_draw_between(t, -beyond, grid.dims[d] - 1 + beyond);
        }
        const char *place = fp_ints_text(t, coords, grid.ndims);
        FP_CALL(MPI_Cart_rank(comm.handle, coords, &rank));
        fp_observe_int(t, fp_format(t, "the rank at %s", place), rank);
        fp_observe_ints(t, "the coordinates afterwards", coords, grid.ndims);
    }
}

/* A subgrid is cut again, or the whole is, as into rows and then columns. Only that of a single
 * process may lose all its dimensions here. */
FP_TEST(cart, sub, "8.5.7", .cases = 120)
{
    fp_topology grid;
    fp_comm whole;
    if (!enter_grid(t, &grid, &whole))
        return;
    fp_comm part = whole;
    int ndims = grid.ndims;
    bool cuts_the_whole = fp_choose_flag(t, "cuts_the_whole", 2);
    for (int cuts = fp_choose_int(t, "cuts", 1, 3); cuts > 0; cuts--) {
        int remain[FP_MOST_DIMS] = {0}, kept = 0;
        if (cuts_the_whole) {
            part = whole;
            ndims = grid.ndims;
        }
        for (int d = 0; d < ndims; d++) {
            remain[d] = fp_one_in(t, 3) ? 0 : fp_draw_true(t);
            kept += remain[d] != 0;
        }
        if (kept == 0 && part.size > 1)
            kept = remain[fp_draw(t, ndims)] = 1;
        fp_param_int(t, "cut_ndims", ndims);
        fp_param_int(t, "kept_ndims", kept);
        FP_DESCRIBE(t, "MPI_Cart_sub, remain_dims %s", fp_ints_text(t, remain, ndims));
        ndims = kept;
        MPI_Comm handle = MPI_COMM_NULL;

        FP_CALL(MPI_Cart_sub(part.handle, remain, &handle));

        if (!FP_CHECK(t, handle != MPI_COMM_NULL, "MPI_Cart_sub gave MPI_COMM_NULL"))
            return;
        part = fp_adopt_comm(t, handle);
        if (fp_choose_flag(t, "duplicated", 3)) {
            int way = fp_choose_name(t, "copied_by", fp_copy_way_names, FP_BY_SPLIT);
            FP_DESCRIBE(t, "and a duplicate of that, from %s", fp_copy_way_names[way]);
            part = fp_adopt_comm(t, fp_copy_comm(handle, (fp_copy_way)way));
        }
        int *members = fp_alloc(t, (size_t)part.size, sizeof *members);
        FP_CALL(MPI_Allgather(&whole.rank, 1, MPI_INT, members, 1, MPI_INT, part.handle));
        fp_observe_ints(t, "the subgrid's members", members, part.size);
        fp_observe_topology(t, FP_CART, part.handle);
    }
    fp_observe_topology(t, FP_CART, whole.handle);
}

FP_TEST(cart, sub_inherits_no_attribute, "7.7.2", .cases = 32)
{
    fp_topology grid;
    fp_comm whole;
    if (!enter_grid(t, &grid, &whole) || grid.ndims == 0)
        return;
    int remain[FP_MOST_DIMS] = {0};
    bool keeps_all = fp_choose_flag(t, "keeps_all", 2);
    for (int d = 0; d < grid.ndims; d++)
        remain[d] = keeps_all || d == 0 || fp_one_in(t, 2);
    FP_DESCRIBE(t, "MPI_Cart_sub, remain_dims %s", fp_ints_text(t, remain, grid.ndims));
    const fp_marks *marks = fp_mark_parent(t, whole.handle);
    MPI_Comm part;

    FP_CALL(MPI_Cart_sub(whole.handle, remain, &part));

    fp_check_inheritance(t, marks, fp_adopt_comm(t, part).handle);
}

/* The text doesn't say whether every process gets a grid of no dimensions, or only one. */
FP_TEST(cart, sub_to_nothing, "8.5.7", .cases = 10, .advisory = true)
{
    fp_topology grid;
    fp_comm whole;
    if (!enter_grid(t, &grid, &whole))
        return;
    int remain[FP_MOST_DIMS] = {0};
    MPI_Comm handle = MPI_COMM_NULL;

    FP_CALL(MPI_Cart_sub(whole.handle, remain, &handle));

    if (FP_CHECK(t, handle != MPI_COMM_NULL, "MPI_Cart_sub gave MPI_COMM_NULL"))
        fp_observe_topology(t, FP_CART, fp_adopt_comm(t, handle).handle);
}

FP_TEST(cart, map, "8.5.8", .cases = 120)
{
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    fp_topology grid = fp_choose_topology(t, (fp_topology_recipe){.kind = FP_CART}, comm.size);
    int place = comm.size;

    FP_CALL(MPI_Cart_map(comm.handle, grid.ndims, grid.dims, grid.periods, &place));

    fp_check_places(t, comm, place, grid.nodes);
}
