/* Draws derived types from the top down, so that each holds exactly the units asked for.
 *
 * A drawn type's extent is at least the span of its elements, so its copies never overlap, and its
 * displacements keep the elements aligned. Where libraries may differ on the bounds, because of
 * padding, sticky markers or empty blocks, the type is resized.
 */
#include "type_generator.h"

#include "choices.h"

enum {
    MOST_DEPTH = 4,
    ROOMY_BYTES = 4096, /* above this, gaps stay small, or nesting would multiply the memory */
};

static fp_type *draw_nested(fp_case *t, fp_type *unit, int units, int depth);
static fp_type *draw_shaped(fp_case *t, fp_shape shape, fp_type *unit, int units, int depth);

static bool is_roomy(const fp_type *child, int copies)
{
    return child->extent * copies <= ROOMY_BYTES;
}

static int draw_gap(fp_case *t, bool roomy)
{
    return fp_draw(t, roomy ? 4 : 2);
}

/* Splits `total` into lengths, of which some may be 0. */
static int *draw_lengths(fp_case *t, int total, int count)
{
    int *lengths = fp_alloc(t, (size_t)count, sizeof *lengths);
    for (int i = 0; i < count - 1; i++) {
        int spare = total - (count - 1 - i);
        lengths[i] = spare < 1 || fp_one_in(t, 6) ? 0 : fp_draw_between(t, 1, spare);
        total -= lengths[i];
    }
    lengths[count - 1] = total;
    if (fp_one_in(t, 4)) {
        lengths[count - 1] = lengths[0];
        lengths[0] = total;
    }
    return lengths;
}

fp_block *fp_equal_blocks(fp_case *t, fp_type *child, int count, int length, MPI_Aint stride)
{
    fp_block *blocks = fp_alloc(t, (size_t)count, sizeof *blocks);
    for (int i = 0; i < count; i++)
        blocks[i] = (fp_block){child, length, i * stride};
    return blocks;
}

fp_type *fp_strided_type(fp_case *t, fp_shape shape, fp_type *child, int count, int length,
                         MPI_Aint stride)
{
    return fp_make_type(t, (fp_type){.shape = shape,
                                     .child = child,
                                     .blocks = fp_equal_blocks(t, child, count, length, stride),
                                     .block_count = count,
                                     .stride = stride});
}

fp_type *fp_draw_resized(fp_case *t, fp_type *type)
{
    MPI_Aint step = type->alignment, lb = 0;
    MPI_Aint span = (type->true_ub - type->true_lb + step - 1) / step * step;
    if (!fp_one_in(t, 3)) {
        lb = type->true_lb / step * step;
        lb += fp_one_in(t, 2) ? fp_draw_between(t, -3, 1) * step : 0;
    }
    return fp_resize(t, type, lb, span + (fp_one_in(t, 2) ? fp_draw_between(t, 1, 3) * step : 0));
}

static fp_type *draw_vector(fp_case *t, fp_shape shape, fp_type *child, int copies)
{
    int count = fp_draw_divisor(t, copies, FP_MOST_BLOCKS), length = copies / count;
    MPI_Aint step = shape == FP_VECTOR ? child->extent : child->alignment;
    MPI_Aint stride = length * child->extent + draw_gap(t, is_roomy(child, copies)) * step;
    return fp_strided_type(t, shape, child, count, length, fp_one_in(t, 6) ? -stride : stride);
}

void fp_scatter_blocks(fp_case *t, fp_block *blocks, int count, MPI_Aint step, bool roomy)
{
    /* With no gaps, a shuffled type passes for a contiguous one by its size and bounds. */
    bool has_gaps = !fp_one_in(t, 5);
    const int *order = !has_gaps || fp_one_in(t, 3) ? fp_draw_permutation(t, count) : NULL;
    MPI_Aint next = fp_one_in(t, 2) ? fp_draw_between(t, roomy ? -4 : -1, 1) * step : 0;
    for (int i = 0; i < count; i++) {
        fp_block *block = &blocks[order ? order[i] : i];
        const fp_type *type = block->type;
        /* A struct's members start at different places; copies of one child all shift alike. */
        block->displacement = next - (type->true_lb - blocks[0].type->true_lb);
        next += (block->length * type->extent + step - 1) / step * step;
        next += has_gaps ? draw_gap(t, roomy) * step : 0;
    }
}

