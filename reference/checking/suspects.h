/* Reads that have raced, and are reported unless they turn out to poll (polling.h). */
#ifndef REF_SUSPECTS_H
#define REF_SUSPECTS_H

#include "checking/access.h"

/* `address` is that of a line throughout, and `bytes` a set of its bytes. */
void ref_suspects_add(ref_access *read, ref_access *write, uintptr_t address, uint64_t bytes);

/* Those of the bytes that `read` repeats a suspect's read of. */
uint64_t ref_suspects_repeated(const ref_access *read, uintptr_t address, uint64_t bytes);

/* Sets `was_step` in the running rank's suspects in that range. */
void ref_suspects_mark_steps(uintptr_t start, uintptr_t end);

void ref_suspects_acquit(int rank, uintptr_t address, uint64_t bytes);

/* The read has been repeated until it saw a write, which clears its instruction for good. */
void ref_suspects_note_poll(const ref_access *read);

/* Report the suspects that can no longer turn out to poll: those of a rank that has learnt of the
 * write in another way, and those in memory that leaves its window. */
void ref_suspects_judge_rank(int rank);
void ref_suspects_judge_range(uintptr_t start, uintptr_t end);

#endif
