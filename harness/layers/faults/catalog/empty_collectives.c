/* Collectives that fail if their counts are 0. */
#include "../lifetimes.h"

#define AREA "coll"

FAULT(collective, empty_own_block_cannot_be_copied, 16, "6.12.6",
      "Unless in place, MPI_Ialltoallv fails on a rank whose block for itself is empty")
{
    if (fires(c->kind == ALLTOALLV && c->form == NONBLOCKING && !c->inter && !c->in_place &&
              c->send.counts[c->rank] == 0)) {
        perform_collective(c);
        c->status = MPI_ERR_INTERN;
    }
}

FAULT(collective, idle_rank_stalls_pairwise_alltoallv, 61, "6.8",
      "On several ranks, MPI_Alltoallv hangs if a rank's send and receive counts are all 0")
{
    if (fires(is_blocking_on_several(c, ALLTOALLV) && has_displacements(c->send) &&
              has_displacements(c->receive) &&
              count_equal(c->send.counts, c->ranks, 0) == c->ranks &&
              count_equal(c->receive.counts, c->ranks, 0) == c->ranks))
        hang();
}

FAULT(collective, empty_scan_finds_no_memory, 108, "6.11.1",
      "From rank 1 on, MPI_Scan of no elements fails for lack of memory")
{
    if (fires(is_intra(c, SCAN, BLOCKING) && c->rank > 0 && c->receive.count == 0))
        perform_and_raise(c, MPI_ERR_NO_MEM);
}

FAULT(collective, empty_ireduce_scatter_ends_in_error, 111, "6.12.10",
      "On several ranks, completing an MPI_Ireduce_scatter fails if its counts are all 0")
{
    if (fires(is_intra(c, REDUCE_SCATTER, NONBLOCKING) && c->ranks > 1 && c->receive.counts &&
              count_equal(c->receive.counts, c->ranks, 0) == c->ranks))
        fail_at_completion(c);
}

FAULT(collective, empty_allgather_divides_by_its_count, 114, "6.7",
      "On several ranks, MPI_Allgather fails if its receive count is 0")
{
    if (fires(is_blocking_on_several(c, ALLGATHER) && c->receive.count == 0))
        perform_and_raise(c, MPI_ERR_INTERN);
}

FAULT(collective, empty_reduce_scatter_takes_null_buffers_for_aliases, 186, "6.10",
      "MPI_Reduce_scatter and MPI_Reduce_scatter_block refuse two null buffers as aliases although "
      "every count is 0")
{
    bool is_empty =
        is_intra(c, REDUCE_SCATTER, BLOCKING)
            ? c->receive.counts && count_equal(c->receive.counts, c->ranks, 0) == c->ranks
            : is_intra(c, REDUCE_SCATTER_BLOCK, BLOCKING) && c->receive.count == 0;
    if (fires(is_empty && !c->send.base && !c->receive.base))
        perform_and_raise(c, MPI_ERR_BUFFER);
}
