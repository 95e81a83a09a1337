/* Post, start, complete and wait or test, between groups that change from epoch to epoch. */
#include "fencepost.h"

static void play(fp_case *t, fp_epochs_recipe recipe)
{
    recipe.syncs = FP_ONLY(FP_PSCW);
    fp_play_epochs(t, recipe);
}

FP_TEST(pscw, many_epochs, "12.5.2", .cases = 120)
{
    play(t, (fp_epochs_recipe){.most_epochs = 15});
}

FP_TEST(pscw, empty_epochs, "12.5.2", .cases = 60)
{
    play(t, (fp_epochs_recipe){.most_epochs = 8, .has_empty_epochs = true});
}

FP_TEST(pscw, assertions, "12.5.5", .cases = 80)
{
    play(t, (fp_epochs_recipe){.most_epochs = 5, .options = FP_MANY_ASSERTIONS});
}

FP_TEST(pscw, two_windows, "12.5.2", .cases = 60, .pairwise = true)
{
    play(t, (fp_epochs_recipe){.most_epochs = 5, .windows = 2, .options = FP_OFTEN_LATE});
}

FP_TEST(pscw, null_targets, "12.3", .cases = 40, .pairwise = true)
{
    play(t, (fp_epochs_recipe){.options = FP_NULL_TARGETS});
}

FP_TEST(pscw, longer_transfers, "12.5.2", .cases = 60, .pairwise = true)
{
    play(t, (fp_epochs_recipe){.most_bytes = FP_MEDIUM});
}

static MPI_Group group_of(fp_case *t, const fp_window *window, int first, int count)
{
    int *ranks = fp_alloc_ints(t, count);
    for (int i = 0; i < count; i++)
        ranks[i] = first + i;
    MPI_Group all, group;
    FP_CALL(MPI_Win_get_group(window->handle, &all));
    FP_CALL(MPI_Group_incl(all, count, ranks, &group));
    FP_CALL(MPI_Group_free(&all));
    return group;
}

static void post(fp_case *t, const fp_window *window, int first, int count)
{
    MPI_Group origins = group_of(t, window, first, count);
    FP_CALL(MPI_Win_post(origins, 0, window->handle));
    FP_CALL(MPI_Group_free(&origins));
}

static void start_and_put(const fp_window *window, int target, int cell, const int *value)
{
    fp_start_on(window, target);
    FP_CALL(MPI_Put(value, 1, MPI_INT, target, fp_cell(window, target, cell), 1, MPI_INT,
                    window->handle));
}

/* The last origin completes only once the target has told it that MPI_Win_test said no. */
FP_TEST(pscw, test_returns_at_once, "12.5.2", .cases = 24, .min_ranks = 2)
{
    enum { MOST_ORIGINS = 3 };
    fp_window *window = fp_open_cells(t, 2, MOST_ORIGINS);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int origins =
        fp_choose_int(t, "origins", 1, comm.size < MOST_ORIGINS ? comm.size : MOST_ORIGINS);
    int target = comm.size - 1, slow = fp_draw(t, origins < comm.size ? origins : origins - 1);
    int value = comm.rank + 1, is_over = 0;
    FP_DESCRIBE(t, "rank %d is exposed to the first %d, and tests before rank %d completes", target,
                origins, slow);

    if (comm.rank == target)
        post(t, window, 0, origins);
    if (comm.rank < origins) {
        start_and_put(window, target, comm.rank, &value);
        if (comm.rank == slow)
            FP_CALL(MPI_Recv(NULL, 0, MPI_BYTE, target, 0, comm.handle, MPI_STATUS_IGNORE));
        FP_CALL(MPI_Win_complete(window->handle));
    }
    if (comm.rank == target) {
        fp_linger();
        FP_CALL(MPI_Win_test(window->handle, &is_over));
        FP_CALL(MPI_Send(NULL, 0, MPI_BYTE, slow, 0, comm.handle));
        if (FP_CHECK(t, !is_over, "MPI_Win_test ended the epoch before rank %d had", slow))
            FP_CALL(MPI_Win_wait(window->handle));
    }

    fp_observe_cells(t, window, "cells", MOST_ORIGINS);
}

