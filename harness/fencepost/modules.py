"""Environment modules (Lmod, or Tcl modules)."""

import os
import subprocess
from collections.abc import Sequence

from fencepost.errors import FencepostError
from fencepost.processes import telling_line

# `module` is a shell function, which a batch job or cron may not have inherited.
_SCRIPT = r"""
for init in "$MODULESHOME/init/bash" /etc/profile.d/{lmod,z00_lmod,modules}.sh; do
    type module >/dev/null 2>&1 || { [ -r "$init" ] && . "$init" >&2; }
done
env -0; printf '\0'
module load "$@" >&2 && module is-loaded "$@" >&2 && env -0
"""


def load_modules(names: Sequence[str]) -> dict[str, str]:
    """The variables that loading the modules sets or changes."""
    shell = subprocess.run(
        ["bash", "-c", _SCRIPT, "bash", *names], stdin=subprocess.DEVNULL, capture_output=True
    )
    if shell.returncode != 0:
        reason = telling_line(shell.stderr.decode(errors="replace"))
        raise FencepostError(f"`module load {' '.join(names)}` failed: {reason}.")
    before, after = (part.split("\0") for part in os.fsdecode(shell.stdout).split("\0\0"))
    changed = (line.partition("=") for line in sorted(set(after) - set(before)))
    return {name: value for name, _, value in changed if name.isidentifier()}
