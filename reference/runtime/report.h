/* Diagnostics. A report reads:
 *
 *   fencepost: error: RULE (MPI-4.1 §SECTION): TEXT
 *     rank 0: MPI_Put at prog.c:12
 *     rank 1: MPI_Win_fence at prog.c:20: NOTE
 *     replay: mpiexec -n 2 --schedule 3 ./prog
 *
 * Notes come first: ref_note keeps a line for the next ref_fail, ref_fatal or ref_warn. */
#ifndef REF_REPORT_H
#define REF_REPORT_H

#include "runtime/rank.h"

#include <stdarg.h>

#define REF_PRINTF(position) __attribute__((cold, format(printf, position, (position) + 1)))

enum { REF_EXIT_FINDING = 1, REF_EXIT_USAGE = 2 };

/* Names a rank that is involved, with file and line. */
void ref_note(ref_site site, const char *format, ...) REF_PRINTF(2);
void ref_note_site(ref_site site);

/* An error of the current call, whose site it adds; the class's name stands as the rule. It goes to
 * the error handler, and if that returns, evaluates to the code that the call should return. */
#define ref_fail(...) ref_nonzero(ref_raise(__VA_ARGS__))
int ref_raise(int error_class, const char *section, const char *format, ...) REF_PRINTF(3);

/* Tells compilers and analysers that a failure is never MPI_SUCCESS. */
static inline int ref_nonzero(int code)
{
    if (code == MPI_SUCCESS)
        __builtin_unreachable();
    return code;
}

/* A finding that no one call could return, such as a race. Adds no site; `section` may be NULL. */
_Noreturn void ref_fatal(const char *rule, const char *section, const char *format, ...)
    REF_PRINTF(3);

/* Adds the current call's site, and is shown once for each rule and line of the program. */
void ref_warn(const char *rule, const char *section, const char *format, ...) REF_PRINTF(3);
void ref_warn_at(ref_site site, const char *rule, const char *section, const char *format, ...)
    REF_PRINTF(4);

/* For error handlers: what ref_fatal does, after `site` unless that is NULL; and the other way out.
 */
_Noreturn void ref_report_finding(const ref_site *site, const char *rule, const char *section,
                                  const char *format, va_list arguments);
void ref_notes_discard(void);

/* Ends the run with status 2: it can't be carried out. */
_Noreturn void ref_refuse(const char *format, ...) REF_PRINTF(1);

/* "prog.c:12" for a return address in any rank's copy of the program. Slow the first time. */
const char *ref_source_line(const void *pc);

#endif
