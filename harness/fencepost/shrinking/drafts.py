"""A case as its list of choices: docs/suite-binary.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fencepost.known_issues import Params
from fencepost.launch import Case, write_plan


class Choice(NamedTuple):
    site: int
    value: int
    most: int


Choices = tuple[Choice, ...]


@dataclass(frozen=True)
class Draft:
    """What a case is asked to draw. With no choices, it is the test's case of that number."""

    number: int
    choices: Choices | None = None

    def line(self, by_site: bool) -> str:
        if self.choices is None:
            return f"{self.number} -1\n"
        words = (f"{choice.site if by_site else 0}:{choice.value}" for choice in self.choices)
        return f"{self.number} {len(self.choices)} {' '.join(words)}\n"


@dataclass(frozen=True)
class Drawn:
    """A draft that the reference has accepted, with what it really drew."""

    test: str
    np: int
    number: int
    choices: Choices
    params: Params
    calls: int
    bytes: int

    @property
    def draft(self) -> Draft:
        return Draft(self.number, self.choices)

    @property
    def size(self) -> tuple[int, int, int, int, list[int]]:
        values = [choice.value for choice in self.choices]
        return self.np, self.calls, self.bytes, sum(map(bool, values)), values


def write_drafts(
    folder: Path, test: str, drafts: Sequence[Draft], places: Sequence[int], by_site: bool
) -> list[str | Path]:
    """Plans each draft as the case whose number is its place, and returns the arguments."""
    arguments = write_plan(folder, [Case(test, place) for place in places])
    listed = folder.absolute() / "choices"
    listed.write_text("".join(draft.line(by_site) for draft in drafts), encoding="ascii")
    return [*arguments, "--choices", listed]
