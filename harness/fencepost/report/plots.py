"""Which plots a run's timings make: curves by size, and rows for the points that are left."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fencepost.timing.store import Timing, size_text
from fencepost.timing.topics import topic_of

_LEAST_FOR_CURVE = 3
_MOST_ROWS = 16


@dataclass
class Plot:
    topic: str
    title: str
    timings: list[Timing]
    rows: list[str] = field(default_factory=list)  # none for a curve
    stacks: dict[str, int] = field(default_factory=dict)  # each one's place among the run's
    name: str = ""  # of its files
    image: str = ""  # a data URL, once it is drawn

    @property
    def unit(self) -> str:
        return self.timings[0].unit

    @property
    def sizes(self) -> list[int]:
        return sorted({timing.bytes for timing in self.timings})


def row_label(timing: Timing) -> str:
    size = size_text(timing.bytes) if timing.bytes else ""
    params = (v if isinstance(v, str) else f"{name} {v}" for name, v in timing.params.items())
    return ", ".join(filter(None, [timing.bench.rpartition("/")[2], *params, size]))


def plan_plots(timings: Sequence[Timing]) -> list[Plot]:
    stacks = sorted({timing.stack for timing in timings})
    curves = defaultdict(list)
    singles: dict[tuple[str, int, str], list[Timing]] = defaultdict(list)
    for timing in sorted(timings, key=lambda timing: timing.key):
        curves[timing.bench, timing.setting, timing.np, timing.unit].append(timing)
    plots = []
    for (bench, setting, np, unit), curve in curves.items():
        topic = topic_of(curve[0])
        sizes = {timing.bytes for timing in curve}
        if len(sizes) >= _LEAST_FOR_CURVE and min(sizes) > 0:
            plots.append(Plot(topic, " ".join(filter(None, [bench, setting, f"np={np}"])), curve))
        else:
            singles[topic, np, unit] += curve
    for (topic, np, _), points in singles.items():
        plots += _row_plots(topic, np, points)

    names: Counter[str] = Counter()
    for plot in plots:
        present = {timing.stack for timing in plot.timings}
        plot.stacks = {stack: place for place, stack in enumerate(stacks) if stack in present}
        name = re.sub(r"[^a-z0-9_]+", "-", plot.title.lower()).strip("-")[:100]
        names[name] += 1
        plot.name = name if names[name] == 1 else f"{name}.{names[name]}"
    return sorted(plots, key=lambda plot: plot.topic)


def _row_plots(topic: str, np: int, points: Sequence[Timing]) -> Iterator[Plot]:
    labels = list(dict.fromkeys(map(row_label, points)))
    pages = -(-len(labels) // _MOST_ROWS)
    for page in range(pages):
        rows = labels[page * len(labels) // pages : (page + 1) * len(labels) // pages]
        shown = [timing for timing in points if row_label(timing) in rows]
        yield Plot(topic, f"{topic}, np={np}", shown, rows)
