#include "saved.h"

#include "files.h"

#define SAVED_PATH "%s/%s.%ld.%d.observed"

void fp_save_observations(const fp_case *t)
{
    FILE *file = fp_open("w", SAVED_PATH, t->options->out, t->entry->stem, t->number, t->role);
    if (t->observed.length > 0)
        fwrite(t->observed.bytes, 1, t->observed.length, file);
    fp_close(file);
}

const fp_log *fp_saved_observations(fp_case *t)
{
    if (t->saved_is_loaded)
        return &t->saved;
    t->saved_is_loaded = true;
    FILE *file =
        fp_open_if_present(SAVED_PATH, t->options->folder, t->entry->stem, t->number, t->role);
    if (file) {
        fseek(file, 0, SEEK_END);
        size_t length = (size_t)ftell(file);
        rewind(file);
        t->saved.bytes = fp_alloc(t, length, 1);
        t->saved.length = fread(t->saved.bytes, 1, length, file);
        fp_close(file);
    }
    return &t->saved;
}
