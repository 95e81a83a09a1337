/* A program of scenarios, of which the first argument names one. test_scenarios.py finds them here.
 *
 * A SCENARIO is legal MPI, and checks values that were worked out from the standard. A RULE is a
 * pair: legal as it is, and with `wrong` a finding that names each line marked as reported. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

static int rank, size;
static bool wrong;
static void (*chosen)(void);

#define SCENARIO(name, ranks)                                                                      \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void offer_##name(int argc, char **argv)                   \
    {                                                                                              \
        if (argc > 1 && strcmp(argv[1], #name) == 0)                                               \
            chosen = name;                                                                         \
    }                                                                                              \
    static void name(void)

#define RULE(name, ranks, finding) SCENARIO(name, ranks)

static inline void expect_equal(long long got, long long expected, const char *what, int line)
{
    if (got != expected) {
        fprintf(stderr, "line %d, rank %d: %s is %lld, not %lld\n", line, rank, what, got,
                expected);
        MPI_Abort(WORLD, 1);
    }
}

#define EQUAL(got, expected) expect_equal((long long)(got), (long long)(expected), #got, __LINE__)
#define CHECK(condition) EQUAL((condition) != 0, 1)

/* The array begins with these ints. */
#define INTS(array, ...)                                                                           \
    do {                                                                                           \
        const int expected_[] = {__VA_ARGS__};                                                     \
        for (int i_ = 0; i_ < LENGTH(expected_); i_++)                                             \
            EQUAL((array)[i_], expected_[i_]);                                                     \
    } while (0)

/* The argument for this rank. */
#define BY_RANK(...) ((const int[]){__VA_ARGS__}[rank])

/* Between the ranks below `boundary` and the others. */
static inline MPI_Comm intercomm_at(int boundary)
{
    MPI_Comm local, inter;
    MPI_Comm_split(WORLD, rank < boundary, 0, &local);
    MPI_Intercomm_create(local, 0, WORLD, rank < boundary ? boundary : 0, 9, &inter);
    MPI_Comm_free(&local);
    return inter;
}

int main(int argc, char **argv)
{
    wrong = argc > 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    chosen();
    MPI_Finalize();
    puts("done");
    return 0;
}

#endif
