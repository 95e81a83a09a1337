#include "reductions.h"

#include "choices.h"
#include "listener.h"

#include <limits.h>
#include <string.h>

/* A user's function is told only a datatype's handle, so the case's types are listed here. */
typedef struct known_type {
    struct known_type *next;
    fp_case *t;
    const fp_type *type;
    MPI_Op op;
} known_type;

static known_type *known_types;

typedef uint64_t combiner(uint64_t left, uint64_t right, int bits);

/* A number's halves are the factor and the term of x -> ax + b, and the result is the composition:
 * associative, but not commutative. Odd factors keep every operand in the result. */
static uint64_t compose(uint64_t left, uint64_t right, int bits)
{
    int half = bits / 2;
    uint64_t left_factor = (left >> half) | 1, right_factor = (right >> half) | 1;
    uint64_t term = (right_factor * left + right) & (((uint64_t)1 << half) - 1);
    return (left_factor * right_factor) << half | term;
}

/* Unlike MPI_SUM, this shows how often it was applied. */
static uint64_t add_and_count(uint64_t left, uint64_t right, int bits)
{
    (void)bits;
    return left + right + 1;
}

#define COMBINE_AS(number)                                                                         \
    do {                                                                                           \
        number left, right;                                                                        \
        memcpy(&left, in, sizeof left);                                                            \
        memcpy(&right, inout, sizeof right);                                                       \
        right = (number)combine(left, right, sizeof right * CHAR_BIT);                             \
        memcpy(inout, &right, sizeof right);                                                       \
    } while (0)

static void combine_number(combiner *combine, size_t bytes, const char *in, char *inout)
{
    if (bytes == 1)
        COMBINE_AS(uint8_t);
    else if (bytes == 2)
        COMBINE_AS(uint16_t);
    else if (bytes == 4)
        COMBINE_AS(uint32_t);
    else
        COMBINE_AS(uint64_t);
}

/* Bits that a combiner makes up could be a NaN, which a library needn't keep as it is. So a real
 * result is one of the operands: the left one, or if they commute, the lesser. */
#define SELECT_AS(number)                                                                          \
    do {                                                                                           \
        number left, right;                                                                        \
        memcpy(&left, in, sizeof left);                                                            \
        memcpy(&right, inout, sizeof right);                                                       \
        if (combine == compose || left < right)                                                    \
            memcpy(inout, in, sizeof right);                                                       \
    } while (0)

static void select_real(combiner *combine, size_t bytes, const char *in, char *inout)
{
    if (bytes == sizeof(float))
        SELECT_AS(float);
    else if (bytes == sizeof(double))
        SELECT_AS(double);
    else
        SELECT_AS(long double);
}

static void combine_run(combiner *combine, fp_run run, const char *in, char *inout)
{
    const fp_basic *basic = run.basic;
    for (size_t i = 0; i < run.count; i++, in += basic->extent, inout += basic->extent) {
        size_t bytes = basic->number_bytes;
        (basic->kind == FP_REAL ? select_real : combine_number)(combine, bytes, in, inout);
        if (basic->group == FP_COMPLEX)
            select_real(combine, bytes, in + bytes, inout + bytes);
        if (basic->group == FP_PAIR)
            combine_number(combine, sizeof(int), in + basic->index_offset,
                           inout + basic->index_offset);
    }
}

static void apply(combiner *combine, const char *in, char *inout, MPI_Count count,
                  MPI_Datatype handle)
{
    const known_type *known = known_types;
    /* A type that was freed early has no handle left to compare with. */
    while (known && known->type->handle != handle && known->type->handle != MPI_DATATYPE_NULL)
        known = known->next;
    if (!known) {
        if (known_types)
            fp_fail(known_types->t, "the user's function got another datatype than the call did");
        return;
    }
    const fp_type *type = known->type;
    for (MPI_Count copy = 0; copy < count; copy++) {
        for (size_t i = 0; i < type->run_count; i++) {
            MPI_Aint offset = (MPI_Aint)copy * type->extent + type->runs[i].offset;
            combine_run(combine, type->runs[i], in + offset, inout + offset);
        }
    }
}

static void ordered(void *in, void *inout, int *count, MPI_Datatype *type)
{
    apply(compose, in, inout, *count, *type);
}

static void commutative(void *in, void *inout, int *count, MPI_Datatype *type)
{
    apply(add_and_count, in, inout, *count, *type);
}

