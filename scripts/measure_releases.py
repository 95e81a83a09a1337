"""Finds the releases on which each reproducer fails, and adds them to releases.jsonl.

results/findings/README.md gives the method. What is stored isn't run again, so this can be stopped
at any time. It needs micromamba, and installs into fencepost's cache.
"""

import argparse
import functools
import itertools
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from catalogue import FAILURES, LIBRARIES, NOT_TESTED, Finding, Outcome, Trial, load_findings, store
from packaging.version import Version
from releases import PATIENCE_SECONDS, Release, conda_releases

from fencepost.config import load_config
from fencepost.processes import telling_line
from fencepost.stacks import select_stacks

HANG_SECONDS = 1.5  # beyond the time to start, for a fault that is known to hang
# By what a program's comment says of a fault that doesn't always show.
LAUNCHES = {"a race": 5, "in some launches": 12}


def search(
    versions: Sequence[str], outcome: Callable[[str], Outcome], suspects: Collection[str] = ()
) -> None:
    """Tries the oldest, the newest of each series and the suspects; bisects where they differ."""

    def state(index: int) -> bool | None:
        got = outcome(versions[index])
        return None if got in NOT_TESTED else got in FAILURES

    def bisect(low: int, high: int) -> None:
        if state(low) != state(high) and high - low > 1:
            bisect(low, (low + high) // 2)
            bisect((low + high) // 2, high)

    newest = {Version(version).release[:2]: index for index, version in enumerate(versions)}
    suspected = [index for index, version in enumerate(versions) if version in suspects]
    for low, high in itertools.pairwise(sorted([0, *newest.values(), *suspected])):
        bisect(low, high)


@functools.cache
def fails_anyway(release: Release, source: Path, np: int) -> bool:
    return release.run(source, np, {}, PATIENCE_SECONDS / 4)[0] in FAILURES


def outcome_on(release: Release, finding: Finding, trial: Trial) -> Outcome:
    if release.name not in trial.outcomes:
        text = " ".join(finding.source.read_text().replace("*", "").split())
        hangs = any(issue.fails_by("hang") for issue in finding.issues)
        # Many rounds, or gigabytes of data, mustn't be taken for a hang.
        is_slow = "a race" in text or "gigabytes" in finding.source.name
        seconds = HANG_SECONDS if hangs and not is_slow else PATIENCE_SECONDS
        for _ in range(max([1, *(n for words, n in LAUNCHES.items() if words in text)])):
            outcome, ended = release.run(finding.source, trial.np, trial.settings, seconds)
            if outcome != "pass":
                break
        if (
            outcome in FAILURES
            and trial.settings
            and fails_anyway(release, finding.source, trial.np)
        ):
            outcome = "fails anyway"
        trial.outcomes[release.name] = outcome
        detail = f" in {ended.seconds:.1f} s: {telling_line(ended.output)}" if ended else ""
        print(f"{trial.reproducer}, {trial.library} {release.name}: {outcome}{detail}", flush=True)
    return trial.outcomes[release.name]


def measure(finding: Finding, trial: Trial, conda: list[Release], found: list[Release]) -> None:
    suspects = [
        release.stack.library.version
        for release in found
        if release.library == trial.library and outcome_on(release, finding, trial) in FAILURES
    ]
    by_name = {release.name: release for release in conda}
    search(list(by_name), lambda name: outcome_on(by_name[name], finding, trial), suspects)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, help="further stacks; by default, those on PATH")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("names", nargs="*", help="only reproducers whose names hold one of these")
    arguments = parser.parse_args()
    deadline = time.monotonic() + 60 * arguments.minutes
    findings = load_findings()
    stacks = [stack for stack in select_stacks(load_config(arguments.config)) if not stack.error]
    with tempfile.TemporaryDirectory() as folder:
        found = [Release.found(stack, Path(folder)) for stack in stacks]
        # One library at a time, so that a run that is cut short probes few releases.
        for library in LIBRARIES:
            conda = conda_releases(library, Path(folder))
            for finding in findings:
                is_named = any(name in finding.source.name for name in arguments.names or [""])
                for trial in finding.trials:
                    if is_named and trial.library == library:
                        if time.monotonic() > deadline:
                            raise SystemExit("Out of time. Run it again to go on.")
                        measure(finding, trial, conda, found)
                        store(findings)


if __name__ == "__main__":
    main()
