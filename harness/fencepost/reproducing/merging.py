"""Makes one program of the ranks' statements. Each rank's order is kept, whatever is shared."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from fencepost.reproducing.statements import Array, Statement

Row = dict[int, Statement]  # by rank

_MOST_DIFFERENCES = 3


def _key(statement: Statement) -> Hashable:
    """Other calls read better apart, unless they are the same."""
    is_call = statement.template.startswith("MPI_")
    return statement.template, statement.values if is_call and not statement.is_collective else ()


def align(by_rank: Sequence[Sequence[Statement]]) -> list[Row]:
    """Pairs the collectives off first, and then what lies between them."""
    rows: list[Row] = []
    for rank, statements in enumerate(by_rank):
        own = [{rank: statement} for statement in statements]
        merged: list[Row] = []
        done = own_done = 0
        for place, own_place in _matches(rows, own, only_collectives=True):
            merged += _joined(rows[done:place], own[own_done:own_place])
            merged.append(rows[place] | own[own_place])
            done, own_done = place + 1, own_place + 1
        rows = merged + _joined(rows[done:], own[own_done:])
    return rows


def _joined(rows: Sequence[Row], own: Sequence[Row]) -> list[Row]:
    merged: list[Row] = []
    done = own_done = 0
    for place, own_place in _matches(rows, own, only_collectives=False):
        merged += [*rows[done:place], *own[own_done:own_place], rows[place] | own[own_place]]
        done, own_done = place + 1, own_place + 1
    return [*merged, *rows[done:], *own[own_done:]]


def _matches(
    rows: Sequence[Row], own: Sequence[Row], only_collectives: bool
) -> Iterator[tuple[int, int]]:
    """The places of rows that can be one, in ascending order."""
    sides: list[dict[int, Hashable]] = []
    for side in rows, own:
        firsts = enumerate(next(iter(row.values())) for row in side)
        sides.append({i: _key(s) for i, s in firsts if s.is_collective or not only_collectives})
    places, own_places = (list(side) for side in sides)
    keys, own_keys = (list(side.values()) for side in sides)
    matcher = SequenceMatcher(None, keys, own_keys, autojunk=False)
    for start, own_start, length in matcher.get_matching_blocks():
        yield from ((places[start + i], own_places[own_start + i]) for i in range(length))


def _by_value(values: Mapping[int, Hashable]) -> list[list[int]]:
    """The ranks that agree, the largest set last."""
    groups = defaultdict(list)
    for rank, value in values.items():
        groups[value].append(rank)
    return sorted(groups.values(), key=len)


def _worked_out(text: str, rank: int) -> str:
    """Puts a number in place of a formula that only one rank uses."""
    sums = r"(\d+) \+ (?:(\d+) \* )?rank"
    text = re.sub(sums, lambda found: str(int(found[1]) + int(found[2] or 1) * rank), text)
    text = re.sub(r"\((\d+)\) % (\d+)", lambda found: str(int(found[1]) % int(found[2])), text)
    text = re.sub(r"= (\d) != 0;", lambda found: f"= {int(found[1] != '0')};", text)
    return re.sub(r"= (\d) \+ 1;", lambda found: f"= {int(found[1]) + 1};", text)


class Writer:
    def __init__(self, np: int) -> None:
        self._np = np
        self._arrays = Counter[str]()

    def lines(self, rows: Sequence[Row]) -> Iterator[str]:
        parts = [part for row in rows for part in self._split(row)]
        for ranks, texts in self._blocks(parts):
            body = "\n".join(texts).splitlines()
            if len(ranks) == self._np:
                yield from body
            elif len(texts) == len(ranks) == 1 and body[0].startswith("if ("):
                yield body[0].replace("if (", f"if ({self._condition(ranks)} && ", 1)
                yield from body[1:]
            else:
                is_block = len(body) > 1
                yield f"if ({self._condition(ranks)}){' {' * is_block}"
                yield from (f"    {line}" for line in body)
                yield from ["}"] * is_block

    def _blocks(self, rows: Sequence[Row]) -> Iterator[tuple[list[int], list[str]]]:
        everyone = list(range(self._np))
        texts: list[tuple[list[int], str]] = []
        for row in rows:
            declarations: list[str] = []
            text = self._text(row, declarations, len(row) < self._np)
            texts += [*((everyone, line) for line in declarations), (sorted(row), text)]
        for ranks, alike in groupby(texts, key=lambda pair: pair[0]):
            yield ranks, [text for _, text in alike]

    def _split(self, row: Row) -> list[Row]:
        columns = zip(*(statement.values for statement in row.values()), strict=True)
        differing = [column for column in columns if len(set(column)) > 1]
        is_mixed = any(len({type(value) for value in column}) > 1 for column in differing)
        if not is_mixed and sum(isinstance(c[0], str) for c in differing) <= _MOST_DIFFERENCES:
            return [row]
        return [{rank: row[rank] for rank in ranks} for ranks in _by_value(row)]

    def _condition(self, ranks: Sequence[int]) -> str:
        others = sorted(set(range(self._np)) - set(ranks))
        if len(others) == 1 < len(ranks):
            return f"rank != {others[0]}"
        return " || ".join(f"rank == {rank}" for rank in ranks)

    def _text(self, row: Row, declarations: list[str], is_in_block: bool) -> str:
        first = next(iter(row.values()))
        text, *rest = first.template.split("@")
        for place, following in enumerate(rest):
            values = {rank: statement.values[place] for rank, statement in row.items()}
            arrays = {rank: v for rank, v in values.items() if isinstance(v, Array)}
            if arrays:
                text += self._array(arrays, first.outlives_arrays and is_in_block, declarations)
            else:
                choice = self._choice({rank: str(value) for rank, value in values.items()})
                text += f"({choice})" if " ? " in choice and text.endswith("< ") else choice
            text += following
        return _worked_out(text, next(iter(row))) if len(row) == 1 else text

    def _choice(self, values: Mapping[int, str]) -> str:
        *groups, rest = _by_value(values)
        if groups and all(value == str(rank) for rank, value in values.items()):
            return "rank"
        choices = (f"{self._condition(ranks)} ? {values[ranks[0]]} : " for ranks in groups)
        return "".join(choices) + values[rest[0]]

    def _array(self, arrays: Mapping[int, Array], must_last: bool, declarations: list[str]) -> str:
        first = next(iter(arrays.values()))
        lists = {rank: f"{{{', '.join(a.items or ['0'])}}}" for rank, a in arrays.items()}
        is_common = len(set(lists.values())) == 1
        if is_common and not must_last:
            return f"({first.c_type}[]){next(iter(lists.values()))}"
        self._arrays[first.label] += 1
        name = f"${first.label}#{1000 + self._arrays[first.label]}"
        if is_common:
            declarations.append(f"{first.c_type} {name}[] = {next(iter(lists.values()))};")
            return name
        width = max(1, *(len(array.items) for array in arrays.values()))
        rows = ", ".join(lists.get(rank, "{0}") for rank in range(self._np))
        declarations.append(f"{first.c_type} {name}[][{width}] = {{{rows}}};")
        return f"{name}[rank]"
