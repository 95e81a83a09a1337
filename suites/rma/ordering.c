/* One origin's accumulates to one place take effect in the order of its calls; so do any of its
 * operations, if each is completed first. */
#include "fencepost.h"

FP_TEST(accumulate, ordering, "12.7.2", .cases = 200, .pairwise = true)
{
    size_t most_bytes = fp_one_in(t, 4) ? FP_MEDIUM : FP_TINY;
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_ANY_SYNC)),
                                         .calls = FP_ACCUMULATES | FP_GET_ACCUMULATES |
                                                  FP_ONLY(FP_FETCH_AND_OP),
                                         .most_epochs = 2,
                                         .most_bytes = most_bytes,
                                         .options = FP_ORDERED_CHAINS});
}

/* A library may emulate the operations that its hardware lacks, by a slower path. */
FP_TEST(accumulate, ordering_with_any_op, "12.7.2", .cases = 120, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ACCUMULATES | FP_GET_ACCUMULATES,
                                 .options = FP_ORDERED_CHAINS};
    recipe.pairing = fp_choose_pairing(t, FP_FOR_ACCUMULATE);
    if (fp_one_in(t, 2))
        recipe.calls |= FP_ONLY(FP_FETCH_AND_OP);
    else
        recipe.most_bytes = FP_TINY;
    fp_play_transfer(t, recipe);
}

/* More than a queue of operations holds, so that some leave before the epoch ends. */
FP_TEST(accumulate, ordering_of_long_chains, "12.7.2", .cases = 64)
{
    enum { MOST_CELLS = 24 };
    fp_window *window = fp_open_cells(t, 1, MOST_CELLS);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync_to_one(t);
    int cells = fp_choose_int(t, "cells", 1, fp_one_in(t, 2) ? MOST_CELLS : 1);
    int count = fp_choose_int(t, "calls", 2, fp_most_calls(t, fp_one_in(t, 4) ? 600 : 100));
    int period = fp_choose_int(t, "fetches_once_in", 1, fp_one_in(t, 3) ? 1 : 2 * count);
    int target = (window->comm.rank + 1) % window->comm.size;
    int *values = fp_alloc_ints(t, count), *seen = fp_alloc_ints(t, count);
    for (int i = 0; i < count; i++)
        values[i] = i + 1;
    FP_DESCRIBE(t, "%d replacements of %d cells of the next rank in turn; one in %d fetches", count,
                cells, period);

    fp_begin_epoch_to(window, sync, target);
    for (int i = 0; i < count; i++) {
        MPI_Aint cell = fp_cell(window, target, i % cells);
        if ((i + 1) % period == 0)
            FP_CALL(MPI_Fetch_and_op(&values[i], &seen[i], MPI_INT, target, cell, MPI_REPLACE,
                                     window->handle));
        else
            FP_CALL(MPI_Accumulate(&values[i], 1, MPI_INT, target, cell, 1, MPI_INT, MPI_REPLACE,
                                   window->handle));
    }
    fp_end_epoch_to(window, sync, target);

    fp_observe_ints(t, "values fetched", seen, count);
    fp_observe_cells(t, window, "cells", cells);
}

/* A hint that drops some orderings leaves the others. Two calls need one of them, and no more. */
FP_TEST(accumulate, ordering_as_hinted, "12.7.2", .cases = 48)
{
    enum { WAW, RAW, WAR, RAR, MOST_CELLS = 2000 };
    static const char *const orderings[] = {"waw", "raw", "war", "rar"};
    int needed = fp_enumerate_name(t, "ordering", orderings, RAR);
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    const int *order = fp_draw_permutation(t, FP_LENGTH(orderings));
    for (int i = 0; i < FP_LENGTH(orderings); i++) {
        const char *list = window->hint.value, *name = orderings[order[i]];
        if (order[i] == needed || fp_one_in(t, 3))
            window->hint =
                (fp_hint){"accumulate_ordering", list ? fp_format(t, "%s,%s", list, name) : name};
    }
    int length = fp_one_in(t, 2) ? fp_draw_between(t, 1, MOST_CELLS) : 1;
    fp_param_int(t, "elements", length);
    fp_open_planned_cells(t, window, length);
    int target = (window->comm.rank + 1) % window->comm.size;
    int *values = fp_alloc_ints(t, length + 1);
    int *seen = fp_alloc_ints(t, length);
    for (int i = 0; i <= length; i++)
        values[i] = i + 1;
    FP_DESCRIBE(t, "%s %d cells of the next rank, then %s the last",
                needed == WAR ? "reads" : "writes", length, needed == RAW ? "reads" : "writes");

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    for (int is_second = 0; is_second < 2; is_second++) {
        int count = is_second ? 1 : length;
        MPI_Aint place = fp_cell(window, target, length - count);
        if (needed == (is_second ? RAW : WAR))
            FP_CALL(MPI_Get_accumulate(values, count, MPI_INT, seen, count, MPI_INT, target, place,
                                       count, MPI_INT, MPI_NO_OP, window->handle));
        else
            FP_CALL(MPI_Accumulate(&values[is_second ? length : 0], count, MPI_INT, target, place,
                                   count, MPI_INT, MPI_REPLACE, window->handle));
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));

    fp_observe_ints(t, "values read", seen, length);
    fp_observe_cells(t, window, "cells", length);
}

