#include "rma/hints.h"

#include "communicators/meeting.h"
#include "rma/window.h"
#include "runtime/api.h"

#include <stdio.h>
#include <string.h>

enum { ORDERINGS = 4 };
static const char *const orderings[ORDERINGS] = {"rar", "raw", "war", "waw"};

static void read_flag(const ref_info *info, const char *key, const char *yes, bool *flag)
{
    const char *value = ref_info_value(info, key);
    if (value)
        *flag = strcmp(value, yes) == 0;
}

static void read_ordering(const ref_info *info, unsigned *unordered)
{
    const char *value = ref_info_value(info, "accumulate_ordering");
    if (!value)
        return;
    unsigned missing = 0;
    for (unsigned i = 0; i < ORDERINGS; i++)
        if (!strstr(value, orderings[i]))
            missing |= 1U << i;
    if (missing != REF_NO_ORDERING || strcmp(value, "none") == 0)
        *unordered = missing;
}

void ref_hints_read(const ref_info *info, ref_window_hints *hints)
{
    if (!info)
        return;
    read_flag(info, "no_locks", "true", &hints->no_locks);
    read_flag(info, "accumulate_ops", "same_op", &hints->same_op);
    read_flag(info, "same_size", "true", &hints->same_size);
    read_flag(info, "same_disp_unit", "true", &hints->same_disp_unit);
    read_flag(info, "alloc_shared_noncontig", "true", &hints->noncontiguous);
    read_ordering(info, &hints->unordered);
}

REF_API(Win_set_info, MPI_Win handle, MPI_Info info_handle)
{
    REF_ENTER();
    ref_window *window;
    const ref_info *info;
    REF_TRY(ref_window_get(handle, &window));
    REF_TRY(ref_info_get(info_handle, &info));

    /* The hints that describe the memory were settled when the window was made. */
    ref_window_hints wanted = window->hints;
    ref_hints_read(info, &wanted);
    window->hints.no_locks = wanted.no_locks;
    window->hints.same_op = wanted.same_op;
    window->hints.unordered = wanted.unordered;
    window->set->no_locks &= wanted.no_locks;

    ref_meeting *meeting = ref_meeting_arrive(window->comm);
    ref_meeting_await(meeting);
    ref_meeting_leave(meeting);
    return MPI_SUCCESS;
}

static void write_flag(ref_info *info, const char *key, bool flag)
{
    ref_info_set(info, key, flag ? "true" : "false");
}

static void write_ordering(ref_info *info, unsigned unordered)
{
    char text[sizeof "rar,raw,war,waw"] = "none";
    int length = 0;
    for (unsigned i = 0; i < ORDERINGS; i++)
        if (!(unordered & 1U << i))
            length += sprintf(text + length, "%s%s", length ? "," : "", orderings[i]);
    ref_info_set(info, "accumulate_ordering", text);
}

REF_API(Win_get_info, MPI_Win handle, MPI_Info *info_used)
{
    REF_ENTER();
    ref_window *window;
    REF_TRY(ref_window_get(handle, &window));
    REF_NEED(info_used);

    const ref_window_hints *hints = &window->hints;
    ref_info *info = ref_info_copy(NULL);
    write_flag(info, "no_locks", hints->no_locks);
    write_ordering(info, hints->unordered);
    ref_info_set(info, "accumulate_ops", hints->same_op ? "same_op" : "same_op_no_op");
    ref_info_set(info, "mpi_accumulate_granularity", "0");
    write_flag(info, "same_size", hints->same_size);
    write_flag(info, "same_disp_unit", hints->same_disp_unit);
    if (window->set->flavor == MPI_WIN_FLAVOR_SHARED)
        write_flag(info, "alloc_shared_noncontig", hints->noncontiguous);
    *info_used = ref_info_publish(info);
    return MPI_SUCCESS;
}
