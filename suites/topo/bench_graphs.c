/* Creating topologies by degree, and exchanging with the neighbours.
 *
 * A rank's edges lead to the ranks that follow it in a ring. Where there are fewer of those than
 * the degree, edges repeat.
 */
#include "timing/benchmark.h"

#include <stdio.h>

typedef struct graph {
    int rank, size, degree;
    int *sources, *destinations;
    MPI_Comm comm;
    void (*create)(struct graph *g);

    int count;
    int *in, *out, *counts, *places;
    MPI_Request *requests;
} graph;

static graph plan_graph(fp_case *t, int degree)
{
    graph g = {.rank = fp_world_rank(t),
               .size = fp_world_size(t),
               .degree = degree,
               .sources = fp_zeros(t, degree),
               .destinations = fp_zeros(t, degree),
               .comm = MPI_COMM_NULL};
    for (int edge = 0; edge < degree; edge++) {
        int distance = g.size > 1 ? 1 + edge % (g.size - 1) : 0;
        g.destinations[edge] = (g.rank + distance) % g.size;
        g.sources[edge] = (g.rank - distance + g.size) % g.size;
    }
    return g;
}

static void create_adjacent(graph *g)
{
    /* Behind a volatile, since compilers take the constant for an array of no elements. */
    int *volatile unweighted = MPI_UNWEIGHTED;
    FP_TIMED(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, g->degree, g->sources, unweighted,
                                            g->degree, g->destinations, unweighted, MPI_INFO_NULL,
                                            0, &g->comm));
}

static void create_general(graph *g)
{
    int *volatile unweighted = MPI_UNWEIGHTED;
    FP_TIMED(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &g->rank, &g->degree, g->destinations,
                                   unweighted, MPI_INFO_NULL, 0, &g->comm));
}

static void replace_graph(void *state)
{
    graph *g = state;
    fp_pause();
    if (g->comm != MPI_COMM_NULL)
        FP_TIMED(MPI_Comm_free(&g->comm));
    FP_TIMED(MPI_Barrier(MPI_COMM_WORLD));
    fp_resume();
    g->create(g);
}

/* MPI_Dist_graph_create may list neighbours in any order. */
static void check_neighbours(fp_case *t, const graph *g, const int *expected, const int *got)
{
    int *surplus = fp_zeros(t, g->size);
    for (int edge = 0; edge < g->degree; edge++) {
        surplus[expected[edge]]--;
        if (got[edge] >= 0 && got[edge] < g->size)
            surplus[got[edge]]++;
    }
    for (int rank = 0; rank < g->size; rank++)
        FP_CHECK(t, surplus[rank] == 0, "expected the neighbours %s, got %s",
                 fp_ints_text(t, expected, g->degree), fp_ints_text(t, got, g->degree));
}

typedef struct {
    const char *name;
    void (*create)(graph *g);
} constructor;

static void time_creation(fp_case *t, const fp_point *point)
{
    graph g = plan_graph(t, point->settings[0].number);
    g.create = ((const constructor *)point->row)->create;
    fp_time(replace_graph, &g);

    int *sources = fp_zeros(t, g.degree), *destinations = fp_zeros(t, g.degree);
    int *volatile unweighted = MPI_UNWEIGHTED;
    FP_CALL(MPI_Dist_graph_neighbors(g.comm, g.degree, sources, unweighted, g.degree, destinations,
                                     unweighted));
    check_neighbours(t, &g, g.sources, sources);
    check_neighbours(t, &g, g.destinations, destinations);
    FP_CALL(MPI_Comm_free(&g.comm));
}

FP_BENCHMARKS(creation)
{
    static const constructor constructors[] = {
        {"dist_graph_create", create_general},
        {"dist_graph_create_adjacent", create_adjacent},
    };
    for (int i = 0; i < FP_LENGTH(constructors); i++)
        for (int degree = 1; degree <= 256; degree *= 2)
            fp_add_point((fp_point){.body = time_creation,
                                    .row = &constructors[i],
                                    .settings = {{"degree", .number = degree}},
                                    .standard = degree == 1 || degree == 8 || degree == 64},
                         "topo/%s", constructors[i].name);
}

static void allgather(void *state)
{
    const graph *g = state;
    FP_TIMED(MPI_Neighbor_allgather(g->in, g->count, MPI_INT, g->out, g->count, MPI_INT, g->comm));
}

