/* The state of a running case, shared by the kit's modules and hidden from tests. */
#ifndef FP_CASE_H
#define FP_CASE_H

#include "../test.h"
#include "options.h"
#include "registry.h"

typedef struct fp_cleanup {
    struct fp_cleanup *next;
    void (*release)(void *object);
    void *object;
} fp_cleanup;

/* One value of a parameter: `text`, or `number` if there is no text. */
typedef struct fp_param_value {
    struct fp_param_value *next;
    const char *name, *text;
    long number;
} fp_param_value;

/* Observations one after another, each preceded by its length as a uint64_t. */
typedef struct {
    unsigned char *bytes;
    size_t length, capacity;
} fp_log;

struct fp_case {
    const fp_options *options;
    const fp_entry *entry;
    long number;
    int rank, size;
    int role; /* whose expectations this rank is compared with */

    uint64_t stream;
    uint64_t data_key; /* what buffers are filled from */
    uint64_t enumeration_key;
    long enumerated; /* combinations spanned by fp_enumerate so far */
    fp_param_value *params;

    fp_log observed;
    fp_log saved; /* when explaining: what the library observed */
    bool saved_is_loaded;

    const char *description;
    bool failed, unsupported;
    fp_cleanup *cleanups;
};

/* The case that this rank is in, or NULL. */
extern fp_case *fp_current_case;

void fp_case_seed(fp_case *t);
void fp_case_clean_up(fp_case *t);

#endif
