/* Cases given as lists of choices, and the account of what each drew: docs/suite-binary.md. */
#ifndef FP_CHOICE_LISTS_H
#define FP_CHOICE_LISTS_H

#include "case.h"

#include <stdio.h>

/* Reads the next line of the --choices file, and seeds the case from it. */
void fp_read_choices(fp_case *t, FILE *file);
/* Writes the `drawn` record, and frees the lists. */
void fp_finish_choices(fp_case *t, uint64_t calls);

#endif
