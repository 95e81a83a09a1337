#include "scenario.h"

/* Frees the group, and gives its members' ranks in the world, followed by -1. */
static const int *members(MPI_Group group)
{
    static int found[8];
    MPI_Group world;
    int count;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_size(group, &count);
    MPI_Group_translate_ranks(group, count, (int[]){0, 1, 2, 3, 4, 5, 6}, world, found);
    found[count] = -1;
    MPI_Group_free(&world);
    MPI_Group_free(&group);
    return found;
}

#define MEMBERS(group, ...)                                                                        \
    do {                                                                                           \
        const int *got = members(group);                                                           \
        INTS(got, __VA_ARGS__, -1);                                                                \
    } while (0)

static MPI_Group group_of(MPI_Comm comm)
{
    MPI_Group group;
    MPI_Comm_group(comm, &group);
    return group;
}

SCENARIO(groups, 6)
{
    MPI_Group world = group_of(WORLD), first, second, made;
    int result;
    MPI_Group_incl(world, 3, (int[]){4, 0, 3}, &first);
    MPI_Group_range_incl(world, 2, (int[][3]){{5, 2, -2}, {0, 1, 4}}, &second);
    MPI_Group_rank(first, &result);
    EQUAL(result, BY_RANK(1, MPI_UNDEFINED, MPI_UNDEFINED, 2, 0, MPI_UNDEFINED));
    MPI_Group_union(first, second, &made);
    MEMBERS(made, 4, 0, 3, 5);
    MPI_Group_intersection(second, first, &made);
    MEMBERS(made, 3, 0);
    MPI_Group_difference(first, second, &made);
    MEMBERS(made, 4);
    MPI_Group_range_excl(world, 1, (int[][3]){{1, 5, 2}}, &made);
    MEMBERS(made, 0, 2, 4);
    MPI_Group_excl(world, 3, (int[]){5, 1, 2}, &made);
    MPI_Group_compare(made, first, &result);
    EQUAL(result, MPI_SIMILAR);
    MEMBERS(made, 0, 3, 4);
    MPI_Group_difference(first, world, &made);
    CHECK(made == MPI_GROUP_EMPTY);
    MEMBERS(second, 5, 3, 0);
    MPI_Group_free(&first);
    MPI_Group_free(&world);
}

SCENARIO(split_orders_by_key_and_then_rank, 5)
{
    MPI_Comm part;
    MPI_Comm_split(WORLD, BY_RANK(7, 7, MPI_UNDEFINED, 7, 0), BY_RANK(2, 2, 0, -1, 0), &part);
    EQUAL(part == MPI_COMM_NULL, rank == 2);
    if (rank == 4)
        MEMBERS(group_of(part), 4);
    else if (rank != 2)
        MEMBERS(group_of(part), 3, 0, 1);
    if (rank != 2)
        MPI_Comm_free(&part);
}

SCENARIO(from_groups, 4)
{
    MPI_Group world = group_of(WORLD), half;
    MPI_Comm made, again, shared;
    int results[3];
    MPI_Group_incl(world, 2, (int[]){rank % 2 + 2, rank % 2}, &half);
    MPI_Comm_create(WORLD, half, &made);
    MPI_Comm_create_group(WORLD, half, 0, &again);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &shared);
    MEMBERS(group_of(again), rank % 2 + 2, rank % 2);
    MPI_Comm_compare(made, again, &results[0]);
    MPI_Comm_compare(shared, WORLD, &results[1]);
    MPI_Comm_compare(made, WORLD, &results[2]);
    INTS(results, MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL);
    MPI_Comm_free(&made);
    MPI_Comm_free(&again);
    MPI_Comm_free(&shared);
    MPI_Group_free(&half);
    MPI_Group_free(&world);
}

SCENARIO(intercommunicators, 5)
{
    MPI_Comm inter = intercomm_at(2), merged, part;
    MPI_Group remote;
    MPI_Intercomm_merge(inter, rank < 2, &merged);
    MEMBERS(group_of(merged), 2, 3, 4, 0, 1);
    MPI_Comm_split(inter, BY_RANK(0, 1, 0, 2, 0), -rank, &part);
    EQUAL(part == MPI_COMM_NULL, rank % 2);
    if (rank == 0) {
        MPI_Comm_remote_group(part, &remote);
        MEMBERS(remote, 4, 2);
        MPI_Send(&size, 1, MPI_INT, 1, 0, part);
    } else if (rank == 2) {
        MPI_Recv(&(int){0}, 1, MPI_INT, 0, 0, part, MPI_STATUS_IGNORE);
    }
    if (part != MPI_COMM_NULL)
        MPI_Comm_free(&part);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&inter);
}

