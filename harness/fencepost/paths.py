"""Where the C sources, the cache and the runs are."""

import os
from datetime import UTC, datetime
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED_SOURCES = _PACKAGE / "sources"
_CHECKOUT = None if _INSTALLED_SOURCES.is_dir() else _PACKAGE.parents[1]


def source_root() -> Path:
    """The folder that holds `reference`, `suites`, `harness/layers` and `results`."""
    if chosen := os.environ.get("FENCEPOST_SOURCES"):
        return Path(chosen).absolute()
    return _CHECKOUT or _INSTALLED_SOURCES


def cache_root() -> Path:
    if chosen := os.environ.get("FENCEPOST_CACHE"):
        return Path(chosen).absolute()
    if _CHECKOUT:
        return _CHECKOUT / "build" / "cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fencepost"


def new_run_folder() -> Path:
    """A name under ./results/runs that sorts by time."""
    return Path("results", "runs", f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.getpid()}")
