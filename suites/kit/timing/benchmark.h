/* What a benchmark is written with. docs/benchmarks.md is the guide.
 *
 * A point is one benchmark at one size with one setting of its parameters. Its body prepares,
 * hands one step to fp_time, and then checks the data with FP_CHECK.
 */
#ifndef FP_BENCHMARK_H
#define FP_BENCHMARK_H

#include "../test.h"

enum { FP_MOST_SETTINGS = 4, FP_NAME_BYTES = 64, FP_PAGE_BYTES = 4096 };

/* A parameter as users see it, and the row of a table or the number that it stands for. */
typedef struct {
    const char *name;
    const char *text; /* NULL to show the number */
    const void *row;
    int number;
} fp_setting;

typedef enum { FP_MICROSECONDS, FP_MEGABYTES_PER_SECOND, FP_MILLIONS_PER_SECOND } fp_unit;

typedef struct fp_point {
    char bench[FP_NAME_BYTES];
    /* The benchmark that this one is the obvious substitute for, at equal size and settings. */
    char emulates[FP_NAME_BYTES];
    void (*body)(fp_case *t, const struct fp_point *point);
    const void *row; /* for the body */
    int bytes;
    fp_setting settings[FP_MOST_SETTINGS];
    fp_unit unit;
    int operations; /* in a step; 1 if not given */
    int min_ranks;
    bool standard; /* timed by default, and not only in a full run */
} fp_point;

/* FP_BENCHMARKS(name) { calls of fp_add_point } */
#define FP_BENCHMARKS(name) __attribute__((constructor)) static void name##_add_points(void)

/* Adds the point under the name that `format` gives, such as rma/put_latency. */
void fp_add_point(fp_point point, const char *format, ...) FP_PRINTF(2, 3);

/* Adds it at each power of two from 4 bytes to `most_bytes`. If the point is standard, then it is
 * so at 8 bytes and each `factor` times that, up to 512 KiB. */
void fp_add_sizes(fp_point point, int most_bytes, int factor, const char *format, ...)
    FP_PRINTF(4, 5);

/* Warms up and times `step`, and yields how often it ran. All ranks call it, and run the step
 * equally often. A rank with nothing to do in a step waits inside the library. */
long fp_time(void (*step)(void *state), void *state);

/* Inside a step: what lies between these two isn't counted. */
void fp_pause(void);
void fp_resume(void);
/* Keeps the processor busy outside the library. */
void fp_compute(double nanoseconds);
/* What a step took in the latest fp_time. Calling that again replaces the point's time. */
double fp_step_nanoseconds(void);

/* FP_CALL for use in a step, where remembering the call would cost as much as making it. */
#define FP_TIMED(call) fp_require_timed(call, #call, __FILE__, __LINE__)

static inline void fp_require_timed(int code, const char *call, const char *file, int line)
{
    if (code != MPI_SUCCESS) {
        fp_enter(call, file, line);
        fp_require(code);
    }
}

static inline void fp_wait_all(int count, MPI_Request *requests)
{
    /* GCC takes some libraries' constant for an array of no elements, and warns. */
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    FP_TIMED(MPI_Waitall(count, requests, ignored));
}

/* Element `index` of a rank's data: 1 to 251, so that sums over steps and ranks fit an int. */
static inline int fp_datum(int rank, long index)
{
    return (int)((unsigned long)(index + 37L * rank) % 251) + 1;
}

/* `count` ints on a page boundary, freed when the point ends: a rank's data, or zeros. */
int *fp_data(fp_case *t, int rank, long count);
int *fp_zeros(fp_case *t, long count);

/* Checks one element, and yields whether it is right. */
static inline bool fp_check_element(fp_case *t, const char *what, long index, long expected,
                                    long got)
{
    return FP_CHECK(t, got == expected, "%s, element %ld: expected %ld, got %ld", what, index,
                    expected, got);
}

#endif
