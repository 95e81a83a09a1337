"""Lists of choices that lie near a given one, and may make a simpler case."""

import random
from collections.abc import Iterator, Sequence

from fencepost.shrinking.drafts import Choice, Choices

_SPANS = (1, 2, 3, 4, 6, 8, 12, 16, 24)
_RANDOM_TRIES = 12
_LARGEST_COUNT = 12


def _with(choices: Choices, place: int, value: int) -> Choices:
    return (*choices[:place], choices[place]._replace(value=value), *choices[place + 1 :])


def _zeroed(choices: Choices, places: Sequence[int]) -> Choices:
    chosen = set(places)
    return tuple(c._replace(value=0) if i in chosen else c for i, c in enumerate(choices))


def sweeping_edits(choices: Choices, rng: random.Random) -> Iterator[Choices]:
    """Many choices at once, which gets a large case small in few rounds."""
    nonzero = [place for place, choice in enumerate(choices) if choice.value]
    yield ()
    for share in 0.9, 0.75, 0.5, 0.25:
        for _ in range(_RANDOM_TRIES):
            yield _zeroed(choices, [place for place in nonzero if rng.random() < share])
    for eighths in range(1, 8):
        yield choices[: len(choices) * eighths // 8]
        yield _zeroed(choices, range(len(choices) * eighths // 8))
    yield from _without_turns(choices)
    for site in dict.fromkeys(choice.site for choice in choices):
        yield tuple(choice for choice in choices if choice.site != site)


def _without_turns(choices: Choices) -> Iterator[Choices]:
    """Takes out all from a draw to the next at its site, where that is much."""
    latest: dict[int, int] = {}
    for place, choice in enumerate(choices):
        if place - latest.get(choice.site, place) > _SPANS[3]:
            start = latest[choice.site]
            yield (*choices[:start], *choices[place:])
            yield (*choices[:start], choices[start]._replace(value=0), *choices[place:])
        latest[choice.site] = place


def single_edits(choices: Choices) -> Iterator[Choices]:
    for place, choice in enumerate(choices):
        lower = {0, 1, choice.value // 4, choice.value // 2, choice.value - 1}
        # A chance that leaves something out has its highest value for that.
        values = {value for value in lower if 0 <= value < choice.value} | {choice.most}
        for value in sorted(values - {choice.value}):
            yield _with(choices, place, value)


def deletions(choices: Choices, rng: random.Random) -> Iterator[Choices]:
    """Takes a turn out of a loop: its choices go, and the count before them falls by one."""
    counts = [place for place, c in enumerate(choices) if c.value and c.most <= _LARGEST_COUNT]
    for place in counts:
        fewer = _with(choices, place, choices[place].value - 1)
        yield (*fewer[: place + 1], *_without_first_turn(fewer[place + 1 :]))
    for start in range(len(choices)):
        for span in rng.sample(_SPANS, 2):
            yield (*choices[:start], *choices[start + span :])


def _without_first_turn(rest: Choices) -> Choices:
    again = (i for i, choice in enumerate(rest) if i and choice.site == rest[0].site)
    return rest[next(again, 0) :]


def combined(original: Choices, edited: Sequence[Choices]) -> Iterator[Choices]:
    """Edits of single values that each kept the failure, together: all, half, a quarter..."""
    changes: dict[int, Choice] = {}
    for choices in edited:
        if len(choices) == len(original):
            different = [i for i, choice in enumerate(choices) if choice != original[i]]
            if len(different) == 1:
                changes.setdefault(different[0], choices[different[0]])
    places = list(changes)
    while len(places) > 1:
        yield tuple(changes[i] if i in places else c for i, c in enumerate(original))
        places = places[: len(places) * 2 // 3]


def variations(choices: Choices, rng: random.Random) -> Iterator[Choices]:
    """Other values for one choice at a time, which show what the failure depends on."""
    for place, choice in enumerate(choices):
        for value in {choice.most, rng.randint(0, choice.most), min(1, choice.most), 0}:
            if value != choice.value:
                yield _with(choices, place, value)
