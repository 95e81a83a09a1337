/* A window as an object: its attributes, group, name and error handler. */
#include "fencepost.h"

#include <string.h>

static void *attribute(fp_case *t, const fp_window *window, int keyval, const char *name)
{
    static MPI_Aint missing = -1;
    void *value = NULL;
    int found = 0;
    FP_CALL(MPI_Win_get_attr(window->handle, keyval, &value, &found));
    return FP_CHECK(t, found, "the window has no attribute %s", name) ? value : &missing;
}

typedef struct {
    const void *base;
    const MPI_Aint *size;
    const int *disp_unit, *flavour, *model;
} attributes;

#define ATTRIBUTE(keyval) attribute(t, window, keyval, #keyval)

static attributes attributes_of(fp_case *t, const fp_window *window)
{
    attributes found = {.flavour = ATTRIBUTE(MPI_WIN_CREATE_FLAVOR)};
    found.disp_unit = ATTRIBUTE(MPI_WIN_DISP_UNIT);
    found.model = ATTRIBUTE(MPI_WIN_MODEL);
    found.size = ATTRIBUTE(MPI_WIN_SIZE);
    found.base = ATTRIBUTE(MPI_WIN_BASE);
    return found;
}

FP_TEST(windows, predefined_attributes, "12.2.6", .cases = 240, .pairwise = true)
{
    const int flavours[FP_FLAVOURS] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE,
                                       MPI_WIN_FLAVOR_SHARED, MPI_WIN_FLAVOR_DYNAMIC};
    fp_window *window =
        fp_choose_window(t, fp_enumerate_flavour(t), 1, FP_USES_UNEQUAL_SIZES | FP_USES_EXACT_SIZE);
    if (!window)
        return;
    /* The size needn't be a whole number of displacement units. */
    int words = fp_choose_int(t, "words", 0, fp_one_in(t, 3) ? 100000 / fp_crowding(t) : 40) +
                window->comm.rank % 3;
    int odd_bytes = fp_one_in(t, 2) ? fp_draw(t, sizeof(int64_t)) : 0;
    fp_open_window(t, window, (size_t)words * sizeof(int64_t) + (size_t)odd_bytes);

    /* The pointers are to this window's values, whatever is asked for before or after. */
    const fp_window *other =
        fp_choose_flag(t, "beside_another", 3) ? fp_open_second_window(t, window) : NULL;
    if (other)
        attributes_of(t, other);
    attributes own = attributes_of(t, window);
    if (other)
        attributes_of(t, other);

    const char *flavour = "unknown";
    for (int i = 0; i < FP_FLAVOURS; i++)
        if (*own.flavour == flavours[i])
            flavour = fp_flavour_names[i];
    fp_observe_text(t, "MPI_WIN_CREATE_FLAVOR", flavour);
    fp_observe_int(t, "MPI_WIN_DISP_UNIT", *own.disp_unit);
    FP_CHECK(t, *own.model == MPI_WIN_UNIFIED || *own.model == MPI_WIN_SEPARATE,
             "MPI_WIN_MODEL is %d", *own.model);

    if (window->flavour == FP_CREATED || window->flavour == FP_DYNAMIC)
        fp_observe_int(t, "MPI_WIN_SIZE", *own.size);
    else
        FP_CHECK(t, *own.size >= (MPI_Aint)window->bytes, "MPI_WIN_SIZE is %ld for %zu bytes",
                 (long)*own.size, window->bytes);
    if (window->flavour == FP_DYNAMIC)
        FP_CHECK(t, own.base == MPI_BOTTOM, "a dynamic window's MPI_WIN_BASE isn't MPI_BOTTOM");
    else if (window->bytes > 0)
        FP_CHECK(t, own.base == window->memory,
                 "MPI_WIN_BASE is %ld bytes from the window's memory",
                 (long)((intptr_t)own.base - (intptr_t)window->memory));
}

