"""Launches the cases of many tests on one stack, and carries on after crashes and hangs."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from fencepost.builds import build_suite
from fencepost.expectations import Expected
from fencepost.known_issues import Issue
from fencepost.launch import Case, Launch, launch_suite, write_plan
from fencepost.reachability import unreachable_hosts
from fencepost.results import FAILURES
from fencepost.running.known_cases import KnownCases
from fencepost.running.outcomes import PASSED, Outcome, breakdown, group_failures, judge
from fencepost.running.request import Request
from fencepost.stacks import Stack

RETRIES = 3
# Where a hang is expected, mistaking a slow case for one does no harm.
_KNOWN_HANG_SECONDS = 0.4
_BRIEF_SECONDS = 1.5  # longer than the ranks of other nodes take to show their progress
_MOST_HANGS = 20


@dataclass
class StackState:
    """What the batches of one stack share."""

    issues: Sequence[Issue]
    confirmed: set[str] = field(default_factory=set)  # issues that have crashed or hung
    lost_hosts: set[str] = field(default_factory=set)
    hangs: int = 0  # that are no known issue
    confirming: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self.confirmed |= {issue.id for issue in self.issues if issue.harmful}


class Batch:
    def __init__(
        self,
        request: Request,
        stack: Stack,
        np: int,
        *,
        state: StackState,
        expected: Expected,
        folder: Path,
        should_stop: Callable[[int], bool],
    ) -> None:
        self.outcomes: dict[Case, Outcome] = {}
        self.hosts: list[str] = []
        self.error: str | None = None  # why launches can't be made
        self.has_only_known_left = False  # whose launches mostly wait, to start or to time out
        self._request = request
        self._stack = stack
        self.np = np
        self._state = state
        self._expected = expected
        self._folders = (folder / str(number) for number in count(1))
        self._should_stop = should_stop
        self._is_advisory = False
        self._crashes: Counter[str] = Counter()  # by test
        self._known = KnownCases(state.issues, expected, np, stack.placement.host_count(np))
        self.params = self._known.params
        self.issues_of = self._known.issues_of

    def run(self, cases: Sequence[Case], advisory: bool) -> None:
        """The cases of known issues run apart, so that they can't harm the others."""
        groups: dict[tuple[str, bool], list[Case]] = {
            (kind, primes): [] for kind in ("pass", *FAILURES) for primes in (False, True)
        }
        for case in cases:
            kinds = reversed(FAILURES) if self.issues_of(case) else ()
            known = (kind for kind in kinds if self._issue_for(case, kind))
            groups[next(known, "pass"), self._known.primes(case)].append(case)
        self._is_advisory = advisory
        self.error = self._lost_hosts()
        for (expected, _), group in groups.items():
            self.has_only_known_left = (
                bool(group) and expected != "pass" and not self.new_failures()
            )
            # One batch at a time, so that each known breakdown costs the stack one launch.
            is_confirming = group and expected in ("crash", "hang")
            with self._state.confirming if is_confirming else nullcontext():
                self._run_to_the_end(group, self._timeout_for(expected))
        if not self._stack.is_reference and not advisory and len(cases) > 1:
            for case in self.new_failures():
                self._retry_alone(case)

    def new_failures(self) -> list[Case]:
        """The first case of each test and verdict that no known issue covers."""
        firsts = (first for first, *_ in group_failures(self.outcomes))
        return [case for case in firsts if not self.outcomes[case].issue]

    def _timeout_for(self, expected: str) -> float:
        if expected == "hang" and not self._stack.placement.hosts:
            return min(self._request.timeout, _KNOWN_HANG_SECONDS)
        if expected == "hang" or (self._is_advisory and not self._stack.is_reference):
            return min(self._request.timeout, _BRIEF_SECONDS)
        return self._request.timeout

    def _issue_for(self, case: Case, verdict: str) -> Issue | None:
        return next((issue for issue in self.issues_of(case) if issue.fails_by(verdict)), None)

    def _may_damage_the_suite(self, plan: Sequence[Case]) -> bool:
        """A known fault may overwrite the suite's own memory. For a case alone, its entry says."""
        first = plan[0]
        return bool(self.issues_of(first) if len(plan) > 1 else self._issue_for(first, "crash"))

    def _lost_hosts(self) -> str | None:
        lost = [host for host in self._stack.placement.hosts if host in self._state.lost_hosts]
        return f"nothing can be launched on {', '.join(lost)}" if lost else None

    def _may_launch(self) -> bool:
        return not self.error and not self._should_stop(0)

    def _run_to_the_end(self, cases: Sequence[Case], timeout: float) -> None:
        while self._may_launch() and (plan := [case for case in cases if self._is_due(case)]):
            launch = self._launch(plan, timeout)
            outcomes = judge(launch, plan)
            if launch.ending in ("crash", "hang") and launch.culprit is None:
                outcomes |= self._blame_outside_cases(launch, plan, timeout)
            elif launch.ending == "complete" and launch.judged != len(plan):
                self.error = f"the ranks ended after {launch.judged} of {len(plan)} cases"
            for case, outcome in outcomes.items():
                is_new = outcome.ends_launch and not self._issue_for(case, outcome.verdict)
                if is_new and self.issues_of(case) and len(plan) > 1:
                    # Known faults have run before it, so only a launch of its own can tell.
                    self._run_to_the_end([case], timeout)
                else:
                    self._note(case, outcome)

    def _is_due(self, case: Case) -> bool:
        """Whether a case is still to run. Notes why, if it never will."""
        if case in self.outcomes:
            return False
        if issue := next((i for i in self.issues_of(case) if i.id in self._state.confirmed), None):
            self.outcomes[case] = Outcome("not_run", f"left out for {issue.id}", issue)
        elif self._crashes[case.test] >= self._request.max_crashes:
            self.outcomes[case] = Outcome("not_run", "the test had crashed or hung too often")
        elif self._state.hangs >= _MOST_HANGS:
            self.outcomes[case] = Outcome("not_run", f"the stack had hung {_MOST_HANGS} times")
        return case not in self.outcomes

    def _note(self, case: Case, outcome: Outcome) -> None:
        self.outcomes[case] = outcome
        if not outcome.is_failure:
            return
        outcome.issue = self._issue_for(case, outcome.verdict)
        if outcome.verdict == "wrong":
            return
        if outcome.issue:
            self._state.confirmed.add(outcome.issue.id)
        elif outcome.verdict == "hang" or self._is_advisory:
            self._crashes[case.test] += 3  # less worth the time that more would take
            self._state.hangs += not self._is_advisory
        else:
            self._crashes[case.test] += 1

    def _blame_outside_cases(
        self, launch: Launch, plan: Sequence[Case], timeout: float
    ) -> dict[Case, Outcome]:
        if launch.judged == 0 and not launch.reached_finalize:
            self.error = f"the ranks didn't reach the first case: {launch.reason}"
            return {}

        def breaks_down(part: Sequence[Case]) -> bool:
            return self._may_launch() and self._launch(part, timeout).ending == launch.ending

        if breaks_down([]):
            return {plan[-1]: breakdown(launch, ", even when no case has run")}
        suspects = _narrow(plan, breaks_down)
        return {suspects[-1]: breakdown(launch, f", after {_span(suspects)}")}

    def _retry_alone(self, case: Case) -> None:
        outcome = self.outcomes[case]

        def fails_after(others: Sequence[Case]) -> bool:
            if not self._may_launch():
                return False
            plan = [*others, case]
            launch = self._launch(plan, self._request.timeout)
            broke_down = launch.ending in ("crash", "hang")
            return broke_down or judge(launch, plan).get(case, PASSED).is_failure

        while outcome.retries < RETRIES and not outcome.recurred and self._may_launch():
            outcome.retries += 1
            outcome.recurred += fails_after([])
        if not outcome.recurred and outcome.verdict != "hang" and case in outcome.plan:
            earlier = outcome.plan[: outcome.plan.index(case)]
            if earlier and fails_after(earlier):
                outcome.damaged_by = _span(_narrow(earlier, fails_after))

    def _launch(self, plan: Sequence[Case], timeout: float) -> Launch:
        folder = next(self._folders)
        is_replay = self._request.case is not None
        arguments = write_plan(
            folder, plan, lambda case: is_replay or not self._issue_for(case, "wrong")
        )
        arguments += ["--seed", str(self._request.seed), "--check", self._expected.folder]
        launch = launch_suite(
            self._stack,
            self.np,
            build_suite(self._stack),
            arguments,
            folder,
            timeout=timeout,
            should_stop=self._should_stop,
        )
        if launch.gave_up_in_a_case and self._may_damage_the_suite(plan):
            launch = replace(launch, ending="crash")
        if launch.ending not in ("complete", "stopped"):
            self._state.lost_hosts.update(unreachable_hosts(self._stack))
            if reason := self._lost_hosts():
                launch = replace(launch, ending="error", reason=reason)
        if launch.ending == "error":
            self.error = launch.reason
        elif all(launch.hosts):
            self.hosts = launch.hosts
        return launch


def _narrow(suspects: Sequence[Case], fails: Callable[[Sequence[Case]], bool]) -> Sequence[Case]:
    """Halves a plan that fails for as long as one half does."""
    while len(suspects) > 1:
        middle = len(suspects) // 2
        guilty = next(filter(fails, (suspects[:middle], suspects[middle:])), None)
        if not guilty:
            break
        suspects = guilty
    return suspects


def _span(cases: Sequence[Case]) -> str:
    if len(cases) == 1:
        return f"case {cases[0]}"
    return f"the {len(cases):,} cases from {cases[0]} to {cases[-1]}"
