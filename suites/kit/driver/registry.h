/* The tests in this binary. Filled before main, and sorted by id. */
#ifndef FP_REGISTRY_H
#define FP_REGISTRY_H

#include "../test.h"

enum { FP_ID_BYTES = 160 };

typedef struct fp_entry {
    struct fp_entry *next;
    fp_test test;
    char id[FP_ID_BYTES];
    char stem[FP_ID_BYTES]; /* the id as part of a file name */
} fp_entry;

const fp_entry *fp_first_entry(void);
const fp_entry *fp_find_entry(const char *id);

long fp_profile_cases(const fp_entry *entry, const char *profile);

/* Writes tests.jsonl. */
void fp_list_tests(const char *folder);

#endif
