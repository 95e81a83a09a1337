"""How long `fencepost history` takes on a year of nights, each a copy of one run with noise added.

python benchmarks/year_of_runs.py RUN_DIR
"""

import random
import resource
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace

from fencepost.comparing.stored import StoredRun
from fencepost.results import write_results, write_run
from fencepost.timing.store import write_timings


def main(folder):
    stored, chance = StoredRun.read(Path(folder)), random.Random(1)
    with tempfile.TemporaryDirectory() as year:
        for day in range(365):
            night = Path(year, str(day))
            night.mkdir()
            write_run(night, replace(stored.run, started=str(date(2025, 1, 1) + timedelta(day))))
            write_results(night, stored.results)
            timings = [replace(t, median=chance.choice(t.launches)) for t in stored.timings]
            write_timings(night, timings, stored.untimed)
        subprocess.run([sys.executable, "-m", "fencepost", "history", year], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{len(stored.results)} results and {len(stored.timings)} timings a night: "
        f"{used.ru_utime + used.ru_stime:.1f} s of processor time, {used.ru_maxrss >> 10} MiB"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
