/* The operation of a reduction: a predefined one, or a user's function on any datatype (6.9.5). */
#ifndef FP_REDUCTIONS_H
#define FP_REDUCTIONS_H

#include "datatypes.h"
#include "values.h"

typedef enum {
    FP_EVERYDAY_OP,   /* a sum or XOR of a common type */
    FP_ANY_OP,        /* any predefined operation on any type that it takes */
    FP_EVERY_OP,      /* the same, enumerated */
    FP_LOCATING_OP,   /* MPI_MINLOC or MPI_MAXLOC */
    FP_ROUNDING_OP,   /* a sum or product of real or complex numbers */
    FP_USER_OP,       /* mostly one that doesn't commute */
    FP_BOTH_USER_OPS, /* one that commutes and one that doesn't, enumerated */
    FP_MIXED_OP,      /* an everyday one or a user's */
} fp_op_choice;

typedef struct {
    const char *name;
    const fp_op *predefined; /* NULL for a user's function */
    int commutes;            /* any value but 0 is true */
    const fp_basic *basic;
    fp_values values;
} fp_reduction;

/* For `terms` operands. Sets `op` (a predefined name, user_commutative or user_ordered), `type`. */
fp_reduction fp_choose_reduction(fp_case *t, fp_op_choice choice, int terms);

/* The same for MPI_SUM of a given type. */
fp_reduction fp_sum_of(fp_case *t, const fp_basic *basic, int terms);

/* A user's reduction with the other of the two functions. Sets nothing. */
fp_reduction fp_other_user_reduction(fp_reduction reduction);

/* The handle for use with `type`. A user's operation is freed when the case ends, unless the caller
 * has freed it by then. With `large_count` it comes from MPI_Op_create_c. */
MPI_Op *fp_op_handle(fp_case *t, fp_reduction reduction, fp_type *type, bool large_count);

#endif
