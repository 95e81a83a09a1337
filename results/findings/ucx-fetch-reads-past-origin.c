/* MPI_Fetch_and_op on osc/ucx reads eight bytes of an origin buffer that has four.
 *
 * The page after the int can't be read, as may happen to any variable. (MPI-4.1 12.3.4)
 * Run on 2 ranks, with OMPI_MCA_osc=ucx OMPI_MCA_opal_common_ucx_tls=any
 * OMPI_MCA_opal_common_ucx_devices=any. Fails on Open MPI 4.1.4. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int rank, failures;

static void expect(const char *what, long got, long expected)
{
    if (got != expected && failures++ == 0)
        fprintf(stderr, "FAIL on rank %d, %s: got %ld, expected %ld\n", rank, what, got, expected);
}

static void check(void)
{
    static int cell = 7;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = aligned_alloc(page, 2 * page);
    int *one = (int *)(pages + page) - 1, before = 0;
    *one = 1;
    mprotect(pages + page, page, PROT_NONE);
    MPI_Win win;
    MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Fetch_and_op(one, &before, MPI_INT, 1 - rank, 0, MPI_SUM, win);
    MPI_Win_fence(0, win);
    expect("the value fetched", before, 7);
    MPI_Win_free(&win);
    mprotect(pages + page, page, PROT_READ | PROT_WRITE);
    free(pages);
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
