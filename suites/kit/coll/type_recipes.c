/* Recipes that are about one kind of datatype. */
#include "choices.h"
#include "recipes.h"
#include "type_generator.h"

/* A scatter may not read a place twice (6.6), and a broadcast has no side that is only read. */
enum {
    MAY_READ_TWICE =
        FP_KINDS(FP_GATHER, FP_GATHERV) | FP_KINDS(FP_ALLGATHER, FP_ALLTOALLW) | FP_NEIGHBOR_KINDS
};

static unsigned kinds_for(fp_spacing spacing)
{
    const unsigned with_types = FP_ONLY(FP_ALLTOALLW) | FP_ONLY(FP_NEIGHBOR_ALLTOALLW),
                   with_shares = FP_KINDS(FP_REDUCE_SCATTER_BLOCK, FP_REDUCE_SCATTER);
    if (spacing == FP_STATIONARY) /* displacements can't count in an extent of 0 */
        return MAY_READ_TWICE & ~with_types & ~FP_ONLY(FP_ALLTOALLV) &
               ~FP_ONLY(FP_NEIGHBOR_ALLTOALLV);
    bool keeps_count = spacing == FP_DESCENDING || spacing == FP_PADDED;
    bool may_be_listed = spacing == FP_STRIPED || spacing == FP_SHIFTED || spacing == FP_TILE;
    return ~(may_be_listed ? 0 : with_types) & ~(keeps_count ? 0 : with_shares);
}

fp_recipe fp_enumerate_spacing(fp_case *t, unsigned kinds)
{
    fp_recipe recipe = {.types = FP_SPACED_TYPES, .never_empty = true};
    recipe.spacing = (fp_spacing)fp_enumerate(t, FP_SPACINGS);
    recipe.kinds = kinds & kinds_for(recipe.spacing);
    recipe.spaces_all = recipe.spacing != FP_STATIONARY && !fp_one_in(t, 3);
    recipe.elements = fp_one_in(t, 5) ? 1 : 6 * fp_draw_between(t, 1, 4);
    /* Long runs may be copied directly, or each by itself. */
    if ((recipe.spacing == FP_SHIFTED || recipe.spacing == FP_WIDE) && fp_one_in(t, 2)) {
        recipe.basic = fp_find_basic(MPI_DOUBLE);
        fp_param_basic(t, recipe.basic);
        recipe.elements = 6 * (1 + (recipe.spacing == FP_WIDE ? 2100 : 400) / fp_crowding(t));
    }
    if (recipe.spacing == FP_STAGGERED) /* only these are wider than their alignment */
        recipe.basic = fp_choose_basic(t, FP_COMPLEX | FP_PAIR);
    return recipe;
}

fp_recipe fp_draw_spaced_recipe(fp_case *t, unsigned kinds)
{
    fp_spacing spacing = (fp_spacing)fp_enumerate(t, FP_SPACINGS);
    fp_recipe recipe = fp_draw_recipe(t, kinds & kinds_for(spacing), 4);
    recipe.types = FP_SPACED_TYPES;
    recipe.spacing = spacing;
    recipe.spaces_all = spacing != FP_STATIONARY && fp_one_in(t, 2);
    recipe.among_several = true;
    if (spacing == FP_WIDE)
        recipe.elements = fp_draw_between(t, 2, 6);
    else if (fp_one_in(t, 2))
        recipe.most_bytes = FP_MEDIUM;
    return recipe;
}

static fp_layout make_gapped(fp_case *t, fp_type *unit, int units)
{
    int copies = units % 2 == 0 && fp_one_in(t, 3) ? 2 : 1;
    return fp_gapped_layout(t, "data", unit, units / copies, copies);
}

static fp_layout make_shuffled(fp_case *t, fp_type *unit, int units)
{
    return fp_deceptive_layout(t, "data", unit, units, false);
}

static fp_layout make_repeating(fp_case *t, fp_type *unit, int units)
{
    return fp_deceptive_layout(t, "data", unit, units, true);
}

static fp_layout make_long_list(fp_case *t, fp_type *unit, int units)
{
    fp_shape shape = (fp_shape)(FP_INDEXED + fp_enumerate(t, FP_STRUCT - FP_INDEXED + 1));
    return fp_long_list_layout(t, unit, units, shape);
}

