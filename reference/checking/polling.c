#include "checking/polling.h"

#include "checking/suspects.h"
#include "checking/watch.h"

/* A larger update is data, not a flag. */
enum { LARGEST_FLAG = 64 };

static bool takes_part(const ref_access *access)
{
    if (access->by == REF_BY_REMOTE)
        return access->effect.passive && !access->window->separate;
    return access->by == REF_BY_PROGRAM;
}

static bool is_flag(const ref_access *write)
{
    return !write->window || write->effect.bytes <= LARGEST_FLAG;
}

bool ref_polling_may_excuse(const ref_access *read, const ref_access *write)
{
    return !read->effect.writes && takes_part(read) && takes_part(write) &&
           !(read->window && write->window) && (is_flag(write) || read->is_volatile);
}

void ref_polling_write(ref_trace *trace, ref_line *line, uintptr_t address)
{
    if (takes_part(trace->access) && is_flag(trace->access))
        ref_old_values_save(trace, line, address);
}

void ref_polling_read(ref_trace *trace, ref_line *line, uintptr_t address,
                      const ref_racing_read *racing)
{
    ref_access *read = trace->access;
    trace->repeated |= ref_suspects_repeated(read, address, racing->bytes);
    if (racing->bytes & trace->repeated)
        ref_suspects_note_poll(read);
    /* With no old value to show, the read gets the benefit of the doubt. */
    if (racing->bytes && (racing->unclear || !ref_old_values_known(read, line, racing->bytes) ||
                          (read->effect.atomic && !read->window) || ref_suspects_is_poll(read)))
        trace->repeated |= racing->bytes;
    ref_suspects_acquit(read->site.rank, address, trace->repeated);

    uint64_t polled = racing->bytes & trace->repeated, doubted = racing->bytes & ~polled;
    const ref_trace *traces = ref_line_traces(line);
    for (unsigned i = 0; polled && i < line->count; i++)
        if (traces[i].bytes & polled && traces[i].kind.writes)
            ref_access_observe(read, traces[i].access);
    if (doubted) {
        trace->suspect = true;
        ref_suspects_add(read, racing->write, address, doubted);
        ref_old_values_show(line, address, doubted);
    }
}
