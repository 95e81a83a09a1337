"""One run of a program, with its output kept and its input given again."""

import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

_CHUNK = 1 << 16
_POLL_SECONDS = 0.002
_LAST_WORDS_SECONDS = 10


class Input:
    """Standard input, the same for every run. It is read only as far as a run takes it, since it
    may never end."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.ended = sys.stdin is None or sys.stdin.isatty()

    def feed(self, pipe: IO[bytes], sent: int) -> int:
        """Waits a moment at most, and returns how much has been sent by then."""
        if sent < len(self.kept):
            if select.select([], [pipe], [], _POLL_SECONDS)[1]:
                sent += os.write(pipe.fileno(), self.kept[sent : sent + select.PIPE_BUF])
        elif self.ended:
            pipe.close()
        elif select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
            chunk = b""
            with suppress(OSError):  # nohup leaves an input that can't be read
                chunk = os.read(sys.stdin.fileno(), _CHUNK)
            self.kept += chunk
            self.ended = not chunk
        return sent


@dataclass(frozen=True)
class Run:
    status: int | None  # None if it was stopped; -N after signal N
    stdout: Path
    stderr: Path
    reports: list[str]  # the reference's, each of several lines

    def show_output(self) -> None:
        for path, stream in (self.stdout, sys.stdout), (self.stderr, sys.stderr):
            with path.open("rb") as file:
                shutil.copyfileobj(file, stream.buffer)
            stream.buffer.flush()


def _await(process: "subprocess.Popen[bytes]", source: Input, seconds: float) -> int | None:
    assert process.stdin
    deadline = time.monotonic() + seconds
    sent = 0
    with suppress(BrokenPipeError):
        while not process.stdin.closed and process.poll() is None and time.monotonic() < deadline:
            sent = source.feed(process.stdin, sent)
    with suppress(subprocess.TimeoutExpired):
        return process.wait(deadline - time.monotonic())
    process.terminate()  # the reference then says where each rank is
    with suppress(subprocess.TimeoutExpired):
        process.wait(_LAST_WORDS_SECONDS)
    return None


def run(command: Sequence[str | Path], source: Input, seconds: float, scratch: Path) -> Run:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    stdout, stderr, reports = folder / "stdout", folder / "stderr", folder / "reports"
    reports.touch()
    env = {**os.environ, "FENCEPOST_REPORTS": str(reports)}
    with (
        stdout.open("wb") as out,
        stderr.open("wb") as err,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, stderr=err, env=env) as child,
    ):
        try:
            status = _await(child, source, seconds)
        finally:
            child.kill()
    text = reports.read_text(errors="replace")
    return Run(status, stdout, stderr, re.findall(r"^fencepost: .*\n(?:  .*\n)*", text, re.M))
