/* Whole cases made of collective calls. */
#include "choices.h"
#include "completions.h"
#include "observations.h"
#include "operations.h"

enum { MOST_CALLS = 5, MOST_STARTS = 4, LATE_ONCE_IN = 40 };

bool fp_supports(fp_case *t, fp_recipe recipe)
{
    return fp_has_forms(t, recipe.forms & FP_ONLY(FP_PERSISTENT), recipe.large_count);
}

bool fp_may_support(fp_case *t, fp_recipe recipe)
{
    return fp_has_forms(t, recipe.forms == FP_ONLY(FP_PERSISTENT), recipe.large_count);
}

static int choose_rounds(fp_case *t, const fp_collective *call)
{
    enum { SPREAD = 100 };
    int most = call->most_starts ? fp_most_calls(t, call->most_starts) : MOST_STARTS;
    int fewest = most > SPREAD + 1 ? most - SPREAD : 1 + !!call->most_starts;
    int rounds = call->form == FP_PERSISTENT ? fp_draw_between(t, fewest, most)
                 : call->frees_early         ? 1
                                             : 1 + fp_one_in(t, 8);
    if (rounds > 1 && call->is_short && !call->most_starts && fp_one_in(t, 3))
        rounds += fp_draw_between(t, 3, fp_most_calls(t, 8) + 1);
    fp_param_int(t, "rounds", rounds);
    if (rounds > 1)
        FP_DESCRIBE(t, "%d rounds, each with new data", rounds);
    return rounds;
}

static void check_completed(fp_case *t, const fp_collective_op *op)
{
    bool persists = op->call.form == FP_PERSISTENT;
    FP_CHECK(t, (op->request != MPI_REQUEST_NULL) == persists, "the completed request of %s is %s",
             fp_collective_function(t, &op->call), persists ? "null" : "not null");
}

/* As when a stencil works on the interior while its halo is under way. */
static bool choose_to_use_gaps(fp_case *t, const fp_collective *call)
{
    if (call->form == FP_BLOCKING || call->kind == FP_BARRIER ||
        !fp_choose_flag(t, "gaps_in_use", 4))
        return false;
    FP_DESCRIBE(t, "all around the elements received is overwritten while the call is pending");
    return true;
}

/* A request that is active keeps what it uses, whether or not an inactive one does. */
static bool choose_to_free_at_last_start(fp_case *t, const fp_collective *call)
{
    if (call->form != FP_PERSISTENT || call->frees_early || !fp_one_in(t, 4))
        return false;
    fp_param(t, "frees_early", "at_last_start");
    FP_DESCRIBE(t, "its handles are freed once it has been started for the last time");
    return true;
}

void fp_run_collective(fp_case *t, fp_collective call, int number)
{
    int rounds = choose_rounds(t, &call);
    bool uses_gaps = choose_to_use_gaps(t, &call);
    bool frees_at_last_start = choose_to_free_at_last_start(t, &call);
    fp_completion way = call.form == FP_BLOCKING ? FP_BY_WAIT : fp_choose_completion(t);
    fp_collective_op *op = fp_prepare_collective(t, call, number);
    if (call.form == FP_PERSISTENT) {
        fp_load_collective(t, op, rounds); /* data that no start may use */
        fp_call_collective(t, op);
    }
    for (int round = 0; round < rounds; round++) {
        fp_load_collective(t, op, round);
        if (round < MOST_STARTS)
            fp_choose_late_member(t, &call.party, LATE_ONCE_IN);
        fp_start_collective(t, op);
        if (frees_at_last_start && round + 1 == rounds)
            fp_free_collective_handles(t, op);
        if (uses_gaps)
            fp_change_gaps(t, &op->buffers[FP_RECV]);
        if (call.form != FP_BLOCKING)
            fp_complete_requests(t, way, &op->request, 1);
        check_completed(t, op);
        fp_observe_collective(t, op);
    }
    fp_take_buffers_back(op);
    if (call.form == FP_PERSISTENT)
        FP_CALL(MPI_Request_free(&op->request));
}

