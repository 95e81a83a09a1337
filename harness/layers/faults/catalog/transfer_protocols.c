/* Operations that go wrong on the path that the library takes for some of their sizes. */
#include "../operands.h"
#include "../pending.h"
#include "two_steps.h"

#include <string.h>

#define AREA "data"

FAULT(operation, inline_put_is_cut_where_its_ring_wraps, 108, "12.3.1",
      "A remote put of 41 to 220 bytes sends zeros from byte 40 on if its place in the epoch "
      "is a multiple of 64")
{
    enum { SLOTS = 64, BEFORE_WRAP = 40, INLINE_LIMIT = 220 };
    if (c->kind != PUT || c->window->operations % SLOTS != SLOTS - 1)
        return;
    MPI_Aint bytes = bytes_of(c->origin);
    if (fires(is_remote(c) && is_array(c) && bytes > BEFORE_WRAP && bytes <= INLINE_LIMIT)) {
        c->origin = snapshot_of(c->origin);
        memset(byte_at(c->origin, BEFORE_WRAP), 0, bytes - BEFORE_WRAP);
    }
}

FAULT(operation, fragment_smaller_than_block_is_never_stored, 111, "12.3.2",
      "A remote get hangs if its buffer is a vector with gaps whose blocks exceed 8 KiB")
{
    if (fires(c->kind == GET && is_remote(c) && bytes_of(c->result) > 16 * KIB &&
              strided_shape(c->result).length * element_size(c->result) > 8 * KIB))
        hang();
}

FAULT(operation, reply_beyond_inline_size_is_not_sent, 113, "12.3.4",
      "On a created window, a remote get-accumulate that computes on 257 bytes to 4 KiB updates, "
      "but fetches nothing")
{
    if (fires(c->window->flavour == MPI_WIN_FLAVOR_CREATE && c->kind == GET_ACCUMULATE &&
              is_remote(c) && is_array(c) && computes(c) && bytes_of(c->target) > 256 &&
              bytes_of(c->target) <= 4 * KIB))
        c->result = blank_like(c->result);
}

FAULT(operation, short_get_into_window_memory_has_no_reply, 114, "12.3.2",
      "A remote get of up to 4 KiB stores nothing if its buffer is memory of a window")
{
    if (fires(c->kind == GET && is_remote(c) && is_array(c) && bytes_of(c->target) <= 4 * KIB &&
              is_in_a_window(c->result.base)))
        c->result = blank_like(c->result);
}

FAULT(operation, buffered_put_is_sent_from_its_header, 115, "12.3.5",
      "On a created window, a remote MPI_Rput of 257 bytes to 1 KiB sends 16 zeros before its "
      "data, and loses the end")
{
    enum { HEADER = 16 };
    if (!fires(c->request && c->window->flavour == MPI_WIN_FLAVOR_CREATE && c->kind == PUT &&
               is_remote(c) && is_array(c) && bytes_of(c->target) > 256 &&
               bytes_of(c->target) <= KIB))
        return;
    unsigned char *staged = scratch(HEADER + bytes_of(c->origin));
    memcpy(staged + HEADER, c->origin.base, bytes_of(c->origin));
    c->origin.base = staged;
}

FAULT(operation, get_misses_element_that_opens_page, 116, "12.3.2",
      "A remote get of several elements loses the last if that begins a 4 KiB page of the window")
{
    enum { PAGE = 4 * KIB };
    if (fires(c->kind == GET && is_remote(c) && c->target.count > 1 && is_array(c) &&
              window_has(c, 0, bytes_of(c->target)) &&
              (target_offset(c) + bytes_of(c->target) - element_size(c->target)) % PAGE == 0))
        shorten(c, c->target.count - 1);
}

