/* What one-sided communication tells the race checker, besides race_hooks.h. Callers test
 * ref_options.races first. None of these switches ranks. */
#ifndef REF_WINDOW_HOOKS_H
#define REF_WINDOW_HOOKS_H

#include "checking/race_hooks.h"

/* A point in one rank's history. */
typedef struct {
    int rank;
    uint32_t tick;
} ref_moment;

/* What that rank of the world is doing now. Others learn of it through its next release. */
ref_moment ref_race_now(int rank);

/* Whether all in `clock`, which may be NULL, happens before what the running rank does next. */
bool ref_race_knows(const ref_clock *clock);

/* As ref_race_acquire, for a lock: a loop that polls may take one in every round. */
void ref_race_acquire_lock(const ref_clock *clock);

/* One rank's part of a window, which that rank opens, and one range of memory in it. */
typedef struct ref_watched_window ref_watched_window;
typedef struct ref_watch ref_watch;

ref_watched_window *ref_race_open_window(bool separate, bool shared);
void ref_race_close_window(ref_watched_window *window);
ref_watch *ref_race_watch(ref_watched_window *window, void *base, size_t bytes);
void ref_race_unwatch(ref_watch *watch);

/* Rules 5 and 6 of 12.7: the owner's stores reach the public copy; updates reach the private. */
void ref_race_publish(ref_watched_window *window);
void ref_race_refresh(ref_watched_window *window);

/* The owner's latest store to the window since this was last called; its name is NULL if none. */
ref_site ref_race_take_store(ref_watched_window *window);

/* The program gives memory back, by the call at `site`. */
void ref_race_free(void *base, size_t bytes, ref_site site);

/* Whether that has happened to a watched range. */
bool ref_race_was_freed(const ref_watch *watch);

/* What an operation does at its target. */
typedef struct {
    MPI_Op op; /* MPI_OP_NULL for put, get and compare-and-swap */
    size_t bytes;
    bool reads, writes, atomic;
    bool passive;
    bool ordered;      /* among one origin's accumulates (12.7.2) */
    bool same_op_only; /* accumulate_ops is same_op */
} ref_effect;

typedef struct ref_access ref_access;

/* The current call issues an operation. The result lasts until it is completed or confirmed. */
ref_access *ref_race_issue(ref_effect effect);

/* For a passive-target put or get: what its target range would be in its origin's own window. */
void ref_race_note_mirror(ref_access *access, ref_watched_window *own, uintptr_t start,
                          uintptr_t end);

/* The operation can't reach its target before `clock`, which may be NULL. */
void ref_race_delay(ref_access *access, const ref_clock *clock);

/* Before the operation reads or writes each run of its target; and when it has done so. */
void ref_race_touch(ref_access *access, ref_watch *watch, char *address, size_t bytes,
                    const ref_type *basic);
void ref_race_touched(void);

/* A reading operation has given its result to its origin. */
void ref_race_complete(ref_access *access, ref_moment moment);

/* Keeps an applied update in a list, which starts NULL, until all in it complete at the target. */
void ref_race_defer(ref_access **list, ref_access *access);
void ref_race_confirm(ref_access **list, ref_moment moment);

/* As in race_hooks.h, for the first `bytes` of the data. Any rank may end them. */
ref_buffer_use *ref_race_begin_rma_use(ref_buffer buffer, size_t bytes, bool writes);
void ref_race_end_use_at(ref_buffer_use *use, ref_moment moment);

#endif
