/* An origin needn't wait to open its epoch, but its operations wait until the target has. */
#include "fencepost.h"

typedef enum { FENCE, FENCE_AFTER_NOTHING, POST, OPENINGS } opening;

/* Only after the origin has had time to reach the cells. */
static void store_late(const fp_window *window, int count, int first_value)
{
    fp_linger_in_mpi();
    for (int i = 0; i < count; i++)
        fp_own_cells(window)[i] = first_value + i;
}

FP_TEST(exposure, access_waits_for_the_target, "12.5", .cases = 144, .min_ranks = 2,
        .pairwise = true)
{
    enum { STORED = 2 };
    static const char *const names[OPENINGS] = {"fence", "fence_after_nothing", "post"};
    opening way = (opening)fp_enumerate_name(t, "opening", names, OPENINGS);
    fp_access_recipe recipe = {.op = MPI_SUM, .expected = STORED};
    recipe.call = FP_PUT + fp_enumerate(t, FP_CALLS - FP_PUT);
    bool has_history = fp_enumerate(t, 2);
    fp_window *window = fp_plan_cells(t, 2);
    if (!window)
        return;
    const int *order = fp_draw_permutation(t, window->comm.size);
    int target = order[0], origin = order[1], rank = window->comm.rank;
    FP_DESCRIBE(t, "rank %d is late, stores, and opens its window by %s; from rank %d:", target,
                names[way], origin);
    recipe.longest = fp_draw_longest(t);
    fp_access *access = fp_draw_access(t, recipe);
    fp_open_planned_cells(t, window, access->end);
    if (has_history)
        fp_give_history(t, window, target);
    fp_sync sync = way == POST ? FP_PSCW : FP_FENCE;
    fp_param(t, "sync", fp_sync_names[sync]);
    int assertion = way == FENCE_AFTER_NOTHING ? MPI_MODE_NOPRECEDE : 0;
    if (sync == FP_FENCE && fp_choose_flag(t, "asserts_no_put", 2) &&
        (rank != target || recipe.call == FP_GET))
        assertion |= MPI_MODE_NOPUT;

    if (rank == target)
        store_late(window, access->end, STORED);
    if (sync == FP_FENCE)
        FP_CALL(MPI_Win_fence(assertion, window->handle));
    else
        fp_begin_open_epoch(window, sync);
    if (rank == origin)
        fp_issue_access(t, access, window, target);
    fp_end_open_epoch(window, sync);

    fp_observe_access(t, access);
    fp_observe_ints(t, "cells", fp_own_cells(window), access->end);
}

/* With more ranks than cores, the origin might otherwise be later still than the target. */
static void await_origin(const fp_window *window, int origin, int target)
{
    if (window->comm.rank == origin)
        FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, target, 0, window->comm.handle));
    else if (window->comm.rank == target)
        FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, origin, 0, window->comm.handle, MPI_STATUS_IGNORE));
}

/* One origin goes from target to target. A post counts only for the rank and the epoch it is from.
 */
FP_TEST(exposure, each_start_waits_for_its_post, "12.5.2", .cases = 24, .min_ranks = 2)
{
    enum { EPOCHS = 4, CALLS = FP_CALLS - FP_PUT };
    fp_window *window = fp_open_cells(t, fp_several_ranks(t), CALLS);
    if (!window)
        return;
    int origin = fp_draw(t, window->comm.size), rank = window->comm.rank;
    int calls = fp_one_in(t, 4) ? 1 : CALLS; /* a lone one may travel with the end of its epoch */
    const int *order = fp_draw_permutation(t, CALLS);
    fp_param(t, "sync", fp_sync_names[FP_PSCW]);
    bool keeps_step = !fp_one_in(t, 3);
    fp_param(t, "post", keeps_step ? "in_step" : "may_be_early");

    for (int epoch = 1; epoch <= EPOCHS; epoch++) {
        int target = fp_draw(t, window->comm.size);
        FP_DESCRIBE(t, "rank %d is late, stores, and posts; from rank %d:", target, origin);
        fp_access *accesses[CALLS];
        for (int i = 0; i < calls; i++)
            accesses[i] = fp_draw_access(t, (fp_access_recipe){.call = FP_PUT + order[i],
                                                               .op = MPI_SUM,
                                                               .covered = i,
                                                               .number = epoch,
                                                               .expected = 10 * epoch + i,
                                                               .is_local = target == origin});
        if (keeps_step && target != origin)
            await_origin(window, origin, target);
        if (rank == target) {
            store_late(window, calls, 10 * epoch);
            fp_post_to(window, origin);
        }
        if (rank == origin) {
            fp_start_on(window, target);
            for (int i = 0; i < calls; i++)
                fp_issue_access(t, accesses[i], window, target);
            FP_CALL(MPI_Win_complete(window->handle));
            for (int i = 0; i < calls; i++)
                fp_observe_access(t, accesses[i]);
        }
        if (rank == target) {
            FP_CALL(MPI_Win_wait(window->handle));
            fp_observe_ints(t, "cells", fp_own_cells(window), calls);
        }
        if (keeps_step)
            FP_CALL(MPI_Barrier(window->comm.handle));
    }
}

