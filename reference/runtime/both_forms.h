/* Defines the plain and the large-count form of the functions in the header that REF_FORMS names:
 *
 *   #define REF_FORMS "p2p/transfer_forms.h"
 *   #include "runtime/both_forms.h"
 *
 * There, REF_COUNTED stands for REF_API, and the types are those of fencepost/mpi_counted.h. */
#define REF_COUNTED(name, ...) REF_API(name, __VA_ARGS__)
#define REF_COUNT int
#define REF_DISPL int
#define REF_BYTES MPI_Aint
#include REF_FORMS
#undef REF_COUNTED
#undef REF_COUNT
#undef REF_DISPL
#undef REF_BYTES

#define REF_COUNTED(name, ...) REF_API(name##_c, __VA_ARGS__)
#define REF_COUNT MPI_Count
#define REF_DISPL MPI_Aint
#define REF_BYTES MPI_Count
#include REF_FORMS
