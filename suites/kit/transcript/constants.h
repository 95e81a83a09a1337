/* The names of predefined numbers and handles, whose values differ between libraries. */
#ifndef FP_TRANSCRIPT_CONSTANTS_H
#define FP_TRANSCRIPT_CONSTANTS_H

#include <stdint.h>

/* NULL if the family has no such member. A handle's family is its C type. */
const char *fp_constant_name(const char *family, intptr_t value);
/* As in `MPI_MODE_NOPUT | MPI_MODE_NOSTORE`, in quotes. */
void fp_write_assertion(int assertion);

#endif
