/* Whole cases of more calls than a library's pools and counters start with. */
#include "choices.h"
#include "completions.h"
#include "operations.h"

static void run_as_one_array(fp_case *t, fp_collective_op **ops, int count)
{
    fp_completion way = fp_choose_any_completion(t);
    bool persists = count > 0 && ops[0]->call.form == FP_PERSISTENT;
    MPI_Request *requests = fp_alloc(t, (size_t)count, sizeof(MPI_Request));
    for (int i = 0; i < count; i++) {
        requests[i] = ops[i]->request;
        if (!persists)
            fp_require(fp_try_collective(&ops[i]->call, &ops[i]->arguments, &requests[i]));
    }
    if (persists)
        FP_CALL(MPI_Startall(count, requests));
    fp_complete_requests(t, way, requests, count);
    for (int i = 0; i < count; i++)
        fp_conclude_collective(t, ops[i]);
}

void fp_check_many_in_flight(fp_case *t, const fp_party *party, unsigned kinds)
{
    enum { USUALLY = 80, MOST = 320 };
    fp_recipe recipe = {.kinds = kinds,
                        .forms = FP_ONLY(FP_NONBLOCKING) | FP_ONLY(FP_PERSISTENT),
                        .elements = 1,
                        .never_empty = true};
    fp_collective call = fp_choose_collective(t, party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    int most = fp_most_calls(t, fp_one_in(t, 5) ? MOST : USUALLY);
    int count = fp_choose_int(t, "in_flight", most - most / 6, most);
    FP_DESCRIBE(t, "%d of those at once", count);
    fp_collective_op **ops = fp_alloc(t, (size_t)count, sizeof(fp_collective_op *));
    for (int i = 0; i < count; i++)
        ops[i] = fp_prepare_to_start(t, call, i + 1);

    fp_choose_late_member(t, party, 2);
    if (fp_one_in(t, 2)) {
        run_as_one_array(t, ops, count);
        return;
    }
    FP_DESCRIBE(t, "completed last to first");
    for (int i = 0; i < count; i++)
        fp_start_collective(t, ops[i]);
    while (count-- > 0) {
        FP_CALL(MPI_Wait(&ops[count]->request, MPI_STATUS_IGNORE));
        fp_conclude_collective(t, ops[count]);
    }
}

void fp_check_shared_types(fp_case *t, const fp_party *party, unsigned kinds)
{
    enum { CALLS = 4 };
    fp_recipe recipe = {.kinds = kinds,
                        .forms = FP_ONLY(FP_NONBLOCKING) | FP_ONLY(FP_PERSISTENT),
                        .types = FP_DERIVED_TYPES,
                        .most_bytes = 16 << 10,
                        .never_empty = true};
    fp_collective call = fp_choose_collective(t, party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    int count = fp_choose_int(t, "in_flight", 2, fp_most_calls(t, CALLS));
    FP_DESCRIBE(t, "%d of those at once, in turn on the communicator and on a duplicate", count);
    MPI_Comm comms[] = {party->handle,
                        fp_adopt_comm(t, fp_copy_comm(party->handle, FP_BY_DUP)).handle};
    fp_collective_op *ops[CALLS] = {NULL};
    for (int i = 0; i < count; i++) {
        call.party.handle = comms[i % 2];
        ops[i] = fp_prepare_to_start(t, call, i + 1);
    }

    fp_choose_late_member(t, party, 2);
    run_as_one_array(t, ops, count);
}

static void repeat(fp_case *t, const fp_party *party, fp_recipe recipe, int rounds,
                   int late_once_in)
{
    fp_collective call = fp_choose_collective(t, party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    fp_collective_op *op = fp_prepare_to_start(t, call, 0);
    fp_param_int(t, "rounds", rounds);
    FP_DESCRIBE(t, "%d rounds, each with new data", rounds);

    fp_choose_late_member(t, party, late_once_in);
    for (int round = 0; round < rounds; round++) {
        fp_load_collective(t, op, round);
        fp_start_collective(t, op);
        if (call.form != FP_BLOCKING)
            FP_CALL(MPI_Wait(&op->request, MPI_STATUS_IGNORE));
        (round + 1 < rounds ? fp_observe_collective : fp_conclude_collective)(t, op);
    }
}

void fp_check_run_ahead(fp_case *t, const fp_party *party, unsigned kinds)
{
    enum { MOST_CALLS = 300, MOST_ELEMENTS = 200 };
    fp_recipe recipe = {.kinds = kinds, .never_empty = true};
    recipe.forms =
        FP_ONLY(fp_one_in(t, 3) ? fp_draw_between(t, FP_NONBLOCKING, FP_PERSISTENT) : FP_BLOCKING);
    recipe.elements = fp_one_in(t, 3) ? fp_draw_between(t, 2, MOST_ELEMENTS) : 1;
    recipe.nulls = fp_one_in(t, 2);
    repeat(t, party, recipe, fp_draw_between(t, 2, fp_most_calls(t, MOST_CALLS)), 1);
}

void fp_check_dozens_of_rounds(fp_case *t, const fp_party *party, fp_recipe recipe)
{
    enum { ROUNDS = 36 };
    repeat(t, party, recipe, fp_most_calls(t, ROUNDS), 8);
}

void fp_check_long_loop(fp_case *t, const fp_party *party, unsigned kinds, int bits)
{
    enum { BEYOND = 76 };
    repeat(t, party,
           (fp_recipe){.kinds = kinds, .forms = FP_ANY_FORM, .elements = 1, .never_empty = true},
           fp_most_calls(t, (1 << bits) + BEYOND), 1);
}
