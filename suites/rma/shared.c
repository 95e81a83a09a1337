/* Shared windows: where each rank's memory lies, and loads and stores across ranks. */
#include "fencepost.h"

typedef struct {
    fp_window *window;
    int *cells; /* by rank */
} segments;

typedef struct {
    MPI_Aint bytes;
    int disp_unit;
    int *base;
} segment;

static bool open_segments(fp_case *t, unsigned uses, segments *s)
{
    uses |= FP_USES_LOCKS | FP_USES_UNEQUAL_SIZES | FP_USES_EXACT_SIZE;
    s->window = fp_choose_window(t, fp_use_flavour(t, FP_SHARED), 1, uses);
    if (!s->window)
        return false;
    fp_comm comm = s->window->comm;
    bool has_empty = false;
    s->cells = fp_alloc(t, (size_t)comm.size, sizeof *s->cells);
    for (int rank = 0; rank < comm.size; rank++) {
        int most = fp_one_in(t, 4) ? 1500 : 9;
        s->cells[rank] = fp_one_in(t, 4) ? 0 : fp_draw_between(t, 1, most);
        has_empty |= s->cells[rank] == 0;
    }
    fp_param_flag(t, "empty_segment", has_empty);
    FP_DESCRIBE(t, "ints by rank: %s", fp_ints_text(t, s->cells, comm.size));
    s->window->granule = s->window->alignment = sizeof(int);
    s->window->style = fp_one_in(t, 2) ? FP_HINTED_WINDOW : FP_ANY_WINDOW;
    fp_open_zeroed_window(t, s->window, (size_t)s->cells[comm.rank] * sizeof(int));
    return true;
}

static segment query(const fp_window *window, int rank)
{
    segment found = {.bytes = -1};
    FP_CALL(
        MPI_Win_shared_query(window->handle, rank, &found.bytes, &found.disp_unit, &found.base));
    return found;
}

FP_TEST(shared, query, "12.2.3", .cases = 80)
{
    segments s;
    if (!open_segments(t, 0, &s))
        return;
    int first_with_memory = -1;
    for (int rank = s.window->comm.size - 1; rank >= 0; rank--) {
        if (s.cells[rank] == 0)
            continue;
        segment found = query(s.window, rank);
        FP_CHECK(t, found.bytes >= s.cells[rank] * (MPI_Aint)sizeof(int),
                 "rank %d's %d ints are said to take %ld bytes", rank, s.cells[rank],
                 (long)found.bytes);
        fp_observe_int(t, "a rank's disp_unit", found.disp_unit);
        FP_CHECK(t, rank != s.window->comm.rank || found.base == fp_own_cells(s.window),
                 "its own memory isn't where MPI_Win_allocate_shared said");
#if MPI_VERSION >= 4
        MPI_Aint bytes, unit;
        int *base;
        FP_CALL(MPI_Win_shared_query_c(s.window->handle, rank, &bytes, &unit, &base));
        FP_CHECK(t, bytes == found.bytes && unit == found.disp_unit && base == found.base,
                 "MPI_Win_shared_query_c tells of rank %d's memory differently", rank);
#endif
        first_with_memory = rank;
    }
    segment first = query(s.window, MPI_PROC_NULL);
    if (first_with_memory < 0) {
        fp_observe_int(t, "size for MPI_PROC_NULL", first.bytes);
        return;
    }
    segment wanted = query(s.window, first_with_memory);
    FP_CHECK(t,
             first.base == wanted.base && first.bytes == wanted.bytes &&
                 first.disp_unit == wanted.disp_unit,
             "MPI_PROC_NULL doesn't give the segment of rank %d, the first with memory",
             first_with_memory);
}

FP_TEST(shared, segments_are_contiguous, "12.2.3", .cases = 60)
{
    segments s;
    if (!open_segments(t, FP_USES_CONTIGUITY, &s))
        return;
    fp_param(t, "lengths", fp_ints_text(t, s.cells, s.window->comm.size));
    const int *end = NULL;
    for (int rank = 0; rank < s.window->comm.size; rank++) {
        if (s.cells[rank] == 0)
            continue;
        const int *base = query(s.window, rank).base;
        FP_CHECK(t, !end || base == end, "rank %d's memory starts %ld bytes after the last ends",
                 rank, (long)((intptr_t)base - (intptr_t)end));
        end = base + s.cells[rank];
    }
}

/* My fence doesn't say that others have reached theirs, so the barrier is needed either way. */
static void meet(const fp_window *window, bool fences)
{
    for (int side = 0; side < 2; side++) {
        if (fences)
            FP_CALL(MPI_Win_fence(0, window->handle));
        else
            FP_CALL(MPI_Win_sync(window->handle));
        if (side == 0)
            FP_CALL(MPI_Barrier(window->comm.handle));
    }
}

/* Copies between `values` and a rank's whole segment, directly or by RMA. */
static void transfer(const segments *s, int rank, int *values, bool writes, bool is_direct)
{
    int count = s->cells[rank], *base = query(s->window, rank).base;
    for (int i = 0; is_direct && i < count; i++)
        *(writes ? &base[i] : &values[i]) = writes ? values[i] : base[i];
    if (!is_direct && writes)
        FP_CALL(MPI_Put(values, count, MPI_INT, rank, 0, count, MPI_INT, s->window->handle));
    else if (!is_direct)
        FP_CALL(MPI_Get(values, count, MPI_INT, rank, 0, count, MPI_INT, s->window->handle));
}

/* Each segment is written by one rank and read by another. The standard defines direct access only
 * in the unified model; in the other, RMA stands in for it. */