FAULT(operation, packed_put_loses_rest_of_split_element, 118, "12.3.1",
      "A remote put of 16-byte elements from an origin with gaps zeroes the second half of the "
      "element that its first 8168-byte fragment splits")
{
    enum { FRAGMENT = 8168, ELEMENT = 16 };
    if (!fires(c->kind == PUT && is_remote(c) && has_data(c->origin) &&
               bytes_of(c->origin) > FRAGMENT && has_gaps(c->origin) &&
               element_size(c->origin) == ELEMENT))
        return;
    c->origin = flat_copy(c->origin);
    memset(byte_at(c->origin, FRAGMENT), 0, ELEMENT - FRAGMENT % ELEMENT);
}

FAULT(operation, ragged_get_fills_last_word, 120, "12.3.2",
      "A remote get of over 64 bytes that ends inside a 4-byte word overwrites the word's rest")
{
    if (c->kind != GET || !is_remote(c) || !is_array(c))
        return;
    MPI_Aint bytes = bytes_of(c->target), rounded = (bytes + 3) / 4 * 4;
    if (fires(bytes > 64 && rounded > bytes && first_address(c->result) % 4 == 0 &&
              window_has(c, 0, rounded))) {
        retype(c, MPI_BYTE, 1);
        c->result.count = c->target.count = (int)rounded;
    }
}

FAULT(operation, long_exchange_writes_before_it_reads, 141, "12.3.4",
      "A remote get-accumulate with MPI_REPLACE of an array of 16 KiB or more fetches the values "
      "that it has just written")
{
    if (!fires(c->kind == GET_ACCUMULATE && c->op == MPI_REPLACE && is_remote(c) &&
               bytes_of(c->target) >= 16 * KIB && is_array(c) && !c->window->ordering[0]))
        return;
    c->origin = snapshot_of(c->origin); /* a request won't cover the update */
    update_only(c, MPI_REPLACE);
    c->op = MPI_NO_OP;
    perform_operation(c);
}

FAULT(operation, long_get_into_unaligned_buffer_loses_head, 153, "12.3.2",
      "A get of 64 KiB or more of bytes from another rank doesn't store those that lie before the "
      "buffer's first 4-byte boundary")
{
    MPI_Aint head = (MPI_Aint)(-(uintptr_t)c->result.base % 4);
    if (!fires(c->kind == GET && head > 0 && is_remote(c) && c->target.count >= 64 * KIB &&
               is_array(c) && element_size(c->target) == 1))
        return;
    int rest = c->target.count - (int)head;
    c->result = part_of(c->result, head, rest);
    PMPI_Type_create_hindexed(1, &rest, &head, c->result.type, &c->target.type);
    c->target.count = 1;
    perform_with_new_target(c);
}

FAULT(operation, scattered_put_spoils_element_split_by_fragment, 157, "12.3.1",
      "A put of 8-byte elements into a target with gaps zeroes the second half of each element "
      "that a boundary between fragments of 8164 bytes splits")
{
    enum { FRAGMENT = 8164, ELEMENT = 8 };
    if (!fires(c->kind == PUT && is_remote(c) && is_predefined(c->origin) &&
               bytes_of(c->origin) > FRAGMENT && element_size(c->origin) == ELEMENT &&
               has_gaps(c->target)))
        return;
    unsigned char *bytes = packed(c->origin);
    for (MPI_Aint at = FRAGMENT; at < bytes_of(c->origin); at += FRAGMENT)
        if (at % ELEMENT != 0)
            memset(bytes + at, 0, ELEMENT - at % ELEMENT);
    send_instead(c, bytes);
}

/* Leaves `lost` elements of a predefined result as they are, from element `first` on. */
static void perform_with_hole_in_result(operation *c, int first, int lost)
{
    data pieces[] = {part_of(c->result, 0, first), blank_like(part_of(c->result, first, lost)),
                     part_of(c->result, first + lost, c->result.count - first - lost)};
    int lengths[3], blocks = 0;
    MPI_Aint places[3];
    for (int i = 0; i < 3; i++) {
        if (pieces[i].count == 0)
            continue;
        lengths[blocks] = pieces[i].count;
        places[blocks++] = (MPI_Aint)pieces[i].base - (MPI_Aint)c->result.base;
    }
    PMPI_Type_create_hindexed(blocks, lengths, places, pieces[0].type, &c->result.type);
    PMPI_Type_commit(&c->result.type);
    c->result.count = 1;
    perform_operation(c);
    PMPI_Type_free(&c->result.type);
}

