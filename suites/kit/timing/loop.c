/* The one timing loop: warm-up, batches for the median, then single steps for the tail. */
#include "loop.h"

#include "../driver/case.h"
#include "../driver/records.h"
#include "clock.h"
#include "controls.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_BATCH_NS = 40000,
    CLOCK_READS_PER_BATCH = 200, /* a batch lasts at least as long as so many */
    LEAST_WARM_UP_NS = 200000,
    BUDGET_NS = 600000, /* for the batches: slow steps get fewer */
    LEAST_BATCHES = 3,
    MOST_BATCHES = 11,
    MOST_SINGLES = 100,
    REHEARSAL_STEPS = 2,
};

typedef struct {
    void (*step)(void *state);
    void *state;
    long steps;
} timed_work;

typedef struct {
    double elapsed, controls[FP_CONTROLS];
} batch;

static struct {
    bool rehearsal;
    double least_batch_ns;
    int64_t paused_ns;

    double step_ns;
    long batch_steps;
    double singles[MOST_SINGLES];
    int single_count;
    double controls[FP_CONTROLS];
} loop;

void fp_pause(void)
{
    loop.paused_ns -= fp_nanoseconds();
}

void fp_resume(void)
{
    loop.paused_ns += fp_nanoseconds();
}

void fp_compute(double nanoseconds)
{
    int64_t end = fp_nanoseconds() + (int64_t)nanoseconds;
    while (fp_nanoseconds() < end)
        continue;
}

double fp_step_nanoseconds(void)
{
    return loop.step_ns;
}

static void take_slowest_rank(void *times, int count)
{
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, times, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
}

void fp_loop_prepare(bool rehearsal)
{
    int64_t start = fp_nanoseconds(), end = start;
    for (int i = 0; i < CLOCK_READS_PER_BATCH; i++)
        end = fp_nanoseconds();
    loop.least_batch_ns = (double)(end - start > LEAST_BATCH_NS ? end - start : LEAST_BATCH_NS);
    take_slowest_rank(&loop.least_batch_ns, 1);
    loop.rehearsal = rehearsal;
}

/* The time that counts, which leaves out `loop.paused_ns`. */
static double run_steps(timed_work *work, long steps)
{
    loop.paused_ns = 0;
    int64_t start = fp_nanoseconds();
    for (long i = 0; i < steps; i++)
        work->step(work->state);
    int64_t end = fp_nanoseconds();
    work->steps += steps;
    return (double)(end - start - loop.paused_ns);
}

static void start_together(void)
{
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
    fp_enter("a timed step", __FILE__, __LINE__);
}

/* Sets the steps in a batch, and yields how long one takes. A length has to hold twice, since the
 * first calls are slow and any batch may be interrupted. */
static double warm_up(timed_work *work)
{
    double spent = 0, previous = 0;
    for (loop.batch_steps = 1;;) {
        start_together();
        double elapsed = run_steps(work, loop.batch_steps);
        elapsed += (double)loop.paused_ns;
        take_slowest_rank(&elapsed, 1);
        spent += elapsed;
        if (elapsed < loop.least_batch_ns) {
            double aim = 1.2 * loop.least_batch_ns / (elapsed + 1);
            loop.batch_steps = (long)((double)loop.batch_steps * (aim < 8 ? aim : 8)) + 1;
            previous = 0;
        } else if (previous > 0 && spent >= LEAST_WARM_UP_NS) {
            return elapsed < previous ? elapsed : previous;
        } else {
            previous = elapsed;
        }
    }
}

static int ascending(const void *left, const void *right)
{
    double a = ((const batch *)left)->elapsed, b = ((const batch *)right)->elapsed;
    return (a > b) - (a < b);
}

/* Keeps the median batch, and the controls that were timed right after it. */
static void time_batches(timed_work *work, int count)
{
    batch batches[MOST_BATCHES];
    for (int i = 0; i < count; i++) {
        start_together();
        batches[i].elapsed = run_steps(work, loop.batch_steps);
        FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
        fp_time_controls(batches[i].controls);
    }
    take_slowest_rank(batches, count * (int)(sizeof(batch) / sizeof(double)));
    qsort(batches, (size_t)count, sizeof *batches, ascending);
    loop.step_ns = batches[count / 2].elapsed / (double)loop.batch_steps;
    memcpy(loop.controls, batches[count / 2].controls, sizeof loop.controls);
}

static void time_singles(timed_work *work, long count)
{
    loop.single_count = count < MOST_SINGLES ? (int)count : MOST_SINGLES;
    start_together();
    for (int i = 0; i < loop.single_count; i++)
        loop.singles[i] = run_steps(work, 1);
    take_slowest_rank(loop.singles, loop.single_count);
}

long fp_time(void (*step)(void *state), void *state)
{
    timed_work work = {step, state, 0};
    loop.batch_steps = REHEARSAL_STEPS;
    int batches = 1;
    if (!loop.rehearsal) {
        batches = (int)(BUDGET_NS / warm_up(&work)) | 1;
        batches = batches < LEAST_BATCHES ? LEAST_BATCHES : batches;
        batches = batches > MOST_BATCHES ? MOST_BATCHES : batches;
    }
    time_batches(&work, batches);
    time_singles(&work, loop.batch_steps * ((batches + 2) / 3));
    return work.steps;
}

void fp_loop_record(const fp_case *t)
{
    FILE *record = fp_record_begin("timed");
    fprintf(record, ", \"case\": %ld, \"step_ns\": %.3f, \"controls\": {", t->number, loop.step_ns);
    for (int i = 0; i < FP_CONTROLS; i++)
        fprintf(record, "%s\"%s\": %.0f", i ? ", " : "", fp_control_names[i], loop.controls[i]);
    fputs("}, \"singles_ns\": [", record);
    for (int i = 0; i < loop.single_count; i++)
        fprintf(record, "%s%ld", i ? "," : "", (long)loop.singles[i]);
    fputc(']', record);
    fp_record_finish();
}
