/* A call like the one before, where a library may keep a plan, or run ahead of a slow rank. */
#include "coll/operations.h"
#include "fencepost.h"

enum { MOST_ELEMENTS = 6 };
enum { IN_ORDER, SHIFTED, REVERSED, PLACINGS }; /* of the blocks of a list */

/* Those whose whole result is defined, and that take one datatype. */
static const fp_collective_kind kinds[] = {
    FP_BCAST,          FP_GATHER,   FP_GATHERV,   FP_SCATTER, FP_SCATTERV,  FP_ALLGATHER,
    FP_ALLGATHERV,     FP_ALLTOALL, FP_ALLTOALLV, FP_REDUCE,  FP_ALLREDUCE, FP_REDUCE_SCATTER_BLOCK,
    FP_REDUCE_SCATTER, FP_SCAN};

typedef struct {
    int count, scale, type, op, root, comm, placing, last_is_short;
} setting;

static const char *change_one_argument(fp_case *t, setting *s, int ranks)
{
    switch (fp_draw(t, 9)) {
    case 0:
        return "nothing";
    case 1:
        s->count = s->count % MOST_ELEMENTS + 1;
        return "the count";
    case 2:
        s->type = (s->type + 1) % 3;
        return "the datatype";
    case 3:
        s->op = (s->op + 1) % 3;
        return "the operation";
    case 4:
        s->root = (s->root + 1) % ranks;
        return "the root";
    case 5:
        s->comm = !s->comm;
        return "the communicator";
    case 6:
        s->last_is_short = !s->last_is_short;
        return "only what the last rank sends or gets, where each rank has a count of its own";
    default:
        s->placing = (s->placing + fp_draw_between(t, 1, PLACINGS - 1)) % PLACINGS;
        return "the displacements, in the same arrays";
    }
}

static fp_side_arguments make_side(fp_case *t, int ranks, int cells)
{
    return (fp_side_arguments){.buffer = fp_alloc_ints(t, cells),
                               .counts = fp_alloc_ints(t, ranks),
                               .displacements = fp_alloc_ints(t, ranks)};
}

static void set_side(fp_side_arguments *side, setting s, int ranks)
{
    const MPI_Datatype types[] = {MPI_INT, MPI_UNSIGNED, MPI_SHORT};
    int count = s.count * s.scale;
    side->count = count;
    side->type = types[s.type];
    for (int i = 0; i < ranks; i++) {
        side->counts[i] = count;
        side->displacements[i] =
            (s.placing == REVERSED ? ranks - 1 - i : i) * count + (s.placing == SHIFTED);
    }
}

/* Only the root and the last rank can tell; of an all-to-all, only the first rank and the last. */
static void shorten_last(fp_arguments *arguments, fp_collective_kind kind)
{
    fp_comm comm = fp_comm_of(arguments->comm);
    int last = comm.size - 1;
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++) {
        fp_side_arguments *side = &arguments->sides[direction];
        if (kind == FP_ALLTOALLV && (comm.rank == 0 || comm.rank == last))
            side->counts[last - comm.rank]--;
        if (kind == FP_GATHERV || kind == FP_SCATTERV || kind == FP_ALLGATHERV) {
            side->counts[last]--;
            side->count -= comm.rank == last;
        }
    }
}

static void note_arguments(fp_case *t, const fp_collective *call, const fp_arguments *arguments,
                           int placing)
{
    fp_param(t, "call", fp_collective_function(t, call));
    fp_param(t, "collective", fp_collective_kinds[call->kind].name);
    fp_param(t, "form", fp_form_names[call->form]);
    fp_param_int(t, "root", arguments->root);
    fp_param_flag(t, "in_place", false);
    fp_param_basic(t, fp_find_basic(arguments->reduced.type));
    if (fp_collective_kinds[call->kind].reduces)
        fp_param(t, "op", fp_find_op(arguments->op)->name);
    else if (arguments->reduced.displacements[0] > 0)
        fp_param(t, "blocks", placing == SHIFTED ? "gaps" : "shuffled");
}

