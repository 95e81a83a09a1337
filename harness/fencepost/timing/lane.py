"""The launches of one stack on one number of ranks."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from fencepost.builds import build_target
from fencepost.errors import FencepostError
from fencepost.launch import Launch, launch_suite
from fencepost.stacks import Stack
from fencepost.timing.points import Point, read_points
from fencepost.timing.samples import Samples, TimingRecord

# Each crash or hang costs a launch. After so many in a round, untried points are given up.
MOST_BREAKDOWNS = 20

Excuse = Literal["wrong", "crash", "hang", "unsupported", "not_run"]


def build_bench(stack: Stack) -> Path:
    return build_target(stack, "suites", "fencepost-bench") / "fencepost-bench"


@dataclass
class Lane:
    """Its methods raise FencepostError where a launch says nothing about the library."""

    stack: Stack
    np: int
    scratch: Path  # a folder that all ranks can see
    timeout: float
    samples: dict[int, Samples] = field(default_factory=dict)  # by point, of those still good
    failures: list[tuple[Point, Excuse, str]] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    oversubscribed: bool = False

    def survey(self) -> list[Point]:
        """Lists the points, and finds out where the ranks run."""
        with self._launch(None) as launch:
            if launch.ending != "complete":
                raise FencepostError(f"{launch.reason}.")
            self.hosts = list(dict.fromkeys(launch.hosts))
            self._read_times(launch)
            return [point for point in read_points(launch.folder) if point.min_ranks <= self.np]

    def time(self, numbers: Sequence[int], rehearse: bool = False) -> None:
        """Adds a sample to each of these points, launching again after a crash or hang."""
        left = list(numbers)
        for _ in range(MOST_BREAKDOWNS):
            if left:
                with self._launch(left, rehearse) as launch:
                    left = self._take_in(launch, left)
        for number in left:
            if not self.samples[number].records:
                self._fail(number, "not_run", f"after {MOST_BREAKDOWNS} crashes and hangs")

    def _take_in(self, launch: Launch, numbers: list[int]) -> list[int]:
        """Returns the points that the launch didn't reach."""
        culprit = None if launch.ending == "complete" else launch.culprit
        if launch.ending == "error" or (culprit is None and launch.judged < len(numbers)):
            raise FencepostError(f"{launch.reason}.")
        for record in (record for of_rank in launch.records for record in of_rank):
            if record.event == "wrong":
                self._fail(record.case, "wrong", record.message)
            elif record.event == "unsupported":
                self._fail(record.case, "unsupported", record.message)
        if culprit is not None:
            self._fail(
                numbers[culprit], "hang" if launch.ending == "hang" else "crash", launch.reason
            )
        for timed in self._read_times(launch):
            if timed.case in self.samples:
                self.samples[timed.case].records.append(timed)
        return [] if culprit is None else numbers[culprit + 1 :]

    def _fail(self, number: int, excuse: Excuse, message: str) -> None:
        """The point loses the times of its other launches too."""
        if samples := self.samples.pop(number, None):
            self.failures.append((samples.point, excuse, message))

    def _read_times(self, launch: Launch) -> list[TimingRecord]:
        text = (launch.folder / "rank-0.jsonl").read_bytes().decode(errors="replace")
        records = msgspec.json.Decoder(TimingRecord).decode_lines(text)
        self.oversubscribed |= any(record.oversubscribed for record in records)
        return [record for record in records if record.event == "timed"]

    @contextmanager
    def _launch(self, numbers: Sequence[int] | None, rehearse: bool = False) -> Iterator[Launch]:
        folder = Path(tempfile.mkdtemp(prefix=".launch-", dir=self.scratch)).absolute()
        arguments: list[str | Path] = ["--list"]
        if numbers is not None:
            (folder / "plan").write_text("".join(f"{number}\n" for number in numbers))
            arguments = ["--plan", folder / "plan", *(["--rehearse"] if rehearse else [])]
        if self.stack.is_reference:
            arguments.append("--one-thread")
        try:
            # Ranks that may share cores have to yield them.
            timed = numbers is not None and not self.oversubscribed
            program = build_bench(self.stack)
            yield launch_suite(
                self.stack, self.np, program, arguments, folder, timeout=self.timeout, timed=timed
            )
        finally:
            shutil.rmtree(folder, ignore_errors=True)
