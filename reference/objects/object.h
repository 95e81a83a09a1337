/* What communicators, windows and datatypes have in common: a name, attributes and (but for
 * datatypes) an error handler. It is the first member of each. The MPI functions for all three,
 * such as MPI_Win_set_attr, MPI_Win_get_name and MPI_Win_call_errhandler, are in this folder. */
#ifndef REF_OBJECT_H
#define REF_OBJECT_H

#include "objects/handle.h"

/* All zero but for kind and handle, it has no name, no attributes and MPI_ERRORS_ARE_FATAL. */
typedef struct ref_object {
    ref_kind kind;
    void *handle;
    char *name;
    struct ref_attribute *attributes;
    struct ref_errhandler *errhandler;
} ref_object;

/* Finds a communicator, window or datatype. Errors then go to the first two's handler. */
int ref_object_get(ref_kind kind, const void *handle, ref_object **object);

/* Sets a predefined attribute, such as MPI_WIN_SIZE, to what MPI_*_get_attr should give. */
void ref_attribute_preset(ref_object *object, int keyval, void *value);

/* Runs the copy callbacks. */
int ref_attributes_copy(const ref_object *from, ref_object *to);

/* Runs the delete callbacks, newest first. The handle must still be open. */
int ref_attributes_delete(ref_object *object);

/* Removes what attributes are left, with no callbacks. */
void ref_attributes_discard(ref_object *object);

void ref_errhandler_inherit(const ref_object *from, ref_object *to);
void ref_errhandler_drop(ref_object *object);

/* Frees the name and predefined attributes, and drops the error handler. Leaves the handle. */
void ref_object_destroy(ref_object *object);

#endif
