/* The neighbourhood collectives, on each topology whose order of neighbours is fixed. */
#include "coll/meanwhile.h"
#include "fencepost.h"
#include "topo/exchanges.h"
#include "topo/scenarios.h"

enum { MODEST_BYTES = 16 << 10 };
enum { LISTS_TO_SEND = FP_ONLY(FP_NEIGHBOR_ALLTOALLV) | FP_ONLY(FP_NEIGHBOR_ALLTOALLW) };

FP_TEST(neighbor, on_cart, "8.6", .cases = 190)
{
    fp_check_exchange(t, FP_CART, (fp_recipe){.most_bytes = MODEST_BYTES});
}

/* Rows or planes of a grid, side by side. */
FP_TEST(neighbor, on_subgrid, "8.5.7", .cases = 120)
{
    fp_topology whole, part = {.kind = FP_CART, .nodes = 1};
    fp_comm comm;
    if (!fp_choose_topology_comm(t, (fp_topology_recipe){.kind = FP_CART, .for_exchange = true},
                                 &whole, &comm))
        return;
    int remain[FP_MOST_DIMS] = {0};
    for (int d = 0; d < whole.ndims; d++) {
        remain[d] = fp_one_in(t, 2) || (d == whole.ndims - 1 && part.ndims == 0);
        if (!remain[d])
            continue;
        part.nodes *= whole.dims[d];
        part.dims[part.ndims] = whole.dims[d];
        part.periods[part.ndims++] = whole.periods[d];
    }
    if (part.ndims == 0)
        return;
    fp_param_int(t, "comm_size", part.nodes);
    FP_DESCRIBE(t, "MPI_Cart_sub, remain_dims %s", fp_ints_text(t, remain, whole.ndims));
    MPI_Comm handle;
    FP_CALL(MPI_Cart_sub(comm.handle, remain, &handle));

    int first = comm.rank;
    FP_CALL(MPI_Bcast(&first, 1, MPI_INT, 0, handle));
    fp_join_part(t, first);
    fp_party party = fp_topology_party(t, &part, fp_adopt_comm(t, handle));
    fp_check_collective_on(t, &party,
                           (fp_recipe){.kinds = FP_NEIGHBOR_KINDS, .most_bytes = FP_TINY});
}

FP_TEST(neighbor, many_neighbours, "8.6", .cases = 90)
{
    fp_topology_recipe topology = {.kind = fp_draw_ordered_kind(t), .is_crowded = true};
    fp_party party;
    if (fp_choose_neighbours_by(t, topology, &party))
        fp_check_collective_on(t, &party, (fp_recipe){.kinds = FP_NEIGHBOR_KINDS, .elements = 1});
}

FP_TEST(neighbor, options_together, "8.6", .cases = 150)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_combination(t, &party, FP_NEIGHBOR_KINDS);
}

FP_TEST(neighbor, on_graph, "8.6", .cases = 300)
{
    fp_check_exchange(t, FP_GRAPH, (fp_recipe){.most_bytes = MODEST_BYTES});
}

FP_TEST(neighbor, on_dist_graph, "8.6", .cases = 190)
{
    fp_check_exchange(t, FP_ADJACENT, (fp_recipe){.most_bytes = MODEST_BYTES});
}

FP_TEST(neighbor, unlike_amounts_each_way, "8.6", .cases = 384, .min_ranks = 2)
{
    fp_recipe recipe = {.kinds = FP_ONLY(FP_NEIGHBOR_ALLGATHER) | FP_ONLY(FP_NEIGHBOR_ALLTOALL),
                        .forms = FP_ANY_FORM,
                        .most_bytes = FP_TINY,
                        .unlike_ways = true};
    fp_topology_kind kind =
        fp_one_in(t, 4) ? fp_draw_ordered_kind(t) : FP_ADJACENT; /* which can be one-way */
    fp_party party;
    if (fp_choose_neighbours_by(t, (fp_topology_recipe){.kind = kind, .avoids_loops = true},
                                &party))
        fp_check_collective_on(t, &party, recipe);
}

FP_TEST(neighbor, buffers_on_the_stack, "8.6", .cases = 80, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS, .never_empty = true};
    recipe.least_bytes = fp_enumerate(t, 2) ? 5 << 10 : 64;
    fp_place_buffers_on_the_stack(t);
    fp_check_exchange_on_a_ring(t, recipe);
}

FP_TEST(neighbor, null_arguments, "8.6", .cases = 240)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.nulls = true, .most_bytes = FP_TINY});
}

