#include "data.h"

#include "../common/launch.h"
#include "fault.h"

#include <stdlib.h>

typedef struct {
    int integers, addresses, types, combiner;
} envelope;

/* What a walk over a type's constructors finds. */
typedef struct {
    int wanted_combiner;
    bool has_combiner, mixed;
    int depth;
    MPI_Datatype basic;
} anatomy;

static bool has_type(data d)
{
    return d.used && !d.types && d.type != MPI_DATATYPE_NULL;
}

layout layout_of(data d)
{
    layout l = {0};
    if (has_type(d)) {
        MPI_Count size;
        PMPI_Type_size_x(d.type, &size);
        l.size = size;
        PMPI_Type_get_extent(d.type, &l.lb, &l.extent);
        PMPI_Type_get_true_extent(d.type, &l.true_lb, &l.true_extent);
    }
    return l;
}

MPI_Aint bytes_of(data d)
{
    return d.count * layout_of(d).size;
}

MPI_Aint span_of(data d)
{
    layout l = layout_of(d);
    return bytes_of(d) == 0 ? 0 : l.true_extent + (d.count - 1) * labs(l.extent);
}

MPI_Aint lowest_offset(data d)
{
    layout l = layout_of(d);
    return bytes_of(d) == 0 ? 0 : l.true_lb + (l.extent < 0 ? (d.count - 1) * l.extent : 0);
}

MPI_Aint first_address(data d)
{
    return (MPI_Aint)d.base + lowest_offset(d);
}

unsigned char *byte_at(data d, MPI_Aint offset)
{
    return (unsigned char *)((MPI_Aint)d.base + offset);
}

bool has_gaps(data d)
{
    return span_of(d) > bytes_of(d);
}

bool has_data(data d)
{
    return d.count > 0 && bytes_of(d) > 0;
}

bool is_one_block(data d)
{
    return bytes_of(d) > 0 && !has_gaps(d);
}

bool is_compact(data d)
{
    return d.base != MPI_BOTTOM && span_of(d) <= 8 * bytes_of(d);
}

bool has_leading_gap(data d)
{
    return has_data(d) && layout_of(d).true_lb > 0;
}

bool has_padding_between_items(data d)
{
    layout l = layout_of(d);
    return d.count > 1 && l.size > 0 && l.size == l.true_extent && l.extent > l.size;
}

/* A type made by a large-count constructor answers only the large-count queries. */
static envelope envelope_of(MPI_Datatype type)
{
    envelope e;
#if MPI_VERSION >= 4
    MPI_Count integers, addresses, large_counts, types;
    PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &e.combiner);
    if (large_counts > 0)
        return (envelope){.combiner = MPI_UNDEFINED};
#endif
    PMPI_Type_get_envelope(type, &e.integers, &e.addresses, &e.types, &e.combiner);
    return e;
}

int combiner_of(data d)
{
    return has_type(d) ? envelope_of(d.type).combiner : MPI_COMBINER_NAMED;
}

bool is_derived(data d)
{
    return combiner_of(d) != MPI_COMBINER_NAMED;
}

bool is_plain(data d, MPI_Datatype basic)
{
    return has_type(d) && d.type == basic && d.count > 0;
}

bool is_predefined(data d)
{
    return has_data(d) && !is_derived(d);
}

bool is_real16(data d)
{
#ifdef MPI_REAL16
    return is_plain(d, MPI_REAL16);
#else
    (void)d;
    return false;
#endif
}

bool lists_blocks_out_of_order(data d)
{
    int combiner = combiner_of(d);
    if (combiner != MPI_COMBINER_INDEXED && combiner != MPI_COMBINER_INDEXED_BLOCK)
        return false;
    const int *arguments = recipe_of(d).integers;
    const int *places = arguments + (combiner == MPI_COMBINER_INDEXED ? 1 + arguments[0] : 2);
    for (int i = 1; i < arguments[0]; i++)
        if (places[i] < places[i - 1])
            return true;
    return false;
}

MPI_Datatype *parts_of(data d)
{
    envelope e = envelope_of(d.type);
    MPI_Datatype *parts = launch_allocate(e.types * sizeof *parts);
    PMPI_Type_get_contents(d.type, e.integers, e.addresses, e.types,
                           scratch(e.integers * sizeof(int)),
                           scratch(e.addresses * sizeof(MPI_Aint)), parts);
    return parts;
}

void free_parts(MPI_Datatype *parts, int count)
{
    for (int i = 0; i < count; i++)
        if (envelope_of(parts[i]).combiner != MPI_COMBINER_NAMED)
            PMPI_Type_free(&parts[i]);
    free(parts);
}

layout inner_layout(data d, int *combiner)
{
    MPI_Datatype *parts = parts_of(d);
    data inner = DATA(NULL, 1, parts[0]);
    layout found = layout_of(inner);
    *combiner = combiner_of(inner);
    free_parts(parts, 1);
    return found;
}

static void dissect(MPI_Datatype type, int depth, anatomy *found)
{
    envelope e = envelope_of(type);
    found->has_combiner |= e.combiner == found->wanted_combiner;
    if (depth > found->depth)
        found->depth = depth;
    if (e.types == 0) {
        found->mixed |= e.combiner != MPI_COMBINER_NAMED ||
                        (found->basic != MPI_DATATYPE_NULL && found->basic != type);
        found->basic = type;
        return;
    }
    int *integers = launch_allocate(e.integers * sizeof *integers);
    MPI_Aint *addresses = launch_allocate(e.addresses * sizeof *addresses);
    MPI_Datatype *parts = launch_allocate(e.types * sizeof *parts);
    PMPI_Type_get_contents(type, e.integers, e.addresses, e.types, integers, addresses, parts);
    for (int i = 0; i < e.types; i++)
        dissect(parts[i], depth + 1, found);
    free_parts(parts, e.types);
    free(addresses);
    free(integers);
}

