/* Latency, bandwidth and message rate of each RMA operation. */
#include "timing/windows.h"

enum { MOST_BYTES = 4 << 20, DEPTH = 64, MOST_BYTES_IN_FLIGHT = 1 << 20 };

typedef struct transfer transfer;

typedef struct {
    const char *name;
    /* Starts the operation on the elements from `at`, in the buffers and in the window alike. */
    void (*start)(transfer *x, long at);
    bool replaces, adds, fetches;
    bool one_element, has_request;
} operation;

struct transfer {
    const operation *operation;
    MPI_Win win;
    int target, count, depth;
    MPI_Aint start;
    int *source, *result, *compare, *swap;
    MPI_Request requests[DEPTH], *request;
};

#define AT_TARGET(x, at) (x)->target, (x)->start + (MPI_Aint)((at) * sizeof(int))
#define INTS(x) (x)->count, MPI_INT

static void put(transfer *x, long at)
{
    FP_TIMED(MPI_Put(x->source + at, INTS(x), AT_TARGET(x, at), INTS(x), x->win));
}

static void get(transfer *x, long at)
{
    FP_TIMED(MPI_Get(x->result + at, INTS(x), AT_TARGET(x, at), INTS(x), x->win));
}

static void accumulate(transfer *x, long at)
{
    FP_TIMED(MPI_Accumulate(x->source + at, INTS(x), AT_TARGET(x, at), INTS(x), MPI_SUM, x->win));
}

static void get_accumulate(transfer *x, long at)
{
    FP_TIMED(MPI_Get_accumulate(x->source + at, INTS(x), x->result + at, INTS(x), AT_TARGET(x, at),
                                INTS(x), MPI_SUM, x->win));
}

static void fetch_and_op(transfer *x, long at)
{
    FP_TIMED(MPI_Fetch_and_op(x->source + at, x->result + at, MPI_INT, AT_TARGET(x, at), MPI_SUM,
                              x->win));
}

/* Always succeeds, and has the effect of an addition. */
static void compare_and_swap(transfer *x, long at)
{
    x->compare[at] = x->swap[at];
    x->swap[at] += x->source[at];
    FP_TIMED(MPI_Compare_and_swap(x->swap + at, x->compare + at, x->result + at, MPI_INT,
                                  AT_TARGET(x, at), x->win));
}

static void rput(transfer *x, long at)
{
    FP_TIMED(MPI_Rput(x->source + at, INTS(x), AT_TARGET(x, at), INTS(x), x->win, x->request++));
}

static void rget(transfer *x, long at)
{
    FP_TIMED(MPI_Rget(x->result + at, INTS(x), AT_TARGET(x, at), INTS(x), x->win, x->request++));
}

static void raccumulate(transfer *x, long at)
{
    FP_TIMED(MPI_Raccumulate(x->source + at, INTS(x), AT_TARGET(x, at), INTS(x), MPI_SUM, x->win,
                             x->request++));
}

static void rget_accumulate(transfer *x, long at)
{
    FP_TIMED(MPI_Rget_accumulate(x->source + at, INTS(x), x->result + at, INTS(x), AT_TARGET(x, at),
                                 INTS(x), MPI_SUM, x->win, x->request++));
}

static const operation operations[] = {
    {"put", put, .replaces = true},
    {"get", get, .fetches = true},
    {"accumulate", accumulate, .adds = true},
    {"get_accumulate", get_accumulate, .adds = true, .fetches = true},
    {"fetch_and_op", fetch_and_op, .adds = true, .fetches = true, .one_element = true},
    {"compare_and_swap", compare_and_swap, .adds = true, .fetches = true, .one_element = true},
    {"rput", rput, .replaces = true, .has_request = true},
    {"rget", rget, .fetches = true, .has_request = true},
    {"raccumulate", raccumulate, .adds = true, .has_request = true},
    {"rget_accumulate", rget_accumulate, .adds = true, .fetches = true, .has_request = true},
};

static void issue(void *state)
{
    transfer *x = state;
    x->request = x->requests;
    for (int i = 0; i < x->depth; i++)
        x->operation->start(x, (long)i * x->count);
    if (x->operation->has_request)
        fp_wait_all(x->depth, x->requests);
}

static long target_element(const operation *op, int origin, int target, long index, long steps)
{
    if (op->replaces)
        return fp_datum(origin + 1, index + 1);
    return fp_datum(target, index) + (op->adds ? steps * fp_datum(origin + 1, index + 1) : 0);
}