FP_TEST(repeats, one_argument_changes, "6.1", .cases = 168)
{
    enum { CALLS = 12, BEYOND_A_PAGE = 1100 };
    const MPI_Op ops[] = {MPI_MAX, MPI_BXOR, MPI_MIN};
    fp_collective call = {.kind = kinds[fp_enumerate(t, FP_LENGTH(kinds))]};
    call.form = (fp_form)fp_enumerate(t, FP_PERSISTENT);
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    MPI_Comm comms[2] = {comm.handle};
    FP_CALL(MPI_Comm_split(comm.handle, 0, -comm.rank, &comms[1]));
    fp_adopt_comm(t, comms[1]);
    int scale = fp_enumerate(t, 2) && comm.size <= FP_LARGEST_SMALL_PARTY ? BEYOND_A_PAGE : 1;
    int cells = comm.size * MOST_ELEMENTS * scale + 1,
        calls = fp_choose_int(t, "calls", 2, fp_most_calls(t, CALLS));
    fp_arguments arguments = {0};
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++)
        arguments.sides[direction] = make_side(t, comm.size, cells);
    int *send = arguments.sides[FP_SEND].buffer, *receive = arguments.sides[FP_RECV].buffer;
    setting s = {.count = fp_draw_between(t, 1, MOST_ELEMENTS), .scale = scale};
    FP_DESCRIBE(t, "%s, %d times with the same buffers", fp_collective_function(t, &call), calls);

    for (int number = 1; number <= calls; number++) {
        for (int i = 0; i < cells; i++) {
            send[i] = (comm.rank % 2 ? -1 : 1) * ((number << 20) + 30011 * comm.rank + i);
            receive[i] = ~send[i];
        }
        set_side(&arguments.sides[FP_SEND], s, comm.size);
        set_side(&arguments.sides[FP_RECV], s, comm.size);
        arguments.reduced = arguments.sides[FP_RECV];
        arguments.op = ops[s.op];
        arguments.root = s.root;
        arguments.comm = comms[s.comm];
        if (s.last_is_short)
            shorten_last(&arguments, call.kind);
        note_arguments(t, &call, &arguments, s.placing);
        MPI_Request request = MPI_REQUEST_NULL;
        fp_require(fp_try_collective(&call, &arguments, &request));
        if (call.form == FP_NONBLOCKING)
            FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        fp_observe_ints(t, fp_format(t, "receive buffer of call %d", number), receive, cells);
        const char *changed = change_one_argument(t, &s, comm.size);
        if (number < calls)
            FP_DESCRIBE(t, "call %d changes %s", number + 1, changed);
    }
}

/* A plan that one rank has kept is stale on another, which has new buffers and lists. */
FP_TEST(repeats, some_ranks_change, "6.1", .cases = 96, .min_ranks = 2)
{
    enum { CALLS = 4 };
    fp_party party;
    if (!fp_choose_party(t, 2, &party))
        return;
    fp_recipe recipe = {.kinds = FP_DATA_KINDS, .most_bytes = 16 << 10};
    recipe.types = fp_one_in(t, 3) ? FP_DERIVED_TYPES : FP_BASIC_TYPES;
    fp_collective call = fp_choose_collective(t, &party, recipe);
    fp_collective_op *op = fp_prepare_collective(t, call, 0);
    fp_param_int(t, "rounds", CALLS);
    for (int round = 0; round < CALLS; round++) {
        int mover = round < 2 ? FP_NOBODY : fp_draw(t, party.size);
        if (mover != FP_NOBODY)
            FP_DESCRIBE(t, "call %d is alike, but rank %d has other buffers", round + 1, mover);
        if (mover == party.me)
            op = fp_prepare_collective(t, call, round);
        fp_load_collective(t, op, round);
        fp_call_collective(t, op);
        FP_CALL(MPI_Wait(&op->request, MPI_STATUS_IGNORE));
        fp_observe_collective(t, op);
    }
}

FP_TEST(repeats, counts_change, "6.1", .cases = 20)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_changing_counts(t, &party, FP_MOVING_KINDS);
}

