/* Neighbourhood collectives that misread the types that one constructor makes. */
#include "../lifetimes.h"
#include "../neighbourhoods.h"

#include <string.h>

#define AREA "topo"

FAULT(collective, gather_divides_by_empty_contiguous_type, 58, "8.6.1",
      "MPI_Neighbor_allgatherv fails to receive items of a contiguous type of no elements")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) ||
        count_equal(c->receive.counts, c->sources, 0) == c->sources)
        return;
    if (fires(combiner_of(c->receive) == MPI_COMBINER_CONTIGUOUS &&
              layout_of(c->receive).size == 0))
        perform_and_raise(c, MPI_ERR_INTERN);
}

static bool has_large_count_type(data block)
{
    return combiner_of(block) == MPI_UNDEFINED;
}

FAULT(collective, exchange_cannot_decode_large_count_type, 58, "8.6.2",
      "MPI_Neighbor_alltoallw fails if a receive type came from a large-count constructor")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) &&
              find_received(c, has_large_count_type) >= 0))
        perform_and_raise(c, MPI_ERR_OTHER);
}

/* The size of a struct's last member if that is a struct too, and otherwise 0. */
static MPI_Aint bytes_of_last_inner_struct(data block)
{
    if (combiner_of(block) != MPI_COMBINER_STRUCT)
        return 0;
    const int *arguments = recipe_of(block).integers;
    int members = arguments[0];
    if (members < 2)
        return 0;
    MPI_Datatype *parts = parts_of(block);
    data last = DATA(NULL, arguments[members], parts[members - 1]);
    MPI_Aint bytes = combiner_of(last) == MPI_COMBINER_STRUCT ? bytes_of(last) : 0;
    free_parts(parts, members);
    return bytes;
}

static bool is_nested_struct_with_gaps(data block)
{
    return has_gaps(block) && bytes_of_last_inner_struct(block) > 0;
}

FAULT(collective, flattening_drops_inner_struct, 59, "8.6.2",
      "MPI_Neighbor_alltoallw doesn't store an inner struct that ends a struct type with gaps")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int index = find_received(c, is_nested_struct_with_gaps);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    MPI_Aint stored = bytes_of(block) - bytes_of_last_inner_struct(block);
    perform_without_bytes(c, block, stored, bytes_of(block));
}

/* The first block that takes data to a neighbour and that passes the test, or -1. */
static int find_sent(const collective *c, bool (*passes)(data))
{
    const int *grid_neighbours = c->topology == MPI_CART ? sources_of(c) : NULL;
    for (int i = 0; i < c->destinations; i++) {
        data block = block_of(c->send, i);
        bool has_receiver = !grid_neighbours || grid_neighbours[i] != MPI_PROC_NULL;
        if (has_receiver && has_data(block) && passes(block))
            return i;
    }
    return -1;
}

static bool is_inner_subarray(data d)
{
    return combiner_of(d) == MPI_COMBINER_SUBARRAY && recipe_of(d).integers[0] > 1 && has_gaps(d) &&
           has_leading_gap(d);
}

FAULT(collective, subarray_face_is_sent_from_the_corner, 60, "8.7.2",
      "MPI_Ineighbor_alltoallw ignores the starts of the first subarray with gaps that it sends")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, NONBLOCKING) || c->send.base == MPI_BOTTOM)
        return;
    int face = find_sent(c, is_inner_subarray);
    if (!fires(face >= 0 && c->send.byte_displs[face] >= 0))
        return;
    MPI_Aint *displs = scratch_copy(c->send.byte_displs, c->destinations * sizeof *displs);
    displs[face] -= layout_of(block_of(c->send, face)).true_lb;
    c->send.byte_displs = displs;
}

static bool has_empty_member(data d)
{
    return members_of(d).empty_after_first > 0;
}

