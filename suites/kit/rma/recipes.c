#include "recipes.h"

#include "../choices.h"
#include "../type_generator.h"
#include "script_parts.h"

static void add_shaped_regions(fp_script *script, int window);

static void add_epochs(fp_script *script, int window, const fp_epochs_recipe *recipe)
{
    fp_case *t = script->t;
    int most = recipe->most_epochs ? recipe->most_epochs : 3;
    for (int epochs = fp_choose_int(t, "epochs", (most + 2) / 3, most); epochs > 0; epochs--) {
        fp_sync sync = fp_draw_sync(t, recipe->syncs);
        bool is_empty = recipe->has_empty_epochs && fp_one_in(t, 2);
        fp_add_epoch(script, window, sync, is_empty ? 0 : recipe->calls);
    }
}

unsigned fp_draw_options(fp_case *t, int chances, unsigned left_out)
{
    static const struct {
        unsigned option;
        const char *name;
    } options[] = {{FP_EARLY_TYPE_FREE, "early_type_free"},
                   {FP_ORDERED_CHAINS, "ordered_chains"},
                   {FP_MANY_ASSERTIONS, "many_assertions"},
                   {FP_CROWDED, "crowded"},
                   {FP_NULL_TARGETS, "null_targets"},
                   {FP_ABSOLUTE_ORIGINS, "absolute_origins"},
                   {FP_NULL_UNUSED_ORIGINS, "null_unused_origins"},
                   {FP_SKEWED_REGIONS, "skewed_regions"},
                   {FP_BUSY_GAPS, "busy_gaps"},
                   {FP_LARGE_COUNT_CALLS, "large_count_calls"}};
    unsigned drawn = 0;
    for (int i = 0; i < FP_LENGTH(options); i++) {
        if (fp_one_in(t, chances) && !(options[i].option & left_out)) {
            drawn |= options[i].option;
            fp_param(t, "option", options[i].name);
        }
    }
    return drawn;
}

void fp_play_epochs(fp_case *t, fp_epochs_recipe recipe)
{
    int windows = recipe.windows ? recipe.windows : 1;
    fp_param_int(t, "windows", windows);
    fp_flavour flavours[FP_MOST_WINDOWS] = {fp_enumerate_flavour(t)};
    for (int i = 1; i < windows && i < FP_MOST_WINDOWS; i++)
        flavours[i] = fp_one_in(t, 2) ? fp_choose_flavour(t) : flavours[0];
    fp_script *script = fp_begin_script(t, flavours[0]);
    if (!script)
        return;
    fp_set_options(script, recipe.options);
    /* Half of the cases keep to three calls, so that a fault in another doesn't spoil them all. */
    if (!recipe.calls)
        recipe.calls = fp_one_in(t, 2) ? FP_ANY_CALL : FP_PLAIN_CALLS;

    for (int i = 0; i < windows; i++) {
        if (i > 0 && !fp_add_window(script, flavours[i % FP_MOST_WINDOWS]))
            return;
        if (i > 0 && fp_one_in(t, 2))
            fp_reverse_window(script, i);
        size_t most_bytes = recipe.most_bytes ? recipe.most_bytes : FP_TINY;
        fp_add_everyday_regions(script, i, most_bytes);
        if (recipe.has_derived_types)
            fp_add_generated_regions(script, i, most_bytes);
        if (recipe.has_every_constructor)
            add_shaped_regions(script, i);
        add_epochs(script, i, &recipe);
    }
    fp_run_script(script);
}

enum { UNLIKE_BLOCK_UNITS = 60 }; /* which every block length divides */

static fp_layout draw_blocks(fp_case *t, fp_type *unit, int units, int longest, int widest_gap)
{
    int length = fp_draw_between(t, 1, longest), gap = fp_draw_between(t, 1, widest_gap);
    while (units % length != 0)
        length--;
    fp_shape shape = fp_one_in(t, 3) ? FP_HVECTOR : FP_VECTOR;
    return (fp_layout){
        fp_strided_type(t, shape, unit, units / length, length, (length + gap) * unit->extent), 1};
}