/* Libraries may differ on whether such a block moves the bounds. */
static bool has_outlying_empty_block(const fp_type *type)
{
    for (int i = 0; i < type->block_count; i++) {
        fp_block block = type->blocks[i];
        MPI_Aint place = block.displacement + block.type->lb - type->lb;
        if (block.length == 0 &&
            (place < block.type->extent || place + block.type->extent > type->extent))
            return true;
    }
    return false;
}

static fp_type *draw_indexed(fp_case *t, fp_shape shape, fp_type *child, int copies)
{
    bool equal = shape == FP_INDEXED_BLOCK || shape == FP_HINDEXED_BLOCK;
    bool in_bytes = shape == FP_HINDEXED || shape == FP_HINDEXED_BLOCK;
    int count = equal
                    ? fp_draw_divisor(t, copies, FP_MOST_BLOCKS)
                    : fp_draw_between(t, 1, copies < FP_MOST_LISTED ? copies + 1 : FP_MOST_LISTED);
    fp_block *blocks = fp_equal_blocks(t, child, count, copies / count, 0);
    const int *lengths = equal ? NULL : draw_lengths(t, copies, count);
    for (int i = 0; lengths && i < count; i++)
        blocks[i].length = lengths[i];
    fp_scatter_blocks(t, blocks, count, in_bytes ? child->alignment : child->extent,
                      is_roomy(child, copies));
    fp_type *type = fp_make_type(
        t, (fp_type){.shape = shape, .child = child, .blocks = blocks, .block_count = count});
    return has_outlying_empty_block(type) ? fp_draw_resized(t, type) : type;
}

bool fp_has_certain_bounds(const fp_type *type)
{
    if (type->shape == FP_BASIC)
        return type->basic->group != FP_PAIR;
    if (type->shape == FP_RESIZED || type->axis_count > 0 || type->extent % type->alignment != 0)
        return false;
    for (const fp_block *block = type->blocks; block < type->blocks + type->block_count; block++) {
        bool is_new = block == type->blocks || block->type != block[-1].type;
        if (block->length == 0 || (is_new && !fp_has_certain_bounds(block->type)))
            return false;
    }
    return true;
}

/* Members of the kinds that seldom need resizing, so that the struct mostly doesn't either. */
static fp_block *draw_regular_members(fp_case *t, fp_type *unit, int units, int count)
{
    static const fp_shape shapes[] = {FP_CONTIGUOUS, FP_VECTOR,        FP_VECTOR,
                                      FP_HVECTOR,    FP_INDEXED_BLOCK, FP_STRUCT};
    fp_block *members = fp_equal_blocks(t, unit, count, 1, 0);
    for (int i = 0; i < count; i++) {
        fp_shape shape = shapes[fp_draw(t, FP_LENGTH(shapes))];
        int share = (units + i) / count;
        members[i].length = share > 3 && fp_one_in(t, 2) ? fp_draw_divisor(t, share, 3) : 1;
        members[i].type = draw_shaped(t, shape, unit, share / members[i].length, 1);
    }
    return members;
}

static fp_block *draw_members(fp_case *t, fp_type *unit, int units, int count, int depth)
{
    const int *shares = draw_lengths(t, units, count);
    fp_block *blocks = fp_equal_blocks(t, unit, count, 0, 0);
    for (int i = 0; i < count; i++) {
        bool nests = depth > 1 && shares[i] > 0 && !fp_one_in(t, 3);
        blocks[i].length = nests ? fp_draw_divisor(t, shares[i], FP_MOST_LISTED) : shares[i];
        if (nests)
            blocks[i].type = draw_nested(t, unit, shares[i] / blocks[i].length, depth - 1);
    }
    return blocks;
}

