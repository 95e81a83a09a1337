"""Runs the scenarios and rules of the C files here: see scenario.h."""

import re
from pathlib import Path

import pytest

SCHEDULES = range(6)


def _find(macro):
    pattern = rf'^{macro}\((\w+), (\d+)(?:, "(.*?)")?\)$(.*?)^}}$'
    for source in sorted(Path(__file__).parent.glob("*.c")):
        text = source.read_text()
        for match in re.finditer(pattern, text, re.MULTILINE | re.DOTALL):
            name, ranks, finding, body = match.groups()
            first = text.count("\n", 0, match.start(4)) + 1
            lines = enumerate(body.split("\n"), first)
            places = [f"{source.name}:{n}" for n, line in lines if line.endswith("// reported")]
            yield pytest.param(source, name, int(ranks), finding, places, id=name)


FIELDS = ("source", "name", "ranks", "finding", "places")


@pytest.mark.parametrize(FIELDS, [*_find("SCENARIO"), *_find("RULE")])
def test_a_legal_program_is_not_flagged(each_reference, source, name, ranks, finding, places):
    program = each_reference.compile(source)
    for schedule in SCHEDULES[:3] if each_reference.flags else SCHEDULES:
        result = each_reference.run(program, ranks, name, schedule=schedule)
        assert (result.returncode, result.stderr) == (0, ""), f"schedule {schedule}"
        assert result.stdout == "done\n" * ranks


@pytest.mark.parametrize(FIELDS, [*_find("SCENARIO")])
def test_a_legal_program_has_no_race(reference, source, name, ranks, finding, places):
    result = reference.run(reference.compile(source, "--races"), ranks, name, schedule=1)
    assert (result.returncode, result.stdout) == (0, "done\n" * ranks), result.stderr


@pytest.mark.parametrize(FIELDS, [*_find("RULE")])
def test_a_broken_rule_is_reported(each_reference, source, name, ranks, finding, places):
    program = each_reference.compile(source)
    results = (each_reference.run(program, ranks, name, "wrong", schedule=k) for k in (0, 1))
    report = next(result for result in results if result.returncode != 0)
    assert report.returncode == 1, report.stderr
    assert re.search(f"^fencepost: error: .*{re.escape(finding)}", report.stderr, re.MULTILINE)
    for place in places:
        assert re.search(rf"rank \d+: .* at {place}\b", report.stderr), report.stderr
    assert f"replay: mpiexec -n {ranks} --schedule" in report.stderr
