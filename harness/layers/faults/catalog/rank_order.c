/* Collectives that stumble over ranks that aren't in the world's order. */
#include "../collectives.h"
#include "../lifetimes.h"
#include "../neighbourhoods.h"
#include "../topologies.h"

#define AREA "coll"

static bool is_own_inverse(const int *places, int count)
{
    for (int i = 0; i < count; i++)
        if (places[places[i]] != i)
            return false;
    return true;
}

FAULT(collective, scatter_reorders_the_wrong_way, 17, "6.6",
      "MPI_Scatter deals the wrong blocks if its ranks' order in the world isn't its own inverse")
{
    if (c->kind != SCATTER || c->form != BLOCKING || c->inter || !c->is_root || c->ranks < 3)
        return;
    const int *places = places_in_world_order(c->comm);
    MPI_Aint bytes = bytes_of(c->send);
    if (places && fires(bytes > 0 && !is_own_inverse(places, c->ranks))) {
        data dealt = DATA(scratch(bytes * c->ranks), (int)bytes, MPI_PACKED);
        for (int i = 0; i < c->ranks; i++)
            copy_data(block_of(c->send, places[places[i]]), block_of(dealt, i));
        c->send = dealt;
    }
}

/* Makes the blocking call with the ranks numbered in the world's order. */
static void perform_in_world_order(collective *c, const int *places)
{
    PMPI_Comm_split(c->comm, 0, places[c->rank], &c->comm);
    perform_collective(c);
    PMPI_Comm_free(&c->comm);
}

FAULT(collective, allreduce_follows_placement, 30, "6.9.5",
      "MPI_Allreduce applies a non-commutative operation in the order of the world's ranks")
{
    if (c->kind != ALLREDUCE || c->form != BLOCKING || c->inter || !is_noncommutative(c->op))
        return;
    const int *places = places_in_world_order(c->comm);
    if (places && fires(bytes_of(c->receive) > 0))
        perform_in_world_order(c, places);
}

FAULT(collective, scan_follows_placement, 30, "6.11.1",
      "On three or more ranks, MPI_Scan by a predefined operation follows the world's rank order")
{
    if (c->kind != SCAN || c->form != BLOCKING || c->inter || c->ranks < 3 || is_user_op(c->op))
        return;
    const int *places = places_in_world_order(c->comm);
    if (places && fires(bytes_of(c->receive) > 0))
        perform_in_world_order(c, places);
}

FAULT(collective, long_alltoall_follows_placement, 29, "6.8",
      "MPI_Alltoall of blocks above 4 KiB numbers them in the order of the world's ranks")
{
    if (c->kind != ALLTOALL || c->form != BLOCKING || c->inter || bytes_of(c->receive) <= 4 * KIB)
        return;
    const int *places = places_in_world_order(c->comm);
    if (places && fires(true))
        perform_in_world_order(c, places);
}

FAULT(collective, reordered_barrier_has_no_release, 30, "6.3",
      "On three or more ranks out of the world's order, MPI_Barrier only reports to rank 0")
{
    if (fires(c->kind == BARRIER && c->form == BLOCKING && !c->inter && c->ranks >= 3 &&
              c->comm != MPI_COMM_WORLD && places_in_world_order(c->comm))) {
        c->status =
            PMPI_Gather(scratch(1), 1, MPI_BYTE, scratch(c->ranks), 1, MPI_BYTE, 0, c->comm);
        c->done = true;
    }
}

FAULT(collective, subgroup_allgather_places_by_world_rank, 51, "6.7",
      "On a part of the world, MPI_Allgather copies a rank's own block to the place of its rank "
      "in the world, if there is one")
{
    if (!is_blocking_on_several(c, ALLGATHER) || c->in_place || !has_data(c->receive))
        return;
    int world_rank, world_ranks;
    PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &world_ranks);
    if (fires(c->ranks < world_ranks && world_rank != c->rank && world_rank < c->ranks)) {
        perform_without(c, block_of(c->receive, c->rank));
        copy_data(c->send, block_of(c->receive, world_rank));
    }
}

FAULT(collective, allgatherv_is_not_unpacked_from_placement, 52, "6.7",
      "On four or more ranks out of the world's order, MPI_Allgatherv exchanges two equal blocks")
{
    if (!is_intra(c, ALLGATHERV, BLOCKING) || c->ranks < 4 || c->in_place)
        return;
    const int *places = places_in_world_order(c->comm);
    for (int i = 0; places && i < c->ranks; i++) {
        if (places[i] != i && c->receive.counts[i] == c->receive.counts[places[i]] &&
            has_data(block_of(c->receive, i))) {
            if (fires(true))
                exchange_places(c, i, places[i]);
            return;
        }
    }
}

static bool has_world_rank_beyond_size(const collective *c)
{
    int has_world, world_rank = 0;
    PMPI_Initialized(&has_world);
    if (has_world)
        PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    return world_rank >= c->ranks;
}

FAULT(collective, subset_allreduce_goes_by_world_rank, 62, "6.9.6",
      "On a part of the world, MPI_Allreduce of up to 64 bytes stores nothing on a rank whose "
      "world rank the communicator doesn't have")
{
    if (fires(is_blocking_on_several(c, ALLREDUCE) && !is_user_op(c->op) &&
              is_predefined(c->receive) && bytes_of(c->receive) <= 64 &&
              has_world_rank_beyond_size(c)))
        perform_without(c, c->receive);
}

