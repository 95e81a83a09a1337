/* A packing unit can be moved by a collective, and received as packed or by its types (5.2). */
#include "fencepost.h"

static void check_broadcast(fp_case *t, bool unpacks)
{
    bool is_blocking = fp_enumerate(t, 2);
    fp_comm comm;
    if (!fp_choose_comm(t, 1, &comm))
        return;
    fp_type *unit = fp_choose_record(t);
    int units = fp_choose_int(t, "elements", 1, 8), root = fp_draw(t, comm.size), room = 0,
        bytes = 0;
    fp_layout layout = fp_choose_layout(t, "data", unit, units);
    fp_buffer data = fp_make_buffer(t, "data", layout, FP_ANY_VALUES, comm.rank);
    const char *call = is_blocking ? "MPI_Bcast" : "MPI_Ibcast";
    fp_param(t, "call", call);
    FP_DESCRIBE(t, "%s of %s, packed by rank %d and received %s", call, fp_layout_text(t, layout),
                root, unpacks ? "as MPI_PACKED" : "with that type");
    FP_CALL(MPI_Pack_size(data.count, data.type, comm.handle, &room));
    char *unit_of_packing = fp_alloc(t, (size_t)room, 1);
    if (comm.rank == root)
        FP_CALL(
            MPI_Pack(data.base, data.count, data.type, unit_of_packing, room, &bytes, comm.handle));
    FP_CALL(MPI_Bcast(&bytes, 1, MPI_INT, root, comm.handle));
    bool is_packed = comm.rank == root || unpacks;
    void *buffer = is_packed ? unit_of_packing : data.base;
    int count = is_packed ? bytes : data.count;
    MPI_Datatype type = is_packed ? MPI_PACKED : data.type;

    MPI_Request request = MPI_REQUEST_NULL;
    if (is_blocking)
        FP_CALL(MPI_Bcast(buffer, count, type, root, comm.handle));
    else
        FP_CALL(MPI_Ibcast(buffer, count, type, root, comm.handle, &request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    if (comm.rank != root && unpacks)
        FP_CALL(
            MPI_Unpack(buffer, bytes, &(int){0}, data.base, data.count, data.type, comm.handle));
    fp_observe(t, &data);
}

FP_TEST(packed, broadcast, "5.2", .cases = 40)
{
    check_broadcast(t, true);
}

/* A packing unit may have a header, and a collective's amounts must match exactly (6.1). */
FP_TEST(packed, received_by_type, "5.2", .cases = 20, .advisory = true)
{
    check_broadcast(t, false);
}