/* At times a long put or get of further cells, behind which a library may queue some calls. */
static fp_access *choose_blocker(fp_case *t, const fp_window *window, int *cells)
{
    if (!fp_choose_flag(t, "behind_a_long_transfer", 4))
        return NULL;
    FP_DESCRIBE(t, "and before them, %d cells further on than it says:", *cells);
    int shortest = fp_one_in(t, 2) ? 17000 : 1100;
    fp_access *blocker =
        fp_draw_access(t, (fp_access_recipe){.call = fp_one_in(t, 2) ? FP_GET : FP_PUT,
                                             .shortest = shortest,
                                             .longest = shortest + 8000,
                                             .has_dense_target = true,
                                             .has_dense_buffers = true,
                                             .is_local = window->comm.size == 1});
    blocker->first = *cells;
    blocker->end = *cells += blocker->count;
    return blocker;
}

/* Libraries route by call, size and layout: hardware atomics, messages, or lock, get and put. */
static void check_unlike_calls(fp_case *t, fp_window *window, bool is_ordered)
{
    enum { MOST_LINKS = 5 };
    if (!window)
        return;
    fp_sync sync = fp_choose_sync_to_one(t);
    unsigned calls = FP_ACCUMULATES | FP_GET_ACCUMULATES | FP_ONLY(FP_FETCH_AND_OP);
    calls &= fp_calls_under(sync);
    if (fp_one_in(t, 2)) /* which then differ only in where they lie, and how */
        calls = FP_ONLY(fp_one_in(t, 2) ? FP_ACCUMULATE
                                        : fp_draw_call(t, calls & ~FP_ONLY(FP_FETCH_AND_OP)));
    MPI_Op op = !is_ordered || fp_one_in(t, 2) ? MPI_SUM : MPI_REPLACE;
    int longest = fp_draw_longest(t), count = fp_choose_int(t, "calls", 2, MOST_LINKS), cells = 0;
    fp_access *chain[MOST_LINKS];
    for (int i = 0; i < count; i++) {
        fp_access_recipe link = {.longest = longest,
                                 .covered = is_ordered ? longest : 0,
                                 .may_shift = true,
                                 .number = i,
                                 .is_local = window->comm.size == 1};
        link.call = fp_draw_call(t, calls);
        link.op = !(FP_ONLY(link.call) & FP_ACCUMULATES) && fp_one_in(t, 3) ? MPI_NO_OP : op;
        chain[i] = fp_draw_access(t, link);
        cells = chain[i]->end > cells ? chain[i]->end : cells;
    }
    fp_access *blocker = choose_blocker(t, window, &cells);
    fp_open_planned_cells(t, window, cells);
    int target = (window->comm.rank + 1) % window->comm.size;

    fp_begin_epoch_to(window, sync, target);
    if (blocker)
        fp_issue_access(t, blocker, window, target);
    for (int i = 0; i < count; i++)
        fp_issue_access(t, chain[i], window, target);
    for (int i = 0; i < count; i++)
        fp_await_access(chain[i]);
    fp_end_epoch_to(window, sync, target);

    for (int i = 0; is_ordered && i < count; i++)
        fp_observe_access(t, chain[i]);
    if (blocker)
        fp_observe_access(t, blocker);
    fp_observe_cells(t, window, "cells", cells);
}

FP_TEST(accumulate, ordering_of_unlike_calls, "12.7.2", .cases = 360, .pairwise = true)
{
    check_unlike_calls(t, fp_plan_cells(t, 1), true);
}

/* They may then take any order, but each is still atomic. */
FP_TEST(accumulate, unlike_calls_without_ordering, "12.7.1", .cases = 80, .pairwise = true)
{
    fp_window *window = fp_plan_cells(t, 1);
    if (window)
        window->hint = (fp_hint){"accumulate_ordering", "none"};
    check_unlike_calls(t, window, false);
}

