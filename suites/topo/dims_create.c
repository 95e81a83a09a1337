/* MPI_Dims_create. The standard asks for dimensions "as close to each other as possible" without
 * giving a measure, so balance is required only where every measure agrees. */
#include "fencepost.h"

#include <limits.h>
#include <string.h>

enum { USUAL_DIMS = 6, MOST_DIMS = 20 }; /* a library may have a limit, and MPICH's is 20 */

typedef struct {
    int nodes, ndims, given[MOST_DIMS];
    int free_nodes, free_dims; /* what the call has to share out */
} problem;

/* Up to `factors` primes, all the same one if `of_one_prime`. */
static int draw_product(fp_case *t, int factors, bool of_one_prime, int most)
{
    static const int primes[] = {2, 2, 2, 3, 3, 5, 7, 11, 13, 31, 257, 46337, 65537, INT_MAX};
    int product = 1, prime = 0;
    for (int i = fp_draw(t, factors + 1); i > 0; i--) {
        if (!of_one_prime || prime == 0)
            prime = primes[fp_draw(t, FP_LENGTH(primes))];
        if (product <= most / prime)
            product *= prime;
    }
    return product;
}

static problem choose_problem(fp_case *t, bool of_one_prime, int most_nodes)
{
    enum { MOST_FACTORS = 12, MOST_GIVEN = 6, LARGE_GIVEN = 300 };
    int most_dims = most_nodes == INT_MAX && fp_one_in(t, 5) ? MOST_DIMS : USUAL_DIMS;
    problem p = {.nodes = 1, .ndims = fp_choose_int(t, "ndims", 0, most_dims)};
    for (int d = 0; d < p.ndims; d++) {
        p.given[d] = fp_one_in(t, 4) ? fp_draw_between(t, 1,
                                                       d < 2 && fp_one_in(t, 4) ? LARGE_GIVEN
                                                       : d < USUAL_DIMS         ? MOST_GIVEN
                                                                                : 1)
                                     : 0;
        p.nodes *= p.given[d] ? p.given[d] : 1;
        p.free_dims += p.given[d] == 0;
    }
    p.free_nodes =
        p.free_dims ? draw_product(t, MOST_FACTORS, of_one_prime, most_nodes / p.nodes) : 1;
    p.nodes *= p.free_nodes;
    fp_param_int(t, "nnodes", p.nodes);
    fp_param_int(t, "free_nodes", p.free_nodes);
    fp_param_int(t, "free_dims", p.free_dims);
    const char *given = fp_ints_text(t, p.given, p.ndims);
    fp_param(t, "given", given);
    FP_DESCRIBE(t, "MPI_Dims_create(%d, %d, %s)", p.nodes, p.ndims, given);
    return p;
}

static void solve(const problem *p, int *dims)
{
    memcpy(dims, p->given, sizeof p->given);
    FP_CALL(MPI_Dims_create(p->nodes, p->ndims, dims));
}

static void check_factors(fp_case *t, problem p)
{
    int dims[MOST_DIMS], previous = INT_MAX;
    solve(&p, dims);

    const char *got = fp_ints_text(t, dims, p.ndims);
    double product = 1;
    for (int d = 0; d < p.ndims; d++) {
        product *= dims[d];
        if (p.given[d]) {
            FP_CHECK(t, dims[d] == p.given[d], "got %s, which changes dimension %d", got, d);
        } else {
            FP_CHECK(t, dims[d] > 0 && dims[d] <= previous, "got %s, which is out of order", got);
            previous = dims[d];
        }
    }
    FP_CHECK(t, product == p.nodes, "got %s, whose product isn't %d", got, p.nodes);
    for (int d = p.ndims; d < MOST_DIMS; d++)
        FP_CHECK(t, dims[d] == 0, "entry %d was written, beyond the %d dimensions", d, p.ndims);
}

FP_TEST(dims_create, factors_in_order, "8.5.2", .cases = 800, .pairwise = true)
{
    check_factors(t, choose_problem(t, false, INT_MAX));
}

/* The numbers of ranks that jobs really have, with no dimension given. */
FP_TEST(dims_create, every_small_grid, "8.5.2", .cases = USUAL_DIMS)
{
    enum { ALL_UP_TO = 256, POWERS_UP_TO = 1 << 20 };
    problem p = {.ndims = 1 + fp_enumerate(t, USUAL_DIMS)};
    fp_param_int(t, "ndims", p.ndims);
    FP_DESCRIBE(t, "MPI_Dims_create in %d dimensions, none of them given", p.ndims);
    for (p.nodes = 1; p.nodes <= ALL_UP_TO; p.nodes++)
        check_factors(t, p);
    static const int primes[] = {2, 3, 5, 7, 11, 13, 31, 257, 1021};
    for (const int *prime = primes; prime < primes + FP_LENGTH(primes); prime++) {
        for (p.nodes = *prime; p.nodes <= POWERS_UP_TO; p.nodes *= *prime) {
            int dims[MOST_DIMS];
            solve(&p, dims);
            fp_observe_ints(t, fp_format(t, "dims for %d", p.nodes), dims, p.ndims);
        }
    }
}

FP_TEST(dims_create, powers_of_a_prime, "8.5.2", .cases = 120)
{
    problem p = choose_problem(t, true, INT_MAX);
    int dims[MOST_DIMS];
    solve(&p, dims);
    fp_observe_ints(t, "dims", dims, p.ndims);
}

/* As in the standard's example, where 6 nodes in two dimensions give 3 by 2. */
FP_TEST(dims_create, two_primes, "8.5.2", .cases = 24, .pairwise = true)
{
    static const int primes[] = {2, 3, 5, 7, 11, 31, 257, 1021};
    problem p = {.nodes = 1, .ndims = 2};
    for (int d = 0; d < p.ndims; d++)
        p.nodes *= primes[fp_draw(t, FP_LENGTH(primes))];
    fp_param_int(t, "nnodes", p.nodes);
    FP_DESCRIBE(t, "MPI_Dims_create(%d, 2, [0, 0])", p.nodes);
    int dims[MOST_DIMS];
    solve(&p, dims);
    fp_observe_ints(t, "dims", dims, p.ndims);
}

/* Whether `nodes` is a product of `count` numbers from `low` to `high`. */
static bool fits_between(int nodes, int count, int low, int high)
{
    if (count == 1)
        return nodes >= low && nodes <= high;
    for (int factor = low; factor <= high && factor <= nodes / factor; factor++)
        if (nodes % factor == 0 && fits_between(nodes / factor, count - 1, factor, high))
            return true;
    return false;
}

/* No other answer lies within the range of this one and is narrower. */
FP_TEST(dims_create, closest_possible, "8.5.2", .cases = 100, .advisory = true)
{
    enum { MOST_NODES = 1 << 20 };
    problem p = choose_problem(t, false, MOST_NODES);
    int dims[MOST_DIMS], low = INT_MAX, high = 1;
    solve(&p, dims);
    for (int d = 0; d < p.ndims; d++) {
        low = !p.given[d] && dims[d] < low ? dims[d] : low;
        high = !p.given[d] && dims[d] > high ? dims[d] : high;
    }
    if (p.free_dims > 0 && FP_CHECK(t, low > 0, "a dimension is %d", low))
        FP_CHECK(t,
                 !fits_between(p.free_nodes, p.free_dims, low + 1, high) &&
                     !fits_between(p.free_nodes, p.free_dims, low, high - 1),
                 "got %s, though the free dimensions could span less than %d to %d",
                 fp_ints_text(t, dims, p.ndims), low, high);
}
