/* Which calls order a passive-target update before its target's load, and which only seem to. */
#include "pairs.h"

static int in[4], out[4];

/* Rank 1 updates rank 0. */
static void update(void)
{
    open_window();
    MPI_Win_lock_all(0, win);
    if (rank == 1)
        PUT(&seven, 0, 0);
    MPI_Win_flush_all(win);
}

static void look(void)
{
    MPI_Win_sync(win);
    EXPECT(slots[0] == (rank == 0 ? 7 : 0));
    MPI_Win_unlock_all(win);
}

PAIR(reduction_orders_towards_its_root, 3, "data race", RACES)
{
    update();
    MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, broken ? 2 : 0, MPI_COMM_WORLD);
    look();
}

PAIR(scan_orders_upwards, 3, "data race", RACES)
{
    update();
    (broken ? MPI_Scan : MPI_Allreduce)(in, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    look();
}

PAIR(only_a_synchronous_send_orders_backwards, 2, "data race", RACES)
{
    update();
    if (rank == 0)
        (broken ? MPI_Send : MPI_Ssend)(in, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    look();
}

PAIR(barrier_orders_once_it_completes, 3, "data race", RACES)
{
    MPI_Request request;
    update();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = broken; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    look();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

PAIR(barrier_of_other_ranks, 3, "data race", RACES)
{
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank == (broken ? 1 : 2), 0, &part);
    update();
    MPI_Barrier(part);
    look();
    MPI_Comm_free(&part);
}

PAIR(fence_with_noprecede_is_no_barrier, 2, "data race", RACES)
{
    MPI_Win other;
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &other);
    update();
    MPI_Win_fence(broken ? MPI_MODE_NOPRECEDE : 0, other);
    look();
    MPI_Win_free(&other);
}

LEGAL(probe_orders, 2)
{
    update();
    if (rank == 1)
        signal_to(0);
    else
        MPI_Probe(1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    look();
    if (rank == 0)
        await_from(1);
}

LEGAL(order_passes_through_a_third_rank, 3)
{
    update();
    if (rank != 1)
        await_from((rank + 2) % size);
    if (rank != 0)
        signal_to((rank + 1) % size);
    look();
}

LEGAL(neighbours_order_each_other, 3)
{
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &one, 0, &ring);
    update();
    MPI_Neighbor_allgather(in, 1, MPI_INT, out, 1, MPI_INT, ring);
    look();
    MPI_Comm_free(&ring);
}

LEGAL(locks_taken_in_a_fixed_order, 4)
{
    open_window();
    for (int round = 1; round < 7; round++) {
        int from = rank, to = (rank + 1 + round % 3) % size, balances[2];
        lock(MPI_LOCK_EXCLUSIVE, from < to ? from : to);
        lock(MPI_LOCK_EXCLUSIVE, from < to ? to : from);
        GET(&balances[0], from, 0);
        GET(&balances[1], to, 0);
        MPI_Win_flush(to, win);
        MPI_Win_flush(from, win);
        balances[0] -= round;
        balances[1] += round;
        PUT(&balances[0], from, 0);
        PUT(&balances[1], to, 0);
        unlock(from);
        unlock(to);
    }
    barrier();
    EXPECT(read_locked(0) == 0);
}
