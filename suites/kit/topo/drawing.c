/* Draws grids and graphs. */
#include "choices.h"
#include "topologies.h"

#include <limits.h>
#include <stdlib.h>

static void draw_grid(fp_case *t, fp_topology *grid, fp_topology_recipe recipe)
{
    bool is_crowded = recipe.is_crowded;
    static const int ndims[] = {1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 0};
    grid->ndims =
        is_crowded ? fp_draw_between(t, 6, FP_MOST_DIMS) : ndims[fp_draw(t, FP_LENGTH(ndims))];
    if (grid->nodes == 1 && !is_crowded && fp_one_in(t, 8))
        grid->ndims = 0;
    if (grid->ndims == 0 && grid->nodes > 1)
        grid->ndims = 1;
    if (recipe.is_ring)
        grid->ndims = 1 + grid->ndims % 2;
    bool may_wrap = !fp_one_in(t, 4);
    for (int d = 0; d < grid->ndims; d++) {
        grid->dims[d] = 1;
        grid->periods[d] = recipe.is_ring || (may_wrap && fp_one_in(t, 2)) ? fp_draw_true(t) : 0;
        fp_param_int(t, "period", abs(grid->periods[d]));
    }
    for (int left = grid->nodes, factor = 2; left > 1; factor++)
        for (; left % factor == 0; left /= factor)
            grid->dims[fp_draw(t, grid->ndims)] *= factor;
    fp_param_int(t, "ndims", grid->ndims);
    FP_DESCRIBE(t, "  dims %s, periods %s", fp_ints_text(t, grid->dims, grid->ndims),
                fp_ints_text(t, grid->periods, grid->ndims));
}

static int draw_weight(fp_case *t)
{
    enum { SMALL = 100 };
    return fp_one_in(t, 8) ? 0 : fp_draw(t, fp_one_in(t, 8) ? INT_MAX : SMALL);
}

/* Chains of the edges from each node, as indices + 1, newest first. */
typedef struct {
    int *newest, *older;
} edge_chains;

static void add_edge(fp_topology *graph, edge_chains chains, int from, int to, int weight)
{
    chains.older[graph->edge_count] = chains.newest[from];
    graph->edges[graph->edge_count++] = (fp_edge){from, to, weight, from};
    chains.newest[from] = graph->edge_count;
}

static bool has_edge(const fp_topology *graph, edge_chains chains, int from, int to)
{
    for (int i = chains.newest[from]; i > 0; i = chains.older[i - 1])
        if (graph->edges[i - 1].to == to)
            return true;
    return false;
}

/* Sparse, dense, or a star with more edges at its hub than there are ranks. */
static void draw_edges(fp_case *t, fp_topology *graph, fp_topology_recipe recipe)
{
    int nodes = graph->nodes, most_at_hub = recipe.is_crowded ? 600 : 40;
    bool symmetric = graph->kind == FP_GRAPH && recipe.for_exchange;
    bool is_star = recipe.is_crowded || fp_one_in(t, 10), may_repeat = is_star || fp_one_in(t, 3);
    bool may_loop = !recipe.avoids_loops && (nodes == 1 || fp_one_in(t, 2));
    int tries = nodes == 0 ? 0 : fp_draw(t, is_star ? most_at_hub : 3 * nodes + 2);
    int hub = nodes == 0 ? 0 : fp_draw(t, nodes);
    size_t most = (size_t)tries * (symmetric ? 2 : 1);
    graph->edges = fp_alloc(t, most, sizeof *graph->edges);
    edge_chains chains = {fp_alloc(t, (size_t)nodes, sizeof(int)), fp_alloc(t, most, sizeof(int))};
    for (int i = 0; i < tries; i++) {
        int from = fp_draw(t, nodes), to = fp_draw(t, nodes), weight = draw_weight(t);
        if (is_star && fp_one_in(t, 2))
            from = hub;
        else if (is_star)
            to = hub;
        if ((from == to && !may_loop) || (!may_repeat && has_edge(graph, chains, from, to)))
            continue;
        add_edge(graph, chains, from, to, weight);
        if (symmetric && from != to)
            add_edge(graph, chains, to, from, weight);
    }
}

