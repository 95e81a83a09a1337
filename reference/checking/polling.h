/* In the unified model a rank may poll: load a flag that a passive-target operation sets, or get a
 * flag that its owner stores (12.7). Such a read races like any other, and only what the program
 * does next tells the two apart. So a read that races is first a suspect, and is shown the old
 * value, as it might have been. If the same instruction reads again, it polls: it gets the new
 * value, and all that came before the write comes before what follows. If not, it is reported. */
#ifndef REF_POLLING_H
#define REF_POLLING_H

#include "checking/old_values.h"

/* The writes in one line that a read races with. */
typedef struct {
    uint64_t bytes;
    ref_access *write; /* the latest */
    bool unclear;      /* a write that it doesn't race with came after one of them */
} ref_racing_read;

/* Whether the race of this read and this write would be legal if the read polled. */
bool ref_polling_may_excuse(const ref_access *read, const ref_access *write);

/* A loop that polls memory which isn't volatile has to call something, or a compiler could take the
 * read out of it. Without that, it is a computation that uses a value twice. And if the rank has
 * meanwhile written, for another rank, the same place that it reads, the two are time steps of an
 * exchange. */
static inline bool ref_polling_is_next_round(const ref_access *earlier, const ref_access *read)
{
    return earlier->site.pc == read->site.pc &&
           (read->is_volatile ||
            (earlier->start.moment.tick != read->start.moment.tick && !earlier->was_step));
}

/* The bytes of an earlier trace that make a read of them a repeated one. */
static inline uint64_t ref_polling_repeats(const ref_trace *trace, const ref_access *read)
{
    const ref_access *earlier = trace->access;
    if (trace->kind.writes || trace->rank != read->site.rank || earlier->phase != read->phase ||
        earlier->end.tick == 0)
        return 0;
    return ref_polling_is_next_round(earlier, read) ? trace->bytes : trace->repeated;
}

/* For a store by a window's owner. */
void ref_polling_note_store(const ref_watched_window *window, uintptr_t start, uintptr_t end);

/* For a write, before it is kept in the line at `address`: saves the old value for such reads. */
void ref_polling_write(ref_trace *trace, ref_line *line, uintptr_t address);

/* For a read that repeats itself or races, before it is kept in the line at `address`. */
void ref_polling_read(ref_trace *trace, ref_line *line, uintptr_t address,
                      const ref_racing_read *racing);

#endif
