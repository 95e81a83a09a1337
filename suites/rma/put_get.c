/* Puts and gets move exactly the elements that their datatypes name. */
#include "fencepost.h"

static void play(fp_case *t, fp_transfer_recipe recipe)
{
    if (!recipe.calls)
        recipe.calls = FP_PUTS | FP_GETS;
    recipe.pairing.basic = fp_choose_basic(t, FP_ANY_GROUP);
    fp_play_transfer(t, recipe);
}

FP_TEST(put_get, every_type, "12.3.1", .cases = 180, .pairwise = true)
{
    unsigned calls = fp_enumerate(t, 2) ? FP_GETS : FP_PUTS;
    fp_play_transfer(t, (fp_transfer_recipe){.calls = calls,
                                             .pairing.basic = fp_enumerate_basic(t, FP_ANY_GROUP),
                                             .most_bytes = FP_MEDIUM});
}

FP_TEST(put_get, derived_origin, "12.3.1", .cases = 110, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.most_bytes = FP_TINY, .derived = FP_ORIGIN});
}

FP_TEST(put_get, derived_target, "12.3.1", .cases = 110, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.most_bytes = FP_TINY, .derived = FP_TARGET});
}

FP_TEST(put_get, derived_both, "12.3.2", .cases = 120, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.most_bytes = FP_MEDIUM, .derived = FP_ALL_SIDES});
}

FP_TEST(put_get, records, "12.3.1", .cases = 100, .pairwise = true)
{
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_PUTS | FP_GETS,
                                             .most_bytes = FP_TINY,
                                             .maybe_derived = FP_ALL_SIDES});
}

FP_TEST(put_get, padded_records, "5.1.6", .cases = 48, .pairwise = true)
{
    if (fp_pad_records(t))
        fp_play_transfer(t,
                         (fp_transfer_recipe){.calls = FP_ONLY(FP_PUT) | FP_ONLY(FP_GET),
                                              .most_bytes = FP_TINY,
                                              .maybe_derived = fp_one_in(t, 3) ? 0 : FP_ALL_SIDES,
                                              .takes_turns = true});
}

/* Whether elements may be unaligned is an open question: github.com/mpi-forum/mpi-issues, 328. */
FP_TEST(put_get, packed_records, "5.1.6", .cases = 60, .advisory = true)
{
    fp_pack_records(t);
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_PUTS | FP_GETS, .most_bytes = FP_TINY});
}

/* A piece that is cut by bytes ends in the middle of a record, or of one of its members. */
FP_TEST(put_get, long_records, "12.3.1", .cases = 12, .pairwise = true, .enough_ranks = 3)
{
    unsigned calls = fp_enumerate(t, 2) ? FP_GETS : FP_PUTS;
    fp_play_transfer(t, (fp_transfer_recipe){.calls = calls, .layout = FP_LONG_PLAIN});
}

/* A fragment then ends within a record, and the next has to go on from there. */
FP_TEST(put_get, records_over_fragments, "5.1.6", .cases = 24, .min_ranks = 2, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(FP_PUT) | FP_ONLY(FP_GET), .takes_turns = true};
    recipe.units = fp_draw_between(t, 700, 1500) / fp_crowding(t) + 1;
    if (fp_enumerate(t, 3) == 0 || fp_pad_records(t))
        fp_play_transfer(t, recipe);
}

/* A library that goes by size and bounds takes these for one piece of memory. */
FP_TEST(put_get, shuffled_blocks, "5.1.11", .cases = 56, .pairwise = true)
{
    unsigned calls = fp_enumerate(t, 2) ? FP_GETS : FP_PUTS;
    unsigned side = fp_enumerate(t, 2) ? FP_TARGET : FP_ORIGIN;
    play(t, (fp_transfer_recipe){
                .calls = calls, .most_bytes = FP_TINY, .layout = FP_SHUFFLED, .derived = side});
}

/* Only the side that is written may not name an element twice. */
FP_TEST(put_get, repeated_source_blocks, "12.3.1", .cases = 168, .pairwise = true)
{
    bool gets = fp_enumerate(t, 2);
    play(t, (fp_transfer_recipe){.calls = gets ? FP_GETS : FP_PUTS,
                                 .most_bytes = FP_TINY,
                                 .layout = FP_REPEATING,
                                 .derived = gets ? FP_TARGET : FP_ORIGIN});
}

/* What a library has cached about a datatype must not outlive it. */
FP_TEST(put_get, types_come_and_go, "5.1.9", .cases = 60, .pairwise = true)
{
    play(t, (fp_transfer_recipe){
                .most_bytes = FP_TINY, .derived = FP_ALL_SIDES, .options = FP_FLEETING_TYPES});
}

/* As with a receive, the data only has to fit. */
FP_TEST(put_get, spare_room, "12.3.1", .cases = 90, .pairwise = true)
{
    unsigned sides = fp_one_in(t, 2) ? FP_ALL_SIDES : 0;
    play(t, (fp_transfer_recipe){
                .most_bytes = FP_TINY, .maybe_derived = sides, .has_spare_room = true});
}

