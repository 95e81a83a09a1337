/* Layouts that are made to mislead a library, and that drawing from the top down seldom gives. */
#include "choices.h"
#include "type_generator.h"

static fp_layout draw_wide_layout(fp_case *t, fp_type *unit, int units)
{
    enum { LEAST_GAP = 32 << 10, MOST_PARTS = 5, RANKS_AT_FULL_SIZE = 4 };
    int crowding = 1 + (fp_world_size(t) - 1) / RANKS_AT_FULL_SIZE;
    int count = fp_draw_between(t, 2, MOST_PARTS);
    if (units % count != 0)
        count = units % 2 == 0 ? 2 : units % 3 == 0 ? 3 : 1;
    int length = units / count,
        gap = (LEAST_GAP << fp_draw(t, count > 3 ? 2 : 4)) / crowding / crowding;
    MPI_Aint stride = (length + gap / unit->extent + 1) * unit->extent;
    fp_param_int(t, "stride_bytes", stride);
    fp_shape shape = fp_one_in(t, 2)
                         ? FP_VECTOR
                         : (fp_shape)fp_draw_between(t, FP_CONTIGUOUS, FP_HINDEXED_BLOCK);
    if (shape != FP_CONTIGUOUS)
        return (fp_layout){fp_strided_type(t, shape, unit, count, length, stride), 1};
    return (fp_layout){fp_resize(t, fp_strided_type(t, shape, unit, 1, length, 0), 0, stride),
                       count};
}

static fp_layout draw_shifted_layout(fp_case *t, fp_type *unit, int units)
{
    int count = fp_one_in(t, 2) ? fp_draw_divisor(t, units, FP_MOST_LISTED) : 1;
    fp_block *block = fp_equal_blocks(t, unit, 1, units / count, 0);
    block->displacement = fp_draw_between(t, 1, 3) * unit->extent;
    block->displacement *= fp_one_in(t, 3) ? -1 : 1;
    fp_shape shape = (fp_shape)fp_draw_between(t, FP_INDEXED, FP_HINDEXED_BLOCK);
    fp_type outline = {.shape = shape, .child = unit, .blocks = block, .block_count = 1};
    fp_type *type = fp_make_type(t, outline);
    bool has_room_before = block->displacement > 0 && fp_one_in(t, 2);
    return (fp_layout){has_room_before ? fp_resize(t, type, 0, type->true_ub) : type, count};
}

static fp_layout draw_hollow_layout(fp_case *t, fp_type *unit, int units)
{
    enum { MEMBERS = 3 };
    int count = fp_one_in(t, 2) ? fp_draw_divisor(t, units, FP_MOST_LISTED) : 1,
        each = units / count;
    int hollow = fp_draw(t, MEMBERS), first = fp_draw(t, each + 1);
    fp_block *members = fp_equal_blocks(t, unit, MEMBERS, first, 0);
    members[(hollow + 1) % MEMBERS].length = each - first;
    members[hollow] = (fp_block){fp_strided_type(t, FP_CONTIGUOUS, unit, 1, 0, 0), 1, 0};
    fp_scatter_blocks(t, members, MEMBERS, unit->alignment, true);
    fp_type outline = {.shape = FP_STRUCT, .blocks = members, .block_count = MEMBERS};
    return (fp_layout){fp_draw_resized(t, fp_make_type(t, outline)), count};
}

static fp_layout draw_outlier_layout(fp_case *t, fp_type *unit, int units)
{
    enum { BLOCKS = 3 };
    if (unit->basic->group == FP_PAIR) /* whose padding leaves the bounds open */
        return (fp_layout){unit, units};
    int count = fp_draw_divisor(t, units, FP_MOST_LISTED), each = units / count;
    int empty = fp_draw(t, BLOCKS), first = fp_draw_between(t, 1, each), gap = fp_draw(t, 2);
    int beyond = fp_draw_between(t, 1, 3),
        outside = fp_one_in(t, 3) ? -beyond : each + gap + beyond;
    fp_block *blocks = fp_equal_blocks(t, unit, BLOCKS, first, 0);
    blocks[(empty + 1) % BLOCKS] = (fp_block){unit, each - first, (first + gap) * unit->extent};
    blocks[empty] = (fp_block){unit, 0, outside * unit->extent};
    fp_shape shape = fp_one_in(t, 4) ? FP_STRUCT : fp_one_in(t, 2) ? FP_HINDEXED : FP_INDEXED;
    fp_type outline = {.shape = shape,
                       .child = shape == FP_STRUCT ? NULL : unit,
                       .blocks = blocks,
                       .block_count = BLOCKS};
    fp_param(t, "empty_block", "outlying");
    return (fp_layout){fp_make_type(t, outline), count};
}

