/* MPI_Allreduce and MPI_Iallreduce. */
#include "coll/operations.h"
#include "fencepost.h"
#include "hash.h"

#include <string.h>

enum { KINDS = FP_ONLY(FP_ALLREDUCE) };

FP_TEST(allreduce, every_op, "6.9.6", .cases = 750)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_EVERY_OP, .never_empty = true});
}

/* Single numbers have paths of their own, in shared memory or in a switch. */
FP_TEST(allreduce, every_op_on_one_element, "6.9.6", .cases = 500, .pairwise = true)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_EVERY_OP, .elements = 1});
}

FP_TEST(allreduce, basic_types, "6.9.6", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_ANY_OP});
}

FP_TEST(allreduce, user_ops, "6.9.6", .cases = 100)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_USER_OP});
}

FP_TEST(allreduce, derived_types, "6.9.6", .cases = 150)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .types = FP_DERIVED_TYPES});
}

FP_TEST(allreduce, every_size, "6.9.6", .cases = 48)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .sweeps_sizes = true});
}

/* Each algorithm has temporary buffers of its own, which must allow for the lower bound. */
FP_TEST(allreduce, distant_data, "6.9.6", .cases = 48)
{
    fp_check_collective(
        t, (fp_recipe){
               .kinds = KINDS, .ops = FP_BOTH_USER_OPS, .sweeps_sizes = true, .distant = true});
}

FP_TEST(allreduce, empty_types, "6.9.6", .cases = 40)
{
    fp_check_collective(
        t, (fp_recipe){.kinds = KINDS, .types = FP_EMPTY_TYPES, .most_bytes = FP_TINY});
}

FP_TEST(allreduce, null_arguments, "6.9.6", .cases = 40)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS, .ops = FP_MIXED_OP, .nulls = true});
}

FP_TEST(allreduce, large_messages, "6.9.6", .cases = 6)
{
    fp_check_collective(t, (fp_recipe){.kinds = KINDS,
                                       .types = FP_MIXED_TYPES,
                                       .ops = FP_MIXED_OP,
                                       .most_bytes = FP_LARGE});
}

/* Values that fill their mantissas, and are so near 1 or -1 that no product overflows. */
static void make_inexact(const fp_buffer *buffer, const fp_basic *basic, uint64_t random)
{
    size_t bytes = basic->number_bytes, end = (size_t)buffer->layout.count * basic->extent;
    for (size_t at = 0; at < end; at += bytes) {
        int whole = at % basic->extent ? 0 : fp_next_random(&random) % 3 ? 1 : -1;
        long double fraction = 1 / (long double)(fp_next_random(&random) % 1000 + 3);
        fp_store_real(bytes, whole + fraction, (unsigned char *)buffer->base + at);
    }
}

/* Results that round depend on their order, which is the library's choice; but it is one choice. */
FP_TEST(allreduce, same_on_every_rank, "6.9.6", .cases = 360, .min_ranks = 2)
{
    fp_recipe recipe = {
        .kinds = KINDS, .forms = FP_ANY_FORM, .ops = FP_ROUNDING_OP, .most_bytes = FP_MEDIUM};
    fp_party party;
    if (!fp_choose_party(t, 2, &party))
        return;
    fp_collective call = fp_choose_collective(t, &party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    FP_DESCRIBE(t, "the values are such that the results round");
    const fp_basic *basic = call.reduction.basic;
    fp_collective_op *op = fp_prepare_to_start(t, call, 0);
    const fp_buffer *result = &op->buffers[FP_RECV];
    make_inexact(call.in_place ? result : &op->buffers[FP_SEND], basic,
                 fp_combine(fp_draw_salt(t), (uint64_t)party.me));

    fp_start_collective(t, op);
    FP_CALL(MPI_Wait(&op->request, MPI_STATUS_IGNORE));
    if (call.form == FP_PERSISTENT)
        FP_CALL(MPI_Request_free(&op->request));

    size_t count = (size_t)result->layout.count, bytes = count * basic->extent;
    unsigned char *own = result->base, *first = fp_alloc(t, bytes, 1);
    fp_values_normalise(basic, FP_ANY_VALUES, count, own);
    memcpy(first, own, bytes);
    FP_CALL(MPI_Bcast(first, (int)bytes, MPI_BYTE, 0, party.handle));
    for (size_t at = 0; at < bytes; at += basic->extent)
        FP_CHECK(t, memcmp(own + at, first + at, basic->extent) == 0,
                 "element %zu is %s, but %s on rank 0", at / basic->extent,
                 fp_value_text(t, basic, own + at), fp_value_text(t, basic, first + at));
}
