#include "rma/regions.h"

#include "rma/window.h"
#include "runtime/api.h"

#include <string.h>

/* How many regions start at or below the address. */
static size_t count_up_to(const ref_regions *regions, const char *address)
{
    size_t low = 0, high = regions->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)regions->items[middle].base <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ref_region *ref_regions_find(const ref_regions *regions, const char *address)
{
    size_t below = regions->count == 1 ? 1 : count_up_to(regions, address);
    /* An empty region may lie within another. */
    while (below > 0 && regions->items[below - 1].size == 0)
        below--;
    if (below == 0)
        return NULL;
    ref_region *region = &regions->items[below - 1];
    return (uintptr_t)address - (uintptr_t)region->base < region->size ? region : NULL;
}

bool ref_regions_cover(const ref_regions *regions, ref_buffer buffer)
{
    ref_run run;
    for (ref_cursor at = ref_cursor_start(buffer.type, buffer.count); ref_cursor_next(&at, &run);) {
        const char *next = ref_address(buffer.base, run.offset);
        for (MPI_Aint left = run.bytes; left > 0;) {
            const ref_region *region = ref_regions_find(regions, next);
            if (!region)
                return false;
            left -= region->base + region->size - next;
            next = region->base + region->size;
        }
    }
    return true;
}

void ref_regions_add(ref_window *window, char *base, size_t size)
{
    ref_region region = {.base = base, .size = size, .public = base};
    if (window->set->model == MPI_WIN_SEPARATE && size > 0) {
        region.public = ref_duplicate(base, size);
        region.agreed = ref_duplicate(base, size);
    }
    if (ref_options.races && size > 0)
        region.watch = ref_race_watch(window->watched, base, size);

    ref_regions *regions = &window->regions;
    if (regions->count == regions->capacity) {
        regions->capacity = 2 * regions->capacity + 1;
        regions->items = ref_resize(regions->items, regions->capacity, sizeof region);
    }
    size_t place = count_up_to(regions, base);
    memmove(&regions->items[place + 1], &regions->items[place],
            (regions->count++ - place) * sizeof region);
    regions->items[place] = region;
}

static void release_region(ref_region *region)
{
    if (region->watch)
        ref_race_unwatch(region->watch);
    if (region->agreed) {
        free(region->public);
        free(region->agreed);
    }
}

void ref_regions_clear(ref_window *window)
{
    for (size_t i = 0; i < window->regions.count; i++)
        release_region(&window->regions.items[i]);
    free(window->regions.items);
    window->regions = (ref_regions){0};
}

/* Copies the bytes of `from` that have changed since the copies agreed. */
static void carry_changes(const char *restrict from, char *restrict agreed, char *restrict to,
                          size_t size)
{
    enum { STRETCH = 512 };
    for (size_t start = 0; start < size; start += STRETCH) {
        size_t end = size - start < STRETCH ? size : start + STRETCH;
        if (memcmp(from + start, agreed + start, end - start) == 0)
            continue;
        if (memcmp(to + start, agreed + start, end - start) == 0)
            memcpy(to + start, from + start, end - start);
        else
            for (size_t i = start; i < end; i++)
                if (from[i] != agreed[i])
                    to[i] = from[i];
        memcpy(agreed + start, from + start, end - start);
    }
}

static bool is_gone(const ref_region *region)
{
    return region->watch && ref_race_was_freed(region->watch);
}

void ref_regions_publish(ref_window *window)
{
    if (window->set->model != MPI_WIN_SEPARATE)
        return;
    for (size_t i = 0; i < window->regions.count; i++) {
        ref_region *region = &window->regions.items[i];
        if (!is_gone(region))
            carry_changes(region->base, region->agreed, region->public, region->size);
    }
    if (ref_options.races)
        ref_race_publish(window->watched);
}

void ref_regions_refresh(ref_window *window)
{
    if (window->set->model != MPI_WIN_SEPARATE)
        return;
    for (size_t i = 0; i < window->regions.count; i++) {
        ref_region *region = &window->regions.items[i];
        if (region->updated && !is_gone(region))
            carry_changes(region->public, region->agreed, region->base, region->size);
        region->updated = false;
    }
    if (ref_options.races)
        ref_race_refresh(window->watched);
}

static int get_dynamic_window(MPI_Win handle, ref_window **window)
{
    REF_TRY(ref_window_get(handle, window));
    REF_REQUIRE((*window)->set->flavor == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR, "12.2.4",
                "the window isn't from MPI_Win_create_dynamic");
    return MPI_SUCCESS;
}

static bool overlaps_region(const ref_regions *regions, const char *base, size_t size)
{
    if (size == 0)
        return false;
    size_t end = count_up_to(regions, base + size - 1);
    for (size_t i = count_up_to(regions, base); i < end; i++)
        if (regions->items[i].size > 0)
            return true;
    return ref_regions_find(regions, base) != NULL;
}

REF_API(Win_attach, MPI_Win handle, void *base, MPI_Aint size)
{
    REF_ENTER();
    ref_window *window;
    REF_TRY(get_dynamic_window(handle, &window));
    REF_REQUIRE(size >= 0, MPI_ERR_SIZE, "12.2.4", "the size is %lld", (long long)size);
    REF_REQUIRE(base || size == 0, MPI_ERR_BASE, "12.2.4", "the base is NULL");
    REF_REQUIRE(!overlaps_region(&window->regions, base, (size_t)size), MPI_ERR_RMA_ATTACH,
                "12.2.4", "the memory overlaps memory that is attached to this window already");
    ref_regions_add(window, base, (size_t)size);
    return MPI_SUCCESS;
}

REF_API(Win_detach, MPI_Win handle, const void *base)
{
    REF_ENTER();
    ref_window *window;
    REF_TRY(get_dynamic_window(handle, &window));
    ref_regions *regions = &window->regions;
    size_t end = count_up_to(regions, base);
    REF_REQUIRE(end > 0 && regions->items[end - 1].base == base, MPI_ERR_BASE, "12.2.4",
                "no memory is attached to this window at that address");
    release_region(&regions->items[end - 1]);
    memmove(&regions->items[end - 1], &regions->items[end],
            (regions->count-- - end) * sizeof *regions->items);
    return MPI_SUCCESS;
}
