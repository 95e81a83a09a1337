#include "observations.h"

#include "driver/case.h"
#include "driver/differences.h"
#include "driver/saved.h"
#include "listener.h"

#include <stdlib.h>
#include <string.h>

/* Appends a copy to the log, and yields it for normalising. */
static unsigned char *log_bytes(fp_case *t, const void *bytes, size_t length)
{
    fp_log *log = &t->observed;
    uint64_t header = length;
    size_t end = log->length + sizeof header + length;
    if (end > log->capacity) {
        log->capacity = 2 * end;
        unsigned char *grown = realloc(log->bytes, log->capacity);
        if (!grown)
            fp_abort("out of memory for %zu bytes of observations", end);
        log->bytes = grown;
    }
    unsigned char *copy = log->bytes + end - length;
    memcpy(copy - sizeof header, &header, sizeof header);
    if (length > 0)
        memcpy(copy, bytes, length);
    log->length = end;
    return copy;
}

/* When explaining: the library's side of the latest observation, if that is the first to differ. */
static const unsigned char *differing(fp_case *t, const char *name, size_t length,
                                      size_t *their_length)
{
    if (!fp_explaining(t) || t->failed)
        return NULL;
    const fp_log *saved = fp_saved_observations(t);
    size_t start = t->observed.length - length;
    uint64_t header;
    if (saved->length == 0)
        return NULL;
    if (saved->length < start) {
        fp_fail(t, "%s: the library's rank observed nothing here", name);
        return NULL;
    }
    memcpy(&header, saved->bytes + start - sizeof header, sizeof header);
    *their_length = header < saved->length - start ? header : saved->length - start;
    bool same = *their_length == length &&
                memcmp(saved->bytes + start, t->observed.bytes + start, length) == 0;
    return same ? NULL : saved->bytes + start;
}

typedef struct {
    unsigned char *copy;
    fp_values values;
} normalising;

static void normalise_run(fp_run run, void *context)
{
    const normalising *job = context;
    fp_values_normalise(run.basic, job->values, run.count, job->copy + run.offset);
}

static void erase_run(fp_run run, void *context)
{
    const normalising *job = context;
    memset(job->copy + run.offset, 0, run.count * run.basic->extent);
}

static void observe_buffer(fp_case *t, const fp_buffer *buffer, void (*prepare)(fp_run, void *))
{
    unsigned char *copy = log_bytes(t, buffer->memory, buffer->bytes);
    fp_for_each_run(buffer, prepare, &(normalising){copy, buffer->values});

    size_t length;
    const unsigned char *theirs = differing(t, buffer->name, buffer->bytes, &length);
    if (theirs && FP_CHECK(t, length == buffer->bytes, "%s: expected %zu bytes, got %zu",
                           buffer->name, buffer->bytes, length)) {
        unsigned char *before = fp_alloc(t, length, 1);
        fp_write_contents(buffer, before);
        fp_for_each_run(buffer, prepare, &(normalising){before, buffer->values});
        fp_fail(t, "%s", fp_buffer_difference(t, buffer, before, copy, theirs));
    }
}

void fp_observe(fp_case *t, const fp_buffer *buffer)
{
    fp_tell(FP_BUFFER_OBSERVED, buffer, 0);
    observe_buffer(t, buffer, normalise_run);
}

void fp_observe_gaps(fp_case *t, const fp_buffer *buffer)
{
    observe_buffer(t, buffer, erase_run);
}

void fp_observe_int(fp_case *t, const char *name, long long value)
{
    fp_tell(FP_NUMBER_OBSERVED, &value, 0);
    log_bytes(t, &value, sizeof value);
    size_t length;
    const unsigned char *theirs = differing(t, name, sizeof value, &length);
    if (theirs) {
        long long got = 0;
        memcpy(&got, theirs, length < sizeof got ? length : sizeof got);
        fp_fail(t, "%s: expected %lld, got %lld", name, value, got);
    }
}

/* Long lists are shown from just before their first difference. */
static const char *lists_difference(fp_case *t, const int *expected, int expected_count,
                                    const int *got, int got_count)
{
    enum { MOST_SHOWN_BEFORE = 12 };
    int same = 0;
    while (same < expected_count && same < got_count && expected[same] == got[same])
        same++;
    int first = same > MOST_SHOWN_BEFORE ? same - 1 : 0;
    return fp_format(t, "%s: expected %s, got %s",
                     first ? fp_format(t, ", from index %d", first) : "",
                     fp_ints_text(t, expected + first, expected_count - first),
                     fp_ints_text(t, got + first, got_count - first));
}

void fp_observe_ints(fp_case *t, const char *name, const int *values, int count)
{
    size_t bytes = count > 0 ? (size_t)count * sizeof *values : 0, length;
    fp_tell(strncmp(name, "sorted ", strlen("sorted ")) ? FP_INTS_OBSERVED
                                                        : FP_SORTED_INTS_OBSERVED,
            values, bytes / sizeof *values);
    log_bytes(t, values, bytes);
    const unsigned char *theirs = differing(t, name, bytes, &length);
    if (theirs) {
        int *got = fp_alloc(t, length, 1);
        memcpy(got, theirs, length);
        fp_fail(t, "%s%s", name,
                lists_difference(t, values, count, got, (int)(length / sizeof *got)));
    }
}

void fp_observe_text(fp_case *t, const char *name, const char *text)
{
    log_bytes(t, text, strlen(text));
    size_t length;
    const unsigned char *theirs = differing(t, name, strlen(text), &length);
    if (theirs)
        fp_fail(t, "%s: expected \"%s\", got \"%.*s\"", name, text, (int)length, theirs);
}

void fp_take_role(fp_case *t, int world_rank)
{
    if (FP_CHECK(t, world_rank >= 0 && world_rank < t->size, "its new rank, %d, is out of range",
                 world_rank))
        t->role = world_rank;
}
