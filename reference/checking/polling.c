#include "checking/polling.h"

#include "checking/suspects.h"
#include "checking/watch.h"

/* A larger update is data, not a flag. */
enum { LARGEST_FLAG = 64, LARGEST_WORD = 8 };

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

static void mark_loads(ref_line *line, uintptr_t address, uint64_t bytes, bool watched,
                       void *context)
{
    (void)address, (void)watched, (void)context;
    const ref_trace *traces = ref_line_traces(line);
    for (unsigned i = 0; i < line->count; i++)
        if (traces[i].bytes & bytes && traces[i].rank == ref_self->index &&
            traces[i].access->by == REF_BY_PROGRAM)
            traces[i].access->was_step = true;
}

void ref_race_note_mirror(ref_access *access, ref_watched_window *own, uintptr_t start,
                          uintptr_t end)
{
    if (access->effect.writes) {
        if (access->effect.bytes <= LARGEST_FLAG && end - start <= 1 << REF_PAGE_BITS) {
            ref_shadow_visit(start, end, mark_loads, NULL);
            ref_suspects_mark_steps(start, end);
        }
        return;
    }
    ref_mirrored_get *oldest = &own->gets[own->next_get++ % REF_MIRRORED_GETS];
    if (oldest->get)
        ref_access_release(oldest->get);
    *oldest = (ref_mirrored_get){ref_access_retain(access), start, end};
}

void ref_polling_note_store(const ref_watched_window *window, uintptr_t start, uintptr_t end)
{
    for (int i = 0; i < REF_MIRRORED_GETS; i++)
        if (start < window->gets[i].end && window->gets[i].start < end)
            window->gets[i].get->was_step = true;
}

void ref_polling_write(ref_trace *trace, ref_line *line, uintptr_t address)
{
    if (takes_part(trace->access) && is_flag(trace->access))
        ref_old_values_save(trace, line, address);
}

/* With no old value to show, only such a read gets the benefit of the doubt. */
static bool is_one_word(const ref_trace *read)
{
    return read->access->effect.bytes <= LARGEST_WORD &&
           __builtin_popcountll(read->bytes) <= LARGEST_WORD;
}

void ref_polling_read(ref_trace *trace, ref_line *line, uintptr_t address,
                      const ref_racing_read *racing)
{
    ref_access *read = trace->access;
    trace->repeated |= ref_suspects_repeated(read, address, racing->bytes);
    if (racing->bytes & trace->repeated)
        ref_suspects_note_poll(read);
    bool can_show = !racing->unclear && ref_old_values_known(read, line, racing->bytes);
    if (can_show ? read->effect.atomic && !read->window : is_one_word(trace))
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
        if (can_show)
            ref_old_values_show(line, address, doubted);
    }
}