static void test_in_vain(fp_case *t, const fp_window *window, bool *is_exposed)
{
    int is_over = 0;
    if (*is_exposed)
        FP_CALL(MPI_Win_test(window->handle, &is_over));
    *is_exposed &= FP_CHECK(t, !is_over, "MPI_Win_test ended the epoch before its origin had");
}

/* Nobody completes before the barrier, so MPI_Win_test says no until then. */
FP_TEST(pscw, vain_tests_change_nothing, "12.5.2", .cases = 32)
{
    enum { AFTER_POST = 1, AFTER_START = 2, AFTER_ACCESS = 4, ANYWHERE = 7 };
    int places = 1 + fp_enumerate(t, ANYWHERE);
    fp_window *window = fp_open_cells(t, 1, FP_SMALL_CELLS);
    if (!window)
        return;
    fp_comm comm = window->comm;
    int target = (comm.rank + 1) % comm.size;
    fp_param(t, "sync", fp_sync_names[FP_PSCW]);
    FP_DESCRIBE(t, "a ring: post%s, start%s, operation%s, barrier, complete, wait",
                places & AFTER_POST ? ", test" : "", places & AFTER_START ? ", test" : "",
                places & AFTER_ACCESS ? ", test" : "");

    for (int epochs = fp_choose_int(t, "epochs", 1, 3); epochs > 0; epochs--) {
        fp_access *access = fp_draw_small_access(t, window, FP_PSCW);
        bool is_exposed = true;
        post(t, window, (comm.rank + comm.size - 1) % comm.size, 1);
        if (places & AFTER_POST)
            test_in_vain(t, window, &is_exposed);
        fp_start_on(window, target);
        if (places & AFTER_START)
            test_in_vain(t, window, &is_exposed);
        fp_issue_access(t, access, window, target);
        if (places & AFTER_ACCESS)
            test_in_vain(t, window, &is_exposed);
        FP_CALL(MPI_Barrier(comm.handle));
        FP_CALL(MPI_Win_complete(window->handle));
        if (is_exposed)
            FP_CALL(MPI_Win_wait(window->handle));
        fp_observe_access(t, access);
        fp_observe_ints(t, "cells", fp_own_cells(window), FP_SMALL_CELLS);
    }
}

/* Each rank is exposed to the one before and accesses the next. Nothing ties its two epochs. */
FP_TEST(pscw, epochs_in_any_order, "12.5.2", .cases = 48, .min_ranks = 2)
{
    /* Post, wait, start and complete. */
    static const char *const orders[] = {"pwsc", "scpw", "spcw", "spwc", "pswc", "pscw"};
    const char *order = orders[fp_enumerate_name(t, "order", orders, FP_LENGTH(orders))];
    fp_window *window = fp_open_cells(t, 2, FP_SMALL_CELLS);
    if (!window)
        return;
    int rank = window->comm.rank;
    bool is_target = rank > 0, is_origin = rank + 1 < window->comm.size;
    fp_param(t, "sync", fp_sync_names[FP_PSCW]);
    FP_DESCRIBE(t, "a chain of ranks, with post, wait, start and complete in the order %s", order);

    for (int epochs = fp_choose_int(t, "epochs", 1, 3); epochs > 0; epochs--) {
        fp_access *access = fp_draw_small_access(t, window, FP_PSCW);
        for (const char *call = order; *call; call++) {
            if (*call == 'p' && is_target) {
                post(t, window, rank - 1, 1);
            } else if (*call == 'w' && is_target) {
                FP_CALL(MPI_Win_wait(window->handle));
                fp_observe_ints(t, "cells", fp_own_cells(window), FP_SMALL_CELLS);
            } else if (*call == 's' && is_origin) {
                fp_start_on(window, rank + 1);
                fp_issue_access(t, access, window, rank + 1);
            } else if (*call == 'c' && is_origin) {
                FP_CALL(MPI_Win_complete(window->handle));
                fp_observe_access(t, access);
            }
        }
    }
}

/* Rank 0 is exposed once, while it goes through several access epochs; rank 1 the other way round.
 */
