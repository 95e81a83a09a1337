#include "windows.h"

#include <string.h>

fp_setting fp_flavour_setting(fp_flavour flavour)
{
    return (fp_setting){"flavour", fp_flavour_names[flavour], .number = (int)flavour};
}

int fp_create_window_handle(fp_timed_window *window)
{
    MPI_Aint bytes = window->bytes;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Comm comm = MPI_COMM_WORLD;
    if (window->flavour == FP_ALLOCATED)
        return MPI_Win_allocate(bytes, 1, info, comm, &window->base, &window->handle);
    if (window->flavour == FP_SHARED)
        return MPI_Win_allocate_shared(bytes, 1, info, comm, &window->base, &window->handle);
    if (window->flavour == FP_CREATED)
        return MPI_Win_create(window->base, bytes, 1, info, comm, &window->handle);
    int code = MPI_Win_create_dynamic(info, comm, &window->handle);
    return code == MPI_SUCCESS ? MPI_Win_attach(window->handle, window->base, bytes) : code;
}

void fp_free_window_handle(fp_timed_window *window)
{
    if (window->flavour == FP_DYNAMIC)
        FP_TIMED(MPI_Win_detach(window->handle, window->base));
    FP_TIMED(MPI_Win_free(&window->handle));
}

static void free_memory(void *memory)
{
    FP_CALL(MPI_Free_mem(memory));
}

static void close_window(void *object)
{
    fp_timed_window *window = object;
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
    fp_free_window_handle(window);
    FP_CALL(MPI_Group_free(&window->peer_group));
}

static void meet_peer(fp_case *t, fp_timed_window *window)
{
    MPI_Group world;
    FP_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    FP_CALL(MPI_Group_incl(world, 1, &window->peer, &window->peer_group));
    FP_CALL(MPI_Group_free(&world));
    MPI_Aint own, *starts = fp_alloc(t, (size_t)fp_world_size(t), sizeof own);
    own = (char *)window->memory - (char *)window->base;
    if (window->flavour == FP_DYNAMIC)
        FP_CALL(MPI_Get_address(window->memory, &own));
    FP_CALL(MPI_Allgather(&own, 1, MPI_AINT, starts, 1, MPI_AINT, MPI_COMM_WORLD));
    window->peer_start = starts[window->peer];
}

fp_timed_window *fp_open_timed_window(fp_case *t, fp_flavour flavour, long count, bool both_ways)
{
    if (!fp_has_flavour(t, fp_use_flavour(t, flavour), fp_comm_of(MPI_COMM_WORLD)))
        return NULL;
    int rank = fp_world_rank(t), last = fp_world_size(t) - 1;
    fp_timed_window *window = fp_alloc(t, 1, sizeof *window);
    *window =
        (fp_timed_window){.flavour = flavour,
                          .bytes = (count * (long)sizeof(int) / FP_PAGE_BYTES + 2) * FP_PAGE_BYTES,
                          .count = count,
                          .rank = rank,
                          .peer = rank == last ? 0 : last,
                          .is_origin = rank == 0 || (both_ways && rank == last),
                          .is_target = rank == last || (both_ways && rank == 0)};
    if (flavour == FP_CREATED || flavour == FP_DYNAMIC) {
        FP_CALL(MPI_Alloc_mem(window->bytes, MPI_INFO_NULL, &window->base));
        fp_defer(t, free_memory, window->base);
    }
    FP_CALL(fp_create_window_handle(window));
    /* On some processors, a copy between nearly equal offsets in a page is many times slower. */
    window->memory = (int *)((char *)window->base + -(uintptr_t)window->base % FP_PAGE_BYTES);
    FP_CALL(MPI_Win_set_errhandler(window->handle, MPI_ERRORS_RETURN));
    meet_peer(t, window);
    fp_defer(t, close_window, window);
    fp_write_window(window, NULL);
    return window;
}

void fp_write_window(const fp_timed_window *window, const void *contents)
{
    FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->rank, 0, window->handle));
    if (contents)
        memcpy(window->memory, contents, (size_t)window->count * sizeof(int));
    else
        for (long i = 0; i < window->count; i++)
            window->memory[i] = fp_datum(window->rank, i);
    FP_CALL(MPI_Win_unlock(window->rank, window->handle));
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
}

const int *fp_read_window(fp_case *t, const fp_timed_window *window)
{
    int *copy = fp_zeros(t, window->count);
    FP_CALL(MPI_Barrier(MPI_COMM_WORLD));
    FP_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->rank, 0, window->handle));
    memcpy(copy, window->memory, (size_t)window->count * sizeof(int));
    FP_CALL(MPI_Win_unlock(window->rank, window->handle));
    return copy;
}
