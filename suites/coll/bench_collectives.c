/* Every collective by size, blocking and nonblocking. A size is one rank's block. */
#include "timing/benchmark.h"

enum { MOST_BYTES = 1 << 20, ROOT = 0 };

typedef struct {
    int rank, size, count;
    int *in, *out, *scratch;
    int *counts, *places, *byte_places;
    MPI_Datatype *types;
    MPI_Request *request; /* NULL for the blocking form */
} buffers;

#define EITHER(b, blocking, nonblocking, ...)                                                      \
    ((b)->request ? FP_TIMED(nonblocking(__VA_ARGS__, (b)->request))                               \
                  : FP_TIMED(blocking(__VA_ARGS__)))
#define IN(b) (b)->in, (b)->count, MPI_INT
#define OUT(b) (b)->out, (b)->count, MPI_INT
#define VARYING(b, buffer) (b)->buffer, (b)->counts, (b)->places, MPI_INT
#define SUMMED(b, counted) (b)->in, (b)->out, (b)->counted, MPI_INT, MPI_SUM

static void barrier(buffers *b)
{
    EITHER(b, MPI_Barrier, MPI_Ibarrier, MPI_COMM_WORLD);
}

static void bcast(buffers *b)
{
    int *buffer = b->rank == ROOT ? b->in : b->out;
    EITHER(b, MPI_Bcast, MPI_Ibcast, buffer, b->count, MPI_INT, ROOT, MPI_COMM_WORLD);
}

static void gather(buffers *b)
{
    EITHER(b, MPI_Gather, MPI_Igather, IN(b), OUT(b), ROOT, MPI_COMM_WORLD);
}

static void gatherv(buffers *b)
{
    EITHER(b, MPI_Gatherv, MPI_Igatherv, IN(b), VARYING(b, out), ROOT, MPI_COMM_WORLD);
}

static void scatter(buffers *b)
{
    EITHER(b, MPI_Scatter, MPI_Iscatter, IN(b), OUT(b), ROOT, MPI_COMM_WORLD);
}

static void scatterv(buffers *b)
{
    EITHER(b, MPI_Scatterv, MPI_Iscatterv, VARYING(b, in), OUT(b), ROOT, MPI_COMM_WORLD);
}

static void allgather(buffers *b)
{
    EITHER(b, MPI_Allgather, MPI_Iallgather, IN(b), OUT(b), MPI_COMM_WORLD);
}

static void allgatherv(buffers *b)
{
    EITHER(b, MPI_Allgatherv, MPI_Iallgatherv, IN(b), VARYING(b, out), MPI_COMM_WORLD);
}

static void alltoall(buffers *b)
{
    EITHER(b, MPI_Alltoall, MPI_Ialltoall, IN(b), OUT(b), MPI_COMM_WORLD);
}

static void alltoallv(buffers *b)
{
    EITHER(b, MPI_Alltoallv, MPI_Ialltoallv, VARYING(b, in), VARYING(b, out), MPI_COMM_WORLD);
}

static void alltoallw(buffers *b)
{
    EITHER(b, MPI_Alltoallw, MPI_Ialltoallw, b->in, b->counts, b->byte_places, b->types, b->out,
           b->counts, b->byte_places, b->types, MPI_COMM_WORLD);
}

static void reduce(buffers *b)
{
    EITHER(b, MPI_Reduce, MPI_Ireduce, SUMMED(b, count), ROOT, MPI_COMM_WORLD);
}

static void allreduce(buffers *b)
{
    EITHER(b, MPI_Allreduce, MPI_Iallreduce, SUMMED(b, count), MPI_COMM_WORLD);
}

static void reduce_scatter(buffers *b)
{
    EITHER(b, MPI_Reduce_scatter, MPI_Ireduce_scatter, SUMMED(b, counts), MPI_COMM_WORLD);
}

static void reduce_scatter_block(buffers *b)
{
    EITHER(b, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, SUMMED(b, count),
           MPI_COMM_WORLD);
}

static void scan(buffers *b)
{
    EITHER(b, MPI_Scan, MPI_Iscan, SUMMED(b, count), MPI_COMM_WORLD);
}

