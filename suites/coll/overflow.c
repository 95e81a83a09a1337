/* A library that adds narrow elements a word at a time must not carry from one to the next. */
#include "overflow.h"
#include "coll/operations.h"
#include "fencepost.h"

FP_TEST(mixed, overflow_stays_in_its_element, "6.9.1", .cases = 96, .min_ranks = 2)
{
    static const fp_collective_kind kinds[] = {FP_REDUCE, FP_ALLREDUCE, FP_SCAN,
                                               FP_REDUCE_SCATTER_BLOCK};
    const fp_basic *basic = fp_enumerate_narrow_unsigned(t);
    fp_collective call = {.kind = kinds[fp_enumerate(t, FP_LENGTH(kinds))]};
    call.form = (fp_form)fp_enumerate(t, FP_PERSISTENT);
    int count = 16 * fp_choose_int(t, "sixteens", 1, fp_most_calls(t, 20));
    int shares = call.kind == FP_REDUCE_SCATTER_BLOCK ? fp_world_size(t) : 1;
    fp_param(t, "call", fp_collective_function(t, &call));
    FP_DESCRIBE(t, "%s of %d", fp_collective_function(t, &call), count);
    fp_buffer terms = fp_make_overflowing_terms(t, "send buffer", basic, shares * count);
    fp_buffer sums = fp_make_overflowing_terms(t, "receive buffer", basic, count);
    fp_arguments arguments = {.sides = {{.buffer = terms.base}, {.buffer = sums.base}},
                              .reduced = {.count = count, .type = basic->handle},
                              .op = MPI_SUM,
                              .comm = MPI_COMM_WORLD};
    MPI_Request request = MPI_REQUEST_NULL;

    fp_require(fp_try_collective(&call, &arguments, &request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    fp_observe_other_sums(t, &sums);
}

FP_TEST(reduce_local, overflow_stays_in_its_element, "6.9.7", .cases = 24, .pairwise = true)
{
    const fp_basic *basic = fp_enumerate_narrow_unsigned(t);
    int count = fp_choose_int(t, "elements", 64, 320);
    fp_param(t, "call", "MPI_Reduce_local");
    fp_buffer terms = fp_make_overflowing_terms(t, "inbuf", basic, count);
    fp_buffer sums = fp_make_overflowing_terms(t, "inoutbuf", basic, count);

    FP_CALL(MPI_Reduce_local(terms.base, sums.base, count, basic->handle, MPI_SUM));

    fp_observe_other_sums(t, &sums);
}
