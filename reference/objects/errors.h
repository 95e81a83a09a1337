/* 9.4 and 9.5: error codes and classes. The library's own codes are their classes. */
#ifndef REF_ERRORS_H
#define REF_ERRORS_H

#include <stdarg.h>

/* Such as "MPI_ERR_ARG". */
const char *ref_error_name(int code);

/* Keeps the cause of an error that is being returned, for MPI_Error_string. */
void ref_error_remember(int code, const char *section, const char *format, va_list arguments);

/* The running rank's MPI_LASTUSEDCODE. */
const int *ref_last_used_code(void);

#endif
