/* A vector whose stride is -1 byte runs forwards.
 *
 * Its three bytes lie at offsets 0, -1 and -2. (MPI-4.1 5.1.2)
 * Run on 1 rank. Fails on Open MPI 4.1.4, Open MPI 5.0.11. */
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
    char bytes[5] = {1, 2, 3, 4, 5}, got[3] = {0};
    MPI_Datatype backwards;
    MPI_Type_vector(3, 1, -1, MPI_CHAR, &backwards);
    MPI_Type_commit(&backwards);
    MPI_Gather(&bytes[2], 1, backwards, got, 3, MPI_CHAR, 0, MPI_COMM_SELF);
    for (int i = 0; i < 3; i++)
        expect("a byte", got[i], 3 - i);
    MPI_Type_free(&backwards);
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
