"""How often `fencepost compare` cries wolf, and how often it catches a slowdown.

    python benchmarks/compare_rates.py record mpicc.mpich MPI_Exscan DIR/1    (and so on)
    python benchmarks/compare_rates.py count DIR/*

A recording is a default `bench` of three stacks: one library with slowdown.c set to 0, 10 and 30
percent. Recordings stand for nights, so spread them over time.
"""

import itertools
import json
import random
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import msgspec

from fencepost.comparing.comparison import compare_runs
from fencepost.comparing.stored import StoredRun

# The benchmarks that a slower call should be blamed on.
BLAMED = {
    "MPI_Exscan": "coll/exscan ",
    "MPI_Alltoall": "coll/alltoall ",
    "MPI_Accumulate": "rma/accumulate_",
    "MPI_Win_fence": "fence",
    "MPI_Win_free": "rma/win_free",
    "MPI_Dist_graph_create": "topo/dist_graph_create ",
}
ALSO_CALLED_BY = {"MPI_Accumulate": ["rma/progress", "rma/lock_contended"]}
SCALED_AT_ONCE = 4


def record(mpicc, call, folder):
    folder = Path(folder).absolute()
    folder.mkdir(parents=True)
    layer, source = folder / "slowdown.so", Path(__file__).with_name("slowdown.c")
    subprocess.run([mpicc, "-O2", "-shared", "-fPIC", source, "-o", layer], check=True)
    tables = [
        f"[stack.plus{percent}]\nmpicc = {json.dumps(mpicc)}\npreload = ['slowdown.so']\n"
        f"env = {{ SLOW_CALL = '{call}', SLOW_PERCENT = {percent} }}\n"
        for percent in (0, 10, 30)
    ]
    (folder / "fencepost.toml").write_text("".join(tables))
    (folder / "call").write_text(call)
    bench = ["bench", "--config", folder / "fencepost.toml", "--out", folder]
    subprocess.run(
        [sys.executable, "-m", "fencepost", *bench], check=True, stdout=subprocess.DEVNULL
    )


def call_of(night):
    return (night.folder / "call").read_text()


def untouched(night, *others):
    """Without the benchmarks that any of these nights' layers reads the clock in."""
    calls = [call_of(other) for other in (night, *others)]
    words = [word for call in calls for word in (BLAMED[call], *ALSO_CALLED_BY.get(call, []))]
    return replace(
        night, timings=[t for t in night.timings if not any(w in t.label for w in words)]
    )


def scaled(night, benches, factor):
    def scale(timing):
        launches = [timing.cost(timing.cost(value) * factor) for value in timing.launches]
        return msgspec.structs.replace(timing, launches=launches)

    return replace(night, timings=[scale(t) if t.bench in benches else t for t in night.timings])


def names(comparison, call):
    return any(BLAMED[call] in change.label for change in comparison.called("slower"))


def catches_scaled(old, new, stack, factor, chance):
    benches = chance.sample(sorted({timing.bench for timing in new.timings}), SCALED_AT_ONCE)
    slowed = scaled(new, benches, factor)
    named = {c.new.bench for c in compare_runs(old, slowed, None, "plus0", stack).called("slower")}
    return [bench in named for bench in benches]


def count(*folders):
    nights = [StoredRun.read(Path(folder)) for folder in folders]
    outcomes, chance = defaultdict(list), random.Random(1)
    for old, new in itertools.permutations(nights, 2):
        if old.run.stacks[0].mpicc != new.run.stacks[0].mpicc:
            continue
        plain_old, plain_new = untouched(old, new), untouched(new, old)
        same = compare_runs(plain_old, plain_new, None, "plus0", "plus0")
        outcomes["false alarm, between runs"].append(same.is_regression)
        outcomes["caught, between runs: a benchmark's times scaled by 1.3"] += catches_scaled(
            plain_old, plain_new, "plus0", 1.3, chance
        )
        slowed = compare_runs(old, new, None, "plus0", "plus30")
        outcomes["caught, between runs: a call slowed by 30%"].append(names(slowed, call_of(new)))
    for night in nights:
        call, plain = call_of(night), untouched(night)
        for pair in itertools.permutations(["plus0", "plus10", "plus30"], 2):
            same = compare_runs(plain, plain, None, *pair)
            outcomes["false alarm, in one run"].append(same.is_regression)
        for stack in ["plus10", "plus30"] * 3:
            outcomes["caught, in one run: a benchmark's times scaled by 1.1"] += catches_scaled(
                plain, plain, stack, 1.1, chance
            )
        for percent in (10, 30):
            slowed = compare_runs(night, night, None, "plus0", f"plus{percent}")
            caught = names(slowed, call)
            outcomes[f"caught, in one run: a call slowed by {percent}%"].append(caught)
            ratios = [c.ratio for c in slowed.changes if BLAMED[call] in c.label and c.points == 1]
            print(
                f"{night.run.stacks[0].library} {call} +{percent}%: its benchmarks took "
                f"{statistics.median(ratios):.2f}× (at most {max(ratios):.2f}×), caught: {caught}"
            )
    for name, results in sorted(outcomes.items()):
        print(f"{name}: {sum(results)} of {len(results)}")


if __name__ == "__main__":
    {"record": record, "count": count}[sys.argv[1]](*sys.argv[2:])
