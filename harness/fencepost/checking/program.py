"""A user's program: how it is compiled, run and run again."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fencepost.errors import FencepostError


def split_flags(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise FencepostError(f"--cflags can't be read: {str(error).lower()}.") from error


def _as_operand(path: Path) -> str:
    """A name that no command takes for an option, or for a file of options."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


@dataclass(frozen=True)
class Program:
    sources: Sequence[Path]
    flags: Sequence[str]
    arguments: Sequence[str]
    ranks: int
    model: str
    races: bool

    def check_sources(self) -> None:
        if not self.sources:
            raise FencepostError("check needs a C file before the `--`.")
        for source in self.sources:
            if source.suffix != ".c":
                raise FencepostError(
                    f"{source} isn't a C file (.c); the program's arguments go after `--`."
                )
            if not source.is_file():
                raise FencepostError(f"there is no file {source}.")

    def compile(self, reference: Path, folder: Path) -> Path:
        executable = folder / self.sources[0].stem
        # An optimiser would drop or move some of the loads and stores that race.
        mode = ["--races", "-O0"] if self.races else ["-O1", "-fno-strict-aliasing"]
        sources = map(_as_operand, self.sources)
        command = [str(reference / "bin" / "mpicc"), *mode, *sources, *self.flags]
        compiled = subprocess.run(
            [*command, "-lm", "-o", executable], stdin=subprocess.DEVNULL, stdout=sys.stderr
        )
        if compiled.returncode != 0 or not executable.exists():
            raise FencepostError("the program doesn't compile.")
        return executable

    def options(self, schedule: int) -> list[str]:
        """Those that `mpiexec` and `fencepost check` have in common."""
        options = ["-n", str(self.ranks), "--schedule", str(schedule)]
        if self.model != "unified":
            options += ["--model", self.model]
        return options if self.races else [*options, "--no-races"]

    def replay(self, schedule: int) -> str:
        words = [_own_name(), "check", *map(_as_operand, self.sources), *self.options(schedule)]
        if self.flags:
            words.append(f"--cflags={shlex.join(self.flags)}")
        return shlex.join([*words, "--", *self.arguments] if self.arguments else words)


def _own_name() -> str:
    """As it was typed, unless that was `python -m fencepost`."""
    name = sys.argv[0]
    return (
        name
        if Path(name).name == "fencepost" and shutil.which("fencepost") != name
        else "fencepost"
    )
