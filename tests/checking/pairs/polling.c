/* Polling, which the unified model allows (12.7), and what it does and doesn't order. */
#include "pairs.h"

#include <assert.h>
#include <stdatomic.h>

enum { FLAG, DATA, ROUNDS = 5 };

static void open_locked(void)
{
    open_window();
    MPI_Win_lock_all(0, win);
}

static void put_now(int value, int target, int slot)
{
    PUT(&value, target, slot);
    MPI_Win_flush(target, win);
}

PAIR(flag_overtakes_data, 2, "data race", RACES, UNIFIED)
{
    open_locked();
    if (rank == 0) {
        PUT(&seven, 1, DATA); // blamed
        if (!broken)
            MPI_Win_flush(1, win);
        put_now(1, 1, FLAG);
    } else {
        while (!slots[FLAG])
            MPI_Win_sync(win);
        int data = slots[DATA]; // blamed
        EXPECT(data == 7);
    }
    MPI_Win_unlock_all(win);
}

PAIR(data_follows_atomic_flag, 2, "data race", RACES, UNIFIED)
{
    int flag = 0;
    open_locked();
    if (rank == 0) {
        if (!broken)
            put_now(7, 1, DATA);
        ACCUMULATE(&one, 1, FLAG, MPI_SUM);
        MPI_Win_flush(1, win);
        if (broken)
            PUT(&seven, 1, DATA); // blamed
    } else {
        while (!flag) {
            MPI_Fetch_and_op(NULL, &flag, MPI_INT, 1, FLAG, MPI_NO_OP, win);
            MPI_Win_flush_local(1, win);
        }
        int data = slots[DATA]; // blamed
        EXPECT(data == 7);
        slots[FLAG] = 0;
    }
    MPI_Win_unlock_all(win);
}

PAIR(polling_in_fence_epoch, 2, "data race", RACES, UNIFIED)
{
    open_window();
    fence(0);
    PUT(&one, 1 - rank, FLAG); // blamed
    if (!broken)
        fence(0);
    for (int tries = 0; tries < 100 && !slots[FLAG]; tries++) // blamed
        usleep(1);
    fence(0);
}

PAIR(polling_by_get_against_put, 2, "data race", RACES, UNIFIED)
{
    int flag = 0;
    open_window();
    while (!flag) {
        lock(broken ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0);
        if (rank == 0)
            PUT(&one, 0, FLAG); // blamed
        else
            GET(&flag, 0, FLAG); // blamed
        unlock(0);
        flag |= rank == 0;
    }
}

PAIR(volatile_read_once, 2, "unordered read", RACES, UNIFIED, WARNING)
{
    open_locked();
    put_now(1, 1 - rank, FLAG);
    if (!broken)
        barrier();
    use(*(volatile int *)&slots[FLAG]); // blamed
    MPI_Win_unlock_all(win);
}

PAIR(race_leads_to_abort, 2, "data race", RACES, UNIFIED)
{
    open_locked();
    PUT(&one, 1 - rank, FLAG); // blamed
    MPI_Win_flush_all(win);
    if (!broken)
        barrier();
    if (slots[FLAG] != 1) // blamed
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Win_unlock_all(win);
}

PAIR(race_leads_to_failed_assertion, 2, "data race", RACES, UNIFIED)
{
    open_locked();
    PUT(&one, 1 - rank, FLAG); // blamed
    (broken ? MPI_Win_flush_local_all : MPI_Win_flush_all)(win);
    barrier();
    assert(slots[FLAG] == 1); // blamed
    MPI_Win_unlock_all(win);
}

PAIR(computation_reads_values_twice, 3, "data race", RACES)
{
    open_shared_window();
    int *table = slots_of(0);
    MPI_Win_lock_all(0, win);
    for (int i = 0; rank == 0 && i < 8; i++)
        table[i] = i; // blamed
    MPI_Win_sync(win);
    if (!broken)
        barrier();
    MPI_Win_sync(win);
    for (int i = 0; i < 8 * 8; i++)
        use(table[i % 8]); // blamed
    MPI_Win_unlock_all(win);
}

PAIR(steps_by_puts_without_barriers, 2, "data race", RACES, UNIFIED)
{
    open_locked();
    for (int step = 0; step < ROUNDS; step++) {
        PUT(&step, 1 - rank, DATA); // blamed
        MPI_Win_flush_all(win);
        if (!broken)
            barrier();
        MPI_Win_sync(win);
        use(slots[DATA]); // blamed
        if (!broken)
            barrier();
    }
    MPI_Win_unlock_all(win);
}

PAIR(steps_by_gets_without_barriers, 2, "data race", RACES, UNIFIED)
{
    open_locked();
    for (int step = 0, theirs; step < ROUNDS; step++) {
        GET(&theirs, 1 - rank, DATA); // blamed
        MPI_Win_flush_all(win);
        if (!broken)
            barrier();
        slots[DATA] = theirs + 1; // blamed
        if (!broken)
            barrier();
    }
    MPI_Win_unlock_all(win);
}

