/* The data of a put has to fit in the target buffer, and needn't fill it. (MPI-4.1 12.3.1)
 * MPICH 4.0.2 and Open MPI 4.1.4 abort if the origin has gaps. Run on 2 ranks. */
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
    static _Alignas(64) int cells[4];
    int data[3] = {1, 2, 3};
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Datatype every_other;
    MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Put(data, 1, every_other, 1, 0, 4, MPI_INT, win);
    MPI_Win_fence(0, win);
    if (rank == 1) {
        expect("the last element of the data", 3, cells[1]);
        expect("the element after the data", 0, cells[2]);
    }
    MPI_Type_free(&every_other);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