FAULT(
    collective, empty_member_stops_the_flattening, 61, "8.7.2",
    "Completing an MPI_Ineighbor_alltoallv fails if it sends a struct with a later member type of "
    "size 0")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLV, NONBLOCKING) &&
              find_sent(c, has_empty_member) >= 0))
        fail_at_completion(c);
}

static bool is_falling_list_of_lists(data d)
{
    if (combiner_of(d) != MPI_COMBINER_INDEXED)
        return false;
    const int *arguments = recipe_of(d).integers, *displacements = arguments + 1 + arguments[0];
    int inner_combiner;
    layout inner = inner_layout(d, &inner_combiner);
    return arguments[0] > 1 && displacements[1] < displacements[0] &&
           inner_combiner == MPI_COMBINER_INDEXED && inner.true_extent > inner.size;
}

FAULT(
    collective, nested_list_loses_its_last_entry, 62, "8.6.2",
    "MPI_Neighbor_alltoallv loses an entry of a falling indexed type of an indexed type with gaps")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING))
        return;
    int index = find_received(c, is_falling_list_of_lists);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    int inner_combiner;
    MPI_Aint end = layout_of(block).size;
    perform_without_bytes(c, block, end - inner_layout(block, &inner_combiner).size, end);
}

static bool is_spaced_stack_of_vectors(data d)
{
    if (d.count != 1 || combiner_of(d) != MPI_COMBINER_HVECTOR)
        return false;
    recipe outer = recipe_of(d);
    int inner_combiner;
    layout inner = inner_layout(d, &inner_combiner);
    return inner_combiner == MPI_COMBINER_VECTOR && inner.extent > inner.size &&
           outer.integers[0] > 1 && outer.addresses[0] > outer.integers[1] * inner.extent;
}

FAULT(collective, stacked_vectors_lose_outer_stride, 63, "8.6.2",
      "MPI_Neighbor_alltoallw sends an hvector of vectors with gaps as if each followed the one "
      "before")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int face = find_sent(c, is_spaced_stack_of_vectors);
    if (!fires(face >= 0))
        return;
    data block = block_of(c->send, face);
    const int *arguments = recipe_of(block).integers;
    MPI_Datatype *parts = parts_of(block);
    MPI_Datatype *types = scratch_copy(c->send.types, c->destinations * sizeof *types);
    PMPI_Type_contiguous(arguments[0] * arguments[1], parts[0], &types[face]);
    PMPI_Type_commit(&types[face]);
    free_parts(parts, 1);
    c->send.types = types;
    perform_collective(c);
    PMPI_Type_free(&types[face]);
}

static bool is_blocking_exchange(const collective *c)
{
    return c->kind >= NEIGHBOR_ALLGATHER && is_on_topology(c, c->kind, BLOCKING);
}

static bool is_cyclic_and_block_darray(data d)
{
    if (combiner_of(d) != MPI_COMBINER_DARRAY || !has_gaps(d) || !is_compact(d) ||
        element_size(d) == 0)
        return false;
    const int *arguments = recipe_of(d).integers;
    int ndims = arguments[2];
    const int *distributions = &arguments[3 + ndims];
    return count_equal(distributions, ndims, MPI_DISTRIBUTE_CYCLIC) > 0 &&
           count_equal(distributions, ndims, MPI_DISTRIBUTE_BLOCK) > 0;
}

FAULT(collective, halo_in_mixed_darray_closes_up_rows, 84, "8.6",
      "A neighbour's block received as a darray with both a cyclic and a block dimension is "
      "stored without the gaps between its rows")
{
    int index = is_blocking_exchange(c) ? find_received(c, is_cyclic_and_block_darray) : -1;
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    const unsigned char *before = packed(block);
    perform_collective(c);
    const unsigned char *received = packed(block);
    unpack(before, block);
    unpack(received, flattened(block));
}

static bool only_looks_packed(data d)
{
    layout l = layout_of(d);
    return has_data(d) && l.extent == l.size && l.true_extent > l.size &&
           combiner_of(d) == MPI_COMBINER_CONTIGUOUS && built_with(d, MPI_COMBINER_RESIZED) &&
           element_size(d) > 0 && is_compact(d);
}