static fp_layout draw_transposed_layout(fp_case *t, fp_type *unit, int units)
{
    int columns = 2;
    while (units % columns != 0 && columns < units)
        columns++;
    if (columns >= units)
        return (fp_layout){unit, units};
    columns = fp_one_in(t, 2) ? units / columns : columns;
    fp_type *column = fp_make_column(t, unit, units / columns, columns);
    if (fp_one_in(t, 3))
        return (fp_layout){fp_resize(t, fp_strided_type(t, FP_CONTIGUOUS, column, 1, columns, 0), 0,
                                     units * unit->extent),
                           1};
    fp_shape shape = fp_one_in(t, 3) ? FP_HINDEXED_BLOCK : FP_HVECTOR;
    fp_type *matrix = fp_strided_type(t, shape, column->child, columns, 1, unit->extent);
    return (fp_layout){
        fp_has_certain_bounds(matrix) ? matrix : fp_resize(t, matrix, 0, units * unit->extent), 1};
}

static fp_layout draw_woven_layout(fp_case *t, fp_type *unit, int units)
{
    if (units % 2 != 0)
        return (fp_layout){unit, units};
    int length = fp_draw_divisor(t, units / 2, 3), copies = units / 2 / length;
    MPI_Aint block_bytes = length * unit->extent;
    fp_type *item = fp_resize(t, fp_strided_type(t, FP_VECTOR, unit, 2, length, 3 * block_bytes), 0,
                              2 * block_bytes);
    return fp_one_in(t, 2) ? (fp_layout){item, copies}
                           : (fp_layout){fp_strided_type(t, FP_CONTIGUOUS, item, 1, copies, 0), 1};
}

static fp_layout draw_tile_layout(fp_case *t, fp_type *unit, int units)
{
    enum { MOST_ROWS = 8 };
    int rows = 2;
    while (rows < MOST_ROWS && units % rows != 0)
        rows++;
    int lengths[] = {units % rows ? 1 : rows, units % rows ? units : units / rows};
    fp_type outline = {.shape = FP_SUBARRAY, .child = unit, .axis_count = FP_LENGTH(lengths)};
    outline.fortran_order = fp_one_in(t, 4);
    for (int a = 0; a < outline.axis_count; a++)
        outline.axes[a] = (fp_axis){lengths[a] + 2, lengths[a], fp_draw(t, 3), lengths[a], 1};
    return (fp_layout){fp_make_type(t, outline), 1};
}

static fp_layout draw_distributed_layout(fp_case *t, fp_type *unit, int units)
{
    enum { MOST_WIDTH = 6, MANY_UNITS = 256 };
    bool is_roomy = units < MANY_UNITS && fp_crowding(t) == 1; /* each axis multiplies the memory */
    fp_type outline = {.shape = FP_DARRAY, .child = unit};
    outline.axis_count = is_roomy && fp_one_in(t, 4) ? 3 : 2;
    outline.fortran_order = fp_one_in(t, 3);
    for (int a = outline.axis_count - 1, left = units; a >= 0; a--) {
        int length = a > 0 ? fp_draw_between(t, 2, MOST_WIDTH) : left;
        while (left % length != 0)
            length--;
        left /= length;
        int processes = fp_draw_between(t, 2, is_roomy ? 3 : 2);
        outline.axes[a] = fp_draw_share(t, length, processes);
    }
    return (fp_layout){fp_make_type(t, outline), 1};
}

/* A library merges two levels into one vector if the rows are in step, and must not otherwise. */
static fp_layout draw_section_layout(fp_case *t, fp_type *unit, int units)
{
    int rows = units % 3 == 0 && fp_one_in(t, 2) ? 3 : units % 2 == 0 ? 2 : 1;
    int length = units / rows > 2 && units / rows % 2 == 0 && fp_one_in(t, 2) ? 2 : 1;
    int blocks = units / rows / length, gap = fp_draw_between(t, 1, 2);
    MPI_Aint stride = (length + gap) * unit->extent;
    int slip = fp_one_in(t, 3) ? fp_draw_between(t, -gap, 1) : 0;
    fp_type *row = fp_strided_type(t, FP_VECTOR, unit, blocks, length, stride);
    fp_shape shape = fp_one_in(t, 4) ? FP_HINDEXED_BLOCK : FP_HVECTOR;
    fp_type *type = fp_strided_type(t, shape, row, rows, 1, blocks * stride + slip * unit->extent);
    return (fp_layout){fp_has_certain_bounds(type) ? type : fp_draw_resized(t, type), 1};
}

