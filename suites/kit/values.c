#include "values.h"

#include "hash.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* The x87 format takes 10 bytes, and the rest of a long double is padding. */
enum { LONG_DOUBLE_VALUE_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double) };

enum { FIRST_FEW = 8 }; /* elements of a run, among which special values are planted */

typedef union {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    float f;
    double d;
    long double ld;
} number;

static void store_whole(size_t bytes, int64_t value, unsigned char *place)
{
    if (bytes == 1)
        memcpy(place, &(int8_t){(int8_t)value}, 1);
    else if (bytes == 2)
        memcpy(place, &(int16_t){(int16_t)value}, 2);
    else if (bytes == 4)
        memcpy(place, &(int32_t){(int32_t)value}, 4);
    else
        memcpy(place, &value, 8);
}

void fp_store_real(size_t bytes, long double value, unsigned char *place)
{
    if (bytes == sizeof(float))
        memcpy(place, &(float){(float)value}, sizeof(float));
    else if (bytes == sizeof(double))
        memcpy(place, &(double){(double)value}, sizeof(double));
    else
        memcpy(place, &value, LONG_DOUBLE_VALUE_BYTES);
}

static int64_t load_whole(size_t bytes, const unsigned char *place)
{
    number n = {.i64 = 0};
    memcpy(&n, place, bytes);
    return bytes == 1 ? n.i8 : bytes == 2 ? n.i16 : bytes == 4 ? n.i32 : n.i64;
}

long double fp_load_real(size_t bytes, const unsigned char *place)
{
    number n = {.ld = 0};
    memcpy(&n, place, bytes);
    return bytes == sizeof(float) ? n.f : bytes == sizeof(double) ? n.d : n.ld;
}

void fp_store_number(const fp_basic *basic, long value, void *element)
{
    if (basic->kind != FP_REAL)
        store_whole(basic->number_bytes, value, element);
    for (size_t at = 0; basic->kind == FP_REAL && at < basic->extent; at += basic->number_bytes)
        fp_store_real(basic->number_bytes, value, (unsigned char *)element + at);
}

long fp_load_number(const fp_basic *basic, const void *element)
{
    return basic->kind == FP_REAL ? (long)fp_load_real(basic->number_bytes, element)
                                  : (long)load_whole(basic->number_bytes, element);
}

/* How many bits of magnitude the type holds exactly, up to the 63 that an int64_t does. */
static int exact_bits(const fp_basic *basic)
{
    int bits = (int)basic->number_bytes * CHAR_BIT - (basic->kind == FP_SIGNED);
    if (basic->kind == FP_REAL)
        bits = basic->number_bytes == sizeof(float)    ? FLT_MANT_DIG
               : basic->number_bytes == sizeof(double) ? DBL_MANT_DIG
                                                       : LDBL_MANT_DIG;
    return bits < 63 ? bits : 63;
}

static uint64_t largest_magnitude(const fp_basic *basic, fp_values values)
{
    int bits = exact_bits(basic);
    if (values.effect == FP_MULTIPLIES) {
        /* Both parts of a complex factor add to each part of the product. */
        bits = bits / values.terms - (basic->group == FP_COMPLEX);
        return bits > 0 ? ((uint64_t)1 << bits) - 1 : 0;
    }
    uint64_t most = ((uint64_t)1 << bits) - 1;
    return values.effect == FP_ADDS ? most / (uint64_t)values.terms : most;
}

/* The same where one term is wide, for that term or for the others. */
static uint64_t lopsided_magnitude(const fp_basic *basic, fp_values values, bool is_wide)
{
    uint64_t most = ((uint64_t)1 << exact_bits(basic)) - 1;
    if (values.effect == FP_MULTIPLIES)
        return is_wide ? most : 0;
    return is_wide ? most - most / 4 : most / 4 / (uint64_t)values.terms;
}

static int64_t draw_number(const fp_basic *basic, fp_values values, uint64_t most, uint64_t bits)
{
    uint64_t style = fp_scramble(bits), magnitude = bits % (most + 1);
    if (values.effect == FP_MULTIPLIES && magnitude == 0)
        magnitude = 1; /* zeroes are rare, since one hides every other factor */
    if (values.effect != FP_COMPARES && (style >> 4) % 8 == 0) /* identities invite short cuts */
        magnitude = values.effect == FP_MULTIPLIES || (most > 0 && (style & 8));
    if (values.effect == FP_MULTIPLIES && (style >> 8) % 64 == 0)
        magnitude = 0;
    if (values.effect == FP_COMPARES && (style & 6) < (basic->group == FP_PAIR ? 4U : 2U))
        magnitude = (style >> 3) & 1; /* ties */
    return basic->kind != FP_UNSIGNED && (style & 1) ? -(int64_t)magnitude : (int64_t)magnitude;
}

