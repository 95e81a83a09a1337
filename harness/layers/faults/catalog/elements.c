/* Accumulates and atomics that mishandle one predefined type. */
#include "../operands.h"

#include <math.h>
#include <string.h>

#define AREA "data"

FAULT(operation, unsigned_short_min_is_signed, 1, "12.3.4",
      "MPI_Accumulate compares unsigned shorts as signed for MPI_MIN")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_MIN && all_plain(c, MPI_UNSIGNED_SHORT)))
        retype(c, MPI_SHORT, 1);
}

FAULT(operation, fetch_and_add_drops_carry, 1, "12.3.4",
      "MPI_Fetch_and_op adds MPI_UINT64_T as two 32-bit halves")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_SUM && all_plain(c, MPI_UINT64_T))) {
        c->kind = GET_ACCUMULATE;
        retype(c, MPI_UINT32_T, 2);
    }
}

FAULT(operation, complex_product_is_by_parts, 1, "12.3.4",
      "MPI_PROD multiplies the real and imaginary parts of double complex numbers apart")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_PROD && all_plain(c, MPI_C_DOUBLE_COMPLEX)))
        retype(c, MPI_DOUBLE, 2);
}

FAULT(operation, logical_xor_is_bitwise, 1, "12.3.4",
      "MPI_Get_accumulate does MPI_BXOR for MPI_LXOR on longs")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_LXOR && all_plain(c, MPI_LONG)))
        c->op = MPI_BXOR;
}

FAULT(operation, minloc_ties_keep_target, 1, "12.3.4",
      "MPI_MINLOC on MPI_2INT keeps the target's index on a tie")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_MINLOC && all_plain(c, MPI_2INT) &&
              is_passive(c->window))) {
        data seen = blank_like(c->origin);
        c->origin = snapshot_of(c->origin);
        PMPI_Get_accumulate(NULL, 0, MPI_2INT, seen.base, seen.count, MPI_2INT, c->rank, c->disp,
                            seen.count, MPI_2INT, MPI_NO_OP, c->handle);
        PMPI_Win_flush(c->rank, c->handle);
        int(*mine)[2] = c->origin.base, (*theirs)[2] = seen.base;
        for (int i = 0; i < seen.count; i++)
            if (mine[i][0] == theirs[i][0])
                mine[i][1] = theirs[i][1];
    }
}

FAULT(operation, swap_works_on_low_half, 1, "12.3.4",
      "MPI_Compare_and_swap treats MPI_AINT as 32 bits wide")
{
    if (fires(c->kind == COMPARE_AND_SWAP && all_plain(c, MPI_AINT)))
        retype(c, MPI_INT32_T, 1);
}

FAULT(operation, long_double_accumulates_as_double, 1, "12.3.4",
      "MPI_Accumulate rounds long doubles to double precision")
{
    if (fires(c->kind == ACCUMULATE && all_plain(c, MPI_LONG_DOUBLE))) {
        c->origin = snapshot_of(c->origin);
        long double *values = c->origin.base;
        for (int i = 0; i < c->origin.count; i++)
            values[i] = (double)values[i];
    }
}

FAULT(operation, float_max_compares_bits, 2, "12.3.4",
      "MPI_Fetch_and_op with MPI_MAX compares floats as integers, so two negative ones wrongly")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_MAX && all_plain(c, MPI_FLOAT)))
        retype(c, MPI_INT32_T, 1);
}

FAULT(operation, vector_or_skips_tail, 2, "12.3.4",
      "MPI_BOR on 128 or more one-byte elements works in groups of 32, and leaves the rest")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_BOR && c->target.count >= 128 &&
              c->target.count % 32 != 0 && all_plain(c, c->target.type) && !is_derived(c->target) &&
              layout_of(c->target).size == 1))
        c->origin.count = c->target.count = c->target.count / 32 * 32;
}

FAULT(operation, short_pairs_stay_packed, 4, "12.3.4",
      "MPI_Accumulate packs MPI_SHORT_INT for another rank, which reads it as if it had padding")
{
    if (fires(c->kind == ACCUMULATE && is_remote(c) && all_plain(c, MPI_SHORT_INT))) {
        const unsigned char *bytes = packed(c->origin);
        c->origin = blank_like(c->origin);
        memcpy(c->origin.base, bytes, bytes_of(c->origin));
    }
}