/* Equal blocks, each as long as the greatest number up to 7 that leaves several. */
static fp_layout draw_regular_layout(fp_case *t, fp_spacing spacing, fp_type *unit, int units)
{
    static const fp_shape by_bytes[] = {FP_HVECTOR, FP_HINDEXED, FP_HINDEXED_BLOCK};
    int length = spacing == FP_STRIPED || fp_one_in(t, 2) ? 7 : 1;
    while (length > 1 && (units % length != 0 || length == units))
        length--;
    MPI_Aint stride = length * unit->extent;
    fp_shape shape = fp_one_in(t, 4) ? FP_HVECTOR : FP_VECTOR;
    if (spacing == FP_STAGGERED)
        shape = by_bytes[fp_draw(t, FP_LENGTH(by_bytes))];
    stride = spacing == FP_REVERSED    ? -stride
             : spacing == FP_STAGGERED ? stride + unit->alignment
                                       : stride + unit->extent;
    fp_type *type = fp_strided_type(t, shape, unit, units / length, length, stride);
    return (fp_layout){fp_has_certain_bounds(type) ? type : fp_draw_resized(t, type), 1};
}

/* Equal blocks at the given places, which count in blocks. A vector takes just their first step. */
static fp_type *make_placed(fp_case *t, fp_shape shape, fp_type *unit, int length,
                            const int *places, int count)
{
    MPI_Aint block_bytes = length * unit->extent;
    if (shape == FP_VECTOR || shape == FP_HVECTOR)
        return fp_strided_type(t, shape, unit, count, length,
                               (places[1] - places[0]) * block_bytes);
    fp_block *blocks = fp_equal_blocks(t, unit, count, length, 0);
    for (int i = 0; i < count; i++)
        blocks[i].displacement = places[i] * block_bytes;
    return fp_make_type(t, (fp_type){.shape = shape,
                                     .child = shape == FP_STRUCT ? NULL : unit,
                                     .blocks = blocks,
                                     .block_count = count});
}

/* A type of one copy of a resized one, whose bounds it therefore has (5.1.6). */
static fp_type *draw_heir(fp_case *t, fp_type *resized)
{
    fp_shape shape =
        fp_one_in(t, 3) ? FP_STRUCT : (fp_shape)fp_draw_between(t, FP_CONTIGUOUS, FP_STRUCT);
    fp_param(t, "bounds", "inherited");
    if (shape != FP_STRUCT)
        return fp_strided_type(t, shape, resized, 1, 1, resized->extent);
    return make_placed(t, shape, resized, 1, &(int){0}, 1);
}

fp_layout fp_spaced_layout(fp_case *t, fp_spacing spacing, fp_type *unit, int units)
{
    static const char *const names[FP_SPACINGS] = {
        "descending",  "stationary", "padded",     "wide",      "shifted",
        "hollow",      "outlier",    "transposed", "woven",     "tile",
        "distributed", "section",    "reversed",   "staggered", "striped"};
    fp_param(t, "special_layout", names[spacing]);
    if (spacing >= FP_WIDE && units == 0)
        return (fp_layout){unit, 0};
    if (spacing >= FP_REVERSED)
        return draw_regular_layout(t, spacing, unit, units);
    if (spacing == FP_SECTION)
        return draw_section_layout(t, unit, units);
    if (spacing == FP_DISTRIBUTED)
        return draw_distributed_layout(t, unit, units);
    if (spacing == FP_TILE)
        return draw_tile_layout(t, unit, units);
    if (spacing == FP_WOVEN)
        return draw_woven_layout(t, unit, units);
    if (spacing == FP_TRANSPOSED)
        return draw_transposed_layout(t, unit, units);
    if (spacing == FP_OUTLIER)
        return draw_outlier_layout(t, unit, units);
    if (spacing == FP_HOLLOW)
        return draw_hollow_layout(t, unit, units);
    if (spacing >= FP_WIDE)
        return (spacing == FP_WIDE ? draw_wide_layout : draw_shifted_layout)(t, unit, units);
    int length = units % 2 == 0 ? 2 : 3;
    if (spacing == FP_STATIONARY && units > length && units % length == 0 && !fp_one_in(t, 3)) {
        fp_param(t, "overlap", "sliding");
        fp_type *row = fp_strided_type(t, FP_CONTIGUOUS, unit, 1, length, 0);
        return (fp_layout){fp_resize(t, row, 0, unit->extent), units / length};
    }
    int step = spacing == FP_STATIONARY ? 0
               : spacing == FP_PADDED   ? fp_draw_between(t, 2, 3)
                                        : -fp_draw_between(t, 1, 2);
    if (spacing == FP_PADDED && fp_one_in(t, 3)) { /* only the later bounds hold */
        fp_param(t, "bounds", "replaced");
        fp_type *first = fp_resize(t, unit, 0, fp_draw_between(t, 1, step - 1) * unit->extent);
        return (fp_layout){fp_resize(t, first, 0, step * unit->extent), units};
    }
    bool is_staggered = spacing == FP_PADDED && unit->alignment < unit->extent && fp_one_in(t, 2);
    fp_type *item =
        fp_resize(t, unit, 0, is_staggered ? unit->extent + unit->alignment : step * unit->extent);
    return (fp_layout){spacing == FP_PADDED && fp_one_in(t, 2) ? draw_heir(t, item) : item, units};
}

