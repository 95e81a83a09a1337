/* Accumulate by operation and basic type. */
#include "timing/windows.h"

enum { PERIOD = 6 };

typedef enum { SUM, PROD, MAX, MIN, REPLACE, BAND, BOR, BXOR, LAND, LOR, LXOR, OPS } op_kind;

static const struct {
    const char *name;
    MPI_Op handle;
} ops[OPS] = {
    {"MPI_SUM", MPI_SUM}, {"MPI_PROD", MPI_PROD},       {"MPI_MAX", MPI_MAX},
    {"MPI_MIN", MPI_MIN}, {"MPI_REPLACE", MPI_REPLACE}, {"MPI_BAND", MPI_BAND},
    {"MPI_BOR", MPI_BOR}, {"MPI_BXOR", MPI_BXOR},       {"MPI_LAND", MPI_LAND},
    {"MPI_LOR", MPI_LOR}, {"MPI_LXOR", MPI_LXOR},
};

/* Operands that can be applied any number of times without overflow. */
static const long operands[PERIOD] = {1, -1, 0, 1, -1, 0}, starts[PERIOD] = {6, 6, 6, 0, -3, -3};

static long after_steps(op_kind op, long start, long operand, long steps)
{
    bool odd = steps % 2;
    switch (op) {
    case SUM:
        return start + steps * operand;
    case PROD:
        return start * operand * (odd ? 1 : operand);
    case MAX:
        return start > operand ? start : operand;
    case MIN:
        return start < operand ? start : operand;
    case BAND:
        return start & operand;
    case BOR:
        return start | operand;
    case BXOR:
        return odd ? start ^ operand : start;
    case LAND:
        return start && operand;
    case LOR:
        return start || operand;
    case LXOR:
        return (start != 0) != (odd && operand);
    default:
        return operand;
    }
}

typedef struct {
    const fp_timed_window *window;
    void *source;
    int count;
    MPI_Datatype type;
    MPI_Op op;
} reduction;

static void issue(void *state)
{
    const reduction *r = state;
    FP_TIMED(MPI_Accumulate(r->source, r->count, r->type, r->window->peer, r->window->peer_start,
                            r->count, r->type, r->op, r->window->handle));
}

static void *repeated(fp_case *t, const reduction *r, const long *values)
{
    void *memory = fp_zeros(t, r->window->count);
    for (int i = 0; i < r->count; i++) {
        if (r->type == MPI_DOUBLE)
            ((double *)memory)[i] = (double)values[i % PERIOD];
        else
            ((int *)memory)[i] = (int)values[i % PERIOD];
    }
    return memory;
}

static void accumulate_by_op(fp_case *t, const fp_point *point)
{
    op_kind op = point->settings[0].number;
    bool real = point->settings[1].number;
    reduction r = {
        .window = fp_open_timed_window(t, FP_ALLOCATED, point->bytes / (int)sizeof(int), false),
        .count = point->bytes / (int)(real ? sizeof(double) : sizeof(int)),
        .type = real ? MPI_DOUBLE : MPI_INT,
        .op = ops[op].handle};
    if (!r.window)
        return;
    r.source = repeated(t, &r, operands);
    fp_write_window(r.window, repeated(t, &r, starts));

    long steps = fp_time_epochs(r.window, &fp_sync_modes[FP_SYNC_FLUSH], issue, &r);

    const void *memory = fp_read_window(t, r.window);
    for (int i = 0; r.window->is_target && i < r.count; i++) {
        double got = real ? ((const double *)memory)[i] : ((const int *)memory)[i];
        long expected = after_steps(op, starts[i % PERIOD], operands[i % PERIOD], steps);
        FP_CHECK(t, (op >= LAND ? got != 0 : got) == (double)expected,
                 "window, element %d: expected %ld, got %g", i, expected, got);
    }
}

FP_BENCHMARKS(accumulate_ops)
{
    for (op_kind op = 0; op < OPS; op++) {
        for (int real = 0; real <= (op <= REPLACE); real++) {
            fp_point point = {
                .body = accumulate_by_op,
                .settings = {{"op", ops[op].name, .number = (int)op},
                             {"type", real ? "MPI_DOUBLE" : "MPI_INT", .number = real}}};
            for (point.bytes = 8; point.bytes <= 256 << 10; point.bytes *= 32) {
                point.standard = point.bytes == 8 << 10 && (real || op == SUM || op == BXOR);
                fp_add_point(point, "rma/accumulate_by_op");
            }
        }
    }
}
