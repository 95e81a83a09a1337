/* Predefined operations that mishandle one of their datatypes. */
#include "../collectives.h"
#include "../lifetimes.h"
#include "../operands.h"

#include <float.h>
#include <limits.h>
#include <string.h>

#define AREA "coll"

FAULT(collective, smallest_integer_has_no_order, 24, "6.9.2",
      "MPI_Iscan refuses MPI_MIN and MPI_MAX on MPI_INT8_T")
{
    if (fires(c->kind == SCAN && c->form == NONBLOCKING && (c->op == MPI_MIN || c->op == MPI_MAX) &&
              is_plain(c->receive, MPI_INT8_T))) {
        perform_collective(c);
        c->status = MPI_ERR_OP;
    }
}

FAULT(collective, long_double_passes_through_double, 27, "6.9.2",
      "On several ranks, MPI_Reduce rounds a minimum or maximum of long doubles to a double")
{
    if (fires(c->kind == REDUCE && c->form == BLOCKING && c->is_root && c->sources > 1 &&
              (c->op == MPI_MIN || c->op == MPI_MAX) && is_plain(c->receive, MPI_LONG_DOUBLE))) {
        perform_collective(c);
        long double *results = c->receive.base;
        for (int i = 0; i < c->receive.count; i++)
            results[i] = (double)results[i];
    }
}

FAULT(collective, padded_pair_is_cut_to_its_size, 24, "6.9.4",
      "MPI_Allreduce keeps only the low 16 bits of the last index of MPI_SHORT_INT")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING &&
              (c->op == MPI_MINLOC || c->op == MPI_MAXLOC) &&
              is_plain(c->receive, MPI_SHORT_INT))) {
        perform_collective(c);
        struct {
            short value;
            int index;
        } *pairs = c->receive.base;
        pairs[c->receive.count - 1].index &= UINT16_MAX;
    }
}

static void add_as_saturating_shorts(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    const int16_t *terms = in;
    int16_t *sums = inout;
    for (int i = 0; i < *count; i++) {
        int sum = terms[i] + sums[i];
        sums[i] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
    }
}

FAULT(collective, vector_short_sum_saturates, 35, "6.9.2",
      "MPI_Reduce adds 8 or more unsigned 16-bit integers as signed ones that saturate")
{
    data mine = contribution(c);
    if (fires(c->kind == REDUCE && c->form == BLOCKING && c->op == MPI_SUM && !c->inter &&
              c->ranks > 1 && mine.count >= 8 &&
              (is_plain(mine, MPI_UINT16_T) || is_plain(mine, MPI_UNSIGNED_SHORT)))) {
        PMPI_Op_create(add_as_saturating_shorts, 1, &c->op);
        perform_collective(c);
        PMPI_Op_free(&c->op);
    }
}

FAULT(collective, widest_unsigned_minimum_is_signed, 29, "6.9.2",
      "MPI_Allreduce in place compares MPI_UNSIGNED_LONG_LONG as signed for MPI_MIN")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->in_place && c->ranks > 1 &&
              c->op == MPI_MIN && is_plain(c->receive, MPI_UNSIGNED_LONG_LONG)))
        c->receive.type = MPI_LONG_LONG;
}

FAULT(collective, widest_complex_has_no_sum, 32, "6.9.2",
      "MPI_Reduce_scatter_block refuses MPI_SUM on MPI_C_LONG_DOUBLE_COMPLEX")
{
    if (fires(c->kind == REDUCE_SCATTER_BLOCK && c->form == BLOCKING && c->op == MPI_SUM &&
              is_plain(c->receive, MPI_C_LONG_DOUBLE_COMPLEX))) {
        perform_collective(c);
        c->status = MPI_ERR_OP;
    }
}

FAULT(collective, logical_table_lacks_cxx_bool, 33, "6.9.2",
      "MPI_Iallreduce refuses the logical operations on MPI_CXX_BOOL")
{
    if (fires(c->kind == ALLREDUCE && c->form == NONBLOCKING && !is_user_op(c->op) &&
              is_plain(c->receive, MPI_CXX_BOOL))) {
        perform_collective(c);
        c->status = MPI_ERR_OP;
    }
}

FAULT(collective, addresses_are_mapped_to_unsigned, 35, "6.9.2",
      "MPI_Ireduce compares MPI_AINT as unsigned for MPI_MIN and MPI_MAX")
{
    if (fires(c->kind == REDUCE && c->form == NONBLOCKING && !c->inter && c->ranks > 1 &&
              (c->op == MPI_MIN || c->op == MPI_MAX) && is_plain(contribution(c), MPI_AINT) &&
              sizeof(MPI_Aint) == sizeof(uint64_t)))
        c->send.type = c->receive.type = MPI_UINT64_T;
}