fp_layout fp_four_block_layout(fp_case *t, const char *role, fp_type *unit, int units,
                               fp_shape shape, bool has_gaps)
{
    int step = 1 + has_gaps, places[] = {0, step, 2 * step, 3 * step};
    return fp_noted_layout(t, role,
                           (fp_layout){make_placed(t, shape, unit, units / 4, places, 4), 1});
}

fp_layout fp_sibling_layout(fp_case *t, fp_type *unit, int copies, fp_shape shape)
{
    enum { INNER_PLACES = 4 };
    const int *inner = fp_draw_permutation(t, INNER_PLACES);
    int places[FP_SIBLING_UNITS] = {0, 1 + inner[0], 1 + inner[1], 1 + INNER_PLACES};
    return (fp_layout){make_placed(t, shape, unit, 1, places, FP_SIBLING_UNITS), copies};
}

/* In ascending order, and with a gap as long as what is named twice. */
static fp_type *draw_stuttering_list(fp_case *t, fp_shape shape, fp_type *unit, int units)
{
    enum { BLOCKS = 3 };
    int length = units / BLOCKS;
    fp_block *blocks = fp_equal_blocks(t, unit, BLOCKS, length, length * unit->extent);
    blocks[BLOCKS - 1].length += units % BLOCKS;
    if (shape == FP_STRUCT && fp_one_in(t, 2))
        blocks[1] = (fp_block){fp_strided_type(t, FP_VECTOR, unit, length, 1, 0), 1,
                               blocks[1].displacement};
    else
        blocks[1].displacement -= fp_draw_between(t, 1, length) * unit->extent;
    fp_type outline = {.shape = shape,
                       .child = shape == FP_STRUCT ? NULL : unit,
                       .blocks = blocks,
                       .block_count = BLOCKS};
    return fp_make_type(t, outline);
}

fp_layout fp_deceptive_layout(fp_case *t, const char *role, fp_type *unit, int units, bool repeats)
{
    fp_shape shape = (fp_shape)(FP_VECTOR + fp_enumerate(t, FP_STRUCT - FP_VECTOR + 1));
    if (units < 2)
        return fp_plain_layout(t, role, unit, units);
    bool may_differ = shape == FP_INDEXED || shape == FP_HINDEXED || shape == FP_STRUCT;
    if (repeats && may_differ && units >= 6 && unit->shape == FP_BASIC &&
        unit->basic->group != FP_PAIR && !fp_one_in(t, 3)) {
        fp_param(t, "overlap", "repeated_block");
        return fp_noted_layout(t, role,
                               (fp_layout){draw_stuttering_list(t, shape, unit, units), 1});
    }
    int count = fp_draw_divisor(t, units, FP_MOST_BLOCKS);
    count = count > 1 ? count : units;
    int *places = fp_draw_permutation(t, count);
    if (repeats) {
        fp_param(t, "overlap", "repeated_block");
        places[1] = places[0];
    } else if (shape <= FP_HVECTOR) {
        places[1] = places[0] - 1;
    } else if (places[0] < places[1]) {
        int first = places[0];
        places[0] = places[1];
        places[1] = first;
    }
    int length = units / count;
    if (fp_one_in(t, 2)) { /* which a library has to flatten first */
        unit = fp_strided_type(t, FP_CONTIGUOUS, unit, 1, length, 0);
        length = 1;
    }
    return fp_noted_layout(t, role,
                           (fp_layout){make_placed(t, shape, unit, length, places, count), 1});
}
