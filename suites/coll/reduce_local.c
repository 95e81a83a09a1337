/* MPI_Reduce_local, which shows an operation's arithmetic apart from any algorithm. */
#include "coll/calls.h"
#include "coll/reductions.h"
#include "fencepost.h"

static void check_locally(fp_case *t, fp_reduction reduction, fp_layout layout, bool large_count)
{
    fp_param(t, "call", large_count ? "MPI_Reduce_local_c" : "MPI_Reduce_local");
    fp_param(t, "collective", "reduce_local");
    FP_DESCRIBE(t, "MPI_Reduce_local%s(%s), %s", large_count ? "_c" : "", reduction.name,
                fp_layout_text(t, layout));
    if (fp_one_in(t, 2))
        fp_skew_buffers(t);
    reduction.values.term = 1;
    fp_buffer in = fp_make_buffer(t, "inbuf", layout, reduction.values, fp_world_rank(t));
    reduction.values.term = 2;
    fp_buffer inout = fp_make_buffer(t, "inoutbuf", layout, reduction.values, fp_world_rank(t));
    MPI_Op op = *fp_op_handle(t, reduction, layout.type, large_count);
    int commutes = -1;

    if (!large_count)
        FP_CALL(MPI_Reduce_local(in.base, inout.base, in.count, in.type, op));
#if MPI_VERSION >= 4
    else
        FP_CALL(MPI_Reduce_local_c(in.base, inout.base, in.count, in.type, op));
#endif
    FP_CALL(MPI_Op_commutative(op, &commutes));

    fp_observe(t, &inout);
    fp_observe(t, &in);
    fp_observe_int(t, "MPI_Op_commutative", commutes != 0);
}

static void check_predefined_op(fp_case *t, fp_op_choice choice, int most_bytes)
{
    fp_reduction reduction = fp_choose_reduction(t, choice, 2);
    int count = fp_choose_int(t, "elements", 1, most_bytes / (int)reduction.basic->extent);
    fp_param_int(t, "bytes", count * (long)reduction.basic->extent);
    check_locally(t, reduction,
                  fp_plain_layout(t, "data", fp_basic_type(t, reduction.basic), count),
                  fp_one_in(t, 5) && MPI_VERSION >= 4);
}

/* Vectorised loops have a body for each register width, and a tail. */
FP_TEST(reduce_local, every_op, "6.9.7", .cases = 1000, .pairwise = true)
{
    check_predefined_op(t, FP_EVERY_OP, 700);
}

/* So short that a loop's head, which reaches an aligned address, may meet its tail. */
FP_TEST(reduce_local, within_two_registers, "6.9.7", .cases = 400, .pairwise = true)
{
    check_predefined_op(t, fp_one_in(t, 2) ? FP_ANY_OP : FP_ROUNDING_OP, 128);
}

static void check_user_op(fp_case *t, bool large_count)
{
    fp_reduction reduction = fp_choose_reduction(t, FP_USER_OP, 2);
    int units = fp_choose_elements(t, reduction.basic->extent, FP_TINY);
    check_locally(t, reduction,
                  fp_choose_layout(t, "data", fp_basic_type(t, reduction.basic), units),
                  large_count);
}

FP_TEST(reduce_local, user_ops, "6.9.7", .cases = 120, .pairwise = true)
{
    check_user_op(t, false);
}

FP_TEST(reduce_local, large_count, "6.9.7", .cases = 40, .pairwise = true)
{
    if (fp_has_forms(t, false, true))
        check_user_op(t, true);
}
