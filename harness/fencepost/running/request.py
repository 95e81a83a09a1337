"""What a run is asked to do, and the checks that this comes to."""

import math
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fencepost.errors import FencepostError, suggestion
from fencepost.launch import Case
from fencepost.placement import Cluster
from fencepost.records import TestInfo
from fencepost.results import Result, Verdict
from fencepost.running.run_options import USUAL_TIMEOUT
from fencepost.stacks import Stack
from fencepost.variants import Variant

CheckKey = tuple[str, int, int | None, str, str | None]

# The reference plays every rank on one core, and an all-to-all grows with their square.
_MOST_RANKS_WITH_ALL_CASES = 64
_PAIRWISE_SHARE = 1 / 8


@dataclass(frozen=True)
class Request:
    np: Sequence[int]
    profile: str
    seed: int
    timeout: float
    case: Case | None = None
    keyword: str = ""
    exit_first: bool = False
    last_failed: bool = False
    shard: tuple[int, int] = (1, 1)
    max_crashes: int = 3
    max_minutes: float | None = None
    repro_seconds: float = 0
    keep_launches: bool = False
    variants: Sequence[str] = ()  # patterns; with none, it isn't a sweep
    cluster: Cluster = field(default_factory=Cluster)
    replay_options: Sequence[str] = ()  # that a replay needs as well

    @property
    def selection(self) -> str:
        """Names the cases that each test runs."""
        if self.case:
            return f"case {self.case.number}"
        if self._halves_on:
            return f"{self.profile} with 2 to 4 ranks"
        return f"{self.profile} with 2 ranks" if self._covers_pairs else self.profile

    @property
    def _covers_pairs(self) -> bool:
        """Whether pairwise tests run in full on two ranks, so that they needn't on more."""
        return 2 in self.np

    @property
    def _halves_on(self) -> tuple[int, ...]:
        """The ranks with half of a test's cases each: they are costly, and show much the same."""
        return (3, 4) if self.profile != "nightly" and {2, 3, 4} <= set(self.np) else ()

    @property
    def is_in_a_hurry(self) -> bool:
        """Whether known crashes and hangs, which cost a launch each, are taken on trust."""
        return self.profile == "smoke" and not self.case

    def cases_of(self, test: TestInfo, np: int) -> range:
        if self.case:
            return range(self.case.number, self.case.number + 1)
        if test.enough_ranks and any(test.enough_ranks <= fewer < np for fewer in self.np):
            return range(0)
        share = min(1, _MOST_RANKS_WITH_ALL_CASES / np)
        if test.pairwise and self._covers_pairs and np > 2:
            share *= _PAIRWISE_SHARE
            if self.profile == "smoke":  # the tests with few cases are the heavy ones
                return range(int(test.cases[self.profile] * share))
        elif np in self._halves_on and test.min_ranks <= 2 and not test.enough_ranks:
            share /= 2
        return range(math.ceil(test.cases[self.profile] * share))

    def runs_on(self, test: TestInfo, np: int) -> bool:
        """Except by night, an advisory test runs on one number of ranks, and in smoke if named."""
        if np < test.min_ranks or not self.cases_of(test, np):
            return False
        if not test.advisory or self.profile == "nightly":
            return True
        if self.profile == "smoke" and not (self.keyword or self.case):
            return False
        return np == min((n for n in self.np if n >= max(2, test.min_ranks)), default=1)

    def replay(self, check: "Check", case: Case) -> str:
        words = ["fencepost", "run", *self.replay_options, "--stack", check.stack.name]
        if check.variant:
            words += ["--variant", check.variant.name]
        words += ["--np", str(check.np)]
        if check.ppn:
            words += ["--ppn", str(check.ppn)]
        if self.seed != 1:
            words += ["--seed", str(self.seed)]
        if self.timeout > USUAL_TIMEOUT:
            words += ["--timeout", f"{self.timeout:g}"]
        return shlex.join([*words, "--case", str(case)])


@dataclass(frozen=True, eq=False)
class Check:
    """A test on a stack and a number of ranks: one pytest item."""

    stack: Stack
    np: int
    ppn: int | None  # ranks per node, if the run places them
    test: TestInfo
    cases: Sequence[int]
    variant: Variant | None = None

    @property
    def key(self) -> CheckKey:
        variant = self.variant.name if self.variant else None
        return (self.stack.name, self.np, self.ppn, self.test.test, variant)

    @property
    def name(self) -> str:
        placed = f"-ppn{self.ppn}" if self.ppn else ""
        return f"{self.test.test}[{self.stack.name}-np{self.np}{placed}]"

    def result(self, verdict: Verdict) -> Result:
        return Result(
            stack=self.stack.name,
            np=self.np,
            ppn=self.ppn,
            test=self.test.test,
            verdict=verdict,
            advisory=self.test.advisory,
            section=self.test.section,
            variant=self.variant.name if self.variant else None,
            settings=dict(self.variant.settings) if self.variant else {},
        )

    def left_out(self, verdict: Verdict, reason: str) -> Result:
        result = self.result(verdict)
        result.message, result.not_run = reason, len(self.cases)
        return result


def key_of(result: Result) -> CheckKey:
    return (result.stack, result.np, result.ppn, result.test, result.variant)


def all_checks(
    request: Request, stacks: Sequence[Stack], tests: Sequence[TestInfo]
) -> Iterator[Check]:
    if request.case:
        names = [test.test for test in tests]
        if request.case.test not in names:
            hint = suggestion(request.case.test, names, "`fencepost run --list` names them.")
            raise FencepostError(f"there is no test '{request.case.test}': {hint}")
        tests = [tests[names.index(request.case.test)]]
    for stack in stacks:
        for np in request.np:
            for ppn in [None] if stack.is_reference else request.cluster.layouts(np):
                for test in tests:
                    if request.runs_on(test, np):
                        yield Check(stack, np, ppn, test, request.cases_of(test, np))
