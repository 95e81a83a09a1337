/* The steps of passive-target epochs (MPI-4.1 12.5.3, 12.5.4).
 *
 * Owners fill their regions, then a barrier lets the origins in. An origin holds one exclusive lock
 * at a time and waits for nobody meanwhile, so locks can't deadlock. Owners look once they have
 * heard from their origins.
 */
#include "../choices.h"
#include "composer.h"

static fp_players owners_of_regions(const fp_composer *c)
{
    fp_players owners = 0;
    FP_EACH (const fp_region, region, c->regions)
        owners |= FP_ONLY(region->owner);
    return owners;
}

static void keep_together(fp_step *first)
{
    for (fp_step *step = first; step->next; step = step->next)
        step->is_glued = true;
}

static fp_step *add_lock(fp_composer *c, fp_step_kind kind, fp_players who, fp_players target,
                         bool has_no_rival)
{
    fp_step *lock = fp_add_step(c, kind, who, target);
    if (has_no_rival)
        fp_assert_singly(c, lock, FP_NOCHECK, who);
    FP_EACH_PLAYER (origin, who) {
        if (lock->asserting[FP_NOCHECK] & FP_ONLY(origin))
            c->unchecked[origin] |= target;
        else if (c->unchecked[origin] & target)
            fp_param(c->t, "relock", "after_no_check");
    }
    return lock;
}

/* Each owner fills its regions under a lock on itself, or observes those of the `ended` epoch. */
static void add_local_access(fp_composer *c, const fp_epoch *ended, fp_players owners)
{
    FP_EACH_PLAYER (owner, owners) {
        fp_players self = FP_ONLY(owner);
        bool is_exclusive = c->is_quiet && fp_one_in(c->t, 2);
        fp_step *lock = add_lock(c, is_exclusive ? FP_STEP_LOCK_EXCLUSIVE : FP_STEP_LOCK_SHARED,
                                 self, self, false);
        if (ended)
            fp_add_observations(c, ended, self, NULL);
        else
            fp_add_fills(c, self);
        fp_add_step(c, FP_STEP_UNLOCK, self, self);
        keep_together(lock);
    }
}

/* Completes an origin's operations one target at a time, or all at once. */
static void add_completion(fp_composer *c, const fp_epoch *epoch, fp_step_kind kind, int origin,
                           fp_players targets)
{
    fp_players who = FP_ONLY(origin);
    if (kind == FP_STEP_FLUSH_ALL || kind == FP_STEP_FLUSH_LOCAL_ALL ||
        kind == FP_STEP_UNLOCK_ALL) {
        fp_add_step(c, kind, who, 0);
        fp_add_reuse(c, epoch, who, targets, false);
        return;
    }
    int first = fp_draw(c->t, FP_MOST_PLAYERS);
    for (int i = 0; i < FP_MOST_PLAYERS; i++) {
        fp_players target = targets & FP_ONLY((first + i) % FP_MOST_PLAYERS);
        if (!target)
            continue;
        fp_add_step(c, kind, who, target);
        fp_add_reuse(c, epoch, who, target, false);
    }
}

/* As in `get+put`: which of those two a local flush has to complete. */
static void note_pending(fp_composer *c, const fp_epoch *epoch, int origin, fp_players targets)
{
    static const char *const names[] = {"nothing", "get", "put", "get+put"};
    unsigned calls = 0;
    FP_EACH (const fp_operation, operation, epoch->operations)
        if (operation->origin == origin && (FP_ONLY(operation->region->owner) & targets))
            calls |= FP_ONLY(operation->call);
    fp_param(c->t, "locally_flushed", names[!!(calls & FP_GETS) + 2 * !!(calls & FP_PUTS)]);
}

