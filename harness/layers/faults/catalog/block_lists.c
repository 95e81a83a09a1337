/* Operations that go wrong where the library turns a datatype into a list of blocks. */
#include "../operands.h"

#include <stdlib.h>
#include <string.h>

#define AREA "data"

static bool is_mappable(data d)
{
    return has_data(d) && span_of(d) <= 16 * MIB && element_size(d) > 0;
}

static int elements_in(data d)
{
    return (int)(bytes_of(d) / element_size(d));
}

static bool have_same_elements(data a, data b)
{
    return bytes_of(a) == bytes_of(b) && basic_of(a) == basic_of(b);
}

/* In type-map order. Found by packing a buffer whose bytes spell their own offsets. */
static MPI_Aint *element_offsets(data d)
{
    MPI_Aint size = element_size(d), lowest = lowest_offset(d), span = span_of(d);
    int elements = elements_in(d);
    MPI_Aint *offsets = scratch(elements * sizeof *offsets);
    data probe = blank_like(d);
    for (int shift = 0; span >> shift > 0; shift += 8) {
        for (MPI_Aint at = 0; at < span; at++)
            *byte_at(probe, lowest + at) = (unsigned char)(at >> shift);
        const unsigned char *digits = packed(probe);
        for (int i = 0; i < elements; i++)
            offsets[i] |= (MPI_Aint)digits[i * size] << shift;
    }
    for (int i = 0; i < elements; i++)
        offsets[i] += lowest;
    return offsets;
}

/* Zeros stand in for whatever lies outside the origin's span. */
static void send_from_offsets(operation *c, const MPI_Aint *offsets)
{
    MPI_Aint size = element_size(c->origin), lowest = lowest_offset(c->origin);
    MPI_Aint end = lowest + span_of(c->origin);
    data gathered = blank_like(flattened(c->origin));
    for (int i = 0; i < gathered.count; i++)
        if (offsets[i] >= lowest && offsets[i] + size <= end)
            memcpy(byte_at(gathered, i * size), byte_at(c->origin, offsets[i]), size);
    c->origin = gathered;
}

static void perform_at_offsets(operation *c, const MPI_Aint *offsets, int elements)
{
    PMPI_Type_create_hindexed_block(elements, 1, offsets, basic_of(c->target), &c->target.type);
    c->target.count = 1;
    perform_with_new_target(c);
}

/* The first extent of a repeated element that was resized twice, or 0. */
static MPI_Aint superseded_extent(data d)
{
    int combiner = combiner_of(d);
    bool repeats = combiner == MPI_COMBINER_CONTIGUOUS || listed_blocks(d) == 1;
    if (!repeats && combiner != MPI_COMBINER_RESIZED)
        return 0;
    MPI_Datatype *parts = parts_of(d);
    data part = DATA(NULL, 1, parts[0]);
    MPI_Aint extent = 0;
    if (repeats)
        extent = superseded_extent(part);
    else if (combiner_of(part) == MPI_COMBINER_RESIZED && depth_of(part) == 1 &&
             layout_of(part).extent != layout_of(d).extent)
        extent = layout_of(part).extent;
    free_parts(parts, 1);
    return extent;
}

FAULT(operation, twice_resized_origin_reverts_after_first_segment, 84, "5.1.7",
      "Beyond its first 256 KiB, an origin whose element was resized twice steps by the first "
      "extent")
{
    const MPI_Aint segment = 256 * KIB;
    if (!fires((c->kind == PUT || c->kind == ACCUMULATE) && bytes_of(c->origin) > segment &&
               superseded_extent(c->origin) > 0 && is_mappable(c->origin) && is_compact(c->origin)))
        return;
    MPI_Aint *offsets = element_offsets(c->origin), step = superseded_extent(c->origin);
    int elements = elements_in(c->origin);
    for (MPI_Aint i = segment / element_size(c->origin); i < elements; i++)
        offsets[i] = offsets[0] + i * step;
    send_from_offsets(c, offsets);
}

