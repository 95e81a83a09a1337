/* MPI_Dist_graph_create and MPI_Dist_graph_create_adjacent. */
#include "coll/operations.h"
#include "fencepost.h"
#include "hash.h"
#include "topo/scenarios.h"

#include <string.h>

FP_TEST(dist_graph, inquiries, "8.5.4", .cases = 150)
{
    fp_check_inquiries(t, FP_DIST_GRAPH);
}

FP_TEST(dist_graph, group, "7.3.2", .cases = 20)
{
    fp_check_group(t, FP_DIST_GRAPH);
}

FP_TEST(dist_graph, back_to_back, "8.5.4", .cases = 50)
{
    fp_check_back_to_back(t, FP_DIST_GRAPH);
}

FP_TEST(dist_graph, attributes_stay, "8.4", .cases = 20)
{
    fp_check_attributes_stay(t, FP_DIST_GRAPH);
}

FP_TEST(dist_graph, copies, "7.4.2", .cases = 56)
{
    fp_check_copies(t, FP_DIST_GRAPH);
}

FP_TEST(dist_graph_adjacent, inquiries, "8.5.4", .cases = 150)
{
    fp_check_inquiries(t, FP_ADJACENT);
}

FP_TEST(dist_graph_adjacent, group, "7.3.2", .cases = 20)
{
    fp_check_group(t, FP_ADJACENT);
}

FP_TEST(dist_graph_adjacent, back_to_back, "8.5.4", .cases = 15)
{
    fp_check_back_to_back(t, FP_ADJACENT);
}

FP_TEST(dist_graph_adjacent, attributes_stay, "8.4", .cases = 20)
{
    fp_check_attributes_stay(t, FP_ADJACENT);
}

FP_TEST(dist_graph_adjacent, copies, "7.4.2", .cases = 56)
{
    fp_check_copies(t, FP_ADJACENT);
}

enum { UNSET = -1 };

static int *unset_ints(fp_case *t, int count)
{
    return memset(fp_alloc(t, (size_t)count + 1, sizeof(int)), UNSET,
                  ((size_t)count + 1) * sizeof(int));
}

static void check_prefix(fp_case *t, const char *name, const int *got, const int *whole, int length,
                         int degree)
{
    /* What follows the last neighbour in a long array is left open. */
    for (int i = 0; i < degree; i++)
        FP_CHECK(t, got[i] == (i < length ? whole[i] : UNSET), "%s: asked for %d of %s, got %s",
                 name, length, fp_ints_text(t, whole, degree), fp_ints_text(t, got, degree));
}

static bool has_empty_list(fp_case *t, const fp_topology *graph)
{
    int *ends = fp_alloc_ints(t, graph->nodes), whole_nodes = 0;
    for (int i = 0; i < graph->edge_count; i++) {
        ends[graph->edges[i].from] |= 1;
        ends[graph->edges[i].to] |= 2;
    }
    for (int node = 0; node < graph->nodes; node++)
        whole_nodes += ends[node] == 3;
    return whole_nodes < graph->nodes;
}

/* A second query has the order of the first, and short arrays get the first part of it. */
static void check_partial_query(fp_case *t, fp_topology_kind kind)
{
    static const char *const lengths[] = {"exact", "short", "long"};
    enum { EXACT, SHORT, LONG };
    int length = fp_enumerate_name(t, "arrays", lengths, FP_LENGTH(lengths));
    bool skips[] = {false, false};
    skips[0] = fp_choose_flag(t, "skips_source_weights", 3);
    skips[1] = fp_choose_flag(t, "skips_destination_weights", 3);
    fp_topology graph;
    fp_comm comm;
    if (!fp_choose_topology_comm(t, (fp_topology_recipe){.kind = kind, .keeps_ranks = true}, &graph,
                                 &comm))
        return;
    fp_param_flag(t, "has_empty_list", has_empty_list(t, &graph));
    fp_neighbours whole[2], part[2];
    int *volatile weights[2]; /* GCC would take MPI_UNWEIGHTED for an array that is too short */
    fp_query_neighbours(t, comm.handle, &whole[0], &whole[1]);
    for (int i = 0; i < 2; i++) {
        part[i].degree = length == SHORT ? whole[i].degree / 2 : whole[i].degree + (length == LONG);
        part[i].ranks = unset_ints(t, whole[i].degree);
        part[i].weights = unset_ints(t, whole[i].degree);
        weights[i] = skips[i] ? MPI_UNWEIGHTED : part[i].weights;
    }

    FP_CALL(MPI_Dist_graph_neighbors(comm.handle, part[0].degree, part[0].ranks, weights[0],
                                     part[1].degree, part[1].ranks, weights[1]));

    for (int i = 0; i < 2; i++) {
        int degree = whole[i].degree, given = length == SHORT ? part[i].degree : degree;
        check_prefix(t, i ? "destinations" : "sources", part[i].ranks, whole[i].ranks, given,
                     degree);
        check_prefix(t, i ? "the destinations' weights" : "the sources' weights", part[i].weights,
                     whole[i].weights, graph.weighted && !skips[i] ? given : 0, degree);
    }
}

