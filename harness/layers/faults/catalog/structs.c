/* Operations that misread a struct datatype. */
#include "../operands.h"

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
