/* Operations that misread a struct datatype. */
#include "../operands.h"

#include <string.h>

#define AREA "data"

FAULT(operation, struct_drops_bound_of_its_member, 60, "5.1.6",
      "A put steps by their true extent through origin structs that a resized member pads")
{
    if (c->kind != PUT || c->origin.count < 2 || combiner_of(c->origin) != MPI_COMBINER_STRUCT)
        return;
    layout item = layout_of(c->origin);
    if (!fires(item.size > 0 && item.extent > item.true_extent && is_compact(c->origin) &&
               element_size(c->origin) > 0 && built_with(c->origin, MPI_COMBINER_RESIZED)))
        return;
    c->origin.type = resized_to_true_extent(c->origin);
    perform_operation(c);
    PMPI_Type_free(&c->origin.type);
}

/* One byte of the offset of each of the data's bytes, in the order of its type map. */
static const unsigned char *packed_offsets(data d, int shift)
{
    data probe = blank_like(d);
    unsigned char *first = byte_at(probe, lowest_offset(d));
    for (MPI_Aint offset = 0, span = span_of(d); offset < span; offset++)
        first[offset] = (unsigned char)(offset >> shift);
    return packed(probe);
}

/* For data that spans up to 64 KiB. */
static bool names_a_byte_twice(data d)
{
    const unsigned char *low = packed_offsets(d, 0), *high = packed_offsets(d, 8);
    bool *named = scratch(span_of(d) * sizeof *named);
    for (MPI_Aint i = 0, bytes = bytes_of(d); i < bytes; i++) {
        int offset = high[i] << 8 | low[i];
        if (named[offset])
            return true;
        named[offset] = true;
    }
    return false;
}

FAULT(operation, repetitions_make_up_for_gaps, 62, "12.3.1",
      "A put reads a struct as one block if the entries that it repeats are as long as its gaps")
{
    if (fires(c->kind == PUT && c->origin.count == 1 &&
              combiner_of(c->origin) == MPI_COMBINER_STRUCT && has_data(c->origin) &&
              span_of(c->origin) == bytes_of(c->origin) && span_of(c->origin) <= 64 * KIB &&
              is_compact(c->origin) && element_size(c->origin) > 0 &&
              names_a_byte_twice(c->origin)))
        c->origin = flattened(c->origin);
}

FAULT(operation, description_has_no_room_for_predefined_members, 62, "12.3.4",
      "A remote accumulate fails if its target is a struct of 8 or more predefined members")
{
    if (fires(is_any_accumulate(c) && is_remote(c) && has_data(c->target) &&
              members_of(c->target).predefined >= 8))
        refuse_and_raise(c, MPI_ERR_TRUNCATE);
}

FAULT(operation, put_takes_struct_with_repeats_for_one_block, 69, "12.3.1",
      "A put from a small struct that repeats as many elements as it skips sends its span as it "
      "lies in memory")
{
    if (fires(c->kind == PUT && combiner_of(c->origin) == MPI_COMBINER_STRUCT &&
              has_data(c->origin) && bytes_of(c->origin) <= 4 * KIB &&
              span_of(c->origin) == bytes_of(c->origin) && depth_of(c->origin) > 1 &&
              element_size(c->origin) > 1 && names_a_byte_twice(c->origin)))
        c->origin = flattened(c->origin);
}

static bool repeats_gapped_type(int length, MPI_Datatype type)
{
    data item = DATA(NULL, 1, type);
    return length > 1 && has_data(item) && has_gaps(item);
}

