#include "checking/polling.h"

#include "checking/rules.h"
#include "checking/watch.h"
#include "runtime/memory.h"
#include "runtime/report.h"

#include <string.h>

/* A larger update is data, not a flag; and a rank with more suspects than this isn't polling. */
enum { LARGEST_FLAG = 64, MOST_SUSPECTS = 2 * REF_MAX_RANKS };

enum { LONGEST_CONDITION = 128 /* bytes of code */ };

typedef struct {
    ref_access *read, *write;
    uintptr_t address; /* of the line */
    uint64_t bytes;
} suspect;

typedef struct {
    suspect *items;
    size_t count, capacity;
} suspect_list;

static suspect_list *suspects; /* by the rank that reads */
static size_t suspect_count;

static struct shown_value {
    char *address;
    char current;
} * shown;
static size_t shown_capacity;

size_t ref_old_values_shown;
unsigned ref_polling_spins;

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

static void save_old_values(ref_line *line, uintptr_t address, uint64_t bytes)
{
    while (bytes) {
        int first = __builtin_ctzll(bytes);
        uint64_t rest = bytes & (bytes + ((uint64_t)1 << first));
        int end = 64 - __builtin_clzll(bytes & ~rest);
        memcpy(line->before + first, (const char *)address + first, (size_t)(end - first));
        bytes = rest;
    }
}

void ref_polling_write(ref_trace *trace, ref_line *line, uintptr_t address)
{
    const ref_access *write = trace->access;
    if (!takes_part(write) || !is_flag(write))
        return;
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
    save_old_values(line, address, fresh);
}

static bool has_old_values(const ref_access *read, ref_line *line, uint64_t bytes)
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

static void show_old_values(const ref_line *line, uintptr_t address, uint64_t bytes)
{
    if (shown_capacity < ref_old_values_shown + REF_LINE_BYTES) {
        shown_capacity = 2 * shown_capacity + REF_LINE_BYTES;
        shown = ref_resize(shown, shown_capacity, sizeof *shown);
    }
    for (; bytes; bytes &= bytes - 1) {
        int offset = __builtin_ctzll(bytes);
        char *byte = (char *)address + offset;
        shown[ref_old_values_shown++] = (struct shown_value){byte, *byte};
        *byte = line->before[offset];
    }
}

void ref_polling_restore(void)
{
    while (ref_self && ref_old_values_shown > 0) {
        struct shown_value value = shown[--ref_old_values_shown];
        *value.address = value.current;
    }
}

static void convict(const suspect *found)
{
    uintptr_t address = found->address + (uintptr_t)__builtin_ctzll(found->bytes);
    if (!found->read->is_volatile) {
        suspect_count = 0; /* this report needs no notes on them */
        ref_report_race(found->write, found->read, address, "12.7",
                        "nothing makes one complete before the other starts, and the read isn't "
                        "repeated as in a loop that polls");
    }
    ref_note(found->write->site, "writes it");
    ref_warn_at(found->read->site, "unordered read", "12.7",
                "a volatile or atomic read of window memory may or may not see a concurrent write");
}

static void drop(suspect_list *list, size_t index)
{
    ref_access_release(list->items[index].read);
    ref_access_release(list->items[index].write);
    list->items[index] = list->items[--list->count];
    suspect_count--;
}

void ref_polling_suspect(ref_access *read, ref_access *write, uintptr_t address, uint64_t bytes)
{
    if (!suspects)
        suspects = ref_zeroed((size_t)ref_options.ranks, sizeof *suspects);
    suspect_list *list = &suspects[read->site.rank];
    for (size_t i = list->count; i-- > 0;) {
        if (list->items[i].read == read && list->items[i].address == address) {
            list->items[i].bytes |= bytes;
            return;
        }
    }
    if (list->count == MOST_SUSPECTS) {
        convict(&list->items[0]);
        drop(list, 0);
    }
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        list->items = ref_resize(list->items, list->capacity, sizeof *list->items);
    }
    list->items[list->count++] =
        (suspect){ref_access_retain(read), ref_access_retain(write), address, bytes};
    suspect_count++;
}

