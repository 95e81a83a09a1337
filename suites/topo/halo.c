/* As a stencil code exchanges: what is sent lies between the two halos of one array. */
#include "coll/calls.h"
#include "fencepost.h"

FP_TEST(halo, within_one_array, "8.6", .cases = 108, .min_ranks = 2)
{
    enum { SIDES = 2, PARTS = 4 };
    static const fp_collective_kind kinds[] = {FP_NEIGHBOR_ALLGATHERV, FP_NEIGHBOR_ALLTOALLV,
                                               FP_NEIGHBOR_ALLTOALLW};
    fp_collective call = {.kind = kinds[fp_enumerate(t, FP_LENGTH(kinds))]};
    call.form = (fp_form)fp_enumerate(t, FP_FORMS);
    fp_comm comm;
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false) || !fp_choose_comm(t, 2, &comm))
        return;
    int width = 1 + fp_draw_elements(t, sizeof(int), FP_MEDIUM);
    fp_param_int(t, "elements", width);
    fp_param_int(t, "bytes", width * (long)sizeof(int));
    fp_param(t, "collective", fp_collective_kinds[call.kind].name);
    fp_param(t, "call", fp_collective_function(t, &call));
    fp_param(t, "form", fp_form_names[call.form]);
    FP_DESCRIBE(t, "%s on a line of ranks, from the middle of %d ints to the %d at each end",
                fp_collective_function(t, &call), PARTS * width, width);
    int *array = fp_alloc_ints(t, PARTS * width), counts[SIDES] = {width, width};
    for (int i = 0; i < PARTS * width; i++)
        array[i] = 1 + i * comm.size + comm.rank;
    int places[FP_DIRECTIONS][SIDES] = {{0, width}, {0, (PARTS - 1) * width}};
    MPI_Aint offsets[FP_DIRECTIONS][SIDES];
    MPI_Datatype types[SIDES] = {MPI_INT, MPI_INT};
    fp_arguments arguments = {.info = MPI_INFO_NULL};
    for (fp_direction way = FP_SEND; way <= FP_RECV; way++) {
        for (int side = 0; side < SIDES; side++)
            offsets[way][side] = places[way][side] * (MPI_Aint)sizeof(int);
        arguments.sides[way] = (fp_side_arguments){.buffer = way == FP_SEND ? array + width : array,
                                                   .count = width,
                                                   .type = MPI_INT,
                                                   .types = types,
                                                   .counts = counts,
                                                   .displacements = places[way],
                                                   .displacements_c = offsets[way]};
    }
    FP_CALL(MPI_Cart_create(comm.handle, 1, &comm.size, &(int){0}, false, &arguments.comm));
    fp_adopt_comm(t, arguments.comm);
    MPI_Request request = MPI_REQUEST_NULL;

    fp_require(fp_try_collective(&call, &arguments, &request));
    if (call.form == FP_PERSISTENT)
        FP_CALL(MPI_Start(&request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    fp_observe_ints(t, "the array", array, PARTS * width);
    if (call.form == FP_PERSISTENT)
        FP_CALL(MPI_Request_free(&request));
}
