from pathlib import Path
from typing import Annotated

import typer


def command(
    old_dir: Annotated[Path, typer.Argument(metavar="OLD_DIR")],
    new_dir: Annotated[Path, typer.Argument(metavar="NEW_DIR")],
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT",
            min=0,
            help="The least change in time that counts. Default: 15, or 5 within one run.",
        ),
    ] = None,
    old_stack: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare this stack of OLD_DIR...")
    ] = None,
    new_stack: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="...with this one of NEW_DIR, which may be OLD_DIR."),
    ] = None,
) -> None:
    """Show new and fixed failures, and slower and faster benchmarks."""
    from fencepost.comparing.comparison import compare_runs
    from fencepost.comparing.stored import StoredRun
    from fencepost.comparing.terminal import print_comparison

    old, new = StoredRun.read(old_dir), StoredRun.read(new_dir)
    comparison = compare_runs(old, new, threshold, old_stack, new_stack)
    print_comparison(comparison)
    raise typer.Exit(int(comparison.is_regression))
