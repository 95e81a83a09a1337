/* Allocation for the library's own use. These never return NULL, even for no bytes: they end the
 * run with a message. Release with free. */
#ifndef REF_MEMORY_H
#define REF_MEMORY_H

#include <stdlib.h>

void *ref_allocate(size_t bytes) __attribute__((malloc, returns_nonnull));
void *ref_zeroed(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *ref_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *ref_duplicate(const void *memory, size_t bytes) __attribute__((returns_nonnull));
char *ref_duplicate_text(const char *text) __attribute__((returns_nonnull));

#endif
