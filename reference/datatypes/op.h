/* Reduction operations, applied to packed data. */
#ifndef REF_OP_H
#define REF_OP_H

#include "datatypes/datatype.h"

/* Small, and kept by value, so that the program may free the handle while it is in use. */
typedef struct {
    MPI_Op predefined; /* MPI_OP_NULL for a user's operation */
    MPI_User_function *function;
    MPI_User_function_c *function_c;
    bool commutes;
} ref_op;

/* Accepts MPI_REPLACE and MPI_NO_OP too. */
int ref_op_get(MPI_Op handle, ref_op *op);

/* "MPI_SUM", or "a user-defined operation" for any handle that isn't predefined. */
const char *ref_op_name(MPI_Op handle);

/* Whether 6.9.2 or 6.9.4 lists the type for a predefined operation. MPI_REPLACE and MPI_NO_OP take
 * any type. */
bool ref_op_allows(MPI_Op predefined, const ref_type *element);

/* inout[i] = in[i] op inout[i], for packed elements at any alignment. Integers wrap. MPI_REPLACE
 * copies `in`, and MPI_NO_OP does nothing. */
void ref_op_apply(MPI_Op predefined, const ref_type *element, const void *in, void *inout,
                  size_t elements);

/* Finds an operation, and checks that a collective may use it on the type. */
int ref_op_get_for_reduction(MPI_Op handle, const ref_type *type, ref_op *op);

/* As ref_op_apply, for `count` packed instances and any operation of the running rank. */
void ref_op_reduce(const ref_op *op, ref_type *type, const void *in, void *inout, MPI_Count count);

#endif
