#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "vast_memory.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

enum { LEAST_GIBIBYTES = 15, LEAST_SHARED_GIBIBYTES = 3, LINE_BYTES = 4096 };

static bool is_enough(uint64_t bytes)
{
    return bytes >> 30 >= LEAST_GIBIBYTES;
}

/* A limit may be on the group or on any above it. */
static bool group_allows_enough(fp_case *t, const char *root, char *group, const char *limit)
{
    bool allows = true;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char text[LINE_BYTES];
        FILE *file = fopen(fp_format(t, "%s%s/%s", root, group, limit), "r");
        if (file && fgets(text, sizeof text, file) && strncmp(text, "max", 3) != 0)
            allows &= is_enough(strtoull(text, NULL, 10));
        if (file)
            fclose(file);
    }
    return allows;
}

/* Containers and Slurm limit a job by control groups, of version 2 or 1. */
static bool job_allows_enough(fp_case *t)
{
    bool allows = true;
    FILE *groups = fopen("/proc/self/cgroup", "r");
    for (char line[LINE_BYTES]; groups && fgets(line, sizeof line, groups);) {
        char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0)
            allows &= group_allows_enough(t, "/sys/fs/cgroup", group, "memory.max");
        else if (group && strstr(line, ":memory:"))
            allows &=
                group_allows_enough(t, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
    }
    if (groups)
        fclose(groups);
    return allows;
}

static bool has_enough_memory(fp_case *t)
{
    struct rlimit addresses;
    return is_enough((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)) &&
           getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur == RLIM_INFINITY &&
           job_allows_enough(t);
}

static bool has_room_for_files(void)
{
    struct statvfs files;
    return statvfs("/dev/shm", &files) == 0 &&
           (uint64_t)files.f_bavail * files.f_frsize >> 30 >= LEAST_SHARED_GIBIBYTES;
}

static void end_turn(void *socket_number)
{
    close(*(int *)socket_number);
}

/* The turn is a name that one socket at a time can have. It leaves no file, even after a crash. */
static void await_turn(fp_case *t)
{
    enum { TRIES_A_SECOND = 50, MOST_MINUTES = 30 };
    const struct sockaddr_un name = {.sun_family = AF_UNIX, .sun_path = "\0fencepost-vast-memory"};
    int *turn = fp_alloc(t, 1, sizeof *turn);
    *turn = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*turn < 0)
        fp_abort("there is no socket for taking turns with other launches");
    fp_defer(t, end_turn, turn);
    for (int tries = 0;
         bind(*turn, (const struct sockaddr *)&name, sizeof name) != 0 && errno == EADDRINUSE;
         tries++) {
        if (tries == MOST_MINUTES * 60 * TRIES_A_SECOND)
            fp_abort("another launch on this machine has kept this one from a case of gigabytes "
                     "for %d minutes",
                     MOST_MINUTES);
        poll(NULL, 0, 1000 / TRIES_A_SECOND);
        FP_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &(int){0})); /* so that waiting isn't a hang */
    }
}

static void await_all_ranks(void *nothing)
{
    (void)nothing;
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
}

bool fp_claim_vast_memory(fp_case *t, bool for_shared_files)
{
    if (fp_world_rank(t) == 0)
        await_turn(t);
    fp_defer(t, await_all_ranks, NULL); /* to free their memory, before the turn ends */
    int has[] = {has_enough_memory(t), !for_shared_files || has_room_for_files()};
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, has, FP_LENGTH(has), MPI_INT, MPI_LAND, MPI_COMM_WORLD));
    if (!has[0])
        fp_unsupported(
            t, "a rank's machine or job has less than %d GiB of memory, or a limit on addresses",
            LEAST_GIBIBYTES);
    else if (!has[1])
        fp_unsupported(t, "/dev/shm has less than %d GiB free", LEAST_SHARED_GIBIBYTES);
    return has[0] && has[1];
}

typedef struct {
    void *start;
    size_t bytes;
} mapping;

static void unmap(void *object)
{
    const mapping *m = object;
    munmap(m->start, m->bytes);
}

void *fp_map_zeroes(fp_case *t, size_t bytes, bool will_be_filled)
{
    mapping *m = fp_alloc(t, 1, sizeof *m);
    m->bytes = bytes ? bytes : 1;
    m->start = mmap(NULL, m->bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (m->start == MAP_FAILED)
        fp_abort("out of memory for %zu bytes", bytes);
    fp_defer(t, unmap, m);
    /* Small pages would take most of the time. */
    madvise(m->start, m->bytes, will_be_filled ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return m->start;
}
