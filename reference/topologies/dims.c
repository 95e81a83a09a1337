/* 8.5.2 MPI_Dims_create. "As close to each other as possible" is taken as the least difference
 * between the largest and the smallest, and then the smallest leading dimensions. */
#include "runtime/api.h"

#include <limits.h>
#include <string.h>

/* An int has at most 30 prime factors and 1600 divisors. */
enum { MOST_FACTORS = 31, MOST_DIVISORS = 1600 };

typedef struct {
    int divisors[MOST_DIVISORS], divisor_count;
    int count, trial[MOST_FACTORS], best[MOST_FACTORS], best_spread;
} search;

static void list_divisors(search *state, int number)
{
    int small = 0;
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            state->divisors[small++] = divisor;
    state->divisor_count = small;
    for (int i = small - 1; i >= 0; i--)
        if (number / state->divisors[i] != state->divisors[i])
            state->divisors[state->divisor_count++] = number / state->divisors[i];
}

static bool power_reaches(int base, int exponent, int target)
{
    long long power = 1;
    for (int i = 0; i < exponent && power < target; i++)
        power *= base;
    return power >= target;
}

static void factorize(search *state, int place, int rest)
{
    if (place == state->count) {
        state->best_spread = state->trial[0] - state->trial[place - 1];
        memcpy(state->best, state->trial, sizeof state->best);
        return;
    }
    int limit = place == 0 ? rest : state->trial[place - 1];
    for (int i = 0; i < state->divisor_count && state->divisors[i] <= limit; i++) {
        int factor = state->trial[place] = state->divisors[i];
        if (rest % factor == 0 && state->trial[0] - factor < state->best_spread &&
            power_reaches(factor, state->count - place, rest))
            factorize(state, place + 1, rest / factor);
    }
}

REF_API(Dims_create, int nnodes, int ndims, int *dims)
{
    REF_ENTER();
    REF_REQUIRE(nnodes > 0, MPI_ERR_ARG, "8.5.2", "nnodes is %d", nnodes);
    REF_REQUIRE(ndims >= 0, MPI_ERR_DIMS, "8.5.2", "ndims is %d", ndims);
    if (ndims > 0)
        REF_NEED(dims);
    int rest = nnodes, unset = 0;
    for (int i = 0; i < ndims; i++) {
        REF_REQUIRE(dims[i] == 0 || (dims[i] > 0 && rest % dims[i] == 0), MPI_ERR_DIMS, "8.5.2",
                    "a grid of %d nodes can't have size %d in dimension %d", nnodes, dims[i], i);
        rest /= dims[i] ? dims[i] : 1;
        unset += dims[i] == 0;
    }
    REF_REQUIRE(unset > 0 || rest == 1, MPI_ERR_DIMS, "8.5.2", "the dimensions don't make %d nodes",
                nnodes);
    if (unset == 0)
        return MPI_SUCCESS;
    search state = {.count = unset < MOST_FACTORS ? unset : MOST_FACTORS, .best_spread = INT_MAX};
    list_divisors(&state, rest);
    factorize(&state, 0, rest);
    for (int i = 0, next = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = next < state.count ? state.best[next++] : 1;
    return MPI_SUCCESS;
}
