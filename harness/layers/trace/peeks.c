/* MPI-4.1's calls that look at several requests. Some libraries declare the requests const and
 * some don't, so their declarations are put aside. */
#define MPI_Request_get_status_any library_declares_any
#define MPI_Request_get_status_all library_declares_all
#define MPI_Request_get_status_some library_declares_some
#include "recorder.h"
#undef MPI_Request_get_status_any
#undef MPI_Request_get_status_all
#undef MPI_Request_get_status_some

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
#define REQUESTS int count, const MPI_Request requests[]

TIMED(Request_get_status_any, (REQUESTS, int *index, int *flag, MPI_Status *status),
      (count, requests, index, flag, status))
TIMED(Request_get_status_all, (REQUESTS, int *flag, MPI_Status *statuses),
      (count, requests, flag, statuses))
TIMED(Request_get_status_some, (REQUESTS, int *done, int indices[], MPI_Status *statuses),
      (count, requests, done, indices, statuses))
#endif