/* A ring one way or both, or all pairs, with every list in the order of the ranks or steps. */
static void lay_regular_edges(fp_case *t, fp_topology *graph, fp_topology_recipe recipe)
{
    static const char *const names[] = {"ring", "two_way_ring", "complete", "complete_with_loops"};
    enum { RING, TWO_WAY_RING, COMPLETE, WITH_LOOPS };
    int nodes = graph->nodes,
        least = graph->kind == FP_GRAPH && recipe.for_exchange ? TWO_WAY_RING : RING;
    int most = nodes > FP_LARGEST_SMALL_PARTY ? TWO_WAY_RING
               : recipe.avoids_loops          ? COMPLETE
                                              : WITH_LOOPS;
    int shape = recipe.is_ring    ? TWO_WAY_RING
                : recipe.is_chain ? RING
                                  : fp_draw_between(t, least, most),
        tries = shape < COMPLETE ? 1 + shape : nodes;
    int weight = draw_weight(t);
    bool has_one_weight = fp_one_in(t, 2);
    fp_param(t, "graph", recipe.is_chain ? "chain" : names[shape]);
    graph->edges = fp_alloc(t, (size_t)nodes * (size_t)tries, sizeof *graph->edges);
    for (int from = 0; from < nodes - recipe.is_chain; from++) {
        for (int i = 0; i < tries; i++) {
            int to = shape >= COMPLETE ? i : (from + (i ? nodes - 1 : 1)) % nodes;
            if (to != from || shape != COMPLETE)
                graph->edges[graph->edge_count++] =
                    (fp_edge){from, to, has_one_weight ? weight : draw_weight(t), from};
        }
    }
}

static const int *draw_source_order(fp_case *t, int edges, bool is_regular)
{
    if (!is_regular || fp_one_in(t, 4))
        return fp_draw_permutation(t, edges);
    int *order = fp_alloc(t, (size_t)edges, sizeof *order);
    for (int i = 0; i < edges; i++)
        order[i] = i;
    return order;
}

static void choose_declarers(fp_case *t, fp_topology *graph)
{
    enum { SOURCE, DESTINATION, ONE_RANK, ANYONE };
    static const char *const names[] = {"source", "destination", "one_rank", "anyone"};
    int way = fp_choose_name(t, "declared_by", names, FP_LENGTH(names));
    int the_one = fp_draw(t, graph->nodes);
    for (int i = 0; way != SOURCE && i < graph->edge_count; i++)
        graph->edges[i].declarer = way == DESTINATION ? graph->edges[i].to
                                   : way == ONE_RANK  ? the_one
                                                      : fp_draw(t, graph->nodes);
    graph->idle_sources = fp_choose_flag(t, "idle_sources", 4);
}

static void describe_edges(fp_case *t, const fp_topology *graph)
{
    enum { MOST_SHOWN = 24 };
    const char *list = "";
    for (int i = 0; i < graph->edge_count && i < MOST_SHOWN; i++) {
        fp_edge edge = graph->edges[i];
        list = fp_format(t, "%s%s %d->%d", list, i ? "," : "", edge.from, edge.to);
        if (graph->weighted)
            list = fp_format(t, "%s weight %d", list, edge.weight);
        if (edge.declarer != edge.from)
            list = fp_format(t, "%s from rank %d", list, edge.declarer);
    }
    FP_DESCRIBE(t, "  %d edges%s%s", graph->edge_count, list,
                graph->edge_count > MOST_SHOWN ? ", ..." : "");
}