static fp_type *draw_struct(fp_case *t, fp_type *unit, int units, int depth)
{
    int count = fp_draw_between(t, 1, 3);
    bool is_regular = depth > 1 && units >= count && fp_one_in(t, 2);
    fp_block *blocks = is_regular ? draw_regular_members(t, unit, units, count)
                                  : draw_members(t, unit, units, count, depth);
    fp_scatter_blocks(t, blocks, count, unit->alignment, is_roomy(unit, units));
    fp_type *type =
        fp_make_type(t, (fp_type){.shape = FP_STRUCT, .blocks = blocks, .block_count = count});
    return fp_has_certain_bounds(type) && !fp_one_in(t, 3) ? type : fp_draw_resized(t, type);
}

static fp_axis draw_slice(fp_case *t, int length, bool roomy)
{
    int spare = roomy || length > 2 ? draw_gap(t, roomy) : 0;
    return (fp_axis){length + spare, length, fp_draw(t, spare + 1), length, 1};
}

fp_axis fp_draw_share(fp_case *t, int length, int processes)
{
    fp_axis axis = {.length = length, .processes = processes};
    axis.cycle = fp_one_in(t, 2) ? length : fp_draw_between(t, 1, length < 3 ? length + 1 : 3);
    int coordinate = fp_draw(t, axis.processes), last = length - 1;
    axis.start = coordinate * axis.cycle;
    axis.size =
        axis.start + last / axis.cycle * axis.cycle * axis.processes + last % axis.cycle + 1;
    if (length % axis.cycle == 0) /* the array may go on, with other processes' shares */
        axis.size += fp_draw(t, (axis.processes - 1 - coordinate) * axis.cycle + 1);
    return axis;
}

static fp_type *draw_array(fp_case *t, fp_shape shape, fp_type *child, int copies)
{
    fp_type outline = {.shape = copies > FP_MOST_BLOCKS ? FP_SUBARRAY : shape, .child = child};
    outline.axis_count = fp_draw_between(t, 1, FP_MOST_AXES);
    outline.fortran_order = fp_one_in(t, 3);
    MPI_Aint bytes = child->extent * copies;
    for (int a = 0, rows = 1; a < outline.axis_count; a++) {
        int left = copies / rows;
        int length =
            a == outline.axis_count - 1 ? left : fp_draw_divisor(t, left, FP_MOST_BLOCKS / rows);
        bool roomy = bytes <= ROOMY_BYTES;
        outline.axes[a] = outline.shape == FP_SUBARRAY
                              ? draw_slice(t, length, roomy)
                              : fp_draw_share(t, length, fp_draw_between(t, 1, roomy ? 3 : 1));
        bytes = bytes / length * outline.axes[a].size;
        rows *= length;
    }
    fp_type *type = fp_make_type(t, outline);
    return child->lb != 0 ? fp_draw_resized(t, type) : type;
}

/* A type of exactly `units` units, with `depth` levels of constructors apart from resizing. */
static fp_type *draw_shaped(fp_case *t, fp_shape shape, fp_type *unit, int units, int depth)
{
    if (shape == FP_STRUCT)
        return draw_struct(t, unit, units, depth);
    if (shape == FP_RESIZED || shape == FP_DUP) {
        bool wraps_unit = units == 1 && depth == 1;
        fp_type *child = wraps_unit ? unit : draw_nested(t, unit, units, depth - (depth > 1));
        return shape == FP_DUP ? fp_strided_type(t, FP_DUP, child, 1, 1, 0)
                               : fp_draw_resized(t, child);
    }

    int copies = depth > 1 ? fp_draw_divisor(t, units, units) : units;
    fp_type *child = depth > 1 ? draw_nested(t, unit, units / copies, depth - 1) : unit;
    switch (shape) {
    case FP_CONTIGUOUS:
        return fp_strided_type(t, shape, child, 1, copies, 0);
    case FP_VECTOR:
    case FP_HVECTOR:
        return draw_vector(t, shape, child, copies);
    case FP_SUBARRAY:
    case FP_DARRAY:
        return draw_array(t, shape, child, copies);
    default:
        return draw_indexed(t, shape, child, copies);
    }
}