FAULT(operation, negative_comparand_never_matches, 7, "12.3.4",
      "MPI_Compare_and_swap on another rank never finds a negative 32-bit integer equal")
{
    if (fires(c->kind == COMPARE_AND_SWAP && is_remote(c) &&
              (all_plain(c, MPI_INT) || all_plain(c, MPI_INT32_T)) &&
              *(const int32_t *)c->compare < 0)) {
        c->kind = FETCH_AND_OP;
        c->op = MPI_NO_OP;
    }
}

FAULT(operation, byte_sums_carry_into_neighbours, 10, "12.3.4",
      "MPI_Accumulate adds 16 or more aligned MPI_UINT8_T by words, so carries reach the next one")
{
    enum { WORD = 4 };
    int count = c->target.count;
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM && all_plain(c, MPI_UINT8_T) &&
              count >= 16 && count % WORD == 0 && c->origin.count == count &&
              target_offset(c) % WORD == 0)) {
        c->origin = (data)DATA(packed(c->origin), count / WORD, MPI_UINT32_T);
        c->target = (data)DATA(NULL, count / WORD, MPI_UINT32_T);
    }
}

FAULT(operation, mask_passes_through_32_bits, 11, "12.3.4",
      "MPI_BAND on one 64-bit integer of another rank clears its upper half")
{
    if (c->op != MPI_BAND || !is_remote(c) || c->origin.count != 1 || is_derived(c->origin) ||
        bytes_of(c->origin) != sizeof(uint64_t))
        return;
    uint64_t mask;
    memcpy(&mask, c->origin.base, sizeof mask);
    if (fires(mask > UINT32_MAX)) {
        mask &= UINT32_MAX;
        c->origin.base = scratch_copy(&mask, sizeof mask);
    }
}

FAULT(operation, inline_operand_has_16_bytes, 11, "12.3.4",
      "MPI_Fetch_and_op sends only the real part of an MPI_C_LONG_DOUBLE_COMPLEX")
{
    if (fires(c->kind == FETCH_AND_OP && all_plain(c, MPI_C_LONG_DOUBLE_COMPLEX))) {
        c->origin = snapshot_of(c->origin);
        ((long double *)c->origin.base)[1] = 0;
    }
}

FAULT(operation, fetching_logic_lacks_booleans, 12, "12.3.4",
      "MPI_Fetch_and_op refuses the logical operations on MPI_C_BOOL")
{
    if (fires(c->kind == FETCH_AND_OP && all_plain(c, MPI_C_BOOL) &&
              (c->op == MPI_LAND || c->op == MPI_LOR || c->op == MPI_LXOR))) {
        c->status = MPI_ERR_OP;
        c->done = true;
    }
}

FAULT(operation, requested_sum_takes_floats_for_integers, 13, "12.3.5",
      "MPI_Rget_accumulate adds floats of another rank as 32-bit integers")
{
    if (fires(c->kind == GET_ACCUMULATE && c->request && c->op == MPI_SUM && is_remote(c) &&
              all_plain(c, MPI_FLOAT)))
        retype(c, MPI_UINT32_T, 1);
}

FAULT(operation, product_table_lacks_long, 15, "12.3.4",
      "MPI_Get_accumulate refuses MPI_PROD on MPI_LONG")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_PROD && all_plain(c, MPI_LONG))) {
        perform_operation(c);
        c->status = MPI_ERR_OP;
    }
}

FAULT(operation, sum_table_lacks_cxx_complex, 17, "12.3.4",
      "MPI_Accumulate refuses MPI_SUM on the complex types of C++")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_SUM &&
              (all_plain(c, MPI_CXX_FLOAT_COMPLEX) || all_plain(c, MPI_CXX_DOUBLE_COMPLEX) ||
               all_plain(c, MPI_CXX_LONG_DOUBLE_COMPLEX)))) {
        perform_operation(c);
        c->status = MPI_ERR_OP;
    }
}

FAULT(operation, wide_vector_maximum_is_signed, 16, "12.3.4",
      "MPI_MAX on 8 or more MPI_UINT64_T compares them as signed")
{
    if (fires(c->op == MPI_MAX && c->target.count >= 8 && all_plain(c, MPI_UINT64_T)))
        retype(c, MPI_INT64_T, 1);
}

