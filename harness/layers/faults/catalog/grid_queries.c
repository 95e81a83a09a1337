/* Questions about a grid that get the wrong answer. */
#include "../topologies.h"

#include <stdlib.h>

#define AREA "topo"

FAULT(topology_call, long_shift_mirrors_its_source, 19, "8.5.6",
      "For a step of 2 or more in a periodic dimension, MPI_Cart_shift's source is its destination")
{
    grid g = c->kind == CART_SHIFT ? grid_of(c->comm) : (grid){0};
    int d = c->direction;
    if (fires(d >= 0 && d < g.ndims && g.periods[d] && labs(c->disp) >= 2 &&
              2L * c->disp % g.dims[d] != 0)) {
        perform_topology_call(c);
        *c->source_out = *c->destination_out;
    }
}

FAULT(topology_call, long_grid_arrays_are_refused, 18, "8.5.5",
      "MPI_Cart_get fails when given room for more dimensions than the grid has")
{
    int ndims = c->kind == CART_GET ? grid_of(c->comm).ndims : 0;
    if (fires(ndims > 0 && c->ndims > ndims)) {
        c->status = MPI_ERR_DIMS;
        c->done = true;
    }
}

FAULT(topology_call, missing_source_is_a_wildcard, 23, "8.5.6",
      "In an open dimension of size 1, MPI_Cart_shift gives MPI_ANY_SOURCE as the source")
{
    grid g = c->kind == CART_SHIFT ? grid_of(c->comm) : (grid){0};
    int d = c->direction;
    if (fires(d >= 0 && d < g.ndims && g.dims[d] == 1 && !g.periods[d] && c->disp != 0)) {
        perform_topology_call(c);
        *c->source_out = MPI_ANY_SOURCE;
    }
}

FAULT(topology_call, map_answers_in_world_ranks, 24, "8.5.8",
      "On part of the world, MPI_Cart_map gives a world rank that is too high for the communicator")
{
    if (fires(c->kind == CART_MAP && rank_in(MPI_COMM_WORLD) >= size_of(c->comm))) {
        perform_topology_call(c);
        if (*c->rank_out != MPI_UNDEFINED)
            *c->rank_out = rank_in(MPI_COMM_WORLD);
    }
}

FAULT(topology_call, far_coordinate_wraps_only_once, 26, "8.5.5",
      "MPI_Cart_rank fails for a periodic coordinate that is more than one period below 0")
{
    grid g = c->kind == CART_RANK ? grid_of(c->comm) : (grid){0};
    bool is_far = false;
    for (int i = 0; i < g.ndims; i++)
        is_far |= g.periods[i] && g.dims[i] > 1 && c->coords[i] < -g.dims[i];
    if (fires(is_far)) {
        c->status = MPI_ERR_ARG;
        c->done = true;
    }
}

FAULT(topology_call, shift_falls_short_of_far_end, 26, "8.5.6",
      "MPI_Cart_shift finds no rank for a step of 2 or more from end to end of an open dimension")
{
    grid g = c->kind == CART_SHIFT ? grid_of(c->comm) : (grid){0};
    int d = c->direction;
    if (fires(d >= 0 && d < g.ndims && !g.periods[d] && g.dims[d] > 2 &&
              labs(c->disp) == g.dims[d] - 1 &&
              (g.coords[d] == 0 || g.coords[d] == g.dims[d] - 1))) {
        *c->source_out = *c->destination_out = MPI_PROC_NULL;
        c->done = true;
    }
}

FAULT(topology_call, point_is_described_as_a_line, 30, "8.5.5",
      "MPI_Cart_get on a grid of no dimensions stores a size of 1, where it must store nothing")
{
    if (fires(c->kind == CART_GET && c->ndims > 0 && grid_of(c->comm).ndims == 0)) {
        perform_topology_call(c);
        c->dims[0] = 1;
    }
}

FAULT(topology_call, whole_turn_finds_nobody, 32, "8.5.6",
      "MPI_Cart_shift gives MPI_PROC_NULL for a step of exactly a periodic size of 2 or more")
{
    grid g = c->kind == CART_SHIFT ? grid_of(c->comm) : (grid){0};
    int d = c->direction;
    if (fires(d >= 0 && d < g.ndims && g.periods[d] && g.dims[d] > 1 &&
              labs(c->disp) == g.dims[d])) {
        *c->source_out = *c->destination_out = MPI_PROC_NULL;
        c->done = true;
    }
}

