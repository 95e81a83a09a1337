/* fencepost-links --out DIR --np N --plan FILE: checks and times RMA between pairs of ranks.
 *
 * A line of the plan is a round: each rank's partner, or -1. Records are as in
 * docs/suite-binary.md, with a `link` event from the origin of each direction. */
#include "driver/case.h"
#include "driver/files.h"
#include "driver/records.h"
#include "driver/status.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WORDS = 1 << 18, LATENCY_TRIES = 50, BANDWIDTH_TRIES = 5 };

typedef struct {
    MPI_Comm comm;
    MPI_Win win;
    int *window, *buffer;
    int peer; /* in `comm` */
} pair;

typedef enum { PUT_ARRIVED, SUM_ARRIVED, GET_ARRIVED, CHECKS } check;

static const char *const faults[CHECKS] = {
    "MPI_Put delivered wrong data",
    "MPI_Accumulate gave wrong sums",
    "MPI_Get fetched wrong data",
};

static int pattern(int word, int salt)
{
    return (int)(((unsigned)word * 2654435761U + (unsigned)salt) >> 3);
}

static void fill(int *words, int salt)
{
    for (int i = 0; i < WORDS; i++)
        words[i] = pattern(i, salt);
}

static bool holds(const int *words, int salt, int times)
{
    for (int i = 0; i < WORDS; i++)
        if (words[i] != times * pattern(i, salt))
            return false;
    return true;
}

/* The least of several tries, since noise only adds time. */
static double put_seconds(const pair *p, int words, int tries)
{
    double least = 0;
    FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, p->peer, 0, p->win));
    for (int i = 0; i < tries; i++) {
        double began = MPI_Wtime();
        FP_CALL(MPI_Put(p->buffer, words, MPI_INT, p->peer, 0, words, MPI_INT, p->win));
        FP_CALL(MPI_Win_flush(p->peer, p->win));
        double seconds = MPI_Wtime() - began;
        if (i == 0 || seconds < least)
            least = seconds;
    }
    FP_CALL(MPI_Win_unlock(p->peer, p->win));
    return least > MPI_Wtick() ? least : MPI_Wtick();
}

static void act_as_origin(const pair *p, int partner, int salt)
{
    int is_right[CHECKS];
    fill(p->buffer, salt);
    double latency = put_seconds(p, 2, LATENCY_TRIES);
    double transfer = put_seconds(p, WORDS, BANDWIDTH_TRIES);
    FP_CALL(MPI_Barrier(p->comm));
    FP_CALL(MPI_Bcast(&is_right[PUT_ARRIVED], 1, MPI_INT, p->peer, p->comm));

    FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, p->peer, 0, p->win));
    FP_CALL(MPI_Accumulate(p->buffer, WORDS, MPI_INT, p->peer, 0, WORDS, MPI_INT, MPI_SUM, p->win));
    FP_CALL(MPI_Win_unlock(p->peer, p->win));
    FP_CALL(MPI_Barrier(p->comm));
    FP_CALL(MPI_Bcast(&is_right[SUM_ARRIVED], 1, MPI_INT, p->peer, p->comm));

    FP_CALL(MPI_Win_lock(MPI_LOCK_SHARED, p->peer, 0, p->win));
    FP_CALL(MPI_Get(p->buffer, WORDS, MPI_INT, p->peer, 0, WORDS, MPI_INT, p->win));
    FP_CALL(MPI_Win_unlock(p->peer, p->win));
    is_right[GET_ARRIVED] = holds(p->buffer, ~salt, 1);

    const char *fault = "";
    for (int i = CHECKS - 1; i >= 0; i--)
        if (!is_right[i])
            fault = faults[i];
    fprintf(fp_record_begin("link"),
            ", \"peer\": %d, \"latency\": %.4g, \"bandwidth\": %.4g, \"message\": \"%s\"", partner,
            latency * 1e6, WORDS * sizeof(int) / transfer / 1e6, fault);
    fp_record_finish();
}

static void act_as_target(const pair *p, int salt)
{
    int self = 1 - p->peer;
    for (check step = PUT_ARRIVED; step <= SUM_ARRIVED; step++) {
        FP_CALL(MPI_Barrier(p->comm));
        FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, self, 0, p->win));
        int is_right = holds(p->window, salt, step == SUM_ARRIVED ? 2 : 1);
        if (step == SUM_ARRIVED)
            fill(p->window, ~salt);
        FP_CALL(MPI_Win_unlock(self, p->win));
        FP_CALL(MPI_Bcast(&is_right, 1, MPI_INT, self, p->comm));
    }
}

static void test_pair(MPI_Comm comm, int rank, int partner)
{
    pair p = {.comm = comm, .peer = rank < partner};
    FP_CALL(MPI_Alloc_mem(WORDS * sizeof(int), MPI_INFO_NULL, &p.buffer));
    FP_CALL(
        MPI_Win_allocate(WORDS * sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &p.window, &p.win));
    FP_CALL(MPI_Win_set_errhandler(p.win, MPI_ERRORS_RETURN));
    for (int target = 1; target >= 0; target--) {
        if (target == p.peer)
            act_as_origin(&p, partner, 64 * (rank + 1));
        else
            act_as_target(&p, 64 * (partner + 1));
        FP_CALL(MPI_Barrier(comm));
    }
    FP_CALL(MPI_Win_free(&p.win));
    FP_CALL(MPI_Free_mem(p.buffer));
}

/* Sleeps, so as not to take a core from a pair that shares the machine. */
static void wait_for_the_round(void)
{
    MPI_Request request;
    FP_CALL(MPI_Ibarrier(MPI_COMM_WORLD, &request));
    for (int is_over = 0; !is_over; nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL))
        FP_POLL(MPI_Test(&request, &is_over, MPI_STATUS_IGNORE));
}

static bool read_partner(FILE *plan, int rank, int size, int *partner)
{
    for (int i = 0, entry; i < size; i++) {
        if (fscanf(plan, "%d", &entry) != 1)
            return false;
        if (i == rank)
            *partner = entry;
    }
    return true;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc != 7 || strcmp(argv[1], "--out") != 0 || strcmp(argv[5], "--plan") != 0)
        fp_abort("usage: fencepost-links --out DIR --np N --plan FILE");
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    fp_records_open(argv[2], rank, size);
    if (size != strtol(argv[4], NULL, 10)) {
        MPI_Finalize();
        return 2;
    }
    fp_status_open(argv[2], rank);
    FP_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));

    FILE *plan = fp_open("r", "%s", argv[6]);
    long rounds = 0;
    for (int partner = -1; read_partner(plan, rank, size, &partner); rounds++) {
        MPI_Comm comm;
        int colour = partner < 0 ? MPI_UNDEFINED : rank < partner ? rank : partner;
        fp_status_start_case("links");
        FP_CALL(MPI_Comm_split(MPI_COMM_WORLD, colour, rank, &comm));
        if (partner >= 0) {
            test_pair(comm, rank, partner);
            FP_CALL(MPI_Comm_free(&comm));
        }
        fp_status_finish_case();
        wait_for_the_round();
    }
    fp_close(plan);
    fp_finalize();
    fp_records_close(rounds);
    return 0;
}
