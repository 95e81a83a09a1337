#include "rma/allocation.h"

#include "checking/window_hooks.h"
#include "runtime/api.h"

#include <search.h>
#include <string.h>

/* The start of each block is filled, so that a program that counts on zeros shows it. */
enum { FILLED_BYTES = 1 << 16, FILLER = 0xa5 };

typedef struct {
    uintptr_t start, end;
    const ref_rank *owner; /* NULL if it is a window's */
} block;

static void *blocks; /* a search tree */

/* Blocks that overlap are equal, so that any address in one finds it. */
static int compare_blocks(const void *first, const void *second)
{
    const block *a = first, *b = second;
    return (a->start >= b->end) - (b->start >= a->end);
}

static block *find_block(const void *address)
{
    block key = {(uintptr_t)address, (uintptr_t)address + 1, NULL};
    block **node = tfind(&key, &blocks, compare_blocks);
    return node ? *node : NULL;
}

static int allocate(MPI_Aint size, size_t alignment, const ref_rank *owner, void **base)
{
    size_t bytes = size > 0 ? (size_t)size : 1;
    REF_REQUIRE(posix_memalign(base, alignment, bytes) == 0, MPI_ERR_NO_MEM, "9.2",
                "there is no room for %zu bytes", bytes);
    memset(*base, FILLER, bytes < FILLED_BYTES ? bytes : FILLED_BYTES);
    block made = {(uintptr_t)*base, (uintptr_t)*base + bytes, owner};

    /* Blocks that the program gave to free() instead of MPI_Free_mem may still be here. */
    block *kept = ref_duplicate(&made, sizeof made), **node;
    while ((node = tsearch(kept, &blocks, compare_blocks)) && *node != kept) {
        block *stale = *node;
        tdelete(stale, &blocks, compare_blocks);
        free(stale);
    }
    if (!node)
        ref_refuse("out of memory");
    return MPI_SUCCESS;
}

size_t ref_allocation_alignment(const ref_info *info)
{
    const char *text = ref_info_value(info, "mpi_minimum_memory_alignment");
    size_t wanted = text ? strtoul(text, NULL, 10) : 0;
    bool power_of_two = (wanted & (wanted - 1)) == 0;
    return power_of_two && wanted > _Alignof(max_align_t) ? wanted : _Alignof(max_align_t);
}

int ref_allocation_new(MPI_Aint size, size_t alignment, void **base)
{
    return allocate(size, alignment, NULL, base);
}

void ref_allocation_free(void *base)
{
    block *found = find_block(base);
    if (ref_options.races)
        ref_race_free(base, found->end - found->start, ref_self->call.site);
    tdelete(found, &blocks, compare_blocks);
    free(found);
    free(base);
}

bool ref_allocation_holds(const void *address)
{
    return find_block(address) != NULL;
}

REF_API(Alloc_mem, MPI_Aint size, MPI_Info info_handle, void *baseptr)
{
    REF_ENTER();
    const ref_info *info;
    void *base;
    REF_TRY(ref_info_get(info_handle, &info));
    REF_NEED(baseptr);
    REF_REQUIRE(size >= 0, MPI_ERR_SIZE, "9.2", "the size is %lld", (long long)size);
    REF_TRY(allocate(size, ref_allocation_alignment(info), ref_self, &base));
    memcpy(baseptr, &base, sizeof base);
    return MPI_SUCCESS;
}

REF_API(Free_mem, void *base)
{
    REF_ENTER();
    if (!base) {
        ref_warn("not portable", "9.2", "a library may refuse to free NULL");
        return MPI_SUCCESS;
    }
    const block *found = find_block(base);
    REF_REQUIRE(found && found->start == (uintptr_t)base && found->owner == ref_self, MPI_ERR_BASE,
                "9.2", "the address isn't from MPI_Alloc_mem, or has been freed already");
    ref_allocation_free(base);
    return MPI_SUCCESS;
}