FP_TEST(repeats, among_many_operations, "6.9.5", .cases = 24)
{
    enum { MOST = 300 };
    fp_type *idle = fp_basic_type(t, fp_find_basic(MPI_C_BOOL));
    for (int held = fp_choose_int(t, "ops_held", 1, fp_most_calls(t, MOST)); held > 0; held--)
        fp_op_handle(t, (fp_reduction){.commutes = held % 2}, idle, false);
    fp_check_collective(
        t, (fp_recipe){.kinds = FP_REDUCING_KINDS, .ops = FP_USER_OP, .most_bytes = FP_TINY});
}

/* These needn't wait for every rank, so slots and credits run out while one is late. */
FP_TEST(repeats, ahead_of_a_late_rank, "6.14", .cases = 56, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_run_ahead(t, &party,
                           FP_KINDS(FP_BCAST, FP_SCATTERV) | FP_ONLY(FP_REDUCE) | FP_ONLY(FP_SCAN));
}

/* A library may go over to a tuned path once a communicator has seen a few calls. */
FP_TEST(repeats, with_ignored_arguments, "6.1", .cases = 240, .min_ranks = 2, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_KINDS(FP_GATHER, FP_SCATTERV) | FP_ONLY(FP_REDUCE),
                        .forms = FP_ONLY(fp_one_in(t, 3) ? FP_NONBLOCKING : FP_BLOCKING),
                        .nulls = true,
                        .never_empty = true};
    recipe.elements = fp_draw_between(t, 1, 4);
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_dozens_of_rounds(t, &party, recipe);
}

FP_TEST(repeats, a_thousand_of_each, "6.1", .cases = 48, .min_ranks = 2, .pairwise = true)
{
    fp_party party;
    if (fp_choose_party(t, 2, &party))
        fp_check_long_loop(t, &party, FP_DATA_KINDS, 10);
}

FP_TEST(repeats, handles_come_and_go, "5.1.9", .cases = 64)
{
    fp_party party;
    if (fp_choose_party(t, 1, &party))
        fp_check_fleeting_handles(t, &party, (fp_recipe){.kinds = FP_DATA_KINDS});
}

