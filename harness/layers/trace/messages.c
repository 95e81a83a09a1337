/* Point-to-point calls, and the calls that start and complete requests. */
#include "recorder.h"

#define MESSAGE void *buffer, int count, MPI_Datatype type, int rank, int tag
#define MESSAGE_ARGUMENTS buffer, count, type, rank, tag
#define MOVED (rank == MPI_PROC_NULL ? 0 : trace_bytes(count, type))

#define SEND(name, nonblocking)                                                                    \
    TRACED(name, (const MESSAGE, MPI_Comm comm), (MESSAGE_ARGUMENTS, comm), rank, MOVED)           \
    TRACED(nonblocking, (const MESSAGE, MPI_Comm comm, MPI_Request *request),                      \
           (MESSAGE_ARGUMENTS, comm, request), rank, MOVED)

SEND(Send, Isend)
SEND(Ssend, Issend)
TRACED(Recv, (MESSAGE, MPI_Comm comm, MPI_Status *status), (MESSAGE_ARGUMENTS, comm, status), rank,
       MOVED)
TRACED(Irecv, (MESSAGE, MPI_Comm comm, MPI_Request *request), (MESSAGE_ARGUMENTS, comm, request),
       rank, MOVED)
TRACED(Send_init, (const MESSAGE, MPI_Comm comm, MPI_Request *request),
       (MESSAGE_ARGUMENTS, comm, request), rank, MOVED)
TRACED(Recv_init, (MESSAGE, MPI_Comm comm, MPI_Request *request),
       (MESSAGE_ARGUMENTS, comm, request), rank, MOVED)
TRACED(Sendrecv,
       (const MESSAGE, void *into, int in_count, MPI_Datatype in_type, int source, int in_tag,
        MPI_Comm comm, MPI_Status *status),
       (MESSAGE_ARGUMENTS, into, in_count, in_type, source, in_tag, comm, status), rank, MOVED)
TRACED(Probe, (int rank, int tag, MPI_Comm comm, MPI_Status *status), (rank, tag, comm, status),
       rank, 0)
TRACED(Iprobe, (int rank, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
       (rank, tag, comm, flag, status), rank, 0)

#define REQUESTS int count, MPI_Request requests[]

TIMED(Start, (MPI_Request * request), (request))
TIMED(Startall, (REQUESTS), (count, requests))
TIMED(Wait, (MPI_Request * request, MPI_Status *status), (request, status))
TIMED(Waitall, (REQUESTS, MPI_Status *statuses), (count, requests, statuses))
TIMED(Waitany, (REQUESTS, int *index, MPI_Status *status), (count, requests, index, status))
TIMED(Waitsome, (REQUESTS, int *done, int indices[], MPI_Status *statuses),
      (count, requests, done, indices, statuses))
TIMED(Test, (MPI_Request * request, int *flag, MPI_Status *status), (request, flag, status))
TIMED(Testall, (REQUESTS, int *flag, MPI_Status *statuses), (count, requests, flag, statuses))
TIMED(Testany, (REQUESTS, int *index, int *flag, MPI_Status *status),
      (count, requests, index, flag, status))
TIMED(Testsome, (REQUESTS, int *done, int indices[], MPI_Status *statuses),
      (count, requests, done, indices, statuses))
TIMED(Request_free, (MPI_Request * request), (request))
TIMED(Request_get_status, (MPI_Request request, int *flag, MPI_Status *status),
      (request, flag, status))
