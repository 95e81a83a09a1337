"""Launches of the suite under the fault layer, and the files that the layer leaves."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from fencepost.builds import build_suite
from fencepost.errors import FencepostError
from fencepost.launch import Case, Launch, launch_suite, write_plan
from fencepost.records import read_records
from fencepost.running.outcomes import Outcome, judge
from fencepost.stacks import Stack


@dataclass(frozen=True)
class Fault:
    id: str
    batch: int
    section: str
    description: str


@dataclass(frozen=True)
class Trial:
    outcomes: dict[Case, Outcome]  # in the plan's order
    fired: dict[str, dict[Case, float]]  # by fault: when, in seconds since 1970
    launch: Launch


def with_faults(stack: Stack, **variables: str) -> Stack:
    return replace(stack, layers=("faults",), env={**stack.env, **variables})


@contextmanager
def _launch_folder(parent: Path) -> Iterator[Path]:
    folder = Path(mkdtemp(prefix="launch-", dir=parent)).absolute()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def list_faults(stack: Stack, parent: Path) -> list[Fault]:
    with _launch_folder(parent) as folder:
        program = build_suite(stack)
        launch = launch_suite(with_faults(stack), 1, program, ["--list"], folder, timeout=60)
        if launch.ending != "complete":
            raise FencepostError(f"{stack.name} doesn't run with the fault layer: {launch.reason}.")
        if not (folder / "rank-0.faults").exists():
            raise FencepostError(f"{stack.name} doesn't load layers: is it linked statically?")
        lines = (folder / "rank-0.faults").read_text(encoding="utf-8").splitlines()
    rows = sorted(line.split("\t") for line in lines)
    return [Fault(name, int(batch), section, text) for name, batch, section, text in rows]


@dataclass(frozen=True)
class Rig:
    """A stack and a number of ranks, with what the reference expects there."""

    stack: Stack
    np: int
    seed: int
    expected: Path
    timeout: float
    folder: Path
    is_cancelled: Callable[[], bool]

    def watch(self, plan: Sequence[Case]) -> Trial:
        """Runs the plan with no fault, and learns which cases would set off which."""
        return self._try(with_faults(self.stack), plan, stop_at_failure=False)

    def inject(self, fault: Fault, plan: Sequence[Case]) -> Trial:
        stack = with_faults(self.stack, FENCEPOST_FAULT=fault.id)
        return self._try(stack, plan, stop_at_failure=True)

    def control(self, fault: Fault, plan: Sequence[Case]) -> Trial:
        """Runs the plan just as `inject` does, but the fault never acts."""
        stack = with_faults(self.stack, FENCEPOST_FAULT=fault.id, FENCEPOST_FAULT_DISARMED="1")
        return self._try(stack, plan, stop_at_failure=True)

    def _try(self, stack: Stack, plan: Sequence[Case], *, stop_at_failure: bool) -> Trial:
        with _launch_folder(self.folder) as folder:
            arguments = write_plan(folder, plan, lambda _: False)
            arguments += ["--seed", str(self.seed), "--check", self.expected]
            has_failed = _failure_watcher(folder, self.np)
            launch = launch_suite(
                stack,
                self.np,
                build_suite(self.stack),
                arguments,
                folder,
                timeout=self.timeout,
                should_stop=lambda done: (
                    self.is_cancelled() or (stop_at_failure and has_failed(done))
                ),
            )
            if self.is_cancelled():
                raise KeyboardInterrupt
            outcomes = judge(launch, plan)
            if launch.ending == "error" or not outcomes:
                raise FencepostError(f"{stack.name} can't run on {self.np} ranks: {launch.reason}.")
            return Trial(outcomes, _read_firings(folder, plan), launch)


def _failure_watcher(folder: Path, np: int) -> Callable[[int], bool]:
    """Tells when a case has failed, and every rank is past it."""
    finished_by_then: int | None = None

    def has_failed(finished_cases: int) -> bool:
        nonlocal finished_by_then
        if finished_by_then is not None:
            return finished_cases > finished_by_then
        events = {record.event for rank in range(np) for record in read_records(folder, rank)}
        if events & {"wrong", "differs"}:
            finished_by_then = finished_cases
        return False

    return has_failed


def _read_firings(folder: Path, plan: Sequence[Case]) -> dict[str, dict[Case, float]]:
    fired: dict[str, dict[Case, float]] = defaultdict(dict)
    for path in folder.glob("rank-*.fired"):
        *whole_lines, _ = path.read_text(encoding="utf-8").split("\n")
        for fault, cases_begun, nanoseconds in map(str.split, whole_lines):
            if cases_begun != "0":
                fired[fault][plan[int(cases_begun) - 1]] = int(nanoseconds) / 1e9
    return fired
