#include "gigabytes.h"

#include "calls.h"
#include "choices.h"
#include "datatypes.h"
#include "observations.h"
#include "recipes.h"
#include "vast_memory.h"

#include <string.h>

/* Up to 4 ranks can share either number of items equally. A float rounds the greater one down. */
enum { MOST_RANKS = 4, LONG_INTS = 12 * 44739297, WIDE_ITEMS = 24, WIDE_STEP = 48 << 20 };
enum { FEW = 100, MARKS = 32, SLICES = 32 };

typedef struct {
    fp_collective call;
    fp_vastness vastness;
    int peers[FP_DIRECTIONS], first_peers[FP_DIRECTIONS]; /* a side's blocks face these members */
    MPI_Datatype item;
} plan;

/* A buffer of `count` ints, `step` apart. */
typedef struct {
    unsigned *ints;
    size_t count, step;
} span;

static bool join_party(fp_case *t, plan *p)
{
    fp_party *party = &p->call.party;
    int me = party->me, group = fp_group_of(party, me), faced = fp_is_inter(party) && !group;
    MPI_Comm own;
    FP_CALL(MPI_Comm_split(MPI_COMM_WORLD, me < party->size ? group : MPI_UNDEFINED, 0, &own));
    if (own == MPI_COMM_NULL)
        return false;
    party->handle = fp_adopt_comm(t, own).handle;
    p->peers[FP_SEND] = p->peers[FP_RECV] = fp_group_size(party, faced);
    p->first_peers[FP_SEND] = p->first_peers[FP_RECV] = faced * party->first_group_size;
    if (p->call.kind >= FP_NEIGHBOR_ALLGATHER) {
        p->first_peers[FP_SEND] = me + 1;
        p->first_peers[FP_RECV] = me - 1;
        p->peers[FP_SEND] = me + 1 < party->size;
        p->peers[FP_RECV] = me > 0;
        FP_CALL(MPI_Dist_graph_create_adjacent(
            own, p->peers[FP_RECV], &p->first_peers[FP_RECV], MPI_UNWEIGHTED, p->peers[FP_SEND],
            &p->first_peers[FP_SEND], MPI_UNWEIGHTED, MPI_INFO_NULL, false, &party->handle));
    } else if (fp_is_inter(party)) {
        FP_CALL(MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, p->first_peers[FP_SEND], 0,
                                     &party->handle));
    }
    if (party->handle != own)
        fp_adopt_comm(t, party->handle);
    return true;
}

static bool has_lists(fp_collective_kind kind)
{
    return FP_ONLY(kind) & (FP_LISTING_KINDS | FP_NEIGHBOR_LISTING_KINDS);
}

static int ints_in_all(const plan *p)
{
    return p->vastness == FP_WIDE_ITEMS ? WIDE_ITEMS : LONG_INTS;
}

/* In the block that one member sends another. Of a list, only the first member's block for the
 * second is long, or all of the first member's if it has just one. */
static int ints_between(const plan *p, int from, int to)
{
    const fp_party *party = &p->call.party;
    const fp_collective_traits *traits = &fp_collective_kinds[p->call.kind];
    if (p->call.kind == FP_BCAST || p->call.kind >= FP_NEIGHBOR_ALLGATHER)
        return ints_in_all(p);
    if (p->vastness == FP_WIDE_ITEMS || p->vastness == FP_SHARED_OUT)
        return ints_in_all(p) / party->first_group_size;
    if (p->vastness == FP_LONG_PAIRS)
        return LONG_INTS / 2;
    if (!has_lists(p->call.kind))
        return LONG_INTS;
    if (traits->spreads[FP_SEND] == FP_ONE_BLOCK)
        return from == 0 ? LONG_INTS : FEW;
    return to == 1 && (from == 0 || traits->spreads[FP_RECV] == FP_ONE_BLOCK) ? LONG_INTS : FEW;
}

static bool counts_bytes(const plan *p)
{
    return p->vastness == FP_LONG_IN_BYTES || p->vastness == FP_SHARED_OUT;
}

static MPI_Count items_for(const plan *p, int ints)
{
    return p->vastness == FP_ONE_LONG_ITEM ? 1
           : counts_bytes(p)               ? ints * (MPI_Count)sizeof(int)
                                           : ints;
}

static void make_lists(fp_case *t, const plan *p, fp_side_arguments *side)
{
    side->counts = fp_alloc_ints(t, MOST_RANKS);
    side->displacements = fp_alloc_ints(t, MOST_RANKS);
    side->counts_c = fp_alloc(t, MOST_RANKS, sizeof *side->counts_c);
    side->displacements_c = fp_alloc(t, MOST_RANKS, sizeof *side->displacements_c);
    side->types = fp_alloc(t, MOST_RANKS, sizeof(MPI_Datatype));
    side->type = p->item;
    for (int i = 0; i < MOST_RANKS; i++)
        side->types[i] = p->item;
}

