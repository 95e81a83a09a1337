/* The memory of windows, and the rules that are about a window as a whole. */
#ifndef REF_WATCH_H
#define REF_WATCH_H

#include "checking/shadow.h"

enum { REF_MIRRORED_GETS = 8 };

typedef struct {
    ref_access *get;
    uintptr_t start, end;
} ref_mirrored_get;

struct ref_watched_window {
    int owner;      /* in MPI_COMM_WORLD */
    uint8_t serial; /* tells it from the windows made just before and after; never 0 */
    bool separate, shared;
    ref_site latest_store;
    ref_mirrored_get gets[REF_MIRRORED_GETS]; /* its owner's latest, for polling.h */
    unsigned next_get;

    /* In the separate model: */
    ref_viewpoint refreshed; /* the latest call that brought updates to the private copy */
    uint32_t *published;     /* the ticks of the calls that took stores to the public one */
    size_t published_count, published_capacity;
    bool has_unpublished;
    ref_access *pending_store; /* the latest use that writes to the window */
};

struct ref_watch {
    ref_watched_window *window;
    uintptr_t start, end;
    ref_site freed; /* its name is NULL until then */

    /* In the separate model, where these conflict wherever they are: */
    ref_access *store;    /* the latest */
    ref_access **updates; /* each origin's latest since that */
    size_t update_count;
};

/* Any watch that holds the address, or NULL. */
const ref_watch *ref_watch_at(uintptr_t address);

/* What kinds of window a range within one page is in. */
typedef struct {
    bool any, shared;
} ref_watchers;

/* For each local access, before its lines are looked at. */
ref_watchers ref_watch_note_local(const ref_page *page, ref_access *access, uintptr_t start,
                                  uintptr_t end);
void ref_watch_note_remote(ref_watch *watch, ref_access *access, uintptr_t address);

/* Whether a local write has reached the public copy before the remote access starts. */
bool ref_watch_published_before(const ref_access *store, const ref_access *remote);

#endif
