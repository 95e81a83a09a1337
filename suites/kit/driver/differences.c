#include "differences.h"

#include <string.h>

typedef struct {
    const unsigned char *expected, *got;
    bool *is_element; /* by byte */
    size_t elements, wrong;
    size_t first_index;
    fp_run first;
} tally;

static void compare_run(fp_run run, void *context)
{
    tally *count = context;
    size_t extent = run.basic->extent;
    memset(count->is_element + run.offset, true, run.count * extent);
    for (size_t i = 0; i < run.count; i++, count->elements++) {
        size_t at = (size_t)run.offset + i * extent;
        if (memcmp(count->expected + at, count->got + at, extent) != 0 && count->wrong++ == 0) {
            count->first = (fp_run){run.basic, 1, (MPI_Aint)at};
            count->first_index = count->elements;
        }
    }
}

static const char *element_text(fp_case *t, const fp_buffer *buffer, const unsigned char *before,
                                const tally *count)
{
    const fp_basic *basic = count->first.basic;
    MPI_Aint at = count->first.offset;
    const char *remark = "";
    if (memcmp(count->got + at, before + at, basic->extent) == 0)
        remark = ", which is the value from before the call";
    else if (memcmp(count->expected + at, before + at, basic->extent) == 0)
        remark = "; it should have stayed as it was";
    return fp_format(
        t, "%s, byte %ld (element %zu): expected %s, got %s%s. Wrong elements: %zu of %zu",
        buffer->name, (long)at - (long)buffer->base_offset, count->first_index,
        fp_value_text(t, basic, count->expected + at), fp_value_text(t, basic, count->got + at),
        remark, count->wrong, count->elements);
}

const char *fp_buffer_difference(fp_case *t, const fp_buffer *buffer, const unsigned char *before,
                                 const unsigned char *expected, const unsigned char *got)
{
    tally count = {expected, got, .is_element = fp_alloc(t, buffer->bytes, sizeof(bool))};
    fp_for_each_run(buffer, compare_run, &count);

    size_t strays = 0, first_stray = 0;
    for (size_t at = 0; at < buffer->bytes; at++)
        if (!count.is_element[at] && expected[at] != got[at] && strays++ == 0)
            first_stray = at;
    const char *lead = count.wrong ? element_text(t, buffer, before, &count) : buffer->name;
    if (strays == 0)
        return lead;
    return fp_format(t, "%s. Bytes overwritten outside the elements: %zu, from byte %ld", lead,
                     strays, (long)first_stray - (long)buffer->base_offset);
}
