#include "objects/handle.h"

#include "runtime/api.h"

/* A handle is the slot's generation, its index + 1 and the kind. Predefined ones have no index. */
enum { KIND_SHIFT = 8, INDEX_SHIFT = 12, GENERATION_SHIFT = 40 };
enum { MOST_SLOTS = (1 << (GENERATION_SHIFT - INDEX_SHIFT)) - 1 };

typedef struct {
    uintptr_t handle; /* its latest */
    void *object;     /* NULL when closed or suspended */
    void *opened_for;
    ref_site made;
    size_t next_free;
} slot;

static slot *slots;
static size_t slot_count, capacity;
static size_t first_free; /* an index + 1, or 0 */

static const struct {
    const char *name, *null, *section;
    int error_class;
} kinds[] = {
    [REF_COMM] = {"communicator", "MPI_COMM_NULL", "7.4.3", MPI_ERR_COMM},
    [REF_GROUP] = {"group", "MPI_GROUP_NULL", "7.3.3", MPI_ERR_GROUP},
    [REF_WIN] = {"window", "MPI_WIN_NULL", "12.2.5", MPI_ERR_WIN},
    [REF_REQUEST] = {"request", "MPI_REQUEST_NULL", "3.7.3", MPI_ERR_REQUEST},
    [REF_MESSAGE] = {"message", "MPI_MESSAGE_NULL", "3.8.3", MPI_ERR_ARG},
    [REF_INFO] = {"info object", "MPI_INFO_NULL", "10", MPI_ERR_INFO},
    [REF_ERRHANDLER] = {"error handler", "MPI_ERRHANDLER_NULL", "9.3.5", MPI_ERR_ERRHANDLER},
    [REF_OP] = {"operation", "MPI_OP_NULL", "6.9.5", MPI_ERR_OP},
    [REF_DATATYPE] = {"datatype", "MPI_DATATYPE_NULL", "5.1.9", MPI_ERR_TYPE},
};

static ref_kind kind_of(uintptr_t handle)
{
    return (ref_kind)(handle >> KIND_SHIFT & 0xf);
}

static size_t index_of(const void *handle)
{
    return ((uintptr_t)handle >> INDEX_SHIFT & MOST_SLOTS) - 1;
}

static size_t take_slot(void)
{
    if (first_free) {
        size_t index = first_free - 1;
        first_free = slots[index].next_free;
        return index;
    }
    if (slot_count == MOST_SLOTS)
        ref_refuse("the program holds more than %d handles at once", MOST_SLOTS);
    if (slot_count == capacity) {
        capacity = 2 * capacity + 64;
        slots = ref_resize(slots, capacity, sizeof *slots);
    }
    slots[slot_count].handle = 0;
    return slot_count++;
}

void *ref_handle_open(ref_kind kind, void *object)
{
    size_t index = take_slot();
    slot *taken = &slots[index];
    uintptr_t generation = (taken->handle >> GENERATION_SHIFT) + 1;
    taken->handle =
        generation << GENERATION_SHIFT | (index + 1) << INDEX_SHIFT | (uintptr_t)kind << KIND_SHIFT;
    taken->object = taken->opened_for = object;
    taken->made = ref_self->call.site;
    return (void *)taken->handle;
}

void ref_handle_close(const void *handle)
{
    size_t index = index_of(handle);
    slots[index].object = slots[index].opened_for = NULL;
    slots[index].next_free = first_free;
    first_free = index + 1;
}

void ref_handle_suspend(const void *handle, bool suspended)
{
    slot *its = &slots[index_of(handle)];
    its->object = suspended ? NULL : its->opened_for;
}

void *ref_handle_object(const void *handle)
{
    size_t index = index_of(handle);
    return index < slot_count && slots[index].handle == (uintptr_t)handle ? slots[index].object
                                                                          : NULL;
}

void *ref_handle_find(ref_kind kind, const void *handle)
{
    void *object = ref_handle_object(handle);
    return object && kind_of((uintptr_t)handle) == kind &&
                   slots[index_of(handle)].made.rank == ref_self->index
               ? object
               : NULL;
}

int ref_handle_reject(ref_kind kind, const void *handle)
{
    const char *name = kinds[kind].name;
    int error_class = kinds[kind].error_class;
    uintptr_t bits = (uintptr_t)handle;
    size_t index = index_of(handle);
    if (bits == (uintptr_t)kind << KIND_SHIFT)
        return ref_raise(error_class, "2.5.1", "the %s is %s", name, kinds[kind].null);
    if (kind_of(bits) == kind && bits >> INDEX_SHIFT == 0)
        return ref_raise(error_class, kinds[kind].section, "a predefined %s is not allowed here",
                         name);
    if (kind_of(bits) != kind || index >= slot_count || bits > (slots[index].handle | 0xf00))
        return ref_raise(error_class, "2.5.1", "%p is not the handle of any %s", handle, name);
    if (bits == slots[index].handle && slots[index].object)
        return ref_raise(error_class, "2.5.1", "the %s belongs to rank %d", name,
                         slots[index].made.rank);
    return ref_raise(error_class, kinds[kind].section, "the %s has been freed", name);
}

void ref_handles_visit(void (*visit)(ref_kind kind, void *object, ref_site made))
{
    for (size_t i = 0; i < slot_count; i++)
        if (slots[i].object)
            visit(kind_of(slots[i].handle), slots[i].object, slots[i].made);
}

static void report_leak(ref_kind kind, void *object, ref_site made)
{
    (void)object;
    ref_warn_at(made, "leak", kinds[kind].section, "the %s made here is never freed",
                kinds[kind].name);
}

void ref_handles_report_leaks(void)
{
    ref_handles_visit(report_leak);
}

const char *ref_kind_name(ref_kind kind)
{
    return kinds[kind].name;
}

/* 19.3.4. A predefined handle is its own number, and the slots' numbers follow. */
enum { FIRST_SLOT_NUMBER = 1 << INDEX_SHIFT };

static void *handle_numbered(MPI_Fint number)
{
    size_t index = (size_t)number - FIRST_SLOT_NUMBER;
    return (void *)(index < slot_count ? slots[index].handle : (uintptr_t)number);
}

#define CONVERSIONS(Kind, Handle)                                                                  \
    REF_API(Kind##_c2f, Handle handle)                                                             \
    {                                                                                              \
        uintptr_t bits = (uintptr_t)handle;                                                        \
        return (MPI_Fint)(bits < FIRST_SLOT_NUMBER ? bits : FIRST_SLOT_NUMBER + index_of(handle)); \
    }                                                                                              \
    Handle MPI_##Kind##_f2c(MPI_Fint number) __attribute__((weak, alias("PMPI_" #Kind "_f2c")));   \
    Handle PMPI_##Kind##_f2c(MPI_Fint number)                                                      \
    {                                                                                              \
        return handle_numbered(number);                                                            \
    }

CONVERSIONS(Comm, MPI_Comm)
CONVERSIONS(Type, MPI_Datatype)
CONVERSIONS(Errhandler, MPI_Errhandler)
CONVERSIONS(Group, MPI_Group)
CONVERSIONS(Info, MPI_Info)
CONVERSIONS(Message, MPI_Message)
CONVERSIONS(Op, MPI_Op)
CONVERSIONS(Request, MPI_Request)
CONVERSIONS(Win, MPI_Win)
