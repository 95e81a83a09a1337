/* A context is what the ranks of a communicator share. It holds each one's view, a ref_comm, in
 * "seats": the ranks in order, and for an intercommunicator one group after the other. */
#ifndef REF_COMM_H
#define REF_COMM_H

#include "communicators/group.h"
#include "objects/object.h"

#include <sys/queue.h>

typedef struct ref_context ref_context;

typedef struct ref_comm {
    ref_object object;
    ref_context *context;
    ref_rank *owner;
    ref_group *group;
    ref_group *remote; /* NULL in an intracommunicator */
    int rank, size;
    int seat;
    int peers, first_peer; /* the size and first seat of the group that ranks in calls refer to */
    int references;
    bool unfinished; /* until its MPI_Comm_idup completes */
    struct ref_meeting *latest_meeting;
    struct ref_info *hints;
    int unreceived_count;
    TAILQ_HEAD(, ref_message) unreceived;
    TAILQ_HEAD(, ref_transfer) wildcard_receives;
} ref_comm;

struct ref_context {
    int seats, seats_in_use;
    struct ref_topology *topology; /* or NULL */
    struct ref_meeting *first_meeting, *newest_meeting, *spare_meetings;
    int open_meetings;
    LIST_ENTRY(ref_context) link;
    ref_comm comms[];
};

/* Errors of the call then go to this communicator's handler. */
int ref_comm_get(MPI_Comm handle, ref_comm **comm);
int ref_comm_get_intra(MPI_Comm handle, ref_comm **comm);
int ref_comm_get_inter(MPI_Comm handle, ref_comm **comm);

/* Finds a group, and checks that the communicator's own group contains it. */
int ref_comm_get_subgroup(const ref_comm *comm, MPI_Group handle, ref_group **group);

/* Each seat starts with one reference, which its rank has to release. `second` is NULL for an
 * intracommunicator. */
ref_context *ref_context_new(ref_group *first, ref_group *second);

/* With the same groups and topology. */
ref_context *ref_context_copy(const ref_context *original);

ref_comm *ref_comm_retain(ref_comm *comm);
void ref_comm_release(ref_comm *comm);

/* Collective, and waits for all: a private communicator of the same ranks, with no handle. */
ref_comm *ref_comm_clone(ref_comm *comm);

/* Collective: MPI_Comm_split without a handle. NULL for the colour MPI_UNDEFINED. */
ref_comm *ref_comm_split(ref_comm *comm, int color, int key);

/* The same for a caller that has just arrived at the meeting, and which this leaves. */
ref_comm *ref_comm_split_at(struct ref_meeting *meeting, ref_comm *comm, int color, int key);

/* Keeps those of the hints that the standard defines. */
void ref_comm_set_hints(ref_comm *comm, const struct ref_info *info);

/* Gives a new communicator, or MPI_COMM_NULL for NULL, to the program. */
MPI_Comm ref_comm_publish(ref_comm *comm, const ref_comm *parent);

static inline ref_comm *ref_comm_peer(const ref_comm *comm, int rank)
{
    return &comm->context->comms[comm->first_peer + rank];
}

/* Gives each rank MPI_COMM_WORLD and MPI_COMM_SELF. */
void ref_comms_start(void);

/* When all ranks have ended: reports a collective call that only some of them made. */
void ref_comms_check_finished(void);

#endif
