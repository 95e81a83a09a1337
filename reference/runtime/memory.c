#include "runtime/memory.h"

#include "runtime/report.h"

#include <string.h>

static void *checked(void *memory, size_t count, size_t size)
{
    if (!memory)
        ref_refuse("out of memory: the reference needed %.0f more bytes",
                   (double)count * (double)size);
    return memory;
}

void *ref_allocate(size_t bytes)
{
    return checked(malloc(bytes ? bytes : 1), bytes, 1);
}

void *ref_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1), count, size);
}

void *ref_resize(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size ? size : 1), count, size);
}

void *ref_duplicate(const void *memory, size_t bytes)
{
    void *copy = ref_allocate(bytes);
    return bytes ? memcpy(copy, memory, bytes) : copy;
}

char *ref_duplicate_text(const char *text)
{
    return ref_duplicate(text, strlen(text) + 1);
}