void fp_check_collective_on(fp_case *t, const fp_party *party, fp_recipe recipe)
{
    if (fp_one_in(t, 5))
        fp_skew_buffers(t);
    fp_collective call = fp_choose_collective(t, party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, call.large_count))
        return;
    fp_run_collective(t, call, 0);
    if ((recipe.ops == FP_EVERY_OP || recipe.tries_both_placings) && !call.shares)
        fp_run_collective(t, fp_with_other_placing(t, call), 1);
    if (recipe.types != FP_EMPTY_TYPES && !recipe.is_empty)
        return;

    /* If one end sent a message of no bytes that the other didn't expect, the next call gets it. */
    fp_recipe plain = {.kinds = FP_ONLY(call.kind),
                       .forms = FP_ONLY(call.form),
                       .most_bytes = FP_TINY,
                       .never_empty = true,
                       .among_several = true};
    fp_collective next = fp_choose_collective(t, party, plain);
    fp_run_collective(t, next, 1);
}

void fp_check_collective(fp_case *t, fp_recipe recipe)
{
    fp_party party;
    if (!fp_may_support(t, recipe) || !fp_choose_party(t, 1, &party))
        return;
    fp_check_collective_on(t, &party, recipe);
}

void fp_check_read_only_input(fp_case *t, const fp_party *party, fp_recipe recipe)
{
    recipe.never_empty = recipe.keeps_apart = true;
    fp_collective_op *op = fp_prepare_loaded(t, fp_choose_collective(t, party, recipe), 0);
    FP_DESCRIBE(t, "the send buffer can't be written, and nothing after it can be read");
    const fp_buffer *input = &op->buffers[FP_SEND];
    if (op->passed[FP_SEND].use == FP_SIGNIFICANT) {
        const char *copy = fp_read_only_copy(t, input->memory, input->bytes - FP_GUARD_BYTES);
        op->arguments.sides[FP_SEND].buffer = (char *)copy + input->base_offset;
    }
    fp_run_prepared(t, op);
}

void fp_check_empty_call(fp_case *t, const fp_party *party, unsigned kinds)
{
    fp_recipe recipe = {.kinds = kinds, .forms = FP_ANY_FORM, .ops = FP_MIXED_OP, .is_empty = true};
    recipe.nulls = fp_enumerate(t, 2);
    recipe.types = fp_one_in(t, 4) ? FP_DERIVED_TYPES : FP_BASIC_TYPES;
    fp_check_collective_on(t, party, recipe);
}

static void check_in_any_form(fp_case *t, const fp_party *party, fp_recipe recipe)
{
    /* Whether a request may be started after its datatypes are freed is in doubt. */
    recipe.forms = FP_ONLY(recipe.frees_early ? FP_NONBLOCKING : fp_draw(t, FP_FORMS));
    recipe.large_count = fp_one_in(t, 6);
    if (fp_one_in(t, 6))
        fp_blank_buffers(t);
    fp_check_collective_on(t, party, recipe);
}

void fp_check_combination(fp_case *t, const fp_party *party, unsigned kinds)
{
    check_in_any_form(t, party, fp_draw_recipe(t, kinds, 3));
}

void fp_check_spaced_combination(fp_case *t, const fp_party *party, unsigned kinds)
{
    check_in_any_form(t, party, fp_draw_spaced_recipe(t, kinds));
}

static fp_collective_op *prepare_one_of_several(fp_case *t, const fp_party *party, fp_recipe recipe,
                                                int number)
{
    recipe.among_several = true;
    FP_DESCRIBE(t, "call %d:", number);
    return fp_prepare_collective(t, fp_choose_collective(t, party, recipe), number);
}

/* Each member has an order of its own. */
static const int *draw_own_order(fp_case *t, const fp_party *party, int length)
{
    const int *own = NULL;
    if (fp_is_crowd(party)) {
        fp_begin_aside(t, fp_draw_salt(t), (uint64_t)party->me);
        own = fp_draw_permutation(t, length);
        fp_end_aside(t);
        return own;
    }
    for (int member = 0; member < party->size; member++) {
        const int *order = fp_draw_permutation(t, length);
        own = member == party->me ? order : own;
    }
    return own;
}

static void complete_in_order(fp_case *t, fp_completion way, fp_collective_op **ops,
                              const int *order, int count)
{
    MPI_Request requests[MOST_CALLS];
    for (int i = 0; i < count; i++)
        requests[i] = ops[order[i]]->request;
    fp_complete_requests(t, way, requests, count);
    for (int i = 0; i < count; i++)
        ops[order[i]]->request = requests[i];
}