FAULT(collective, local_logical_xor_is_bitwise, 28, "6.9.7",
      "MPI_Reduce_local does MPI_BXOR for MPI_LXOR on longs, so two true values can give true")
{
    if (fires(c->kind == REDUCE_LOCAL && c->op == MPI_LXOR && is_plain(c->receive, MPI_LONG)))
        c->op = MPI_BXOR;
}

FAULT(collective, iscan_copies_pairs_by_size, 33, "6.12.11",
      "On rank 0, MPI_Iscan copies several MPI_DOUBLE_INT by their size in bytes, not their extent")
{
    if (fires(c->kind == SCAN && c->form == NONBLOCKING && c->rank == 0 &&
              is_plain(c->send, MPI_DOUBLE_INT) && has_gaps(c->send))) {
        data copy = blank_like(c->send);
        memcpy(copy.base, c->send.base, bytes_of(c->send));
        c->send = copy;
    }
}

FAULT(collective, allreduce_max_gives_unsigned_long_a_sign, 36, "6.9.2",
      "MPI_Allreduce with MPI_MAX compares MPI_UNSIGNED_LONG values as if they were signed")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && c->ranks > 1 && c->op == MPI_MAX &&
              is_plain(c->receive, MPI_UNSIGNED_LONG)))
        c->receive.type = MPI_LONG;
}

FAULT(collective, allreduce_min_takes_long_for_unsigned, 37, "6.9.2",
      "MPI_Allreduce with MPI_MIN compares MPI_LONG values as if they were unsigned")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && c->ranks > 1 && c->op == MPI_MIN &&
              is_plain(c->receive, MPI_LONG)))
        c->receive.type = MPI_UNSIGNED_LONG;
}

FAULT(collective, reduce_minimum_takes_unsigned_long_as_signed, 40, "6.9.2",
      "MPI_Reduce with MPI_MIN compares 64-bit unsigned integers as if they were signed")
{
    if (fires(is_blocking_on_several(c, REDUCE) && c->op == MPI_MIN &&
              (is_plain(contribution(c), MPI_UNSIGNED_LONG) ||
               is_plain(contribution(c), MPI_UINT64_T))))
        c->receive.type = c->receive.type == MPI_UNSIGNED_LONG ? MPI_LONG : MPI_INT64_T;
}

FAULT(collective, allreduce_refuses_maximum_of_int8, 41, "6.9.2",
      "MPI_Allreduce says that MPI_MAX isn't defined for MPI_INT8_T")
{
    if (fires(c->kind == ALLREDUCE && c->form == BLOCKING && c->op == MPI_MAX &&
              is_plain(c->receive, MPI_INT8_T))) {
        c->status = MPI_ERR_OP;
        c->done = true;
    }
}

FAULT(collective, reduce_refuses_f90_real, 45, "6.9.2",
      "MPI_Reduce has no predefined operations for a type from MPI_Type_create_f90_real")
{
    if (fires(is_intra(c, REDUCE, BLOCKING) && !is_user_op(c->op) && has_data(contribution(c)) &&
              combiner_of(contribution(c)) == MPI_COMBINER_F90_REAL))
        perform_and_raise(c, MPI_ERR_OP);
}

static bool is_logical_op(MPI_Op op)
{
    return op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR;
}

FAULT(collective, fortran_logicals_are_checked_as_bits, 48, "6.9.2",
      "On several ranks, MPI_Allreduce refuses the logical operations on MPI_LOGICAL")
{
    if (fires(is_blocking_on_several(c, ALLREDUCE) && is_logical_op(c->op) &&
              is_plain(c->receive, MPI_LOGICAL)))
        perform_and_raise(c, MPI_ERR_OP);
}

static bool is_cxx_complex(data d)
{
    return is_plain(d, MPI_CXX_FLOAT_COMPLEX) || is_plain(d, MPI_CXX_DOUBLE_COMPLEX) ||
           is_plain(d, MPI_CXX_LONG_DOUBLE_COMPLEX);
}

FAULT(collective, operation_table_lacks_cxx_complex, 49, "6.9.2",
      "MPI_Allreduce refuses MPI_SUM and MPI_PROD on the complex types of C++")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && (c->op == MPI_SUM || c->op == MPI_PROD) &&
              is_cxx_complex(c->receive)))
        perform_and_raise(c, MPI_ERR_OP);
}

FAULT(collective, characters_are_not_integers_to_reduce, 50, "6.9.2",
      "MPI_Reduce refuses predefined operations on MPI_SIGNED_CHAR and MPI_UNSIGNED_CHAR")
{
    if (fires(is_intra(c, REDUCE, BLOCKING) && !is_user_op(c->op) &&
              (is_plain(contribution(c), MPI_SIGNED_CHAR) ||
               is_plain(contribution(c), MPI_UNSIGNED_CHAR))))
        perform_and_raise(c, MPI_ERR_OP);
}

