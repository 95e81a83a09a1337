/* A lock keeps out every lock that conflicts with it, whatever is done under either. */
#include "fencepost.h"

enum { RECORD_CELLS = 8 };

static void increment_remotely(const fp_window *window, int owner, fp_flush_kind kind, bool lingers)
{
    int record[RECORD_CELLS];
    MPI_Win win = window->handle;
    FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, win));
    FP_CALL(MPI_Get(record, RECORD_CELLS, MPI_INT, owner, fp_cell(window, owner, 0), RECORD_CELLS,
                    MPI_INT, win));
    fp_flush(window, kind, owner);
    for (int i = 0; i < RECORD_CELLS; i++) {
        record[i]++;
        FP_CALL(MPI_Put(&record[i], 1, MPI_INT, owner, fp_cell(window, owner, i), 1, MPI_INT, win));
        if (i == 0) {
            fp_flush(window, kind, owner);
            lingers ? fp_linger() : fp_yield();
        }
    }
    FP_CALL(MPI_Win_unlock(owner, win));
}

static void increment_locally(const fp_window *window, bool lingers)
{
    fp_lock_own(window);
    for (int i = 0; i < RECORD_CELLS; i++) {
        int value = fp_own_cells(window)[i];
        if (i == 1) {
            FP_CALL(MPI_Win_sync(window->handle)); /* which must keep the lock */
            if (lingers)
                fp_linger();
            fp_let_others_run();
        }
        fp_own_cells(window)[i] = value + 1;
    }
    fp_unlock_own(window);
}

static void check_record(fp_case *t, const fp_window *window, int owner, bool locks_all,
                         fp_flush_kind kind)
{
    int record[RECORD_CELLS];
    MPI_Win win = window->handle;
    if (locks_all)
        FP_CALL(MPI_Win_lock_all(0, win));
    else
        FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, owner, 0, win));
    for (int i = 0; i < RECORD_CELLS; i++) {
        FP_CALL(MPI_Get(&record[i], 1, MPI_INT, owner, fp_cell(window, owner, i), 1, MPI_INT, win));
        if (i == 0) {
            fp_flush(window, kind, owner);
            fp_yield();
        }
    }
    if (locks_all)
        FP_CALL(MPI_Win_unlock_all(win));
    else
        FP_CALL(MPI_Win_unlock(owner, win));
    FP_CHECK(t, record[0] == record[RECORD_CELLS - 1],
             "under a shared lock, read %s: a writer's epoch is half done",
             fp_ints_text(t, record, RECORD_CELLS));
}

/* Writers add 1 to every cell of a record, in steps. Only the lock keeps it whole. */
static void contend(fp_case *t, bool has_readers, bool readers_lock_all)
{
    enum { TOTAL_ROUNDS = 24 };
    fp_window *window = fp_open_cells(t, 2, RECORD_CELLS);
    if (!window)
        return;
    int rank = window->comm.rank, owner = fp_draw(t, window->comm.size);
    int rounds = fp_choose_rounds(t, window->comm.size, TOTAL_ROUNDS);
    int slow = fp_draw(t, window->comm.size);
    fp_flush_kind kind = fp_choose_flush(t, FP_FLUSH_KINDS); /* none gives up a lock */
    fp_param(t, "sync", "lock_exclusive");
    fp_param(t, "target", "other");
    bool owner_stores = fp_choose_flag(t, "owner_stores", 2);
    FP_DESCRIBE(t, "%d rounds of get, add 1 and put on rank %d's cells", rounds, owner);
    /* A lock on another rank, and what was asserted for it, must not bear on the owner's. */
    int bystander = (owner + 1) % window->comm.size;
    bool holds_other = !readers_lock_all && fp_choose_flag(t, "holds_other_lock", 2);
    bool is_unchecked = holds_other && fp_choose_flag(t, "other_is_unchecked", 2);
    if (holds_other && rank != bystander)
        FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, bystander, is_unchecked ? MPI_MODE_NOCHECK : 0,
                             window->handle));
    for (int round = 0; round < rounds; round++) {
        bool lingers = rank == slow && round == 0;
        if (has_readers && (rank + slow + round) % 2)
            check_record(t, window, owner, readers_lock_all, kind);
        else if (rank == owner && owner_stores)
            increment_locally(window, lingers);
        else
            increment_remotely(window, owner, kind, lingers);
    }
    if (holds_other && rank != bystander)
        FP_CALL(MPI_Win_unlock(bystander, window->handle));
    fp_observe_cells(t, window, "record", RECORD_CELLS);
}

