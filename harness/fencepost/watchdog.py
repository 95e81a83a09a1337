"""Tells a launch that hangs from one that is slow."""

import socket
import time
from contextlib import suppress
from pathlib import Path

from fencepost.records import read_records, read_status

STARTUP_SECONDS = 60
# A longer gap between two looks means that the machine or the job was suspended.
_LONGEST_TICK = 0.5
# Even on a machine that is swamped, a hang is found in the end.
_LEAST_SHARE = 0.05


class Watchdog:
    """Counts the time since any rank last made progress, less the time spent waiting for a core."""

    def __init__(self, folder: Path, np: int, timeout: float) -> None:
        self._folder = folder
        self._np = np
        self._timeout = timeout
        self._progress = -1
        self._idle_seconds = 0.0
        self._looked = time.monotonic()
        self._pids: dict[int, int | None] = {}  # by rank; None on another host
        self._waited: dict[int, float] = {}
        self.finished_cases = 0

    def is_stuck(self) -> bool:
        now = time.monotonic()
        elapsed = now - self._looked
        if elapsed < self._np / 2000:  # keeps the cost of looking small at any size
            return False
        self._looked = now
        statuses = [read_status(self._folder, rank) for rank in range(self._np)]
        started = [status for status in statuses if status]
        self.finished_cases = min(status.finished if status else 0 for status in statuses)
        progress = len(started) + sum(status.progress for status in started)
        if progress != self._progress:
            self._progress, self._idle_seconds = progress, 0.0
            self._waited.clear()
            return False
        share = max(_LEAST_SHARE, 1 - self._longest_wait() / elapsed)
        self._idle_seconds += share * min(elapsed, max(_LONGEST_TICK, self._np / 1000))
        is_starting = len(started) < self._np
        return self._idle_seconds > max(self._timeout, STARTUP_SECONDS * is_starting)

    def _longest_wait(self) -> float:
        """The most seconds that a rank on this host has queued for a core since the last look."""
        longest = 0.0
        for rank in range(self._np):
            if pid := self._local_pid(rank):
                with suppress(OSError):
                    waited = int(Path(f"/proc/{pid}/schedstat").read_text().split()[1]) / 1e9
                    longest = max(longest, waited - self._waited.get(rank, waited))
                    self._waited[rank] = waited
        return longest

    def _local_pid(self, rank: int) -> int | None:
        if rank not in self._pids and (records := read_records(self._folder, rank)):
            self._pids[rank] = records[0].pid if records[0].host == socket.gethostname() else None
        return self._pids.get(rank)
