#include "windows.h"

#include "../common/launch.h"
#include "pending.h"

#include <stdlib.h>
#include <string.h>

static window *open_windows, *postponed;
static int open_count;
static uint64_t case_of_latest_free; /* 1 + that case */

window *newest_window(void)
{
    return open_windows;
}

window *find_window(MPI_Win handle)
{
    window *w = open_windows;
    while (w && w->handle != handle)
        w = w->next;
    return w;
}

window *find_window_of_requests(int count, const MPI_Request *requests)
{
    for (window *w = open_windows; w; w = w->next)
        for (int i = 0; i < count; i++)
            if (requests[i] != MPI_REQUEST_NULL && requests[i] == w->latest_request)
                return w;
    return NULL;
}

bool is_in_a_window(const void *address)
{
    for (window *w = open_windows; w; w = w->next) {
        MPI_Aint offset = (MPI_Aint)address - (MPI_Aint)w->base;
        if (offset >= 0 && offset < w->members[w->rank].size)
            return true;
    }
    return false;
}

int rank_in_window(const window *w, MPI_Group group, int index)
{
    int rank;
    MPI_Group all;
    PMPI_Win_get_group(w->handle, &all);
    PMPI_Group_translate_ranks(group, 1, &index, all, &rank);
    PMPI_Group_free(&all);
    return rank;
}

bool is_passive(const window *w)
{
    return w->epoch == LOCK_EPOCH || w->epoch == LOCK_ALL_EPOCH;
}

bool is_unused(const window *w)
{
    return w->fences + w->starts + w->posts + w->locks == 0;
}

bool spans_world(const window *w)
{
    int world;
    PMPI_Comm_size(MPI_COMM_WORLD, &world);
    return w->ranks == world;
}

bool is_newest(const window *w)
{
    return w == open_windows;
}

bool may_be_locked(const window *w)
{
    for (int i = 0; i < w->ranks; i++)
        if (w->members[i].has_no_locks)
            return false;
    return true;
}

bool is_shared(const window *w)
{
    return w->flavour == MPI_WIN_FLAVOR_SHARED;
}

bool hint_is(MPI_Info info, const char *key, bool wanted)
{
    char value[8] = "";
    int found = 0;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get(info, key, sizeof value - 1, value, &found);
    return found && value[0] == (wanted ? 't' : 'f');
}

bool reports_hint(const window *w, const char *key, const char *wanted)
{
    char value[32] = "";
    int found = 0;
    MPI_Info info;
    PMPI_Win_get_info(w->handle, &info);
    PMPI_Info_get(info, key, sizeof value - 1, value, &found);
    PMPI_Info_free(&info);
    return found && strcmp(value, wanted) == 0;
}

void write_memo(memo *m, const window *w, int value)
{
    *m = (memo){.about = w, .its_case = present_case(), .value = value};
}

bool memo_applies(memo *m, const window *w)
{
    if (m->its_case != present_case() || (m->about == w && is_unused(w)))
        m->about = NULL;
    return m->about == w;
}

static void remember(const window_call *c)
{
    window *w = launch_allocate(sizeof *w);
    *w = (window){.handle = *c->handle,
                  .comm = c->comm,
                  .flavour = c->flavour,
                  .base = c->pointer_out ? *(void **)c->pointer_out : c->base,
                  .older_windows = open_count++,
                  .follows_a_free = case_of_latest_free == present_case() + 1,
                  .post_group = MPI_GROUP_NULL,
                  .start_group = MPI_GROUP_NULL,
                  .latest_request = MPI_REQUEST_NULL,
                  .gapless_origin = MPI_DATATYPE_NULL,
                  .pending_end = &w->pending,
                  .next = open_windows};
    open_windows = w;
    int world_rank, found;
    if (c->info != MPI_INFO_NULL)
        PMPI_Info_get(c->info, "accumulate_ordering", sizeof w->ordering - 1, w->ordering, &found);
    PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    PMPI_Comm_rank(c->comm, &w->rank);
    PMPI_Comm_size(c->comm, &w->ranks);
    member mine = {.size = c->size,
                   .disp_unit = c->disp_unit,
                   .world_rank = world_rank,
                   .has_no_locks = hint_is(c->info, "no_locks", true),
                   .asked_for_locks = hint_is(c->info, "no_locks", false)};
    w->members = launch_allocate(w->ranks * sizeof mine);
    PMPI_Allgather(&mine, sizeof mine, MPI_BYTE, w->members, sizeof mine, MPI_BYTE, c->comm);
}

static void take_off_list(window *w)
{
    window **link = &open_windows;
    while (*link != w)
        link = &(*link)->next;
    *link = w->next;
    open_count--;
    case_of_latest_free = present_case() + 1;
}

static void destroy(window *w)
{
    discard_pending(w);
    free(w->own_memory);
    free(w->members);
    free(w);
}

