/* 14.5.2 The data representation "external32". */
#ifndef REF_EXTERNAL_H
#define REF_EXTERNAL_H

#include "datatypes/datatype.h"

MPI_Aint ref_external_size(const ref_type *type);
void ref_external_convert(ref_buffer data, void *external, bool outwards);

#endif
