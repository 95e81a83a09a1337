/* Dynamic windows, whose memory comes and goes. */
#include "fencepost.h"

/* Libraries limit how many pieces can be attached, Open MPI to 32. */
enum { MOST_PIECES = 30, PIECE_CELLS = 8 };

typedef int piece[PIECE_CELLS];

static fp_window *open_empty(fp_case *t)
{
    fp_window *window = fp_choose_window(t, fp_use_flavour(t, FP_DYNAMIC), 1,
                                         FP_USES_LOCKS | FP_USES_UNEQUAL_SIZES | FP_USES_NO_OP);
    if (window)
        fp_open_window(t, window, 0);
    return window;
}

static int next_rank(const fp_window *window)
{
    return (window->comm.rank + 1) % window->comm.size;
}

/* Tells the rank before this one of an address, and yields that from the next. */
static MPI_Aint pass_address(const fp_window *window, const void *memory)
{
    fp_comm comm = window->comm;
    MPI_Aint own, theirs;
    FP_CALL(MPI_Get_address(memory, &own));
    FP_CALL(MPI_Sendrecv(&own, 1, MPI_AINT, (comm.rank + comm.size - 1) % comm.size, 0, &theirs, 1,
                         MPI_AINT, next_rank(window), 0, comm.handle, MPI_STATUS_IGNORE));
    return theirs;
}

static void add_to_piece(const fp_window *window, MPI_Aint address, int length, int number)
{
    piece values;
    for (int i = 0; i < length; i++)
        values[i] = number + i;
    FP_CALL(MPI_Accumulate(values, length, MPI_INT, next_rank(window), address, length, MPI_INT,
                           MPI_SUM, window->handle));
    FP_CALL(MPI_Win_flush(next_rank(window), window->handle));
}

static void reach_piece(fp_case *t, const fp_window *window, fp_call call, int number, int length)
{
    fp_access_recipe recipe = {
        .call = call, .op = MPI_SUM, .number = number, .is_local = window->comm.size == 1};
    recipe.longest = (length + FP_LONGEST_STRIDE - 1) / FP_LONGEST_STRIDE;
    fp_access *access = fp_draw_access(t, recipe);
    access->first += number * PIECE_CELLS + (fp_one_in(t, 2) ? length - access->end : 0);
    FP_DESCRIBE(t, "  which is cell %d of the array, in piece %d", access->first, number);
    fp_issue_access(t, access, window, next_rank(window));
    fp_await_access(access);
    FP_CALL(MPI_Win_flush(next_rank(window), window->handle));
    fp_observe_access(t, access);
}

/* Pieces of one array are attached and detached at random while the epoch stays open. Some touch,
 * and some come back with another length, which an origin's cache of them has to notice. */
FP_TEST(dynamic, attach_and_detach, "12.2.4", .cases = 150, .pairwise = true)
{
    fp_window *window = open_empty(t);
    if (!window)
        return;
    int count = fp_choose_int(t, "pieces", 1, MOST_PIECES), lengths[MOST_PIECES] = {0};
    piece *pieces = (piece *)fp_alloc_ints(t, count * PIECE_CELLS);
    window->addresses[next_rank(window)] = pass_address(window, pieces);
    MPI_Win win = window->handle;

    FP_CALL(MPI_Win_lock_all(0, win));
    for (int round = fp_choose_int(t, "rounds", 1, 5); round > 0; round--) {
        const int *order = fp_draw_permutation(t, count);
        for (int k = fp_draw(t, count); k < count; k++) {
            int i = order[k];
            if (lengths[i] > 0)
                FP_CALL(MPI_Win_detach(win, pieces[i]));
            lengths[i] = fp_one_in(t, 2) ? PIECE_CELLS : fp_draw(t, PIECE_CELLS);
            if (lengths[i] > 0)
                FP_CALL(MPI_Win_attach(win, pieces[i], lengths[i] * (MPI_Aint)sizeof(int)));
        }
        FP_DESCRIBE(t, "attached lengths: %s", fp_ints_text(t, lengths, count));
        FP_CALL(MPI_Win_sync(win));
        FP_CALL(MPI_Barrier(window->comm.handle));
        fp_call call = fp_draw_call(t, FP_ANY_CALL);
        for (int i = 0; i < count; i++)
            if (lengths[i] > 0)
                reach_piece(t, window, call, i, lengths[i]);
        FP_CALL(MPI_Barrier(window->comm.handle));
        FP_CALL(MPI_Win_sync(win));
        fp_observe_ints(t, "pieces", (const int *)pieces, count * PIECE_CELLS);
    }
    FP_CALL(MPI_Win_unlock_all(win));
    fp_free_window(t, window);
}