FP_TEST(lock, writers_exclude_each_other, "12.5.3", .cases = 48, .min_ranks = 2)
{
    contend(t, false, false);
}

FP_TEST(lock, writers_exclude_readers, "12.5.3", .cases = 72, .min_ranks = 2)
{
    contend(t, true, false);
}

FP_TEST(lock, writers_exclude_lock_all, "12.5.3", .cases = 48, .min_ranks = 2)
{
    contend(t, true, true);
}

enum { LOADS = FP_CALLS }; /* in place of a call */

static void read_cells(const fp_window *window, int owner, int *cells, int count,
                       fp_flush_kind flush)
{
    FP_CALL(MPI_Get(cells, count, MPI_INT, owner, fp_cell(window, owner, 0), count, MPI_INT,
                    window->handle));
    fp_flush(window, flush, owner);
}

/* The holder says that it has the lock, and only later reads and writes. A lock on one's own window
 * protects loads too, so it can't be put off until the first operation. */
FP_TEST(lock, second_comer_waits, "12.5.3", .cases = 220, .min_ranks = 2, .pairwise = true)
{
    enum { WRITTEN = 7 };
    static const fp_sync conflicts[][2] = {{FP_LOCK_EXCLUSIVE, FP_LOCK_EXCLUSIVE},
                                           {FP_LOCK_EXCLUSIVE, FP_LOCK_SHARED},
                                           {FP_LOCK_EXCLUSIVE, FP_LOCK_ALL},
                                           {FP_LOCK_SHARED, FP_LOCK_EXCLUSIVE},
                                           {FP_LOCK_ALL, FP_LOCK_EXCLUSIVE}};
    const fp_sync *locks = conflicts[fp_enumerate(t, FP_LENGTH(conflicts))];
    int way = fp_enumerate(t, LOADS + 1);
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    fp_comm comm = window->comm;
    const int *order = fp_draw_permutation(t, comm.size);
    int holder = order[0], comer = order[1], owner = way == LOADS ? comer : fp_draw(t, comm.size);
    fp_param(t, "holder_lock", fp_sync_names[locks[0]]);
    fp_param(t, "comer_lock", fp_sync_names[locks[1]]);
    fp_param_flag(t, "comer_loads", way == LOADS);
    FP_DESCRIBE(t, "rank %d holds %s on rank %d; then rank %d asks for %s, to %s", holder,
                fp_sync_names[locks[0]], owner, comer, fp_sync_names[locks[1]],
                way == LOADS ? "load as if by" : "do");
    fp_access_recipe recipe = {.call = way == LOADS ? FP_GET : (fp_call)way,
                               .op = MPI_SUM,
                               .expected = WRITTEN,
                               .is_local = owner == comer};
    recipe.longest = way == LOADS ? 1 : fp_draw_longest(t);
    fp_access *access = fp_draw_access(t, recipe);
    fp_open_planned_cells(t, window, access->end);
    if (!fp_one_in(t, 3))
        fp_give_history(t, window, owner);
    int *seen = fp_alloc_ints(t, access->end), *written = fp_alloc_ints(t, access->end);
    for (int i = 0; i < access->end; i++)
        written[i] = WRITTEN + i;

    fp_flush_kind flush = fp_one_in(t, 3) ? FP_FLUSH_ONE : fp_choose_flush(t, FP_FLUSH_KINDS);
    bool reuses_early = fp_choose_flag(t, "reuses_before_unlock", 3);
    if (reuses_early)
        fp_note_flush(t, FP_FLUSH_LOCAL);

    if (comm.rank == holder) {
        fp_begin_epoch_to(window, locks[0], owner);
        read_cells(window, owner, seen, 1, FP_FLUSH_ONE);
        FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, comer, 0, comm.handle));
        fp_linger_in_mpi();
        read_cells(window, owner, seen, 1, flush); /* which must keep the lock */
        read_cells(window, owner, seen, access->end, FP_FLUSH_ONE);
        FP_CALL(MPI_Put(written, access->end, MPI_INT, owner, fp_cell(window, owner, 0),
                        access->end, MPI_INT, window->handle));
        fp_end_epoch_to(window, locks[0], owner);
        fp_observe_ints(t, "cells, under the first lock", seen, access->end);
    } else if (comm.rank == comer) {
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, holder, 0, comm.handle, MPI_STATUS_IGNORE));
        fp_begin_epoch_to(window, locks[1], owner);
        if (way == LOADS)
            fp_observe_ints(t, "cell, under the second lock", fp_own_cells(window), 1);
        else
            fp_issue_access(t, access, window, owner);
        fp_await_access(access);
        if (reuses_early) { /* what waits for the lock isn't complete, even locally */
            fp_flush(window, FP_FLUSH_LOCAL, owner);
            fp_observe_access(t, access);
            access->values[0] = -1;
        }
        fp_end_epoch_to(window, locks[1], owner);
        fp_observe_access(t, access);
    }

    fp_observe_cells(t, window, "cells", access->end);
}

