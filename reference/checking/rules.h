/* Which accesses to the same bytes may be concurrent (12.3 and 12.7). */
#ifndef REF_RULES_H
#define REF_RULES_H

#include "checking/shadow.h"

/* Checks an access to a range against the earlier ones, and keeps it for the later ones. `basic`
 * is the type of an accumulate's elements, and otherwise unused. */
void ref_rules_apply(ref_access *access, uintptr_t start, size_t bytes, const ref_type *basic);

/* Whether a line's trace is known, from `view`, to be done with those bytes: its access has ended,
 * or a read that has ended saw what it wrote. */
bool ref_trace_is_over(ref_line *line, unsigned index, uint64_t bytes, const ref_viewpoint *view);

#endif
