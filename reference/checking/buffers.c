/* What MPI calls do to their own rank's buffers. */
#include "checking/old_values.h"
#include "checking/rules.h"
#include "runtime/coroutine.h"
#include "runtime/pool.h"
#include "runtime/report.h"

struct ref_buffer_use {
    ref_access *access;
    ref_buffer buffer;
    size_t bytes;
    int operations; /* that share it */
};

enum { CACHED_USES = 1021, MOST_TRACED_MEBIBYTES = 512 };

static ref_pool spare_uses;

/* Many pending operations often read one buffer, and then share a use. */
static ref_buffer_use **cached_use(ref_buffer buffer)
{
    static ref_buffer_use *cache[CACHED_USES];
    return &cache[(uintptr_t)buffer.base % CACHED_USES];
}

typedef void range_action(ref_access *access, uintptr_t start, size_t bytes);

/* Acts on the first `bytes` of the data, taking adjacent runs together. */
static void each_range(ref_access *access, ref_buffer buffer, size_t bytes, range_action *act)
{
    if (buffer.type->dense) {
        act(access, (uintptr_t)ref_address(buffer.base, buffer.type->true_lb), bytes);
        return;
    }
    uintptr_t start = 0;
    size_t length = 0;
    ref_run run;
    ref_cursor at = ref_cursor_start(buffer.type, buffer.count);
    while (bytes > 0 && ref_cursor_next(&at, &run)) {
        uintptr_t address = (uintptr_t)ref_address(buffer.base, run.offset);
        size_t step = (size_t)run.bytes < bytes ? (size_t)run.bytes : bytes;
        if (address != start + length) {
            act(access, start, length);
            start = address;
            length = 0;
        }
        length += step;
        bytes -= step;
    }
    act(access, start, length);
}

static void apply_rules(ref_access *access, uintptr_t start, size_t bytes)
{
    ref_rules_apply(access, start, bytes, NULL);
}

static ref_access *access_buffer(ref_accessor by, ref_buffer buffer, size_t bytes, bool writes,
                                 bool is_rma)
{
    ref_old_values_hide();
    ref_effect effect = {.op = MPI_OP_NULL, .reads = !writes, .writes = writes};
    ref_access *access = ref_access_new(by, effect, ref_self->call.site);
    access->is_rma_buffer = is_rma;
    each_range(access, buffer, bytes, apply_rules);
    return access;
}

void ref_race_access(ref_buffer buffer, bool writes)
{
    size_t bytes = ref_buffer_bytes(buffer);
    if (bytes > 0)
        ref_access_release(access_buffer(REF_BY_CALL, buffer, bytes, writes, false));
}

static bool is_same_read(const ref_buffer_use *use, ref_buffer buffer, size_t bytes)
{
    return use && use->buffer.base == buffer.base && use->buffer.type == buffer.type &&
           use->bytes == bytes && use->access->site.rank == ref_self->index;
}

static ref_buffer_use *begin_use(ref_buffer buffer, size_t bytes, bool writes, bool is_rma)
{
    if (bytes == 0)
        return NULL;
    if (bytes > (size_t)MOST_TRACED_MEBIBYTES << 20) { /* its shadow would be over 3 times that */
        ref_warn("not checked", is_rma ? "12.3" : "3.7.2",
                 "races on a pending buffer of over %d MiB aren't looked for",
                 MOST_TRACED_MEBIBYTES);
        return NULL;
    }
    ref_buffer_use **cached = cached_use(buffer);
    if (!writes && is_same_read(*cached, buffer, bytes)) {
        (*cached)->operations++;
        (*cached)->access->site = ref_self->call.site;
        (*cached)->access->is_rma_buffer = is_rma;
        return *cached;
    }
    ref_buffer_use *use = ref_pool_take(&spare_uses, sizeof *use);
    *use = (ref_buffer_use){access_buffer(REF_BY_USE, buffer, bytes, writes, is_rma), buffer, bytes,
                            1};
    if (!writes)
        *cached = use;
    return use;
}

ref_buffer_use *ref_race_begin_rma_use(ref_buffer buffer, size_t bytes, bool writes)
{
    return begin_use(buffer, bytes, writes, true);
}

ref_buffer_use *ref_race_begin_use(ref_buffer buffer, bool writes)
{
    return begin_use(buffer, ref_buffer_bytes(buffer), writes, false);
}

/* Outside windows, a use that has ended can race with nothing. */
static void forget_in_line(ref_line *line, uintptr_t address, uint64_t bytes, bool watched,
                           void *access)
{
    (void)address, (void)bytes;
    ref_trace *traces = ref_line_traces(line);
    for (unsigned i = 0; !watched && i < line->count; i++)
        if (traces[i].access == access)
            traces[i].bytes = 0;
}

static void forget(ref_access *access, uintptr_t start, size_t bytes)
{
    if (access->references > 1)
        ref_shadow_visit(start, start + bytes, forget_in_line, access);
}

/* What overwrites a frame that is gone isn't instrumented, so this would show as no race. */
static void check_in_scope(const ref_buffer_use *use)
{
    ref_site site = use->access->site;
    const ref_call *latest = &ref_ranks[site.rank].call;
    const void *data = ref_address(use->buffer.base, use->buffer.type->true_lb);
    if ((uintptr_t)data >= (uintptr_t)latest->stack || !ref_stack_holds(site.rank, data) ||
        !ref_stack_holds(site.rank, latest->stack))
        return;
    ref_note(site, "has it as its local buffer");
    ref_note(latest->site, "comes after the return, and the operation hasn't completed");
    ref_fatal("buffer out of scope", use->access->is_rma_buffer ? "12.3" : "3.7.2",
              "the buffer of %s is a local variable of a function that has returned", site.name);
}

void ref_race_end_use_at(ref_buffer_use *use, ref_moment moment)
{
    check_in_scope(use);
    if (--use->operations > 0)
        return;
    if (*cached_use(use->buffer) == use)
        *cached_use(use->buffer) = NULL;
    use->access->end = moment;
    each_range(use->access, use->buffer, use->bytes, forget);
    ref_access_release(use->access);
    ref_pool_give(&spare_uses, use);
}

void ref_race_end_use(ref_buffer_use *use)
{
    ref_race_end_use_at(use, ref_race_now(ref_self->index));
}
