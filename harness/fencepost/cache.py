"""Folders in the cache, which several runs may share.

An entry is named for a digest of all that it depends on, so it is never out of date.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from fencepost.paths import cache_root

UNUSED_DAYS = 30
_PRUNED_KINDS = ("built", "expected", "trees")
_SOURCE_SUFFIXES = {".c", ".h", ".txt", ".cmake", ".in", ".def", ".inc", ".map", ".sh"}


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def source_digest(folders: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.suffix in _SOURCE_SUFFIXES and path.is_file():
                total.update(os.fsencode(path.relative_to(folder)) + b"\0" + path.read_bytes())
    return total.hexdigest()[:20]


def entry(kind: str, *key: object) -> Path:
    """The place of an entry, which may not exist yet. It counts as used now."""
    path = cache_root() / kind / digest(*key)
    with suppress(OSError):
        os.utime(path)
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other run or thread is changing the entry."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        yield


def prune() -> None:
    """Removes the entries that nothing has used for a long time."""
    limit = time.time() - UNUSED_DAYS * 86400
    for kind in _PRUNED_KINDS:
        for path in (cache_root() / kind).glob("*/"):
            with suppress(OSError):
                if path.stat().st_mtime < limit:
                    shutil.rmtree(path)
                    path.with_suffix(".lock").unlink()
