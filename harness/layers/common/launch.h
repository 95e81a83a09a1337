/* What a layer knows of the launch it runs in: a folder for its files, and the suite's status
 * file there (docs/suite-binary.md). The folder is named by FENCEPOST_LAYER_OUT. */
#ifndef FENCEPOST_LAYERS_LAUNCH_H
#define FENCEPOST_LAYERS_LAUNCH_H

#include <stddef.h>
#include <stdint.h>

/* Creates "rank-R.SUFFIX" in the folder. Returns its descriptor, or -1 if no folder is named. */
int launch_create_file(int rank, const char *suffix);

/* How many cases of its plan the rank has begun; 0 in any program but the suite. */
uint64_t launch_cases_begun(int rank);

/* Nanoseconds since 1970: the one clock that different hosts roughly share. */
int64_t launch_now(void);

/* Zeroed memory; ends the rank if there is none. */
void *launch_allocate(size_t bytes);

/* Prints "fencepost: WHAT: DETAIL" and ends the rank with status 2. */
_Noreturn void launch_fail(const char *what, const char *detail);

#endif
