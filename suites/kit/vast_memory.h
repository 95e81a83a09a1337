/* Memory for cases of gigabytes. */
#ifndef FP_VAST_MEMORY_H
#define FP_VAST_MEMORY_H

#include "test.h"

/* Collective on the world. False, and unsupported, if a rank's machine has less memory than such a
 * case may need, or less room for the files that windows are kept in. */
bool fp_has_vast_memory(fp_case *t, bool for_shared_files);

/* Zeroes that take memory only where they are written, and last as long as the case. */
void *fp_map_zeroes(fp_case *t, size_t bytes, bool will_be_filled);

#endif
