#include "comms.h"

#include "choices.h"
#include "driver/case.h"

fp_comm fp_comm_of(MPI_Comm handle)
{
    fp_comm comm = {.handle = handle};
    FP_CALL(MPI_Comm_rank(handle, &comm.rank));
    FP_CALL(MPI_Comm_size(handle, &comm.size));
    return comm;
}

static void free_comm(void *handle)
{
    FP_CALL(MPI_Comm_free(handle));
}

fp_comm fp_adopt_comm(fp_case *t, MPI_Comm handle)
{
    MPI_Comm *kept = fp_alloc(t, 1, sizeof *kept);
    *kept = handle;
    fp_defer(t, free_comm, kept);
    return fp_comm_of(handle);
}

static void free_group(void *handle)
{
    FP_CALL(MPI_Group_free(handle));
}

void fp_adopt_group(fp_case *t, MPI_Group group)
{
    MPI_Group *kept = fp_alloc(t, 1, sizeof(MPI_Group));
    *kept = group;
    fp_defer(t, free_group, kept);
}

const char *const fp_copy_way_names[FP_COPY_WAYS] = {
    "MPI_Comm_dup",   "MPI_Comm_dup_with_info", "MPI_Comm_idup",        "MPI_Comm_idup_with_info",
    "MPI_Comm_split", "MPI_Comm_create",        "MPI_Comm_create_group"};

static void duplicate(MPI_Comm original, fp_copy_way way, MPI_Comm *copy)
{
    bool has_info = way == FP_BY_DUP_WITH_INFO || way == FP_BY_IDUP_WITH_INFO;
    MPI_Info info = has_info ? fp_make_unknown_hint() : MPI_INFO_NULL;
    MPI_Request request;
    if (way == FP_BY_DUP)
        FP_CALL(MPI_Comm_dup(original, copy));
    else if (way == FP_BY_DUP_WITH_INFO)
        FP_CALL(MPI_Comm_dup_with_info(original, info, copy));
#if MPI_VERSION >= 4
    else if (way == FP_BY_IDUP_WITH_INFO)
        FP_CALL(MPI_Comm_idup_with_info(original, info, copy, &request));
#endif
    else
        FP_CALL(MPI_Comm_idup(original, copy, &request));
    if (way >= FP_BY_IDUP)
        FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (has_info)
        FP_CALL(MPI_Info_free(&info));
}

MPI_Comm fp_copy_comm(MPI_Comm original, fp_copy_way way)
{
    MPI_Comm copy;
    if (way < FP_BY_SPLIT) {
        duplicate(original, way, &copy);
    } else if (way == FP_BY_SPLIT) {
        FP_CALL(MPI_Comm_split(original, 0, 0, &copy));
    } else {
        MPI_Group group;
        FP_CALL(MPI_Comm_group(original, &group));
        if (way == FP_BY_CREATE)
            FP_CALL(MPI_Comm_create(original, group, &copy));
        else
            FP_CALL(MPI_Comm_create_group(original, group, 0, &copy));
        FP_CALL(MPI_Group_free(&group));
    }
    return copy;
}

void fp_hold_many_comms(fp_case *t)
{
    enum { MOST = 300, SHARES = 3 };
    int most = fp_choose_int(t, "comms_held", 1, fp_most_calls(t, MOST));
    int share = (fp_draw(t, SHARES) + fp_world_rank(t)) % SHARES;
    FP_DESCRIBE(t, "the ranks hold up to %d duplicates of MPI_COMM_SELF, some none", most);
    for (int i = most * share / (SHARES - 1); i > 0; i--)
        fp_adopt_comm(t, fp_copy_comm(MPI_COMM_SELF, FP_BY_DUP));
}

typedef enum {
    WORLD,
    DUP,
    IDUP,
    REVERSED,
    ROTATED,
    CREATED,
    GROUPED,
    MERGED,
    GRID,
    NODE,
    SELF,
    SUBSET,
    PARTS
} comm_kind;

/* Libraries work out a communicator's nodes and algorithms in each constructor anew. */
static comm_kind draw_kind(fp_case *t, int least_size)
{
    static const comm_kind kinds[] = {WORLD,  WORLD, WORLD, WORLD,    WORLD,   WORLD,   WORLD,
                                      WORLD,  DUP,   IDUP,  REVERSED, ROTATED, CREATED, GROUPED,
                                      MERGED, GRID,  NODE,  SELF,     SUBSET,  PARTS,   PARTS};
    comm_kind kind = kinds[fp_draw(t, FP_LENGTH(kinds))];
    if ((kind == SELF && least_size > 1) || (kind == MERGED && fp_world_size(t) == 1))
        return WORLD;
    return kind >= SUBSET && least_size >= fp_world_size(t) ? DUP : kind;
}

/* Deals the world's ranks to parts of `size`, in blocks or in turn. */
static int colour_of(int rank, int size, int parts, bool in_turn)
{
    if (rank >= size * parts)
        return MPI_UNDEFINED;
    return in_turn ? rank % parts : rank / size;
}

/* Rank 0 stays first, and the others are in reverse. */
static MPI_Comm create_from_group(fp_case *t, int np, bool by_members)
{
    int *ranks = fp_alloc(t, (size_t)np, sizeof *ranks);
    for (int i = 1; i < np; i++)
        ranks[i] = np - i;
    MPI_Group world, group;
    MPI_Comm made;
    FP_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    FP_CALL(MPI_Group_incl(world, np, ranks, &group));
    if (by_members)
        FP_CALL(MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &made));
    else
        FP_CALL(MPI_Comm_create(MPI_COMM_WORLD, group, &made));
    FP_CALL(MPI_Group_free(&group));
    FP_CALL(MPI_Group_free(&world));
    return made;
}

