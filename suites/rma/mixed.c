/* One window goes from one kind of synchronisation to another, with nothing left from the last. */
#include "fencepost.h"

FP_TEST(mixed, every_mode_in_turn, "12.7", .cases = 200)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ANY_SYNC, .most_epochs = 8});
}

FP_TEST(mixed, passive_modes_in_turn, "12.5.3", .cases = 100)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_PASSIVE_SYNCS,
                                         .most_epochs = 6,
                                         .has_empty_epochs = true,
                                         .options = FP_MANY_ASSERTIONS});
}

FP_TEST(mixed, active_modes_in_turn, "12.7", .cases = 80)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(FP_FENCE) | FP_ONLY(FP_PSCW),
                                         .most_epochs = 8,
                                         .options = FP_MANY_ASSERTIONS});
}

FP_TEST(mixed, three_windows, "12.7", .cases = 60)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ANY_SYNC, .windows = 3});
}

/* Each of the 52 pairs of a call and a synchronisation, on each flavour of window. */
FP_TEST(mixed, every_call_on_one_element, "12.3", .cases = 208)
{
    const fp_basic *basic = fp_choose_basic(t, FP_C_INTEGER);
    fp_play_transfer(t, (fp_transfer_recipe){.calls = FP_ANY_CALL,
                                             .pairing = {fp_find_op(MPI_SUM), basic},
                                             .enumerates = true});
}

/* The same for the 40 pairs whose call takes derived types. */
FP_TEST(mixed, every_call_on_derived_types, "12.3", .cases = 320)
{
    fp_play_transfer(
        t, (fp_transfer_recipe){.calls = FP_PUTS | FP_GETS | FP_ACCUMULATES | FP_GET_ACCUMULATES,
                                .pairing = fp_choose_everyday_pairing(t),
                                .most_bytes = FP_MEDIUM,
                                .maybe_derived = FP_ALL_SIDES,
                                .enumerates = true});
}

FP_TEST(mixed, large_count_calls, "12.3", .cases = 160)
{
    fp_play_transfer(
        t, (fp_transfer_recipe){.calls = FP_PUTS | FP_GETS | FP_ACCUMULATES | FP_GET_ACCUMULATES,
                                .pairing = fp_choose_everyday_pairing(t),
                                .most_bytes = FP_TINY,
                                .maybe_derived = FP_ALL_SIDES,
                                .options = FP_LARGE_COUNT_CALLS});
}

FP_TEST(mixed, far_displacements, "12.3.1", .cases = 48)
{
    fp_play_epochs(t, (fp_epochs_recipe){.syncs = FP_ONLY(fp_draw_sync(t, FP_ANY_SYNC)),
                                         .most_epochs = 2,
                                         .options = FP_FAR_REGIONS});
}