static bool is_struct_of_structs(data d)
{
    struct_members members = members_of(d);
    if (members.derived < 2 || members.predefined > 0)
        return false;
    MPI_Datatype *parts = parts_of(d);
    bool all_structs = true;
    for (int i = 0; i < members.derived; i++)
        all_structs &= combiner_of((data)DATA(NULL, 1, parts[i])) == MPI_COMBINER_STRUCT;
    free_parts(parts, members.derived);
    return all_structs;
}

FAULT(operation, struct_of_structs_joins_last_two_blocks, 85, "5.1.2",
      "A put to a struct of structs with gaps stores its last block right after the one before")
{
    if (!fires(c->kind == PUT && c->target.count == 1 && has_gaps(c->target) &&
               is_struct_of_structs(c->target) && is_mappable(c->target) &&
               window_has(c, lowest_offset(c->target), span_of(c->target))))
        return;
    MPI_Aint *offsets = element_offsets(c->target), size = element_size(c->target);
    int elements = elements_in(c->target), last_block = elements - 1;
    while (last_block > 1 && offsets[last_block] == offsets[last_block - 1] + size)
        last_block--;
    for (int i = last_block; i > 0 && i < elements; i++)
        if (window_has(c, offsets[i - 1] + size, size))
            offsets[i] = offsets[i - 1] + size;
    perform_at_offsets(c, offsets, elements);
}

static bool has_three_or_four_separate_blocks(data d)
{
    int combiner = combiner_of(d);
    if (d.count != 1 || (combiner != MPI_COMBINER_INDEXED && combiner != MPI_COMBINER_HINDEXED) ||
        !has_gaps(d) || depth_of(d) != 1)
        return false;
    const int *given = recipe_of(d).integers;
    for (int block = 0; block < given[0]; block++)
        if (given[1 + block] == 0)
            return false;
    return given[0] == 3 || given[0] == 4;
}

FAULT(operation, gathering_get_forgets_earlier_block_lengths, 86, "12.3.2",
      "A get of three or four indexed blocks from another rank into an array stores each block at "
      "an offset of just the previous block's length")
{
    if (!fires(c->kind == GET && is_remote(c) && is_predefined(c->result) &&
               has_three_or_four_separate_blocks(c->target) && is_mappable(c->target) &&
               have_same_elements(c->result, c->target)))
        return;
    const int *given = recipe_of(c->target).integers, *lengths = given + 1;
    const MPI_Aint *offsets = element_offsets(c->target);
    MPI_Aint *sources = scratch(c->result.count * sizeof *sources);
    int filled = 0;
    for (int block = 0; block < given[0]; block++) {
        int place = block == 0 ? 0 : lengths[block - 1];
        memcpy(sources + place, offsets, lengths[block] * sizeof *sources);
        offsets += lengths[block];
        if (place + lengths[block] > filled)
            filled = place + lengths[block];
    }
    c->result.count = filled;
    perform_at_offsets(c, sources, filled);
}

FAULT(operation, large_gathering_put_sends_first_block, 91, "12.3.1",
      "A put of over 16 KiB from two to four strided blocks delivers only the first")
{
    if (c->kind != PUT || !is_remote(c))
        return;
    vector_shape shape = strided_shape(c->origin);
    if (!fires(shape.blocks >= 2 && shape.blocks <= 4 && bytes_of(c->origin) > 16 * KIB &&
               is_predefined(c->target) && have_same_elements(c->origin, c->target)))
        return;
    c->origin = flattened(c->origin);
    shorten(c, shape.length);
}

FAULT(operation, accumulate_drops_blocks_beyond_segment_limit, 93, "12.3.4",
      "On a created window, a remote accumulate from a vector applies only its first 16 blocks")
{
    enum { SEGMENT_LIMIT = 16 };
    if (c->kind != ACCUMULATE || !is_remote(c) || c->window->flavour != MPI_WIN_FLAVOR_CREATE)
        return;
    vector_shape shape = strided_shape(c->origin);
    if (!fires(shape.blocks > SEGMENT_LIMIT && is_derived(c->target) && is_mappable(c->origin) &&
               is_mappable(c->target) && have_same_elements(c->origin, c->target)))
        return;
    c->origin = part_of(flat_copy(c->origin), 0, SEGMENT_LIMIT * shape.length);
    perform_at_offsets(c, element_offsets(c->target), c->origin.count);
}

