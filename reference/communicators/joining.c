/* The constructors whose ranks have no one communicator to meet on: MPI_Comm_create_group (7.4.2)
 * and MPI_Intercomm_create; and MPI_Intercomm_merge (7.6.2). */
#include "communicators/meeting.h"
#include "runtime/api.h"
#include "runtime/schedule.h"

#include <stdio.h>

/* A new context that waits for ranks that will name the same place, tag and groups. */
typedef struct offer {
    TAILQ_ENTRY(offer) link;
    const ref_context *place;
    int tag;
    ref_context *context;
    int takers_left;
} offer;

static TAILQ_HEAD(, offer) offers = TAILQ_HEAD_INITIALIZER(offers);

static offer *make_offer(const ref_context *place, int tag, ref_context *context)
{
    offer *made = ref_allocate(sizeof *made);
    *made = (offer){.place = place, .tag = tag, .context = context, .takers_left = context->seats};
    TAILQ_INSERT_TAIL(&offers, made, link);
    return made;
}

static int check_tag(int tag)
{
    REF_REQUIRE(tag >= 0 && tag <= REF_TAG_UB, MPI_ERR_TAG, "7.4.2", "the tag is %d", tag);
    return MPI_SUCCESS;
}

REF_API(Comm_create_group, MPI_Comm handle, MPI_Group members, int tag, MPI_Comm *newcomm)
{
    REF_ENTER();
    ref_comm *comm;
    ref_group *group;
    REF_TRY(ref_comm_get_intra(handle, &comm));
    REF_TRY(ref_comm_get_subgroup(comm, members, &group));
    REF_TRY(check_tag(tag));
    REF_NEED(newcomm);
    int rank = ref_group_rank_of(group, ref_self->index);
    *newcomm = MPI_COMM_NULL;
    if (rank == MPI_UNDEFINED)
        return MPI_SUCCESS;

    offer *found = TAILQ_FIRST(&offers);
    while (found && (found->place != comm->context || found->tag != tag ||
                     ref_group_compare(found->context->comms[0].group, group) != MPI_IDENT))
        found = TAILQ_NEXT(found, link);
    if (!found)
        found = make_offer(comm->context, tag, ref_context_new(group, NULL));
    ref_comm *created = &found->context->comms[rank];
    if (--found->takers_left == 0) {
        TAILQ_REMOVE(&offers, found, link);
        free(found);
    }
    ref_meeting *meeting = ref_meeting_arrive(created);
    ref_meeting_await(meeting);
    ref_meeting_leave(meeting);
    *newcomm = ref_comm_publish(created, comm);
    return MPI_SUCCESS;
}

/* A leader that waits for the other one. */
typedef struct leader {
    TAILQ_ENTRY(leader) link;
    const ref_comm *bridge, *partner;
    int tag;
    ref_group *group;
    ref_comm *first_seat; /* of its group in the new context, once the other has come */
} leader;

static TAILQ_HEAD(, leader) leaders = TAILQ_HEAD_INITIALIZER(leaders);

static void explain_leader(const void *subject, char *text, size_t size)
{
    const leader *self = subject;
    snprintf(text, size, "for rank %d to lead the other group, with tag %d",
             self->partner->owner->index, self->tag);
}

static ref_comm *meet_other_leader(ref_group *group, const ref_comm *bridge, int remote, int tag)
{
    leader self = {
        .bridge = bridge, .partner = ref_comm_peer(bridge, remote), .tag = tag, .group = group};
    leader *other = TAILQ_FIRST(&leaders);
    while (other &&
           (other->bridge != self.partner || other->partner != bridge || other->tag != tag))
        other = TAILQ_NEXT(other, link);
    if (!other) {
        TAILQ_INSERT_TAIL(&leaders, &self, link);
        while (!self.first_seat)
            ref_block(explain_leader, &self);
        TAILQ_REMOVE(&leaders, &self, link);
        return self.first_seat;
    }
    other->partner = NULL;
    ref_context *context = ref_context_new(group, other->group);
    other->first_seat = &context->comms[group->size];
    ref_wake(other->bridge->owner);
    return context->comms;
}

