/* Makes a rank that is waiting give up its core, so that more ranks than cores run at a usable
 * speed. It changes when a rank runs, and nothing that it computes.
 *
 * Libraries on UCX are caught in their polling, and libraries that yield by themselves in
 * sched_yield. Any other gets a timer, if FENCEPOST_CROWDED is 1. */
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { IDLE_POLLS = 8, TIMER_NANOSECONDS = 50000, SLICE_NANOSECONDS = 100000, PROBES = 64 };

static _Thread_local bool has_given_way;
static timer_t timer;
static bool timer_runs;

/* Linux 6.12 and later charge a yield one time slice, which beside a busy process is lost in full.
 * Earlier kernels ignore the request. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.runtime = SLICE_NANOSECONDS;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}

int sched_yield(void)
{
    has_given_way = true;
    return (int)syscall(SYS_sched_yield);
}

/* Open MPI loads UCX privately, where RTLD_NEXT doesn't look. */
static void *next_in_ucx(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    return found ? found : dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), name);
}

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*next)(void *);
    static _Thread_local int idle_polls;
    if (!next)
        *(void **)&next = next_in_ucx("ucp_worker_progress");
    unsigned events = next(worker);
    idle_polls = events ? 0 : idle_polls + 1;
    if (idle_polls == IDLE_POLLS) {
        idle_polls = 0;
        sched_yield();
    }
    return events;
}

static void on_timer(int signal_number)
{
    (void)signal_number;
    sched_yield();
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = TIMER_NANOSECONDS}, NULL);
}

static bool library_gives_way(void)
{
    has_given_way = false;
    for (int i = 0, arrived; i < PROBES && !has_given_way; i++)
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
    return has_given_way;
}

static void start_timer(void)
{
    struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMAX - 3};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    timer_runs = sigaction(event.sigev_signo, &action, NULL) == 0 &&
                 timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    if (timer_runs)
        on_timer(event.sigev_signo);
}

/* These two pass the call to the next layer, which may be a user's. */
int MPI_Init(int *argc, char ***argv)
{
    int (*next)(int *, char ***);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init");
    int code = next(argc, argv);
    ask_for_short_slices();
    const char *crowded = getenv("FENCEPOST_CROWDED");
    if (code == MPI_SUCCESS && crowded && strcmp(crowded, "1") == 0 && !library_gives_way())
        start_timer();
    return code;
}

int MPI_Finalize(void)
{
    int (*next)(void);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Finalize");
    if (timer_runs)
        timer_delete(timer);
    timer_runs = false;
    return next();
}
