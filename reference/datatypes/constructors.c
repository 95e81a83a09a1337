/* 5.1.2 Datatype constructors, 5.1.7 resizing, 5.1.9 commit and free, and 5.1.10 duplication. */
#include "datatypes/constructors.h"

static ref_recipe *write_recipe(const ref_construction *construction)
{
    enum { MOST = sizeof construction->arguments / sizeof *construction->arguments };
    ref_recipe *recipe = ref_zeroed(1, sizeof *recipe);
    recipe->combiner = construction->combiner;
    for (int i = 0; i < MOST; i++) {
        ref_argument argument = construction->arguments[i];
        if (argument.length == 0)
            continue;
        MPI_Count **numbers = &recipe->numbers[argument.shelf];
        MPI_Count *length = &recipe->lengths[argument.shelf];
        *numbers = ref_resize(*numbers, (size_t)(*length + argument.length), sizeof **numbers);
        for (MPI_Count j = 0; j < argument.length; j++)
            (*numbers)[(*length)++] = ref_number(argument.numbers, j);
    }
    recipe->lengths[REF_TYPES] = construction->type_count;
    recipe->types = ref_zeroed((size_t)construction->type_count, sizeof *recipe->types);
    for (MPI_Count i = 0; i < construction->type_count; i++) {
        ref_type_get(construction->types[i], &recipe->types[i]);
        ref_type_retain(recipe->types[i]);
    }
    return recipe;
}

int ref_type_publish(ref_type *type, const ref_construction *construction, MPI_Datatype *newtype)
{
    if (type->too_large || !newtype) {
        ref_type_release(type);
        REF_NEED(newtype);
        return ref_fail(MPI_ERR_VALUE_TOO_LARGE, "5.1", "the type would not fit in memory");
    }
    type->recipe = write_recipe(construction);
    *newtype = type->object.handle = ref_handle_open(REF_DATATYPE, type);
    return MPI_SUCCESS;
}

static int check_count(MPI_Count count)
{
    REF_REQUIRE(count >= 0, MPI_ERR_COUNT, "5.1.2", "the count is %lld", count);
    return MPI_SUCCESS;
}

static int check_block_length(MPI_Count length)
{
    REF_REQUIRE(length >= 0, MPI_ERR_ARG, "5.1.2", "a block length is %lld", length);
    return MPI_SUCCESS;
}

typedef enum { IN_EXTENTS, IN_BYTES } unit;

static int make_strided(const char *label, MPI_Count count, MPI_Count length, MPI_Count stride,
                        unit unit, const ref_construction *construction, MPI_Datatype *newtype)
{
    ref_type *old;
    REF_TRY(check_count(count));
    REF_TRY(check_block_length(length));
    REF_TRY(ref_type_get(*construction->types, &old));
    ref_type *type = ref_layout_new(label), *block = ref_layout_new(label);
    ref_layout_add(block, old, 0, length, old->extent);
    ref_layout_add(type, block, 0, count,
                   ref_layout_product(type, (MPI_Aint)stride, unit == IN_BYTES ? 1 : old->extent));
    ref_type_release(block);
    return ref_type_publish(type, construction, newtype);
}

/* The construction's arguments are the count, the block lengths and the displacements. One length,
 * or one type, serves for all blocks. */
static int make_listed(const char *label, unit unit, const ref_construction *construction,
                       MPI_Datatype *newtype)
{
    ref_argument lengths = construction->arguments[1], displacements = construction->arguments[2];
    MPI_Count count = displacements.length;
    REF_TRY(check_count(count));
    REF_REQUIRE(count == 0 ||
                    (lengths.numbers.values && displacements.numbers.values && construction->types),
                MPI_ERR_ARG, "5.1.2", "an array of %lld blocks is NULL", count);
    ref_type *old;
    for (MPI_Count i = 0; i < lengths.length; i++)
        REF_TRY(check_block_length(ref_number(lengths.numbers, i)));
    for (MPI_Count i = 0; i < construction->type_count; i++)
        REF_TRY(ref_type_get(construction->types[i], &old));

    ref_type *type = ref_layout_new(label);
    for (MPI_Count i = 0; i < count; i++) {
        ref_type_get(construction->types[construction->type_count > 1 ? i : 0], &old);
        MPI_Aint offset = ref_layout_product(type, (MPI_Aint)ref_number(displacements.numbers, i),
                                             unit == IN_BYTES ? 1 : old->extent);
        ref_layout_add(type, old, offset, ref_number(lengths.numbers, lengths.length > 1 ? i : 0),
                       old->extent);
    }
    return ref_type_publish(type, construction, newtype);
}

static ref_type *copy_layout(const ref_type *old, const char *label)
{
    ref_type *type = ref_layout_new(label);
    ref_layout_add(type, old, 0, 1, 0);
    return type;
}

#define REF_FORMS "datatypes/constructor_forms.h"
#include "runtime/both_forms.h"

REF_API(Type_dup, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_type *old;
    ref_object *original;
    REF_TRY(ref_type_get(oldtype, &old));
    REF_TRY(ref_object_get(REF_DATATYPE, oldtype, &original));
    ref_type *type = copy_layout(old, "a duplicated type");
    type->committed = old->committed;
    ref_construction construction = {
        .combiner = MPI_COMBINER_DUP, .types = &oldtype, .type_count = 1};
    REF_TRY(ref_type_publish(type, &construction, newtype));
    return ref_attributes_copy(original, &type->object);
}

REF_API(Type_commit, MPI_Datatype *datatype)
{
    REF_ENTER();
    REF_NEED(datatype);
    ref_type *type;
    REF_TRY(ref_type_get(*datatype, &type));
    type->committed = true;
    return MPI_SUCCESS;
}

REF_API(Type_free, MPI_Datatype *datatype)
{
    REF_ENTER();
    REF_NEED(datatype);
    ref_type *type = ref_handle_find(REF_DATATYPE, *datatype);
    if (!type)
        return ref_bad_handle(REF_DATATYPE, *datatype);
    REF_TRY(ref_attributes_delete(&type->object));
    ref_object_destroy(&type->object);
    ref_handle_suspend(*datatype, true);
    ref_type_release(type);
    *datatype = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}
