/* A test's expected observations: a digest for each case and rank, and each case's parameters.
 * docs/suite-binary.md gives the files. */
#ifndef FP_EXPECTATIONS_H
#define FP_EXPECTATIONS_H

#include "case.h"

#include <stdio.h>

typedef struct {
    FILE *digests;
    FILE *cases; /* on rank 0, when recording */
} fp_expectations;

/* Empties the test's files. One rank does this before any records. */
void fp_expectations_create(const fp_options *options, const fp_entry *entry);

fp_expectations fp_expectations_open(const fp_options *options, const fp_entry *entry, int rank);
void fp_expectations_close(fp_expectations *expectations);

void fp_expectations_record(const fp_expectations *expectations, const fp_case *t);
/* A case that was unsupported when it was recorded matches, and becomes unsupported. */
bool fp_expectations_match(const fp_expectations *expectations, fp_case *t);

#endif
