#include "checking/old_values.h"

#include "checking/rules.h"
#include "checking/watch.h"
#include "runtime/memory.h"

#include <string.h>

typedef struct {
    char *address;
    char current;
} hidden_byte;

static hidden_byte *shown;
static size_t shown_capacity;
size_t ref_old_values_shown;

static void copy_bytes(ref_line *line, uintptr_t address, uint64_t bytes)
{
    while (bytes) {
        int first = __builtin_ctzll(bytes);
        uint64_t rest = bytes & (bytes + ((uint64_t)1 << first));
        int end = 64 - __builtin_clzll(bytes & ~rest);
        memcpy(line->before + first, (const char *)address + first, (size_t)(end - first));
        bytes = rest;
    }
}

void ref_old_values_save(ref_trace *trace, ref_line *line, uintptr_t address)
{
    const ref_access *write = trace->access;
    /* An update is read by its target. Any rank may read a store, and is taken to know what the
     * storing rank knew at its latest synchronisation. */
    const ref_viewpoint *reader = write->window ? &ref_timelines[write->window->owner].view
                                                : &ref_timelines[write->site.rank].phase_start;
    trace->has_old_value = true;
    trace->since = write->start.moment;
    uint64_t unsettled = trace->bytes, fresh = trace->bytes;
    const ref_trace *traces = ref_line_traces(line);
    for (unsigned i = line->count; unsettled && i-- > 0;) {
        uint64_t common = traces[i].bytes & unsettled;
        if (!common || !traces[i].kind.writes)
            continue;
        unsettled &= ~common;
        if (ref_trace_is_over(line, i, common, reader))
            continue;
        fresh &= ~common;
        trace->has_old_value &= traces[i].has_old_value;
        trace->since = traces[i].since;
    }
    copy_bytes(line, address, fresh);
}

bool ref_old_values_known(const ref_access *read, ref_line *line, uint64_t bytes)
{
    const ref_trace *traces = ref_line_traces(line);
    for (unsigned i = line->count; bytes && i-- > 0;) {
        const ref_trace *trace = &traces[i];
        if (!(trace->bytes & bytes) || !trace->kind.writes)
            continue;
        ref_moment start = trace->access->start.moment;
        bool is_first = trace->since.rank == start.rank && trace->since.tick == start.tick;
        if (!trace->has_old_value || (!is_first && ref_viewpoint_sees(&read->start, trace->since)))
            return false;
        bytes &= ~trace->bytes;
    }
    return true;
}

void ref_old_values_show(const ref_line *line, uintptr_t address, uint64_t bytes)
{
    if (shown_capacity < ref_old_values_shown + REF_LINE_BYTES) {
        shown_capacity = 2 * shown_capacity + REF_LINE_BYTES;
        shown = ref_resize(shown, shown_capacity, sizeof *shown);
    }
    for (; bytes; bytes &= bytes - 1) {
        int offset = __builtin_ctzll(bytes);
        char *byte = (char *)address + offset;
        shown[ref_old_values_shown++] = (hidden_byte){byte, *byte};
        *byte = line->before[offset];
    }
}

void ref_old_values_restore(void)
{
    while (ref_self && ref_old_values_shown > 0) {
        hidden_byte value = shown[--ref_old_values_shown];
        *value.address = value.current;
    }
}
