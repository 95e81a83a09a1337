#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    uint64_t progress, started; /* its first fields */
} suite_status;

static bool find_file(int rank, const char *suffix, char path[PATH_MAX])
{
    const char *folder = getenv("FENCEPOST_LAYER_OUT");
    if (folder && snprintf(path, PATH_MAX, "%s/rank-%d.%s", folder, rank, suffix) >= PATH_MAX)
        launch_fail(folder, strerror(ENAMETOOLONG));
    return folder != NULL;
}

int launch_create_file(int rank, const char *suffix)
{
    char path[PATH_MAX];
    if (!find_file(rank, suffix, path))
        return -1;
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        launch_fail(path, strerror(errno));
    return file;
}

/* The suite makes the file after MPI_Init, so it is looked for until it is there. */
static const suite_status *find_status(int rank)
{
    static const suite_status absent, *mapped;
    char path[PATH_MAX];
    if (!mapped && find_file(rank, "status", path)) {
        int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file >= 0) {
            void *memory = mmap(NULL, sizeof *mapped, PROT_READ, MAP_SHARED, file, 0);
            mapped = memory == MAP_FAILED ? &absent : memory;
            close(file);
        }
    }
    return mapped ? mapped : &absent;
}

uint64_t launch_cases_begun(int rank)
{
    return find_status(rank)->started;
}

int64_t launch_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void *launch_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory)
        launch_fail("a layer's memory", strerror(ENOMEM));
    return memory;
}

void launch_fail(const char *what, const char *detail)
{
    fprintf(stderr, "fencepost: %s: %s\n", what, detail);
    _Exit(2);
}
