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

/* One draw. `site` tells the places in the code apart; 0 stands for any. */
typedef struct {
    int64_t site;
    uint64_t value, most;
    bool is_taken;
} fp_choice;

typedef struct {
    fp_choice *choices;
    size_t length, capacity, first_untaken;
} fp_choice_list;

enum { FP_STACK_SPACE_BYTES = 128 << 10 };

struct fp_case {
    const fp_options *options;
    const fp_entry *entry;
    long number;
    int rank, size;
    int role; /* whose expectations this rank is compared with */

    uint64_t stream;
    uint64_t shared_stream;      /* waits here while the rank draws aside */
    unsigned char *buffer_space; /* where the next buffer goes, if it fits */
    size_t buffer_space_left;
    unsigned char *stack_space; /* in a frame that outlasts the case's clean-ups */
    bool buffer_space_is_lockable;
    bool is_aside, skews_buffers, blanks_buffers, packs_records, pads_records, spaces_records;
    int construction;  /* of datatypes: an fp_construction */
    uint64_t data_key; /* what buffers are filled from */
    uint64_t part_key; /* unlike that, it differs between ranks: see fp_join_part */
    uint64_t enumeration_key;
    long enumerated; /* combinations spanned by fp_enumerate so far */
    fp_param_value *params;
    long original;               /* the number that the stream is seeded with */
    bool is_listed;              /* draws come from `given`, and not from the stream */
    fp_choice_list given, drawn; /* with --choices */

    fp_log observed;
    fp_log saved; /* when explaining: what the library observed */
    bool saved_is_loaded;

    const char *description;
    bool failed, unsupported;
    fp_cleanup *cleanups;
};

/* The case that this rank is in, or NULL. */
extern fp_case *fp_current_case;

void fp_case_seed(fp_case *t, long number);
void fp_add_choice(fp_choice_list *list, fp_choice choice);
void fp_case_clean_up(fp_case *t);

#endif
