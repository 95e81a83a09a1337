/* The buffers of a call that only moves data.
 *
 * Each link carries a whole number of portions. The call has a few layouts of one portion, so any
 * of them can stand at either end of a link, and the signatures match.
 *
 * In a crowd, each amount and each side is drawn aside, by just the ranks that need it. */
#include "choices.h"
#include "hash.h"
#include "patterns.h"
#include "sides.h"

#include <assert.h>

enum { MOST_LAYOUTS = 3, MOST_PORTIONS = 3 };

typedef struct {
    fp_case *t;
    fp_collective *call;
    fp_recipe recipe;
    const fp_spread *spreads;
    bool is_pair;
    bool is_void; /* every block is some copies of a type with no elements */
    fp_pattern pattern;
    int usual_portions; /* on a link that a pattern uses */
    fp_type *unit;
    int units; /* in a portion */
    fp_layout layouts[MOST_LAYOUTS];
    int layout_count;
    bool spaces_senders;     /* or the receivers, if the recipe `spaces_one` */
    const fp_layout *forced; /* on the side that is being drawn */
    const fp_type *first_used;
    int *portions;       /* by key; NULL in a crowd */
    int latest_portions; /* -1 at first */
    uint64_t amounts_salt, sides_salt;
} drawing;

static bool is_listed(fp_spread spread)
{
    return spread >= FP_VARYING_BLOCKS;
}

static bool is_regular(const drawing *d)
{
    return !is_listed(d->spreads[FP_SEND]) && !is_listed(d->spreads[FP_RECV]);
}

static int most_blocks_of(const drawing *d)
{
    int most = 1;
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++) {
        int blocks = d->spreads[direction] <= FP_ONE_BLOCK
                         ? 1
                         : fp_most_links(d->t, &d->call->party, direction == FP_SEND);
        most = blocks > most ? blocks : most;
    }
    return most;
}

static bool has_one_amount(const drawing *d)
{
    bool is_two_way = fp_collective_kinds[d->call->kind].rooting == FP_NO_ROOT;
    return is_regular(d) && !d->is_pair && !(is_two_way && fp_is_inter(&d->call->party));
}

static int most_portions(const drawing *d)
{
    return has_one_amount(d) ? 1 : d->pattern.kind ? d->usual_portions + 1 : MOST_PORTIONS;
}

static fp_layout draw_derived_layout(const drawing *d, int units, int elements, int most_blocks)
{
    fp_case *t = d->t;
    int each = fp_draw_between(t, 1, units);
    while (units % each != 0)
        each++;
    if (elements > 0 && fp_one_in(t, d->recipe.favours_columns ? 2 : 4))
        each = units * elements;
    int count = units * elements / each, copies = count * most_blocks * most_portions(d);
    bool has_one_type = d->spreads[FP_SEND] != FP_TYPED_BLOCKS;
    copies += is_regular(d) ? 0 : FP_WIDEST_GAP * most_blocks;
    return (fp_layout){fp_draw_block_type(t, d->unit, each, copies,
                                          has_one_type ? fp_column_tenths(d->recipe) : 0),
                       count};
}

static fp_type *choose_unit(fp_case *t, fp_type_choice types, bool wants_usual)
{
    const MPI_Datatype usual[] = {MPI_DOUBLE, MPI_INT, MPI_BYTE};
    if (types == FP_RECORDS || (types == FP_DERIVED_TYPES && fp_one_in(t, 6)))
        return fp_choose_record(t);
    if (types != FP_SIBLING_TYPES && types != FP_DOUBLES && types != FP_BYTES && !wants_usual)
        return fp_basic_type(t,
                             fp_choose_basic(t, types == FP_SPLIT_PAIRS ? FP_PAIR : FP_ANY_GROUP));
    const fp_basic *basic = fp_find_basic(wants_usual         ? usual[fp_draw(t, FP_LENGTH(usual))]
                                          : types == FP_BYTES ? MPI_BYTE
                                                              : MPI_DOUBLE);
    fp_param_basic(t, basic);
    return fp_basic_type(t, basic);
}

static fp_layout make_spaced(const drawing *d, int elements)
{
    if (!d->recipe.make_layout)
        return fp_spaced_layout(d->t, d->recipe.spacing, d->unit, elements);
    /* A crowd may get fewer elements than were asked for, and they needn't fill whole items. */
    if (d->recipe.elements && elements != d->recipe.elements)
        return (fp_layout){d->unit, elements};
    return d->recipe.make_layout(d->t, d->unit, elements);
}

