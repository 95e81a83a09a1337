#include "buffers.h"

#include "choices.h"
#include "driver/case.h"
#include "hash.h"
#include "listener.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MALLOC_GRANULE = _Alignof(max_align_t), SCRIBBLE = 0x5a, CHANGED_GAP = 0x3c };

static MPI_Aint least(MPI_Aint a, MPI_Aint b)
{
    return a < b ? a : b;
}

static MPI_Aint greatest(MPI_Aint a, MPI_Aint b)
{
    return a > b ? a : b;
}

fp_buffer fp_plan_buffer(const char *name, fp_layout layout, size_t guard_bytes, size_t granule)
{
    /* The span takes in the base and both kinds of bound, so that a library which mistakes one for
     * another gives a wrong value and doesn't damage the heap. */
    const fp_type *type = layout.type;
    MPI_Aint low = 0, high = 0;
    if (fp_listener.omits_guards)
        guard_bytes = 0;
    if (layout.count > 0) {
        MPI_Aint last = (layout.count - 1) * type->extent;
        low = least(low, least(last, 0) + least(type->lb, type->true_lb));
        high = greatest(high,
                        greatest(last, -last) + greatest(type->lb + type->extent, type->true_ub));
    }
    size_t base_offset = fp_round_up((size_t)-low + guard_bytes, granule);
    size_t bytes = fp_round_up(base_offset + (size_t)high + guard_bytes, (size_t)type->alignment);
    return (fp_buffer){.count = layout.count,
                       .type = MPI_DATATYPE_NULL,
                       .name = name,
                       .layout = layout,
                       .values = FP_ANY_VALUES,
                       .bytes = bytes,
                       .base_offset = base_offset};
}

void fp_skew_buffers(fp_case *t)
{
    if (t->skews_buffers)
        return;
    t->skews_buffers = true;
    fp_param(t, "buffers", "skewed");
    FP_DESCRIBE(t, "buffers are aligned only as their elements need");
}

void fp_blank_buffers(fp_case *t)
{
    t->blanks_buffers = true;
    fp_param(t, "buffers", "blank");
    FP_DESCRIBE(t, "some buffers hold nothing but zeroes");
}

static uint64_t key_of(const fp_case *t, const fp_buffer *buffer, int variant)
{
    uint64_t name = fp_hash_bytes(buffer->name, strlen(buffer->name));
    return fp_combine(fp_combine(t->data_key ^ t->part_key, name), (uint64_t)variant);
}

static size_t skew_of(const fp_case *t, const fp_buffer *buffer)
{
    enum { SKEWS = 8 };
    if (!t->skews_buffers)
        return 0;
    return key_of(t, buffer, t->role) % SKEWS * (size_t)buffer->layout.type->alignment;
}

void fp_place_buffers_in(fp_case *t, void *memory, size_t bytes, bool is_lockable)
{
    t->buffer_space_is_lockable = is_lockable;
    size_t misfit = fp_round_up((uintptr_t)memory, MALLOC_GRANULE) - (uintptr_t)memory;
    t->buffer_space = (unsigned char *)memory + misfit;
    t->buffer_space_left = bytes - MALLOC_GRANULE;
}

void fp_place_buffers_on_the_stack(fp_case *t)
{
    fp_param(t, "buffers", "on_stack");
    FP_DESCRIBE(t, "buffers are on the stack, as far as %d KiB go", FP_STACK_SPACE_BYTES >> 10);
    fp_place_buffers_in(t, memset(t->stack_space, 0, FP_STACK_SPACE_BYTES), FP_STACK_SPACE_BYTES,
                        false);
}

bool fp_has_lockable_placed_memory(const fp_case *t)
{
    return t->buffer_space_is_lockable;
}

void *fp_take_placed_memory(fp_case *t, size_t bytes)
{
    size_t taken = fp_round_up(bytes, MALLOC_GRANULE);
    if (!t->buffer_space || taken > t->buffer_space_left)
        return NULL;
    t->buffer_space_left -= taken;
    t->buffer_space += taken;
    return t->buffer_space - taken;
}

