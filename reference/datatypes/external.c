#include "datatypes/external.h"

#include "datatypes/layout.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "external32 is taken to be reversed");

#ifdef __x86_64__
typedef __float128 quadruple;
#else
typedef long double quadruple;
#endif

static MPI_Aint entry_size(const ref_type *basic)
{
    MPI_Datatype handle = basic->object.handle;
    if (handle == MPI_LONG || handle == MPI_UNSIGNED_LONG)
        return 4;
    return handle == MPI_WCHAR ? 2 : basic->size;
}

MPI_Aint ref_external_size(const ref_type *type)
{
    MPI_Aint bytes = 0;
    for (size_t i = 0; i < type->piece_count; i++) {
        const ref_piece *piece = &type->pieces[i];
        bytes += piece->bytes / piece->basic->size * piece->repeat * entry_size(piece->basic);
    }
    return bytes;
}

static void reverse(void *to, const void *from, MPI_Aint bytes)
{
    for (MPI_Aint i = 0; i < bytes; i++)
        ((char *)to)[i] = ((const char *)from)[bytes - 1 - i];
}

static void convert_long_double(char *native, char *external, bool outwards)
{
    long double narrow;
    quadruple wide;
    if (outwards) {
        memcpy(&narrow, native, sizeof narrow);
        wide = narrow;
        reverse(external, &wide, sizeof wide);
    } else {
        reverse(&wide, external, sizeof wide);
        narrow = (long double)wide;
        memcpy(native, &narrow, sizeof narrow);
    }
}

void ref_external_convert(ref_buffer data, void *external, bool outwards)
{
    char *next = external;
    ref_run run;
    for (ref_cursor at = ref_cursor_start(data.type, data.count); ref_cursor_next(&at, &run);) {
        int parts = run.basic->group == REF_COMPLEX ? 2 : 1, arithmetic = run.basic->arithmetic;
        MPI_Aint size = run.basic->size / parts, outer_size = entry_size(run.basic) / parts;
        for (MPI_Aint done = 0; done < run.bytes; done += size, next += outer_size) {
            char *native = ref_address(data.base, run.offset + done);
            if (arithmetic == REF_LONG_DOUBLE || arithmetic == REF_LONG_DOUBLE_COMPLEX) {
                convert_long_double(native, next, outwards);
            } else if (outwards) {
                reverse(next, native, outer_size);
            } else {
                memset(native, arithmetic == REF_INT64 && *next & 0x80 ? 0xff : 0, (size_t)size);
                reverse(native, next, outer_size);
            }
        }
    }
}
