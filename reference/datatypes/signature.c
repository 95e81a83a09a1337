/* 3.3.1 Type matching rules. */
#include "datatypes/datatype.h"

#include <stdio.h>
#include <string.h>

static bool is_packed(const ref_type *type)
{
    return type->basic && type->basic->object.handle == MPI_PACKED;
}

static bool start_alike(const ref_type *first, MPI_Count first_count, const ref_type *second,
                        MPI_Count second_count)
{
    ref_cursor in_first = ref_cursor_start(first, first_count);
    ref_cursor in_second = ref_cursor_start(second, second_count);
    ref_run a = {0}, b = {0};
    /* Both are periodic, so they agree for ever once they have over both periods (Fine and Wilf).
     */
    for (MPI_Aint left = first->size + second->size; left > 0;) {
        if ((a.bytes == 0 && !ref_cursor_next(&in_first, &a)) ||
            (b.bytes == 0 && !ref_cursor_next(&in_second, &b)))
            break;
        if (a.basic != b.basic)
            return false;
        MPI_Aint common = a.bytes < b.bytes ? a.bytes : b.bytes;
        a.bytes -= common;
        b.bytes -= common;
        left -= common;
    }
    return true;
}

ref_signature_match ref_signatures_compare(const ref_type *sent, MPI_Count sent_count,
                                           const ref_type *received, MPI_Count received_count)
{
    bool surely_alike = sent == received || (sent->basic && sent->basic == received->basic) ||
                        is_packed(sent) || is_packed(received);
    if (!surely_alike && !start_alike(sent, sent_count, received, received_count))
        return REF_SIGNATURES_DIFFER;
    MPI_Count sent_bytes = sent_count * sent->size, room = received_count * received->size;
    if (sent_bytes == room)
        return REF_SIGNATURES_EQUAL;
    return sent_bytes < room ? REF_SIGNATURE_SHORTER : REF_SIGNATURE_LONGER;
}

static void describe_mixture(const ref_type *type, char *text, size_t size)
{
    enum { SHOWN = 3 };
    size_t piece = 0;
    for (int shown = 0; shown < SHOWN && piece < type->piece_count; shown++) {
        const ref_type *basic = type->pieces[piece].basic;
        MPI_Aint entries = 0;
        for (; piece < type->piece_count && type->pieces[piece].basic == basic; piece++)
            entries += type->pieces[piece].bytes / basic->size * type->pieces[piece].repeat;
        char factor[32] = "";
        if (entries > 1)
            snprintf(factor, sizeof factor, "%ld × ", entries);
        size_t used = strlen(text);
        snprintf(text + used, size - used, "%s%s%s", shown ? ", " : "", factor, basic->label);
    }
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s}", piece < type->piece_count ? ", ..." : "");
}

ref_signature_text ref_signature_describe(const ref_type *type, MPI_Count count)
{
    ref_signature_text result;
    if (type->size == 0) {
        snprintf(result.text, sizeof result.text, "no data");
    } else if (type->element) {
        snprintf(result.text, sizeof result.text, "%lld × %s",
                 count * (type->size / type->element->size), type->element->label);
    } else {
        snprintf(result.text, sizeof result.text, "%lld × {", count);
        describe_mixture(type, result.text, sizeof result.text);
    }
    return result;
}
