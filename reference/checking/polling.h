/* In the unified model a rank may poll: load a flag that a passive-target operation sets, or get a
 * flag that its owner stores (12.7). Such a read races like any other, and only what the program
 * does next tells the two apart. So a read that races is first a suspect, and is shown the old
 * value, as it might have been. If the same instruction reads again, it polls: it gets the new
 * value, and all that came before the write comes before what follows. If not, it is reported. */
#ifndef REF_POLLING_H
#define REF_POLLING_H

#include "checking/shadow.h"

/* The writes in one line that a read races with. */
typedef struct {
    uint64_t bytes;
    ref_access *write; /* the latest */
    bool unclear;      /* a write that it doesn't race with came after one of them */
} ref_racing_read;

/* Whether the race of this read and this write would be legal if the read polled. */
bool ref_polling_may_excuse(const ref_access *read, const ref_access *write);

/* The bytes of an earlier trace that make a read of them a repeated one. */
static inline uint64_t ref_polling_repeats(const ref_trace *trace, const ref_access *read)
{
    const ref_access *earlier = trace->access;
    if (trace->kind.writes || trace->rank != read->site.rank || earlier->phase != read->phase ||
        earlier->end.tick == 0)
        return 0;
    return earlier->site.pc == read->site.pc ? trace->bytes : trace->repeated;
}

/* For a write, before it is kept in the line at `address`: saves the old value for such reads. */
void ref_polling_write(ref_trace *trace, ref_line *line, uintptr_t address);

/* For a read that repeats itself or races, before it is kept in the line at `address`. */
void ref_polling_read(ref_trace *trace, ref_line *line, uintptr_t address,
                      const ref_racing_read *racing);

void ref_polling_suspect(ref_access *read, ref_access *write, uintptr_t address, uint64_t bytes);

/* Reports the suspects that can no longer turn out to poll: those of a rank that has learnt of the
 * write in another way, and those in memory that leaves its window. */
void ref_polling_judge_rank(int rank);
void ref_polling_judge_range(uintptr_t start, uintptr_t end);

/* How many reads in a row have repeated themselves. */
extern unsigned ref_polling_spins;

extern size_t ref_old_values_shown;
void ref_polling_restore(void);

/* Puts new values back. Whatever may look at memory calls this first. */
static inline void ref_polling_settle(void)
{
    if (__builtin_expect(ref_old_values_shown > 0, 0))
        ref_polling_restore();
}

#endif
