/* Part of mpi.h: the functions that have a large-count form. It is read once with the types of the
 * plain form and once with those of the `_c` form, so it has no include guard. */

/* 3 Point-to-point communication */
#define FENCEPOST_SEND(blocking, nonblocking)                                                      \
    FENCEPOST_COUNTED(blocking, const void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype,     \
                      int dest, int tag, MPI_Comm comm);                                           \
    FENCEPOST_COUNTED(nonblocking, const void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype,  \
                      int dest, int tag, MPI_Comm comm, MPI_Request *request);                     \
    FENCEPOST_COUNTED(blocking##_init, const void *buf, FENCEPOST_COUNT count,                     \
                      MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,                     \
                      MPI_Request *request)
FENCEPOST_SEND(Send, Isend);
FENCEPOST_SEND(Bsend, Ibsend);
FENCEPOST_SEND(Ssend, Issend);
FENCEPOST_SEND(Rsend, Irsend);
FENCEPOST_COUNTED(Recv, void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype, int source,
                  int tag, MPI_Comm comm, MPI_Status *status);
FENCEPOST_COUNTED(Irecv, void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype, int source,
                  int tag, MPI_Comm comm, MPI_Request *request);
FENCEPOST_COUNTED(Recv_init, void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype, int source,
                  int tag, MPI_Comm comm, MPI_Request *request);
FENCEPOST_COUNTED(Mrecv, void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype,
                  MPI_Message *message, MPI_Status *status);
FENCEPOST_COUNTED(Imrecv, void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype,
                  MPI_Message *message, MPI_Request *request);
FENCEPOST_COUNTED(Sendrecv, const void *sendbuf, FENCEPOST_COUNT sendcount, MPI_Datatype sendtype,
                  int dest, int sendtag, void *recvbuf, FENCEPOST_COUNT recvcount,
                  MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
                  MPI_Status *status);
FENCEPOST_COUNTED(Isendrecv, const void *sendbuf, FENCEPOST_COUNT sendcount, MPI_Datatype sendtype,
                  int dest, int sendtag, void *recvbuf, FENCEPOST_COUNT recvcount,
                  MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
                  MPI_Request *request);
FENCEPOST_COUNTED(Sendrecv_replace, void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype,
                  int dest, int sendtag, int source, int recvtag, MPI_Comm comm,
                  MPI_Status *status);
FENCEPOST_COUNTED(Isendrecv_replace, void *buf, FENCEPOST_COUNT count, MPI_Datatype datatype,
                  int dest, int sendtag, int source, int recvtag, MPI_Comm comm,
                  MPI_Request *request);
FENCEPOST_COUNTED(Buffer_attach, void *buffer, FENCEPOST_COUNT size);
FENCEPOST_COUNTED(Buffer_detach, void *buffer_addr, FENCEPOST_COUNT *size);
FENCEPOST_COUNTED(Get_count, const MPI_Status *status, MPI_Datatype datatype,
                  FENCEPOST_COUNT *count);
FENCEPOST_COUNTED(Get_elements, const MPI_Status *status, MPI_Datatype datatype,
                  FENCEPOST_COUNT *count);
FENCEPOST_COUNTED(Status_set_elements, MPI_Status *status, MPI_Datatype datatype,
                  FENCEPOST_COUNT count);

/* 5 Datatypes */
FENCEPOST_COUNTED(Type_contiguous, FENCEPOST_COUNT count, MPI_Datatype oldtype,
                  MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_vector, FENCEPOST_COUNT count, FENCEPOST_COUNT blocklength,
                  FENCEPOST_COUNT stride, MPI_Datatype oldtype, MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_hvector, FENCEPOST_COUNT count, FENCEPOST_COUNT blocklength,
                  FENCEPOST_BYTES stride, MPI_Datatype oldtype, MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_indexed, FENCEPOST_COUNT count, const FENCEPOST_COUNT *blocklengths,
                  const FENCEPOST_COUNT *displacements, MPI_Datatype oldtype,
                  MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_hindexed, FENCEPOST_COUNT count, const FENCEPOST_COUNT *blocklengths,
                  const FENCEPOST_BYTES *displacements, MPI_Datatype oldtype,
                  MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_indexed_block, FENCEPOST_COUNT count, FENCEPOST_COUNT blocklength,
                  const FENCEPOST_COUNT *displacements, MPI_Datatype oldtype,
                  MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_hindexed_block, FENCEPOST_COUNT count, FENCEPOST_COUNT blocklength,
                  const FENCEPOST_BYTES *displacements, MPI_Datatype oldtype,
                  MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_struct, FENCEPOST_COUNT count, const FENCEPOST_COUNT *blocklengths,
                  const FENCEPOST_BYTES *displacements, const MPI_Datatype *types,
                  MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_subarray, int ndims, const FENCEPOST_COUNT *sizes,
                  const FENCEPOST_COUNT *subsizes, const FENCEPOST_COUNT *starts, int order,
                  MPI_Datatype oldtype, MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_darray, int size, int rank, int ndims, const FENCEPOST_COUNT *gsizes,
                  const int *distribs, const int *dargs, const int *psizes, int order,
                  MPI_Datatype oldtype, MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_create_resized, MPI_Datatype oldtype, FENCEPOST_BYTES lb,
                  FENCEPOST_BYTES extent, MPI_Datatype *newtype);
