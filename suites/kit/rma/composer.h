/* Turns one window's epochs into steps. */
#ifndef FP_COMPOSER_H
#define FP_COMPOSER_H

#include "script_parts.h"

typedef struct {
    fp_script *script;
    fp_case *t;
    int window;
    fp_region *regions;
    fp_step *steps, **end;

    int late_player, lingers_left;
    fp_players stored; /* who has stored to the window since synchronising it */
    bool gives_assertions, is_filled;
    bool is_quiet;                           /* a barrier has followed every remote lock */
    fp_players unchecked[FP_MOST_PLAYERS];   /* whom each has locked with MPI_MODE_NOCHECK */
    bool has_steady_groups;                  /* every start and post names all players */
    fp_players passed_over[FP_MOST_PLAYERS]; /* whom each has left out of a start */
    bool flush_epochs_lock_all;
} fp_composer;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument */
#define FP_EACH_PLAYER(player, players)                                                            \
    for (int player = 0; player < FP_MOST_PLAYERS; player++)                                       \
        if (FP_ONLY(player) & (players))
/* NOLINTEND(bugprone-macro-parentheses) */

fp_step *fp_add_step(fp_composer *c, fp_step_kind kind, fp_players who, fp_players peers);
/* Has some of those for whom an assertion is true give it, or all of them or none. */
void fp_assert_singly(fp_composer *c, fp_step *step, int assertion, fp_players true_for);
bool fp_draw_assertion(fp_composer *c, int assertion);
/* A point at which the late player, if it is among these, may linger. */
void fp_maybe_linger(fp_composer *c, fp_players players);

fp_players fp_all_players(const fp_composer *c);
/* Whom an origin's epoch reaches: its targets, and at times others. */
fp_players fp_draw_reach(fp_composer *c, const fp_epoch *epoch, int origin);
fp_players fp_updated_players(const fp_epoch *epoch);
bool fp_keeps_mode(const fp_epoch *epoch);

/* These add steps for the operations or regions of the players given. */
void fp_add_operations(fp_composer *c, const fp_epoch *epoch, fp_players origins,
                       fp_players targets);
void fp_add_reuse(fp_composer *c, const fp_epoch *epoch, fp_players origins, fp_players targets,
                  bool only_requests);
/* The first time all regions, later some. Yields the players who stored. */
fp_players fp_add_fills(fp_composer *c, fp_players owners);
/* Regions with news, apart from those that `busy` updates; after the last epoch, all. */
void fp_add_observations(fp_composer *c, const fp_epoch *epoch, fp_players owners,
                         const fp_epoch *busy);

void fp_compose_fence(fp_composer *c, const fp_epoch *epoch);
void fp_compose_pscw(fp_composer *c, const fp_epoch *epoch);
void fp_compose_passive(fp_composer *c, const fp_epoch *previous, const fp_epoch *epoch);

#endif
