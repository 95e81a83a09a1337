/* Building a type's flattened layout, and remembering the call that made it. */
#ifndef REF_LAYOUT_H
#define REF_LAYOUT_H

#include "datatypes/datatype.h"

/* The C types that operations compute in. */
typedef enum {
    REF_NO_ARITHMETIC,
    REF_INT8,
    REF_INT16,
    REF_INT32,
    REF_INT64,
    REF_UINT8,
    REF_UINT16,
    REF_UINT32,
    REF_UINT64,
    REF_FLOAT,
    REF_DOUBLE,
    REF_LONG_DOUBLE,
    REF_FLOAT_COMPLEX,
    REF_DOUBLE_COMPLEX,
    REF_LONG_DOUBLE_COMPLEX
} ref_arithmetic;

/* An empty derived type with one reference. */
ref_type *ref_layout_new(const char *label);

/* Appends `count` copies of `part`, `stride` bytes apart, and updates the bounds by 5.1.6. Sets
 * `too_large` instead if they would overflow. */
void ref_layout_add(ref_type *type, const ref_type *part, MPI_Aint offset, MPI_Count count,
                    MPI_Aint stride);

void ref_layout_resize(ref_type *type, MPI_Aint lb, MPI_Aint extent);

/* A product that sets the type's `too_large` if it overflows. */
MPI_Aint ref_layout_product(ref_type *type, MPI_Aint first, MPI_Aint second);

/* The arguments that MPI_Type_get_contents gives back (5.1.13). */
typedef enum { REF_INTEGERS, REF_ADDRESSES, REF_LARGE_COUNTS, REF_TYPES, REF_SHELVES } ref_shelf;

typedef struct ref_recipe {
    int combiner;
    MPI_Count lengths[REF_SHELVES];
    MPI_Count *numbers[REF_TYPES];
    ref_type **types; /* retained */
} ref_recipe;

#endif
