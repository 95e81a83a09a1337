#include "status.h"

#include "../test.h"
#include "files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

typedef struct {
    volatile uint64_t progress, started, finished, in_call;
    char test[224];
    char site[256];
} status_page;

static status_page unmapped;
static status_page *status = &unmapped;
static bool is_remote;
static time_t flushed;

void fp_status_open(const char *folder, int rank)
{
    /* Written out in full, so that a full disk is an error here and not a SIGBUS later. */
    FILE *file = fp_open("a+", "%s/rank-%d.status", folder, rank);
    fseek(file, 0, SEEK_END);
    if (ftell(file) == 0 && (fwrite(&unmapped, sizeof unmapped, 1, file) != 1 || fflush(file) != 0))
        fp_abort("can't write the rank's status: %s", strerror(errno));
    void *page = mmap(NULL, sizeof *status, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    if (page == MAP_FAILED)
        fp_abort("can't map the rank's status: %s", strerror(errno));
    fp_close(file);
    status = page;
    *status = unmapped;
    is_remote = getenv("FENCEPOST_REMOTE") != NULL;
}

void fp_status_start_case(const char *test)
{
    snprintf(status->test, sizeof status->test, "%s", test);
    status->started++;
}

void fp_status_finish_case(void)
{
    status->finished++;
}

uint64_t fp_status_progress(void)
{
    return status->progress;
}

const char *fp_status_site(void)
{
    return status->site;
}

static char *append(char *end, const char *text, size_t length)
{
    enum { LONGEST_PART = 100 };
    if (length > LONGEST_PART)
        length = LONGEST_PART;
    memcpy(end, text, length);
    return end + length;
}

/* Runs before every MPI call, where snprintf would cost more than many of them do. */
void fp_enter(const char *call, const char *file, int line)
{
    const char *slash = strrchr(file, '/'), *name = slash ? slash + 1 : file;
    char digits[16], *first = digits + sizeof digits;
    *--first = '\0';
    for (; line > 0; line /= 10)
        *--first = (char)('0' + line % 10);
    *--first = ':';

    char *end = append(status->site, call, strcspn(call, "("));
    end = append(end, " at ", 4);
    end = append(end, name, strlen(name));
    append(end, first, (size_t)(digits + sizeof digits - first));
    status->in_call = 1;
}

int fp_leave(int code, bool is_progress)
{
    status->in_call = 0;
    status->progress += is_progress;
    /* A network file system shows a mapped page to the harness only once it is written back. */
    if (is_remote && time(NULL) != flushed) {
        flushed = time(NULL);
        msync(status, sizeof *status, MS_SYNC);
    }
    return code;
}

void fp_finalize(void)
{
    /* Over TCP, some libraries hang in MPI_Finalize if a peer has closed its connections first. */
    if (is_remote) {
        FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
    FP_CALL(MPI_Finalize());
}