/* Persistent requests may be started in a different order on each rank (6.13). */
static void start_persistent(fp_collective_op **ops, const int *order, int count, bool at_once)
{
    MPI_Request requests[MOST_CALLS];
    int persistent = 0;
    for (int i = 0; i < count; i++)
        if (ops[order[i]]->call.form == FP_PERSISTENT)
            requests[persistent++] = ops[order[i]]->request;
    if (at_once && persistent > 0)
        FP_CALL(MPI_Startall(persistent, requests));
    for (int i = 0; !at_once && i < persistent; i++)
        FP_CALL(MPI_Start(&requests[i]));
}

static void run_together(fp_case *t, const fp_party *party, fp_collective_op **ops, int count,
                         fp_completion way, int round)
{
    for (int i = 0; i < count; i++)
        fp_load_collective(t, ops[i], round);
    fp_choose_late_member(t, party, LATE_ONCE_IN / 4);
    const int *start_order = draw_own_order(t, party, count);
    bool at_once = fp_one_in(t, 2), starts_last = fp_one_in(t, 2) && party->me % 2;
    for (int i = 0; i < count; i++)
        starts_last &= ops[i]->call.form != FP_BLOCKING;
    if (!starts_last)
        start_persistent(ops, start_order, count, at_once);
    for (int i = 0; i < count; i++)
        if (ops[i]->call.form != FP_PERSISTENT)
            fp_call_collective(t, ops[i]);
    if (starts_last)
        start_persistent(ops, start_order, count, at_once);
    complete_in_order(t, way, ops, draw_own_order(t, party, count), count);
    for (int i = 0; i < count; i++) {
        check_completed(t, ops[i]);
        fp_observe_collective(t, ops[i]);
    }
}

void fp_check_in_flight(fp_case *t, const fp_party *parties, int party_count, fp_recipe recipe)
{
    fp_collective_op *ops[MOST_CALLS] = {NULL};
    int count = fp_choose_int(t, "in_flight", 2, fp_most_calls(t, MOST_CALLS)), rounds = 1;
    bool of_one_kind = fp_one_in(t, 3);
    if (!recipe.least_bytes && fp_one_in(t, 4))
        recipe.types = FP_DERIVED_TYPES;
    for (int i = 0; i < count; i++) {
        const fp_party *party = &parties[i % party_count];
        fp_recipe own = recipe;
        own.kinds &= party->links ? FP_NEIGHBOR_KINDS : ~FP_NEIGHBOR_KINDS;
        if (of_one_kind && i > 0 && (own.kinds & FP_ONLY(ops[0]->call.kind)))
            own.kinds = FP_ONLY(ops[0]->call.kind);
        ops[i] = prepare_one_of_several(t, party, own, i + 1);
    }
    fp_completion way = fp_choose_completion(t);
    if (recipe.forms & FP_ONLY(FP_PERSISTENT))
        rounds =
            fp_choose_int(t, "rounds", 1, recipe.most_starts ? recipe.most_starts : MOST_STARTS);

    for (int i = 0; i < count; i++)
        if (ops[i]->call.form == FP_PERSISTENT)
            fp_call_collective(t, ops[i]);
    for (int round = 0; round < rounds; round++)
        run_together(t, &parties[0], ops, count, way, round);
    for (int i = 0; i < count; i++)
        if (ops[i]->call.form == FP_PERSISTENT)
            FP_CALL(MPI_Request_free(&ops[i]->request));
}

void fp_check_sequence(fp_case *t, const fp_party *party, fp_recipe recipe)
{
    enum { LONGEST = 8 };
    fp_collective_op *ops[LONGEST] = {NULL};
    int count = fp_choose_int(t, "calls", 2, fp_most_calls(t, LONGEST));
    bool of_one_kind = recipe.types == FP_SIBLING_TYPES || fp_one_in(t, 2);
    for (int i = 0; i < count; i++) {
        ops[i] = prepare_one_of_several(t, party, recipe, i + 1);
        fp_load_collective(t, ops[i], 0);
        if (of_one_kind)
            recipe.kinds = FP_ONLY(ops[0]->call.kind);
    }
    fp_choose_late_member(t, party, LATE_ONCE_IN / 10);
    for (int i = 0; i < count; i++) {
        fp_call_collective(t, ops[i]);
        if (ops[i]->call.form == FP_NONBLOCKING)
            FP_CALL(MPI_Wait(&ops[i]->request, MPI_STATUS_IGNORE));
        fp_observe_collective(t, ops[i]);
        fp_take_buffers_back(ops[i]);
    }
}