FP_TEST(windows, group, "12.2.6", .cases = 40)
{
    fp_window *window = fp_open_cells(t, 1, 1);
    if (!window)
        return;
    MPI_Group of_window, of_comm;
    int likeness, rank;
    FP_CALL(MPI_Win_get_group(window->handle, &of_window));
    FP_CALL(MPI_Comm_group(window->comm.handle, &of_comm));
    if (fp_choose_flag(t, "window_freed_first", 2))
        fp_free_window(t, window);
    FP_CALL(MPI_Group_compare(of_window, of_comm, &likeness));
    FP_CALL(MPI_Group_rank(of_window, &rank));
    FP_CHECK(t, likeness == MPI_IDENT, "the window's group isn't its communicator's");
    fp_observe_int(t, "rank in the window's group", rank);
    FP_CALL(MPI_Group_free(&of_window));
    FP_CALL(MPI_Group_free(&of_comm));
}

/* Other tests take such a refusal for `unsupported`, so that it is reported only here. */
FP_TEST(windows, on_one_rank_as_on_several, "12.2", .cases = FP_FLAVOURS, .min_ranks = 2)
{
    fp_flavour flavour = fp_enumerate_flavour(t);
    if (!fp_has_flavour(t, flavour, fp_comm_of(MPI_COMM_WORLD)))
        return;
    fp_comm alone = fp_adopt_comm(t, fp_copy_comm(MPI_COMM_SELF, FP_BY_SPLIT));
    FP_CHECK(t, fp_can_make_window(flavour, alone.handle),
             "a window of flavour %s can be made on the world, but not on one of its ranks",
             fp_flavour_names[flavour]);
}

/* A library may leave out the state for synchronising along with the memory. */
FP_TEST(windows, epochs_without_memory, "12.2.1", .cases = 60)
{
    enum { EPOCHS = 2 };
    fp_sync sync = (fp_sync)fp_enumerate(t, FP_FLUSH);
    fp_window *window =
        fp_choose_window(t, fp_enumerate_flavour(t), fp_world_size(t) > 1 ? 2 : 1, FP_USES_LOCKS);
    if (!window)
        return;
    fp_param(t, "sync", fp_sync_names[sync]);
    FP_DESCRIBE(t, "no rank has any memory; %d idle %s epochs", EPOCHS, fp_sync_names[sync]);
    fp_open_window(t, window, 0);
    int target = (window->comm.rank + 1) % window->comm.size;

    for (int i = 0; i < EPOCHS; i++) {
        fp_begin_epoch_to(window, sync, target);
        fp_end_epoch_to(window, sync, target);
    }
    fp_free_window(t, window);
}

FP_TEST(windows, name, "7.8", .cases = 24)
{
    fp_window *window = fp_open_cells(t, 1, 1);
    if (!window)
        return;
    for (int i = 0; i < 2; i++) {
        char *name = fp_format(t, "halo %0*d", fp_draw(t, 40), window->comm.rank);
        FP_CALL(MPI_Win_set_name(window->handle, name));
        memset(name, '?', strlen(name));
        char kept[MPI_MAX_OBJECT_NAME] = "";
        int length = -1;
        FP_CALL(MPI_Win_get_name(window->handle, kept, &length));
        fp_observe_text(t, "name", kept);
        fp_observe_int(t, "the name's length", length);
    }
}

static struct {
    int calls, code;
    MPI_Win window;
} handled;

static void note_error(MPI_Win *window, int *code, ...)
{
    handled.calls++;
    handled.code = *code;
    handled.window = *window;
}

