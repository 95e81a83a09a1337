"""How the circumstances of two runs differ, in sentences."""

from collections.abc import Iterator

from fencepost.results import Run, StackInfo


def run_differences(old: Run, new: Run) -> Iterator[str]:
    for name in ("host", "cores", "fencepost"):
        yield from _difference(name, getattr(old, name), getattr(new, name))
    if old.profile and new.profile:
        yield from _difference("profile", old.profile, new.profile)
        yield from _difference("seed", old.seed, new.seed)


def stack_differences(old: StackInfo, new: StackInfo) -> Iterator[str]:
    for name in ("library", "version", "hosts", "launcher", "cflags", "preload", "hidden_ranks"):
        yield from _difference(name, getattr(old, name), getattr(new, name))
    if (old.library, old.version) == (new.library, new.version):
        yield from _difference("mpicc", old.mpicc, new.mpicc)
        if old.library_version != new.library_version:
            yield "the library is another build of the same version"
    for name in sorted(old.settings.keys() | new.settings.keys()):
        yield from _difference(name, old.settings.get(name), new.settings.get(name))


def _difference(name: str, old: object, new: object) -> Iterator[str]:
    if old != new:
        yield f"{name}: {_text(old)} → {_text(new)}"


def _text(value: object) -> str:
    if isinstance(value, list):
        value = " ".join(value)
    return "none" if value in (None, "") else str(value)
