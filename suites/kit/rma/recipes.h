/* The two kinds of script that most RMA tests are: one about synchronisation, with everyday data,
 * and one about data, with little synchronisation. Keeping them apart lets a library with a fault
 * in one still be tested for the other. */
#ifndef FP_RECIPES_H
#define FP_RECIPES_H

#include "script.h"

typedef struct {
    unsigned syncs;
    unsigned calls;    /* any, if not given */
    int most_epochs;   /* on each window; 3 if not given */
    int windows;       /* 1 if not given */
    size_t most_bytes; /* of a region; FP_TINY if not given */
    bool has_empty_epochs;
    bool has_derived_types;     /* in some of the regions */
    bool has_every_constructor; /* in a region of its own */
    unsigned options;
} fp_epochs_recipe;

void fp_play_epochs(fp_case *t, fp_epochs_recipe recipe);

enum { FP_ORIGIN = 1 << 0, FP_TARGET = 1 << 1, FP_RESULT = 1 << 2, FP_ALL_SIDES = (1 << 3) - 1 };

typedef enum {
    FP_GENERATED,
    FP_SHUFFLED, /* these two only look contiguous: fp_deceptive_layout */
    FP_REPEATING,
    FP_LONG_PLAIN,    /* enumerates 3 long sizes */
    FP_LONG_GAPPED,   /* enumerates those and fp_gapped_layout */
    FP_SHORT_GAPPED,  /* enumerates fp_gapped_layout, once and in several copies */
    FP_SPACED,        /* fp_spaced_layout */
    FP_FOUR_BLOCKS,   /* the other sides have the same constructor, but no gaps */
    FP_SHAPED,        /* fp_shaped_layout */
    FP_UNLIKE_BLOCKS, /* vectors, each with a block length of its own */
    FP_FEW_BLOCKS,    /* the same, in a few blocks of up to `units` each, or shorter ones */
    FP_SIBLINGS,      /* regions whose types are from fp_sibling_layout */
    FP_NESTED,        /* fp_nested_layout */
    FP_LONG_LIST,     /* fp_long_list_layout */
    FP_MANY_COPIES,   /* of one type of FP_COPIED_UNITS, which has been resized */
    FP_MANY_ITEMS,    /* fp_many_items_layout */
    FP_ONE_ITEM,      /* MPI_Type_contiguous of all the units */
    FP_ASSORTED,      /* fp_assorted_layout */
    FP_UNLIKE_SIDES,  /* the same, with `shape` at the target and `inner_shape` on other sides */
} fp_transfer_layout;

enum { FP_COPIED_UNITS = 48 };

typedef struct {
    unsigned calls;     /* one of these is drawn */
    unsigned syncs;     /* and one of these; any, if not given */
    fp_pairing pairing; /* puts and gets need no operation, and with no basic type move records */
    size_t most_bytes;  /* a single element if not given */
    int units;          /* if the length isn't to be drawn; there are then two epochs */
    int layouts;        /* so many regions, each with a layout of its own, of `units` or more */
    unsigned basic_groups; /* if given, each region after the first draws a type from these */
    unsigned derived, maybe_derived; /* sides with a derived type always, or mostly */
    fp_transfer_layout layout;       /* of the sides that are `derived` */
    fp_spacing spacing;              /* for FP_SPACED */
    fp_shape shape;                  /* for the layouts that take a constructor */
    fp_shape inner_shape;            /* for FP_NESTED and FP_UNLIKE_SIDES */
    bool has_spare_room;             /* the receiving side is longer than the data */
    bool has_items;                  /* plain sides are copies of a short contiguous type */
    bool takes_turns; /* each of the calls has an epoch; all must go with the syncs */
    bool shares_type; /* derived sides always have one datatype, not once in five */
    bool enumerates;  /* covers call × synchronisation × flavour in full */
    unsigned options;
} fp_transfer_recipe;

void fp_play_transfer(fp_case *t, fp_transfer_recipe recipe);

/* Some of the options that go with any script and with each other. Sets `option`. */
unsigned fp_draw_options(fp_case *t, int chances, unsigned left_out);

/* Regions that suit any call, mostly with derived types. The script must have its pairing. */
void fp_add_generated_regions(fp_script *script, int window, size_t most_bytes);

#endif