static int check_bridge(const ref_comm *local, MPI_Comm handle, int remote, int tag,
                        ref_comm **bridge)
{
    REF_TRY(ref_comm_get(handle, bridge));
    ref_self->call.object = (ref_object *)&local->object;
    REF_TRY(check_tag(tag));
    REF_REQUIRE(remote >= 0 && remote < (*bridge)->peers, MPI_ERR_RANK, "7.6.2",
                "the remote leader %d is not among %d ranks", remote, (*bridge)->peers);
    REF_REQUIRE(ref_group_rank_of(local->group, ref_comm_peer(*bridge, remote)->owner->index) ==
                    MPI_UNDEFINED,
                MPI_ERR_RANK, "7.6.2", "the remote leader is in the local group");
    return MPI_SUCCESS;
}

static void explain_follower(const void *subject, char *text, size_t size)
{
    (void)subject;
    snprintf(text, size, "for its leader to meet the other group's");
}

REF_API(Intercomm_create, MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm,
        int remote_leader, int tag, MPI_Comm *newintercomm)
{
    REF_ENTER();
    ref_comm *local, *bridge = NULL;
    REF_TRY(ref_comm_get_intra(local_comm, &local));
    REF_NEED(newintercomm);
    REF_REQUIRE(local_leader >= 0 && local_leader < local->size, MPI_ERR_RANK, "7.6.2",
                "the local leader %d is not among %d ranks", local_leader, local->size);
    if (local->rank == local_leader)
        REF_TRY(check_bridge(local, peer_comm, remote_leader, tag, &bridge));

    ref_meeting *meeting = ref_meeting_arrive(local);
    ref_meeting_agree(meeting, local, 0, local_leader, "7.6.2", "the local leader");
    ref_meeting_await(meeting);
    if (bridge) {
        meeting->shared = meet_other_leader(local->group, bridge, remote_leader, tag);
        ref_meeting_wake_all(meeting);
    }
    while (!meeting->shared)
        ref_block(explain_follower, NULL);
    ref_comm *created = (ref_comm *)meeting->shared + local->rank;
    ref_meeting_leave(meeting);
    *newintercomm = ref_comm_publish(created, local);
    return MPI_SUCCESS;
}

static ref_context *merged_context(const ref_context *inter, bool swapped)
{
    int shift = swapped ? inter->comms[0].size : 0;
    ref_group *all = ref_group_new(inter->seats);
    for (int i = 0; i < inter->seats; i++)
        all->members[i] = inter->comms[(i + shift) % inter->seats].owner->index;
    ref_context *context = ref_context_new(all, NULL);
    ref_group_release(all);
    return context;
}

REF_API(Intercomm_merge, MPI_Comm intercomm, int high, MPI_Comm *newintracomm)
{
    REF_ENTER();
    ref_comm *comm;
    REF_TRY(ref_comm_get_inter(intercomm, &comm));
    REF_NEED(newintracomm);
    ref_meeting *meeting = ref_meeting_arrive(comm);
    ref_meeting_agree(meeting, comm, comm->seat != comm->rank, high != 0, "7.6.2",
                      "'high', within one group");
    if (ref_meeting_full(meeting)) {
        long long first = meeting->agreed[0].value, second = meeting->agreed[1].value;
        bool swapped = first == second ? ref_choose(REF_CHOICE_REORDER, 2) : first;
        meeting->shared = merged_context(comm->context, swapped);
    }
    ref_meeting_await(meeting);
    ref_comm *merged = ((ref_context *)meeting->shared)->comms;
    ref_meeting_leave(meeting);
    *newintracomm =
        ref_comm_publish(merged + ref_group_rank_of(merged->group, ref_self->index), comm);
    return MPI_SUCCESS;
}
