/* MPI_Get_accumulate puts each old value where the result type says, whatever the other types and
 * the length. (MPI-4.1 12.3.4)
 * Open MPI 4.1.4 with osc/rdma goes wrong when it works in pieces. Run on 2 ranks. */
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
    enum { LENGTH = 4097 };
    static int cells[LENGTH], zeroes[LENGTH], strided[3], packed[2], long_result[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        cells[i] = 100 + i;
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Datatype every_other;
    MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Win_fence(0, win);
    if (rank == 0) {
        MPI_Get_accumulate(zeroes, 2, MPI_INT, strided, 1, every_other, 1, 0, 2, MPI_INT, MPI_SUM,
                           win);
        MPI_Get_accumulate(zeroes, 2, MPI_INT, packed, 2, MPI_INT, 1, 0, 1, every_other, MPI_SUM,
                           win);
        MPI_Get_accumulate(zeroes, LENGTH, MPI_INT, long_result, LENGTH, MPI_INT, 1, 0, LENGTH,
                           MPI_INT, MPI_SUM, win);
    }
    MPI_Win_fence(0, win);
    if (rank == 0) {
        expect("with a strided result", 101, strided[2]);
        expect("with a strided target", 102, packed[1]);
        expect("the last of a long result", 100 + LENGTH - 1, long_result[LENGTH - 1]);
    }
    MPI_Type_free(&every_other);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && !wrong)
        puts("PASS");
    MPI_Finalize();
    return wrong != 0;
}
