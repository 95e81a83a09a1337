/* Programs whose output or status test_commands.py and test_schedules.py look at. */
#include "scenario.h"

#include <pthread.h>
#include <sys/resource.h>

#define PROGRAM(name) SCENARIO(name, 0)

PROGRAM(opens_a_file)
{
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
}

static void *call_mpi(void *unused)
{
    MPI_Barrier(WORLD);
    return unused;
}

PROGRAM(calls_from_a_thread)
{
    pthread_t thread;
    pthread_create(&thread, NULL, call_mpi, NULL);
    pthread_join(thread, NULL);
}

PROGRAM(leaks)
{
    MPI_Datatype type;
    for (int i = 0; i < 3; i++)
        MPI_Type_contiguous(2, MPI_INT, &type);
}

PROGRAM(null_callbacks)
{
    int key;
    MPI_Comm_create_keyval(NULL, NULL, &key, NULL);
    MPI_Comm_free_keyval(&key);
}

PROGRAM(large_tag)
{
    MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 32767, WORLD);
    MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 32768, WORLD);
}

PROGRAM(vast_buffer)
{
    enum { BYTES = (512 << 20) + 1 };
    char *buffer = calloc(BYTES, 1), byte = 1;
    MPI_Request request;
    MPI_Irecv(buffer, BYTES, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(&byte, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(buffer);
}

PROGRAM(no_weights)
{
    MPI_Comm graph;
    MPI_Dist_graph_create(WORLD, 0, NULL, NULL, NULL, NULL, MPI_INFO_NULL, 0, &graph);
    MPI_Comm_free(&graph);
}

PROGRAM(leaves_fifty_requests)
{
    MPI_Request request;
    for (int i = 0; i < 50; i++)
        MPI_Ibarrier(WORLD, &request);
}

PROGRAM(shows_choices)
{
    MPI_Comm grid;
    MPI_Status status;
    int reordered;
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 1, &grid);
    MPI_Comm_rank(grid, &reordered);
    MPI_Comm_free(&grid);
    if (rank > 0) {
        MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
        return;
    }
    printf("%d ", reordered);
    for (int i = 1; i < size; i++) {
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
        printf("%d", status.MPI_SOURCE);
    }
    puts("");
}

static long peak_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

PROGRAM(shows_memory)
{
    int below = 0;
    MPI_Exscan(&(int){1}, &below, 1, MPI_INT, MPI_SUM, WORLD);
    EQUAL(below, rank);
    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("%ld\n", peak_kibibytes());
}

static void use_objects(void)
{
    MPI_Comm ring, copy;
    MPI_Datatype type;
    MPI_Request request;
    int out[2] = {0}, in[4];
    MPI_Cart_create(WORLD, 1, &size, &(int){1}, 1, &ring);
    MPI_Comm_dup(ring, &copy);
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Ineighbor_allgather(out, 1, type, in, 1, type, copy, &request);
    MPI_Type_free(&type);
    MPI_Comm_free(&ring);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
}

/* Rank 0 never has to wait for the others. */
static void produce(void)
{
    static int data[64];
    if (rank == 0)
        MPI_Send(data, LENGTH(data), MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        for (int i = 0; i < 3; i++)
            MPI_Iprobe(0, 1, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Recv(data, LENGTH(data), MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void broadcast(void)
{
    static int data[64];
    MPI_Bcast(data, LENGTH(data), MPI_INT, 0, WORLD);
}

PROGRAM(shows_growth)
{
    void (*const steps[])(void) = {use_objects, produce, broadcast};
    long start = peak_kibibytes();
    for (int step = 0; step < LENGTH(steps); step++)
        for (int round = 0; round < 100000; round++)
            steps[step]();
    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("%ld\n", peak_kibibytes() - start);
}
