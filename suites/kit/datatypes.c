/* Works out a type's elements and bounds from its constructor's arguments (MPI-4.1 5.1). */
#include "datatypes.h"

const char *const fp_shape_names[FP_SHAPES] = {
    "basic",          "contiguous", "vector",   "hvector", "indexed", "hindexed", "indexed_block",
    "hindexed_block", "struct",     "subarray", "darray",  "resized", "dup"};

static MPI_Aint end_of(fp_run run)
{
    return run.offset + (MPI_Aint)(run.count * run.basic->extent);
}

bool fp_is_dense(const fp_type *type)
{
    return type->run_count == 1 && type->true_ub - type->true_lb == type->extent;
}

fp_type *fp_basic_type(fp_case *t, const fp_basic *basic)
{
    fp_run *run = fp_alloc(t, 1, sizeof *run);
    *run = (fp_run){basic, 1, 0};
    fp_type *type = fp_alloc(t, 1, sizeof *type);
    *type = (fp_type){.basic = basic,
                      .runs = run,
                      .run_count = 1,
                      .extent = (MPI_Aint)basic->extent,
                      .true_ub = (MPI_Aint)basic->extent,
                      .alignment = (MPI_Aint)basic->alignment,
                      .handle = basic->handle};
    return type;
}

static void add_run(fp_type *type, fp_run run)
{
    bool is_first = type->run_count == 0;
    if (is_first || run.offset < type->true_lb)
        type->true_lb = run.offset;
    if (is_first || end_of(run) > type->true_ub)
        type->true_ub = end_of(run);

    fp_run *last = type->runs + (is_first ? 0 : type->run_count - 1);
    if (!is_first && last->basic == run.basic && end_of(*last) == run.offset)
        last->count += run.count;
    else
        type->runs[type->run_count++] = run;
}

static void add_runs(fp_type *type, fp_block block)
{
    const fp_type *part = block.type;
    bool as_one = fp_is_dense(part);
    for (int copy = 0; copy < (as_one ? 1 : block.length); copy++) {
        for (size_t i = 0; i < part->run_count; i++) {
            fp_run run = part->runs[i];
            run.offset += block.displacement + copy * part->extent;
            run.count *= as_one ? (size_t)block.length : 1;
            add_run(type, run);
        }
    }
}

static void flatten(fp_case *t, fp_type *type)
{
    size_t most_runs = 0;
    for (int i = 0; i < type->block_count; i++) {
        fp_block block = type->blocks[i];
        most_runs += fp_is_dense(block.type) ? 1 : (size_t)block.length * block.type->run_count;
    }
    type->runs = fp_alloc(t, most_runs, sizeof *type->runs);
    type->alignment = type->child ? type->child->alignment : 1;

    MPI_Aint ub = 0;
    bool is_first = true;
    for (int i = 0; i < type->block_count; i++) {
        fp_block block = type->blocks[i];
        if (block.type->alignment > type->alignment)
            type->alignment = block.type->alignment;
        if (block.length == 0)
            continue;
        add_runs(type, block);
        MPI_Aint low = block.displacement + block.type->lb;
        MPI_Aint high = low + block.length * block.type->extent;
        type->lb = is_first || low < type->lb ? low : type->lb;
        ub = is_first || high > ub ? high : ub;
        is_first = false;
    }
    type->extent = ub - type->lb;
}

static int index_along(fp_axis axis, int local)
{
    return axis.start + local / axis.cycle * axis.cycle * axis.processes + local % axis.cycle;
}

/* An array has a block for each cycle of each row. */
static void cut_into_blocks(fp_case *t, fp_type *array)
{
    fp_axis fastest = array->axes[array->axis_count - 1];
    int cycles = (fastest.length + fastest.cycle - 1) / fastest.cycle;
    array->block_count = cycles;
    for (int a = 0; a < array->axis_count - 1; a++)
        array->block_count *= array->axes[a].length;
    array->blocks = fp_alloc(t, (size_t)array->block_count, sizeof *array->blocks);

    for (int i = 0; i < array->block_count; i++) {
        int local = i % cycles * fastest.cycle, row = i / cycles, left = fastest.length - local;
        MPI_Aint index = index_along(fastest, local), step = fastest.size;
        for (int a = array->axis_count - 2; a >= 0; a--) {
            index += step * index_along(array->axes[a], row % array->axes[a].length);
            row /= array->axes[a].length;
            step *= array->axes[a].size;
        }
        array->blocks[i] = (fp_block){array->child, left < fastest.cycle ? left : fastest.cycle,
                                      index * array->child->extent};
    }
}

fp_type *fp_make_type(fp_case *t, fp_type outline)
{
    fp_type *type = fp_alloc(t, 1, sizeof *type);
    *type = outline;
    type->handle = MPI_DATATYPE_NULL;
    if (type->axis_count > 0)
        cut_into_blocks(t, type);
    flatten(t, type);
    if (type->axis_count > 0) {
        type->lb = 0;
        type->extent = type->child->extent;
        for (int a = 0; a < type->axis_count; a++)
            type->extent *= type->axes[a].size;
    }
    return type;
}

fp_type *fp_resize(fp_case *t, fp_type *type, MPI_Aint lb, MPI_Aint extent)
{
    fp_type *resized = fp_alloc(t, 1, sizeof *resized);
    *resized = (fp_type){.shape = FP_RESIZED,
                         .child = type,
                         .runs = type->runs,
                         .run_count = type->run_count,
                         .lb = lb,
                         .extent = extent,
                         .true_lb = type->true_lb,
                         .true_ub = type->true_ub,
                         .alignment = type->alignment,
                         .handle = MPI_DATATYPE_NULL};
    return resized;
}

/* The grid is in row-major order whatever the array's, so its fastest axis is the last argument. */
int fp_darray_rank(const fp_type *darray)
{
    int rank = 0;
    for (int i = 0; i < darray->axis_count; i++) {
        fp_axis axis = darray->axes[darray->fortran_order ? darray->axis_count - 1 - i : i];
        rank = rank * axis.processes + axis.start / axis.cycle;
    }
    return rank;
}

int fp_darray_size(const fp_type *darray)
{
    int size = 1;
    for (int a = 0; a < darray->axis_count; a++)
        size *= darray->axes[a].processes;
    return size;
}