static void add_flush(fp_composer *c, const fp_epoch *epoch, int origin, fp_players targets,
                      bool is_local)
{
    static const struct {
        const char *name;
        fp_step_kind kind;
    } flushes[2][2] = {
        {{"flush", FP_STEP_FLUSH}, {"flush_all", FP_STEP_FLUSH_ALL}},
        {{"flush_local", FP_STEP_FLUSH_LOCAL}, {"flush_local_all", FP_STEP_FLUSH_LOCAL_ALL}}};
    int to_all = fp_draw(c->t, 2);
    fp_param(c->t, "completion", flushes[is_local][to_all].name);
    if (is_local)
        note_pending(c, epoch, origin, targets);
    add_completion(c, epoch, flushes[is_local][to_all].kind, origin, targets);
}

/* Buffers are often taken back before the epoch ends. */
static void add_early_completion(fp_composer *c, const fp_epoch *epoch, int origin,
                                 fp_players targets)
{
    if (targets && fp_one_in(c->t, 5)) /* which neither completes nor drops an operation */
        fp_add_step(c, FP_STEP_SYNC, FP_ONLY(origin), 0);
    if (!fp_one_in(c->t, 3))
        fp_add_reuse(c, epoch, FP_ONLY(origin), targets, true);
    if (targets && fp_one_in(c->t, 2)) {
        bool is_local = epoch->sync == FP_FLUSH || !fp_one_in(c->t, 3);
        add_flush(c, epoch, origin, targets, is_local);
    }
}

static void add_access(fp_composer *c, const fp_epoch *epoch, int origin, fp_players targets)
{
    fp_add_operations(c, epoch, FP_ONLY(origin), targets);
    add_early_completion(c, epoch, origin, targets);
}

/* The locks come first, or each just before its target's operations. */
static void add_shared_visits(fp_composer *c, const fp_epoch *epoch, int origin, fp_players reach)
{
    bool locks_late = fp_one_in(c->t, 2);
    FP_EACH_PLAYER (target, reach) {
        add_lock(c, FP_STEP_LOCK_SHARED, FP_ONLY(origin), FP_ONLY(target), true);
        if (locks_late)
            fp_add_operations(c, epoch, FP_ONLY(origin), FP_ONLY(target));
    }
    (locks_late ? add_early_completion : add_access)(c, epoch, origin, reach);
    add_completion(c, epoch, FP_STEP_UNLOCK, origin, reach);
}

static void add_exclusive_visits(fp_composer *c, const fp_epoch *epoch, int origin,
                                 const fp_players *reaches)
{
    fp_players contested = 0;
    FP_EACH_PLAYER (other, fp_all_players(c) & ~FP_ONLY(origin))
        contested |= reaches[other];
    FP_EACH_PLAYER (player, reaches[origin]) {
        fp_players target = FP_ONLY(player);
        fp_step *lock =
            add_lock(c, FP_STEP_LOCK_EXCLUSIVE, FP_ONLY(origin), target, !(contested & target));
        add_access(c, epoch, origin, target);
        add_completion(c, epoch, FP_STEP_UNLOCK, origin, target);
        keep_together(lock);
    }
}

static void add_origin(fp_composer *c, const fp_epoch *epoch, int origin, const fp_players *reaches)
{
    fp_players reach = reaches[origin];
    if (epoch->sync == FP_LOCK_EXCLUSIVE) {
        add_exclusive_visits(c, epoch, origin, reaches);
    } else if (epoch->sync == FP_LOCK_SHARED) {
        add_shared_visits(c, epoch, origin, reach);
    } else if (epoch->sync == FP_LOCK_ALL) {
        add_lock(c, FP_STEP_LOCK_ALL, FP_ONLY(origin), 0, true);
        add_access(c, epoch, origin, reach);
        add_completion(c, epoch, FP_STEP_UNLOCK_ALL, origin, reach);
    } else {
        add_access(c, epoch, origin, reach);
        add_flush(c, epoch, origin, reach, false);
    }
}

static void add_message(fp_composer *c, int sender, int receiver)
{
    fp_add_step(c, FP_STEP_SEND, FP_ONLY(sender), FP_ONLY(receiver))->is_glued = true;
    fp_add_step(c, FP_STEP_RECEIVE, FP_ONLY(receiver), FP_ONLY(sender));
}

