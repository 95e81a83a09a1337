"""How many random programs a library runs in the time that an empty launch takes, on 2 ranks.

python benchmarks/fuzz_rate.py STACK
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from fencepost.builds import build_suite
from fencepost.config import load_config
from fencepost.expectations import Oracle
from fencepost.known_issues import FUZZ_TEST, load_issues
from fencepost.launch import Case, launch_suite, write_plan
from fencepost.mutation.survey import usable_cases
from fencepost.stacks import select_stacks

PROGRAMS = 1500
REPEATS = 3


def main() -> None:
    (stack,) = select_stacks(load_config(None), [sys.argv[1]])
    oracle, numbers = Oracle(), range(PROGRAMS)
    issues = [issue for issue in load_issues() if issue.applies_to(stack)]
    began = time.monotonic()
    expected = oracle.record(2, 1, f"rate {time.time()}", {FUZZ_TEST: numbers})
    recording = (time.monotonic() - began) / PROGRAMS
    plan = list(usable_cases(FUZZ_TEST, numbers, 2, expected, issues))

    def seconds(cases: list[Case]) -> float:
        with TemporaryDirectory() as name:
            arguments = [*write_plan(Path(name), cases), "--check", expected.folder]
            launch = launch_suite(stack, 2, build_suite(stack), arguments, Path(name), timeout=3)
        if launch.ending != "complete":
            sys.exit(f"{cases[launch.culprit or 0]}: {launch.reason}")
        return launch.exit.seconds

    pairs = [(seconds([]), seconds(plan)) for _ in range(REPEATS)]
    empty, full = map(statistics.median, zip(*pairs, strict=True))
    each = (full - empty) / len(plan)
    print(f"an empty launch: {empty * 1e3:.0f} ms; {len(plan)} programs that no known issue covers")
    print(f"a program: {each * 1e3:.2f} ms on the library, {recording * 1e3:.2f} on the reference")
    print(f"in a launch's time: {empty / each:.0f}, or {empty / (each + recording):.0f} with both")


if __name__ == "__main__":
    main()
