#include "party.h"

#include "choices.h"

bool fp_is_inter(const fp_party *party)
{
    return party->first_group_size < party->size;
}

int fp_group_of(const fp_party *party, int member)
{
    return member >= party->first_group_size;
}

int fp_group_size(const fp_party *party, int group)
{
    return group == 0 ? party->first_group_size : party->size - party->first_group_size;
}

int fp_rank_of(const fp_party *party, int member)
{
    return member - fp_group_of(party, member) * party->first_group_size;
}

static void link_all(fp_case *t, fp_party *party)
{
    fp_link *links = fp_alloc(t, (size_t)party->size * (size_t)party->size, sizeof *links);
    for (int from = 0; from < party->size; from++)
        for (int to = 0; to < party->size; to++)
            if (!fp_is_inter(party) || fp_group_of(party, from) != fp_group_of(party, to))
                links[party->link_count++] =
                    (fp_link){from, fp_rank_of(party, to), to, fp_rank_of(party, from)};
    party->links = links;
}

fp_party fp_party_of(fp_case *t, fp_comm comm)
{
    fp_party party = {
        .handle = comm.handle, .me = comm.rank, .size = comm.size, .first_group_size = comm.size};
    link_all(t, &party);
    return party;
}

bool fp_choose_intercomm(fp_case *t, fp_party *party)
{
    enum { TAG = 6 };
    int np = fp_world_size(t), me = 0;
    int size = np > 2 && fp_one_in(t, 5) ? np - 1 : np;
    int first_size = fp_draw_between(t, 1, size - 1);
    int *world_ranks = fp_draw_permutation(t, np);
    if (size < np && world_ranks[size] == 0) { /* rank 0 records the case, so it must take part */
        world_ranks[size] = world_ranks[0];
        world_ranks[0] = 0;
    }
    int leaders[2];
    leaders[0] = fp_draw(t, first_size);
    leaders[1] = fp_draw_between(t, first_size, size - 1);
    fp_param(t, "comm", "inter");
    fp_param_int(t, "comm_size", size);
    fp_param_int(t, "group_size", first_size);
    fp_param_int(t, "group_size", size - first_size);
    fp_param_flag(t, "equal_groups", size == 2 * first_size);
    FP_DESCRIBE(t, "intercommunicator between world ranks %s and %s",
                fp_ints_text(t, world_ranks, first_size),
                fp_ints_text(t, world_ranks + first_size, size - first_size));

    while (world_ranks[me] != fp_world_rank(t))
        me++;
    *party = (fp_party){.me = me, .size = size, .first_group_size = first_size};
    int group = fp_group_of(party, me);
    MPI_Comm local;
    FP_CALL(MPI_Comm_split(MPI_COMM_WORLD, me < size ? group : MPI_UNDEFINED, me, &local));
    if (me >= size)
        return false;
    FP_CALL(MPI_Intercomm_create(local, fp_rank_of(party, leaders[group]), MPI_COMM_WORLD,
                                 world_ranks[leaders[!group]], TAG, &party->handle));
    FP_CALL(MPI_Comm_free(&local));
    fp_adopt_comm(t, party->handle);
    link_all(t, party);
    return true;
}
