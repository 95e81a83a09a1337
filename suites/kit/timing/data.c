#include "benchmark.h"

#include <stdlib.h>
#include <string.h>

int *fp_zeros(fp_case *t, long count)
{
    /* Copying speed depends on alignment, which malloc would leave to what ran before. */
    size_t bytes = (size_t)(count ? count : 1) * sizeof(int);
    void *memory;
    if (posix_memalign(&memory, FP_PAGE_BYTES, bytes) != 0)
        fp_abort("out of memory for %zu bytes", bytes);
    fp_defer(t, free, memory);
    return memset(memory, 0, bytes);
}

int *fp_data(fp_case *t, int rank, long count)
{
    int *data = fp_zeros(t, count);
    for (long i = 0; i < count; i++)
        data[i] = fp_datum(rank, i);
    return data;
}
