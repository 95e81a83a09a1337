/* Copies of a complex number are misplaced when their stride is no multiple of its size.
 *
 * The numbers are 12 bytes apart, which keeps them aligned. (MPI-4.1 5.1.2)
 * Run on 1 rank. Fails on Open MPI 5.0.11. */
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
    float packed[8] = {1, 2, 3, 4, 5, 6, 7, 8}, spread[12] = {0};
    MPI_Datatype spaced, four;
    MPI_Type_create_resized(MPI_C_FLOAT_COMPLEX, 0, 3 * sizeof(float), &spaced);
    MPI_Type_contiguous(4, spaced, &four);
    MPI_Type_commit(&four);
    MPI_Gather(packed, 4, MPI_C_FLOAT_COMPLEX, spread, 1, four, 0, MPI_COMM_SELF);
    for (int i = 0; i < 4; i++)
        expect("a real part", (long)spread[3L * i], 2 * i + 1);
    MPI_Type_free(&four);
    MPI_Type_free(&spaced);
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
