"""The schedules make each choice that RMA leaves open both ways, and no other."""

from collections import defaultdict
from pathlib import Path

import pytest


@pytest.mark.parametrize(("model", "early"), [("unified", {"0", "1"}), ("separate", {"0"})])
def test_schedules_differ_where_the_standard_allows(reference, model, early):
    program = reference.compile(Path(__file__).with_name("choices.c"))
    seen = defaultdict(set)
    for schedule in range(8):
        ran = reference.run(program, 2, schedule=schedule, model=model, races=False)
        for choice in ran.stdout.split():
            name, value = choice.split("=")
            seen[name].add(value)
    both = {"1", "2"}
    assert seen == {
        "arrived_early": early,
        "origin": both,
        "last_put": both,
        "last_accumulate": {"2"},
    }