static fp_type *draw_nested(fp_case *t, fp_type *unit, int units, int depth)
{
    return draw_shaped(t, (fp_shape)fp_draw_between(t, FP_CONTIGUOUS, FP_DUP), unit, units, depth);
}

/* A level for each prime factor, each with a stride of its own, so that none can be merged with
 * another. It is deeper than the stack that a library starts with. */
static fp_type *draw_tower(fp_case *t, fp_type *unit, int units)
{
    static const fp_shape shapes[] = {FP_HVECTOR, FP_HINDEXED, FP_HINDEXED_BLOCK};
    fp_type *type = unit;
    int levels = 0;
    for (int factor = 2; units > 1; factor++) {
        for (; units % factor == 0; units /= factor) {
            fp_shape shape = shapes[fp_draw(t, FP_LENGTH(shapes))];
            type = fp_strided_type(t, shape, type, factor, 1, type->extent + type->alignment);
            bool is_wrapped = fp_one_in(t, 2);
            if (is_wrapped)
                type = fp_strided_type(t, FP_CONTIGUOUS, type, 1, 1, 0);
            levels += 1 + is_wrapped;
        }
    }
    fp_param_int(t, "levels", levels);
    return type;
}

/* So many blocks that the type's description needs a message of its own. */
static fp_type *make_long_list(fp_case *t, fp_type *unit, int units, fp_shape shape)
{
    int longest = shape == FP_INDEXED_BLOCK || shape == FP_HINDEXED_BLOCK ? 1 : 3;
    fp_type outline = {.shape = shape, .child = shape == FP_STRUCT ? NULL : unit};
    outline.blocks = fp_equal_blocks(t, unit, units, 0, 0);
    for (int left = units; left > 0; left -= outline.blocks[outline.block_count++].length)
        outline.blocks[outline.block_count].length =
            fp_draw_between(t, 1, left < longest ? left : longest);
    fp_scatter_blocks(t, outline.blocks, outline.block_count, unit->extent, false);
    fp_type *type = fp_make_type(t, outline);
    fp_param(t, "intricacy", "long_list");
    return outline.child ? type : fp_draw_resized(t, type);
}

fp_layout fp_long_list_layout(fp_case *t, fp_type *unit, int units, fp_shape shape)
{
    return (fp_layout){make_long_list(t, unit, units, shape), 1};
}

static fp_type *draw_empty(fp_case *t, fp_type *unit)
{
    static const fp_shape shapes[] = {FP_CONTIGUOUS, FP_VECTOR, FP_INDEXED, FP_STRUCT};
    fp_shape shape = shapes[fp_draw(t, FP_LENGTH(shapes))];
    int blocks = shape == FP_CONTIGUOUS ? 1 : fp_draw(t, 3);
    fp_type *type = fp_strided_type(t, shape, unit, blocks, 0, unit->extent);
    return shape == FP_CONTIGUOUS ? type : fp_draw_resized(t, type);
}

static int draw_depth(fp_case *t, const fp_type *unit, int units)
{
    static const int depths[] = {1, 1, 1, 2, 2, 2, 3, MOST_DEPTH};
    int depth = depths[fp_draw(t, FP_LENGTH(depths))];
    int most = units > FP_MOST_BLOCKS ? 1 : is_roomy(unit, 4 * units) ? MOST_DEPTH : 2;
    return depth < most ? depth : most;
}

