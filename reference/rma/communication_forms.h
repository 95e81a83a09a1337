/* The functions of communication.c that have a large-count form. */

#define ORIGIN void *origin_addr, REF_COUNT origin_count, MPI_Datatype origin_datatype
#define RESULT void *result_addr, REF_COUNT result_count, MPI_Datatype result_datatype
#define TARGET                                                                                     \
    int target_rank, MPI_Aint target_disp, REF_COUNT target_count, MPI_Datatype target_datatype
#define GIVEN(name)                                                                                \
    {                                                                                              \
        name##_addr, name##_count, name##_datatype                                                 \
    }

/* Defines a call and its request-based form. */
#define BOTH_CALLS(plain, with_request, fields, ...)                                               \
    REF_COUNTED(plain, __VA_ARGS__, MPI_Win win)                                                   \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return communicate(&(rma_call){fields, TARGET_FIELDS}, win);                               \
    }                                                                                              \
    REF_COUNTED(with_request, __VA_ARGS__, MPI_Win win, MPI_Request *request)                      \
    {                                                                                              \
        REF_ENTER();                                                                               \
        return communicate(                                                                        \
            &(rma_call){fields, TARGET_FIELDS, .wants_request = true, .request = request}, win);   \
    }

#define TARGET_FIELDS                                                                              \
    .rank = target_rank, .disp = target_disp, .target = {NULL, target_count, target_datatype}
#define PUT_FIELDS .kind = REF_PUT, .op = MPI_OP_NULL, .source = GIVEN(origin)
#define GET_FIELDS .kind = REF_GET, .op = MPI_OP_NULL, .result = GIVEN(origin)
#define ACCUMULATE_FIELDS .kind = REF_ACCUMULATE, .op = op, .source = GIVEN(origin)
#define GET_ACCUMULATE_FIELDS                                                                      \
    .kind = REF_GET_ACCUMULATE, .op = op, .source = GIVEN(origin), .result = GIVEN(result)

BOTH_CALLS(Put, Rput, PUT_FIELDS, const ORIGIN, TARGET)
BOTH_CALLS(Get, Rget, GET_FIELDS, ORIGIN, TARGET)
BOTH_CALLS(Accumulate, Raccumulate, ACCUMULATE_FIELDS, const ORIGIN, TARGET, MPI_Op op)
BOTH_CALLS(Get_accumulate, Rget_accumulate, GET_ACCUMULATE_FIELDS, const ORIGIN, RESULT, TARGET,
           MPI_Op op)
