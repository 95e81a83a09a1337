/* Draws legal collective calls. A recipe says what a test is about; what it leaves 0 is simple. */
#ifndef FP_COLL_RECIPES_H
#define FP_COLL_RECIPES_H

#include "collective.h"

#define FP_ONLY(member) (1U << (member))
#define FP_KINDS(first, last) (FP_ONLY((last) + 1) - FP_ONLY(first))

enum {
    FP_MOVING_KINDS = FP_KINDS(FP_BCAST, FP_ALLTOALLW),
    FP_REDUCING_KINDS = FP_KINDS(FP_REDUCE, FP_EXSCAN),
    FP_DATA_KINDS = FP_KINDS(FP_BCAST, FP_EXSCAN),
    FP_INTER_KINDS = FP_KINDS(FP_BCAST, FP_REDUCE_SCATTER),
    FP_NEIGHBOR_KINDS = FP_KINDS(FP_NEIGHBOR_ALLGATHER, FP_NEIGHBOR_ALLTOALLW),
    FP_LISTING_KINDS = FP_ONLY(FP_GATHERV) | FP_ONLY(FP_SCATTERV) | FP_ONLY(FP_ALLGATHERV) |
                       FP_ONLY(FP_ALLTOALLV) | FP_ONLY(FP_ALLTOALLW),
    FP_NEIGHBOR_LISTING_KINDS = FP_ONLY(FP_NEIGHBOR_ALLGATHERV) | FP_ONLY(FP_NEIGHBOR_ALLTOALLV) |
                                FP_ONLY(FP_NEIGHBOR_ALLTOALLW),
    FP_ANY_FORM = FP_ONLY(FP_FORMS) - 1,
};

typedef enum {
    FP_BASIC_TYPES,
    FP_DERIVED_TYPES, /* which differ between members and sides; reductions get a user's function */
    FP_MIXED_TYPES,   /* either of those */
    FP_EMPTY_TYPES,   /* nothing is often given as some copies of a type with no elements */
    FP_SPACED_TYPES,  /* some sides from fp_spaced_layout; few suit lists of types */
    FP_SIBLING_TYPES, /* from fp_sibling_layout; for calls that only move */
    FP_DOUBLES,       /* for calls that only move */
    FP_BYTES,         /* for calls that only move */
    FP_SPLIT_PAIRS,   /* a pair type meets its two members; for calls that only move */
    FP_RECORDS,       /* from fp_choose_record, as they are */
    FP_TYPE_BY_LINK,  /* each pair of ranks has a basic type of its own; for lists of types */
} fp_type_choice;

typedef struct {
    unsigned kinds;
    unsigned forms; /* blocking and nonblocking if not given */
    fp_type_choice types;
    fp_spacing spacing;
    fp_shape shape; /* for FP_SIBLING_TYPES */
    fp_op_choice ops;
    const fp_basic *basic; /* if that isn't to be drawn; a reduction is then a sum */
    fp_layout (*make_layout)(fp_case *t, fp_type *unit, int units); /* in place of the spacing's */
    size_t most_bytes; /* of a block, as for fp_choose_elements */
    int least_bytes;   /* of a block, which is then up to half as long again */
    int elements;      /* of a block, if that isn't to be drawn */
    int most_starts;   /* of a persistent request, which gets up to 100 fewer; a few if not given */
    bool is_round;     /* a block has just `least_bytes` */
    bool large_count;
    bool crosses_widths;  /* a user's function has a large count just if the call hasn't */
    bool sweeps_sizes;    /* every power of two in bytes, where algorithms switch, is enumerated */
    bool nulls;           /* for ignored arguments */
    bool distant;         /* data far from the buffer's address, or from MPI_BOTTOM */
    bool frees_early;     /* datatypes and operations */
    bool is_empty;        /* every count is 0 */
    bool never_empty;     /* every block holds data */
    bool lopsided;        /* some blocks of a list are thousands of times as long as others */
    bool is_uniform;      /* all blocks of a list are alike in length */
    bool rereads;         /* the blocks that are sent all start, or all end, at one place */
    bool unlike_ways;     /* two neighbours may send each other different amounts */
    bool guards_lists;    /* lists of arguments can't be written, nor read beyond their end */
    bool favours_columns; /* derived types whose copies lie between each other's elements */
    bool has_tiles;       /* displacements of a list place its blocks in two dimensions */
    bool has_long_items;  /* a reduction's data are in a few items of a derived type */
    bool strays;          /* empty blocks have displacements far outside the buffer */
    bool every_root;      /* enumerates 4, which on more ranks stand for the others */
    bool spaces_all;      /* with FP_SPACED_TYPES, every side is */
    bool spaces_one;      /* or just the sending or the receiving side, enumerated */
    bool keeps_apart;     /* the two buffers never touch */
    bool tries_both_placings; /* of a reduction with one count, as FP_EVERY_OP does too */
    bool among_several;       /* the case has other calls, so kind and form aren't enumerated */
} fp_recipe;

