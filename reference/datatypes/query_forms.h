/* Read twice by runtime/both_forms.h. */

REF_COUNTED(Type_size, MPI_Datatype datatype, REF_COUNT *size)
{
    REF_ENTER();
    ref_type *type;
    REF_TRY(ref_type_get(datatype, &type));
    REF_NEED(size);
    *size = REF_COUNT_OR_UNDEFINED(type->size);
    return MPI_SUCCESS;
}

REF_COUNTED(Type_get_extent, MPI_Datatype datatype, REF_BYTES *lb, REF_BYTES *extent)
{
    REF_ENTER();
    ref_type *type;
    REF_TRY(ref_type_get(datatype, &type));
    REF_NEED(lb);
    REF_NEED(extent);
    *lb = type->lb;
    *extent = type->extent;
    return MPI_SUCCESS;
}

REF_COUNTED(Type_get_true_extent, MPI_Datatype datatype, REF_BYTES *true_lb, REF_BYTES *true_extent)
{
    REF_ENTER();
    ref_type *type;
    REF_TRY(ref_type_get(datatype, &type));
    REF_NEED(true_lb);
    REF_NEED(true_extent);
    *true_lb = type->true_lb;
    *true_extent = type->true_extent;
    return MPI_SUCCESS;
}
