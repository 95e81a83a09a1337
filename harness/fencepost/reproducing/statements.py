"""The parts of a reproducer's body, before the ranks' lists of them are merged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fencepost.reproducing.variables import MENTION, Memory


@dataclass(frozen=True)
class Array:
    c_type: str
    label: str
    items: tuple[str, ...]


@dataclass(frozen=True)
class Statement:
    """`template` has a `@` for each value. Ranks whose templates agree may share the statement."""

    template: str
    values: tuple[str | Array, ...] = ()
    serves: frozenset[str] = frozenset()  # it has no other effect than on these variables
    is_collective: bool = False
    outlives_arrays: bool = False  # the library may read them after it

    @property
    def mentions(self) -> set[str]:
        texts = (" ".join(v.items) if isinstance(v, Array) else v for v in self.values)
        return set(MENTION.findall(" ".join([self.template, *texts])))


@dataclass(frozen=True)
class Look:
    """Elements whose values the standard determines at this point."""

    memory: Memory
    first: int
    count: int
    sort: str = "number"  # or truth, rank, topology
    padding: frozenset[int] = frozenset()  # elements, counted from `first`, that are left open
    is_sorted: bool = False


Step = Statement | Look


def without_idle(statements: Sequence[Statement]) -> list[Statement]:
    """Drops the statements that serve only variables which nothing else needs."""
    statements = list(statements)
    while statements and statements[-1].serves and not statements[-1].template.startswith("MPI_"):
        statements.pop()  # a store that nothing follows
    needed = _mentions(s for s in statements if not s.serves)
    while more := _mentions(s for s in statements if s.serves & needed) - needed:
        needed |= more
    return [s for s in statements if not s.serves or s.serves & needed]


def _mentions(statements: Iterable[Statement]) -> set[str]:
    return set[str]().union(*(statement.mentions for statement in statements))