/* A type of `units` units, for a layout of `total`. */
static fp_type *draw_part(fp_case *t, fp_type *unit, int units, int total)
{
    enum { LEAST_INTRICATE = 16 };
    if (units < LEAST_INTRICATE || total > 2 * FP_MOST_BLOCKS || !fp_one_in(t, 5))
        return draw_nested(t, unit, units, draw_depth(t, unit, total));
    if (units % LEAST_INTRICATE != 0 || fp_one_in(t, 4))
        return make_long_list(t, unit, units, (fp_shape)fp_draw_between(t, FP_INDEXED, FP_STRUCT));
    fp_param(t, "intricacy", "deep");
    return draw_tower(t, unit, units);
}

fp_type *fp_draw_type(fp_case *t, fp_type *unit, int units)
{
    return units ? draw_part(t, unit, units, units) : draw_empty(t, unit);
}

fp_type *fp_make_column(fp_case *t, fp_type *unit, int rows, int columns)
{
    fp_type *column = fp_strided_type(t, FP_VECTOR, unit, rows, 1, columns * unit->extent);
    return fp_resize(t, column, 0, unit->extent);
}

static fp_layout draw_layout(fp_case *t, fp_type *unit, int units)
{
    if (units == 0 && fp_one_in(t, 2))
        return (fp_layout){fp_draw_type(t, unit, fp_draw_between(t, 1, 4)), 0};
    if (units == 0)
        return (fp_layout){draw_empty(t, unit), fp_draw_between(t, 1, 3)};

    int count = fp_one_in(t, 2) ? fp_draw_divisor(t, units, FP_MOST_BLOCKS) : 1,
        each = units / count;
    if (count > 1 && each > 1 && units <= FP_MOST_BLOCKS && fp_one_in(t, 8))
        return (fp_layout){fp_make_column(t, unit, each, count), count};
    return (fp_layout){draw_part(t, unit, each, units), count};
}

fp_layout fp_maybe_unwrap(fp_case *t, fp_layout layout)
{
    const fp_type *type = layout.type;
    bool is_wrapped = type->shape == FP_RESIZED && type->child->shape != FP_BASIC;
    if (layout.count == 1 && is_wrapped && type->run_count > 0 && !fp_one_in(t, 3)) {
        fp_param(t, "bounds", "left_open");
        layout.type = type->child;
    }
    return layout;
}

fp_layout fp_maybe_enclose(fp_case *t, fp_layout layout)
{
    static const fp_shape shapes[] = {FP_CONTIGUOUS, FP_CONTIGUOUS, FP_HVECTOR, FP_HINDEXED,
                                      FP_STRUCT};
    const fp_type *type = layout.type;
    bool is_unusual = type->extent < type->true_ub - type->true_lb;
    if (layout.count < 2 || type->run_count == 0 || !is_unusual || fp_one_in(t, 2))
        return layout;
    fp_shape shape = shapes[fp_draw(t, FP_LENGTH(shapes))];
    return (fp_layout){fp_strided_type(t, shape, layout.type, 1, layout.count, 0), 1};
}

fp_layout fp_noted_layout(fp_case *t, const char *role, fp_layout layout)
{
    fp_param_layout(t, role, layout);
    return layout;
}

fp_layout fp_plain_layout(fp_case *t, const char *role, fp_type *unit, int units)
{
    return fp_noted_layout(t, role, (fp_layout){unit, units});
}

fp_layout fp_derived_layout(fp_case *t, const char *role, fp_type *unit, int units)
{
    return fp_noted_layout(t, role, draw_layout(t, unit, units));
}

fp_layout fp_choose_layout(fp_case *t, const char *role, fp_type *unit, int units)
{
    return fp_draw(t, 4) == 0 ? fp_plain_layout(t, role, unit, units)
                              : fp_derived_layout(t, role, unit, units);
}

