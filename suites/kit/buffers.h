/* Memory for a call: a layout's elements, the gaps between them, and guard bytes on both sides.
 *
 * A buffer's contents follow from the case, its name and its `variant` (a rank, a round). Nothing
 * is drawn, so a rank may make buffers that the others don't. Outputs are filled like inputs,
 * which shows an element that the library left alone.
 */
#ifndef FP_BUFFERS_H
#define FP_BUFFERS_H

#include "datatypes.h"
#include "values.h"

enum { FP_GUARD_BYTES = 32 };

typedef struct {
    void *base; /* these three go to the call */
    int count;
    MPI_Datatype type;

    const char *name; /* as a failure calls it; must last as long as the case */
    fp_layout layout;
    fp_values values;
    unsigned char *memory;
    size_t bytes, base_offset;
    uint64_t salt;
    bool is_blank;
    size_t first_position; /* for fp_values_generate; the same throughout a case */
} fp_buffer;

/* From now on, the case's buffers are aligned only as their elements need, each in its own way.
 * Sets `buffers`. */
void fp_skew_buffers(fp_case *t);

/* From now on, about half of the fills make every element 0. Sets `buffers`. */
void fp_blank_buffers(fp_case *t);

/* From now on, buffers are cut from this memory for as long as it has room. */
void fp_place_buffers_in(fp_case *t, void *memory, size_t bytes, bool is_lockable);
/* The same with a part of the stack. Sets `buffers`. */
void fp_place_buffers_on_the_stack(fp_case *t);
/* The same with a MiB that has 5 GiB of addresses below it. Collective on the world: false, and
 * unsupported, if any rank has a limit on its addresses. */
bool fp_place_buffers_far(fp_case *t);
/* A library needn't allow locks on just any memory (12.5.3). */
bool fp_has_lockable_placed_memory(const fp_case *t);
/* Some of that memory for another use, or NULL. */
void *fp_take_placed_memory(fp_case *t, size_t bytes);

/* A filled buffer that lasts as long as the case. */
fp_buffer fp_make_buffer(fp_case *t, const char *name, fp_layout layout, fp_values values,
                         int variant);

/* The same in steps, for memory from elsewhere. Planning works out `bytes` and `base_offset`, which
 * is a multiple of `granule`. Placing takes the memory, or allocates it if that is NULL. Neither
 * makes the type's handle. */
fp_buffer fp_plan_buffer(const char *name, fp_layout layout, size_t guard_bytes, size_t granule);
void fp_place_buffer(fp_case *t, fp_buffer *buffer, void *memory);
void fp_fill(fp_case *t, fp_buffer *buffer, int variant);

/* Writes the contents that the latest fp_fill gave to other memory of the buffer's size. */
void fp_write_contents(const fp_buffer *buffer, unsigned char *memory);

/* Makes the elements 0 in memory of the buffer's size, and leaves the gaps. */
void fp_blank_elements(const fp_buffer *buffer, unsigned char *memory);

/* Changes every byte but the elements, which a pending call may be using. */
void fp_change_gaps(fp_case *t, const fp_buffer *buffer);

/* A copy that lasts as long as the case. Writing to it, or reading beyond its end, is a crash. */
const void *fp_read_only_copy(fp_case *t, const void *bytes, size_t length);

/* Overwrites a buffer that the library should be done with. */
void fp_scribble(const fp_buffer *buffer);

/* Calls `visit` for each run of elements in order; `offset` counts from the start of `memory`.
 * Inline, since a buffer may have a million runs of one element. */
static inline void fp_for_each_run(const fp_buffer *buffer,
                                   void (*visit)(fp_run run, void *context), void *context)
{
    const fp_type *type = buffer->layout.type;
    int count = buffer->layout.count;
    bool as_one = count > 0 && fp_is_dense(type);
    for (int copy = 0; copy < (as_one ? 1 : count); copy++) {
        MPI_Aint start = (MPI_Aint)buffer->base_offset + copy * type->extent;
        for (size_t i = 0; i < type->run_count; i++) {
            const fp_run *run = &type->runs[i];
            size_t elements = as_one ? run->count * (size_t)count : run->count;
            visit((fp_run){run->basic, elements, start + run->offset}, context);
        }
    }
}

#endif
