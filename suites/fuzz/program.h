/* A random program is a few activities, each on a communicator of its own choosing, that take
 * turns.
 *
 * Every rank goes through the same turns in the same order, and a turn waits only for earlier
 * ones. So activities that are legal alone are legal together. */
#ifndef FP_FUZZ_PROGRAM_H
#define FP_FUZZ_PROGRAM_H

#include "fencepost.h"

typedef struct fp_activity {
    /* Takes one turn, and yields false once there is nothing left to do. */
    bool (*take_turn)(struct fp_activity *self);
    fp_case *t;
    fp_comm comm;
    int number;
    void *state;
} fp_activity;

/* These draw what an activity does. False if the library lacks something for it. */
bool fp_plan_one_sided(fp_activity *activity);
bool fp_plan_collective(fp_activity *activity);
bool fp_plan_neighbourhood(fp_activity *activity);
bool fp_plan_messages(fp_activity *activity);

/* At times a copy of the communicator, which the caller gives to fp_return_comm while its window
 * or request still lives. Then `comm_freed_under` is the `user`. */
MPI_Comm fp_borrow_comm(const fp_activity *activity, const char *user);
void fp_return_comm(const fp_activity *activity, MPI_Comm borrowed);

#endif