/* Each operation may get the handle of the one before, and nothing else tells the calls apart. */
FP_TEST(repeats, operations_come_and_go, "6.9.5", .cases = 72, .pairwise = true)
{
    enum { CALLS = 3 };
    fp_recipe recipe = {
        .kinds = FP_REDUCING_KINDS, .forms = FP_ANY_FORM, .ops = FP_USER_OP, .never_empty = true};
    recipe.elements = fp_draw_between(t, 1, MOST_ELEMENTS);
    fp_party party;
    if (!fp_choose_party(t, 1, &party))
        return;
    fp_collective call = fp_choose_collective(t, &party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    FP_DESCRIBE(t, "%d times; each operation is freed, and the next has the other function", CALLS);
    for (int i = 0; i < CALLS; i++) {
        fp_collective_op *op = fp_prepare_loaded(t, call, i + 1);
        fp_run_prepared(t, op);
        fp_drop_collective_handles(op);
        call.reduction = fp_other_user_reduction(call.reduction);
        fp_param(t, "op", call.reduction.name);
    }
}

/* Each communicator may get the handle and the context of the one before, with other ranks. */
FP_TEST(repeats, communicators_come_and_go, "7.4.3", .cases = 32, .min_ranks = 2)
{
    enum { CALLS = 3 };
    fp_recipe recipe = {.kinds = FP_DATA_KINDS, .elements = fp_draw_between(t, 1, MOST_ELEMENTS)};
    int np = fp_world_size(t), rank = fp_world_rank(t);
    for (int i = 0; i < CALLS; i++) {
        int parts = np % 2 == 0 && fp_one_in(t, 2) ? 2 : 1, turn = fp_draw(t, np);
        FP_DESCRIBE(t, "the world is rotated by %d and split in %d; that is freed after:", turn,
                    parts);
        MPI_Comm comm;
        FP_CALL(MPI_Comm_split(MPI_COMM_WORLD, rank % parts, (rank + turn) % np, &comm));
        fp_join_part(t, rank % parts);
        fp_party party = fp_party_of(fp_comm_of(comm));
        fp_param(t, "comm", "parts");
        fp_param_int(t, "comm_size", party.size);
        fp_collective call = fp_choose_collective(t, &party, recipe);
        fp_run_collective(t, call, i + 1);
        FP_CALL(MPI_Comm_free(&comm));
        recipe.kinds = FP_ONLY(call.kind);
        recipe.forms = FP_ONLY(call.form);
    }
}

FP_TEST(repeats, among_many_communicators, "7.4.2", .cases = 12)
{
    fp_hold_many_comms(t);
    fp_party party;
    if (!fp_choose_party(t, 1, &party))
        return;
    party.handle = fp_adopt_comm(t, fp_copy_comm(party.handle, FP_BY_DUP)).handle;
    fp_check_sequence(t, &party, (fp_recipe){.kinds = FP_DATA_KINDS, .most_bytes = FP_TINY});
}

/* A library may set memory aside for each communicator that has had a collective. */
FP_TEST(repeats, on_dozens_of_communicators, "7.4.2", .cases = 64, .min_ranks = 2, .pairwise = true)
{
    enum { COMMUNICATORS = 36 };
    fp_party party = fp_party_of(fp_comm_of(MPI_COMM_WORLD));
    fp_param(t, "comm", "dup");
    fp_param_int(t, "comm_size", party.size);
    fp_collective call = fp_choose_collective(
        t, &party, (fp_recipe){.kinds = FP_DATA_KINDS, .elements = 2, .never_empty = true});
    int count = fp_most_calls(t, COMMUNICATORS);
    FP_DESCRIBE(t, "on each of %d duplicates, which are all kept", count);
    for (int i = 0; i < count; i++) {
        call.party.handle = fp_adopt_comm(t, fp_copy_comm(MPI_COMM_WORLD, FP_BY_DUP)).handle;
        fp_run_prepared(t, fp_prepare_loaded(t, call, i + 1));
    }
}

/* A test for aliasing must go by the elements. The arrays of both sides are the same ones. */
FP_TEST(repeats, touching_buffers, "2.3", .cases = 156)
{
    static const char *const places[] = {"before", "after", "between"};
    enum { BEFORE, AFTER, BETWEEN };
    fp_collective call = {.kind = kinds[1 + fp_enumerate(t, FP_LENGTH(kinds) - 1)]};
    call.form = (fp_form)fp_enumerate(t, FP_PERSISTENT);
    const fp_collective_traits *traits = &fp_collective_kinds[call.kind];
    int place = fp_enumerate(t, FP_LENGTH(places)) % (traits->reduces ? BETWEEN : BETWEEN + 1);
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    setting s = {.count = fp_draw_between(t, 1, MOST_ELEMENTS), .scale = 1};
    fp_arguments arguments = {.op = MPI_BXOR, .root = fp_draw(t, comm.size), .comm = comm.handle};
    int whole = s.count * comm.size;
    bool scatters_result = call.kind == FP_REDUCE_SCATTER || call.kind == FP_REDUCE_SCATTER_BLOCK;
    int sent = traits->spreads[FP_SEND] > FP_ONE_BLOCK || scatters_result ? whole : s.count;
    int received = traits->spreads[FP_RECV] > FP_ONE_BLOCK ? whole : s.count;
    fp_side_arguments side = make_side(t, comm.size, 2 * whole);
    set_side(&side, s, comm.size);
    arguments.reduced = side;
    note_arguments(t, &call, &arguments, s.placing);
    fp_param(t, "send_buffer", places[place]);
    FP_DESCRIBE(t, "%s of %d ints, sent from just %s those received",
                fp_collective_function(t, &call), s.count, places[place]);
    int *array = side.buffer;
    for (int i = 0; i < 2 * whole; i++)
        array[i] = 1 + i * comm.size + comm.rank;
    if (place == BETWEEN) {
        fp_type *cell = fp_basic_type(t, fp_find_basic(MPI_INT));
        side.type = fp_handle(t, fp_resize(t, cell, 0, 2 * cell->extent));
    }
    arguments.sides[FP_SEND] = arguments.sides[FP_RECV] = side;
    if (place == BEFORE)
        arguments.sides[FP_RECV].buffer = array + sent;
    else
        arguments.sides[FP_SEND].buffer = array + (place == AFTER ? received : 1);

    MPI_Request request = MPI_REQUEST_NULL;
    fp_require(fp_try_collective(&call, &arguments, &request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    fp_observe_ints(t, "the array", array, 2 * whole);
}
