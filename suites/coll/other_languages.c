/* Collectives on Fortran's and C++'s predefined datatypes. */
#include "coll/operations.h"
#include "fencepost.h"
#include "foreign_types.h"

FP_TEST(other_languages, reductions, "6.9.2", .cases = 600)
{
    fp_foreign_pairing type = fp_enumerate_foreign_pairing(t);
    const fp_op *op = type.op;
    static const fp_collective_kind kinds[] = {FP_REDUCE, FP_ALLREDUCE, FP_SCAN};
    fp_collective call = {.kind = kinds[fp_enumerate(t, FP_LENGTH(kinds))]};
    call.form = (fp_form)fp_draw(t, FP_PERSISTENT);
    fp_param(t, "call", fp_collective_function(t, &call));
    if (!fp_has_foreign_type(t, type.name, type.handle, type.twin->extent))
        return;
    fp_comm comm = fp_comm_of(MPI_COMM_WORLD);
    int count = fp_choose_int(t, "elements", 1, 80), root = fp_draw(t, comm.size);
    FP_DESCRIBE(t, "%s(%s) of %d × %s", fp_collective_function(t, &call), op->name, count,
                type.name);
    fp_layout layout = {fp_basic_type(t, type.twin), count};
    fp_values values = {.effect = op->effect, .terms = comm.size};
    fp_buffer in = fp_make_buffer(t, "send buffer", layout, values, comm.rank);
    fp_buffer out = fp_make_buffer(t, "receive buffer", layout, values, comm.rank);

    MPI_Request request = MPI_REQUEST_NULL;
    fp_arguments arguments = {.sides = {{.buffer = in.base}, {.buffer = out.base}},
                              .reduced = {.count = count, .type = type.handle},
                              .op = op->handle,
                              .root = root,
                              .comm = comm.handle};
    fp_require(fp_try_collective(&call, &arguments, &request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    fp_observe(t, &out);
}

FP_TEST(other_languages, moves, "6.1", .cases = 160, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_MOVING_KINDS,
                        .types = FP_MIXED_TYPES,
                        .most_bytes = FP_TINY,
                        .among_several = true};
    recipe.basic = fp_choose_foreign_basic(t);
    if (recipe.basic)
        fp_check_collective(t, recipe);
}

/* Here the index is a real number too, and a tie goes to the least, negative or not. */
FP_TEST(other_languages, real_indices, "6.9.4", .cases = 32)
{
    enum { NUMBERS = 80, VALUES = 3, INDICES = 9 };
    bool is_double = fp_enumerate(t, 2);
    const fp_op *op = fp_find_op(fp_enumerate(t, 2) ? MPI_MAXLOC : MPI_MINLOC);
    const fp_basic *real = fp_find_basic(is_double ? MPI_DOUBLE : MPI_FLOAT);
    const char *name = is_double ? "MPI_2DOUBLE_PRECISION" : "MPI_2REAL";
    MPI_Datatype pair = is_double ? MPI_2DOUBLE_PRECISION : MPI_2REAL;
    fp_param(t, "type", name);
    fp_param(t, "op", op->name);
    if (!fp_has_foreign_type(t, name, pair, 2 * real->extent))
        return;
    FP_DESCRIBE(t, "MPI_Allreduce(%s) of %d × %s", op->name, NUMBERS / 2, name);
    fp_layout layout = {fp_basic_type(t, real), NUMBERS};
    fp_buffer data = fp_make_buffer(t, "buffer", layout, FP_ANY_VALUES, 0);
    fp_begin_aside(t, fp_draw_salt(t), (uint64_t)fp_world_rank(t));
    for (size_t i = 0; i < NUMBERS; i++) {
        int range = i % 2 ? INDICES : VALUES;
        fp_store_number(real, fp_draw(t, range) - range / 2, (char *)data.base + i * real->extent);
    }
    fp_end_aside(t);

    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, data.base, NUMBERS / 2, pair, op->handle, MPI_COMM_WORLD));

    fp_observe(t, &data);
}

FP_TEST(other_languages, logicals, "6.9.2", .cases = 24)
{
    enum { COUNT = 32 };
    const fp_op *op = fp_enumerate_logical_op(t);
    fp_collective call = {.kind = fp_enumerate(t, 2) ? FP_REDUCE : FP_ALLREDUCE};
    call.form = (fp_form)fp_enumerate(t, FP_PERSISTENT);
    fp_param(t, "call", fp_collective_function(t, &call));
    if (!fp_has_foreign_type(t, "MPI_LOGICAL", MPI_LOGICAL, sizeof(int)))
        return;
    FP_DESCRIBE(t, "%s(%s) of %d × MPI_LOGICAL", fp_collective_function(t, &call), op->name, COUNT);
    int *in = fp_alloc_ints(t, COUNT), *out = fp_alloc_ints(t, COUNT);
    for (int i = 0; i < COUNT; i++)
        in[i] = i >> fp_world_rank(t) % 5 & 1;

    MPI_Request request = MPI_REQUEST_NULL;
    fp_arguments arguments = {.sides = {{.buffer = in}, {.buffer = out}},
                              .reduced = {.count = COUNT, .type = MPI_LOGICAL},
                              .op = op->handle,
                              .comm = MPI_COMM_WORLD};
    fp_require(fp_try_collective(&call, &arguments, &request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    fp_observe_truths(t, "the results", out, COUNT);
}
