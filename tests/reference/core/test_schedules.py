"""Schedules, and runs of many ranks or many steps."""

from pathlib import Path

import pytest

OUTCOMES = Path(__file__).with_name("outcomes.c")


@pytest.fixture
def first_line(reference):
    def run(name, ranks, **options):
        result = reference.run(reference.compile(OUTCOMES), ranks, name, **options)
        assert result.returncode == 0, result.stderr
        return next(line for line in result.stdout.splitlines() if line != "done")

    return run


def test_schedules_differ_and_repeat(first_line):
    runs = [first_line("shows_choices", 5, schedule=schedule) for schedule in range(20)]
    assert runs == [first_line("shows_choices", 5, schedule=schedule) for schedule in range(20)]
    assert len({run.split()[0] for run in runs}) > 2, "reorder"
    assert len({run.split()[1] for run in runs}) > 2, "wildcard receives"


@pytest.mark.parametrize("ranks", [4096, 8192])
def test_thousands_of_ranks_fit_in_two_gibibytes(first_line, ranks):
    assert int(first_line("shows_memory", ranks, races=False)) < 2 << 20


@pytest.mark.parametrize("schedule", [0, 2])
def test_a_long_run_does_not_grow(first_line, schedule):
    assert int(first_line("shows_growth", 3, schedule=schedule)) < 4096