FP_TEST(windows, error_handler, "9.3.2", .cases = 24)
{
    fp_window *window = fp_open_cells(t, 1, 1);
    if (!window)
        return;
    MPI_Errhandler made, kept;
    FP_CALL(MPI_Win_create_errhandler(note_error, &made));
    FP_CALL(MPI_Win_set_errhandler(window->handle, made));
    FP_CALL(MPI_Win_get_errhandler(window->handle, &kept));
    /* The two handles needn't be equal, so the second shows what it is by being used. */
    FP_CALL(MPI_Win_set_errhandler(window->handle, MPI_ERRORS_RETURN));
    FP_CALL(MPI_Win_set_errhandler(window->handle, kept));
    FP_CALL(MPI_Errhandler_free(&kept));
    FP_CALL(MPI_Errhandler_free(&made));

    handled.calls = 0;
    FP_CALL(MPI_Win_call_errhandler(window->handle, MPI_ERR_RMA_CONFLICT));
    fp_observe_int(t, "calls of the handler", handled.calls);
    FP_CHECK(t, handled.code == MPI_ERR_RMA_CONFLICT && handled.window == window->handle,
             "the handler got another code or window than it was called with");
}

/* Unlike a communicator, a window doesn't inherit one. */
FP_TEST(windows, first_error_handler, "12.6.1", .cases = 16)
{
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    window->keeps_first_handler = true;
    fp_open_window(t, window, sizeof(int));
    MPI_Errhandler handler;
    FP_CALL(MPI_Win_get_errhandler(window->handle, &handler));
    FP_CHECK(t, handler == MPI_ERRORS_ARE_FATAL,
             "a new window's handler isn't MPI_ERRORS_ARE_FATAL");
    FP_CALL(MPI_Errhandler_free(&handler));
}

/* The ranks have made different numbers of windows and communicators, so a number that one of them
 * gives to this window means nothing to the others. */
FP_TEST(windows, after_unlike_pasts, "12.2", .cases = 24, .min_ranks = 2)
{
    enum { MOST_OWN = 3 };
    fp_flavour flavour = fp_enumerate_flavour(t);
    if (!fp_has_flavour(t, fp_use_flavour(t, FP_ALLOCATED), fp_comm_of(MPI_COMM_SELF)))
        return;
    fp_hold_many_comms(t);
    int own = (fp_draw(t, MOST_OWN) + fp_world_rank(t)) % MOST_OWN;
    fp_begin_aside(t, fp_draw_salt(t), 0);
    while (own-- > 0)
        fp_open_plain_cell(t, FP_ALLOCATED, fp_comm_of(MPI_COMM_SELF));
    fp_end_aside(t);

    fp_script *script = fp_begin_script(t, flavour);
    if (!script)
        return;
    fp_add_everyday_regions(script, 0, FP_TINY);
    fp_add_epoch(script, 0, fp_draw_sync(t, FP_ANY_SYNC), FP_PLAIN_CALLS);
    fp_run_script(script);
}

