/* Datatypes as plain data: where their elements lie is worked out here, never asked of the library.
 *
 * Types belong to the case. A handle is made only on the ranks that ask for it.
 */
#ifndef FP_DATATYPES_H
#define FP_DATATYPES_H

#include "basics.h"

typedef enum {
    FP_BASIC,
    FP_CONTIGUOUS,
    FP_VECTOR,
    FP_HVECTOR,
    FP_INDEXED,
    FP_HINDEXED,
    FP_INDEXED_BLOCK,
    FP_HINDEXED_BLOCK,
    FP_STRUCT,
    FP_SUBARRAY,
    FP_DARRAY,
    FP_RESIZED,
    FP_DUP,
    FP_SHAPES
} fp_shape;

extern const char *const fp_shape_names[FP_SHAPES];

typedef struct fp_type fp_type;

/* `length` copies of a type, from a displacement in bytes. */
typedef struct {
    fp_type *type;
    int length;
    MPI_Aint displacement;
} fp_block;

/* Adjacent elements of one basic type. */
typedef struct {
    const fp_basic *basic;
    size_t count;
    MPI_Aint offset;
} fp_run;

/* One dimension of an array: `length` of its `size` indices, taken `cycle` at a time from `start`,
 * by one of `processes`. A subarray has one process and one cycle. */
typedef struct {
    int size, length, start, cycle, processes;
} fp_axis;

enum { FP_MOST_AXES = 4 };

struct fp_type {
    fp_shape shape;
    const fp_basic *basic; /* of an FP_BASIC */
    fp_type *child;        /* of all others but a struct */
    fp_block *blocks;
    int block_count;
    MPI_Aint stride;            /* of vectors, in bytes */
    fp_axis axes[FP_MOST_AXES]; /* of arrays, the slowest first */
    int axis_count;
    bool fortran_order;

    fp_run *runs; /* the type map, in order */
    size_t run_count;
    MPI_Aint lb, extent;
    MPI_Aint true_lb, true_ub; /* a pair's padding counts as data */
    MPI_Aint alignment;
    MPI_Datatype handle;
};

/* What a call is told about a buffer. */
typedef struct {
    fp_type *type;
    int count;
} fp_layout;

fp_type *fp_basic_type(fp_case *t, const fp_basic *basic);
/* Completes a type of which the shape and its arguments are given. `blocks` must last as long as
 * the case; arrays need none. A struct or an hindexed also describes the buffer of a call that
 * takes displacements. */
fp_type *fp_make_type(fp_case *t, fp_type outline);
/* A vector or hvector: `count` blocks of `length` children, `stride` bytes apart. */
fp_type *fp_strided_type(fp_case *t, fp_shape shape, fp_type *child, int count, int length,
                         MPI_Aint stride);
fp_type *fp_resize(fp_case *t, fp_type *type, MPI_Aint lb, MPI_Aint extent);
/* True if copies of the type make one run. */
bool fp_is_dense(const fp_type *type);

/* How the case's handles are made from now on. With FP_FROM_COMMITTED, every part is committed; the
 * whole is then committed twice, or if it is a duplicate, not at all (5.1.9, 5.1.10). */
typedef enum { FP_FROM_FRESH, FP_FROM_COMMITTED, FP_BY_LARGE_COUNTS } fp_construction;
/* Enumerates the last two. Sets `construction`. False if the case is unsupported. */
bool fp_vary_construction(fp_case *t);

/* The committed handle, which is freed when the case ends. */
MPI_Datatype fp_handle(fp_case *t, fp_type *type);
/* Frees the handle now. fp_handle makes another. */
void fp_drop_handle(fp_type *type);
/* The same, and has the library reuse its memory, as if an operation still needed it by mistake. */
void fp_free_handle(fp_case *t, fp_type *type);
/* Keeps other types until the case ends, so that its own lie beyond a library's first tables. */
void fp_hold_many_types(fp_case *t);

/* A struct of two or three basic types, or vectors or lists of them: a unit for data that is moved,
 * not combined. */
fp_type *fp_choose_record(fp_case *t);
/* The members of `count` pairs as basic types: ints for MPI_2INT, and otherwise structs (6.9.4). */
fp_layout fp_split_pairs(fp_case *t, const fp_basic *pair, int count);
/* From now on, records have no padding. */
void fp_pack_records(fp_case *t);
/* From now on, records aren't resized, so the library pads them (5.1.6). False, and unsupported, if
 * it does that otherwise than the compiler. */
bool fp_pad_records(fp_case *t);
/* From now on, records are of any sort, or padded at the end, or padded only within. False as for
 * fp_pad_records. */
bool fp_enumerate_padding(fp_case *t);

/* Lays out `units` copies of `unit` so that no two elements overlap; layouts of as many units have
 * equal signatures. A derived layout uses any constructor, nested up to 4 deep. fp_choose_layout
 * gives a plain one once in four. Each sets these parameters:
 *   intricacy    at times deep (up to 26 `levels`) or long_list (thousands of unequal blocks)
 *   stretches    how many unbroken pieces of memory the layout has
 *   ROLE_layout  basic (a predefined type), dense (one piece of memory, in order) or scattered
 *   ROLE_shape   the constructors
 *   ROLE_trait   repeated (count > 1), offset (true lb isn't 0), negative (true lb < 0), lb (lb
 *                isn't the true lb), padded, interleaved, backward, empty_block, empty,
 *                descending (a negative extent), stationary (an extent of 0) */
