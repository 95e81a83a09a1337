/* Memory that isn't one array for the whole of a window's life. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "fencepost.h"

#include <string.h>
#include <sys/mman.h>

/* As with a list of I/O vectors: the parts are terabytes apart, so nothing may go by their span. */
FP_TEST(addresses, stack_and_heap_in_one_type, "5.1.12", .cases = 48, .pairwise = true)
{
    enum { PARTS = 2, LENGTH = 5, CELLS = PARTS * LENGTH };
    fp_call call = FP_PUT + fp_enumerate(t, FP_FETCH_AND_OP - FP_PUT);
    fp_window *window = fp_open_cells(t, 1, CELLS);
    if (!window)
        return;
    int on_stack[LENGTH], target = (window->comm.rank + 1) % window->comm.size;
    int first = fp_draw(t, PARTS), *parts[PARTS], *addends = fp_alloc_ints(t, CELLS);
    parts[first] = on_stack;
    parts[!first] = fp_alloc_ints(t, LENGTH);
    MPI_Aint addresses[PARTS], place = fp_cell(window, target, 0);
    for (int i = 0; i < CELLS; i++)
        parts[i / LENGTH][i % LENGTH] = addends[i] = 100 * (window->comm.rank + 1) + i;
    for (int i = 0; i < PARTS; i++)
        FP_CALL(MPI_Get_address(parts[i], &addresses[i]));
    MPI_Datatype both;
    FP_CALL(MPI_Type_create_hindexed_block(PARTS, LENGTH, addresses, MPI_INT, &both));
    FP_CALL(MPI_Type_commit(&both));
    fp_param(t, "call", fp_call_names[call]);
    fp_param(t, "address", "bottom");
    fp_param_basic(t, fp_find_basic(MPI_INT));
    FP_DESCRIBE(t, "%s, from MPI_BOTTOM with %d ints on the stack and as many on the heap",
                fp_call_names[call], LENGTH);
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_number_cells(window, CELLS);
    MPI_Win win = window->handle;

    fp_begin_epoch_to(window, sync, target);
    if (call == FP_PUT)
        FP_CALL(MPI_Put(MPI_BOTTOM, 1, both, target, place, CELLS, MPI_INT, win));
    else if (call == FP_GET)
        FP_CALL(MPI_Get(MPI_BOTTOM, 1, both, target, place, CELLS, MPI_INT, win));
    else if (call == FP_ACCUMULATE)
        FP_CALL(MPI_Accumulate(MPI_BOTTOM, 1, both, target, place, CELLS, MPI_INT, MPI_SUM, win));
    else
        FP_CALL(MPI_Get_accumulate(addends, CELLS, MPI_INT, MPI_BOTTOM, 1, both, target, place,
                                   CELLS, MPI_INT, MPI_SUM, win));
    fp_end_epoch_to(window, sync, target);

    FP_CALL(MPI_Type_free(&both));
    for (int i = 0; i < PARTS; i++)
        fp_observe_ints(t, "a part of the buffer", parts[i], LENGTH);
    fp_observe_cells(t, window, "cells", CELLS);
}

/* An index that fits an int may not once it is in bytes. Only the elements have memory. */
FP_TEST(addresses, gigabytes_from_the_base, "5.1.2", .cases = 24, .pairwise = true)
{
    enum { LENGTH = 5 };
    fp_access_recipe recipe = {
        .op = MPI_SUM, .shortest = LENGTH, .longest = LENGTH, .has_dense_buffers = true};
    recipe.call = FP_PUT + fp_enumerate(t, FP_FETCH_AND_OP - FP_PUT);
    fp_shape shape = fp_enumerate(t, 2) ? FP_INDEXED : FP_INDEXED_BLOCK;
    MPI_Aint distance = ((MPI_Aint)2 + fp_enumerate(t, 3)) << 30;
    if (!fp_place_buffers_far(t))
        return;
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 1);
    if (!window)
        return;
    recipe.is_local = window->comm.size == 1;
    fp_access *access = fp_draw_access(t, recipe), far = *access;
    fp_block *block = fp_alloc(t, 1, sizeof *block);
    *block = (fp_block){access->own.type, LENGTH, distance};
    fp_type outline = {.shape = shape, .child = block->type, .blocks = block, .block_count = 1};
    far.own = (fp_layout){fp_make_type(t, outline), 1};
    size_t bytes = LENGTH * sizeof(int);
    access->values = memcpy(fp_take_placed_memory(t, bytes), access->values, bytes);
    access->fetched = memcpy(fp_take_placed_memory(t, bytes), access->fetched, bytes);
    far.values = (int *)((char *)access->values - distance);
    far.fetched = (int *)((char *)access->fetched - distance);
    fp_param_layout(t, "origin", far.own);
    fp_param_layout(t, "result", far.own);
    FP_DESCRIBE(t, "but the buffers are given as %s", fp_layout_text(t, far.own));
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_open_planned_cells(t, window, access->end);
    fp_number_cells(window, access->end);
    int target = (window->comm.rank + 1) % window->comm.size;

    fp_begin_epoch_to(window, sync, target);
    fp_issue_access(t, &far, window, target);
    fp_end_epoch_to(window, sync, target);

    fp_observe_access(t, access);
    fp_observe_cells(t, window, "cells", access->end);
}

