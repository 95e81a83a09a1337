/* Describes a script: its regions, then what each rank does in order. */
#include "script_parts.h"

#include <string.h>

enum { MOST_STEPS_SHOWN = 48 };

static const char *const verbs[FP_STEP_KINDS] = {
    [FP_STEP_FENCE] = "fence",
    [FP_STEP_POST] = "post",
    [FP_STEP_START] = "start",
    [FP_STEP_COMPLETE] = "complete",
    [FP_STEP_WAIT] = "wait",
    [FP_STEP_TEST] = "test",
    [FP_STEP_LOCK_EXCLUSIVE] = "lock exclusive",
    [FP_STEP_LOCK_SHARED] = "lock shared",
    [FP_STEP_UNLOCK] = "unlock",
    [FP_STEP_LOCK_ALL] = "lock_all",
    [FP_STEP_UNLOCK_ALL] = "unlock_all",
    [FP_STEP_FLUSH] = "flush",
    [FP_STEP_FLUSH_LOCAL] = "flush_local",
    [FP_STEP_FLUSH_ALL] = "flush_all",
    [FP_STEP_FLUSH_LOCAL_ALL] = "flush_local_all",
    [FP_STEP_SYNC] = "sync",
    [FP_STEP_BARRIER] = "barrier",
    [FP_STEP_SEND] = "send to",
    [FP_STEP_RECEIVE] = "receive from",
    [FP_STEP_LINGER] = "sleep",
    [FP_STEP_FREE_TYPES] = "free types of",
    [FP_STEP_WAIT_REQUEST] = "wait for",
    [FP_STEP_TEST_REQUEST] = "poll",
    [FP_STEP_REUSE] = "check and reuse",
    [FP_STEP_FILL] = "fill",
    [FP_STEP_OBSERVE] = "check",
};

static const char *short_name(const fp_region *region)
{
    return region->buffer.name + strlen("window ");
}

static const char *operation_text(fp_case *t, const fp_operation *operation)
{
    return fp_format(t, "#%d %s(%s%s%s)", operation->number, fp_call_names[operation->call],
                     operation->has_null_target ? "MPI_PROC_NULL" : short_name(operation->region),
                     operation->op ? ", " : "", operation->op ? operation->op->name : "");
}

static const char *step_text(const fp_script *script, const fp_step *step, int player)
{
    fp_case *t = script->t;
    if (step->kind == FP_STEP_OPERATE)
        return operation_text(t, step->operation);
    if (step->operation)
        return fp_format(t, "%s #%d", verbs[step->kind], step->operation->number);
    if (step->region)
        return fp_format(t, "%s %s", verbs[step->kind], short_name(step->region));

    const char *text = verbs[step->kind];
    for (int peer = 0; peer < script->players; peer++)
        if (step->peers & FP_ONLY(peer))
            text = fp_format(t, "%s %d", text, fp_rank_of_player(script, peer));
    for (int i = 0; i < FP_ASSERTIONS; i++)
        if (step->asserting[i] & FP_ONLY(player))
            text = fp_format(t, "%s %s", text, fp_assertion_names[i] + strlen("MPI_MODE_"));
    if (script->windows > 1 && step->kind <= FP_STEP_SYNC)
        text = fp_format(t, "%s on window %d", text, step->window + 1);
    return text;
}

static bool is_fetched_from(const fp_region *region, const fp_step *steps)
{
    FP_EACH (const fp_step, step, steps)
        if (step->operation && step->operation->region == region &&
            fp_plain_form(step->operation->call) == FP_GET_ACCUMULATE)
            return true;
    return false;
}

static void describe_region(const fp_script *script, int window, const fp_region *region,
                            const fp_region *previous, const fp_step *steps)
{
    fp_case *t = script->t;
    const fp_transfer *transfer = &region->transfer;
    const char *place = fp_format(t, "%s: rank %d, window %d, byte %zu", short_name(region),
                                  fp_rank_of_player(script, region->owner), window + 1,
                                  region->offset + region->buffer.base_offset);
    bool has_result = is_fetched_from(region, steps);
    if (previous && previous->transfer.target.type == transfer->target.type &&
        previous->transfer.target.count == transfer->target.count &&
        has_result <= is_fetched_from(previous, steps)) {
        FP_DESCRIBE(t, "%s; the same types", place);
        return;
    }
    FP_DESCRIBE(t, "%s; origin %s; target %s%s%s", place, fp_layout_text(t, transfer->origin),
                fp_layout_text(t, transfer->target), has_result ? "; result " : "",
                has_result ? fp_layout_text(t, transfer->result) : "");
}

static void describe_player(const fp_script *script, const fp_step *steps, int player)
{
    fp_case *t = script->t;
    const char *text = "";
    int count = 0;
    FP_EACH (const fp_step, step, steps)
        if ((step->who & FP_ONLY(player)) && count++ < MOST_STEPS_SHOWN)
            text = fp_format(t, "%s%s%s", text, *text ? "; " : "", step_text(script, step, player));
    FP_DESCRIBE(t, "rank %d: %s%s", fp_rank_of_player(script, player), text,
                count > MOST_STEPS_SHOWN ? fp_format(t, "; ... %d steps", count) : "");
}

void fp_describe_steps(const fp_script *script, const fp_step *steps)
{
    for (int window = 0; window < script->windows; window++) {
        const fp_region *previous = NULL;
        FP_EACH (const fp_region, region, script->stages[window].regions) {
            describe_region(script, window, region, previous, steps);
            previous = region;
        }
    }
    for (int player = 0; player < script->players; player++)
        describe_player(script, steps, player);
}