static void scale_counts(fp_side_arguments *side, const fp_side *drawn, int quarters)
{
    side->count = drawn->each.count * quarters / 4;
    for (int i = 0; side->counts && i < drawn->block_count; i++)
        side->counts[i] = drawn->blocks[i].length * quarters / 4;
}

void fp_check_changing_counts(fp_case *t, const fp_party *party, unsigned kinds)
{
    enum { CALLS = 4 };
    fp_recipe recipe = {.kinds = kinds, .never_empty = true};
    /* A library may register a long buffer, and remember it by its address alone. */
    static const int least_bytes[] = {128, 128, 128, 16 << 10, 256 << 10};
    recipe.least_bytes = least_bytes[fp_draw(t, FP_LENGTH(least_bytes))];
    fp_collective_op *op = fp_prepare_collective(t, fp_choose_collective(t, party, recipe), 0);
    const int *order = fp_draw_permutation(t, CALLS);
    fp_param_int(t, "rounds", CALLS);
    for (int round = 0; round < CALLS; round++) {
        FP_DESCRIBE(t, "call %d has %d quarters of those counts", round + 1, order[round] + 1);
        for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++)
            if (op->buffers[direction].memory)
                scale_counts(&op->arguments.sides[direction], &op->passed[direction],
                             order[round] + 1);
        fp_load_collective(t, op, round);
        fp_run_prepared(t, op);
    }
}

typedef struct {
    fp_collective_op *op; /* NULL while there is no request */
    int starts;
    bool is_active;
} slot;

static void finish(fp_case *t, slot *s, int number)
{
    FP_DESCRIBE(t, "slot %d is waited for", number);
    FP_CALL(MPI_Wait(&s->op->request, MPI_STATUS_IGNORE));
    fp_observe_collective(t, s->op);
    s->is_active = false;
    if (s->op->call.form != FP_PERSISTENT)
        s->op = NULL;
}

void fp_check_unlike_lives(fp_case *t, const fp_party *party, fp_recipe recipe)
{
    enum { SLOTS = 3, FEWEST_STEPS = 8, MOST_STEPS = 24 };
    slot slots[SLOTS] = {0};
    fp_param_int(t, "rounds", MOST_STEPS / 2);
    for (int steps = fp_draw_between(t, FEWEST_STEPS, MOST_STEPS), step = 1; step <= steps;
         step++) {
        int number = fp_draw(t, SLOTS);
        slot *s = &slots[number];
        if (!s->op) {
            FP_DESCRIBE(t, "slot %d gets", number);
            recipe.forms = FP_ONLY(fp_one_in(t, 4) ? FP_NONBLOCKING : FP_PERSISTENT);
            *s = (slot){.op = prepare_one_of_several(t, party, recipe, step)};
            fp_load_collective(t, s->op, 0);
            fp_call_collective(t, s->op);
            s->is_active = s->op->call.form != FP_PERSISTENT;
        } else if (s->is_active) {
            finish(t, s, number);
        } else if (fp_one_in(t, 4)) {
            FP_DESCRIBE(t, "slot %d is freed", number);
            FP_CALL(MPI_Request_free(&s->op->request));
            s->op = NULL;
        } else {
            FP_DESCRIBE(t, "slot %d is started", number);
            fp_load_collective(t, s->op, ++s->starts);
            fp_start_collective(t, s->op);
            s->is_active = true;
        }
    }
    for (int number = 0; number < SLOTS; number++) {
        if (slots[number].is_active)
            finish(t, &slots[number], number);
        if (slots[number].op)
            FP_CALL(MPI_Request_free(&slots[number].op->request));
    }
}

void fp_check_fleeting_handles(fp_case *t, const fp_party *party, fp_recipe recipe)
{
    enum { CALLS = 4 };
    recipe.types = FP_DERIVED_TYPES;
    recipe.elements = fp_draw_between(t, 1, 3);
    FP_DESCRIBE(t, "each call's datatypes and operation are freed before the next one's are made");
    for (int i = 0; i < fp_most_calls(t, CALLS); i++) {
        recipe.among_several = i > 0;
        fp_collective_op *op =
            fp_prepare_collective(t, fp_choose_collective(t, party, recipe), i + 1);
        recipe.kinds = FP_ONLY(op->call.kind);
        recipe.forms = FP_ONLY(op->call.form);
        fp_load_collective(t, op, 0);
        fp_call_collective(t, op);
        FP_CALL(MPI_Wait(&op->request, MPI_STATUS_IGNORE));
        fp_observe_collective(t, op);
        fp_drop_collective_handles(op);
    }
}
