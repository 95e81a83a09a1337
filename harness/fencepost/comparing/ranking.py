"""Which stack is fastest at what."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fencepost.comparing.estimate import estimate_point
from fencepost.comparing.speeds import THRESHOLD_WITHIN_RUN, judge
from fencepost.timing.store import PointKey, Timing
from fencepost.timing.topics import sized_topic_of


@dataclass(frozen=True)
class Standing:
    topic: str
    points: int  # that all its stacks have
    slowdowns: dict[str, float]  # the geometric mean over the points, relative to the best stack
    wins: dict[str, int]  # points at which a stack clearly beats every other

    @property
    def fastest(self) -> list[str]:
        """Several, if they are too close to call."""
        close = 1 + THRESHOLD_WITHIN_RUN / 100
        best = min(self.slowdowns, key=self.slowdowns.__getitem__)
        leaders = [stack for stack, slowdown in self.slowdowns.items() if slowdown < close]
        return leaders if self.wins[best] or len(leaders) > 1 else []


def rank_stacks(timings: Sequence[Timing]) -> list[Standing]:
    topics: dict[str, dict[PointKey, dict[str, Timing]]] = defaultdict(lambda: defaultdict(dict))
    for timing in timings:
        if not timing.oversubscribed and not timing.emulates:
            topics[sized_topic_of(timing)][timing.key][timing.stack] = timing
    standings = []
    for topic, by_key in sorted(topics.items(), key=lambda item: item[0]):
        stacks = {stack for point in by_key.values() for stack in point}
        shared = [point for point in by_key.values() if len(point) == len(stacks)]
        if shared and len(stacks) > 1:
            standings.append(_standing(topic, shared))
    return standings


def _standing(topic: str, points: Sequence[dict[str, Timing]]) -> Standing:
    costs = [_log_costs(point) for point in points]
    means = {stack: statistics.fmean(cost[stack] for cost in costs) for stack in points[0]}
    duels = []
    for point, cost in zip(points, costs, strict=True):
        first, second, *_ = sorted(cost, key=cost.__getitem__)
        duels.append((point[second], point[first]))
    wins = dict.fromkeys(means, 0)
    for change in judge(duels, THRESHOLD_WITHIN_RUN):
        wins[change.new.stack] += change.verdict == "faster"
    slowdowns = {stack: math.exp(mean - min(means.values())) for stack, mean in means.items()}
    return Standing(topic, len(points), slowdowns, wins)


def _log_costs(point: dict[str, Timing]) -> dict[str, float]:
    """Relative to the first stack, and at an equal state of the machine where that can be told."""
    first = next(iter(point.values()))
    return {
        stack: estimate.change
        if timing is not first and (estimate := estimate_point(first, timing))
        else math.log(timing.cost(timing.median) / first.cost(first.median))
        for stack, timing in point.items()
    }
