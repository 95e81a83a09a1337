/* Operations on osc/ucx crash on a dynamic window with two adjacent pieces.
 *
 * The pieces touch, but do not overlap. It fails in some launches. (MPI-4.1 12.2.4)
 * Run on 2 ranks, with OMPI_MCA_osc=ucx OMPI_MCA_opal_common_ucx_tls=any
 * OMPI_MCA_opal_common_ucx_devices=any. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void check(int round)
{
    enum { PIECE = 2000 };
    static int pieces[2][PIECE];
    int one = 1;
    MPI_Aint mine, theirs;
    MPI_Get_address(pieces, &mine);
    MPI_Sendrecv(&mine, 1, MPI_AINT, 1 - rank, 0, &theirs, 1, MPI_AINT, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = 0; i < 2; i++)
        MPI_Win_attach(win, pieces[i], sizeof pieces[i]);
    MPI_Win_fence(0, win);
    for (int i = 0; i < 2; i++)
        MPI_Accumulate(&one, 1, MPI_INT, 1 - rank,
                       MPI_Aint_add(theirs, i * (MPI_Aint)sizeof pieces[i]), 1, MPI_INT, MPI_SUM,
                       win);
    MPI_Win_fence(0, win);
    expect("the sum", pieces[1][0], round);
    for (int i = 0; i < 2; i++)
        MPI_Win_detach(win, pieces[i]);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 1; round <= 20; round++)
        check(round);
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && failures == 0)
        puts("PASS");
    MPI_Finalize();
    return failures != 0;
}