LEGAL(partners_wait_for_each_other, 2, UNIFIED)
{
    open_locked();
    for (int round = 1; round <= ROUNDS; round++) {
        put_now(round, 1 - rank, FLAG);
        while (slots[FLAG] < round)
            MPI_Win_sync(win);
    }
    MPI_Win_unlock_all(win);
}

LEGAL(workers_look_for_a_stop_flag, 3, UNIFIED)
{
    int task = 0;
    open_locked();
    while (!slots[FLAG]) {
        MPI_Fetch_and_op(&one, &task, MPI_INT, 0, DATA, MPI_SUM, win);
        MPI_Win_flush(0, win);
        put_now(task, 0, DATA + 1 + rank);
        for (int peer = 0; task == 20 && peer < size; peer++)
            put_now(1, peer, FLAG);
    }
    MPI_Win_unlock_all(win);
}

LEGAL(flag_is_a_double, 2, UNIFIED)
{
    const double done = 1;
    open_locked();
    MPI_Put(&done, 1, MPI_DOUBLE, 1 - rank, 0, 1, MPI_DOUBLE, win);
    MPI_Win_flush_all(win);
    while (*(double *)slots != done)
        MPI_Win_sync(win);
    MPI_Win_unlock_all(win);
}

LEGAL(spin_without_volatile, 2, UNIFIED, RACES)
{
    open_locked();
    put_now(7, 1 - rank, DATA);
    put_now(1, 1 - rank, FLAG);
    while (!slots[FLAG])
        __asm__ volatile("" ::: "memory");
    EXPECT(slots[DATA] == 7);
    MPI_Win_unlock_all(win);
}

LEGAL(bounded_queue, 2, UNIFIED)
{
    enum { PRODUCED, CONSUMED, ITEMS, ROOM = 4 };
    open_locked();
    for (int i = 0; i < 5 * ROOM; i++) {
        if (rank == 0) {
            while (i - slots[CONSUMED] >= ROOM)
                MPI_Win_sync(win);
            put_now(7 * i, 1, ITEMS + i % ROOM);
            put_now(i + 1, 1, PRODUCED);
        } else {
            while (slots[PRODUCED] <= i)
                MPI_Win_sync(win);
            EXPECT(slots[ITEMS + i % ROOM] == 7 * i);
            put_now(i + 1, 0, CONSUMED);
        }
    }
    MPI_Win_unlock_all(win);
}

LEGAL(bare_spin, 2, UNIFIED, RACES)
{
    open_locked();
    volatile int *flag = &slots[FLAG];
    for (int round = 1; round <= ROUNDS; round++) {
        if (rank == 0) {
            put_now(round * 7, 1, DATA);
            put_now(round, 1, FLAG);
        }
        while (*flag != round)
            ;
        if (rank == 1) {
            EXPECT(slots[DATA] == round * 7);
            put_now(round, 0, FLAG);
        }
    }
    MPI_Win_unlock_all(win);
}

LEGAL(flag_is_reset_by_its_owner, 3, UNIFIED)
{
    open_locked();
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0)
            put_now(1, 1, FLAG);
        int flag = slots[FLAG];
        while (!flag) {
            MPI_Win_sync(win);
            flag = slots[FLAG];
        }
        slots[FLAG] = 0;
        if (rank != 0)
            put_now(1, (rank + 1) % size, FLAG);
    }
    MPI_Win_unlock_all(win);
}

LEGAL(flag_was_set_long_before, 3, UNIFIED)
{
    open_locked();
    if (rank == 0) {
        sleep(1);
        while (slots[FLAG] != 2 * ROUNDS)
            MPI_Win_sync(win);
        EXPECT(slots[DATA + 1] == 1 && slots[DATA + 2] == 2);
    } else {
        put_now(rank, 0, DATA + rank);
        for (int round = 0; round < ROUNDS; round++)
            ACCUMULATE(&one, 0, FLAG, MPI_SUM);
    }
    MPI_Win_unlock_all(win);
}

LEGAL(mailboxes_are_scanned, 4, UNIFIED)
{
    bool seen[4] = {false};
    open_locked();
    for (int peer = 0; peer < size; peer++) {
        put_now(rank + 7, peer, size + rank);
        put_now(1, peer, rank);
    }
    for (int missing = size; missing > 0; MPI_Win_sync(win)) {
        for (int peer = 0; peer < size; peer++) {
            if (seen[peer] || !slots[peer])
                continue;
            EXPECT(slots[size + peer] == peer + 7);
            seen[peer] = true;
            missing--;
        }
    }
    MPI_Win_unlock_all(win);
}

LEGAL(polling_makes_other_calls, 2, UNIFIED)
{
    int arrived;
    open_locked();
    PUT(&one, 1 - rank, FLAG);
    MPI_Win_flush_local(1 - rank, win);
    while (!slots[FLAG])
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(win);
}

