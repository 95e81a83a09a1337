/* A vector's stride may be negative. (MPI-4.1 5.1.2)
 * Open MPI 4.1.4 takes a stride of -1 byte for no stride at all. Run on 1 rank. */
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
    char data[6] = {1, 2, 3, 4, 5, 6}, got[3] = {0};
    MPI_Aint lb, extent;
    MPI_Datatype backwards;
    MPI_Type_vector(3, 1, -1, MPI_CHAR, &backwards);
    MPI_Type_commit(&backwards);
    MPI_Type_get_extent(backwards, &lb, &extent);
    expect("the lower bound", -2, lb);
    MPI_Sendrecv(data + 2, 1, backwards, 0, 0, got, 3, MPI_CHAR, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    expect("the last element", 1, got[2]);
    MPI_Type_free(&backwards);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