static void allgatherv(void *state)
{
    const graph *g = state;
    FP_TIMED(MPI_Neighbor_allgatherv(g->in, g->count, MPI_INT, g->out, g->counts, g->places,
                                     MPI_INT, g->comm));
}

static void alltoall(void *state)
{
    const graph *g = state;
    FP_TIMED(MPI_Neighbor_alltoall(g->in, g->count, MPI_INT, g->out, g->count, MPI_INT, g->comm));
}

static void alltoallv(void *state)
{
    const graph *g = state;
    FP_TIMED(MPI_Neighbor_alltoallv(g->in, g->counts, g->places, MPI_INT, g->out, g->counts,
                                    g->places, MPI_INT, g->comm));
}

static void ialltoall(void *state)
{
    const graph *g = state;
    FP_TIMED(MPI_Ineighbor_alltoall(g->in, g->count, MPI_INT, g->out, g->count, MPI_INT, g->comm,
                                    g->requests));
    FP_TIMED(MPI_Wait(g->requests, MPI_STATUS_IGNORE));
}

static void messages(void *state)
{
    const graph *g = state;
    for (int edge = 0; edge < g->degree; edge++)
        FP_TIMED(MPI_Irecv(g->out + g->places[edge], g->count, MPI_INT, g->sources[edge], 0,
                           g->comm, &g->requests[edge]));
    for (int edge = 0; edge < g->degree; edge++)
        FP_TIMED(MPI_Isend(g->in + g->places[edge], g->count, MPI_INT, g->destinations[edge], 0,
                           g->comm, &g->requests[g->degree + edge]));
    fp_wait_all(2 * g->degree, g->requests);
}

typedef struct {
    const char *name;
    void (*step)(void *state);
    bool personal, standard;
} exchange;

static void time_exchange(fp_case *t, const fp_point *point)
{
    const exchange *way = point->row;
    graph g = plan_graph(t, point->settings[0].number);
    g.count = point->bytes / (int)sizeof(int);
    g.in = fp_zeros(t, (long)g.count * g.degree);
    g.out = fp_zeros(t, (long)g.count * g.degree);
    g.counts = fp_zeros(t, g.degree);
    g.places = fp_zeros(t, g.degree);
    g.requests = fp_alloc(t, 2 * (size_t)g.degree, sizeof(MPI_Request));
    /* Repeated edges carry equal data: which of them is matched with which is for the tests. */
    for (int edge = 0; edge < g.degree; edge++) {
        g.counts[edge] = g.count;
        g.places[edge] = edge * g.count;
        for (int i = 0; i < g.count; i++)
            g.in[g.places[edge] + i] =
                fp_datum(g.rank, i + (way->personal ? g.destinations[edge] : 0));
    }
    create_adjacent(&g);

    fp_time(way->step, &g);

    FP_CALL(MPI_Comm_free(&g.comm));
    for (int edge = 0; edge < g.degree; edge++)
        for (int i = 0; i < g.count; i++)
            fp_check_element(t, "result", g.places[edge] + i,
                             fp_datum(g.sources[edge], i + (way->personal ? g.rank : 0)),
                             g.out[g.places[edge] + i]);
}

FP_BENCHMARKS(exchanges)
{
    static const exchange exchanges[] = {
        {"neighbor_allgather", allgather, .personal = false, .standard = true},
        {"neighbor_allgatherv", allgatherv, .personal = false},
        {"neighbor_alltoall", alltoall, .personal = true, .standard = true},
        {"neighbor_alltoallv", alltoallv, .personal = true},
        {"ineighbor_alltoall", ialltoall, .personal = true},
        {"neighbor_alltoall_by_messages", messages, .personal = true, .standard = true},
    };
    for (int i = 0; i < FP_LENGTH(exchanges); i++) {
        for (int degree = 2; degree <= 8; degree *= 4) {
            fp_point point = {.body = time_exchange,
                              .row = &exchanges[i],
                              .settings = {{"degree", .number = degree}},
                              .standard = exchanges[i].standard && degree == 2};
            if (exchanges[i].step == messages)
                snprintf(point.emulates, sizeof point.emulates, "topo/neighbor_alltoall");
            fp_add_sizes(point, 256 << 10, 64, "topo/%s", exchanges[i].name);
        }
    }
}