LEGAL(stored_flag_is_polled_by_gets, 3, UNIFIED)
{
    int flag = 0, data;
    open_locked();
    if (rank == 0) {
        slots[DATA] = 7;
        MPI_Win_sync(win);
        slots[FLAG] = 1;
    }
    while (!flag) {
        GET(&flag, 0, FLAG);
        MPI_Win_flush(0, win);
    }
    GET(&data, 0, DATA);
    MPI_Win_unlock_all(win);
    EXPECT(data == 7);
}

LEGAL(pollers_dont_starve_a_writer, 4)
{
    open_window();
    for (int flag = 0; !flag;) {
        lock(rank == 1 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0);
        if (rank == 1)
            put_now(1, 0, FLAG);
        GET(&flag, 0, FLAG);
        MPI_Win_flush(0, win);
        usleep(10);
        unlock(0);
    }
}

LEGAL(flags_in_shared_memory, 3)
{
    open_shared_window();
    int *first = slots_of(0);
    MPI_Win_lock_all(0, win);
    while (first[FLAG] != rank)
        MPI_Win_sync(win);
    MPI_Win_sync(win);
    first[DATA] += 7;
    MPI_Win_sync(win);
    first[FLAG] = rank + 1;
    MPI_Win_unlock_all(win);
    barrier();
    EXPECT(first[DATA] == 7 * size);
}

LEGAL(atomics_in_shared_memory, 3)
{
    open_shared_window();
    int *first = slots_of(0);
    atomic_int *taken = (atomic_int *)&first[FLAG];
    for (int round = 0; round < ROUNDS; round++) {
        while (atomic_exchange(taken, 1))
            ;
        first[DATA]++;
        atomic_store(taken, 0);
    }
    barrier();
    EXPECT(first[DATA] == ROUNDS * size);
}

LEGAL(queue_lock, 4, WARNING)
{
    enum { TAIL, NEXT, BLOCKED, COUNTER };
    const int self = rank + 1, nobody = 0;
    int previous, value;
    open_locked();
    for (int round = 0; round < ROUNDS; round++) {
        ACCUMULATE(&nobody, rank, NEXT, MPI_REPLACE);
        ACCUMULATE(&one, rank, BLOCKED, MPI_REPLACE);
        MPI_Win_flush(rank, win);
        MPI_Fetch_and_op(&self, &previous, MPI_INT, 0, TAIL, MPI_REPLACE, win);
        MPI_Win_flush(0, win);
        if (previous != nobody)
            ACCUMULATE(&self, previous - 1, NEXT, MPI_REPLACE);
        for (value = previous; value != 0; MPI_Win_flush_all(win))
            MPI_Fetch_and_op(NULL, &value, MPI_INT, rank, BLOCKED, MPI_NO_OP, win);

        GET(&value, 0, COUNTER);
        MPI_Win_flush(0, win);
        put_now(value + 1, 0, COUNTER);

        MPI_Compare_and_swap(&nobody, &self, &previous, MPI_INT, 0, TAIL, win);
        MPI_Win_flush(0, win);
        if (previous == self)
            continue;
        for (value = nobody; value == nobody; MPI_Win_flush(rank, win))
            MPI_Fetch_and_op(NULL, &value, MPI_INT, rank, NEXT, MPI_NO_OP, win);
        ACCUMULATE(&nobody, value - 1, BLOCKED, MPI_REPLACE);
        MPI_Win_flush(value - 1, win);
    }
    MPI_Win_unlock_all(win);
    barrier();
    EXPECT(read_locked(COUNTER) == (rank == 0 ? ROUNDS * size : 0));
}

PAIR(counter_read_after_a_sleep, 4, "a load", RACES, UNIFIED)
{
    open_locked();
    for (int round = 0; rank > 0 && round < ROUNDS; round++) {
        ACCUMULATE(&one, 0, DATA, MPI_SUM); // blamed
        MPI_Win_flush(0, win);
    }
    sleep(1);
    if (!broken)
        barrier();
    int counter = slots[DATA]; // blamed
    EXPECT(counter == (rank == 0 ? ROUNDS * (size - 1) : 0));
    MPI_Win_unlock_all(win);
}

LEGAL(either_flag_ends_the_loop, 3, UNIFIED)
{
    open_locked();
    for (int pause = 0; pause < 2; pause++) {
        int *flags = &slots[pause ? 8 : 0];
        if (rank > 0) {
            put_now(1, 0, (int)(flags - slots) + rank);
        } else {
            usleep((unsigned)pause);
            while (!flags[1] && !flags[2])
                MPI_Win_sync(win);
            EXPECT(flags[1] || flags[2]);
        }
        barrier();
    }
    MPI_Win_unlock_all(win);
}

LEGAL(waiting_for_a_known_value_to_change, 2, UNIFIED)
{
    open_locked();
    if (rank == 0) {
        put_now(1, 1, FLAG);
        signal_to(1);
        put_now(7, 1, DATA);
        put_now(2, 1, FLAG);
    } else {
        sleep(1);
        await_from(0);
        while (slots[FLAG] == 1)
            MPI_Win_sync(win);
        EXPECT(slots[FLAG] == 2 && slots[DATA] == 7);
    }
    MPI_Win_unlock_all(win);
}
