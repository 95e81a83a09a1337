"""Every benchmark is legal MPI, and its own checks accept what the reference computes."""

from dataclasses import replace

import pytest

from fencepost.stacks import reference_stack
from fencepost.timing.lane import Lane
from fencepost.timing.samples import Samples


@pytest.mark.parametrize(
    ("np", "model", "schedule"),
    [(1, "unified", 1), (2, "separate", 1), (2, "unified", 2), (3, "separate", 3)],
)
def test_benchmarks_are_legal(tmp_path, np, model, schedule):
    options = ("--model", model, "--schedule", str(schedule))
    lane = Lane(replace(reference_stack(), cflags=("--races",), launcher=options), np, tmp_path, 60)
    smallest = {}
    for point in sorted(lane.survey(), key=lambda point: (point.bytes == 4, point.bytes)):
        smallest.setdefault((point.bench, *point.params.values()), point)
    lane.samples = {point.number: Samples(point) for point in smallest.values()}

    lane.time(list(lane.samples), rehearse=True)

    assert [(point.terms, message) for point, _, message in lane.failures] == []
    assert len(smallest) > 400
    assert all(len(samples.records) == 1 for samples in lane.samples.values())
