/* Bruck's algorithm for MPI_Alltoall fails if the datatype has a negative extent.
 *
 * Each block lies below the one before. (MPI-4.1 5.1.7, 6.8)
 * Run on 3 ranks, with OMPI_MCA_coll_tuned_alltoall_algorithm=modified_bruck
 * OMPI_MCA_coll_tuned_use_dynamic_rules=1. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void check(void)
{
    int sent[3], received[3] = {0};
    for (int to = 0; to < 3; to++)
        sent[2 - to] = 10 * rank + to;
    MPI_Datatype down;
    MPI_Type_create_resized(MPI_INT, 0, -(MPI_Aint)sizeof(int), &down);
    MPI_Type_commit(&down);
    MPI_Alltoall(&sent[2], 1, down, &received[2], 1, down, MPI_COMM_WORLD);
    for (int from = 0; from < 3; from++)
        expect("an int", received[2 - from], 10 * from + rank);
    MPI_Type_free(&down);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check();
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && failures == 0)
        puts("PASS");
    MPI_Finalize();
    return failures != 0;
}
