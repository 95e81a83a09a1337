/* The target type of an accumulate may be any derived type of one pair type. (MPI-4.1 12.3.4)
 * MPICH 4.0.2 fails an assertion on this struct. Run on 2 ranks. */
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
    static int cells[20], data[16];
    data[14] = 7;
    MPI_Datatype shifted, two, padded;
    MPI_Type_create_hindexed(1, (int[]){1}, (MPI_Aint[]){4}, MPI_2INT, &shifted);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 12},
                           (MPI_Datatype[]){shifted, MPI_2INT}, &two);
    MPI_Type_create_resized(two, 0, 20, &padded);
    MPI_Type_commit(&padded);
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(data, 8, MPI_2INT, 0, 0, 4, padded, MPI_MAXLOC, win);
    MPI_Win_fence(0, win);
    expect("the last value", rank == 0 ? 7 : 0, cells[18]);
    MPI_Type_free(&padded);
    MPI_Type_free(&two);
    MPI_Type_free(&shifted);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
