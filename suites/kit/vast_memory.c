#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "vast_memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_GIBIBYTES = 15, LEAST_SHARED_GIBIBYTES = 3 };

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
    const struct sockaddr_un name = {.sun_family = AF_UNIX, .sun_path = "\0fencepost-vast-memory"};
    int *turn = fp_alloc(t, 1, sizeof *turn);
    *turn = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*turn < 0)
        fp_abort("there is no socket for taking turns with other launches");
    fp_defer(t, end_turn, turn);
    while (bind(*turn, (const struct sockaddr *)&name, sizeof name) != 0 && errno == EADDRINUSE) {
        nanosleep(&(struct timespec){.tv_nsec = 20L * 1000 * 1000}, NULL);
        FP_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &(int){0})); /* so that waiting isn't a hang */
    }
}

bool fp_claim_vast_memory(fp_case *t, bool for_shared_files)
{
    if (fp_world_rank(t) == 0)
        await_turn(t);
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    int has[] = {bytes >> 30 >= LEAST_GIBIBYTES, !for_shared_files || has_room_for_files()};
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, has, FP_LENGTH(has), MPI_INT, MPI_LAND, MPI_COMM_WORLD));
    if (!has[0])
        fp_unsupported(t, "a machine has less than %d GiB of memory", LEAST_GIBIBYTES);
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