/* What the program promises of its own messages doesn't hold for those of a window. */
FP_TEST(accumulate, ordering_on_a_hinted_communicator, "7.4.4", .cases = 48, .min_ranks = 2,
        .pairwise = true)
{
    fp_flavour flavour = fp_enumerate_flavour(t);
    check_unlike_calls(t, fp_plan_cells_on(t, flavour, fp_hinted_world(t)), true);
}

/* A long call goes in pieces, and a short one may pass its last, or be passed by its first. */
FP_TEST(accumulate, ordering_at_the_ends_of_a_long_one, "12.7.2", .cases = 36, .pairwise = true)
{
    static const int lengths[] = {300, 5000, 20000};
    static const fp_call calls[] = {FP_ACCUMULATE, FP_GET_ACCUMULATE, FP_FETCH_AND_OP};
    int cells = 2 + lengths[fp_enumerate(t, FP_LENGTH(lengths))] / fp_crowding(t);
    fp_access_recipe word = {.op = MPI_REPLACE, .call = calls[fp_enumerate(t, FP_LENGTH(calls))]};
    bool ends_first = fp_enumerate(t, 2);
    fp_access_recipe array = {.op = MPI_REPLACE, .call = calls[fp_enumerate(t, 2)]};
    array.shortest = array.longest = cells;
    array.has_dense_target = array.has_dense_buffers = true;
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 1);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync_to_one(t);
    word.is_local = array.is_local = window->comm.size == 1;
    fp_access chain[4]; /* a word, the array, and a word at either end */
    for (int i = 0; i < FP_LENGTH(chain); i++) {
        word.number = array.number = i;
        word.covered = (i == 2) == ends_first ? cells - 1 : 0;
        chain[i] = *fp_draw_access(t, i == 1 ? array : word);
    }
    fp_open_planned_cells(t, window, cells);

    fp_accesses_in_an_epoch(t, chain, FP_LENGTH(chain), window, sync,
                            (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cells", cells);
}

/* A library may let two calls pass each other if it finds that their ranges are apart. */
FP_TEST(accumulate, ordering_of_overlapping_ranges, "12.7.2", .cases = 120, .pairwise = true)
{
    enum { FIRST = 2, LENGTH = 4, CELLS = 2 * FIRST + LENGTH, OVERLAPS = 3 * 3 };
    fp_sync sync = fp_choose_sync(t, FP_ONLY(fp_enumerate(t, FP_FLUSH)));
    int fetching = fp_enumerate(t, 4); /* a bit for each call */
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 1);
    if (!window)
        return;
    /* A long call takes another path than a short one, and is cut into pieces. */
    int margin = fp_one_in(t, 3) ? fp_draw_between(t, 1100, 2500) / fp_crowding(t) : 0;
    int target = (window->comm.rank + 1) % window->comm.size, cells = OVERLAPS * (margin + CELLS);
    FP_DESCRIBE(t, "or rather one for each two of these:");
    fp_access *pairs[OVERLAPS][2];
    bool extends_down = fp_one_in(t, 2);
    unsigned calls = fp_calls_under(fp_one_in(t, 3) ? sync : FP_FENCE); /* mostly no requests */
    for (int n = 0; n < 2 * OVERLAPS; n++) {
        int overlap = n / 2, i = n % 2;
        int first = FIRST + i * (overlap % 3 - 1), end = FIRST + LENGTH + i * (overlap / 3 - 1);
        bool is_long = fp_one_in(t, 2);
        first += extends_down && !is_long ? margin : 0;
        end += extends_down || is_long ? margin : 0;
        bool fetches = fetching >> i & 1, only_reads = fetches && fp_one_in(t, 3);
        fp_access_recipe recipe = {.op = only_reads ? MPI_NO_OP : MPI_REPLACE,
                                   .shortest = end - first,
                                   .longest = end - first,
                                   .number = n,
                                   .has_dense_target = true,
                                   .has_dense_buffers = margin || !fp_one_in(t, 4),
                                   .is_local = window->comm.size == 1};
        recipe.call = fp_draw_call(t, (fetches ? FP_GET_ACCUMULATES : FP_ACCUMULATES) & calls);
        pairs[overlap][i] = fp_draw_access(t, recipe);
        pairs[overlap][i]->first = overlap * (margin + CELLS) + first;
        FP_DESCRIBE(t, "  but %d cells further on", pairs[overlap][i]->first);
    }
    fp_access *blocker = choose_blocker(t, window, &cells);
    fp_open_planned_cells(t, window, cells);

    for (int overlap = 0; overlap < OVERLAPS; overlap++) {
        fp_begin_epoch_to(window, sync, target);
        if (blocker)
            fp_issue_access(t, blocker, window, target);
        for (int i = 0; i < 2; i++)
            fp_issue_access(t, pairs[overlap][i], window, target);
        fp_end_epoch_to(window, sync, target);
        for (int i = 0; i < 2; i++) {
            fp_await_access(pairs[overlap][i]);
            fp_observe_access(t, pairs[overlap][i]);
        }
    }

    if (blocker)
        fp_observe_access(t, blocker);
    fp_observe_cells(t, window, "cells", cells);
}