/* One array is cut up anew for each epoch, so a new piece overlaps parts of several old ones. */
FP_TEST(dynamic, pieces_are_cut_anew, "12.2.4", .cases = 48, .pairwise = true)
{
    enum { PARTS = 12, LONG_PART = 700 };
    fp_window *window = open_empty(t);
    if (!window)
        return;
    int part = fp_choose_flag(t, "spans_pages", 2) ? LONG_PART : 1, total = PARTS * part;
    int *array = fp_alloc_ints(t, total), *values = fp_alloc_ints(t, total);
    MPI_Aint first = pass_address(window, array);
    MPI_Win win = window->handle;
    fp_sync sync = fp_choose_open_sync(t);
    for (int i = 0; i < total; i++)
        values[i] = i + window->comm.rank + 1;

    for (int round = fp_choose_int(t, "rounds", 2, 4); round > 0; round--) {
        int cuts[PARTS + 1] = {fp_draw(t, PARTS / 2) * part}, count = 0;
        for (; cuts[count] < total; count++) {
            cuts[count + 1] =
                cuts[count] + fp_draw_between(t, 1, PARTS - cuts[count] / part) * part;
            FP_CALL(MPI_Win_attach(win, array + cuts[count],
                                   (cuts[count + 1] - cuts[count]) * (MPI_Aint)sizeof(int)));
        }
        FP_DESCRIBE(t, "pieces between the cells %s", fp_ints_text(t, cuts, count + 1));
        FP_CALL(MPI_Barrier(window->comm.handle));
        fp_begin_open_epoch(window, sync);
        for (int i = 0; i < count; i++) {
            int length = cuts[i + 1] - cuts[i];
            FP_CALL(MPI_Accumulate(values + cuts[i], length, MPI_INT, next_rank(window),
                                   MPI_Aint_add(first, cuts[i] * (MPI_Aint)sizeof(int)), length,
                                   MPI_INT, MPI_SUM, win));
        }
        fp_end_open_epoch(window, sync);
        fp_observe_exposed(t, window, "the array", array, total);
        for (int i = 0; i < count; i++)
            FP_CALL(MPI_Win_detach(win, array + cuts[i]));
    }
}

/* As an empty vector's is. It stands apart, so that no other piece begins or ends at its address.
 */
FP_TEST(dynamic, empty_piece, "12.2.4", .cases = 24)
{
    fp_window *window = open_empty(t);
    if (!window)
        return;
    piece *pieces = (piece *)fp_alloc_ints(t, 5 * PIECE_CELLS), *memory = &pieces[2];
    void *empty = fp_choose_flag(t, "lies_above", 2) ? pieces[4] : pieces[0];
    MPI_Win win = window->handle;
    FP_DESCRIBE(t, "0 bytes are attached beside a piece that is used, and detached");

    FP_CALL(MPI_Win_attach(win, empty, 0));
    FP_CALL(MPI_Win_attach(win, memory, sizeof *memory));
    MPI_Aint address = pass_address(window, memory);
    FP_CALL(MPI_Win_lock_all(0, win));
    FP_CALL(MPI_Win_sync(win));
    FP_CALL(MPI_Barrier(window->comm.handle));
    add_to_piece(window, address, PIECE_CELLS, window->comm.rank);
    FP_CALL(MPI_Barrier(window->comm.handle));
    FP_CALL(MPI_Win_sync(win));
    fp_observe_ints(t, "the piece", *memory, PIECE_CELLS);
    FP_CALL(MPI_Win_unlock_all(win));
    FP_CALL(MPI_Win_detach(win, empty));
    fp_free_window(t, window);
}

