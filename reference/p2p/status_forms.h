/* Read twice by runtime/both_forms.h. */

REF_COUNTED(Get_count, const MPI_Status *status, MPI_Datatype datatype, REF_COUNT *count)
{
    REF_ENTER();
    ref_type *type;
    REF_TRY(check_status(status));
    REF_TRY(ref_type_get(datatype, &type));
    REF_NEED(count);
    MPI_Count found = instances_in(status->fencepost_bytes, type);
    *count = REF_COUNT_OR_UNDEFINED(found);
    return MPI_SUCCESS;
}

REF_COUNTED(Get_elements, const MPI_Status *status, MPI_Datatype datatype, REF_COUNT *count)
{
    REF_ENTER();
    ref_type *type;
    REF_TRY(check_status(status));
    REF_TRY(ref_type_get(datatype, &type));
    REF_NEED(count);
    MPI_Count found = entries_in(status->fencepost_bytes, type);
    *count = REF_COUNT_OR_UNDEFINED(found);
    return MPI_SUCCESS;
}

REF_COUNTED(Status_set_elements, MPI_Status *status, MPI_Datatype datatype, REF_COUNT count)
{
    REF_ENTER();
    ref_type *type;
    REF_TRY(check_status(status));
    REF_TRY(ref_type_get_committed(datatype, count, &type));
    status->fencepost_bytes = bytes_of(count, type);
    return MPI_SUCCESS;
}
