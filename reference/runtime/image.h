/* Each rank has its own copy of the program's executable, and so its own globals at addresses of
 * their own. Rank 0 has the original. Shared libraries are not copied. */
#ifndef REF_IMAGE_H
#define REF_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

typedef int ref_main(int argc, char **argv, char **environment);

/* Call it before the program's constructors have run. */
void ref_images_load(int ranks);

/* Runs the rank's constructors, and then its copy of `main`. */
int ref_image_run(int rank, ref_main *main, int argc, char **argv);
void ref_image_run_destructors(int rank);

/* Gives the thread-local variables of the program from one rank to the next. */
void ref_image_switch(int from, int to);

/* Starts to load the table that a rank's copy makes its calls through. */
void ref_image_prefetch(int rank);

/* A rank's copy of a variable that is in the executable; any other variable itself. */
void *ref_image_variable(int rank, void *variable);

/* Whether an address is in any rank's copy of the program's code, and where that is in the file. */
bool ref_image_locate(const void *pc, uintptr_t *file_address);

#endif
