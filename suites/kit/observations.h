/* What a rank saw, to be compared with what it sees on the reference. Observe only what the
 * standard determines, and in an order that doesn't depend on the library's answers. */
#ifndef FP_OBSERVATIONS_H
#define FP_OBSERVATIONS_H

#include "buffers.h"

/* The elements, normalised, with the gaps between them and the guard bytes. */
void fp_observe(fp_case *t, const fp_buffer *buffer);
/* The gaps and guards of a buffer whose elements are undefined. */
void fp_observe_gaps(fp_case *t, const fp_buffer *buffer);

void fp_observe_int(fp_case *t, const char *name, long long value);
void fp_observe_ints(fp_case *t, const char *name, const int *values, int count);
/* For constants, whose values differ between libraries: observe their names. */
void fp_observe_text(fp_case *t, const char *name, const char *text);

/* After `reorder`: this rank is compared with the one that took the same role on the reference.
 * Call it before observing. The ranks' roles must be a permutation of the world's ranks. */
void fp_take_role(fp_case *t, int world_rank);

#endif
