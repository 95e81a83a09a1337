/* This rank's record file: docs/suite-binary.md. Verdicts leave a rank by no other way. */
#ifndef FP_RECORDS_H
#define FP_RECORDS_H

#include "../test.h"

#include <stdio.h>

/* Opens the file and writes the `start` record. */
void fp_records_open(const char *folder, int rank, int size);
/* Writes the `end` record and closes the file. */
void fp_records_close(long cases);

/* Starts a record of any kind. The caller writes `, "field": value` pairs to the stream. */
FILE *fp_record_begin(const char *event);
void fp_record_finish(void);

void fp_record_message(const fp_case *t, const char *event, const char *message);
void fp_record_differs(const fp_case *t, bool saved);
void fp_record_error(const char *message);

#endif