static anatomy anatomy_of(data d, int wanted_combiner)
{
    anatomy found = {.wanted_combiner = wanted_combiner, .basic = MPI_DATATYPE_NULL};
    if (has_type(d))
        dissect(d.type, 0, &found);
    return found;
}

bool built_with(data d, int combiner)
{
    return anatomy_of(d, combiner).has_combiner;
}

int depth_of(data d)
{
    return anatomy_of(d, MPI_COMBINER_NAMED).depth;
}

MPI_Datatype basic_of(data d)
{
    anatomy found = anatomy_of(d, MPI_COMBINER_NAMED);
    return found.mixed ? MPI_DATATYPE_NULL : found.basic;
}

MPI_Aint element_size(data d)
{
    MPI_Datatype basic = basic_of(d);
    if (basic == MPI_DATATYPE_NULL)
        return 0;
    layout element = layout_of((data)DATA(NULL, 1, basic));
    return element.size == element.extent ? element.size : 0;
}

recipe recipe_of(data d)
{
    envelope e = envelope_of(d.type);
    recipe r = {scratch(e.integers * sizeof(int)), scratch(e.addresses * sizeof(MPI_Aint))};
    MPI_Datatype *parts = launch_allocate(e.types * sizeof *parts);
    PMPI_Type_get_contents(d.type, e.integers, e.addresses, e.types, r.integers, r.addresses,
                           parts);
    free_parts(parts, e.types);
    return r;
}

int listed_blocks(data d)
{
    int combiner = combiner_of(d);
    bool lists = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED ||
                 combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    return lists ? recipe_of(d).integers[0] : 0;
}

struct_members members_of(data d)
{
    struct_members found = {0};
    if (combiner_of(d) != MPI_COMBINER_STRUCT)
        return found;
    const int *arguments = recipe_of(d).integers;
    MPI_Datatype *parts = parts_of(d);
    for (int i = 0; i < arguments[0]; i++) {
        data part = DATA(NULL, arguments[1 + i], parts[i]);
        found.predefined += !is_derived(part);
        found.derived += is_derived(part);
        found.empty_after_first += i > 0 && is_derived(part) && layout_of(part).size == 0;
        if (i == 0)
            found.first_bytes = bytes_of(part);
    }
    free_parts(parts, arguments[0]);
    return found;
}

vector_shape strided_shape(data d)
{
    if (!has_data(d) || combiner_of(d) != MPI_COMBINER_VECTOR || d.count != 1 || depth_of(d) != 1 ||
        element_size(d) == 0)
        return (vector_shape){0};
    const int *arguments = recipe_of(d).integers;
    if (arguments[0] < 2 || arguments[2] <= arguments[1])
        return (vector_shape){0};
    return (vector_shape){arguments[0], arguments[1], arguments[2]};
}

/* In integers, since the base may be MPI_BOTTOM. */
static void *moved(void *base, MPI_Aint bytes)
{
    return (void *)((MPI_Aint)base + bytes);
}

data part_of(data d, MPI_Aint first, int count)
{
    return (data)DATA(moved(d.base, first * layout_of(d).extent), count, d.type);
}

data last_item(data d)
{
    return part_of(d, d.count - 1, 1);
}

data flattened(data d)
{
    data flat = DATA(moved(d.base, lowest_offset(d)), 1, basic_of(d));
    MPI_Aint element_bytes = bytes_of(flat);
    flat.count = element_bytes > 0 ? (int)(bytes_of(d) / element_bytes) : 0;
    return flat;
}

MPI_Datatype resized_to_true_extent(data d)
{
    layout l = layout_of(d);
    MPI_Datatype resized;
    PMPI_Type_create_resized(d.type, l.true_lb, l.true_extent, &resized);
    PMPI_Type_commit(&resized);
    return resized;
}

/* A message to oneself, because some libraries' MPI_Pack refuses MPI_BOTTOM. */
void copy_data(data from, data into)
{
    static MPI_Comm alone = MPI_COMM_NULL;
    if (alone == MPI_COMM_NULL)
        PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &alone);
    PMPI_Sendrecv(from.base, from.count, from.type, 0, 0, into.base, into.count, into.type, 0, 0,
                  alone, MPI_STATUS_IGNORE);
}

unsigned char *packed(data d)
{
    data bytes = DATA(scratch(bytes_of(d)), (int)bytes_of(d), MPI_PACKED);
    copy_data(d, bytes);
    return bytes.base;
}

void unpack(const unsigned char *bytes, data into)
{
    copy_data((data)DATA(bytes, (int)bytes_of(into), MPI_PACKED), into);
}

data blank_like(data d)
{
    enum { SLACK = 32 }; /* for the padding that ends a pair type */
    d.base = moved(scratch(span_of(d) + SLACK), -lowest_offset(d));
    return d;
}

data snapshot_of(data d)
{
    data copy = blank_like(d);
    copy_data(d, copy);
    return copy;
}

data flat_copy(data d)
{
    data copy = blank_like(flattened(d));
    copy_data(d, copy);
    return copy;
}

void clear_data(data d)
{
    unpack(scratch(bytes_of(d)), d);
}
