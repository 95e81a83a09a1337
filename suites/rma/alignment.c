/* Since MPI-4.0, memory from the library is aligned for every predefined datatype. */
#include "fencepost.h"

typedef enum { ALLOC_MEM, ALLOCATE, NONCONTIGUOUS, CONTIGUOUS, SOURCES } source;

static bool follows_previous_segment(MPI_Win win, int rank, const char *base)
{
    char *previous;
    MPI_Aint bytes;
    FP_CALL(MPI_Win_shared_query(win, rank - 1, &bytes, &(int){0}, &previous));
    return previous + bytes == base;
}

static void check_alignment(fp_case *t, int wanted, bool is_hinted)
{
    static const char *const names[SOURCES] = {"alloc_mem", "allocate", "shared_noncontig",
                                               "shared"};
    if (!fp_has_version(t, 40, "the promise of alignment"))
        return;
    source from = (source)fp_enumerate_name(t, "source", names, SOURCES);
    fp_flavour flavour = fp_use_flavour(t, from > ALLOCATE ? FP_SHARED : FP_ALLOCATED);
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm) || !fp_has_flavour(t, flavour, comm))
        return;
    int step = fp_choose_flag(t, "round_sizes", 2) ? wanted : 1, most_steps = step > 1 ? 4 : 200;
    MPI_Aint bytes = (MPI_Aint)(fp_draw_between(t, 1, most_steps) + comm.rank % 3) * step;
    int first = from > ALLOCATE && comm.size > 1 && fp_choose_flag(t, "first_is_empty", 2);
    FP_DESCRIBE(t, "%s, %ld bytes or up to %d more, from rank %d on", names[from], (long)bytes,
                2 * step, first);
    bytes = comm.rank < first ? 0 : bytes;
    MPI_Info info;
    FP_CALL(MPI_Info_create(&info));
    if (is_hinted)
        FP_CALL(MPI_Info_set(info, "mpi_minimum_memory_alignment", fp_format(t, "%d", wanted)));
    if (from == NONCONTIGUOUS)
        FP_CALL(MPI_Info_set(info, "alloc_shared_noncontig", "true"));
    void *base = NULL;
    MPI_Win win = MPI_WIN_NULL;

    if (from == ALLOC_MEM)
        FP_CALL(MPI_Alloc_mem(bytes, info, &base));
    else if (from == ALLOCATE)
        FP_CALL(MPI_Win_allocate(bytes, 1, info, comm.handle, &base, &win));
    else
        FP_CALL(MPI_Win_allocate_shared(bytes, 1, info, comm.handle, &base, &win));

    /* Of contiguous segments only the first is aligned, and a library may ignore the other hint. */
    int excess = (int)((uintptr_t)base % (uintptr_t)wanted);
    if (from <= ALLOCATE || comm.rank == first ||
        (from == NONCONTIGUOUS && comm.rank > first &&
         (is_hinted || !follows_previous_segment(win, comm.rank, base))))
        FP_CHECK(t, excess == 0, "the memory starts %d bytes after a multiple of %d", excess,
                 wanted);
    if (from == ALLOC_MEM)
        FP_CALL(MPI_Free_mem(base));
    else
        FP_CALL(MPI_Win_free(&win));
    FP_CALL(MPI_Info_free(&info));
}

FP_TEST(alignment, suits_every_type, "9.2", .cases = 128)
{
    check_alignment(t, _Alignof(long double), false);
}

FP_TEST(alignment, follows_hint, "9.2", .cases = 24, .advisory = true)
{
    check_alignment(t, 1 << fp_choose_int(t, "power", 5, 12), true);
}
