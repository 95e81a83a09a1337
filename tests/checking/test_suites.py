"""Every test of the suites is legal MPI, and observes the same whatever the library chooses."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

SUITES = Path(__file__).parents[2] / "suites"
PROFILE = os.environ.get("FENCEPOST_TEST_PROFILE", "smoke")
MODELS = "unified", "separate"
RUNS = [
    *((4, schedule, model) for schedule in range(8) for model in MODELS),
    (1, 1, "separate"),
    (2, 8, "unified"),
    (3, 9, "separate"),
    (5, 10, "unified"),
    (9, 11, "unified"),  # from here on, each rank draws only its own part of a collective
]


class Suite:
    def __init__(self, reference):
        self.reference = reference
        self.folder = reference.prefix.with_name("suite-with-races")
        self.program = self.folder / "fencepost-suite"
        self.lock = FileLock(self.folder.with_suffix(".lock"))
        with self.lock:
            if not self.program.exists():
                self.build()
        self.tests = read_lines(self.folder / "tests.jsonl")

    def build(self):
        compiler = f"-DCMAKE_C_COMPILER={self.reference.prefix}/bin/mpicc"
        flags = "-DCMAKE_C_FLAGS=--races -O1"
        subprocess.run(["cmake", "-S", SUITES, "-B", self.folder, compiler, flags], check=True)
        subprocess.run(["cmake", "--build", self.folder, f"-j{os.cpu_count()}"], check=True)
        listed = self.reference.run(self.program, 1, "--out", self.folder, "--np", 1, "--list")
        assert listed.returncode == 0, listed.stderr

    def record(self, folder, ranks, cases=None, **settings):
        """Runs the cases, or every test that fits, and gives what each test observed."""
        folder.mkdir(exist_ok=True)
        fitting = (t for t in self.tests if t["min_ranks"] <= ranks)
        cases = cases or {t["test"]: t["cases"][PROFILE] for t in fitting}
        plan = folder / "plan"
        plan.write_text("".join(f"{test} 0 {n} 0\n" for test, n in cases.items() if n))
        arguments = ["--out", folder, "--np", ranks, "--plan", plan, "--record", folder]
        ran = self.reference.run(self.program, ranks, *arguments, **settings)
        records = [line for path in folder.glob("rank-*.jsonl") for line in read_lines(path)]
        assert [r for r in records if r["event"] not in ("start", "unsupported", "end")] == []
        assert ran.returncode == 0, ran.stderr
        assert "unordered read" not in ran.stderr
        ends = [r["cases"] for r in records if r["event"] == "end"]
        assert ends == [sum(cases.values())] * ranks
        return observations(folder)

    def expected(self, ranks):
        """What the harness would expect of a library."""
        folder = self.folder / f"expected-{ranks}"
        with self.lock:
            return observations(folder) or self.record(folder, ranks, races=False)


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def observations(folder):
    return {path.stem: path.read_bytes() for path in folder.glob("*.expected")}


@pytest.fixture(scope="module")
def suite(reference):
    return Suite(reference)


def test_four_ranks_are_enough_for_every_test(suite):
    assert max(test["min_ranks"] for test in suite.tests) <= 4


@pytest.mark.parametrize(("ranks", "schedule", "model"), RUNS)
def test_suites_are_legal_and_deterministic(suite, tmp_path, ranks, schedule, model):
    observed = suite.record(tmp_path, ranks, schedule=schedule, model=model)
    expected = suite.expected(ranks)
    assert expected
    assert [test for test in expected if observed[test] != expected[test]] == []


def test_types_still_match_where_a_crowd_gets_fewer_elements(suite, tmp_path):
    cases = {"coll/datatypes/many_short_items": 4}
    assert suite.record(tmp_path, 100, cases)["coll.datatypes.many_short_items"]
