/* fencepost-transcript is the suite, built on the reference, with each rank writing down what its
 * last case does: its MPI calls, its stores, and where it looks. The harness makes a standalone
 * program of that, so no test needs a printer of its own. docs/suite-binary.md gives the file. */
#ifndef FP_TRANSCRIPT_H
#define FP_TRANSCRIPT_H

#include <stdio.h>

/* This rank's transcript; NULL outside a case. */
extern FILE *fp_transcript;

#endif
