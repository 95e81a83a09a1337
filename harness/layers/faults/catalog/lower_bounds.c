/* Operations that take a gapless type to begin at its lower bound, not at its first byte. */
#include "../operands.h"

#include <stdlib.h>

#define AREA "data"

static void perform_at_lower_bound(operation *c)
{
    layout item = layout_of(c->target);
    MPI_Aint shift = item.lb - item.true_lb;
    PMPI_Type_create_hindexed(1, &c->target.count, &shift, c->target.type, &c->target.type);
    c->target.count = 1;
    perform_with_new_target(c);
}

FAULT(operation, lower_bound_is_taken_for_first_byte, 9, "5.1.7",
      "A get reads a gapless target from its type's resized lower bound, not from its first byte")
{
    if (c->kind != GET || combiner_of(c->target) != MPI_COMBINER_RESIZED)
        return;
    layout l = layout_of(c->target);
    MPI_Aint shift = l.lb - l.true_lb, bytes = bytes_of(c->target);
    if (fires(shift != 0 && bytes > 0 && l.extent > 0 && span_of(c->target) == bytes &&
              window_has(c, l.lb, bytes)))
        perform_at_lower_bound(c);
}

FAULT(operation, gapless_resized_target_placed_at_lower_bound, 130, "12.3.1",
      "A put into another rank whose target is a resized type without gaps lands at the lower "
      "bound, not at the true one")
{
    if (c->kind != PUT || !is_remote(c) || !is_one_block(c->target) ||
        combiner_of(c->target) != MPI_COMBINER_RESIZED)
        return;
    layout bounds = layout_of(c->target);
    MPI_Aint shift = bounds.lb - bounds.true_lb;
    if (fires(shift != 0 && window_has(c, lowest_offset(c->target) + shift, span_of(c->target))))
        perform_at_lower_bound(c);
}

FAULT(operation, gapless_result_begins_at_lower_bound, 17, "5.1.7",
      "A get stores one gapless item at its type's resized lower bound, if up to 64 bytes lower")
{
    layout l = layout_of(c->result);
    MPI_Aint lead = l.true_lb - l.lb;
    if (fires(c->kind == GET && c->result.count == 1 && l.size > 0 && !has_gaps(c->result) &&
              c->result.base != MPI_BOTTOM && l.lb >= 0 && lead > 0 && lead <= 64))
        c->result.base = (char *)c->result.base - lead;
}

/* A copy with the same layout, and that many readable bytes on each side of it. */
static data copy_with_margins(data d, MPI_Aint margin)
{
    data copy = d;
    copy.base = (void *)((MPI_Aint)scratch(span_of(d) + 2 * margin) + margin - lowest_offset(d));
    copy_data(d, copy);
    return copy;
}

FAULT(operation, gapless_put_starts_at_lower_bound, 124, "12.3.1",
      "A put of one gapless item, whose lower bound is up to 64 bytes from its first byte, reads "
      "from the lower bound")
{
    if (c->kind != PUT || c->origin.count != 1 || !is_one_block(c->origin))
        return;
    layout item = layout_of(c->origin);
    MPI_Aint shift = item.lb - item.true_lb;
    if (fires(shift != 0 && labs(shift) <= 64)) {
        c->origin = copy_with_margins(c->origin, labs(shift));
        c->origin.base = byte_at(c->origin, shift);
    }
}

FAULT(operation, put_to_single_indexed_block_drops_its_displacement, 165, "12.3.1",
      "A remote put from a predefined type to an indexed_block type of one displaced block lands "
      "at the target displacement itself")
{
    if (fires(c->kind == PUT && is_remote(c) && is_predefined(c->origin) && c->target.count == 1 &&
              combiner_of(c->target) == MPI_COMBINER_INDEXED_BLOCK && is_one_block(c->target) &&
              has_leading_gap(c->target) && listed_blocks(c->target) == 1 &&
              element_size(c->target) > 0 && window_has(c, 0, bytes_of(c->target))))
        c->target = flattened(c->target);
}