FAULT(collective, halo_resized_to_its_size_sent_as_packed, 86, "8.6",
      "A contiguous send type made of a type with gaps that was resized to its own size is sent "
      "to the neighbours as if it had no gaps")
{
    bool has_equal_blocks = c->kind == NEIGHBOR_ALLGATHER || c->kind == NEIGHBOR_ALLTOALL;
    if (fires(has_equal_blocks && is_blocking_exchange(c) && only_looks_packed(c->send) &&
              has_real_destination(c)))
        c->send = flattened(c->send);
}

static bool is_uneven_list_of_records(data d)
{
    if (combiner_of(d) != MPI_COMBINER_INDEXED || element_size(d) == 0)
        return false;
    const int *arguments = recipe_of(d).integers, *lengths = arguments + 1;
    int runs = arguments[0], inner_combiner;
    inner_layout(d, &inner_combiner);
    return runs > 1 && inner_combiner == MPI_COMBINER_CONTIGUOUS &&
           bytes_of(d) >= 2 * element_size(d) && count_equal(lengths, runs, lengths[0]) < runs;
}

FAULT(collective, uneven_ghost_list_slips_halfway, 86, "8.6",
      "In a neighbour's block received as an indexed type with unequal runs of a contiguous "
      "type, the second half of the data is one element late")
{
    int index = is_blocking_exchange(c) ? find_received(c, is_uneven_list_of_records) : -1;
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    MPI_Aint element = element_size(block), half = bytes_of(block) / element / 2 * element;
    perform_collective(c);
    unsigned char *arrived = packed(block);
    memmove(arrived + half, arrived + half - element, bytes_of(block) - half);
    unpack(arrived, block);
}

typedef struct {
    MPI_Aint first, end;
} byte_range;

/* Where a struct's first repeated member with gaps has its later repetitions, in packed bytes. */
static byte_range later_repetitions_in(data d)
{
    byte_range found = {0};
    if (combiner_of(d) != MPI_COMBINER_STRUCT)
        return found;
    const int *arguments = recipe_of(d).integers;
    MPI_Datatype *parts = parts_of(d);
    MPI_Aint offset = 0;
    for (int i = 0; i < arguments[0] && found.end == 0; i++) {
        data member = DATA(NULL, arguments[1 + i], parts[i]), once = DATA(NULL, 1, parts[i]);
        if (member.count > 1 && is_derived(once) && has_gaps(once))
            found = (byte_range){offset + bytes_of(once), offset + bytes_of(member)};
        offset += bytes_of(member);
    }
    free_parts(parts, arguments[0]);
    return found;
}

static bool repeats_member_with_gaps(data d)
{
    return bytes_of(d) <= 256 * MIB && later_repetitions_in(d).end > 0;
}

FAULT(collective, repeated_struct_member_is_stored_once, 109, "8.6.2",
      "MPI_Neighbor_alltoallw stores only the first repetition of a struct member that has gaps "
      "and a block length above 1")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int index = find_received(c, repeats_member_with_gaps);
    if (!fires(index >= 0))
        return;
    data block = block_of(c->receive, index);
    byte_range lost = later_repetitions_in(block);
    perform_without_bytes(c, block, lost.first, lost.end);
}

static bool is_duplicated_type_with_gaps(data d)
{
    return combiner_of(d) == MPI_COMBINER_DUP && has_gaps(part_of(d, 0, 1));
}

FAULT(collective, duplicated_type_has_no_count_of_runs, 111, "5.1.10",
      "MPI_Neighbor_allgatherv fails to receive another rank's block with an MPI_Type_dup of a "
      "type that has gaps")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLGATHERV, BLOCKING) && find_block_from_another(c) >= 0 &&
              is_duplicated_type_with_gaps(c->receive)))
        perform_and_raise(c, MPI_ERR_NO_MEM);
}

