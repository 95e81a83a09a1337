/* The memory of one rank's window: one region, or as many as are attached. In the separate model
 * (12.4) each has a real public copy, which meets the private one as late as 12.7 allows. */
#ifndef REF_REGIONS_H
#define REF_REGIONS_H

#include "checking/window_hooks.h"

typedef struct ref_window ref_window;

typedef struct {
    char *base;
    size_t size;
    char *public; /* `base` in the unified model */
    char *agreed; /* what both copies last held; NULL in the unified model */
    bool updated; /* in the public copy, since the private one was refreshed */
    ref_watch *watch;
} ref_region;

/* Sorted by address. */
typedef struct {
    ref_region *items;
    size_t count, capacity;
} ref_regions;

void ref_regions_add(ref_window *window, char *base, size_t size);
void ref_regions_clear(ref_window *window);

/* The region that holds the address, or NULL. */
ref_region *ref_regions_find(const ref_regions *regions, const char *address);

/* Whether regions hold all the data of a buffer. */
bool ref_regions_cover(const ref_regions *regions, ref_buffer buffer);

/* The owner's stores reach the public copy (rule 5); updates reach the private one (rule 6). */
void ref_regions_publish(ref_window *window);
void ref_regions_refresh(ref_window *window);

#endif
