/* Collectives that outgrow an int, or one of the library's tables. */
#include "../collectives.h"

#include <limits.h>

#define AREA "coll"

FAULT(collective, block_reduction_total_count_overflows, 108, "6.10.1",
      "MPI_Reduce_scatter_block fails if its blocks have more than INT_MAX items in all")
{
    if (fires(is_blocking_on_several(c, REDUCE_SCATTER_BLOCK) &&
              (long)c->receive.count * c->ranks > INT_MAX))
        perform_and_raise(c, MPI_ERR_COUNT);
}

FAULT(collective, gather_subtree_length_overflows, 111, "6.5",
      "On four or more ranks, MPI_Gather of blocks of 1 GiB or more fails two ranks after the root")
{
    if (fires(is_intra(c, GATHER, BLOCKING) && c->ranks >= 4 &&
              c->rank == (c->root + 2) % c->ranks && 2 * bytes_of(c->send) > INT_MAX))
        perform_and_raise(c, MPI_ERR_COUNT);
}

enum { SHARED_SEGMENTS = 32 };

static bool takes_shared_segment(MPI_Comm comm)
{
    static MPI_Comm owners[SHARED_SEGMENTS];
    static int taken;
    static uint64_t their_case;
    if (their_case != present_case())
        taken = 0;
    their_case = present_case();
    for (int i = 0; i < taken; i++)
        if (owners[i] == comm)
            return true;
    if (taken == SHARED_SEGMENTS)
        return false;
    owners[taken++] = comm;
    return true;
}

FAULT(collective, shared_segments_run_out_with_communicators, 115, "6.9.6",
      "MPI_Allreduce on several ranks fails once 32 other communicators have had one")
{
    if (fires(is_blocking_on_several(c, ALLREDUCE) && has_data(c->receive) &&
              !takes_shared_segment(c->comm)))
        perform_and_raise(c, MPI_ERR_NO_MEM);
}

FAULT(collective, reduce_fails_on_item_larger_than_pipeline_chunk, 166, "6.9.5",
      "A reduce with a commutative user operation fails if one item of its type exceeds 32 KiB")
{
    data own = contribution(c);
    if (fires(is_blocking_on_several(c, REDUCE) && has_data(own) &&
              layout_of(own).size > 32 * KIB && is_commutative_user_op(c->op)))
        perform_and_raise(c, MPI_ERR_INTERN);
}
