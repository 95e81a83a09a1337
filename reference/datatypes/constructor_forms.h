/* Read twice by runtime/both_forms.h. */

REF_COUNTED(Type_contiguous, REF_COUNT count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {MPI_COMBINER_CONTIGUOUS, &oldtype, 1, {REF_COUNTS(&count, 1)}};
    return make_strided("a contiguous type", count, 1, 1, IN_EXTENTS, &construction, newtype);
}

REF_COUNTED(Type_vector, REF_COUNT count, REF_COUNT length, REF_COUNT stride, MPI_Datatype oldtype,
            MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {
        MPI_COMBINER_VECTOR,
        &oldtype,
        1,
        {REF_COUNTS(&count, 1), REF_COUNTS(&length, 1), REF_COUNTS(&stride, 1)}};
    return make_strided("a vector type", count, length, stride, IN_EXTENTS, &construction, newtype);
}

REF_COUNTED(Type_create_hvector, REF_COUNT count, REF_COUNT length, REF_BYTES stride,
            MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {
        MPI_COMBINER_HVECTOR,
        &oldtype,
        1,
        {REF_COUNTS(&count, 1), REF_COUNTS(&length, 1), REF_OFFSETS(&stride, 1)}};
    return make_strided("an hvector type", count, length, stride, IN_BYTES, &construction, newtype);
}

REF_COUNTED(Type_indexed, REF_COUNT count, const REF_COUNT *lengths, const REF_COUNT *displacements,
            MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {
        MPI_COMBINER_INDEXED,
        &oldtype,
        1,
        {REF_COUNTS(&count, 1), REF_COUNTS(lengths, count), REF_COUNTS(displacements, count)}};
    return make_listed("an indexed type", IN_EXTENTS, &construction, newtype);
}

REF_COUNTED(Type_create_hindexed, REF_COUNT count, const REF_COUNT *lengths,
            const REF_BYTES *displacements, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {
        MPI_COMBINER_HINDEXED,
        &oldtype,
        1,
        {REF_COUNTS(&count, 1), REF_COUNTS(lengths, count), REF_OFFSETS(displacements, count)}};
    return make_listed("an hindexed type", IN_BYTES, &construction, newtype);
}

REF_COUNTED(Type_create_indexed_block, REF_COUNT count, REF_COUNT length,
            const REF_COUNT *displacements, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {
        MPI_COMBINER_INDEXED_BLOCK,
        &oldtype,
        1,
        {REF_COUNTS(&count, 1), REF_COUNTS(&length, 1), REF_COUNTS(displacements, count)}};
    return make_listed("an indexed-block type", IN_EXTENTS, &construction, newtype);
}

REF_COUNTED(Type_create_hindexed_block, REF_COUNT count, REF_COUNT length,
            const REF_BYTES *displacements, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {
        MPI_COMBINER_HINDEXED_BLOCK,
        &oldtype,
        1,
        {REF_COUNTS(&count, 1), REF_COUNTS(&length, 1), REF_OFFSETS(displacements, count)}};
    return make_listed("an hindexed-block type", IN_BYTES, &construction, newtype);
}

REF_COUNTED(Type_create_struct, REF_COUNT count, const REF_COUNT *lengths,
            const REF_BYTES *displacements, const MPI_Datatype *types, MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_construction construction = {
        MPI_COMBINER_STRUCT,
        types,
        count,
        {REF_COUNTS(&count, 1), REF_COUNTS(lengths, count), REF_OFFSETS(displacements, count)}};
    return make_listed("a struct type", IN_BYTES, &construction, newtype);
}

REF_COUNTED(Type_create_resized, MPI_Datatype oldtype, REF_BYTES lb, REF_BYTES extent,
            MPI_Datatype *newtype)
{
    REF_ENTER();
    ref_type *old;
    REF_TRY(ref_type_get(oldtype, &old));
    ref_type *type = copy_layout(old, "a resized type");
    ref_layout_resize(type, lb, extent);
    ref_construction construction = {
        MPI_COMBINER_RESIZED, &oldtype, 1, {REF_OFFSETS(&lb, 1), REF_OFFSETS(&extent, 1)}};
    return ref_type_publish(type, &construction, newtype);
}