/* The ends of a real type's range, which only moving and comparing leave exact. */
static long double extreme_real(size_t bytes, uint64_t bits)
{
    static const double floats[] = {FLT_TRUE_MIN, FLT_MIN / 2, FLT_MAX, INFINITY};
    static const double doubles[] = {DBL_TRUE_MIN, DBL_MIN / 2, DBL_MAX, INFINITY};
    double magnitude = (bytes == sizeof(float) ? floats : doubles)[(bits >> 1) % FP_LENGTH(floats)];
    return bits & 1 ? -magnitude : magnitude;
}

/* A power of two, which gives fractions and stays exact. Many halves would underflow a product. */
static int divisor_for(const fp_basic *basic, fp_values values, uint64_t bits)
{
    enum { MOST_HALVES = 16 };
    if (values.effect != FP_MULTIPLIES)
        return 8;
    return basic->group == FP_FLOATING && values.terms <= MOST_HALVES && bits >> 62 == 0 ? 2 : 1;
}

static void generate_number(const fp_basic *basic, fp_values values, uint64_t most, uint64_t bits,
                            unsigned char *place)
{
    int64_t value = draw_number(basic, values, most, bits);
    if (basic->kind != FP_REAL)
        store_whole(basic->number_bytes, value, place);
    else if ((values.effect == FP_MOVES || values.effect == FP_COMPARES) && bits >> 61 == 0)
        fp_store_real(basic->number_bytes, extreme_real(basic->number_bytes, bits), place);
    else
        fp_store_real(basic->number_bytes, (long double)value / divisor_for(basic, values, bits),
                      place);
}

static void generate_element(const fp_basic *basic, fp_values values, uint64_t most,
                             uint64_t *random, unsigned char *element)
{
    uint64_t bits = fp_next_random(random);
    if (basic->kind == FP_BOOL) {
        store_whole(basic->number_bytes, (int64_t)(bits & 1), element);
    } else if (values.effect == FP_TESTS_TRUTH) {
        /* A single bit is true, yet false to a bitwise or truncating mistake. */
        uint64_t one_bit = (uint64_t)1 << ((bits >> 1) % (basic->number_bytes * CHAR_BIT));
        store_whole(basic->number_bytes, bits & 1 ? (int64_t)one_bit : 0, element);
    } else {
        generate_number(basic, values, most, bits, element);
    }

    unsigned char *second = element + basic->number_bytes;
    if (basic->group == FP_PAIR)
        store_whole(sizeof(int), (int32_t)(fp_next_random(random) >> 32),
                    element + basic->index_offset);
    else if (basic->group == FP_COMPLEX && values.effect == FP_MULTIPLIES && most == 0)
        fp_store_real(basic->number_bytes, 0, second);
    else if (basic->group == FP_COMPLEX)
        generate_number(basic, values, most, fp_next_random(random), second);
}

/* Random bits will do for these integers, but never come out as 0, 1, -1 or a limit. */
static void plant_extremes(const fp_basic *basic, uint64_t *random, size_t count,
                           unsigned char *elements)
{
    int64_t greatest = INT64_MAX >> (64 - basic->number_bytes * CHAR_BIT);
    const int64_t extremes[] = {0, 0, 1, -1, -1, greatest, -greatest - 1};
    for (size_t i = 0; i < count && i < FIRST_FEW; i++) {
        uint64_t choice = fp_next_random(random) % (5 * (uint64_t)FP_LENGTH(extremes));
        if (choice < FP_LENGTH(extremes))
            store_whole(basic->number_bytes, extremes[choice], elements + i * basic->extent);
    }
}

/* At some positions all terms share their high bits, so a comparison has to heed the low ones. */
static void plant_near_ties(const fp_basic *basic, uint64_t *random, size_t position, size_t count,
                            unsigned char *elements)
{
    int bits = exact_bits(basic);
    for (size_t i = 0; i < count && i < FIRST_FEW; i++) {
        uint64_t style = fp_scramble(position + i), shared = fp_scramble(style);
        if (style % 4 != 0)
            continue;
        int low_bits = style & 4 ? 2 : (bits + 1) / 2;
        int64_t value =
            (int64_t)(shared >> (64 - bits) ^ fp_next_random(random) >> (64 - low_bits));
        value = style & 8 ? -value : value;
        if (basic->kind == FP_REAL)
            fp_store_real(basic->number_bytes, (long double)value, elements + i * basic->extent);
        else
            store_whole(basic->number_bytes, value, elements + i * basic->extent);
    }
}