fp_layout fp_plain_layout(fp_case *t, const char *role, fp_type *unit, int units);
fp_layout fp_derived_layout(fp_case *t, const char *role, fp_type *unit, int units);
fp_layout fp_choose_layout(fp_case *t, const char *role, fp_type *unit, int units);
/* Copies of a type of `units` units that nearly always has gaps, by an enumerated constructor,
 * of 8. */
fp_layout fp_gapped_layout(fp_case *t, const char *role, fp_type *unit, int units, int copies);
/* The same with dozens of short copies or more; `units` is a multiple of FP_MANY_ITEMS_UNITS. */
enum { FP_MANY_ITEMS_UNITS = 420 };
fp_layout fp_many_items_layout(fp_case *t, const char *role, fp_type *unit, int units);
/* Each of the 12 constructors. */
fp_shape fp_enumerate_shape(fp_case *t);
/* Copies of the constructor given, over up to two more. Sets no parameter. */
fp_layout fp_assorted_layout(fp_case *t, fp_type *unit, int units, fp_shape shape);
/* The constructor given, over another; or if there is one unit, over that. */
fp_layout fp_shaped_layout(fp_case *t, const char *role, fp_type *unit, int units, fp_shape shape);
/* One constructor over 2 or 3 copies of another that mostly has gaps; `units` is a multiple of
 * FP_NESTED_UNITS. Sets no parameter. */
enum { FP_NESTED_UNITS = 6 };
fp_layout fp_nested_layout(fp_case *t, fp_type *unit, int units, fp_shape outer, fp_shape inner);
/* Blocks of up to 3 units, by a constructor from FP_INDEXED to FP_STRUCT. Sets `intricacy`. */
fp_layout fp_long_list_layout(fp_case *t, fp_type *unit, int units, fp_shape shape);
/* One that passes for contiguous by its size and bounds, with an enumerated constructor, of 7. Its
 * blocks are out of order; or, for data that is only read, it `repeats` one. */
fp_layout fp_deceptive_layout(fp_case *t, const char *role, fp_type *unit, int units, bool repeats);
/* Four equal blocks in order, by a constructor from FP_VECTOR to FP_STRUCT. */
fp_layout fp_four_block_layout(fp_case *t, const char *role, fp_type *unit, int units,
                               fp_shape shape, bool has_gaps);
/* Copies of one of a family of types with equal size, bounds and constructor, which is from
 * FP_INDEXED to FP_STRUCT. Each holds FP_SIBLING_UNITS units. Sets no parameter. */
enum { FP_SIBLING_UNITS = 4 };
fp_layout fp_sibling_layout(fp_case *t, fp_type *unit, int copies, fp_shape shape);
/* How far apart the parts of a layout are, where that is the unusual thing about it. */
typedef enum {
    FP_DESCENDING,  /* a negative extent, so that each copy lies below the one before */
    FP_STATIONARY,  /* an extent of 0, or below the size, for data that is only read */
    FP_PADDED,      /* one unit with room after it, as for a field of an array of records */
    FP_WIDE,        /* a few blocks, more bytes apart than 15 or 16 bits can count, or more units */
    FP_SHIFTED,     /* an item has no gaps, but starts above or below the buffer's address */
    FP_HOLLOW,      /* a struct, of which one member is a type with no elements */
    FP_OUTLIER,     /* a list, of which one block is empty and lies beyond the others' bounds */
    FP_TRANSPOSED,  /* the columns of a matrix in one type, which has no gaps */
    FP_WOVEN,       /* copies with gaps, which the next ones fill, so that the extent is the size */
    FP_TILE,        /* a subarray of a matrix: in a corner, at an edge or in the middle */
    FP_DISTRIBUTED, /* a process's share of an array that is cut up along every axis */
    FP_SECTION,     /* rows with gaps, which go on in step with the row before, or nearly */
    FP_REVERSED,    /* a vector with a negative stride and no gaps */
    FP_STAGGERED, /* blocks that are apart by the least that alignment allows, not by whole units */
    FP_STRIPED,   /* a vector whose blocks have up to 7 units, and so cross any power of two */
    FP_SPACINGS
} fp_spacing;

/* Sets `special_layout`, and `bounds` to inherited if they come from a resized part, or to replaced
 * if a type was resized twice. */
fp_layout fp_spaced_layout(fp_case *t, fp_spacing spacing, fp_type *unit, int units);
/* One type of `units` units whose copies don't overlap, for calls that take several counts. */
fp_type *fp_draw_type(fp_case *t, fp_type *unit, int units);
/* The bounds of a single copy don't matter, so at times this drops the resizing that made them
 * certain. */
fp_layout fp_maybe_unwrap(fp_case *t, fp_layout layout);
/* At times, copies that descend, overlap or interleave become one of a type that holds them. */
fp_layout fp_maybe_enclose(fp_case *t, fp_layout layout);
/* Sets the parameters above for a layout made another way. */
void fp_param_layout(fp_case *t, const char *role, fp_layout layout);

/* As in `2 × resized(vector(2, 1, 3, MPI_INT), lb 0, extent 32)`. */
const char *fp_layout_text(fp_case *t, fp_layout layout);

/* Where a darray's owner lies in the grid of processes, and how large that is. */
int fp_darray_rank(const fp_type *darray);
int fp_darray_size(const fp_type *darray);

#endif
