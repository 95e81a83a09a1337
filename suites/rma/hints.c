/* The hints that a window reports (12.2.7). Tests of all kinds give hints; see the kit's hints.c.
 */
#include "fencepost.h"

#include <string.h>

/* Empty if the key isn't there. */
static const char *reported(fp_case *t, const fp_window *window, const char *key)
{
    char *value = fp_alloc(t, MPI_MAX_INFO_VAL + 1, 1);
    int found;
    MPI_Info info;
    FP_CALL(MPI_Win_get_info(window->handle, &info));
#if MPI_VERSION >= 4
    FP_CALL(MPI_Info_get_string(info, key, &(int){MPI_MAX_INFO_VAL + 1}, value, &found));
#else
    FP_CALL(MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found));
#endif
    FP_CALL(MPI_Info_free(&info));
    return found ? value : "";
}

static bool reports(fp_case *t, const fp_window *window, const char *key, const char *value)
{
    return strcmp(reported(t, window, key), value) == 0;
}

static void set_hint(const fp_window *window, const char *key, const char *value)
{
    MPI_Info info;
    FP_CALL(MPI_Info_create(&info));
    FP_CALL(MPI_Info_set(info, key, value));
    FP_CALL(MPI_Win_set_info(window->handle, info));
    FP_CALL(MPI_Info_free(&info));
}

/* A library may ignore a hint, but must not report one that says more than it was told. */
FP_TEST(windows, info, "12.2.7", .cases = 40)
{
    fp_window *window = fp_open_cells(t, 1, 1);
    if (!window)
        return;
    MPI_Info info;
    FP_CALL(MPI_Info_create(&info));
    FP_CALL(MPI_Info_set(info, "accumulate_ops", "same_op_no_op"));
    FP_CALL(MPI_Info_set(info, "fencepost_unknown_key", "anything"));
    FP_CALL(MPI_Win_set_info(window->handle, info));
    FP_CALL(MPI_Info_free(&info));

    FP_CHECK(t, !reports(t, window, "no_locks", "true"), "no_locks is reported, and wasn't given");
    FP_CALL(MPI_Win_get_info(window->handle, &info));
    /* The object is the caller's own, so changing it leaves the window as it is. */
    FP_CALL(MPI_Info_set(info, "no_locks", "true"));
    FP_CALL(MPI_Info_free(&info));

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    fp_fetch_and_op(window, 0, 0, MPI_SUM, 1);
    FP_CALL(MPI_Win_unlock_all(window->handle));
    fp_observe_cells(t, window, "counter", 1);
}

/* Promises that a program may make, of which none is a default. */
static const fp_hint promises[] = {
    {"no_locks", "true"}, {"accumulate_ordering", "none"}, {"accumulate_ops", "same_op"}};

/* Setting a hint changes no other, no other window's, and none to a value that wasn't given. */
FP_TEST(windows, hints_change_one_at_a_time, "12.2.7", .cases = 24)
{
    enum { PROMISES = FP_LENGTH(promises) };
    fp_window *window = fp_choose_window(t, fp_enumerate_flavour(t), 1, 0);
    if (!window)
        return;
    window->style = FP_PLAIN_WINDOW;
    fp_open_window(t, window, sizeof(int64_t));
    const int *order = fp_draw_permutation(t, PROMISES);
    const char *values[PROMISES];
    for (int i = 0; i < PROMISES; i++)
        values[i] = reported(t, window, promises[i].key);

    for (int turn = 0; turn < PROMISES; turn++) {
        const char *key = promises[order[turn]].key, *value = promises[order[turn]].value;
        FP_DESCRIBE(t, "MPI_Win_set_info with %s=%s", key, value);
        set_hint(window, key, value);
        if (reports(t, window, key, value))
            values[order[turn]] = value;
        for (int i = 0; i < PROMISES; i++)
            FP_CHECK(t, reports(t, window, promises[i].key, values[i]),
                     "once %s is set to %s, %s has gone from '%s' to '%s'", key, value,
                     promises[i].key, values[i], reported(t, window, promises[i].key));
    }

    fp_window *next = fp_open_second_window(t, window);
    for (int i = 0; i < PROMISES; i++)
        FP_CHECK(t, !reports(t, next, promises[i].key, promises[i].value),
                 "the next window reports %s=%s too", promises[i].key, promises[i].value);
}

/* A promise that the library says it has given up holds no longer. */
FP_TEST(windows, locks_once_they_are_allowed, "12.2.7", .cases = 32)
{
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    window->style = FP_PLAIN_WINDOW;
    window->uses = 0;
    window->hint = (fp_hint){"no_locks", "true"};
    fp_open_zeroed_window(t, window, sizeof(int));
    FP_DESCRIBE(
        t, "MPI_Win_set_info with no_locks=false, then a sum under a lock if that is reported");
    FP_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, window->handle));

    set_hint(window, "no_locks", "false");

    int may_lock = reports(t, window, "no_locks", "false");
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, &may_lock, 1, MPI_INT, MPI_LAND, window->comm.handle));
    if (!may_lock)
        return;
    FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window->handle));
    fp_fetch_and_op(window, 0, 0, MPI_SUM, 1);
    FP_CALL(MPI_Win_unlock(0, window->handle));
    FP_CALL(MPI_Barrier(window->comm.handle));
    FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window->handle));
    int sum = fp_fetch_and_op(window, 0, 0, MPI_NO_OP, 0);
    FP_CALL(MPI_Win_unlock(0, window->handle));
    FP_CHECK(t, sum == window->comm.size, "%d ranks added 1, and the sum is %d", window->comm.size,
             sum);
}

