/* Tests that don't end in a pass on a correct library. */
#include "fencepost.h"

FP_TEST(illegal, roots_differ, "6.4", .cases = 1, .min_ranks = 2)
{
    int value = 0;
    FP_CALL(MPI_Bcast(&value, 1, MPI_INT, fp_world_rank(t), MPI_COMM_WORLD));
}

FP_TEST(lacking, always, "6.4", .cases = 2)
{
    fp_unsupported(t, "no library has this");
}

/* The reference's constants differ from every library's. */
FP_TEST(quality, constant, "6.4", .cases = 1, .advisory = true)
{
    fp_observe_int(t, "MPI_PROC_NULL", MPI_PROC_NULL);
}