/* The two windows have the same ranks, and the target has long since posted the other one. */
FP_TEST(exposure, post_counts_only_for_its_window, "12.5.2", .cases = 12, .min_ranks = 2,
        .pairwise = true)
{
    enum { ORIGIN, TARGET };
    fp_window *window = fp_open_cells(t, 2, FP_SMALL_CELLS);
    fp_window *other = window ? fp_open_second_window(t, window) : NULL;
    if (!other)
        return;
    fp_param(t, "sync", fp_sync_names[FP_PSCW]);
    FP_DESCRIBE(t, "inside an access epoch on the second window, to rank 1, which is late, stores, "
                   "and posts:");
    fp_access *access = fp_draw_small_access(t, window, FP_PSCW);

    if (window->comm.rank == ORIGIN) {
        fp_start_on(other, TARGET);
        fp_start_on(window, TARGET);
        fp_issue_access(t, access, window, TARGET);
        FP_CALL(MPI_Win_complete(window->handle));
        FP_CALL(MPI_Win_complete(other->handle));
        fp_observe_access(t, access);
    } else if (window->comm.rank == TARGET) {
        fp_post_to(other, ORIGIN);
        store_late(window, FP_SMALL_CELLS, 10);
        fp_post_to(window, ORIGIN);
        FP_CALL(MPI_Win_wait(window->handle));
        fp_observe_ints(t, "cells", fp_own_cells(window), FP_SMALL_CELLS);
        FP_CALL(MPI_Win_wait(other->handle));
    }
}

/* A rank's access and exposure epochs each have their own assertions. */
FP_TEST(exposure, unchecked_the_other_way, "12.5.5", .cases = 24, .min_ranks = 2, .pairwise = true)
{
    enum { STORED = 2 };
    fp_access_recipe recipe = {.op = MPI_SUM, .expected = STORED};
    recipe.call = FP_PUT + fp_enumerate(t, FP_CALLS - FP_PUT);
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    const int *order = fp_draw_permutation(t, window->comm.size);
    int target = order[0], origin = order[1], rank = window->comm.rank;
    fp_param(t, "sync", fp_sync_names[FP_PSCW]);
    fp_param(t, "handshake", "no_check");
    FP_DESCRIBE(t, "rank %d has posted to rank %d with MPI_MODE_NOCHECK", origin, target);
    FP_DESCRIBE(t, "rank %d is late, stores, and posts without; from rank %d:", target, origin);
    fp_access *access = fp_draw_access(t, recipe);
    MPI_Group peer = fp_group_of_one(window, rank == origin ? target : origin);

    if (rank == origin)
        FP_CALL(MPI_Win_post(peer, MPI_MODE_NOCHECK, window->handle));
    FP_CALL(MPI_Barrier(window->comm.handle));
    if (rank == origin) {
        fp_start_on(window, target);
        fp_issue_access(t, access, window, target);
    } else if (rank == target) {
        store_late(window, 1, STORED);
        fp_post_to(window, origin);
        FP_CALL(MPI_Win_start(peer, MPI_MODE_NOCHECK, window->handle));
    }
    if (rank == origin || rank == target) {
        FP_CALL(MPI_Win_complete(window->handle));
        FP_CALL(MPI_Win_wait(window->handle));
    }

    FP_CALL(MPI_Group_free(&peer));
    fp_observe_access(t, access);
    fp_observe_ints(t, "cell", fp_own_cells(window), 1);
}
