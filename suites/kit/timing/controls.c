#include "controls.h"

#include "../driver/files.h"
#include "clock.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { ADDITIONS = 1000, HANDOVERS = 8, LINE_BYTES = 128, PATIENCE = 1 << 20 };

const char *const fp_control_names[FP_CONTROLS] = {"compute_first", "compute_last", "handover"};

static bool is_first, is_last;

static struct {
    _Atomic uint64_t *line; /* NULL on ranks that don't take part */
    uint64_t turn;          /* even on the first rank, odd on the last */
} handover;

static _Atomic uint64_t *map_line(const char *folder)
{
    static const char zeros[LINE_BYTES];
    FILE *file = fp_open("a+", "%s/control-line", folder);
    if (fwrite(zeros, sizeof zeros, 1, file) != 1 || fflush(file) != 0)
        fp_abort("can't write the control's file: %s", strerror(errno));
    void *line = mmap(NULL, LINE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    if (line == MAP_FAILED)
        fp_abort("can't map the control's file: %s", strerror(errno));
    fp_close(file);
    return line;
}

void fp_controls_prepare(const char *folder, fp_placement placement)
{
    int rank, size;
    FP_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    FP_CALL(MPI_Comm_size(MPI_COMM_WORLD, &size));
    is_first = rank == 0;
    is_last = rank == size - 1;
    if (size == 1 || placement.oversubscribed || !placement.ends_share_machine)
        return;
    _Atomic uint64_t *line = is_first || is_last ? map_line(folder) : NULL;

    /* A network file system may give each rank a copy of the page, on which they would wait for
     * ever. */
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
    if (line)
        atomic_fetch_add(line, 1);
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
    int coherent = !line || atomic_load(line) == 2;
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, &coherent, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD));
    handover.line = coherent ? line : NULL;
    handover.turn = is_first ? 2 : 3;
}

/* Independent chains, which fill the core's units as a library's code does. */
static void compute(void)
{
    uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
    for (uint64_t i = 0; i < ADDITIONS; i++) {
        a += i, b ^= i, c -= i, d += i, e ^= i, f -= i;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
    }
}

static void hand_over(void)
{
    for (int i = 0; i < HANDOVERS; i++, handover.turn += 2) {
        /* The other rank may need this one's help to leave the barrier before. */
        for (long spins = 1; atomic_load(handover.line) != handover.turn; spins++)
            if (spins % PATIENCE == 0)
                fp_let_others_run();
        atomic_store_explicit(handover.line, handover.turn + 1, memory_order_release);
    }
}

/* The median of three, after one to warm up. */
static double time_of(void (*work)(void))
{
    int64_t sum = 0, least = INT64_MAX, most = 0;
    work();
    for (int i = 0; i < 3; i++) {
        int64_t start = fp_nanoseconds();
        work();
        int64_t elapsed = fp_nanoseconds() - start;
        sum += elapsed;
        least = elapsed < least ? elapsed : least;
        most = elapsed > most ? elapsed : most;
    }
    return (double)(sum - least - most);
}

void fp_time_controls(double times[FP_CONTROLS])
{
    times[FP_HANDOVER] = handover.line ? time_of(hand_over) / HANDOVERS : 0;
    double computing = time_of(compute);
    times[FP_COMPUTE_FIRST] = is_first ? computing : 0;
    times[FP_COMPUTE_LAST] = is_last ? computing : 0;
}
