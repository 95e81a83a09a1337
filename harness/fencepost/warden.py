"""Runs a command, and sees to it that none of its descendants outlives it or fencepost.

This is a program of its own, `warden.py OUTPUT COMMAND...`, so that it survives a SIGKILL of
fencepost: the end of its standard input tells it to stop the command. It starts once for each
launch, so it imports next to nothing.
"""

import contextlib
import ctypes
import os
import select
import signal
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
KEPT_BYTES = 1 << 16  # of each end of the output
GRACE_SECONDS = 5.0  # for a launcher to end its remote ranks and remove its files
CANNOT_RUN = 127


class Output:
    """Keeps the start and the end of what the command prints, however much that is."""

    def __init__(self, pipe: int) -> None:
        self.pipe = pipe
        self.is_open = True
        self.head = b""
        self.tail = bytearray()
        self.length = 0

    def read(self) -> None:
        chunk = os.read(self.pipe, KEPT_BYTES)
        self.is_open = bool(chunk)
        self.length += len(chunk)
        room = KEPT_BYTES - len(self.head)
        self.head += chunk[:room]
        self.tail += chunk[room:]
        del self.tail[:-KEPT_BYTES]

    def kept(self) -> bytes:
        dropped = self.length - len(self.head) - len(self.tail)
        gap = f"\n[{dropped} bytes of output left out]\n".encode() if dropped else b""
        return self.head + gap + self.tail


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def kill_descendants() -> None:
    """Orphans become this process's children, so the tree is taken down from the top."""
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in children():
                    os.kill(child, signal.SIGKILL)
                time.sleep(0.002)


def wait_for(command: int, output: Output) -> int | None:
    """The command's wait status, or None if it was told to stop and didn't."""
    wake_read, wake_write = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake_write)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    deadline = None
    while deadline is None or time.monotonic() < deadline:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == command:
            return status
        if pid:
            continue
        watched = [wake_read] + [0] * (deadline is None) + [output.pipe] * output.is_open
        ready = select.select(watched, [], [], None if deadline is None else 0.1)[0]
        if output.pipe in ready:
            output.read()
        signalled = wake_read in ready and set(os.read(wake_read, 4096)) != {signal.SIGCHLD}
        if deadline is None and (signalled or 0 in ready):
            os.kill(command, signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
    return None


def main(output_path: str, *command: str) -> int:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    read_end, write_end = os.pipe()
    output = Output(read_end)
    actions = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, write_end, 1),
        (os.POSIX_SPAWN_DUP2, write_end, 2),
    ]
    ignored = (signal.SIGPIPE, signal.SIGXFSZ)  # by Python
    try:
        pid = os.posix_spawnp(
            command[0], command, os.environ, file_actions=actions, setsigdef=ignored
        )
    except OSError as error:
        output.head = os.fsencode(f"can't run {command[0]}: {error.strerror}\n")
        output.length = len(output.head)
        code = CANNOT_RUN
    else:
        os.close(write_end)
        try:
            status = wait_for(pid, output)
        finally:
            kill_descendants()
        code = -signal.SIGKILL if status is None else os.waitstatus_to_exitcode(status)
        while output.is_open and select.select([read_end], [], [], 0)[0]:
            output.read()
    with contextlib.suppress(OSError), open(output_path, "wb") as file:
        file.write(output.kept())
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
