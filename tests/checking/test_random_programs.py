"""Random passive-target programs, judged by searching the happens-before graph itself."""

import random
from dataclasses import dataclass

import pytest

RANKS = 6
SLOTS = 40
PROGRAMS = 120

HEAD = f"""\
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
static int rank, *slots, data[{SLOTS}], results[1024][{SLOTS}];
static MPI_Win win;
"""
MAIN = """\
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof data, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &slots, &win);
    MPI_Win_lock_all(0, win);
    programs[atoi(argv[1])]();
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
"""
CALLS = {
    "put": "MPI_Put(data, {n}, MPI_INT, {target}, {first}, {n}, MPI_INT, win)",
    "get": "MPI_Get(results[{id}], {n}, MPI_INT, {target}, {first}, {n}, MPI_INT, win)",
    "add": "MPI_Accumulate(data, {n}, MPI_INT, {target}, {first}, {n}, MPI_INT, MPI_SUM, win)",
    "load": "memcpy(results[{id}], slots + {first}, {n} * sizeof(int))",
    "store": "memset(slots + {first}, 1, {n} * sizeof(int))",
}
LOCAL = {"load", "store"}


@dataclass
class Access:
    kind: str
    rank: int
    target: int
    slots: range
    start: int
    end: int | None


class Program:
    """Events are numbered as they are made, and `before[e]` holds all that precede event e."""

    def __init__(self):
        self.lines, self.accesses, self.before = [], [], []
        self.latest = dict.fromkeys(range(RANKS))

    def event(self, rank, code, *after):
        earlier = [e for e in (self.latest[rank], *after) if e is not None]
        self.before.append(set(earlier).union(*(self.before[e] for e in earlier)))
        self.latest[rank] = len(self.before) - 1
        if code:
            self.lines.append(f"    if (rank == {rank}) {code};")
        return self.latest[rank]

    def message(self, sender, receiver):
        sent = self.event(sender, f"MPI_Send(NULL, 0, MPI_INT, {receiver}, 0, MPI_COMM_WORLD)")
        receive = f"MPI_Recv(NULL, 0, MPI_INT, {sender}, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)"
        self.event(receiver, receive, sent)

    def barrier(self):
        arrivals = [self.event(rank, None) for rank in range(RANKS)]
        self.lines.append("    MPI_Barrier(MPI_COMM_WORLD);")
        for rank in range(RANKS):
            self.event(rank, None, *arrivals)

    def flush(self, rank, target, local):
        done = self.event(rank, f"MPI_Win_flush{'_local' * local}({target}, win)")
        for access in self.accesses:
            pending = (access.rank, access.target, access.end) == (rank, target, None)
            if pending and (access.kind == "get" or not local):
                access.end = done

    def would_race(self, kind, rank, target, slots):
        latest = self.latest[rank]
        past = set() if latest is None else {latest, *self.before[latest]}
        for other in self.accesses:
            kinds = {kind, other.kind}
            harmless = kinds <= {"get", "load"} or kinds == {"add"} or kinds <= LOCAL
            overlaps = other.target == target and set(other.slots) & set(slots)
            if overlaps and not harmless and other.end not in past:
                return True
        return False

    def access(self, kind, rank, target, slots):
        fields = {"id": len(self.accesses), "target": target, "first": slots[0], "n": len(slots)}
        start = self.event(rank, CALLS[kind].format(**fields))
        end = start if kind in LOCAL else None
        self.accesses.append(Access(kind, rank, target, slots, start, end))


def generate(seed, racy):
    """Many accesses that only just don't race, and if `racy`, a last one that does."""
    draw = random.Random(seed)
    program = Program()
    step = 0
    while True:
        step += 1
        rank, target = draw.randrange(RANKS), draw.randrange(2)
        choice = draw.random()
        if choice < 0.02:
            program.barrier()
        elif choice < 0.3:
            program.message(*draw.sample(range(RANKS), 2))
        elif choice < 0.55:
            program.flush(rank, target, local=draw.random() < 0.3)
        else:
            kind, first = draw.choice(list(CALLS)), draw.randrange(SLOTS)
            slots = range(first, min(SLOTS, first + draw.choice([1, 1, 2, 5, 20])))
            access = kind, target if kind in LOCAL else rank, target, slots
            races = program.would_race(*access)
            if not races or (racy and step > 80):
                program.access(*access)
            if step > 80 and races == racy:
                return program


def is_racy(number):
    return number % 2 == 1


@pytest.fixture(scope="module")
def programs(reference, tmp_path_factory):
    names = [f"program_{number}" for number in range(PROGRAMS)]
    bodies = ["\n".join(generate(n, is_racy(n)).lines) for n in range(PROGRAMS)]
    functions = [
        f"static void {n}(void)\n{{\n{b}\n}}\n" for n, b in zip(names, bodies, strict=True)
    ]
    table = f"static void (*programs[])(void) = {{{', '.join(names)}}};\n"
    source = tmp_path_factory.mktemp("random") / "programs.c"
    source.write_text("".join([HEAD, *functions, table, MAIN]))
    return reference.compile(source, "--races")


@pytest.mark.parametrize("number", range(PROGRAMS))
def test_checker_agrees_with_the_graph(reference, programs, number):
    runs = (reference.run(programs, RANKS, number, schedule=schedule) for schedule in range(8))
    if is_racy(number):
        assert any(ran.returncode == 1 and "data race" in ran.stderr for ran in runs)
    else:
        assert {(ran.returncode, ran.stderr) for ran in runs} == {(0, "")}
