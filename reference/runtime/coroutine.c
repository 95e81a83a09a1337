/* makecontext starts a coroutine, but _longjmp resumes it, since swapcontext makes a system call.
 * The fortified _longjmp refuses to change stacks. */
#undef _FORTIFY_SOURCE

#include "runtime/coroutine.h"

#include "runtime/memory.h"
#include "runtime/report.h"

#include <errno.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

enum {
    MIB = 1 << 20,
    GUARD_BYTES = MIB,
    USUAL_STACK_BYTES = 8 * MIB,
    LARGEST_STACK_BYTES = 1024 * MIB
};

typedef struct {
    jmp_buf registers;
    bool started;
} coroutine;

static coroutine *coroutines; /* the host's comes first */
static char *stacks;
static size_t stack_bytes;
static void (*coroutine_body)(void);

static char *stack_bottom(int rank)
{
    return stacks + (size_t)rank * (GUARD_BYTES + stack_bytes) + GUARD_BYTES;
}

#ifdef __SANITIZE_ADDRESS__
static const void *host_bottom;
static size_t host_bytes;

static void announce_departure(void **fake_stack, int to)
{
    __sanitizer_start_switch_fiber(fake_stack, to == REF_HOST ? host_bottom : stack_bottom(to),
                                   to == REF_HOST ? host_bytes : stack_bytes);
}

static void announce_arrival(void *fake_stack)
{
    bool from_host = !host_bottom;
    __sanitizer_finish_switch_fiber(fake_stack, from_host ? &host_bottom : NULL,
                                    from_host ? &host_bytes : NULL);
}
#else
#define announce_departure(fake_stack, to) ((void)(fake_stack))
#define announce_arrival(fake_stack) ((void)0)
#endif

size_t ref_stack_bytes(void)
{
    return stack_bytes;
}

/* The tops are staggered, so that the ranks' frames don't compete for the same cache lines. */
const char *ref_stack_top(int rank)
{
    return stack_bottom(rank) + stack_bytes - (size_t)(rank % 64) * 1088;
}

bool ref_stack_overflowed(int rank, const void *address)
{
    return (uintptr_t)stack_bottom(rank) - 1 - (uintptr_t)address < GUARD_BYTES;
}

static size_t chosen_stack_bytes(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur < USUAL_STACK_BYTES)
        return USUAL_STACK_BYTES;
    return limit.rlim_cur > LARGEST_STACK_BYTES ? LARGEST_STACK_BYTES : limit.rlim_cur / MIB * MIB;
}

void ref_coroutines_create(int count, void (*body)(void))
{
    coroutine_body = body;
    coroutines = ref_zeroed((size_t)count + 1, sizeof *coroutines);
    coroutines[0].started = true;
    stack_bytes = chosen_stack_bytes();
    size_t bytes = (size_t)count * (GUARD_BYTES + stack_bytes);
    stacks = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (int rank = 0; rank < count; rank++)
        if (stacks == MAP_FAILED ||
            mprotect(stack_bottom(rank), stack_bytes, PROT_READ | PROT_WRITE) != 0)
            ref_refuse("can't make stacks for %d ranks: %s", count, strerror(errno));
    madvise(stacks, bytes, MADV_NOHUGEPAGE);
}

static void enter(void)
{
    announce_arrival(NULL);
    coroutine_body();
}

static __attribute__((noinline, cold)) void start(int rank)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = stack_bottom(rank);
    context.uc_stack.ss_size = (size_t)(ref_stack_top(rank) - stack_bottom(rank));
    makecontext(&context, enter, 0);
    coroutines[rank + 1].started = true;
    setcontext(&context);
}

void ref_coroutine_switch(int from, int to)
{
    void *fake_stack = NULL;
    if (_setjmp(coroutines[from + 1].registers) == 0) {
        announce_departure(&fake_stack, to);
        if (!coroutines[to + 1].started)
            start(to);
        _longjmp(coroutines[to + 1].registers, 1);
    }
    announce_arrival(fake_stack);
}
