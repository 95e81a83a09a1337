"""Adds up the lines of many launches: one for each stack, number of ranks and outcome."""

from collections.abc import Hashable, Iterable

import msgspec

from fencepost.results import Result


def outcome_of(line: Result) -> Hashable:
    return line.stack, line.verdict, line.known, line.repro or line.shrunk


def merged(lines: Iterable[Result]) -> list[Result]:
    kept: dict[Hashable, Result] = {}
    for line in lines:
        key = (outcome_of(line), line.np)
        if key not in kept:
            kept[key] = msgspec.structs.replace(line)
            continue
        first = kept[key]
        first.failed_cases = first.failed_cases + line.failed_cases
        first.skipped_for = sorted({*first.skipped_for, *line.skipped_for})
        for count in "cases", "unsupported", "skipped", "not_run", "seconds":
            setattr(first, count, getattr(first, count) + getattr(line, count))
    return list(kept.values())
