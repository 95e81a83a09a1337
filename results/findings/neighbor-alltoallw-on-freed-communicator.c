/* A pending MPI_Ineighbor_alltoallw of a derived type crashes once its communicator is freed.
 *
 * MPI_Comm_free only marks the communicator, and operations on it complete normally. (MPI-4.1
 * 7.4.3)
 * Open MPI asks the freed topology how many datatypes it has to release.
 * Run on 2 ranks. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, failures = 0;
    MPI_Datatype pair;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);

    for (int round = 0; round < 20; round++) {
        int peer = 1 - rank, count = 1, sent[2] = {rank, round}, received[2] = {-1, -1};
        MPI_Aint place = 0;
        MPI_Comm graph;
        MPI_Request request;
        MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &peer, &count, 1, &peer, &count,
                                       MPI_INFO_NULL, 0, &graph);
        MPI_Ineighbor_alltoallw(sent, &count, &place, &pair, received, &count, &place, &pair, graph,
                                &request);
        MPI_Comm_free(&graph);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if ((received[0] != peer || received[1] != round) && failures++ == 0)
            fprintf(stderr, "FAIL on rank %d: got %d and %d\n", rank, received[0], received[1]);
    }

    MPI_Type_free(&pair);
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && failures == 0)
        puts("PASS");
    MPI_Finalize();
    return failures != 0;
}
