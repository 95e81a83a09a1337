/* Single-element atomics, and the atomicity of all accumulates when ranks contend. */
#include "fencepost.h"

FP_TEST(atomics, fetch_and_op_every_op_and_type, "12.3.4", .cases = 320, .pairwise = true)
{
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_ONLY(FP_FETCH_AND_OP),
                                             .pairing = fp_enumerate_pairing(t, FP_FOR_FETCH),
                                             .options = FP_NULL_UNUSED_ORIGINS});
}

FP_TEST(atomics, compare_and_swap_every_type, "12.3.4", .cases = 420, .pairwise = true)
{
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_ONLY(FP_COMPARE_AND_SWAP),
                                             .pairing.basic = fp_enumerate_basic(t, FP_SWAPPABLE)});
}

/* A library may protect one call by the processor's atomics, and another by a lock. */
FP_TEST(atomics, unlike_calls_lose_no_update, "12.7.1", .cases = 360, .min_ranks = 2)
{
    fp_transfer_recipe recipe = {.calls = FP_ACCUMULATES | FP_GET_ACCUMULATES,
                                 .syncs = FP_ANY_SYNC & ~FP_ONLY(FP_LOCK_EXCLUSIVE),
                                 .options = FP_RIVALS};
    recipe.pairing =
        fp_one_in(t, 3) ? fp_choose_everyday_pairing(t) : fp_choose_pairing(t, FP_FOR_REDUCE);
    if (fp_one_in(t, 2)) {
        recipe.calls |= FP_ONLY(FP_FETCH_AND_OP);
    } else {
        recipe.most_bytes = fp_one_in(t, 8) ? FP_MEDIUM : FP_TINY;
        recipe.maybe_derived = fp_one_in(t, 3) ? FP_ALL_SIDES : 0;
    }
    fp_play_transfer(t, recipe);
}

/* Elements of one type on one rank, which all ranks have locked. */
typedef struct {
    fp_window *window;
    const fp_basic *basic;
    int owner, length, rounds;
    MPI_Aint first;
    fp_sync sync;
    bool locks_self;
} arena;

typedef union {
    long double _Complex widest;
    unsigned char bytes[sizeof(long double _Complex)];
} element;

/* Each is true of the tests that use one operation, and may send a library down another path. */
static void choose_promise(fp_case *t, fp_window *window)
{
    static const fp_hint promises[] = {{"accumulate_ops", "same_op"},
                                       {"accumulate_ordering", "none"}};
    if (fp_one_in(t, 2))
        window->hint = promises[fp_draw(t, FP_LENGTH(promises))];
}

/* An exclusive lock on another rank gives no right to skip the atomics. */
static void lock_arena(fp_case *t, arena *a)
{
    enum { ALL, OWNER, OWNER_AND_SELF, WAYS };
    static const char *const ways[WAYS] = {"all", "owner", "owner_and_self"};
    int way = fp_choose_name(t, "locked", ways, WAYS), rank = a->window->comm.rank;
    a->sync = way == ALL ? FP_LOCK_ALL : FP_LOCK_SHARED;
    a->locks_self = way == OWNER_AND_SELF && rank != a->owner;
    if (a->locks_self)
        fp_begin_epoch_to(a->window, FP_LOCK_EXCLUSIVE, rank);
    fp_begin_epoch_to(a->window, a->sync, a->owner);
}

/* Keeps the total of the rounds within what the type holds. */
static bool enter_arena(fp_case *t, const fp_basic *basic, int length, arena *a)
{
    enum { TOTAL_ROUNDS = 240, MOST_IN_A_BYTE = 120 };
    a->basic = basic;
    a->length = length;
    a->window = fp_choose_window(t, fp_enumerate_flavour(t), 2, FP_USES_LOCKS | FP_USES_NO_OP);
    if (!a->window)
        return false;
    int size = a->window->comm.size;
    if (size > MOST_IN_A_BYTE && a->basic->number_bytes == 1)
        a->basic = fp_find_basic(MPI_INT);
    a->window->granule = a->window->alignment = a->basic->extent;
    a->window->style = FP_TIDY_WINDOW;
    a->owner = fp_draw(t, size);
    a->rounds = fp_choose_rounds(t, size, a->basic->extent == 1 ? MOST_IN_A_BYTE : TOTAL_ROUNDS);
    FP_DESCRIBE(t, "%d rounds on %d × %s at rank %d", a->rounds, length, a->basic->name, a->owner);
    if (basic->group != FP_COMPLEX) /* whose test also reads */
        choose_promise(t, a->window);
    if (fp_choose_flag(t, "follows_another", 5))
        fp_free_window(t, fp_open_second_window(t, a->window));
    fp_open_zeroed_window(t, a->window, (size_t)length * a->basic->extent);
    a->first = fp_disp(a->window, a->owner, 0);
    lock_arena(t, a);
    return true;
}