FENCEPOST_COUNTED(Type_size, MPI_Datatype datatype, FENCEPOST_COUNT *size);
FENCEPOST_COUNTED(Type_get_extent, MPI_Datatype datatype, FENCEPOST_BYTES *lb,
                  FENCEPOST_BYTES *extent);
FENCEPOST_COUNTED(Type_get_true_extent, MPI_Datatype datatype, FENCEPOST_BYTES *true_lb,
                  FENCEPOST_BYTES *true_extent);
FENCEPOST_COUNTED(Pack, const void *inbuf, FENCEPOST_COUNT incount, MPI_Datatype datatype,
                  void *outbuf, FENCEPOST_COUNT outsize, FENCEPOST_COUNT *position, MPI_Comm comm);
FENCEPOST_COUNTED(Unpack, const void *inbuf, FENCEPOST_COUNT insize, FENCEPOST_COUNT *position,
                  void *outbuf, FENCEPOST_COUNT outcount, MPI_Datatype datatype, MPI_Comm comm);
FENCEPOST_COUNTED(Pack_size, FENCEPOST_COUNT incount, MPI_Datatype datatype, MPI_Comm comm,
                  FENCEPOST_COUNT *size);
FENCEPOST_COUNTED(Pack_external, const char *datarep, const void *inbuf, FENCEPOST_COUNT incount,
                  MPI_Datatype datatype, void *outbuf, FENCEPOST_BYTES outsize,
                  FENCEPOST_BYTES *position);
FENCEPOST_COUNTED(Unpack_external, const char *datarep, const void *inbuf, FENCEPOST_BYTES insize,
                  FENCEPOST_BYTES *position, void *outbuf, FENCEPOST_COUNT outcount,
                  MPI_Datatype datatype);
FENCEPOST_COUNTED(Pack_external_size, const char *datarep, FENCEPOST_COUNT incount,
                  MPI_Datatype datatype, FENCEPOST_BYTES *size);

/* 6 Collective communication, and 8.6 Neighborhood collectives */
#define FENCEPOST_COLLECTIVE(blocking, nonblocking, ...)                                           \
    FENCEPOST_COUNTED(blocking, __VA_ARGS__, MPI_Comm comm);                                       \
    FENCEPOST_COUNTED(nonblocking, __VA_ARGS__, MPI_Comm comm, MPI_Request *request);              \
    FENCEPOST_COUNTED(blocking##_init, __VA_ARGS__, MPI_Comm comm, MPI_Info info,                  \
                      MPI_Request *request)
#define FENCEPOST_SENDS const void *sendbuf, FENCEPOST_COUNT sendcount, MPI_Datatype sendtype
#define FENCEPOST_RECEIVES void *recvbuf, FENCEPOST_COUNT recvcount, MPI_Datatype recvtype
#define FENCEPOST_SENDS_V                                                                          \
    const void *sendbuf, const FENCEPOST_COUNT *sendcounts, const FENCEPOST_DISPL *sdispls,        \
        MPI_Datatype sendtype
#define FENCEPOST_RECEIVES_V                                                                       \
    void *recvbuf, const FENCEPOST_COUNT *recvcounts, const FENCEPOST_DISPL *rdispls,              \
        MPI_Datatype recvtype
#define FENCEPOST_REDUCES                                                                          \
    const void *sendbuf, void *recvbuf, FENCEPOST_COUNT count, MPI_Datatype datatype, MPI_Op op
FENCEPOST_COLLECTIVE(Bcast, Ibcast, void *buffer, FENCEPOST_COUNT count, MPI_Datatype datatype,
                     int root);