static fp_layout draw_many_copies(fp_case *t, fp_type *unit, int copies)
{
    fp_type *item = fp_draw_resized(t, fp_draw_type(t, unit, FP_COPIED_UNITS));
    if (fp_one_in(t, 2))
        return (fp_layout){item, copies};
    return (fp_layout){fp_strided_type(t, FP_CONTIGUOUS, item, 1, copies, 0), 1};
}

static const char *role_of(unsigned side)
{
    return side == FP_ORIGIN ? "origin" : side == FP_TARGET ? "target" : "result";
}

static fp_layout make_derived(fp_case *t, const fp_transfer_recipe *recipe, unsigned side,
                              fp_type *unit, int units)
{
    const char *role = role_of(side);
    switch (recipe->layout) {
    case FP_SHUFFLED:
    case FP_REPEATING:
        return fp_deceptive_layout(t, role, unit, units, recipe->layout == FP_REPEATING);
    case FP_LONG_GAPPED:
        return fp_gapped_layout(t, role, unit, units, 1);
    case FP_SHORT_GAPPED: {
        int copies = fp_enumerate(t, 2) ? fp_draw_between(t, 2, 3) : 1;
        return fp_gapped_layout(t, role, unit, units / copies, copies);
    }
    case FP_SPACED:
        return fp_spaced_layout(t, recipe->spacing, unit, units);
    case FP_SHAPED:
        return fp_shaped_layout(t, role, unit, units, recipe->shape);
    case FP_NESTED:
        return fp_nested_layout(t, unit, units, recipe->shape, recipe->inner_shape);
    case FP_MANY_COPIES:
        return draw_many_copies(t, unit, units / FP_COPIED_UNITS);
    case FP_MANY_ITEMS:
        return fp_many_items_layout(t, role, unit, units);
    case FP_ONE_ITEM:
        return (fp_layout){fp_strided_type(t, FP_CONTIGUOUS, unit, 1, units, 0), 1};
    case FP_ASSORTED:
        return fp_assorted_layout(t, unit, units, recipe->shape);
    case FP_UNLIKE_SIDES:
        return fp_assorted_layout(t, unit, units,
                                  side == FP_TARGET ? recipe->shape : recipe->inner_shape);
    case FP_LONG_LIST:
        return fp_long_list_layout(t, unit, units, recipe->shape);
    case FP_SIBLINGS:
        return fp_sibling_layout(t, unit, units / FP_SIBLING_UNITS, recipe->shape);
    case FP_UNLIKE_BLOCKS:
        return draw_blocks(t, unit, units, 6, 3);
    case FP_FEW_BLOCKS:
        return draw_blocks(t, unit, units, units / 2, 9);
    default:
        return fp_derived_layout(t, role, unit, units);
    }
}

static fp_layout choose_side(fp_case *t, const fp_transfer_recipe *recipe, unsigned side,
                             fp_type *unit, int units)
{
    const char *role = role_of(side);
    if (recipe->layout == FP_FOUR_BLOCKS)
        return fp_four_block_layout(t, role, unit, units, recipe->shape, recipe->derived & side);
    if (!((recipe->derived | recipe->maybe_derived) & side)) {
        if (!recipe->has_items)
            return fp_plain_layout(t, role, unit, units);
        int each = fp_draw_divisor(t, units, 4);
        fp_type *item = fp_strided_type(t, FP_CONTIGUOUS, unit, 1, each, 0);
        return fp_plain_layout(t, role, item, units / each);
    }
    fp_layout layout = recipe->derived & side ? make_derived(t, recipe, side, unit, units)
                                              : fp_choose_layout(t, role, unit, units);
    /* It is in doubt whether an accumulate takes a type that names no basic type at all. */
    const fp_type *inner = layout.type->shape == FP_RESIZED ? layout.type->child : layout.type;
    if (recipe->pairing.op && inner->shape == FP_STRUCT && inner->block_count == 0)
        return fp_plain_layout(t, role, unit, units);
    layout = fp_maybe_enclose(t, fp_maybe_unwrap(t, layout));
    fp_param_layout(t, role, layout);
    return layout;
}

