"""Prints docs/coverage.md, from the tests' registrations and the calls in the suite binary."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from fencepost.builds import build_suite
from fencepost.expectations import Oracle
from fencepost.paths import source_root
from fencepost.records import TestInfo
from fencepost.stacks import reference_stack

CHAPTERS = {"6", "8", "12"}
INTRODUCTION = """\
# Coverage

`.venv/bin/python scripts/coverage_table.py > docs/coverage.md` writes this page. A test is listed
under the section of MPI-4.1 that it is mainly about; most also pass through others. Cases are those
of `standard`, on each number of ranks. A star marks an advisory test.

| section | cases | tests |
|---|---|---|"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def functions_of_chapters() -> Iterator[str]:
    """The reference's header has a comment at the start of each chapter, and of each file."""
    chapter = ""
    header = output_of("cc", "-E", "-C", source_root() / "reference/include/mpi.h")
    for heading, function in re.findall(r"/\* (\d+|Part)[ .]|\bP(MPI_\w+) *\(", header):
        chapter = heading or chapter
        if function and chapter in CHAPTERS:
            yield function


def row(section: str, tests: list[TestInfo]) -> str:
    subjects = defaultdict(list)
    for test in sorted(tests, key=lambda test: test.test):
        subject, _, name = test.test.rpartition("/")
        subjects[subject].append(name + "\\*" * test.advisory)
    listed = "<br>".join(f"`{subject}`: {', '.join(names)}" for subject, names in subjects.items())
    return f"| {section} | {sum(test.cases['standard'] for test in tests):,} | {listed} |"


def main() -> None:
    sections = defaultdict(list)
    for test in Oracle().tests():
        sections[test.section].append(test)
    print(INTRODUCTION)
    for section in sorted(sections, key=lambda text: [*map(int, re.findall(r"\d+", text))]):
        print(row(section, sections[section]))

    functions = set(functions_of_chapters())
    called = output_of("nm", "--undefined-only", build_suite(reference_stack())).split()
    uncalled = sorted(functions - set(called))
    print(f"\n## Functions that no test calls\n\nOf the {len(functions)} in chapters 6, 8 and 12:")
    print(", ".join(f"`{function}`" for function in uncalled) or "none", end=".\n")


if __name__ == "__main__":
    main()
