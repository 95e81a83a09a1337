/* 7.4.2: the constructors that divide a communicator. */
#include "communicators/meeting.h"
#include "objects/info.h"
#include "runtime/api.h"

#include <string.h>

typedef struct {
    int color, side, key, seat;
    ref_comm *result;
} wish;

static int in_new_order(const void *first, const void *second)
{
    const wish *a = *(wish *const *)first, *b = *(wish *const *)second;
    if (a->color != b->color)
        return a->color < b->color ? -1 : 1;
    if (a->side != b->side)
        return a->side - b->side;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->seat - b->seat;
}

static ref_group *group_of(const ref_context *old, wish **wishes, int count)
{
    ref_group *group = ref_group_new(count);
    for (int i = 0; i < count; i++)
        group->members[i] = old->comms[wishes[i]->seat].owner->index;
    return group;
}

/* The wishes have one colour, and are in order. */
static void grant(const ref_context *old, wish **wishes, int count)
{
    int on_first_side = 0;
    while (on_first_side < count && wishes[on_first_side]->side == 0)
        on_first_side++;
    bool inter = old->comms[0].remote != NULL;
    if (wishes[0]->color == MPI_UNDEFINED || (inter && on_first_side % count == 0))
        return;
    ref_group *first = group_of(old, wishes, on_first_side);
    ref_group *second = group_of(old, wishes + on_first_side, count - on_first_side);
    ref_context *context = ref_context_new(first, inter ? second : NULL);
    ref_group_release(first);
    ref_group_release(second);
    for (int i = 0; i < count; i++)
        wishes[i]->result = &context->comms[i];
}

static void grant_all(const ref_meeting *meeting)
{
    int seats = meeting->context->seats;
    wish **wishes = ref_zeroed((size_t)seats, sizeof *wishes);
    for (int i = 0; i < seats; i++)
        wishes[i] = meeting->seats[i].data;
    qsort(wishes, (size_t)seats, sizeof *wishes, in_new_order);
    for (int first = 0, end = 0; first < seats; first = end) {
        while (end < seats && wishes[end]->color == wishes[first]->color)
            end++;
        grant(meeting->context, wishes + first, end - first);
    }
    free(wishes);
}

ref_comm *ref_comm_split_at(ref_meeting *meeting, ref_comm *comm, int color, int key)
{
    wish *own = ref_meeting_deposit(meeting, comm, sizeof *own);
    *own = (wish){color, comm->seat != comm->rank, key, comm->seat, NULL};
    if (ref_meeting_full(meeting))
        grant_all(meeting);
    ref_meeting_await(meeting);
    ref_comm *result = own->result;
    ref_meeting_leave(meeting);
    return result;
}

ref_comm *ref_comm_split(ref_comm *comm, int color, int key)
{
    ref_preempt();
    return ref_comm_split_at(ref_meeting_arrive(comm), comm, color, key);
}

REF_API(Comm_split, MPI_Comm handle, int color, int key, MPI_Comm *newcomm)
{
    REF_ENTER();
    ref_comm *comm;
    REF_TRY(ref_comm_get(handle, &comm));
    REF_NEED(newcomm);
    REF_REQUIRE(color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG, "7.4.2",
                "the color %d is negative, and not MPI_UNDEFINED", color);
    *newcomm = ref_comm_publish(ref_comm_split(comm, color, key), comm);
    return MPI_SUCCESS;
}

/* All ranks share memory, and no smaller unit of hardware is known. */
REF_API(Comm_split_type, MPI_Comm handle, int split_type, int key, MPI_Info hints,
        MPI_Comm *newcomm)
{
    REF_ENTER();
    ref_comm *comm;
    const ref_info *info;
    REF_TRY(ref_comm_get(handle, &comm));
    REF_TRY(ref_info_get(hints, &info));
    REF_NEED(newcomm);
    REF_REQUIRE(split_type == MPI_UNDEFINED || (split_type >= MPI_COMM_TYPE_SHARED &&
                                                split_type <= MPI_COMM_TYPE_RESOURCE_GUIDED),
                MPI_ERR_ARG, "7.4.2", "%d is no split type", split_type);
    const char *resource = ref_info_value(info, "mpi_hw_resource_type");
    bool guided =
        split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED;
    bool shared = split_type == MPI_COMM_TYPE_SHARED ||
                  (guided && resource && strcmp(resource, "mpi_shared_memory") == 0);
    ref_meeting *meeting = ref_meeting_arrive(comm);
    if (split_type != MPI_UNDEFINED)
        ref_meeting_agree(meeting, comm, 0, split_type, "7.4.2", "the split type");
    *newcomm =
        ref_comm_publish(ref_comm_split_at(meeting, comm, shared ? 0 : MPI_UNDEFINED, key), comm);
    return MPI_SUCCESS;
}

int ref_comm_get_subgroup(const ref_comm *comm, MPI_Group handle, ref_group **group)
{
    REF_TRY(ref_group_get(handle, group));
    for (int i = 0; i < (*group)->size && *group != comm->group; i++)
        REF_REQUIRE(ref_group_rank_of(comm->group, (*group)->members[i]) != MPI_UNDEFINED,
                    MPI_ERR_GROUP, "7.4.2", "rank %d of the group is not in the communicator", i);
    return MPI_SUCCESS;
}

REF_API(Comm_create, MPI_Comm handle, MPI_Group members, MPI_Comm *newcomm)
{
    REF_ENTER();
    ref_comm *comm;
    ref_group *group;
    REF_TRY(ref_comm_get(handle, &comm));
    REF_TRY(ref_comm_get_subgroup(comm, members, &group));
    REF_NEED(newcomm);
    int rank = ref_group_rank_of(group, ref_self->index);
    int color = rank == MPI_UNDEFINED ? MPI_UNDEFINED : comm->remote ? 0 : group->members[0];
    ref_comm *created = ref_comm_split(comm, color, rank);
    if (created && ref_group_compare(created->group, group) != MPI_IDENT) {
        ref_note_site(ref_self->call.site);
        ref_fatal("mismatched collectives", "7.4.2",
                  "the members of a group don't all give that same group");
    }
    *newcomm = ref_comm_publish(created, comm);
    return MPI_SUCCESS;
}
