/* What the layer keeps about each window, and the calls that make, query and free one. */
#ifndef FENCEPOST_FAULTS_WINDOWS_H
#define FENCEPOST_FAULTS_WINDOWS_H

#include "fault.h"

#include <mpi.h>

typedef enum { NO_EPOCH, FENCE_EPOCH, START_EPOCH, LOCK_EPOCH, LOCK_ALL_EPOCH } epoch_kind;

/* One rank's part of a window. */
typedef struct {
    MPI_Aint size, disp_unit, world_rank;
    int lock_type;        /* of the lock that this rank holds on it, or 0 */
    int latest_lock_type; /* of the latest lock that it took there, held or not */
    bool is_unchecked;    /* that lock had MPI_MODE_NOCHECK */
    bool was_unchecked;   /* this rank has locked it with MPI_MODE_NOCHECK */
    bool stays_unchecked; /* a fault has added that assertion, and so must go on adding it */
    bool has_no_locks;    /* it gave that hint at creation */
    bool asked_for_locks; /* it gave that hint as false */
} member;

typedef struct window {
    MPI_Win handle;
    MPI_Comm comm; /* that it was made on; MPI_COMM_NULL once the program has freed it */
    int flavour, rank, ranks;
    member *members;
    void *base;
    void *own_memory;       /* that a fault allocated in the library's place, or NULL */
    int older_windows;      /* how many this rank had open when it made this one */
    bool follows_a_free;    /* it had freed one by then, in the same case */
    int attached, detached; /* regions so far */
    void *latest_region;
    MPI_Aint latest_region_size;
    bool regions_descend; /* the latest is below the one before it */
    bool has_attributes;
    char ordering[32]; /* the hint accumulate_ordering, as it was given at creation */

    epoch_kind epoch, earlier_epoch;     /* the access epoch, and the latest one of another kind */
    int assertion;                       /* of the call that opened the epoch */
    int fence_assertion, post_assertion; /* of the latest of each */
    int fences, starts, posts, locks, flushes; /* calls so far */
    int own_local_flushes;                     /* of this rank, since any other synchronisation */
    int locks_held;
    bool has_unlocked;                 /* one rank of several, in this epoch */
    int exposed_to;                    /* the size of the latest post's group */
    int exposed_before;                /* and of the one before it */
    MPI_Group post_group, start_group; /* MPI_GROUP_NULL once the program has freed it */
    bool is_exposed;
    bool was_closed_by_test;     /* its latest exposure epoch */
    bool was_tested_in_vain;     /* in that epoch */
    int targets;                 /* the size of the latest start's group */
    int first_target;            /* in the latest start's group */
    bool targets_descend;        /* its second member has a lower rank than its first */
    bool started_unchecked;      /* some start has had MPI_MODE_NOCHECK */
    bool locked_all_unchecked;   /* some MPI_Win_lock_all has had it */
    bool skips_posts;            /* a fault has added that assertion, and so must go on adding it */
    long operations;             /* so far in this epoch */
    long recent_requests;        /* since the latest synchronisation */
    MPI_Request latest_request;  /* of this epoch, or MPI_REQUEST_NULL */
    MPI_Datatype gapless_origin; /* the latest derived type without gaps that was put */
    struct pending *pending, **pending_end;
    bool owes_wait;   /* the program was told that the exposure epoch had ended */
    bool owes_unlock; /* the library has had MPI_Win_lock_all in place of a fence */
    int owed_lock_type, owed_lock_rank; /* of a lock that the library hasn't had; else type 0 */
    struct window *next;
} window;

typedef enum {
    WIN_CREATE, /* of any flavour */
    WIN_FREE,
    WIN_ATTACH,
    WIN_DETACH,
    WIN_SHARED_QUERY,
    WIN_GET_ATTR,
    WIN_GET_GROUP,
} window_call_kind;

typedef struct window_call {
    window_call_kind kind;
    window *window; /* NULL before it is made */
    MPI_Win *handle;
    int flavour;
    void *base;
    MPI_Aint size;
    int disp_unit, rank, keyval;
    MPI_Info info;
    MPI_Comm comm;
    void *pointer_out; /* where the library stores an address */
    MPI_Aint *size_out;
    int *disp_unit_out, *flag_out;
    MPI_Group *group_out;
    int (*library)(const struct window_call *);
    bool done;
    int status;
} window_call;

bool creates(const window_call *c, int flavour);

void perform_window_call(window_call *c);

/* Ends the call without the library. It must be local, or be refused on every rank. */
void refuse_window_call(window_call *c, int error);

/* A `library` that stands in for an allocation, with memory that the fault has put in `base`. */
int create_instead(const window_call *c);

/* The head of the list of open windows, or NULL. */
window *newest_window(void);

/* NULL for a handle that isn't a window. */
window *find_window(MPI_Win handle);

/* NULL unless one of the requests is a window's latest. */
window *find_window_of_requests(int count, const MPI_Request *requests);

/* Whether a window of this rank has memory at that address. */
bool is_in_a_window(const void *address);

/* The rank that a member of the group has in the window. */
int rank_in_window(const window *w, MPI_Group group, int index);

bool is_passive(const window *w);
bool is_unused(const window *w); /* this rank has opened no epoch on it */
bool spans_world(const window *w);
bool is_newest(const window *w); /* of those that this rank has open */
bool may_be_locked(const window *w);

/* Whether MPI_Win_allocate_shared made it: libraries serve those with code of their own. */
bool is_shared(const window *w);

/* False if the hint isn't given. */
bool hint_is(MPI_Info info, const char *key, bool wanted);

/* Whether the library reports that value for one of the window's hints. */
bool reports_hint(const window *w, const char *key, const char *wanted);

/* One number that a fault keeps about one window. */
typedef struct {
    const window *about;
    uint64_t its_case;
    int value;
} memo;

void write_memo(memo *m, const window *w, int value);

/* To be asked at every synchronisation, since a new window may take a freed one's address. */
bool memo_applies(memo *m, const window *w);

/* Leaves the library's part of MPI_Win_free, and so its wait for the other ranks, until the next
 * barrier on MPI_COMM_WORLD, which calls finish_postponed_frees. */
void postpone_free(window_call *c);
void finish_postponed_frees(void);

#endif
