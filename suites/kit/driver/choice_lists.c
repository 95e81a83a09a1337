#include "choice_lists.h"

#include "records.h"

#include <inttypes.h>
#include <stdlib.h>

void fp_read_choices(fp_case *t, FILE *file)
{
    long original, length;
    if (fscanf(file, "%ld %ld", &original, &length) != 2 || original < 0 || length < -1)
        fp_abort("%s has no line NUMBER LENGTH for case %ld", t->options->choices, t->number);
    fp_case_seed(t, original);
    t->is_listed = length >= 0;
    for (long i = 0; i < length; i++) {
        fp_choice choice = {0};
        if (fscanf(file, "%" SCNd64 ":%" SCNu64, &choice.site, &choice.value) != 2)
            fp_abort("a choice of case %ld in %s isn't SITE:VALUE", t->number, t->options->choices);
        fp_add_choice(&t->given, choice);
    }
}

void fp_finish_choices(fp_case *t, uint64_t calls)
{
    if (t->options->mode == FP_MODE_RECORD) {
        FILE *record = fp_record_begin("drawn");
        fprintf(record, ", \"case\": %ld, \"calls\": %" PRIu64 ", \"bytes\": %zu, \"choices\": [",
                t->number, calls, t->observed.length);
        for (size_t i = 0; t->rank == 0 && i < t->drawn.length; i++) {
            fp_choice choice = t->drawn.choices[i];
            fprintf(record, "%s[%" PRId64 ", %" PRIu64 ", %" PRIu64 "]", i ? ", " : "", choice.site,
                    choice.value, choice.most);
        }
        fputc(']', record);
        fp_record_finish();
    }
    free(t->given.choices);
    free(t->drawn.choices);
}