/* Yields the ints in the buffer. A list's long block comes last, so that its place fits an int. */
static size_t lay_out_blocks(const plan *p, fp_direction direction, fp_side_arguments *side)
{
    fp_spread spread = fp_collective_kinds[p->call.kind].spreads[direction];
    int me = p->call.party.me, blocks = spread == FP_ONE_BLOCK ? 1 : p->peers[direction];
    size_t ints = 0;
    side->count = items_for(p, ints_between(p, me, me));
    for (int long_ones = 0; long_ones < 2 && spread != FP_NO_BUFFER; long_ones++) {
        for (int i = 0; i < blocks; i++) {
            int peer = p->first_peers[direction] + i;
            int length =
                direction == FP_SEND ? ints_between(p, me, peer) : ints_between(p, peer, me);
            if ((length == LONG_INTS) != long_ones)
                continue;
            bool in_bytes = spread == FP_TYPED_BLOCKS || counts_bytes(p);
            side->counts_c[i] = items_for(p, length);
            side->displacements_c[i] = (MPI_Aint)(ints * (in_bytes ? sizeof(int) : 1));
            ints += (size_t)length;
        }
    }
    return ints;
}

static size_t lay_out_vector(const plan *p, fp_direction direction, fp_side_arguments *reduced)
{
    const fp_party *party = &p->call.party;
    bool scatters = p->call.kind == FP_REDUCE_SCATTER_BLOCK || p->call.kind == FP_REDUCE_SCATTER;
    int share =
        ints_in_all(p) / (scatters ? fp_group_size(party, fp_group_of(party, party->me)) : 1);
    reduced->count = items_for(p, share);
    for (int i = 0; i < MOST_RANKS; i++)
        reduced->counts_c[i] = reduced->count;
    return (size_t)(direction == FP_SEND || p->call.in_place ? ints_in_all(p) : share);
}

static void copy_lists_to_ints(fp_side_arguments *side)
{
    for (int i = 0; i < MOST_RANKS; i++) {
        side->counts[i] = (int)side->counts_c[i];
        side->displacements[i] = (int)side->displacements_c[i];
    }
}

/* Most ints stay 0, so that a buffer which is only read takes little memory. */
static void mark(span s, int owner)
{
    for (size_t i = 0; s.count > 0 && i <= MARKS; i++)
        s.ints[(s.count - 1) * i / MARKS * s.step] = (unsigned)(1 + owner + i * 2 * MOST_RANKS);
}

static span prepare_side(fp_case *t, const plan *p, fp_direction direction, fp_arguments *arguments)
{
    bool reduces = fp_collective_kinds[p->call.kind].reduces;
    fp_side_arguments *side = reduces ? &arguments->reduced : &arguments->sides[direction];
    make_lists(t, p, side);
    span s = {.count = (reduces ? lay_out_vector : lay_out_blocks)(p, direction, side),
              .step = p->vastness == FP_WIDE_ITEMS ? WIDE_STEP : 1};
    if (!p->call.large_count)
        copy_lists_to_ints(side);
    s.ints = fp_map_zeroes(t, s.count * s.step * sizeof *s.ints, s.step == 1);
    mark(s, p->call.party.me + MOST_RANKS * (int)direction);
    arguments->sides[direction].buffer = s.ints;
    return s;
}

static void observe_span(fp_case *t, span s)
{
    int sums[SLICES];
    for (size_t slice = 0; slice < SLICES; slice++) {
        size_t sum = 0, end = s.count * (slice + 1) / SLICES;
        for (size_t i = s.count * slice / SLICES; i < end; i++)
            sum += s.ints[i * s.step] * (i + 1);
        sums[slice] = (int)(sum % INT32_MAX);
    }
    fp_observe_ints(t, "checksums of equal slices of the receive buffer", sums, SLICES);
}

static void add_wide_items(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (size_t i = 0; i < (size_t)*count; i++)
        ((unsigned *)inout)[i * WIDE_STEP] += ((const unsigned *)in)[i * WIDE_STEP];
}

static MPI_Datatype make_item(fp_case *t, const plan *p)
{
    fp_type *cell = fp_basic_type(t, fp_find_basic(MPI_INT));
    if (p->vastness == FP_WIDE_ITEMS)
        return fp_handle(t, fp_resize(t, cell, 0, WIDE_STEP * cell->extent));
    if (p->vastness == FP_ONE_LONG_ITEM)
        return fp_handle(t, fp_strided_type(t, FP_CONTIGUOUS, cell, 1, LONG_INTS, 0));
    return counts_bytes(p) ? MPI_BYTE : MPI_INT;
}

