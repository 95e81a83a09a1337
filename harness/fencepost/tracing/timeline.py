"""A timeline in the Trace Event format, which Perfetto opens: a process for each launch."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import msgspec

from fencepost.launch import Case, read_plan
from fencepost.tracing.rank_files import MOST_EVENTS, Call, RankFile

# A case reaches a little beyond its calls, so that rounding can't undo their nesting.
_MARGIN_NANOSECONDS = 2

Event = dict[str, object]


def write_timeline(path: Path, launches: Mapping[Path, Sequence[RankFile]]) -> int:
    """Keeps each rank's latest calls, and returns how many earlier ones were left out."""
    room: dict[int, int] = defaultdict(lambda: MOST_EVENTS)
    kept: Counter[RankFile] = Counter()
    for files in reversed(list(launches.values())):
        for file in files:
            kept[file] = min(file.call_count, room[file.rank])
            room[file.rank] -= kept[file]
    origin = min((call.begin for f in +kept for call in [next(f.latest_calls(kept[f]))]), default=0)
    with gzip.open(path, "wb", compresslevel=1) as out:
        out.write(b'{"displayTimeUnit":"ns","traceEvents":[')
        separator = b""
        for number, (folder, files) in enumerate(launches.items(), 1):
            calls = {file.rank: list(file.latest_calls(kept[file])) for file in files if kept[file]}
            for events in _launch_events(number, read_plan(folder), calls, origin) if calls else ():
                out.write(separator + msgspec.json.encode(events)[1:-1])
                separator = b","
        out.write(b"]}\n")
    return sum(file.call_count - count for file, count in kept.items())


def _launch_events(
    launch: int, plan: Sequence[Case], calls: Mapping[int, Sequence[Call]], origin: int
) -> Iterator[list[Event]]:
    """A list for each rank, so that only one rank's events are in memory."""
    last_seen = max(max(call.begin, call.end) for of_rank in calls.values() for call in of_rank)
    yield [{"ph": "M", "name": "process_name", "pid": launch, "args": {"name": f"launch {launch}"}}]
    for rank, of_rank in calls.items():
        # Perfetto takes thread 0 for the kernel's idle task.
        track = {"pid": launch, "tid": rank + 1}
        events: list[Event] = [
            {"ph": "M", "name": "thread_name", **track, "args": {"name": f"rank {rank}"}}
        ]
        for name, begin, end, details in _slices(plan, of_rank, last_seen):
            times = {
                "ts": (begin - origin + _MARGIN_NANOSECONDS) / 1000,
                "dur": (end - begin) / 1000,
            }
            events.append({"ph": "X", "name": name, **track, **times, "args": details})
        yield events


def _slices(
    plan: Sequence[Case], calls: Sequence[Call], last_seen: int
) -> Iterator[tuple[str, int, int, Event]]:
    for begun, group in groupby(
        calls, lambda call: 0 if call.function == "MPI_Finalize" else call.cases_begun
    ):
        of_case = list(group)
        if begun:
            end = max(call.end or last_seen for call in of_case) + _MARGIN_NANOSECONDS
            yield str(plan[begun - 1]), of_case[0].begin - _MARGIN_NANOSECONDS, end, {}
        for call in of_case:
            details: Event = {"bytes": call.bytes}
            if call.target >= 0:
                details["target"] = call.target
            name = call.function if call.end else f"{call.function} (never returned)"
            yield name, call.begin, call.end or last_seen, details