static void draw_layouts(drawing *d, int most_blocks)
{
    fp_case *t = d->t;
    bool is_derived = d->recipe.types == FP_DERIVED_TYPES;
    bool wants_usual =
        d->recipe.make_layout || (d->recipe.types == FP_SPACED_TYPES && fp_one_in(t, 2));
    d->unit = d->recipe.basic ? fp_basic_type(t, d->recipe.basic)
                              : choose_unit(t, d->recipe.types, wants_usual);
    int units = is_derived ? fp_draw_type_units(t, d->call, d->unit) : 1;
    int elements =
        fp_choose_block_elements(t, d->call, d->recipe, (size_t)(units * d->unit->extent));
    if (d->pattern.kind == FP_NEARLY_UNIFORM && elements > 0 &&
        d->recipe.types <= FP_DERIVED_TYPES) {
        d->usual_portions = elements;
        elements = 1;
    }
    d->units = units * elements;
    d->layout_count = is_derived ? fp_draw_between(t, 1, MOST_LAYOUTS) : 1;
    assert(d->layout_count <= MOST_LAYOUTS);
    fp_layout plain = {d->unit, units * elements};
    d->layouts[0] = is_derived ? draw_derived_layout(d, units, elements, most_blocks) : plain;
    for (int i = 1; i < d->layout_count; i++) {
        bool is_plain = i == 1 && fp_one_in(t, 2);
        d->layouts[i] = is_plain ? plain : draw_derived_layout(d, units, elements, most_blocks);
    }
    if (d->recipe.types == FP_SPACED_TYPES)
        d->layouts[d->recipe.spaces_all ? 0 : d->layout_count++] = make_spaced(d, elements);
    else if (d->recipe.types == FP_SIBLING_TYPES)
        d->layouts[0] = fp_sibling_layout(t, d->unit, elements, d->recipe.shape);
    else if (d->recipe.types == FP_SPLIT_PAIRS)
        d->layouts[d->layout_count++] = fp_split_pairs(t, d->unit->basic, elements);
    while (d->recipe.types == FP_TYPE_BY_LINK && d->layout_count < MOST_LAYOUTS)
        d->layouts[d->layout_count++] =
            (fp_layout){choose_unit(t, FP_BASIC_TYPES, false), elements};
}

static int portions_by_pattern(const drawing *d, int key)
{
    const fp_party *party = &d->call->party;
    if (d->pattern.kind == FP_NEARLY_UNIFORM)
        return d->usual_portions + fp_draw(d->t, 2);
    if (key < party->size)
        return fp_pattern_uses_block(d->pattern, key) ? d->usual_portions : 0;
    fp_link link = fp_link_at(party, key - party->size);
    return fp_pattern_uses_link(d->pattern, link.from, link.to) ? d->usual_portions : 0;
}

static int draw_portions(const drawing *d, int key)
{
    if (d->is_void)
        return 0;
    if (d->pattern.kind)
        return portions_by_pattern(d, key);
    if (is_regular(d) && key == 0 && !d->is_pair && d->recipe.types != FP_EMPTY_TYPES)
        return 1;
    if (!d->recipe.never_empty && fp_one_in(d->t, d->recipe.types == FP_EMPTY_TYPES ? 2 : 5))
        return 0;
    if (d->recipe.lopsided && fp_one_in(d->t, d->call->party.size + 1)) {
        fp_param(d->t, "blocks", "lopsided");
        int crowding = fp_is_crowd(&d->call->party) ? d->call->party.size : 1;
        return 1 + (1 << fp_draw_between(d->t, 10, 15)) / crowding;
    }
    return fp_draw_between(d->t, 1, d->recipe.most_bytes >= FP_LARGE ? 2 : MOST_PORTIONS);
}

/* What a rank sends to neighbours must match what any other receives (8.6). So only two ranks that
 * aren't their own neighbours can send each other different amounts. */
static bool is_pair_of_neighbours(const fp_party *party)
{
    bool is_pair = party->links && party->size == 2;
    for (int i = 0; is_pair && i < party->link_count; i++)
        is_pair = party->links[i].from != party->links[i].to || party->links[i].to == FP_NOBODY;
    return is_pair;
}