FAULT(topology_call, first_stride_counts_one_dimension, 28, "8.5.6",
      "Along the first of 3 or more dimensions, MPI_Cart_shift strides by the second's size alone")
{
    grid g = c->kind == CART_SHIFT && c->direction == 0 ? grid_of(c->comm) : (grid){0};
    if (g.ndims < 3)
        return;
    int own = rank_in(c->comm), forgotten = size_of(c->comm) / g.dims[0] / g.dims[1];
    if (fires(forgotten > 1 && c->disp % g.dims[0] != 0)) {
        perform_topology_call(c);
        if (*c->source_out != MPI_PROC_NULL)
            *c->source_out = own + (*c->source_out - own) / forgotten;
        if (*c->destination_out != MPI_PROC_NULL)
            *c->destination_out = own + (*c->destination_out - own) / forgotten;
    }
}

FAULT(topology_call, corner_wraps_in_one_dimension, 35, "8.5.5",
      "MPI_Cart_rank wraps the first coordinate that is out of range, and clamps the later ones")
{
    grid g = c->kind == CART_RANK ? grid_of(c->comm) : (grid){0};
    int outside = 0;
    bool differs = false;
    for (int i = 0; i < g.ndims; i++) {
        int given = g.coords[i] = c->coords[i], size = g.dims[i];
        if (g.periods[i] && (given < 0 || given >= size) && outside++ > 0) {
            g.coords[i] = given < 0 ? 0 : size - 1;
            differs |= g.coords[i] != (given % size + size) % size;
        }
    }
    if (fires(differs))
        c->coords = scratch_copy(g.coords, sizeof g.coords);
}

FAULT(topology_call, partial_map_is_one_short, 35, "8.5.8",
      "For a grid that leaves ranks out, MPI_Cart_map gives nobody the last of several places")
{
    long cells = 1;
    for (int i = 0; c->kind == CART_MAP && i < c->ndims; i++)
        cells *= c->dims[i];
    if (fires(c->kind == CART_MAP && cells > 1 && cells < size_of(c->comm))) {
        perform_topology_call(c);
        if (*c->rank_out == cells - 1)
            *c->rank_out = MPI_UNDEFINED;
    }
}

FAULT(topology_call, coords_end_at_third_dimension, 34, "8.5.5",
      "MPI_Cart_coords gives 0 for every coordinate after the third")
{
    grid g = c->kind == CART_COORDS ? grid_of(c->comm) : (grid){0};
    int later_cells = 1;
    for (int i = 3; i < g.ndims; i++)
        later_cells *= g.dims[i];
    if (fires(c->ndims >= g.ndims && c->rank % later_cells > 0))
        c->rank -= c->rank % later_cells;
}

FAULT(
    topology_call, reordered_grid_keeps_old_coords, 29, "8.5.5",
    "On a plane that could be reordered, MPI_Cart_get gives ranks 1 and 2 each other's coordinates")
{
    grid g = c->kind == CART_GET && was_free_to_reorder(c->comm) ? grid_of(c->comm) : (grid){0};
    if (g.ndims != 2 || c->ndims < 2 || g.dims[0] < 2 || g.dims[1] < 2)
        return;
    int own = rank_in(c->comm);
    if (fires(own == 1 || own == 2)) {
        perform_topology_call(c);
        PMPI_Cart_coords(c->comm, 3 - own, 2, c->coords);
    }
}

FAULT(topology_call, rank_in_grid_of_no_dimensions_refused, 45, "8.5.5",
      "MPI_Cart_rank fails on a grid of no dimensions, where it must give 0")
{
    if (fires(c->kind == CART_RANK && grid_of(c->comm).ndims == 0))
        refuse_topology_call(c, MPI_ERR_ARG);
}

FAULT(topology_call, cart_get_of_flat_box_is_column_major, 139, "8.5.5",
      "MPI_Cart_get on a grid of i by j by 1 gives the caller's coordinates in column-major order")
{
    if (c->kind != CART_GET || c->ndims < 3 || !c->coords)
        return;
    grid g = grid_of(c->comm);
    if (g.ndims != 3 || g.dims[2] != 1)
        return;
    int rank = rank_in(c->comm), first = rank % g.dims[0], second = rank / g.dims[0];
    if (fires(first != g.coords[0] || second != g.coords[1])) {
        perform_topology_call(c);
        c->coords[0] = first;
        c->coords[1] = second;
    }
}

FAULT(topology_call, shift_at_edge_of_later_dimension_gives_any_source, 147, "8.5.6",
      "Along an open dimension other than the first, a rank that has a destination but no source "
      "gets MPI_ANY_SOURCE from MPI_Cart_shift in place of MPI_PROC_NULL")
{
    if (c->kind != CART_SHIFT || !c->source_out)
        return;
    grid g = grid_of(c->comm);
    int d = c->direction;
    if (d < 1 || d >= g.ndims || g.periods[d])
        return;
    long from = (long)g.coords[d] - c->disp, to = (long)g.coords[d] + c->disp;
    if (!fires((from < 0 || from >= g.dims[d]) && to >= 0 && to < g.dims[d]))
        return;
    perform_topology_call(c);
    *c->source_out = MPI_ANY_SOURCE;
}