FAULT(operation, struct_counts_blocks_of_one_item, 50, "12.3.4",
      "A remote accumulate into a struct reaches only the first item of a repeated gapped member")
{
    if (c->kind != ACCUMULATE || !is_remote(c) || !has_data(c->target) ||
        combiner_of(c->target) != MPI_COMBINER_STRUCT || c->target.count != 1 ||
        element_size(c->target) == 0 || !has_data(c->origin) ||
        basic_of(c->origin) != basic_of(c->target) || bytes_of(c->origin) != bytes_of(c->target))
        return;
    recipe whole = recipe_of(c->target);
    int members = whole.integers[0];
    int *lengths = scratch_copy(whole.integers + 1, members * sizeof *lengths);
    MPI_Datatype *types = parts_of(c->target);
    bool is_miscounted = false;
    for (int i = 0; i < members; i++)
        is_miscounted |= repeats_gapped_type(lengths[i], types[i]);

    if (fires(is_miscounted)) {
        c->origin = flat_copy(c->origin);
        char *values = c->origin.base;
        MPI_Aint read = 0, kept = 0;
        for (int i = 0; i < members; i++) {
            MPI_Aint item = layout_of((data)DATA(NULL, 1, types[i])).size;
            MPI_Aint member_bytes = item * lengths[i];
            if (repeats_gapped_type(lengths[i], types[i]))
                lengths[i] = 1;
            memmove(values + kept, values + read, item * lengths[i]);
            kept += item * lengths[i];
            read += member_bytes;
        }
        c->origin.count = (int)(kept / element_size(c->target));
        PMPI_Type_create_struct(members, lengths, whole.addresses, types, &c->target.type);
        perform_with_new_target(c);
    }
    free_parts(types, members);
}

/* The bytes of a struct that lie in the second and later copies of a vector with gaps. */
static MPI_Aint bytes_in_repeated_vectors(data structure)
{
    const int *arguments = recipe_of(structure).integers;
    MPI_Datatype *parts = parts_of(structure);
    MPI_Aint bytes = 0;
    for (int i = 0; i < arguments[0]; i++) {
        data one = DATA(NULL, 1, parts[i]);
        if (arguments[1 + i] > 1 && strided_shape(one).blocks > 0)
            bytes += (arguments[1 + i] - 1) * bytes_of(one);
    }
    free_parts(parts, arguments[0]);
    return bytes;
}

FAULT(operation, struct_counts_pieces_of_repeated_member_once, 75, "12.3.2",
      "A get into an array from a struct with a block of several vectors stops short by all but "
      "one of them")
{
    if (c->kind != GET || c->target.count != 1 || !has_data(c->target) ||
        combiner_of(c->target) != MPI_COMBINER_STRUCT || !is_predefined(c->result) ||
        bytes_of(c->result) != bytes_of(c->target) || basic_of(c->target) != c->result.type ||
        element_size(c->result) == 0)
        return;
    int uncounted = (int)(bytes_in_repeated_vectors(c->target) / element_size(c->result));
    if (fires(uncounted > 0))
        perform_with_short_result(c, c->result.count - uncounted);
}

static bool has_member_without_stride(data d)
{
    if (combiner_of(d) != MPI_COMBINER_STRUCT)
        return false;
    const int *arguments = recipe_of(d).integers;
    MPI_Datatype *parts = parts_of(d);
    bool found = false;
    for (int i = 0; i < arguments[0] && !found; i++) {
        data part = DATA(NULL, arguments[1 + i], parts[i]);
        if (has_data(part) && combiner_of(part) == MPI_COMBINER_VECTOR) {
            const int *shape = recipe_of(part).integers;
            found = shape[0] > 1 && shape[2] == 0;
        }
    }
    free_parts(parts, arguments[0]);
    return found;
}

FAULT(operation, repeating_struct_member_is_read_as_array, 81, "12.3.1",
      "A put from a struct that holds a vector of stride 0 sends consecutive elements instead of "
      "repeating one")
{
    if (fires(c->kind == PUT && has_data(c->origin) && has_member_without_stride(c->origin) &&
              span_of(c->origin) >= bytes_of(c->origin) && is_compact(c->origin) &&
              element_size(c->origin) > 0))
        c->origin = flattened(c->origin);
}

static bool ends_with_repeated_gapped_member(data d)
{
    if (d.count != 1 || combiner_of(d) != MPI_COMBINER_STRUCT || !has_data(d))
        return false;
    const int *arguments = recipe_of(d).integers;
    int members = arguments[0];
    MPI_Datatype *parts = parts_of(d);
    bool found = repeats_gapped_type(arguments[members], parts[members - 1]);
    free_parts(parts, members);
    return found;
}

