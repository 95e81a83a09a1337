/* Collectives whose buffers span more than 2 GiB, where an int can't hold a size or an offset. */
#ifndef FP_COLL_GIGABYTES_H
#define FP_COLL_GIGABYTES_H

#include "collective.h"

typedef enum {
    FP_WIDE_ITEMS,    /* a few ints, of an extent that spreads them over 4.5 GiB */
    FP_LONG_BLOCKS,   /* 2 GiB of ints in each block, or in one block of a list */
    FP_ONE_LONG_ITEM, /* the same as one item of a contiguous type; not for lists and reductions */
    FP_LONG_IN_BYTES, /* the same, counted in bytes by the _c function */
    FP_SHARED_OUT,    /* the blocks have more than INT_MAX bytes between them; not for lists */
    FP_LONG_PAIRS,    /* any two of four blocks have; not for lists and reductions */
} fp_vastness;

typedef enum { FP_IN_A_GROUP, FP_BETWEEN_GROUPS } fp_grouping;

/* A whole case on the world's first few ranks, which enumerates the kinds, each blocking and
 * nonblocking. Neighbours are in a line, with edges one way. Sets `call`, `collective`, `form`,
 * `comm`, `comm_size`, `in_place`, and `root` where there is one. */
void fp_check_gigabytes(fp_case *t, unsigned kinds, fp_vastness vastness, fp_grouping grouping);

#endif
