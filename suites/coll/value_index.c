/* The pair types that MPI_Type_get_value_index gives. A library may have more than the named ones.
 */
#include "fencepost.h"

#include <limits.h>

static MPI_Datatype query_pair(const fp_basic *value, const fp_basic *index)
{
    MPI_Datatype pair = MPI_BYTE; /* so that even MPI_DATATYPE_NULL has to be stored */
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
    FP_CALL(MPI_Type_get_value_index(value->handle, index->handle, &pair));
#else
    (void)value, (void)index;
#endif
    return pair;
}

static bool is_named_pair(const fp_basic *value, const fp_basic *index)
{
    const MPI_Datatype values[] = {MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE,
                                   MPI_SHORT, MPI_INT,    MPI_LONG};
    for (int i = 0; i < FP_LENGTH(values); i++)
        if (value->handle == values[i])
            return index->handle == MPI_INT;
    return false;
}

/* Rank 0 has the highest index. At element i, the ranks up to i tie for the best value. */
FP_TEST(value_index, finds_the_best, "6.9.4", .cases = 168, .min_ranks = 2)
{
    enum { COUNT = 5, MOST_RANKS = 30000 };
    const MPI_Datatype indices[] = {MPI_INT, MPI_SHORT, MPI_LONG, MPI_UINT64_T};
    const fp_basic *value = fp_enumerate_basic(t, FP_C_INTEGER | FP_FLOATING);
    const fp_basic *index = fp_find_basic(indices[fp_enumerate(t, FP_LENGTH(indices))]);
    const fp_op *op = fp_find_op(fp_one_in(t, 2) ? MPI_MAXLOC : MPI_MINLOC);
    fp_param(t, "index_type", index->name);
    fp_param(t, "op", op->name);
    FP_DESCRIBE(t, "MPI_Allreduce(%s) of the pair of %s and %s", op->name, value->name,
                index->name);
    if (!fp_has_version(t, 41, "MPI_Type_get_value_index"))
        return;
    MPI_Datatype pair = query_pair(value, index);
    if (pair == MPI_DATATYPE_NULL ||
        !FP_CHECK(t, pair != MPI_BYTE, "the result was left as it was")) {
        FP_CHECK(t, !is_named_pair(value, index), "no type is given, though one has a name");
        return;
    }
    size_t offset = fp_round_up(value->extent, index->alignment);
    size_t extent = fp_round_up(offset + index->extent, value->alignment);
    unsigned char *pairs = fp_alloc(t, COUNT, extent);
    int rank = fp_world_rank(t), last = fp_world_size(t) - 1,
        best = op->handle == MPI_MAXLOC ? 1 : -1;
    /* The two values differ in sign, or for an unsigned type in the highest bit. */
    long scale = 1L << (CHAR_BIT * (value->number_bytes > 4 ? 4 : value->number_bytes - 1));
    if (value->kind == FP_UNSIGNED)
        best = -best;
    for (int i = 0; i < COUNT; i++) {
        fp_store_number(value, rank <= i ? best * scale : -best * scale, pairs + i * extent);
        fp_store_number(index, MOST_RANKS - rank, pairs + i * extent + offset);
    }

    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, pairs, COUNT, pair, op->handle, MPI_COMM_WORLD));

    for (int i = 0; i < COUNT; i++) {
        long got = fp_load_number(value, pairs + i * extent),
             place = fp_load_number(index, pairs + i * extent + offset);
        int due = MOST_RANKS - (i < last ? i : last);
        FP_CHECK(t, got == best * scale && place == due,
                 "element %d: expected (%ld, index %d), got (%ld, index %ld)", i, best * scale, due,
                 got, place);
    }
}
