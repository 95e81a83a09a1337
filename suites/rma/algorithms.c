/* Small programs of the kind that people write with RMA. */
#include "fencepost.h"

enum { NOBODY = 0 }; /* cells name a rank as rank + 1 */

/* The queue lock of Mellor-Crummey and Scott, in its form that needs only swaps, since mixing
 * compare-and-swap with other operations on one cell is unsettled. */
enum { TAIL, NEXT, MAY_ENTER, GUARDED, LOCK_CELLS };

static int swap(const fp_window *window, int target, int cell, int value)
{
    return fp_fetch_and_op(window, target, cell, MPI_REPLACE, value);
}

static void acquire(const fp_window *window)
{
    int rank = window->comm.rank;
    swap(window, rank, NEXT, NOBODY);
    swap(window, rank, MAY_ENTER, false);
    int ahead = swap(window, 0, TAIL, rank + 1);
    if (ahead == NOBODY)
        return;
    swap(window, ahead - 1, NEXT, rank + 1);
    fp_await_cell(window, MAY_ENTER);
}

static void release(const fp_window *window)
{
    int rank = window->comm.rank, usurper = NOBODY;
    if (fp_fetch_and_op(window, rank, NEXT, MPI_NO_OP, 0) == NOBODY) {
        int tail = swap(window, 0, TAIL, NOBODY);
        if (tail == rank + 1)
            return;
        /* The queue was emptied by mistake: put it back behind whoever slipped in. */
        usurper = swap(window, 0, TAIL, tail);
    }
    int next = fp_await_cell(window, NEXT);
    if (usurper == NOBODY)
        swap(window, next - 1, MAY_ENTER, true);
    else
        swap(window, usurper - 1, NEXT, next);
}

FP_TEST(algorithms, mcs_lock, "12.7.1", .cases = 48)
{
    fp_window *window = fp_open_cells(t, 1, LOCK_CELLS);
    if (!window)
        return;
    int owner = fp_draw(t, window->comm.size), rounds = fp_choose_rounds(t, window->comm.size, 30);
    MPI_Aint counter = fp_cell(window, owner, GUARDED);
    int *seen = fp_alloc(t, (size_t)rounds, sizeof *seen);

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    for (int i = 0; i < rounds; i++) {
        acquire(window);
        FP_CALL(MPI_Get(&seen[i], 1, MPI_INT, owner, counter, 1, MPI_INT, window->handle));
        FP_CALL(MPI_Win_flush(owner, window->handle));
        int next = seen[i] + 1;
        FP_CALL(MPI_Put(&next, 1, MPI_INT, owner, counter, 1, MPI_INT, window->handle));
        FP_CALL(MPI_Win_flush(owner, window->handle));
        release(window);
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));
    fp_observe_pooled(t, window->comm, "counts seen under the lock", seen, rounds);
}

/* Each rank has a queue of tasks. It empties its own, then helps its neighbours. */
FP_TEST(algorithms, work_queue, "12.7.1", .cases = 48)
{
    enum { TASKS = 16, NEIGHBOURS = 3, TAKEN = 2 * TASKS };
    fp_window *window = fp_open_cells(t, 1, TAKEN + 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    MPI_Win win = window->handle;
    FP_CALL(MPI_Win_lock_all(0, win));
    for (int i = 0; i < TASKS; i++)
        fp_own_cells(window)[i] = comm.rank * TASKS + i + 1;
    FP_CALL(MPI_Win_sync(win));
    FP_CALL(MPI_Barrier(comm.handle));
    fp_choose_late_rank(t, comm, 2);

    for (int step = 0; step <= NEIGHBOURS; step++) {
        int owner = (comm.rank + step) % comm.size, task, input;
        for (int i = 0; i < TASKS; i++) {
            task = fp_fetch_and_op(window, owner, TAKEN, MPI_SUM, 1);
            if (task < 0 || task >= TASKS)
                break;
            FP_CALL(
                MPI_Get(&input, 1, MPI_INT, owner, fp_cell(window, owner, task), 1, MPI_INT, win));
            FP_CALL(MPI_Win_flush_local(owner, win));
            int output = 3 * input;
            FP_CALL(MPI_Accumulate(&output, 1, MPI_INT, owner, fp_cell(window, owner, TASKS + task),
                                   1, MPI_INT, MPI_SUM, win));
            FP_CALL(MPI_Win_flush_local(owner, win));
        }
    }
    FP_CALL(MPI_Win_unlock_all(win));
    fp_observe_cells(t, window, "inputs and outputs", 2 * TASKS);
}

/* Open addressing over all ranks' slots. Ranks insert overlapping sets of keys, and count them. */
FP_TEST(algorithms, hash_table, "12.7.1", .cases = 48)
{
    enum { KEYS_EACH = 12, SLOTS_EACH = 2 * KEYS_EACH, COUNT_BITS = 8 };
    fp_window *window = fp_open_cells(t, 1, 2 * SLOTS_EACH);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int slots = SLOTS_EACH * comm.size, multiplier = fp_draw_between(t, 1, 9);

    FP_CALL(MPI_Win_lock_all(0, window->handle));
    for (int i = 0; i < KEYS_EACH; i++) {
        int key = 1 + comm.rank * KEYS_EACH / 3 + i;
        for (int probe = 0; probe < slots; probe++) {
            int slot = (key * multiplier / 2 + probe) % slots;
            int owner = slot % comm.size, index = slot / comm.size;
            int found = fp_compare_and_swap(window, owner, index, 0, key);
            if (found == 0 || found == key) {
                fp_fetch_and_op(window, owner, SLOTS_EACH + index, MPI_SUM, 1);
                break;
            }
        }
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));
    FP_CALL(MPI_Barrier(comm.handle));

    int entries[SLOTS_EACH];
    fp_lock_own(window);
    for (int i = 0; i < SLOTS_EACH; i++)
        entries[i] = (int)((unsigned)fp_own_cells(window)[i] << COUNT_BITS) +
                     fp_own_cells(window)[SLOTS_EACH + i];
    fp_unlock_own(window);
    fp_observe_pooled(t, comm, "entries, as 256 × key + count", entries, SLOTS_EACH);
}

