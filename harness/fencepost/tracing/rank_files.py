"""Reads `rank-R.trace`, whose layout is that of harness/layers/trace/recorder.c."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MOST_EVENTS = 100_000
_MOST_FUNCTIONS = 512
_HEADER = struct.Struct("=qq")
_TOTAL = struct.Struct("=40sqqq")
_EVENT = struct.Struct("=qqqIii4x")
_EVENTS_START = _HEADER.size + _MOST_FUNCTIONS * _TOTAL.size


class Total(NamedTuple):
    function: str
    calls: int
    nanoseconds: int
    bytes: int


class Call(NamedTuple):
    begin: int  # nanoseconds since 1970
    end: int  # 0 if it never returned
    bytes: int
    cases_begun: int
    target: int  # -1 if it has none
    function: str


class RankFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rank = int(path.stem.removeprefix("rank-"))
        with path.open("rb") as file:
            # A rank may have been killed before it gave the file its size.
            head = file.read(_EVENTS_START).ljust(_EVENTS_START, b"\0")
        self.call_count: int
        self.call_count, functions = _HEADER.unpack_from(head)
        self.totals = [
            Total(name.rstrip(b"\0").decode(), *figures)
            for name, *figures in _TOTAL.iter_unpack(
                head[_HEADER.size :][: functions * _TOTAL.size]
            )
        ]

    def latest_calls(self, most: int) -> Iterator[Call]:
        """Oldest first."""
        with self.path.open("rb") as file:
            file.seek(_EVENTS_START)
            ring = file.read(min(self.call_count, MOST_EVENTS) * _EVENT.size)
        for number in range(max(0, self.call_count - min(most, MOST_EVENTS)), self.call_count):
            offset = number % MOST_EVENTS * _EVENT.size
            begin, end, size, cases_begun, target, function = _EVENT.unpack_from(ring, offset)
            yield Call(begin, end, size, cases_begun, target, self.totals[function].function)
