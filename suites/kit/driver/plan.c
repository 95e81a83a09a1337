#include "plan.h"

#include "files.h"

#include <stdlib.h>
#include <string.h>

static void add_range(fp_plan *plan, fp_range range)
{
    if (plan->length == plan->capacity) {
        plan->capacity = 2 * plan->capacity + 64;
        fp_range *grown = realloc(plan->ranges, plan->capacity * sizeof range);
        if (!grown)
            fp_abort("out of memory");
        plan->ranges = grown;
    }
    plan->ranges[plan->length++] = range;
}

static void read_plan(const fp_options *options, fp_plan *plan)
{
    FILE *file = fp_open("r", "%s", options->plan);
    const fp_entry *entry = NULL;
    char id[FP_ID_BYTES];
    long first, count;
    int save, fields;
    while ((fields = fscanf(file, "%159s %ld %ld %d", id, &first, &count, &save)) != EOF) {
        if (fields != 4 || first < 0 || count < 0)
            fp_abort("line %zu of %s isn't TEST FIRST COUNT SAVE", plan->length + 1, options->plan);
        if (!entry || strcmp(entry->id, id) != 0)
            entry = fp_find_entry(id);
        if (options->np < entry->test.min_ranks)
            fp_abort("%s needs at least %d ranks", id, entry->test.min_ranks);
        add_range(plan, (fp_range){entry, first, count, save != 0});
    }
    fp_close(file);
}

static void plan_profile(const fp_options *options, fp_plan *plan)
{
    bool matched = false;
    for (const fp_entry *entry = fp_first_entry(); entry; entry = entry->next) {
        if (strncmp(entry->id, options->only, strlen(options->only)) != 0)
            continue;
        matched = true;
        if (!entry->test.advisory && entry->test.min_ranks <= options->np)
            add_range(plan, (fp_range){entry, 0, fp_profile_cases(entry, options->profile), true});
    }
    if (!matched)
        fp_abort("no test's id starts with %s", options->only);
}

fp_plan fp_make_plan(const fp_options *options)
{
    fp_plan plan = {0};
    if (options->mode == FP_MODE_LIST)
        return plan;
    if (options->plan)
        read_plan(options, &plan);
    else
        plan_profile(options, &plan);
    return plan;
}
