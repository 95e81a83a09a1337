"""Random datatypes against the definitions of 5.1, with every entry of the type map spelled out."""

import random
from dataclasses import dataclass

BASICS = {"MPI_CHAR": 1, "MPI_SHORT": 2, "MPI_INT": 4, "MPI_DOUBLE": 8}
REACH = 1 << 16

PROGRAM = """
#include <mpi.h>
#include <stdio.h>

static MPI_Datatype made[20000];
static unsigned char memory[2 * REACH], copy[2 * REACH], packed[1 << 20];

static void show(MPI_Datatype type, int count)
{
    MPI_Aint lb, extent, true_lb, true_extent;
    int bytes = 0;
    MPI_Type_commit(&type);
    MPI_Type_get_extent(type, &lb, &extent);
    MPI_Type_get_true_extent(type, &true_lb, &true_extent);
    MPI_Pack(memory + REACH, count, type, packed, sizeof packed, &bytes, MPI_COMM_SELF);
    int code = MPI_Unpack(packed, bytes, &(int){0}, copy + REACH, count, type, MPI_COMM_SELF);
    printf("%ld %ld %ld %ld %d ", lb, extent, true_lb, true_extent, code == MPI_ERR_TYPE);
    for (int i = 0; i < bytes; i++)
        printf("%02x", packed[i]);
    puts("");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int i = 0; i < 2 * REACH; i++)
        memory[i] = i % 251;
    CALLS
    for (MPI_Datatype *type = made; *type; type++)
        MPI_Type_free(type);
    MPI_Finalize();
}
"""


@dataclass
class TypeMap:
    handle: str
    entries: list  # (displacement, size)
    markers: list  # (lb, ub)

    def true_bounds(self):
        low = min((place for place, _ in self.entries), default=0)
        return low, max((place + size for place, size in self.entries), default=0) - low

    def bounds(self):
        if self.markers:
            low = min(lb for lb, _ in self.markers)
            return low, max(ub for _, ub in self.markers) - low
        low, length = self.true_bounds()
        return low, length + -length % max((size for _, size in self.entries), default=1)


def combined(handle, blocks):
    """Each block is a type, a number of copies and a displacement in bytes."""
    result = TypeMap(handle, [], [])
    for old, copies, start in blocks:
        for shift in (start + copy * old.bounds()[1] for copy in range(copies)):
            result.entries += [(place + shift, size) for place, size in old.entries]
            result.markers += [(lb + shift, ub + shift) for lb, ub in old.markers]
    return result


def array(c_type, values):
    return f"({c_type}[]){{{', '.join(map(str, values))}}}"


def draw(rng, depth, constructors):
    if depth == 0:
        name = rng.choice(list(BASICS))
        return TypeMap(name, [(0, BASICS[name])], [])
    kind = rng.choice(["vector", "hvector", "indexed", "struct", "resized"])
    count = rng.randint(1, 4)
    olds = [draw(rng, depth - 1, constructors) for _ in range(count if kind == "struct" else 1)]
    old, handle = olds[0], f"made[{len(constructors)}]"
    lengths = rng.choices([0, 1, 1, 1, 2, 3], k=count)
    places = rng.choices(range(-4, 7), k=count)
    unit = old.bounds()[1] if kind in ("vector", "indexed") else rng.choice([1, 4, 8])
    offsets = [place * unit for place in places]

    if kind == "resized":
        call = f"create_resized({old.handle}, {offsets[0]}, {offsets[-1]}"
        result = TypeMap(handle, old.entries, [(offsets[0], offsets[0] + offsets[-1])])
    elif kind == "indexed":
        call = f"indexed({count}, {array('int', lengths)}, {array('int', places)}, {old.handle}"
        result = combined(handle, zip(olds * count, lengths, offsets, strict=True))
    elif kind == "struct":
        types = array("MPI_Datatype", [part.handle for part in olds])
        call = (
            f"create_struct({count}, {array('int', lengths)}, {array('MPI_Aint', offsets)}, {types}"
        )
        result = combined(handle, zip(olds, lengths, offsets, strict=True))
    else:
        name, stride = ("vector", places[0]) if kind == "vector" else ("create_hvector", offsets[0])
        call = f"{name}({count}, {lengths[0]}, {stride}, {old.handle}"
        result = combined(handle, [(old, lengths[0], i * offsets[0]) for i in range(count)])
    constructors.append(f"MPI_Type_{call}, &{handle});")
    return result


def expected_line(type_map, count):
    entries = combined("", [(type_map, count, 0)]).entries
    places = [place + byte for place, size in entries for byte in range(size)]
    numbers = [*type_map.bounds(), *type_map.true_bounds(), int(len(set(places)) < len(places))]
    return " ".join(map(str, numbers)) + " " + bytes((REACH + p) % 251 for p in places).hex()


def test_bounds_packing_and_overlap_follow_the_type_map(reference, tmp_path):
    rng, constructors = random.Random(1), []
    cases = [(draw(rng, rng.randint(1, 3), constructors), rng.randint(1, 4)) for _ in range(800)]
    calls = constructors + [f"show({type_map.handle}, {count});" for type_map, count in cases]
    source = tmp_path / "type_maps.c"
    source.write_text(PROGRAM.replace("CALLS", "\n".join(calls)))

    result = reference.run(reference.compile(source, f"-DREACH={REACH}"), 1)

    assert (result.returncode, result.stderr) == (0, "")
    for line, case in zip(result.stdout.splitlines(), cases, strict=True):
        assert line == expected_line(*case), case
