/* The calls that make and free communicators, with and without topologies. */
#include "recorder.h"

#define MAKES(name, parameters, arguments)                                                         \
    TIMED(name, (MPI_Comm comm, UNPARENTHESISED parameters, MPI_Comm * made),                      \
          (comm, UNPARENTHESISED arguments, made))

TIMED(Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made))
TIMED(Comm_idup, (MPI_Comm comm, MPI_Comm *made, MPI_Request *request), (comm, made, request))
#if MPI_VERSION >= 4
TIMED(Comm_idup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *made, MPI_Request *request),
      (comm, info, made, request))
#endif
MAKES(Comm_dup_with_info, (MPI_Info info), (info))
MAKES(Comm_split, (int colour, int key), (colour, key))
MAKES(Comm_split_type, (int type, int key, MPI_Info info), (type, key, info))
MAKES(Comm_create, (MPI_Group group), (group))
MAKES(Comm_create_group, (MPI_Group group, int tag), (group, tag))
MAKES(Intercomm_create, (int leader, MPI_Comm peer, int remote_leader, int tag),
      (leader, peer, remote_leader, tag))
MAKES(Intercomm_merge, (int high), (high))
MAKES(Cart_create, (int ndims, const int dims[], const int periods[], int reorder),
      (ndims, dims, periods, reorder))
MAKES(Cart_sub, (const int remain_dims[]), (remain_dims))
MAKES(Graph_create, (int nodes, const int index[], const int edges[], int reorder),
      (nodes, index, edges, reorder))
MAKES(Dist_graph_create,
      (int count, const int sources[], const int degrees[], const int destinations[],
       const int weights[], MPI_Info info, int reorder),
      (count, sources, degrees, destinations, weights, info, reorder))
MAKES(Dist_graph_create_adjacent,
      (int in_count, const int in[], const int in_weights[], int out_count, const int out[],
       const int out_weights[], MPI_Info info, int reorder),
      (in_count, in, in_weights, out_count, out, out_weights, info, reorder))
TIMED(Comm_free, (MPI_Comm * comm), (comm))
TIMED(Finalize, (void), ())
