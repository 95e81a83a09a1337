/* What an operation does to memory. */
#ifndef REF_EFFECT_H
#define REF_EFFECT_H

#include "rma/operation.h"

/* Copies what the operation sends, unless that has been done. */
void ref_effect_read_origin(ref_operation *operation);

/* Reads and updates the target's public copy, and writes the result buffer, all at once. `exposed`
 * says that the epoch is an active-target one. */
void ref_effect_apply(ref_operation *operation, bool exposed);

#endif