/* The stack is far from the heap, and a library may be unable to map or register it. */
FP_TEST(addresses, buffers_on_the_stack, "12.3", .cases = 48, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(fp_enumerate(t, FP_FETCH_AND_OP))};
    int bytes = 64 << 4 * fp_enumerate(t, 3);
    recipe.pairing = fp_choose_everyday_pairing(t);
    recipe.units = fp_draw_between(t, bytes, 2 * bytes) / (int)recipe.pairing.basic->extent;
    fp_place_buffers_on_the_stack(t);
    fp_play_transfer(t, recipe);
}

/* This memory is read-only and mapped from a file, so it can't be registered like any other. */
FP_TEST(addresses, constant_origin, "2.3", .cases = 22, .pairwise = true)
{
    enum { CONSTANTS = 3000 };
    static const int constants[CONSTANTS] = {1, 2, 3, [CONSTANTS / 2] = 4, [CONSTANTS - 1] = 5};
    fp_access_recipe recipe = {.op = MPI_SUM, .has_dense_buffers = true};
    recipe.call = (fp_call)fp_enumerate(t, FP_CALLS);
    recipe.call = FP_ONLY(recipe.call) & FP_GETS ? FP_PUT : recipe.call;
    fp_window *window = fp_plan_cells_of(t, fp_choose_flavour(t), 1);
    if (!window)
        return;
    recipe.longest = fp_one_in(t, 2) ? CONSTANTS : 40;
    recipe.is_local = window->comm.size == 1;
    fp_access *access = fp_draw_access(t, recipe);
    FP_DESCRIBE(t, "from the program's constants");
    access->values = (int *)constants;
    fp_sync sync = fp_choose_sync(t, fp_syncs_for(recipe.call) & ~FP_ONLY(FP_FLUSH));
    fp_open_planned_cells(t, window, access->end);
    fp_number_cells(window, access->end);

    fp_access_in_an_epoch(t, access, window, sync, (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cells", access->end);
}

/* The first cells of the first column of a matrix of 4 GiB or more. */
static fp_layout make_corner(fp_case *t, int rows, int columns)
{
    fp_type outline = {.shape = FP_SUBARRAY, .axis_count = 2};
    outline.child = fp_basic_type(t, fp_find_basic(MPI_INT));
    outline.axes[0] = (fp_axis){(1 << 29) + fp_draw(t, 2) * (1 << 28), rows, 0, rows, 1};
    outline.axes[1] = (fp_axis){columns, 1, 0, 1, 1};
    return (fp_layout){fp_make_type(t, outline), 1};
}

/* Only the elements have to exist, but the type's extent doesn't fit in 32 bits. */
FP_TEST(addresses, corner_of_a_vast_array, "5.1.3", .cases = 32, .pairwise = true)
{
    fp_access_recipe recipe = {.shortest = 2, .longest = 40, .has_gaps = true};
    recipe.call = fp_enumerate(t, 2) ? FP_GET : FP_PUT;
    recipe.has_gapped_buffers = true;
    bool is_at_target = fp_enumerate(t, 2);
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    recipe.is_local = window->comm.size == 1;
    fp_access *access = fp_sketch_access(t, recipe);
    fp_layout *side = is_at_target ? &access->target : &access->own;
    *side = make_corner(t, access->count, (int)(side->type->stride / (MPI_Aint)sizeof(int)));
    fp_note_access(t, access, recipe);
    if (!is_at_target)
        FP_DESCRIBE(t, "the origin is %s", fp_layout_text(t, *side));
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_open_planned_cells(t, window, access->end);
    fp_number_cells(window, access->end);

    fp_access_in_an_epoch(t, access, window, sync, (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cells", access->end);
}

/* One epoch goes back and forth between pieces that are far apart. */
FP_TEST(addresses, pieces_on_stack_and_heap, "12.2.4", .cases = 30, .pairwise = true)
{
    enum { PIECES = 2, TURNS = 2 };
    fp_call call = (fp_call)fp_enumerate(t, FP_CALLS);
    fp_window *window = fp_plan_cells_of(t, fp_use_flavour(t, FP_DYNAMIC), 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int on_stack[TURNS] = {0}, target = (comm.rank + 1) % comm.size;
    fp_open_planned_cells(t, window, TURNS);
    FP_CALL(MPI_Win_attach(window->handle, on_stack, sizeof on_stack));
    fp_window stack = *window;
    stack.memory = (unsigned char *)on_stack;
    fp_announce_memory(t, &stack);
    fp_number_cells(&stack, TURNS);
    fp_sync sync = fp_choose_sync(t, fp_syncs_for(call) & ~FP_ONLY(FP_FLUSH));
    FP_DESCRIBE(t, "in turn on that memory and on a piece of the stack:");
    fp_access *accesses[PIECES * TURNS];

    fp_begin_epoch_to(window, sync, target);
    for (int i = 0; i < PIECES * TURNS; i++) {
        accesses[i] = fp_draw_access(t, (fp_access_recipe){.call = call,
                                                           .op = MPI_SUM,
                                                           .covered = i / PIECES,
                                                           .number = i,
                                                           .is_local = comm.size == 1});
        fp_issue_access(t, accesses[i], i % PIECES ? &stack : window, target);
    }
    fp_end_epoch_to(window, sync, target);

    for (int i = 0; i < PIECES * TURNS; i++) {
        fp_await_access(accesses[i]);
        fp_observe_access(t, accesses[i]);
    }
    fp_observe_cells(t, window, "cells", TURNS);
    fp_observe_cells(t, &stack, "cells on the stack", TURNS);
    FP_CALL(MPI_Win_detach(window->handle, on_stack));
}

enum { MAPPED_INTS = 33 << 10 };

static int *map_pages(void *place)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0);
    void *pages = mmap(place, MAPPED_INTS * sizeof(int), PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED)
        fp_abort("can't map %d ints", MAPPED_INTS);
    return pages;
}

static void unmap_pages(void *pages)
{
    munmap(pages, MAPPED_INTS * sizeof(int));
}

/* As after a free and a malloc: what a library registered or mapped for the address is stale. */
FP_TEST(addresses, new_pages_at_an_old_address, "12.2.4", .cases = 12, .pairwise = true)
{
    enum { ROUNDS = 3 };
    fp_access_recipe recipe = {.op = MPI_SUM, .shortest = MAPPED_INTS, .longest = MAPPED_INTS};
    recipe.call = FP_PUT + fp_enumerate(t, FP_FETCH_AND_OP - FP_PUT);
    int *piece = map_pages(NULL), *buffer = map_pages(NULL);
    fp_defer(t, unmap_pages, piece);
    fp_defer(t, unmap_pages, buffer);
    fp_window *window = fp_choose_window(t, fp_use_flavour(t, FP_DYNAMIC), 1,
                                         FP_USES_LOCKS | FP_USES_UNEQUAL_SIZES);
    if (!window)
        return;
    fp_comm comm = window->comm;
    fp_open_window(t, window, 0);
    window->memory = (unsigned char *)piece;
    fp_announce_memory(t, window);
    recipe.is_local = comm.size == 1;
    fp_access *access = fp_draw_access(t, recipe);
    *(recipe.call == FP_GET ? &access->fetched : &access->values) = buffer;
    fp_sync sync = fp_choose_sync_to_one(t);
    FP_DESCRIBE(t, "%d times, with the origin buffer and the attached piece mapped anew between",
                ROUNDS);

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < MAPPED_INTS; i++)
            piece[i] = -(buffer[i] = i + ROUNDS * comm.rank + round) / 2;
        FP_CALL(MPI_Win_attach(window->handle, piece, MAPPED_INTS * sizeof(int)));
        fp_lock_own(window);
        fp_unlock_own(window);
        FP_CALL(MPI_Barrier(comm.handle));
        fp_access_in_an_epoch(t, access, window, sync, (comm.rank + 1) % comm.size);
        fp_observe_cells(t, window, "the piece", MAPPED_INTS);
        FP_CALL(MPI_Win_detach(window->handle, piece));
        map_pages(piece);
        map_pages(buffer);
    }
}

/* The same for windows that are made one after another, with equal arguments. */
FP_TEST(addresses, new_window_at_an_old_address, "12.2.1", .cases = 8, .min_ranks = 2,
        .pairwise = true)
{
    enum { ROUNDS = 2 };
    fp_access_recipe recipe = {.op = MPI_SUM, .covered = MAPPED_INTS - 1};
    recipe.call = FP_PUT + fp_enumerate(t, FP_FETCH_AND_OP - FP_PUT);
    int *pages = map_pages(NULL);
    fp_defer(t, unmap_pages, pages);
    fp_window *window = fp_choose_window(t, fp_use_flavour(t, FP_CREATED), 2, 0);
    if (!window)
        return;
    fp_comm comm = window->comm;
    fp_access *access = fp_draw_access(t, recipe);
    fp_choose_sync(t, FP_ONLY(FP_FENCE));
    FP_DESCRIBE(t, "on %d windows in turn, whose memory is mapped anew between", ROUNDS);
    for (int i = 0; i < FP_DISP_UNITS; i++)
        window->disp_units[i] = 1;

    for (int round = 0; round < ROUNDS; round++) {
        pages[recipe.covered] = ROUNDS * comm.rank + round + 1;
        FP_CALL(MPI_Win_create(pages, MAPPED_INTS * sizeof(int), 1, MPI_INFO_NULL, comm.handle,
                               &window->handle));
        fp_access_in_an_epoch(t, access, window, FP_FENCE, (comm.rank + 1) % comm.size);
        fp_observe_ints(t, "the last cell", &pages[recipe.covered], 1);
        fp_free_window(t, window);
        map_pages(pages);
    }
}
