/* 6.9.2 Predefined reduction operations, and 6.9.4 MINLOC and MAXLOC. */
#include "datatypes/layout.h"
#include "datatypes/op.h"

#include <string.h>

typedef void kernel(MPI_Op op, const char *in, char *inout, size_t count);

/* The sign of first - second. */
typedef int comparison(const char *first, const char *second);

#define EACH(type, handle, expression)                                                             \
    if (op == (handle)) {                                                                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            type a, b;                                                                             \
            memcpy(&a, in + i * sizeof a, sizeof a);                                               \
            memcpy(&b, inout + i * sizeof b, sizeof b);                                            \
            b = (type)(expression);                                                                \
            memcpy(inout + i * sizeof b, &b, sizeof b);                                            \
        }                                                                                          \
        return;                                                                                    \
    }

#define COMPARISON(name, type)                                                                     \
    static int compare_##name(const char *first, const char *second)                               \
    {                                                                                              \
        type a, b;                                                                                 \
        memcpy(&a, first, sizeof a);                                                               \
        memcpy(&b, second, sizeof b);                                                              \
        return (a > b) - (a < b);                                                                  \
    }

#define INTEGER(name, type)                                                                        \
    static void reduce_##name(MPI_Op op, const char *in, char *inout, size_t count)                \
    {                                                                                              \
        EACH(type, MPI_SUM, (uint64_t)a + (uint64_t)b)                                             \
        EACH(type, MPI_PROD, (uint64_t)a *(uint64_t)b)                                             \
        EACH(type, MPI_MAX, a > b ? a : b)                                                         \
        EACH(type, MPI_MIN, a < b ? a : b)                                                         \
        EACH(type, MPI_LAND, (a && b))                                                             \
        EACH(type, MPI_LOR, a || b)                                                                \
        EACH(type, MPI_LXOR, !a != !b)                                                             \
        EACH(type, MPI_BAND, (a & b))                                                              \
        EACH(type, MPI_BOR, a | b)                                                                 \
        EACH(type, MPI_BXOR, a ^ b)                                                                \
    }

#define REAL(name, type)                                                                           \
    static void reduce_##name(MPI_Op op, const char *in, char *inout, size_t count)                \
    {                                                                                              \
        EACH(type, MPI_SUM, a + b)                                                                 \
        EACH(type, MPI_PROD, (a * b))                                                              \
        EACH(type, MPI_MAX, a > b ? a : b)                                                         \
        EACH(type, MPI_MIN, a < b ? a : b)                                                         \
    }

#define COMPLEX(name, type)                                                                        \
    static void reduce_##name(MPI_Op op, const char *in, char *inout, size_t count)                \
    {                                                                                              \
        EACH(type, MPI_SUM, a + b)                                                                 \
        EACH(type, MPI_PROD, (a * b))                                                              \
    }

INTEGER(int8, int8_t)
INTEGER(int16, int16_t)
INTEGER(int32, int32_t)
INTEGER(int64, int64_t)
INTEGER(uint8, uint8_t)
INTEGER(uint16, uint16_t)
INTEGER(uint32, uint32_t)
INTEGER(uint64, uint64_t)
REAL(float, float)
REAL(double, double)
REAL(long_double, long double)
COMPLEX(float_complex, float _Complex)
COMPLEX(double_complex, double _Complex)
COMPLEX(long_double_complex, long double _Complex)
COMPARISON(int16, int16_t)
COMPARISON(int32, int32_t)
COMPARISON(int64, int64_t)
COMPARISON(float, float)
COMPARISON(double, double)
COMPARISON(long_double, long double)

static const struct {
    kernel *reduce;
    comparison *compare; /* only for the parts of pair types */
} arithmetics[] = {
    [REF_INT8] = {reduce_int8, NULL},
    [REF_INT16] = {reduce_int16, compare_int16},
    [REF_INT32] = {reduce_int32, compare_int32},
    [REF_INT64] = {reduce_int64, compare_int64},
    [REF_UINT8] = {reduce_uint8, NULL},
    [REF_UINT16] = {reduce_uint16, NULL},
    [REF_UINT32] = {reduce_uint32, NULL},
    [REF_UINT64] = {reduce_uint64, NULL},
    [REF_FLOAT] = {reduce_float, compare_float},
    [REF_DOUBLE] = {reduce_double, compare_double},
    [REF_LONG_DOUBLE] = {reduce_long_double, compare_long_double},
    [REF_FLOAT_COMPLEX] = {reduce_float_complex, NULL},
    [REF_DOUBLE_COMPLEX] = {reduce_double_complex, NULL},
    [REF_LONG_DOUBLE_COMPLEX] = {reduce_long_double_complex, NULL},
};

/* Among equal values, the lower index wins. */
static void reduce_pairs(MPI_Op op, const ref_type *pair, const char *in, char *inout, size_t count)
{
    const ref_type *value = pair->pieces[0].basic,
                   *index = pair->pieces[pair->piece_count - 1].basic;
    comparison *compare_values = arithmetics[value->arithmetic].compare;
    comparison *compare_indices = arithmetics[index->arithmetic].compare;
    for (size_t i = 0; i < count; i++, in += pair->size, inout += pair->size) {
        int order = compare_values(in, inout) * (op == MPI_MAXLOC ? 1 : -1);
        if (order > 0 || (order == 0 && compare_indices(in + value->size, inout + value->size) < 0))
            memcpy(inout, in, (size_t)pair->size);
    }
}

void ref_op_apply(MPI_Op predefined, const ref_type *element, const void *in, void *inout,
                  size_t elements)
{
    if (elements == 0 || predefined == MPI_NO_OP)
        return;
    if (predefined == MPI_REPLACE)
        memmove(inout, in, elements * (size_t)element->size);
    else if (element->group == REF_PAIR)
        reduce_pairs(predefined, element, in, inout, elements);
    else
        arithmetics[element->arithmetic].reduce(predefined, in, inout, elements);
}