static int write_twice_and_read(const fp_window *window)
{
    int next = (window->comm.rank + 1) % window->comm.size, values[] = {1, 2}, seen = 0;
    MPI_Aint cell = fp_cell(window, next, 0);
    FP_CALL(MPI_Win_lock_all(0, window->handle));
    for (int i = 0; i < FP_LENGTH(values); i++)
        FP_CALL(MPI_Accumulate(&values[i], 1, MPI_INT, next, cell, 1, MPI_INT, MPI_REPLACE,
                               window->handle));
    FP_CALL(MPI_Fetch_and_op(NULL, &seen, MPI_INT, next, cell, MPI_NO_OP, window->handle));
    FP_CALL(MPI_Win_unlock_all(window->handle));
    return seen;
}

/* The spaces around a list's elements are stripped, so this is the default. */
FP_TEST(windows, hint_with_spaces, "10", .cases = 16, .pairwise = true)
{
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    window->style = FP_PLAIN_WINDOW;
    window->hint = (fp_hint){"accumulate_ordering", "rar, raw, war, waw"};
    fp_open_zeroed_window(t, window, sizeof(int));

    fp_observe_int(t, "the value read after two writes", write_twice_and_read(window));
}

FP_TEST(windows, ordering_once_it_is_restored, "12.2.7", .cases = 16, .pairwise = true)
{
    static const char *const orderings[] = {"rar", "raw", "war", "waw"};
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    window->style = FP_PLAIN_WINDOW;
    window->hint = (fp_hint){"accumulate_ordering", "none"};
    fp_open_zeroed_window(t, window, sizeof(int));
    FP_DESCRIBE(t, "MPI_Win_set_info with every ordering, then two writes and a read");

    set_hint(window, "accumulate_ordering", "rar,raw,war,waw");

    int is_restored = true;
    for (int i = 0; i < FP_LENGTH(orderings); i++)
        is_restored &= strstr(reported(t, window, "accumulate_ordering"), orderings[i]) != NULL;
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, &is_restored, 1, MPI_INT, MPI_LAND, window->comm.handle));
    int seen = write_twice_and_read(window);
    FP_CHECK(t, !is_restored || seen == 2,
             "every ordering is reported, but %d is read after 1 and 2 were written", seen);
}

static void give_hint_on_some_ranks(fp_case *t, fp_flavour flavour)
{
    static const fp_hint hints[] = {{"no_locks", "true"},
                                    {"accumulate_ordering", "none"},
                                    {"accumulate_ops", "same_op"},
                                    {"alloc_shared_noncontig", "true"},
                                    {"mpi_minimum_memory_alignment", "256"},
                                    {"fencepost_unknown_key", "anything"}};
    fp_hint hint = hints[fp_enumerate(t, FP_LENGTH(hints))];
    int parity = fp_enumerate(t, 2);
    fp_window *window = fp_plan_cells_of(t, flavour, 2);
    if (!window)
        return;
    fp_param(t, "hint", fp_format(t, "%s=%s", hint.key, hint.value));
    FP_DESCRIBE(t, "%s ranks give %s=%s, and the others no info", parity ? "odd" : "even", hint.key,
                hint.value);
    if (window->comm.rank % 2 == parity)
        window->hint = hint;
    window->style = FP_PLAIN_WINDOW;
    window->uses = 0;
    fp_access_recipe recipe = {.op = MPI_SUM};
    recipe.call = (fp_call)fp_draw_between(t, FP_PUT, FP_CALLS - 1);
    recipe.longest = fp_draw_longest(t);
    fp_access *access = fp_draw_access(t, recipe);
    fp_sync sync = fp_one_in(t, 2) ? FP_PSCW : FP_FENCE;
    fp_param(t, "sync", fp_sync_names[sync]);

    fp_open_zeroed_window(t, window, (size_t)access->end * sizeof(int));
    fp_begin_open_epoch(window, sync);
    fp_issue_access(t, access, window, (window->comm.rank + 1) % window->comm.size);
    fp_end_open_epoch(window, sync);

    fp_observe_access(t, access);
    fp_observe_ints(t, "cells", fp_own_cells(window), access->end);
    fp_free_window(t, window);
}

/* The ranks may give MPI_Win_create "completely different" info arguments. */
FP_TEST(windows, hint_on_some_ranks, "12.2.1", .cases = 24, .min_ranks = 2, .pairwise = true)
{
    give_hint_on_some_ranks(t, fp_use_flavour(t, FP_CREATED));
}

/* That isn't said of the others, and a library may require some hints to be alike (12.2.7). */
FP_TEST(windows, hint_on_some_ranks_of_other_flavours, "12.2.7", .cases = 36, .min_ranks = 2,
        .advisory = true)
{
    give_hint_on_some_ranks(
        t, fp_use_flavour(t, FP_ALLOCATED + fp_enumerate(t, FP_FLAVOURS - FP_ALLOCATED)));
}