void postpone_free(window_call *c)
{
    take_off_list(c->window);
    c->window->next = postponed;
    postponed = c->window;
    *c->handle = MPI_WIN_NULL;
    c->done = true;
}

void finish_postponed_frees(void)
{
    while (postponed) {
        window *w = postponed;
        postponed = w->next;
        PMPI_Win_free(&w->handle);
        destroy(w);
    }
}

void perform_window_call(window_call *c)
{
    c->status = c->library(c);
    c->done = true;
    if (c->status != MPI_SUCCESS)
        return;
    if (c->kind == WIN_CREATE) {
        remember(c);
    } else if (c->kind == WIN_FREE) {
        take_off_list(c->window);
        destroy(c->window);
    } else if (c->kind == WIN_ATTACH) {
        c->window->attached++;
        c->window->regions_descend = (uintptr_t)c->base < (uintptr_t)c->window->latest_region;
        c->window->latest_region = c->base;
        c->window->latest_region_size = c->size;
    } else if (c->kind == WIN_DETACH) {
        c->window->detached++;
    }
}

bool creates(const window_call *c, int flavour)
{
    return c->kind == WIN_CREATE && c->flavour == flavour;
}

void refuse_window_call(window_call *c, int error)
{
    if (c->kind == WIN_CREATE)
        *c->handle = MPI_WIN_NULL;
    c->status = error;
    c->done = true;
}

int create_instead(const window_call *c)
{
    return PMPI_Win_create(c->base, c->size, c->disp_unit, c->info, c->comm, c->handle);
}

static int intercept(window_call *c)
{
    if (c->kind != WIN_CREATE) {
        c->window = c->handle ? find_window(*c->handle) : NULL;
        if (!c->window)
            return c->library(c);
    }
    if (c->kind == WIN_FREE)
        settle_debts(c->window);
    fault_show(FAMILY_window_call, c);
    if (!c->done)
        perform_window_call(c);
    return c->status;
}

#define WINDOW_CALL(name, parameters, fields, arguments)                                           \
    static int library_##name(const window_call *c)                                                \
    {                                                                                              \
        return PMPI_##name arguments;                                                              \
    }                                                                                              \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        return intercept(&(window_call){.library = library_##name, UNPARENTHESISED fields});       \
    }

#define CREATION(which)                                                                            \
    .kind = WIN_CREATE, .flavour = (which), .info = info, .comm = comm, .handle = win

WINDOW_CALL(Win_create,
            (void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win),
            (CREATION(MPI_WIN_FLAVOR_CREATE), .base = base, .size = size, .disp_unit = unit),
            (c->base, c->size, c->disp_unit, c->info, c->comm, c->handle))

WINDOW_CALL(Win_allocate,
            (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),
            (CREATION(MPI_WIN_FLAVOR_ALLOCATE), .pointer_out = base, .size = size,
             .disp_unit = unit),
            (c->size, c->disp_unit, c->info, c->comm, c->pointer_out, c->handle))

WINDOW_CALL(Win_allocate_shared,
            (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),
            (CREATION(MPI_WIN_FLAVOR_SHARED), .pointer_out = base, .size = size, .disp_unit = unit),
            (c->size, c->disp_unit, c->info, c->comm, c->pointer_out, c->handle))

WINDOW_CALL(Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win),
            (CREATION(MPI_WIN_FLAVOR_DYNAMIC), .disp_unit = 1), (c->info, c->comm, c->handle))

WINDOW_CALL(Win_free, (MPI_Win * win), (.kind = WIN_FREE, .handle = win), (c->handle))

WINDOW_CALL(Win_attach, (MPI_Win win, void *base, MPI_Aint size),
            (.kind = WIN_ATTACH, .handle = &win, .base = base, .size = size),
            (*c->handle, c->base, c->size))

WINDOW_CALL(Win_detach, (MPI_Win win, const void *base),
            (.kind = WIN_DETACH, .handle = &win, .base = (void *)base), (*c->handle, c->base))

WINDOW_CALL(Win_shared_query, (MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base),
            (.kind = WIN_SHARED_QUERY, .handle = &win, .rank = rank, .size_out = size,
             .disp_unit_out = unit, .pointer_out = base),
            (*c->handle, c->rank, c->size_out, c->disp_unit_out, c->pointer_out))

WINDOW_CALL(Win_get_attr, (MPI_Win win, int keyval, void *value, int *flag),
            (.kind = WIN_GET_ATTR, .handle = &win, .keyval = keyval, .pointer_out = value,
             .flag_out = flag),
            (*c->handle, c->keyval, c->pointer_out, c->flag_out))

WINDOW_CALL(Win_get_group, (MPI_Win win, MPI_Group *group),
            (.kind = WIN_GET_GROUP, .handle = &win, .group_out = group), (*c->handle, c->group_out))

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    window *w = find_window(win);
    if (w)
        w->has_attributes = true;
    return PMPI_Win_set_attr(win, keyval, value);
}