/* Links that the call's arguments force to carry equal amounts have the same key. */
static int key_of(const drawing *d, int index)
{
    const fp_party *party = &d->call->party;
    fp_link link = fp_link_at(party, index);
    if (is_regular(d) && d->is_pair)
        return link.from != FP_NOBODY ? link.from : !link.to;
    if (is_regular(d)) {
        bool is_two_way = fp_collective_kinds[d->call->kind].rooting == FP_NO_ROOT;
        return is_two_way && fp_is_inter(party) ? fp_group_of(party, link.from) : 0;
    }
    if (d->spreads[FP_SEND] == FP_ONE_BLOCK && link.from != FP_NOBODY)
        return link.from;
    if (d->spreads[FP_RECV] == FP_ONE_BLOCK)
        return link.to;
    if (d->call->in_place && link.from > link.to)
        return party->size + link.to * party->size + link.from;
    return party->size + index;
}

static void draw_amounts(drawing *d)
{
    const fp_party *party = &d->call->party;
    if (fp_is_crowd(party)) {
        d->amounts_salt = fp_draw_salt(d->t);
        d->sides_salt = fp_draw_salt(d->t);
        return;
    }
    int key_count = party->size + party->link_count;
    d->portions = fp_alloc(d->t, (size_t)key_count, sizeof *d->portions);
    for (int key = 0; key < key_count; key++)
        d->portions[key] = draw_portions(d, key);
    if (d->is_pair && d->portions[0] != d->portions[1]) {
        fp_param(d->t, "blocks", "unlike_ways");
        if (d->portions[0] == 0 || d->portions[1] == 0)
            fp_param(d->t, "blocks", "one_way_empty");
    }
}

static int portions_for(const drawing *d, int key)
{
    if (d->portions)
        return d->portions[key];
    fp_begin_aside(d->t, d->amounts_salt, (uint64_t)key);
    int portions = draw_portions(d, key);
    fp_end_aside(d->t);
    return portions;
}

static int portions_on(drawing *d, int link)
{
    int portions = portions_for(d, key_of(d, link));
    if (d->latest_portions >= 0 && portions != d->latest_portions)
        fp_param(d->t, "blocks", "uneven");
    return d->latest_portions = portions;
}

/* Gives a side one block, or one for each of its links, with a number of portions as its length. */
static void make_blocks(drawing *d, fp_member *member, fp_direction direction)
{
    const fp_party *party = &d->call->party;
    fp_side *side = &member->sides[direction];
    bool sends = direction == FP_SEND, is_single = d->spreads[direction] == FP_ONE_BLOCK;
    int first = fp_next_link(party, member->number, sends, 0), end = party->link_count;
    side->block_count = is_single;
    for (int i = first; !is_single && i < end;
         i = fp_next_link(party, member->number, sends, i + 1))
        side->block_count++;
    side->blocks = fp_alloc(d->t, (size_t)side->block_count + 1, sizeof *side->blocks);

    /* A side without links is still described by the count that all others have. */
    if (first == end && is_regular(d))
        side->blocks[0].length = portions_for(d, d->is_pair ? member->number ^ !sends : 0);
    if (first < end && is_single)
        side->blocks[0].length = portions_on(d, first);
    for (int i = first; !is_single && i < end;
         i = fp_next_link(party, member->number, sends, i + 1)) {
        fp_link link = fp_link_at(party, i);
        fp_block *block = &side->blocks[sends ? link.out_slot : link.in_slot];
        block->length = portions_on(d, i);
        if (d->recipe.types == FP_TYPE_BY_LINK)
            block->type = d->layouts[fp_scramble((uint64_t)key_of(d, i)) % MOST_LAYOUTS].type;
    }
}

/* Turns portions into counts of one type, and yields the layout of the first block. */
static fp_layout give_type(drawing *d, fp_block *blocks, int count, int empty_type_chances)
{
    fp_layout portion = d->forced ? *d->forced : d->layouts[fp_draw(d->t, d->layout_count)];
    assert(portion.type);
    if (blocks[0].type) /* its link's, and all of the layouts have one count */
        portion.type = blocks[0].type;
    bool is_empty = true;
    for (int i = 0; i < count; i++) {
        blocks[i] = (fp_block){portion.type, blocks[i].length * portion.count, 0};
        is_empty &= blocks[i].length == 0;
    }
    if (is_empty && d->recipe.types == FP_EMPTY_TYPES &&
        (d->is_void || fp_one_in(d->t, empty_type_chances))) {
        portion.type = fp_draw_type(d->t, d->unit, 0);
        portion.count = fp_draw_between(d->t, 1, 3);
        for (int i = 0; i < count; i++)
            blocks[i] = (fp_block){portion.type, portion.count, 0};
    }
    if (d->first_used && d->first_used != portion.type)
        fp_param(d->t, "blocks", "unlike_types");
    d->first_used = portion.type;
    return (fp_layout){portion.type, blocks[0].length};
}