static int counter_of(int part)
{
    return (2 * part + 1) * FP_SMALL_CELLS;
}

/* An access of any layout to a part of the window, which includes the part's counter. */
static fp_access *draw_counter_access(fp_case *t, unsigned calls, MPI_Op op, int part,
                                      bool is_local)
{
    enum { LONGEST = FP_SMALL_CELLS / FP_LONGEST_STRIDE };
    fp_access_recipe recipe = {.op = op,
                               .longest = LONGEST,
                               .covered = counter_of(part),
                               .is_local = is_local,
                               .has_dense_buffers = true};
    recipe.call = fp_draw_call(t, calls);
    return fp_draw_access(t, recipe);
}

/* Each of two ranks reads the other's counter and steps its own, with no flush between. Of any two
 * such epochs one came first, so just one of them saw the other's step. */
FP_TEST(lock, epochs_take_turns, "12.5.3", .cases = 64, .min_ranks = 2)
{
    enum { PARTS = 2, ROUNDS = 6 };
    const unsigned reads =
        FP_GETS | (fp_one_in(t, 2) ? FP_GET_ACCUMULATES | FP_ONLY(FP_FETCH_AND_OP) : 0);
    fp_window *window = fp_open_cells(t, 2, 2 * PARTS * FP_SMALL_CELLS);
    if (!window)
        return;
    fp_comm comm = window->comm;
    const int *order = fp_draw_permutation(t, comm.size);
    int owner = order[comm.size - 1], mine = comm.rank == order[1];
    bool reads_first = fp_one_in(t, 2);
    fp_choose_sync(t, FP_ONLY(FP_LOCK_EXCLUSIVE));
    fp_access *read[PARTS], *step[PARTS];
    for (int part = 0; part < PARTS; part++) {
        FP_DESCRIBE(t, "rank %d, in each of %d epochs on rank %d, %s:", order[part], ROUNDS, owner,
                    reads_first ? "reads and steps" : "steps and reads");
        read[part] = draw_counter_access(t, reads, MPI_NO_OP, !part, order[part] == owner);
        step[part] =
            draw_counter_access(t, FP_ANY_CALL & ~FP_GETS, MPI_SUM, part, order[part] == owner);
    }
    int *seen = fp_alloc_ints(t, ROUNDS), *seen_by_other = fp_alloc_ints(t, ROUNDS);
    if (comm.rank != order[mine])
        return;

    FP_CALL(MPI_Sendrecv(NULL, 0, MPI_BYTE, order[!mine], 0, NULL, 0, MPI_BYTE, order[!mine], 0,
                         comm.handle, MPI_STATUS_IGNORE));
    bool replaces = FP_ONLY(step[mine]->call) & (FP_PUTS | FP_ONLY(FP_COMPARE_AND_SWAP));
    for (int round = 0; round < ROUNDS; round++, fp_yield()) {
        for (int i = 0; i < step[mine]->count; i++)
            step[mine]->values[i] = replaces ? round + 1 : 1;
        *step[mine]->expected = round;
        fp_begin_epoch_to(window, FP_LOCK_EXCLUSIVE, owner);
        fp_issue_access(t, reads_first ? read[mine] : step[mine], window, owner);
        fp_issue_access(t, reads_first ? step[mine] : read[mine], window, owner);
        fp_end_epoch_to(window, FP_LOCK_EXCLUSIVE, owner);
        fp_await_access(read[mine]);
        fp_await_access(step[mine]);
        seen[round] = fp_fetched_from(read[mine], counter_of(!mine));
    }
    FP_CALL(MPI_Sendrecv(seen, ROUNDS, MPI_INT, order[!mine], 0, seen_by_other, ROUNDS, MPI_INT,
                         order[!mine], 0, comm.handle, MPI_STATUS_IGNORE));

    for (int own = 0; own < ROUNDS; own++)
        for (int other = 0; other < ROUNDS; other++)
            FP_CHECK(t, (seen[own] > other) != (seen_by_other[other] > own),
                     "its epoch %d and rank %d's epoch %d overlap: they read %d and %d", own + 1,
                     order[!mine], other + 1, seen[own], seen_by_other[other]);
}

