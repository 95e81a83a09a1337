/* Windows for benchmarks: any flavour, and one table of synchronisation modes.
 *
 * The first rank is the origin and the last its target, so that a run on two nodes crosses the
 * network. With `both_ways`, each is the other's target.
 */
#ifndef FP_TIMING_WINDOWS_H
#define FP_TIMING_WINDOWS_H

#include "../rma/flavours.h"
#include "benchmark.h"

typedef struct {
    MPI_Win handle;
    fp_flavour flavour;
    void *base;
    MPI_Aint bytes;
    int *memory; /* the elements, from the first page boundary in the window */
    long count;
    int rank, peer;
    bool is_origin, is_target;
    MPI_Aint peer_start; /* the displacement of the peer's first element; the unit is a byte */
    MPI_Group peer_group;
} fp_timed_window;

/* `open` and `close` surround all steps, and `begin` and `end` each one. Any may be NULL. After
 * `end`, the step's operations are complete at the origin, and ordered before the next step's. */
typedef struct {
    const char *name;
    void (*open)(const fp_timed_window *), (*close)(const fp_timed_window *);
    void (*begin)(const fp_timed_window *), (*end)(const fp_timed_window *);
    bool passive;
} fp_sync_mode;

typedef enum {
    FP_SYNC_FLUSH,
    FP_SYNC_FLUSH_ALL,
    FP_SYNC_LOCK,
    FP_SYNC_LOCK_SHARED,
    FP_SYNC_LOCK_ALL,
    FP_SYNC_FENCE,
    FP_SYNC_PSCW,
    FP_SYNC_MODES
} fp_sync;

extern const fp_sync_mode fp_sync_modes[FP_SYNC_MODES];

/* The parameters `sync` and `flavour`. The first has its mode as its row. */
fp_setting fp_sync_setting(fp_sync sync);
fp_setting fp_flavour_setting(fp_flavour flavour);

/* A window of `count` ints on each rank, which hold that rank's data; freed when the point ends.
 * NULL if the flavour is unsupported. */
fp_timed_window *fp_open_timed_window(fp_case *t, fp_flavour flavour, long count, bool both_ways);

/* The creating and freeing calls alone, on a window whose flavour, base and bytes are set. */
int fp_create_window_handle(fp_timed_window *window);
void fp_free_window_handle(fp_timed_window *window);

/* Times epochs in which each origin calls `issue`, and yields their number. */
long fp_time_epochs(const fp_timed_window *window, const fp_sync_mode *sync,
                    void (*issue)(void *state), void *state);

/* Copies the rank's memory out, or in (NULL for the rank's data). All ranks call these, with no
 * epoch open. */
const int *fp_read_window(fp_case *t, const fp_timed_window *window);
void fp_write_window(const fp_timed_window *window, const void *contents);

#endif
