/* Groups are immutable and counted, and ranks share them. */
#ifndef REF_GROUP_H
#define REF_GROUP_H

#include <mpi.h>

typedef struct ref_group {
    int references, size;
    int *by_world_rank; /* the group's ranks sorted by world rank; made on the first search */
    int members[];      /* ranks in MPI_COMM_WORLD */
} ref_group;

/* The caller fills in the members, and holds one reference. */
ref_group *ref_group_new(int size);
ref_group *ref_group_retain(ref_group *group);
void ref_group_release(ref_group *group);

int ref_group_get(MPI_Group handle, ref_group **group);

/* Gives the program a handle, which holds a reference of its own. */
MPI_Group ref_group_publish(ref_group *group);

/* MPI_UNDEFINED if that rank of the world is no member. */
int ref_group_rank_of(ref_group *group, int world_rank);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int ref_group_compare(ref_group *first, ref_group *second);

#endif