/* Programs mostly give one datatype for both sides, and libraries have a short cut for that. */
static bool copies_target(fp_case *t, const fp_transfer_recipe *recipe, unsigned side,
                          fp_layout target)
{
    unsigned both = side | FP_TARGET;
    if (((recipe->derived | recipe->maybe_derived) & both) != both || recipe->has_spare_room ||
        !(recipe->shares_type || fp_one_in(t, 5)))
        return false;
    fp_param(t, "like_target", role_of(side));
    fp_param_layout(t, role_of(side), target);
    return true;
}

static bool is_long(const fp_transfer_recipe *recipe)
{
    return recipe->layout == FP_LONG_PLAIN || recipe->layout == FP_LONG_GAPPED;
}

/* Beyond the sizes at which libraries stop sending at once, cut into fragments, and pipeline. */
static int enumerate_long_units(fp_case *t, const fp_type *unit)
{
    enum { DIVISIBLE_BY = 48 };
    static const int least_bytes[] = {32 << 10, 256 << 10, 1 << 20};
    int bytes = least_bytes[fp_enumerate(t, FP_LENGTH(least_bytes))];
    bytes /= fp_crowding(t);
    return (bytes / (int)unit->extent / DIVISIBLE_BY + fp_draw_between(t, 1, 20)) * DIVISIBLE_BY;
}

/* From `least` to about twice as many, with several small factors. */
static int draw_divisible(fp_case *t, int least)
{
    int factor = fp_draw_between(t, 2, 6);
    while (factor * 8 <= least && !fp_one_in(t, 4))
        factor *= fp_draw_between(t, 2, 4);
    return fp_draw_between(t, (least + factor - 1) / factor, (2 * least + factor - 1) / factor) *
           factor;
}

static int draw_few_blocks_units(fp_case *t, int longest)
{
    int blocks = fp_draw_between(t, 2, 6);
    return blocks * fp_draw_between(t, 3, longest);
}

static fp_transfer choose_transfer(fp_case *t, const fp_transfer_recipe *recipe, fp_call call)
{
    const fp_basic *basic = recipe->pairing.basic;
    fp_type *unit = basic ? fp_basic_type(t, basic) : fp_choose_record(t);
    int units = 1;
    if (recipe->layout == FP_FEW_BLOCKS)
        units = draw_few_blocks_units(t, recipe->units);
    else if (recipe->units)
        units = recipe->layouts ? draw_divisible(t, recipe->units) : recipe->units;
    else if (is_long(recipe))
        units = enumerate_long_units(t, unit);
    else if (recipe->layout == FP_SHORT_GAPPED || recipe->layout == FP_FOUR_BLOCKS ||
             recipe->layout == FP_SHAPED || recipe->layout == FP_NESTED)
        units = 12 * fp_draw_between(t, 1, 4); /* 2 or 3 copies, each of several blocks */
    else if (recipe->layout == FP_SIBLINGS)
        units = FP_SIBLING_UNITS * (fp_one_in(t, 3) ? fp_draw_between(t, 2, 3) : 1);
    else if (recipe->layout == FP_UNLIKE_BLOCKS)
        units = UNLIKE_BLOCK_UNITS * (fp_one_in(t, 4) ? fp_draw_between(t, 2, 100) : 1);
    else if (recipe->most_bytes)
        units = fp_draw_elements(t, (size_t)unit->extent, recipe->most_bytes);
    fp_param_int(t, "elements", units);
    fp_param_int(t, "bytes", units * unit->extent);
    int spare = recipe->has_spare_room ? fp_choose_int(t, "spare_elements", 1, 5) : 0;

    fp_transfer transfer = {.repeats =
                                recipe->layout == FP_REPEATING || recipe->spacing == FP_STATIONARY};
    call = fp_plain_form(call);
    transfer.target = choose_side(t, recipe, FP_TARGET, unit,
                                  units + (call == FP_PUT || call == FP_ACCUMULATE) * spare);
    transfer.origin =
        copies_target(t, recipe, FP_ORIGIN, transfer.target)
            ? transfer.target
            : choose_side(t, recipe, FP_ORIGIN, unit, units + (call == FP_GET) * spare);
    transfer.result = call != FP_GET_ACCUMULATE ? (fp_layout){unit, units}
                      : copies_target(t, recipe, FP_RESULT, transfer.target)
                          ? transfer.target
                          : choose_side(t, recipe, FP_RESULT, unit, units + spare);
    return transfer;
}

