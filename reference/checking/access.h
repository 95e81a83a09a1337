/* An access is one thing done to memory, which lasts from a start to an end. Two race if they
 * conflict and neither's end happens before the other's start. */
#ifndef REF_ACCESS_H
#define REF_ACCESS_H

#include "checking/clock.h"

typedef enum {
    REF_BY_PROGRAM, /* a load, a store or a function of the C library */
    REF_BY_CALL,    /* an MPI call, before it returns */
    REF_BY_USE,     /* a pending operation, to its own rank's buffer */
    REF_BY_REMOTE   /* an RMA operation, to its target */
} ref_accessor;

struct ref_access {
    int references;
    ref_accessor by;
    ref_effect effect;
    bool is_volatile, is_rma_buffer;
    bool was_step;  /* a read after which its rank wrote the same data for another (polling.h) */
    unsigned phase; /* of its rank, when it started */
    ref_site site;
    ref_moment end;
    ref_viewpoint start;
    ref_watched_window *window; /* of a remote access */
    ref_access *next;           /* in a list of ref_race_defer */
};

/* Starts now, on the running rank. The caller holds one reference. */
ref_access *ref_access_new(ref_accessor by, ref_effect effect, ref_site site);
void ref_access_destroy(ref_access *access);

static inline ref_access *ref_access_retain(ref_access *access)
{
    access->references++;
    return access;
}

static inline void ref_access_release(ref_access *access)
{
    if (--access->references == 0)
        ref_access_destroy(access);
}

/* The access has read what `write` wrote, so all that came before the write comes before its end.
 */
void ref_access_observe(ref_access *access, const ref_access *write);

/* Reports two accesses that race for the byte at `address`. */
_Noreturn void ref_report_race(const ref_access *earlier, const ref_access *later,
                               uintptr_t address, const char *section, const char *why);

#endif
