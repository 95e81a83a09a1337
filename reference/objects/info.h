/* Info objects: keys and values in the order that they were first set. */
#ifndef REF_INFO_H
#define REF_INFO_H

#include <mpi.h>

typedef struct ref_info ref_info;

/* For a hint argument: MPI_INFO_NULL gives NULL, which stands for an empty info below. */
int ref_info_get(MPI_Info handle, const ref_info **info);

/* NULL if the key isn't set. */
const char *ref_info_value(const ref_info *info, const char *key);

ref_info *ref_info_copy(const ref_info *info);
void ref_info_set(ref_info *info, const char *key, const char *value);
void ref_info_free(ref_info *info);

/* Gives the info to the program, which frees it. */
MPI_Info ref_info_publish(ref_info *info);

#endif