/* Those of the bytes that the same instruction is under suspicion for. */
static uint64_t suspected_bytes(const ref_access *read, uintptr_t address, uint64_t bytes)
{
    uint64_t found = 0;
    const suspect_list *list = &suspects[read->site.rank];
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].address == address && list->items[i].read->site.pc == read->site.pc)
            found |= list->items[i].bytes & bytes;
    return found;
}

static void acquit(int rank, uintptr_t address, uint64_t bytes)
{
    suspect_list *list = &suspects[rank];
    for (size_t i = list->count; i-- > 0;)
        if (list->items[i].address == address && !(list->items[i].bytes &= ~bytes))
            drop(list, i);
}

/* A loop may poll several flags, and end on one of them before it reads the others again. */
static void acquit_rest_of_loop(const ref_access *poll)
{
    suspect_list *list = &suspects[poll->site.rank];
    for (size_t i = list->count; i-- > 0;) {
        const suspect *found = &list->items[i];
        if ((uintptr_t)found->read->site.pc - (uintptr_t)poll->site.pc > LONGEST_CONDITION ||
            found->read->phase != poll->phase)
            continue;
        ref_line *line = ref_line_open(ref_page_find(found->address), found->address);
        ref_trace *traces = ref_line_traces(line);
        for (unsigned j = 0; j < line->count; j++)
            if (traces[j].access == found->read)
                traces[j].repeated |= found->bytes;
        drop(list, i);
    }
}

void ref_polling_read(ref_trace *trace, ref_line *line, uintptr_t address,
                      const ref_racing_read *racing)
{
    ref_access *read = trace->access;
    if (suspect_count > 0)
        trace->repeated |= suspected_bytes(read, address, racing->bytes);
    /* With no old value to show, the read gets the benefit of the doubt. */
    if (racing->unclear || !has_old_values(read, line, racing->bytes) ||
        (read->effect.atomic && !read->window))
        trace->repeated |= racing->bytes;
    ref_polling_spins += trace->repeated != 0;
    if (suspect_count > 0)
        acquit(read->site.rank, address, trace->repeated);

    uint64_t polled = racing->bytes & trace->repeated, doubted = racing->bytes & ~polled;
    const ref_trace *traces = ref_line_traces(line);
    for (unsigned i = 0; polled && i < line->count; i++)
        if (traces[i].bytes & polled && traces[i].access->effect.writes)
            ref_access_observe(read, traces[i].access);
    if (polled && suspect_count > 0)
        acquit_rest_of_loop(read);
    if (doubted) {
        trace->suspect = true;
        ref_polling_suspect(read, racing->write, address, doubted);
        show_old_values(line, address, doubted);
    }
}

void ref_polling_judge_rank(int rank)
{
    if (suspect_count == 0)
        return;
    suspect_list *list = &suspects[rank];
    for (size_t i = list->count; i-- > 0;) {
        if (ref_viewpoint_sees(&ref_timelines[rank].view, list->items[i].write->end)) {
            convict(&list->items[i]);
            drop(list, i);
        }
    }
}

void ref_polling_judge_range(uintptr_t start, uintptr_t end)
{
    for (int rank = 0; suspect_count > 0 && rank < ref_options.ranks; rank++) {
        suspect_list *list = &suspects[rank];
        for (size_t i = list->count; i-- > 0;) {
            const suspect *found = &list->items[i];
            uintptr_t address = found->address + (uintptr_t)__builtin_ctzll(found->bytes);
            if (start <= address && address < end) {
                convict(found);
                drop(list, i);
            }
        }
    }
}

void ref_race_note_suspects(void)
{
    for (int rank = 0; suspect_count > 0 && rank < ref_options.ranks; rank++) {
        if (suspects[rank].count == 0)
            continue;
        ref_note(suspects[rank].items->read->site, "a data race, unless it was about to poll");
        ref_note(suspects[rank].items->write->site, "the write that it races with");
        return;
    }
}

void ref_race_finish(void)
{
    ref_polling_judge_range(0, UINTPTR_MAX);
}
