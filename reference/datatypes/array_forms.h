/* Read twice by runtime/both_forms.h. */

REF_COUNTED(Type_create_subarray, int ndims, const REF_COUNT *sizes, const REF_COUNT *subsizes,
            const REF_COUNT *starts, int order, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    REF_TRY(check_array(ndims, sizes && subsizes && starts, order, "5.1.3"));
    subarray shape = {REF_NUMBERS(sizes), REF_NUMBERS(subsizes), REF_NUMBERS(starts)};
    ref_construction construction = {MPI_COMBINER_SUBARRAY,
                                     &oldtype,
                                     1,
                                     {REF_INTS(&ndims, 1), REF_COUNTS(sizes, ndims),
                                      REF_COUNTS(subsizes, ndims), REF_COUNTS(starts, ndims),
                                      REF_INTS(&order, 1)}};
    return make_array("a subarray type", ndims, order, select_subarray, &shape, &construction,
                      newtype);
}

REF_COUNTED(Type_create_darray, int size, int rank, int ndims, const REF_COUNT *gsizes,
            const int *distribs, const int *dargs, const int *psizes, int order,
            MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    REF_TRY(check_array(ndims, gsizes && distribs && dargs && psizes, order, "5.1.4"));
    darray shape = {rank, ndims, REF_NUMBERS(gsizes), distribs, dargs, psizes};
    REF_TRY(check_grid(&shape, size));
    ref_construction construction = {MPI_COMBINER_DARRAY,
                                     &oldtype,
                                     1,
                                     {REF_INTS(&size, 1), REF_INTS(&rank, 1), REF_INTS(&ndims, 1),
                                      REF_COUNTS(gsizes, ndims), REF_INTS(distribs, ndims),
                                      REF_INTS(dargs, ndims), REF_INTS(psizes, ndims),
                                      REF_INTS(&order, 1)}};
    return make_array("a darray type", ndims, order, select_darray, &shape, &construction, newtype);
}
