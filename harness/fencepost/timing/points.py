"""The points that the benchmark binary lists, and which of them a command selects."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec
from _pytest.mark.expression import Expression

from fencepost.errors import FencepostError
from fencepost.timing.store import Params


class Point(msgspec.Struct):
    """A line of `points.jsonl`."""

    number: int
    bench: str
    emulates: str
    bytes: int
    unit: str
    operations: int  # in a step
    min_ranks: int
    standard: bool
    params: Params

    def value(self, step_ns: float) -> float:
        """A step's time in the point's unit."""
        microseconds = step_ns / 1000 / self.operations
        if self.unit == "us":
            return microseconds
        return (self.bytes if self.unit == "MB/s" else 1) / microseconds

    @property
    def terms(self) -> list[str]:
        """The terms of `-k` that match this point and no other."""
        fields = {"bench": self.bench, "bytes": self.bytes, **self.params}
        return [f"{name}={value}" for name, value in fields.items()]


def read_points(folder: Path) -> list[Point]:
    return msgspec.json.Decoder(Point).decode_lines((folder / "points.jsonl").read_bytes())


Selector = Callable[[str, Point], bool]  # of a stack's name and a point


def compile_selector(expression: str | None) -> Selector:
    """`-k` as pytest reads it. A word matches part of a name; `sync=flush` matches exactly."""
    if not expression or not expression.strip():
        return lambda _stack, _point: True
    try:
        # pytest's words may hold a colon, but no equals sign.
        compiled = Expression.compile(expression.replace("=", ":"))
    except Exception as error:  # the class differs between releases of pytest
        raise FencepostError(f"-k '{expression}' can't be read: {error}.") from error

    def matches(terms: Sequence[str], word: str, /, **_: object) -> bool:
        word = word.lower().replace(":", "=")
        if "=" in word:
            return word in terms
        return any(word in term.partition("=")[2] for term in terms)

    def selects(stack: str, point: Point) -> bool:
        terms = [term.lower() for term in (f"stack={stack}", *point.terms)]
        return compiled.evaluate(partial(matches, terms))

    return selects