static bool has_result(const fp_collective *call)
{
    const fp_party *party = &call->party;
    fp_rooting rooting = fp_collective_kinds[call->kind].rooting;
    if (rooting == FP_TO_ROOT)
        return party->me == call->root;
    if (rooting == FP_FROM_ROOT && fp_is_inter(party))
        return fp_group_of(party, party->me) != fp_group_of(party, call->root);
    return call->kind != FP_EXSCAN || party->me > 0;
}

static fp_collective choose_call(fp_case *t, unsigned kinds, fp_vastness vastness,
                                 fp_grouping grouping)
{
    const unsigned simply_in_place =
        FP_KINDS(FP_ALLGATHER, FP_ALLTOALLV) | FP_ONLY(FP_ALLREDUCE) | FP_KINDS(FP_SCAN, FP_EXSCAN);
    fp_collective call = {.kind = (fp_collective_kind)fp_pick_from_set(t, kinds, true),
                          .large_count = vastness == FP_LONG_IN_BYTES};
    call.form = (fp_form)fp_enumerate_name(t, "form", fp_form_names, FP_PERSISTENT);
    int most = vastness == FP_WIDE_ITEMS || vastness == FP_LONG_PAIRS ? MOST_RANKS
               : vastness == FP_SHARED_OUT                            ? 3
                                                                      : 2;
    int size = fp_world_size(t) < most ? fp_world_size(t) : most;
    call.party = (fp_party){.me = fp_world_rank(t),
                            .size = size,
                            .first_group_size = grouping == FP_IN_A_GROUP ? size : (size + 1) / 2};
    /* A long block goes from the first member to the second. */
    fp_rooting rooting = fp_collective_kinds[call.kind].rooting;
    call.root = most == 2 ? rooting == FP_TO_ROOT : fp_draw(t, size);
    if (vastness == FP_SHARED_OUT && grouping == FP_BETWEEN_GROUPS)
        call.root = size - 1; /* which faces two */
    if (rooting != FP_NO_ROOT)
        fp_param_int(t, "root", fp_rank_of(&call.party, call.root));
    call.in_place = vastness == FP_WIDE_ITEMS && grouping == FP_IN_A_GROUP &&
                    (kinds & simply_in_place) && fp_enumerate(t, 2) &&
                    (FP_ONLY(call.kind) & simply_in_place);
    fp_param(t, "call", fp_collective_function(t, &call));
    fp_param(t, "collective", fp_collective_kinds[call.kind].name);
    fp_param(t, "comm", grouping == FP_IN_A_GROUP ? "first_ranks" : "inter");
    fp_param_int(t, "comm_size", size);
    fp_param_flag(t, "in_place", call.in_place);
    return call;
}

void fp_check_gigabytes(fp_case *t, unsigned kinds, fp_vastness vastness, fp_grouping grouping)
{
    static const char *const accounts[] = {"24 ints in all, each with an extent of 192 MiB",
                                           "over 2 GiB of ints in a block",
                                           "a contiguous type of over 2 GiB",
                                           "more than INT_MAX bytes in a block",
                                           "more than INT_MAX bytes in all",
                                           "over 1 GiB of ints in a block"};
    plan p = {.call = choose_call(t, kinds, vastness, grouping), .vastness = vastness};
    FP_DESCRIBE(t, "%s%s, %s %d ranks: %s", fp_collective_function(t, &p.call),
                p.call.in_place ? " in place" : "",
                grouping == FP_IN_A_GROUP ? "on" : "between two groups of, in all,",
                p.call.party.size, accounts[vastness]);
    if (!fp_has_forms(t, false, p.call.large_count) || !fp_claim_vast_memory(t, false) ||
        !join_party(t, &p))
        return;
    p.item = make_item(t, &p);
    fp_arguments arguments = {.op = counts_bytes(&p) ? MPI_BXOR : MPI_SUM,
                              .root = fp_root_argument(&p.call.party, p.call.root),
                              .comm = p.call.party.handle};
    if (p.call.in_place)
        arguments.sides[FP_SEND] =
            (fp_side_arguments){.buffer = MPI_IN_PLACE, .type = MPI_DATATYPE_NULL};
    else
        prepare_side(t, &p, FP_SEND, &arguments);
    span result = prepare_side(t, &p, FP_RECV, &arguments);
    bool is_source = p.call.kind == FP_BCAST && p.call.party.me == p.call.root;
    if (result.step == 1 && has_result(&p.call) && !is_source) /* or lost zeroes wouldn't show */
        memset(result.ints, 1, result.count * sizeof *result.ints);
    if (vastness == FP_WIDE_ITEMS)
        FP_CALL(MPI_Op_create(add_wide_items, true, &arguments.op));
    MPI_Request request = MPI_REQUEST_NULL;

    fp_require(fp_try_collective(&p.call, &arguments, &request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    if (has_result(&p.call))
        observe_span(t, result);
    if (vastness == FP_WIDE_ITEMS)
        FP_CALL(MPI_Op_free(&arguments.op));
}
