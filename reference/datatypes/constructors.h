/* What the type constructors of 5.1.2 to 5.1.4 share. */
#ifndef REF_CONSTRUCTORS_H
#define REF_CONSTRUCTORS_H

#include "datatypes/layout.h"
#include "runtime/api.h"

/* A constructor's argument, as MPI_Type_get_contents will give it back. */
typedef struct {
    ref_shelf shelf;
    ref_numbers numbers;
    MPI_Count length;
} ref_argument;

typedef struct {
    int combiner;
    const MPI_Datatype *types;
    MPI_Count type_count;
    ref_argument arguments[8];
} ref_construction;

/* Gives a finished layout to the program, or releases it and raises an error. */
int ref_type_publish(ref_type *type, const ref_construction *construction, MPI_Datatype *newtype);

/* In the large-count forms, all counts and displacements go on one shelf. */
#define REF_SHELF(plain) (sizeof(REF_COUNT) == sizeof(int) ? (plain) : REF_LARGE_COUNTS)
#define REF_COUNTS(array, length)                                                                  \
    ((ref_argument){REF_SHELF(REF_INTEGERS), REF_NUMBERS(array), length})
#define REF_OFFSETS(array, length)                                                                 \
    ((ref_argument){REF_SHELF(REF_ADDRESSES), REF_NUMBERS(array), length})
#define REF_INTS(array, length) ((ref_argument){REF_INTEGERS, REF_NUMBERS(array), length})

#endif