static fp_type *draw_with_gaps(fp_case *t, fp_shape shape, fp_type *unit, int units)
{
    enum { TRIES = 8 };
    fp_type *type = draw_shaped(t, shape, unit, units, 1);
    for (int i = 0; i < TRIES && type->true_ub - type->true_lb <= units * unit->extent; i++)
        type = draw_shaped(t, shape, unit, units, 1);
    return type;
}

fp_layout fp_gapped_layout(fp_case *t, const char *role, fp_type *unit, int units, int copies)
{
    fp_shape shape = (fp_shape)(FP_VECTOR + fp_enumerate(t, FP_SUBARRAY - FP_VECTOR + 1));
    return fp_noted_layout(t, role, (fp_layout){draw_with_gaps(t, shape, unit, units), copies});
}

fp_layout fp_many_items_layout(fp_case *t, const char *role, fp_type *unit, int units)
{
    static const int lengths[] = {3, 5, 6, 7, 10, 12, 14, 15};
    int each = lengths[fp_draw(t, FP_LENGTH(lengths))];
    return fp_gapped_layout(t, role, unit, each, units / each);
}

fp_layout fp_nested_layout(fp_case *t, fp_type *unit, int units, fp_shape outer, fp_shape inner)
{
    int copies = fp_draw_between(t, 2, 3);
    fp_type *child = draw_with_gaps(t, inner, unit, units / copies);
    if (outer == FP_RESIZED || outer == FP_DUP)
        return (fp_layout){draw_shaped(t, outer, child, 1, 1), copies};
    if (inner == FP_CONTIGUOUS) /* or neither might have gaps */
        return (fp_layout){draw_with_gaps(t, outer, child, copies), 1};
    return (fp_layout){draw_shaped(t, outer, child, copies, 1), 1};
}

fp_shape fp_enumerate_shape(fp_case *t)
{
    return (fp_shape)(FP_CONTIGUOUS + fp_enumerate(t, FP_SHAPES - FP_CONTIGUOUS));
}

static fp_layout draw_assorted(fp_case *t, fp_type *unit, int units, fp_shape shape)
{
    int count = fp_one_in(t, 3) ? fp_draw_divisor(t, units, 3) : 1, each = units / count;
    int depth = fp_draw_between(t, 1, 2);
    depth += depth > 1 && is_roomy(unit, 4 * units) && fp_one_in(t, 3);
    if (depth != 2 || shape >= FP_RESIZED || fp_one_in(t, 2))
        return (fp_layout){draw_shaped(t, shape, unit, each, depth), count};
    /* Many short items, where the draws above favour a few long ones. A library may merge two
     * levels of one constructor, so they are often alike. */
    int item_units = fp_draw_divisor(t, each, 6);
    fp_type *item = fp_one_in(t, 2) ? draw_shaped(t, shape, unit, item_units, 1)
                                    : draw_nested(t, unit, item_units, 1);
    int items = each / item_units;
    if (shape >= FP_INDEXED && shape <= FP_STRUCT && items > FP_MOST_LISTED && fp_one_in(t, 2))
        return (fp_layout){make_long_list(t, item, items, shape), count};
    return (fp_layout){draw_shaped(t, shape, item, items, 1), count};
}

fp_layout fp_assorted_layout(fp_case *t, fp_type *unit, int units, fp_shape shape)
{
    enum { FREE_BYTES = 16 << 10, MOST_INFLATION = 6 };
    for (;;) {
        fp_layout layout = draw_assorted(t, unit, units, shape);
        MPI_Aint bytes = layout.type->extent * layout.count;
        if (bytes <= FREE_BYTES / fp_crowding(t) / fp_crowding(t) ||
            bytes <= unit->extent * units * MOST_INFLATION)
            return layout;
    }
}

fp_layout fp_shaped_layout(fp_case *t, const char *role, fp_type *unit, int units, fp_shape shape)
{
    return fp_noted_layout(t, role,
                           (fp_layout){draw_shaped(t, shape, unit, units, 1 + (units > 1)), 1});
}