/* An empty vector's data is often NULL, but the standard doesn't say that an empty array may be. */
FP_TEST(neighbor, null_for_no_neighbours, "8.6", .cases = 60, .advisory = true)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_LISTING_KINDS, .most_bytes = FP_TINY};
    fp_party party;
    if (!fp_choose_neighbours(t, FP_ADJACENT, &party))
        return;
    fp_collective_op *op = fp_prepare_loaded(t, fp_choose_collective(t, &party, recipe), 0);
    FP_DESCRIBE(t, "the arrays of a side with no neighbours are NULL");
    for (fp_direction direction = FP_SEND; direction <= FP_RECV; direction++) {
        fp_side_arguments *side = &op->arguments.sides[direction];
        if (op->passed[direction].block_count == 0)
            *side = (fp_side_arguments){.buffer = side->buffer, .type = side->type};
    }

    fp_run_prepared(t, op);
}

FP_TEST(neighbor, distant_data, "8.6", .cases = 150)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.distant = true, .most_bytes = FP_TINY});
}

/* Its displacements can be addresses, and so can its types. */
FP_TEST(neighbor, distant_typed_blocks, "8.6.2", .cases = 225)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.kinds = FP_ONLY(FP_NEIGHBOR_ALLTOALLW),
                                  .forms = FP_ANY_FORM,
                                  .distant = true,
                                  .most_bytes = FP_TINY});
}

FP_TEST(neighbor, every_size, "8.6", .cases = 120)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.types = FP_MIXED_TYPES, .sweeps_sizes = true});
}

/* Two blocks for one neighbour must keep their order under every protocol. */
FP_TEST(neighbor, long_blocks_on_double_edges, "8.6", .cases = 180, .min_ranks = 2,
        .pairwise = true)
{
    static const int least_bytes[] = {1 << 10, 9 << 10, 66 << 10};
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS, .forms = FP_ANY_FORM, .never_empty = true};
    recipe.least_bytes = least_bytes[fp_enumerate(t, FP_LENGTH(least_bytes))];
    recipe.is_uniform = !fp_one_in(t, 5); /* so that the library can't tell them apart by length */
    fp_topology_recipe shape = {.kind = fp_enumerate(t, 2) ? FP_ADJACENT : FP_CART,
                                .is_ring = true};
    fp_party party;
    if (fp_choose_neighbours_by(t, shape, &party))
        fp_check_collective_on(t, &party, recipe);
}

FP_TEST(neighbor, persistent, "8.8", .cases = 300)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.forms = FP_ONLY(FP_PERSISTENT),
                                  .types = FP_MIXED_TYPES,
                                  .most_bytes = FP_TINY});
}

FP_TEST(neighbor, large_count, "8.6", .cases = 135)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.forms = FP_ANY_FORM,
                                  .large_count = true,
                                  .types = FP_MIXED_TYPES,
                                  .most_bytes = FP_TINY});
}

FP_TEST(neighbor, in_flight, "8.7", .cases = 60)
{
    fp_recipe recipe = {
        .kinds = FP_NEIGHBOR_KINDS, .forms = FP_ONLY(FP_NONBLOCKING), .most_bytes = MODEST_BYTES};
    fp_party parties[2];
    if (fp_choose_any_neighbours(t, parties))
        fp_check_in_flight(t, parties, fp_maybe_add_duplicate(t, parties), recipe);
}

/* The assertions are about the user's messages. Blocks on a double edge must keep their order. */
FP_TEST(neighbor, hinted_communicator, "7.4.4", .cases = 128, .min_ranks = 2)
{
    fp_comm old;
    if (!fp_choose_comm(t, 1, &old))
        return;
    fp_topology_recipe shape = {
        .kind = fp_draw_ordered_kind(t), .for_exchange = true, .keeps_ranks = true};
    shape.is_ring = fp_one_in(t, 2);
    fp_topology topology = fp_choose_topology(t, shape, old.size);
    MPI_Comm handle = fp_adopt_comm(t, fp_create_topology(t, &topology, old)).handle;
    MPI_Info hints = fp_choose_message_hints(t);
    if (fp_choose_flag(t, "by_set_info", 2)) {
        FP_CALL(MPI_Comm_set_info(handle, hints));
    } else {
        FP_CALL(MPI_Comm_dup_with_info(handle, hints, &handle));
        fp_adopt_comm(t, handle);
    }
    FP_CALL(MPI_Info_free(&hints));
    fp_party party = fp_topology_party(t, &topology, fp_comm_of(handle));

    fp_check_sequence(t, &party,
                      (fp_recipe){.kinds = FP_NEIGHBOR_KINDS, .most_bytes = MODEST_BYTES});
}