FAULT(operation, int_swap_fetches_its_operand, 19, "12.3.4",
      "Under a lock, a remote get-accumulate that replaces one MPI_INT fetches the new value")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_REPLACE && is_remote(c) &&
              is_passive(c->window) && all_plain(c, MPI_INT) && c->target.count == 1 &&
              c->origin.count == 1)) {
        copy_data(c->origin, c->result);
        c->result = blank_like(c->result);
    }
}

FAULT(operation, two_byte_swap_is_dropped, 18, "12.3.4",
      "On a created window, MPI_Compare_and_swap of a two-byte type succeeds, but does nothing")
{
    if (fires(c->kind == COMPARE_AND_SWAP && bytes_of(c->target) == 2 &&
              c->window->flavour == MPI_WIN_FLAVOR_CREATE))
        skip_operation(c);
}

FAULT(operation, fortran_integer_is_compared_as_long, 18, "12.3.4",
      "MPI_Compare_and_swap on another rank never finds an MPI_INTEGER equal")
{
    if (fires(c->kind == COMPARE_AND_SWAP && is_remote(c) && c->target.type == MPI_INTEGER))
        c->origin.base = (void *)c->compare;
}

FAULT(operation, upper_half_word_fetches_zero, 20, "12.3.4",
      "A remote MPI_Fetch_and_op of a 4-byte integer fetches 0 from the upper half of a word")
{
    MPI_Datatype type = c->target.type;
    bool is_narrow =
        type == MPI_INT || type == MPI_UNSIGNED || type == MPI_INT32_T || type == MPI_UINT32_T;
    if (fires(c->kind == FETCH_AND_OP && is_remote(c) && is_narrow && target_offset(c) % 8 == 4)) {
        clear_data(c->result);
        c->result = blank_like(c->result);
    }
}

FAULT(operation, swap_operands_are_exchanged, 23, "12.3.4",
      "On a dynamic window, a remote 8-byte compare-and-swap exchanges its two operands")
{
    if (fires(c->kind == COMPARE_AND_SWAP && is_remote(c) && bytes_of(c->target) == 8 &&
              c->window->flavour == MPI_WIN_FLAVOR_DYNAMIC)) {
        void *compare = (void *)c->compare;
        c->compare = c->origin.base;
        c->origin.base = compare;
    }
}

FAULT(operation, signed_bytes_are_compared_unsigned, 24, "12.3.4",
      "A get-accumulate compares signed one-byte integers as unsigned for MPI_MIN")
{
    if (fires(c->kind == GET_ACCUMULATE && c->op == MPI_MIN &&
              (all_plain(c, MPI_INT8_T) || all_plain(c, MPI_SIGNED_CHAR))))
        retype(c, MPI_UINT8_T, 1);
}

static bool has_subnormal(data floats)
{
    for (int i = 0; i < floats.count; i++)
        if (fpclassify(((const float *)floats.base)[i]) == FP_SUBNORMAL)
            return true;
    return false;
}

static data without_subnormals(data floats)
{
    data copy = snapshot_of(floats);
    float *values = copy.base;
    for (int i = 0; i < copy.count; i++)
        if (fpclassify(values[i]) == FP_SUBNORMAL)
            values[i] = 0;
    return copy;
}

FAULT(operation, subnormal_operands_become_zero, 27, "12.3.4",
      "An accumulate that computes takes subnormal floats for zero")
{
    if (fires(c->kind == ACCUMULATE && c->op != MPI_REPLACE && all_plain(c, MPI_FLOAT) &&
              has_subnormal(c->origin)))
        c->origin = without_subnormals(c->origin);
}

FAULT(operation, float_maximum_flushes_subnormals, 161, "12.3.4",
      "MPI_MAX takes subnormal single-precision operands for zero")
{
    if (fires(c->op == MPI_MAX && (all_plain(c, MPI_FLOAT) || all_plain(c, MPI_REAL)) &&
              c->origin.base && element_size(c->origin) == sizeof(float) &&
              has_subnormal(c->origin)))
        c->origin = without_subnormals(c->origin);
}

FAULT(operation, long_pairs_are_counted_by_extent, 26, "12.3.4",
      "A remote get-accumulate counts MPI_LONG_INT by dividing their bytes by their extent")
{
    if (fires(c->kind == GET_ACCUMULATE && is_remote(c) && all_plain(c, MPI_LONG_INT) &&
              c->target.count > 1 && c->origin.count == c->target.count))
        c->origin.count = c->result.count = c->target.count =
            (int)(bytes_of(c->target) / layout_of(c->target).extent);
}

