/* Deadlocks, crashes, exits, messages that go wrong, and warnings. */
#include "pairs.h"

static int data[4];

PAIR(both_receive_first, 2, "deadlock")
{
    if (rank == 0 && !broken)
        signal_to(1);
    MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // blamed
    if (rank == 1)
        signal_to(0);
}

PAIR(both_send_first, 2, "deadlock", SOME_SCHEDULES)
{
    if (rank == 0 && !broken)
        await_from(1);
    MPI_Send(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD); // blamed
    if (rank == 1 || broken)
        await_from(1 - rank);
}

PAIR(fence_meets_barrier, 2, "deadlock")
{
    open_window();
    if (rank == 0 || !broken)
        MPI_Win_fence(0, win);   // blamed
    MPI_Barrier(MPI_COMM_WORLD); // blamed
}

PAIR(start_before_post, 2, "to call MPI_Win_post", SOME_SCHEDULES)
{
    open_window();
    if (!broken)
        MPI_Win_post(group_of(1 - rank), 0, win);
    MPI_Win_start(group_of(1 - rank), 0, win); // blamed
    if (broken)
        MPI_Win_post(group_of(1 - rank), 0, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
}

PAIR(wait_before_complete, 2, "to call MPI_Win_complete")
{
    open_window();
    MPI_Win_post(group_of(1 - rank), 0, win);
    MPI_Win_start(group_of(1 - rank), 0, win);
    if (!broken)
        MPI_Win_complete(win);
    MPI_Win_wait(win); // blamed
}

PAIR(locks_in_opposite_orders, 2, "for a lock that rank")
{
    open_window();
    MPI_Win_lock(broken ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, rank, 0, win); // blamed
    barrier();
    lock(MPI_LOCK_SHARED, 1 - rank);
    unlock(1 - rank);
    unlock(rank);
}

PAIR(message_longer_than_buffer, 2, "MPI_ERR_TRUNCATE")
{
    if (rank == 0)
        MPI_Send(data, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(data, broken ? 1 : 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // blamed
}

PAIR(message_of_another_type, 2, "MPI_ERR_TYPE")
{
    if (rank == 0)
        MPI_Send(data, 1, broken ? MPI_FLOAT : MPI_INT, 1, 0, MPI_COMM_WORLD); // blamed
    else
        MPI_Recv(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // blamed
}

PAIR(request_never_completed, 1, "§11.2.2")
{
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request); // blamed
    if (!broken)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
}

PAIR(wild_store, 2, "crash", UNSANITIZED)
{
    volatile int *place = broken && rank == 1 ? (int *)16 : data;
    *place = 1; // blamed
}

static int recurse(int depth)
{
    volatile char frame[1024] = {0};
    return depth == 0 ? 0 : recurse(depth - 1) + frame[depth % 1024];
}

PAIR(endless_recursion, 2, "stack overflow", UNSANITIZED)
{
    use(recurse(broken ? 1 << 30 : 100));
}

PAIR(exit_with_failure, 2, "rank 1 exited with status 3")
{
    MPI_Finalize();
    exit(broken && rank == 1 ? 3 : 0); // blamed
}

PAIR(exit_without_finalize, 2, "missing MPI_Finalize")
{
    if (!broken)
        MPI_Finalize();
    exit(0); // blamed
}

PAIR(abort_is_called, 2, "MPI_Abort with code 5")
{
    if (broken && rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 5); // blamed
}

PAIR(window_leaks, 2, "leak", WARNING)
{
    MPI_Win_create(data, sizeof data, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win); // blamed
    if (broken)
        win = MPI_WIN_NULL;
}

PAIR(datatype_leaks, 2, "leak", WARNING)
{
    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type); // blamed
    if (!broken)
        MPI_Type_free(&type);
}

PAIR(lock_on_ordinary_memory, 2, "not portable", WARNING)
{
    int *special;
    MPI_Alloc_mem(8, MPI_INFO_NULL, &special);
    MPI_Win_create(broken ? data : special + 1, 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win); // blamed
    unlock(0);
    MPI_Win_free(&win);
    MPI_Free_mem(special);
}