FAULT(operation, struct_counts_repeated_member_once, 83, "12.3.1",
      "A remote put into a struct whose last block is several items of a type with gaps stops "
      "after the first of them")
{
    if (!fires(c->kind == PUT && is_remote(c) && ends_with_repeated_gapped_member(c->target) &&
               element_size(c->target) > 0 && basic_of(c->origin) == basic_of(c->target) &&
               bytes_of(c->origin) == bytes_of(c->target)))
        return;
    recipe made_from = recipe_of(c->target);
    MPI_Datatype *parts = parts_of(c->target);
    int members = made_from.integers[0], *lengths = made_from.integers + 1;
    lengths[members - 1] = 1;
    PMPI_Type_create_struct(members, lengths, made_from.addresses, parts, &c->target.type);
    free_parts(parts, members);
    c->origin = flat_copy(c->origin);
    c->origin.count = (int)(bytes_of(c->target) / element_size(c->origin));
    perform_with_new_target(c);
}

static void perform_with_target_extent(operation *c, MPI_Aint lb, MPI_Aint extent)
{
    PMPI_Type_create_resized(c->target.type, lb, extent, &c->target.type);
    perform_with_new_target(c);
}

static bool is_c_complex(MPI_Datatype type)
{
    return type == MPI_C_FLOAT_COMPLEX || type == MPI_C_DOUBLE_COMPLEX ||
           type == MPI_C_LONG_DOUBLE_COMPLEX;
}

/* The size of the widest complex number in a struct's derived members, or 0. */
static MPI_Aint widest_wrapped_complex(data record)
{
    int members = recipe_of(record).integers[0];
    MPI_Datatype *parts = parts_of(record);
    MPI_Aint widest = 0;
    for (int i = 0; i < members; i++) {
        data part = DATA(NULL, 1, parts[i]);
        if (is_derived(part) && is_c_complex(basic_of(part)) && element_size(part) > widest)
            widest = element_size(part);
    }
    free_parts(parts, members);
    return widest;
}

static bool gets_several_structs(const operation *c)
{
    return c->kind == GET && c->target.count > 1 && has_data(c->target) &&
           combiner_of(c->target) == MPI_COMBINER_STRUCT;
}

FAULT(operation, wrapped_complex_member_is_aligned_to_its_size, 112, "5.1.6",
      "A get pads several target structs to the whole size of a derived member's complex numbers")
{
    if (!gets_several_structs(c) || built_with(c->target, MPI_COMBINER_RESIZED))
        return;
    layout item = layout_of(c->target);
    MPI_Aint alignment = widest_wrapped_complex(c->target);
    if (alignment == 0 || item.extent <= 0 || item.extent % alignment == 0)
        return;
    MPI_Aint padded = (item.extent / alignment + 1) * alignment;
    if (fires(window_has(c, item.true_lb, item.true_extent + (c->target.count - 1) * padded)))
        perform_with_target_extent(c, item.lb, padded);
}

FAULT(operation, struct_begins_at_its_true_lower_bound, 113, "5.1.6",
      "A get steps through several target structs without the room that a resized member's lower "
      "bound leaves before them")
{
    if (!gets_several_structs(c) || !built_with(c->target, MPI_COMBINER_RESIZED))
        return;
    layout item = layout_of(c->target);
    MPI_Aint shrunk = item.lb + item.extent - item.true_lb;
    if (fires(item.lb < item.true_lb && shrunk >= item.true_extent &&
              window_has(c, item.true_lb, span_of(c->target))))
        perform_with_target_extent(c, item.true_lb, shrunk);
}

/* Where a member lies in a struct's packed bytes. */
typedef struct {
    MPI_Aint start, bytes, elements;
} packed_member;

/* All zero if no member is an indexed type whose elements have several bytes. */
static packed_member first_indexed_member(data record)
{
    const int *arguments = recipe_of(record).integers;
    MPI_Datatype *parts = parts_of(record);
    packed_member found = {0};
    MPI_Aint start = 0;
    for (int i = 0; i < arguments[0] && found.bytes == 0; i++) {
        data part = DATA(NULL, arguments[1 + i], parts[i]);
        if (has_data(part) && combiner_of(part) == MPI_COMBINER_INDEXED && element_size(part) > 1)
            found = (packed_member){start, bytes_of(part), bytes_of(part) / element_size(part)};
        start += bytes_of(part);
    }
    free_parts(parts, arguments[0]);
    return found;
}