static void count_until_told(const fp_window *window, int owner, int cell, int reader)
{
    MPI_Request told;
    fp_begin_epoch_to(window, FP_LOCK_SHARED, owner);
    fp_fetch_and_op(window, owner, cell, MPI_SUM, 1);
    FP_CALL(MPI_Irecv(NULL, 0, MPI_BYTE, reader, 0, window->comm.handle, &told));
    FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, reader, 0, window->comm.handle));
    for (; !fp_test_once(FP_BY_TEST, &told); fp_yield())
        fp_fetch_and_op(window, owner, cell, MPI_SUM, 1);
    fp_end_epoch_to(window, FP_LOCK_SHARED, owner);
}

/* A counter only grows, so a read that overtakes an earlier one may see less than that did. */
FP_TEST(accumulate, ordering_of_reads, "12.7.2", .cases = 64, .min_ranks = 2, .pairwise = true)
{
    enum { READS = 8 };
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    const int *order = fp_draw_permutation(t, window->comm.size);
    int reader = order[0], writer = order[1], owner = order[window->comm.size - 1];
    int counter = fp_draw_longest(t), cells = 0;
    fp_sync sync = fp_choose_sync(t, FP_ONLY(FP_LOCK_SHARED) | FP_ONLY(FP_LOCK_ALL));
    fp_param(t, "op", "MPI_SUM");
    FP_DESCRIBE(t, "rank %d keeps adding to cell %d of rank %d, while rank %d reads:", writer,
                counter, owner, reader);
    fp_access *reads[READS];
    for (int i = 0; i < READS; i++) {
        fp_access_recipe recipe = {
            .op = MPI_NO_OP, .longest = counter, .covered = counter, .has_dense_buffers = true};
        recipe.call = fp_draw_call(t, FP_GET_ACCUMULATES | FP_ONLY(FP_FETCH_AND_OP));
        reads[i] = fp_draw_access(t, recipe);
        cells = reads[i]->end > cells ? reads[i]->end : cells;
    }
    fp_open_planned_cells(t, window, cells);

    MPI_Comm comm = window->comm.handle;
    if (window->comm.rank == writer)
        count_until_told(window, owner, counter, reader);
    if (window->comm.rank != reader)
        return;
    FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, writer, 0, comm, MPI_STATUS_IGNORE));
    fp_begin_epoch_to(window, sync, owner);
    for (int i = 0; i < READS; i++, fp_yield())
        fp_issue_access(t, reads[i], window, owner);
    fp_end_epoch_to(window, sync, owner);
    FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, writer, 0, comm));

    for (int i = 0, earlier = 1; i < READS; i++) {
        fp_await_access(reads[i]);
        int seen = fp_fetched_from(reads[i], counter);
        FP_CHECK(t, seen >= earlier, "read %d saw %d, when the counter had been %d", i + 1, seen,
                 earlier);
        earlier = seen;
    }
}

