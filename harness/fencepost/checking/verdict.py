"""Runs the schedules up to the first finding, and says what they showed."""

import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from fencepost.builds import build_reference
from fencepost.checking.program import Program
from fencepost.checking.runs import Input, Run, run
from fencepost.errors import FencepostError
from fencepost.text import counted, printable

_WARNING = "fencepost: warning: "


def _distinct_warnings(reports: Iterable[str]) -> list[str]:
    """One for each rule and place, whichever rank came there first."""
    warnings: dict[tuple[str, str], str] = {}
    for report in reports:
        if report.startswith(_WARNING):
            heading, place, *_ = report.split("\n")
            warnings.setdefault((heading.split(": ")[2], place.partition(": ")[2]), report)
    return list(warnings.values())


def _say(text: str) -> None:
    print(printable(text.rstrip("\n")), file=sys.stderr)


def _explain_end(last: Run, replay: str, seconds: int) -> int:
    """Shows why a run didn't end well, and gives the exit status."""
    reports = [report for report in last.reports if not report.startswith(_WARNING)]
    for report in reports:
        _say(re.sub(r"^  replay: (?s:.*)", "", report, flags=re.M))
    if last.status == 1 and reports:
        _say(f"  replay: {replay}")
        return 1
    if last.status == 2 and reports:
        return 2
    if last.status is None:
        cause = f"was stopped after {seconds} s: it polls for ever, or needs a longer --timeout"
    elif last.status < 0:
        cause = f"was ended by a signal ({signal.strsignal(-last.status)})"
    else:
        cause = f"ended with status {last.status} outside any rank"
    raise FencepostError(f"the program {cause}. To run it again: {replay}")


def check(program: Program, schedules: Sequence[int], seconds: int) -> int:
    """Gives the exit status."""
    program.check_sources()
    reference = build_reference()
    source = Input()
    reports: list[str] = []
    shown = None
    with tempfile.TemporaryDirectory(prefix="fencepost-check-") as name:
        scratch = Path(name)
        executable = program.compile(reference, scratch)
        for schedule in schedules:
            launch = [str(reference / "bin/mpiexec"), *program.options(schedule), str(executable)]
            last = run([*launch, *program.arguments], source, seconds, scratch)
            reports += last.reports
            if shown and last.status == 0:
                shutil.rmtree(last.stdout.parent)
            else:
                shown = last
            if last.status != 0:
                break
        assert shown
        shown.show_output()

    warnings = _distinct_warnings(reports)
    for warning in warnings:
        _say(warning)
    if shown.status != 0:
        return _explain_end(shown, program.replay(schedule), seconds)
    found = f"no errors, {counted(len(warnings), 'warning')}" if warnings else "no errors"
    extent = f"{counted(program.ranks, 'rank')}, {counted(len(schedules), 'schedule')}"
    races = "" if program.races else ", races not checked"
    _say(f"fencepost: {found} ({extent}, {program.model} model{races})")
    return 0
