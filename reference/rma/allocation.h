/* Memory that the library hands out (9.2), to MPI_Alloc_mem or to a window. It isn't zeroed. */
#ifndef REF_ALLOCATION_H
#define REF_ALLOCATION_H

#include "objects/info.h"

#include <stdbool.h>
#include <stddef.h>

/* The alignment that `info`, which may be NULL, asks for, or the default. */
size_t ref_allocation_alignment(const ref_info *info);

/* For a window. Raises MPI_ERR_NO_MEM. */
int ref_allocation_new(MPI_Aint size, size_t alignment, void **base);
void ref_allocation_free(void *base);

/* Whether the address is in any such memory. */
bool ref_allocation_holds(const void *address);

#endif
