/* RMA against RMA (12.7). */
#include "pairs.h"

static void open_epoch(void)
{
    open_window();
    fence(0);
}

PAIR(two_origins_put, 3, "data race", RACES)
{
    open_epoch();
    if (rank > 0)
        PUT(&seven, 0, broken ? 0 : rank); // blamed
    fence(0);
}

PAIR(one_origin_puts_twice, 2, "data race", RACES)
{
    open_window();
    lock(MPI_LOCK_EXCLUSIVE, 1 - rank);
    PUT(&one, 1 - rank, 0); // blamed
    if (!broken)
        MPI_Win_flush(1 - rank, win);
    PUT(&seven, 1 - rank, 0); // blamed
    unlock(1 - rank);
    barrier();
    EXPECT(read_locked(0) == 7);
}

PAIR(local_flush_leaves_put_pending, 2, "data race", RACES)
{
    int got;
    open_window();
    MPI_Win_lock_all(0, win);
    PUT(&seven, 1 - rank, 0); // blamed
    (broken ? MPI_Win_flush_local : MPI_Win_flush)(1 - rank, win);
    GET(&got, 1 - rank, 0); // blamed
    MPI_Win_unlock_all(win);
    EXPECT(got == 7);
}

PAIR(wait_leaves_put_pending, 2, "data race", RACES)
{
    int got;
    MPI_Request request;
    open_window();
    MPI_Win_lock_all(0, win);
    MPI_Rput(&seven, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win, &request); // blamed
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!broken)
        MPI_Win_flush_all(win);
    GET(&got, 1 - rank, 0); // blamed
    MPI_Win_unlock_all(win);
    EXPECT(got == 7);
}

PAIR(flush_of_another_target, 3, "data race", RACES)
{
    open_window();
    MPI_Win_lock_all(0, win);
    PUT(&one, 1, rank); // blamed
    MPI_Win_flush(broken ? 2 : 1, win);
    PUT(&seven, 1, rank); // blamed
    MPI_Win_unlock_all(win);
}

PAIR(shared_locks_dont_exclude, 3, "data race", RACES)
{
    int got;
    open_window();
    lock(broken ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0);
    GET(&got, 0, 0);
    MPI_Win_flush(0, win);
    got++;
    PUT(&got, 0, 0); // blamed
    unlock(0);
    barrier();
    EXPECT(read_locked(0) == (rank == 0 ? size : 0));
}

PAIR(message_before_the_flush, 3, "data race", RACES)
{
    int got = 7;
    open_window();
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        PUT(&seven, 2, 0); // blamed
        if (!broken)
            MPI_Win_flush(2, win);
        signal_to(1);
    } else if (rank == 1) {
        await_from(0);
        GET(&got, 2, 0); // blamed
    }
    MPI_Win_unlock_all(win);
    EXPECT(got == 7);
}

PAIR(broadcast_orders_only_from_its_root, 3, "data race", RACES)
{
    int token = 0;
    open_window();
    MPI_Win_lock_all(0, win);
    if (rank == 1)
        PUT(&one, 0, 0); // blamed
    MPI_Win_flush(0, win);
    MPI_Bcast(&token, 1, MPI_INT, broken ? 0 : 1, MPI_COMM_WORLD);
    if (rank == 2)
        PUT(&seven, 0, 0); // blamed
    MPI_Win_unlock_all(win);
}

PAIR(lock_may_be_granted_late, 3, "data race", RACES, SOME_SCHEDULES)
{
    int got = 7;
    open_window();
    if (rank == 0) {
        lock(MPI_LOCK_EXCLUSIVE, 1);
        GET(&got, 1, 0);
        MPI_Win_flush(1, win);
        signal_to(1);
        lock(MPI_LOCK_SHARED, 2);
        PUT(&seven, 2, 0); // blamed
        unlock(2);
        unlock(1);
    } else if (rank == 1) {
        await_from(0);
        signal_to(2);
    } else {
        await_from(1);
        lock(MPI_LOCK_EXCLUSIVE, 1);
        if (!broken) {
            GET(&got, 1, 0);
            MPI_Win_flush(1, win);
        }
        lock(MPI_LOCK_SHARED, 2);
        GET(&got, 2, 0); // blamed
        unlock(2);
        unlock(1);
        EXPECT(got == 7);
    }
}

PAIR(own_fence_doesnt_complete_at_target, 2, "data race", RACES)
{
    int got;
    open_epoch();
    PUT(&seven, 1 - rank, 0); // blamed
    fence(MPI_MODE_NOSUCCEED);
    if (!broken)
        barrier();
    lock(MPI_LOCK_SHARED, 1 - rank);
    GET(&got, 1 - rank, 0); // blamed
    unlock(1 - rank);
    EXPECT(got == 7);
}

PAIR(origins_of_one_post, 3, "data race", RACES)
{
    open_window();
    if (rank > 0) {
        MPI_Win_start(group_of(0), 0, win);
        PUT(&rank, 0, 0); // blamed
        MPI_Win_complete(win);
        return;
    }
    MPI_Group both;
    MPI_Group_union(group_of(1), group_of(2), &both);
    for (int origin = 1; origin <= (broken ? 1 : 2); origin++) {
        MPI_Win_post(broken ? both : group_of(origin), 0, win);
        MPI_Win_wait(win);
        EXPECT(slots[0] == origin);
    }
    MPI_Group_free(&both);
}