static fp_shape enumerate_container(fp_case *t)
{
    return (fp_shape)(FP_VECTOR + fp_enumerate(t, FP_SUBARRAY - FP_VECTOR + 1));
}

static fp_shape enumerate_inner(fp_case *t)
{
    return (fp_shape)(FP_CONTIGUOUS + fp_enumerate(t, FP_SUBARRAY - FP_CONTIGUOUS + 1));
}

static fp_shape draw_mostly_like(fp_case *t, fp_shape shape)
{
    return fp_one_in(t, 3) ? (fp_shape)fp_draw_between(t, FP_VECTOR, FP_SUBARRAY) : shape;
}

static fp_layout nest(fp_case *t, fp_type *unit, int units, bool enumerates_inner)
{
    if (units % FP_NESTED_UNITS != 0) /* blocks are cut short on many ranks */
        return make_gapped(t, unit, units);
    fp_shape outer = enumerate_container(t);
    fp_shape inner = enumerates_inner ? enumerate_inner(t) : draw_mostly_like(t, outer);
    return fp_nested_layout(t, unit, units, outer, inner);
}

static fp_layout make_nested(fp_case *t, fp_type *unit, int units)
{
    return nest(t, unit, units, false);
}

static fp_layout make_every_pair(fp_case *t, fp_type *unit, int units)
{
    return nest(t, unit, units, true);
}

fp_recipe fp_enumerate_constructed_recipe(fp_case *t, unsigned kinds)
{
    static const fp_recipe varieties[] = {
        {.make_layout = make_gapped, .elements = 12},
        {.make_layout = make_nested, .elements = 2 * FP_NESTED_UNITS},
        {.make_layout = make_shuffled, .elements = 12},
        {.make_layout = make_repeating, .spacing = FP_STATIONARY, .elements = 12},
        {.make_layout = make_long_list, .elements = 72}};
    fp_recipe recipe = varieties[fp_enumerate(t, FP_LENGTH(varieties))];
    recipe.kinds = kinds & (recipe.spacing == FP_STATIONARY ? MAY_READ_TWICE : kinds);
    recipe.forms = FP_ANY_FORM;
    recipe.types = FP_SPACED_TYPES;
    /* At times more blocks than a list of I/O vectors holds, or more bytes than a fragment. */
    bool is_list = recipe.make_layout == make_long_list;
    if (fp_one_in(t, is_list ? 4 : 10))
        recipe.elements *= 1 + (is_list ? 32 : 1400) / fp_crowding(t);
    else
        recipe.elements *= fp_draw_between(t, 1, 4);
    recipe.spaces_all = recipe.spacing != FP_STATIONARY && fp_one_in(t, 2);
    recipe.never_empty = true;
    return recipe;
}

fp_recipe fp_vast_list_recipe(fp_case *t, unsigned kinds)
{
    const fp_basic *basic = fp_find_basic(MPI_INT);
    fp_param_basic(t, basic);
    return (fp_recipe){.kinds = kinds,
                       .types = FP_SPACED_TYPES,
                       .basic = basic,
                       .make_layout = make_long_list,
                       .elements = 1 + FP_VAST_LIST_UNITS / fp_crowding(t),
                       .spaces_all = true,
                       .is_uniform = true,
                       .never_empty = true};
}

fp_recipe fp_nested_recipe(unsigned kinds)
{
    return (fp_recipe){.kinds = kinds,
                       .types = FP_SPACED_TYPES,
                       .make_layout = make_every_pair,
                       .elements = 2 * FP_NESTED_UNITS,
                       .spaces_all = true,
                       .never_empty = true};
}

static fp_layout make_assorted(fp_case *t, fp_type *unit, int units)
{
    return fp_assorted_layout(t, unit, units, fp_enumerate_shape(t));
}

fp_recipe fp_assorted_recipe(fp_case *t, unsigned kinds)
{
    fp_recipe recipe = {.kinds = kinds,
                        .types = FP_SPACED_TYPES,
                        .make_layout = make_assorted,
                        .elements = 6 * fp_draw_between(t, 1, 8),
                        .never_empty = true};
    recipe.spaces_all = fp_one_in(t, 2);
    return recipe;
}

