#include "memory.h"

#include "../driver/files.h"
#include "transcript.h"

#include <stdlib.h>
#include <string.h>

enum { POISON = 0xc9, WIDEST_ELEMENT = 32, NEARBY = 1 << 26 };

static fp_piece *pieces;
static int pieces_made;

fp_piece *fp_add_piece(const void *start, size_t bytes, const char *name, const char *home,
                       MPI_Datatype basic)
{
    fp_piece *piece = malloc(sizeof *piece);
    unsigned char *snapshot = malloc(bytes + 1);
    if (!piece || !snapshot)
        fp_abort("out of memory for a transcript");
    *piece = (fp_piece){.next = pieces,
                        .number = pieces_made++,
                        .start = (unsigned char *)start,
                        .snapshot = bytes ? memcpy(snapshot, start, bytes) : snapshot,
                        .bytes = bytes,
                        .basic = basic,
                        .window = MPI_WIN_NULL,
                        .is_passing = strcmp(home, "passing") == 0};
    char type[MPI_MAX_OBJECT_NAME] = "";
    int length;
    if (basic != MPI_DATATYPE_NULL)
        PMPI_Type_get_name(basic, type, &length);
    fprintf(fp_transcript,
            "{\"event\": \"piece\", \"piece\": %d, \"bytes\": %zu, \"home\": \"%s\", "
            "\"basic\": \"%s\", \"name\": ",
            piece->number, bytes, home, type);
    fp_write_json_text(fp_transcript, name);
    fputs("}\n", fp_transcript);
    return pieces = piece;
}

fp_piece *fp_find_piece(const void *start, size_t bytes)
{
    uintptr_t first = (uintptr_t)start;
    fp_piece *piece = pieces;
    while (piece && (first < (uintptr_t)piece->start ||
                     first + bytes > (uintptr_t)piece->start + piece->bytes))
        piece = piece->next;
    return piece;
}

fp_piece *fp_latest_piece(void)
{
    return pieces;
}

void fp_forget_piece(fp_piece *piece)
{
    fp_piece **place = &pieces;
    while (*place && *place != piece)
        place = &(*place)->next;
    if (!*place)
        return;
    *place = piece->next;
    free(piece->snapshot);
    free(piece);
}

void fp_forget_pieces_of(MPI_Win window)
{
    for (fp_piece *piece = pieces, *next; piece; piece = next) {
        next = piece->next;
        if (piece->window == window)
            fp_forget_piece(piece);
    }
}

void fp_forget_all_pieces(void)
{
    for (fp_piece *piece = pieces, *next; piece; piece = next) {
        next = piece->next;
        fp_forget_piece(piece);
    }
    pieces_made = 0;
}

void fp_poison(fp_piece *piece)
{
    if (piece->bytes > 0)
        memset(piece->start, POISON, piece->bytes);
    memset(piece->snapshot, POISON, piece->bytes);
}

void fp_write_place(const fp_piece *piece, const void *pointer)
{
    fprintf(fp_transcript, "\"piece\": %d, \"offset\": %ld", piece->number,
            (long)((intptr_t)pointer - (intptr_t)piece->start));
}

void fp_begin_store(fp_piece *piece, const void *start, size_t bytes)
{
    /* A store may change only some bytes of an element, so those around it are given too. */
    size_t offset = (size_t)((const unsigned char *)start - piece->start);
    size_t from = offset / WIDEST_ELEMENT * WIDEST_ELEMENT, to = offset + bytes + WIDEST_ELEMENT;
    fputs("{\"event\": \"store\", ", fp_transcript);
    fp_write_place(piece, start);
    fprintf(fp_transcript, ", \"bytes\": %zu, \"hex_offset\": %zu, \"hex\": \"", bytes, from);
    for (size_t at = from; at < to && at < piece->bytes; at++) {
        fputc("0123456789abcdef"[piece->start[at] >> 4], fp_transcript);
        fputc("0123456789abcdef"[piece->start[at] & 15], fp_transcript);
    }
    fputc('"', fp_transcript);
    if (bytes > 0)
        memcpy(piece->snapshot + offset, start, bytes);
}

static void write_changes(fp_piece *piece)
{
    for (size_t at = 0; at < piece->bytes; at++) {
        if (piece->start[at] == piece->snapshot[at])
            continue;
        size_t last = at;
        for (size_t next = at; next < piece->bytes && next <= last + sizeof(int); next++)
            last = piece->start[next] != piece->snapshot[next] ? next : last;
        fp_begin_store(piece, piece->start + at, last + 1 - at);
        fputs("}\n", fp_transcript);
    }
}

void fp_write_stores(void)
{
    for (fp_piece *piece = pieces; piece; piece = piece->next) {
        if (piece->bytes == 0 || piece->is_overwritten ||
            memcmp(piece->start, piece->snapshot, piece->bytes) == 0)
            continue;
        if (piece->is_passing)
            piece->is_overwritten = true;
        else
            write_changes(piece);
    }
}

void fp_take_snapshots(void)
{
    for (fp_piece *piece = pieces; piece; piece = piece->next)
        if (piece->bytes > 0 && !piece->is_overwritten)
            memcpy(piece->snapshot, piece->start, piece->bytes);
}

bool fp_write_address(MPI_Aint address)
{
    const fp_piece *holder = NULL;
    size_t place = 0;
    MPI_Aint distance = NEARBY;
    for (const fp_piece *piece = pieces; piece; piece = piece->next) {
        for (size_t at = 0; piece->basic == MPI_AINT && at < piece->bytes; at += sizeof address) {
            MPI_Aint known;
            memcpy(&known, piece->snapshot + at, sizeof known);
            /* Data mostly lies above the address that it is counted from. */
            MPI_Aint cost = address >= known ? address - known : 16 * (known - address);
            if (known > NEARBY && cost < (distance >= 0 ? distance : -16 * distance)) {
                holder = piece;
                place = at;
                distance = address - known;
            }
        }
    }
    if (!holder)
        return false;
    fputc('{', fp_transcript);
    fp_write_place(holder, holder->start + place);
    fprintf(fp_transcript, ", \"plus\": %ld}", (long)distance);
    return true;
}