static void draw_side(drawing *d, fp_side *side, fp_spread spread)
{
    bool may_be_slabs =
        d->recipe.types == FP_DERIVED_TYPES && d->units > 1 && !fp_is_crowd(&d->call->party);
    if (spread == FP_TYPED_BLOCKS && may_be_slabs &&
        (d->recipe.favours_columns || fp_one_in(d->t, 5))) {
        side->each = d->layouts[0];
        fp_cut_slabs(d->t, side, d->unit, d->units);
    } else if (spread == FP_VARYING_BLOCKS && d->recipe.has_tiles && side->block_count > 0) {
        fp_cut_tiles(d->t, side, d->unit, d->units);
    } else if (spread == FP_TYPED_BLOCKS) {
        side->each = d->layouts[0];
        /* Each type with no elements is a new one, so a long list gets no more than a short one. */
        int chances = 2 + (fp_is_crowd(&d->call->party) ? side->block_count / 4 : 0);
        for (int i = 0; i < side->block_count; i++)
            give_type(d, &side->blocks[i], 1, chances);
        fp_place_blocks(d->t, side, spread, d->unit->alignment);
    } else {
        side->each = give_type(d, side->blocks, side->block_count > 0 ? side->block_count : 1, 2);
        if (spread == FP_ONE_BLOCK) {
            side->each = fp_maybe_unwrap(d->t, side->each);
            side->blocks[0].type = side->each.type;
            if (side->each.type != d->first_used)
                fp_param(d->t, "blocks", "unlike_types");
        }
        fp_place_blocks(d->t, side, spread, side->each.type->extent);
    }
}

static void overlay_blocks(fp_case *t, fp_side *side)
{
    const fp_block *end = side->blocks + side->block_count;
    bool share_their_end = fp_one_in(t, 2);
    int longest = 0;
    for (const fp_block *block = side->blocks; block < end; block++)
        longest = block->length > longest ? block->length : longest;
    for (fp_block *block = side->blocks; block < end; block++)
        block->displacement = share_their_end ? (longest - block->length) * block->type->extent : 0;
    fp_param(t, "blocks", "reread");
}

static void draw_sides(drawing *d, fp_direction direction)
{
    fp_collective *call = d->call;
    for (fp_member *member = call->members; member < call->members + call->member_count; member++) {
        make_blocks(d, member, direction);
        if (fp_is_crowd(&call->party))
            fp_begin_aside(d->t, d->sides_salt,
                           (uint64_t)member->number * FP_DIRECTIONS + direction);
        fp_side *side = &member->sides[direction];
        bool sends =
            direction == FP_SEND || (call->kind == FP_BCAST && member->number == call->root);
        d->forced = d->recipe.spaces_one ? &d->layouts[sends == d->spaces_senders] : NULL;
        draw_side(d, side, d->spreads[direction]);
        if (d->recipe.rereads && direction == FP_SEND && side->block_count > 0)
            overlay_blocks(d->t, side);
        if (fp_is_crowd(&call->party))
            fp_end_aside(d->t);
    }
}

void fp_draw_moving_sides(fp_case *t, fp_collective *call, fp_recipe recipe)
{
    drawing d = {.t = t,
                 .call = call,
                 .recipe = recipe,
                 .spreads = fp_collective_kinds[call->kind].spreads,
                 .is_pair = recipe.unlike_ways && is_pair_of_neighbours(&call->party),
                 .usual_portions = 1,
                 .latest_portions = -1};
    if (!is_regular(&d))
        d.pattern = fp_choose_pattern(t, &call->party, recipe);
    d.is_void = recipe.types == FP_EMPTY_TYPES && fp_one_in(t, 3);
    draw_layouts(&d, most_blocks_of(&d));
    draw_amounts(&d);
    d.spaces_senders = recipe.spaces_one && fp_enumerate(t, 2);
    if (d.spreads[FP_SEND] != FP_NO_BUFFER)
        draw_sides(&d, FP_SEND);
    if (recipe.spacing == FP_STATIONARY) /* that layout is the last, and can't be written */
        d.layout_count--;
    draw_sides(&d, FP_RECV);
}