FAULT(operation, indexed_member_counts_elements_as_bytes, 114, "12.3.1",
      "A put from a struct of mixed types sends as many bytes of an indexed member as that has "
      "elements, and then zeros")
{
    if (c->kind != PUT || !has_data(c->origin) || combiner_of(c->origin) != MPI_COMBINER_STRUCT ||
        basic_of(c->origin) != MPI_DATATYPE_NULL || !is_compact(c->origin))
        return;
    packed_member indexed = first_indexed_member(c->origin);
    if (!fires(indexed.bytes > 0))
        return;
    unsigned char *bytes = packed(c->origin);
    MPI_Aint item_bytes = layout_of(c->origin).size;
    for (int item = 0; item < c->origin.count; item++)
        memset(bytes + item * item_bytes + indexed.start + indexed.elements, 0,
               indexed.bytes - indexed.elements);
    send_instead(c, bytes);
}

static bool can_be_copied(data d)
{
    return has_data(d) && bytes_of(d) <= 16 * MIB && span_of(d) <= 16 * MIB;
}

FAULT(operation, padded_struct_split_between_fragments_restarts, 149, "12.3.1",
      "In a put to another rank of mixed structs whose only padding is at their end, the one that "
      "straddles byte 8256 gets its first bytes again in place of its last")
{
    enum { FRAGMENT = 8256 };
    if (!fires(c->kind == PUT && is_remote(c) && can_be_copied(c->origin) &&
               can_be_copied(c->target) && bytes_of(c->origin) == bytes_of(c->target) &&
               bytes_of(c->target) > FRAGMENT && has_padding_between_items(c->target) &&
               FRAGMENT % layout_of(c->target).size != 0 &&
               built_with(c->target, MPI_COMBINER_STRUCT) &&
               basic_of(c->target) == MPI_DATATYPE_NULL))
        return;
    MPI_Aint size = layout_of(c->target).size, sent = FRAGMENT % size;
    unsigned char *bytes = packed(c->origin);
    memmove(bytes + FRAGMENT, bytes + FRAGMENT - sent, size - sent);
    c->origin = c->target; /* the origin's own entries may overlap */
    send_instead(c, bytes);
}

typedef struct {
    MPI_Aint first, bytes;
} stretch;

/* In a packed array of structs of predefined members: the element that a cut divides, if any. */
static stretch element_across(data d, MPI_Aint cut)
{
    const int *a = recipe_of(d).integers;
    MPI_Datatype *parts = parts_of(d);
    MPI_Aint rest = cut % layout_of(d).size;
    stretch found = {0};
    for (int i = 0; i < a[0] && rest > 0; i++) {
        MPI_Aint size = bytes_of((data)DATA(NULL, 1, parts[i]));
        if (rest < size * a[1 + i] && rest % size != 0)
            found = (stretch){cut - rest % size, size};
        rest -= size * a[1 + i];
    }
    free_parts(parts, a[0]);
    return found;
}

FAULT(operation, struct_member_cut_by_a_segment_arrives_as_zero, 181, "12.3.1",
      "In a put of mixed structs to another rank, the first member to straddle the end of one of "
      "the first three 8 KiB segments arrives as zero")
{
    if (c->kind != PUT || !is_remote(c) || !has_data(c->origin) || bytes_of(c->origin) <= 8 * KIB ||
        span_of(c->origin) > 64 * MIB)
        return;
    struct_members members = members_of(c->origin);
    if (members.predefined < 2 || members.derived > 0)
        return;
    stretch lost = {0};
    for (MPI_Aint cut = 8 * KIB; cut <= 24 * KIB && cut < bytes_of(c->origin) && lost.bytes == 0;
         cut += 8 * KIB)
        lost = element_across(c->origin, cut);
    if (!fires(lost.bytes > 0))
        return;
    unsigned char *bytes = packed(c->origin);
    memset(bytes + lost.first, 0, lost.bytes);
    send_instead(c, bytes);
}