/* The ordinary collectives take no notice of a topology, nor of its exchanges that are pending. */
FP_TEST(neighbor, beside_dense_collectives, "8.6", .cases = 100)
{
    fp_party parties[2];
    if (!fp_choose_any_neighbours(t, &parties[0]))
        return;
    int dense = fp_draw(t, 2);
    parties[!dense] = parties[0];
    parties[dense] = fp_party_of(fp_comm_of(parties[0].handle));
    fp_recipe recipe = {.kinds = FP_KINDS(FP_BARRIER, FP_NEIGHBOR_ALLTOALLW),
                        .most_bytes = FP_TINY};
    fp_check_in_flight(t, parties, 2, recipe);
}

FP_TEST(neighbor, lopsided_counts, "8.6", .cases = 54)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_LISTING_KINDS, .elements = 1, .lopsided = true};
    fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}

FP_TEST(neighbor, one_block_for_all, "8.6.2", .cases = 48)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t),
                      (fp_recipe){.kinds = LISTS_TO_SEND, .most_bytes = FP_TINY, .rereads = true});
}

/* A library that maps the sender's pages may find that it has them already. */
FP_TEST(neighbor, long_blocks_that_overlap, "8.6.2", .cases = 192, .min_ranks = 2, .pairwise = true)
{
    fp_check_exchange_on_a_ring(t, (fp_recipe){.kinds = LISTS_TO_SEND,
                                               .least_bytes = 5 << 10,
                                               .never_empty = true,
                                               .rereads = true});
}

FP_TEST(neighbor, wildcard_receive, "8.6", .cases = 60)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_beside_message(t, &party,
                                (fp_recipe){.kinds = FP_NEIGHBOR_KINDS, .most_bytes = FP_TINY});
}

FP_TEST(neighbor, starting_and_testing_are_local, "8.7", .cases = 80, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_locality(t, &party,
                          (fp_recipe){.kinds = FP_NEIGHBOR_KINDS, .most_bytes = MODEST_BYTES});
}

FP_TEST(neighbor, all_forms_in_flight, "8.8", .cases = 80)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS, .forms = FP_ANY_FORM, .most_bytes = FP_TINY};
    fp_party party;
    if (fp_supports(t, recipe) && fp_choose_any_neighbours(t, &party))
        fp_check_in_flight(t, &party, 1, recipe);
}

FP_TEST(neighbor, large_messages, "8.6", .cases = 10)
{
    fp_check_exchange(t, fp_draw_ordered_kind(t), (fp_recipe){.most_bytes = FP_LARGE});
}

FP_TEST(neighbor, half_a_megabyte, "8.6", .cases = 30, .min_ranks = 2, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS,
                        .forms = FP_ANY_FORM,
                        .least_bytes = 512 << 10,
                        .most_starts = 2,
                        .never_empty = true};
    fp_topology_recipe shape = {.kind = FP_ADJACENT, .avoids_loops = true};
    if (fp_enumerate(t, 2))
        shape = (fp_topology_recipe){.kind = fp_draw_ordered_kind(t), .is_ring = true};
    fp_party party;
    if (fp_choose_neighbours_by(t, shape, &party))
        fp_check_collective_on(t, &party, recipe);
}

FP_TEST(neighbor, stray_displacements, "8.6", .cases = 36)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_LISTING_KINDS, .most_bytes = FP_TINY, .strays = true};
    fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}

static const fp_recipe small_exchange = {.kinds = FP_NEIGHBOR_KINDS, .most_bytes = FP_TINY};

FP_TEST(neighbor, freed_communicator, "7.4.3", .cases = 60)
{
    fp_recipe recipe = small_exchange;
    recipe.types = fp_enumerate(t, 2) ? FP_DERIVED_TYPES : FP_BASIC_TYPES;
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_freed_communicator(t, &party, recipe);
}

