#include "records.h"

#include "case.h"
#include "files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static FILE *records;

FILE *fp_record_begin(const char *event)
{
    fprintf(records, "{\"event\": \"%s\"", event);
    return records;
}

void fp_record_finish(void)
{
    fputs("}\n", records);
    if (fflush(records) != 0) {
        records = NULL; /* or the abort would try to record itself */
        fp_abort("can't write the rank's records: %s", strerror(errno));
    }
}

static void write_text_field(const char *name, const char *text)
{
    fprintf(records, ", \"%s\": ", name);
    fp_write_json_text(records, text);
}

void fp_records_open(const char *folder, int rank, int size)
{
    char host[256] = "", library[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length, version, subversion;
    gethostname(host, sizeof host - 1);
    MPI_Get_library_version(library, &length);
    MPI_Get_version(&version, &subversion);

    /* Appending keeps every record when a launcher starts several worlds, each with a rank 0. */
    records = fp_open("a", "%s/rank-%d.jsonl", folder, rank);
    fprintf(fp_record_begin("start"),
            ", \"rank\": %d, \"size\": %d, \"pid\": %ld, \"mpi_version\": \"%d.%d\"", rank, size,
            (long)getpid(), version, subversion);
    write_text_field("host", host);
    write_text_field("library", library);
    fp_record_finish();
}

void fp_records_close(long cases)
{
    fprintf(fp_record_begin("end"), ", \"cases\": %ld", cases);
    fp_record_finish();
    FILE *file = records;
    records = NULL;
    fp_close(file);
}

static void begin_case_record(const fp_case *t, const char *event, const char *for_people)
{
    if (!t->options->plan)
        fprintf(stderr, "%s:%ld: %s\n", t->entry->id, t->number, for_people);
    fprintf(fp_record_begin(event), ", \"test\": \"%s\", \"case\": %ld", t->entry->id, t->number);
}

void fp_record_message(const fp_case *t, const char *event, const char *message)
{
    begin_case_record(t, event, message);
    write_text_field("message", message);
    fp_record_finish();
}

void fp_record_differs(const fp_case *t, bool saved)
{
    begin_case_record(t, "differs", "a rank's observations differ from the reference's");
    fprintf(records, ", \"saved\": %s", saved ? "true" : "false");
    fp_record_finish();
}

void fp_record_error(const char *message)
{
    if (!records)
        return;
    fp_record_begin("error");
    write_text_field("message", message);
    fp_record_finish();
}