/* Two readers queue behind a writer, and neither unlocks before the other has read. */
FP_TEST(lock, release_admits_every_reader, "12.7.3", .cases = 16, .min_ranks = 3)
{
    fp_window *window = fp_open_cells(t, 3, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    const int *order = fp_draw_permutation(t, comm.size);
    int writer = order[0], owner = fp_draw(t, comm.size), *cell = fp_alloc_ints(t, 1);
    fp_sync sync = fp_choose_sync(t, FP_ONLY(FP_LOCK_SHARED) | FP_ONLY(FP_LOCK_ALL));
    fp_param(t, "sync", fp_sync_names[FP_LOCK_EXCLUSIVE]);
    FP_DESCRIBE(t, "ranks %d and %d read rank %d's cell, once rank %d gives up its exclusive lock",
                order[1], order[2], owner, writer);

    if (comm.rank == writer) {
        fp_begin_epoch_to(window, FP_LOCK_EXCLUSIVE, owner);
        read_cells(window, owner, cell, 1, FP_FLUSH_ONE);
        for (int i = 1; i <= 2; i++)
            FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, order[i], 0, comm.handle));
        fp_linger_in_mpi();
        FP_CALL(MPI_Put(&comm.size, 1, MPI_INT, owner, fp_cell(window, owner, 0), 1, MPI_INT,
                        window->handle));
        fp_end_epoch_to(window, FP_LOCK_EXCLUSIVE, owner);
    } else if (comm.rank == order[1] || comm.rank == order[2]) {
        int other = order[1] + order[2] - comm.rank;
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, writer, 0, comm.handle, MPI_STATUS_IGNORE));
        fp_begin_epoch_to(window, sync, owner);
        read_cells(window, owner, cell, 1, FP_FLUSH_ONE);
        FP_CALL(MPI_Sendrecv(NULL, 0, MPI_BYTE, other, 0, NULL, 0, MPI_BYTE, other, 0, comm.handle,
                             MPI_STATUS_IGNORE));
        fp_end_epoch_to(window, sync, owner);
    }

    fp_observe_ints(t, "the cell, as read", cell, 1);
    FP_CALL(MPI_Barrier(comm.handle));
}
