/* Makes a collective call, in any of its forms, from one rank's arguments. */
#ifndef FP_COLL_CALLS_H
#define FP_COLL_CALLS_H

#include "collective.h"

/* Some libraries of MPI-3.1 have the persistent collectives too; the build probes for them. */
#if MPI_VERSION >= 4 && !defined(FP_HAS_PERSISTENT_COLLECTIVES)
#define FP_HAS_PERSISTENT_COLLECTIVES 1
#endif

typedef struct {
    void *buffer;
    MPI_Count count;
    MPI_Datatype type, *types;
    int *counts, *displacements;
    MPI_Count *counts_c;
    MPI_Aint *displacements_c;
} fp_side_arguments;

typedef struct {
    fp_side_arguments sides[FP_DIRECTIONS];
    fp_side_arguments reduced; /* a reduction's count or counts, and its type */
    MPI_Op op;
    int root;
    MPI_Comm comm;
    MPI_Info info; /* of a persistent call */
} fp_arguments;

/* Says so with fp_unsupported if the library lacks the forms. */
bool fp_has_forms(fp_case *t, bool persistent, bool large_count);

/* Yields the call's return code. `request` is left alone by the blocking form. */
int fp_try_collective(const fp_collective *call, const fp_arguments *arguments,
                      MPI_Request *request);

#endif