FP_TEST(shared, loads_and_stores_meet_rma, "12.2.3", .cases = 100)
{
    segments s;
    if (!open_segments(t, 0, &s))
        return;
    fp_comm comm = s.window->comm;
    bool fences = fp_choose_flag(t, "fences", 2);
    if (fences)
        FP_CALL(MPI_Win_fence(0, s.window->handle));
    else
        FP_CALL(MPI_Win_lock_all(0, s.window->handle));
    for (int round = fp_choose_int(t, "rounds", 1, 4); round > 0; round--) {
        int written = (comm.rank + fp_draw(t, comm.size)) % comm.size;
        int read = (comm.rank + fp_draw(t, comm.size)) % comm.size;
        int *out = fp_alloc(t, (size_t)s.cells[written], sizeof *out);
        int *in = fp_alloc(t, (size_t)s.cells[read], sizeof *in);
        for (int i = 0; i < s.cells[written]; i++)
            out[i] = 10000 * round + 100 * comm.rank + i;
        for (int writes = 1; writes >= 0; writes--) {
            bool is_direct = !fp_one_in(t, 3) && s.window->is_unified;
            fp_choose_late_rank(t, comm, 12);
            transfer(&s, writes ? written : read, writes ? out : in, writes, is_direct);
            if (!fences)
                FP_CALL(MPI_Win_flush_all(s.window->handle));
            meet(s.window, fences);
        }
        fp_observe_ints(t, "a segment", in, s.cells[read]);
    }
    if (!fences)
        FP_CALL(MPI_Win_unlock_all(s.window->handle));
}

/* A lock on a rank's shared memory also protects others' loads and stores there (12.5.3). The
 * holder stores both before and after it tells the other to come. */
FP_TEST(shared, locks_protect_loads_and_stores, "12.5.3", .cases = 54, .min_ranks = 2)
{
    static const char *const ways[] = {"lock_exclusive", "lock_shared", "lock_all"};
    enum { EXCLUSIVE, SHARED, ALL, WAYS };
    int way = fp_enumerate_name(t, "sync", ways, WAYS);
    fp_window *window = fp_choose_window(t, fp_use_flavour(t, FP_SHARED), 2, FP_USES_LOCKS);
    if (!window)
        return;
    window->granule = window->alignment = sizeof(int);
    fp_open_zeroed_window(t, window, sizeof(int));
    fp_comm comm = window->comm;
    MPI_Win win = window->handle;
    const int *order = fp_draw_permutation(t, comm.size);
    int holder = order[0], comer = order[1], owner = fp_draw(t, comm.size), value = 7, seen = -1;
    FP_DESCRIBE(t, "rank %d holds rank %d's lock and stores; then rank %d locks and loads", holder,
                owner, comer);
    if (!window->is_unified) {
        fp_unsupported(t, "loads and stores across ranks need the unified model");
        return;
    }
    int *cell = query(window, owner).base;
    if (comm.rank == holder) {
        FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, win));
        *cell = value - 1;
        FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, comer, 0, comm.handle));
        fp_linger();
        *cell = value;
        FP_CALL(MPI_Win_unlock(owner, win));
    } else if (comm.rank == comer) {
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, holder, 0, comm.handle, MPI_STATUS_IGNORE));
        if (way == ALL)
            FP_CALL(MPI_Win_lock_all(0, win));
        else
            FP_CALL(
                MPI_Win_lock(way == SHARED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, owner, 0, win));
        seen = *cell;
        if (way == ALL)
            FP_CALL(MPI_Win_unlock_all(win));
        else
            FP_CALL(MPI_Win_unlock(owner, win));
        FP_CHECK(t, seen == value, "loaded %d, expected %d: the lock was held by two", seen, value);
    }
}

/* The answer may be that there is no access, but memory that is offered must be the rank's. */
FP_TEST(shared, query_of_other_flavours, "12.2.3", .cases = 48)
{
    enum { CELLS = 4 };
    if (!fp_has_version(t, 41, "MPI_Win_shared_query on other flavours"))
        return;
    fp_flavour flavour = fp_use_flavour(t, fp_enumerate(t, 2) ? FP_CREATED : FP_ALLOCATED);
    fp_window *window = fp_choose_window(t, flavour, 1, FP_USES_LOCKS);
    if (!window)
        return;
    window->granule = window->alignment = sizeof(int);
    fp_open_zeroed_window(t, window, CELLS * sizeof(int));
    int owner = (window->comm.rank + fp_draw(t, window->comm.size)) % window->comm.size;
    FP_CALL(MPI_Win_lock_all(0, window->handle));
    fp_own_cells(window)[CELLS - 1] = window->comm.rank + 1;
    meet(window, false);

    segment found = query(window, owner), lowest = query(window, MPI_PROC_NULL);

    FP_CHECK(t, lowest.bytes == 0 || lowest.bytes >= CELLS * (MPI_Aint)sizeof(int),
             "for MPI_PROC_NULL, a rank's %d ints are said to take %ld bytes", CELLS,
             (long)lowest.bytes);
    bool is_whole = found.bytes >= CELLS * (MPI_Aint)sizeof(int);
    FP_CHECK(t, is_whole || found.bytes == 0, "rank %d's %d ints are said to take %ld bytes", owner,
             CELLS, (long)found.bytes);
    FP_CHECK(t, !is_whole || found.disp_unit == fp_disp_unit(window, owner),
             "rank %d's disp_unit is said to be %d, not %d", owner, found.disp_unit,
             fp_disp_unit(window, owner));
    if (is_whole && window->is_unified)
        FP_CHECK(t, found.base[CELLS - 1] == owner + 1,
                 "the memory given as rank %d's holds %d, expected %d", owner,
                 found.base[CELLS - 1], owner + 1);
    FP_CALL(MPI_Win_unlock_all(window->handle));
}
