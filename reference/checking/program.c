#include "checking/program.h"

#include "checking/rules.h"
#include "runtime/scheduler.h"

enum { CACHED_ACCESSES = 256 };

/* A rank spins if it keeps coming back to a few addresses, or makes no call for very long. */
enum { SPUN_ADDRESSES = 4, SPINS_IN_A_TURN = 256, ACCESSES_IN_A_TURN = 1 << 20 };

/* All that one instruction does between two of its rank's ticks is one access. */
static ref_access *current_access(int manner, const char *name, const void *pc)
{
    static ref_access *cache[CACHED_ACCESSES];
    ref_access **slot = &cache[((uintptr_t)pc / 2 + (uintptr_t)manner) % CACHED_ACCESSES];
    ref_access *access = *slot;
    ref_moment now = ref_timelines[ref_self->index].view.moment;
    bool writes = manner & REF_WRITES;
    if (access && access->site.pc == pc && access->end.tick == now.tick &&
        access->end.rank == now.rank && access->effect.writes == writes)
        return access;
    if (access)
        ref_access_release(access);
    ref_effect effect = {.op = MPI_OP_NULL,
                         .reads = manner & REF_READS,
                         .writes = writes,
                         .atomic = manner & REF_ATOMIC};
    *slot = ref_access_new(REF_BY_PROGRAM, effect, (ref_site){name, pc, now.rank});
    (*slot)->is_volatile = manner & (REF_VOLATILE | REF_ATOMIC);
    return *slot;
}

static bool is_beside_shadow(uintptr_t address, size_t bytes)
{
    if (address % REF_LINE_BYTES + bytes > REF_LINE_BYTES)
        return false;
    const ref_page *page = ref_page_find(address);
    return !page || !((page->watched | page->traced) >> ref_line_index(address) & 1);
}

static struct {
    unsigned number; /* as in ref_turns */
    unsigned accesses, spins;
    uintptr_t latest[SPUN_ADDRESSES];
} turn;

static bool is_spinning(uintptr_t address, int manner)
{
    bool again = manner & REF_VOLATILE;
    for (int i = 0; i < SPUN_ADDRESSES; i++)
        again |= turn.latest[i] == address;
    turn.latest[turn.accesses++ % SPUN_ADDRESSES] = address;
    turn.spins = again ? turn.spins + 1 : 0;
    return turn.spins >= SPINS_IN_A_TURN || turn.accesses >= ACCESSES_IN_A_TURN ||
           manner & REF_ATOMIC;
}

/* The tick marks where one round of a polling loop may have ended. */
static void begin_turn(void)
{
    turn.number = ref_turns;
    turn.accesses = turn.spins = 0;
    ref_timeline_tick(ref_self->index);
}

void ref_program_check(uintptr_t address, size_t bytes, int manner, const char *name,
                       const void *pc)
{
    if (!ref_self || !ref_options.races)
        return;
    ref_old_values_hide();
    if (bytes == 0 || is_beside_shadow(address, bytes))
        return;
    if (turn.number == ref_turns && is_spinning(address, manner)) {
        ref_yield();
        ref_old_values_hide();
    }
    if (turn.number != ref_turns)
        begin_turn();
    ref_rules_apply(current_access(manner, name, pc), address, bytes, NULL);
}
