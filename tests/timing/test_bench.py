"""`fencepost bench` with real launches. Nothing here depends on how fast anything is."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from fencepost.stacks import Stack
from fencepost.timing.lane import Lane
from fencepost.timing.points import Point, compile_selector
from fencepost.timing.rounds import LEAST_LAUNCHES, MOST_LAUNCHES, Rounds
from fencepost.timing.samples import Samples, TimingRecord

needs_mpich = pytest.mark.skipif(not shutil.which("mpicc.mpich"), reason="needs Debian's MPICH")
SUBJECTS = {
    "rma/win_free",
    "rma/fence_empty",
    "rma/lock_all_empty",
    "rma/accumulate_derived",
    "coll/exscan",
    "topo/dist_graph_create",
}
BENCH = ("bench", "--np", "2", "--oversubscribe", "--out", "out")


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def point(number=0, **fields):
    defaults = {"bench": "rma/put_latency", "emulates": "", "bytes": 8, "unit": "us"}
    defaults |= {"operations": 1, "min_ranks": 1, "standard": True, "params": {"sync": "flush"}}
    return Point(number, **defaults | fields)


@needs_mpich
def test_default_run_times_every_subject_and_survives_a_broken_stack(fencepost, tmp_path):
    config = "[stack.lib]\nmpicc = 'mpicc.mpich'\n[stack.broken]\nmpicc = 'no-such-mpicc'\n"
    (tmp_path / "fencepost.toml").write_text(config)

    ran = fencepost(*BENCH, "--launches", 2)

    assert ran.returncode == 2
    assert "broken couldn't be timed" in ran.stderr
    timings = lines_of(tmp_path / "out" / "timings.jsonl")
    assert {timing["bench"] for timing in timings} >= SUBJECTS
    assert lines_of(tmp_path / "out" / "untimed.jsonl") == []
    for timing in timings:
        assert len(timing["launches"]) == len(timing["controls"]["compute_first"]) == 2
        assert 0 < timing["ci"][0] <= timing["median"] <= timing["ci"][1]
    assert (tmp_path / "out" / "report.html").exists()
    assert not list((tmp_path / "out").glob(".launch*"))


@needs_mpich
def test_what_is_wrong_gets_no_time(fencepost, tmp_path):
    source = Path(__file__).with_name("spoiler.c")
    subprocess.run(["mpicc.mpich", "-shared", "-fPIC", source, "-o", tmp_path / "s.so"], check=True)
    (tmp_path / "fencepost.toml").write_text("[stack.lib]\nmpicc='mpicc.mpich'\npreload=['s.so']")
    wrong = {
        "rma/put_latency",
        "rma/put_derived",
        "rma/get_latency",
        "rma/accumulate_latency",
        "rma/accumulate_derived",
        "rma/lock_contended",
        "coll/exscan",
        "topo/neighbor_alltoall",
    }
    others = (
        "op=MPI_SUM or bench=topo/dist_graph_create and degree=1 or bench=coll/reduce or barrier"
    )
    selected = " or ".join([*(f"bench={bench}" for bench in wrong), others])

    ran = fencepost(*BENCH, "--launches", 2, "--timeout", 1, "-k", selected)

    assert ran.returncode == 1
    assert [t["bench"] for t in lines_of(tmp_path / "out" / "timings.jsonl")] == ["coll/barrier"]
    untimed = lines_of(tmp_path / "out" / "untimed.jsonl")
    assert {(line["bench"], line["verdict"]) for line in untimed} == {
        *((name, "wrong") for name in [*wrong, "rma/accumulate_by_op", "topo/dist_graph_create"]),
        ("coll/reduce", "crash"),
        ("coll/reduce", "hang"),
    }

    issue = "[[issue]]\nid='x'\ntitle='x'\nlibrary='mpich'\ntests='coll/exscan'\nfails='wrong'\n"
    (tmp_path / "issues.toml").write_text(issue)
    replay = shlex.split(untimed[0]["replay"])[1:]
    ran = fencepost(*replay, "--out", "again", "--known-issues", "issues.toml")
    assert lines_of(tmp_path / "again" / "untimed.jsonl") == [{**untimed[0], "known": "x"}]
    assert (ran.returncode, ran.stderr) == (2, "fencepost: nothing was timed.\n")


@needs_mpich
def test_oversubscribed_timings_are_refused_or_marked(fencepost, tmp_path):
    def one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    (tmp_path / "fencepost.toml").write_text("[stack.lib]\nmpicc = 'mpicc.mpich'\n")
    refused = fencepost("bench", "--np", 2, "--out", "out", preexec_fn=one_core)
    assert refused.returncode == 2
    assert "--oversubscribe" in refused.stderr

    ran = fencepost(*BENCH, "--launches", 1, "-k", "barrier", preexec_fn=one_core)
    assert ran.returncode == 0
    assert [t["oversubscribed"] for t in lines_of(tmp_path / "out" / "timings.jsonl")] == [True]


@pytest.mark.parametrize(
    ("expression", "words"),
    [("nothing_at_all", "selects no benchmark."), ("ibarrier", "add --full"), ("put and", "-k")],
)
def test_a_selection_of_nothing_is_refused(fencepost, expression, words):
    ran = fencepost("bench", "--stack", "reference", "-k", expression)
    assert ran.returncode == 2
    assert words in ran.stderr
    assert len(ran.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("expression", "selected"),
    [
        ("PUT and not get", True),
        ("sync=flush and bytes=8", True),
        ("sync=flu", False),
        ("bytes=80", False),
        ("mpich and flu", True),
        ("bytes", False),
    ],
)
def test_selection(expression, selected):
    assert compile_selector(expression)("mpich-4", point()) is selected


def test_units():
    assert point().value(2000) == 2
    assert point(unit="MB/s", bytes=1000, operations=64).value(32_000) == 2000
    assert point(unit="Mop/s", operations=64).value(32_000) == 2


def test_stacks_take_turns_until_a_point_is_precise_on_all(tmp_path):
    turns = []

    class Scripted(Lane):
        def time(self, numbers):
            turns.append(self.stack.name)
            for number in numbers:
                records = self.samples[number].records
                is_noisy = number == 1 and self.stack.name == "b"
                records.append(TimingRecord(event="timed", step_ns=9 + is_noisy * len(records)))

    lanes = [
        Scripted(Stack(name), 2, tmp_path, 1, {n: Samples(point(n)) for n in (0, 1)})
        for name in "ab"
    ]
    list(Rounds(lanes, seed=1).run())

    assert turns[:4] == ["a", "b", "b", "a"]
    for lane in lanes:
        assert [len(s.records) for s in lane.samples.values()] == [LEAST_LAUNCHES, MOST_LAUNCHES]