static const fp_basic *choose_number(fp_case *t)
{
    return fp_choose_basic(t, FP_C_INTEGER | FP_FLOATING);
}

static const fp_basic *choose_usual_number(fp_case *t)
{
    const fp_basic *basic = fp_find_basic(fp_one_in(t, 2) ? MPI_DOUBLE : MPI_INT);
    fp_param_basic(t, basic);
    return basic;
}

/* Yields the elements' final values on their owner, and zeroes elsewhere. */
static int *leave_arena(fp_case *t, const arena *a)
{
    int *values = fp_alloc(t, (size_t)a->length, sizeof *values);
    fp_end_epoch_to(a->window, a->sync, a->owner);
    if (a->locks_self)
        fp_end_epoch_to(a->window, FP_LOCK_EXCLUSIVE, a->window->comm.rank);
    FP_CALL(MPI_Barrier(a->window->comm.handle));
    fp_lock_own(a->window);
    for (int i = 0; i < a->length; i++)
        values[i] = (int)fp_load_number(a->basic, a->window->memory + i * a->basic->extent);
    fp_unlock_own(a->window);
    return values;
}

/* On the first element, by one of the three calls that fetch. */
static element fetch(const arena *a, int way, MPI_Op op, long operand)
{
    element origin = {0}, result = {0};
    MPI_Datatype type = a->basic->handle;
    MPI_Win win = a->window->handle;
    MPI_Request request;
    fp_store_number(a->basic, operand, &origin);
    if (way % 3 == 0) {
        FP_CALL(MPI_Fetch_and_op(&origin, &result, type, a->owner, a->first, op, win));
    } else if (way % 3 == 1) {
        FP_CALL(MPI_Get_accumulate(&origin, 1, type, &result, 1, type, a->owner, a->first, 1, type,
                                   op, win));
    } else {
        FP_CALL(MPI_Rget_accumulate(&origin, 1, type, &result, 1, type, a->owner, a->first, 1, type,
                                    op, win, &request));
        FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    FP_CALL(MPI_Win_flush(a->owner, win));
    return result;
}

static int fetch_number(const arena *a, int way, MPI_Op op, long operand)
{
    element result = fetch(a, way, op, operand);
    return (int)fp_load_number(a->basic, &result);
}

FP_TEST(atomics, tickets_are_unique, "12.7.1", .cases = 72, .min_ranks = 2)
{
    arena a;
    if (!enter_arena(t, choose_number(t), 1, &a))
        return;
    int mixes_calls = fp_choose_flag(t, "mixes_calls", 2);
    int *tickets = fp_alloc(t, (size_t)a.rounds, sizeof *tickets);
    for (int i = 0; i < a.rounds; i++)
        tickets[i] = fetch_number(&a, mixes_calls * (a.window->comm.rank + i), MPI_SUM, 1);
    fp_observe_int(t, "counter", *leave_arena(t, &a));
    fp_observe_pooled(t, a.window->comm, "tickets of all ranks", tickets, a.rounds);
}

/* Every value that goes in comes out once, or is there at the end. */
FP_TEST(atomics, swaps_lose_nothing, "12.7.1", .cases = 64, .min_ranks = 2)
{
    arena a;
    if (!enter_arena(t, choose_number(t), 1, &a))
        return;
    int rank = a.window->comm.rank, *taken = fp_alloc(t, (size_t)a.rounds + 1, sizeof *taken);
    for (int i = 0; i < a.rounds; i++)
        taken[i] = fetch_number(&a, rank, MPI_REPLACE, 1 + rank * a.rounds + i);
    taken[a.rounds] = *leave_arena(t, &a);
    fp_observe_pooled(t, a.window->comm, "values swapped out or left", taken, a.rounds + 1);
}

/* The `turn`-th operand of all ranks. Each of the first few changes the outcome, and none
 * overflows; later ones at least mustn't undo those. */
static int operand_for(MPI_Op op, int turn)
{
    enum { BITS = 30 };
    if (op == MPI_BOR || op == MPI_BAND)
        return op == MPI_BOR ? 1 << turn % BITS : ~(1 << turn % BITS);
    if (op == MPI_PROD)
        return turn < BITS ? -2 : -1;
    return op == MPI_MIN ? -turn : op == MPI_MAX ? turn : (turn + 1) * (turn % 1000 + 7);
}

static bool has_absorbed(MPI_Op op, int value, int operand)
{
    if (op == MPI_BOR || op == MPI_BAND)
        return value == (op == MPI_BOR ? value | operand : value & operand);
    return op == MPI_MIN ? value <= operand : op != MPI_MAX || value >= operand;
}

FP_TEST(atomics, other_ops_lose_no_update, "12.7.1", .cases = 72, .min_ranks = 2)
{
    const MPI_Op ops[] = {MPI_BXOR, MPI_BOR, MPI_BAND, MPI_MAX, MPI_MIN, MPI_PROD};
    MPI_Op op = ops[fp_enumerate(t, FP_LENGTH(ops))];
    fp_param(t, "op", fp_find_op(op)->name);
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int owner = fp_draw(t, comm.size), rounds = fp_choose_rounds(t, comm.size, 120);
    FP_DESCRIBE(t, "%d rounds of MPI_Fetch_and_op(%s) on an int at rank %d", rounds,
                fp_find_op(op)->name, owner);
    FP_CALL(MPI_Win_lock_all(0, window->handle));
    if (comm.rank == owner)
        fp_fetch_and_op(window, owner, 0, MPI_REPLACE, op == MPI_BAND ? -1 : op == MPI_PROD);
    FP_CALL(MPI_Barrier(comm.handle));
    for (int round = 0, previous = 0; round < rounds; round++) {
        int operand = operand_for(op, round * comm.size + comm.rank);
        int found = fp_fetch_and_op(window, owner, 0, op, operand);
        FP_CHECK(t, round == 0 || has_absorbed(op, found, previous),
                 "fetched %d, which has lost its earlier operand %d", found, previous);
        previous = operand;
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));
    fp_observe_cells(t, window, "cell", 1);
}

