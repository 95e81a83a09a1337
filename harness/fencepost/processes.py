"""Runs commands so that they leave no process behind and can't flood memory or disk."""

import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_WARDEN = Path(__file__).with_name("warden.py")
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Exit:
    status: int | None  # None if it was stopped; 128 + N after signal N
    output: str  # standard output and error; the middle of a flood is left out
    seconds: float


def cores() -> int:
    return len(os.sched_getaffinity(0))


def run_watched(
    command: Sequence[str | Path],
    env: Mapping[str, str],
    should_stop: Callable[[], bool],
    cwd: Path | None = None,
) -> Exit:
    """Runs a command until it ends, or `should_stop`, asked 20 times a second, says so."""
    began = time.monotonic()
    with tempfile.NamedTemporaryFile(prefix="fencepost-output-") as output:
        warden = subprocess.Popen(
            [sys.executable, "-I", "-S", _WARDEN, output.name, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=env,
            cwd=cwd,
            start_new_session=True,
        )
        assert warden.stdin and warden.stdout
        stopped = False
        try:
            # The warden prints nothing: its output becomes readable as it exits.
            while not stopped and not select.select([warden.stdout], [], [], POLL_SECONDS)[0]:
                stopped = should_stop()
        finally:
            warden.stdin.close()
            warden.wait()
            warden.stdout.close()
        text = output.read().decode(errors="replace")
    return Exit(None if stopped else warden.returncode, text, time.monotonic() - began)


def run_for(
    command: Sequence[str | Path], env: Mapping[str, str], seconds: float, cwd: Path | None = None
) -> Exit:
    """Runs a command, and stops it after so many seconds."""
    deadline = time.monotonic() + seconds
    return run_watched(command, env, lambda: time.monotonic() > deadline, cwd)


def telling_line(output: str) -> str:
    """The line of a failed command's output that is likeliest to name the cause."""
    lines = [line.strip() for line in output.splitlines() if any(map(str.isalpha, line))]
    signs = ("error", "undefined", "not found", "no such", "can't", "cannot", "unable")
    telling = (line for line in lines if any(sign in line.lower() for sign in signs))
    return next(telling, lines[0] if lines else "it printed nothing")[:300].rstrip(".")
