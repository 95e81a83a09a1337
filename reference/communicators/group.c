/* 7.3 Group management. */
#include "communicators/group.h"

#include "objects/handle.h"
#include "runtime/api.h"

#include <string.h>

ref_group *ref_group_new(int size)
{
    ref_group *group = ref_allocate(sizeof *group + (size_t)size * sizeof *group->members);
    *group = (ref_group){.references = 1, .size = size};
    return group;
}

ref_group *ref_group_retain(ref_group *group)
{
    group->references++;
    return group;
}

void ref_group_release(ref_group *group)
{
    if (--group->references == 0) {
        free(group->by_world_rank);
        free(group);
    }
}

int ref_group_get(MPI_Group handle, ref_group **group)
{
    static ref_group empty = {.references = 1};
    *group = handle == MPI_GROUP_EMPTY ? &empty : ref_handle_find(REF_GROUP, handle);
    return *group ? MPI_SUCCESS : ref_bad_handle(REF_GROUP, handle);
}

MPI_Group ref_group_publish(ref_group *group)
{
    return group->size == 0 ? MPI_GROUP_EMPTY : ref_handle_open(REF_GROUP, ref_group_retain(group));
}

static int by_member(const void *first, const void *second, void *group)
{
    const int *members = ((const ref_group *)group)->members;
    return members[*(const int *)first] - members[*(const int *)second];
}

int ref_group_rank_of(ref_group *group, int world_rank)
{
    if (world_rank < group->size && group->members[world_rank] == world_rank)
        return world_rank;
    if (!group->by_world_rank) {
        group->by_world_rank = ref_zeroed((size_t)group->size, sizeof(int));
        for (int i = 0; i < group->size; i++)
            group->by_world_rank[i] = i;
        qsort_r(group->by_world_rank, (size_t)group->size, sizeof(int), by_member, group);
    }
    for (int low = 0, high = group->size; low < high;) {
        int middle = (low + high) / 2, rank = group->by_world_rank[middle];
        if (group->members[rank] == world_rank)
            return rank;
        if (group->members[rank] < world_rank)
            low = middle + 1;
        else
            high = middle;
    }
    return MPI_UNDEFINED;
}

int ref_group_compare(ref_group *first, ref_group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;
    if (first == second ||
        memcmp(first->members, second->members, (size_t)first->size * sizeof(int)) == 0)
        return MPI_IDENT;
    for (int i = 0; i < first->size; i++)
        if (ref_group_rank_of(second, first->members[i]) == MPI_UNDEFINED)
            return MPI_UNEQUAL;
    return MPI_SIMILAR;
}

static int check_rank(const ref_group *group, long long rank)
{
    REF_REQUIRE(rank >= 0 && rank < group->size, MPI_ERR_RANK, "7.3.2",
                "rank %lld is not in a group of %d", rank, group->size);
    return MPI_SUCCESS;
}

static int check_list(int n, const void *list)
{
    REF_REQUIRE(n == 0 || (n > 0 && list), MPI_ERR_ARG, "7.3.2", "there is no array of %d entries",
                n);
    return MPI_SUCCESS;
}

REF_API(Group_size, MPI_Group handle, int *size)
{
    REF_ENTER();
    ref_group *group;
    REF_TRY(ref_group_get(handle, &group));
    REF_NEED(size);
    *size = group->size;
    return MPI_SUCCESS;
}

REF_API(Group_rank, MPI_Group handle, int *rank)
{
    REF_ENTER();
    ref_group *group;
    REF_TRY(ref_group_get(handle, &group));
    REF_NEED(rank);
    *rank = ref_group_rank_of(group, ref_self->index);
    return MPI_SUCCESS;
}

REF_API(Group_translate_ranks, MPI_Group group1, int n, const int *ranks1, MPI_Group group2,
        int *ranks2)
{
    REF_ENTER();
    ref_group *from, *to;
    REF_TRY(ref_group_get(group1, &from));
    REF_TRY(ref_group_get(group2, &to));
    REF_TRY(check_list(n, ranks1));
    REF_TRY(check_list(n, ranks2));
    for (int i = 0; i < n; i++) {
        if (ranks1[i] == MPI_PROC_NULL) {
            ranks2[i] = MPI_PROC_NULL;
            continue;
        }
        REF_TRY(check_rank(from, ranks1[i]));
        ranks2[i] = ref_group_rank_of(to, from->members[ranks1[i]]);
    }
    return MPI_SUCCESS;
}

