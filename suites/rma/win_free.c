/* MPI_Win_free waits for every origin, and gives back all that the window held. */
#include "fencepost.h"

enum { CELLS = 16, OLD = 1000, NEW = 2000 };

static void fill_cells(int *cells, int first)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = first + i;
}

/* Rank 0 updates the first half of each other rank's cells, and reads the second. */
static void visit_targets(fp_case *t, const fp_window *window, bool accumulates, bool locks_all)
{
    enum { HALF = CELLS / 2 };
    MPI_Win win = window->handle;
    int values[CELLS], seen[HALF] = {0};
    fill_cells(values, accumulates ? NEW - OLD : NEW);
    for (int i = 0; accumulates && i < CELLS; i++)
        values[i] -= i;
    for (int target = 1; target < window->comm.size; target++) {
        MPI_Aint first = fp_cell(window, target, 0), second = fp_cell(window, target, HALF);
        if (locks_all)
            FP_CALL(MPI_Win_lock_all(0, win));
        else
            FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win));
        if (accumulates)
            FP_CALL(
                MPI_Accumulate(values, HALF, MPI_INT, target, first, HALF, MPI_INT, MPI_SUM, win));
        else
            FP_CALL(MPI_Put(values, HALF, MPI_INT, target, first, HALF, MPI_INT, win));
        FP_CALL(MPI_Get(seen, HALF, MPI_INT, target, second, HALF, MPI_INT, win));
        if (locks_all)
            FP_CALL(MPI_Win_unlock_all(win));
        else
            FP_CALL(MPI_Win_unlock(target, win));
        fp_observe_ints(t, "cells of a target that is in MPI_Win_free", seen, HALF);
    }
}

FP_TEST(win_free, waits_for_slow_origin, "12.2.5", .cases = 40, .min_ranks = 2, .pairwise = true)
{
    fp_window *window = fp_open_cells(t, 2, CELLS);
    if (!window)
        return;
    bool accumulates = fp_choose_flag(t, "accumulates", 2);
    bool locks_all = fp_choose_flag(t, "locks_all", 2);
    FP_DESCRIBE(t, "rank 0 is late to update and read the others, which free the window at once");
    fp_lock_own(window);
    fill_cells(fp_own_cells(window), OLD);
    fp_unlock_own(window);
    FP_CALL(MPI_Barrier(window->comm.handle));

    if (window->comm.rank == 0) {
        fp_linger();
        visit_targets(t, window, accumulates, locks_all);
    }
    fp_free_window(t, window);

    bool can_read = window->allocation && window->is_unified && window->comm.rank > 0;
    for (int i = 0; can_read && i < CELLS; i++) {
        int expected = (i < CELLS / 2 ? NEW : OLD) + i, got = fp_own_cells(window)[i];
        FP_CHECK(t, got == expected, "cell %d after MPI_Win_free: expected %d, got %d", i, expected,
                 got);
    }
    fp_release_memory(window);
}

/* Each rank with memory gets a number from the rank before it. */
static void pass_round(fp_case *t, const fp_window *window, int number, const int *has_memory)
{
    fp_comm comm = window->comm;
    int next = (comm.rank + 1) % comm.size, value = number + comm.rank;
    FP_CALL(MPI_Win_fence(0, window->handle));
    if (!has_memory || has_memory[next])
        FP_CALL(MPI_Put(&value, 1, MPI_INT, next, fp_disp(window, next, 0), 1, MPI_INT,
                        window->handle));
    FP_CALL(MPI_Win_fence(0, window->handle));
    if (window->bytes > 0)
        fp_observe_int(t, "number from the rank before", *fp_own_cells(window));
}

static fp_window *open_for_fences(fp_case *t, fp_flavour flavour, fp_comm comm)
{
    fp_window *window = fp_plan_window(t, flavour, comm, 0);
    if (window)
        fp_open_zeroed_window(t, window, CELLS * sizeof(int));
    return window;
}

/* The hints include no_locks, under which freeing needn't synchronise, and an unknown key. */
FP_TEST(win_free, memory_reused_at_once, "12.2.5", .cases = 60, .pairwise = true)
{
    fp_window *window = fp_choose_window(t, fp_enumerate_flavour(t), 1, 0);
    if (!window)
        return;
    window->style = FP_HINTED_WINDOW;
    fp_open_zeroed_window(t, window, CELLS * sizeof(int));
    pass_round(t, window, NEW, NULL);
    fp_choose_late_rank(t, window->comm, 4);
    fp_free_window(t, window);
    fp_release_memory(window);
}

FP_TEST(win_free, zero_size, "12.2.5", .cases = 60)
{
    fp_window *window = fp_choose_window(t, fp_enumerate_flavour(t), 1, FP_USES_UNEQUAL_SIZES);
    if (!window)
        return;
    bool all_empty = fp_choose_flag(t, "all_empty", 3);
    int *has_memory = fp_alloc(t, (size_t)window->comm.size, sizeof *has_memory);
    for (int rank = 0; rank < window->comm.size; rank++)
        has_memory[rank] = !all_empty && fp_one_in(t, 2);
    FP_DESCRIBE(t, "has memory, by rank: %s", fp_ints_text(t, has_memory, window->comm.size));
    fp_open_zeroed_window(t, window, has_memory[window->comm.rank] ? sizeof(int64_t) : 0);
    if (fp_choose_flag(t, "used", 2))
        pass_round(t, window, NEW, has_memory);
    fp_free_window(t, window);
}

