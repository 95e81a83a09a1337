/* This rank's status page: docs/suite-binary.md. It is a mapped file, so it costs a call next to
 * nothing and is still there after a crash. */
#ifndef FP_STATUS_H
#define FP_STATUS_H

#include <stdint.h>

void fp_status_open(const char *folder, int rank);
void fp_status_start_case(const char *test);
void fp_status_finish_case(void);
/* How many calls have returned, apart from polls. */
uint64_t fp_status_progress(void);
const char *fp_status_site(void);
/* MPI_Finalize, with the care that it needs across nodes. */
void fp_finalize(void);

#endif