FP_TEST(dist_graph, partial_query, "8.5.5", .cases = 90)
{
    check_partial_query(t, FP_DIST_GRAPH);
}

FP_TEST(dist_graph_adjacent, partial_query, "8.5.5", .cases = 90)
{
    check_partial_query(t, FP_ADJACENT);
}

/* Equal for lists with the same entries in any order. Ranks are renamed if `names` is given. */
static uint64_t digest(fp_neighbours list, const int *names, bool weighted)
{
    uint64_t sum = 0;
    for (int i = 0; i < list.degree; i++)
        sum += fp_combine((uint64_t)(names ? names[list.ranks[i]] : list.ranks[i]),
                          weighted ? (uint64_t)list.weights[i] : 0);
    return sum;
}

static bool has_edges_of(fp_case *t, const fp_topology *graph, int node, const int *names,
                         fp_neighbours in, fp_neighbours out)
{
    bool weighted = graph->weighted;
    return digest(in, NULL, weighted) == digest(fp_sources_of(t, graph, node), names, weighted) &&
           digest(out, NULL, weighted) ==
               digest(fp_destinations_of(t, graph, node), names, weighted);
}

/* The text can be read in two ways: node i goes to the process whose new rank is i, or each process
 * keeps its edges, which then name the new ranks. Either will do, if all ranks agree on it. */
FP_TEST(dist_graph, reorder, "8.5.4", .cases = 90)
{
    fp_comm old;
    if (!fp_choose_comm(t, 1, &old))
        return;
    fp_topology_recipe recipe = {.kind = FP_DIST_GRAPH, .reorders = true};
    fp_topology graph = fp_choose_topology(t, recipe, old.size);

    fp_comm comm = fp_adopt_comm(t, fp_create_topology(t, &graph, old));

    int *new_ranks = fp_alloc(t, (size_t)old.size, sizeof *new_ranks);
    FP_CALL(MPI_Allgather(&comm.rank, 1, MPI_INT, new_ranks, 1, MPI_INT, old.handle));
    fp_check_places(t, old, comm.rank, old.size);
    fp_observe_topology_kind(t, comm.handle);
    int degrees[2], weighted = -1;
    FP_CALL(MPI_Dist_graph_neighbors_count(comm.handle, &degrees[0], &degrees[1], &weighted));
    fp_observe_int(t, "weighted", weighted != 0);
    fp_neighbours in, out;
    fp_query_neighbours(t, comm.handle, &in, &out);
    int readings[] = {has_edges_of(t, &graph, comm.rank, NULL, in, out),
                      has_edges_of(t, &graph, old.rank, new_ranks, in, out)};
    FP_CALL(MPI_Allreduce(MPI_IN_PLACE, readings, 2, MPI_INT, MPI_LAND, old.handle));
    fp_observe_int(t, "the new size", comm.size);
    FP_CHECK(
        t, readings[0] || readings[1],
        "with the new ranks %s the graph isn't the one given; here sources are %s, destinations %s",
        fp_ints_text(t, new_ranks, old.size), fp_ints_text(t, in.ranks, in.degree),
        fp_ints_text(t, out.ranks, out.degree));
}

static int earlier_mentions(fp_neighbours list, int slot)
{
    int mentions = 0;
    for (int i = 0; i < slot; i++)
        mentions += list.ranks[i] == list.ranks[slot];
    return mentions;
}

typedef struct {
    int from, to, ordinal;
} label;

enum { INTS = sizeof(label) / sizeof(int) };

/* For any of the calls. Only MPI_Neighbor_alltoallw takes the wide displacements, in bytes. */
static fp_side_arguments describe_labels(fp_case *t, label *labels, int count)
{
    fp_side_arguments side = {.buffer = labels,
                              .count = INTS,
                              .type = MPI_INT,
                              .types = fp_alloc(t, (size_t)count, sizeof(MPI_Datatype)),
                              .counts = fp_alloc_ints(t, count),
                              .displacements = fp_alloc_ints(t, count),
                              .displacements_c = fp_alloc(t, (size_t)count, sizeof(MPI_Aint))};
    for (int i = 0; i < count; i++) {
        side.types[i] = MPI_INT;
        side.counts[i] = INTS;
        side.displacements[i] = i * INTS;
        side.displacements_c[i] = i * (MPI_Aint)sizeof(label);
    }
    return side;
}

