/* The info keys of a window (12.2.1 and 12.2.3). Unknown keys and values are ignored. */
#ifndef REF_HINTS_H
#define REF_HINTS_H

#include "objects/info.h"

#include <stdbool.h>

/* All zero for the defaults. */
typedef struct {
    bool no_locks, same_op, same_size, same_disp_unit, noncontiguous;
    unsigned unordered; /* a bit for each of rar, raw, war and waw that isn't asked for */
} ref_window_hints;

enum { REF_NO_ORDERING = 15 };

/* Changes those that `info`, which may be NULL, names. */
void ref_hints_read(const ref_info *info, ref_window_hints *hints);

#endif