/* The displacement points pages or gigabytes from what is attached; the datatype leads from there.
 */
FP_TEST(dynamic, offset_in_target_type, "12.2.4", .cases = 80, .pairwise = true)
{
    fp_window *window = open_empty(t);
    if (!window)
        return;
    enum { FAR = 512 };
    piece *pieces = fp_alloc(t, 2 * FAR + 1, sizeof *pieces), *memory = &pieces[FAR];
    piece values, seen = {0};
    FP_CALL(MPI_Win_attach(window->handle, memory, sizeof *memory));
    int distance = fp_choose_flag(t, "starts_above", 2) ? FAR : -FAR;
    MPI_Aint beyond = 0; /* only upward, since a displacement can't be negative */
    if (distance > 0 && fp_one_in(t, 2))
        beyond = (MPI_Aint)fp_choose_int(t, "gibibytes", 2, 5) << 30;
    MPI_Aint start = MPI_Aint_add(pass_address(window, memory + distance), beyond),
             places[PIECE_CELLS];
    int count = fp_choose_int(t, "elements", 1, PIECE_CELLS), target = next_rank(window);
    const int *order = fp_draw_permutation(t, PIECE_CELLS);
    for (int i = 0; i < count; i++) {
        places[i] = (order[i] - distance * PIECE_CELLS) * (MPI_Aint)sizeof(int) - beyond;
        values[i] = 100 * window->comm.rank + i + 1;
    }
    MPI_Datatype type;
    FP_CALL(MPI_Type_create_hindexed_block(count, 1, places, MPI_INT, &type));
    FP_CALL(MPI_Type_commit(&type));

    FP_CALL(MPI_Win_fence(0, window->handle));
    if (fp_choose_flag(t, "accumulates", 2))
        FP_CALL(MPI_Accumulate(values, count, MPI_INT, target, start, 1, type, MPI_SUM,
                               window->handle));
    else
        FP_CALL(MPI_Put(values, count, MPI_INT, target, start, 1, type, window->handle));
    FP_CALL(MPI_Win_fence(0, window->handle));
    FP_CALL(MPI_Get(seen, count, MPI_INT, target, start, 1, type, window->handle));
    FP_CALL(MPI_Win_fence(0, window->handle));

    fp_observe_ints(t, "attached memory", *memory, PIECE_CELLS);
    fp_observe_ints(t, "values read back", seen, count);
    FP_CALL(MPI_Win_detach(window->handle, memory));
    FP_CALL(MPI_Type_free(&type));
}