static void time_transfer(fp_case *t, const fp_point *point, bool both_ways)
{
    const operation *op = point->row;
    transfer x = {.operation = op,
                  .count = point->bytes / (int)sizeof(int),
                  .depth = point->operations / (both_ways ? 2 : 1)};
    long total = (long)x.count * x.depth;
    fp_timed_window *window = fp_open_timed_window(t, point->settings[1].number, total, both_ways);
    if (!window)
        return;
    x.win = window->handle;
    x.target = window->peer;
    x.start = window->peer_start;
    if (window->is_origin) {
        x.source = fp_zeros(t, total);
        for (long i = 0; i < total; i++)
            x.source[i] = fp_datum(window->rank + 1, i + 1);
        x.result = fp_zeros(t, op->fetches ? total : 0);
        x.compare = fp_zeros(t, DEPTH);
        x.swap = fp_data(t, window->peer, DEPTH);
    }

    long steps = fp_time_epochs(window, point->settings[0].row, issue, &x);

    const int *memory = fp_read_window(t, window);
    for (long i = 0; window->is_target && i < total; i++)
        fp_check_element(t, "window", i, target_element(op, window->peer, window->rank, i, steps),
                         memory[i]);
    for (long i = 0; window->is_origin && op->fetches && i < total; i++)
        fp_check_element(t, "result", i,
                         target_element(op, window->rank, window->peer, i, steps - 1), x.result[i]);
}

static void one_way(fp_case *t, const fp_point *point)
{
    time_transfer(t, point, false);
}

static void both_ways(fp_case *t, const fp_point *point)
{
    time_transfer(t, point, true);
}

/* Each operation in flight has memory of its own, so large ones come fewer at a time. */
static void add_bandwidths(fp_point point, const operation *op)
{
    bool standard = point.standard;
    point.unit = FP_MEGABYTES_PER_SECOND;
    for (point.bytes = 8; point.bytes <= MOST_BYTES; point.bytes *= 4) {
        int depth = MOST_BYTES_IN_FLIGHT / point.bytes;
        point.operations = depth > DEPTH ? DEPTH : depth > 1 ? depth : 1;
        point.standard = standard && (point.bytes == 512 || point.bytes == 128 << 10);
        point.body = one_way;
        fp_add_point(point, "rma/%s_bandwidth", op->name);
        point.body = both_ways;
        point.operations *= 2;
        point.min_ranks = 2;
        fp_add_point(point, "rma/%s_bibandwidth", op->name);
        point.min_ranks = 1;
    }
}

static void add_operation(const operation *op, fp_sync sync, fp_flavour flavour)
{
    fp_point point = {.body = one_way,
                      .row = op,
                      .settings = {fp_sync_setting(sync), fp_flavour_setting(flavour)}};
    /* By default: the usual setting, and put with one thing about it changed. */
    bool usual = sync == FP_SYNC_FLUSH && flavour == FP_ALLOCATED;
    bool nearly_usual = sync == FP_SYNC_FLUSH || flavour == FP_ALLOCATED;
    bool plain = !op->has_request && !(op->adds && op->fetches);
    bool created = sync == FP_SYNC_FLUSH && flavour == FP_CREATED && !op->has_request;
    if (!nearly_usual && !plain)
        return;

    point.standard = usual || created || (op->start == put && nearly_usual);
    point.bytes = op->one_element ? (int)sizeof(int) : 8;
    if (op->one_element)
        fp_add_point(point, "rma/%s_latency", op->name);
    else
        fp_add_sizes(point, MOST_BYTES, usual && plain ? 16 : 4096, "rma/%s_latency", op->name);

    point.standard = usual && plain;
    if (!op->one_element && nearly_usual)
        add_bandwidths(point, op);

    point.standard = usual && !op->has_request;
    point.unit = FP_MILLIONS_PER_SECOND;
    point.operations = DEPTH;
    fp_add_point(point, "rma/%s_rate", op->name);
}

FP_BENCHMARKS(transfers)
{
    for (int i = 0; i < FP_LENGTH(operations); i++)
        for (fp_sync sync = 0; sync < FP_SYNC_MODES; sync++)
            for (fp_flavour flavour = 0; flavour < FP_FLAVOURS; flavour++)
                if (fp_sync_modes[sync].passive || !operations[i].has_request)
                    add_operation(&operations[i], sync, flavour);
}

typedef struct {
    int *buffer;
    int count, rank, last;
} message;

/* Like a flush, the reply tells the sender that the data has arrived. */
static void send_and_confirm(void *state)
{
    const message *m = state;
    if (m->rank == 0) {
        FP_TIMED(MPI_Send(m->buffer, m->count, MPI_INT, m->last, 0, MPI_COMM_WORLD));
        FP_TIMED(MPI_Recv(NULL, 0, MPI_INT, m->last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    } else if (m->rank == m->last) {
        FP_TIMED(MPI_Recv(m->buffer, m->count, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        FP_TIMED(MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD));
    }
}

static void put_by_messages(fp_case *t, const fp_point *point)
{
    message m = {NULL, point->bytes / (int)sizeof(int), fp_world_rank(t), fp_world_size(t) - 1};
    m.buffer = fp_data(t, m.rank, m.count);
    fp_time(send_and_confirm, &m);
    for (int i = 0; m.rank == m.last && i < m.count; i++)
        fp_check_element(t, "message", i, fp_datum(0, i), m.buffer[i]);
}

FP_BENCHMARKS(put_by_messages)
{
    fp_point point = {.emulates = "rma/put_latency",
                      .body = put_by_messages,
                      .settings = {fp_sync_setting(FP_SYNC_FLUSH)},
                      .min_ranks = 2,
                      .standard = true};
    fp_add_sizes(point, MOST_BYTES, 16, "rma/put_by_messages");
}
