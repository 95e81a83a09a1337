/* A call's buffer with its count and datatype: what triggers ask about it, and ways to spoil it. */
#ifndef FENCEPOST_FAULTS_DATA_H
#define FENCEPOST_FAULTS_DATA_H

#include <mpi.h>
#include <stdbool.h>

typedef struct {
    void *base;
    int count;
    MPI_Datatype type;
    bool used; /* false where the call has no such argument, or the standard ignores it */
    /* The v and w collectives: */
    const int *counts, *displs;
    const MPI_Aint *byte_displs;
    const MPI_Datatype *types;
} data;

#define DATA(buffer, n, datatype)                                                                  \
    {                                                                                              \
        .base = (void *)(buffer), .count = (n), .type = (datatype), .used = true                   \
    }

/* All zero for data that isn't used. */
typedef struct {
    MPI_Aint size, lb, extent, true_lb, true_extent;
} layout;

layout layout_of(data d);
MPI_Aint bytes_of(data d);
MPI_Aint span_of(data d);       /* from its first byte to its last */
MPI_Aint lowest_offset(data d); /* of its first byte, from the base */
bool has_gaps(data d);          /* some bytes between its first and its last aren't part of it */
bool has_data(data d);          /* doesn't look at the type if the count is 0 */
bool is_one_block(data d);      /* some bytes, and no gaps */
bool is_compact(data d); /* its gaps are small enough to belong to the same array as its data */

MPI_Aint first_address(data d);
unsigned char *byte_at(data d, MPI_Aint offset); /* from the base */

bool has_leading_gap(data d); /* it has data, and its true lower bound is positive */

/* Whether it is several items without gaps, whose extent moves them apart. */
bool has_padding_between_items(data d);

bool is_derived(data d);
bool is_predefined(data d);                /* one or more of any predefined type */
bool is_plain(data d, MPI_Datatype basic); /* one or more of just that predefined type */
int combiner_of(data d);                   /* the outermost; MPI_UNDEFINED if large-count */
bool built_with(data d, int combiner);     /* at any depth */
int depth_of(data d);                      /* 0 for a predefined type */
MPI_Datatype basic_of(data d);             /* MPI_DATATYPE_NULL if there are several, or none */

bool is_real16(data d); /* one or more of MPI_REAL16, which a library needn't have */

/* The size of its one basic type; 0 if it has several, or one with padding. */
MPI_Aint element_size(data d);

/* The integer and address arguments of a derived type's outermost constructor. */
typedef struct {
    int *integers;
    MPI_Aint *addresses;
} recipe;
recipe recipe_of(data d);

/* Whether that is an indexed or indexed_block, with a block that lies before the previous. */
bool lists_blocks_out_of_order(data d);

/* The types that went into that constructor, for free_parts to free. */
MPI_Datatype *parts_of(data d);
void free_parts(MPI_Datatype *parts, int count);
/* The layout of the only type that went into a constructor, and how that type was made. */
layout inner_layout(data d, int *combiner);

/* How many blocks the outermost constructor lists one by one. */
int listed_blocks(data d);

typedef struct {
    int predefined, derived;
    int empty_after_first; /* derived ones of size 0 */
    MPI_Aint first_bytes;
} struct_members;

/* All zero unless the outermost constructor is a struct. */
struct_members members_of(data d);

typedef struct {
    int blocks, length, stride;
} vector_shape;

/* All zero unless it is one ascending vector of a predefined type, with gaps. */
vector_shape strided_shape(data d);

/* `count` items of the data, from item `first` on. */
data part_of(data d, MPI_Aint first, int count);
data last_item(data d);

/* The same number of basic elements, side by side from the data's first byte. */
data flattened(data d);

/* The data's type with its true bounds as its bounds: committed, and for the caller to free. */
MPI_Datatype resized_to_true_extent(data d);

/* The data's bytes in the order of its type map, in scratch memory; and the way back. */
unsigned char *packed(data d);
void unpack(const unsigned char *bytes, data into);

/* The same layout in scratch memory: zeroed, or with the data's present values. */
data blank_like(data d);
data snapshot_of(data d);

/* The elements of data that has one basic type, side by side in scratch memory. */
data flat_copy(data d);

void copy_data(data from, data into);
void clear_data(data d);

#endif