REF_API(Group_compare, MPI_Group group1, MPI_Group group2, int *result)
{
    REF_ENTER();
    ref_group *first, *second;
    REF_TRY(ref_group_get(group1, &first));
    REF_TRY(ref_group_get(group2, &second));
    REF_NEED(result);
    *result = ref_group_compare(first, second);
    return MPI_SUCCESS;
}

/* A group that is being put together. No rank switches meanwhile. */
static struct {
    int size, members[REF_MAX_RANKS];
} draft;

static int publish_draft(MPI_Group *newgroup)
{
    REF_NEED(newgroup);
    ref_group *group = ref_group_new(draft.size);
    memcpy(group->members, draft.members, (size_t)draft.size * sizeof(int));
    *newgroup = ref_group_publish(group);
    ref_group_release(group);
    return MPI_SUCCESS;
}

static void draft_members(const ref_group *from, ref_group *other, bool in_other)
{
    for (int i = 0; i < from->size; i++)
        if ((ref_group_rank_of(other, from->members[i]) != MPI_UNDEFINED) == in_other)
            draft.members[draft.size++] = from->members[i];
}

typedef enum { UNION, INTERSECTION, DIFFERENCE } set_operation;

static int combine(set_operation operation, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    ref_group *first, *second;
    REF_TRY(ref_group_get(group1, &first));
    REF_TRY(ref_group_get(group2, &second));
    draft.size = 0;
    if (operation == UNION) {
        draft_members(first, first, true);
        draft_members(second, first, false);
    } else {
        draft_members(first, second, operation == INTERSECTION);
    }
    return publish_draft(newgroup);
}

REF_API(Group_union, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    REF_ENTER();
    return combine(UNION, group1, group2, newgroup);
}

REF_API(Group_intersection, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    REF_ENTER();
    return combine(INTERSECTION, group1, group2, newgroup);
}

REF_API(Group_difference, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    REF_ENTER();
    return combine(DIFFERENCE, group1, group2, newgroup);
}

/* Takes either ranks or ranges. */
static int choose(MPI_Group handle, int n, const int *ranks, int (*ranges)[3], bool include,
                  MPI_Group *newgroup)
{
    static uint64_t listed_in[REF_MAX_RANKS], call;
    ref_group *group;
    REF_TRY(ref_group_get(handle, &group));
    REF_TRY(check_list(n, ranks ? (const void *)ranks : ranges));
    call++;
    draft.size = 0;
    for (int i = 0; i < n; i++) {
        const int *range = ranks ? (const int[]){ranks[i], ranks[i], 1} : ranges[i];
        long long first = range[0], last = range[1], stride = range[2];
        REF_REQUIRE(stride != 0 && (last - first) * stride >= 0, MPI_ERR_ARG, "7.3.2",
                    "a stride of %lld doesn't lead from %lld to %lld", stride, first, last);
        for (long long rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
            REF_TRY(check_rank(group, rank));
            REF_REQUIRE(listed_in[rank] != call, MPI_ERR_RANK, "7.3.2", "rank %lld is listed twice",
                        rank);
            listed_in[rank] = call;
            draft.members[draft.size++] = group->members[rank];
        }
    }
    if (!include) {
        draft.size = 0;
        for (int rank = 0; rank < group->size; rank++)
            if (listed_in[rank] != call)
                draft.members[draft.size++] = group->members[rank];
    }
    return publish_draft(newgroup);
}

REF_API(Group_incl, MPI_Group group, int n, const int *ranks, MPI_Group *newgroup)
{
    REF_ENTER();
    return choose(group, n, ranks, NULL, true, newgroup);
}

REF_API(Group_excl, MPI_Group group, int n, const int *ranks, MPI_Group *newgroup)
{
    REF_ENTER();
    return choose(group, n, ranks, NULL, false, newgroup);
}

REF_API(Group_range_incl, MPI_Group group, int n, int (*ranges)[3], MPI_Group *newgroup)
{
    REF_ENTER();
    return choose(group, n, NULL, ranges, true, newgroup);
}

REF_API(Group_range_excl, MPI_Group group, int n, int (*ranges)[3], MPI_Group *newgroup)
{
    REF_ENTER();
    return choose(group, n, NULL, ranges, false, newgroup);
}

/* Constructors may give MPI_GROUP_EMPTY, so that may be freed too. */
REF_API(Group_free, MPI_Group *handle)
{
    REF_ENTER();
    REF_NEED(handle);
    ref_group *group;
    REF_TRY(ref_group_get(*handle, &group));
    if (*handle != MPI_GROUP_EMPTY) {
        ref_handle_close(*handle);
        ref_group_release(group);
    }
    *handle = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}
