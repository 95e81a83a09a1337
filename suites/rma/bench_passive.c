/* Passive-target operations when the target is contended, or busy outside the library. */
#include "timing/windows.h"

#include <sched.h>

typedef struct {
    const fp_timed_window *window;
    int counter_rank;
    MPI_Aint counter;
    int latest; /* the counter's value, as last seen */
    long additions;
    bool target_computes;
} counting;

static void fetch_and_add(void *state)
{
    static const int one = 1;
    counting *a = state;
    FP_TIMED(MPI_Fetch_and_op(&one, &a->latest, MPI_INT, a->counter_rank, a->counter, MPI_SUM,
                              a->window->handle));
    FP_TIMED(MPI_Win_flush(a->counter_rank, a->window->handle));
    a->additions++;
}

/* One attempt, which another rank may beat. */
static void try_swap(void *state)
{
    counting *a = state;
    int expected = a->latest, next = expected + 1;
    FP_TIMED(MPI_Compare_and_swap(&next, &expected, &a->latest, MPI_INT, a->counter_rank,
                                  a->counter, a->window->handle));
    FP_TIMED(MPI_Win_flush(a->counter_rank, a->window->handle));
    if (a->latest == expected) {
        a->latest = next;
        a->additions++;
    }
}

static void add_under_lock(void *state)
{
    static const int one = 1;
    counting *a = state;
    MPI_Win win = a->window->handle;
    FP_TIMED(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, a->counter_rank, 0, win));
    FP_TIMED(
        MPI_Accumulate(&one, 1, MPI_INT, a->counter_rank, a->counter, 1, MPI_INT, MPI_SUM, win));
    FP_TIMED(MPI_Win_unlock(a->counter_rank, win));
    a->additions++;
}

/* Long beside an operation that needs no help, so the two can't be confused. */
enum { COMPUTE_NS = 1000000, TURN_NS = 20000, HEAD_START_NS = 20000 };

/* Yields now and then, or a progress thread with no core of its own would never get a turn. */
static void compute_outside_library(void)
{
    for (int spent = 0; spent < COMPUTE_NS; spent += TURN_NS) {
        fp_compute(TURN_NS);
        sched_yield();
    }
}

static void add_beside_target(void *state)
{
    counting *a = state;
    fp_pause();
    FP_TIMED(MPI_Barrier(MPI_COMM_WORLD));
    if (a->window->is_target && a->target_computes)
        compute_outside_library();
    if (a->window->is_origin)
        fp_compute(HEAD_START_NS);
    fp_resume();
    if (a->window->is_origin)
        add_under_lock(a);
}

typedef struct {
    const char *name;
    void (*step)(void *state);
    bool needs_epoch;
} contest;

static const contest contests[] = {
    {"fetch_and_op", fetch_and_add, true},
    {"compare_and_swap", try_swap, true},
    {"lock", add_under_lock, false},
};

/* The counter is the last rank's first element. */
static void time_counter(fp_case *t, const fp_point *point)
{
    const contest *way = point->row;
    const fp_timed_window *window = fp_open_timed_window(t, point->settings[0].number, 1, false);
    if (!window)
        return;
    counting a = {window, fp_world_size(t) - 1, window->peer_start,
                  .target_computes = point->settings[1].number};
    FP_CALL(MPI_Bcast(&a.counter, 1, MPI_AINT, 0, MPI_COMM_WORLD));

    if (way->needs_epoch)
        FP_CALL(MPI_Win_lock_all(0, window->handle));
    fp_time(way->step, &a);
    if (way->needs_epoch)
        FP_CALL(MPI_Win_unlock_all(window->handle));

    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, &a.additions, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD));
    int counter = fp_read_window(t, window)[0];
    if (window->is_target)
        fp_check_element(t, "counter", 0, fp_datum(window->rank, 0) + a.additions, counter);
}

FP_BENCHMARKS(passive)
{
    static const contest alone = {"progress", add_beside_target, false};
    for (fp_flavour flavour = 0; flavour < FP_FLAVOURS; flavour++) {
        fp_point point = {.body = time_counter,
                          .bytes = sizeof(int),
                          .settings = {fp_flavour_setting(flavour)},
                          .min_ranks = 2,
                          .standard = flavour == FP_ALLOCATED};
        for (int i = 0; i < FP_LENGTH(contests); i++) {
            point.row = &contests[i];
            fp_add_point(point, "rma/%s_contended", contests[i].name);
        }
        point.row = &alone;
        point.standard = flavour == FP_ALLOCATED || flavour == FP_CREATED;
        for (int computes = 0; computes < 2; computes++) {
            point.settings[1] =
                (fp_setting){"target", computes ? "computing" : "waiting", .number = computes};
            fp_add_point(point, "rma/progress");
        }
    }
}