/* Libraries often use the processor's atomics for one element, and a lock for many. */
FP_TEST(atomics, single_beside_bulk, "12.7.1", .cases = 72, .min_ranks = 2)
{
    arena a;
    bool is_long = fp_enumerate(t, 3) == 2, takes_turns = fp_choose_flag(t, "takes_turns", 2);
    int length = fp_choose_int(t, "elements", is_long ? 1024 : 2, is_long ? 4200 : 300);
    const fp_basic *basic = is_long ? choose_usual_number(t) : choose_number(t);
    if (!enter_arena(t, basic, length, &a))
        return;
    unsigned char *ones = fp_alloc(t, (size_t)length, a.basic->extent);
    for (int i = 0; i < length; i++)
        fp_store_number(a.basic, 1, ones + i * a.basic->extent);
    MPI_Datatype type = a.basic->handle;
    for (int i = 0; i < a.rounds; i += is_long ? 5 : 1) {
        if ((a.window->comm.rank + takes_turns * i) % 2 == 0) {
            fetch(&a, 0, MPI_SUM, 1);
            continue;
        }
        FP_CALL(MPI_Accumulate(ones, length, type, a.owner, a.first, length, type, MPI_SUM,
                               a.window->handle));
        FP_CALL(MPI_Win_flush(a.owner, a.window->handle));
    }
    fp_observe_ints(t, "counters", leave_arena(t, &a), length);
}

/* Each element of a long call is fetched and updated in one step, so it hands out each value once.
 */
