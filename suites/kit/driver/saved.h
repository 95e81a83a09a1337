/* Observations that differed, kept in a file so that the reference can say how. */
#ifndef FP_SAVED_H
#define FP_SAVED_H

#include "case.h"

void fp_save_observations(const fp_case *t);

/* What the library observed in this case and role; empty if it saved nothing. */
const fp_log *fp_saved_observations(fp_case *t);

#endif