/* One of a set of kinds or forms. */
int fp_pick_from_set(fp_case *t, unsigned set, bool enumerates);

/* A recipe for blocking and nonblocking calls that joins what other tests try one at a time. Each
 * unusual thing turns up once in `chances` recipes. */
fp_recipe fp_draw_recipe(fp_case *t, unsigned kinds, int chances);
/* The same with an enumerated spacing, for those of the kinds that can have it. */
fp_recipe fp_draw_spaced_recipe(fp_case *t, unsigned kinds);

/* For a call that only moves. Enumerates the spacings, with nothing else that is unusual. */
fp_recipe fp_enumerate_spacing(fp_case *t, unsigned kinds);

/* For a call that only moves. Enumerates 5 things that a type can be (gapped, nested, out of
 * order, repeating, long), and up to 8 constructors for each. */
fp_recipe fp_enumerate_constructed_recipe(fp_case *t, unsigned kinds);

/* For a call that only moves. Enumerates the 5 constructors that take lists, which are vast. */
fp_recipe fp_vast_list_recipe(fp_case *t, unsigned kinds);

/* For a call that only moves. Enumerates 8 constructors, each over each of the 8 and over a
 * contiguous type. */
fp_recipe fp_nested_recipe(unsigned kinds);

/* For a call that only moves. Enumerates the 12 constructors, for fp_assorted_layout. */
fp_recipe fp_assorted_recipe(fp_case *t, unsigned kinds);

/* For a call that only moves. One side is a long item with gaps, by each of 8 constructors, and the
 * other is plain; both ways round. */
fp_recipe fp_long_item_recipe(fp_case *t, unsigned kinds);

/* The same with fp_many_items_layout. */
fp_recipe fp_many_items_recipe(fp_case *t, unsigned kinds);
/* The same with over half a megabyte, in items of 3, 5 or 7 elements. */
fp_recipe fp_odd_items_recipe(fp_case *t, unsigned kinds);

/* For those of the kinds that have displacements and one type: the blocks are tiles of a matrix. */
fp_recipe fp_tile_recipe(fp_case *t, unsigned kinds);

/* Every block is a vector of tens of KiB, with runs of an odd length. */
fp_recipe fp_long_face_recipe(fp_case *t, unsigned kinds);
/* Every block is hundreds of KiB of structs. */
fp_recipe fp_long_records_recipe(unsigned kinds);

/* Sets these parameters, with those of fp_choose_reduction, of fp_choose_elements, and of
 * fp_param_layout for the role `data`:
 *   call        the function, as in MPI_Igatherv_c
 *   collective  its kind, as in gatherv
 *   form        blocking, nonblocking or persistent
 *   root        its rank
 *   in_place, frees_early, guards_lists, generated_types   yes or no
 *   in_place_on some, if not all ranks of a reduce-scatter are
 *   ignored     valid, null_pointers, null_all, junk_count, other_buffer,
 *               zero_amount or other_amount
 *   contact     send_first or recv_first: one buffer begins where the other ends
 *   anchor      near, far_above, far_below or bottom
 *   near_side   send or recv, if the anchor holds only for the other
 *   blocks      zero_count, all_zero (a list of counts), empty_type, uneven, gaps, shuffled,
 *               negative, unlike_types, unlike_ways, one_way_empty, lopsided, reread, stray,
 *               slabs, tiles
 *   pattern     of a list's counts: uniform, nearly_uniform, ring, diagonal, one_sender,
 *               one_receiver or one_idle
 *   buffer_bytes the data in the fullest buffer, all blocks together
 *   null_buffer send or recv: a significant buffer with no elements is NULL
 * In a crowd, those about blocks and buffers are taken from the first few members and the root. */
fp_collective fp_choose_collective(fp_case *t, const fp_party *party, fp_recipe recipe);
/* A reduction with one count: the same in place if it wasn't, and the other way round. */
fp_collective fp_with_other_placing(fp_case *t, fp_collective call);

#endif