FP_TEST(atomics, bulk_fetches_are_unique, "12.7.1", .cases = 48, .min_ranks = 2)
{
    bool adds = fp_enumerate(t, 2), takes_request = fp_enumerate(t, 2);
    arena a;
    int length = fp_choose_int(t, "elements", 2, 300), watched = fp_draw(t, length);
    if (!enter_arena(t, choose_number(t), length, &a))
        return;
    MPI_Op op = adds ? MPI_SUM : MPI_REPLACE;
    fp_param(t, "op", fp_find_op(op)->name);
    fp_param(t, "call", fp_call_names[takes_request ? FP_RGET_ACCUMULATE : FP_GET_ACCUMULATE]);
    FP_DESCRIBE(t, "each round fetches all with %s; element %d is watched", fp_find_op(op)->name,
                watched);
    size_t extent = a.basic->extent;
    unsigned char *operands = fp_alloc(t, (size_t)length, extent),
                  *results = fp_alloc(t, (size_t)length, extent);
    int *taken = fp_alloc(t, (size_t)a.rounds + 1, sizeof *taken);
    MPI_Datatype type = a.basic->handle;
    MPI_Win win = a.window->handle;
    for (int round = 0; round < a.rounds; round++) {
        for (size_t i = 0; i < (size_t)length; i++)
            fp_store_number(a.basic, adds ? 1 : 1 + a.window->comm.rank * a.rounds + round,
                            operands + i * extent);
        MPI_Request request = MPI_REQUEST_NULL;
        if (takes_request)
            FP_CALL(MPI_Rget_accumulate(operands, length, type, results, length, type, a.owner,
                                        a.first, length, type, op, win, &request));
        else
            FP_CALL(MPI_Get_accumulate(operands, length, type, results, length, type, a.owner,
                                       a.first, length, type, op, win));
        FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        FP_CALL(MPI_Win_flush(a.owner, win));
        taken[round] = (int)fp_load_number(a.basic, results + (size_t)watched * extent);
    }
    taken[a.rounds] = leave_arena(t, &a)[watched];
    fp_observe_pooled(t, a.window->comm, "values fetched or left", taken, a.rounds + 1);
}

/* Both halves of a complex element are written alike, so a reader must find them alike. */
FP_TEST(atomics, elements_are_not_torn, "12.7.1", .cases = 36, .min_ranks = 2)
{
    arena a;
    if (!enter_arena(t, fp_choose_basic(t, FP_COMPLEX), 1, &a))
        return;
    int rank = a.window->comm.rank;
    for (int i = 0; i < a.rounds; i++) {
        element seen = fetch(&a, i, i % 2 ? MPI_NO_OP : MPI_REPLACE, rank * a.rounds + i);
        long real = fp_load_number(a.basic, seen.bytes);
        long imaginary = fp_load_number(a.basic, seen.bytes + a.basic->number_bytes);
        FP_CHECK(t, real == imaginary, "read (%ld, %ldi), which no rank wrote", real, imaginary);
    }
    leave_arena(t, &a);
}

/* A swap fails only if another succeeded, so the attempts are bounded. */
FP_TEST(atomics, compare_and_swap_has_one_winner, "12.3.4", .cases = 72, .min_ranks = 2)
{
    arena a;
    if (!enter_arena(t, fp_choose_basic(t, FP_C_INTEGER), 1, &a))
        return;
    fp_param(t, "call", "MPI_Compare_and_swap");
    int *won = fp_alloc(t, (size_t)a.rounds, sizeof *won), wins = 0;
    long guess = 0;
    for (int tries = 0; wins < a.rounds && tries < a.rounds * a.window->comm.size; tries++) {
        element expected = {0}, value = {0}, result = {0};
        fp_store_number(a.basic, guess, &expected);
        fp_store_number(a.basic, guess + 1, &value);
        long sent = fp_load_number(a.basic, &value);
        FP_CALL(MPI_Compare_and_swap(&value, &expected, &result, a.basic->handle, a.owner, a.first,
                                     a.window->handle));
        FP_CALL(MPI_Win_flush(a.owner, a.window->handle));
        FP_CHECK(t,
                 fp_load_number(a.basic, &value) == sent &&
                     fp_load_number(a.basic, &expected) == guess,
                 "MPI_Compare_and_swap changed its origin or compare buffer");
        long found = fp_load_number(a.basic, &result);
        if (found == guess)
            won[wins++] = (int)found++;
        guess = found;
    }
    fp_observe_int(t, "counter", *leave_arena(t, &a));
    fp_observe_pooled(t, a.window->comm, "values that the winners replaced", won, a.rounds);
}