/* A message reaches the owner sooner than a barrier does, and drives less progress. */
static void add_word_to_owners(fp_composer *c, const fp_players *reaches)
{
    if (fp_one_in(c->t, 3)) {
        fp_add_step(c, FP_STEP_BARRIER, FP_EVERYONE, 0);
        return;
    }
    FP_EACH_PLAYER (origin, fp_all_players(c))
        FP_EACH_PLAYER (owner, reaches[origin] & ~FP_ONLY(origin))
            add_message(c, origin, owner);
}

/* An origin's next call on the window might deliver what its unlock has left, so that of the last
 * remote update waits until the owner has looked. */
static void add_looks_after_unlock(fp_composer *c, const fp_epoch *epoch)
{
    const fp_operation *last = NULL;
    FP_EACH (const fp_operation, operation, epoch->operations)
        if (fp_updates_target(operation) && operation->origin != operation->region->owner)
            last = operation;
    fp_players first = last ? FP_ONLY(last->region->owner) : 0;
    add_local_access(c, epoch, first);
    if (last)
        add_message(c, last->region->owner, last->origin);
    add_local_access(c, epoch, owners_of_regions(c) & ~first);
}

/* Flush epochs stay under lock-all, or under a shared lock on every player. */
static void take_lasting_locks(fp_composer *c)
{
    fp_players players = fp_all_players(c);
    c->flush_epochs_lock_all = !fp_one_in(c->t, 4);
    fp_param(c->t, "sync", fp_sync_names[c->flush_epochs_lock_all ? FP_LOCK_ALL : FP_LOCK_SHARED]);
    if (c->flush_epochs_lock_all)
        add_lock(c, FP_STEP_LOCK_ALL, players, 0, true);
    FP_EACH_PLAYER (target, c->flush_epochs_lock_all ? 0 : players)
        add_lock(c, FP_STEP_LOCK_SHARED, players, FP_ONLY(target), true);
}

static void release_lasting_locks(fp_composer *c)
{
    fp_players players = fp_all_players(c);
    if (c->flush_epochs_lock_all)
        fp_add_step(c, FP_STEP_UNLOCK_ALL, players, 0);
    FP_EACH_PLAYER (target, c->flush_epochs_lock_all ? 0 : players)
        fp_add_step(c, FP_STEP_UNLOCK, players, FP_ONLY(target));
    c->is_quiet = false;
}

void fp_compose_passive(fp_composer *c, const fp_epoch *previous, const fp_epoch *epoch)
{
    bool keeps_locks = epoch->sync == FP_FLUSH;
    if (keeps_locks && !(previous && previous->sync == FP_FLUSH)) {
        if (previous) /* an owner may still be looking, under an exclusive lock on itself */
            fp_add_step(c, FP_STEP_BARRIER, FP_EVERYONE, 0);
        take_lasting_locks(c);
    }
    if (!epoch->follows_on && keeps_locks)
        fp_add_step(c, FP_STEP_SYNC, fp_add_fills(c, FP_EVERYONE), 0);
    else if (!epoch->follows_on)
        add_local_access(c, NULL, owners_of_regions(c));
    fp_add_step(c, FP_STEP_BARRIER, FP_EVERYONE, 0);
    c->is_quiet = false;

    fp_players reaches[FP_MOST_PLAYERS] = {0};
    FP_EACH_PLAYER (origin, fp_all_players(c))
        reaches[origin] = fp_draw_reach(c, epoch, origin);
    FP_EACH_PLAYER (origin, fp_all_players(c))
        add_origin(c, epoch, origin, reaches);
    if (epoch->next && epoch->next->follows_on)
        return;

    add_word_to_owners(c, reaches);
    if (!keeps_locks) {
        add_looks_after_unlock(c, epoch);
        return;
    }
    fp_add_step(c, FP_STEP_SYNC, owners_of_regions(c), 0);
    fp_add_observations(c, epoch, FP_EVERYONE, NULL);
    if (!epoch->next || epoch->next->sync != FP_FLUSH)
        release_lasting_locks(c);
}