/* A ring of grids, whose first and last columns are copies of the neighbours' edges. */
enum { ROWS = 5, COLUMNS = 6 };

static void exchange_halos(const fp_window *window, MPI_Datatype column, MPI_Group neighbours)
{
    fp_comm comm = window->comm;
    MPI_Win win = window->handle;
    int left = (comm.rank + comm.size - 1) % comm.size, right = (comm.rank + 1) % comm.size;
    int *grid = fp_own_cells(window);
    if (neighbours == MPI_GROUP_NULL) {
        FP_CALL(MPI_Win_fence(MPI_MODE_NOPRECEDE, win));
    } else {
        FP_CALL(MPI_Win_post(neighbours, 0, win));
        FP_CALL(MPI_Win_start(neighbours, 0, win));
    }
    FP_CALL(MPI_Put(grid + 1, 1, column, left, fp_cell(window, left, COLUMNS - 1), 1, column, win));
    FP_CALL(
        MPI_Put(grid + COLUMNS - 2, 1, column, right, fp_cell(window, right, 0), 1, column, win));
    if (neighbours == MPI_GROUP_NULL) {
        FP_CALL(MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOSUCCEED, win));
    } else {
        FP_CALL(MPI_Win_complete(win));
        FP_CALL(MPI_Win_wait(win));
    }
}

static MPI_Group make_neighbours(const fp_window *window)
{
    fp_comm comm = window->comm;
    int ranks[] = {(comm.rank + 1) % comm.size, (comm.rank + comm.size - 1) % comm.size};
    MPI_Group all, neighbours;
    FP_CALL(MPI_Win_get_group(window->handle, &all));
    FP_CALL(MPI_Group_incl(all, ranks[0] == ranks[1] ? 1 : 2, ranks, &neighbours));
    FP_CALL(MPI_Group_free(&all));
    return neighbours;
}

FP_TEST(algorithms, halo_exchange, "12.8", .cases = 60)
{
    static const char *const syncs[] = {"fence", "pscw"};
    fp_window *window = fp_open_cells(t, 1, ROWS * COLUMNS);
    if (!window)
        return;
    bool uses_groups = fp_choose_name(t, "sync", syncs, FP_LENGTH(syncs));
    MPI_Group neighbours = uses_groups ? make_neighbours(window) : MPI_GROUP_NULL;
    MPI_Datatype column;
    FP_CALL(MPI_Type_vector(ROWS, 1, COLUMNS, MPI_INT, &column));
    FP_CALL(MPI_Type_commit(&column));
    int *grid = fp_own_cells(window);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        grid[i] = window->comm.rank * 100 + i;

    for (int steps = fp_choose_int(t, "epochs", 2, 12); steps > 0; steps--) {
        fp_choose_late_rank(t, window->comm, 12);
        exchange_halos(window, column, neighbours);
        for (int i = 0; i < ROWS * COLUMNS; i++)
            if (i % COLUMNS != 0 && i % COLUMNS != COLUMNS - 1)
                grid[i] = (grid[i - 1] % 1009 + grid[i] + 2 * (grid[i + 1] % 1009)) % 1009;
    }
    fp_observe_ints(t, "grid", grid, ROWS * COLUMNS);
    FP_CALL(MPI_Type_free(&column));
    if (uses_groups)
        FP_CALL(MPI_Group_free(&neighbours));
}
