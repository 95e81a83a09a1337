/* The program's own accesses, as the compiler's instrumentation and the wrappers of the C library
 * report them. */
#ifndef REF_PROGRAM_H
#define REF_PROGRAM_H

#include "checking/old_values.h"

enum { REF_READS = 1, REF_WRITES = 2, REF_VOLATILE = 4, REF_ATOMIC = 8 };

void ref_program_check(uintptr_t address, size_t bytes, int manner, const char *name,
                       const void *pc);

/* To be called before the access is made. It may switch ranks. */
static inline void ref_program_access(const volatile void *address, size_t bytes, int manner,
                                      const char *name, const void *pc)
{
    uintptr_t start = (uintptr_t)address;
    bool one_page = start % (1 << REF_PAGE_BITS) + bytes <= 1 << REF_PAGE_BITS;
    if (__builtin_expect(ref_page_find(start) || !one_page || ref_old_values_shown > 0, 0))
        ref_program_check(start, bytes, manner, name, pc);
}

#endif
