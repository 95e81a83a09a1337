/* No rank completes a barrier on an intercommunicator before all of the other group have entered
 * it. (MPI-4.1 6.3, 6.12.1)
 * On Open MPI 4.1.4 and 5.0.11 some do, with MPI_Ibarrier. Run on 4 ranks. */
#include <mpi.h>
#include <stdio.h>

static int wrong;

static void expect(const char *what, long long expected, long long got)
{
    if (got != expected && wrong++ < 4)
        printf("FAIL: %s: expected %lld, got %lld\n", what, expected, got);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &inter);
    int has_left = 0;
    if (rank == 3) {
        for (double start = MPI_Wtime(); !has_left && MPI_Wtime() - start < 0.3;)
            MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &has_left, MPI_STATUS_IGNORE);
        expect("ranks of the other group that left before this one entered", 0, has_left);
    }
    MPI_Request request;
    MPI_Ibarrier(inter, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank < 2)
        MPI_Send(NULL, 0, MPI_INT, 3, 1, MPI_COMM_WORLD);
    for (int source = 0; rank == 3 && source < 2; source++)
        MPI_Recv(NULL, 0, MPI_INT, source, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
