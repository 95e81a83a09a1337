/* The trace layer's file, "rank-R.trace", which harness/fencepost/tracing reads. It is mapped into
 * memory, so it outlives a crash and shows the call that a rank hung in. */
#ifndef FENCEPOST_TRACE_RECORDER_H
#define FENCEPOST_TRACE_RECORDER_H

#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_TARGET = -1 };

typedef struct {
    int64_t begin, end; /* nanoseconds since 1970; `end` is 0 until the call returns */
    int64_t bytes;
    uint32_t cases_begun;
    int32_t target;
    int32_t function, padding; /* its place among the totals */
} trace_event;

/* `function` is the wrapper's own, and starts at -1. Returns NULL while nothing is recorded. */
trace_event *trace_begin(int *function, const char *name, int target);
void trace_end(trace_event *event);
void trace_add_bytes(trace_event *event, int64_t bytes);

int64_t trace_bytes(int64_t count, MPI_Datatype type);

#define UNPARENTHESISED(...) __VA_ARGS__

/* Passes the call to the next layer, not to PMPI, so that a user's own layer still sees it. `bytes`
 * is evaluated only after success, which shows that the arguments are valid. */
#define TRACED(name, parameters, arguments, target, bytes)                                         \
    int MPI_##name(UNPARENTHESISED parameters)                                                     \
    {                                                                                              \
        static int (*next)(UNPARENTHESISED parameters), function = -1;                             \
        if (!next)                                                                                 \
            *(void **)&next = dlsym(RTLD_NEXT, "MPI_" #name);                                      \
        trace_event *event = trace_begin(&function, "MPI_" #name, target);                         \
        int code = next(UNPARENTHESISED arguments);                                                \
        trace_end(event);                                                                          \
        if (event && code == MPI_SUCCESS)                                                          \
            trace_add_bytes(event, bytes);                                                         \
        return code;                                                                               \
    }

#define TIMED(name, parameters, arguments) TRACED(name, parameters, arguments, NO_TARGET, 0)

#endif
