/* What faults of several subjects ask about an operation's buffers, and ways to change them. */
#ifndef FENCEPOST_FAULTS_OPERANDS_H
#define FENCEPOST_FAULTS_OPERANDS_H

#include "operations.h"

bool is_simple(const operation *c); /* none of its types is derived */
bool all_plain(const operation *c, MPI_Datatype type);
bool is_any_accumulate(const operation *c); /* with or without a result */
bool computes(const operation *c); /* has an operation that neither just replaces nor just reads */
bool is_bitwise(MPI_Op op);

/* Whether it is simple, moves some data, and has the same count on every side. */
bool is_uniform(const operation *c);

/* Whether every side has the same count of one predefined type without padding. */
bool is_array(const operation *c);

/* Whether the target's window has those bytes, counted from the operation's displacement. */
bool window_has(const operation *c, MPI_Aint first, MPI_Aint bytes);

void shorten(operation *c, int count);
void retype(operation *c, MPI_Datatype type, int elements_in_each);

/* Gives a put a copy of its origin that holds those bytes. */
void send_instead(operation *c, const unsigned char *bytes);

/* For a target type that the fault has just made. */
void perform_with_new_target(operation *c);

/* Stores only the first `kept` elements of a result whose type is predefined. */
void perform_with_short_result(operation *c, int kept);

/* Ends the call with that error, without the library. */
void refuse_operation(operation *c, int error);

/* The same, and a request becomes MPI_REQUEST_NULL. */
void refuse_with_null_request(operation *c, int error);

/* The same, and the window's error handler gets it too. */
void refuse_and_raise(operation *c, int error);

#endif