FAULT(collective, allgather_on_permuted_four_keeps_world_order, 68, "6.7",
      "An allgather of 4 KiB or more in all, on four ranks that aren't in the order of "
      "MPI_COMM_WORLD, stores the blocks in that order")
{
    if (!is_intra(c, ALLGATHER, BLOCKING) || c->ranks != 4 || bytes_of(c->receive) < KIB)
        return;
    const int *places = places_in_world_order(c->comm);
    if (!places || !fires(true))
        return;
    perform_collective(c);
    const unsigned char *gathered = packed(all_blocks(c->receive, c->ranks));
    for (int i = 0; i < c->ranks; i++)
        unpack(gathered + i * bytes_of(c->receive), block_of(c->receive, places[i]));
}

FAULT(collective, gather_on_permuted_ranks_never_copies_back, 76, "6.5",
      "MPI_Gather on four ranks that aren't in the order of MPI_COMM_WORLD leaves the receive "
      "buffer as it was")
{
    if (fires(is_intra(c, GATHER, BLOCKING) && c->ranks == 4 && c->is_root &&
              has_data(c->receive) && places_in_world_order(c->comm)))
        perform_without(c, all_blocks(c->receive, c->ranks));
}

static bool is_renumbered_in_part_of_world(const collective *c)
{
    int world_rank, world_ranks;
    PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &world_ranks);
    return c->ranks < world_ranks && c->rank != world_rank;
}

FAULT(collective, iallgather_on_subset_omits_own_block, 87, "6.12.5",
      "On a part of MPI_COMM_WORLD, a rank whose number has changed doesn't get its own block from "
      "an MPI_Iallgather")
{
    if (fires(is_intra(c, ALLGATHER, NONBLOCKING) && c->ranks > 1 && !c->in_place &&
              has_data(c->receive) && is_renumbered_in_part_of_world(c)))
        start_without(c, block_of(c->receive, c->rank));
}

/* 0 for a program that has no world. */
static int world_size(void)
{
    int has_world;
    PMPI_Initialized(&has_world);
    return has_world ? size_of(MPI_COMM_WORLD) : 0;
}

/* Only for a program that has a world. */
static int rank_in_world(const collective *c, int rank)
{
    MPI_Group own, world;
    int translated;
    PMPI_Comm_group(c->comm, &own);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(own, 1, &rank, world, &translated);
    PMPI_Group_free(&world);
    PMPI_Group_free(&own);
    return translated;
}

/* Each two consecutive ranks of the world stand for a node of a hierarchical algorithm. */
static int pair_of(const collective *c, int rank)
{
    return rank_in_world(c, rank) / 2;
}

static int first_rank_of_pair(const collective *c, int pair)
{
    for (int rank = 0; rank < c->ranks; rank++)
        if (pair_of(c, rank) == pair)
            return rank;
    return -1;
}

static bool leads_other_interleaved_pair(const collective *c)
{
    int own = pair_of(c, c->rank);
    return pair_of(c, 0) != pair_of(c, 1) && own != pair_of(c, c->root) &&
           first_rank_of_pair(c, own) == c->rank;
}

FAULT(collective, gatherv_leader_awaits_interleaved_follower, 113, "6.5",
      "On four ranks whose order interleaves the world's two pairs, MPI_Gatherv hangs on the first "
      "rank of the pair without the root")
{
    if (!fires(is_intra(c, GATHERV, BLOCKING) && c->ranks == 4 && world_size() == 4 &&
               c->root >= 0 && c->root < c->ranks && leads_other_interleaved_pair(c)))
        return;
    perform_collective(c);
    hang();
}

static bool lacks_first_of_world(const collective *c)
{
    for (int rank = 0; rank < c->ranks; rank++)
        if (rank_in_world(c, rank) == 0)
            return false;
    return true;
}

FAULT(collective, barrier_group_must_start_at_world_zero, 114, "6.3",
      "MPI_Barrier doesn't wait on a part of the world that lacks the world's rank 0")
{
    if (fires(is_blocking_on_several(c, BARRIER) && c->ranks < world_size() &&
              lacks_first_of_world(c)))
        c->done = true;
}

static bool is_alone_in_pair(const collective *c)
{
    for (int rank = 0; rank < c->ranks; rank++)
        if (rank != c->rank && pair_of(c, rank) == pair_of(c, c->rank))
            return false;
    return true;
}

FAULT(collective, alltoall_stalls_on_rank_without_its_pair, 115, "6.8",
      "On three ranks of a larger world, MPI_Alltoall hangs on the one whose partner in the "
      "world's pairs is missing")
{
    if (!fires(is_intra(c, ALLTOALL, BLOCKING) && c->ranks == 3 && world_size() > 3 &&
               has_data(c->receive) && is_alone_in_pair(c)))
        return;
    perform_collective(c);
    hang();
}

FAULT(collective, gather_undoes_rank_placement_backwards, 154, "6.5",
      "MPI_Gather misorders the blocks if the ranks are a permutation of the world's, such as a "
      "rotation, that isn't its own inverse")
{
    if (!is_intra(c, GATHER, BLOCKING) || c->ranks < 3 || !c->is_root || !has_data(c->receive))
        return;
    const int *places = places_in_world_order(c->comm);
    if (!places || !fires(!is_own_inverse(places, c->ranks)))
        return;
    perform_collective(c);
    const unsigned char *right = packed(all_blocks(c->receive, c->ranks));
    for (int i = 0; i < c->ranks; i++)
        unpack(right + i * bytes_of(c->receive), block_of(c->receive, places[places[i]]));
}
