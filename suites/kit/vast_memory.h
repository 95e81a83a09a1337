/* Memory for cases of gigabytes. */
#ifndef FP_VAST_MEMORY_H
#define FP_VAST_MEMORY_H

#include "test.h"

/* Collective on the world. Waits until no other launch on rank 0's machine is in such a case.
 * False, and unsupported, if a rank has less memory than one may need, or less room for the
 * files that windows are kept in. */
bool fp_claim_vast_memory(fp_case *t, bool for_shared_files);

/* Zeroes that take memory only where they are written, and last as long as the case. */
void *fp_map_zeroes(fp_case *t, size_t bytes, bool will_be_filled);

#endif
