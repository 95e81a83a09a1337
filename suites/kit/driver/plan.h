/* Which cases a launch runs, in order. */
#ifndef FP_PLAN_H
#define FP_PLAN_H

#include "options.h"
#include "registry.h"

typedef struct {
    const fp_entry *entry;
    long first, count;
    bool save;
} fp_range;

typedef struct {
    fp_range *ranges; /* the caller frees them */
    size_t length, capacity;
} fp_plan;

fp_plan fp_make_plan(const fp_options *options);

#endif
