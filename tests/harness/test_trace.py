"""`fencepost run --trace`, with real launches."""

import csv
import gzip
import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def slices(ran, rank, stack="lib"):
    with gzip.open(ran.out / "trace" / f"{stack}-np2.json.gz") as file:
        events = json.load(file)["traceEvents"]
    names = [event for event in events if event["name"] == "thread_name"]
    tracks = {(e["pid"], e["tid"]) for e in names if e["args"]["name"] == f"rank {rank}"}
    return [e for e in events if e["ph"] == "X" and (e["pid"], e["tid"]) in tracks]


def totals(ran, rank):
    with (ran.out / "trace" / "calls.csv").open(newline="") as file:
        return {row["call"]: row for row in csv.DictReader(file) if row["rank"] == str(rank)}


def lies_within(inner, outer):
    return outer["ts"] < inner["ts"] and inner["ts"] + inner["dur"] < outer["ts"] + outer["dur"]


@pytest.mark.parametrize("library", ["mpich", "openmpi"])
def test_calls_have_their_times_targets_and_bytes(user, library):
    user.use_suites("layered")
    user.add_stack(library=library)
    ran = user.run("--trace", "-k", "fences or uneven")
    assert ran.status == 0, ran
    assert sorted(path.name for path in (ran.out / "trace").iterdir()) == [
        "calls.csv",
        "lib-np2.json.gz",
    ]
    for rank in (0, 1):
        found, summed = slices(ran, rank), totals(ran, rank)
        (case,) = [each for each in found if each["name"] == "layered/sharp/fences:3"]
        calls = [each for each in found if lies_within(each, case)]
        assert [call["name"].removeprefix("MPI_") for call in calls] == [
            *["Win_allocate", "Win_fence", "Put", "Win_fence", "Put", "Win_fence"],
            *["Win_free", "Barrier"],
        ]
        assert calls[2]["args"] == {"target": 1 - rank, "bytes": 12}
        assert (summed["MPI_Put"]["count"], summed["MPI_Put"]["bytes"]) == ("5", "60")
        assert summed["MPI_Alltoallv"]["bytes"] == str(16 * (rank + 1))
        assert summed["MPI_Gather"]["bytes"] == "12"
        fences = sum(each["dur"] for each in found if each["name"] == "MPI_Win_fence")
        assert float(summed["MPI_Win_fence"]["seconds"]) == pytest.approx(fences / 1e6)


def test_a_long_timeline_keeps_its_end_and_the_totals_keep_everything(user):
    user.use_suites("layered")
    user.add_stack()
    ran = user.run("--trace", "-k", "waits")
    calls = [each for each in slices(ran, 0) if each["name"].startswith("MPI_")]
    assert len(calls) == 100_000
    assert calls[-1]["name"] == "MPI_Finalize"
    assert [call["ts"] for call in calls] == sorted(call["ts"] for call in calls)
    assert totals(ran, 0)["MPI_Wait"]["count"] == "100500"
    assert "calls left out" in ran.stdout


def test_the_trace_of_a_hang_shows_the_call_that_never_returned(user):
    user.add_stack(misbehave="hang")
    ran = user.run("--trace", "--timeout", "0.5", "-k", "allreduce")
    assert ran.verdicts == {"allreduce": "hang"}
    assert slices(ran, 1)[-1]["name"] == "MPI_Allreduce (never returned)"


def test_a_layer_that_hides_ranks_still_sees_the_calls(user, layer):
    user.add_stack("a/b-np", preload=[layer("hide_a_rank")], hidden_ranks=1)
    ran = user.run("--trace", "-k", "allreduce")
    assert ran.verdicts == {"allreduce": "pass"}
    assert [totals(ran, rank).get("MPI_Allreduce", {}).get("count") for rank in range(3)] == [
        "12",
        "12",
        None,
    ]
    assert slices(ran, 1, "a%2Fb-np")


def test_the_reference_alone_cannot_be_traced(user):
    assert user.run("--trace", "--stack", "reference").is_refusal("real MPI library")


def test_every_call_of_the_suites_that_has_a_request_or_makes_a_communicator_is_traced():
    def preprocessed(*paths):
        command = ["cc", "-E", "-P", "-Ireference/include", *paths]
        return subprocess.check_output(command, cwd=ROOT, text=True)

    declared = r"\bMPI_(\w+) *\([^;]*(?:MPI_Request|MPI_Comm \*)[^;]*;"
    wanted = set(re.findall(declared, preprocessed("reference/include/mpi.h")))
    suites = "".join(path.read_text() for path in ROOT.glob("suites/**/*.c"))
    wanted &= set(re.findall(r"\bMPI_(\w+)\(", suites))
    layer = preprocessed(*ROOT.glob("harness/layers/trace/*.c"))
    assert {"Wait", "Comm_dup", "Rput"} <= wanted
    assert not wanted - set(re.findall(r"\bint MPI_(\w+)\([^;{]*\{", layer))
