#include "rma/lock.h"

#include "rma/window.h"
#include "runtime/report.h"

#include <stdio.h>

/* How often a newcomer lets others run while someone waits for a lock that it would keep from them.
 * Queueing behind the waiter instead could deadlock a program that needn't. */
enum { PATIENCE = 64 };

/* By the rank that made them, oldest first. */
static TAILQ_HEAD(claim_list, ref_claim) put_off[REF_MAX_RANKS];

static struct claim_list *put_off_with(const ref_claim *claim)
{
    return &put_off[claim->site.rank];
}

void ref_lock_init(ref_lock *lock)
{
    TAILQ_INIT(&lock->holders);
    TAILQ_INIT(&lock->waiters);
}

void ref_lock_destroy(ref_lock *lock)
{
    ref_clock *clocks[] = {lock->shared.clock, lock->exclusive.clock, lock->unchecked_shared.clock,
                           lock->unchecked_exclusive.clock};
    for (size_t i = 0; i < sizeof clocks / sizeof *clocks; i++)
        if (clocks[i])
            ref_clock_free(clocks[i]);
}

static ref_lock *lock_of(const ref_claim *claim)
{
    return claim->target ? &claim->target->lock : &claim->origin->set->lock_all;
}

const ref_claim *ref_lock_holder(const ref_window *target)
{
    const ref_claim *holder = TAILQ_FIRST(&target->lock.holders);
    return holder ? holder : TAILQ_FIRST(&target->set->lock_all.holders);
}

static const ref_claim *exclusive_holder(const ref_window *target)
{
    const ref_claim *holder = TAILQ_FIRST(&target->lock.holders);
    return holder && holder->exclusive ? holder : NULL;
}

/* A holder that keeps the claim from being granted, or NULL. */
static const ref_claim *obstacle(const ref_claim *claim)
{
    if (claim->target)
        return claim->exclusive ? ref_lock_holder(claim->target) : exclusive_holder(claim->target);
    const ref_window_set *set = claim->origin->set;
    const ref_claim *holder = NULL;
    for (int rank = 0; set->exclusive_locks > 0 && !holder; rank++)
        holder = exclusive_holder(&set->windows[rank]);
    return holder;
}

static _Noreturn void report_false_nocheck(const ref_claim *claim, ref_site other)
{
    ref_note_site(other);
    ref_note_site(claim->site);
    ref_fatal("false assertion", "12.5.5",
              "a lock has MPI_MODE_NOCHECK, but another rank may hold or ask for a conflicting "
              "lock at the same time");
}

static void check_unchecked_holders(const ref_claim *claim, const ref_lock *lock)
{
    const ref_claim *holder;
    if (lock->unchecked_holders > 0)
        TAILQ_FOREACH (holder, &lock->holders, link)
            if (holder->unchecked)
                report_false_nocheck(claim, holder->site);
}

/* For a claim that has to wait. */
static void check_contention(const ref_claim *claim, const ref_claim *holder)
{
    if (claim->unchecked || holder->unchecked)
        report_false_nocheck(claim, holder->site);
    if (claim->exclusive) {
        check_unchecked_holders(claim, &claim->target->lock);
        check_unchecked_holders(claim, &claim->origin->set->lock_all);
    }
}

static void require_known(const ref_claim *claim, const ref_lock_history *history)
{
    if (!ref_race_knows(history->clock))
        report_false_nocheck(claim, history->site);
}

void ref_lock_request(ref_claim *claim)
{
    if (TAILQ_EMPTY(put_off_with(claim)))
        TAILQ_INIT(put_off_with(claim));
    TAILQ_INSERT_TAIL(put_off_with(claim), claim, link);
    if (!ref_options.races)
        return;
    require_known(claim, &lock_of(claim)->unchecked_exclusive);
    if (claim->exclusive) {
        require_known(claim, &claim->target->lock.unchecked_shared);
        require_known(claim, &claim->origin->set->lock_all.unchecked_shared);
    }
}

static void follow(ref_claim *claim, const ref_lock_history *history)
{
    if (claim->unchecked)
        require_known(claim, history);
    else
        ref_clock_join(&claim->granted, history->clock);
}

static void grant(ref_claim *claim)
{
    ref_lock *lock = lock_of(claim);
    ref_window_set *set = claim->origin->set;
    claim->state = REF_CLAIM_HELD;
    TAILQ_INSERT_TAIL(&lock->holders, claim, link);
    lock->unchecked_holders += claim->unchecked;
    set->exclusive_locks += claim->exclusive;
    if (!ref_options.races)
        return;
    follow(claim, &lock->exclusive);
    if (claim->exclusive) {
        follow(claim, &lock->shared);
        follow(claim, &set->lock_all.shared);
    }
}

