/* Put and accumulate with a derived type on one side, and with the origin packed by hand. */
#include "timing/windows.h"

#include <stdio.h>

/* Every shape but the first takes blocks of ints, and leaves as many out after each. */
typedef enum { CONTIGUOUS, VECTOR, VECTOR_OF_BLOCKS, INDEXED, SUBARRAY, SHAPES } shape;

static const struct {
    const char *name;
    int block;
} shapes[SHAPES] = {
    {"contiguous", 0}, {"vector", 1}, {"vector_of_blocks", 16}, {"indexed", 4}, {"subarray", 16},
};

typedef struct {
    const fp_timed_window *window;
    bool adds;
    int count, block;
    int *source, *packed;
    int origin_count, target_count;
    MPI_Datatype origin_type, target_type;
} derived;

static int place_of(int index, int block)
{
    return index + index / block * block;
}

static MPI_Datatype make_type(fp_case *t, shape kind, int count, int block)
{
    MPI_Datatype type;
    int blocks = count / block;
    if (kind == CONTIGUOUS) {
        FP_CALL(MPI_Type_contiguous(count, MPI_INT, &type));
    } else if (kind == INDEXED) {
        int *lengths = fp_zeros(t, blocks), *places = fp_zeros(t, blocks);
        for (int i = 0; i < blocks; i++) {
            lengths[i] = block;
            places[i] = place_of(i * block, block);
        }
        FP_CALL(MPI_Type_indexed(blocks, lengths, places, MPI_INT, &type));
    } else if (kind == SUBARRAY) {
        int whole[] = {blocks, 2 * block}, part[] = {blocks, block}, corner[] = {0, 0};
        FP_CALL(MPI_Type_create_subarray(2, whole, part, corner, MPI_ORDER_C, MPI_INT, &type));
    } else {
        FP_CALL(MPI_Type_vector(blocks, block, 2 * block, MPI_INT, &type));
    }
    FP_CALL(MPI_Type_commit(&type));
    return type;
}

static void issue(void *state)
{
    const derived *d = state;
    const fp_timed_window *window = d->window;
    for (int i = 0; d->packed && i < d->count; i += d->block)
        for (int k = 0; k < d->block; k++)
            d->packed[i + k] = d->source[2 * i + k];
    const int *origin = d->packed ? d->packed : d->source;
    if (d->adds)
        FP_TIMED(MPI_Accumulate(origin, d->origin_count, d->origin_type, window->peer,
                                window->peer_start, d->target_count, d->target_type, MPI_SUM,
                                window->handle));
    else
        FP_TIMED(MPI_Put(origin, d->origin_count, d->origin_type, window->peer, window->peer_start,
                         d->target_count, d->target_type, window->handle));
}

static void check_window(fp_case *t, const derived *d, bool at_target, long steps)
{
    const int *memory = fp_read_window(t, d->window);
    if (!d->window->is_target)
        return;
    int *expected = fp_data(t, d->window->rank, d->window->count);
    for (int i = 0; i < d->count; i++) {
        int place = place_of(i, d->block), datum = d->source[at_target ? i : place];
        int *element = &expected[at_target ? place : i];
        *element = d->adds ? *element + (int)steps * datum : datum;
    }
    for (long i = 0; i < d->window->count; i++)
        fp_check_element(t, "window", i, expected[i], memory[i]);
}

static void time_derived(fp_case *t, const fp_point *point)
{
    shape kind = point->settings[0].number;
    bool at_target = point->settings[1].number;
    int count = point->bytes / (int)sizeof(int);
    derived d = {.window = fp_open_timed_window(t, FP_ALLOCATED, 2L * count, false),
                 .adds = *(const bool *)point->row,
                 .count = count,
                 .block = kind == CONTIGUOUS ? count : shapes[kind].block,
                 .source = fp_data(t, fp_world_size(t), 2L * count),
                 .origin_count = count,
                 .target_count = count,
                 .origin_type = MPI_INT,
                 .target_type = MPI_INT};
    if (!d.window)
        return;
    MPI_Datatype type = make_type(t, kind, count, d.block);
    if (point->emulates[0]) {
        d.packed = fp_zeros(t, count);
    } else if (at_target) {
        d.target_count = 1;
        d.target_type = type;
    } else {
        d.origin_count = 1;
        d.origin_type = type;
    }

    long steps = fp_time_epochs(d.window, &fp_sync_modes[FP_SYNC_FLUSH], issue, &d);

    FP_CALL(MPI_Type_free(&type));
    check_window(t, &d, at_target, steps);
}

static void add_shape(const bool *adds, shape kind, int bytes)
{
    const char *call = *adds ? "accumulate" : "put";
    fp_point point = {.body = time_derived,
                      .row = adds,
                      .bytes = bytes,
                      .settings = {{"shape", shapes[kind].name, .number = (int)kind},
                                   {"side", "target", .number = true}},
                      .standard = bytes == 4096 && (*adds || kind == VECTOR)};
    fp_add_point(point, "rma/%s_derived", call);
    point.settings[1] = (fp_setting){"side", "origin", .number = false};
    point.standard &= kind == VECTOR || kind == INDEXED;
    fp_add_point(point, "rma/%s_derived", call);
    snprintf(point.emulates, sizeof point.emulates, "rma/%s_derived", call);
    if (kind != CONTIGUOUS)
        fp_add_point(point, "rma/%s_packed_by_hand", call);
}

FP_BENCHMARKS(derived)
{
    static const bool adds[] = {false, true};
    for (int i = 0; i < FP_LENGTH(adds); i++)
        for (shape kind = 0; kind < SHAPES; kind++)
            for (int bytes = 256; bytes <= 1 << 20; bytes *= 4)
                add_shape(&adds[i], kind, bytes);
}
