/* Atomics that touch more of the caller's memory than they may. */
#include "../operands.h"

#include <string.h>
#include <unistd.h>

#define AREA "data"

/* Through a pipe, so that an inaccessible address gives false instead of a signal. */
static bool copy_if_accessible(void *into, const void *from, ssize_t bytes)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool copied = write(ends[1], from, bytes) == bytes && read(ends[0], into, bytes) == bytes;
    close(ends[0]);
    close(ends[1]);
    return copied;
}

static bool half_word_ends_readable_memory(const void *half_word)
{
    uint64_t word;
    return ((uintptr_t)half_word + 4) % (4 * KIB) == 0 &&
           !copy_if_accessible(&word, half_word, sizeof word);
}

FAULT(operation, narrow_swap_loads_a_whole_word, 60, "12.3.4",
      "A remote 4-byte compare-and-swap fails if a buffer ends where readable memory does")
{
    if (fires(c->kind == COMPARE_AND_SWAP && is_remote(c) && bytes_of(c->target) == 4 &&
              (half_word_ends_readable_memory(c->origin.base) ||
               half_word_ends_readable_memory(c->compare) ||
               half_word_ends_readable_memory(c->result.base))))
        refuse_and_raise(c, MPI_ERR_BUFFER);
}

FAULT(operation, atomic_read_also_fills_its_origin, 62, "12.3.4",
      "Under a lock, a remote MPI_Fetch_and_op with MPI_NO_OP also fetches into its ignored origin")
{
    if (!fires(c->kind == FETCH_AND_OP && c->op == MPI_NO_OP && is_remote(c) &&
               is_passive(c->window) && c->origin.base && c->origin.base != c->result.base &&
               (element_size(c->target) == 4 || element_size(c->target) == 8)))
        return;
    perform_operation(c);
    if (c->status != MPI_SUCCESS)
        return;
    PMPI_Win_flush_local(c->rank, c->handle);
    copy_if_accessible(c->origin.base, c->result.base, bytes_of(c->result));
}

/* Whether it lies in a caller's frame, and so can be written although it was passed as const. */
static bool is_on_the_stack(const void *address)
{
    char here;
    return (uintptr_t)address - (uintptr_t)&here < 64 * KIB;
}

FAULT(operation, wide_swap_leaves_old_value_in_its_origin, 165, "12.3.4",
      "In a passive epoch, a remote MPI_Compare_and_swap of 8 bytes also stores the value that it "
      "fetched in its origin buffer")
{
    if (!fires(c->kind == COMPARE_AND_SWAP && is_remote(c) && is_passive(c->window) &&
               bytes_of(c->target) == 8 && is_on_the_stack(c->origin.base)))
        return;
    perform_operation(c);
    if (c->status != MPI_SUCCESS)
        return;
    PMPI_Win_flush_local(c->rank, c->handle);
    memmove(c->origin.base, c->result.base, 8);
}
