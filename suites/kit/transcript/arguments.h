/* Writes down one MPI call, given what each of its arguments is. */
#ifndef FP_TRANSCRIPT_ARGUMENTS_H
#define FP_TRANSCRIPT_ARGUMENTS_H

#include <mpi.h>
#include <stdbool.h>

typedef enum {
    FP_ARG_NUMBER,
    FP_ARG_ASSERTION,
    FP_ARG_HANDLE,
    FP_ARG_TEXT,
    FP_ARG_IGNORED,  /* stands as its `name` */
    FP_ARG_DATA,     /* `count` of `type`, which the call may read */
    FP_ARG_RESULT,   /* the same, only written */
    FP_ARG_ANSWER,   /* one number that the call yields */
    FP_ARG_EXPOSED,  /* `count` bytes that become part of a window */
    FP_ARG_OBTAINED, /* the address of `count` bytes that the library gives */
} fp_argument_kind;

typedef enum { FP_BY_VALUE, FP_ARRAY_IN, FP_ARRAY_OUT, FP_MADE, FP_CHANGED } fp_passing;

typedef struct {
    const void *place; /* of the parameter */
    fp_argument_kind kind;
    fp_passing passing;
    const char *c_type, *name;
    size_t width;          /* of a number */
    const char *constants; /* the family that a number may belong to */
    long count;
    MPI_Datatype type;
    bool is_determined; /* an answer that the standard determines */
    bool is_borrowed;   /* obtained memory that is already in use */
} fp_argument;

/* The arguments are worked out anew after the call, since a count may be one of its results. */
void fp_write_call(const char *function, const fp_argument *arguments, int count);
void fp_write_return(const char *function, const fp_argument *arguments, int count);

#endif