static fp_layout make_one_gapped(fp_case *t, fp_type *unit, int units)
{
    return fp_gapped_layout(t, "data", unit, units, 1);
}

fp_recipe fp_long_item_recipe(fp_case *t, unsigned kinds)
{
    const fp_basic *basic = fp_find_basic(MPI_DOUBLE);
    fp_param_basic(t, basic);
    return (fp_recipe){.kinds = kinds,
                       .types = FP_SPACED_TYPES,
                       .basic = basic,
                       .make_layout = make_one_gapped,
                       .elements = 12 * (1 + fp_draw_between(t, 90, 200) / fp_crowding(t)),
                       .spaces_one = true,
                       .is_uniform = true,
                       .never_empty = true};
}

static fp_layout make_many_items(fp_case *t, fp_type *unit, int units)
{
    return fp_many_items_layout(t, "data", unit, units);
}

fp_recipe fp_many_items_recipe(fp_case *t, unsigned kinds)
{
    const fp_basic *basic = fp_find_basic(fp_one_in(t, 2) ? MPI_DOUBLE : MPI_INT);
    fp_param_basic(t, basic);
    return (fp_recipe){.kinds = kinds,
                       .types = FP_SPACED_TYPES,
                       .basic = basic,
                       .make_layout = make_many_items,
                       .elements = FP_MANY_ITEMS_UNITS * (1 + fp_draw(t, 6) / fp_crowding(t)),
                       .spaces_one = true,
                       .is_uniform = true,
                       .never_empty = true};
}

static fp_layout make_odd_items(fp_case *t, fp_type *unit, int units)
{
    int each = 1 + 2 * fp_draw_between(t, 1, 3);
    fp_type *item = fp_one_in(t, 4) ? fp_strided_type(t, FP_VECTOR, unit, each, 1, 2 * unit->extent)
                                    : fp_strided_type(t, FP_CONTIGUOUS, unit, 1, each, 0);
    return (fp_layout){item, units / each};
}

fp_recipe fp_odd_items_recipe(fp_case *t, unsigned kinds)
{
    enum {
        DIVISIBLE = 3 * 5 * 7,
        IN_HALF_A_MEGABYTE = 1 + (512 << 10) / (DIVISIBLE * sizeof(double))
    };
    const fp_basic *basic = fp_find_basic(MPI_DOUBLE);
    fp_param_basic(t, basic);
    int groups = IN_HALF_A_MEGABYTE + fp_draw(t, IN_HALF_A_MEGABYTE / 2);
    return (fp_recipe){.kinds = kinds,
                       .types = FP_SPACED_TYPES,
                       .basic = basic,
                       .make_layout = make_odd_items,
                       .elements = DIVISIBLE * (1 + groups / fp_crowding(t) / fp_crowding(t)),
                       .spaces_one = true,
                       .is_uniform = true,
                       .never_empty = true};
}

fp_recipe fp_tile_recipe(fp_case *t, unsigned kinds)
{
    const unsigned with_lists = FP_LISTING_KINDS | FP_NEIGHBOR_LISTING_KINDS,
                   with_types = FP_ONLY(FP_ALLTOALLW) | FP_ONLY(FP_NEIGHBOR_ALLTOALLW);
    fp_recipe recipe = {
        .kinds = kinds & with_lists & ~with_types, .forms = FP_ANY_FORM, .has_tiles = true};
    recipe.elements = 6 * fp_draw_between(t, 1, fp_one_in(t, 6) ? 1 + 400 / fp_crowding(t) : 4);
    recipe.is_uniform = recipe.never_empty = fp_one_in(t, 2);
    return recipe;
}

fp_recipe fp_long_face_recipe(fp_case *t, unsigned kinds)
{
    enum { RUN = 7 };
    return (fp_recipe){.kinds = kinds,
                       .types = FP_SPACED_TYPES,
                       .spacing = FP_STRIPED,
                       .spaces_all = true,
                       .never_empty = true,
                       .elements = RUN * (2 + fp_draw_between(t, 600, 900) / fp_crowding(t))};
}

fp_recipe fp_long_records_recipe(unsigned kinds)
{
    return (fp_recipe){
        .kinds = kinds, .types = FP_RECORDS, .least_bytes = 256 << 10, .never_empty = true};
}
