#include "recorder.h"

#include "../common/launch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_FUNCTIONS = 512, MOST_EVENTS = 100000 };

typedef struct {
    char name[40];
    int64_t calls, nanoseconds, bytes;
} function_total;

typedef struct {
    int64_t calls, functions;
    function_total totals[MOST_FUNCTIONS];
    trace_event events[MOST_EVENTS]; /* a ring that holds the latest */
} trace_file;

static trace_file *trace;
static int rank;

static void open_trace(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &rank); /* as a later layer that hides ranks numbers them */
    int file = launch_create_file(rank, "trace");
    if (file < 0)
        return;
    if (ftruncate(file, sizeof *trace) != 0 ||
        (trace = mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) ==
            MAP_FAILED)
        launch_fail("the trace file", strerror(errno));
    close(file);
}

int MPI_Init(int *argc, char ***argv)
{
    int (*next)(int *, char ***);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init");
    int code = next(argc, argv);
    if (code == MPI_SUCCESS)
        open_trace();
    return code;
}

trace_event *trace_begin(int *function, const char *name, int target)
{
    if (!trace)
        return NULL;
    if (*function < 0) {
        *function = (int)trace->functions;
        snprintf(trace->totals[*function].name, sizeof trace->totals->name, "%s", name);
        trace->functions++;
    }
    trace_event *event = &trace->events[trace->calls % MOST_EVENTS];
    *event = (trace_event){.cases_begun = (uint32_t)launch_cases_begun(rank),
                           .target = target < 0 ? NO_TARGET : target,
                           .function = *function,
                           .begin = launch_now()};
    trace->calls++;
    trace->totals[*function].calls++;
    return event;
}

void trace_end(trace_event *event)
{
    if (event) {
        event->end = launch_now();
        trace->totals[event->function].nanoseconds += event->end - event->begin;
    }
}

void trace_add_bytes(trace_event *event, int64_t bytes)
{
    event->bytes = bytes;
    trace->totals[event->function].bytes += bytes;
}

int64_t trace_bytes(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return count * size;
}