PAIR(strided_puts_interleave, 2, "data race", RACES)
{
    static const int data[SLOTS / 2];
    MPI_Datatype alternate;
    open_epoch();
    MPI_Type_vector(SLOTS / 2 - 1, 1, 2, MPI_INT, &alternate);
    alternate = committed(alternate);
    int first = rank * (broken ? 2 : 1);
    MPI_Put(data, SLOTS / 2 - 1, MPI_INT, 0, first, 1, alternate, win); // blamed
    fence(0);
}

PAIR(puts_share_one_byte, 2, "byte 4 of rank 0's window", RACES)
{
    open_epoch();
    int bytes = rank == 0 && broken ? 5 : 4;
    MPI_Put("abcde", bytes, MPI_CHAR, 0, rank, 8, MPI_CHAR, win); // blamed
    fence(0);
}

PAIR(accumulate_against_get, 2, "data race", RACES)
{
    int got;
    open_epoch();
    if (rank == 0)
        ACCUMULATE(&one, 0, 0, MPI_SUM); // blamed
    else if (broken)
        GET(&got, 0, 0); // blamed
    else
        MPI_Fetch_and_op(NULL, &got, MPI_INT, 0, 0, MPI_NO_OP, win);
    fence(0);
}

PAIR(accumulate_against_put, 2, "data race", RACES)
{
    open_epoch();
    if (rank == 0 || !broken)
        ACCUMULATE(&one, 0, 0, MPI_REPLACE); // blamed
    else
        PUT(&one, 0, 0); // blamed
    fence(0);
}

PAIR(accumulates_of_two_operations, 2, "the same operation", RACES)
{
    open_epoch();
    ACCUMULATE(&seven, 0, 0, rank == 1 && broken ? MPI_PROD : MPI_SUM); // blamed
    fence(0);
    EXPECT(slots[0] == (rank == 0 ? 14 : 0));
}

PAIR(accumulates_of_two_types, 2, "the same predefined type", RACES)
{
    open_epoch();
    MPI_Datatype type = rank == 1 && broken ? MPI_UNSIGNED : MPI_INT;
    MPI_Accumulate(&one, 1, type, 0, 0, 1, type, MPI_SUM, win); // blamed
    fence(0);
}

PAIR(accumulates_out_of_step, 2, "element boundaries", RACES)
{
    static const int data[4];
    static int memory[8];
    MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    fence(0);
    int byte = rank * (broken ? 2 : 4);
    MPI_Accumulate(data, 4, MPI_INT, 0, byte, 4, MPI_INT, MPI_SUM, win); // blamed
    fence(0);
}

PAIR(accumulates_through_two_windows, 2, "only within one window", RACES)
{
    MPI_Win other;
    open_epoch();
    MPI_Win_create(slots, sizeof *slots, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &other);
    MPI_Win_fence(0, other);
    MPI_Win used = rank == 1 && broken ? other : win;
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, used); // blamed
    fence(0);
    MPI_Win_fence(0, other);
    MPI_Win_free(&other);
}

PAIR(accumulates_without_ordering, 2, "the same operation", RACES)
{
    open_window_with("accumulate_ordering", broken ? "none" : "rar,raw,war,waw");
    fence(0);
    ACCUMULATE(&seven, 1 - rank, 0, MPI_REPLACE); // blamed
    ACCUMULATE(&seven, 1 - rank, 0, MPI_PROD);    // blamed
    fence(0);
    EXPECT(slots[0] == 49);
}

PAIR(no_op_despite_same_op, 2, "accumulate_ops is same_op", RACES)
{
    int got;
    open_window_with("accumulate_ops", broken ? "same_op" : "same_op_no_op");
    fence(0);
    MPI_Fetch_and_op(&one, &got, MPI_INT, 0, 0, rank ? MPI_NO_OP : MPI_SUM, win); // blamed
    fence(0);
}

PAIR(swap_beside_sum, 2, "compare-and-swap is concurrent", RACES, WARNING)
{
    int got;
    open_epoch();
    if (rank == 0 || !broken)
        MPI_Compare_and_swap(&one, &seven, &got, MPI_INT, 0, 0, win); // blamed
    else
        ACCUMULATE(&one, 0, 0, MPI_SUM); // blamed
    fence(0);
}

PAIR(spinlock_released_before_flush, 3, "data race", RACES)
{
    enum { HOLDER, COUNTER };
    const int nobody = 0, self = rank + 1;
    int holder, counter;
    open_window();
    MPI_Win_lock_all(0, win);
    do {
        MPI_Compare_and_swap(&self, &nobody, &holder, MPI_INT, 0, HOLDER, win);
        MPI_Win_flush(0, win);
    } while (holder != nobody);
    GET(&counter, 0, COUNTER);
    MPI_Win_flush(0, win);
    counter++;
    PUT(&counter, 0, COUNTER); // blamed
    if (!broken)
        MPI_Win_flush(0, win);
    MPI_Compare_and_swap(&nobody, &self, &holder, MPI_INT, 0, HOLDER, win);
    MPI_Win_unlock_all(win);
    barrier();
    EXPECT(read_locked(COUNTER) == (rank == 0 ? size : 0));
}

PAIR(detach_during_access, 2, "§12.2.", RACES)
{
    MPI_Aint address = open_dynamic_window(1);
    if (rank == 0) {
        lock(MPI_LOCK_SHARED, 1);
        PUT(&seven, 1, address); // blamed
        unlock(1);
    }
    if (!broken)
        barrier();
    MPI_Win_detach(win, slots);
}
