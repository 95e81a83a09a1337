"""Shared memory that ranks leave behind when they are killed. Over many nights it fills a node."""

import fcntl
import os
import signal
from contextlib import suppress
from pathlib import Path

_SHARED_MEMORY = Path("/dev/shm")
_NAMES = (
    *("mpich_shm_", "mpich_vci_", "mpich_shar_tmp", "Intel_MPI_", "ucx_shm_posix_"),
    *("vader_segment.", "sm_segment.", "osc_sm.", "osc_rdma."),
)


def segments() -> set[Path]:
    return {path for path in _SHARED_MEMORY.glob("*") if path.name.startswith(_NAMES)}


def remove_abandoned(paths: set[Path]) -> None:
    """Removes those of this user's that no process has open or mapped."""
    for path in paths:
        with suppress(OSError):
            file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                if os.fstat(file).st_uid == os.geteuid():
                    # A write lease is refused if the file is in use. By default, someone
                    # opening it meanwhile would end this process with SIGIO.
                    fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                    fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
                    path.unlink()
            finally:
                os.close(file)