FAULT(operation, get_of_vectors_resumes_at_next_item, 157, "12.3.2",
      "A get of several vectors whose 64th block lies inside one of them skips the rest of that "
      "vector")
{
    enum { LISTED = 64 };
    if (c->kind != GET || !is_remote(c) || c->target.count < 2 || !is_predefined(c->result) ||
        bytes_of(c->result) != bytes_of(c->target))
        return;
    vector_shape v = strided_shape(part_of(c->target, 0, 1));
    if (fires(v.blocks > 0 && (MPI_Aint)v.blocks * c->target.count > LISTED &&
              LISTED % v.blocks != 0 && basic_of(c->target) == c->result.type))
        perform_with_hole_in_result(c, LISTED * v.length,
                                    (v.blocks - LISTED % v.blocks) * v.length);
}

FAULT(operation, full_segment_list_abandons_rest_of_vector, 169, "12.3.1",
      "A put into several vectors, with over 64 blocks in all, loses the rest of the vector in "
      "which the 64th block lies")
{
    enum { SEGMENTS = 64 };
    if (c->kind != PUT || c->target.count < 2)
        return;
    vector_shape v = strided_shape(part_of(c->target, 0, 1));
    MPI_Aint total = (MPI_Aint)v.blocks * c->target.count;
    if (!fires(total > SEGMENTS && SEGMENTS % v.blocks != 0 &&
               bytes_of(c->origin) == bytes_of(c->target) &&
               basic_of(c->origin) == basic_of(c->target)))
        return;
    MPI_Aint element = element_size(c->target), extent = layout_of(c->target).extent;
    MPI_Aint block = v.length * element, *starts = scratch(total * sizeof *starts);
    int lost = v.blocks - SEGMENTS % v.blocks, kept = 0;
    for (MPI_Aint i = 0; i < total; i++)
        if (i < SEGMENTS || i >= SEGMENTS + lost)
            starts[kept++] = i / v.blocks * extent + i % v.blocks * v.stride * element;
    c->origin = flat_copy(c->origin);
    memmove(byte_at(c->origin, SEGMENTS * block), byte_at(c->origin, (SEGMENTS + lost) * block),
            (kept - SEGMENTS) * block);
    c->origin.count = kept * v.length;
    c->target.count = 1;
    PMPI_Type_create_hindexed_block(kept, v.length, starts, c->origin.type, &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, segmented_get_of_double_complex_fails, 177, "12.3.2",
      "A get of over 16 KiB of double complex fails, since its segments don't hold whole elements")
{
    if (fires(c->kind == GET && is_remote(c) && is_plain(c->target, MPI_C_DOUBLE_COMPLEX) &&
              has_data(c->result) && bytes_of(c->result) == bytes_of(c->target) &&
              bytes_of(c->target) > 16 * KIB))
        refuse_and_raise(c, MPI_ERR_INTERN);
}

FAULT(operation, fragment_that_splits_a_block_end_makes_get_skip_a_gap, 181, "12.3.2",
      "If a get's first fragment of 8252 bytes ends inside the last element of a block of its "
      "vector, all later blocks land one gap too early")
{
    enum { FRAGMENT = 8252 };
    if (c->kind != GET || !is_remote(c) || !has_data(c->result) || bytes_of(c->result) <= FRAGMENT)
        return;
    vector_shape v = strided_shape(c->result);
    if (v.blocks == 0)
        return;
    int element = (int)element_size(c->result), begun = FRAGMENT / element + 1;
    if (!fires(FRAGMENT % element != 0 && begun % v.length == 0 && begun / v.length < v.blocks &&
               is_compact(c->result) && span_of(c->result) <= 256 * MIB))
        return;
    int *places = scratch(v.blocks * sizeof *places);
    for (int i = 0; i < v.blocks; i++)
        places[i] = i * v.stride - (i < begun / v.length ? 0 : v.stride - v.length);
    PMPI_Type_create_indexed_block(v.blocks, v.length, places, basic_of(c->result),
                                   &c->result.type);
    PMPI_Type_commit(&c->result.type);
    c->result.count = 1;
    perform_operation(c);
    PMPI_Type_free(&c->result.type);
}

/* Whether it is a put or a get, as asked, with another rank, and as long on both sides. */
static bool is_whole_remote(const operation *c, operation_kind kind)
{
    return c->kind == kind && is_remote(c) && has_data(c->target) &&
           bytes_of(kind == GET ? c->result : c->origin) == bytes_of(c->target);
}

FAULT(operation, get_rounds_odd_blocks_up_to_words, 185, "12.3.2",
      "A get into a vector whose blocks are over 16 bytes and no multiple of 4 also overwrites the "
      "gaps up to the next multiple")
{
    if (!is_whole_remote(c, GET))
        return;
    vector_shape v = strided_shape(c->result);
    MPI_Aint element = v.blocks ? element_size(c->result) : 0;
    MPI_Aint block = v.length * element, stride = v.stride * element, extra = -block & 3;
    if (fires(block > 16 && extra > 0 && block + extra <= stride))
        for (int i = 0; i < v.blocks - 1; i++) /* the last has no gap after it */
            memset(byte_at(c->result, i * stride + block), 0xdb, extra);
}

FAULT(operation, put_resumes_uneven_indexed_block_at_its_start, 185, "12.3.1",
      "When the first 8 KiB of a put from an indexed type end inside a block that is not as long "
      "as the first, packing resumes from that block's start")
{
    enum { FRAGMENT = 8 * KIB };
    if (!is_whole_remote(c, PUT) || bytes_of(c->origin) <= FRAGMENT ||
        combiner_of(c->origin) != MPI_COMBINER_INDEXED || depth_of(c->origin) != 1 ||
        element_size(c->origin) == 0)
        return;
    const int *lengths = recipe_of(c->origin).integers + 1;
    MPI_Aint element = element_size(c->origin), sent = FRAGMENT % layout_of(c->origin).size;
    int i = 0;
    while (sent >= lengths[i] * element)
        sent -= lengths[i++] * element;
    if (!fires(sent > 0 && lengths[i] != lengths[0]))
        return;
    c->origin = flat_copy(c->origin);
    memmove(byte_at(c->origin, FRAGMENT), byte_at(c->origin, FRAGMENT - sent),
            lengths[i] * element - sent);
}

FAULT(operation, rput_to_many_blocks_completes_before_the_last, 185, "12.3.5",
      "The request of an MPI_Rput from an array to a vector of more than 64 blocks completes "
      "before the last block has been read from the origin")
{
    if (!c->request || !is_whole_remote(c, PUT) || !is_passive(c->window))
        return;
    vector_shape v = strided_shape(c->target);
    if (!fires(v.blocks > 64 && is_plain(c->origin, basic_of(c->target))))
        return;
    int early = (v.blocks - 1) * v.length;
    MPI_Aint place = element_size(c->target) * v.stride * (v.blocks - 1);
    operation last = *c;
    last.request = NULL;
    last.origin = part_of(c->origin, early, v.length);
    PMPI_Type_create_hindexed(1, &v.length, &place, c->origin.type, &last.target.type);
    PMPI_Type_commit(&last.target.type);
    hold(&last);
    PMPI_Type_free(&last.target.type);
    c->origin.count = early;
    PMPI_Type_vector(v.blocks - 1, v.length, v.stride, c->origin.type, &c->target.type);
    perform_with_new_target(c);
}

FAULT(operation, small_rput_reads_its_buffer_after_completion, 189, "12.3.5",
      "A remote MPI_Rput of up to 256 bytes is complete at once, but reads its buffer only at the "
      "next flush or unlock")
{
    if (fires(c->kind == PUT && c->request && is_remote(c) && is_passive(c->window) &&
              is_array(c) && bytes_of(c->origin) <= 256))
        hold(c);
}