/* Evenly spaced elements of the arena. */
typedef struct {
    int count;
    MPI_Datatype type;
} comb;

static fp_call enumerate_update(fp_case *t, int count)
{
    static const fp_call calls[] = {FP_ACCUMULATE, FP_GET_ACCUMULATE, FP_PUT, FP_FETCH_AND_OP,
                                    FP_COMPARE_AND_SWAP};
    fp_call call = calls[fp_enumerate(t, count)];
    fp_param(t, "call", fp_call_names[call]);
    return call;
}

static comb make_comb(fp_case *t, const arena *a, int count, int stride)
{
    fp_layout layout = {fp_basic_type(t, a->basic), count};
    if (count > 1 && stride > 1)
        layout.type = fp_resize(t, layout.type, 0, stride * layout.type->extent);
    fp_param_layout(t, "target", layout);
    FP_DESCRIBE(t, "each call updates %s", fp_layout_text(t, layout));
    return (comb){count, fp_handle(t, layout.type)};
}

/* Sends `value` to each of the comb's elements, from element `first` on, and flushes. A swap
 * expects the number before. */
static void update_comb(fp_case *t, const arena *a, comb c, int first, fp_call call, MPI_Op op,
                        int value)
{
    unsigned char *values = fp_alloc(t, (size_t)c.count, a->basic->extent);
    for (int i = 0; i < c.count; i++)
        fp_store_number(a->basic, value, values + i * a->basic->extent);
    void *results = fp_alloc(t, (size_t)c.count, a->basic->extent);
    element previous = {0};
    fp_store_number(a->basic, value - 1, &previous);
    MPI_Datatype type = a->basic->handle;
    MPI_Aint place = fp_disp(a->window, a->owner, first * a->basic->extent);
    MPI_Win win = a->window->handle;
    if (call == FP_PUT)
        FP_CALL(MPI_Put(values, c.count, type, a->owner, place, c.count, c.type, win));
    else if (call == FP_ACCUMULATE)
        FP_CALL(MPI_Accumulate(values, c.count, type, a->owner, place, c.count, c.type, op, win));
    else if (call == FP_FETCH_AND_OP)
        FP_CALL(MPI_Fetch_and_op(values, results, type, a->owner, place, op, win));
    else if (call == FP_COMPARE_AND_SWAP)
        FP_CALL(MPI_Compare_and_swap(values, &previous, results, type, a->owner, place, win));
    else
        FP_CALL(MPI_Get_accumulate(values, c.count, type, results, c.count, type, a->owner, place,
                                   c.count, c.type, op, win));
    FP_CALL(MPI_Win_flush(a->owner, win));
}

/* Types with gaps take another path through a library than contiguous ones. */
FP_TEST(atomics, strided_sums_lose_nothing, "12.7.1", .cases = 48, .min_ranks = 2)
{
    arena a;
    fp_call call = enumerate_update(t, 2);
    int count = fp_choose_int(t, "elements", 2, 6);
    fp_param(t, "op", "MPI_SUM");
    if (!enter_arena(t, choose_number(t), 2 * count, &a))
        return;
    comb even = make_comb(t, &a, count, 2);
    for (int round = 0; round <= a.rounds / 4; round++)
        update_comb(t, &a, even, 0, call, MPI_SUM, 1);
    fp_observe_ints(t, "counters", leave_arena(t, &a), a.length);
}

static const fp_basic *choose_mostly_narrow(fp_case *t, fp_call call)
{
    if (fp_one_in(t, 3))
        return call == FP_COMPARE_AND_SWAP ? fp_choose_basic(t, FP_C_INTEGER) : choose_number(t);
    const fp_basic *narrow = fp_find_basic(fp_one_in(t, 2) ? MPI_SHORT : MPI_UNSIGNED_CHAR);
    fp_param_basic(t, narrow);
    return narrow;
}

/* The ranks' elements alternate. An update that rewrites a whole word, or the gaps of its type,
 * undoes a neighbour's. */
