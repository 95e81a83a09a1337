/* A datatype may be empty, and an accumulate of it does nothing. (MPI-4.1 5.1, 12.3.4)
 * Open MPI 4.1.4 with osc/rdma reports MPI_ERR_RMA_RANGE on a dynamic window. Run on 2 ranks. */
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
    static int cells[4];
    int data = 1;
    MPI_Aint address;
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_attach(win, cells, sizeof cells);
    MPI_Get_address(cells, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    MPI_Datatype no_ints, empty;
    MPI_Type_create_struct(1, &(int){0}, &(MPI_Aint){0}, &(MPI_Datatype){MPI_INT}, &no_ints);
    MPI_Type_create_resized(no_ints, 0, 0, &empty);
    MPI_Type_commit(&empty);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&data, 1, empty, 1, address, 1, empty, MPI_SUM, win);
    MPI_Win_fence(0, win);
    expect("the cell", 0, cells[0]);
    MPI_Win_detach(win, cells);
    MPI_Type_free(&empty);
    MPI_Type_free(&no_ints);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