FENCEPOST_COLLECTIVE(Gather, Igather, FENCEPOST_SENDS, FENCEPOST_RECEIVES, int root);
FENCEPOST_COLLECTIVE(Gatherv, Igatherv, FENCEPOST_SENDS, FENCEPOST_RECEIVES_V, int root);
FENCEPOST_COLLECTIVE(Scatter, Iscatter, FENCEPOST_SENDS, FENCEPOST_RECEIVES, int root);
FENCEPOST_COLLECTIVE(Scatterv, Iscatterv, FENCEPOST_SENDS_V, FENCEPOST_RECEIVES, int root);
FENCEPOST_COLLECTIVE(Allgather, Iallgather, FENCEPOST_SENDS, FENCEPOST_RECEIVES);
FENCEPOST_COLLECTIVE(Allgatherv, Iallgatherv, FENCEPOST_SENDS, FENCEPOST_RECEIVES_V);
FENCEPOST_COLLECTIVE(Alltoall, Ialltoall, FENCEPOST_SENDS, FENCEPOST_RECEIVES);
FENCEPOST_COLLECTIVE(Alltoallv, Ialltoallv, FENCEPOST_SENDS_V, FENCEPOST_RECEIVES_V);
FENCEPOST_COLLECTIVE(Alltoallw, Ialltoallw, const void *sendbuf, const FENCEPOST_COUNT *sendcounts,
                     const FENCEPOST_DISPL *sdispls, const MPI_Datatype *sendtypes, void *recvbuf,
                     const FENCEPOST_COUNT *recvcounts, const FENCEPOST_DISPL *rdispls,
                     const MPI_Datatype *recvtypes);
FENCEPOST_COLLECTIVE(Reduce, Ireduce, FENCEPOST_REDUCES, int root);
FENCEPOST_COLLECTIVE(Allreduce, Iallreduce, FENCEPOST_REDUCES);
FENCEPOST_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, FENCEPOST_REDUCES);
FENCEPOST_COLLECTIVE(Reduce_scatter, Ireduce_scatter, const void *sendbuf, void *recvbuf,
                     const FENCEPOST_COUNT *recvcounts, MPI_Datatype datatype, MPI_Op op);
FENCEPOST_COLLECTIVE(Scan, Iscan, FENCEPOST_REDUCES);
FENCEPOST_COLLECTIVE(Exscan, Iexscan, FENCEPOST_REDUCES);
FENCEPOST_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, FENCEPOST_SENDS, FENCEPOST_RECEIVES);
FENCEPOST_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, FENCEPOST_SENDS,
                     FENCEPOST_RECEIVES_V);
FENCEPOST_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, FENCEPOST_SENDS, FENCEPOST_RECEIVES);
FENCEPOST_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, FENCEPOST_SENDS_V,
                     FENCEPOST_RECEIVES_V);
FENCEPOST_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, const void *sendbuf,
                     const FENCEPOST_COUNT *sendcounts, const MPI_Aint *sdispls,
                     const MPI_Datatype *sendtypes, void *recvbuf,
                     const FENCEPOST_COUNT *recvcounts, const MPI_Aint *rdispls,
                     const MPI_Datatype *recvtypes);
FENCEPOST_COUNTED(Reduce_local, const void *inbuf, void *inoutbuf, FENCEPOST_COUNT count,
                  MPI_Datatype datatype, MPI_Op op);

/* 12 One-sided communications */
FENCEPOST_COUNTED(Win_create, void *base, MPI_Aint size, FENCEPOST_DISPL disp_unit, MPI_Info info,
                  MPI_Comm comm, MPI_Win *win);
FENCEPOST_COUNTED(Win_allocate, MPI_Aint size, FENCEPOST_DISPL disp_unit, MPI_Info info,
                  MPI_Comm comm, void *baseptr, MPI_Win *win);
FENCEPOST_COUNTED(Win_allocate_shared, MPI_Aint size, FENCEPOST_DISPL disp_unit, MPI_Info info,
                  MPI_Comm comm, void *baseptr, MPI_Win *win);
FENCEPOST_COUNTED(Win_shared_query, MPI_Win win, int rank, MPI_Aint *size,
                  FENCEPOST_DISPL *disp_unit, void *baseptr);
#define FENCEPOST_RMA(plain, with_request, ...)                                                    \
    FENCEPOST_COUNTED(plain, __VA_ARGS__, MPI_Win win);                                            \
    FENCEPOST_COUNTED(with_request, __VA_ARGS__, MPI_Win win, MPI_Request *request)
#define FENCEPOST_ORIGIN                                                                           \
    void *origin_addr, FENCEPOST_COUNT origin_count, MPI_Datatype origin_datatype
#define FENCEPOST_TARGET                                                                           \
    int target_rank, MPI_Aint target_disp, FENCEPOST_COUNT target_count,                           \
        MPI_Datatype target_datatype
FENCEPOST_RMA(Put, Rput, const FENCEPOST_ORIGIN, FENCEPOST_TARGET);
FENCEPOST_RMA(Get, Rget, FENCEPOST_ORIGIN, FENCEPOST_TARGET);
FENCEPOST_RMA(Accumulate, Raccumulate, const FENCEPOST_ORIGIN, FENCEPOST_TARGET, MPI_Op op);
FENCEPOST_RMA(Get_accumulate, Rget_accumulate, const FENCEPOST_ORIGIN, void *result_addr,
              FENCEPOST_COUNT result_count, MPI_Datatype result_datatype, FENCEPOST_TARGET,
              MPI_Op op);

#undef FENCEPOST_COUNTED
#undef FENCEPOST_COUNT
#undef FENCEPOST_DISPL
#undef FENCEPOST_BYTES