FP_TEST(atomics, neighbours_are_left_alone, "12.7", .cases = 120, .min_ranks = 2)
{
    enum { MOST_WRITERS = 4, MOST_COUNT = 4 };
    arena a;
    fp_call call = enumerate_update(t, 5);
    int count =
        fp_choose_int(t, "elements", 1, call < FP_FETCH_AND_OP && fp_one_in(t, 2) ? MOST_COUNT : 1);
    if (!enter_arena(t, choose_mostly_narrow(t, call), MOST_WRITERS * count, &a))
        return;
    comb own = make_comb(t, &a, count, MOST_WRITERS);
    int rank = a.window->comm.rank;
    /* A put doesn't wait for the lock under which an accumulate may rewrite its whole span. */
    if (fp_choose_flag(t, "beside_puts", 2)) {
        fp_param(t, "call", fp_call_names[FP_PUT]);
        FP_DESCRIBE(t, "but odd ranks put");
        call = rank % 2 ? FP_PUT : call;
    }
    MPI_Aint place = fp_disp(a.window, a.owner, rank * a.basic->extent);
    for (int round = 1; rank < MOST_WRITERS && round <= 1 + a.rounds / 8; round++) {
        element kept = {0};
        update_comb(t, &a, own, rank, call, MPI_REPLACE, round);
        fp_let_others_run();
        FP_CALL(MPI_Get(&kept, 1, a.basic->handle, a.owner, place, 1, a.basic->handle,
                        a.window->handle));
        FP_CALL(MPI_Win_flush(a.owner, a.window->handle));
        FP_CHECK(t, fp_load_number(a.basic, &kept) == round,
                 "wrote %d to an element of its own, and read back %ld", round,
                 fp_load_number(a.basic, &kept));
    }
    fp_observe_ints(t, "elements", leave_arena(t, &a), a.length);
}

/* With no flush to space them out, and in epochs whose operations a library may batch. */
FP_TEST(atomics, tickets_in_any_epoch, "12.7.1", .cases = 96, .min_ranks = 2)
{
    enum { TOTAL_ROUNDS = 60 };
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    fp_sync sync = fp_choose_open_sync(t);
    int owner = fp_draw(t, window->comm.size), one = 1;
    int rounds = fp_choose_rounds(t, window->comm.size, TOTAL_ROUNDS),
        *tickets = fp_alloc_ints(t, rounds);
    FP_DESCRIBE(t, "each rank takes %d tickets from rank %d", rounds, owner);
    MPI_Aint place = fp_cell(window, owner, 0);

    fp_begin_open_epoch(window, sync);
    for (int i = 0; i < rounds; i++)
        FP_CALL(
            MPI_Fetch_and_op(&one, &tickets[i], MPI_INT, owner, place, MPI_SUM, window->handle));
    fp_end_open_epoch(window, sync);

    fp_observe_pooled(t, window->comm, "tickets of all ranks", tickets, rounds);
    fp_observe_cells(t, window, "counter", 1);
}

/* Every rank tries for each cell, in an epoch whose operations a library may batch. */
FP_TEST(atomics, one_winner_in_any_epoch, "12.7.1", .cases = 48, .min_ranks = 2)
{
    enum { CELLS = 16 };
    fp_window *window = fp_open_cells(t, 2, CELLS);
    if (!window)
        return;
    fp_sync sync = fp_choose_open_sync(t);
    fp_comm comm = window->comm;
    int owner = fp_draw(t, comm.size), unclaimed = 0, claim = comm.rank + 1;
    int *found = fp_alloc_ints(t, CELLS), *won = fp_alloc_ints(t, CELLS);
    fp_param(t, "call", fp_call_names[FP_COMPARE_AND_SWAP]);
    fp_param_basic(t, fp_find_basic(MPI_INT));
    FP_DESCRIBE(t, "each rank swaps its number for the 0 in each of rank %d's %d cells", owner,
                CELLS);

    fp_begin_open_epoch(window, sync);
    for (int i = 0; i < CELLS; i++)
        FP_CALL(MPI_Compare_and_swap(&claim, &unclaimed, &found[i], MPI_INT, owner,
                                     fp_cell(window, owner, i), window->handle));
    fp_end_open_epoch(window, sync);

    for (int i = 0; i < CELLS; i++)
        won[i] = found[i] == unclaimed ? i : CELLS;
    fp_observe_pooled(t, comm, "the cells that were won, and then the losses", won, CELLS);
}
