/* Calls on one window that the caller's other windows or communicators disturb. */
#include "../pending.h"

#define AREA "sync"

FAULT(window_call, free_is_ordered_with_world_collectives, 108, "12.2.5",
      "Freeing a window created on MPI_COMM_WORLD takes a turn among its nonblocking collectives")
{
    const window *w = c->window;
    if (fires(c->kind == WIN_FREE && w->flavour == MPI_WIN_FLAVOR_CREATE &&
              w->comm == MPI_COMM_WORLD && w->ranks > 1)) {
        MPI_Request barrier;
        PMPI_Ibarrier(MPI_COMM_WORLD, &barrier);
        PMPI_Wait(&barrier, MPI_STATUS_IGNORE);
    }
}

static bool newest_window_forbids_locks(void)
{
    const window *newest = newest_window();
    return newest->members[newest->rank].has_no_locks;
}

FAULT(synchronisation, newest_no_locks_hint_rules_every_window, 109, "12.2.1",
      "Locking a window fails while the caller's newest window, another one, has no_locks")
{
    if (fires((c->kind == LOCK || c->kind == LOCK_ALL) && may_be_locked(c->window) &&
              newest_window_forbids_locks()))
        report_wrong_synchronisation(c);
}

static bool has_window_of_fewer_ranks(const window *than)
{
    for (const window *w = newest_window(); w; w = w->next)
        if (w->ranks < than->ranks)
            return true;
    return false;
}

FAULT(window_call, ranks_disagree_on_last_windows_barrier, 110, "12.2.5",
      "MPI_Win_free of an allocated window hangs on a rank that keeps one of fewer ranks open")
{
    if (fires(c->kind == WIN_FREE && c->window->flavour == MPI_WIN_FLAVOR_ALLOCATE &&
              has_window_of_fewer_ranks(c->window)))
        hang();
}

static bool is_locked_in_older_window(const window *w, int rank)
{
    for (const window *older = w->next; older; older = older->next)
        for (int i = 0; i < older->ranks; i++)
            if (older->members[i].lock_type != 0 &&
                older->members[i].world_rank == w->members[rank].world_rank)
                return true;
    return false;
}

FAULT(synchronisation, recycled_window_number_misdirects_lock, 115, "12.5.3",
      "On a window made after one was freed, a checked exclusive lock hangs while the caller has "
      "the same other process locked in an older window")
{
    const window *w = c->window;
    if (fires(c->kind == LOCK && c->lock_type == MPI_LOCK_EXCLUSIVE &&
              !(c->assertion & MPI_MODE_NOCHECK) && c->rank != w->rank && w->follows_a_free &&
              is_locked_in_older_window(w, c->rank)))
        hang();
}

static bool has_sibling_of_other_size(const window *w)
{
    for (const window *other = newest_window(); other; other = other->next)
        if (other->members[other->rank].size != w->members[w->rank].size)
            return true;
    return false;
}

FAULT(window_call, size_attribute_has_one_cell_for_all_windows, 144, "12.2.6",
      "The value that MPI_WIN_SIZE points to changes when another window's size is asked for")
{
    static MPI_Aint cell;
    if (!fires(c->kind == WIN_GET_ATTR && c->keyval == MPI_WIN_SIZE &&
               has_sibling_of_other_size(c->window)))
        return;
    perform_window_call(c);
    if (c->status == MPI_SUCCESS && *c->flag_out) {
        MPI_Aint **value = c->pointer_out;
        cell = **value;
        *value = &cell;
    }
}
