#include "expectations.h"

#include "../hash.h"
#include "files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#ifndef FP_SOURCE_STAMP
#define FP_SOURCE_STAMP 0 /* for linters; the build defines it */
#endif

typedef struct {
    uint64_t source, seed, np;
} stamp;

static stamp stamp_of(const fp_options *options)
{
    return (stamp){FP_SOURCE_STAMP, options->seed, (uint64_t)options->np};
}

static FILE *open_digests(const char *mode, const fp_options *options, const fp_entry *entry)
{
    return fp_open(mode, "%s/%s.expected", options->folder, entry->stem);
}

static FILE *open_cases(const char *mode, const fp_options *options, const fp_entry *entry)
{
    return fp_open(mode, "%s/%s.cases.jsonl", options->folder, entry->stem);
}

void fp_expectations_create(const fp_options *options, const fp_entry *entry)
{
    stamp header = stamp_of(options);
    FILE *digests = open_digests("w", options, entry);
    fwrite(&header, sizeof header, 1, digests);
    fp_close(digests);
    fp_close(open_cases("w", options, entry));
}

fp_expectations fp_expectations_open(const fp_options *options, const fp_entry *entry, int rank)
{
    bool recording = options->mode == FP_MODE_RECORD;
    fp_expectations opened = {.digests = open_digests(recording ? "r+" : "r", options, entry)};
    stamp found, wanted = stamp_of(options);
    if (pread(fileno(opened.digests), &found, sizeof found, 0) != sizeof found ||
        memcmp(&found, &wanted, sizeof found) != 0)
        fp_abort("the expectations of %s in %s are for other sources, ranks or another seed",
                 entry->id, options->folder);
    if (recording && rank == 0)
        opened.cases = open_cases("a", options, entry);
    return opened;
}

void fp_expectations_close(fp_expectations *expectations)
{
    if (expectations->digests)
        fp_close(expectations->digests);
    if (expectations->cases)
        fp_close(expectations->cases);
    *expectations = (fp_expectations){0};
}

/* Never 0, which is what a case that wasn't recorded reads as. */
static uint64_t digest_of(const fp_case *t)
{
    return fp_hash_bytes(t->observed.bytes, t->observed.length) | 1;
}

static off_t place_of(const fp_case *t)
{
    return (off_t)(sizeof(stamp) + sizeof(uint64_t) * (size_t)(t->number * t->size + t->role));
}

/* The values of one parameter are adjacent in the case's list. */
static void write_params(FILE *file, const fp_case *t)
{
    fprintf(file, "{\"case\": %ld, \"params\": {", t->number);
    const char *name = NULL;
    for (const fp_param_value *value = t->params; value; value = value->next) {
        if (name && strcmp(name, value->name) == 0) {
            fputs(", ", file);
        } else {
            fputs(name ? "], " : "", file);
            name = value->name;
            fp_write_json_text(file, name);
            fputs(": [", file);
        }
        if (value->text)
            fp_write_json_text(file, value->text);
        else
            fprintf(file, "%ld", value->number);
    }
    fputs(name ? "]}}\n" : "}}\n", file);
}

enum { UNSUPPORTED = 2 }; /* digests are odd */

void fp_expectations_record(const fp_expectations *expectations, const fp_case *t)
{
    uint64_t digest = t->unsupported ? UNSUPPORTED : digest_of(t);
    if (pwrite(fileno(expectations->digests), &digest, sizeof digest, place_of(t)) != sizeof digest)
        fp_abort("can't write the expectations of %s: %s", t->entry->id, strerror(errno));
    if (expectations->cases)
        write_params(expectations->cases, t);
}

bool fp_expectations_match(const fp_expectations *expectations, fp_case *t)
{
    uint64_t digest = 0;
    if (pread(fileno(expectations->digests), &digest, sizeof digest, place_of(t)) !=
            sizeof digest ||
        digest == 0)
        fp_abort("case %ld of %s wasn't recorded in %s", t->number, t->entry->id,
                 t->options->folder);
    if (digest == UNSUPPORTED)
        fp_unsupported(
            t, "it couldn't run on the reference, whose machine may have too little memory");
    return digest == UNSUPPORTED || digest == digest_of(t);
}
