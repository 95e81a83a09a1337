#include "runtime/schedule.h"

typedef enum { ALWAYS_FIRST, ALWAYS_LAST, VARIES } policy;

static policy policies[REF_CHOICE_KINDS];
static uint64_t state, first_state;

/* SplitMix64. */
static uint64_t next_random(void)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

unsigned ref_random(unsigned bound)
{
    return (unsigned)(((next_random() >> 32) * bound) >> 32);
}

void ref_schedule_start(uint64_t schedule)
{
    static const policy mixture[] = {ALWAYS_FIRST, ALWAYS_LAST, VARIES, VARIES, VARIES, VARIES};
    state = schedule;
    state = first_state = next_random();
    for (int kind = 0; kind < REF_CHOICE_KINDS; kind++) {
        if (schedule < 2)
            policies[kind] = schedule == 0 ? ALWAYS_FIRST : ALWAYS_LAST;
        else
            policies[kind] = mixture[ref_random(sizeof mixture / sizeof *mixture)];
    }
}

unsigned ref_choose(ref_choice kind, unsigned options)
{
    if (policies[kind] == VARIES)
        return ref_random(options);
    return policies[kind] == ALWAYS_FIRST ? 0 : options - 1;
}

bool ref_choice_varies(ref_choice kind)
{
    return policies[kind] == VARIES;
}

void ref_choose_order(ref_choice kind, int count, int *order)
{
    for (int i = 0; i < count; i++) {
        order[i] = policies[kind] == ALWAYS_LAST ? count - 1 - i : i;
        if (policies[kind] == VARIES) {
            unsigned other = ref_random((unsigned)i + 1);
            order[i] = order[other];
            order[other] = i;
        }
    }
}

void ref_choose_steady_order(ref_choice kind, int count, int *order)
{
    uint64_t current = state;
    state = first_state + (uint64_t)count;
    ref_choose_order(kind, count, order);
    state = current;
}