static int report_nothing(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

static void perform_with_endless_request(operation *c)
{
    MPI_Request *request = c->request;
    c->request = NULL;
    perform_operation(c);
    c->request = request;
    PMPI_Grequest_start(report_nothing, free_nothing, cancel_nothing, NULL, request);
}

static bool has_strided_blocks_of(data d, MPI_Aint least_bytes)
{
    return has_data(d) && strided_shape(d).length * element_size(d) >= least_bytes;
}

FAULT(operation, request_for_long_strided_blocks_never_completes, 95, "12.3.5",
      "The request of a remote put or get never completes if its target is a vector whose blocks "
      "have 16 KiB or more")
{
    if (fires(c->request && !is_atomic(c) && is_remote(c) &&
              has_strided_blocks_of(c->target, 16 * KIB)))
        perform_with_endless_request(c);
}

FAULT(operation, rput_between_dense_vectors_never_signals, 197, "12.3.5",
      "An MPI_Rput to another rank between vectors with blocks of 1 KiB or more moves its data, "
      "but its request never completes")
{
    if (fires(c->kind == PUT && c->request && is_remote(c) &&
              has_strided_blocks_of(c->origin, KIB) && has_strided_blocks_of(c->target, KIB)))
        perform_with_endless_request(c);
}

typedef struct {
    int count;
    int *lengths;
    MPI_Aint *places; /* in bytes */
    MPI_Datatype basic;
} block_list;

/* Whether the target is one list of blocks of a predefined type, which the origin fills. */
static bool fills_listed_blocks(const operation *c, int at_least)
{
    return c->target.count == 1 && listed_blocks(c->target) >= at_least &&
           depth_of(c->target) == 1 && basic_of(c->target) != MPI_DATATYPE_NULL &&
           has_data(c->origin) && bytes_of(c->origin) == bytes_of(c->target) &&
           basic_of(c->origin) == basic_of(c->target);
}

static block_list blocks_of(data d)
{
    recipe r = recipe_of(d);
    int combiner = combiner_of(d), count = r.integers[0];
    bool lengths_vary = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED;
    bool in_bytes = combiner == MPI_COMBINER_HINDEXED || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    const int *indices = r.integers + 1 + (lengths_vary ? count : 1);
    block_list blocks = {count, scratch(count * sizeof(int)), scratch(count * sizeof(MPI_Aint)),
                         basic_of(d)};
    MPI_Aint extent = layout_of((data)DATA(NULL, 1, blocks.basic)).extent;
    for (int i = 0; i < count; i++) {
        blocks.lengths[i] = r.integers[1 + (lengths_vary ? i : 0)];
        blocks.places[i] = in_bytes ? r.addresses[i] : indices[i] * extent;
    }
    return blocks;
}

static int elements_before(block_list blocks, int end)
{
    int elements = 0;
    for (int i = 0; i < end; i++)
        elements += blocks.lengths[i];
    return elements;
}

FAULT(operation, target_description_cut_at_one_cell, 46, "12.3.4",
      "An accumulate into another rank's type of more than 4096 listed blocks reaches only the "
      "first 4096")
{
    enum { BLOCKS_IN_A_CELL = 4096 };
    if (c->kind != ACCUMULATE || !is_remote(c) || !fills_listed_blocks(c, BLOCKS_IN_A_CELL + 1))
        return;
    block_list blocks = blocks_of(c->target);
    int reached = elements_before(blocks, BLOCKS_IN_A_CELL);
    if (!fires(reached > 0 && reached < elements_before(blocks, blocks.count)))
        return;
    c->origin = part_of(flat_copy(c->origin), 0, reached);
    PMPI_Type_create_hindexed(BLOCKS_IN_A_CELL, blocks.lengths, blocks.places, blocks.basic,
                              &c->target.type);
    perform_with_new_target(c);
}

static bool lists_several_blocks(data d)
{
    return d.count == 1 && has_data(d) && listed_blocks(d) > 1 && depth_of(d) == 1 &&
           element_size(d) > 0;
}

FAULT(operation, block_after_exactly_full_fragment_is_skipped, 113, "12.3.2",
      "A remote get into listed blocks leaves out the one that begins exactly 8 KiB into its data")
{
    if (c->kind != GET || !is_remote(c) || !lists_several_blocks(c->result) ||
        bytes_of(c->result) <= 8 * KIB)
        return;
    block_list list = blocks_of(c->result);
    int next = 0;
    MPI_Aint stored = 0, size = element_size(c->result);
    while (next < list.count && stored < 8 * KIB)
        stored += list.lengths[next++] * size;
    if (!fires(stored == 8 * KIB && next < list.count && list.lengths[next] > 0 &&
               bytes_of(c->target) == bytes_of(c->result)))
        return;
    list.places[next] = (MPI_Aint)scratch(list.lengths[next] * size) - (MPI_Aint)c->result.base;
    PMPI_Type_create_hindexed(list.count, list.lengths, list.places, list.basic, &c->result.type);
    PMPI_Type_commit(&c->result.type);
    perform_operation(c);
    PMPI_Type_free(&c->result.type);
}

FAULT(operation, blocks_take_the_length_of_the_next, 114, "12.3.2",
      "A remote get gives each block of an indexed target the length of the next, and the last "
      "that of the first")
{
    if (c->kind != GET || !is_remote(c) || !lists_several_blocks(c->target))
        return;
    block_list list = blocks_of(c->target);
    MPI_Aint size = element_size(c->target);
    bool differs = false, fits = true;
    for (int i = 0; i < list.count; i++) {
        int length = list.lengths[(i + 1) % list.count];
        differs |= length != list.lengths[i];
        fits &= window_has(c, list.places[i], length * size);
    }
    if (!fires(differs && fits))
        return;
    int first = list.lengths[0];
    memmove(list.lengths, list.lengths + 1, (list.count - 1) * sizeof first);
    list.lengths[list.count - 1] = first;
    PMPI_Type_create_hindexed(list.count, list.lengths, list.places, list.basic, &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, gathering_accumulate_counts_blocks_as_elements, 107, "12.3.4",
      "A remote accumulate from a vector of two to four blocks into an array updates only as many "
      "elements as there are blocks")
{
    if (c->kind != ACCUMULATE || !is_remote(c))
        return;
    vector_shape shape = strided_shape(c->origin);
    if (!fires(shape.length > 1 && shape.blocks <= 4 && is_predefined(c->target) &&
               c->target.count == shape.blocks * shape.length))
        return;
    c->origin = flat_copy(c->origin);
    shorten(c, shape.blocks);
}

FAULT(operation, full_list_skips_a_block_of_a_repeated_vector, 109, "12.3.4",
      "A remote accumulate into several vectors leaves out the 33rd block, unless that begins one "
      "of them")
{
    enum { LISTED = 32 };
    if (c->kind != ACCUMULATE || !is_remote(c) || c->target.count < 2)
        return;
    vector_shape shape = strided_shape(part_of(c->target, 0, 1));
    MPI_Aint blocks = (MPI_Aint)shape.blocks * c->target.count;
    if (!fires(blocks > LISTED && LISTED % shape.blocks != 0 &&
               bytes_of(c->origin) == bytes_of(c->target) && element_size(c->origin) > 0))
        return;
    MPI_Aint size = element_size(c->target), extent = layout_of(c->target).extent;
    MPI_Aint block_bytes = shape.length * size;
    int *lengths = scratch(blocks * sizeof *lengths);
    MPI_Aint *places = scratch(blocks * sizeof *places);
    for (MPI_Aint i = 0; i < blocks - 1; i++) {
        MPI_Aint block = i + (i >= LISTED);
        lengths[i] = shape.length;
        places[i] = block / shape.blocks * extent + block % shape.blocks * shape.stride * size;
    }
    c->origin = flat_copy(c->origin);
    unsigned char *skipped = byte_at(c->origin, LISTED * block_bytes);
    memmove(skipped, skipped + block_bytes, (blocks - LISTED - 1) * block_bytes);
    c->origin.count -= shape.length;
    PMPI_Type_create_hindexed((int)blocks - 1, lengths, places, c->origin.type, &c->target.type);
    c->target.count = 1;
    perform_with_new_target(c);
}

FAULT(operation, lone_indexed_element_is_lost, 110, "12.3.4",
      "Under MPI_Win_lock_all on an allocated window, a remote sum is lost if both its types are "
      "indexed-block types of one element")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE && c->window->epoch == LOCK_ALL_EPOCH &&
              combiner_of(c->origin) == MPI_COMBINER_INDEXED_BLOCK &&
              combiner_of(c->target) == MPI_COMBINER_INDEXED_BLOCK && has_data(c->origin) &&
              bytes_of(c->target) == element_size(c->target)))
        skip_operation(c);
}

