/* Runs one program of a pair: `pairs NAME legal|broken`. */
#include "pairs.h"

enum { MOST_PAIRS = 512, MOST_HANDLES = 64 };

bool broken;
int rank, size;
MPI_Win win = MPI_WIN_NULL;
int *slots;
const int one = 1, seven = 7;

static struct {
    const char *name;
    void (*body)(void);
} pairs[MOST_PAIRS];
static MPI_Group groups[MOST_HANDLES];
static MPI_Datatype types[MOST_HANDLES];
static int pair_count, group_count, type_count;

void pair_register(const char *name, void (*body)(void))
{
    pairs[pair_count].name = name;
    pairs[pair_count++].body = body;
}

void expect(bool holds, const char *condition, int line)
{
    if (holds || broken)
        return;
    fprintf(stderr, "rank %d, line %d: expected %s\n", rank, line, condition);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

void use(long value)
{
    (void)value;
}

static void clear_slots(void)
{
    memset(slots, 0, SLOTS * sizeof *slots);
    lock(MPI_LOCK_SHARED, rank);
    unlock(rank);
    barrier();
}

void open_window(void)
{
    MPI_Win_allocate(SLOTS * sizeof *slots, sizeof *slots, MPI_INFO_NULL, MPI_COMM_WORLD, &slots,
                     &win);
    clear_slots();
}

void open_window_with(const char *key, const char *value)
{
    static int memory[SLOTS];
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    slots = memory;
    MPI_Win_create(memory, sizeof memory, sizeof *slots, info, MPI_COMM_WORLD, &win);
    MPI_Info_free(&info);
}

void open_shared_window(void)
{
    MPI_Win_allocate_shared(SLOTS * sizeof *slots, sizeof *slots, MPI_INFO_NULL, MPI_COMM_WORLD,
                            &slots, &win);
    clear_slots();
}

int *slots_of(int owner)
{
    MPI_Aint bytes;
    int unit, *theirs;
    MPI_Win_shared_query(win, owner, &bytes, &unit, &theirs);
    return theirs;
}

MPI_Aint open_dynamic_window(int owner)
{
    static int memory[2 * SLOTS];
    MPI_Aint address;
    slots = memory;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_attach(win, memory, SLOTS * sizeof *slots);
    MPI_Get_address(memory, &address);
    MPI_Bcast(&address, 1, MPI_AINT, owner, MPI_COMM_WORLD);
    return address;
}

void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

void fence(int assertions)
{
    MPI_Win_fence(assertions, win);
}

void lock(int type, int target)
{
    MPI_Win_lock(type, target, 0, win);
}

void unlock(int target)
{
    MPI_Win_unlock(target, win);
}

void signal_to(int peer)
{
    MPI_Send(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD);
}

void await_from(int peer)
{
    MPI_Recv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

MPI_Group group_of(int member)
{
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &groups[group_count]);
    MPI_Group_free(&world);
    return groups[group_count++];
}

MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return types[type_count++] = type;
}

int read_locked(int slot)
{
    lock(MPI_LOCK_SHARED, rank);
    int value = slots[slot];
    unlock(rank);
    return value;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int chosen = 0;
    while (argc == 3 && chosen < pair_count && strcmp(pairs[chosen].name, argv[1]) != 0)
        chosen++;
    if (argc != 3 || chosen == pair_count)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    broken = strcmp(argv[2], "broken") == 0;
    pairs[chosen].body();

    if (win != MPI_WIN_NULL)
        MPI_Win_free(&win);
    while (group_count > 0)
        MPI_Group_free(&groups[--group_count]);
    while (type_count > 0)
        MPI_Type_free(&types[--type_count]);
    return MPI_Finalize();
}
