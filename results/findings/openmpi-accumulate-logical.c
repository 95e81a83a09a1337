/* The logical operations take any value but 0 as true. (MPI-4.1 6.9.2, 12.3.4)
 * Open MPI 4.1.4 with osc/rdma gets them wrong for integers of 32 and 64 bits. Run on 2 ranks. */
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
    static int cells[3] = {2, 0, 2};
    int operand = 4;
    const MPI_Op ops[3] = {MPI_LAND, MPI_LOR, MPI_LXOR};
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    for (int i = 0; rank == 0 && i < 3; i++)
        MPI_Accumulate(&operand, 1, MPI_INT, 1, i * (MPI_Aint)sizeof(int), 1, MPI_INT, ops[i], win);
    MPI_Win_fence(0, win);
    if (rank == 1) {
        expect("2 and 4", 1, cells[0] != 0);
        expect("0 or 4", 1, cells[1] != 0);
        expect("2 xor 4", 0, cells[2] != 0);
    }
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