static void grant_waiters(ref_lock *lock)
{
    ref_claim *claim = TAILQ_FIRST(&lock->waiters);
    while (claim && !obstacle(claim)) {
        TAILQ_REMOVE(&lock->waiters, claim, link);
        claim->origin->set->exclusive_waiters -= claim->exclusive;
        grant(claim);
        ref_wake(claim->origin->owner);
        claim = TAILQ_FIRST(&lock->waiters);
    }
    /* Shared claims further back mustn't wait for an exclusive one that can't be granted. */
    if (!claim || !claim->target || exclusive_holder(claim->target))
        return;
    while (claim) {
        ref_claim *next = TAILQ_NEXT(claim, link);
        if (!claim->exclusive) {
            TAILQ_REMOVE(&lock->waiters, claim, link);
            grant(claim);
            ref_wake(claim->origin->owner);
        }
        claim = next;
    }
}

static bool would_overtake(const ref_claim *claim)
{
    const ref_window_set *set = claim->origin->set;
    if (!claim->target)
        return set->exclusive_waiters > 0;
    return !TAILQ_EMPTY(claim->exclusive ? &set->lock_all.waiters : &claim->target->lock.waiters);
}

static void explain_wait(const void *subject, char *text, size_t size)
{
    const ref_claim *holder = obstacle(subject);
    if (holder)
        snprintf(text, size, "for a lock that rank %d holds since %s at %s", holder->site.rank,
                 holder->site.name, ref_source_line(holder->site.pc));
    else
        snprintf(text, size, "for a lock");
}

static bool waits_for_lock(const ref_rank *rank)
{
    return rank->blocked && rank->explain == explain_wait;
}

void ref_lock_try(ref_claim *claim)
{
    if (claim->state == REF_CLAIM_PUT_OFF && claim == TAILQ_FIRST(put_off_with(claim)) &&
        !waits_for_lock(claim->origin->owner) && !obstacle(claim)) {
        TAILQ_REMOVE(put_off_with(claim), claim, link);
        grant(claim);
    }
}

/* For the running rank's oldest claim that is put off. */
static void await_grant(ref_claim *claim)
{
    int patience = claim->unchecked ? 0 : PATIENCE;
    while (patience-- > 0 && claim->state == REF_CLAIM_PUT_OFF && would_overtake(claim) &&
           !obstacle(claim))
        ref_yield();
    ref_lock_try(claim);
    if (claim->state == REF_CLAIM_HELD)
        return;
    check_contention(claim, obstacle(claim));
    TAILQ_REMOVE(put_off_with(claim), claim, link);
    claim->state = REF_CLAIM_WAITING;
    claim->origin->set->exclusive_waiters += claim->exclusive;
    TAILQ_INSERT_TAIL(&lock_of(claim)->waiters, claim, link);
    while (claim->state != REF_CLAIM_HELD)
        ref_block(explain_wait, claim);
}

void ref_lock_acquire(ref_claim *claim)
{
    while (claim->state == REF_CLAIM_PUT_OFF)
        await_grant(TAILQ_FIRST(put_off_with(claim)));
    if (claim->granted)
        ref_race_acquire_lock(claim->granted);
}

static void add_to_history(ref_lock_history *history, const ref_claim *claim)
{
    ref_race_release(&history->clock);
    history->site = claim->site;
}

static void remember(ref_lock *lock, const ref_claim *claim)
{
    if (claim->unchecked)
        add_to_history(claim->exclusive ? &lock->unchecked_exclusive : &lock->unchecked_shared,
                       claim);
    add_to_history(claim->exclusive ? &lock->exclusive : &lock->shared, claim);
}

void ref_lock_release(ref_claim *claim)
{
    ref_lock *lock = lock_of(claim);
    ref_window_set *set = claim->origin->set;
    TAILQ_REMOVE(&lock->holders, claim, link);
    lock->unchecked_holders -= claim->unchecked;
    set->exclusive_locks -= claim->exclusive;
    if (ref_options.races) {
        remember(lock, claim);
        if (claim->exclusive)
            remember(&set->lock_all, claim);
    }
    if (claim->granted)
        ref_clock_free(claim->granted);
    claim->granted = NULL;
    claim->state = REF_CLAIM_NONE;

    if (claim->exclusive && set->exclusive_locks == 0)
        grant_waiters(&set->lock_all);
    if (claim->target)
        grant_waiters(lock);
    else if (TAILQ_EMPTY(&lock->holders))
        for (int rank = 0; rank < set->size && set->exclusive_waiters > 0; rank++)
            grant_waiters(&set->windows[rank].lock);
}
