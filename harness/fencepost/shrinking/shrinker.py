"""The search: each round tries hundreds of edits in a launch, and keeps the smallest failure."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil

from fencepost.known_issues import Params
from fencepost.running.outcomes import Outcome
from fencepost.shrinking import edits
from fencepost.shrinking.drafts import Choices, Draft, Drawn
from fencepost.shrinking.trials import Lab, Recording

_ROUND_DRAFTS = 400
_ROUND_BYTES = 200 << 20
_TRIES = (8, 200)
_MOST_REPEATS = 20
_RELAUNCHES = 3


@dataclass(frozen=True)
class Shrunk:
    case: Drawn
    outcome: Outcome
    failed: int  # of so many tries, with no other case in the launch
    tries: int
    alike: Sequence[Params]  # of every case that was seen to fail this way

    @property
    def rate(self) -> float:
        return self.failed / self.tries


class Shrinker:
    def __init__(
        self, lab: Lab, verdict: str, is_excluded: Callable[[Params], bool], deadline: float
    ) -> None:
        """`is_excluded` keeps the search from slipping into a failure that is known already."""
        self._lab = lab
        self._verdict = verdict
        self._is_excluded = is_excluded
        self._deadline = deadline
        self._rng = random.Random(lab.seed)
        self._repeats = 1
        self._passed: set[tuple[int, Choices]] = set()
        self._alike: list[Params] = []

    def shrink(self, failed: Sequence[Drawn], min_ranks: int) -> Shrunk | None:
        """Starts from the smallest of a test's failed cases. None if that doesn't fail again."""
        starts = sorted(failed, key=lambda case: case.size)
        self._alike += [case.params for case in starts]
        first = next(filter(None, map(self._measure, starts[:2])), None)
        if not first:
            return None
        if self._verdict == "wrong":
            self._repeats = min(_MOST_REPEATS, ceil(2 / first.rate) - 1)
        path = [first.case]
        for fewer in range(min_ranks, first.case.np):
            drafts = [case.draft for case in starts]
            drafts += self._drafts(first.case, edits.single_edits(first.case.choices))
            if self._has_time() and (found := self._round(first.case, fewer, drafts)):
                path.append(found[0][1])
                break
        self._descend(path)
        if self._verdict == "wrong" and self._has_time():
            self._vary(path[-1])
        # A case may have failed only through what ran before it in its launch.
        again = dict.fromkeys([len(path) - 1, len(path) // 2])
        return next(filter(None, (self._measure(path[i]) for i in again if i > 0)), first)

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline and not self._lab.should_stop()

    def _descend(self, path: list[Drawn]) -> None:
        together: list[Choices] = []
        idle_rounds = 0
        while self._has_time():
            best = path[-1]
            near = [
                *edits.single_edits(best.choices),
                *edits.deletions(best.choices, self._rng),
            ]
            sweeping = [*together, *edits.sweeping_edits(best.choices, self._rng)]
            drafts = self._drafts(best, sweeping) + self._drafts(best, near)
            found = self._round(best, best.np, drafts)
            together = list(edits.combined(best.choices, [d.choices or () for d, _ in found]))
            path += [case for _, case in found[:1]]
            idle_rounds = 0 if found else idle_rounds + 1
            if idle_rounds * self._room(best) >= len(near) + (not found) or not near:
                return

    def _room(self, best: Drawn) -> int:
        """How many drafts of one kind a round has time for."""
        return max(10, min(_ROUND_DRAFTS, _ROUND_BYTES // (best.bytes + 1)) // self._repeats)

    def _drafts(self, best: Drawn, lists: Iterable[Choices]) -> list[Draft]:
        distinct = list(dict.fromkeys(lists))
        some = self._rng.sample(distinct, min(len(distinct), self._room(best)))
        return [Draft(best.number, choices) for choices in some]

    def _round(self, best: Drawn, np: int, drafts: Sequence[Draft]) -> list[tuple[Draft, Drawn]]:
        """The drafts that give a smaller case which fails, the smallest first."""
        # A launch's first case makes more calls, so the second is the one to compare with.
        drafts = [best.draft, best.draft, *drafts]
        with self._lab.record(best.test, np, drafts) as recording:
            own = recording.places.get(1, best) if np == best.np else best
            smaller = {
                case.choices: place
                for place, case in recording.places.items()
                if case.size < own.size
                and (np, case.choices) not in self._passed
                and not self._is_excluded(case.params)
            }
            places = sorted(smaller.values(), key=lambda place: recording.places[place].size)
            return [(drafts[p], recording.places[p]) for p in self._failing(recording, places)]

    def _failing(self, recording: Recording, places: Sequence[int]) -> list[int]:
        plan = [place for place in places for _ in range(self._repeats)]
        failing: dict[int, Params] = {}
        for _ in range(_RELAUNCHES):
            outcomes = self._lab.check(recording, plan)
            for place, outcome in zip(plan, outcomes, strict=False):
                case = recording.places[place]
                if outcome.verdict == self._verdict:
                    failing[place] = case.params
                else:
                    self._passed.add((case.np, case.choices))
            plan = [place for place in plan if place not in plan[: len(outcomes)]] * bool(outcomes)
            if failing or not plan or not self._has_time():
                break
        self._alike += failing.values()
        return list(failing)

    def _vary(self, best: Drawn) -> None:
        drafts = self._drafts(best, edits.variations(best.choices, self._rng))
        with self._lab.record(best.test, best.np, drafts) as recording:
            cases = recording.places.items()
            self._failing(recording, [p for p, case in cases if not self._is_excluded(case.params)])

    def _measure(self, case: Drawn) -> Shrunk | None:
        with self._lab.record(case.test, case.np, [case.draft]) as recording:
            for tries in _TRIES if recording.places else ():
                tries = min(tries, max(2, _ROUND_BYTES // (case.bytes + 1)))
                outcomes = self._lab.check(recording, [0] * tries)
                if failed := [o for o in outcomes if o.verdict == self._verdict]:
                    return Shrunk(case, failed[0], len(failed), len(outcomes), self._alike)
        return None