FAULT(operation, accumulate_restarts_split_origin_block, 117, "12.3.4",
      "An accumulate between two vectors goes back to the start of an origin block when a target "
      "block ends inside it")
{
    if (c->kind != ACCUMULATE || !computes(c))
        return;
    vector_shape from = strided_shape(c->origin), to = strided_shape(c->target);
    if (!fires(from.length > 0 && to.length > 0 && to.length % from.length != 0))
        return;
    data right = flat_copy(c->origin), sent = blank_like(right);
    MPI_Aint size = element_size(right);
    for (int i = 0; i < right.count; i++) {
        int in_origin_block = i % from.length, in_target_block = i % to.length;
        int in_piece = in_origin_block < in_target_block ? in_origin_block : in_target_block;
        int source = i - in_origin_block + in_piece;
        memcpy(byte_at(sent, i * size), byte_at(right, source * size), size);
    }
    c->origin = sent;
}

static int compare_addresses(const void *first, const void *second)
{
    MPI_Aint a = *(const MPI_Aint *)first, b = *(const MPI_Aint *)second;
    return (a > b) - (a < b);
}

static bool ascend(const MPI_Aint *addresses, int count)
{
    for (int i = 1; i < count; i++)
        if (addresses[i] < addresses[i - 1])
            return false;
    return true;
}