FP_TEST(pscw, one_epoch_spans_several, "12.5.2", .cases = 24, .min_ranks = 2, .pairwise = true)
{
    fp_window *window = fp_open_cells(t, 2, FP_SMALL_CELLS);
    if (!window)
        return;
    int rank = window->comm.rank, epochs = fp_choose_int(t, "epochs", 2, 4);
    fp_param(t, "sync", fp_sync_names[FP_PSCW]);
    FP_DESCRIBE(t, "rank 1 does the first of these in one epoch; meanwhile rank 0 does each other "
                   "in one of its own");
    fp_access *lasting = fp_draw_small_access(t, window, FP_PSCW);

    if (rank == 0) {
        fp_post_to(window, 1);
    } else if (rank == 1) {
        fp_start_on(window, 0);
        fp_issue_access(t, lasting, window, 0);
    }
    for (int epoch = 0; epoch < epochs; epoch++) {
        fp_access *access = fp_draw_small_access(t, window, FP_PSCW);
        if (rank == 0) {
            fp_start_on(window, 1);
            fp_issue_access(t, access, window, 1);
            FP_CALL(MPI_Win_complete(window->handle));
            fp_observe_access(t, access);
        } else if (rank == 1) {
            fp_post_to(window, 0);
            FP_CALL(MPI_Win_wait(window->handle));
            fp_observe_ints(t, "cells", fp_own_cells(window), FP_SMALL_CELLS);
        }
    }
    if (rank == 0)
        FP_CALL(MPI_Win_wait(window->handle));
    else if (rank == 1)
        FP_CALL(MPI_Win_complete(window->handle));

    fp_observe_access(t, lasting);
    fp_observe_cells(t, window, "cells", FP_SMALL_CELLS);
}

/* One of the window's ranks, as a group that owes nothing to the window. */
static MPI_Group group_from_the_world(const fp_window *window, int rank, bool by_exclusion)
{
    MPI_Group members, world, others, group;
    int world_rank = -1;
    FP_CALL(MPI_Comm_group(window->comm.handle, &members));
    FP_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    FP_CALL(MPI_Group_translate_ranks(members, 1, &rank, world, &world_rank));
    if (by_exclusion) {
        FP_CALL(MPI_Group_excl(world, 1, &world_rank, &others));
        FP_CALL(MPI_Group_difference(world, others, &group));
        FP_CALL(MPI_Group_free(&others));
    } else {
        FP_CALL(MPI_Group_incl(world, 1, &world_rank, &group));
    }
    FP_CALL(MPI_Group_free(&world));
    FP_CALL(MPI_Group_free(&members));
    return group;
}

/* A group names processes, whatever their ranks in the communicator that it came from. These are
 * kept from one epoch to the next, and used on two windows whose ranks differ. */
FP_TEST(pscw, groups_from_the_world, "12.5.2", .cases = 40, .min_ranks = 2)
{
    enum { EPOCHS = 3 };
    fp_window *windows[2] = {fp_open_cells(t, 2, 1)};
    if (!windows[0])
        return;
    fp_comm comm = windows[0]->comm;
    MPI_Comm reversed;
    FP_CALL(MPI_Comm_split(comm.handle, 0, -comm.rank, &reversed));
    windows[1] = fp_open_plain_cell(t, windows[0]->flavour, fp_adopt_comm(t, reversed));
    bool by_exclusion = fp_choose_flag(t, "by_exclusion", 3);
    int next = (comm.rank + 1) % comm.size, previous = (comm.rank + comm.size - 1) % comm.size;
    MPI_Group targets = group_from_the_world(windows[0], next, by_exclusion);
    MPI_Group origins = group_from_the_world(windows[0], previous, by_exclusion);

    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        const fp_window *window = windows[epoch % 2];
        int target = epoch % 2 ? comm.size - 1 - next : next,
            value = EPOCHS * comm.rank + epoch + 1;
        FP_CALL(MPI_Win_post(origins, 0, window->handle));
        FP_CALL(MPI_Win_start(targets, 0, window->handle));
        FP_CALL(MPI_Put(&value, 1, MPI_INT, target, fp_cell(window, target, 0), 1, MPI_INT,
                        window->handle));
        FP_CALL(MPI_Win_complete(window->handle));
        FP_CALL(MPI_Win_wait(window->handle));
        fp_observe_int(t, "the value from the rank before", *fp_own_cells(window));
    }

    FP_CALL(MPI_Group_free(&targets));
    FP_CALL(MPI_Group_free(&origins));
}