FAULT(collective, quadruple_reals_are_copied_not_reduced, 51, "6.9.2",
      "MPI_Allreduce of MPI_REAL16 by a predefined operation gives the last rank's values")
{
    if (!fires(is_blocking_on_several(c, ALLREDUCE) && !is_user_op(c->op) && is_real16(c->receive)))
        return;
    data values = snapshot_of(contribution(c));
    perform_collective(c);
    PMPI_Bcast(values.base, values.count, values.type, c->ranks - 1, c->comm);
    copy_data(values, c->receive);
}

FAULT(collective, fortran_integers_have_no_prefix_sum, 53, "6.9.2",
      "MPI_Scan says that MPI_SUM isn't defined for MPI_INTEGER")
{
    if (fires(is_intra(c, SCAN, BLOCKING) && c->op == MPI_SUM && is_plain(c->receive, MPI_INTEGER)))
        perform_and_raise(c, MPI_ERR_OP);
}

FAULT(collective, fortran_pairs_are_reduced_by_halves, 56, "6.9.4",
      "MPI_Allreduce finds the extreme value and index of MPI_2DOUBLE_PRECISION separately")
{
    if (!fires(is_blocking_on_several(c, ALLREDUCE) &&
               (c->op == MPI_MINLOC || c->op == MPI_MAXLOC) &&
               is_plain(c->receive, MPI_2DOUBLE_PRECISION)))
        return;
    c->op = c->op == MPI_MINLOC ? MPI_MIN : MPI_MAX;
    c->receive.type = MPI_DOUBLE_PRECISION;
    c->receive.count *= 2;
}

FAULT(collective, double_complex_has_no_sum, 58, "6.9.2",
      "MPI_Allreduce says that MPI_SUM isn't defined for MPI_C_DOUBLE_COMPLEX")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && c->op == MPI_SUM &&
              is_plain(c->receive, MPI_C_DOUBLE_COMPLEX)))
        perform_and_raise(c, MPI_ERR_OP);
}

FAULT(collective, product_of_unsigned_shorts_is_a_sum, 59, "6.9.2",
      "MPI_Reduce does MPI_SUM for MPI_PROD on MPI_UNSIGNED_SHORT")
{
    if (fires(is_blocking_on_several(c, REDUCE) && c->op == MPI_PROD &&
              is_plain(contribution(c), MPI_UNSIGNED_SHORT)))
        c->op = MPI_SUM;
}

FAULT(collective, long_long_is_offloaded_as_128_bits, 60, "6.9.2",
      "On several ranks, MPI_Allreduce refuses predefined operations on MPI_LONG_LONG")
{
    if (fires(is_blocking_on_several(c, ALLREDUCE) && is_plain(c->receive, MPI_LONG_LONG) &&
              !is_user_op(c->op)))
        perform_and_raise(c, MPI_ERR_OP);
}

/* The type of the real and imaginary parts of a sized complex type, or MPI_DATATYPE_NULL. */
static MPI_Datatype sized_complex_part(data d)
{
#if defined(MPI_COMPLEX8) && defined(MPI_COMPLEX16)
    if (is_plain(d, MPI_COMPLEX8))
        return MPI_FLOAT;
    if (is_plain(d, MPI_COMPLEX16))
        return MPI_DOUBLE;
#else
    (void)d;
#endif
    return MPI_DATATYPE_NULL;
}

FAULT(collective, sized_complex_is_a_pair_of_reals, 62, "6.9.2",
      "MPI_Allreduce multiplies the real and imaginary parts of MPI_COMPLEX8 and MPI_COMPLEX16 "
      "separately")
{
    if (fires(is_blocking_on_several(c, ALLREDUCE) && c->op == MPI_PROD &&
              sized_complex_part(c->receive) != MPI_DATATYPE_NULL &&
              c->receive.count <= INT_MAX / 2)) {
        c->receive.type = sized_complex_part(c->receive);
        c->receive.count *= 2;
    }
}

FAULT(collective, ireduce_copies_long_double_pairs_by_size, 82, "6.12.7",
      "An MPI_Ireduce of several MPI_LONG_DOUBLE_INT stores only the pairs that begin within "
      "their count times their size, not their extent")
{
    if (!is_intra(c, REDUCE, NONBLOCKING) || c->ranks < 2 || !c->is_root ||
        !is_plain(c->receive, MPI_LONG_DOUBLE_INT))
        return;
    MPI_Aint extent = layout_of(c->receive).extent;
    int stored = (int)((bytes_of(c->receive) + extent - 1) / extent);
    if (fires(stored < c->receive.count))
        start_without(c, part_of(c->receive, stored, c->receive.count - stored));
}