/* The even ranks, and then the odd ones. */
static MPI_Comm merge_halves(int rank)
{
    enum { TAG = 5 };
    MPI_Comm half, both, merged;
    FP_CALL(MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half));
    FP_CALL(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, TAG, &both));
    FP_CALL(MPI_Intercomm_merge(both, rank % 2, &merged));
    FP_CALL(MPI_Comm_free(&both));
    FP_CALL(MPI_Comm_free(&half));
    return merged;
}

/* On several nodes a duplicate stands in, since a case mustn't depend on where its ranks are. */
static MPI_Comm split_by_node(int np)
{
    MPI_Comm node;
    FP_CALL(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    if (fp_comm_of(node).size == np)
        return node;
    FP_CALL(MPI_Comm_free(&node));
    return fp_copy_comm(MPI_COMM_WORLD, FP_BY_DUP);
}

int fp_several_ranks(const fp_case *t)
{
    return fp_world_size(t) > 2 ? 3 : 2;
}

bool fp_choose_comm(fp_case *t, int least_size, fp_comm *comm)
{
    static const char *const names[] = {"world",   "dup",     "idup",   "reversed", "rotated",
                                        "created", "grouped", "merged", "grid",     "node",
                                        "self",    "subset",  "parts"};
    int rank = fp_world_rank(t), np = fp_world_size(t);
    /* Such a test has most of its cases here, and tries a combination too seldom to waste one. */
    if (np == 2 && t->entry->test.pairwise)
        least_size = 2;
    comm_kind kind = draw_kind(t, least_size);
    int size = kind == SELF ? 1 : np, colour = 0, key = rank;
    if (kind == REVERSED) {
        key = -rank;
    } else if (kind == ROTATED) {
        key = (rank + 1) % np;
    } else if (kind >= SUBSET) {
        int most = kind == PARTS && np / 2 >= least_size ? np / 2 : np - 1;
        size = most - fp_draw(t, most - least_size + 1);
        bool in_turn = fp_one_in(t, 2);
        int turn = fp_draw(t, np - 1), place = rank == 0 ? 0 : 1 + (rank - 1 + turn) % (np - 1);
        colour = colour_of(place, size, np / size, in_turn);
        if (kind == SUBSET && colour != 0)
            colour = MPI_UNDEFINED;
        if (np / size == 1)
            kind = SUBSET;
        key = fp_one_in(t, 2) ? -rank : rank;
    }
    fp_param(t, "comm", names[kind]);
    fp_param_int(t, "comm_size", size);
    FP_DESCRIBE(t, "communicator: %s, size %d", names[kind], size);

    MPI_Comm handle = kind == SELF ? MPI_COMM_SELF : MPI_COMM_WORLD;
    if (kind == WORLD || kind == SELF) {
        *comm = fp_comm_of(handle);
        return true;
    }
    if (kind == DUP)
        FP_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &handle));
    else if (kind == IDUP)
        handle = fp_copy_comm(MPI_COMM_WORLD, FP_BY_IDUP);
    else if (kind == CREATED || kind == GROUPED)
        handle = create_from_group(t, np, kind == GROUPED);
    else if (kind == GRID)
        FP_CALL(MPI_Cart_create(MPI_COMM_WORLD, 1, &np, &(int){true}, false, &handle));
    else if (kind == NODE)
        handle = split_by_node(np);
    else if (kind == MERGED)
        handle = merge_halves(rank);
    else
        FP_CALL(MPI_Comm_split(MPI_COMM_WORLD, colour, key, &handle));
    if (handle == MPI_COMM_NULL)
        return false;
    fp_join_part(t, colour);
    *comm = fp_adopt_comm(t, handle);
    return true;
}

const char *const fp_message_hints[FP_MESSAGE_HINTS] = {
    "mpi_assert_allow_overtaking", "mpi_assert_exact_length", "mpi_assert_no_any_source",
    "mpi_assert_no_any_tag"};

MPI_Info fp_choose_message_hints(fp_case *t)
{
    int chosen = fp_draw(t, FP_MESSAGE_HINTS + 2);
    MPI_Info info;
    FP_CALL(MPI_Info_create(&info));
    for (int i = 0; i < FP_MESSAGE_HINTS; i++) {
        if (i != chosen && chosen < FP_MESSAGE_HINTS)
            continue;
        fp_param(t, "hint", fp_message_hints[i]);
        FP_DESCRIBE(t, "the communicator has the hint %s", fp_message_hints[i]);
        FP_CALL(MPI_Info_set(info, fp_message_hints[i], "true"));
    }
    return info;
}

fp_comm fp_hinted_world(fp_case *t)
{
    MPI_Info info = fp_choose_message_hints(t);
    MPI_Comm hinted;
    FP_CALL(MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &hinted));
    FP_CALL(MPI_Info_free(&info));
    fp_param(t, "comm", "dup");
    fp_param_int(t, "comm_size", fp_world_size(t));
    return fp_adopt_comm(t, hinted);
}

MPI_Info fp_make_unknown_hint(void)
{
    MPI_Info info;
    FP_CALL(MPI_Info_create(&info));
    FP_CALL(MPI_Info_set(info, "fencepost_unknown_key", "true"));
    return info;
}

void fp_choose_late_rank(fp_case *t, fp_comm comm, int chances)
{
    if (!fp_choose_flag(t, "late_rank", chances))
        return;
    int late = fp_draw(t, comm.size);
    FP_DESCRIBE(t, "rank %d is late", late);
    if (comm.rank == late)
        fp_linger();
}
