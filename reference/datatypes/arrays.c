/* 5.1.3 Subarrays and 5.1.4 distributed arrays. */
#include "datatypes/constructors.h"

/* What a type takes of one dimension: blocks of `length` indices from `first` on, `period` apart
 * and cut off at `size`. */
typedef struct {
    MPI_Count size, first, length, period;
} selection;

static ref_type *select_indices(const ref_type *old, selection taken, const char *label)
{
    ref_type *type = ref_layout_new(label), *block = ref_layout_new(label);
    MPI_Aint extent = ref_layout_product(type, (MPI_Aint)taken.size, old->extent);
    MPI_Count available = taken.size - taken.first;
    if (available > 0 && !type->too_large) {
        MPI_Count whole =
            available < taken.length ? 0 : (available - taken.length) / taken.period + 1;
        MPI_Count rest = taken.first + whole * taken.period;
        if (whole > 0)
            ref_layout_add(block, old, 0, taken.length, old->extent);
        ref_layout_add(type, block, (MPI_Aint)taken.first * old->extent, whole,
                       whole > 1 ? (MPI_Aint)taken.period * old->extent : 0);
        if (rest < taken.size)
            ref_layout_add(type, old, (MPI_Aint)rest * old->extent, taken.size - rest, old->extent);
    }
    ref_type_release(block);
    ref_layout_resize(type, 0, extent);
    return type;
}

static int check_array(int ndims, bool arrays_given, int order, const char *section)
{
    REF_REQUIRE(ndims > 0, MPI_ERR_ARG, section, "ndims is %d", ndims);
    REF_REQUIRE(arrays_given, MPI_ERR_ARG, section, "an array argument is NULL");
    REF_REQUIRE(order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN, MPI_ERR_ARG, section,
                "the order is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN");
    return MPI_SUCCESS;
}

typedef int selector(const void *array, int dimension, selection *taken);

static int make_array(const char *label, int ndims, int order, selector *select, const void *array,
                      const ref_construction *construction, MPI_Datatype *newtype)
{
    ref_type *type;
    REF_TRY(ref_type_get(*construction->types, &type));
    ref_type_retain(type);
    for (int i = 0; i < ndims; i++) {
        selection taken;
        ref_type *inner = type;
        int code = select(array, order == MPI_ORDER_C ? ndims - 1 - i : i, &taken);
        if (code == MPI_SUCCESS)
            type = select_indices(inner, taken, label);
        ref_type_release(inner);
        REF_TRY(code);
    }
    return ref_type_publish(type, construction, newtype);
}

typedef struct {
    ref_numbers sizes, subsizes, starts;
} subarray;

static int select_subarray(const void *array, int dimension, selection *taken)
{
    const subarray *shape = array;
    MPI_Count size = ref_number(shape->sizes, dimension);
    MPI_Count length = ref_number(shape->subsizes, dimension);
    MPI_Count first = ref_number(shape->starts, dimension);
    REF_REQUIRE(length >= 1 && length <= size && first >= 0 && first <= size - length, MPI_ERR_ARG,
                "5.1.3", "dimension %d has size %lld, subsize %lld and start %lld", dimension, size,
                length, first);
    *taken = (selection){size, first, length, size};
    return MPI_SUCCESS;
}

typedef struct {
    int rank, ndims;
    ref_numbers gsizes;
    const int *distribs, *dargs, *psizes;
} darray;

static int check_grid(const darray *shape, int size)
{
    long long processes = 1;
    for (int i = 0; i < shape->ndims; i++)
        processes *= shape->psizes[i] > 0 && processes <= size ? shape->psizes[i] : 0;
    REF_REQUIRE(processes == size, MPI_ERR_ARG, "5.1.4",
                "the process grid doesn't have %d processes", size);
    REF_REQUIRE(shape->rank >= 0 && shape->rank < size, MPI_ERR_RANK, "5.1.4",
                "rank %d is not among %d", shape->rank, size);
    return MPI_SUCCESS;
}

static int select_darray(const void *array, int dimension, selection *taken)
{
    const darray *shape = array;
    int processes = shape->psizes[dimension], distribution = shape->distribs[dimension];
    int coordinate = shape->rank;
    for (int i = shape->ndims - 1; i > dimension; i--)
        coordinate /= shape->psizes[i];
    coordinate %= processes;

    MPI_Count size = ref_number(shape->gsizes, dimension), length = shape->dargs[dimension];
    REF_REQUIRE(size > 0, MPI_ERR_ARG, "5.1.4", "dimension %d has size %lld", dimension, size);
    if (distribution == MPI_DISTRIBUTE_NONE) {
        length = size;
    } else if (distribution == MPI_DISTRIBUTE_CYCLIC) {
        length = length == MPI_DISTRIBUTE_DFLT_DARG ? 1 : length;
    } else {
        REF_REQUIRE(distribution == MPI_DISTRIBUTE_BLOCK, MPI_ERR_ARG, "5.1.4",
                    "%d is no distribution", distribution);
        length = length == MPI_DISTRIBUTE_DFLT_DARG ? (size - 1) / processes + 1 : length;
        REF_REQUIRE(length * processes >= size, MPI_ERR_ARG, "5.1.4",
                    "%d blocks of %lld don't cover dimension %d", processes, length, dimension);
    }
    REF_REQUIRE(length > 0, MPI_ERR_ARG, "5.1.4", "dimension %d has blocks of %lld", dimension,
                length);
    *taken = (selection){size, coordinate * length, length, processes * length};
    return MPI_SUCCESS;
}

#define REF_FORMS "datatypes/array_forms.h"
#include "runtime/both_forms.h"
