"""Draws plots. Each has a script and a data file, which users can edit and run again."""

import base64
import math
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from fencepost.processes import run_for, telling_line
from fencepost.report.plots import Plot, row_label
from fencepost.report.rendering import render
from fencepost.timing.store import size_text

# Okabe and Ito's colours, which stay distinct in the common kinds of colour blindness. Each stack
# has a symbol of its own as well.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_SYMBOLS = (7, 5, 9, 13, 11, 6, 4, 8, 12, 10)
_MOST_SIZE_LABELS = 7
_SECONDS = 300


def draw_plots(plots: Sequence[Plot], folder: Path) -> str | None:
    """Sets each plot's image. Returns why that couldn't be done, if so."""
    if not plots:
        return None
    folder.mkdir(exist_ok=True)
    for plot in plots:
        (folder / f"{plot.name}.dat").write_text("".join(_data(plot)), encoding="utf-8")
        (folder / f"{plot.name}.gp").write_text(_script(plot), encoding="utf-8")
        (folder / f"{plot.name}.svg").unlink(missing_ok=True)
    program = shutil.which("gnuplot")
    if not program:
        return "gnuplot isn't on PATH. Install it, and then run `fencepost report` on this folder."
    command = [program, "--default-settings", *(f"./{plot.name}.gp" for plot in plots)]
    ended = run_for(command, os.environ, _SECONDS, cwd=folder)
    if ended.status != 0:
        return f"gnuplot failed: {telling_line(ended.output)}."
    for plot in plots:
        picture = (folder / f"{plot.name}.svg").read_bytes()
        plot.image = f"data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"
    return None


def _data(plot: Plot) -> Iterator[str]:
    """A block for each stack. Stacks are nudged apart within a row."""
    for index, stack in enumerate(plot.stacks):
        yield f"# {stack!r}: {'row' if plot.rows else 'bytes'}, median, low, high\n"
        nudge = 0.6 * ((index + 0.5) / len(plot.stacks) - 0.5)
        for timing in plot.timings:
            if timing.stack == stack:
                place = plot.rows.index(row_label(timing)) + nudge if plot.rows else timing.bytes
                yield f"{place:.10g} {timing.median:g} {timing.ci[0]:g} {timing.ci[1]:g}\n"
        yield "\n\n"


def _script(plot: Plot) -> str:
    sizes = plot.sizes[:: -(-len(plot.sizes) // _MOST_SIZE_LABELS)]
    values = [
        value for timing in plot.timings for value in (timing.median, *timing.ci) if value > 0
    ]
    low, high = min(values) / 1.3, max(values) * 1.3
    return render(
        "plot.gp",
        plot=plot,
        low=low,
        high=high,
        value_tics=_value_tics(low, high),
        size_tics=[(size_text(size), size) for size in sizes],
        styles=[
            (stack, _COLOURS[place % len(_COLOURS)], _SYMBOLS[place % len(_SYMBOLS)])
            for stack, place in plot.stacks.items()
        ],
    )


def _value_tics(low: float, high: float) -> list[float]:
    """gnuplot's own would leave an axis that spans less than a decade without a number."""
    span = high / low
    steps = (
        (1,)
        if span > 200
        else (1, 3)
        if span > 30
        else (1, 2, 5)
        if span > 6
        else (1, 1.5, 2, 3, 5, 7)
    )
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    return [
        tic for power in decades for step in steps if low <= (tic := step * 10.0**power) <= high
    ]
