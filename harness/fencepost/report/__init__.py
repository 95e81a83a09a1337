"""report.html, and the plots, CSV files and Markdown summary beside it: docs/report.md."""

from collections.abc import Sequence
from pathlib import Path

from fencepost.comparing.comparison import compare_runs
from fencepost.comparing.stored import StoredRun
from fencepost.report.content import Content
from fencepost.report.gnuplot import draw_plots
from fencepost.report.merging import merge_runs
from fencepost.report.plots import plan_plots
from fencepost.report.rendering import render
from fencepost.report.spreadsheets import write_spreadsheets
from fencepost.results import replace_file


def write_report(
    folders: Sequence[Path], baseline: Path | None = None, out: Path | None = None
) -> Path:
    """Writes to `out`, or else to the first folder. Returns the path of report.html."""
    runs = [StoredRun.read(folder) for folder in folders]
    merged = merge_runs(runs)
    comparison = compare_runs(StoredRun.read(baseline), merged) if baseline else None
    out = out or folders[0]
    out.mkdir(parents=True, exist_ok=True)

    plots = plan_plots(merged.timings)
    plot_problem = draw_plots(plots, out / "plots")
    write_spreadsheets(merged, out)
    content = Content(runs, merged, comparison, plots, plot_problem)
    for name in ("summary.md", "report.html"):
        replace_file(out / name, render(name, report=content).encode())
    return out / "report.html"
