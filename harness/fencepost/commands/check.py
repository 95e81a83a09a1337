import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Model(StrEnum):
    UNIFIED = "unified"
    SEPARATE = "separate"


def command(
    words: Annotated[
        list[str],
        typer.Argument(metavar="FILE.c... [-- ARGS]", help="The program, then its arguments."),
    ],
    ranks: Annotated[int, typer.Option("-n", "--np", metavar="RANKS", min=1)],
    schedules: Annotated[
        int, typer.Option(metavar="K", min=1, help="Run under schedules 0 to K - 1.")
    ] = 8,
    schedule: Annotated[
        int | None, typer.Option(metavar="K", min=0, help="Run under this schedule alone.")
    ] = None,
    model: Annotated[Model, typer.Option(help="The memory model of windows.")] = Model.UNIFIED,
    no_races: Annotated[bool, typer.Option("--no-races", help="Don't look for races.")] = False,
    timeout: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, help="The longest that one run may take.")
    ] = 300,
    include: Annotated[
        list[str] | None, typer.Option("-I", metavar="DIR", help="As for the compiler.")
    ] = None,
    define: Annotated[
        list[str] | None, typer.Option("-D", metavar="NAME[=VALUE]", help="As for the compiler.")
    ] = None,
    cflags: Annotated[
        str, typer.Option(metavar="FLAGS", help="More options for the compiler and linker.")
    ] = "",
) -> None:
    """Run a C program on the reference MPI, and report what it does that the standard forbids."""
    from fencepost.checking.program import Program, split_flags
    from fencepost.checking.verdict import check

    # The parser drops the `--`, and leaves what follows it at the end of the words.
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    program = Program(
        sources=[Path(word) for word in words[: len(words) - len(arguments)]],
        flags=[
            *(f"-I{folder}" for folder in include or []),
            *(f"-D{name}" for name in define or []),
            *split_flags(cflags),
        ],
        arguments=arguments,
        ranks=ranks,
        model=model.value,
        races=not no_races,
    )
    raise typer.Exit(check(program, range(schedules) if schedule is None else [schedule], timeout))