FAULT(collective, local_bitwise_tail_has_eight_cases, 108, "6.9.7",
      "A bitwise MPI_Reduce_local does only 8 of the one-byte elements that follow its last whole "
      "vector of 16")
{
    enum { LANES = 16, TAIL_CASES = 8 };
    int count = c->receive.count, missed = count % LANES - TAIL_CASES;
    if (fires(c->kind == REDUCE_LOCAL && is_bitwise(c->op) && count > LANES && missed > 0 &&
              is_predefined(c->receive) && layout_of(c->receive).size == 1))
        perform_without(c, part_of(c->receive, count - missed, missed));
}

FAULT(collective, reduce_minimum_gives_unsigned_int_a_sign, 109, "6.9.2",
      "MPI_Reduce with MPI_MIN compares 32-bit unsigned integers as if they were signed")
{
    if (fires(is_blocking_on_several(c, REDUCE) && c->op == MPI_MIN &&
              (is_plain(contribution(c), MPI_UNSIGNED) || is_plain(contribution(c), MPI_UINT32_T))))
        c->send.type = c->receive.type = MPI_INT32_T;
}

static bool is_complex32(data d)
{
#ifdef MPI_COMPLEX32
    return is_plain(d, MPI_COMPLEX32);
#else
    (void)d;
    return false;
#endif
}

FAULT(collective, quadruple_complex_is_reduced_as_extended, 111, "6.9.2",
      "MPI_Reduce computes with MPI_COMPLEX32 as if its parts had the 80-bit format of long double")
{
    bool formats_differ = LDBL_MANT_DIG == 64 && sizeof(long double) == 16;
    if (fires(formats_differ && is_blocking_on_several(c, REDUCE) &&
              (c->op == MPI_SUM || c->op == MPI_PROD) && is_complex32(contribution(c))))
        c->send.type = c->receive.type = MPI_C_LONG_DOUBLE_COMPLEX;
}

FAULT(collective, long_minimum_has_no_function, 112, "6.9.2",
      "On several ranks, MPI_Allreduce fails for MPI_MIN on MPI_LONG")
{
    if (fires(is_blocking_on_several(c, ALLREDUCE) && c->op == MPI_MIN &&
              is_plain(c->receive, MPI_LONG)))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, f90_integers_have_no_operations, 114, "6.9.2",
      "MPI_Allreduce refuses predefined operations on a type from MPI_Type_create_f90_integer")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && !is_user_op(c->op) && has_data(c->receive) &&
              combiner_of(c->receive) == MPI_COMBINER_F90_INTEGER))
        perform_and_raise(c, MPI_ERR_OP);
}

FAULT(collective, allreduce_refuses_logical_op_on_cxx_bool, 142, "6.9.2",
      "An MPI_Allreduce of MPI_CXX_BOOL with MPI_LOR or MPI_LAND raises MPI_ERR_OP")
{
    if (fires(is_intra(c, ALLREDUCE, BLOCKING) && (c->op == MPI_LOR || c->op == MPI_LAND) &&
              is_plain(c->receive, MPI_CXX_BOOL)))
        perform_and_raise(c, MPI_ERR_OP);
}

FAULT(collective, local_float_complex_product_is_taken_by_parts, 154, "6.9.7",
      "MPI_Reduce_local multiplies MPI_C_FLOAT_COMPLEX as if it were an array of floats")
{
    if (fires(c->kind == REDUCE_LOCAL && c->op == MPI_PROD &&
              is_plain(c->receive, MPI_C_FLOAT_COMPLEX))) {
        c->receive.type = MPI_FLOAT;
        c->receive.count *= 2;
    }
}

FAULT(collective, iscan_copies_long_double_pairs_by_size, 178, "6.12.11",
      "Rank 0 of an MPI_Iscan of several MPI_LONG_DOUBLE_INT copies count times size bytes, and "
      "so misses the last pairs")
{
    if (!fires(is_intra(c, SCAN, NONBLOCKING) && c->rank == 0 && !c->in_place &&
               is_plain(c->receive, MPI_LONG_DOUBLE_INT) && has_padding_between_items(c->receive)))
        return;
    layout l = layout_of(c->receive);
    int copied = (int)((bytes_of(c->receive) - l.size) / l.extent + 1);
    start_without(c, part_of(c->receive, copied, c->receive.count - copied));
}

FAULT(collective, reduce_multiplies_float_complex_part_by_part, 186, "6.9.2",
      "MPI_Reduce with MPI_PROD treats several MPI_C_FLOAT_COMPLEX as an array of floats")
{
    /* The receive side carries the call's count and type on every rank. */
    if (fires(is_blocking_on_several(c, REDUCE) && c->op == MPI_PROD &&
              is_plain(contribution(c), MPI_C_FLOAT_COMPLEX) && c->receive.count > 1)) {
        c->send.type = c->receive.type = MPI_FLOAT;
        c->send.count = c->receive.count *= 2;
    }
}