static void generate_elements(const fp_basic *basic, fp_values values, uint64_t *random,
                              size_t position, size_t count, unsigned char *elements)
{
    enum { LOPSIDED_ONCE_IN = 3, PERIODS_DRAWN = 101 };
    bool takes_turns = values.term && (values.effect == FP_ADDS || values.effect == FP_MULTIPLIES);
    uint64_t even = largest_magnitude(basic, values);
    size_t terms = (size_t)values.terms, period = LOPSIDED_ONCE_IN * terms,
           turn = position % period;
    /* A long run repeats, after a prime number of periods, which no library's pieces match. */
    size_t drawn = count < PERIODS_DRAWN * period ? count : PERIODS_DRAWN * period;
    for (size_t i = 0; i < drawn; i++, turn = turn + 1 < period ? turn + 1 : 0) {
        uint64_t most = takes_turns && turn < terms
                            ? lopsided_magnitude(basic, values, turn + 1 == (size_t)values.term)
                            : even;
        generate_element(basic, values, most, random, elements + i * basic->extent);
    }
    for (size_t i = drawn; i < count; i += drawn)
        memcpy(elements + i * basic->extent, elements,
               (count - i < drawn ? count - i : drawn) * basic->extent);
}

void fp_values_generate(const fp_basic *basic, fp_values values, uint64_t *random, size_t position,
                        size_t count, unsigned char *elements)
{
    bool is_integer = basic->group != FP_PAIR && basic->kind <= FP_UNSIGNED;
    if (is_integer && (values.effect == FP_MOVES || values.effect == FP_COMPARES))
        plant_extremes(basic, random, count, elements);
    else
        generate_elements(basic, values, random, position, count, elements);
    if (values.effect == FP_COMPARES)
        plant_near_ties(basic, random, position, count, elements);
}

static inline void clear_matches(const void *match, size_t bytes, size_t step, size_t count,
                                 unsigned char *places)
{
    for (size_t i = 0; i < count; i++)
        if (memcmp(places + i * step, match, bytes) == 0)
            memset(places + i * step, 0, bytes);
}

static inline void clear_in_each(size_t from, size_t to, size_t step, size_t count,
                                 unsigned char *places)
{
    for (size_t i = 0; from < to && i < count; i++)
        memset(places + i * step + from, 0, to - from);
}

/* Of `count` numbers, `step` bytes apart: -0 becomes 0, and padding is cleared. */
static void normalise_reals(size_t bytes, size_t step, size_t count, unsigned char *places)
{
    if (bytes == sizeof(float)) {
        clear_matches(&(float){-0.0F}, sizeof(float), step, count, places);
    } else if (bytes == sizeof(double)) {
        clear_matches(&(double){-0.0}, sizeof(double), step, count, places);
    } else {
        static const long double minus_zero = -0.0L;
        clear_matches(&minus_zero, LONG_DOUBLE_VALUE_BYTES, step, count, places);
        clear_in_each(LONG_DOUBLE_VALUE_BYTES, sizeof(long double), step, count, places);
    }
}

void fp_values_normalise(const fp_basic *basic, fp_values values, size_t count,
                         unsigned char *elements)
{
    size_t bytes = basic->number_bytes, extent = basic->extent;
    if (basic->group == FP_COMPLEX) {
        normalise_reals(bytes, bytes, 2 * count, elements);
    } else if (basic->kind == FP_REAL) {
        normalise_reals(bytes, extent, count, elements);
    } else if (values.effect == FP_TESTS_TRUTH && basic->kind != FP_BOOL) {
        for (unsigned char *place = elements; place < elements + count * extent; place += extent)
            store_whole(bytes, load_whole(bytes, place) != 0, place);
    }
    if (basic->group == FP_PAIR) {
        clear_in_each(bytes, basic->index_offset, extent, count, elements);
        clear_in_each(basic->index_offset + sizeof(int), extent, extent, count, elements);
    }
}

static const char *number_text(fp_case *t, const fp_basic *basic, const unsigned char *place)
{
    size_t bytes = basic->number_bytes;
    if (basic->kind == FP_REAL)
        return fp_format(t, "%.21Lg", fp_load_real(bytes, place));
    if (basic->kind == FP_SIGNED)
        return fp_format(t, "%lld", (long long)load_whole(bytes, place));
    uint64_t mask = UINT64_MAX >> (64 - bytes * CHAR_BIT);
    return fp_format(t, "%llu", (unsigned long long)((uint64_t)load_whole(bytes, place) & mask));
}

const char *fp_value_text(fp_case *t, const fp_basic *basic, const unsigned char *element)
{
    const char *first = number_text(t, basic, element);
    if (basic->group == FP_COMPLEX)
        return fp_format(t, "(%s, %si)", first,
                         number_text(t, basic, element + basic->number_bytes));
    if (basic->group == FP_PAIR)
        return fp_format(t, "(%s, index %d)", first,
                         (int)load_whole(sizeof(int), element + basic->index_offset));
    return first;
}
