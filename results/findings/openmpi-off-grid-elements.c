/* A type's extent needn't be a multiple of its elements' size. (MPI-4.1 5.1.7)
 * Open MPI 5.0.11 rounds the distance between complex elements down to one. Run on 1 rank. */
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
    float parts[10] = {1, 2, 0, 0, 0, 3, 4, 0, 0, 0}, got[4] = {0};
    MPI_Datatype spaced, two;
    MPI_Type_create_resized(MPI_C_FLOAT_COMPLEX, 0, 5 * sizeof(float), &spaced);
    MPI_Type_contiguous(2, spaced, &two);
    MPI_Type_commit(&two);
    MPI_Sendrecv(parts, 1, two, 0, 0, got, 2, MPI_C_FLOAT_COMPLEX, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    expect("the second real part", 3, (long long)got[2]);
    MPI_Type_free(&two);
    MPI_Type_free(&spaced);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
