/* The pieces of memory that a case uses, each of which becomes a variable of the reproducer.
 *
 * Ranks take turns only inside MPI calls and pauses, so whatever changes between a call's return
 * and the next call is this rank's own store. */
#ifndef FP_TRANSCRIPT_MEMORY_H
#define FP_TRANSCRIPT_MEMORY_H

#include <mpi.h>
#include <stdbool.h>

typedef struct fp_piece {
    struct fp_piece *next;
    int number;
    unsigned char *start, *snapshot;
    size_t bytes;
    MPI_Datatype basic; /* of a passing piece */
    MPI_Win window;     /* whose end is the piece's end */
    /* Known only from a call's arguments. Its memory may be another variable's by now, so what is
     * stored there counts only when a call names it again. */
    bool is_passing, is_overwritten;
    bool is_fetched;    /* the latest call that named it only wrote to it */
    bool is_for_window; /* the kit's buffers are placed inside it */
} fp_piece;

/* `home` is static, heap, library or passing. */
fp_piece *fp_add_piece(const void *start, size_t bytes, const char *name, const char *home,
                       MPI_Datatype basic);
/* The latest that holds these bytes, or NULL. */
fp_piece *fp_find_piece(const void *start, size_t bytes);
fp_piece *fp_latest_piece(void);
void fp_forget_piece(fp_piece *piece);
void fp_forget_pieces_of(MPI_Win window);
void fp_forget_all_pieces(void);
/* Gives memory whose contents are undefined a value that no test stores. */
void fp_poison(fp_piece *piece);

/* Writes `"piece": N, "offset": N`. */
void fp_write_place(const fp_piece *piece, const void *pointer);
/* Starts a `store` event, to which the caller may add fields before it ends the line. */
void fp_begin_store(fp_piece *piece, const void *start, size_t bytes);
void fp_write_stores(void);
void fp_take_snapshots(void);

/* Writes an address as a distance from one that MPI gave the rank, if there is one nearby. */
bool fp_write_address(MPI_Aint address);

#endif
