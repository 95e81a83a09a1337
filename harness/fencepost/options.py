"""Command-line options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Default: ./fencepost.toml, if there is one."),
]
StackOption = Annotated[
    list[str] | None,
    typer.Option(
        "--stack", metavar="NAME", help="A stack's name or its start; repeatable. Default: all."
    ),
]
OutOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="Default: a new folder under results/runs."),
]
KnownIssuesOption = Annotated[
    list[Path] | None,
    typer.Option("--known-issues", metavar="FILE", help="More known issues; repeatable."),
]
