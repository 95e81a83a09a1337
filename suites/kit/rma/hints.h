/* Info hints for windows (MPI-4.1 12.2). */
#ifndef FP_HINTS_H
#define FP_HINTS_H

#include "windows.h"

/* Mostly MPI_INFO_NULL; otherwise a new object with hints that are true of the window. */
MPI_Info fp_choose_hints(fp_case *t, const fp_window *window);

#endif