/* Attaching is local. It waits for no lock, and disturbs no access to another piece. */
FP_TEST(dynamic, attach_beside_accesses, "12.2.4", .cases = 18, .min_ranks = 2, .pairwise = true)
{
    enum { LASTING, BELOW, ABOVE, PLACES, ROUNDS = 12 };
    static const int places[PLACES] = {2, 0, 4};
    fp_sync sync =
        (fp_sync)(FP_LOCK_EXCLUSIVE + fp_enumerate(t, FP_LOCK_ALL - FP_LOCK_EXCLUSIVE + 1));
    fp_window *window = open_empty(t);
    if (!window)
        return;
    fp_choose_sync(t, FP_ONLY(sync));
    FP_DESCRIBE(t, "each rank adds to a piece of the next, which attaches and detaches others");
    MPI_Win win = window->handle;
    piece *pieces = fp_alloc(t, places[ABOVE] + 1, sizeof *pieces);
    FP_CALL(MPI_Win_attach(win, pieces[places[LASTING]], sizeof *pieces));
    MPI_Aint lasting = pass_address(window, pieces[places[LASTING]]);

    fp_begin_epoch_to(window, sync, next_rank(window));
    for (int round = 0; round < ROUNDS; round++) {
        int *fleeting = pieces[places[fp_draw_between(t, BELOW, ABOVE)]];
        add_to_piece(window, lasting, PIECE_CELLS, round);
        FP_CALL(MPI_Win_attach(win, fleeting, sizeof *pieces));
        fp_yield();
        FP_CALL(MPI_Win_detach(win, fleeting));
    }
    FP_CALL(MPI_Win_attach(win, pieces[places[BELOW]], sizeof *pieces));
    add_to_piece(window, pass_address(window, pieces[places[BELOW]]), PIECE_CELLS, 1);
    fp_end_epoch_to(window, sync, next_rank(window));

    fp_observe_exposed(t, window, "the pieces", pieces[0], (places[ABOVE] + 1) * PIECE_CELLS);
    fp_free_window(t, window);
}

/* Each rank walks a list that its neighbour built from separately attached nodes. */
FP_TEST(dynamic, linked_list, "12.2.4", .cases = 30, .pairwise = true)
{
    typedef struct {
        MPI_Aint next, value;
    } node;
    fp_window *window = open_empty(t);
    if (!window)
        return;
    int length = fp_choose_int(t, "pieces", 1, MOST_PIECES), target = next_rank(window);
    node *head = NULL;
    for (int i = 0; i < length; i++) {
        node *added = fp_alloc(t, (size_t)fp_draw_between(t, 1, 400), sizeof *added);
        added->value = 100 * window->comm.rank + i;
        if (head)
            FP_CALL(MPI_Get_address(head, &added->next));
        FP_CALL(MPI_Win_attach(window->handle, added, sizeof *added));
        head = added;
    }
    fp_lock_own(window);
    fp_unlock_own(window);

    node seen = {.next = pass_address(window, head)};
    for (int i = 0; i < length && FP_CHECK(t, seen.next != 0, "the list ends early"); i++) {
        FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window->handle));
        FP_CALL(MPI_Get(&seen, 2, MPI_AINT, target, seen.next, 2, MPI_AINT, window->handle));
        FP_CALL(MPI_Win_unlock(target, window->handle));
        fp_observe_int(t, "a node's value", seen.value);
    }
    fp_free_window(t, window);
}

/* Detaching memory from one window leaves it attached to the other. Here it is on the stack. */
FP_TEST(dynamic, one_piece_in_two_windows, "12.2.4", .cases = 16)
{
    fp_window *windows[2] = {open_empty(t)};
    if (!windows[0])
        return;
    windows[1] = fp_plan_window(t, FP_DYNAMIC, windows[0]->comm, windows[0]->uses);
    fp_open_window(t, windows[1], 0);
    piece memory = {0};
    int first = fp_draw(t, 2), values[] = {windows[0]->comm.rank + 1, -1};
    for (int i = 0; i < 2; i++)
        FP_CALL(MPI_Win_attach(windows[i]->handle, memory, sizeof memory));
    MPI_Aint address = pass_address(windows[0], memory);

    for (int turn = 0; turn < 2; turn++) {
        const fp_window *window = windows[turn ^ first];
        FP_CALL(MPI_Win_fence(0, window->handle));
        FP_CALL(MPI_Accumulate(values, 2, MPI_INT, next_rank(window), address, 2, MPI_INT, MPI_SUM,
                               window->handle));
        FP_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, window->handle));
        fp_observe_ints(t, "the piece", memory, PIECE_CELLS);
        FP_CALL(MPI_Win_detach(window->handle, memory));
    }
}
