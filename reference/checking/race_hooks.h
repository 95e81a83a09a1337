/* What the rest of the library tells the race checker. Callers test ref_options.races first, except
 * where it says otherwise. None of these may switch ranks. */
#ifndef REF_RACE_HOOKS_H
#define REF_RACE_HOOKS_H

#include "datatypes/datatype.h"

/* What happened before some point. NULL stands for nothing. */
typedef struct ref_clock ref_clock;

/* Before any rank runs, and after all have ended well. Called with --no-races too. */
void ref_race_start(void);
void ref_race_finish(void);

/* Before the running rank aborts or exits in the middle of the program. That may be over a value
 * that a race gave it, so this lets the others go on for a while, and reports the race if it then
 * shows. Called with --no-races too, and does switch ranks. */
void ref_race_before_giving_up(void);

/* Adds all that the running rank has done and acquired so far to *clock, which may be NULL. */
void ref_race_release(ref_clock **clock);

/* All in `clock`, which may be NULL, happens before what the running rank does next. */
void ref_race_acquire(const ref_clock *clock);

/* Adds `from` to *into. Either may be NULL. */
void ref_clock_join(ref_clock **into, const ref_clock *from);

/* Never called with NULL. Any rank may free a clock. */
void ref_clock_free(ref_clock *clock);

/* The current MPI call reads or writes a buffer of the running rank, now. */
void ref_race_access(ref_buffer buffer, bool writes);

/* A nonblocking operation of the running rank may read or write a buffer at any time from the
 * current call until ref_race_end_use, which the same rank calls unless this returned NULL. The
 * type stays alive until then. No ref_race_access is made for such a buffer. */
typedef struct ref_buffer_use ref_buffer_use;
ref_buffer_use *ref_race_begin_use(ref_buffer buffer, bool writes);
void ref_race_end_use(ref_buffer_use *use);

#endif
