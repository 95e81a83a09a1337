"""Launches the rounds on one stack, with a rank on each node."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fencepost.builds import build_target
from fencepost.errors import FencepostError
from fencepost.launch import Launch, launch_suite
from fencepost.links.diagnosis import mark_slow
from fencepost.links.rounds import Pair, pair_rounds
from fencepost.links.store import Link
from fencepost.placement import Placement
from fencepost.reachability import unreachable_hosts
from fencepost.stacks import Stack

_MOST_BREAKDOWNS = 8


def build_links(stack: Stack) -> Path:
    return build_target(stack, "suites", "fencepost-links") / "fencepost-links"


class Survey:
    def __init__(self, stack: Stack, hosts: Sequence[str], folder: Path, timeout: float) -> None:
        self._stack = replace(stack, placement=Placement(tuple(hosts), 1))
        self._hosts = hosts
        self._folder = folder
        self._timeout = timeout
        self._links: dict[Pair, Link] = {}

    def run(self, seed: int) -> list[Link]:
        """Pairs in one round can slow or crash each other, so a suspect pair is tried alone."""
        rounds = pair_rounds(len(self._hosts), seed)
        for first, second in (pair for pairs in rounds for pair in pairs):
            for direction in ((first, second), (second, first)):
                self._links[direction] = self._link(direction)
        self._run_rounds(rounds)
        suspects = {(min(ends), max(ends)) for ends, link in self._links.items() if link.is_faulty}
        self._run_rounds([[pair] for pair in sorted(suspects)])
        return [self._links[ends] for ends in sorted(self._links)]

    def _link(self, ends: Pair) -> Link:
        origin, target = (self._hosts[rank] for rank in ends)
        return Link(stack=self._stack.name, origin=origin, target=target, verdict="not_run")

    def _run_rounds(self, rounds: Sequence[Sequence[Pair]]) -> None:
        for _ in range(_MOST_BREAKDOWNS):
            if not rounds:
                break
            launch = self._launch(rounds)
            if launch.ending != "complete":
                if lost := unreachable_hosts(self._stack):
                    raise FencepostError(f"nothing can be launched on {', '.join(lost)}.")
                if launch.culprit is None:
                    raise FencepostError(f"{launch.reason}.")
                self._note_breakdown(launch, rounds[launch.culprit])
            self._note_records(launch)
            rounds = [] if launch.culprit is None else rounds[launch.culprit + 1 :]
        mark_slow(list(self._links.values()))

    def _note_breakdown(self, launch: Launch, pairs: Sequence[Pair]) -> None:
        for first, second in pairs:
            for link in (self._links[first, second], self._links[second, first]):
                link.verdict = "hang" if launch.ending == "hang" else "crash"
                link.message = launch.reason

    def _note_records(self, launch: Launch) -> None:
        for rank, records in enumerate(launch.records):
            for record in (record for record in records if record.event == "link"):
                link = self._links[rank, record.peer]
                link.latency = min(record.latency, link.latency or record.latency)
                link.bandwidth = max(record.bandwidth, link.bandwidth or 0)
                if link.verdict != "wrong":  # wrong data counts even if it doesn't recur
                    link.verdict = "wrong" if record.message else "pass"
                    link.message = record.message or None

    def _launch(self, rounds: Sequence[Sequence[Pair]]) -> Launch:
        np = len(self._hosts)
        with tempfile.TemporaryDirectory(prefix="launch-", dir=self._folder.absolute()) as scratch:
            plan = Path(scratch, "plan")
            with plan.open("w") as file:
                for pairs in rounds:
                    partner = dict(pairs) | {second: first for first, second in pairs}
                    print(*(partner.get(rank, -1) for rank in range(np)), file=file)
            program, arguments = build_links(self._stack), ["--plan", str(plan)]
            return launch_suite(
                self._stack, np, program, arguments, Path(scratch), timeout=self._timeout
            )
