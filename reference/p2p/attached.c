/* 3.6 Buffer allocation and usage. Messages aren't kept in the buffer, but are counted against it
 * until they are matched. */
#include "p2p/message.h"
#include "runtime/api.h"

#include <stdio.h>
#include <string.h>

static struct attachment {
    bool attached;
    void *base;
    MPI_Count size, used;
} attachments[REF_MAX_RANKS];

int ref_attached_reserve(size_t bytes)
{
    struct attachment *own = &attachments[ref_self->index];
    MPI_Count needed = (MPI_Count)bytes + MPI_BSEND_OVERHEAD;
    REF_REQUIRE(own->base == MPI_BUFFER_AUTOMATIC || needed <= own->size - own->used,
                MPI_ERR_BUFFER, "3.6",
                "the message needs %lld bytes of the attached buffer, which has %lld free", needed,
                own->size - own->used);
    own->used += needed;
    return MPI_SUCCESS;
}

void ref_attached_release(int world_rank, size_t bytes)
{
    attachments[world_rank].used -= (MPI_Count)bytes + MPI_BSEND_OVERHEAD;
    ref_wake(&ref_ranks[world_rank]);
}

static int attach(void *buffer, MPI_Count size)
{
    struct attachment *own = &attachments[ref_self->index];
    size = buffer == MPI_BUFFER_AUTOMATIC ? 0 : size;
    REF_REQUIRE(!own->attached, MPI_ERR_BUFFER, "3.6", "a buffer is already attached");
    REF_REQUIRE(size == 0 || (size > 0 && buffer), MPI_ERR_BUFFER, "3.6",
                "there is no buffer of %lld bytes", size);
    *own = (struct attachment){true, buffer, size, 0};
    return MPI_SUCCESS;
}

static void explain(const void *subject, char *text, size_t size)
{
    (void)subject;
    snprintf(text, size, "for its buffered messages to be received");
}

static int detach(void *buffer_addr, MPI_Count *size)
{
    struct attachment *own = &attachments[ref_self->index];
    REF_NEED(buffer_addr);
    while (own->used > 0)
        ref_block(explain, NULL);
    memcpy(buffer_addr, &own->base, sizeof own->base);
    *size = own->size;
    *own = (struct attachment){0};
    return MPI_SUCCESS;
}

REF_API(Buffer_attach, void *buffer, int size)
{
    REF_ENTER();
    return attach(buffer, size);
}

REF_API(Buffer_attach_c, void *buffer, MPI_Count size)
{
    REF_ENTER();
    return attach(buffer, size);
}

REF_API(Buffer_detach, void *buffer_addr, int *size)
{
    REF_ENTER();
    REF_NEED(size);
    MPI_Count bytes;
    REF_TRY(detach(buffer_addr, &bytes));
    *size = bytes == (int)bytes ? (int)bytes : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

REF_API(Buffer_detach_c, void *buffer_addr, MPI_Count *size)
{
    REF_ENTER();
    REF_NEED(size);
    return detach(buffer_addr, size);
}