/* Libraries have a path for each width that the hardware swaps. */
FP_TEST(accumulate, ordering_of_swaps, "12.7.2", .cases = 48)
{
    enum { MOST_SWAPS = 12, CELLS = sizeof(int64_t) / sizeof(int) };
    const MPI_Datatype types[] = {MPI_INT, MPI_INT64_T, MPI_SHORT};
    const fp_basic *basic = fp_find_basic(types[fp_enumerate(t, FP_LENGTH(types))]);
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_open_planned_cells(t, window, CELLS);
    fp_sync sync = fp_choose_sync_to_one(t);
    int count = fp_choose_int(t, "calls", 2, MOST_SWAPS),
        target = (window->comm.rank + 1) % window->comm.size;
    fp_param(t, "call", fp_call_names[FP_COMPARE_AND_SWAP]);
    fp_param(t, "target", target == window->comm.rank ? "self" : "other");
    fp_param_basic(t, basic);
    int *guesses = fp_alloc_ints(t, count);
    struct {
        int64_t value, guess; /* each with room for any of the types */
    } *swaps = fp_alloc(t, (size_t)count, sizeof *swaps);
    for (int i = 0, present = 0; i < count; i++) {
        guesses[i] = fp_one_in(t, 4) ? i + 2 : present; /* the first is right only later on */
        present = guesses[i] == present ? i + 1 : present;
        fp_store_number(basic, i + 1, &swaps[i].value);
        fp_store_number(basic, guesses[i], &swaps[i].guess);
    }
    FP_DESCRIBE(t, "swaps 1, 2 and so on into an %s, guessing %s", basic->name,
                fp_ints_text(t, guesses, count));
    bool reads = fp_choose_flag(t, "reads_between", 2);
    if (reads)
        FP_DESCRIBE(t, "MPI_Fetch_and_op(MPI_NO_OP) after each");
    fp_layout layout = {fp_basic_type(t, basic), count};
    fp_buffer found = fp_make_buffer(t, "values found", layout, FP_ANY_VALUES, 0);
    fp_buffer read = fp_make_buffer(t, "values read", layout, FP_ANY_VALUES, 0);
    MPI_Aint place = fp_cell(window, target, 0);

    fp_begin_epoch_to(window, sync, target);
    for (int i = 0; i < count; i++) {
        size_t at = (size_t)i * basic->extent;
        FP_CALL(MPI_Compare_and_swap(&swaps[i].value, &swaps[i].guess, (char *)found.base + at,
                                     basic->handle, target, place, window->handle));
        if (reads)
            FP_CALL(MPI_Fetch_and_op(&swaps[i].value, (char *)read.base + at, basic->handle, target,
                                     place, MPI_NO_OP, window->handle));
    }
    fp_end_epoch_to(window, sync, target);

    fp_observe(t, &found);
    fp_observe(t, &read);
    fp_observe_cells(t, window, "cells", CELLS);
}

static void renew_epoch(const fp_window *window, fp_sync sync, int target)
{
    if (sync == FP_FENCE) {
        FP_CALL(MPI_Win_fence(0, window->handle));
    } else {
        fp_end_epoch_to(window, sync, target);
        fp_begin_epoch_to(window, sync, target);
    }
}

/* No message passes meanwhile, so only the completion keeps one path from overtaking another. */
FP_TEST(sequences, each_sees_the_last, "12.7", .cases = 120, .pairwise = true)
{
    enum { MOST_LINKS = 8 };
    const MPI_Op ops[] = {MPI_SUM, MPI_REPLACE, MPI_MAX, MPI_BXOR};
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_sync sync = fp_choose_sync_to_one(t);
    bool is_passive = FP_ONLY(sync) & FP_PASSIVE_SYNCS;
    bool flushes = is_passive && !fp_one_in(t, 3);
    fp_flush_kind flush = flushes ? fp_choose_flush(t, FP_FLUSH_LOCAL) : FP_FLUSH_ONE;
    FP_DESCRIBE(t, "but with a %s between any two of these:", flushes ? "flush" : "new epoch");
    int distance = fp_one_in(t, 6) ? 0 : 1 % window->comm.size, longest = fp_draw_longest(t);
    int count = fp_choose_int(t, "calls", 2, MOST_LINKS), cells = 0, stored = 0;
    fp_access *chain[MOST_LINKS];
    for (int i = 0; i < count; i++) {
        fp_access_recipe link = {
            .longest = longest, .number = i, .expected = stored, .is_local = distance == 0};
        link.call = fp_draw_call(t, fp_calls_under(sync));
        link.op = ops[fp_draw(t, FP_LENGTH(ops))];
        chain[i] = fp_draw_access(t, link);
        cells = chain[i]->end > cells ? chain[i]->end : cells;
        stored = FP_ONLY(link.call) & FP_GETS ? stored : chain[i]->values[0];
    }
    fp_open_planned_cells(t, window, cells);
    int target = (window->comm.rank + distance) % window->comm.size;

    fp_begin_epoch_to(window, sync, target);
    for (int i = 0; i < count; i++) {
        fp_issue_access(t, chain[i], window, target);
        if (i + 1 == count)
            fp_end_epoch_to(window, sync, target);
        else if (flushes)
            fp_flush(window, flush, target);
        else
            renew_epoch(window, sync, target);
        fp_await_access(chain[i]);
        fp_observe_access(t, chain[i]);
    }

    fp_observe_cells(t, window, "cells", cells);
}
