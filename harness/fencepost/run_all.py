"""What run_all.sh does once .venv is there: `run`, then `bench`, into one folder."""

import inspect
from collections.abc import Callable
from typing import Any

import typer

from fencepost import results, terminal
from fencepost.cli import run_app
from fencepost.commands import bench, run
from fencepost.errors import NothingSelected
from fencepost.paths import new_run_folder

_FOR_BOTH = ("config", "stack", "keyword", "baseline", "out", "known_issues", "hosts", "hostfile")


def _status_of(command: Callable[..., None], options: dict[str, Any]) -> int:
    try:
        command(**options)
    except typer.Exit as ended:
        return ended.exit_code
    return 0


def run_all(**options: Any) -> None:
    """Check, time and report every MPI stack. --install first adds missing system packages."""
    options["out"] = options["out"] or new_run_folder()
    statuses = [_status_of(run.command, options)]
    is_whole = not (options["list_tests"] or options["case"])
    if is_whole and not results.read_run(options["out"]).incomplete:
        terminal.say()
        try:
            statuses.append(_status_of(bench.command, {name: options[name] for name in _FOR_BOTH}))
        except NothingSelected:
            terminal.say("-k selects no benchmark, so nothing is timed.")
    raise typer.Exit(1 if 1 in statuses else max(statuses))


if __name__ == "__main__":
    # Typer reads the options from the signature.
    run_all.__signature__ = inspect.signature(run.command)  # type: ignore[attr-defined]
    run_all.__annotations__ = run.command.__annotations__
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(run_all)
    run_app(app, "run_all.sh")
