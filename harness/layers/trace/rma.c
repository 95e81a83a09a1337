/* Windows, their operations and their synchronisation. */
#include "recorder.h"

#define AT_TARGET(COUNT) int rank, MPI_Aint disp, COUNT target_count, MPI_Datatype target_type
#define TARGET rank, disp, target_count, target_type
#define MOVED (rank == MPI_PROC_NULL ? 0 : trace_bytes(target_count, target_type))

#define OPERATION(name, requested, parameters, arguments)                                          \
    TRACED(name, (UNPARENTHESISED parameters, MPI_Win win), (UNPARENTHESISED arguments, win),      \
           rank, MOVED)                                                                            \
    TRACED(requested, (UNPARENTHESISED parameters, MPI_Win win, MPI_Request * request),            \
           (UNPARENTHESISED arguments, win, request), rank, MOVED)

#define ALLOCATION(name, UNIT)                                                                     \
    TRACED(name,                                                                                   \
           (MPI_Aint size, UNIT unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),     \
           (size, unit, info, comm, base, win), NO_TARGET, size)

#define COUNTED_CALLS(suffix, COUNT, UNIT)                                                         \
    OPERATION(Put##suffix, Rput##suffix,                                                           \
              (const void *from, COUNT count, MPI_Datatype type, AT_TARGET(COUNT)),                \
              (from, count, type, TARGET))                                                         \
    OPERATION(Get##suffix, Rget##suffix,                                                           \
              (void *into, COUNT count, MPI_Datatype type, AT_TARGET(COUNT)),                      \
              (into, count, type, TARGET))                                                         \
    OPERATION(Accumulate##suffix, Raccumulate##suffix,                                             \
              (const void *from, COUNT count, MPI_Datatype type, AT_TARGET(COUNT), MPI_Op op),     \
              (from, count, type, TARGET, op))                                                     \
    OPERATION(Get_accumulate##suffix, Rget_accumulate##suffix,                                     \
              (const void *from, COUNT count, MPI_Datatype type, void *into, COUNT result_count,   \
               MPI_Datatype result_type, AT_TARGET(COUNT), MPI_Op op),                             \
              (from, count, type, into, result_count, result_type, TARGET, op))                    \
    TRACED(Win_create##suffix,                                                                     \
           (void *base, MPI_Aint size, UNIT unit, MPI_Info info, MPI_Comm comm, MPI_Win *win),     \
           (base, size, unit, info, comm, win), NO_TARGET, size)                                   \
    ALLOCATION(Win_allocate##suffix, UNIT)                                                         \
    ALLOCATION(Win_allocate_shared##suffix, UNIT)

COUNTED_CALLS(, int, int)
#if MPI_VERSION >= 4
COUNTED_CALLS(_c, MPI_Count, MPI_Aint)
#endif

#define ONE_ELEMENT trace_bytes(rank != MPI_PROC_NULL, type)
TRACED(Fetch_and_op,
       (const void *from, void *into, MPI_Datatype type, int rank, MPI_Aint disp, MPI_Op op,
        MPI_Win win),
       (from, into, type, rank, disp, op, win), rank, ONE_ELEMENT)
TRACED(Compare_and_swap,
       (const void *from, const void *compare, void *into, MPI_Datatype type, int rank,
        MPI_Aint disp, MPI_Win win),
       (from, compare, into, type, rank, disp, win), rank, ONE_ELEMENT)

TIMED(Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win), (info, comm, win))
TRACED(Win_attach, (MPI_Win win, void *base, MPI_Aint size), (win, base, size), NO_TARGET, size)
TIMED(Win_detach, (MPI_Win win, const void *base), (win, base))
TIMED(Win_free, (MPI_Win * win), (win))
TRACED(Alloc_mem, (MPI_Aint size, MPI_Info info, void *base), (size, info, base), NO_TARGET, size)
TIMED(Free_mem, (void *base), (base))

#define ON_WINDOW(name) TIMED(name, (MPI_Win win), (win))
#define ON_RANK(name) TRACED(name, (int rank, MPI_Win win), (rank, win), rank, 0)

TIMED(Win_fence, (int assertion, MPI_Win win), (assertion, win))
TIMED(Win_post, (MPI_Group group, int assertion, MPI_Win win), (group, assertion, win))
TIMED(Win_start, (MPI_Group group, int assertion, MPI_Win win), (group, assertion, win))
ON_WINDOW(Win_complete)
ON_WINDOW(Win_wait)
TIMED(Win_test, (MPI_Win win, int *flag), (win, flag))
TRACED(Win_lock, (int type, int rank, int assertion, MPI_Win win), (type, rank, assertion, win),
       rank, 0)
ON_RANK(Win_unlock)
TIMED(Win_lock_all, (int assertion, MPI_Win win), (assertion, win))
ON_WINDOW(Win_unlock_all)
ON_RANK(Win_flush)
ON_WINDOW(Win_flush_all)
ON_RANK(Win_flush_local)
ON_WINDOW(Win_flush_local_all)
ON_WINDOW(Win_sync)