/* Long blocks are still on their way, even those that a rank sends itself. */
FP_TEST(neighbor, long_blocks_on_a_freed_communicator, "7.4.3", .cases = 30, .pairwise = true)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS, .least_bytes = 256 << 10, .never_empty = true};
    if (fp_enumerate(t, 2)) {
        recipe.types = FP_SPACED_TYPES;
        recipe.spacing = FP_STRIPED;
        recipe.spaces_all = true;
        recipe.least_bytes = 64 << 10;
    }
    fp_party party;
    if (fp_choose_neighbours_by(t, (fp_topology_recipe){.kind = FP_CART, .is_ring = true}, &party))
        fp_check_freed_communicator(t, &party, recipe);
}

FP_TEST(neighbor, handles_come_and_go, "5.1.9", .cases = 40)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_fleeting_handles(t, &party, small_exchange);
}

FP_TEST(neighbor, results_come_with_completion, "3.7.5", .cases = 18, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_prompt_results(t, &party, small_exchange);
}

FP_TEST(neighbor, progress_while_occupied, "2.9", .cases = 60, .min_ranks = 2)
{
    fp_occupation *occupation = fp_enumerate_occupation(t);
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_KINDS, .most_bytes = FP_MEDIUM, .among_several = true};
    fp_party party;
    if (fp_choose_any_neighbours(t, &party) && party.size > 1)
        fp_check_progress(t, &party, recipe, occupation);
}

FP_TEST(neighbor, constructors_while_pending, "8.7", .cases = 78, .min_ranks = 2)
{
    fp_constructor constructor = fp_enumerate_constructor(t);
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_beside_constructor(t, &party, small_exchange, constructor);
}

FP_TEST(neighbor, persistent_every_size, "8.8", .cases = 120, .min_ranks = 2)
{
    fp_recipe recipe = {.forms = FP_ONLY(FP_PERSISTENT),
                        .types = FP_MIXED_TYPES,
                        .most_starts = 2,
                        .sweeps_sizes = true};
    fp_check_exchange(t, fp_draw_ordered_kind(t), recipe);
}

FP_TEST(neighbor, read_only_input, "2.3", .cases = 120, .pairwise = true)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_read_only_input(t, &party,
                                 (fp_recipe){.kinds = FP_NEIGHBOR_KINDS, .sweeps_sizes = true});
}

FP_TEST(neighbor, one_type_on_two_communicators, "8.7", .cases = 20, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_shared_types(t, &party, FP_NEIGHBOR_KINDS);
}

FP_TEST(neighbor, in_one_array_with_messages, "3.7.5", .cases = 60)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_among_messages(t, &party, small_exchange);
}

FP_TEST(neighbor, zero_counts, "8.6", .cases = 60)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party))
        fp_check_empty_call(t, &party, FP_NEIGHBOR_KINDS);
}

/* What a library keeps from an exchange may be shared with a duplicate, or go with the original. */
FP_TEST(neighbor, on_a_copy_of_a_freed_topology, "7.4.2", .cases = 40)
{
    fp_comm old;
    if (!fp_choose_comm(t, 1, &old))
        return;
    fp_topology_recipe shape = {
        .kind = fp_draw_ordered_kind(t), .for_exchange = true, .keeps_ranks = true};
    fp_topology topology = fp_choose_topology(t, shape, old.size);
    fp_party party =
        fp_topology_party(t, &topology, fp_comm_of(fp_create_topology(t, &topology, old)));
    fp_collective call = fp_choose_collective(t, &party, small_exchange);
    fp_run_collective(t, call, 1);
    int way = fp_choose_name(t, "copied_by", fp_copy_way_names, FP_BY_SPLIT);
    FP_DESCRIBE(t, "and again on a copy from %s, once the original is freed",
                fp_copy_way_names[way]);

    call.party.handle = fp_adopt_comm(t, fp_copy_comm(party.handle, (fp_copy_way)way)).handle;
    FP_CALL(MPI_Comm_free(&party.handle));

    fp_run_collective(t, call, 2);
}

FP_TEST(neighbor, messages_move_meanwhile, "2.9", .cases = 20, .min_ranks = 2)
{
    fp_party party;
    if (fp_choose_any_neighbours(t, &party) && party.size > 1)
        fp_check_moves_messages(t, &party, small_exchange);
}

FP_TEST(neighbor, requests_with_unlike_lives, "8.8", .cases = 32)
{
    fp_party party;
    if (fp_has_forms(t, true, false) && fp_choose_any_neighbours(t, &party))
        fp_check_unlike_lives(t, &party, small_exchange);
}

FP_TEST(neighbor, gigabytes_away, "8.6", .cases = 72)
{
    fp_check_far_displacements(t, fp_choose_any_neighbours, FP_NEIGHBOR_LISTING_KINDS);
}
