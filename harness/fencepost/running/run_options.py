"""The values of `run`'s options, checked."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from fencepost.errors import FencepostError, suggestion
from fencepost.launch import Case

MOST_RANKS = 4096
USUAL_TIMEOUT = 10

T = TypeVar("T")


@dataclass(frozen=True)
class Profile:
    np: tuple[int, ...]
    timeout: float
    has_daily_seed: bool = False

    @property
    def seed(self) -> int:
        return int(f"{datetime.now(UTC):%Y%m%d}") if self.has_daily_seed else 1


_PROFILES = {
    "smoke": Profile((1, 2, 3, 4), USUAL_TIMEOUT),
    "standard": Profile((1, 2, 3, 4), USUAL_TIMEOUT),
    "nightly": Profile((1, 2, 3, 4, 5, 7, 8), 60, has_daily_seed=True),
}


def parse_profile(name: str) -> Profile:
    if name not in _PROFILES:
        raise FencepostError(f"there is no profile '{name}': {suggestion(name, _PROFILES)}")
    return _PROFILES[name]


def parse_np(text: str) -> list[int]:
    words = [word.strip() for word in text.split(",")]
    if not all(
        re.fullmatch(r"[0-9]{1,9}", word) and 1 <= int(word) <= MOST_RANKS for word in words
    ):
        raise FencepostError(
            f"--np takes numbers from 1 to {MOST_RANKS} with commas between, not '{text}'."
        )
    return sorted(set(map(int, words)))


def parse_case(text: str) -> Case:
    found = re.fullmatch(r"(.+):([0-9]{1,9})", text)
    if not found:
        raise FencepostError(f"--case takes TEST:NUMBER, as a failure prints it, not '{text}'.")
    return Case(found[1], int(found[2]))


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise FencepostError(f"--shard takes I/N with I from 1 to N, not '{text}'.")
    return int(found[1]), int(found[2])


def as_before(option: str, given: T | None, before: T) -> T:
    """A resumed run keeps the options that decide which cases it has."""
    if given is not None and given != before:
        raise FencepostError(f"can't resume with {option} {given}: the run began with {before}.")
    return before