/* As when a stencil works on the interior while it gets its halo. */
FP_TEST(put_get, gaps_in_use, "12.3.2", .cases = 36, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_GETS | FP_GET_ACCUMULATES,
                                 .most_bytes = FP_MEDIUM,
                                 .derived = FP_ORIGIN | FP_RESULT,
                                 .maybe_derived = FP_TARGET,
                                 .options = FP_BUSY_GAPS};
    recipe.pairing = fp_choose_everyday_pairing(t);
    fp_param(t, "option", "busy_gaps");
    fp_play_transfer(t, recipe);
}

FP_TEST(put_get, among_many_types, "12.3.1", .cases = 20, .pairwise = true)
{
    fp_hold_many_types(t);
    play(t, (fp_transfer_recipe){.most_bytes = FP_MEDIUM, .maybe_derived = FP_ALL_SIDES});
}

FP_TEST(put_get, from_bottom, "12.3.1", .cases = 40, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.most_bytes = FP_TINY,
                                 .maybe_derived = FP_ALL_SIDES,
                                 .options = FP_ABSOLUTE_ORIGINS});
}

FP_TEST(put_get, type_freed_while_pending, "5.1.9", .cases = 60, .pairwise = true)
{
    play(t, (fp_transfer_recipe){
                .most_bytes = FP_MEDIUM, .derived = FP_ALL_SIDES, .options = FP_EARLY_TYPE_FREE});
}

FP_TEST(put_get, megabytes, "12.3.1", .cases = 18, .pairwise = true)
{
    unsigned sides = fp_one_in(t, 2) ? FP_ALL_SIDES : 0;
    play(t, (fp_transfer_recipe){.most_bytes = FP_LARGE, .maybe_derived = sides});
}

/* The lengths at which a library stripes or pipelines. */
FP_TEST(put_get, long_arrays, "12.3.1", .cases = 24, .min_ranks = 2, .pairwise = true)
{
    play(t, (fp_transfer_recipe){.calls = FP_ONLY(FP_PUT) | FP_ONLY(FP_GET),
                                 .layout = FP_LONG_PLAIN,
                                 .takes_turns = true,
                                 .options = FP_THOROUGH});
}

FP_TEST(put_get, long_with_gaps, "12.3.1", .cases = 96, .pairwise = true, .enough_ranks = 3)
{
    unsigned calls = fp_enumerate(t, 2) ? FP_GETS : FP_PUTS;
    unsigned side = fp_enumerate(t, 2) ? FP_TARGET : FP_ORIGIN;
    play(t, (fp_transfer_recipe){.calls = calls, .layout = FP_LONG_GAPPED, .derived = side});
}

/* As for one field of an array of records: the sides have one count and size, but not one extent.
 */
FP_TEST(put_get, long_padded, "12.3.1", .cases = 12, .min_ranks = 2, .pairwise = true,
        .enough_ranks = 3)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(FP_PUT) | FP_ONLY(FP_GET),
                                 .layout = FP_SPACED,
                                 .spacing = FP_PADDED,
                                 .takes_turns = true,
                                 .options = FP_THOROUGH};
    recipe.derived = 1 + (unsigned)fp_enumerate(t, FP_ORIGIN | FP_TARGET);
    if (fp_one_in(t, 4)) {
        recipe.calls = FP_ONLY(FP_RPUT) | FP_ONLY(FP_RGET);
        recipe.syncs = FP_PASSIVE_SYNCS;
    }
    recipe.pairing.basic = fp_choose_basic(t, FP_COMPLEX);
    recipe.units = fp_draw_pipelined_elements(t, recipe.pairing.basic->extent);
    recipe.units *= fp_world_size(t) == 2 && !fp_one_in(t, 4) ? 4 : 1;
    fp_play_transfer(t, recipe);
}

/* Each block is longer than any fragment. */
FP_TEST(put_get, megabyte_blocks, "12.3.1", .cases = 2, .min_ranks = 2, .pairwise = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(FP_PUT) | FP_ONLY(FP_GET),
                                 .layout = FP_FOUR_BLOCKS,
                                 .shape = FP_VECTOR,
                                 .takes_turns = true,
                                 .options = FP_THOROUGH};
    recipe.derived = fp_enumerate(t, 2) ? FP_TARGET : FP_ORIGIN;
    recipe.pairing.basic = fp_find_basic(MPI_DOUBLE);
    fp_param_basic(t, recipe.pairing.basic);
    recipe.units =
        4 * ((1 << 20) / fp_crowding(t) / (int)sizeof(double) + fp_draw_between(t, 1, 99));
    fp_play_transfer(t, recipe);
}