static char deleted[8];

static int note_deletion(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)state;
    deleted[strlen(deleted)] = *(char *)value;
    return MPI_SUCCESS;
}

SCENARIO(attributes, 2)
{
    int copied, private, flag, *bound;
    char *value;
    MPI_Comm first, second;
    MPI_Request request;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &copied, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &private, NULL);
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_set_attr(first, copied, "a");
    MPI_Comm_set_attr(first, copied, "b");
    MPI_Comm_set_attr(first, private, "c");
    MPI_Comm_idup(first, &second, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_get_attr(second, private, &value, &flag);
    CHECK(!flag);
    MPI_Comm_get_attr(second, copied, &value, &flag);
    CHECK(flag && *value == 'b');
    MPI_Comm_free_keyval(&copied);
    MPI_Comm_free_keyval(&private);
    MPI_Comm_free(&first);
    MPI_Comm_free(&second);
    CHECK(strcmp(deleted, "acbb") == 0 && copied == MPI_KEYVAL_INVALID);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &flag);
    CHECK(flag && *bound >= 32767);
}

SCENARIO(names_belong_to_a_rank, 2)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    if (rank == 0)
        MPI_Type_set_name(MPI_INT, " whole  ");
    MPI_Barrier(WORLD);
    MPI_Type_get_name(MPI_INT, name, &length);
    CHECK(strcmp(name, rank == 0 ? " whole" : "MPI_INT") == 0 && length == 6 + rank);
    MPI_Comm_get_name(MPI_COMM_SELF, name, &length);
    CHECK(strcmp(name, "MPI_COMM_SELF") == 0);
}

SCENARIO(info_objects, 1)
{
    MPI_Info info, copy;
    char text[MPI_MAX_INFO_KEY + 1];
    int length = 3, flag, count;
    MPI_Info_create(&info);
    MPI_Info_set(info, "a", "1");
    MPI_Info_set(info, "b", "old");
    MPI_Info_set(info, "b", "newer");
    MPI_Info_dup(info, &copy);
    MPI_Info_free(&info);
    MPI_Info_delete(copy, "a");
    MPI_Info_get_nkeys(copy, &count);
    MPI_Info_get_nthkey(copy, 0, text);
    CHECK(count == 1 && strcmp(text, "b") == 0);
    MPI_Info_get_string(copy, "b", &length, text, &flag);
    CHECK(flag && length == 6 && strcmp(text, "ne") == 0);
    MPI_Info_get(copy, "b", 3, text, &flag);
    CHECK(strcmp(text, "new") == 0);
    MPI_Info_get_valuelen(copy, "a", &length, &flag);
    CHECK(!flag && length == 6);
    MPI_Info_free(&copy);
}

static MPI_Comm handled_comm;
static int handled_code;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    handled_comm = *comm;
    handled_code = *code;
}

SCENARIO(error_handlers, 1)
{
    MPI_Errhandler handler;
    MPI_Comm child;
    int added_class, added_code, found;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    MPI_Comm_dup(MPI_COMM_SELF, &child);
    EQUAL(MPI_Bcast(&found, 1, MPI_INT, 3, child), MPI_ERR_ROOT);
    CHECK(handled_comm == child && handled_code == MPI_ERR_ROOT);
    MPI_Error_string(MPI_ERR_ROOT, text, &found);
    CHECK(strstr(text, "root 3") && found == (int)strlen(text));
    EQUAL(MPI_Type_size(MPI_DATATYPE_NULL, &found), MPI_ERR_TYPE);
    CHECK(handled_comm == MPI_COMM_SELF);

    MPI_Add_error_class(&added_class);
    MPI_Add_error_code(added_class, &added_code);
    MPI_Add_error_string(added_code, "mine");
    EQUAL(MPI_Comm_call_errhandler(child, added_code), MPI_SUCCESS);
    MPI_Error_class(handled_code, &found);
    CHECK(found == added_class && added_class > MPI_ERR_LASTCODE);
    MPI_Error_string(added_code, text, &found);
    CHECK(strcmp(text, "mine") == 0);
    MPI_Comm_free(&child);
}

SCENARIO(handles_as_integers, 2)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(copy)) == copy);
    CHECK(MPI_Type_f2c(MPI_Type_c2f(MPI_INT)) == MPI_INT);
    MPI_Comm_free(&copy);
}
