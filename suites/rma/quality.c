/* What users count on and the standard doesn't promise. All of this is advisory. */
#include "fencepost.h"

#include <time.h>

static void live_once(fp_case *t, fp_window *window)
{
    enum { CELLS = 16 << 10 };
    int target = (window->comm.rank + 1) % window->comm.size;
    window->style = FP_PLAIN_WINDOW;
    fp_open_zeroed_window(t, window, CELLS * sizeof(int));
    FP_CALL(MPI_Win_lock_all(0, window->handle));
    fp_fetch_and_op(window, target, 0, MPI_SUM, 1);
    FP_CALL(MPI_Win_unlock_all(window->handle));
    fp_free_window(t, window);
    fp_release_memory(window);
}

/* A leak shows in every span of cycles; a pool that fills, or a heap that grows, doesn't. */
FP_TEST(quality, windows_leak_nothing, "12.2.5", .cases = 4, .advisory = true)
{
    enum { SPANS = 3, CYCLES = 30, LEAK_KIBIBYTES = 32 * CYCLES };
    fp_flavour flavour = fp_enumerate_flavour(t);
    fp_window *window = fp_plan_window(t, flavour, fp_comm_of(MPI_COMM_WORLD), FP_USES_LOCKS);
    if (!window)
        return;
    bool leaks_memory = true, leaks_files = true;
    for (int span = 0; span < SPANS; span++) {
        fp_holdings before = fp_measure_holdings();
        for (int cycle = 0; cycle < CYCLES; cycle++)
            live_once(t, window);
        fp_holdings after = fp_measure_holdings();
        leaks_memory &= after.kibibytes - before.kibibytes > LEAK_KIBIBYTES;
        leaks_files &= after.files - before.files > CYCLES / 2;
    }
    FP_CHECK(t, !leaks_memory, "each freed window of 64 KiB leaves over 32 KiB behind");
    FP_CHECK(t, !leaks_files, "freed windows leave open files behind");
}

/* The target stays out of MPI. The best of a few tries counts, as the machine may be busy. */
FP_TEST(quality, progress_without_target, "12.7.3", .cases = 4, .min_ranks = 2, .advisory = true)
{
    enum { TRIES = 3, ABSENCE_MILLISECONDS = 40 };
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    int was_prompt = false;
    for (int try = 0; try < TRIES && !was_prompt; try++) {
        FP_CALL(MPI_Barrier(window->comm.handle));
        if (window->comm.rank == 1) {
            nanosleep(&(struct timespec){.tv_nsec = ABSENCE_MILLISECONDS * 1000000L}, NULL);
        } else if (window->comm.rank == 0) {
            fp_linger();
            double start = MPI_Wtime();
            FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window->handle));
            fp_fetch_and_op(window, 1, 0, MPI_SUM, 1);
            FP_CALL(MPI_Win_unlock(1, window->handle));
            was_prompt = MPI_Wtime() - start < ABSENCE_MILLISECONDS / 2000.0;
        }
        FP_CALL(MPI_Bcast(&was_prompt, 1, MPI_INT, 0, window->comm.handle));
    }
    FP_CHECK(t, was_prompt || window->comm.rank != 0,
             "a passive-target epoch waited until its target called MPI again");
}

/* Whether compare-and-swap is atomic with other operations on its cell is unsettled. */
FP_TEST(quality, compare_and_swap_beside_sums, "12.7.1", .cases = 12, .min_ranks = 2,
        .advisory = true)
{
    fp_window *window = fp_open_cells(t, 2, 1);
    if (!window)
        return;
    int rounds = fp_choose_rounds(t, window->comm.size, 200), guess = 0;
    FP_CALL(MPI_Win_lock_all(0, window->handle));
    for (int round = 0; round < rounds; round++) {
        if (window->comm.rank % 2) {
            fp_fetch_and_op(window, 0, 0, MPI_SUM, 1);
            continue;
        }
        for (int found; (found = fp_compare_and_swap(window, 0, 0, guess, guess + 1)) != guess;)
            guess = found;
        guess++;
    }
    FP_CALL(MPI_Win_unlock_all(window->handle));
    fp_observe_cells(t, window, "counter", 1);
}