FAULT(operation, unnamed_predefined_type_is_refused, 26, "12.3.4",
      "MPI_Accumulate refuses the types of MPI_Type_create_f90_real and its integer counterpart")
{
    int combiner = c->kind == ACCUMULATE ? combiner_of(c->target) : MPI_COMBINER_NAMED;
    if (fires(combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_INTEGER)) {
        c->status = MPI_ERR_TYPE;
        c->done = true;
    }
}

FAULT(operation, fetching_or_has_the_next_opcode, 24, "12.3.4",
      "A remote MPI_Fetch_and_op does MPI_BXOR for MPI_BOR on a 4-byte integer")
{
    if (fires(c->kind == FETCH_AND_OP && c->op == MPI_BOR && is_remote(c) &&
              bytes_of(c->target) == 4))
        c->op = MPI_BXOR;
}

FAULT(operation, failed_swap_fetches_nothing, 24, "12.3.4",
      "Under a lock on a shared window, a 4-byte compare-and-swap fetches only if it matches")
{
    if (fires(c->kind == COMPARE_AND_SWAP && c->window->flavour == MPI_WIN_FLAVOR_SHARED &&
              is_passive(c->window) && bytes_of(c->target) == 4)) {
        data result = c->result;
        c->result = blank_like(result);
        perform_operation(c);
        PMPI_Win_flush(c->rank, c->handle);
        if (memcmp(c->result.base, c->compare, 4) == 0)
            copy_data(c->result, result);
    }
}

FAULT(operation, wide_characters_are_replaced_as_bytes, 26, "12.3.4",
      "MPI_Accumulate with MPI_REPLACE takes each MPI_WCHAR for one byte")
{
    if (fires(c->kind == ACCUMULATE && c->op == MPI_REPLACE && all_plain(c, MPI_WCHAR)))
        retype(c, MPI_BYTE, 1);
}

FAULT(operation, fetched_pair_lacks_its_index, 24, "12.3.4",
      "Under a lock, MPI_Fetch_and_op fetches the value of a remote MPI_DOUBLE_INT, not its index")
{
    if (fires(c->kind == FETCH_AND_OP && is_remote(c) && is_passive(c->window) &&
              is_plain(c->target, MPI_DOUBLE_INT))) {
        void *result = c->result.base;
        c->result = blank_like(c->result);
        perform_operation(c);
        PMPI_Win_flush(c->rank, c->handle);
        memcpy(result, c->result.base, sizeof(double));
    }
}

FAULT(operation, two_byte_swap_stores_without_comparing, 45, "12.3.4",
      "A compare-and-swap of two bytes in another rank's created window stores its value even if "
      "the comparison fails")
{
    if (fires(c->kind == COMPARE_AND_SWAP && is_remote(c) &&
              c->window->flavour == MPI_WIN_FLAVOR_CREATE && bytes_of(c->target) == 2)) {
        c->kind = FETCH_AND_OP;
        c->op = MPI_REPLACE;
    }
}

FAULT(operation, logic_is_checked_as_bitwise, 48, "12.3.4",
      "MPI_Accumulate refuses the logical operations on Fortran's MPI_LOGICAL")
{
    if (fires(c->kind == ACCUMULATE &&
              (c->op == MPI_LAND || c->op == MPI_LOR || c->op == MPI_LXOR) &&
              all_plain(c, MPI_LOGICAL)))
        refuse_and_raise(c, MPI_ERR_OP);
}

FAULT(operation, offsets_and_counts_have_no_operations, 50, "12.3.4",
      "MPI_Fetch_and_op refuses to compute on MPI_OFFSET and MPI_COUNT")
{
    if (fires(c->kind == FETCH_AND_OP && c->op != MPI_REPLACE && c->op != MPI_NO_OP &&
              (is_plain(c->target, MPI_OFFSET) || is_plain(c->target, MPI_COUNT))))
        refuse_and_raise(c, MPI_ERR_OP);
}

static bool is_complex16(const operation *c)
{
#ifdef MPI_COMPLEX16
    return all_plain(c, MPI_COMPLEX16);
#else
    (void)c;
    return false;
#endif
}