static void exscan(buffers *b)
{
    EITHER(b, MPI_Exscan, MPI_Iexscan, SUMMED(b, count), MPI_COMM_WORLD);
}

static void scan_and_shift(buffers *b)
{
    int next = b->rank + 1 < b->size ? b->rank + 1 : MPI_PROC_NULL;
    int previous = b->rank > 0 ? b->rank - 1 : MPI_PROC_NULL;
    FP_TIMED(MPI_Scan(b->in, b->scratch, b->count, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    FP_TIMED(MPI_Sendrecv(b->scratch, b->count, MPI_INT, next, 0, OUT(b), previous, 0,
                          MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

typedef struct {
    const char *name;
    void (*call)(buffers *b);
    /* A block of the result is the root's, that of the rank with its number, or a sum. */
    enum { FROM_ROOT, FROM_EACH, SUM_OF_ALL, SUM_THROUGH_OWN, SUM_BEFORE_OWN } source;
    enum { ALL_RANKS, ROOT_ONLY, ALL_BUT_ROOT } receivers;
    bool personal; /* a rank's input has a block for each rank */
    bool common;   /* timed by default at several sizes, and for overlap */
} collective;

static const collective collectives[] = {
    {"barrier", barrier, FROM_ROOT, ALL_RANKS, .common = false},
    {"bcast", bcast, FROM_ROOT, ALL_BUT_ROOT, .common = true},
    {"gather", gather, FROM_EACH, ROOT_ONLY, .personal = false},
    {"gatherv", gatherv, FROM_EACH, ROOT_ONLY, .personal = false},
    {"scatter", scatter, FROM_ROOT, ALL_RANKS, .personal = true},
    {"scatterv", scatterv, FROM_ROOT, ALL_RANKS, .personal = true},
    {"allgather", allgather, FROM_EACH, ALL_RANKS, .personal = false},
    {"allgatherv", allgatherv, FROM_EACH, ALL_RANKS, .personal = false},
    {"alltoall", alltoall, FROM_EACH, ALL_RANKS, .personal = true, .common = true},
    {"alltoallv", alltoallv, FROM_EACH, ALL_RANKS, .personal = true},
    {"alltoallw", alltoallw, FROM_EACH, ALL_RANKS, .personal = true},
    {"reduce", reduce, SUM_OF_ALL, ROOT_ONLY, .personal = false},
    {"allreduce", allreduce, SUM_OF_ALL, ALL_RANKS, .common = true},
    {"reduce_scatter", reduce_scatter, SUM_OF_ALL, ALL_RANKS, .personal = true},
    {"reduce_scatter_block", reduce_scatter_block, SUM_OF_ALL, ALL_RANKS, .personal = true},
    {"scan", scan, SUM_THROUGH_OWN, ALL_RANKS, .common = true},
    {"exscan", exscan, SUM_BEFORE_OWN, ALL_BUT_ROOT, .common = true},
};

static long expected_element(const collective *c, const buffers *b, int block, int index)
{
    long place = index + (c->personal ? (long)b->rank * b->count : 0), sum = 0;
    if (c->source == FROM_ROOT || c->source == FROM_EACH)
        return fp_datum(c->source == FROM_ROOT ? ROOT : block, place);
    int terms = c->source == SUM_OF_ALL ? b->size : b->rank + (c->source == SUM_THROUGH_OWN);
    for (int rank = 0; rank < terms; rank++)
        sum += fp_datum(rank, place);
    return sum;
}

static void check_result(fp_case *t, const collective *c, const buffers *b)
{
    if (c->receivers == (b->rank == ROOT ? ALL_BUT_ROOT : ROOT_ONLY))
        return;
    for (int block = 0; block < (c->source == FROM_EACH ? b->size : 1); block++) {
        long start = (long)block * b->count;
        for (int i = 0; i < b->count; i++)
            fp_check_element(t, "result", start + i, expected_element(c, b, block, i),
                             b->out[start + i]);
    }
}

/* False if the blocks of all ranks together would be too large. */
static bool make_buffers(fp_case *t, const fp_point *point, buffers *b)
{
    enum { MOST_TOTAL_BYTES = 256 << 20 };
    const collective *c = point->row;
    int rank = fp_world_rank(t), size = fp_world_size(t), count = point->bytes / (int)sizeof(int);
    if ((c->personal || c->source == FROM_EACH) && point->bytes > MOST_TOTAL_BYTES / size) {
        fp_unsupported(t, "the blocks of %d ranks would take over 256 MiB", size);
        return false;
    }
    *b = (buffers){.rank = rank,
                   .size = size,
                   .count = count,
                   .in = fp_data(t, rank, (long)count * (c->personal ? size : 1)),
                   .out = fp_zeros(t, (long)count * (c->source == FROM_EACH ? size : 1)),
                   .scratch = fp_zeros(t, c->call == scan_and_shift ? count : 0),
                   .counts = fp_zeros(t, size),
                   .places = fp_zeros(t, size),
                   .byte_places = fp_zeros(t, size),
                   .types = fp_alloc(t, (size_t)size, sizeof(MPI_Datatype))};
    for (int i = 0; i < size && (c->personal || c->source == FROM_EACH); i++) {
        b->counts[i] = count;
        b->places[i] = i * count;
        b->byte_places[i] = i * point->bytes;
        b->types[i] = MPI_INT;
    }
    return true;
}

typedef struct {
    const collective *collective;
    buffers buffers;
    double compute_ns;
} timed_call;

static void call_and_wait(void *state)
{
    timed_call *call = state;
    call->collective->call(&call->buffers);
    if (call->compute_ns > 0) {
        fp_pause();
        fp_compute(call->compute_ns);
        fp_resume();
    }
    if (call->buffers.request)
        FP_TIMED(MPI_Wait(call->buffers.request, MPI_STATUS_IGNORE));
}

typedef enum { BLOCKING, NONBLOCKING, OVERLAPPED } form;

static void time_collective(fp_case *t, const fp_point *point, form how)
{
    MPI_Request request;
    timed_call call = {.collective = point->row};
    if (!make_buffers(t, point, &call.buffers))
        return;
    call.buffers.request = how == BLOCKING ? NULL : &request;
    fp_time(call_and_wait, &call);
    if (how == OVERLAPPED) {
        /* What is left of the call when the rank computes for as long as it takes alone. */
        call.compute_ns = fp_step_nanoseconds();
        fp_time(call_and_wait, &call);
    }
    check_result(t, call.collective, &call.buffers);
}

static void blocking(fp_case *t, const fp_point *point)
{
    time_collective(t, point, BLOCKING);
}

static void nonblocking(fp_case *t, const fp_point *point)
{
    time_collective(t, point, point->settings[0].number ? OVERLAPPED : NONBLOCKING);
}

static void add_nonblocking(const collective *c)
{
    for (int computes = 0; computes < 2; computes++) {
        fp_point point = {
            .body = nonblocking,
            .row = c,
            .settings = {{"meanwhile", computes ? "computing" : "nothing", .number = computes}}};
        if (c->call == barrier && !computes)
            fp_add_point(point, "coll/ibarrier");
        /* Beside a short call, stopping the clock would cost too much. */
        for (point.bytes = computes ? 32 << 10 : 8; c->call != barrier && point.bytes <= MOST_BYTES;
             point.bytes *= 4) {
            point.standard = c->common && point.bytes == 128 << 10;
            fp_add_point(point, "coll/i%s", c->name);
        }
    }
}

FP_BENCHMARKS(collectives)
{
    static const collective emulation = {"exscan_by_scan", scan_and_shift, SUM_BEFORE_OWN,
                                         ALL_BUT_ROOT, .common = true};
    for (int i = 0; i < FP_LENGTH(collectives); i++) {
        const collective *c = &collectives[i];
        fp_point point = {.body = blocking, .row = c, .standard = true};
        if (c->call == barrier)
            fp_add_point(point, "coll/barrier");
        else
            fp_add_sizes(point, MOST_BYTES, c->common ? 16 : 4096, "coll/%s", c->name);
        add_nonblocking(c);
    }
    fp_point point = {
        .emulates = "coll/exscan", .body = blocking, .row = &emulation, .standard = true};
    fp_add_sizes(point, MOST_BYTES, 16, "coll/%s", emulation.name);
}