static void draw_graph(fp_case *t, fp_topology *graph, fp_topology_recipe recipe)
{
    bool is_general = graph->kind == FP_GRAPH;
    bool is_regular = graph->nodes > 1 && !recipe.is_crowded &&
                      (recipe.is_ring || recipe.is_chain || fp_one_in(t, 4));
    (is_regular ? lay_regular_edges : draw_edges)(t, graph, recipe);
    if (!is_general) {
        graph->source_order = draw_source_order(t, graph->edge_count, is_regular);
        graph->weighted = fp_choose_flag(t, "weighted", 2);
        graph->has_info = fp_one_in(t, 6);
        graph->null_arrays = !recipe.for_exchange && fp_one_in(t, 2);
        fp_param_flag(t, "null_arrays", graph->null_arrays);
    }
    if (graph->kind == FP_DIST_GRAPH)
        choose_declarers(t, graph);
    if (fp_explaining(t))
        describe_edges(t, graph);
}

static void note_edges(fp_case *t, const fp_topology *topology)
{
    int count;
    const fp_link *links = fp_topology_links(t, topology, &count);
    size_t nodes = (size_t)topology->nodes;
    int *between = fp_alloc(t, nodes * nodes, sizeof *between);
    int *ins = fp_alloc(t, nodes, sizeof *ins), *outs = fp_alloc(t, nodes, sizeof *outs);
    fp_param_int(t, "links", count);
    if (count == 0)
        fp_param(t, "edges", "none");
    for (const fp_link *link = links; link < links + count; link++) {
        if (link->from == FP_NOBODY || link->to == FP_NOBODY) {
            fp_param(t, "edges", "border");
            continue;
        }
        outs[link->from]++;
        ins[link->to]++;
        if (link->from == link->to)
            fp_param(t, "edges", "self");
        if (between[link->from * topology->nodes + link->to]++ > 0)
            fp_param(t, "edges", "parallel");
    }
    for (size_t node = 0; node < nodes; node++)
        if (ins[node] != outs[node] || ins[node] == 0)
            fp_param(t, "edges", ins[node] == outs[node] ? "isolated" : "one_way");
}

fp_topology fp_choose_topology(fp_case *t, fp_topology_recipe recipe, int size)
{
    static const char *const names[FP_TOPOLOGY_KINDS] = {"cart", "graph", "adjacent", "dist_graph"};
    static const char *const constructors[FP_TOPOLOGY_KINDS] = {
        "MPI_Cart_create", "MPI_Graph_create", "MPI_Dist_graph_create_adjacent",
        "MPI_Dist_graph_create"};
    fp_topology topology = {.kind = recipe.kind, .nodes = size};
    if (recipe.kind <= FP_GRAPH && !recipe.for_exchange && fp_one_in(t, 4))
        topology.nodes = fp_draw_between(t, recipe.kind == FP_CART, size);
    bool leaves_out = recipe.kind <= FP_GRAPH && size > 1 &&
                      (recipe.leaves_out || (recipe.may_leave_out && fp_one_in(t, 4)));
    if (leaves_out) {
        topology.nodes = fp_draw_between(t, 1, size - 1);
        fp_param_int(t, "comm_size", topology.nodes);
    }
    bool may_reorder = !recipe.keeps_ranks && recipe.kind != FP_DIST_GRAPH && !leaves_out;
    if (recipe.reorders || (may_reorder && fp_one_in(t, recipe.for_exchange ? 6 : 3)))
        topology.reorder = fp_draw_true(t);
    fp_param(t, "topology", names[recipe.kind]);
    fp_param_int(t, "nnodes", topology.nodes);
    fp_param_flag(t, "spare_ranks", topology.nodes < size);
    fp_param_flag(t, "reorder", topology.reorder);
    FP_DESCRIBE(t, "%s, %d nodes%s", constructors[recipe.kind], topology.nodes,
                topology.reorder ? ", reorder" : "");
    if (recipe.kind == FP_CART)
        draw_grid(t, &topology, recipe);
    else
        draw_graph(t, &topology, recipe);
    if (fp_keeps_params(t))
        note_edges(t, &topology);
    return topology;
}