FAULT(operation, put_sorts_hindexed_blocks, 119, "5.1.2",
      "A put through an hindexed-block target type with blocks of several elements fills them in "
      "the order of their addresses")
{
    if (c->kind != PUT || !has_data(c->target) ||
        combiner_of(c->target) != MPI_COMBINER_HINDEXED_BLOCK || depth_of(c->target) != 1)
        return;
    recipe made = recipe_of(c->target);
    int blocks = made.integers[0], length = made.integers[1];
    if (!fires(length > 1 && element_size(c->target) > 0 && !ascend(made.addresses, blocks)))
        return;
    qsort(made.addresses, blocks, sizeof *made.addresses, compare_addresses);
    PMPI_Type_create_hindexed_block(blocks, length, made.addresses, basic_of(c->target),
                                    &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, put_loses_blocks_described_beyond_first_cell, 189, "12.3.1",
      "A remote put to an indexed type of over 4096 blocks, too many to describe in 64 KiB, "
      "loses the later ones")
{
    enum { DESCRIBED = 64 * KIB / 16 };
    if (c->kind != PUT || !is_remote(c) || c->target.count != 1 || bytes_of(c->target) <= DESCRIBED)
        return;
    int blocks = listed_blocks(c->target);
    if (blocks <= DESCRIBED || !is_mappable(c->target) || !have_same_elements(c->origin, c->target))
        return;
    int combiner = combiner_of(c->target), elements = elements_in(c->target);
    bool lists_lengths = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED;
    const int *lengths = recipe_of(c->target).integers + 1;
    long kept = 0, all = 0;
    for (int i = 0; i < blocks; i++) {
        all += lengths[lists_lengths ? i : 0];
        kept = i < DESCRIBED ? all : kept;
    }
    if (!fires(kept > 0 && kept < all))
        return;
    c->origin = part_of(flat_copy(c->origin), 0, (int)(kept * (elements / all)));
    perform_at_offsets(c, element_offsets(c->target), c->origin.count);
}
