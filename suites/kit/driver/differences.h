/* Puts into words how a library's buffer differs from the reference's. */
#ifndef FP_DIFFERENCES_H
#define FP_DIFFERENCES_H

#include "../buffers.h"

/* The three are normalised copies of the buffer's memory, and the last two differ. */
const char *fp_buffer_difference(fp_case *t, const fp_buffer *buffer, const unsigned char *before,
                                 const unsigned char *expected, const unsigned char *got);

#endif