/* A window is ready once it is made, with whatever its memory held, however late its owner was. */
FP_TEST(windows, ready_at_once, "12.2.1", .cases = 160, .pairwise = true)
{
    fp_flavour flavour = fp_one_in(t, 2) ? FP_CREATED : (fp_flavour)fp_draw(t, FP_DYNAMIC);
    fp_window *window = fp_plan_cells_of(t, fp_use_flavour(t, flavour), 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_access_recipe recipe = {.op = MPI_SUM, .expected = -1, .is_local = comm.size == 1};
    unsigned calls = flavour == FP_CREATED && !fp_one_in(t, 4) ? FP_ANY_CALL : FP_PUTS;
    recipe.call = fp_draw_call(t, calls & fp_calls_under(sync));
    recipe.longest = fp_draw_longest(t);
    fp_access *access = fp_draw_access(t, recipe);
    /* A library may hold the first operations back until it has a connection. */
    int copies = flavour == FP_CREATED ? fp_choose_int(t, "operations", 1, 3) : 1;
    fp_access *all = fp_multiply_access(t, access, copies);
    if (copies > 1)
        FP_DESCRIBE(t, "  %d times", copies);
    int cells = copies * access->end;
    int *contents = fp_alloc_ints(t, cells), target = (comm.rank + 1) % comm.size;
    for (int i = 0; i < cells; i++)
        contents[i] = -1 - i * (comm.rank + 1);
    window->contents = flavour == FP_CREATED ? contents : NULL;

    fp_choose_late_rank(t, comm, 2);
    fp_open_window(t, window, (size_t)cells * sizeof(int));
    fp_accesses_in_an_epoch(t, all, copies, window, sync, target);

    fp_observe_cells(t, window, "cells",
                     window->contents || access->end == access->count ? cells : 1);
}

/* Two windows over one array, each used in its turn. */
FP_TEST(windows, overlapping, "12.2.1", .cases = 48, .pairwise = true)
{
    enum { CELLS = 24, SHIFT = 8 };
    fp_use_flavour(t, FP_CREATED);
    fp_window *whole = fp_choose_window(t, fp_enumerate_flavour(t), 1, 0);
    if (!whole || !fp_has_flavour(t, FP_CREATED, whole->comm))
        return;
    whole->style = FP_PLAIN_WINDOW;
    fp_open_zeroed_window(t, whole, CELLS * sizeof(int));
    fp_param(t, "windows", "overlapping");
    int first = fp_one_in(t, 3) ? 0 : SHIFT, found = 0;
    MPI_Aint bytes = (CELLS - SHIFT) * sizeof(int), *reported = NULL;
    MPI_Win part;
    FP_CALL(MPI_Win_create(fp_own_cells(whole) + first, bytes, sizeof(int), MPI_INFO_NULL,
                           whole->comm.handle, &part));
    FP_CALL(MPI_Win_get_attr(part, MPI_WIN_SIZE, &reported, &found));
    fp_observe_int(t, "the smaller window's MPI_WIN_SIZE", found ? *reported : -1);
    int target = (whole->comm.rank + 1) % whole->comm.size;
    for (int round = fp_choose_int(t, "rounds", 2, 6); round > 0; round--) {
        int cell = SHIFT + 2 * fp_draw(t, 2), value = 100 * round + whole->comm.rank, seen = -1;
        MPI_Win win = round % 2 ? part : whole->handle;
        MPI_Aint disp = round % 2 ? cell - first : fp_cell(whole, target, cell);
        FP_CALL(MPI_Win_fence(0, win));
        FP_CALL(MPI_Fetch_and_op(&value, &seen, MPI_INT, target, disp, MPI_SUM, win));
        FP_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
        fp_observe_int(t, "value fetched", seen);
    }
    FP_CALL(MPI_Win_free(&part));

    /* Whatever the library did to the memory for the one window, the other still needs. */
    FP_CALL(MPI_Win_fence(0, whole->handle));
    FP_CALL(MPI_Put(&whole->comm.size, 1, MPI_INT, target, fp_cell(whole, target, CELLS - 2), 1,
                    MPI_INT, whole->handle));
    FP_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, whole->handle));
    fp_observe_ints(t, "cells", fp_own_cells(whole), CELLS);
}

/* As when the unit is the size of a record or a page. */
FP_TEST(windows, large_displacement_units, "12.2.1", .cases = 64, .pairwise = true)
{
    enum { GRANULE = 5 << 13, GRANULES = 3 };
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    window->granule = GRANULE;
    fp_open_planned_cells(t, window, GRANULES * (GRANULE / (int)sizeof(int)));
    int target = (window->comm.rank + 1) % window->comm.size;
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_access *access = fp_draw_small_access(t, window, sync);
    access->first = fp_draw_between(t, 1, GRANULES - 1) * (GRANULE / (int)sizeof(int));
    FP_DESCRIBE(t, "counted from cell %d of the next rank", access->first);
    fp_number_cells(window, access->first + access->end);

    fp_access_in_an_epoch(t, access, window, sync, target);

    fp_observe_cells(t, window, "cells", access->first + access->end);
}
