/* Every choice that the standard leaves to a library is made here, from the schedule's number.
 *
 * Option 0 is the most eager one, and the last is the laziest. Schedule 0 always takes the first
 * and schedule 1 the last. In the others, each kind of choice is always first, always last or (most
 * often) drawn afresh each time. */
#ifndef REF_SCHEDULE_H
#define REF_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    REF_CHOICE_RANK_ORDER,
    REF_CHOICE_SEND_WAITS,
    REF_CHOICE_COLLECTIVE_WAITS,
    REF_CHOICE_REDUCTION_ORDER,
    REF_CHOICE_TEST_FAILS,
    REF_CHOICE_REQUEST_ORDER,
    REF_CHOICE_REORDER,
    REF_CHOICE_EDGE_ORDER,
    REF_CHOICE_RMA_READ,
    REF_CHOICE_RMA_APPLY,
    REF_CHOICE_RMA_ORDER,
    REF_CHOICE_RMA_LOCK,
    REF_CHOICE_RMA_WAITS,
    REF_CHOICE_KINDS
} ref_choice;

void ref_schedule_start(uint64_t schedule);

/* One of 0 to options - 1. */
unsigned ref_choose(ref_choice kind, unsigned options);

/* Whether this schedule draws that kind of choice afresh each time. */
bool ref_choice_varies(ref_choice kind);

/* Uniform in 0 to bound - 1, under every schedule. */
unsigned ref_random(unsigned bound);

/* Fills `order` with a permutation of 0 to count - 1: rising, falling or shuffled. */
void ref_choose_order(ref_choice kind, int count, int *order);

/* The same, but always one permutation for a schedule and a count. */
void ref_choose_steady_order(ref_choice kind, int count, int *order);

#endif
