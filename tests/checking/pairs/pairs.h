/* Pairs of programs: each body is legal MPI, and breaks one rule when `broken` is true.
 *
 *   PAIR(name, ranks, "text that the report has", traits)
 *
 * A line that ends in the comment "blamed" has to be named by the report. The traits are read by
 * test_pairs.py, which says what each means. A LEGAL program has no broken twin. */
#ifndef PAIRS_H
#define PAIRS_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern bool broken;
extern int rank, size;

void pair_register(const char *name, void (*body)(void));

#define PAIR(name, ...)                                                                            \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        pair_register(#name, name);                                                                \
    }                                                                                              \
    static void name(void)
#define LEGAL PAIR

/* Only a legal program has a defined result. */
#define EXPECT(condition) expect(condition, #condition, __LINE__)
void expect(bool holds, const char *condition, int line);

/* Takes a value, so that the load of it is made. */
void use(long value);

/* A window of SLOTS ints on each rank, all zero and ready for any kind of epoch. The program's end
 * frees it. */
enum { SLOTS = 64 };
extern MPI_Win win;
extern int *slots;
void open_window(void);
void open_window_with(const char *key, const char *value);

/* The same in shared memory. */
void open_shared_window(void);
int *slots_of(int owner);

/* The same, attached to a dynamic window. Gives the address of that rank's first slot. */
MPI_Aint open_dynamic_window(int owner);

void barrier(void);
void fence(int assertions);
void lock(int type, int target);
void unlock(int target);
void signal_to(int peer);
void await_from(int peer);

/* The program's end frees these too. */
MPI_Group group_of(int member);
MPI_Datatype committed(MPI_Datatype type);

/* The value of one of the caller's slots, read as the separate model requires. */
int read_locked(int slot);

#define PUT(value, target, slot) MPI_Put(value, 1, MPI_INT, target, slot, 1, MPI_INT, win)
#define GET(value, target, slot) MPI_Get(value, 1, MPI_INT, target, slot, 1, MPI_INT, win)
#define ACCUMULATE(value, target, slot, op)                                                        \
    MPI_Accumulate(value, 1, MPI_INT, target, slot, 1, MPI_INT, op, win)

extern const int one, seven;

#endif