static bool is_inner_cell_of_array(data d)
{
    return d.count == 1 && combiner_of(d) == MPI_COMBINER_SUBARRAY && has_leading_gap(d) &&
           bytes_of(d) == element_size(d) && recipe_of(d).integers[0] > 1;
}

FAULT(collective, one_cell_subarray_is_read_at_origin, 112, "8.6.2",
      "MPI_Neighbor_alltoallw sends an array's first element for a subarray of one other cell")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int cell = find_sent(c, is_inner_cell_of_array);
    if (!fires(cell >= 0))
        return;
    MPI_Aint *displs = scratch_copy(c->send.byte_displs, c->destinations * sizeof *displs);
    displs[cell] -= layout_of(block_of(c->send, cell)).true_lb;
    c->send.byte_displs = displs;
}

static bool is_several_structs_padded_at_end(data d)
{
    return has_padding_between_items(d) && built_with(d, MPI_COMBINER_STRUCT) &&
           basic_of(d) == MPI_DATATYPE_NULL;
}

FAULT(collective, mixed_structs_are_read_without_end_padding, 114, "8.6.2",
      "MPI_Neighbor_alltoallw reads structs of unlike members back to back if their only padding "
      "is at the end")
{
    if (!is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING))
        return;
    int index = find_sent(c, is_several_structs_padded_at_end);
    if (!fires(index >= 0))
        return;
    MPI_Datatype *types = scratch_copy(c->send.types, c->destinations * sizeof(MPI_Datatype));
    types[index] = resized_to_true_extent(block_of(c->send, index));
    c->send.types = types;
    perform_collective(c);
    PMPI_Type_free(&types[index]);
}

enum { MOST_LISTED_RUNS = 100000 };

static bool has_overlong_list(data d)
{
    return layout_of(d).size >= MOST_LISTED_RUNS && listed_blocks(d) >= MOST_LISTED_RUNS;
}

FAULT(collective, long_run_list_overflows_the_stack, 115, "8.6.2",
      "MPI_Neighbor_alltoallw fails to send an indexed type that lists 100000 runs or more")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLW, BLOCKING) &&
              find_sent(c, has_overlong_list) >= 0))
        perform_and_raise(c, MPI_ERR_INTERN);
}

static bool expects_items_from_another(const collective *c)
{
    const int *sources = sources_of(c);
    for (int i = 0; i < c->sources; i++)
        if (sources[i] != MPI_PROC_NULL && sources[i] != c->rank && c->receive.counts[i] > 0)
            return true;
    return false;
}

FAULT(collective, items_of_empty_type_are_awaited_for_ever, 127, "8.6.2",
      "MPI_Neighbor_alltoallv never returns if it receives from another rank a positive count of "
      "a type of size 0")
{
    if (fires(is_on_topology(c, NEIGHBOR_ALLTOALLV, BLOCKING) && has_displacements(c->receive) &&
              is_derived(c->receive) && layout_of(c->receive).size == 0 &&
              expects_items_from_another(c)))
        hang();
}

FAULT(collective, allgather_packs_descending_vector_upwards, 191, "8.6.1",
      "MPI_Neighbor_allgather sends the blocks of one vector with a negative stride in the order "
      "of their addresses")
{
    if (!is_on_topology(c, NEIGHBOR_ALLGATHER, BLOCKING) || c->send.count != 1 ||
        !has_data(c->send) || combiner_of(c->send) != MPI_COMBINER_VECTOR)
        return;
    const int *arguments = recipe_of(c->send).integers;
    int blocks = arguments[0];
    if (!fires(blocks > 1 && arguments[2] < 0 && has_real_destination(c) &&
               element_size(c->send) > 0))
        return;
    const unsigned char *in_order = packed(c->send);
    MPI_Aint each = bytes_of(c->send) / blocks;
    c->send = flat_copy(c->send);
    for (int i = 0; i < blocks; i++)
        memcpy(byte_at(c->send, i * each), in_order + (blocks - 1 - i) * each, each);
}
