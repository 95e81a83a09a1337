"""Result files of every format that was ever written must still open."""

import shutil
from pathlib import Path

import pytest

from fencepost.errors import FencepostError
from fencepost.report import write_report
from fencepost.results import read_results, read_run


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")


def test_format_1(folder):
    assert read_run(folder).seed == 7
    failures = [line for line in read_results(folder) if line.is_new_failure]
    assert [(line.test, line.failed_cases) for line in failures] == [
        ("sample/sums/allreduce", [2, 6, 10])
    ]
    assert "SLOW  link node2" in write_report([folder]).read_text()


def test_a_later_format_is_refused(folder):
    (folder / "run.json").write_text('{"format": 2}')
    with pytest.raises(FencepostError, match="newer fencepost"):
        read_run(folder)


def test_a_damaged_line_is_named(folder):
    with (folder / "results.jsonl").open("a") as file:
        file.write("{}\n")
    with pytest.raises(FencepostError, match="line 4 of"):
        read_results(folder)
