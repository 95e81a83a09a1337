#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */
#endif
#include "placement.h"

#include "../driver/files.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char machine[64];
    cpu_set_t allowed;
} seat;

static seat own_seat(void)
{
    seat own = {.machine = ""};
    /* Containers on one machine have host names of their own, but share its processors. */
    FILE *boot = fp_open_if_present("/proc/sys/kernel/random/boot_id");
    if (!boot || !fgets(own.machine, sizeof own.machine, boot))
        gethostname(own.machine, sizeof own.machine - 1);
    if (boot)
        fp_close(boot);
    if (sched_getaffinity(0, sizeof own.allowed, &own.allowed) != 0)
        fp_abort("can't tell which processors the rank may use");
    return own;
}

/* Of the hardware threads of its core. */
static bool is_first_thread(int cpu)
{
    FILE *file =
        fp_open_if_present("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    int first = cpu;
    if (file && fscanf(file, "%d", &first) != 1)
        first = cpu;
    if (file)
        fp_close(file);
    return first == cpu;
}

/* A free processor, on a core of its own if there is one; or -1. */
static int take_cpu(const cpu_set_t *allowed, cpu_set_t *taken)
{
    int chosen = -1;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, allowed) || CPU_ISSET(cpu, taken))
            continue;
        bool own_core = is_first_thread(cpu);
        if (own_core || chosen < 0)
            chosen = cpu;
        if (own_core)
            break;
    }
    if (chosen >= 0)
        CPU_SET(chosen, taken);
    return chosen;
}

/* The ranks of a machine choose in order, so each can work out what the earlier ones took. */
static int choose_cpu(const seat *seats, int rank)
{
    cpu_set_t taken;
    CPU_ZERO(&taken);
    for (int earlier = 0; earlier < rank; earlier++)
        if (strcmp(seats[earlier].machine, seats[rank].machine) == 0)
            take_cpu(&seats[earlier].allowed, &taken);
    return take_cpu(&seats[rank].allowed, &taken);
}

fp_placement fp_pin_ranks(void)
{
    int rank, size;
    FP_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    FP_CALL(MPI_Comm_size(MPI_COMM_WORLD, &size));
    seat own = own_seat(), *seats = calloc((size_t)size, sizeof own);
    if (!seats)
        fp_abort("out of memory");
    FP_CALL(MPI_Allgather(&own, sizeof own, MPI_BYTE, seats, sizeof own, MPI_BYTE, MPI_COMM_WORLD));
    fp_placement placement = {
        .cpu = choose_cpu(seats, rank),
        .ends_share_machine = strcmp(seats[0].machine, seats[size - 1].machine) == 0,
    };
    free(seats);

    int crowded = placement.cpu < 0;
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, &crowded, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    placement.oversubscribed = crowded;
    CPU_ZERO(&own.allowed);
    if (!crowded)
        CPU_SET(placement.cpu, &own.allowed);
    if (crowded || sched_setaffinity(0, sizeof own.allowed, &own.allowed) != 0)
        placement.cpu = -1;
    return placement;
}
