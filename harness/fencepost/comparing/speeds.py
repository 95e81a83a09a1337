"""Which differences in speed are real: significant among all those tried, and large enough."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from fencepost.comparing.estimate import Estimate, estimate_point, estimate_together
from fencepost.timing.store import Timing, value_text

# Percent. Launches that take turns in one run share the machine's moods; two runs don't.
THRESHOLD_BETWEEN_RUNS = 15.0
THRESHOLD_WITHIN_RUN = 5.0
SIGNIFICANCE = 0.05

Pair = tuple[Timing, Timing]  # old and new


@dataclass
class Change:
    old: Timing
    new: Timing
    estimate: Estimate | None
    points: int = 1  # more for the mean of a benchmark, whose first point is `old` and `new`
    verdict: Literal["slower", "faster", "same", "can't tell"] = "can't tell"

    @property
    def label(self) -> str:
        if self.points == 1:
            return self.new.label
        return f"{self.new.bench} np={self.new.np}, mean of {self.points} points"

    @property
    def ratio(self) -> float:
        """Of the times, new over old."""
        if self.estimate:
            return math.exp(self.estimate.change)
        return self.new.cost(self.new.median) / self.old.cost(self.old.median)

    @property
    def ratio_text(self) -> str:
        if not self.estimate:
            return f"{self.ratio:.2f}×"
        low, high = map(math.exp, self.estimate.interval)
        return f"{self.ratio:.2f}× ({low:.2f}–{high:.2f})"

    @property
    def values_text(self) -> str:
        """Old and new, at the same state of the machine."""
        if self.points > 1 or not self.estimate:
            return ""
        before = math.exp(statistics.median(self.estimate.old))
        values = (self.new.cost(time) for time in (before, before * self.ratio))
        return " → ".join(value_text(value, self.new.unit) for value in values)


def pair_points(old: Iterable[Timing], new: Iterable[Timing]) -> list[Pair]:
    """Of two stacks' timings."""
    by_key = {(timing.key, timing.unit): timing for timing in old}
    return [(match, timing) for timing in new if (match := by_key.get((timing.key, timing.unit)))]


def judge(
    pairs: Iterable[Pair], threshold: float, *, same_run: bool = True, means: bool = False
) -> list[Change]:
    """A change for each pair, and with `means` one for each benchmark of several points."""
    changes = [Change(old, new, estimate_point(old, new)) for old, new in pairs]
    if means:
        changes += _benchmark_means(changes)
    least = math.log1p(threshold / 100)
    # Stacks differ a little, and runs more, in ways that neither launches nor controls show.
    margin = least / (4 if same_run else 2)
    tested = [(change, change.estimate) for change in changes if change.estimate]
    significant = _holm([estimate.p_value(margin) for _, estimate in tested])
    for (change, estimate), is_significant in zip(tested, significant, strict=True):
        if is_significant and estimate.proven >= least:
            change.verdict = "slower" if estimate.change > 0 else "faster"
        elif max(map(abs, estimate.interval)) < least:
            change.verdict = "same"
    return changes


def _benchmark_means(changes: Sequence[Change]) -> list[Change]:
    groups = defaultdict(list)
    for change in changes:
        if change.estimate:
            new = change.new
            groups[change.old.stack, new.stack, new.bench, new.np].append((change, change.estimate))
    return [
        Change(
            group[0][0].old,
            group[0][0].new,
            estimate_together([estimate for _, estimate in group]),
            len(group),
        )
        for group in groups.values()
        if len(group) > 1
    ]


def _holm(p_values: Sequence[float]) -> list[bool]:
    """Holm's procedure, which bounds the chance of even one false call among them all."""
    significant = [False] * len(p_values)
    for passed, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] > SIGNIFICANCE / (len(p_values) - passed):
            break
        significant[index] = True
    return significant
