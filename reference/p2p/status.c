/* 3.2.5 Return status, 5.1.11 and 13.3: what a status holds. */
#include "datatypes/datatype.h"
#include "runtime/api.h"

static int check_status(const MPI_Status *status)
{
    REF_REQUIRE(status && status != MPI_STATUS_IGNORE, MPI_ERR_ARG, "3.2.6", "there is no status");
    return MPI_SUCCESS;
}

static MPI_Count instances_in(MPI_Count bytes, const ref_type *type)
{
    if (type->size == 0)
        return bytes == 0 ? 0 : MPI_UNDEFINED;
    return bytes % type->size == 0 ? bytes / type->size : MPI_UNDEFINED;
}

static MPI_Count entries_in(MPI_Count bytes, const ref_type *type)
{
    if (type->size == 0)
        return instances_in(bytes, type);
    MPI_Count entries = bytes / type->size * type->entries;
    bytes %= type->size;
    for (const ref_piece *piece = type->pieces; bytes > 0; piece++) {
        MPI_Count all = piece->bytes * piece->repeat, part = all < bytes ? all : bytes;
        if (part % piece->basic->size != 0)
            return MPI_UNDEFINED;
        entries += part / piece->basic->size;
        bytes -= part;
    }
    return entries;
}

static MPI_Count bytes_of(MPI_Count entries, const ref_type *type)
{
    if (type->size == 0)
        return 0;
    MPI_Count bytes = entries / type->entries * type->size;
    entries %= type->entries;
    for (const ref_piece *piece = type->pieces; entries > 0; piece++) {
        MPI_Count all = piece->bytes / piece->basic->size * piece->repeat;
        MPI_Count part = all < entries ? all : entries;
        bytes += part * piece->basic->size;
        entries -= part;
    }
    return bytes;
}

#define REF_FORMS "p2p/status_forms.h"
#include "runtime/both_forms.h"

REF_SYNONYM(Get_elements_x, Get_elements_c);
REF_SYNONYM(Status_set_elements_x, Status_set_elements_c);

#define FIELD(getter, setter, field)                                                               \
    REF_API(getter, const MPI_Status *status, int *value)                                          \
    {                                                                                              \
        REF_ENTER();                                                                               \
        REF_TRY(check_status(status));                                                             \
        REF_NEED(value);                                                                           \
        *value = status->field;                                                                    \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    REF_API(setter, MPI_Status *status, int value)                                                 \
    {                                                                                              \
        REF_ENTER();                                                                               \
        REF_TRY(check_status(status));                                                             \
        status->field = value;                                                                     \
        return MPI_SUCCESS;                                                                        \
    }

FIELD(Status_get_source, Status_set_source, MPI_SOURCE)
FIELD(Status_get_tag, Status_set_tag, MPI_TAG)
FIELD(Status_get_error, Status_set_error, MPI_ERROR)
FIELD(Test_cancelled, Status_set_cancelled, fencepost_cancelled)
