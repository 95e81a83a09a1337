/* One rank's part in a collective: its buffers and arguments, and the steps from start to result.
 */
#ifndef FP_COLL_OPERATIONS_H
#define FP_COLL_OPERATIONS_H

#include "buffers.h"
#include "calls.h"
#include "peeks.h"
#include "recipes.h"

typedef struct {
    fp_collective call;
    fp_arguments arguments;
    fp_buffer buffers[FP_DIRECTIONS];
    fp_side passed[FP_DIRECTIONS]; /* this rank's sides, with the types that the library is given */
    MPI_Op *op;
    MPI_Request request;
    int number; /* tells the data of a case's calls apart */
} fp_collective_op;

/* Makes the buffers and handles, which last as long as the case. */
fp_collective_op *fp_prepare_collective(fp_case *t, fp_collective call, int number);
/* Gives the buffers the data of a round. */
void fp_load_collective(fp_case *t, fp_collective_op *op, int round);
/* Both of those, for the first round. */
fp_collective_op *fp_prepare_loaded(fp_case *t, fp_collective call, int number);
/* The same, and a persistent call's request is made. */
fp_collective_op *fp_prepare_to_start(fp_case *t, fp_collective call, int number);
/* Calls the function: a blocking one completes, a persistent one only makes its request. */
void fp_call_collective(fp_case *t, fp_collective_op *op);
/* The same, but a persistent request, which must have been made, is started. */
void fp_start_collective(fp_case *t, fp_collective_op *op);
/* Observes both buffers, as far as the standard determines them. */
void fp_observe_collective(fp_case *t, fp_collective_op *op);
/* The same for the last time: a persistent request is freed. */
void fp_conclude_collective(fp_case *t, fp_collective_op *op);
/* Overwrites both buffers, which are the caller's again whether or not the other ranks are done. */
void fp_take_buffers_back(const fp_collective_op *op);
/* Calls, completes and concludes, for a test that has changed the arguments. */
void fp_run_prepared(fp_case *t, fp_collective_op *op);
/* Frees the datatypes and the operation, so that the library may give out their handles again. */
void fp_drop_collective_handles(fp_collective_op *op);
/* The same while the call is pending: the library is then made to reuse their memory. */
void fp_free_collective_handles(fp_case *t, fp_collective_op *op);

/* All of those steps. A persistent call is started several times, with new data each time; others
 * are at times repeated. Sets `rounds`, `completion` for a call with a request, and at times
 * `frees_early` to at_last_start. */
void fp_run_collective(fp_case *t, fp_collective call, int number);

/* A whole case: one call on the party, or on a communicator from fp_choose_comm. */
void fp_check_collective_on(fp_case *t, const fp_party *party, fp_recipe recipe);
void fp_check_collective(fp_case *t, fp_recipe recipe);

/* A whole case: one call of any form whose counts are all 0, and then a like one with data. It
 * enumerates 6 ways for each kind. */
void fp_check_empty_call(fp_case *t, const fp_party *party, unsigned kinds);
/* A whole case: one call of any form, with several unusual things at once. */
void fp_check_combination(fp_case *t, const fp_party *party, unsigned kinds);
/* The same, where one of them is the spacing of a datatype. */
void fp_check_spaced_combination(fp_case *t, const fp_party *party, unsigned kinds);

/* A whole case: several calls that are all started before any is completed, in any order. They go
 * to the parties in turn. Kinds that don't suit a party are left out, and short data at times get
 * derived types. Sets `in_flight` and `completion`. */
void fp_check_in_flight(fp_case *t, const fp_party *parties, int party_count, fp_recipe recipe);
/* A whole case: calls in a row, with nothing between them that synchronises. */
void fp_check_sequence(fp_case *t, const fp_party *party, fp_recipe recipe);
/* A whole case: a call that only moves is repeated on the same buffers, with more data or less. */
void fp_check_changing_counts(fp_case *t, const fp_party *party, unsigned kinds);
/* A whole case: requests are made, started, completed and freed while others are active. */
void fp_check_unlike_lives(fp_case *t, const fp_party *party, fp_recipe recipe);
/* A whole case: of several calls in flight, each has its result when its request is complete. */
void fp_check_prompt_results(fp_case *t, const fp_party *party, fp_recipe recipe);
/* The same as soon as the request is reported complete, though it is still active. */
void fp_check_reported_results(fp_case *t, const fp_party *party, fp_recipe recipe, fp_peek way);
/* A whole case: like calls in a row, whose handles stand for other types and functions each time.
 */
void fp_check_fleeting_handles(fp_case *t, const fp_party *party, fp_recipe recipe);

/* A whole case: dozens of like calls at once, more than a small pool of tags or slots holds. */
void fp_check_many_in_flight(fp_case *t, const fp_party *party, unsigned kinds);
/* A whole case: a few like calls at once, with the same datatypes, on a communicator and its copy.
 */
void fp_check_shared_types(fp_case *t, const fp_party *party, unsigned kinds);
/* A whole case: hundreds of like calls while a rank is late, so that credits run out. */
void fp_check_run_ahead(fp_case *t, const fp_party *party, unsigned kinds);
/* A whole case: one call dozens of times, each with new data. */
void fp_check_dozens_of_rounds(fp_case *t, const fp_party *party, fp_recipe recipe);
/* A whole case: more like calls than so many bits can count. */
void fp_check_long_loop(fp_case *t, const fp_party *party, unsigned kinds, int bits);
/* A whole case: the send buffer can't be written, even if all is put back. */
void fp_check_read_only_input(fp_case *t, const fp_party *party, fp_recipe recipe);
/* A whole case: blocks lie gigabytes above the address given. Not for MPI_Alltoallw, whose
 * displacements can't say that. */
void fp_check_far_displacements(fp_case *t, bool (*choose_party)(fp_case *t, fp_party *party),
                                unsigned kinds);

/* fp_has_forms for all that the recipe may draw. */
bool fp_supports(fp_case *t, fp_recipe recipe);
/* For some of it, which is enough to go on and draw one call. */
bool fp_may_support(fp_case *t, fp_recipe recipe);

#endif
