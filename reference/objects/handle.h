/* A handle is a number that names a slot of one table, so a stale, foreign or made-up handle is
 * always recognised. Handles that are still open when the ranks end are reported as leaks. */
#ifndef REF_HANDLE_H
#define REF_HANDLE_H

#include "runtime/rank.h"

/* In the order of the null handles in mpi.h. */
typedef enum {
    REF_COMM = 1,
    REF_GROUP,
    REF_WIN,
    REF_REQUEST,
    REF_MESSAGE,
    REF_INFO,
    REF_ERRHANDLER,
    REF_OP,
    REF_DATATYPE
} ref_kind;

/* A new handle of the running rank. It holds no reference: that is the caller's business. */
void *ref_handle_open(ref_kind kind, void *object) __attribute__((returns_nonnull));
void ref_handle_close(const void *handle);

/* A suspended handle counts as freed, but keeps its number until it is closed. */
void ref_handle_suspend(const void *handle, bool suspended);

/* The object of an open handle of this rank; NULL for anything else, predefined handles too. */
void *ref_handle_find(ref_kind kind, const void *handle);

/* The same for any kind and rank, to explain a deadlock with. */
void *ref_handle_object(const void *handle);

/* Raises the kind's error class, saying whether the handle is null, freed or garbage. */
#define ref_bad_handle(kind, handle) ref_nonzero(ref_handle_reject(kind, handle))
int ref_handle_reject(ref_kind kind, const void *handle);

/* Calls `visit` for each open handle of every rank, with the call that made it. */
void ref_handles_visit(void (*visit)(ref_kind kind, void *object, ref_site made));

void ref_handles_report_leaks(void);

const char *ref_kind_name(ref_kind kind);

#endif