void fp_place_buffer(fp_case *t, fp_buffer *buffer, void *memory)
{
    /* The skew lies within the buffer, so that reproducers have it. */
    size_t skew = memory ? 0 : skew_of(t, buffer);
    buffer->bytes += skew;
    buffer->base_offset += skew;
    memory = memory ? memory : fp_take_placed_memory(t, buffer->bytes);
    buffer->memory = memory ? memory : fp_alloc(t, buffer->bytes, 1);
    buffer->base = buffer->memory + buffer->base_offset;
    fp_tell(FP_BUFFER_PLACED, buffer, 0);
}

typedef struct {
    unsigned char *memory;
    fp_values values;
    uint64_t random;
    size_t position;
} filling;

static void generate_run(fp_run run, void *context)
{
    filling *fill = context;
    fp_values_generate(run.basic, fill->values, &fill->random, fill->position, run.count,
                       fill->memory + run.offset);
    fill->position += run.count;
}

static void blank_run(fp_run run, void *memory)
{
    memset((unsigned char *)memory + run.offset, 0, run.count * run.basic->extent);
}

void fp_blank_elements(const fp_buffer *buffer, unsigned char *memory)
{
    fp_for_each_run(buffer, blank_run, memory);
}

void fp_change_gaps(fp_case *t, const fp_buffer *buffer)
{
    unsigned char *is_gap = memset(fp_alloc(t, buffer->bytes, 1), 1, buffer->bytes);
    fp_blank_elements(buffer, is_gap);
    for (size_t at = 0; at < buffer->bytes; at++)
        if (is_gap[at])
            buffer->memory[at] = CHANGED_GAP;
}

void fp_write_contents(const fp_buffer *buffer, unsigned char *memory)
{
    uint64_t random = buffer->salt, word;
    size_t at = 0;
    for (; at + sizeof word <= buffer->bytes; at += sizeof word) {
        word = fp_next_random(&random);
        memcpy(memory + at, &word, sizeof word);
    }
    word = fp_next_random(&random);
    if (at < buffer->bytes)
        memcpy(memory + at, &word, buffer->bytes - at);
    if (buffer->is_blank)
        fp_blank_elements(buffer, memory);
    else
        fp_for_each_run(buffer, generate_run,
                        &(filling){memory, buffer->values, random, buffer->first_position});
}

void fp_fill(fp_case *t, fp_buffer *buffer, int variant)
{
    buffer->salt = key_of(t, buffer, variant);
    buffer->is_blank = t->blanks_buffers && fp_scramble(buffer->salt) % 2;
    buffer->first_position = (uint16_t)t->data_key;
    fp_write_contents(buffer, buffer->memory);
    fp_tell(FP_BUFFER_FILLED, buffer, 0);
}

fp_buffer fp_make_buffer(fp_case *t, const char *name, fp_layout layout, fp_values values,
                         int variant)
{
    fp_buffer buffer = fp_plan_buffer(name, layout, FP_GUARD_BYTES, MALLOC_GRANULE);
    buffer.values = values;
    buffer.type = fp_handle(t, layout.type);
    fp_place_buffer(t, &buffer, NULL);
    fp_fill(t, &buffer, variant);
    return buffer;
}

typedef struct {
    unsigned char *start;
    size_t bytes;
} pages;

static void protect(void *start, size_t bytes, int access)
{
    if (mprotect(start, bytes, access) != 0)
        fp_abort("can't protect %zu bytes", bytes);
}

static void unprotect(void *object)
{
    const pages *held = object;
    protect(held->start, held->bytes, PROT_READ | PROT_WRITE);
}

const void *fp_read_only_copy(fp_case *t, const void *bytes, size_t length)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), readable = fp_round_up(length, page);
    pages *held = fp_alloc(t, 1, sizeof *held);
    *held = (pages){aligned_alloc(page, readable + page), readable + page};
    if (!held->start)
        fp_abort("out of memory for a copy of %zu bytes", length);
    fp_defer(t, free, held->start);
    fp_defer(t, unprotect, held);
    unsigned char *copy = memcpy(held->start + readable - length, bytes, length);
    protect(held->start, readable, PROT_READ);
    protect(held->start + readable, page, PROT_NONE);
    return copy;
}

void fp_scribble(const fp_buffer *buffer)
{
    if (buffer->bytes > 0)
        memset(buffer->memory, SCRIBBLE, buffer->bytes);
    fp_tell(FP_BUFFER_SCRIBBLED, buffer, 0);
}
