/* A script on one or two windows, cut into turns wherever it holds no lock. */
#include "program.h"
#include "rma/recipes.h"
#include "rma/script_parts.h"

enum { MOST_EPOCHS = 4 };

typedef struct {
    fp_script *script;
    fp_step *rest;
    bool is_open;
} progress;

static size_t draw_most_bytes(fp_case *t)
{
    return fp_one_in(t, 6) ? FP_MEDIUM : FP_TINY;
}

/* A program keeps to some of the calls, so that each also turns up without the others. */
static unsigned draw_some(fp_case *t, int members)
{
    unsigned set = 0;
    for (int drawn = fp_draw_between(t, 1, 3); drawn > 0; drawn--)
        set |= FP_ONLY(fp_draw(t, members));
    return set;
}

static void plan_window(fp_script *script, int window)
{
    fp_case *t = script->t;
    if (fp_one_in(t, 2))
        fp_add_generated_regions(script, window, draw_most_bytes(t));
    else
        fp_add_everyday_regions(script, window, draw_most_bytes(t));
    unsigned calls = draw_some(t, FP_CALLS), syncs = draw_some(t, FP_SYNCS);
    for (int epochs = fp_choose_int(t, "epochs", 1, MOST_EPOCHS); epochs > 0; epochs--) {
        fp_sync sync = fp_draw_sync(t, syncs);
        bool has_plain_forms = !(FP_ONLY(sync) & FP_PASSIVE_SYNCS);
        fp_add_epoch(script, window, sync,
                     calls | (has_plain_forms ? (calls & FP_REQUEST_CALLS) << FP_PUT : 0));
    }
}

static void open_windows(const fp_activity *activity, progress *made)
{
    fp_script *script = made->script;
    MPI_Comm comm = fp_borrow_comm(activity, "window");
    for (int i = 0; i < script->windows; i++)
        script->stages[i].window->comm.handle = comm;
    FP_DESCRIBE(activity->t, "activity %d:", activity->number);
    made->rest = fp_open_script(script);
    made->is_open = true;
    fp_return_comm(activity, comm);
}

static bool take_turn(fp_activity *self)
{
    progress *made = self->state;
    if (!made->is_open) {
        open_windows(self, made);
        return true;
    }
    if (!made->rest) {
        if (fp_one_in(self->t, 2))
            fp_free_window(self->t, made->script->stages[0].window);
        return false;
    }
    fp_step *first = made->rest, *last = first;
    for (int steps = fp_draw(self->t, 16); last->next && (steps > 0 || last->is_glued); steps--)
        last = last->next;
    made->rest = last->next;
    last->next = NULL;
    fp_run_steps(made->script, first);
    return true;
}

bool fp_plan_one_sided(fp_activity *activity)
{
    fp_case *t = activity->t;
    fp_script *script = fp_begin_script_on(t, activity->comm, fp_choose_flavour(t));
    if (!script)
        return false;
    fp_set_options(script, fp_draw_options(t, 7, 0));
    script->pairing =
        fp_one_in(t, 2) ? fp_choose_pairing(t, FP_FOR_ACCUMULATE) : fp_choose_everyday_pairing(t);
    plan_window(script, 0);
    if (fp_one_in(t, 6)) {
        if (!fp_add_window(script, fp_choose_flavour(t)))
            return false;
        plan_window(script, 1);
    }
    fp_param_int(t, "windows", script->windows);
    progress *made = fp_alloc(t, 1, sizeof *made);
    made->script = script;
    activity->state = made;
    activity->take_turn = take_turn;
    return true;
}