#if MPI_VERSION >= 4
static void ordered_c(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    apply(compose, in, inout, *count, *type);
}

static void commutative_c(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    apply(add_and_count, in, inout, *count, *type);
}
#endif

static const char *name_of_function(bool commutes)
{
    return commutes ? "user_commutative" : "user_ordered";
}

fp_reduction fp_other_user_reduction(fp_reduction reduction)
{
    reduction.commutes = !reduction.commutes;
    reduction.name = name_of_function(reduction.commutes);
    return reduction;
}

static fp_reduction choose_user_reduction(fp_case *t, bool commutes)
{
    const MPI_Datatype types[] = {MPI_UNSIGNED,  MPI_INT,           MPI_UINT64_T,
                                  MPI_LONG,      MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT,
                                  MPI_SHORT_INT, MPI_LONG_INT,      MPI_DOUBLE};
    fp_reduction reduction = {.commutes = commutes ? fp_draw_true(t) : 0, .values = FP_ANY_VALUES};
    reduction.name = name_of_function(reduction.commutes);
    fp_param(t, "op", reduction.name);
    if (fp_one_in(t, 4)) {
        reduction.basic = fp_choose_basic(t, FP_ANY_GROUP & ~FP_LOGICAL);
        return reduction;
    }
    reduction.basic = fp_find_basic(types[fp_draw(t, FP_LENGTH(types))]);
    fp_param(t, "type", reduction.basic->name);
    return reduction;
}

static fp_pairing choose_pairing(fp_case *t, fp_op_choice choice)
{
    switch (choice) {
    case FP_EVERY_OP:
        return fp_enumerate_pairing(t, FP_FOR_REDUCE);
    case FP_ANY_OP:
        return fp_choose_pairing(t, FP_FOR_REDUCE);
    case FP_LOCATING_OP:
        return fp_choose_pairing_for(t, fp_one_in(t, 2) ? MPI_MAXLOC : MPI_MINLOC, FP_PAIR);
    case FP_ROUNDING_OP:
        return fp_choose_pairing_for(t, fp_one_in(t, 3) ? MPI_PROD : MPI_SUM,
                                     FP_FLOATING | FP_COMPLEX);
    default:
        return fp_choose_everyday_pairing(t);
    }
}

static fp_reduction reduction_by(fp_pairing pairing, int terms)
{
    return (fp_reduction){
        pairing.op->name, pairing.op, true, pairing.basic, {pairing.op->effect, terms, 0}};
}

fp_reduction fp_sum_of(fp_case *t, const fp_basic *basic, int terms)
{
    fp_param(t, "op", "MPI_SUM");
    return reduction_by((fp_pairing){fp_find_op(MPI_SUM), basic}, terms);
}

fp_reduction fp_choose_reduction(fp_case *t, fp_op_choice choice, int terms)
{
    if (choice == FP_USER_OP || (choice == FP_MIXED_OP && fp_one_in(t, 2)))
        return choose_user_reduction(t, fp_one_in(t, 3));
    if (choice == FP_BOTH_USER_OPS)
        return choose_user_reduction(t, fp_enumerate(t, 2));
    return reduction_by(choose_pairing(t, choice), terms);
}

static void forget(void *object)
{
    known_type *known = object;
    known_types = known->next;
    if (known->op != MPI_OP_NULL)
        FP_CALL(MPI_Op_free(&known->op));
}

static void create_op(int commutes, bool large_count, MPI_Op *op)
{
#if MPI_VERSION >= 4
    if (large_count) {
        FP_CALL(MPI_Op_create_c(commutes ? commutative_c : ordered_c, commutes, op));
        return;
    }
#endif
    (void)large_count;
    FP_CALL(MPI_Op_create(commutes ? commutative : ordered, commutes, op));
}

MPI_Op *fp_op_handle(fp_case *t, fp_reduction reduction, fp_type *type, bool large_count)
{
    known_type *known = fp_alloc(t, 1, sizeof *known);
    if (reduction.predefined) {
        known->op = reduction.predefined->handle;
        return &known->op;
    }
    fp_tell(FP_FUNCTION_TYPED, type, 0);
    *known = (known_type){known_types, t, type, MPI_OP_NULL};
    create_op(reduction.commutes, large_count, &known->op);
    known_types = known;
    fp_defer(t, forget, known);
    return &known->op;
}
