"""A library against itself: where a call is clearly slower than something that does more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fencepost.comparing.speeds import Change, Pair, judge
from fencepost.timing.store import Timing, size_text

THRESHOLD = 25.0  # percent


@dataclass(frozen=True)
class Anomaly:
    change: Change  # `new` is the call, and `old` what beats it

    @property
    def rival(self) -> str:
        rival = self.change.old
        return rival.bench if rival.emulates else f"the same at {size_text(rival.bytes)}"


def find_anomalies(timings: Sequence[Timing]) -> list[Anomaly]:
    """The worst first, and each point once for each kind of rival."""
    usable = [timing for timing in timings if not timing.oversubscribed]
    changes = judge([*_emulations(usable), *_larger_sizes(usable)], THRESHOLD)
    worst: dict[object, Change] = {}
    for change in sorted(changes, key=lambda change: -change.ratio):
        if change.verdict == "slower":
            worst.setdefault((change.new.stack, change.new.key, change.old.bench), change)
    return [Anomaly(change) for change in worst.values()]


def overlaps(timings: Sequence[Timing]) -> list[tuple[Timing, float]]:
    """For each nonblocking call, the share of its time that computing meanwhile hides."""
    alone = {
        (timing.stack, timing.bench, timing.np, timing.bytes): timing
        for timing in timings
        if timing.params.get("meanwhile") == "nothing"
    }
    pairs = [
        (other, timing)
        for timing in timings
        if timing.params.get("meanwhile") == "computing"
        and (other := alone.get((timing.stack, timing.bench, timing.np, timing.bytes)))
    ]
    return [(change.old, max(0.0, 1 - change.ratio)) for change in judge(pairs, THRESHOLD)]


def _emulations(timings: Sequence[Timing]) -> Iterator[Pair]:
    calls = defaultdict(list)
    for timing in timings:
        calls[timing.stack, timing.np, timing.bench, timing.bytes].append(timing)
    for emulation in timings:
        for call in calls[emulation.stack, emulation.np, emulation.emulates or "", emulation.bytes]:
            if emulation.params.items() <= call.params.items():
                yield emulation, call


def _larger_sizes(timings: Sequence[Timing]) -> Iterator[Pair]:
    """Each size against the quickest of those above it."""
    curves = defaultdict(list)
    for timing in timings:
        if timing.unit == "us" and not timing.emulates:
            curves[timing.stack, timing.np, timing.bench, timing.setting].append(timing)
    for curve in curves.values():
        curve.sort(key=lambda timing: timing.bytes)
        for index, smaller in enumerate(curve[:-1]):
            yield min(curve[index + 1 :], key=lambda timing: timing.median), smaller