FAULT(operation, sized_complex_has_narrower_parts, 53, "12.3.4",
      "An accumulate adds each MPI_COMPLEX16 as four floats")
{
    if (fires(is_any_accumulate(c) && c->op == MPI_SUM && is_complex16(c)))
        retype(c, MPI_FLOAT, 4);
}

FAULT(operation, widest_atomic_is_taken_as_too_wide, 58, "12.3.4",
      "A remote MPI_Fetch_and_op refuses a type of exactly 16 bytes")
{
    if (fires(c->kind == FETCH_AND_OP && is_remote(c) && bytes_of(c->target) == 16))
        refuse_and_raise(c, MPI_ERR_TYPE);
}

FAULT(operation, long_long_is_mapped_to_128_bits, 60, "12.3.4",
      "MPI_Accumulate refuses to compute on MPI_LONG_LONG")
{
    if (fires(c->kind == ACCUMULATE && !c->request && computes(c) && all_plain(c, MPI_LONG_LONG)))
        refuse_and_raise(c, MPI_ERR_OP);
}

FAULT(operation, wide_atomic_needs_16_byte_alignment, 61, "12.3.4",
      "A remote accumulate of one double complex number fails at an odd multiple of 8 bytes")
{
    if (fires(is_atomic(c) && is_remote(c) && is_plain(c->target, MPI_C_DOUBLE_COMPLEX) &&
              c->target.count == 1 && target_offset(c) % 16 == 8))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, complex_float_arrays_multiply_part_by_part, 70, "12.3.4",
      "MPI_PROD on several MPI_C_FLOAT_COMPLEX multiplies real and imaginary parts separately")
{
    if (fires(is_any_accumulate(c) && c->op == MPI_PROD && c->target.count > 1 &&
              all_plain(c, MPI_C_FLOAT_COMPLEX) && is_array(c)))
        retype(c, MPI_FLOAT, 2);
}

FAULT(operation, extremes_table_lacks_int8, 108, "6.9.2",
      "MPI_Accumulate refuses MPI_MAX and MPI_MIN on MPI_INT8_T")
{
    if (fires(c->kind == ACCUMULATE && (c->op == MPI_MAX || c->op == MPI_MIN) &&
              all_plain(c, MPI_INT8_T)))
        refuse_and_raise(c, MPI_ERR_OP);
}

FAULT(operation, unsigned_char_is_not_flagged_as_integer, 111, "12.3.4",
      "An accumulate refuses to compute on a derived target type of MPI_UNSIGNED_CHAR")
{
    if (fires(is_any_accumulate(c) && computes(c) && has_data(c->target) && is_derived(c->target) &&
              basic_of(c->target) == MPI_UNSIGNED_CHAR))
        refuse_and_raise(c, MPI_ERR_OP);
}

FAULT(operation, last_fetching_operation_fails_validation, 111, "6.9.2",
      "A remote get-accumulate or MPI_Fetch_and_op refuses MPI_BXOR on MPI_BYTE")
{
    if (fires(c->op == MPI_BXOR && c->result.used && is_remote(c) && all_plain(c, MPI_BYTE)))
        refuse_and_raise(c, MPI_ERR_OP);
}

FAULT(operation, narrow_swap_returns_start_of_word, 118, "12.3.4",
      "A remote compare-and-swap of 1 or 2 bytes inside a 4-byte word returns the word's first "
      "element")
{
    if (c->kind != COMPARE_AND_SWAP || !is_remote(c) || !is_array(c) ||
        element_size(c->target) > 2 || !window_has(c, 0, bytes_of(c->target)))
        return;
    MPI_Aint into_word = target_offset(c) % 4, unit = c->window->members[c->rank].disp_unit;
    if (!fires(into_word > 0 && into_word % unit == 0))
        return;
    PMPI_Fetch_and_op(c->origin.base, c->result.base, c->target.type, c->rank,
                      c->disp - into_word / unit, MPI_NO_OP, c->handle);
    c->result = blank_like(c->result);
}

FAULT(operation, fetch_and_op_refuses_type_of_largest_atomic_size, 149, "12.3.4",
      "MPI_Fetch_and_op fails for a type of exactly 32 bytes, such as MPI_C_LONG_DOUBLE_COMPLEX")
{
    if (fires(c->kind == FETCH_AND_OP && is_predefined(c->target) && bytes_of(c->target) == 32))
        refuse_and_raise(c, MPI_ERR_TYPE);
}