/* Beyond the longest segments, whose length needn't suit a wide element. */
FP_TEST(put_get, ten_megabytes, "12.3.1", .cases = 8, .min_ranks = 2, .nightly = true)
{
    fp_transfer_recipe recipe = {.calls = FP_ONLY(fp_enumerate(t, 2) ? FP_GET : FP_PUT)};
    recipe.pairing.basic = fp_find_basic(fp_enumerate(t, 2) ? MPI_C_DOUBLE_COMPLEX : MPI_SHORT_INT);
    fp_param_basic(t, recipe.pairing.basic);
    recipe.units = (10 << 20) / fp_crowding(t) / (int)recipe.pairing.basic->extent + fp_draw(t, 99);
    fp_play_transfer(t, recipe);
}

/* An origin buffer is constant, which a library must allow for when it registers memory. */
FP_TEST(put_get, read_only_origin, "2.3", .cases = 64, .pairwise = true)
{
    static const fp_call calls[] = {FP_PUT,          FP_ACCUMULATE,       FP_GET_ACCUMULATE,
                                    FP_FETCH_AND_OP, FP_COMPARE_AND_SWAP, FP_RPUT,
                                    FP_RACCUMULATE,  FP_RGET_ACCUMULATE};
    fp_access_recipe recipe = {.call = calls[fp_enumerate(t, FP_LENGTH(calls))], .op = MPI_SUM};
    recipe.shortest = recipe.longest = 1 + fp_draw_elements(t, sizeof(int), FP_MEDIUM);
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    recipe.is_local = window->comm.size == 1;
    recipe.number = window->comm.rank % 1000;
    fp_access *access = fp_draw_access(t, recipe);
    FP_DESCRIBE(t, "from ints that can't be written, and after which nothing can be read");
    access->values =
        (int *)fp_read_only_copy(t, access->values, (size_t)access->span * sizeof(int));
    access->expected = (int *)fp_read_only_copy(t, access->expected, sizeof(int));
    fp_sync sync = fp_choose_sync(t, fp_syncs_for(recipe.call) & ~FP_ONLY(FP_FLUSH));
    fp_open_planned_cells(t, window, access->end + 1);

    fp_access_in_an_epoch(t, access, window, sync, (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cells", access->end + 1);
}

/* A vector whose stride is below its block length reads cells twice, and has no gaps. */
FP_TEST(put_get, sliding_source, "5.1.2", .cases = 24, .pairwise = true)
{
    fp_access_recipe recipe = {.has_dense_target = true, .has_dense_buffers = true};
    recipe.call = fp_enumerate(t, 2) ? FP_GET : FP_PUT;
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    int blocks = fp_draw_between(t, 2, 20), length = fp_draw_between(t, 2, 6);
    recipe.shortest = recipe.longest = blocks * length;
    recipe.is_local = window->comm.size == 1;
    fp_access *access = fp_sketch_access(t, recipe);
    fp_layout *source = recipe.call == FP_GET ? &access->target : &access->own;
    MPI_Aint stride = fp_draw_between(t, 1, length - 1) * source->type->extent;
    *source = (fp_layout){fp_strided_type(t, FP_VECTOR, source->type, blocks, length, stride), 1};
    fp_note_access(t, access, recipe);
    fp_param(t, "overlap", "sliding");
    if (recipe.call == FP_PUT)
        FP_DESCRIBE(t, "the origin is %s", fp_layout_text(t, *source));
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_open_planned_cells(t, window, access->end);
    fp_number_cells(window, access->end);

    fp_access_in_an_epoch(t, access, window, sync, (window->comm.rank + 1) % window->comm.size);

    fp_observe_cells(t, window, "cells", access->end);
}

/* A put moves its data as a message would, and a packed message may be received by type. */
FP_TEST(put_get, packed_origin, "5.2", .cases = 24, .pairwise = true)
{
    fp_window *window = fp_plan_cells(t, 1);
    if (!window)
        return;
    fp_comm comm = window->comm;
    fp_access_recipe recipe = {.call = FP_PUT, .shortest = 2, .is_local = comm.size == 1};
    recipe.longest = fp_draw_longest(t);
    const fp_access *access = fp_draw_access(t, recipe);
    FP_DESCRIBE(t, "from a buffer of MPI_PACKED");
    MPI_Datatype own = fp_handle(t, access->own.type);
    int room, bytes = 0, target = (comm.rank + 1) % comm.size;
    FP_CALL(MPI_Pack_size(access->own.count, own, comm.handle, &room));
    void *packed = fp_alloc(t, (size_t)room, 1);
    FP_CALL(MPI_Pack(access->values, access->own.count, own, packed, room, &bytes, comm.handle));
    fp_sync sync = fp_choose_sync_to_one(t);
    fp_open_planned_cells(t, window, access->end);

    fp_begin_epoch_to(window, sync, target);
    FP_CALL(MPI_Put(packed, bytes, MPI_PACKED, target, fp_cell(window, target, 0),
                    access->target.count, fp_handle(t, access->target.type), window->handle));
    fp_end_epoch_to(window, sync, target);

    fp_observe_cells(t, window, "cells", access->end);
}
