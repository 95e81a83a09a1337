/* A read that races with a write may legally see what was there before. Showing it that, even when
 * the write has landed, makes a loop that polls go round again (polling.h). */
#ifndef REF_OLD_VALUES_H
#define REF_OLD_VALUES_H

#include "checking/shadow.h"

/* For a write, before it is made and kept in the line at `address`. */
void ref_old_values_save(ref_trace *trace, ref_line *line, uintptr_t address);

/* Whether the line has values for these bytes that the read could legally see. */
bool ref_old_values_known(const ref_access *read, ref_line *line, uint64_t bytes);

/* Puts them in memory, until the next call of ref_old_values_hide. */
void ref_old_values_show(const ref_line *line, uintptr_t address, uint64_t bytes);

extern size_t ref_old_values_shown;
void ref_old_values_restore(void);

/* Whatever may look at memory calls this first. */
static inline void ref_old_values_hide(void)
{
    if (__builtin_expect(ref_old_values_shown > 0, 0))
        ref_old_values_restore();
}

#endif