void fp_add_generated_regions(fp_script *script, int window, size_t most_bytes)
{
    fp_transfer_recipe recipe = {
        .pairing = script->pairing, .most_bytes = most_bytes, .maybe_derived = FP_ALL_SIDES};
    fp_add_regions(script, window, choose_transfer(script->t, &recipe, FP_GET_ACCUMULATE), 3);
}

static void add_shaped_regions(fp_script *script, int window)
{
    fp_transfer_recipe recipe = {
        .pairing = script->pairing, .layout = FP_SHAPED, .derived = FP_TARGET};
    for (recipe.shape = FP_CONTIGUOUS; recipe.shape < FP_SHAPES; recipe.shape++)
        fp_add_regions(script, window, choose_transfer(script->t, &recipe, FP_GET_ACCUMULATE), 2);
}

/* Picks one of the pairs that go together. */
static void pick_call_and_sync(fp_case *t, const fp_transfer_recipe *recipe, fp_call *call,
                               fp_sync *sync)
{
    int pairs[FP_CALLS * FP_SYNCS], count = 0;
    for (int pair = 0; pair < FP_LENGTH(pairs); pair++) {
        unsigned syncs = fp_syncs_for((fp_call)(pair / FP_SYNCS));
        syncs &= recipe->syncs ? recipe->syncs : FP_ANY_SYNC;
        if ((recipe->calls & FP_ONLY(pair / FP_SYNCS)) && (syncs & FP_ONLY(pair % FP_SYNCS)))
            pairs[count++] = pair;
    }
    if (count == 0)
        fp_abort("none of a recipe's calls goes with its synchronisation");
    int pair = pairs[recipe->enumerates ? fp_enumerate(t, count) : fp_draw(t, count)];
    *call = (fp_call)(pair / FP_SYNCS);
    *sync = (fp_sync)(pair % FP_SYNCS);
}

void fp_play_transfer(fp_case *t, fp_transfer_recipe recipe)
{
    if ((recipe.options & FP_LARGE_COUNT_CALLS) && !fp_has_version(t, 40, "a large-count function"))
        return;
    fp_call call;
    fp_sync sync;
    pick_call_and_sync(t, &recipe, &call, &sync);
    fp_flavour flavour = recipe.enumerates ? fp_enumerate_flavour(t) : fp_choose_flavour(t);
    fp_script *script = fp_begin_script(t, flavour);
    if (!script)
        return;
    fp_set_options(script, recipe.options);
    fp_set_op(script, recipe.pairing.op);

    bool is_large = recipe.most_bytes >= FP_LARGE || is_long(&recipe) || recipe.units;
    bool has_variety = (recipe.options & FP_FLEETING_TYPES) || recipe.layout == FP_SIBLINGS;
    int variety = recipe.layouts ? recipe.layouts : has_variety ? fp_draw_between(t, 2, 5) : 1;
    bool shares_epochs = recipe.options & (FP_RIVALS | FP_ORDERED_CHAINS);
    bool mixes_calls = recipe.takes_turns || shares_epochs;
    int most_regions = is_large || variety > 1 ? 1 : 3;
    for (int i = 0; i < variety; i++) {
        if (recipe.basic_groups && i > 0)
            recipe.pairing.basic = fp_choose_basic(t, recipe.basic_groups);
        fp_add_regions(script, 0,
                       choose_transfer(t, &recipe, mixes_calls ? FP_GET_ACCUMULATE : call),
                       most_regions);
    }
    int epochs = recipe.takes_turns ? __builtin_popcount(recipe.calls)
                                    : variety + (recipe.units || (!is_large && fp_one_in(t, 3)));
    unsigned left = recipe.calls;
    int repeats = 0;
    for (int i = 0; i < epochs; i++) {
        if (recipe.takes_turns) {
            call = fp_draw_call(t, left);
            left &= ~FP_ONLY(call);
        }
        /* A combination may have no other case, so this one mustn't stay on its origin. */
        while (fp_add_epoch(script, 0, sync, shares_epochs ? recipe.calls : FP_ONLY(call)))
            repeats++;
    }
    fp_param_int(t, "epochs", epochs + repeats);
    fp_run_script(script);
}