FP_TEST(win_free, communicator_freed_first, "12.2.5", .cases = 40)
{
    fp_flavour flavour = fp_enumerate_flavour(t);
    fp_comm parent;
    if (!fp_choose_comm(t, 1, &parent))
        return;
    MPI_Comm copy, successor;
    FP_CALL(MPI_Comm_dup(parent.handle, &copy));
    fp_window *window = fp_plan_window(t, flavour, fp_comm_of(copy), FP_USES_LOCKS);
    if (window) {
        window->granule = sizeof(int);
        window->style = FP_TIDY_WINDOW;
        fp_open_zeroed_window(t, window, FP_SMALL_CELLS * sizeof(int));
    }
    FP_CALL(MPI_Comm_free(&copy));
    if (!window)
        return;
    /* It may get the freed one's context, with the ranks in another order. */
    FP_CALL(MPI_Comm_split(parent.handle, 0, -parent.rank, &successor));
    fp_adopt_comm(t, successor);
    window->comm = parent;
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_access_in_an_epoch(t, fp_draw_small_access(t, window, sync), window, sync,
                          (parent.rank + 1) % parent.size);
    FP_CALL(MPI_Barrier(successor));
    fp_observe_cells(t, window, "cells", FP_SMALL_CELLS);
    fp_free_window(t, window);
}

FP_TEST(win_free, in_any_order, "12.2.5", .cases = 30, .pairwise = true)
{
    enum { MOST = 6 };
    fp_flavour flavours[MOST];
    fp_window *windows[MOST];
    int count = fp_choose_int(t, "windows", 2, MOST);
    for (int i = 0; i < count; i++)
        flavours[i] = fp_choose_flavour(t);
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    for (int i = 0; i < count; i++) {
        windows[i] = open_for_fences(t, flavours[i], comm);
        if (!windows[i])
            return;
    }
    const int *order = fp_draw_permutation(t, count);
    FP_DESCRIBE(t, "freed in the order %s", fp_ints_text(t, order, count));
    for (int freed = 0; freed < count; freed++) {
        fp_free_window(t, windows[order[freed]]);
        fp_release_memory(windows[order[freed]]);
        for (int i = freed + 1; i < count; i++)
            pass_round(t, windows[order[i]], NEW * (freed * MOST + i), NULL);
    }
}

typedef struct {
    int keyval, deletions, wrong_arguments;
    MPI_Win window;
    void *value;
} attribute;

static int count_deletion(MPI_Win window, int keyval, void *value, void *extra_state)
{
    attribute *own = extra_state;
    own->deletions++;
    own->wrong_arguments += window != own->window || keyval != own->keyval || value != own->value;
    return MPI_SUCCESS;
}

FP_TEST(win_free, deletes_attributes_once, "7.7.3", .cases = 40, .pairwise = true)
{
    fp_window *window = fp_open_cells(t, 1, CELLS);
    if (!window)
        return;
    int count = fp_choose_int(t, "attributes", 1, 5);
    attribute *attributes = fp_alloc(t, (size_t)count, sizeof *attributes);
    for (attribute *a = attributes; a < attributes + count; a++) {
        a->window = window->handle;
        FP_CALL(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &a->keyval, a));
    }
    const int *order = fp_draw_permutation(t, count);
    bool replaces = fp_choose_flag(t, "replaces", 3);
    for (int i = 0; i < count; i++) {
        attribute *a = &attributes[order[i]];
        a->value = replaces ? window : (void *)a;
        FP_CALL(MPI_Win_set_attr(window->handle, a->keyval, a->value));
        if (replaces) /* which deletes the value that was there */
            FP_CALL(MPI_Win_set_attr(window->handle, a->keyval, a));
        a->value = a;
        bool is_deleted = fp_one_in(t, 4);
        if (is_deleted)
            FP_CALL(MPI_Win_delete_attr(window->handle, a->keyval));
        void *value = NULL;
        int found = -1;
        FP_CALL(MPI_Win_get_attr(window->handle, a->keyval, &value, &found));
        FP_CHECK(t, is_deleted ? !found : found && value == a, "MPI_Win_get_attr %s",
                 is_deleted ? "finds a deleted attribute" : "doesn't give what was set");
        /* The key lives on until its last attribute is gone. */
        int keyval = a->keyval;
        FP_CALL(MPI_Win_free_keyval(&keyval));
    }
    fp_free_window(t, window);
    for (int i = 0; i < count; i++) {
        fp_observe_int(t, "calls of the delete callback", attributes[i].deletions);
        fp_observe_int(t, "calls with wrong arguments", attributes[i].wrong_arguments);
    }
}

/* On few ranks, more cycles than a library has context ids or a process file descriptors. */
FP_TEST(win_free, thousands_of_cycles, "12.2.5", .cases = 4)
{
    enum { CYCLES = 2100, RANKS_FOR_ALL_CYCLES = 2 };
    fp_flavour flavour = fp_enumerate_flavour(t);
    fp_comm world = fp_comm_of(MPI_COMM_WORLD);
    int cycles = world.size > RANKS_FOR_ALL_CYCLES ? CYCLES / (16 * world.size) + 1 : CYCLES;
    fp_window *window = fp_plan_window(t, flavour, world, 0);
    if (!window)
        return;
    fp_param_int(t, "cycles", cycles);
    for (int cycle = 0; cycle < cycles; cycle++) {
        window->style = FP_PLAIN_WINDOW;
        fp_open_zeroed_window(t, window, CELLS * sizeof(int));
        if (cycle % 100 == 0 || cycle == cycles - 1)
            pass_round(t, window, cycle, NULL);
        fp_free_window(t, window);
        fp_release_memory(window);
    }
}
