/* The test that `fencepost fuzz` runs. */
#include "program.h"

enum { MOST_ACTIVITIES = 5 };

MPI_Comm fp_borrow_comm(const fp_activity *activity, const char *user)
{
    MPI_Comm comm = activity->comm.handle;
    if (fp_one_in(activity->t, 8)) {
        fp_param(activity->t, "comm_freed_under", user);
        FP_DESCRIBE(activity->t, "activity %d uses a duplicate, and frees it early",
                    activity->number);
        FP_CALL(MPI_Comm_dup(activity->comm.handle, &comm));
    }
    return comm;
}

void fp_return_comm(const fp_activity *activity, MPI_Comm borrowed)
{
    if (borrowed != activity->comm.handle)
        FP_CALL(MPI_Comm_free(&borrowed));
}

/* All ranks must go on drawing alike, so none is left out, and parts have one size. */
static fp_comm derive_comm(fp_case *t, fp_comm parent, const char **name)
{
    static const char *const names[] = {"dup", "reversed", "rotated", "parts"};
    int kind = fp_draw(t, FP_LENGTH(names)), parts = 1;
    MPI_Comm made;
    if (kind == 3)
        parts += fp_draw(t, parent.size);
    while (parent.size % parts != 0)
        parts++;
    int key = kind == 1                                     ? -parent.rank
              : kind == 2 && parent.rank == parent.size - 1 ? -1
                                                            : parent.rank;
    if (kind == 0)
        FP_CALL(MPI_Comm_dup(parent.handle, &made));
    else
        FP_CALL(MPI_Comm_split(parent.handle, parent.rank % parts, key, &made));
    *name = names[kind];
    return fp_adopt_comm(t, made);
}

static void choose_comm(fp_activity *activity, const fp_activity *earlier)
{
    fp_case *t = activity->t;
    int source = fp_draw(t, activity->number);
    const char *name = source ? "same" : "world";
    activity->comm = source ? earlier[source - 1].comm : fp_comm_of(MPI_COMM_WORLD);
    const char *parent = source ? fp_format(t, "that of activity %d", source) : "the world";
    bool is_derived = fp_one_in(t, 4);
    if (is_derived)
        activity->comm = derive_comm(t, activity->comm, &name);
    if (is_derived || !source)
        fp_param(t, "comm", name);
    fp_param_int(t, "comm_size", activity->comm.size);
    FP_DESCRIBE(t, "activity %d, on %s%s", activity->number, parent,
                is_derived ? fp_format(t, " (%s, size %d)", name, activity->comm.size) : "");
}

static bool plan(fp_activity *activity, const fp_activity *earlier)
{
    static const struct {
        const char *name;
        bool (*plan)(fp_activity *activity);
    } kinds[] = {{"collective", fp_plan_collective}, {"one_sided", fp_plan_one_sided},
                 {"messages", fp_plan_messages},     {"neighbourhood", fp_plan_neighbourhood},
                 {"collective", fp_plan_collective}, {"one_sided", fp_plan_one_sided},
                 {"collective", fp_plan_collective}};
    choose_comm(activity, earlier);
    int kind = fp_draw(activity->t, FP_LENGTH(kinds));
    fp_param(activity->t, "activity", kinds[kind].name);
    return kinds[kind].plan(activity);
}

FP_TEST(program, random, "12.7", .on_request = true)
{
    fp_activity activities[MOST_ACTIVITIES];
    int count = 0;
    /* A choice for each, and not a count, lets shrinking take out any one of them. */
    for (int i = 0; i < MOST_ACTIVITIES; i++) {
        if (!fp_one_in(t, 2) && (count > 0 || i < MOST_ACTIVITIES - 1))
            continue;
        activities[count] = (fp_activity){.t = t, .number = count + 1};
        if (!plan(&activities[count++], activities))
            return;
    }
    fp_param_int(t, "activities", count);

    while (count > 0) {
        int next = fp_draw(t, count);
        if (!activities[next].take_turn(&activities[next]))
            for (count--; next < count; next++)
                activities[next] = activities[next + 1];
    }
}
