"""A reproducer's variables. Ranks that use memory or handles alike share their names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from fencepost.reproducing.elements import BYTE, INT, Element, element_of
from fencepost.reproducing.transcripts import Event

# Statements name variables like this until it is known which of them are needed.
MENTION = re.compile(r"\$[a-z_]+#[0-9]+")

_LABELS = {"receive": "recv"}


@dataclass
class Memory:
    mention: str
    home: str  # static, heap, library or passing
    bytes: int = 0
    element: Element = INT
    is_number: bool = False  # and no array

    @property
    def length(self) -> int:
        return max(1, -(-self.bytes // self.element.size))

    def at(self, index: int | str) -> str:
        return self.mention if self.is_number else f"{self.mention}[{index}]"

    def pointer(self, offset: int) -> str:
        whole = f"&{self.mention}" if self.is_number else self.mention
        index, rest = divmod(abs(offset), self.element.size)
        sign = "-" if offset < 0 else "+"
        if rest:
            return f"(char *){whole} {sign} {abs(offset)}"
        return f"{whole} {sign} {index}" if index else whole


@dataclass
class Variables:
    memories: dict[str, Memory] = field(default_factory=dict)
    handles: dict[str, str] = field(default_factory=dict)  # their C types
    pieces: list[dict[int, Memory]] = field(default_factory=list)  # by rank

    def handle(self, label: str, number: int, c_type: str) -> str:
        mention = f"${label}#{number}"
        self.handles[mention] = c_type
        return mention


def find_variables(transcripts: Sequence[Sequence[Event]]) -> Variables:
    variables = Variables()
    shared: dict[tuple[str, str, str, int], Memory] = {}
    uses: dict[str, list[Event]] = defaultdict(list)
    for events in transcripts:
        pieces: dict[int, Memory] = {}
        seen = Counter[tuple[str, str, str]]()
        for event in events:
            if event.event == "piece":
                sort = (event.name, event.home, event.basic)
                seen[sort] += 1
                word = re.match(r"[a-z_]*", event.name)
                label = _LABELS.get(word[0], word[0]) if word and word[0] else "buffer"
                fresh = Memory(f"${label}#{len(shared)}", event.home)
                memory = pieces[event.piece] = shared.setdefault((*sort, seen[sort]), fresh)
                memory.bytes = max(memory.bytes, event.bytes)
            if event.basic and event.piece in pieces:
                uses[pieces[event.piece].mention].append(event)
        variables.pieces.append(pieces)
    for memory in shared.values():
        memory.element = _element_for(memory, uses[memory.mention])
        memory.is_number = memory.home == "passing" and memory.bytes == memory.element.size
        variables.memories[memory.mention] = memory
    return variables


def _element_for(memory: Memory, uses: Sequence[Event]) -> Element:
    elements = {element_of(event.basic) for event in uses} or {INT}
    element = elements.pop()
    edges = [memory.bytes, *(n for event in uses for n in (event.offset, event.bytes))]
    return BYTE if elements or any(edge % element.size for edge in edges) else element
