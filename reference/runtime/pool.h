/* Spare objects of one size, for those that every communication call makes and drops. */
#ifndef REF_POOL_H
#define REF_POOL_H

#include "runtime/memory.h"

/* Starts all zero. */
typedef struct ref_pool {
    struct ref_pool *next;
} ref_pool;

static inline void *ref_pool_take(ref_pool *pool, size_t bytes)
{
    ref_pool *spare = pool->next;
    if (!spare)
        return ref_allocate(bytes);
    pool->next = spare->next;
    return spare;
}

static inline void ref_pool_give(ref_pool *pool, void *object)
{
#ifdef __SANITIZE_ADDRESS__ /* reuse would hide a use after free */
    (void)pool;
    free(object);
#else
    __builtin_memcpy(object, pool, sizeof *pool);
    pool->next = object;
#endif
}

#endif