/* The order of neighbours is the library's own, so each block says where it belongs. */
FP_TEST(dist_graph, exchange, "8.6.2", .cases = 300)
{
    fp_collective call = {.kind = FP_NEIGHBOR_ALLGATHER +
                                  fp_enumerate(t, FP_COLLECTIVE_KINDS - FP_NEIGHBOR_ALLGATHER)};
    bool gathers = call.kind < FP_NEIGHBOR_ALLTOALL;
    call.form = (fp_form)fp_enumerate_name(t, "form", fp_form_names, FP_FORMS);
    fp_param(t, "collective", fp_collective_kinds[call.kind].name);
    fp_param(t, "call", fp_collective_function(t, &call));
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    fp_topology_recipe recipe = {
        .kind = FP_DIST_GRAPH, .for_exchange = true, .reorders = fp_enumerate(t, 2)};
    fp_comm old;
    if (!fp_choose_comm(t, recipe.reorders ? fp_world_size(t) : 1, &old))
        return;
    fp_topology graph = fp_choose_topology(t, recipe, old.size);
    fp_comm comm = fp_adopt_comm(t, fp_create_topology(t, &graph, old));
    fp_neighbours in, out;
    fp_query_neighbours(t, comm.handle, &in, &out);
    label *sent = fp_alloc(t, (size_t)out.degree, sizeof *sent);
    label *got = (label *)unset_ints(t, INTS * in.degree);
    for (int slot = 0; slot < out.degree; slot++)
        sent[slot] = (label){comm.rank, out.ranks[slot], earlier_mentions(out, slot)};
    if (gathers)
        sent[0] = (label){.from = comm.rank, .to = FP_NOBODY};
    fp_arguments arguments = {
        .sides = {describe_labels(t, sent, out.degree), describe_labels(t, got, in.degree)},
        .comm = comm.handle,
        .info = MPI_INFO_NULL};

    MPI_Request request = MPI_REQUEST_NULL;
    fp_require(fp_try_collective(&call, &arguments, &request));
    if (call.form == FP_PERSISTENT)
        FP_CALL(MPI_Start(&request));
    FP_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (call.form == FP_PERSISTENT)
        FP_CALL(MPI_Request_free(&request));

    if (!graph.reorder)
        fp_observe_int(t, "indegree", in.degree);
    for (int slot = 0; slot < in.degree; slot++) {
        label due = {in.ranks[slot], comm.rank, earlier_mentions(in, slot)};
        if (gathers)
            due = (label){.from = due.from, .to = FP_NOBODY};
        FP_CHECK(t, memcmp(&due, &got[slot], sizeof due) == 0,
                 "slot %d: expected block %d of those from %d to %d, got block %d of those from %d "
                 "to %d",
                 slot, due.ordinal, due.from, due.to, got[slot].ordinal, got[slot].from,
                 got[slot].to);
    }
}

/* Puts a side's lists, which are in the order `drawn`, into the order that the library `chose`. */
static void rearrange(fp_case *t, fp_side_arguments *side, fp_neighbours drawn, fp_neighbours chose)
{
    if (!side->counts || !FP_CHECK(t, chose.degree == drawn.degree, "a degree is %d, not %d",
                                   chose.degree, drawn.degree))
        return;
    fp_side_arguments old = *side;
    side->counts = fp_alloc_ints(t, drawn.degree);
    side->displacements = fp_alloc_ints(t, drawn.degree);
    side->displacements_c = fp_alloc(t, (size_t)drawn.degree, sizeof(MPI_Aint));
    side->types = fp_alloc(t, (size_t)drawn.degree, sizeof(MPI_Datatype));
    for (int to = 0; to < chose.degree; to++) {
        int from = 0;
        while (from < drawn.degree - 1 && drawn.ranks[from] != chose.ranks[to])
            from++;
        drawn.ranks[from] = FP_NOBODY;
        side->counts[to] = old.counts[from];
        side->displacements[to] = old.displacements[from];
        side->displacements_c[to] = old.displacements_c[from];
        side->types[to] = old.types[from];
    }
}

/* With displacements, each block has the same place whatever the order of the neighbours. */
FP_TEST(neighbor, in_the_order_reported, "8.6", .cases = 135)
{
    fp_recipe recipe = {.kinds = FP_NEIGHBOR_LISTING_KINDS,
                        .forms = FP_ANY_FORM,
                        .types = FP_MIXED_TYPES,
                        .most_bytes = FP_TINY};
    fp_topology graph;
    fp_comm comm;
    if (!fp_choose_topology_comm(
            t, (fp_topology_recipe){.kind = FP_DIST_GRAPH, .for_exchange = true}, &graph, &comm))
        return;
    fp_party party = fp_topology_party(t, &graph, comm);
    fp_collective call = fp_choose_collective(t, &party, recipe);
    if (!fp_has_forms(t, call.form == FP_PERSISTENT, false))
        return;
    fp_collective_op *op = fp_prepare_loaded(t, call, 0);
    fp_neighbours in, out;
    fp_query_neighbours(t, comm.handle, &in, &out);
    rearrange(t, &op->arguments.sides[FP_SEND], fp_destinations_of(t, &graph, comm.rank), out);
    rearrange(t, &op->arguments.sides[FP_RECV], fp_sources_of(t, &graph, comm.rank), in);

    fp_run_prepared(t, op);
}
