"""For each rule, a legal program that is never flagged and a twin that always is.

The programs are in `pairs`. Their traits:

RACES           the twin's fault is found only when races are checked
SOME_SCHEDULES  it shows only under some of the schedules
WARNING         it gives a warning and exit status 0; a LEGAL program may give one
SEPARATE        it is a fault only in the separate model
UNIFIED         the legal program is legal only in the unified model
UNSANITIZED     a sanitizer would report the fault itself
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parent / "pairs").glob("*.c"))
SCHEDULES = range(8)
HEADING = re.compile(r'^(?:PAIR|LEGAL)\((\w+), (\d+)(?:,\s+"(.*?)")?([^)]*)\)\n.*?^}', re.M | re.S)


@dataclass
class Pair:
    name: str
    ranks: int
    finding: str | None
    traits: list[str]
    blamed: list[str]

    @property
    def models(self):
        return ["unified"] if "UNIFIED" in self.traits else ["unified", "separate"]


def read_pairs(source):
    text = source.read_text()
    for found in HEADING.finditer(text):
        first = text.count("\n", 0, found.start()) + 1
        lines = enumerate(found[0].splitlines(), first)
        blamed = [f"{source.name}:{number}" for number, line in lines if line.endswith("// blamed")]
        yield Pair(found[1], int(found[2]), found[3], re.findall(r"\w+", found[4]), blamed)


PAIRS = [pair for source in SOURCES for pair in read_pairs(source)]
TWINS = [pair for pair in PAIRS if pair.finding]


def each(pairs):
    return pytest.mark.parametrize("pair", pairs, ids=lambda pair: pair.name)


def build(reference, name, *flags):
    """Gives a function that runs a program. Only the library is sanitized, and the link."""
    folder = reference.scratch / name
    folder.mkdir()
    mpicc = [reference.prefix / "bin" / "mpicc", "--races"]
    program = folder / "pairs"
    subprocess.run([*mpicc, *flags, "-c", *SOURCES], cwd=folder, check=True)
    subprocess.run([*mpicc, *reference.flags, *folder.glob("*.o"), "-o", program], check=True)

    def run(pair, twin, schedule, model="unified", races=True):
        settings = {"schedule": schedule, "model": model, "races": races}
        return reference.run(program, pair.ranks, pair.name, twin, **settings)

    return run


@pytest.fixture(scope="module")
def run(reference):
    return build(reference, "pairs")


@pytest.fixture(scope="module")
def run_optimised(reference):
    return build(reference, "optimised-pairs", "-O2")


@pytest.fixture(scope="module")
def run_sanitized(sanitized_reference):
    return build(sanitized_reference, "pairs")


def assert_clean(pair, ran):
    may_warn = not pair.finding and "WARNING" in pair.traits
    assert ran.returncode == 0 and (may_warn or not ran.stderr), (ran.args, ran.stderr)


def is_flagged(pair, ran):
    status, severity = (0, "warning") if "WARNING" in pair.traits else (1, "error")
    return (
        ran.returncode == status
        and f"fencepost: {severity}: " in ran.stderr
        and pair.finding in ran.stderr
        and all(re.search(rf"rank \d+: .* at {line}\b", ran.stderr) for line in pair.blamed)
    )


def test_every_program_is_read():
    headings = sum(len(re.findall(r"^(PAIR|LEGAL)\(", s.read_text(), re.M)) for s in SOURCES)
    assert len({pair.name for pair in PAIRS}) == headings


@each(PAIRS)
def test_legal_program_is_never_flagged(run, run_optimised, pair):
    has_no_timing = pair.finding and "RACES" not in pair.traits
    for schedule in range(3) if has_no_timing else SCHEDULES:
        for model in pair.models:
            assert_clean(pair, run(pair, "legal", schedule, model))
    assert_clean(pair, run_optimised(pair, "legal", 2))
    assert_clean(pair, run(pair, "legal", 1, races=False))


@each(TWINS)
def test_broken_twin_is_flagged(run, pair):
    model = "separate" if "SEPARATE" in pair.traits else "unified"
    runs = [run(pair, "broken", schedule, model) for schedule in range(3)]
    if "RACES" not in pair.traits:
        runs[2] = run(pair, "broken", 1, model, races=False)
    missed = [ran for ran in runs if not is_flagged(pair, ran)]
    if "SOME_SCHEDULES" in pair.traits:
        assert len(missed) < len(runs), missed[0].stderr
    else:
        assert not missed, (missed[0].args, missed[0].stderr)


@each([pair for pair in TWINS if "SEPARATE" in pair.traits])
def test_unified_model_allows_the_twin(run, pair):
    for schedule in SCHEDULES:
        assert_clean(pair, run(pair, "broken", schedule))


@each([pair for pair in PAIRS if "UNSANITIZED" not in pair.traits])
def test_under_sanitizers(run_sanitized, pair):
    for schedule, model in (1, pair.models[-1]), (2, "unified"):
        assert_clean(pair, run_sanitized(pair, "legal", schedule, model))
    if pair.finding:
        ran = run_sanitized(pair, "broken", 1, pair.models[-1])
        assert not re.search("Sanitizer|runtime error", ran.stderr), ran.stderr
