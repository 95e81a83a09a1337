"""An MPI compiler wrapper: what it needs in order to work, and which library is behind it."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fencepost import cache
from fencepost.errors import FencepostError
from fencepost.processes import run_for, telling_line

_PATIENCE_SECONDS = 300

# Both calls are allowed before MPI_Init, so this needs no launcher.
_PROBE = r"""
#include <mpi.h>
#include <stdio.h>
int main(void)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int length, version, subversion;
    MPI_Get_version(&version, &subversion);
    MPI_Get_library_version(library, &length);
    printf("<mpi>%d.%d %s</mpi>\n", version, subversion, library);
    return 0;
}
"""

# MPICH comes last, since the libraries derived from it mention it.
_LIBRARIES = {
    "openmpi": r"Open MPI v(\d[\w.]*)",
    "intelmpi": r"Intel\(R\) MPI Library (\d[\d.]*)",
    "mvapich": r"MVAPICH\S* Version\s*:\s*(\d[\w.]*)",
    "craympich": r"CRAY MPICH version (\d[\d.]*)",
    "mpich": r"MPICH Version\s*:\s*(\d[\w.]*)",
}
LIBRARY_NAMES = (*_LIBRARIES, "unknown")


@dataclass(frozen=True)
class Library:
    name: str = "unknown"
    version: str = ""
    description: str = ""  # from MPI_Get_library_version
    mpi_version: str = ""


@dataclass(frozen=True)
class Toolchain:
    mpicc: Path
    cflags: Sequence[str]
    env: Mapping[str, str]  # on top of fencepost's own environment

    @property
    def identity(self) -> str:
        """Changes when the wrapper is reinstalled. Working it out needs no compiler."""
        return cache.digest(str(self.mpicc), self.mpicc.stat().st_mtime_ns, list(self.cflags))

    @property
    def link_flags(self) -> list[str]:
        """Some wrappers link to a library that the loader then can't find."""
        folder = self.mpicc.parents[1] / "lib"
        return [f"-Wl,-rpath,{folder}"] if (folder / "libmpi.so").exists() else []

    def compile_env(self) -> dict[str, str]:
        """A wrapper from a binary package may name a compiler that only its builder had."""
        env = {**os.environ, **self.env}
        try:
            shown = subprocess.run(
                [self.mpicc, "-show"], env=env, capture_output=True, timeout=_PATIENCE_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise FencepostError(f"{self.mpicc} doesn't run: {error}.") from error
        words = os.fsdecode(shown.stdout).split()
        if words and not shutil.which(words[0], path=env.get("PATH")):
            compiler = shutil.which(words[0], path=self.mpicc.parent) or "cc"
            env = {"MPICH_CC": compiler, "OMPI_CC": compiler, **env}
        return env

    def compile(self, source: Path, program: Path) -> None:
        command = [self.mpicc, source, "-o", program, *self.cflags, *self.link_flags, "-lm"]
        ended = run_for([str(word) for word in command], self.compile_env(), _PATIENCE_SECONDS)
        if ended.status != 0 or not program.exists():
            raise FencepostError(
                f"{self.mpicc} can't compile an MPI program: {telling_line(ended.output)}."
            )

    def identify(self) -> Library:
        """Asks the library each time, since it can be upgraded behind the same wrapper."""
        folder = cache.entry("built", self.identity, _PROBE)
        probe = folder / "probe"
        with cache.locked(folder):
            if not probe.exists():
                folder.mkdir(exist_ok=True)
                (folder / "probe.c").write_text(_PROBE)
                self.compile(folder / "probe.c", folder / "probe.new")
                (folder / "probe.new").replace(probe)
        output = run_for([probe], {**os.environ, **self.env}, _PATIENCE_SECONDS).output
        answer = re.search(r"<mpi>(\S+) (.*)</mpi>", output, re.DOTALL)
        if not answer:
            raise FencepostError(f"programs from {self.mpicc} don't start: {telling_line(output)}.")
        return parse_library(answer[2].strip(), answer[1])


def parse_library(description: str, mpi_version: str) -> Library:
    for name, pattern in _LIBRARIES.items():
        if found := re.search(pattern, description):
            return Library(name, found[1], description, mpi_version)
    return Library(description=description, mpi_version=mpi_version)
