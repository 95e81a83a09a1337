/* The suite binary's command line: docs/suite-binary.md. */
#ifndef FP_OPTIONS_H
#define FP_OPTIONS_H

#include <stdint.h>

typedef enum { FP_MODE_LIST, FP_MODE_RECORD, FP_MODE_CHECK, FP_MODE_EXPLAIN } fp_mode;

typedef struct {
    fp_mode mode;
    const char *folder; /* the mode's argument */
    const char *out;
    const char *plan;    /* NULL to run the profile */
    const char *choices; /* a line for each of the plan's cases, or NULL */
    const char *profile;
    const char *only; /* with a profile: a prefix of test ids */
    uint64_t seed;
    int np;
} fp_options;

fp_options fp_parse_options(int argc, char **argv);

#endif
