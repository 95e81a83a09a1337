"""Has the reference's checks confirm that a program is legal, before a library is blamed."""

from collections.abc import Sequence
from dataclasses import replace

from fencepost.builds import build_suite
from fencepost.expectations import Expected, rejection
from fencepost.launch import Case, launch_suite, write_plan
from fencepost.running.outcomes import judge
from fencepost.shrinking.trials import Lab

_SCHEDULES = (1, 2, 3, 4)
_TIMEOUT_SECONDS = 120


def objection(lab: Lab, np: int, cases: Sequence[Case], expected: Expected) -> str | None:
    """Looks for races, and for results that depend on the schedule or the memory model."""
    for schedule in _SCHEDULES:
        model = "separate" if schedule % 2 else "unified"
        options = ("--schedule", str(schedule), "--model", model)
        stack = replace(lab.reference, cflags=("--races",), launcher=options)
        with lab.scratch() as folder:
            arguments = write_plan(folder, cases)
            arguments += ["--seed", str(lab.seed), "--check", expected.folder]
            launch = launch_suite(
                stack, np, build_suite(stack), arguments, folder, timeout=_TIMEOUT_SECONDS
            )
        if launch.ending != "complete":
            return rejection(launch)
        for case, outcome in judge(launch, cases).items():
            if outcome.is_failure:
                return f"case {case.number} has another result under schedule {schedule}"
    return None
